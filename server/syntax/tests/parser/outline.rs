//! Trees as short text, with every grouping shown. `?(…)` is an invalid node and `!` marks damage.

use tfeach_syntax::{Body, Expr, ExprKind, For, ForClause, Part};

fn joined<T>(items: impl IntoIterator<Item = T>, separator: &str, show: impl Fn(T) -> String) -> String {
    items.into_iter().map(show).collect::<Vec<_>>().join(separator)
}

fn mark(present: bool, text: &str) -> &str {
    if present { text } else { "" }
}

pub fn body(it: &Body) -> String {
    let attributes = it.attributes.iter().map(|it| format!("{}={}", it.name.name, expr(&it.value)));
    let blocks = it.blocks.iter().map(|it| {
        let header = joined([&it.kind].into_iter().chain(&it.labels), ".", |word| word.name.to_string());
        format!("{header}{{{}}}", body(&it.body))
    });
    format!("{}{}", mark(it.damaged, "!"), joined(attributes.chain(blocks), "; ", |item| item))
}

pub fn expr(it: &Expr) -> String {
    match &it.kind {
        ExprKind::Null => "null".into(),
        ExprKind::Bool(truth) => truth.to_string(),
        ExprKind::Number(text) | ExprKind::Name(text) => text.to_string(),
        ExprKind::String(text) => format!("'{text}'"),
        ExprKind::Template(it) => format!("{}<{}>", mark(it.damaged, "!"), parts(&it.parts)),
        ExprKind::Attr(it) => format!("{}.{}", expr(&it.base), it.name.name),
        ExprKind::Index(it) => format!("{}[{}]", expr(&it.base), expr(&it.key)),
        ExprKind::Splat(it) => format!("splat({}, {})", expr(&it.source), expr(&it.each)),
        ExprKind::SplatItem => "*".into(),
        ExprKind::Call(it) => {
            format!("{}({}{})", it.name.name, joined(&it.args, ", ", expr), mark(it.expands_last, "..."))
        }
        ExprKind::Tuple(items) => format!("[{}]", joined(items, ", ", expr)),
        ExprKind::Object(items) => {
            format!("{{{}}}", joined(items, ", ", |item| format!("{}={}", expr(&item.key), expr(&item.value))))
        }
        ExprKind::For(it) => for_expression(it),
        ExprKind::Conditional(it) => format!("if({})", joined([&it.condition, &it.then, &it.otherwise], ", ", expr)),
        ExprKind::Unary(op, operand) => format!("{op:?}({})", expr(operand)),
        ExprKind::Binary(it) => format!("{:?}({}, {})", it.op, expr(&it.left), expr(&it.right)),
        ExprKind::Paren(inner) => format!("({})", expr(inner)),
        ExprKind::Invalid(pieces) => format!("?({})", joined(pieces, ", ", expr)),
    }
}

fn clause(it: &ForClause) -> String {
    format!("for {} in {}", joined(&it.variables, ",", |variable| variable.name.to_string()), expr(&it.collection))
}

fn for_expression(it: &For) -> String {
    let clauses = joined([&it.clause].into_iter().chain(&it.extra_clauses), " ", clause);
    let output = joined(it.key.iter().chain([&it.value]), " => ", expr);
    let condition = joined(&it.condition, "", |condition| format!(" if {}", expr(condition)));
    format!("{}({clauses}: {output}{}{condition})", mark(it.damaged, "!"), mark(it.grouped, "..."))
}

fn parts(all: &[Part]) -> String {
    joined(all, "|", |part| match part {
        Part::Literal { text, .. } => text.to_string(),
        Part::Interpolation { value, .. } => format!("${}", expr(value)),
        Part::If(it) => format!("if {}<{}><{}>", expr(&it.condition), parts(&it.then), parts(&it.otherwise)),
        Part::For(it) => format!("{}<{}>", clause(&it.clause), parts(&it.body)),
    })
}
