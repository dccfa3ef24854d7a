//! Ways through the tree.

use crate::{Body, Expr, ExprKind, ForClause, Ident, Part, Str};

/// The loop variables in scope, innermost first.
#[derive(Clone, Copy)]
pub struct Bound<'a, 'up> {
    variables: &'a [Ident],
    outer: Option<&'up Bound<'a, 'up>>,
}

impl<'a> Bound<'a, '_> {
    pub const NONE: Bound<'static, 'static> = Bound { variables: &[], outer: None };

    /// The loop variable that `name` refers to.
    pub fn find(&self, name: &str) -> Option<&'a Ident> {
        let here = self.variables.iter().rev().find(|variable| variable.name == name);
        here.or_else(|| self.outer?.find(name))
    }
}

/// Called for each expression, parents first. Returns whether to go into its children.
pub type Visitor<'a, 'v> = dyn FnMut(&'a Expr, &Bound<'a, '_>) -> bool + 'v;

impl Expr {
    /// Visits this expression and all those inside it, parents first.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        self.walk_scoped(&Bound::NONE, &mut |expr, _| {
            visit(expr);
            true
        });
    }

    /// Visits each name that no loop inside this expression binds.
    pub fn free_names<'a>(&'a self, visit: &mut dyn FnMut(&'a Str, &'a Expr)) {
        self.walk_scoped(&Bound::NONE, &mut |expr, bound| {
            if let Some(name) = expr.as_name().filter(|name| bound.find(name).is_none()) {
                visit(name, expr);
            }
            true
        });
    }

    pub fn walk_scoped<'a>(&'a self, bound: &Bound<'a, '_>, visit: &mut Visitor<'a, '_>) {
        if !visit(self, bound) {
            return;
        }
        let mut enter = |child: &'a Expr| child.walk_scoped(bound, visit);
        match &self.kind {
            ExprKind::Null
            | ExprKind::Bool(_)
            | ExprKind::Number(_)
            | ExprKind::String(_)
            | ExprKind::Name(_)
            | ExprKind::SplatItem => {}
            ExprKind::Attr(attr) => enter(&attr.base),
            ExprKind::Index(index) => [&index.base, &index.key].into_iter().for_each(enter),
            ExprKind::Splat(splat) => [&splat.source, &splat.each].into_iter().for_each(enter),
            ExprKind::Call(call) => call.value_args().iter().for_each(enter),
            ExprKind::Tuple(items) | ExprKind::Invalid(items) => items.iter().for_each(enter),
            ExprKind::Object(items) => items.iter().flat_map(|item| [&item.key, &item.value]).for_each(enter),
            ExprKind::Conditional(it) => [&it.condition, &it.then, &it.otherwise].into_iter().for_each(enter),
            ExprKind::Unary(_, inner) | ExprKind::Paren(inner) => enter(inner),
            ExprKind::Binary(binary) => [&binary.left, &binary.right].into_iter().for_each(enter),
            ExprKind::Template(template) => walk_parts(&template.parts, bound, visit),
            ExprKind::For(it) => {
                let inside = [it.key.as_ref(), Some(&it.value), it.condition.as_ref()];
                walk_clauses(&it.clause, &it.extra_clauses, &inside, bound, visit);
            }
        }
    }
}

fn walk_clauses<'a>(
    clause: &'a ForClause,
    further: &'a [ForClause],
    inside: &[Option<&'a Expr>],
    bound: &Bound<'a, '_>,
    visit: &mut Visitor<'a, '_>,
) {
    clause.collection.walk_scoped(bound, visit);
    let bound = Bound { variables: &clause.variables, outer: Some(bound) };
    match further.split_first() {
        Some((next, rest)) => walk_clauses(next, rest, inside, &bound, visit),
        None => inside.iter().flatten().for_each(|expr| expr.walk_scoped(&bound, visit)),
    }
}

fn walk_parts<'a>(parts: &'a [Part], bound: &Bound<'a, '_>, visit: &mut Visitor<'a, '_>) {
    for part in parts {
        match part {
            Part::Literal { .. } => {}
            Part::Interpolation { value, .. } => value.walk_scoped(bound, visit),
            Part::If(directive) => {
                directive.condition.walk_scoped(bound, visit);
                walk_parts(&directive.then, bound, visit);
                walk_parts(&directive.otherwise, bound, visit);
            }
            Part::For(directive) => {
                directive.clause.collection.walk_scoped(bound, visit);
                let bound = Bound { variables: &directive.clause.variables, outer: Some(bound) };
                walk_parts(&directive.body, &bound, visit);
            }
        }
    }
}

impl Part {
    /// Visits this part and those nested in it, in the order written.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Part)) {
        visit(self);
        match self {
            Part::If(it) => it.then.iter().chain(&it.otherwise).for_each(|part| part.walk(visit)),
            Part::For(it) => it.body.iter().for_each(|part| part.walk(visit)),
            Part::Literal { .. } | Part::Interpolation { .. } => {}
        }
    }
}

impl Body {
    /// Visits the value of every argument, in nested blocks too.
    pub fn values<'a>(&'a self, visit: &mut dyn FnMut(&'a Expr)) {
        self.attributes.iter().for_each(|attribute| visit(&attribute.value));
        self.blocks.iter().for_each(|block| block.body.values(visit));
    }
}
