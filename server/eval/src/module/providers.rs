//! Which provider each resource belongs to, and which of its schemas applies.

use std::sync::Arc;

use tfeach_syntax::{Ident, Str};

use super::{Module, Resource};
use crate::Workspace;
use crate::providers::{Pins, Provider, Schema};

/// What `required_providers` and the `provider` blocks say of one name.
#[derive(Default)]
pub struct Requirement {
    /// It is in `required_providers`.
    pub is_listed: bool,
    /// Its `configuration_aliases`.
    pub aliases: Vec<Ident>,
    pub source: Option<Str>,
    pub versions: Vec<Str>,
}

pub(super) struct Described {
    provider: Provider,
    schema: Option<Arc<Schema>>,
    nearest: Option<Arc<Schema>>,
}

impl Module {
    /// The provider that has this name in the module.
    pub fn provider_named(&self, name: &str) -> Provider {
        let source = self.requirements.get(name).and_then(|it| it.source.as_deref());
        self.fetched.complete(self.settings.providers.provider(source.unwrap_or(name), &self.pins))
    }

    pub fn provider<'a>(&self, resource: &'a Resource) -> &'a Provider {
        &self.described(resource).provider
    }

    pub fn schema<'a>(&self, resource: &'a Resource) -> Option<&'a Arc<Schema>> {
        self.described(resource).schema.as_ref()
    }

    /// The schema of any version of the provider, which tells only what is secret.
    pub fn nearest_schema<'a>(&self, resource: &'a Resource) -> Option<&'a Arc<Schema>> {
        self.described(resource).nearest.as_ref()
    }

    fn described<'a>(&self, resource: &'a Resource) -> &'a Described {
        resource.described.get_or_init(|| {
            let chosen = resource.block.body.value("provider").and_then(|it| it.root().as_name().or(it.as_string()));
            let name = chosen.map_or(resource.kind.split('_').next(), |name| name.split('.').next());
            let provider = self.provider_named(name.unwrap_or_default());
            let schema = provider.schema(resource.mode, &resource.kind);
            let nearest = schema.clone().or_else(|| provider.nearest_schema(resource.mode, &resource.kind));
            Described { provider, schema, nearest }
        })
    }

    /// The pins, narrowed by the module's own constraints.
    pub(crate) fn constrained(&self, mut pins: Pins) -> Pins {
        for (name, Requirement { source, versions, .. }) in &self.requirements {
            pins.require(source.as_ref().unwrap_or(name), &versions.iter().map(Str::as_str).collect::<Vec<_>>());
        }
        pins
    }

    /// The same module in another snapshot.
    pub fn renewed(&self, workspace: &Workspace) -> Arc<Module> {
        workspace.module_under(self.directory, self.inherited.clone())
    }
}
