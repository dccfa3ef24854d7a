//! Previews as code actions, whose command writes a file and has the editor open it.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};
use std::{fs, io};

use serde::{Deserialize, Serialize};
use tempfile::TempDir;
use tfeach_eval::Cancel;
use tfeach_eval::paths::{FileKind, name_of, path_of};
use tfeach_ide::impact::Page;
use tfeach_ide::{InstanceTree, Rendering};
use tfeach_syntax::Span;
use tower_lsp_server::Client;
use tower_lsp_server::jsonrpc::{Error, Result};
use tower_lsp_server::ls_types::*;

use super::code_actions::is_wanted;
use super::projects::Project;
use super::request::failure;
use super::snapshot::{Snapshot, View};

pub const OPEN: &str = "tfeach.preview";
pub const SHOW_IMPACT: &str = "tfeach.showImpact";
pub const KIND: CodeActionKind = CodeActionKind::new("source.preview");
/// The most actions of each sort in one menu.
const MOST_ACTIONS: usize = 8;

/// The argument of the command.
#[derive(Serialize, Deserialize)]
#[serde(tag = "of", rename_all = "camelCase")]
pub enum Preview {
    Template {
        uri: Uri,
        id: String,
        /// For an editor that shows the text in a tab of its own.
        #[serde(default)]
        label: String,
    },
    /// Each rendering of the template at a place.
    Renderings(Location),
    Instances {
        uri: Uri,
        root: Uri,
        environment: String,
    },
}

pub struct Document {
    name: String,
    text: String,
}

pub fn actions(view: View, place: Span, params: &CodeActionParams, cancel: &Cancel) -> Vec<CodeAction> {
    // Editors also ask by themselves, to light a bulb or to run actions on save. Neither is the place for a preview.
    if !is_wanted(&KIND, params) || params.context.trigger_kind == Some(CodeActionTriggerKind::AUTOMATIC) {
        return Vec::new();
    }
    let uri = &params.text_document.uri;
    let renderings = tfeach_ide::renderings(view.analysis, place, cancel);
    let template = |Rendering { template, id, label }: &Rendering| {
        let preview =
            Preview::Template { uri: view.snapshot.uri(&path_of(*template))?, id: id.clone(), label: label.clone() };
        Some((format!("Preview the template for {label}"), preview))
    };
    let mut offers: Vec<(String, Preview)> = renderings.iter().take(MOST_ACTIONS).filter_map(template).collect();
    if renderings.len() > MOST_ACTIONS {
        let preview = Preview::Renderings(Location::new(uri.clone(), params.range));
        offers.push((format!("Preview the template for {} instances at once", renderings.len()), preview));
    }
    let tree = |InstanceTree { root, environment, label, .. }| {
        let preview = Preview::Instances {
            uri: uri.clone(),
            root: view.snapshot.uri(&path_of(root))?,
            environment: environment.into(),
        };
        Some((format!("Preview the module's instances{}{label}", if label.is_empty() { "" } else { " in " }), preview))
    };
    if tfeach_ide::is_at_instances(view.analysis, place) {
        offers.extend(
            tfeach_ide::instance_trees(view.analysis, place.file, MOST_ACTIONS, cancel).into_iter().filter_map(tree),
        );
    }
    let command = |(title, preview): (String, Preview)| {
        Command::new(title, OPEN.into(), serde_json::to_value(preview).ok().map(|it| vec![it]))
    };
    let mut commands: Vec<Command> = offers.into_iter().map(command).collect();
    if view.impact.at_hand(view.analysis, cancel).is_some_and(|it| it.report.shown().next().is_some()) {
        commands.push(Command::new(
            "Show the impact of the edits since the last commit".into(),
            SHOW_IMPACT.into(),
            None,
        ));
    }
    let action = |command: Command| CodeAction {
        title: command.title.clone(),
        command: Some(command),
        kind: Some(KIND),
        ..CodeAction::default()
    };
    commands.into_iter().map(action).collect()
}

/// What the edits since the last commit do, in each project.
pub fn impact(snapshot: &Snapshot, cancel: &Cancel) -> Document {
    let report = |project: &Project| {
        let (analysis, root) = (&project.analysis, project.root());
        let text = match project.impact.compare(analysis, cancel) {
            Ok(it) => Page::of(&[(&it.base, analysis, &it.report)], root).text(),
            Err(error) => format!("The impact is not known: {error:#}.\n"),
        };
        if snapshot.projects.len() == 1 { text } else { format!("==> {} <==\n{text}\n", root.display()) }
    };
    let mut text: String = snapshot.projects.iter().map(report).collect();
    if text.is_empty() {
        text = "No Terraform folder or file is open.\n".into();
    }
    Document { name: "impact.txt".into(), text }
}

pub fn document(snapshot: &Snapshot, argument: Option<serde_json::Value>, cancel: &Cancel) -> Result<Document> {
    let preview =
        serde_json::from_value(argument.unwrap_or_default()).map_err(|it| Error::invalid_params(it.to_string()))?;
    write(snapshot, preview, cancel).ok_or_else(|| failure("There is nothing to preview here any more.".into()))
}

fn write(snapshot: &Snapshot, preview: Preview, cancel: &Cancel) -> Option<Document> {
    match preview {
        Preview::Template { uri, id, .. } => {
            let (view, file) = snapshot.find(&uri)?;
            Some(Document {
                name: rendered_name(&path_of(file)),
                text: tfeach_ide::render(view.analysis, file, &id, cancel)?,
            })
        }
        Preview::Renderings(Location { uri, range }) => {
            let (view, file) = snapshot.find(&uri)?;
            let section = |it: &Rendering| {
                Some(format!(
                    "==> {} <==\n{}\n",
                    it.label,
                    tfeach_ide::render(view.analysis, it.template, &it.id, cancel)?
                ))
            };
            let text = tfeach_ide::renderings(view.analysis, view.span(file, range)?, cancel)
                .iter()
                .filter_map(section)
                .collect();
            Some(Document { name: "renderings.txt".into(), text })
        }
        Preview::Instances { uri, root, environment } => {
            let ((view, file), (_, root)) = snapshot.find(&uri).zip(snapshot.find(&root))?;
            let text = tfeach_ide::instances_of(view.analysis, file, root, &environment, cancel)?.text();
            Some(Document { name: "instances.txt".into(), text })
        }
    }
}

/// `app.yaml` for `app.yaml.tftpl`, so that the editor highlights it, but no name that the server would analyse.
fn rendered_name(template: &Path) -> String {
    let name = name_of(template);
    let name = [".tftpl", ".tpl", ".tmpl"].iter().find_map(|ending| name.strip_suffix(ending)).unwrap_or(name);
    if name.contains('.') && !name.ends_with('.') && FileKind::of_name(name).is_none() {
        name.into()
    } else {
        format!("{name}.txt")
    }
}

/// A directory that only the user can enter. It is made when first needed, and removed when this is dropped.
#[derive(Default)]
pub struct Shelf(Mutex<Option<(TempDir, usize)>>);

impl Shelf {
    /// Stores the document and asks the editor to open it, without waiting for the answer.
    pub fn show(&self, document: &Document, client: Client, can_show: bool) -> Result<Uri> {
        let path = self.store(document).map_err(|error| failure(format!("The preview cannot be written: {error}")))?;
        let uri = Uri::from_file_path(&path).ok_or_else(Error::internal_error)?;
        // Neovim and Helix open a split for a document that is not to take the focus.
        let params = ShowDocumentParams { uri: uri.clone(), external: None, take_focus: Some(false), selection: None };
        tokio::spawn(async move {
            if !can_show || client.show_document(params).await != Ok(true) {
                client.show_message(MessageType::INFO, format!("The preview is in {}", path.display())).await;
            }
        });
        Ok(uri)
    }

    pub fn clear(&self) {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).take();
    }

    fn store(&self, document: &Document) -> io::Result<PathBuf> {
        let mut state = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let (directory, stored) = match &mut *state {
            Some(made) => made,
            empty => empty.insert((private_directory()?, 0)),
        };
        // Each gets a new path, since an editor would show its old buffer of a path that it knows.
        *stored += 1;
        let folder = directory.path().join(stored.to_string());
        fs::create_dir(&folder)?;
        let path = folder.join(&document.name);
        fs::write(&path, &document.text).map(|()| path)
    }
}

fn private_directory() -> io::Result<TempDir> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
    builder.prefix("tfeach-").tempdir()
}
