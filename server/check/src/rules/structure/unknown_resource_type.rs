use tfeach_eval::module::Resource;
use tfeach_eval::providers::RELEASES;

use crate::prelude::*;

rule! {
    /// A provider has no resource or data source of this type.
    ///
    /// Where a newer version than the [table](providers.md) may be in use, only a slip for a known type is reported.
    ///
    /// ```diff fails
    /// -resource "random_pets" "name" {}
    /// +resource "random_pet" "name" {}
    /// ```
    "unknown-resource-type",
    Module(check),
}

fn check(_: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    let unknown = module.resources.values().filter(|it| module.nearest_schema(it).is_none() && !it.block.body.damaged);
    // Providers are only starting to have ephemeral types.
    findings.extend(unknown.filter(|it| it.mode != Mode::Ephemeral).filter_map(|it| of_resource(module, it)));
}

fn of_resource(module: &Module, resource: &Resource) -> Option<Finding> {
    let (provider, kind, label) = (module.provider(resource), &resource.kind, resource.block.labels.first()?);
    let prefix = kind.split('_').next()?;
    if !provider.has_table() {
        if module.requirements.contains_key(prefix) || resource.block.body.attribute("provider").is_some() {
            return None;
        }
        let near = nearest(prefix, RELEASES.iter().map(|it| it.name()));
        let meant = near.and_then(|it| nearest(kind, module.provider_named(it).type_names(resource.mode)));
        // A type starts with its provider's name, and the few that have no more than that are bundled.
        if meant.is_none() && (prefix != kind || RELEASES.iter().any(|it| it.name() == kind)) {
            return None;
        }
        let message =
            message!("the module requires no provider `{}`, which this type would belong to", prefix.escape_debug());
        return Some(Finding::warning(&RULE, label.span, message).suggesting(meant).unless_added_to(module));
    }
    let (fit, meant) = (Fit::of(module, resource), nearest(kind, provider.type_names(resource.mode)));
    let other_mode = if resource.mode == Mode::Data { Mode::Managed } else { Mode::Data };
    if fit < Fit::Complete && (meant.is_none() || provider.schema(other_mode, kind).is_some()) {
        return None;
    }
    let noun = if resource.mode == Mode::Data { "data source" } else { "resource" };
    let message = message!("the provider `{}` has no {noun} `{}`", provider.source, kind.escape_debug());
    // Providers often add a type that lists what an older one reads singly.
    let may_be_new = fit < Fit::Complete && resource.mode == Mode::Data && kind.strip_suffix('s') == meant.as_deref();
    let finding = Finding::error(&RULE, label.span, message).suggesting(meant);
    Some(if fit == Fit::Exact { finding } else { finding.into_warning().hint_unless(!may_be_new) })
}
