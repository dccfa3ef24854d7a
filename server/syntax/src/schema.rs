//! What JSON syntax leaves unsaid: which properties are blocks, and how each string is read.

/// The kinds of body that differ in that.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Scope {
    File,
    /// A whole `.tfvars.json`, or a block whose arguments are all fixed text.
    Literals,
    /// A block whose arguments are all templates.
    Templates,
    Terraform,
    RequiredProviders,
    Cloud,
    Variable,
    Output,
    Module,
    Provider,
    Resource,
    Lifecycle,
    ActionTrigger,
    Provisioner,
    Dynamic,
    /// A block that a provider defines.
    Content,
    Check,
    Addresses,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reading {
    Template,
    Literal,
    /// Native syntax with no `${…}` around it, as in `"type": "list(string)"`.
    Expression,
    /// An entry of `required_providers`: fixed text, but for its `configuration_aliases`.
    Requirement,
}

pub(crate) fn is_top_level_block(name: &str) -> bool {
    Scope::File.block(name).is_some()
}

impl Scope {
    /// Whether a provider may define blocks here, under names that only it knows.
    pub fn has_provider_blocks(self) -> bool {
        matches!(self, Scope::Resource | Scope::Provider | Scope::Content)
    }

    /// If `name` is a block here, its number of labels and the scope of its body.
    pub fn block(self, name: &str) -> Option<(usize, Scope)> {
        use Scope::*;
        Some(match (self, name) {
            (File, "resource" | "data" | "ephemeral" | "action") => (2, Resource),
            (File, "variable") => (1, Variable),
            (File, "output") => (1, Output),
            (File, "module") => (1, Module),
            (File, "provider") => (1, Provider),
            (File, "check") => (1, Check),
            (File, "locals") => (0, Templates),
            (File, "terraform") => (0, Terraform),
            (File, "moved" | "import" | "removed") => (0, Addresses),
            (Terraform, "required_providers") => (0, RequiredProviders),
            (Terraform, "backend" | "provider_meta") => (1, Literals),
            (Terraform, "cloud") => (0, Cloud),
            (Cloud, "workspaces") => (0, Literals),
            (Resource | Addresses, "lifecycle") => (0, Lifecycle),
            (Resource | Addresses, "provisioner") => (1, Provisioner),
            (Resource | Addresses | Provisioner, "connection") => (0, Templates),
            (Resource | Provider | Provisioner | Content, "dynamic") => (1, Dynamic),
            (Dynamic, "content") => (0, Content),
            (Lifecycle, "action_trigger") => (0, ActionTrigger),
            (Lifecycle | Output, "precondition" | "postcondition") => (0, Templates),
            (Variable, "validation") | (Check, "assert") => (0, Templates),
            (Check, "data") => (2, Resource),
            _ => return None,
        })
    }

    /// How the strings in the argument `name` are read.
    pub fn reading(self, name: &str) -> Reading {
        use Scope::*;
        match (self, name) {
            (Variable | Output, "type")
            | (Resource | Module | Output, "depends_on")
            | (Resource | Addresses, "provider")
            | (Module, "providers")
            | (Dynamic, "iterator")
            | (Provisioner, "when" | "on_failure")
            | (Lifecycle, "ignore_changes" | "replace_triggered_by")
            | (ActionTrigger, "events" | "actions")
            | (Addresses, "from" | "to")
            | (Terraform, "experiments") => Reading::Expression,
            (RequiredProviders, _) => Reading::Requirement,
            (File | Literals | Terraform | Cloud | Variable, _)
            | (Output, "description" | "sensitive" | "ephemeral" | "deprecated")
            | (Module, "source" | "version")
            | (Provider, "alias" | "version") => Reading::Literal,
            _ => Reading::Template,
        }
    }
}
