use tfeach_check::rules::support::template_text::is_set_by_script;

use crate::prelude::*;

fix! {
    /// Reads from the block's iterator what the body reads from a loop variable of its `for_each`.
    ///
    /// ```diff
    ///  locals {
    ///    disks = [{ name = "logs", size = 10 }, { name = "cache", size = 50 }]
    ///  }
    ///
    ///  resource "terraform_data" "disk" {
    ///    for_each = { for disk in local.disks : disk.name => disk }
    /// -  input    = disk.size
    /// +  input    = each.value.size
    ///  }
    /// ```
    [name_out_of_scope, unescaped_shell_variable] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let whole = cx.with_steps(interpolated_name(cx).or(cx.expr())?);
    let mut reads: Vec<&Expr> = whole.steps().collect();
    reads.reverse();
    for block in cx.dynamics().into_iter().chain(cx.block()) {
        let for_each = block.body.value("for_each").filter(|it| !it.span.contains(cx.site));
        let Some(source) = for_each.and_then(|it| innermost_loop(cx.written(it).0)) else { continue };
        let parts = parts(source, dynamic_iterator(block).map_or("each", |it| it.as_str()));
        let part_for = |read: &&Expr| {
            let (_, code) = parts.iter().find(|(part, _)| part.is_same(read))?;
            Some(Candidate::new(message!("Use `{code}`"), [Edit::replace(read.span, code)]))
        };
        candidates.extend(reads.iter().find_map(part_for));
    }
    Some(())
}

/// The name in the `${name}` at the site, unless the text is a script that sets it.
fn interpolated_name<'a>(cx: &'a Context) -> Option<&'a Expr> {
    let (text, template) = template::around(&cx.source, cx.site)?;
    let (_, name) = template.interpolation_at(cx.site).filter(|(marker, _)| marker.span == cx.site)?;
    (!is_set_by_script(cx.source.slice(text.span), name.as_name()?)).then_some(name)
}

/// The loop whose results are the entries of a collection.
fn innermost_loop(collection: &Expr) -> Option<&For> {
    let collection = collection.without_calls(&["toset", "tomap", "distinct"]);
    let joined = collection.as_call_of("flatten").or(collection.as_call_of("merge").filter(|it| it.expands_last));
    match (&collection.kind, joined.map(|call| call.args.as_slice())) {
        (ExprKind::For(it), _) => Some(it),
        (_, Some([pieces])) => {
            let mut loops = std::iter::successors(innermost_loop(pieces), |it| innermost_loop(&it.value));
            loops.find(|it| it.key.is_some() || innermost_loop(&it.value).is_none())
        }
        _ => None,
    }
}

/// What the loop puts into an entry, each with the code that reads it from there.
fn parts<'a>(source: &'a For, iterator: &str) -> Vec<(&'a Expr, String)> {
    let mut parts = Vec::from_iter((!source.grouped).then(|| (&source.value, format!("{iterator}.value"))));
    if let (ExprKind::Object(items), false) = (&source.value.kind, source.grouped) {
        let named = items.iter().filter_map(|item| Some((&item.value, write::attribute(item.key.as_string()?))));
        parts.extend(named.map(|(value, step)| (value, format!("{iterator}.value{step}"))));
    }
    parts.extend(source.key.iter().map(|key| (key, format!("{iterator}.key"))));
    parts
}
