use crate::prelude::*;
use crate::rules::support::nested::is_in_plain_loop;

rule! {
    /// `each` or `count` is used where no `for_each` or `count` gives it a meaning.
    ///
    /// `each` exists only in the body of a block with `for_each`, and `count.index` only in one with `count`. A block
    /// has one or the other. Neither reaches into locals or into a called module, and a `dynamic` block's element
    /// goes by the block's own name.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "zone" {
    /// -  for_each = toset(["a", "b"])
    /// -  input    = count.index
    /// +  for_each = { for index, zone in ["a", "b"] : zone => index }
    /// +  input    = each.value
    ///  }
    /// ```
    "iterator-out-of-scope",
    Reference(check),
}

fn check(used: &Use, site: &Site) -> Option<Finding> {
    let (root, name, word) = match used.target {
        Target::Each(name) => ("each", &name.name, "for_each"),
        Target::Count(name) => ("count", &name.name, "count"),
        _ => return None,
    };
    let block = site.module.block(site.item);
    let own = block.body.attribute(word).filter(|_| site.repeat().is_some());
    let is_in_own = own.is_some_and(|own| own.span().contains(used.expr.span));
    // The provisioners of a `removed` block run for the instances that the resource used to have.
    if own.is_some() && !is_in_own || name.is_empty() || block.kind.name == "removed" || is_in_plain_loop(used) {
        return None;
    }
    let (written, address) = (message!("`{root}.{name}`"), site.module.address(site.item));
    let dynamic = used.dynamics().find_map(dynamic_iterator);
    let slip = block.body.attributes.iter().find(|it| nearest(&it.name.name, [word]).is_some() && word == "for_each");
    let (problem, help) = match (site.repeat(), dynamic) {
        _ if is_in_own => (message!("`{word}` cannot use it, since it is what gives `{root}` its values"), None),
        (None, _) if let Some(slip) = slip => {
            (message!("`{address}` has no `{word}`"), Some(message!("It has `{}`. Write `{word}`.", slip.name.name)))
        }
        (_, Some(iterator)) => (
            message!("`{address}` has no `{word}`"),
            Some(message!(
                "The element of this `dynamic` block is `{iterator}.value`, and its key is `{iterator}.key`."
            )),
        ),
        (Some(Repeat::ForEach(_)), _) => (
            message!("`{address}` uses `for_each`, not `count`"),
            Some("Put the number into each element, or iterate over pairs under a composite key.".into()),
        ),
        (Some(Repeat::Count(_)), _) => (
            message!("`{address}` uses `count`, not `for_each`"),
            Some("Index the collection with `count.index`.".into()),
        ),
        _ if matches!(site.item, Item::Local(_)) => (
            message!("`{address}` is evaluated once, outside any repeated block"),
            Some("Build a map with a `for` expression here, and index it in the block.".into()),
        ),
        _ => (
            message!("`{address}` has no `{word}`"),
            Some(message!("A `{word}` on the module's call does not reach in here; pass the value as a variable.")),
        ),
    };
    let finding = Finding::error(&RULE, used.expr.span, message!("{written} has no meaning here: {problem}"));
    let finding = help.into_iter().fold(finding, Finding::help);
    Some(match site.repeat().filter(|_| !is_in_own) {
        Some(repeat) => finding.related(repeat.attribute().span(), "the block is repeated here"),
        None => finding,
    })
}
