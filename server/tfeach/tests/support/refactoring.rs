//! The cases in `tests/refactorings`. Each has a command, then files that start with `--- path`, then either
//! `=== changed` with the files that change or `=== refused` with the reason.
//!
//! The command is what follows `tfeach refactor`, or `rename FILE AT NEW` for a rename at the first `AT` in the editor.

use serde_json::json;

use super::{Client, Project};

pub struct Case {
    pub name: String,
    command: String,
    pub files: Vec<(String, String)>,
    pub expected: Result<Vec<(String, String)>, String>,
}

fn split_files(text: &str, ending: &str) -> Vec<(String, String)> {
    let mut files: Vec<(String, String)> = Vec::new();
    for line in text.lines() {
        match line.strip_prefix("--- ") {
            Some(name) => files.push((name.into(), String::new())),
            None => files.last_mut().unwrap().1.extend([line, ending]),
        }
    }
    files
}

impl Case {
    /// Every case, with its files' lines ended so.
    pub fn all(ending: &str) -> Vec<Case> {
        let read = |entry: std::io::Result<std::fs::DirEntry>| {
            let path = entry.unwrap().path();
            let text = std::fs::read_to_string(&path).unwrap();
            let (command, rest) = text.split_once('\n').unwrap();
            let (files, outcome) = rest.split_once("=== ").unwrap();
            let expected = match outcome.split_once('\n').unwrap() {
                ("changed", files) => Ok(split_files(files, ending)),
                (_, reason) => Err(reason.trim().into()),
            };
            let name = format!("{} with {ending:?}", path.file_stem().unwrap().display());
            Case { name, command: command.into(), files: split_files(files, ending), expected }
        };
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/refactorings")).unwrap().map(read).collect()
    }

    pub fn project(&self) -> Project {
        Project::new(&self.files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>())
    }

    /// Runs the command. Returns the reason if it is refused.
    pub fn run(&self, project: &Project) -> Result<(), String> {
        let words: Vec<&str> = self.command.split(' ').collect();
        if let ["rename", file, at, new] = words[..] {
            return rename(project, file, at, new);
        }
        let output = project.run(&[&["refactor"], &words[..]].concat());
        match (output.status, output.stderr.strip_prefix("refused: ")) {
            (0, None) => Ok(()),
            (1, Some(reason)) => Err(reason.trim().into()),
            _ => panic!("{}: {output:?}", self.name),
        }
    }
}

fn rename(project: &Project, file: &str, at: &str, new: &str) -> Result<(), String> {
    let mut client = Client::start(project);
    client.open(file);
    let position = client.range_of(file, at)["start"].take();
    let params = json!({ "textDocument": { "uri": project.uri(file) }, "position": position, "newName": new });
    let id = client.ask("textDocument/rename", params);
    let reply = client.reply_to(id);
    if let Some(reason) = reply["error"]["message"].as_str() {
        return Err(reason.trim_start_matches("Refused: ").into());
    }
    client.apply(&reply["result"]);
    client.save_all();
    Ok(())
}
