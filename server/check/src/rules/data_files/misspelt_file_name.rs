use std::path::PathBuf;

use crate::prelude::*;

rule! {
    /// A file is not there, and one with nearly the same path is.
    ///
    /// Or the module has a file of the same kind that it never names, as after a rename. Any other missing file
    /// does not count, since it may be generated or left out of version control.
    ///
    /// ```diff fails
    ///  output "motd" {
    /// -  value = file("${path.module}/wellcome.txt")
    /// +  value = file("${path.module}/welcome.txt")
    ///  }
    ///  --- welcome.txt
    ///  Welcome
    /// ```
    "misspelt-file-name",
    Event(check, [Call("file")]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    findings.extend(of_number(event, frame));
    let Some(missing) = MissingFile::of(event, frame) else { return };
    let meant = frame.locate(missing.path).ok().and_then(|file| respelt(&path_of(file), frame));
    let meant = meant.as_deref().and_then(Path::to_str).filter(|meant| exists(meant, frame));
    let report = |meant: &str| missing.report(&RULE, meant, frame).caused_by(slip(missing.path, Path::new(meant)));
    findings.extend(meant.map(report).or_else(|| with_unread_file(&missing, frame)));
}

/// No one generates a file called `7` or `true`.
fn of_number(event: &Event, frame: &Frame) -> Option<Finding> {
    let Event::Called { expr, call, args: [path, ..], result } = *event else { return None };
    result.as_unknown().filter(|it| it.cause.reason == Reason::File && it.cause.span == expr.span)?;
    let is_read = !frame.is_guarded() && frame.reach() == Reach::Certain && call.plain_name() != "fileexists";
    let message = message!("`{}()` needs a path, but is given {}", call.plain_name(), describe::value(path));
    let finding = Finding::warning(&RULE, call.args.first()?.span, message).failing_at(expr.span);
    (is_read && matches!(path.kind(), Kind::Number | Kind::Bool)).then_some(finding)
}

fn with_unread_file(missing: &MissingFile, frame: &Frame) -> Option<Finding> {
    let (module, file) = (frame.module(), frame.locate(missing.path).ok()?);
    let path = path_of(file);
    let mentions = |name: &str| {
        let rests = module.sources.iter().flat_map(|it| it.text.split(name).skip(1));
        rests.filter(|rest| !rest.starts_with(char::is_alphanumeric)).count()
    };
    // A name that is computed may be that of any file, and one that stands twice that of a file which the module writes.
    if !path.starts_with(&module.path) || mentions(name_of(&path)) != 1 {
        return None;
    }
    let folder = path.ancestors().skip(1).find(|it| frame.workspace().list(id_of(it)).is_ok())?;
    frame.files_below(folder.to_str()?, 1).ok()?;
    let is_alike = |name: &str| {
        let extension = Path::new(name).extension();
        let is_same_kind = extension.is_some() && extension == path.extension();
        // `site.conf` may be rendered from `site.conf.tpl`, and `server.csr` made beside `server.crt`.
        let is_same_stem = Path::new(name).file_stem() == path.file_stem();
        let is_slip = is_same_stem
            && (missing.is_template()
                || name.len() != name_of(&path).len() && nearest(name_of(&path), [name]).is_some());
        name == name_of(&path) || (is_same_kind || is_slip) && mentions(name) == 0
    };
    let entries = frame.workspace().list(id_of(folder)).ok()?;
    // A link that leads nowhere is listed under the very name that is missing.
    let mut alike = entries.iter().filter(|it| !it.is_directory && *it.path != *path && is_alike(&it.name));
    let only = alike.next().filter(|_| alike.next().is_none())?;
    Some(missing.report(&RULE, only.path.to_str()?, frame).unless_made(file, module))
}

/// The last parts in which two paths differ.
pub(crate) fn slip(written: &str, meant: &Path) -> Cause {
    let mut parts = Path::new(written).iter().rev().zip(meant.iter().rev());
    let Some((written, meant)) = parts.find(|(one, other)| one != other) else { return Cause::Code };
    Cause::MisspeltPath { written: written.to_string_lossy().into(), meant: meant.to_string_lossy().into() }
}

/// The path with its first missing part replaced by a near name that is there.
pub(crate) fn respelt(path: &Path, frame: &Frame) -> Option<PathBuf> {
    let workspace = frame.workspace();
    let listed = |part: &Path| workspace.list(workspace.resolve(part.parent()?)).ok();
    let (part, entries) = path.ancestors().find_map(|part| Some((part, listed(part)?)))?;
    // The finding must go when a file is added or renamed here.
    frame.files_below(part.parent()?.to_str()?, 1).ok()?;
    if entries.binary_search_by(|entry| entry.name.as_str().cmp(name_of(part))).is_ok() {
        return None;
    }
    let written = name_of(part);
    let meant = entries.iter().find(|entry| is_slip(written, &entry.name))?;
    Some(
        part.with_file_name(meant.name.as_str())
            .components()
            .chain(path.strip_prefix(part).ok()?.components())
            .collect(),
    )
}

/// `server.csr` is no slip for `server.crt`, nor is `site.conf`, which may be rendered, for `site.conf.tpl`.
fn is_slip(written: &str, present: &str) -> bool {
    let kind = |extension: &str| match extension {
        "yml" => "yaml".to_string(),
        "tpl" | "tmpl" => "tftpl".to_string(),
        other => other.to_lowercase(),
    };
    let (mut parts, mut other_parts) = (written.split('.'), present.split('.'));
    let (stem, other_stem) = (parts.next().unwrap_or_default(), other_parts.next().unwrap_or_default());
    // Names that start differently, such as `ingress` and `egress`, are more often a pair than a slip.
    let initial = |name: &str| name.chars().next().map(|c| c.to_ascii_lowercase());
    initial(stem) == initial(other_stem)
        && (stem == other_stem || nearest(stem, [other_stem]).is_some())
        && parts.map(kind).eq(other_parts.map(kind))
}
