//! What tfeach knows about providers without running them. See `docs/providers.md`.

mod behavior;
mod facts;
mod fetched;
mod json;
mod pins;
mod provisioners;
mod releases;
mod schema;
mod table;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

use ecow::eco_format;
use tfeach_syntax::Str;

pub use behavior::{Behavior, Replacement, is_empty};
pub use facts::must_be_object;
pub(crate) use fetched::Fetched;
pub use pins::{LOCK_FILE, Pins};
pub use provisioners::provisioner_schema;
pub use releases::{RELEASES, Release};
pub use schema::{
    AttributeSchema, Authority, BlockSchema, Mode, NestedSchema, Nesting, Schema, Timing, unset_without_schema,
};
#[doc(hidden)]
pub use table::tag;

use crate::version::Range;

const BUILT_IN: &str = "builtin/terraform";

/// By mode, and then by type name.
type Supplied = [BTreeMap<Str, Arc<Schema>>; 3];

/// The schemas of resource types: the bundled ones, and those that the user supplies.
#[derive(Debug, Default)]
pub struct Providers {
    /// By source.
    supplied: BTreeMap<Str, Arc<Supplied>>,
}

/// One provider, at the versions that may be in use.
#[derive(Clone, Debug)]
pub struct Provider {
    /// `namespace/name` in lower case.
    pub source: Str,
    /// The same, after the host unless that is a public registry.
    pub address: Str,
    /// The newest bundled release of a major version that may be in use.
    pub release: Option<&'static Release>,
    pub versions: Range,
    supplied: Option<Arc<Supplied>>,
}

impl Providers {
    /// Adds the output of `terraform providers schema -json`, which wins over the bundled table.
    /// After an error, nothing has been added.
    pub fn add_schemas(&mut self, json: &str) -> Result<(), String> {
        self.add(json, Authority::User)
    }

    fn add(&mut self, json: &str, authority: Authority) -> Result<(), String> {
        for found in json::read(json)? {
            let schema = Schema::new(authority, found.mode, &found.type_name, found.body);
            let types = Arc::make_mut(self.supplied.entry(found.provider).or_default());
            types[found.mode as usize].insert(found.type_name.into(), Arc::new(schema));
        }
        Ok(())
    }

    /// `source` is as written in `required_providers`. A bare name will do.
    pub fn provider(&self, source: &str, pins: &Pins) -> Provider {
        let written = source.to_lowercase();
        let written = crate::installed::without_public_registry(&written);
        let source = provider_of(source);
        let address = if written.split('/').count() > 2 { written.into() } else { source.clone() };
        let versions = pins.versions(&source);
        let release = Release::all_of(&source).find(|it| it.major().intersection(versions).is_some());
        Provider { supplied: self.supplied.get(&source).cloned(), source, address, release, versions }
    }
}

impl Provider {
    /// The supplied schema, or else the bundled one.
    pub fn schema(&self, mode: Mode, type_name: &str) -> Option<Arc<Schema>> {
        let supplied = self.supplied.as_ref().and_then(|it| it[mode as usize].get(type_name));
        supplied.cloned().or_else(|| self.bundled_schema(mode, type_name))
    }

    /// Only these schemas have a [`Behavior`].
    pub fn bundled_schema(&self, mode: Mode, type_name: &str) -> Option<Arc<Schema>> {
        self.release?.schema(mode, type_name)
    }

    /// The schema in the nearest major version that has the type. What one version keeps secret, another does too.
    pub fn nearest_schema(&self, mode: Mode, type_name: &str) -> Option<Arc<Schema>> {
        let mut releases: Vec<&Release> = Release::all_of(&self.source).collect();
        releases.sort_by_key(|it| it.number[0].abs_diff(self.versions.from[0]));
        releases.into_iter().find_map(|it| it.schema(mode, type_name))
    }

    /// The type's schema in each bundled major version that may be in use.
    pub fn allowed_schemas(&self, mode: Mode, type_name: &str) -> Vec<Arc<Schema>> {
        let allowed = Release::all_of(&self.source).filter(|it| it.major().intersection(self.versions).is_some());
        allowed.filter_map(|it| it.schema(mode, type_name)).collect()
    }

    /// Sorted. Empty if there is no table.
    pub fn type_names(&self, mode: Mode) -> Vec<Str> {
        match self.release {
            Some(release) if self.supplied.is_none() => table::type_names(&release.section(mode)),
            _ => self.supplied(mode).map(|(name, _)| name.clone()).collect(),
        }
    }

    pub fn supplied(&self, mode: Mode) -> impl Iterator<Item = (&Str, &Arc<Schema>)> {
        self.supplied.iter().flat_map(move |types| &types[mode as usize])
    }

    pub fn has_table(&self) -> bool {
        self.release.is_some() || self.supplied.is_some()
    }

    /// Whether the bundled release is the very one in use, by the lock file or an exact constraint.
    pub fn is_exact(&self) -> bool {
        self.release.is_some_and(|it| it.source == self.source && self.versions == Range::only(it.number))
    }

    /// Whether it is one of the small providers that need no settings, such as `random`.
    pub fn is_utility(&self) -> bool {
        self.release.is_some_and(|it| it.is_stable)
    }

    /// Whether the bundled release may be the one in use.
    pub fn allows_bundled(&self) -> bool {
        self.release.is_some_and(|it| Range::only(it.number).intersection(self.versions).is_some())
    }

    /// Whether the one in use may have types and arguments that the bundled release is too old for.
    pub fn may_be_newer(&self) -> bool {
        self.release.is_none_or(|it| it.source != self.source || self.versions.until > Range::only(it.number).until)
    }

    /// Whether the bundled release can be taken to list every attribute of the one in use.
    pub fn lists_all_attributes(&self) -> bool {
        let is_fetched_exactly = self.release.is_none() && self.versions == Range::only(self.versions.from);
        self.is_exact() || is_fetched_exactly || self.is_utility()
    }
}

/// Whether, by convention, a top-level argument with this name takes a string, a number or a bool.
pub fn takes_primitive(attribute_name: &str) -> bool {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| data_lines(include_str!("primitive_names.txt")).collect());
    NAMES.binary_search(&attribute_name).is_ok()
}

/// One spelling for each provider: `namespace/name` in lower case.
fn provider_of(source: &str) -> Str {
    let source = source.to_ascii_lowercase();
    let mut parts = source.rsplit('/');
    match (parts.next().unwrap_or_default(), parts.next().unwrap_or("hashicorp")) {
        ("terraform", "hashicorp") => BUILT_IN.into(),
        (name, namespace) => eco_format!("{namespace}/{name}"),
    }
}

fn data_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}
