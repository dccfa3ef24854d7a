//! The files and registry pages that a file names outright. A path that takes evaluating is left to `definition`.

use tfeach_eval::installed::Remote;
use tfeach_syntax::ObjectItem;

use crate::definition::{first_file, path_argument};
use crate::prelude::*;

const REGISTRY: &str = "https://registry.terraform.io";

pub enum LinkTarget {
    File(FileId),
    Page(String),
}

pub fn links(analysis: &Analysis, file: FileId) -> Vec<(Span, LinkTarget)> {
    let workspace = analysis.workspace();
    let Ok(source) = workspace.source(file) else { return Vec::new() };
    let Some(folder) = source.path.parent().filter(|_| source.kind() == Some(FileKind::Config)) else {
        return Vec::new();
    };
    let (body, mut links) = (&source.body().tree, Vec::new());
    let mut link = |expr: &Expr, target: Option<LinkTarget>| links.extend(target.map(|it| (expr.span, it)));
    for written in body.blocks_of("module").filter_map(|call| call.body.value("source")) {
        match written.as_string() {
            Some(path) if path.starts_with("./") || path.starts_with("../") => {
                let module = workspace.module(workspace.resolve(&folder.join(path.as_str())));
                link(written, first_file(&module).map(|it| LinkTarget::File(it.id)));
            }
            address => link(written, address.and_then(|it| module_page(it)).map(LinkTarget::Page)),
        }
    }
    for (_, requirement) in crate::accepted::requirements(body) {
        if let Some(ObjectItem { value, .. }) = requirement.item_named("source") {
            let address = value.as_string().map(|it| it.trim_start_matches("registry.terraform.io/"));
            link(value, address.and_then(|it| provider_page(it, "latest")).map(LinkTarget::Page));
        }
    }
    body.values(&mut |value| {
        for written in value.descendants().into_iter().filter_map(path_argument) {
            let file = path_in_module(written).map(|path| workspace.resolve(&folder.join(path)));
            link(written, file.filter(|file| workspace.source(*file).is_ok()).map(LinkTarget::File));
        }
    });
    links.sort_by_key(|(span, _)| *span);
    links
}

/// The `a/b` of `"a/b"` or `"${path.module}/a/b"`.
fn path_in_module(written: &Expr) -> Option<&str> {
    let Some(template) = written.as_template() else { return written.as_string().map(Str::as_str) };
    let [Part::Interpolation { value, .. }, Part::Literal { text, .. }] = &template.parts[..] else { return None };
    let is_module = matches!(Target::of(value), Some(Target::Path(name)) if name.name == "module");
    if is_module { text.strip_prefix('/') } else { None }
}

fn module_page(source: &str) -> Option<String> {
    let package = Remote::parse(source, None)?.package;
    is_public(&package, 3).then(|| format!("{REGISTRY}/modules/{package}/latest"))
}

/// The documentation of the provider with this `namespace/name`.
pub(crate) fn provider_page(address: &str, version: &str) -> Option<String> {
    is_public(address, 2).then(|| format!("{REGISTRY}/providers/{address}/{version}/docs"))
}

/// Whether an address has this many plain names, and so no host, and nothing that could bend a link.
fn is_public(address: &str, names: usize) -> bool {
    let is_plain =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '-' || c == '_');
    address.split('/').count() == names && address.split('/').all(is_plain)
}
