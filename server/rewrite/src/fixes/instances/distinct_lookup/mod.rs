mod consumers;

use crate::prelude::*;

fix! {
    /// Gives a block one instance for each distinct value in the collections inside its `for_each`.
    ///
    /// A block that ran over all the old instances in a `dynamic` block gets one instance for each outer entry, and
    /// picks that entry's own. It is not offered where the block reads anything else of the outer entry, or where the
    /// values are secret, since they become keys.
    ///
    /// ```diff
    ///  locals {
    /// -  hosts = { edge = { networks = { eth0 = "public", eth1 = "mgmt" } } }
    /// +  hosts         = { edge = { networks = { eth0 = "public", eth1 = "mgmt" } } }
    /// +  host_networks = toset(flatten([for host in local.hosts : values(host.networks)]))
    ///  }
    ///
    ///  data "vsphere_network" "all" {
    /// -  for_each = local.hosts
    /// -  name     = each.value.networks
    /// +  for_each = local.host_networks
    /// +  name     = each.value
    ///  }
    ///
    ///  resource "vsphere_virtual_machine" "host" {
    /// +  for_each = local.hosts
    /// +
    ///    dynamic "network_interface" {
    /// -    for_each = data.vsphere_network.all
    /// +    for_each = each.value.networks
    ///      content {
    /// -      network_id = network_interface.value.id
    /// +      network_id = data.vsphere_network.all[network_interface.value].id
    ///      }
    ///    }
    ///  }
    /// +
    /// +moved {
    /// +  from = vsphere_virtual_machine.host
    /// +  to   = vsphere_virtual_machine.host["edge"]
    /// +}
    /// ```
    [collection_for_single_value, variable_type, collection_interpolated, wrong_collection, wrong_access, missing_key] => One(propose),
}

const TITLE: &str = "Look up each distinct value once";
/// A longer loop is spread over several lines.
const ONE_LINE: usize = 80;

fn propose(cx: &Context) -> Option<Candidate> {
    let (module, item) = cx.instance_block()?;
    let nest = NestedLoop::of_argument(cx, module, item).filter(|nest| !nest.is_secret)?;
    let places = nest.failing_places();
    // Whatever else the block reads of the outer entry would be lost.
    let is_kept = |used: &Use| {
        !matches!(used.target, Target::Each(_))
            || used.is_in("for_each")
            || places.iter().any(|(place, _)| place.contains(used.expr.span))
    };
    if places.iter().any(|(_, step)| *step != nest.last_step) || !module.references(item).iter().all(is_kept) {
        return None;
    }

    let (entry, mut locals) = (&nest.levels[0], Names::of_locals(module));
    let (mut new_locals, written) = (Vec::new(), write::code(cx.workspace(), nest.outer, Precedence::Conditional));
    let is_reference = nest.outer.root().as_name().is_some() && Precedence::of(nest.outer) == Precedence::Term;
    // The consumers need the outer collection too, so anything longer than a reference gets a name.
    let outer = if is_reference || matches!(&nest.outer.kind, ExprKind::Call(_)) && written.len() <= ONE_LINE / 2 {
        written
    } else {
        let name =
            locals.fresh(&[names::collection_noun(nest.outer).unwrap_or("entries"), &format!("{}_map", entry.value)]);
        new_locals.push((name.clone(), written));
        format!("local.{name}")
    };
    let plural = names::plural(nest.last_step.strip_prefix('.').unwrap_or(&nest.levels[1].value));
    let name = match plural.starts_with(&entry.value) {
        true => locals.fresh(&[&format!("distinct_{plural}")]),
        false => locals.fresh(&[&format!("{}_{plural}", entry.value), &format!("distinct_{plural}")]),
    };
    let values = values_of(&nest, 1, nest.inner_code(&entry.key, &entry.value));
    let all = format!("{} {outer} : {values}", entry.head(nest.inner_reads("key")));
    let gap = if all.len() > ONE_LINE { "\n" } else { "" };
    new_locals.push((name.clone(), format!("toset(flatten([{gap}{all}{gap}]))")));

    let (first, others) = new_locals.split_first()?;
    let code = others.iter().fold(first.1.clone(), |code, (name, value)| format!("{code}\n{name} = {value}"));
    let mut edits = place::add_local(&cx.source, nest.outer.span, &first.0, &code)?;
    edits.push(Edit::replace(nest.outer.span, format!("local.{name}")));
    edits.extend(places.into_iter().map(|(place, _)| Edit::replace(place, "each.value")));
    edits.extend(consumers::rewrite(&nest, &outer)?);
    Some(Candidate::new(TITLE, edits).with_effect(if module.has_state(item) {
        Effect::Addresses
    } else {
        Effect::Values
    }))
}

/// The single values in a collection of this level, in lists that `flatten` makes one of.
fn values_of(nest: &NestedLoop, depth: usize, collection: String) -> String {
    let level = &nest.levels[depth];
    let element = match nest.levels.get(depth + 1) {
        Some(next) => values_of(nest, depth + 1, next.or_empty(level.value.clone())),
        // `for_each` takes only a set of strings.
        None if nest.leaves.iter().any(|leaf| matches!(leaf.kind(), Kind::Number | Kind::Bool)) => {
            format!("tostring({}{})", level.value, nest.last_step)
        }
        None => format!("{}{}", level.value, nest.last_step),
    };
    match level.kind {
        Kind::Mapping if element == level.value => format!("values({collection})"),
        Kind::Sequence | Kind::Set if element == level.value => collection,
        _ => format!("[{} {collection} : {element}]", level.head(false)),
    }
}
