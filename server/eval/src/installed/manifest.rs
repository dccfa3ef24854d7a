//! `modules.json`, in which `terraform init` records what it has installed.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::Deserialize;

use super::Remote;

/// The remote modules, by the dotted names of the calls that lead to each.
#[derive(Default)]
pub struct Manifest(pub BTreeMap<String, Record>);

pub struct Record {
    pub remote: Remote,
    /// Empty unless it comes from a registry.
    pub version: String,
    /// From the root module.
    pub directory: PathBuf,
}

#[derive(Deserialize)]
#[serde(rename_all = "PascalCase")]
struct Written {
    modules: Vec<WrittenRecord>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct WrittenRecord {
    key: String,
    source: String,
    version: String,
    dir: String,
}

impl Manifest {
    /// Where it is in Terraform's data directory.
    pub const PATH: &str = "modules/modules.json";

    pub fn parse(json: &str) -> serde_json::Result<Manifest> {
        let record = |WrittenRecord { key, source, version, dir }| {
            Some((key, Record { remote: Remote::parse(&source, None)?, version, directory: dir.into() }))
        };
        Ok(Manifest(serde_json::from_str::<Written>(json)?.modules.into_iter().filter_map(record).collect()))
    }
}

impl Record {
    /// Whether Terraform would keep this copy for the call.
    pub fn is_current(&self, wanted: &Remote) -> bool {
        self.remote.package == wanted.package
            && self.remote.subdirectory == wanted.subdirectory
            && (self.version.is_empty() || wanted.allows(&self.version))
    }

    /// The directory that the package's subdirectories start from.
    pub fn top(&self) -> Option<&Path> {
        let subdirectory = Path::new(&self.remote.subdirectory);
        if !self.directory.ends_with(subdirectory) {
            return None;
        }
        self.directory.ancestors().nth(subdirectory.iter().count())
    }
}
