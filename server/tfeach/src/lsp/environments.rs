//! Choosing the active environment.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value, json};
use tfeach_check::describe;
use tfeach_eval::Inputs;
use tower_lsp_server::Client;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::{MessageActionItem, MessageType};

use super::request;
use super::session::Session;
use super::snapshot::Snapshot;

pub const SELECT: &str = "tfeach.selectEnvironment";
const ALL: &str = "All environments";

/// Sorted, and not only the active one.
pub fn names(snapshot: &Snapshot) -> Vec<String> {
    let of_projects = snapshot.projects.iter().flat_map(|project| match project.analysis.inputs().environment {
        Some(_) => project.analysis.with_inputs(Inputs::default()).layout().environments(),
        None => project.analysis.layout().environments(),
    });
    of_projects.map(String::from).collect::<BTreeSet<_>>().into_iter().collect()
}

/// The argument is a name, or empty for all. Without one, the user is asked.
pub async fn select(session: Arc<Session>, client: Client, argument: Option<Value>) -> Result<()> {
    let snapshot = session.snapshot();
    let names = request::run(move |_| names(&snapshot)).await?;
    match argument {
        Some(Value::String(name)) if !name.is_empty() && !names.contains(&name) => {
            let known = if names.is_empty() { "none".into() } else { describe::names(&names, 20) };
            return Err(Error::invalid_params(format!("There is no environment `{name}`. The workspace has {known}.")));
        }
        Some(name @ (Value::String(_) | Value::Null)) => drop(session.configure(&json!({ "environment": name }))),
        Some(_) => return Err(Error::invalid_params("The argument must be the name of an environment.")),
        None => drop(tokio::spawn(ask(session, client, names))),
    }
    Ok(())
}

async fn ask(session: Arc<Session>, client: Client, names: Vec<String>) {
    let titles = std::iter::once(ALL.into()).chain(names.iter().cloned());
    let choices = titles.map(|title| MessageActionItem { title, properties: Default::default() }).collect();
    match client.show_message_request(MessageType::INFO, "Which environment should tfeach show?", Some(choices)).await {
        Ok(Some(choice)) => {
            drop(session.configure(&json!({ "environment": names.iter().find(|it| **it == choice.title) })))
        }
        Ok(None) => {}
        Err(_) => {
            let message = format!("Give `{SELECT}` one of these names, or \"\" for all: {}.", names.join(", "));
            client.show_message(MessageType::INFO, message).await;
        }
    }
}
