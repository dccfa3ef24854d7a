//! The schemas that `tfeach fetch` has saved in the user's cache.

use std::cmp::Reverse;
use std::path::PathBuf;
use std::sync::Arc;

use tfeach_syntax::Str;

use super::{Authority, Provider, Providers, Supplied};
use crate::installed::store;
use crate::version::{self, Range, Version};
use crate::{Cache, Host};

/// Each file is read when a resource first needs it. Any change to the cache makes a new one of these.
pub(crate) struct Fetched {
    host: Arc<dyn Host>,
    /// By provider, newest first.
    versions: Cache<Str, Arc<[(Version, PathBuf)]>>,
    schemas: Cache<PathBuf, Option<Arc<Supplied>>>,
}

impl Fetched {
    pub fn new(host: Arc<dyn Host>) -> Fetched {
        Fetched { host, versions: Cache::default(), schemas: Cache::default() }
    }

    /// Gives a provider that has no table the newest saved schemas that its versions allow.
    pub fn complete(&self, provider: Provider) -> Provider {
        if provider.has_table() {
            return provider;
        }
        let saved = self.versions.get_or(&provider.address, || self.list(&provider.address));
        let allowed = saved.iter().find(|(version, _)| provider.versions.intersection(Range::only(*version)).is_some());
        let Some((_, file)) = allowed else { return provider };
        let read = || {
            let mut all = Providers::default();
            // The version that is deployed may be another, as with a bundled table.
            all.add(str::from_utf8(&self.host.read(file).ok()?).ok()?, Authority::Bundled).ok()?;
            all.supplied.into_values().next()
        };
        Provider { supplied: self.schemas.get_or(file, read), ..provider }
    }

    fn list(&self, address: &str) -> Arc<[(Version, PathBuf)]> {
        let entries = self.host.cache().and_then(|cache| self.host.list(&store::provider_folder(cache, address)).ok());
        let versioned = |entry: crate::Entry| Some((version::order(entry.name.strip_suffix(".json")?)?, entry.path));
        let mut saved: Vec<_> = entries.into_iter().flatten().filter_map(versioned).collect();
        saved.sort_by_key(|it| Reverse(it.clone()));
        saved.into()
    }
}
