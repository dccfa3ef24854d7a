//! What must hold whatever a state, a Terragrunt file, a test, a lock file, a baseline or git's own files say.
//! The fuzzer in `fuzz/` checks the same.
//!
//! An input is a list of files, each after a line `--- path`, which are laid over one small project.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use tfeach::{Disk, Repository};
use tfeach_check::impact::{Base, Report};
use tfeach_check::{Analysis, Severity};
use tfeach_eval::paths::{id_of, path_of};
use tfeach_eval::{Cancel, Change, Entry, GivenState, Host, Inputs, ReadError, Scope, Workspace};

const PROJECT: &str = include_str!("../../../../../../tests/readers/project.txt");
const STATE: &str = "state.json";
/// Each seed of a state has this as a sensitive value.
const SECRET: &str = "ZQXS3CR3T";

type Files<'a> = BTreeMap<&'a str, &'a [u8]>;

/// Returns whether the input was read without a syntax error or a refusal.
pub fn check(input: &[u8]) -> bool {
    let given = sections(input);
    let mut files = sections(PROJECT.as_bytes());
    files.extend(&given);
    if given.keys().any(|name| name.starts_with(".git/")) {
        check_repository(&files)
    } else {
        check_edit(&files, &given)
    }
}

fn sections(input: &[u8]) -> Files<'_> {
    let starts = (0..input.len()).filter(|&at| input[at..].starts_with(b"--- ") && (at == 0 || input[at - 1] == b'\n'));
    let starts: Vec<usize> = starts.chain([input.len()]).collect();
    let section = |bounds: &[usize]| {
        let section = &input[bounds[0] + 4..bounds[1]];
        let (name, content) = section.split_at(section.iter().position(|byte| *byte == b'\n')?);
        let name = str::from_utf8(name).ok()?;
        let is_plain = name.split('/').all(|it| Path::new(it).components().eq([Component::Normal(it.as_ref())]));
        // The last line end belongs to the next heading, so that a binary file can do without one.
        is_plain.then(|| (name, content[1..].strip_suffix(b"\n").unwrap_or(&content[1..])))
    };
    let mut files: Files = starts.windows(2).filter_map(section).collect();
    let folders: Vec<&Path> = files.keys().flat_map(|name| Path::new(*name).ancestors().skip(1)).collect();
    files.retain(|name, _| !folders.contains(&Path::new(name)));
    files
}

/// A disk that has only a state.
struct StateHost(Vec<u8>);

impl Host for StateHost {
    fn resolve(&self, _: &Path) -> Option<PathBuf> {
        None
    }

    fn read(&self, path: &Path) -> Result<Vec<u8>, ReadError> {
        if path.ends_with(STATE) { Ok(self.0.clone()) } else { Err(ReadError::Missing) }
    }

    fn list(&self, _: &Path) -> Result<Vec<Entry>, ReadError> {
        Err(ReadError::Missing)
    }

    fn discover(&self, _: &Path, _: Scope) -> Vec<PathBuf> {
        Vec::new()
    }
}

/// Typing the second half of a file gives the findings that opening the whole of it gives.
fn check_edit(files: &Files, given: &Files) -> bool {
    let (root, cancel) = (std::path::absolute("/project").unwrap(), Cancel::default());
    let text = |name: &str, bytes: &[u8]| {
        Change::Text(root.join(name).components().collect(), String::from_utf8_lossy(bytes).as_ref().into())
    };
    let state = files.get(STATE).map(|_| GivenState { file: id_of(&root.join(STATE)), environment: None });
    let host = Arc::new(StateHost(files.get(STATE).map_or(Vec::new(), |it| it.to_vec())));
    let all: Vec<Change> = files.iter().map(|(name, bytes)| text(name, bytes)).collect();
    let open = |changes: &[Change]| {
        let (workspace, _) = Workspace::new(host.clone(), &root).changed(changes);
        Analysis::new(workspace, vec![root.clone()], Inputs { state: state.clone(), ..Inputs::default() })
    };
    let whole = open(&all);
    let found = findings(&whole);
    whole.layout().scenarios.iter().for_each(|scenario| drop(tfeach_ide::instances(&whole, scenario)));
    // These can be stale or wrong, so they prove no fault in code that has none.
    if given.keys().all(|name| [STATE, ".terraform.lock.hcl", "tfeach.baseline"].contains(name)) {
        let is_harmless = |it: &(Severity, String)| it.0 < Severity::Error && !it.1.contains(SECRET);
        assert!(found.iter().all(is_harmless), "{found:#?}");
    }
    if let Some(state) = &state {
        Report::of(&Base::state(), &whole, &cancel).expect("nothing cancels it");
        return whole.workspace().state(state.file).is_ok();
    }
    let bytes_in_all: usize = given.values().map(|it| it.len()).sum();
    let Some((name, bytes)) = given.iter().nth(bytes_in_all % given.len().max(1)) else { return false };
    let half = open(&[&all[..], &[text(name, &bytes[..bytes.len() / 2])]].concat());
    findings(&half);
    assert_eq!(findings(&half.changed(&[text(name, bytes)])), found, "after an edit of `{name}`");
    found.iter().all(|it| !it.1.starts_with("syntax-error"))
}

fn findings(analysis: &Analysis) -> Vec<(Severity, String)> {
    let mut described = Vec::new();
    for finding in analysis.check(&Cancel::default()).expect("nothing cancels it") {
        let (span, message) = (finding.span, finding.message.to_string());
        assert!(!message.contains("internal error"), "{message}");
        if let Ok(source) = analysis.workspace().source(span.file) {
            assert!(source.text.get(span.range()).is_some(), "{span:?} is not in its file: {message}");
        }
        let place = (path_of(span.file), span.range());
        described.push((finding.severity, format!("{} {place:?} {message}", finding.rule.name)));
    }
    analysis.gaps(None, &Cancel::default()).expect("nothing cancels it");
    described
}

/// A repository is compared or refused, and its commit brings in no file outside it.
fn check_repository(files: &Files) -> bool {
    let scratch = tempfile::tempdir().unwrap();
    let root = dunce::canonicalize(scratch.path()).unwrap();
    for (name, content) in files {
        let (path, bytes) = match name.strip_prefix(".git/object ").map(str::as_bytes) {
            Some([letter]) => (root.join(object_path(*letter)), loose_object(content)),
            _ => (root.join(name), content.to_vec()),
        };
        // Not every name can be had on every system.
        let _ = std::fs::create_dir_all(path.parent().unwrap()).and_then(|()| std::fs::write(&path, bytes));
    }
    let workspace = Workspace::new(Arc::new(Disk::new(&root, Vec::new())), &root);
    let analysis = Analysis::new(workspace, vec![root.clone()], Inputs::default());
    let Ok(repository) = Repository::open(&root) else { return false };
    let mut compared = 0;
    for commit in [None, Some("base")].into_iter().filter_map(|revision| repository.commit(revision).ok()) {
        let Ok(base) = repository.base(commit, &analysis) else { continue };
        let earlier = base.analysis().expect("a commit has files").workspace();
        let is_inside = |path: &PathBuf| path.starts_with(&root) && path.iter().all(|part| part != "..");
        assert!(earlier.discover(&root).iter().all(is_inside));
        Report::of(&base, &analysis, &Cancel::default()).expect("nothing cancels it");
        compared += 1;
    }
    compared == 2
}

/// An object's id is one letter twenty times over. Nothing checks it, so mutations keep the objects linked.
fn object_path(letter: u8) -> String {
    format!(".git/objects/{letter:02x}/{}", format!("{letter:02x}").repeat(19))
}

/// The first line is the object's kind. An entry of a tree is written `MODE NAME=LETTER`.
fn loose_object(text: &[u8]) -> Vec<u8> {
    let mut lines = text.split_inclusive(|byte| *byte == b'\n');
    let kind = lines.next().unwrap_or_default().trim_ascii();
    let line = |line: &[u8]| match line.trim_ascii_end() {
        [entry @ .., b'=', letter] if kind == b"tree" => [entry, &[0], &[*letter; 20]].concat(),
        _ => line.to_vec(),
    };
    let content: Vec<u8> = lines.flat_map(line).collect();
    miniz_oxide::deflate::compress_to_vec_zlib(
        &[kind, format!(" {}\0", content.len()).as_bytes(), &content].concat(),
        0,
    )
}
