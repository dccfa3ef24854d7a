use tfeach_eval::module::generated_kind;
use tfeach_eval::providers::{Nesting, RELEASES};
use tfeach_syntax::{Ident, is_identifier};

use crate::prelude::*;
use crate::rules::support::language::{PROVIDER_NAMES, is_provider_name, unless_opentofu};

rule! {
    /// A block has the wrong labels, is there twice, or overrides something that is not declared.
    ///
    /// A name starts with a letter or `_`, and has only letters, digits, `_` and `-`. A module has at most one `backend` or
    /// `cloud` block, one `required_providers`, and one configuration for each provider and alias.
    ///
    /// ```diff fails
    /// -resource "terraform_data" {}
    /// +resource "terraform_data" "marker" {}
    /// ```
    "invalid-block",
    Block(|nested| of_labels(nested).or_else(|| of_name(nested))),
    Module(of_repeats),
    Module(of_overrides),
    Module(of_backends),
}

/// Those that releases before 1.3 had too.
const BACKENDS: [&str; 20] = [
    "artifactory",
    "atlas",
    "azure",
    "azurerm",
    "consul",
    "cos",
    "etcd",
    "etcdv3",
    "gcs",
    "http",
    "inmem",
    "kubernetes",
    "local",
    "manta",
    "oci",
    "oss",
    "pg",
    "remote",
    "s3",
    "swift",
];

fn of_labels(nested: &Nested) -> Option<Finding> {
    let (block, kind) = (nested.block, nested.kind());
    let labels: &[&str] = match (nested.language, nested.parent) {
        (Some(language), _) => language.labels,
        (None, Some(parent)) if parent.kind() == "dynamic" && kind == "content" => &[],
        (None, Some(parent))
            if kind != "dynamic" && parent.schema?.block(generated_kind(block))?.nesting != Nesting::Map =>
        {
            &[]
        }
        _ => return None,
    };
    let wanted = match labels {
        _ if labels.len() == block.labels.len() => return None,
        [] => "no label".into(),
        _ => format!("{}: its {}", describe::counted(labels.len(), "label", "labels"), labels.join(" and its ")),
    };
    let finding = Finding::error(&RULE, block.header(), message!("this `{kind}` block takes {wanted}"));
    Some(if nested.language.is_some() { finding } else { nested.if_read(finding) })
}

fn of_name(nested: &Nested) -> Option<Finding> {
    let kind = nested.language?.name;
    let label = nested.block.labels.iter().find(|it| !is_identifier(&it.name)).or(nested.block.labels.last())?;
    let name = label.name.as_str();
    let problem = match kind {
        // Releases before 0.15 had more, as plugins.
        "provisioner" if matches!(name, "file" | "local-exec" | "remote-exec") => return None,
        "provisioner" if nested.module.is_for_before((0, 15)) => return None,
        "provisioner" => {
            let finding =
                Finding::warning(&RULE, label.span, message!("Terraform has no provisioner `{}`", name.escape_debug()));
            return Some(finding.suggesting(nearest(name, ["file", "local-exec", "remote-exec"])));
        }
        "backend" | "state_store" | "provider_meta" => return None,
        _ if !is_identifier(name) => "a name starts with a letter or `_`, and has only letters, digits, `_` and `-`",
        "variable"
            if matches!(
                name,
                "source" | "version" | "provider" | "providers" | "depends_on" | "lifecycle" | "locals"
            ) =>
        {
            "a `module` block has a use of its own for it"
        }
        "provider" if nested.module.is_for_before((0, 13)) => return None,
        "provider" if !is_provider_name(name) => PROVIDER_NAMES,
        "provider" => return of_unlisted_provider(nested.module, label),
        _ => return None,
    };
    Some(Finding::error(&RULE, label.span, message!("`{}` cannot name this {kind}: {problem}", name.escape_debug())))
}

fn of_unlisted_provider(module: &Module, label: &Ident) -> Option<Finding> {
    let is_listed = module.requirements.get(&label.name).is_some_and(|it| it.is_listed);
    if is_listed || module.provider_named(&label.name).has_table() {
        return None;
    }
    let meant = nearest(&label.name, RELEASES.iter().map(|it| it.name()))?;
    let finding = Finding::warning(&RULE, label.span, message!("the module requires no provider `{}`", label.name));
    let is_used = module.resources.values().any(|it| it.kind.split('_').next() == Some(&label.name));
    (!is_used).then(|| finding.suggesting(Some(meant)).unless_added_to(module))
}

fn of_repeats(_: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    let mut first: FxHashMap<String, Span> = FxHashMap::default();
    let mut note = |what: String, block: &Block| {
        let earlier = *first.entry(what.clone()).or_insert(block.header());
        if earlier != block.header() {
            let finding = Finding::error(&RULE, block.header(), message!("the module already has {what}"));
            findings.push(finding.related(earlier, "the first is here").unless_added_to(module));
        }
    };
    for block in module.written_blocks().filter(|it| !it.body.damaged && !module.overrides.contains(&it.kind.span.file))
    {
        let name = block.label(0).unwrap_or_default().escape_debug();
        match (block.kind.name.as_str(), block.body.value("alias").map(Expr::as_string)) {
            ("check", _) => note(format!("a check `{name}`"), block),
            ("provider", None) => note(format!("a configuration for `{name}`"), block),
            ("provider", Some(Some(alias))) => {
                note(format!("a configuration `{name}.{}`", alias.escape_debug()), block)
            }
            _ => {}
        }
        for inner in block.body.blocks.iter().filter(|_| block.kind.name == "terraform") {
            match inner.kind.name.as_str() {
                "backend" | "cloud" | "state_store" => note("a place for its state".into(), inner),
                "required_providers" if !module.is_for_before((0, 13)) => note("`required_providers`".into(), inner),
                _ => {}
            }
        }
    }
}

fn of_overrides(_: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    for orphan in module.orphans.iter().filter(|_| !module.may_have_lost_declaration()) {
        let finding = Finding::error(&RULE, *orphan, "this overrides something that no other file declares");
        findings.push(finding.help("Move it to a file whose name does not end in `override`.").unless_added_to(module));
    }
    for block in module.written_blocks().filter(|it| module.overrides.contains(&it.kind.span.file)) {
        let is_fixed = matches!(block.kind.name.as_str(), "moved" | "import" | "removed" | "check");
        let depends_on =
            block.body.attribute("depends_on").filter(|it| !it.value.is_empty_literal() && block.kind.name != "locals");
        if let Some(name) = is_fixed.then_some(&block.kind).or(depends_on.map(|it| &it.name)) {
            findings.push(Finding::error(
                &RULE,
                name.span,
                message!("`{}` cannot stand in an override file", name.name),
            ));
        }
    }
}

/// Terraform reads only the backend of a root, and only the last of several overrides.
fn of_backends(workspace: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    let is_computed = |value: &Expr| value.reads(|_| true) || value.any(|part| part.as_call().is_some());
    let settings = module.written_blocks().filter(|it| it.kind.name == "terraform" && module.overrides.is_empty());
    for backend in settings.flat_map(|it| it.body.blocks_of("backend")) {
        if let Some(label) = backend.labels.first().filter(|it| !BACKENDS.contains(&it.name.as_str())) {
            let finding =
                Finding::warning(&RULE, label.span, message!("there is no backend `{}`", label.name.escape_debug()));
            findings.push(finding.suggesting(nearest(&label.name, BACKENDS)));
        }
        if let Some(argument) = backend.body.attributes.iter().find(|it| is_computed(&it.value)) {
            let finding = Finding::error(
                &RULE,
                argument.value.span,
                "a backend's settings cannot refer to other values, or call functions",
            );
            findings.extend(unless_opentofu(finding, workspace, module));
        }
    }
}
