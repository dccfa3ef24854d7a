//! Fits a value or type into a line, or into a number of lines.

use tfeach_syntax::is_identifier;
use unicode_segmentation::UnicodeSegmentation;

use super::form::{Form, Group, Item};
use super::{LINE_WIDTH, is_printable, quoted};

/// Where lines are limited, a string is cut to this many characters.
const LONGEST_STRING: usize = 120;
const LONGEST_ESCAPE: usize = r"\U0010ffff".len();
/// A member that would have less room than this is left out, unless it fits whole.
const LEAST_WIDTH: usize = 16;
/// However many members share the lines, one that is shown may take this many.
const LEAST_LINES: usize = 10;

pub(super) struct Line {
    pub text: String,
    is_whole: bool,
}

pub(super) fn line(item: Item, room: usize) -> Line {
    match item.form(room <= LONGEST_STRING) {
        Form::Word(word) if word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) => cut(&word, room),
        Form::Word(word) => Line { text: word, is_whole: true },
        Form::String(text) => string(text, room),
        Form::Group(group) => group_line(group, room),
    }
}

fn cut(text: &str, room: usize) -> Line {
    let mut starts = text.char_indices().map(|(offset, _)| offset).skip(room.saturating_sub(1));
    match (starts.next(), starts.next()) {
        (Some(end), Some(_)) => Line { text: format!("{}…", &text[..end]), is_whole: false },
        _ => Line { text: text.to_owned(), is_whole: true },
    }
}

fn string(text: &str, room: usize) -> Line {
    let mut kept = room.saturating_sub(2);
    loop {
        let line = cut(text, kept);
        let literal = quoted(&line.text);
        // Escapes take more room than the characters that they stand for.
        match literal.chars().count().saturating_sub(room) {
            excess if excess == 0 || kept <= 1 => return Line { text: literal, ..line },
            excess => kept = kept.saturating_sub(excess.div_ceil(LONGEST_ESCAPE)),
        }
    }
}

fn key(name: &str, room: usize) -> Line {
    // After a brace, `for` would start a loop.
    let is_bare = name.len() <= room && is_identifier(name) && name.chars().all(is_printable) && name != "for";
    if is_bare { Line { text: name.to_owned(), is_whole: true } } else { string(name, room) }
}

fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.graphemes(true).count() }
}

fn group_line(Group { open, close, members }: Group, room: usize) -> Line {
    let padding = if open.ends_with('{') && members.len() > 0 { " " } else { "" };
    let mut room = room.saturating_sub(width(&open) + width(&close) + 2 * padding.len());
    let (mut shown, mut is_whole) = (Vec::new(), true);
    for (name, item) in members {
        let member = (is_whole && room > 0).then(|| member_line(name, item, room));
        match member.filter(|it| if it.is_whole { width(&it.text) <= room } else { room >= LEAST_WIDTH }) {
            Some(member) => {
                room = room.saturating_sub(width(&member.text) + ", ".len());
                is_whole = member.is_whole;
                shown.push(member.text);
            }
            None => {
                shown.push("…".to_owned());
                is_whole = false;
                break;
            }
        }
    }
    Line { text: format!("{open}{padding}{}{padding}{close}", shown.join(", ")), is_whole }
}

fn member_line(name: Option<&str>, item: Item, room: usize) -> Line {
    let Some(key) = name.map(|name| key(name, room)) else { return line(item, room) };
    let value = line(item, room.saturating_sub(width(&key.text) + " = ".len()));
    Line { text: format!("{} = {}", key.text, value.text), is_whole: key.is_whole && value.is_whole }
}

pub(super) fn block(item: Item, most_lines: Option<usize>) -> String {
    let longest_string = if most_lines.is_some() { LONGEST_STRING } else { usize::MAX };
    let mut page = Page { rows: Vec::new(), longest_string };
    page.item(item, Row { depth: 0, key: None, text: String::new(), opens: false }, most_lines.unwrap_or(usize::MAX));
    let mut lines = Vec::with_capacity(page.rows.len());
    // `terraform fmt` lines up the `=` of neighbours, except on a line that opens a bracket.
    for run in page.rows.chunk_by(|a, b| a.is_aligned() && b.is_aligned()) {
        let widest = run.iter().filter_map(|row| row.key.as_deref()).map(width).max().unwrap_or(0);
        for Row { depth, key, text, .. } in run {
            let key = key.as_ref().map(|key| format!("{key}{} = ", " ".repeat(widest - width(key))));
            lines.push(format!("{}{}{text}", "  ".repeat(*depth), key.unwrap_or_default()));
        }
    }
    lines.join("\n")
}

struct Row {
    depth: usize,
    key: Option<String>,
    text: String,
    opens: bool,
}

impl Row {
    fn is_aligned(&self) -> bool {
        self.key.is_some() && !self.opens
    }
}

struct Page {
    rows: Vec<Row>,
    longest_string: usize,
}

impl Page {
    /// Writes the item in at most `room` rows, the first of which is `head` with its text filled in.
    fn item(&mut self, item: Item, head: Row, room: usize) {
        let group = match item.form(self.longest_string == LONGEST_STRING) {
            Form::Group(group) if group.members.len() > 0 => group,
            _ => return self.rows.push(Row { text: line(item, self.longest_string).text, ..head }),
        };
        let is_cramped = room < 4;
        let short = (is_cramped || item.suits_one_line()).then(|| line(item, LINE_WIDTH));
        if let Some(short) = short.filter(|short| short.is_whole || is_cramped) {
            return self.rows.push(Row { text: short.text, ..head });
        }
        let depth = head.depth;
        self.rows.push(Row { text: group.open.clone(), opens: true, ..head });
        let close = group.close.clone();
        self.members(group, depth + 1, room - 2);
        self.rows.push(Row { depth, key: None, text: close, opens: false });
    }

    fn members(&mut self, group: Group, depth: usize, mut room: usize) {
        let count = group.members.len();
        for (position, (name, item)) in group.members.enumerate() {
            let left = count - position;
            // One row is kept back to say how many members are left out.
            let available = room - usize::from(left > 1);
            if available == 0 {
                return self.rows.push(Row { depth, key: None, text: format!("# … {left} more"), opens: false });
            }
            let before = self.rows.len();
            let key = name.map(|name| key(name, self.longest_string).text);
            let share = (room / left).max(LEAST_LINES).max(room.saturating_sub(left * LEAST_LINES)).min(available);
            self.item(item, Row { depth, key, text: String::new(), opens: false }, share);
            room -= self.rows.len() - before;
            if let (None, Some(last)) = (name, self.rows.last_mut()) {
                last.text.push(',');
            }
        }
    }
}
