//! Choosing the active environment.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};
use tfeach_check::{Analysis, describe};
use tfeach_eval::paths::{path_of, relative};
use tfeach_eval::{Cancel, Inputs};
use tfeach_ide::Environment;
use tfeach_syntax::FileId;
use tower_lsp_server::Client;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::{MessageActionItem, MessageType};

use super::request;
use super::session::Session;
use super::snapshot::{Snapshot, View};

pub const SELECT: &str = "tfeach.selectEnvironment";
const ALL: &str = "All environments";

/// Those of all roots, and not only the active one.
pub fn all(snapshot: &Snapshot) -> Vec<Environment> {
    let of_project = |analysis: &Analysis| tfeach_ide::environments(analysis, analysis.workspace().root());
    let of_projects = snapshot.projects.iter().flat_map(|project| match project.analysis.inputs().environment {
        Some(_) => of_project(&project.analysis.with_inputs(Inputs::default())),
        None => of_project(&project.analysis),
    });
    of_projects.collect()
}

pub fn names(all: &[Environment]) -> Vec<String> {
    all.iter().filter_map(|it| it.name.clone()).collect::<BTreeSet<_>>().into_iter().collect()
}

/// Whether the file is evaluated in some root, and none of those has the active environment.
pub fn lacks_active(view: View, file: FileId, cancel: &Cancel) -> bool {
    let Some(active) = &view.analysis.inputs().environment else { return false };
    let trees = tfeach_ide::instance_trees(view.analysis, file, usize::MAX, cancel);
    !trees.is_empty() && trees.iter().all(|tree| tree.environment != *active)
}

/// Tells of an open file whose root does not have the environment that was just chosen.
async fn choose(session: &Arc<Session>, client: &Client, name: Value) {
    drop(session.configure(&json!({ "environment": name })));
    let snapshot = session.snapshot();
    let lacking = request::run(move |cancel| {
        let mut open = snapshot.open.values().filter_map(|document| snapshot.find(&document.uri));
        let (view, file) = open.find(|(view, file)| lacks_active(*view, *file, cancel))?;
        Some(relative(&path_of(file), view.analysis.workspace().root()))
    });
    if let (Ok(Some(file)), Some(name)) = (lacking.await, name.as_str()) {
        let message = format!("The root of {file} has no environment `{name}`, so all of its own are shown.");
        client.show_message(MessageType::INFO, message).await;
    }
}

/// The argument is a name, or empty for all. Without one, the user is asked.
pub async fn select(session: Arc<Session>, client: Client, argument: Option<Value>) -> Result<()> {
    let snapshot = session.snapshot();
    let names = request::run(move |_| names(&all(&snapshot))).await?;
    match argument {
        Some(Value::String(name)) if !name.is_empty() && !names.contains(&name) => {
            let known = if names.is_empty() { "none".into() } else { describe::names(&names, 20) };
            return Err(Error::invalid_params(format!("There is no environment `{name}`. The workspace has {known}.")));
        }
        Some(name @ (Value::String(_) | Value::Null)) => choose(&session, &client, name).await,
        Some(_) => return Err(Error::invalid_params("The argument must be the name of an environment.")),
        None => drop(tokio::spawn(ask(session, client, names))),
    }
    Ok(())
}

async fn ask(session: Arc<Session>, client: Client, names: Vec<String>) {
    let titles = std::iter::once(ALL.into()).chain(names.iter().cloned());
    let choices = titles.map(|title| MessageActionItem { title, properties: Default::default() }).collect();
    match client.show_message_request(MessageType::INFO, "Which environment should tfeach show?", Some(choices)).await {
        Ok(Some(choice)) => choose(&session, &client, json!(names.iter().find(|it| **it == choice.title))).await,
        Ok(None) => {}
        Err(_) => {
            let message = format!("Give `{SELECT}` one of these names, or \"\" for all: {}.", names.join(", "));
            client.show_message(MessageType::INFO, message).await;
        }
    }
}
