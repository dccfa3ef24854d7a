//! What the pointer is on.

use crate::counts::{Repeated, has_instances};
use crate::prelude::*;

pub(super) enum Subject<'a> {
    Block(Repeated<'a>),
    Value(Asked<'a>),
    /// Part of an entry in a values file, or of a variable's default. No run evaluates these.
    Written {
        entry: Entry<'a>,
        expr: &'a Expr,
    },
}

#[derive(Clone, Copy)]
pub(super) enum Asked<'a> {
    Expression(&'a Expr),
    LoopVariable(&'a ForClause, &'a Ident),
    /// The header of a variable or an output.
    Declaration(&'a Block),
}

#[derive(Clone, Copy)]
pub(super) enum Entry<'a> {
    Values(&'a Attribute),
    Default(&'a Block),
}

impl<'a> Subject<'a> {
    /// With the span to highlight.
    pub fn at(source: &'a Source, cursor: Span) -> Option<(Span, Subject<'a>)> {
        let spot = character_at(source, cursor)?;
        let around = source.around(spot);
        let Some(attribute) = around.attribute else {
            return match around.blocks.last() {
                Some(block) if block.header().contains(spot) => Some((block.header(), header(&around.blocks)?)),
                Some(_) => None,
                None => value(&around, spot, true).map(|(span, asked)| (span, Subject::Value(asked))),
            };
        };
        let is_on_name = attribute.name.span.contains(spot);
        let is_repeat =
            around.blocks.last().and_then(|it| Repeat::of(it)).is_some_and(|it| it.attribute().name == attribute.name);
        if is_on_name
            && is_repeat
            && let Some(block @ Subject::Block(_)) = header(&around.blocks)
        {
            return Some((attribute.name.span, block));
        }
        let (span, asked) = match is_on_name {
            true => (attribute.name.span, Asked::Expression(&attribute.value)),
            false => value(&around, spot, false)?,
        };
        let entry = match around.blocks[..] {
            [] if source.kind() == Some(FileKind::Values) => Entry::Values(attribute),
            [block] if block.kind.name == "variable" && attribute.name.name == "default" => Entry::Default(block),
            _ => return Some((span, Subject::Value(asked))),
        };
        let Asked::Expression(expr) = asked else { return None };
        Some((span, Subject::Written { entry, expr }))
    }
}

/// The character after the cursor or, at the end of a word, the one before it.
pub(super) fn character_at(source: &Source, cursor: Span) -> Option<Span> {
    let (before, after) = source.text.split_at_checked(cursor.start as usize)?;
    let width = |c: Option<char>| c.filter(|c| !c.is_whitespace()).map(char::len_utf8);
    let (start, end) = match (width(before.chars().next_back()), width(after.chars().next())) {
        (_, Some(next)) => (before.len(), before.len() + next),
        (Some(last), None) => (before.len() - last, before.len()),
        (None, None) => return None,
    };
    Some(Span::new(cursor.file, start, end))
}

fn header<'a>(blocks: &[&'a Block]) -> Option<Subject<'a>> {
    match *blocks {
        [top] if has_instances(top) => Some(Subject::Block(Repeated { top, dynamic: None })),
        [top] if matches!(top.kind.name.as_str(), "variable" | "output") => {
            Some(Subject::Value(Asked::Declaration(top)))
        }
        [top, .., inner] if has_instances(top) && dynamic_iterator(inner).is_some() => {
            Some(Subject::Block(Repeated { top, dynamic: Some(inner) }))
        }
        _ => None,
    }
}

fn value<'a>(around: &Surroundings<'a>, spot: Span, is_template: bool) -> Option<(Span, Asked<'a>)> {
    let (innermost, outer) = around.expressions.split_last()?;
    let declared = |clause: &'a ForClause| Some((clause, clause.variables.iter().find(|it| it.span.contains(spot))?));
    if let Some((clause, variable)) = innermost.clauses().into_iter().find_map(declared) {
        return Some((variable.span, Asked::LoopVariable(clause, variable)));
    }
    if let Some(ExprKind::Object(items)) = outer.last().map(|parent| &parent.kind)
        && let Some(item) = items.iter().find(|item| item.key.span == innermost.span && item.key.as_string().is_some())
    {
        return Some((item.key.span, Asked::Expression(&item.value)));
    }
    let outwards = || around.expressions.iter().rev().copied();
    let binds =
        |name: &str| outer.iter().flat_map(|it| it.clauses()).flat_map(|it| &it.variables).any(|it| it.name == name);
    let expr = match (&innermost.kind, &innermost.root().kind) {
        (ExprKind::Invalid(_), _) => return None,
        (ExprKind::Template(template), _) if template.form == TemplateForm::File => return None,
        (ExprKind::Attr(attr), _) if attr.name.name.is_empty() => &attr.base,
        // The steps of a splat make sense only with their source.
        (_, ExprKind::SplatItem) => outwards().find(|it| !matches!(it.root().kind, ExprKind::SplatItem))?,
        // `var` and `data.aws_ami` are only the start of a reference.
        (_, ExprKind::Name(name)) if !is_template && !binds(name) => {
            let mut steps = outwards().take_while(|it| it.root().span == innermost.root().span);
            let is_reference =
                |it: &&Expr| it.as_attr().is_some_and(|it| !it.name.name.is_empty()) && Target::of(it).is_some();
            steps.find(is_reference).unwrap_or(innermost)
        }
        _ => innermost,
    };
    Some((expr.span, Asked::Expression(expr)))
}
