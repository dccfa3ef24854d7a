//! The text of a hover, in which users' text stays text.

use crate::prelude::*;

pub struct Hover {
    /// The code that it is about.
    pub span: Span,
    sections: Vec<Section>,
}

enum Section {
    /// Users' text is in it only through [`code`].
    Sentence(String),
    Code(String),
    /// Text in which nothing is Markdown.
    Quote(String),
    /// The address of some documentation.
    Link(String),
}

impl Hover {
    pub(super) fn new(span: Span) -> Hover {
        Hover { span, sections: Vec::new() }
    }

    pub fn markdown(&self) -> String {
        self.joined(|section| match section {
            Section::Sentence(text) => text.clone(),
            Section::Code(text) => {
                let fence = "`".repeat(longest_backticks(text).max(2) + 1);
                format!("{fence}terraform\n{text}\n{fence}")
            }
            Section::Quote(text) => escaped(text),
            Section::Link(url) => format!("[Documentation]({url})"),
        })
    }

    pub fn plain_text(&self) -> String {
        self.joined(|(Section::Sentence(text) | Section::Code(text) | Section::Quote(text) | Section::Link(text))| {
            text.clone()
        })
    }

    fn joined(&self, text: fn(&Section) -> String) -> String {
        self.sections.iter().map(text).collect::<Vec<_>>().join("\n\n")
    }

    pub fn followed_by(mut self, other: Hover) -> Hover {
        self.sections.extend(other.sections);
        self
    }

    pub(super) fn is_empty(&self) -> bool {
        self.sections.is_empty()
    }

    /// Adds a sentence, unless it has been said.
    pub(crate) fn say(&mut self, sentence: impl Into<String>) {
        let sentence = sentence.into();
        if !self.sections.iter().any(|section| matches!(section, Section::Sentence(said) if *said == sentence)) {
            self.sections.push(Section::Sentence(sentence));
        }
    }

    pub(crate) fn show(&mut self, code: impl Into<String>) {
        self.sections.push(Section::Code(code.into()));
    }

    pub(super) fn quote(&mut self, text: &str) {
        let lines: Vec<String> = text.lines().map(|line| show::printable(line.trim())).collect();
        self.sections.push(Section::Quote(lines.join("\n")));
    }

    pub(super) fn link(&mut self, url: String) {
        self.sections.push(Section::Link(url));
    }

    pub(super) fn say_left_out(&mut self, scenarios: usize) {
        if scenarios > 0 {
            let more = counted(scenarios, "more root or environment is", "more roots or environments are");
            self.say(format!("{more} not shown."));
        }
    }

    /// Why something is not known and where that starts, as a clause.
    pub(super) fn why(&self, workspace: &Workspace, cause: &Cause) -> String {
        let clause = describe::cause(&as_text(cause));
        let Ok(source) = workspace.source(cause.span.file) else { return clause };
        let is_beside = source.path.parent() == path_of(self.span.file).parent();
        let file = if is_beside { name_of(&source.path).into() } else { relative(&source.path, workspace.root()) };
        format!("{clause} ({})", code(&format!("{file}:{}", source.lines().line(cause.span.start as usize) + 1)))
    }
}

/// The cause with a subject that cannot end the code span around it.
pub(super) fn as_text(cause: &Cause) -> Cause {
    Cause { subject: show::printable(&cause.subject).replace('`', "'").into(), ..*cause }
}

/// A Markdown code span.
pub(super) fn code(text: &str) -> String {
    let longest = longest_backticks(text);
    let (fence, padding) = ("`".repeat(longest + 1), if longest > 0 { " " } else { "" });
    format!("{fence}{padding}{}{padding}{fence}", show::printable(text))
}

fn escaped(text: &str) -> String {
    let mut escaped = String::new();
    for character in text.chars() {
        if "\\`*_[]<>&#|~".contains(character) {
            escaped.push('\\');
        }
        escaped.push(character);
    }
    escaped
}

fn longest_backticks(text: &str) -> usize {
    text.split(|c| c != '`').map(str::len).max().unwrap_or_default()
}

/// The first names that fit on a line, and how many of `total` that leaves.
pub(super) fn some_of(names: impl IntoIterator<Item = String>, total: usize) -> String {
    const WIDTH: usize = 72;
    let (mut shown, mut width) = (Vec::new(), 0);
    for name in names {
        width += name.len() + ", ".len();
        if width > WIDTH && !shown.is_empty() {
            break;
        }
        shown.push(name);
    }
    let more = if total > shown.len() { format!(" and {} more", total - shown.len()) } else { String::new() };
    shown.join(", ") + &more
}
