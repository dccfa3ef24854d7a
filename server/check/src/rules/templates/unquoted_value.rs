use crate::prelude::*;

rule! {
    /// An inserted value holds a character that has a meaning in the YAML or JSON around it.
    ///
    /// A template inserts text as it is, so a quote, a line break, a `: ` or a leading `*` in the value becomes syntax.
    /// `${jsonencode(value)}`, with no quotes around it, is right in both JSON and YAML.
    ///
    /// ```diff fails
    ///  output "alert" {
    ///    value = yamldecode(templatefile("${path.module}/alert.tftpl", { title = "disk: full" }))
    ///  }
    ///  --- alert.tftpl
    /// -title: ${title}
    /// +title: ${jsonencode(title)}
    /// ```
    "unquoted-value",
    Fault(check),
}

/// The value is to blame if the text decodes with plain words in the place of such values.
fn check(fault: &Fault, _: &Frame) -> Option<Finding> {
    let failure = Undecodable::of(fault)?;
    let text = failure.argument.as_text()?;
    let is_yaml = match failure.function {
        "yamldecode" => true,
        "jsondecode" => false,
        _ => return None,
    };
    let read = if is_yaml { decode::yaml } else { decode::json };
    let language = if is_yaml { "YAML" } else { "JSON" };
    let is_plain = |c: char| c.is_ascii_digit() || is_yaml && (c.is_alphanumeric() || " _-./".contains(c));
    let is_suspect = |(value, piece): &(&str, &Piece)| !piece.literal && !value.chars().all(is_plain);
    let mended: String = text.segments().map(|it| if is_suspect(&it) { "0" } else { it.0 }).collect();
    read(&Value::string(mended)).ok()?;
    let before_error = text.segments().take_while(|(_, piece)| piece.offset as usize <= failure.error.offset);
    let (_, blamed) = before_error.filter(is_suspect).last()?;
    let finding =
        Finding::error(&RULE, blamed.source, message!("this value is inserted as it is, and breaks the {language}"))
            .help("Write `${jsonencode(…)}`, with no quotes around it, to have it quoted and escaped.");
    Some(finding.related(failure.call.span, DECODED_HERE))
}
