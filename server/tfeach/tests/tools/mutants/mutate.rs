//! One seeded slip in one file: something is deleted, misspelt, retyped or moved.

use fastrand::Rng;
use tfeach_syntax::{Body, Expr, ExprKind, FileId, Span, parse_file};

const VALUES: [&str; 10] = ["\"text\"", "7", "-1", "true", "null", "[]", "{}", "[\"a\"]", "{ a = 1 }", "[{ a = 1 }]"];
const TYPES: [&str; 7] = ["string", "number", "bool", "list", "set", "map", "any"];

/// The places of a file that a slip can happen at.
#[derive(Default)]
struct Places {
    /// Arguments and blocks.
    statements: Vec<Span>,
    /// Entries of lists and objects, arguments of calls, labels, and steps such as `.name` and `[0]`.
    parts: Vec<Span>,
    words: Vec<Span>,
    values: Vec<Span>,
    /// Just inside the opening brace of each block.
    openings: Vec<usize>,
}

/// The text with one slip. It may be unchanged, or absent if the file has no place for the slip that is drawn.
pub fn mutated(name: &str, text: &str, random: &mut Rng) -> Option<String> {
    let places = Places::of(name, text);
    let replaced = |span: Span, new: &str| [&text[..span.start as usize], new, &text[span.end as usize..]].concat();
    Some(match random.usize(..8) {
        0 => replaced(*random.choice(&places.statements)?, ""),
        1 => {
            let part = *random.choice(&places.parts)?;
            let comma =
                usize::from(text[part.end as usize..].starts_with(',') && !text[part.range()].starts_with(['.', '[']));
            replaced(Span::new(part.file, part.start as usize, part.end as usize + comma), "")
        }
        2..=4 => {
            let word = *random.choice(&places.words)?;
            replaced(word, &misspelt(&text[word.range()], random))
        }
        5 | 6 => {
            let value = *random.choice(&places.values)?;
            let others: &[&str] = if TYPES.contains(&&text[value.range()]) { &TYPES } else { &VALUES };
            replaced(value, random.choice(others)?)
        }
        _ => {
            let statement = *random.choice(&places.statements)?;
            let to = *random.choice(&places.openings).filter(|it| !statement.range().contains(it))?;
            let mut moved = replaced(statement, "");
            let to = if to < statement.start as usize { to } else { to - statement.range().len() };
            moved.insert_str(to, &format!("\n{}\n", &text[statement.range()]));
            moved
        }
    })
}

/// One time in four it is another word altogether, as after a rename.
fn misspelt(word: &str, random: &mut Rng) -> String {
    let mut letters: Vec<char> = word.chars().collect();
    let (at, last) = (random.usize(..letters.len()), letters.len() - 1);
    match random.usize(..4) {
        0 if last > 0 => drop(letters.remove(at)),
        1 => letters.swap(at, (at + 1).min(last)),
        2 => letters.insert(at, letters[at]),
        _ => return "other".into(),
    }
    letters.into_iter().collect()
}

impl Places {
    fn of(name: &str, text: &str) -> Places {
        let mut places = Places::default();
        let is_hcl = [".tf", ".tfvars", ".hcl"].iter().any(|ending| name.ends_with(ending));
        let comments = if is_hcl { tfeach_syntax::comments(FileId::NONE, text) } else { Vec::new() };
        for word in text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_') {
            let start = word.as_ptr().addr() - text.as_ptr().addr();
            if word.starts_with(char::is_alphabetic) && comments.iter().all(|it| !it.range().contains(&start)) {
                places.words.push(Span::new(FileId::NONE, start, start + word.len()));
            }
        }
        if is_hcl {
            places.add_body(&parse_file(FileId::NONE, text).tree);
        }
        places
    }

    fn add_body(&mut self, body: &Body) {
        for attribute in &body.attributes {
            self.statements.push(attribute.span());
            attribute.value.walk(&mut |expr| self.add_expression(expr));
        }
        for block in &body.blocks {
            self.statements.push(block.span());
            self.parts.extend(block.labels.last().map(|label| label.span));
            self.openings.push(block.body.span.start as usize + 1);
            self.add_body(&block.body);
        }
    }

    fn add_expression(&mut self, expr: &Expr) {
        // The steps after a splat are no expression of their own.
        if matches!(expr.root().kind, ExprKind::SplatItem) {
            return;
        }
        // A `7` in the place of `var` in `var.name` is no slip that anyone makes.
        let is_base = self.parts.last().is_some_and(|step| step.start == expr.span.end);
        if !is_base {
            self.values.push(expr.span);
        }
        match &expr.kind {
            ExprKind::Tuple(items) => self.parts.extend(items.iter().map(|it| it.span)),
            ExprKind::Call(call) => self.parts.extend(call.args.iter().map(|it| it.span)),
            ExprKind::Object(items) => self.parts.extend(items.iter().map(|it| it.span())),
            _ => self.parts.extend(expr.base().map(|base| base.span.at_end().to(expr.span))),
        }
    }
}
