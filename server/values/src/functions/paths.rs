//! Functions of paths, which touch no file. As in Terraform, what they give depends on the system that runs them.

use std::borrow::Cow;

use super::strings::text;
use super::{Call, CallError, Function, Outcome, Parameter, Ty};
use crate::{Reason, Type, Value};

const PATH: &[Parameter] = &[Parameter::string("path")];

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("abspath", PATH, Ty::String, absolute),
    Function::new("basename", PATH, Ty::String, |call| text(&HOST.base_name(call.string(0)))),
    Function::new("dirname", PATH, Ty::String, |call| text(&HOST.directory_name(call.string(0)))),
    Function::new("pathexpand", PATH, Ty::String, |call| {
        let is_unseen = is_in_home(call.string(0))?;
        if is_unseen { Ok(Value::unknown(Type::String, call.cause(Reason::Invocation))) } else { text(call.string(0)) }
    }),
];

fn absolute(call: &Call) -> Outcome {
    let path = HOST.with_slashes(call.string(0));
    if HOST.root(&path).is_some_and(|root| HOST == System::Unix || !root.is_empty()) {
        return text(&HOST.clean(&path));
    }
    match call.environment.working_directory() {
        Ok(directory) => text(&HOST.starting_at(&directory, &path)),
        Err(cause) => Ok(Value::unknown(Type::String, cause)),
    }
}

/// Whether the path starts at the home directory of whoever runs Terraform.
pub(super) fn is_in_home(path: &str) -> Result<bool, CallError> {
    match path.strip_prefix('~') {
        Some(rest) if rest.is_empty() || rest.starts_with(['/', '\\']) => Ok(true),
        Some(_) => Err(CallError::bad_value(0, "a `~` at the start of a path must be followed by `/`")),
        None => Ok(false),
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum System {
    Unix,
    Windows,
}

pub(super) const HOST: System = if cfg!(windows) { System::Windows } else { System::Unix };

impl System {
    pub fn with_slashes(self, path: &str) -> Cow<'_, str> {
        if self == System::Windows { path.replace('\\', "/").into() } else { path.into() }
    }

    fn with_own_separators(self, path: &str) -> String {
        if self == System::Windows { path.replace('/', "\\") } else { path.into() }
    }

    fn base_name(self, path: &str) -> String {
        let path = self.with_slashes(path);
        let below = &path[self.root(&path).map_or(0, str::len)..];
        let name = below.rsplit('/').find(|part| !part.is_empty());
        self.with_own_separators(name.unwrap_or(if path.is_empty() { "." } else { "/" }))
    }

    fn directory_name(self, path: &str) -> String {
        let path = self.with_slashes(path);
        let end = path.trim_end_matches(|c| c != '/').len().max(self.root(&path).map_or(0, str::len));
        self.with_own_separators(&self.clean(&path[..end]))
    }
}

/// These take paths that have only `/` between their parts.
impl System {
    /// What comes before the first `/` of a path that starts at the top: nothing, `C:` or `//server/share`.
    fn root(self, path: &str) -> Option<&str> {
        let length = match (self, path.as_bytes()) {
            (System::Windows, [drive, b':'] | [drive, b':', b'/', ..]) if drive.is_ascii_alphabetic() => 2,
            (System::Windows, [b'/', b'/', first, ..]) if *first != b'/' => {
                path.match_indices('/').nth(3).map_or(path.len(), |(at, _)| at)
            }
            (_, [b'/', ..]) => 0,
            _ => return None,
        };
        Some(&path[..length])
    }

    /// The parts that are left once each `.` and `..` is worked out. The first is the root, if there is one.
    pub fn parts(self, path: &str) -> Vec<&str> {
        let root = self.root(path);
        let mut parts = Vec::from_iter(root);
        for part in path[root.map_or(0, str::len)..].split('/') {
            match (part, parts.last()) {
                ("" | ".", _) => {}
                ("..", _) if root.is_some() && parts.len() == 1 => {}
                ("..", Some(&last)) if last != ".." => parts.truncate(parts.len() - 1),
                _ => parts.push(part),
            }
        }
        parts
    }

    pub fn joined(self, parts: &[&str]) -> String {
        match parts {
            [] => ".".into(),
            [root] if root.is_empty() || self.root(root).is_some() => format!("{root}/"),
            _ => parts.join("/"),
        }
    }

    fn clean(self, path: &str) -> String {
        self.joined(&self.parts(path))
    }

    /// On Windows, `/data` is on the drive of the directory.
    fn starting_at(self, directory: &str, path: &str) -> String {
        let start = if path.starts_with('/') { self.root(directory).unwrap_or_default() } else { directory };
        self.clean(&format!("{start}/{path}"))
    }
}

#[cfg(test)]
mod tests {
    use super::System::{Unix, Windows};

    #[test]
    fn only_windows_has_backslashes_drives_and_shares() {
        for (path, on_unix, on_windows) in [
            ("a/b/c.tf", ["a/b", "c.tf"], [r"a\b", "c.tf"]),
            (r"a\b\c.tf", [".", r"a\b\c.tf"], [r"a\b", "c.tf"]),
            ("C:/a", ["C:", "a"], [r"C:\", "a"]),
            (r"C:\", [".", r"C:\"], [r"C:\", r"\"]),
            ("C:/../a/b", ["a", "b"], [r"C:\a", "b"]),
            ("//server/share/a", ["/server/share", "a"], [r"\\server\share\", "a"]),
            ("//server/share/../a/b", ["/server/a", "b"], [r"\\server\share\a", "b"]),
            ("/", ["/", "/"], [r"\", r"\"]),
            ("", [".", "."], [".", "."]),
        ] {
            assert_eq!([Unix.directory_name(path), Unix.base_name(path)], on_unix, "{path}");
            assert_eq!([Windows.directory_name(path), Windows.base_name(path)], on_windows, "{path}");
        }
    }

    #[test]
    fn an_absolute_path_keeps_its_drive_or_share() {
        assert_eq!(Windows.starting_at("//server/share/live", "../../data"), "//server/share/data");
        assert_eq!(Windows.starting_at("D:/live", "/data"), "D:/data");
        assert_eq!(Unix.starting_at("/", "data"), "/data");
    }
}
