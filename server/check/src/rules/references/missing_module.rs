use tfeach_eval::module::ModuleCall;

use crate::prelude::*;

rule! {
    /// A module's `source` leads nowhere.
    ///
    /// A local path starts with `./` or `../`, names a folder, and takes no `version`. A missing folder is not reported
    /// if it is outside the workspace or git-ignored, or if `.gitmodules` or a script names it.
    ///
    /// ```diff fails
    ///  module "site" {
    /// -  source = "./modules/sites"
    /// +  source = "./modules/site"
    ///  }
    ///  --- modules/site/main.tf
    ///  resource "terraform_data" "page" {}
    /// ```
    "missing-module",
    Module(check),
}

fn check(workspace: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    findings.extend(module.calls.values().filter_map(|call| of_call(workspace, module, call)));
}

fn of_call(workspace: &Workspace, module: &Module, call: &ModuleCall) -> Option<Finding> {
    let written = call.block.body.value("source").filter(|_| !call.block.body.damaged)?;
    let error =
        |message: Message| Finding::error(&RULE, written.span, message).related(call.block.header(), "in this call");
    let Some(source) = call.source() else {
        return constant(written)
            .is_ok_and(|it| it.as_str().is_none())
            .then(|| error("`source` must be a string".into()));
    };
    let is_folder = |path: &str| workspace.list(workspace.resolve(&module.path.join(path))).is_ok();
    let Some(directory) = call.directory else {
        // A registry address has three parts, and any other remote source has a host or a scheme.
        let is_bare = !source.starts_with('/') && !source.contains(['.', ':', '\\']) && source.split('/').count() < 3;
        let local = is_folder(source).then(|| format!("./{source}"));
        let finding = error("a local `source` must start with `./` or `../`".into()).suggesting(local);
        return is_bare.then_some(finding);
    };
    if workspace.list(directory).err() == Some(ReadError::Missing) {
        let (parent, name) = source.trim_end_matches('/').rsplit_once('/')?;
        let entries = workspace.list(workspace.resolve(&module.path.join(parent))).unwrap_or_default();
        let meant = nearest(name, entries.iter().filter(|it| it.is_directory).map(|it| &it.name));
        let finding = error(message!("there is no folder {}", Message::quoted(source)));
        return Some(finding.suggesting(meant.map(|it| format!("{parent}/{it}"))).unless_made(directory, module));
    }
    let version = call.block.body.attribute("version").filter(|it| !matches!(it.value.kind, ExprKind::Null))?;
    Some(Finding::error(&RULE, version.name.span, "a module with a local `source` cannot have a `version`"))
}
