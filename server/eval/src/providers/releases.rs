//! Reads `bundled.txt`, which lists the releases in the table.

use std::sync::{Arc, LazyLock};

use super::{Authority, BUILT_IN, Mode, Schema, data_lines, table};
use crate::version::{Range, Version};

/// Newest first for each source.
pub static RELEASES: LazyLock<Vec<Release>> =
    LazyLock::new(|| data_lines(include_str!("bundled.txt")).filter_map(Release::read).collect());

#[derive(Debug)]
pub struct Release {
    pub source: &'static str,
    pub version: &'static str,
    pub(super) number: Version,
    pub(super) is_stable: bool,
}

impl Release {
    fn read(line: &'static str) -> Option<Release> {
        let mut words = line.split(' ');
        let (source, version) = (words.next()?, words.next()?);
        let number = Range::of_provider(&[version])?.from;
        Some(Release { source, version, number, is_stable: words.next() == Some("stable") })
    }

    /// Those of the provider itself, or of the one that it is a variant or an earlier home of.
    pub(super) fn all_of(source: &str) -> impl Iterator<Item = &'static Release> {
        let source = match source {
            "hashicorp/google-beta" => "hashicorp/google",
            "gavinbunney/kubectl" => "alekc/kubectl",
            "mrparkers/keycloak" => "keycloak/keycloak",
            _ => source,
        };
        let name = source.strip_prefix("hashicorp/").or(source.strip_prefix("opentofu/"));
        RELEASES.iter().filter(move |it| it.source == source || Some(it.name()) == name)
    }

    pub fn name(&self) -> &'static str {
        self.source.split_once('/').map_or(self.source, |(_, name)| name)
    }

    pub(super) fn major(&self) -> Range {
        Range::major(self.number[0])
    }

    /// Names its types of one mode in the table.
    #[doc(hidden)]
    pub fn section(&self, mode: Mode) -> String {
        format!("{} {} {mode:?}", self.source, self.version)
    }

    pub(super) fn schema(&self, mode: Mode, type_name: &str) -> Option<Arc<Schema>> {
        let authority = if self.source == BUILT_IN { Authority::BuiltIn } else { Authority::Bundled };
        table::schema(&self.section(mode), type_name, |body| Schema::new(authority, mode, type_name, body))
    }
}
