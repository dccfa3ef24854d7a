//! An editor's side of the protocol. It never sleeps: it reads messages until what it waits for is true.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdin};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};

use serde_json::{Value, json};
use tower_lsp_server::ls_types::Uri;

use super::editing::Buffer;
use super::{DEADLINE, Project};

pub struct Client<'a> {
    pub(super) project: &'a Project,
    /// By URI.
    pub(super) buffers: HashMap<String, Buffer>,
    /// Every message from the server so far.
    pub received: Vec<Value>,
    /// The capabilities that the server answered `initialize` with.
    pub offered: Value,
    /// Whether requests from the server get a reply.
    pub replies: bool,
    server: Child,
    input: Option<ChildStdin>,
    output: Receiver<Value>,
    last_id: u64,
}

pub fn rules(diagnostics: &[Value]) -> Vec<&str> {
    diagnostics.iter().map(|diagnostic| diagnostic["code"].as_str().unwrap()).collect()
}

impl<'a> Client<'a> {
    /// An editor with only the commonest capabilities and the project as its folder.
    pub fn start(project: &'a Project) -> Client<'a> {
        Client::start_with(project, json!({}))
    }

    /// `overrides` replace parameters of `initialize`.
    pub fn start_with(project: &'a Project, overrides: Value) -> Client<'a> {
        let mut client = Client::spawn(project);
        let actions =
            json!({ "isPreferredSupport": true, "codeActionLiteralSupport": { "codeActionKind": { "valueSet": [] } } });
        let documents = json!({ "codeAction": actions, "publishDiagnostics": { "relatedInformation": true }, "rename": { "prepareSupport": true },
"completion": { "completionItemKind": { "valueSet": [20] } } });
        let capabilities = json!({ "textDocument": documents, "window": { "showDocument": { "support": true } } });
        let mut params = json!({ "capabilities": capabilities, "workspaceFolders": [project.folder("")] });
        params.as_object_mut().unwrap().extend(overrides.as_object().unwrap().clone());
        client.offered = client.request("initialize", params)["capabilities"].take();
        client.notify("initialized", json!({}));
        client
    }

    pub fn spawn(project: &'a Project) -> Client<'a> {
        let mut server = project.command(&["server", "--stdio"]).spawn().unwrap();
        let mut stdout = BufReader::new(server.stdout.take().unwrap());
        let (sender, output) = channel();
        std::thread::spawn(move || std::iter::from_fn(|| read_message(&mut stdout)).try_for_each(|it| sender.send(it)));
        let (buffers, received, offered, input) = (HashMap::new(), Vec::new(), Value::Null, server.stdin.take());
        Client { project, buffers, received, offered, replies: true, server, input, output, last_id: 0 }
    }

    pub fn send(&mut self, mut message: Value) {
        message["jsonrpc"] = json!("2.0");
        message.as_object_mut().unwrap().retain(|key, value| key != "params" || !value.is_null());
        let body = message.to_string();
        let frame = format!("Content-Length: {}\r\n\r\n{body}", body.len());
        self.input.as_mut().unwrap().write_all(frame.as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.send(json!({ "method": method, "params": params }));
    }

    /// Sends a request without waiting, and returns its id.
    pub fn ask(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.send(json!({ "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    /// The whole reply, which may be an error.
    pub fn reply_to(&mut self, id: u64) -> Value {
        self.wait_for_message(|message| message["id"] == id && message.get("method").is_none())
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.ask(method, params);
        let reply = self.reply_to(id);
        reply.get("result").unwrap_or_else(|| panic!("`{method}` failed: {reply}")).clone()
    }

    #[track_caller]
    pub fn wait_until<T>(&mut self, found: impl Fn(&Client) -> Option<T>) -> T {
        loop {
            if let Some(found) = found(self) {
                return found;
            }
            let Ok(message) = self.output.recv_timeout(DEADLINE) else {
                panic!("it never came; the last messages were {:#?}", self.received.rchunks(6).next());
            };
            if let (Some(id), Some(_), true) = (message.get("id"), message.get("method"), self.replies) {
                self.send(json!({ "id": id, "result": null }));
            }
            self.received.push(message);
        }
    }

    #[track_caller]
    pub fn wait_for_message(&mut self, is_it: impl Fn(&Value) -> bool) -> Value {
        self.wait_until(|client| client.received.iter().rfind(|message| is_it(message)).cloned())
    }

    /// What has been published for a file, the latest first.
    pub fn published(&self, name: &str) -> impl Iterator<Item = &Value> {
        let uri = self.project.uri(name);
        let all = self.received.iter().rev().filter(|message| message["method"] == "textDocument/publishDiagnostics");
        all.map(|message| &message["params"]).filter(move |params| params["uri"] == uri)
    }

    /// Waits until the diagnostics on show are for the file's current version, and are as wanted.
    #[track_caller]
    pub fn wait_for_diagnostics(&mut self, name: &str, are_wanted: impl Fn(&[Value]) -> bool) -> Vec<Value> {
        let version = json!(self.buffers.get(&self.project.uri(name)).map(|buffer| buffer.version));
        self.wait_until(|client| {
            let latest = client.published(name).next().filter(|params| params["version"] == version)?;
            latest["diagnostics"].as_array().filter(|diagnostics| are_wanted(diagnostics)).cloned()
        })
    }

    /// Waits until a file shows findings of exactly these rules.
    #[track_caller]
    pub fn expect(&mut self, name: &str, expected: &[&str]) -> Vec<Value> {
        self.wait_for_diagnostics(name, |diagnostics| rules(diagnostics) == expected)
    }

    pub fn code_actions(&mut self, name: &str, range: &Value, context: Value) -> Vec<Value> {
        let params = json!({ "textDocument": { "uri": self.project.uri(name) }, "range": range, "context": context });
        self.request("textDocument/codeAction", params).as_array().cloned().unwrap_or_default()
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }

    /// Waits for the server to end by itself.
    pub fn exit_status(&mut self) -> i32 {
        loop {
            match self.output.recv_timeout(DEADLINE) {
                Ok(message) => self.received.push(message),
                Err(RecvTimeoutError::Timeout) => panic!("the server did not exit"),
                Err(RecvTimeoutError::Disconnected) => return self.server.wait().unwrap().code().unwrap(),
            }
        }
    }
}

impl Drop for Client<'_> {
    fn drop(&mut self) {
        let _ = self.server.kill();
        let _ = self.server.wait();
    }
}

impl Project {
    pub fn uri(&self, name: &str) -> String {
        Uri::from_file_path(self.path(name)).unwrap().as_str().into()
    }

    pub fn folder(&self, name: &str) -> Value {
        json!({ "uri": self.uri(name), "name": name })
    }
}

fn read_message(reader: &mut impl BufRead) -> Option<Value> {
    let headers: Vec<String> = reader.lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let mut body = vec![0; headers.iter().find_map(|line| line.strip_prefix("Content-Length: ")?.parse().ok())?];
    reader.read_exact(&mut body).ok()?;
    Some(serde_json::from_slice(&body).unwrap())
}
