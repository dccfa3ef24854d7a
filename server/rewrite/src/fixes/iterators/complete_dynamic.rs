use crate::fixes::support::site::meaning;
use crate::prelude::*;

fix! {
    /// Gives a repeated nested block the form that `dynamic` needs: its label, `for_each` and `content`.
    ///
    /// ```diff
    ///  data "cloudinit_config" "boot" {
    /// -  part {
    /// +  dynamic "part" {
    ///      for_each = toset(["install", "start"])
    /// -    content  = each.value
    /// +
    /// +    content {
    /// +      content = part.value
    /// +    }
    ///    }
    ///  }
    /// ```
    [malformed_dynamic, misplaced_for_each] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let blocks = cx.around().blocks;
    let position = blocks
        .iter()
        .rposition(|it| {
            it.kind.name != "content"
                && (it.kind.name == "dynamic" || Repeat::of(it).is_some() && it.kind.span != cx.site)
        })
        .filter(|it| *it > 0)?;
    let (block, mut edits) = (blocks[position], Vec::new());
    let (body, is_dynamic) = (&block.body, block.kind.name == "dynamic");
    let iterator = dynamic_iterator(block).unwrap_or(&block.kind.name);
    let repeat = Repeat::of(block)?;
    let (driver, root) = (repeat.attribute(), if matches!(repeat, Repeat::Count(_)) { "count" } else { "each" });
    if !is_dynamic {
        edits.push(Edit::replace(block.kind.span, format!("dynamic {}", write::string(iterator))));
    }
    if root == "count" {
        edits.push(Edit::replace(driver.span(), format!("for_each = {}", cx.rounds_for(&driver.value))));
    }
    // Where the resource has the same argument, its iterator may be meant. A read that then fails gets its own fix.
    if blocks[0].body.attribute(&driver.name.name).is_none() {
        let reads = iterator_reads(body, root).into_iter().filter(|it| !driver.span().contains(it.0.span));
        let meant = reads.filter_map(|(read, _)| meaning(read));
        edits.extend(meant.map(|(old, part)| Edit::replace(old.span, format!("{iterator}.{part}"))));
    }
    if let Some(quoted) =
        body.value("iterator").filter(|it| it.as_string().is_some_and(|it| tfeach_syntax::is_identifier(it)))
    {
        edits.push(Edit::replace(quoted.span, iterator.as_str()));
    }
    let title = if is_dynamic { "Complete the dynamic block" } else { "Convert to a dynamic block" };
    let (span, iterator_span) = (block.span(), driver.name.span);
    let candidate = Candidate::new(title, edits).then(move |draft| {
        let source = draft.after().workspace().source(span.file).ok()?;
        gather_content(&source, source.around(draft.forward(iterator_span).at_start()).blocks.last()?)
    });
    Some(candidate.then_fixing(&rules::outer_iterator::RULE))
}

/// Moves into `content` all that belongs to the generated block.
fn gather_content(source: &Source, block: &Block) -> Option<Vec<Edit>> {
    let body = &block.body;
    if let Some(content) = body.attribute("content").filter(|it| matches!(it.value.kind, ExprKind::Object(_))) {
        return Some(vec![Edit::replace(content.name.span.at_end().to(content.value.span.at_start()), " ")]);
    }
    let is_own = |it: &&Attribute| matches!(it.name.name.as_str(), "for_each" | "iterator" | "labels");
    let arguments = body.attributes.iter().filter(|it| !is_own(it)).map(Attribute::span);
    let mut strays: Vec<Span> =
        arguments.chain(body.blocks.iter().filter(|it| it.kind.name != "content").map(Block::span)).collect();
    strays.sort();
    let close = Span { start: body.span.end - 1, ..body.span };
    let own_end = body.attributes.iter().rfind(is_own)?.span().end;
    let content = body.blocks_of("content").next();
    if content.is_none() && strays.first().is_none_or(|first| first.start > own_end) {
        // Wrapping them where they stand keeps their comments with them.
        let line_end = own_end + source.text.get(own_end as usize..)?.find(['\r', '\n'])? as u32;
        let later = source.text.get(line_end as usize..)?;
        let blank = later[..later.len() - later.trim_start().len()].rfind('\n')? as u32;
        let gap = Span { start: line_end, end: line_end + blank + 1, ..close };
        return Some(vec![Edit::replace(gap, "\n\ncontent {\n"), Edit::before(close, "}\n")]);
    }
    let text: String = strays.iter().map(|it| format!("\n{}", source.slice(*it))).collect();
    let mut edits: Vec<Edit> = strays.iter().map(|it| place::remove(source, *it)).collect();
    edits.push(match content {
        Some(content) => Edit::after(Span { end: content.body.span.start + 1, ..content.body.span }, text),
        None => Edit::before(close, format!("\ncontent {{{text}\n}}\n")),
    });
    Some(edits)
}
