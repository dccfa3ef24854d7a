//! Between `file:` URIs and paths. The protocol library gets network paths wrong, and WSL's folders are such paths.

use std::path::{Path, PathBuf};

use tower_lsp_server::ls_types::Uri;

/// The path of a `file:` URI as the editor spells it. Other schemes, such as `git:`, show text that is not on disk.
pub fn file_path(uri: &Uri) -> Option<PathBuf> {
    if !uri.scheme().as_str().eq_ignore_ascii_case("file") {
        return None;
    }
    let path = match network_path(uri).filter(|_| cfg!(windows)) {
        Some(path) => path.into(),
        None => uri.to_file_path()?.into_owned(),
    };
    path.is_absolute().then_some(path)
}

pub fn of_path(path: &Path) -> Option<Uri> {
    network_uri(&path.to_string_lossy()).or_else(|| Uri::from_file_path(path))
}

fn network_path(uri: &Uri) -> Option<String> {
    let host = uri.authority().map(|it| it.host()).filter(|it| !it.is_empty() && *it != "localhost")?;
    let encoded = format!("//{host}{}", uri.path());
    Some(percent_encoding::percent_decode_str(&encoded).decode_utf8_lossy().replace('/', r"\"))
}

fn network_uri(path: &str) -> Option<Uri> {
    let rest = path.strip_prefix(r"\\").filter(|it| !it.starts_with('?'))?;
    const RESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'.').remove(b'-').remove(b'_');
    let parts: Vec<String> =
        rest.split('\\').map(|it| percent_encoding::utf8_percent_encode(it, RESERVED).to_string()).collect();
    format!("file://{}", parts.join("/")).parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_network_path_keeps_its_host() {
        let (path, uri) = (r"\\wsl$\Ubuntu\my infra\main.tf", "file://wsl%24/Ubuntu/my%20infra/main.tf");
        assert_eq!(network_path(&uri.parse().unwrap()).unwrap(), path);
        assert_eq!(network_uri(path).unwrap().as_str(), uri);
        assert_eq!(network_uri(r"\\?\C:\main.tf"), None);
    }
}
