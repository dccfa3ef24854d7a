//! What the rules about rendered and decoded text share.

use crate::prelude::*;

pub(crate) const DECODED_HERE: &str = "the text is decoded here";
pub(crate) const RENDERED_HERE: &str = "the template is rendered here";
/// A text that is decoded in every instance gives no more findings of one rule than this.
pub(crate) const MAX_FINDINGS: usize = 50;

/// The text that a `yamldecode` call is given, or a sample of it where it is not wholly known.
pub(crate) fn yaml_text<'a>(call: &Call, args: &'a [Value]) -> Option<&'a Arc<Text>> {
    text_or_sample(args.first().filter(|_| call.name.name == "yamldecode")?)
}

pub(crate) fn text_or_sample(value: &Value) -> Option<&Arc<Text>> {
    match value.as_unknown().map(|unknown| &unknown.shape) {
        Some(Shape::Sample(sample)) => Some(sample),
        _ => value.as_text(),
    }
}

pub(crate) fn as_value(text: &Arc<Text>) -> Value {
    tfeach_values::Data::Text(text.clone()).into()
}

/// A call of `yamldecode`, `jsondecode` or `csvdecode` that fails.
pub(crate) struct Undecodable<'a> {
    pub call: &'a Expr,
    pub function: &'a str,
    pub argument: &'a Value,
    pub error: &'a DecodeError,
}

impl<'a> Undecodable<'a> {
    pub fn of(fault: &Fault<'a>) -> Option<Undecodable<'a>> {
        let Fault::Call { expr, call, args, error } = fault else { return None };
        let CallProblem::Decode(error) = &error.problem else { return None };
        Some(Undecodable { call: expr, function: &call.name.name, argument: args.first()?, error })
    }

    /// Where the character at fault was written, or the call if that is not known.
    pub fn place(&self) -> Span {
        let written = self.argument.as_text().map(|text| character_at(text, self.error.offset));
        written.filter(|span| span.is_in_file()).unwrap_or(self.call.span)
    }

    pub fn finding(&self, rule: &'static Rule, message: impl Into<Message>) -> Finding {
        Finding::error(rule, self.place(), message).related(self.call.span, DECODED_HERE)
    }
}

pub(crate) fn character_at(text: &Text, offset: usize) -> Span {
    let width = text.string.get(offset..).and_then(|rest| rest.chars().next()).map_or(0, char::len_utf8);
    text.source_of(offset, offset + width)
}

/// The call, and what its decoder noticed, if the event is the decoding of a file, a template or a heredoc.
pub(crate) fn notes<'a>(event: &Event<'a>) -> Option<(&'a Expr, Vec<Note>)> {
    let Event::Called { expr, call, args: [text], .. } = event else { return None };
    let read = match call.name.name.as_str() {
        "yamldecode" => decode::yaml,
        "jsondecode" => decode::json,
        _ => return None,
    };
    // Only such a text has places to point at, and keeps what it decodes to.
    Some((expr, text.as_text().and_then(|_| read(text).ok())?.notes))
}

/// What a flaw in a template does to its YAML.
#[derive(Clone, Copy)]
pub(crate) enum Harm {
    /// The text stops being YAML at this offset.
    Breaks(usize),
    /// It is YAML still, with other keys or items.
    Reshapes,
}

impl Harm {
    /// Compares the text with what it would be without the flaw.
    pub fn of(text: &Arc<Text>, mended: String) -> Option<Harm> {
        match (decode::yaml(&as_value(text)), decode::yaml(&Value::string(mended))) {
            (_, Err(error)) if error.kind == DecodeErrorKind::Syntax => None,
            (Err(error), _) => (error.kind == DecodeErrorKind::Syntax).then_some(Harm::Breaks(error.offset)),
            (Ok(actual), Ok(meant)) => differ_in_structure(&actual.value, &meant.value).then_some(Harm::Reshapes),
            (Ok(_), Err(_)) => None,
        }
    }

    /// The last of the flaws, which are in order of offset, that comes before the damage.
    pub fn blamed<T>(self, flaws: &[T], offset: impl Fn(&T) -> usize) -> Option<&T> {
        let Harm::Breaks(error) = self else { return flaws.first() };
        flaws.iter().rev().find(|flaw| offset(flaw) <= error).or(flaws.first())
    }

    pub fn finding(self, rule: &'static Rule, span: Span, flaw: &str, call: &Expr, text: &Text) -> Finding {
        let finding = match self {
            Harm::Breaks(offset) => Finding::error(rule, span, message!("{flaw}, which breaks the YAML"))
                .related(character_at(text, offset), "the YAML stops making sense here"),
            Harm::Reshapes => Finding::warning(rule, span, message!("{flaw}, which changes the YAML's structure")),
        };
        let is_rendering = call.as_call().is_some_and(|call| call.name.name == "templatefile");
        finding.related(call.span, if is_rendering { RENDERED_HERE } else { DECODED_HERE })
    }
}

fn differ_in_structure(a: &Value, b: &Value) -> bool {
    let differs_here = match (a.as_fields(), b.as_fields()) {
        _ if !a.is_known() || !b.is_known() => return false,
        (Some(a), Some(b)) => !a.keys().eq(b.keys()),
        (None, None) => a.as_items().map(<[Value]>::len) != b.as_items().map(<[Value]>::len),
        _ => true,
    };
    differs_here || a.parts().zip(b.parts()).any(|(a, b)| differ_in_structure(a, b))
}

/// Looks for one flaw in the text that a call decodes.
type Inspect = fn(&Expr, &Arc<Text>, &Frame) -> Option<Finding>;

pub(crate) fn inspect_failed_yaml(fault: &Fault, frame: &Frame, inspect: Inspect) -> Option<Finding> {
    let Fault::Call { expr, call, args, .. } = fault else { return None };
    inspect(expr, yaml_text(call, args)?, frame)
}

/// Whether the call renders a template with this among the extensions of its name, as in `values.yaml.tftpl`.
pub(crate) fn renders(call: &Call, args: &[Value], extension: &str) -> bool {
    let Some(path) = args.first().and_then(Value::as_str).filter(|_| call.name.name == "templatefile") else {
        return false;
    };
    let name = &path.as_bytes()[memchr::memrchr(b'/', path.as_bytes()).map_or(0, |slash| slash + 1)..];
    let starts_extension = |dot: usize| {
        name[dot + 1..].strip_prefix(extension.as_bytes()).is_some_and(|rest| matches!(rest, [] | [b'.', ..]))
    };
    memchr::memchr_iter(b'.', name).any(starts_extension)
}

/// The text of a template that says it is YAML, by its file's name or by cloud-init's first line.
fn rendered_yaml<'a>(call: &Call, args: &[Value], result: &'a Value) -> Option<&'a Arc<Text>> {
    let text = text_or_sample(result).filter(|_| call.name.name == "templatefile")?;
    let is_yaml = renders(call, args, "yaml") || renders(call, args, "yml");
    (is_yaml || text.string.starts_with("#cloud-config")).then_some(text)
}

/// For a text that decodes, the sample of one whose values are not known, or YAML that another program will read.
pub(crate) fn inspect_yaml(event: &Event, frame: &Frame, inspect: Inspect) -> Option<Finding> {
    let Event::Called { expr, call, args, result } = event else { return None };
    let rendered = rendered_yaml(call, args, result);
    let text = yaml_text(call, args).or(rendered).filter(|text| text.pieces.len() > 1)?;
    let finding = inspect(expr, text, frame)?;
    if rendered.is_some() {
        return (!frame.is_guarded()).then(|| finding.into_warning());
    }
    if !finding.is_failure {
        return Some(finding);
    }
    (!frame.is_guarded()).then(|| finding.into_warning().failing_at(expr.span))
}

pub(crate) fn indentation(line: &str) -> usize {
    line.len() - line.trim_start_matches([' ', '\t']).len()
}
