//! The edits that only an editor makes: each quick fix by itself, and the renaming of a key.

use serde_json::{Value, json};

use super::repository::Repository;
use crate::support::Client;

/// A title with one of these says that instances may be lost.
const WARNINGS: [&str; 3] = ["(changes addresses)", "(replaces existing instances)", "assuming that the defaults"];

/// Each with its title.
pub fn edits(repository: &Repository) -> Vec<(String, Value)> {
    let (project, main) = (&repository.project, repository.main.as_str());
    let mut client = Client::start(project);
    client.open(main);
    let end = json!({ "line": project.read(main).lines().count(), "character": 0 });
    let whole = json!({ "start": { "line": 0, "character": 0 }, "end": end });
    let actions = client.code_actions(main, &whole, json!({ "diagnostics": [], "only": ["quickfix"] }));
    let mut edits: Vec<(String, Value)> =
        actions.iter().map(|it| (it["title"].to_string(), it["edit"].clone())).collect();
    edits.retain(|(title, _)| !WARNINGS.iter().any(|it| title.contains(it)));
    if project.read(main).contains("site[\"ann\"]") {
        let position = client.range_of(main, "ann\"], null")["start"].take();
        let params = json!({ "textDocument": { "uri": project.uri(main) }, "position": position, "newName": "anne" });
        let id = client.ask("textDocument/rename", params);
        edits.push(("rename".into(), client.reply_to(id)["result"].take()));
    }
    edits.retain(|(_, edit)| edit.is_object());
    edits
}

pub fn apply(repository: &Repository, edit: &Value) {
    let mut client = Client::start(&repository.project);
    client.apply(edit);
    client.save_all();
}
