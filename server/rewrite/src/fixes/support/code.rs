//! Writing code from the code at a finding.

use tfeach_syntax::UnaryOp;

use crate::prelude::*;

impl Context<'_> {
    /// The code at a span, with other text in some places inside it.
    pub(crate) fn rewritten(&self, span: Span, changes: impl Iterator<Item = (Span, String)>) -> Option<String> {
        crate::edit::apply_within(self.workspace(), span, changes.map(|(at, text)| Edit::replace(at, text)))
    }

    /// The code of an expression, with other code for `each.key` and `each.value`. Nothing if it reads neither.
    pub(crate) fn with_each_as(&self, expr: &Expr, key: &str, value: &str) -> Option<String> {
        let edits = each_as(expr, key, value);
        if edits.is_empty() { None } else { crate::edit::apply_within(self.workspace(), expr.span, edits) }
    }

    /// Makes an expression a branch of a conditional, whose other parts come before and after it.
    pub(crate) fn guarded(&self, expr: &Expr, before: &str, after: &str) -> [Edit; 2] {
        let (open, close) = if self.is_operand(expr) { ("(", ")") } else { ("", "") };
        write::wrap(expr, &format!("{open}{before}"), &format!("{after}{close}"))
    }

    /// The `for_each` of a `dynamic` or `import` block that makes as many rounds as a `count` asks for.
    pub(crate) fn rounds_for(&self, count: &Expr) -> String {
        match switch_of(count) {
            Some((condition, wanted)) => format!("{} ? [1] : []", self.test(condition, wanted)),
            None => format!("range({})", self.code(count)),
        }
    }

    /// The user's code, to stand by itself or as an argument.
    pub(crate) fn code(&self, expr: &Expr) -> String {
        write::code(self.workspace(), expr, Precedence::Conditional)
    }

    /// Code from inside a loop, with other code for the loop's variables.
    pub(crate) fn substituted(&self, expr: &Expr, clause: &ForClause, key: &str, value: &str) -> Option<String> {
        let variables = [(clause.key_variable(), key), (clause.value_variable(), value)];
        let mut reads = Vec::new();
        expr.free_names(&mut |name, at| {
            let variable = variables.iter().find(|it| it.0.is_some_and(|it| it.name == *name));
            reads.extend(variable.map(|it| (at.span, it.1.to_string())));
        });
        self.rewritten(expr.span, reads.into_iter())
    }

    /// The user's code, to have a step after it.
    pub(crate) fn term(&self, expr: &Expr) -> String {
        write::code(self.workspace(), expr, Precedence::Term)
    }

    /// A condition that is true when this one is `wanted`.
    pub(crate) fn test(&self, condition: &Expr, wanted: bool) -> String {
        let operand = |expr| write::code(self.workspace(), expr, Precedence::Comparison);
        match &condition.without_parens().kind {
            _ if wanted => write::code(self.workspace(), condition, Precedence::Or),
            ExprKind::Unary(UnaryOp::Not, inner) => self.test(inner, true),
            ExprKind::Binary(it) if matches!(it.op, BinaryOp::Equal | BinaryOp::NotEqual) => {
                let operator = if it.op == BinaryOp::Equal { "!=" } else { "==" };
                format!("{} {operator} {}", operand(&it.left), operand(&it.right))
            }
            _ => format!("!{}", self.term(condition)),
        }
    }

    /// The edits that add a condition to a `for` expression.
    pub(crate) fn add_filter(&self, filtered: &For, test: &str) -> Vec<Edit> {
        let spares_right = self.module().is_none_or(|it| Feature::ShortCircuit.is_assured(it));
        match &filtered.condition {
            Some(old) if !spares_right => write::wrap(old, &format!("{test} ? "), " : false").into(),
            Some(old) if Precedence::of(old) < Precedence::And => write::wrap(old, &format!("{test} && ("), ")").into(),
            Some(old) => vec![Edit::before(old.span, format!("{test} && "))],
            None => {
                let later = self.source.text.get(filtered.value.span.end as usize..).unwrap_or_default();
                let dots = later.find("...").filter(|_| filtered.grouped).map_or(0, |at| at + 3);
                let end = filtered.value.span.end + dots as u32;
                vec![Edit::after(Span { end, ..filtered.value.span }, format!(" if {test}"))]
            }
        }
    }

    /// The edits for a block whose set of strings becomes a map of them, so that `each.key` is no longer the element.
    /// One that picks an instance stays: an id is never the key of an instance, while the new key may well be.
    pub(crate) fn keys_as_values(&self) -> Vec<Edit> {
        let picks_instance = |read: &Expr| match self.parent(read).map(|it| &it.kind) {
            Some(ExprKind::Index(it)) => matches!(self.repeat_of(&it.base), Some(Repeat::ForEach(_))),
            _ => false,
        };
        let reads = self.block().into_iter().flat_map(|block| iterator_reads(&block.body, "each"));
        let elements = reads.filter(|(read, part)| *part == "key" && !picks_instance(read));
        elements.map(|(read, _)| Edit::replace(read.span, "each.value")).collect()
    }

    /// The names that a new loop variable at the site must differ from.
    pub(crate) fn names(&self) -> Names {
        Names::at(&self.source, self.site)
    }
}

/// Puts other text in place of what stands around `inner` in `outer`.
pub(crate) fn retarget(cx: &Context, outer: &Expr, inner: &Expr, open: &str, close: &str) -> Vec<Edit> {
    let mut edits =
        if outer.span == inner.span { Vec::new() } else { place::unwrap(cx.workspace(), outer.span, inner.span) };
    edits.extend(write::wrap(inner, open, close));
    edits
}

/// The name of a loop's key, with the edit that brings it in if the loop has none.
pub(crate) fn key_variable(source: &Source, clause: &ForClause, suffix: &str) -> Option<(String, Vec<Edit>)> {
    let value = clause.value_variable()?;
    let fresh = || Names::at(source, clause.span).fresh(&[suffix, &format!("{}_{suffix}", value.name)]);
    Some(match clause.key_variable() {
        Some(key) if key.name != "_" => (key.name.to_string(), Vec::new()),
        Some(unused) => (fresh(), vec![Edit::replace(unused.span, fresh())]),
        None => (fresh(), vec![Edit::before(value.span, format!("{}, ", fresh()))]),
    })
}

/// The literal for an empty collection of this kind.
pub(crate) fn empty_of(kind: Kind) -> Option<&'static str> {
    kind.is_collection().then_some(if kind == Kind::Mapping { "{}" } else { "[]" })
}

/// Puts other code in place of each `each.key` and `each.value`.
pub(crate) fn each_as(expr: &Expr, key: &str, value: &str) -> Vec<Edit> {
    let codes = [("key", key), ("value", value)];
    let edit = |part: &Expr| codes.iter().find(|it| is_each(part, it.0)).map(|it| Edit::replace(part.span, it.1));
    expr.descendants().into_iter().filter_map(edit).collect()
}

/// What the fixes that nest two loops are called.
pub(crate) const COMPOSITE_KEY: &str = "Convert to composite-key for_each";
