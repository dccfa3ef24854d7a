//! Which parts of the language generated code may use.

use crate::{Layout, Module, Workspace, version};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// The `one()` function.
    One,
    Moved,
    /// `nullable` in a variable.
    Nullable,
    /// `optional()` in a type.
    Optional,
    /// `&&` and `||` that spare their right side.
    ShortCircuit,
}

impl Feature {
    /// The first Terraform that has it.
    pub fn since(self) -> (u64, u64) {
        match self {
            Feature::One => (0, 15),
            Feature::Moved | Feature::Nullable => (1, 1),
            Feature::Optional => (1, 3),
            Feature::ShortCircuit => (1, 12),
        }
    }

    /// Whether the module and each of its callers can run on a release that has the feature. `>= 0.13` allows it:
    /// such a floor is seldom the release in use. `~> 1.0.0` does not, unless the module has the feature already.
    pub fn is_allowed(self, workspace: &Workspace, layout: &Layout, module: &Module) -> bool {
        let users = layout.with_callers([module.directory]);
        let admits = |user| version::allows_at_least(&workspace.module(user).version_constraints(), self.since());
        users.into_iter().all(admits) || self.is_used(module)
    }

    /// Whether using it breaks no promise that the module's `required_version` makes. Where it would, prefer a
    /// repair that does without.
    pub fn is_assured(self, module: &Module) -> bool {
        let constraints = module.version_constraints();
        constraints.is_empty() || !version::allows_below(&constraints, self.since()) || self.is_used(module)
    }

    fn is_used(self, module: &Module) -> bool {
        let mut variables = module.variables.values();
        match self {
            Feature::One | Feature::ShortCircuit => false,
            Feature::Moved => module.others.iter().any(|block| block.kind.name == "moved"),
            Feature::Nullable => variables.any(|variable| variable.block.body.attribute("nullable").is_some()),
            Feature::Optional => variables.any(|variable| variable.declared().ty.has_optional()),
        }
    }
}
