//! Following references through locals. Loop variables are taken not to hide `local` or `var`.

use tfeach_syntax::{Expr, ExprKind, For};

use crate::module::{Item, Module, Target};

/// Locals may form a cycle, or a very long chain.
const MOST_FOLLOWED: usize = 64;

impl Module {
    /// The declaration that an expression names, if it is a reference and no more.
    pub fn item_named(&self, reference: &Expr) -> Option<Item> {
        self.resolve(&Target::of(reference)?)
    }

    /// The expression of the local that a reference names.
    pub fn definition(&self, reference: &Expr) -> Option<&Expr> {
        let Item::Local(position) = self.item_named(reference)? else { return None };
        Some(self.locals[position].value())
    }

    /// What an expression stands for, through parentheses and locals.
    pub fn followed<'a>(&'a self, expr: &'a Expr) -> &'a Expr {
        let next = |expr: &&'a Expr| Some(self.definition(expr)?.without_parens());
        std::iter::successors(Some(expr.without_parens()), next).take(MOST_FOLLOWED).last().unwrap_or(expr)
    }

    /// An expression, then what it stands for through conversions too: `local.names`, `toset(var.l)`, `var.l`.
    pub fn aliases<'a>(&'a self, expr: &'a Expr) -> impl Iterator<Item = &'a Expr> {
        let next = |expr: &&'a Expr| match &expr.kind {
            ExprKind::Paren(inner) => Some(&**inner),
            ExprKind::Call(call) if matches!(call.plain_name(), "toset" | "tolist" | "tomap") => call.args.first(),
            _ => self.definition(expr),
        };
        std::iter::successors(Some(expr), next).take(MOST_FOLLOWED)
    }

    pub fn is_same_collection(&self, one: &Expr, other: &Expr) -> bool {
        self.aliases(one).last().zip(self.aliases(other).last()).is_some_and(|(one, other)| one.is_same(other))
    }

    /// The `for` that builds this map, with one entry for each element that it keeps.
    pub fn keying<'a>(&'a self, map: &'a Expr) -> Option<&'a For> {
        self.aliases(map).last()?.as_for().filter(|it| it.key.is_some() && !it.grouped)
    }

    /// Every part of an expression, then of the locals that it reads, directly or not.
    pub fn parts_behind<'a>(&'a self, expr: &'a Expr) -> Vec<&'a Expr> {
        let (mut parts, mut followed, mut next) = (expr.descendants(), vec![expr.span], 0);
        while next < parts.len() && followed.len() < MOST_FOLLOWED {
            if let Some(local) = self.definition(parts[next]).filter(|local| !followed.contains(&local.span)) {
                followed.push(local.span);
                parts.extend(local.descendants());
            }
            next += 1;
        }
        parts
    }
}
