//! Questions about the form of an expression.

use crate::{
    Binary, Block, Bound, Call, Conditional, Expr, ExprKind, For, ForClause, Ident, Index, Marker, ObjectItem, Part,
    Span, Splat, Str, Template, TemplateForm,
};

/// Declares, for a kind of expression, the method that gives its parts if the expression is of that kind.
macro_rules! accessors {
    ($($method:ident: $kind:ident -> $parts:ty,)+) => {
        impl Expr {
            $(pub fn $method(&self) -> Option<&$parts> {
                if let ExprKind::$kind(parts) = &self.kind { Some(parts) } else { None }
            })+
        }
    };
}

accessors! {
    as_binary: Binary -> Binary,
    as_conditional: Conditional -> Conditional,
    as_for: For -> For,
    as_index: Index -> Index,
    as_object: Object -> [ObjectItem],
    as_splat: Splat -> Splat,
    as_template: Template -> Template,
    as_tuple: Tuple -> [Expr],
}

impl Expr {
    /// The call, if this is a call of any of these functions.
    pub fn as_call_in(&self, functions: &[&str]) -> Option<&Call> {
        self.as_call().filter(|call| functions.contains(&call.plain_name()))
    }

    /// The `x` of `function(x)`.
    pub fn argument_of(&self, function: &str) -> Option<&Expr> {
        self.as_call_of(function)?.args.first()
    }

    /// What stands in the brackets of `a[key]`.
    pub fn index_key(&self) -> Option<&Expr> {
        self.as_index().map(|index| &index.key)
    }

    /// The list and the position in `list[position]` or `element(list, position)`.
    pub fn as_pick(&self) -> Option<(&Expr, &Expr)> {
        if let Some([list, position]) = self.as_call_of("element").map(|call| &call.args[..]) {
            return Some((list, position));
        }
        self.as_index().map(|index| (&index.base, &index.key))
    }

    /// The item of an object literal that has this key. The last one counts, as in Terraform.
    pub fn item_named(&self, name: &str) -> Option<&ObjectItem> {
        self.as_object()?.iter().rfind(|item| item.key.as_string().is_some_and(|key| key == name))
    }

    /// Whether this is `[]` or `{}`.
    pub fn is_empty_literal(&self) -> bool {
        let inner = self.without_parens();
        inner.as_tuple().is_some_and(<[_]>::is_empty) || inner.as_object().is_some_and(<[_]>::is_empty)
    }

    /// What is left inside calls of these functions: `x` for `toset(distinct(x))`.
    pub fn without_calls(&self, functions: &[&str]) -> &Expr {
        match self.without_parens().as_call_in(functions) {
            Some(Call { args, expands_last: false, .. }) if args.len() == 1 => args[0].without_calls(functions),
            _ => self,
        }
    }

    /// The `x` of `"${x}"`, which has the same value. Any other expression stays as it is.
    pub fn unquoted(&self) -> &Expr {
        match self.as_template().map(|template| (template.form, &template.parts[..])) {
            Some((TemplateForm::Quoted, [Part::Interpolation { value, .. }])) => value,
            _ => self,
        }
    }

    /// This expression and all those inside it, parents first.
    pub fn descendants(&self) -> Vec<&Expr> {
        let mut all = Vec::new();
        self.walk(&mut |expr| all.push(expr));
        all
    }

    /// Each name that this expression reads or binds, at any depth.
    pub fn names(&self) -> impl Iterator<Item = &Str> {
        self.descendants().into_iter().flat_map(|part| {
            let bound = part.clauses().into_iter().flat_map(|clause| &clause.variables).map(|it| &it.name);
            bound.chain(part.as_name())
        })
    }

    /// Whether this expression, or any inside it, is such a one.
    pub fn any(&self, is_wanted: impl Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        self.walk_scoped(&Bound::NONE, &mut |expr, _| {
            found = found || is_wanted(expr);
            !found
        });
        found
    }

    /// Whether it reads such a name from outside itself.
    pub fn reads(&self, is_wanted: impl Fn(&str) -> bool) -> bool {
        let mut found = false;
        self.free_names(&mut |name, _| found |= is_wanted(name));
        found
    }

    /// Each name inside it that stands for this loop variable.
    pub fn reads_of(&self, variable: &Ident) -> Vec<&Expr> {
        let mut reads = Vec::new();
        self.walk_scoped(&Bound::NONE, &mut |expr, bound| {
            if expr.as_name().and_then(|name| bound.find(name)).is_some_and(|it| it.span == variable.span) {
                reads.push(expr);
            }
            true
        });
        reads
    }

    /// The clauses of a `for` expression, or those of a template's directives.
    pub fn clauses(&self) -> Vec<&ForClause> {
        if let Some(it) = self.as_for() {
            return [&it.clause].into_iter().chain(&it.extra_clauses).collect();
        }
        let parts = self.as_template().map(Template::all_parts).unwrap_or_default();
        parts.into_iter().filter_map(|part| if let Part::For(it) = part { Some(&it.clause) } else { None }).collect()
    }
}

impl Template {
    /// Every part, nested ones too, in the order written.
    pub fn all_parts(&self) -> Vec<&Part> {
        let mut parts = Vec::new();
        self.parts.iter().for_each(|part| part.walk(&mut |part| parts.push(part)));
        parts
    }

    /// The few parts, at any depth, whose expressions may hold the span. A template may have thousands.
    pub fn parts_near(&self, span: Span) -> Vec<&Part> {
        let mut found = Vec::new();
        add_parts_near(&self.parts, span, &mut found);
        found
    }

    /// The interpolation that has this span, or whose expression does.
    pub fn interpolation_at(&self, span: Span) -> Option<(Marker, &Expr)> {
        self.parts_near(span).into_iter().find_map(|part| match part {
            Part::Interpolation { marker, value } if marker.span == span || value.span == span => {
                Some((*marker, value))
            }
            _ => None,
        })
    }

    /// The markers and expressions of the interpolations, in the order written.
    pub fn interpolations(&self) -> impl Iterator<Item = (Marker, &Expr)> {
        self.all_parts().into_iter().filter_map(|part| match part {
            Part::Interpolation { marker, value } => Some((*marker, value)),
            _ => None,
        })
    }
}

fn add_parts_near<'a>(parts: &'a [Part], span: Span, found: &mut Vec<&'a Part>) {
    let end = parts.partition_point(|part| part.start() <= span.start);
    // An unclosed part may end just where the next starts.
    for part in &parts[end.saturating_sub(2)..end] {
        found.push(part);
        match part {
            Part::If(it) => [&it.then, &it.otherwise].into_iter().for_each(|parts| add_parts_near(parts, span, found)),
            Part::For(it) => add_parts_near(&it.body, span, found),
            Part::Literal { .. } | Part::Interpolation { .. } => {}
        }
    }
}

impl Part {
    fn start(&self) -> u32 {
        match self {
            Part::Literal { span, .. } => span.start,
            Part::Interpolation { marker, .. } => marker.span.start,
            Part::If(it) => it.open.span.start,
            Part::For(it) => it.open.span.start,
        }
    }

    /// The one in its opening marker.
    pub(crate) fn expression(&self) -> Option<&Expr> {
        match self {
            Part::Literal { .. } => None,
            Part::Interpolation { value, .. } => Some(value),
            Part::If(it) => Some(&it.condition),
            Part::For(it) => Some(&it.clause.collection),
        }
    }
}

impl For {
    /// Whether each result is the element as it is.
    pub fn keeps_elements(&self) -> bool {
        self.clause.value_variable().is_some_and(|variable| self.value.as_name() == Some(&variable.name))
    }

    /// Whether each result has the key, or the position, that its element had.
    pub fn keeps_keys(&self) -> bool {
        let key = self.key.as_ref().and_then(Expr::as_name);
        self.clause.key_variable().is_some_and(|variable| key == Some(&variable.name))
    }
}

impl ForClause {
    pub fn binds(&self, name: &str) -> bool {
        self.variables.iter().any(|variable| variable.name == name)
    }
}

impl Block {
    /// Terraform reads the other kinds itself, before it expands `dynamic` blocks.
    pub fn can_be_dynamic(&self) -> bool {
        let kind = self.kind.name.as_str();
        !matches!(
            kind,
            "connection" | "content" | "dynamic" | "lifecycle" | "provisioner" | "precondition" | "postcondition"
        )
    }
}
