//! Finding a template's markers and calls, and putting its directives where they leave its lines alone.

use super::place::BLANKS;
use crate::prelude::*;

/// The innermost template around a span that is a file or a heredoc, or else the innermost quoted one.
pub(crate) fn around(source: &Source, span: Span) -> Option<(&Expr, &Template)> {
    let templates = source.around(span).expressions.into_iter().filter_map(|expr| Some((expr, expr.as_template()?)));
    templates.max_by_key(|(_, template)| template.form != TemplateForm::Quoted)
}

/// The markers of the directives, in the order written.
pub(crate) fn directives(template: &Template) -> Vec<Marker> {
    let of_part = |part: &Part| match part {
        Part::If(it) => [Some(it.open), it.else_marker, it.close],
        Part::For(it) => [Some(it.open), None, it.close],
        _ => [None; 3],
    };
    let mut markers: Vec<Marker> = template.all_parts().into_iter().flat_map(of_part).flatten().collect();
    markers.sort_by_key(|marker| marker.span);
    markers
}

/// What stands before a span on its first line, and after it on its last, without the line end.
pub(crate) fn line_around(source: &Source, span: Span) -> (&str, &str) {
    let earlier = source.text.get(..span.start as usize).unwrap_or_default();
    let later = source.text.get(span.end as usize..).unwrap_or_default();
    let before = earlier.rsplit('\n').next().unwrap_or_default().trim_start_matches('\u{feff}');
    (before, later.lines().next().unwrap_or_default())
}

pub(crate) fn is_alone(source: &Source, span: Span) -> bool {
    let (before, after) = line_around(source, span);
    before.trim().is_empty() && after.trim().is_empty()
}

/// The directives of each line that holds nothing else.
pub(crate) fn directive_lines(source: &Source, template: &Template) -> Vec<Vec<Marker>> {
    let is_gap = |one: &Marker, next: &Marker| {
        source.slice(one.span.at_end().to(next.span.at_start())).trim_matches(BLANKS).is_empty()
    };
    let directives = directives(template);
    let runs = directives.chunk_by(is_gap).filter(|run| is_alone(source, run[0].span.to(run[run.len() - 1].span)));
    runs.map(<[Marker]>::to_vec).collect()
}

/// Edits after which a line of directives neither indents the next line nor joins its neighbours.
pub(crate) fn align_directives(source: &Source, template: &Template) -> Vec<Edit> {
    let lines = directive_lines(source, template);
    let is_heredoc = template.form == TemplateForm::IndentedHeredoc;
    // A `<<-` heredoc keeps its indentation once a marker strips any, and `---` must be in the first column.
    if is_heredoc && template.all_parts().into_iter().any(is_separator) {
        return lines.iter().flatten().flat_map(|it| unstrip_before(it).into_iter().chain(unstrip_after(it))).collect();
    }
    let mut edits = Vec::new();
    for line in lines {
        let (first, last) = (&line[0], &line[line.len() - 1]);
        let indentation = line_around(source, first.span).0.len() as u32;
        let at = |offset: u32| Span { start: offset, end: offset, ..first.span };
        match (indentation, first.strips_before, last.strips_after) {
            (0, true, strips_after) => {
                edits.extend(unstrip_before(first));
                edits.extend((!strips_after).then(|| Edit::before(at(last.span.end - 1), "~")));
            }
            (1.., false, true) if is_heredoc => edits.push(Edit::before(at(first.span.start + 2), "~")),
            (1.., false, true) => {
                edits.push(Edit::delete(at(first.span.start - indentation).to(first.span.at_start())));
                edits.extend(indent_body(source, first.span, indentation as usize));
            }
            _ => {}
        }
    }
    edits
}

/// A body that is below its key only thanks to the indentation of its directive is given that indentation itself.
fn indent_body(source: &Source, directive: Span, width: usize) -> Vec<Edit> {
    let (lines, own) = (source.lines(), source.lines().line(directive.start as usize));
    let text = |line: usize| source.text[lines.line_range(line)].trim_end();
    let depth = |line: usize| text(line).len() - text(line).trim_start().len();
    let is_data = |line: &usize| !text(*line).is_empty() && !text(*line).trim_start().starts_with("%{");
    let body: Vec<usize> = (own + 1..lines.line_count()).take_while(is_data).collect();
    let Some((key, first)) = (0..own).rev().find(is_data).zip(body.first().copied()) else { return Vec::new() };
    let least = depth(key) + usize::from(!text(first).trim_start().starts_with("- "));
    if !text(key).ends_with(':')
        || depth(first) >= least
        || source.slice(directive).trim_start_matches(['%', '{', ' ']).starts_with("end")
    {
        return Vec::new();
    }
    let start = |line: usize| Span::new(source.id, lines.line_range(line).start, lines.line_range(line).start);
    let short = body.into_iter().filter(|line| depth(*line) < width + depth(first));
    short.map(|line| Edit::before(start(line), " ".repeat(width))).collect()
}

/// Edits that remove the strip markers which eat the line end or the indentation of a line with text on it.
pub(crate) fn keep_line_ends(source: &Source, template: &Template) -> Vec<Edit> {
    let alone: Vec<Span> = directive_lines(source, template).iter().flatten().map(|it| it.span).collect();
    let markers = directives(template).into_iter().chain(template.interpolations().map(|(marker, _)| marker));
    let of_marker = |marker: Marker| {
        let (before, after) = line_around(source, marker.span);
        let at_start = unstrip_before(&marker).filter(|_| before.trim().is_empty());
        at_start.into_iter().chain(unstrip_after(&marker).filter(|_| after.trim().is_empty()))
    };
    markers.filter(|marker| alone.binary_search(&marker.span).is_err()).flat_map(of_marker).collect()
}

fn is_separator(part: &Part) -> bool {
    matches!(part, Part::Literal { text, .. } if text.trim() == "---")
}

fn unstrip_before(Marker { span, strips_before, .. }: &Marker) -> Option<Edit> {
    strips_before.then(|| Edit::delete(Span { start: span.start + 2, end: span.start + 3, ..*span }))
}

fn unstrip_after(Marker { span, strips_after, .. }: &Marker) -> Option<Edit> {
    strips_after.then(|| Edit::delete(Span { start: span.end - 2, end: span.end - 1, ..*span }))
}

/// A call that renders a template file.
pub(crate) struct Caller {
    pub source: Arc<Source>,
    pub span: Span,
}

impl Caller {
    pub fn all(analysis: &Analysis, template: FileId, cancel: &Cancel) -> Vec<Caller> {
        let caller = |span: Span| Some(Caller { source: analysis.workspace().source(span.file).ok()?, span });
        analysis.template_calls(template, Effort::Quick, cancel).into_iter().filter_map(caller).collect()
    }

    /// The second argument.
    pub fn variables(&self) -> Option<&Expr> {
        self.source.around(self.span).expression()?.as_call()?.args.get(1)
    }

    /// The names that are written right in the call, each with its key and its value.
    pub fn passed(&self) -> impl Iterator<Item = (&str, &Expr, &Expr)> {
        let items = match self.variables().map(|it| &it.without_parens().kind) {
            Some(ExprKind::Object(items)) => &items[..],
            _ => &[],
        };
        items.iter().filter_map(|item| Some((item.key.as_string()?.as_str(), &item.key, &item.value)))
    }
}
