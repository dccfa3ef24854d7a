use crate::prelude::*;

rule! {
    /// A block with `for_each` is indexed by position, or one with `count` by name.
    ///
    /// The instances of `count` are numbered from 0, and those of `for_each` go by their keys.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "subnet" {
    ///    for_each = toset(["app", "db"])
    ///  }
    ///
    ///  output "app" {
    /// -  value = terraform_data.subnet[0].id
    /// +  value = terraform_data.subnet["app"].id
    ///  }
    /// ```
    "wrong-instance-key",
    Fault(check),
    Reference(of_unseen_keys),
}

/// With no values in sight, a position is still no key of a block that is keyed by names.
fn of_unseen_keys(used: &Use, site: &Site) -> Option<Finding> {
    let step = used.step?;
    let key = step.index_key().filter(|key| matches!(key.kind, ExprKind::Number(_)) || is_count_index(key))?;
    let item = site.module.resolve(&used.target).filter(|it| it.has_instances())?;
    let Repeat::ForEach(for_each) = Repeat::of(site.module.block(item))? else { return None };
    let (collection, named) = match &for_each.value.kind {
        ExprKind::For(it) => (&it.clause.collection, it.key.as_ref()?),
        _ => for_each.value.argument_of("toset").map(|names| (names, names))?,
    };
    let Item::Variable(position) = site.module.item_named(collection)? else { return None };
    let is_by_name = crate::words::is_spelt_in_letters(&named.as_attr()?.name.name);
    let is_unseen = site.module.variables[position].declared().default.is_none();
    (is_by_name && is_unseen && is_certain_to_be_read(used)).then(|| {
        let address = site.module.address(item);
        let message = message!("`{address}` has `for_each`, so its instances go by name, and a position is not one");
        Finding::warning(&RULE, key.span, message)
            .help(message!("Index it with one of its keys. For a position, use `values({address})[…]`."))
            .related(for_each.span(), "its instances come from here")
            .failing_at(step.span)
            .unless_expanded(site.module.header(item))
    })
}

fn is_certain_to_be_read(used: &Use) -> bool {
    let mut is_guarded = false;
    used.attribute.value.walk(&mut |part| {
        is_guarded |= matches!(part.kind, ExprKind::Conditional(_)) && part.span.contains(used.expr.span);
    });
    !is_guarded && used.attribute.name.name != "depends_on" && !used.around(used.expr).is_in_call(&["try", "can"])
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let read = Read::of(fault)?;
    let (item, repeat) = read.block(frame)?;
    let (address, key) = (frame.module().address(item), Message::value(read.key));
    let (message, help) = match (repeat?, read.key.kind()) {
        (Repeat::ForEach(_), Kind::Number) if read.is_absent() => (
            message!("`{address}` has `for_each`, so its instances go by key, and {key} is not one"),
            message!("{} For a position, use `values({address})[…]`.", describe::key_list(read.base)),
        ),
        (Repeat::Count(_), _) if read.error == AccessError::WrongKeyType => (
            message!(
                "`{address}` has `count`, so its instances go by number, but the key is {}",
                describe::value(read.key)
            ),
            "Find the position with `index()`, or give that block a `for_each` with the same keys.".into(),
        ),
        _ => return None,
    };
    Some(read.error_with_source(&RULE, frame, message).help(help))
}
