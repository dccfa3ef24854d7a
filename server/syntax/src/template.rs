//! Quoted strings, heredocs and template files: their text, and where they end.

use memchr::memchr3;

use crate::cursor::{END, Parser, SIZE_OF_NODE};
use crate::directives::Scan;
use crate::pieces::{Piece, remove_indentation};
use crate::text::normalized;
use crate::{Expr, ExprKind, Part, Span, Str, Template, TemplateForm, layout};

impl<'a> Parser<'a> {
    pub fn quoted(&mut self) -> Expr {
        let start = self.pos;
        let faults = self.faults;
        self.bump(1);
        let text = self.quoted_text();
        match self.byte_at(self.pos) {
            b'"' if self.faults == faults => {
                self.bump(1);
                self.node(start, ExprKind::String(text))
            }
            b'$' | b'%' => self.nested(|parser| parser.quoted_template(start, faults, text)),
            _ => {
                self.close_quote(start);
                self.broken(start, self.node(start, ExprKind::String(text)))
            }
        }
    }

    fn quoted_template(&mut self, start: usize, faults: usize, mut text: Str) -> Expr {
        let mut scan = self.start_scan(TemplateForm::Quoted, faults);
        let mut text_start = start + 1;
        loop {
            if self.pos > text_start {
                let span = self.span(text_start, self.pos);
                self.push_text(&mut scan, Piece::Part(Part::Literal { text, span }));
            }
            if !matches!(self.byte_at(self.pos), b'$' | b'%') {
                break;
            }
            self.marker(&mut scan);
            text_start = self.pos;
            text = self.quoted_text();
        }
        self.close_quote(start);
        self.finish_template(scan, self.since(start))
    }

    fn close_quote(&mut self, start: usize) {
        if self.byte_at(self.pos) == b'"' {
            return self.bump(1);
        }
        let message =
            "This string is not closed on its line. Add the closing `\"`, or use a heredoc for several lines.";
        self.error(self.since(start), message);
        self.derail();
    }

    /// Reads and unescapes text up to a quote, a line end, `${` or `%{`.
    #[inline]
    fn quoted_text(&mut self) -> Str {
        let mut unescaped = String::new();
        let mut plain_start = self.pos;
        loop {
            let rest = &self.bytes[self.pos..];
            let plain = rest.iter().position(|&byte| ENDS_PLAIN_TEXT[usize::from(byte)]);
            self.bump(plain.unwrap_or(rest.len()));
            let plain_end = self.pos;
            let escaped = match self.bytes[self.pos..] {
                [b'\\', ..] => self.escape(),
                [sign @ (b'$' | b'%'), again, b'{', ..] if again == sign => {
                    unescaped.push_str(&self.text[plain_start..=plain_end]);
                    self.bump(3);
                    plain_start = self.pos - 1;
                    continue;
                }
                [b'$' | b'%', ..] if self.byte_at(self.pos + 1) != b'{' => {
                    self.bump(1);
                    continue;
                }
                _ if unescaped.is_empty() => return normalized(&self.text[plain_start..plain_end]),
                _ => return normalized(&(unescaped + &self.text[plain_start..plain_end])),
            };
            unescaped.push_str(&self.text[plain_start..plain_end]);
            unescaped.push(escaped);
            plain_start = self.pos;
        }
    }

    fn escape(&mut self) -> char {
        let start = self.pos;
        let code_point = |digits: usize| {
            let hex = self.rest().get(2..2 + digits).filter(|hex| hex.bytes().all(|byte| byte.is_ascii_hexdigit()))?;
            Some((char::from_u32(u32::from_str_radix(hex, 16).ok()?)?, 2 + digits))
        };
        let letter = self.byte_at(start + 1);
        let known = match letter {
            b'n' => Some(('\n', 2)),
            b'r' => Some(('\r', 2)),
            b't' => Some(('\t', 2)),
            b'"' | b'\\' => Some((char::from(letter), 2)),
            b'u' => code_point(4),
            b'U' => code_point(8),
            _ => None,
        };
        let (character, length) = known.unwrap_or(('\\', 1));
        self.bump(length);
        if known.is_none() {
            let message = match letter {
                b'u' | b'U' => {
                    "`\\u` takes the four hex digits of a character, and `\\U` eight. For a backslash, write `\\\\`."
                }
                b'$' | b'%' => "A backslash does not escape `$` or `%`. Write `$${` or `%%{` to keep them as text.",
                _ => "This backslash starts no escape that Terraform knows. For a backslash itself, write `\\\\`.",
            };
            self.error(self.since(start), message);
        }
        character
    }

    /// This looks past the place where parsing must stop, which may be just before the opener's line end.
    pub fn heredoc_opener(&self) -> Option<(&'a str, usize)> {
        layout::heredoc_opener(&self.text[self.pos..])
    }

    pub fn heredoc(&mut self) -> Expr {
        let start = self.pos;
        let (name, length) = self.heredoc_opener().unwrap_or(("", 1));
        let indented = self.at("<<-");
        let opener = self.span(start, self.line_end(start));
        self.bump(length);
        self.nested(|parser| {
            let form = if indented { TemplateForm::IndentedHeredoc } else { TemplateForm::Heredoc };
            let mut scan = parser.start_scan(form, parser.faults);
            let end = parser.end();
            if parser.careful {
                // This keeps an unclosed `${` from reading the last line as a name.
                let last_line = layout::heredoc_terminator(&parser.text[..end], parser.pos, name);
                parser.set_end(last_line.unwrap_or(end));
                parser.lines(&mut scan, None);
                parser.set_end(end);
            } else {
                parser.lines(&mut scan, Some(name));
            }
            parser.close_heredoc(name, opener);
            parser.finish_template(scan, parser.since(start))
        })
    }

    fn close_heredoc(&mut self, name: &str, opener: Span) {
        if self.pos == self.end() {
            self.error(opener, format!("This heredoc is never closed. End it with `{name}` alone on a line."));
            self.derail();
            return;
        }
        let line_end = self.line_end(self.pos);
        self.move_to(self.pos + self.text[self.pos..line_end].trim_end().len());
        let closer = self.since(self.pos - name.len());
        self.pos = line_end;
        if line_end == self.text.len() && !self.heredoc_may_end_text {
            self.error(closer, format!("`{name}` closes the heredoc only if a line end follows it. Add one."));
        }
    }

    /// Reads all of the text as a template.
    pub fn bare_template(&mut self, form: TemplateForm, span: Span) -> Expr {
        let mut scan = self.start_scan(TemplateForm::File, self.faults);
        self.lines(&mut scan, None);
        scan.form = form;
        self.finish_template(scan, span)
    }

    /// Reads unquoted text and markers, up to the start of a line that holds only `terminator`.
    fn lines(&mut self, scan: &mut Scan, terminator: Option<&str>) {
        let mut starts_line = true;
        while self.byte_at(self.pos) != END {
            let start = self.pos;
            let end = self.unquoted_text_end();
            let text = &self.text[start..end];
            let ends_line = text.ends_with('\n');
            if starts_line && (ends_line || end == self.end()) && terminator == Some(text.trim()) {
                return;
            }
            if let Some(length) = lone_carriage_return(text) {
                self.move_to(start + length);
                if scan.form == TemplateForm::File {
                    self.push_text(scan, Piece::Line(start..self.pos));
                    return self.verbatim_rest();
                }
                let message = "A carriage return without a line feed cannot be in a heredoc. Remove it.";
                self.error(self.next_token_span(), message);
            }
            self.move_to(end);
            if end > start {
                self.push_text(scan, Piece::Line(start..end));
            } else {
                self.marker(scan);
            }
            starts_line = ends_line;
        }
    }

    /// Terraform stops looking for markers at a lone carriage return in a template file, and renders the rest.
    fn verbatim_rest(&mut self) {
        while self.byte_at(self.pos) != END {
            let start = self.pos;
            self.move_to(self.rest().find('\n').map_or(self.end(), |length| start + length + 1));
            self.pieces.push(Piece::Line(start..self.pos));
            self.grow(SIZE_OF_NODE);
        }
    }

    /// The place after the next line end, or before the next marker if that comes first.
    fn unquoted_text_end(&self) -> usize {
        let mut at = self.pos;
        while let Some(length) = memchr3(b'\n', b'$', b'%', &self.bytes[at..]) {
            at += length;
            match self.bytes[at..] {
                [b'\n', ..] => return at + 1,
                [_, b'{', ..] => return at,
                [sign, again, b'{', ..] if again == sign => at += 3,
                _ => at += 1,
            }
        }
        self.end()
    }

    fn push_text(&mut self, scan: &mut Scan, mut piece: Piece) {
        if std::mem::take(&mut scan.strips_next) {
            piece.strip_start(self.text);
        }
        self.pieces.push(piece);
        self.grow(SIZE_OF_NODE);
    }

    fn finish_template(&mut self, mut scan: Scan, span: Span) -> Expr {
        self.close_directives(&mut scan);
        let pieces = &mut self.pieces[scan.mark..];
        if scan.form == TemplateForm::IndentedHeredoc {
            remove_indentation(pieces, self.text);
        }
        // Text that a strip marker has emptied still counts here.
        let passes_through = matches!(pieces, [Piece::Part(Part::Interpolation { .. })]);
        let parts = self.assemble(scan.mark);
        let template = Template { form: scan.form, parts, passes_through, damaged: self.faults != scan.faults };
        Expr { span, kind: ExprKind::Template(Box::new(template)) }
    }
}

fn lone_carriage_return(line: &str) -> Option<usize> {
    memchr::memchr(b'\r', line.strip_suffix("\r\n").unwrap_or(line).as_bytes())
}

const ENDS_PLAIN_TEXT: [bool; 256] = {
    let mut table = [false; 256];
    let mut ends: &[u8] = b"\"\\$%\r\n";
    while let [byte, rest @ ..] = ends {
        table[*byte as usize] = true;
        ends = rest;
    }
    table
};
