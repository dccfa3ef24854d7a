use tfeach_check::rules::malformed_directive;

use crate::prelude::*;

fix! {
    /// Rewrites a directive in the form that templates have.
    ///
    /// It removes a stray `:`, moves a filter or a second `for` into a directive of its own, nests an `elif`, corrects
    /// a keyword, and adds a missing `endif` or `endfor` where the line or the indented block ends.
    ///
    /// ```diff
    ///  output "upstream" {
    ///    value = templatefile("${path.module}/upstream.tftpl", { nodes = [{ host = "n1", up = true }] })
    ///  }
    ///  --- upstream.tftpl
    /// -%{ for node in nodes if node.up ~}
    /// +%{ for node in nodes ~}
    /// +%{ if node.up ~}
    ///  server ${node.host};
    /// +%{ endif ~}
    ///  %{ endfor ~}
    /// ```
    [malformed_directive, unescaped_percent_brace] => Several(propose),
}

const OTHER_SPELLINGS: [(&str, &str); 5] =
    [("foreach", "for"), ("for_each", "for"), ("each", "for"), ("fi", "endif"), ("done", "endfor")];

struct Directive<'a> {
    source: &'a Source,
    keyword: &'static str,
    open: Marker,
    /// The parts of its last branch.
    body: &'a [Part],
    close: Option<Marker>,
    /// Its markers apart from the closing one, with any `elif`.
    markers: Vec<Marker>,
    variables: &'a [Ident],
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (span, source) = (cx.finding.span, &*cx.workspace().source(cx.finding.span.file).ok()?);
    let mut found: Vec<Candidate> = respelt(source, span).into_iter().chain(without_stray_word(source, span)).collect();
    let template = source.around(span).expressions.into_iter().rfind(|it| it.as_template().is_some());
    let parts = template.and_then(Expr::as_template).map(|it| it.all_parts()).unwrap_or_default();
    // Inner directives come first.
    let directives: Vec<Directive> = parts.into_iter().rev().filter_map(|part| Directive::of(source, part)).collect();
    // One that is never closed is reported where it opens, and may go on to the end of the template.
    let limit = match template {
        Some(whole) if directives.iter().any(|it| it.open.span == span) => end_of_text(source, whole),
        _ => span,
    };
    for directive in directives {
        found.extend(directive.with_clause_nested(span));
        found.extend(directive.with_elif_nested(span));
        found.extend(directive.with_right_end(span));
        found.extend(directive.closed(limit));
    }
    candidates.extend(found.into_iter().map(|it| it.then_fixing(&malformed_directive::RULE)));
    Some(())
}

/// Before the closing quote, or the word that ends a heredoc.
fn end_of_text(source: &Source, template: &Expr) -> Span {
    let text = source.slice(template.span);
    let length = match template.as_template().map(|it| it.form) {
        Some(TemplateForm::Quoted) => text.strip_suffix('"').unwrap_or(text).len(),
        Some(TemplateForm::File) | None => text.len(),
        Some(_) => text.trim_end().trim_end_matches(|c: char| !c.is_whitespace()).len(),
    };
    Span { start: template.span.start + length as u32, ..template.span }.at_start()
}

fn respelt(source: &Source, span: Span) -> Option<Candidate> {
    let marker = Some(source.slice(span)).filter(|it| it.starts_with("%{"))?;
    let (word, rest) = first_word(marker);
    let known = OTHER_SPELLINGS.iter().find(|(other, _)| *other == word).map(|(_, keyword)| *keyword);
    let keyword = known.or_else(|| nearest(word, KEYWORDS)).filter(|_| !KEYWORDS.contains(&word))?;
    let end = span.end - rest.len() as u32;
    let edit = Edit::replace(Span { start: end - word.len() as u32, end, ..span }, keyword);
    Some(Candidate::new(message!("Change `{word}` to `{keyword}`"), [edit]))
}

fn without_stray_word(source: &Source, span: Span) -> Option<Candidate> {
    let (before, rest) = template::line_around(source, span.at_start());
    let word = [":", "then", "do"].into_iter().find(|word| {
        rest.strip_prefix(word).is_some_and(|rest| rest.trim_start_matches([' ', '~']).starts_with('}'))
    })?;
    let start = span.start - (before.len() - before.trim_end().len()) as u32;
    let edit = Edit::delete(Span { start, end: span.start + word.len() as u32, ..span });
    Some(Candidate::new(message!("Remove the `{word}`"), [edit]).safe())
}

/// What a marker holds, without its delimiters, strip markers and blanks.
fn content(source: &Source, marker: Marker) -> Span {
    let text = source.slice(marker.span);
    let inner = text.get(2..).unwrap_or_default().trim_start_matches(['~', ' ']);
    let start = marker.span.end - inner.len() as u32;
    let length = inner.strip_suffix('}').unwrap_or(inner).trim_end_matches(['~', ' ']).len();
    Span { start, end: start + length as u32, ..marker.span }
}

impl<'a> Directive<'a> {
    fn of(source: &'a Source, part: &'a Part) -> Option<Directive<'a>> {
        let (keyword, open, body, close) = match part {
            Part::For(it) => ("for", it.open, &it.body, it.close),
            Part::If(it) => ("if", it.open, if it.else_marker.is_some() { &it.otherwise } else { &it.then }, it.close),
            _ => return None,
        };
        let first = if let Part::If(it) = part { &it.then } else { body };
        let inner = first
            .iter()
            .filter_map(|it| if let Part::Interpolation { marker, .. } = it { Some(*marker) } else { None });
        let variables = if let Part::For(it) = part { &it.clause.variables[..] } else { &[] };
        Some(Directive { source, keyword, open, body, close, markers: inner.collect(), variables })
    }

    /// The blank line that parts a loop's text from a new section, which reads none of its variables.
    fn section_break(&self, indentation: usize) -> Option<Span> {
        let may_read = |part: &Part| match part {
            Part::Literal { .. } => false,
            Part::Interpolation { value, .. } => value.reads(|name| self.variables.iter().any(|it| it.name == name)),
            Part::If(_) | Part::For(_) => true,
        };
        let last = self.body.iter().rposition(may_read).filter(|_| !self.variables.is_empty())?;
        self.body[last..].windows(2).find_map(|pair| {
            let [Part::Literal { span: blank, .. }, Part::Literal { span: next, .. }] = pair else { return None };
            let line = |span: &Span| template::line_around(self.source, span.at_start());
            let ((before, rest), next) = (line(blank), line(next).1);
            let text = next.trim_start();
            // Deeper text and closing brackets still belong to what the loop writes.
            let is_new = next.len() - text.len() <= indentation && text.starts_with(|it| !"}])<".contains(it));
            (before.trim().is_empty() && rest.trim().is_empty() && is_new).then_some(*blank)
        })
    }

    /// A marker with other content, in the style of this one.
    fn like(&self, model: Marker, text: &str) -> String {
        let inside = content(self.source, model);
        let (opener, closer) = (model.span.at_start().to(inside.at_start()), inside.at_end().to(model.span));
        format!("{}{text}{}", self.source.slice(opener), self.source.slice(closer))
    }

    /// What goes between a marker and a new one beside it: a line end only if that would not be rendered.
    fn gap(&self, marker: Marker) -> String {
        let indentation = template::line_around(self.source, marker.span).0;
        let vanishes = marker.strips_after && marker.strips_before != indentation.is_empty();
        if vanishes && template::is_alone(self.source, marker.span) {
            format!("\n{indentation}")
        } else {
            String::new()
        }
    }

    /// Edits that move the text from `start` to the end of a marker into a directive of its own, just inside it.
    fn nest(&self, marker: Marker, start: u32, left: &str, inner: &str) -> Option<[Edit; 3]> {
        let (close, rest) = (self.close?, Span { start, ..content(self.source, marker) });
        Some([
            Edit::replace(rest, left),
            Edit::after(marker.span, self.gap(marker) + &self.like(marker, inner)),
            Edit::before(close.span, self.like(close, &format!("end{}", first_word(inner).0)) + &self.gap(close)),
        ])
    }

    fn with_clause_nested(&self, span: Span) -> Option<Candidate> {
        let header = Some(content(self.source, self.open)).filter(|it| self.keyword == "for" && it.contains(span))?;
        let inner = self.source.slice(span.to(header)).trim_start_matches([',', ':', ' ']);
        let keyword = Some(first_word(inner).0).filter(|word| matches!(*word, "if" | "for"))?;
        let kept = self.source.slice(header.at_start().to(span.at_start())).trim_end();
        let edits = self.nest(self.open, header.start + kept.len() as u32, "", inner.trim_end_matches([':', ' ']))?;
        Some(Candidate::new(message!("Move the `{keyword}` into a directive of its own"), edits).safe())
    }

    fn with_elif_nested(&self, span: Span) -> Option<Candidate> {
        let marker = *self.markers.iter().find(|it| self.keyword == "if" && it.span.contains(span))?;
        let inside = content(self.source, marker);
        let condition = self.source.slice(span.at_end().to(inside)).trim();
        let edits = self.nest(marker, inside.start, "else", &format!("if {condition}"))?;
        Some(Candidate::new("Nest an `if` in an `else`", edits).safe())
            .filter(|_| self.source.slice(span).starts_with("el"))
    }

    fn with_right_end(&self, span: Span) -> Option<Candidate> {
        let inside = content(self.source, self.close.filter(|it| it.span.contains(span))?);
        let (written, wanted) = (self.source.slice(inside), format!("end{}", self.keyword));
        let candidate = Candidate::new(message!("Change `{written}` to `{wanted}`"), [Edit::replace(inside, &wanted)]);
        (written != wanted).then(|| candidate.safe_if(written == "end"))
    }

    /// Ends it with its line if text follows it there, and otherwise before the first line that is less indented.
    fn closed(&self, limit: Span) -> Option<Candidate> {
        if self.close.is_some() || limit.start < self.open.span.end {
            return None;
        }
        let word = format!("end{}", self.keyword);
        let literals =
            self.body.iter().filter_map(|it| if let Part::Literal { span, .. } = it { Some(*span) } else { None });
        let at = |offset: usize| Span::new(limit.file, offset, offset);
        let lines = self.source.lines();
        let line_start = |span: Span| at(lines.line_range(lines.line(span.start as usize)).start);
        let starts_line = |span: Span| template::line_around(self.source, span).0.trim().is_empty();
        let edit = if template::line_around(self.source, self.open.span).1.trim().is_empty() {
            let indentation = |span: &Span| {
                let line = template::line_around(self.source, line_start(*span)).1;
                (!line.trim().is_empty()).then(|| line.len() - line.trim_start().len())
            };
            let mut starts = literals.filter(|it| starts_line(*it)).filter_map(|it| Some((it, indentation(&it)?)));
            let first = starts.next().map_or(0, |(_, width)| width);
            let outdented = starts.find(|(_, width)| *width < first).map(|(span, _)| span);
            let end = outdented.into_iter().chain(self.section_break(first)).min().unwrap_or(limit.at_start());
            let (before, marker) = (template::line_around(self.source, self.open.span).0, self.like(self.open, &word));
            let own = if before.trim().is_empty() { before } else { "" };
            if starts_line(end) {
                Edit::before(line_start(end), format!("{own}{marker}\n"))
            } else {
                Edit::before(end, marker)
            }
        } else {
            let line = literals.clone().find(|it| self.source.slice(*it).ends_with('\n'));
            let end = line.map(|it| at(it.start as usize + self.source.slice(it).trim_end_matches(['\r', '\n']).len()));
            Edit::before(end.unwrap_or(limit), self.like(self.open, &word).replace('~', ""))
        };
        Some(Candidate::new(message!("Add the missing `{word}`"), [edit]))
    }
}
