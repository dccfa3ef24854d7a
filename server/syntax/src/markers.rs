//! One `${…}` or `%{…}`, and what it holds.

use crate::cursor::{END, Parser, SIZE_OF_NODE};
use crate::directives::{Keyword, Scan};
use crate::loops::names;
use crate::recovery::Checkpoint;
use crate::text::identifier_length;
use crate::{Expr, ExprKind, ForClause, Marker, SyntaxErrorKind, TemplateForm, layout};

pub(crate) enum Content {
    Value(Expr),
    If(Expr),
    For(ForClause),
    Else,
    /// `elif` and its relatives, which the language lacks.
    ElseIf(Expr),
    /// Has no keyword in `%{ end }`.
    End(Option<Keyword>),
    Unknown,
}

impl Parser<'_> {
    /// Reads the marker that starts here, and adds it to the template.
    pub fn marker(&mut self, scan: &mut Scan) {
        let start = self.pos;
        let is_directive = self.byte_at(start) == b'%';
        let strips_before = self.byte_at(start + 2) == b'~';
        self.bump(2 + usize::from(strips_before));
        let before = self.checkpoint();
        (self.careful, self.derailed) = (false, false);
        let mut content = self.with_multiline(true, |parser| parser.content(is_directive, scan));
        let mut closed = !self.derailed;
        if self.derailed && self.rewind(&before) {
            (content, closed) = self.broken_content(start, &before, scan);
        }
        self.resume(&before);
        let strips_after = closed && self.byte_at(self.pos) == b'~';
        if closed && !self.halted {
            self.bump(1 + usize::from(strips_after));
        }
        let marker = Marker { span: self.since(start), strips_before, strips_after };
        if matches!(content, Content::Unknown) {
            let message = "`%{` starts a directive, but `if`, `for`, `else`, `endif` or `endfor` does not follow. \
                           To keep it as text, write `%%{`.";
            self.report(marker.span, SyntaxErrorKind::UnknownDirective, message);
        }
        // What follows a closed marker is read as it should be, so mistakes there are worth reporting.
        self.muted = before.muted || !closed;
        self.add_marker(scan, marker, content);
        self.grow(SIZE_OF_NODE);
    }

    /// Reads up to the closing brace, and derails if something else is there.
    fn content(&mut self, is_directive: bool, scan: &Scan) -> Content {
        let (content, kind) = match is_directive {
            true => (self.directive(scan), SyntaxErrorKind::Directive),
            false => (Content::Value(self.expression()), SyntaxErrorKind::Other),
        };
        let is_empty = |value: &Expr| matches!(&value.kind, ExprKind::Invalid(pieces) if pieces.is_empty());
        let at_closer = if self.careful { self.peek() == END } else { self.peek() == b'}' || self.at("~}") };
        if matches!(content, Content::Unknown) {
            self.derail();
        } else if !at_closer || matches!(&content, Content::Value(value) if is_empty(value)) {
            self.expected(kind, if is_directive { "`}` to end the directive" } else { "`}` to end the `${`" });
            self.derail();
        }
        content
    }

    /// Reads the content again, within the bounds that its look suggests. Also returns whether it has a closer.
    #[cold]
    fn broken_content(&mut self, start: usize, before: &Checkpoint, scan: &Scan) -> (Content, bool) {
        let is_directive = self.byte_at(start) == b'%';
        let layout::MarkerEnd { length, closed, read } =
            layout::marker_end(self.rest(), scan.form == TemplateForm::Quoted);
        let written = &self.rest()[..length];
        self.set_end(self.pos + length);
        self.spend(read);
        let mut content = self.with_multiline(true, |parser| parser.content(is_directive, scan));
        self.move_to(self.end());
        if self.halted || matches!(content, Content::Unknown) {
            return (content, closed);
        }
        if !closed {
            self.withdraw_errors(before);
            let (opener, kind) = match is_directive {
                true => ("%{", SyntaxErrorKind::Directive),
                false => ("${", SyntaxErrorKind::Other),
            };
            self.report(self.span(start, start + 2), kind, format!("This `{opener}` is never closed. Add its `}}`."));
        } else if !is_directive && is_foreign(written) {
            self.withdraw_errors(before);
            let end = self.pos + if self.text[self.pos..].starts_with('~') { 2 } else { 1 };
            let message = "Terraform reads this `${…}` itself, and it holds no expression. \
                           If it is meant for a shell or another program, write `$${` to keep it as text.";
            self.report(self.span(start, end), SyntaxErrorKind::Interpolation, message);
        }
        if self.faults == before.faults {
            self.error(self.span(start, self.pos), "A comment in this marker hides its `}`. Remove the comment.");
        }
        if let Content::Value(value) = content {
            content = Content::Value(self.broken(before.pos, value));
        }
        (content, closed)
    }

    fn directive(&mut self, scan: &Scan) -> Content {
        let word = self.word();
        let start = self.pos;
        if word == "for" {
            return Content::For(self.directive_clause());
        }
        self.bump(word.len());
        match word {
            "if" => Content::If(self.expression()),
            "endif" => Content::End(Some(Keyword::If)),
            "endfor" => Content::End(Some(Keyword::For)),
            "else" if !self.eat_keyword("if") => Content::Else,
            "else" | "elif" | "elsif" | "elseif" => {
                let message =
                    "Templates have no `else if`. Write `%{ else }%{ if … }`, with an `%{ endif }` for each `if`.";
                self.report(self.since(start), SyntaxErrorKind::Directive, message);
                Content::ElseIf(self.expression())
            }
            "end" | "endforeach" | "endfor_each" | "end_for" | "end_if" => self.misspelt_end(start, scan),
            _ => Content::Unknown,
        }
    }

    /// Reads the rest of `%{ end }` or `%{ end for }`, and takes it to end the innermost directive.
    fn misspelt_end(&mut self, start: usize, scan: &Scan) -> Content {
        let written = &self.text[start..self.pos];
        let named = [Keyword::If, Keyword::For].into_iter().find(|keyword| self.eat_keyword(keyword.opener()));
        let message = match named.or(scan.innermost()).map(Keyword::opener) {
            Some(opener) => format!("`{written}` is not a directive. End the `{opener}` with `%{{ end{opener} }}`."),
            None => format!("`{written}` is not a directive, and no `if` or `for` is open. Remove it."),
        };
        self.report(self.since(start), SyntaxErrorKind::Directive, message);
        Content::End(None)
    }

    fn directive_clause(&mut self) -> ForClause {
        let (mut clause, _) = self.for_clause(SyntaxErrorKind::Directive);
        let header = || format!("for {} in …", names(&clause.variables));
        let message = if self.at_further_clause() {
            format!("A directive has one `for` clause. Put a second `%{{ for }}` inside `{}`.", header())
        } else if self.at(":") {
            format!("`%{{ {} }}` takes no `:`. Remove it: the text up to `%{{ endfor }}` is the result.", header())
        } else if self.at_keyword("if") {
            format!("`%{{ {} }}` takes no `if`. Put `%{{ if … }}` and `%{{ endif }}` inside the loop.", header())
        } else if self.at(",") {
            format!("`{}` walks one collection. Loop over one with an index, and index the others.", header())
        } else {
            return clause;
        };
        self.report(self.next_token_span(), SyntaxErrorKind::Directive, message);
        if self.at(",") && !self.at_further_clause() {
            let mut collections = vec![clause.collection];
            while self.eat(b',') {
                collections.push(self.expression());
            }
            let end = self.since(self.token_end);
            clause.span = clause.span.to(end);
            clause.collection = Expr { span: collections[0].span.to(end), kind: ExprKind::Invalid(collections.into()) };
        }
        clause
    }
}

/// Whether the content of a broken `${…}` looks like another language's, rather than like a slip in Terraform's.
fn is_foreign(content: &str) -> bool {
    let content = content.trim();
    let (first, after) = content.split_at(identifier_length(content));
    let is_reference = matches!(first, "var" | "local" | "each" | "count" | "module" | "data" | "path" | "self");
    let is_ours = (is_reference && after.starts_with('.'))
        || after.starts_with('(')
        || content.starts_with(['[', '"'])
        || content.ends_with(['.', '['])
        || after.starts_with("[\"");
    !is_ours
}
