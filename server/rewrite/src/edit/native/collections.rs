//! The code for lists and mappings with loops and conditions in them.
//!
//! Decoding gives tuples and objects. `cond ? [a] : []` and `cond ? { a = 1 } : {}` would turn them into lists and
//! maps and convert what they hold, so conditions are written with `for … if` and with null, which do not.

use super::Writer;
use super::read::{Item, Node, Reading};
use crate::prelude::*;

const ONE_LINE: usize = 72;

impl Writer<'_> {
    pub(super) fn node(&self, node: &Node) -> Reading<String> {
        let (is_map, is_block, items) = match node {
            Node::Scalar(scalar) => return self.scalar(scalar),
            Node::Collection { is_map, is_block, items } => (*is_map, *is_block, items),
        };
        if !is_block || is_never_empty(items) {
            return self.collection(items, is_map);
        }
        // A key with nothing below it is null.
        Ok(match &items[..] {
            [Item::For(clause, body)] if is_never_empty(body) && self.has_written_items(&clause.collection) => {
                self.collection(items, is_map)?
            }
            [Item::For(clause, body)] if is_never_empty(body) && !self.has_untyped_null => {
                let collection = self.code(&clause.collection, Precedence::Conditional);
                format!("length({collection}) == 0 ? null : {}", self.collection(items, is_map)?)
            }
            [Item::If(condition, then, otherwise)]
                if is_never_empty(then) && otherwise.is_empty() && !self.has_untyped_null =>
            {
                format!("{} ? {} : null", self.code(condition, Precedence::Or), self.collection(then, is_map)?)
            }
            _ => format!("one([\nfor items in [{}] : items if length(items) > 0\n])", self.collection(items, is_map)?),
        })
    }

    fn has_written_items(&self, collection: &Expr) -> bool {
        match tfeach_syntax::parse_expression(FileId::NONE, &self.code(collection, Precedence::Conditional)).tree.kind {
            ExprKind::Tuple(items) => !items.is_empty(),
            ExprKind::Object(items) => !items.is_empty(),
            _ => false,
        }
    }

    pub(super) fn collection(&self, items: &[Item], is_map: bool) -> Reading<String> {
        let mut pieces = Vec::new();
        for run in items.chunk_by(|a, b| matches!((a, b), (Item::Entry { .. }, Item::Entry { .. }))) {
            match &run[0] {
                Item::Entry { .. } => pieces.push(self.entries(run, is_map)?),
                Item::For(clause, body) => {
                    let (filter, body) = match &body[..] {
                        [Item::If(condition, then, otherwise)] if otherwise.is_empty() => {
                            (format!(" if {}", self.code(condition, Precedence::Conditional)), then)
                        }
                        _ => (String::new(), body),
                    };
                    pieces.push(self.repeated(&self.clause(clause), body, &filter, is_map)?);
                }
                Item::If(condition, then, otherwise) => {
                    for (body, holds) in [(then, true), (otherwise, false)].into_iter().filter(|it| !it.0.is_empty()) {
                        pieces.push(self.conditional(condition, holds, body, is_map)?);
                    }
                }
            }
        }
        // `merge` makes an object of a null.
        let is_nullable = is_map && matches!(items, [Item::If(..)]);
        Ok(match &pieces[..] {
            [] => if is_map { "{}" } else { "[]" }.into(),
            [only] if is_nullable => format!("merge({{}}, {only})"),
            [only] => only.clone(),
            _ => format!("{}(\n{},\n)", if is_map { "merge" } else { "concat" }, pieces.join(",\n")),
        })
    }

    fn entries(&self, entries: &[Item], is_map: bool) -> Reading<String> {
        let mut lines = Vec::new();
        for item in entries {
            let Item::Entry { comments, key, value } = item else { continue };
            let key = key.as_ref().map(|key| self.key(key, true)).transpose()?.map(|key| key + " = ");
            lines.push(format!("{}{}{}", above(comments), key.unwrap_or_default(), self.node(value)?));
        }
        let line = lines.join(", ");
        Ok(match (is_map, line.len() <= ONE_LINE && !line.contains('\n') && (!is_map || lines.len() == 1)) {
            (true, true) => format!("{{ {line} }}"),
            (true, false) => format!("{{\n{}\n}}", lines.join("\n")),
            (false, true) => format!("[{line}]"),
            (false, false) => format!("[\n{},\n]", lines.join(",\n")),
        })
    }

    fn repeated(&self, clause: &str, body: &[Item], filter: &str, is_map: bool) -> Reading<String> {
        let bracketed = |open: &str, comments: &str, result: &str, close: &str| {
            let line = format!("{comments}{clause} : {result}{filter}");
            let gap = if line.len() > ONE_LINE || line.contains('\n') {
                "\n"
            } else if open == "{" {
                " "
            } else {
                ""
            };
            format!("{open}{gap}{line}{gap}{close}")
        };
        Ok(match body {
            [Item::Entry { comments, key: Some(key), value }] => {
                bracketed("{", &above(comments), &format!("{} => {}", self.key(key, false)?, self.node(value)?), "}")
            }
            [Item::Entry { comments, value, .. }] => bracketed("[", &above(comments), &self.node(value)?, "]"),
            _ => {
                bracketed(if is_map { "merge([" } else { "concat([], [" }, "", &self.collection(body, is_map)?, "]...)")
            }
        })
    }

    fn conditional(&self, condition: &Expr, holds: bool, body: &[Item], is_map: bool) -> Reading<String> {
        if !is_map {
            let (clause, name) = (self.code(condition, Precedence::Conditional), &self.flag);
            let filter = format!(" if {}{name}", if holds { "" } else { "!" });
            return self.repeated(&format!("for {name} in [{clause}]"), body, &filter, false);
        }
        let (condition, code) = (self.code(condition, Precedence::Or), self.collection(body, true)?);
        Ok(if holds { format!("{condition} ? {code} : null") } else { format!("{condition} ? null : {code}") })
    }
}

fn is_never_empty(items: &[Item]) -> bool {
    items.iter().any(|item| match item {
        Item::Entry { .. } => true,
        Item::If(_, then, otherwise) => is_never_empty(then) && is_never_empty(otherwise),
        Item::For(..) => false,
    })
}

fn above(comments: &[String]) -> String {
    comments.iter().flat_map(|comment| [comment, "\n"]).collect()
}
