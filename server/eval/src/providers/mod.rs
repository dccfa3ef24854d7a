//! What tfeach knows about providers without running them. See `docs/providers.md`.

mod facts;
#[doc(hidden)]
pub mod generate;
mod json;
mod provisioners;
mod schema;
mod table;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock};

pub use facts::must_be_object;
pub use provisioners::provisioner_schema;
pub use schema::{
    AttributeSchema, Authority, BlockSchema, Mode, NestedSchema, Nesting, Schema, Timing, unset_without_schema,
};

use crate::version;

const BUILT_IN: &str = "builtin/terraform";

/// The schemas of resource types: the bundled ones, and those that the user supplies.
#[derive(Debug, Default)]
pub struct Providers {
    /// By [`key`].
    supplied: BTreeMap<String, Arc<Schema>>,
}

impl Providers {
    /// Adds the output of `terraform providers schema -json`, which wins over the bundled table.
    /// After an error, nothing has been added.
    pub fn add_schemas(&mut self, json: &str) -> Result<(), String> {
        for found in json::read(json)? {
            let key = key(&found.provider, found.mode, &found.type_name);
            let schema = Schema::new(Authority::User, found.mode, &found.type_name, found.body);
            self.supplied.insert(key, Arc::new(schema));
        }
        Ok(())
    }

    /// `source` and `constraints` are as written in `required_providers`. A bare name will do for a source.
    pub fn schema(&self, mode: Mode, type_name: &str, source: &str, constraints: &[&str]) -> Option<Arc<Schema>> {
        let provider = provider_of(source);
        let key = key(&provider, mode, type_name);
        if let Some(schema) = self.supplied.get(&key) {
            return Some(schema.clone());
        }
        let authority = match provider.as_str() {
            BUILT_IN => Authority::BuiltIn,
            _ if version::allows_major(constraints, bundled_major(&provider)?) => Authority::Bundled,
            _ => return None,
        };
        table::schema(key, |body| Schema::new(authority, mode, type_name, body))
    }
}

/// Whether, by convention, a top-level argument with this name takes a string, a number or a bool.
pub fn takes_primitive(attribute_name: &str) -> bool {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| data_lines(include_str!("primitive_names.txt")).collect());
    NAMES.binary_search(&attribute_name).is_ok()
}

/// Whether the type's provider adds attributes nearly every week, so that the bundled table soon lacks some.
pub fn grows_often(type_name: &str) -> bool {
    ["aws_", "azurerm_", "google_"].iter().any(|prefix| type_name.starts_with(prefix))
}

/// One spelling for each provider: `namespace/name` in lower case.
fn provider_of(source: &str) -> String {
    let source = source.to_ascii_lowercase();
    let mut parts = source.rsplit('/');
    match (parts.next().unwrap_or_default(), parts.next().unwrap_or("hashicorp")) {
        ("terraform", "hashicorp") => BUILT_IN.to_owned(),
        ("github", "integrations") => "hashicorp/github".to_owned(),
        (name, namespace) => [namespace, name].join("/"),
    }
}

/// Names a schema, in the table and among those supplied.
fn key(provider: &str, mode: Mode, type_name: &str) -> String {
    let mode = match mode {
        Mode::Managed => " r ",
        Mode::Data => " d ",
        Mode::Ephemeral => " e ",
    };
    [provider, mode, type_name].concat()
}

fn bundled_major(provider: &str) -> Option<u64> {
    let mut lines = data_lines(include_str!("bundled.txt"));
    let version = lines.find_map(|line| line.strip_prefix(provider)?.strip_prefix(' '))?;
    version.split('.').next()?.parse().ok()
}

fn data_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
}
