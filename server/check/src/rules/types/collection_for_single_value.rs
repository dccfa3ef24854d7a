use crate::prelude::*;

rule! {
    /// A whole map, object or list is given to an argument that takes one string, number or bool.
    ///
    /// Usually the block iterates over the outer collection, so that each instance gets a whole inner one. To make an
    /// instance for each inner value, iterate over those: `toset(flatten(…))` gives each distinct value once.
    ///
    /// For a provider that tfeach has no table for, this rests on the argument's name: a few names, such as `name`
    /// and `description`, take a single value in every provider that it knows.
    ///
    /// ```diff fails
    ///  locals {
    ///    hosts = { edge = { networks = { eth0 = "public", eth1 = "mgmt" } } }
    ///  }
    ///
    ///  data "vsphere_network" "all" {
    /// -  for_each = local.hosts
    /// -  name     = each.value.networks
    /// +  for_each = toset(flatten([for host in local.hosts : values(host.networks)]))
    /// +  name     = each.value
    ///  }
    /// ```
    "collection-for-single-value",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Argument { attribute, value, mismatch, .. } = fault else { return None };
    if !mismatch.path.is_empty() || !mismatch.wanted.is_primitive() || !value.kind().is_collection() {
        return None;
    }
    let (workspace, name) = (frame.workspace(), &attribute.name.name);
    let subject = describe::subject(workspace, &attribute.value);
    let message = message!("`{name}` takes one {}, but {subject} is {}", mismatch.wanted, describe::value(value));
    let finding =
        Finding::error(&RULE, attribute.value.span, message).related(value.origin(), "the collection comes from here");
    let reads_each = attribute.value.reads(|name| name == "each");
    Some(match frame.item().and_then(|item| Repeat::of(frame.module().block(item))) {
        Some(Repeat::ForEach(for_each)) if reads_each => {
            let outer = describe::code(workspace, &for_each.value).unwrap_or_else(|| "the outer collection".into());
            let help =
                message!("The block has one instance for each entry of {outer}, not for each value inside an entry.");
            finding
                .help(help.text(" Iterate over the inner values, or pick one of them."))
                .related(for_each.span(), "this is what is iterated")
        }
        _ => finding.help("Pick one element, or give the block a `for_each` over them."),
    })
}
