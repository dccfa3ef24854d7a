use crate::prelude::*;

fix! {
    /// Makes one `dynamic` block of two that were nested as loops, over every pair of their elements.
    ///
    /// ```diff
    ///  locals {
    ///    phases = [{ name = "setup", steps = ["mount", "install"] }]
    ///  }
    ///
    ///  data "cloudinit_config" "boot" {
    ///    dynamic "part" {
    /// -    for_each = local.phases
    /// +    for_each = flatten([
    /// +      for phase in local.phases : [
    /// +        for step in phase.steps : { step = step }
    /// +      ]
    /// +    ])
    ///      content {
    /// -      dynamic "part" {
    /// -        for_each = part.value.steps
    /// -        content {
    /// -          content = part.value
    /// -        }
    /// -      }
    /// +      content = part.value.step
    ///      }
    ///    }
    ///  }
    /// ```
    [dynamic_as_inner_loop] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let blocks = cx.around().blocks;
    let [.., outer, content, inner] = blocks[..] else { return None };
    // Arguments beside the inner block would make a block of their own, and there is no telling where it belongs.
    if !content.body.attributes.is_empty() || content.body.blocks.len() > 1 {
        return None;
    }
    let (outer_name, inner_name) = (dynamic_iterator(outer)?, dynamic_iterator(inner)?);
    let (parents, children) = (outer.body.value("for_each")?, inner.body.value("for_each")?);
    let kept = inner.body.blocks_of("content").next()?;
    let mut names = Names::at(&cx.source, outer.body.span);
    let mut pair = |collection: &Expr, other: &str| {
        let item = names.fresh(&[names::element_noun(collection).as_deref().unwrap_or(other), other]);
        (names.suffixed(&item, "key"), item)
    };
    let (parent, child) = (pair(parents, "parent"), pair(children, "child"));
    let part = |(key, item): &(String, String), read: &str| if read == "key" { key.clone() } else { item.clone() };
    let outer_reads = iterator_reads(&inner.body, outer_name);
    let in_head: Vec<_> = outer_reads
        .iter()
        .filter(|it| children.span.contains(it.0.span))
        .map(|it| (it.0.span, part(&parent, it.1)))
        .collect();
    let of_parent = outer_reads
        .iter()
        .filter(|it| kept.span().contains(it.0.span) && outer_name != inner_name)
        .map(|it| (it.0.span, part(&parent, it.1)));
    let of_child = iterator_reads(&kept.body, inner_name).into_iter().map(|it| (it.0.span, part(&child, it.1)));
    let reads: Vec<(Span, String)> = of_parent.chain(of_child).collect();
    let is_read = |name: &&String| reads.iter().chain(&in_head).any(|it| it.1 == **name);
    let variables =
        |(key, item): &(String, String)| if is_read(&key) { format!("{key}, {item}") } else { item.clone() };
    let fields =
        [&parent.0, &parent.1, &child.0, &child.1].into_iter().filter(|name| reads.iter().any(|it| it.1 == **name));
    let element = write::object(fields.map(|it| (it.as_str(), it.as_str())), 60);
    let close = format!(
        " : [\nfor {} in {} : {element}\n]\n])",
        variables(&child),
        cx.rewritten(children.span, in_head.iter().cloned())?
    );
    let mut edits = write::wrap(parents, &format!("flatten([\nfor {} in ", variables(&parent)), &close).to_vec();
    let body =
        cx.rewritten(kept.span(), reads.iter().map(|(span, name)| (*span, format!("{outer_name}.value.{name}"))))?;
    edits.push(place::replace_keeping_comments(&cx.source, content.span(), &body));
    Some(Candidate::new("Use one dynamic block over both loops", edits))
}
