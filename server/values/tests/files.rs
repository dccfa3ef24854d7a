//! The file functions, the results that tfeach leaves unknown, and the functions that only OpenTofu has.

use std::cell::RefCell;
use std::sync::Arc;

use tfeach_syntax::{Span, Str};
use tfeach_values::functions::{self, CallProblem, Environment, FileError, Outcome};
use tfeach_values::{Cause, Marks, Reason, Type, Value, show};

const FILES: [&str; 6] = ["d/.hidden.txt", "d/[x].txt", "d/a.txt", "d/b.yml", "d/sub/c.txt", "d/sub/deep/é.txt"];

/// Each file holds its own path.
#[derive(Default)]
struct Disk {
    listings: RefCell<Vec<(String, usize)>>,
}

impl Environment for Disk {
    fn read_text(&self, path: &str) -> Result<Value, FileError> {
        self.read_bytes(path).map(|_| Value::string(path))
    }

    fn read_bytes(&self, path: &str) -> Result<Arc<[u8]>, FileError> {
        match path {
            "d" => Err(FileError::Directory),
            _ if FILES.contains(&path) => Ok(path.as_bytes().into()),
            _ => Err(FileError::Missing),
        }
    }

    fn files_below(&self, directory: &str, max_depth: usize) -> Result<Arc<[Str]>, FileError> {
        self.listings.borrow_mut().push((directory.to_owned(), max_depth));
        let below = FILES.iter().filter_map(|path| path.strip_prefix(directory)?.strip_prefix('/'));
        let found: Vec<Str> = below.filter(|path| path.split('/').count() <= max_depth).map(Str::from).collect();
        if found.is_empty() { Err(FileError::Missing) } else { Ok(found.into()) }
    }

    fn working_directory(&self) -> Result<Str, Arc<Cause>> {
        Err(Cause::new(Reason::Invocation, "path.cwd", Span::NONE))
    }
}

impl Disk {
    fn call(&self, name: &str, args: &[&str]) -> Outcome {
        let args: Vec<Value> = args.iter().map(|&arg| Value::string(arg)).collect();
        functions::lookup(name).unwrap().call(&args, Span::NONE, self)
    }
}

fn answer(name: &str, args: &[&str]) -> String {
    Disk::default().call(name, args).map_or("error".into(), |it| show::json(&it).unwrap_or(show::brief(&it)))
}

#[test]
fn globs_match_as_in_terraform() {
    for (path, pattern, wanted) in [
        ("d", "*.txt", r#"[".hidden.txt","[x].txt","a.txt"]"#),
        ("./d/", "**/?.txt", r#"["a.txt","sub/c.txt","sub/deep/é.txt"]"#),
        ("d", "**/**/*", r#"["sub/c.txt","sub/deep/é.txt"]"#),
        ("d", "sub/**", r#"["sub/c.txt","sub/deep/é.txt"]"#),
        ("d", "sub**", "[]"),
        ("d", "{a,b}.*", r#"["a.txt","b.yml"]"#),
        ("d", "*.{yaml,yml}", r#"["b.yml"]"#),
        ("d", "{a*,b}.yml", r#"["b.yml"]"#),
        ("d", "*.{txx,y*l}", r#"["b.yml"]"#),
        ("d", "[!a].*", r#"["a.txt"]"#),
        ("d", "[^a].*", r#"["b.yml"]"#),
        ("d", r"\[x].txt", r#"["[x].txt"]"#),
        ("d/sub", "../*.yml", r#"["../b.yml"]"#),
        ("", "d/b.yml", r#"["d/b.yml"]"#),
        ("missing", "*", "[]"),
        ("d", "{a.txt,sub/*}", "(unseen)"),
    ] {
        assert_eq!(answer("fileset", &[path, pattern]), wanted, "{path} {pattern}");
    }
}

#[test]
fn a_glob_lists_no_more_than_it_needs() {
    let disk = Disk::default();
    disk.call("fileset", &[".", "d/sub/*/*.txt"]).unwrap();
    assert_eq!(*disk.listings.borrow(), [("d/sub".to_owned(), 2)]);
}

#[test]
fn files_are_read() {
    assert_eq!(answer("file", &["d/a.txt"]), r#""d/a.txt""#);
    assert_eq!(answer("filebase64", &["d/a.txt"]), answer("base64encode", &["d/a.txt"]));
    for hash in ["md5", "sha1", "sha256", "sha512", "base64sha256", "base64sha512"] {
        assert_eq!(answer(&format!("file{hash}"), &["d/a.txt"]), answer(hash, &["d/a.txt"]));
    }
    assert_eq!(["d/a.txt", "missing", "d"].map(|path| answer("fileexists", &[path])), ["true", "false", "error"]);
}

#[test]
fn a_missing_file_is_the_cause_unless_its_path_is_secret() {
    for (marks, subject) in [(Marks::empty(), "keys/prod"), (Marks::SENSITIVE, "file()")] {
        let path = Value::string("keys/prod").marked(marks);
        let result = functions::lookup("file").unwrap().call(&[path], Span::NONE, &Disk::default()).unwrap();
        let cause = &result.as_unknown().unwrap().cause;
        assert_eq!((cause.reason, cause.subject.as_str(), result.marks()), (Reason::File, subject, marks));
    }
}

#[test]
fn what_cannot_be_reproduced_is_typed_and_not_null() {
    for (name, args, ty, is_pending) in [
        ("uuid", &[][..], Type::String, true),
        ("timestamp", &[], Type::String, true),
        ("bcrypt", &["a"], Type::String, true),
        ("plantimestamp", &[], Type::String, false),
        ("pathexpand", &["~/a"], Type::String, false),
        ("fileexists", &["~/a"], Type::Bool, false),
        ("abspath", &["a"], Type::String, false),
        ("base64gzip", &["a"], Type::String, false),
        ("textencodebase64", &["a", "Shift_JIS"], Type::String, false),
        ("regexall", &[r"\x{d800}", "a"], Type::list_of_strings(), false),
    ] {
        let result = Disk::default().call(name, args).unwrap();
        let unknown = result.as_unknown().unwrap();
        assert_eq!((&unknown.ty, unknown.not_null, unknown.is_pending()), (&ty, true, is_pending), "{name}");
    }
}

#[test]
fn huge_results_are_refused() {
    let long = "a".repeat(20_000);
    for (name, args) in [
        ("format", &["%999999999s", "a"][..]),
        ("format", &["%.99999999999999999999f", "1"]),
        ("indent", &["999999999999", "a\nb"]),
        ("replace", &[&long, "a", &long]),
        ("replace", &[&long, "/a/", &long]),
    ] {
        assert!(matches!(Disk::default().call(name, args).unwrap_err().problem, CallProblem::Limit(_)), "{name}");
    }
}

#[test]
fn the_functions_of_opentofu_agree_with_it() {
    for (name, args, wanted) in [
        ("cidrcontains", &["10.0.0.0/8", "10.1.0.0/16"][..], "true"),
        ("cidrcontains", &["10.0.0.0/8", "10.0.0.0/7"], "false"),
        ("cidrcontains", &["10.0.0.0/8", "010.0.0.1"], "true"),
        ("cidrcontains", &["10.0.0.0/8", "::1"], "error"),
        ("urldecode", &["a+b%20%c3%a9"], r#""a b é""#),
        ("urldecode", &["%zz"], "error"),
        ("base64gunzip", &["H4sIAAAAAAAA/zq8kgsAAAD//wEAAP//tR+48wMAAAA="], r#""é\n""#),
        ("base64gunzip", &["YQ=="], "error"),
        ("base64gunzip", &[""], "error"),
    ] {
        assert!(functions::lookup(name).unwrap().only_in_opentofu);
        assert_eq!(answer(name, args), wanted, "{name} {args:?}");
    }
}
