use crate::prelude::*;
use crate::rules::cannot_be_dynamic::is_misplaced;

rule! {
    /// A `dynamic` block does not have the form that Terraform requires.
    ///
    /// It has one label, a `for_each`, perhaps an `iterator` that is a bare name, and exactly one `content` block. Everything
    /// that belongs to the generated block goes inside `content`.
    ///
    /// ```diff fails
    ///  data "cloudinit_config" "boot" {
    ///    dynamic "part" {
    ///      for_each = ["install", "start"]
    /// -    filename = "step.sh"
    ///      content {
    /// -      content = part.value
    /// +      filename = "step.sh"
    /// +      content  = part.value
    ///      }
    ///    }
    ///  }
    /// ```
    "malformed-dynamic",
    Block(check),
}

fn check(nested: &Nested) -> Option<Finding> {
    // One directly inside another is reported as a stray part of the outer one.
    if nested.kind() != "dynamic" || is_misplaced(nested) || nested.parent?.kind() == "dynamic" {
        return None;
    }
    Some(nested.if_read(first_mistake(nested)?))
}

fn first_mistake(nested: &Nested) -> Option<Finding> {
    let (block, body) = (nested.block, &nested.block.body);
    let [label] = block.labels.as_slice() else {
        return Some(Finding::error(
            &RULE,
            block.header(),
            "a `dynamic` block takes one label: the type of block to generate",
        ));
    };
    let name = message!("`dynamic \"{}\"`", label.name.escape_debug());
    let error =
        |span, message: Message| Finding::error(&RULE, span, message).related(body.span.at_start(), "in this block");
    if body.attribute("for_each").is_none() {
        let count = body.attribute("count").map(|it| it.name.span);
        let help = match count {
            Some(_) => "It has no `count`. Use `for_each = range(N)`, or `CONDITION ? [1] : []` as a switch.",
            None => "Give it the collection to make blocks from, or write a plain block.",
        };
        return Some(error(count.unwrap_or(block.header()), message!("{name} has no `for_each`")).help(help));
    }
    let arguments = body
        .attributes
        .iter()
        .map(|it| &it.name)
        .filter(|it| !matches!(it.name.as_str(), "for_each" | "iterator" | "labels"));
    let strays = arguments.chain(body.blocks.iter().map(|it| &it.kind).filter(|it| it.name != "content"));
    if let Some(stray) = strays.min_by_key(|it| it.span) {
        let (problem, help) = match stray.name.as_str() {
            "content" => ("is set as an argument of", "Write it as a block, `content { … }`, with no `=`."),
            "count" => ("has no meaning in", "Filter the collection in `for_each` instead."),
            _ => (
                "stands outside the `content` of",
                "All that belongs to the generated block goes inside `content { … }`.",
            ),
        };
        return Some(error(stray.span, message!("`{}` {problem} {name}", stray.name.escape_debug())).help(help));
    }
    if let Some(iterator) = body.value("iterator").filter(|it| it.as_name().is_none()) {
        let finding = error(iterator.span, message!("the `iterator` of {name} must be one bare name"));
        return Some(finding.help("Write it without quotes or dots, as in `iterator = item`."));
    }
    match body.blocks.as_slice() {
        [] => Some(
            error(block.header(), message!("{name} has no `content` block"))
                .help("Add `content { … }`, even if it is empty."),
        ),
        [_] => None,
        [first, second, ..] => Some(
            error(second.header(), message!("{name} has more than one `content` block"))
                .help("Each element makes one block. Add elements to `for_each`, or write a second `dynamic` block.")
                .related(first.header(), "the first is here"),
        ),
    }
}
