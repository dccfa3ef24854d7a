//! Running the fixtures in `tests/fixtures/refactorings`.
//!
//! The setting `run` is what follows `tfeach refactor`, or `rename FILE AT NEW` for a rename at the first `AT` in the
//! editor.

use serde_json::json;
use tfeach_fixtures::{Files, Fixture};

use super::client::Client;
use super::project::Project;

pub fn project_of(files: &Files) -> Project {
    Project::new(&files.iter().map(|(name, text)| (name.as_str(), text.as_str())).collect::<Vec<_>>())
}

/// Returns the reason if it is refused.
pub fn refactor(fixture: &Fixture, project: &Project) -> Result<(), String> {
    let words: Vec<&str> = fixture.setting("run").unwrap().split(' ').collect();
    if let ["rename", file, at, new] = words[..] {
        return rename(project, file, at, new);
    }
    let output = project.run(&[&["refactor"], &words[..]].concat());
    match (output.status, output.stderr.strip_prefix("refused: ")) {
        (0, None) => Ok(()),
        (1, Some(reason)) => Err(reason.trim().into()),
        _ => panic!("{}: {output:?}", fixture.name),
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
