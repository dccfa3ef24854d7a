//! Requests at a `‸` in a project's files.

use serde_json::{Value, json};

use crate::support::{Client, Project};

pub struct Cursor<'a> {
    pub client: Client<'a>,
    project: &'a Project,
    file: &'a str,
    position: Value,
}

/// Runs a test with LF and UTF-16, then CRLF and UTF-16, then CRLF and UTF-8.
pub fn at_cursor(files: &[(&str, &str)], test: impl Fn(&mut Cursor)) {
    for (line_end, encoding) in [("\n", "utf-16"), ("\r\n", "utf-16"), ("\r\n", "utf-8")] {
        let capabilities = json!({
            "general": { "positionEncodings": [encoding] },
            "textDocument": { "completion": { "completionItem": { "snippetSupport": true } } },
        });
        with_editor(files, line_end, capabilities, &test);
    }
}

pub fn with_editor(files: &[(&str, &str)], line_end: &str, capabilities: Value, test: impl Fn(&mut Cursor)) {
    let project = Project::new(&[]);
    files.iter().for_each(|(name, text)| project.write(name, text.replace('\n', line_end).replace('‸', "")));
    let (file, text) = files.iter().find(|(_, text)| text.contains('‸')).expect("a cursor");
    let mut client = Client::start_with(&project, json!({ "capabilities": capabilities }));
    client.open_with(file, &text.replace('\n', line_end));
    let position = client.range_of(file, "‸")["start"].take();
    client.replace(file, "‸", "");
    test(&mut Cursor { client, project: &project, file, position });
}

impl Cursor<'_> {
    /// The whole reply, which may be an error.
    pub fn ask(&mut self, method: &str, mut params: Value) -> Value {
        params["textDocument"] = json!({ "uri": self.project.uri(self.file) });
        params["position"] = self.position.clone();
        let id = self.client.ask(&format!("textDocument/{method}"), params);
        self.client.reply_to(id)
    }

    pub fn list(&mut self, method: &str, params: Value) -> Vec<Value> {
        let reply = self.ask(method, params);
        let result = reply.get("result").unwrap_or_else(|| panic!("{reply}"));
        result.get("items").unwrap_or(result).as_array().cloned().unwrap_or_default()
    }

    /// Applies edits to the cursor's file, and returns its text.
    pub fn edited(&mut self, edits: Value) -> String {
        self.client.apply(&json!({ "changes": { self.project.uri(self.file): edits } }));
        self.text(self.file)
    }

    /// With LF line ends.
    pub fn text(&self, file: &str) -> String {
        self.client.save_all();
        std::fs::read_to_string(self.project.path(file)).unwrap().replace("\r\n", "\n")
    }

    /// Each location as its file, and its line with `‸` at its start.
    pub fn places(&mut self, method: &str, params: Value) -> Vec<String> {
        let is_utf8 = self.client.offered["positionEncoding"] == "utf-8";
        let show = |cursor: &Cursor, location: &Value| {
            let uri = location["uri"].as_str().map_or(cursor.project.uri(cursor.file), String::from);
            let file = uri.strip_prefix(cursor.project.uri("").trim_end_matches('/')).unwrap().trim_start_matches('/');
            let [line, column] =
                ["line", "character"].map(|it| location["range"]["start"][it].as_u64().unwrap() as usize);
            let mut line = cursor.text(file).lines().nth(line).unwrap().to_string();
            let width = |text: &str| if is_utf8 { text.len() } else { text.encode_utf16().count() };
            let offset = (0..=line.len()).find(|it| line.get(..*it).map(width) == Some(column)).unwrap();
            line.insert(offset, '‸');
            format!("{file}: {}", line.trim())
        };
        self.list(method, params).iter().map(|location| show(self, location)).collect()
    }
}
