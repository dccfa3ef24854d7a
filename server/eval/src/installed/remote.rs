//! The many spellings of a module's source, reduced to one.

use std::path::Path;

use percent_encoding::percent_decode_str;

use crate::version;

/// Terraform and OpenTofu each record their own for a source that names none. They serve the same modules.
const PUBLIC_REGISTRIES: [&str; 2] = ["registry.terraform.io/", "registry.opentofu.org/"];
/// `github.com/owner/repository` is short for a git URL.
const GIT_HOSTS: [&str; 2] = ["github.com/", "bitbucket.org/"];
const SHORT_COMMIT: usize = 7;

/// A module that has to be downloaded. It has no `Debug`, since a source may hold credentials.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Remote {
    /// What is downloaded as a whole: a repository at a ref, an archive, or a registry's module.
    pub package: String,
    /// Where the module is in the package, or empty.
    pub subdirectory: String,
    /// Only a registry has versions.
    pub constraint: Option<String>,
}

impl Remote {
    /// Takes a `source` of Terraform or Terragrunt. Absent for a local path, and for what Terraform cannot read.
    pub fn parse(source: &str, constraint: Option<&str>) -> Option<Remote> {
        let (address, query) = source.split_once('?').unwrap_or((source, ""));
        let (address, mut subdirectory) = split_subdirectory(address);
        let mut constraint = constraint.map(String::from);
        let mut package = if let Some(address) = address.strip_prefix("tfr://") {
            constraint = query.split('&').find_map(|it| it.strip_prefix("version=")).map(decoded);
            registry_package(address.trim_start_matches('/'))?
        } else if let Some(package) = registry_package(address) {
            package
        } else {
            constraint = None;
            let (url, above) = full_url(address)?;
            subdirectory = format!("{above}/{subdirectory}");
            let mut parameters: Vec<String> = query.split('&').map(decoded).collect();
            parameters.sort();
            format!("{}?{}", decoded(&url), parameters.join("&"))
        };
        let mut subdirectory = cleaned(&subdirectory)?;
        // Only the download tells what `archive.zip//*` leads to.
        if subdirectory.contains(['*', '[']) {
            package = format!("{package}//{}", std::mem::take(&mut subdirectory));
        }
        Some(Remote { package, subdirectory, constraint })
    }

    /// Whether all copies that fit are alike: it names one version, or a ref that is a whole version or a commit.
    pub(crate) fn is_pinned(&self) -> bool {
        if let Some(constraint) = &self.constraint {
            return !constraint.contains(['<', '>', '~', '!']) && version::order(constraint).is_some();
        }
        self.package.split(['?', '&']).filter_map(|it| it.strip_prefix("ref=")).any(|name| {
            let is_commit = name.len() >= SHORT_COMMIT && name.chars().all(|it| it.is_ascii_hexdigit());
            is_commit || version::order(name).is_some() && name.matches('.').count() >= 2
        })
    }

    pub fn is_in_registry(&self) -> bool {
        !self.package.contains("::")
    }

    /// The folder or archive, if the source is an absolute path.
    pub fn local_path(&self) -> Option<&Path> {
        let (path, _query) = self.package.strip_prefix("::file://")?.split_once('?')?;
        Some(Path::new(path))
    }

    /// Whether a copy of the package with this version will do.
    pub fn allows(&self, version: &str) -> bool {
        version::allows_module(self.constraint.as_deref().unwrap_or_default(), version)
    }
}

/// The source without what Terragrunt puts around a registry's address.
pub fn for_terraform(source: &str) -> &str {
    let Some(address) = source.strip_prefix("tfr://") else { return source };
    address.trim_start_matches('/').split('?').next().unwrap_or_default()
}

fn decoded(text: &str) -> String {
    percent_decode_str(text).decode_utf8_lossy().into()
}

fn split_subdirectory(address: &str) -> (&str, String) {
    let after_scheme = address.find("://").map_or(0, |at| at + "://".len());
    match address[after_scheme..].split_once("//") {
        Some((package, subdirectory)) => (&address[..after_scheme + package.len()], subdirectory.into()),
        None => (address, String::new()),
    }
}

/// Absent if the path leaves the package.
fn cleaned(subdirectory: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in subdirectory.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop()?,
            _ => parts.push(part),
        }
    }
    Some(parts.join("/"))
}

/// Reads `[HOST/]NAMESPACE/NAME/SYSTEM`.
fn registry_package(address: &str) -> Option<String> {
    let address = address.to_lowercase();
    let address = without_public_registry(&address);
    let is_name = |part: &&str| !part.is_empty() && part.chars().all(|it| it.is_alphanumeric() || "-_".contains(it));
    let is_host =
        |host: &str| host.contains('.') && !host.starts_with('.') && !host.contains('@') && !is_on_git_host(address);
    let parts: Vec<&str> = address.split('/').collect();
    let names = match parts.as_slice() {
        [host, names @ ..] if names.len() == 3 && is_host(host) => names,
        names => names,
    };
    (names.len() == 3 && names.iter().all(is_name)).then(|| address.replace(":443/", "/"))
}

pub(crate) fn without_public_registry(address: &str) -> &str {
    PUBLIC_REGISTRIES.iter().find_map(|host| address.strip_prefix(host)).unwrap_or(address)
}

fn is_on_git_host(address: &str) -> bool {
    GIT_HOSTS.iter().any(|host| address.starts_with(host))
}

/// The URL that Terraform makes of an address, and the subdirectory that the address itself implies.
fn full_url(address: &str) -> Option<(String, &str)> {
    let forced = address.split_once("::").filter(|(getter, _)| getter.chars().all(|it| it.is_ascii_alphanumeric()));
    let address = forced.map_or(address, |(_, address)| address);
    let mut subdirectory = "";
    let (implied, url) = if address.contains("://") {
        ("", address.to_owned())
    } else if is_on_git_host(address) {
        let end = address.match_indices('/').nth(2).map_or(address.len(), |(at, _)| at);
        subdirectory = &address[end..];
        ("git", format!("https://{}.git", address[..end].trim_end_matches(".git")))
    } else if let Some((host, path)) = address.strip_prefix("git@").and_then(|it| it.split_once(':')) {
        ("git", format!("ssh://git@{host}/{}", path.trim_start_matches('/')))
    } else if address.contains("googleapis.com/") {
        ("gcs", format!("https://{address}"))
    } else if let Some((host, key)) = address.split_once(".amazonaws.com/") {
        ("s3", s3_url(host, key))
    } else if Path::new(address).has_root() {
        ("", format!("file://{address}"))
    } else {
        return None;
    };
    Some((format!("{}::{url}", forced.map_or(implied, |(getter, _)| getter)), subdirectory))
}

/// The bucket moves from the host's name into the path.
fn s3_url(host: &str, key: &str) -> String {
    match host.split_once('.') {
        Some((bucket, endpoint)) => format!("https://{endpoint}.amazonaws.com/{bucket}/{key}"),
        None => format!("https://{host}.amazonaws.com/{key}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parsed(source: &str) -> Remote {
        Remote::parse(source, None).unwrap_or_else(|| panic!("{source}"))
    }

    #[test]
    fn a_source_equals_what_terraform_records_for_it() {
        let cases = [
            ("Acme/net/aws//modules/a/", "registry.terraform.io/Acme/net/aws//modules/a"),
            ("acme/net/aws", "registry.opentofu.org/acme/net/aws"),
            ("tfr://example.com/acme/net/aws//a", "example.com/acme/net/aws//a"),
            ("github.com/acme/net/modules/a?ref=v1", "git::https://github.com/acme/net.git//modules/a?ref=v1"),
            ("bitbucket.org/acme/net.git//a", "git::https://bitbucket.org/acme/net.git//a"),
            (
                "git@example.com:acme/net.git?ref=a/b&depth=1",
                "git::ssh://git@example.com/acme/net.git?depth=1&ref=a%2Fb",
            ),
            ("git::git@example.com:acme/net.git//./a", "git::ssh://git@example.com/acme/net.git//a"),
            ("git::https://example.com/net.git//?ref=v1", "git::https://example.com/net.git?ref=v1"),
            ("git::/srv/net//a", "git::file:///srv/net//a"),
            ("bucket.s3.eu-west-1.amazonaws.com/a.zip", "s3::https://s3.eu-west-1.amazonaws.com/bucket/a.zip"),
            ("www.googleapis.com/storage/v1/b/a.zip", "gcs::https://www.googleapis.com/storage/v1/b/a.zip"),
        ];
        for (written, recorded) in cases {
            assert!(parsed(written) == parsed(recorded), "{written}");
        }
    }

    #[test]
    fn other_hosts_refs_and_folders_are_other_modules() {
        let cases = [
            ("acme/net/aws", "example.com/acme/net/aws"),
            ("acme/net/aws", "acme/net/aws//a"),
            ("github.com/acme/net?ref=v1", "github.com/acme/net?ref=V1"),
            ("github.com/acme/net", "github.com/acme/net?ref=v1"),
        ];
        for (one, other) in cases {
            assert!(parsed(one) != parsed(other), "{one}");
        }
    }

    #[test]
    fn terragrunt_gives_the_version_in_the_source() {
        assert!(Remote::parse("acme/net/aws", Some("1.2.0")) == Some(parsed("tfr:///acme/net/aws?version=1.2.0")));
    }

    #[test]
    fn local_paths_and_ways_out_of_a_package_are_not_remote() {
        for source in ["", "./a/b/c", "../a/b/c", "modules/a", "acme/net/aws//../other", "github.com/a/b//a/../.."] {
            assert!(Remote::parse(source, None).is_none(), "{source}");
        }
    }
}
