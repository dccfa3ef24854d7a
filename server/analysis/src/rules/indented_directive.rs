use std::sync::Arc;

use tfeach_eval::{Event, Fault, Frame, Workspace};
use tfeach_syntax::{Expr, Span};
use tfeach_values::functions::DecodeErrorKind;
use tfeach_values::{Text, Value, decode};

use super::rendered;
use crate::{Finding, describe};

rule! {
    /// The spaces in front of a directive end up in front of the next line, and break the YAML.
    ///
    /// `~}` removes the line break after a directive, but not the indentation before it, so that indentation is added
    /// to whichever line is rendered next. Start the directive in the first column, or open it with `%{~`.
    ///
    /// ```hcl fails
    /// output "site" {
    ///   value = yamldecode(templatefile("${path.module}/site.yaml.tftpl", { ports = [80, 443] }))
    /// }
    /// --- site.yaml.tftpl
    /// listeners:
    ///   %{ for port in ports ~}
    ///   - port: ${port}
    ///     open: true
    ///   %{ endfor ~}
    /// ```
    ///
    /// ```hcl works
    /// output "site" {
    ///   value = yamldecode(templatefile("${path.module}/site.yaml.tftpl", { ports = [80, 443] }))
    /// }
    /// --- site.yaml.tftpl
    /// listeners:
    /// %{ for port in ports ~}
    ///   - port: ${port}
    ///     open: true
    /// %{ endfor ~}
    /// ```
    "indented-directive",
    Fault(when_decoding_fails),
    Event(when_values_are_unseen),
}

fn when_decoding_fails(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Call { expr, call, args, .. } = fault else { return None };
    check(expr, rendered::yaml_text(call, args)?, frame)
}

fn when_values_are_unseen(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Called { expr, call, args, result } = event else { return };
    let sample = rendered::yaml_text(call, args).filter(|_| !result.is_known() && !frame.is_guarded());
    let finding = sample.and_then(|sample| check(expr, sample, frame));
    findings.extend(finding.map(|finding| finding.into_warning().failing_at(expr.span)));
}

/// Indentation that a directive left at the start of a rendered line.
struct Leak {
    offset: usize,
    width: usize,
    directive: Span,
}

/// The indentation is to blame if the text fails as it is, and is YAML without it.
fn check(call: &Expr, text: &Arc<Text>, frame: &Frame) -> Option<Finding> {
    let leaks = leaks(text, frame.workspace());
    let first = leaks.first()?;
    let error = decode::yaml(&rendered::as_value(text)).err().filter(|error| error.kind == DecodeErrorKind::Syntax)?;
    let is_kept = |offset: u32| leaks.binary_search_by_key(&(offset as usize), |leak| leak.offset).is_err();
    let mended: String = text.segments().filter(|(_, piece)| is_kept(piece.offset)).map(|(text, _)| text).collect();
    if decode::yaml(&Value::string(mended)).is_err_and(|error| error.kind == DecodeErrorKind::Syntax) {
        return None;
    }
    let blamed = leaks.iter().rev().find(|leak| leak.offset <= error.offset).unwrap_or(first);
    let spaces = describe::counted(blamed.width, "space", "spaces");
    let message = format!("the {spaces} before this directive end up in front of the next line, which breaks the YAML");
    let finding = Finding::error(&RULE, blamed.directive, message)
        .help("`~}` removes the line break after a directive, not the indentation before it. Start it in the first column.")
        .related(text.source_of(error.offset, error.offset + 1), "the YAML stops making sense here")
        .related(call.span, "the text is decoded here");
    Some(leaks.iter().take(50).fold(finding, |finding, leak| finding.related(leak.directive, "this directive is indented too")))
}

fn leaks(text: &Text, workspace: &Workspace) -> Vec<Leak> {
    let is_blank = |text: &str| text.bytes().all(|byte| byte == b' ' || byte == b'\t');
    let blanks = text.segments().filter(|(segment, piece)| piece.literal && is_blank(segment));
    let leak = |(segment, piece): (&str, &tfeach_values::Piece)| {
        let offset = piece.offset as usize;
        let before = text.string[..offset].rsplit('\n').next()?;
        let after = text.string[offset..].trim_start_matches([' ', '\t']);
        let source = workspace.source(piece.source.file).ok().filter(|_| is_blank(before) && !after.starts_with(['\n', '\r']))?;
        let line = source.lines().line_range(source.lines().line(piece.source.end as usize));
        let directive = source.text.get(piece.source.end as usize..line.end)?.trim_end();
        let is_alone = directive.starts_with("%{") && directive.ends_with("~}");
        let end = piece.source.end + directive.len() as u32;
        is_alone.then(|| Leak { offset, width: segment.len(), directive: Span { end, ..piece.source.at_end() } })
    };
    blanks.filter_map(leak).collect()
}
