//! Small questions about the code at a finding, which many quick fixes ask.

use tfeach_eval::BlockRef;
use tfeach_syntax::Splat;

use crate::prelude::*;

impl Context<'_> {
    /// The expression at the site.
    pub(crate) fn expr(&self) -> Option<&Expr> {
        self.source.expression_at(self.site)
    }

    /// The same, or the value where the site is a whole argument, or a whole entry of a Terragrunt unit's `inputs`.
    pub(crate) fn given(&self) -> Option<&Expr> {
        let around = self.around();
        if let Some(items) = around.expression().and_then(Expr::as_object)
            && let Some(item) = items.iter().find(|it| it.span() == self.site)
        {
            return Some(&item.value);
        }
        self.expr().or(around.attribute.map(|it| &it.value))
    }

    /// The expression around one in the site's file.
    pub(crate) fn parent(&self, expr: &Expr) -> Option<&Expr> {
        self.source.around(expr.span).parent_of(expr.span)
    }

    /// The expression with all the steps that follow it: `a[0].b.c` for `a[0]`.
    pub(crate) fn with_steps<'e>(&'e self, expr: &'e Expr) -> &'e Expr {
        let step = self.parent(expr).filter(|it| it.base().is_some_and(|base| base.span == expr.span));
        step.map_or(expr, |step| self.with_steps(step))
    }

    /// Whether a conditional in place of this expression would need parentheses.
    pub(crate) fn is_operand(&self, expr: &Expr) -> bool {
        let binds = |it: &Expr| matches!(it.kind, ExprKind::Binary(_) | ExprKind::Unary(..) | ExprKind::Conditional(_));
        self.parent(expr).is_some_and(|it| binds(it) || it.base().is_some_and(|base| base.span == expr.span))
    }

    /// The top-level block of the site.
    pub(crate) fn block(&self) -> Option<&Block> {
        self.around().blocks.first().copied()
    }

    /// The module of the site's file.
    pub(crate) fn module(&self) -> Option<&Arc<Module>> {
        self.analysis.layout().module_with(self.site.file)
    }

    /// The blocks that call the site's module.
    pub(crate) fn calls(&self) -> Vec<BlockRef> {
        let calls = self.module().map(|module| self.analysis.layout().calls_of(self.workspace(), module.directory));
        calls.into_iter().flatten().map(|(caller, call)| caller.block(call).clone()).collect()
    }

    /// The declaration that an expression names, in the site's module.
    pub(crate) fn resolve(&self, reference: &Expr) -> Option<Item> {
        self.module()?.item_named(reference)
    }

    /// How the resource or module call that an expression names is repeated.
    pub(crate) fn repeat_of(&self, reference: &Expr) -> Option<Repeat<'_>> {
        self.module()?.repeat_of(reference)
    }

    /// The resource or module call that the site stands in.
    pub(crate) fn instance_block(&self) -> Option<(&Module, Item)> {
        let module = self.module()?;
        Some((module, module.item_at(self.site).filter(|item| item.has_instances())?))
    }

    /// The expression itself, or that of the local that it names, with whether other code reads that local too.
    pub(crate) fn written<'e>(&'e self, expr: &'e Expr) -> (&'e Expr, bool) {
        let of_local = |module: &'e Arc<Module>| {
            Some((module.definition(expr)?, module.readers(module.item_named(expr)?).len() > 1))
        };
        self.module().and_then(of_local).unwrap_or((expr, false))
    }

    /// Every part of the site's argument, and of the locals behind it.
    pub(crate) fn parts_behind(&self) -> Vec<&Expr> {
        let Some(whole) = self.around().expressions.first().copied() else { return Vec::new() };
        self.module().map_or_else(|| whole.descendants(), |module| module.parts_behind(whole))
    }

    /// The loop variable that a name at the site stands for, with its clause.
    pub(crate) fn binding(&self, name: &Expr) -> Option<(&ForClause, &Ident)> {
        name.as_name()?;
        let is_read = |variable: &&Ident| self.reads_of(variable).iter().any(|it| it.span == name.span);
        let mut clauses = self.around().expressions.into_iter().flat_map(Expr::clauses);
        clauses.find_map(|clause| Some((clause, clause.variables.iter().find(is_read)?)))
    }

    /// Each name that stands for a variable of a loop around the site.
    pub(crate) fn reads_of(&self, variable: &Ident) -> Vec<&Expr> {
        self.around().expressions.first().map(|whole| whole.reads_of(variable)).unwrap_or_default()
    }

    /// The `dynamic` blocks whose content holds the site, innermost first.
    pub(crate) fn dynamics(&self) -> Vec<&Block> {
        self.around().blocks.into_iter().rev().skip(1).filter(|block| block.kind.name == "dynamic").collect()
    }

    pub(crate) fn allows(&self, feature: Feature) -> bool {
        self.module()
            .is_some_and(|module| feature.is_allowed(self.analysis.workspace(), self.analysis.layout(), module))
    }

    /// The list whose only element is this expression, bare or as `"${…}"`.
    pub(crate) fn sole_list<'e>(&'e self, expr: &Expr) -> Option<&'e Expr> {
        let parent = self.parent(expr)?;
        if parent.unquoted().span == expr.span { self.sole_list(parent) } else { is_single(parent).then_some(parent) }
    }
}

/// Whether a reference can start with this word. The type of a resource has a `_` after its provider.
pub(crate) fn is_namespace(word: &str) -> bool {
    matches!(word, "var" | "local" | "each" | "count" | "module" | "data") || word.contains('_')
}

/// Whether this is a list written with one element.
pub(crate) fn is_single(list: &Expr) -> bool {
    matches!(&list.kind, ExprKind::Tuple(items) if items.len() == 1)
}

/// The `[*]` or `.*` of a splat.
pub(crate) fn splat_marker(splat: &Splat) -> Option<Span> {
    let item = splat.each.steps().last()?;
    Some(splat.source.span.at_end().to(item.span))
}

/// Follows a path into a literal for as long as it is written out, and returns the steps that are left.
pub(crate) fn written_part<'a, 'p>(expr: &'a Expr, path: &'p [Step]) -> (&'a Expr, &'p [Step]) {
    let written = expr.without_parens();
    let inner = match (written.as_tuple(), path.first()) {
        (Some(items), Some(Step::Index(position))) => items.get(*position),
        (Some([only]), Some(Step::Element)) => Some(only),
        (_, Some(Step::Attribute(name) | Step::Key(name))) => written.item_named(name).map(|it| &it.value),
        _ => None,
    };
    inner.map_or((expr, path), |inner| written_part(inner, &path[1..]))
}

/// The code in a read of `each` or `count` that stands for the `key` or the `value`, and which of them. In `each.body`,
/// that is `each` alone.
pub(crate) fn meaning(read: &Expr) -> Option<(&Expr, &'static str)> {
    let attr = read.as_attr()?;
    let part = if attr.base.as_name()? == "each" { part_meant(&attr.name.name) } else { Some("key") };
    Some(part.map_or((&attr.base, "value"), |part| (read, part)))
}

/// `key` or `value`, if the name after an iterator is one of them or a slip for it.
pub(crate) fn part_meant(name: &str) -> Option<&'static str> {
    let parts = ["key", "value"];
    let written = parts.into_iter().find(|it| *it == name);
    written.or_else(|| nearest(name, parts)).or((name == "index").then_some("key"))
}

/// The name or path that a value is put into, if that stands in a list, and the list.
pub(crate) fn listed_pattern<'a>(cx: &'a Context, value: &Expr) -> Option<(&'a Expr, &'a Expr)> {
    let pattern = cx.parent(value).filter(|it| is_name_like(it) && it.unquoted().span != value.span)?;
    Some((pattern, cx.parent(pattern).filter(|it| it.as_tuple().is_some())?))
}
