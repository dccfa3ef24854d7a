//! What the rules about the plain text of strings and templates share.

use tfeach_syntax::Surroundings;

use crate::prelude::*;

pub const KEYWORDS: [&str; 5] = ["for", "if", "else", "endif", "endfor"];
/// No more places than this are looked up in one file's tree.
pub const MAX_PLACES: usize = 200;

pub(crate) fn is_word_character(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The word that a `${…}` or `%{…}` starts with, and what follows it.
pub fn first_word(marker: &str) -> (&str, &str) {
    let content = marker.trim_start_matches(['$', '%', '{', '~', ' ']);
    content.split_at(content.find(|c| !is_word_character(c)).unwrap_or(content.len()))
}

/// Whether the text, read as a script, gives a variable of this name a value.
pub fn is_set_by_script(text: &str, name: &str) -> bool {
    text.match_indices(name).any(|(start, _)| {
        let (before, after) = (&text[..start], &text[start + name.len()..]);
        if before.ends_with(is_word_character) || after.starts_with(is_word_character) {
            return false;
        }
        let lead = before.trim_end_matches([' ', '$']).trim_end_matches(" -r");
        let is_loop = lead.strip_suffix("for").is_some_and(|it| !it.trim_end().ends_with(['{', '~', '[']));
        let is_declared = words::ends_in_declaration(lead);
        after.starts_with('=') && !after.starts_with("==") || before.ends_with([' ', '$']) && (is_loop || is_declared)
    })
}

/// A place in the plain text of a string, a heredoc or a template.
pub(crate) struct InText<'a> {
    pub around: Surroundings<'a>,
    /// The string that it is in.
    pub string: &'a Expr,
    span: Span,
}

impl<'a> InText<'a> {
    /// Text for people, such as a description, may quote any syntax, and does not count.
    pub fn at(source: &'a Source, span: Span) -> Option<InText<'a>> {
        let around = source.around(span);
        let string = around.expression().filter(|it| matches!(it.kind, ExprKind::String(_) | ExprKind::Template(_)))?;
        let is_prose = around.blocks.first().is_some_and(|block| match block.kind.name.as_str() {
            "variable" => true,
            "output" => around.attribute.is_some_and(|it| it.name.name == "description"),
            _ => false,
        });
        (!is_prose).then_some(InText { around, string, span })
    }

    /// Whether a loop around the place has a variable of this name.
    pub fn is_loop_variable(&self, name: &str) -> bool {
        let binds = |part: &Part| matches!(part, Part::For(it) if it.clause.binds(name) && it.close.is_some_and(|end| it.open.span.to(end.span).contains(self.span)));
        self.around.expressions.iter().any(|expr| {
            expr.as_for().is_some_and(|it| it.clause.binds(name))
                || expr.as_template().is_some_and(|it| it.all_parts().into_iter().any(binds))
        })
    }

    /// Whether a path such as `var.size` or `each.value.name` would have a meaning here.
    pub fn is_reference(&self, module: &Module, path: &str) -> bool {
        let start: Vec<&str> = path.split(['.', '[']).take(2).collect();
        let parsed = tfeach_syntax::parse_expression(FileId::NONE, &start.join("."));
        match (Target::of(&parsed.tree), self.around.blocks.first().and_then(|block| Repeat::of(block))) {
            (Some(Target::Each(_)), Some(Repeat::ForEach(_))) | (Some(Target::Count(_)), Some(Repeat::Count(_))) => {
                true
            }
            (Some(target), _) => module.resolve(&target).is_some(),
            (None, _) => false,
        }
    }
}

/// Whether the call spells out this name for its template. A map that many templates share may hold anything.
pub(crate) fn passes_by_name(call: &Expr, name: &str) -> bool {
    call.as_call().and_then(|call| call.args.get(1)?.item_named(name)).is_some()
}

/// The name, or the chain of attributes, that the text starts with.
pub fn leading_path(text: &str) -> &str {
    &text[..text.find(|c| !is_word_character(c) && c != '.').unwrap_or(text.len())]
}

pub fn root_of(path: &str) -> &str {
    path.split('.').next().unwrap_or(path)
}
