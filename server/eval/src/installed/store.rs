//! Where things are in the user's cache, which `tfeach fetch` fills.
//!
//! ```text
//! modules/DIGEST/VERSION/package/    what was downloaded
//! modules/DIGEST/VERSION/top         the way from there to the module, where a registry points into a package
//! providers/DIGEST/VERSION.json      a provider's schemas
//! ```

use std::path::{Path, PathBuf};

use sha2::{Digest, Sha256};

pub const PACKAGE: &str = "package";
pub const TOP: &str = "top";
/// Stands for the version of a package that is not from a registry.
pub const UNVERSIONED: &str = "unversioned";

/// The folder with each version of a package.
pub fn package_folder(cache: &Path, package: &str) -> PathBuf {
    cache.join("modules").join(digest(package))
}

/// The folder with the schemas of each version of a provider.
pub fn provider_folder(cache: &Path, provider: &str) -> PathBuf {
    cache.join("providers").join(digest(provider))
}

/// The folder of the package or provider that a path is in. Only one who knows a source can name its folder.
pub fn folder_of<'a>(cache: &Path, path: &'a Path) -> Option<&'a Path> {
    let below = path.strip_prefix(cache).ok()?;
    if !below.starts_with("modules") && !below.starts_with("providers") {
        return None;
    }
    path.ancestors().nth(below.iter().count().checked_sub(2)?)
}

/// A source may hold credentials, and characters that a file name cannot.
fn digest(name: &str) -> String {
    Sha256::digest(name)[..16].iter().map(|byte| format!("{byte:02x}")).collect()
}
