//! Who refers to what.

use rustc_hash::FxHashMap;
use tfeach_syntax::{BinaryOp, Expr, ExprKind};

use crate::module::{Item, Module, Use};

impl Module {
    /// The references in a declaration.
    pub fn references(&self, item: Item) -> Vec<Use<'_>> {
        let mut found = Vec::new();
        self.uses(item, &mut |used| found.push(used.clone()));
        found
    }

    /// The references to a declaration, in the order of those that they stand in.
    pub fn readers(&self, item: Item) -> Vec<Use<'_>> {
        let references = self.users(item).iter().flat_map(|user| self.references(*user));
        references.filter(|used| self.resolve(&used.target) == Some(item)).collect()
    }

    /// The declarations that refer to this one.
    pub fn users(&self, item: Item) -> &[Item] {
        self.users_of(Some(item))
    }

    /// The references that name nothing which the module or the language declares.
    pub fn undeclared(&self) -> Vec<Use<'_>> {
        let references = self.users_of(None).iter().flat_map(|user| self.references(*user));
        references.filter(|used| !used.target.is_built_in() && self.resolve(&used.target).is_none()).collect()
    }

    fn users_of(&self, item: Option<Item>) -> &[Item] {
        self.users.get_or_init(|| self.index_users()).get(&item).map_or(&[], Vec::as_slice)
    }

    fn index_users(&self) -> FxHashMap<Option<Item>, Vec<Item>> {
        let mut index: FxHashMap<Option<Item>, Vec<Item>> = FxHashMap::default();
        for user in self.items() {
            self.uses(user, &mut |used| {
                if used.target.is_built_in() {
                    return;
                }
                let users = index.entry(self.resolve(&used.target)).or_default();
                if users.last() != Some(&user) {
                    users.push(user);
                }
            });
        }
        index
    }

    /// Whether any expression in the module's files is such a one. It must hold `word`, so most files need no walk.
    pub fn has_expression(&self, word: &str, is_wanted: impl Fn(&Expr) -> bool) -> bool {
        let mut found = false;
        for source in self.sources.iter().filter(|source| source.text.contains(word)) {
            source.body().tree.values(&mut |value| found = found || value.any(&is_wanted));
        }
        found
    }

    /// Whether the module compares such an expression with null, either way round.
    pub fn tests_for_null(&self, is_wanted: impl Fn(&Expr) -> bool) -> bool {
        let is_test = |tested: &Expr, other: &Expr| matches!(other.kind, ExprKind::Null) && is_wanted(tested);
        self.has_expression("null", |expr| {
            let Some(it) = expr.as_binary() else { return false };
            matches!(it.op, BinaryOp::Equal | BinaryOp::NotEqual)
                && (is_test(&it.left, &it.right) || is_test(&it.right, &it.left))
        })
    }
}
