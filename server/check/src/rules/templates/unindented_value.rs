use crate::prelude::*;
use crate::rules::support::rendered::indentation;

rule! {
    /// A value of several lines is put into indented YAML, and only its first line is indented.
    ///
    /// The later lines start in the first column, outside the block that they belong to. `indent(n, value)` indents them.
    ///
    /// ```diff fails
    ///  output "file" {
    ///    value = yamldecode(templatefile("${path.module}/file.tftpl", { text = "Welcome\nStaff only" }))
    ///  }
    ///  --- file.tftpl
    ///  content: |
    /// -  ${text}
    /// +  ${indent(2, text)}
    /// ```
    "unindented-value",
    Fault(|fault, frame| rendered::inspect_failed_yaml(fault, frame, check)),
    Event(|event, frame, found| found.extend(rendered::inspect_yaml(event, frame, check)), [Call("yamldecode"), Call("file")]),
}

fn check(call: &Expr, text: &Arc<Text>, _: &Frame) -> Option<Finding> {
    let flaws: Vec<(&Piece, usize)> =
        text.segments().filter_map(|(value, piece)| Some((piece, shortfall(text, value, piece)?.0))).collect();
    flaws.first()?;
    let mend = |(segment, piece): (&str, &Piece)| match shortfall(text, segment, piece) {
        Some((_, missing)) => segment.replace('\n', &format!("\n{:missing$}", "")),
        None => segment.to_string(),
    };
    let harm = Harm::of(text, text.segments().map(mend).collect())?;
    let (piece, column) = harm.blamed(&flaws, |(piece, _)| piece.offset as usize)?;
    let flaw = "this value has several lines, and only the first is indented";
    Some(harm.finding(&RULE, piece.source, flaw, call, text).help(message!("Wrap it in `indent({column}, …)`.")))
}

/// The column of an inserted value that starts its line, and how far its later lines fall short of that.
fn shortfall(text: &Text, value: &str, piece: &Piece) -> Option<(usize, usize)> {
    let mut later = Some(value).filter(|_| !piece.literal)?.lines().skip(1).filter(|line| !line.trim().is_empty());
    let least = later.clone().map(indentation).min()?;
    let before = &text.string[..piece.offset as usize];
    let lead = before.trim_end_matches([' ', '-']);
    let column = before.len() - lead.len();
    let starts_line = (lead.is_empty() || lead.ends_with('\n')) && !value.starts_with(['\n', '\r']);
    // `- ${join("\n  - ", hosts)}` goes on with items of the list that it starts.
    let is_item = |line: &str| line.get(least..).is_some_and(|rest| rest.starts_with("- "));
    let adds_items = is_item(&before[lead.len()..]) && !value.starts_with("- ") && later.any(is_item);
    (starts_line && !adds_items && least < column && column < usize::from(u16::MAX)).then(|| (column, column - least))
}
