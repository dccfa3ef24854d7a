//! The module that a call leads to.

use std::sync::Arc;

use tfeach_syntax::{FileId, Str};

use super::Frame;
use crate::Purpose;
use crate::cache::Dependency;
use crate::installed::{Manifest, Record};
use crate::module::{Module, ModuleCall};
use crate::paths::{path_of, relative};

impl Frame<'_> {
    /// The module that a call of this module leads to, if its source is at hand.
    pub fn callee(&self, call: &ModuleCall) -> Option<Arc<Module>> {
        if let Some(directory) = call.directory {
            return self.module_at(directory);
        }
        self.locate_callee(call).map(|(module, _)| module)
    }

    /// Whether what `terraform init` installed for the call is of another source or version.
    pub fn has_outdated_copy(&self, call: &ModuleCall) -> bool {
        let Some(wanted) = self.module().remote(call) else { return false };
        self.record(call).is_some_and(|record| !record.is_current(wanted))
    }

    /// Also returns the callee's `path.module`.
    pub(super) fn locate_callee(&self, call: &ModuleCall) -> Option<(Arc<Module>, Str)> {
        // Terraform resolves links, and gives the way from the root.
        let at = |directory| {
            Some((self.module_at(directory)?, relative(&path_of(directory), &self.run.root.module.path).into()))
        };
        if let Some(directory) = call.directory {
            return at(directory);
        }
        if self.run.strict {
            return None;
        }
        let wanted = self.module().remote(call)?;
        if let Some(record) = self.record(call).filter(|record| record.is_current(wanted)) {
            let directory = self.workspace().resolve(&self.run.root.module.path.join(&record.directory));
            if let Some(own) = self.module_at(directory) {
                return Some((own, record.directory.to_string_lossy().replace('\\', "/").into()));
            }
        }
        // With a version that tfeach cannot read, no other root's copy is known to fit.
        self.module().version_of(call)?;
        if self.run.takes_given_only() && !wanted.is_pinned() {
            return None;
        }
        let copies = self.workspace().copies(wanted, &mut self.run.dependencies.borrow_mut());
        match copies[..] {
            [only] => at(only),
            // An example calls the module that it lies in as a user would, by the repository's published address.
            [] if self.scenario().is_some_and(|it| it.kind == Purpose::Example) && !self.run.takes_given_only() => {
                let (top, own) = (self.workspace().root(), &self.module().path);
                let named = top.join(&wanted.subdirectory);
                if named == top || named == **own || !own.starts_with(&named) {
                    return None;
                }
                at(self.workspace().resolve(&named))
            }
            // The open pass speaks for every root that calls this module, and they may use different versions.
            [newest, ..] if !self.run.is_open() => at(newest),
            _ => None,
        }
    }

    fn module_at(&self, directory: FileId) -> Option<Arc<Module>> {
        self.run.depend_on(Dependency::Module(directory));
        let module = self.workspace().module_under(directory, self.module().pins.clone());
        module.exists().then_some(module)
    }

    /// What the root's own manifest has for the call.
    fn record(&self, call: &ModuleCall) -> Option<&Record> {
        let read = || self.workspace().manifest(&self.run.root.module.path, &mut self.run.dependencies.borrow_mut());
        let manifest: &Manifest = self.run.manifest.get_or_init(read);
        if manifest.0.is_empty() {
            return None;
        }
        let mut key = String::new();
        self.instance.calls_above(&mut |above, _| key += &format!("{}.", above.name));
        manifest.0.get(&(key + &call.name))
    }
}
