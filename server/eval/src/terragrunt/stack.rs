//! Stacks: units that Terragrunt generates from templates. They are evaluated where they would be, and need not exist.

use std::path::Path;
use std::sync::Arc;

use indexmap::IndexMap;
use path_clean::PathClean;
use tfeach_syntax::{FileId, Span};
use tfeach_values::{Reason, Value};

use super::config::{Config, File, Mode, Session, flag, text, unseen};
use super::unit::{aside, local_folder};
use super::{STACK_FILE, functions};
use crate::paths::{id_of, path_of};
use crate::{Dependencies, Source, Workspace};

pub(super) const VALUES_FILE: &str = "terragrunt.values.hcl";
const GENERATED: &str = ".terragrunt-stack";

pub(crate) struct Stack {
    pub file: FileId,
    /// By the folder that each is generated in.
    pub members: IndexMap<FileId, Member>,
    /// Whether every member's place and template is known.
    pub is_whole: bool,
    pub dependencies: Dependencies,
}

#[derive(Clone)]
pub(crate) struct Member {
    /// The folder and the file of the stack, and the position of the block in that file.
    stack: (Arc<Path>, Arc<Source>, usize),
    is_stack: bool,
    /// Absent if it is remote.
    pub template: Option<FileId>,
    pub(super) copies: Vec<(Arc<Path>, Arc<Path>)>,
}

impl Member {
    pub(super) fn header(&self) -> Span {
        self.stack.1.body().tree.blocks[self.stack.2].header()
    }
}

impl Workspace {
    pub(crate) fn stack(&self, folder: FileId) -> Option<Arc<Stack>> {
        self.stacks.get_or(&folder, || {
            let home = self.member(folder).and_then(|member| member.template).unwrap_or(folder);
            Some(Arc::new(Stack::read(self, folder, self.file_named(home, STACK_FILE)?)))
        })
    }

    /// What a stack generates in this folder.
    pub(crate) fn member(&self, folder: FileId) -> Option<Member> {
        let path = path_of(folder);
        let mut above = path.ancestors().skip(1).take_while(|it| it.starts_with(self.root()));
        above.find_map(|it| self.stack(id_of(it))?.members.get(&folder).cloned())
    }

    /// A remote stack that has not been generated counts as one unit with no module.
    pub(crate) fn is_followed_stack(&self, folder: FileId, member: &Member) -> bool {
        member.is_stack && (member.template.is_some() || self.stack(folder).is_some())
    }

    pub(super) fn file_named(&self, folder: FileId, name: &str) -> Option<FileId> {
        let entries = self.list(folder).ok()?;
        let position = entries.binary_search_by(|entry| entry.name.as_str().cmp(name)).ok()?;
        Some(id_of(&entries[position].path))
    }
}

impl Stack {
    fn read(workspace: &Workspace, folder: FileId, file: FileId) -> Stack {
        let ((members, is_whole), mut dependencies) = aside(workspace, folder, false, |run| {
            let Ok(source) = workspace.source(file) else { return (IndexMap::new(), false) };
            let session = Session::new(run, Mode::Assembly, folder);
            let config = Config::new(&session, path_of(folder), source);
            let blocks = config.own.body().blocks.iter().enumerate();
            let blocks = blocks.filter(|(_, block)| matches!(block.kind.name.as_str(), "unit" | "stack"));
            let members: Vec<_> = blocks.map(|(position, _)| member(&config, position)).collect();
            let is_whole = members.iter().all(|it| it.as_ref().is_some_and(|(_, member)| member.template.is_some()));
            (members.into_iter().flatten().collect(), is_whole && !config.is_incomplete.get())
        });
        dependencies.insert(crate::Dependency::File(file));
        Stack { file, members, is_whole, dependencies }
    }
}

fn member(config: &Config, position: usize) -> Option<(FileId, Member)> {
    let (session, File { folder, source, .. }) = (config.session, &config.own);
    let block = &source.body().tree.blocks[position];
    let places = block.body.attributes.iter().filter(|it| it.name.name != "values");
    let places = Value::object(places.map(|it| (it.name.name.clone(), config.value(&config.own, &it.value))).collect());
    let below = if flag(&places, "no_dot_terragrunt_stack")? { "" } else { GENERATED };
    let path: Arc<Path> = folder.join(below).join(text(&places, "path")?.as_str()).clean().into();
    let local = text(&places, "source").and_then(|it| local_folder(folder, &it));
    let template = local.map(|(_, template)| session.run.workspace().resolve(&template));
    // A stack that holds itself would never end.
    let is_circle = session.copies.iter().any(|(_, outer)| Some(id_of(outer)) == template);
    if is_circle || !path.starts_with(folder) || path == *folder {
        return None;
    }
    let own = template.map(|template| (path.clone(), path_of(template)));
    let copies = own.into_iter().chain(session.copies.iter().cloned()).collect();
    let stack = (folder.clone(), source.clone(), position);
    Some((id_of(&path), Member { stack, is_stack: block.kind.name == "stack", template, copies }))
}

/// What `values` holds for a unit or a stack.
pub(super) fn values(config: &Config) -> Value {
    let (session, folder) = (config.session, &config.own.folder);
    // A stack that is being read cannot be asked for its members.
    let given = if session.folder.starts_with(folder) { given_values(session, folder) } else { None };
    given.unwrap_or_else(|| {
        let file = session.open(&folder.join(VALUES_FILE));
        session.lacks_values.update(|it| it || file.is_err() && *folder == session.folder);
        file.ok().and_then(|it| functions::constants(&it)).unwrap_or_else(hidden_values)
    })
}

/// What a stack gives to its member in this folder. Nothing if there is none.
pub(super) fn given_values<'a>(session: &'a Session<'a>, folder: &Path) -> Option<Value> {
    let (folder, source, position) = session.run.workspace().member(id_of(folder))?.stack;
    let stack = Config::new(session, folder, source);
    let block = &stack.own.body().blocks[position];
    Some(match block.body.value("values") {
        Some(expr) if !block.body.damaged => stack.value(&stack.own, expr),
        _ => hidden_values(),
    })
}

fn hidden_values() -> Value {
    unseen(Reason::Invocation, "values", Span::NONE)
}
