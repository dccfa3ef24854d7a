//! The client's buffers.

use serde_json::{Value, json};
use tower_lsp_server::ls_types::Uri;

use super::Client;

pub struct Buffer {
    pub version: i32,
    text: String,
}

impl Client<'_> {
    /// Opens a file as it is on disk. Like an editor, it leaves out a byte order mark.
    pub fn open(&mut self, name: &str) {
        self.open_from_disk(&self.project.uri(name));
    }

    pub fn open_with(&mut self, name: &str, text: &str) {
        self.open_uri(&self.project.uri(name), text);
    }

    fn open_from_disk(&mut self, uri: &str) {
        self.open_uri(uri, std::fs::read_to_string(path_of(uri)).unwrap().trim_start_matches('\u{feff}'));
    }

    pub fn open_uri(&mut self, uri: &str, text: &str) {
        self.buffers.insert(uri.into(), Buffer { version: 1, text: text.into() });
        let document = json!({ "uri": uri, "languageId": "plaintext", "version": 1, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    pub fn close(&mut self, name: &str) {
        let uri = self.project.uri(name);
        self.buffers.remove(&uri);
        self.notify("textDocument/didClose", json!({ "textDocument": { "uri": uri } }));
    }

    /// Replaces all of a buffer, opening it if need be.
    #[cfg_attr(not(unix), allow(dead_code))]
    pub fn set_text(&mut self, name: &str, text: &str) {
        match self.buffers.get(&self.project.uri(name)).map(|buffer| buffer.text.clone()) {
            Some(old) => self.replace(name, &old, text),
            None => self.open_with(name, text),
        }
    }

    /// Replaces the first `old` in a buffer, and sends only that range.
    pub fn replace(&mut self, name: &str, old: &str, new: &str) {
        let change = json!({ "range": self.range_of(name, old), "text": new });
        self.change(&self.project.uri(name), &[change]);
    }

    /// The range of the first `text` in a buffer, in the encoding that was agreed.
    pub fn range_of(&self, name: &str, text: &str) -> Value {
        let buffer = &self.buffers[&self.project.uri(name)].text;
        let start = buffer.find(text).unwrap_or_else(|| panic!("no `{text}` in {buffer}"));
        json!({ "start": self.position(&buffer[..start]), "end": self.position(&buffer[..start + text.len()]) })
    }

    /// Applies a `WorkspaceEdit` of either form, opening the files that it changes.
    pub fn apply(&mut self, edit: &Value) {
        let plain = edit["changes"].as_object().into_iter().flatten().map(|(uri, edits)| (uri.as_str(), edits));
        let versioned = edit["documentChanges"].as_array().into_iter().flatten();
        for (uri, edits) in plain.chain(versioned.map(|it| (it["textDocument"]["uri"].as_str().unwrap(), &it["edits"])))
        {
            if !self.buffers.contains_key(uri) {
                self.open_from_disk(uri);
            }
            let mut edits = edits.as_array().unwrap().clone();
            edits.sort_by_key(|edit| self.offset(&self.buffers[uri].text, &edit["range"]["start"]));
            let from_last = edits.iter().rev().map(|edit| json!({ "range": edit["range"], "text": edit["newText"] }));
            self.change(uri, &from_last.collect::<Vec<_>>());
        }
    }

    pub fn save_all(&self) {
        self.buffers.iter().for_each(|(uri, buffer)| std::fs::write(path_of(uri), &buffer.text).unwrap());
    }

    fn change(&mut self, uri: &str, changes: &[Value]) {
        let Buffer { version, mut text } = self.buffers.remove(uri).unwrap();
        for change in changes {
            let [start, end] = ["start", "end"].map(|edge| self.offset(&text, &change["range"][edge]));
            text.replace_range(start..end, change["text"].as_str().unwrap());
        }
        self.buffers.insert(uri.into(), Buffer { version: version + 1, text });
        let document = json!({ "uri": uri, "version": version + 1 });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": changes }));
    }

    fn position(&self, before: &str) -> Value {
        let line = before.rsplit('\n').next().unwrap();
        let column = if self.offered["positionEncoding"] == "utf-8" { line.len() } else { line.encode_utf16().count() };
        json!({ "line": before.matches('\n').count(), "character": column })
    }

    fn offset(&self, text: &str, position: &Value) -> usize {
        let lines_before = text.split_inclusive('\n').take(position["line"].as_u64().unwrap() as usize);
        let mut offsets = (lines_before.map(str::len).sum()..=text.len()).filter(|it| text.is_char_boundary(*it));
        offsets.find(|offset| self.position(&text[..*offset]) == *position).expect("a position in the text")
    }
}

fn path_of(uri: &str) -> std::path::PathBuf {
    uri.parse::<Uri>().unwrap().to_file_path().unwrap().into()
}
