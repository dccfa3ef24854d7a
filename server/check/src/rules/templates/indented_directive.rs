use crate::prelude::*;
use crate::rules::support::rendered::indentation;

rule! {
    /// The spaces in front of a directive end up in front of the next line, and break or change the YAML.
    ///
    /// `~}` removes the line break after a directive, but not the indentation before it, so that indentation is added
    /// to whichever line is rendered next. Start the directive in the first column, or open it with `%{~`.
    /// Where the text is still YAML, a key or an item lands at another level than the one it is written at.
    /// In a `<<-` heredoc, the line after a `~}` also keeps the margin that the other lines lose.
    ///
    /// A template counts as YAML if it is decoded as such, has `.yaml` or `.yml` in its name, or starts with `#cloud-config`.
    ///
    /// ```diff fails
    ///  output "site" {
    ///    value = yamldecode(templatefile("${path.module}/site.yaml.tftpl", { ports = [80, 443] }))
    ///  }
    ///  --- site.yaml.tftpl
    ///  listeners:
    /// -  %{ for port in ports ~}
    /// +%{ for port in ports ~}
    ///    - port: ${port}
    ///      open: true
    /// -  %{ endfor ~}
    /// +%{ endfor ~}
    /// ```
    "indented-directive",
    Fault(when_decoding_fails),
    Event(|event, frame, found| found.extend(rendered::inspect_yaml(event, frame, check)), [Call("yamldecode"), Call("file")]),
}

fn when_decoding_fails(fault: &Fault, frame: &Frame) -> Option<Finding> {
    rendered::inspect_failed_yaml(fault, frame, |call, text, frame| {
        check(call, text, frame).or_else(|| kept_margin(call, text, frame))
    })
}

/// Indentation that a directive left at the start of a rendered line.
#[derive(Clone, Copy)]
struct Leak {
    offset: usize,
    width: usize,
    directive: Span,
    /// The author wrote the line further left, and counts on the leak to indent it.
    is_relied_on: bool,
    /// The directive has no `~}`, so this is the end of a loop's body, and no slip with a strip marker.
    is_plain: bool,
}

/// The indentation is to blame if the text is other YAML, or YAML at last, without it.
fn check(call: &Expr, text: &Arc<Text>, frame: &Frame) -> Option<Finding> {
    let with_plain = leaks(text, frame.workspace());
    let all: Vec<Leak> = with_plain.iter().copied().filter(|leak| !leak.is_plain).collect();
    let harm_of = |leaks: &[Leak]| {
        leaks.first()?;
        let is_kept = |offset: u32| leaks.binary_search_by_key(&(offset as usize), |leak| leak.offset).is_err();
        Harm::of(text, text.segments().filter(|(_, piece)| is_kept(piece.offset)).map(|(text, _)| text).collect())
    };
    // A plain `endfor` may shift each later item just as far as the `for` does the first.
    if !all.is_empty() && all.len() < with_plain.len() && decode::yaml(&rendered::as_value(text)).is_ok() {
        harm_of(&with_plain)?;
    }
    let stray: Vec<Leak> = all.iter().copied().filter(|leak| !leak.is_relied_on).collect();
    let (harm, leaks) = match harm_of(&stray) {
        Some(harm) => (harm, &stray),
        None if stray.len() == all.len() => return None,
        None => (harm_of(&all).filter(|harm| matches!(harm, Harm::Breaks(_)))?, &all),
    };
    let blamed = harm.blamed(leaks, |leak| leak.offset)?;
    let spaces = describe::counted(blamed.width, "space", "spaces");
    let flaw = format!("the {spaces} before this directive end up in front of the next line");
    let finding = harm.finding(&RULE, blamed.directive, &flaw, call, text).help(
        "`~}` removes the line break after a directive, not the indentation before it. Start it in the first column.",
    );
    let others = all.iter().take(rendered::MAX_FINDINGS);
    Some(others.fold(finding, |finding, leak| finding.related(leak.directive, "this directive is indented too")))
}

/// The margin of a `<<-` heredoc is to blame if the text is YAML once every line has lost it.
fn kept_margin(call: &Expr, text: &Arc<Text>, frame: &Frame) -> Option<Finding> {
    let first = text.pieces.first()?.source;
    let source = frame.workspace().source(first.file).ok()?;
    let is_indented =
        |expr: &&Expr| matches!(&expr.kind, ExprKind::Template(it) if it.form == TemplateForm::IndentedHeredoc);
    let heredoc = source.around(first).expressions.into_iter().rfind(is_indented)?;
    let body = source.slice(heredoc.span).trim_end().rsplit_once('\n')?.0.lines().skip(1);
    let margin = body.filter(|line| !line.trim().is_empty()).map(indentation).min().filter(|margin| *margin > 0)?;
    let marker_before = |piece: &Piece| {
        let before = source.text.get(..piece.source.start as usize)?.strip_suffix('\n')?.trim_end();
        let is_stripped = piece.literal && before.ends_with("~}");
        is_stripped.then(|| (piece.offset as usize, Span::new(source.id, before.len() - 2, before.len())))
    };
    let leaked: Vec<usize> =
        leaks(text, frame.workspace()).iter().filter(|leak| !leak.is_plain).map(|leak| leak.offset).collect();
    let kept = text.segments().filter(|(_, piece)| leaked.binary_search(&(piece.offset as usize)).is_err());
    let mended =
        kept.map(|(segment, piece)| &segment[marker_before(piece).map_or(0, |_| margin.min(indentation(segment)))..]);
    let harm = Harm::of(text, mended.collect())?;
    let markers: Vec<(usize, Span)> = text.pieces.iter().filter_map(marker_before).collect();
    let (_, blamed) = harm.blamed(&markers, |(offset, _)| *offset)?;
    let flaw = "the line after this `~}` keeps the margin that `<<-` takes off the others";
    Some(
        harm.finding(&RULE, *blamed, flaw, call, text)
            .help("Remove the `~` from each directive. Blank lines do no harm."),
    )
}

fn leaks(text: &Text, workspace: &Workspace) -> Vec<Leak> {
    let is_blank = |text: &str| text.bytes().all(|byte| byte == b' ' || byte == b'\t');
    let blanks = text.segments().filter(|(segment, piece)| piece.literal && is_blank(segment));
    let leak = |(segment, piece): (&str, &Piece)| {
        let offset = piece.offset as usize;
        let before = text.string[..offset].trim_end_matches([' ', '\t']);
        let after = text.string[offset..].trim_start_matches([' ', '\t']);
        if !(before.is_empty() || before.ends_with('\n')) || after.starts_with(['\n', '\r']) {
            return None;
        }
        let source = workspace.source(piece.source.file).ok()?;
        let line = source.lines().line_range(source.lines().line(piece.source.end as usize));
        let written = source.text.get(piece.source.end as usize..line.end)?.trim_end();
        let directive = Span { end: piece.source.end + written.len() as u32, ..piece.source.at_end() };
        // What stands before an `endfor` comes before the next round, whether or not the line break is removed.
        let ends_loop = written.trim_matches(['%', '{', '}', ' ']) == "endfor";
        (written.starts_with("%{") && (written.ends_with("~}") || ends_loop)).then(|| {
            let receiver = text.source_of(text.string.len() - after.len(), text.string.len() - after.len());
            let is_relied_on = is_relied_on(&source, directive, receiver);
            Leak { offset, width: segment.len(), directive, is_relied_on, is_plain: ends_loop }
        })
    };
    blanks.filter_map(leak).collect()
}

/// Whether the directive's body starts further left than the directive. `receiver` is the text that gets the leak.
fn is_relied_on(source: &Source, directive: Span, receiver: Span) -> bool {
    let lines = source.lines();
    let text_of = |line: usize| &source.text[lines.line_range(line)];
    let own = lines.line(directive.start as usize);
    let is_content = |line: &usize| !text_of(*line).trim_start().starts_with("%{");
    let keyword = source.slice(directive).trim_start_matches(['%', '{', '~', ' ']);
    let body = match keyword {
        _ if receiver.start < directive.start => Some(lines.line(receiver.start as usize)),
        // What the last round leaves in front of the line after the loop serves no body.
        _ if keyword.starts_with("endfor") => None,
        _ if keyword.starts_with("endif") => (0..own).rev().find(is_content),
        _ => (own..lines.line_count()).find(is_content),
    };
    body.is_some_and(|body| indentation(text_of(body)) < indentation(text_of(own)))
}
