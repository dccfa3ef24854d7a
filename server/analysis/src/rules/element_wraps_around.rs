use tfeach_eval::{Binder, Event, Frame};
use tfeach_syntax::{Expr, ExprKind, Str};
use tfeach_values::Value;

use super::counted::{counted_list, is_count_index};
use super::data::{mentions, words};
use crate::tree::Surroundings;
use crate::{Finding, describe};

rule! {
    /// `element` starts again at the front of a list that is shorter than the one it is paired with.
    ///
    /// Where `list[index]` would fail, `element` quietly gives a later instance the value of an earlier one. Add the missing
    /// entries, or keep the pairs in one list of objects. Spreading instances over zones, subnets or hosts is what `element`
    /// is for, and does not count.
    ///
    /// ```hcl misleads
    /// locals {
    ///   names  = ["app", "data", "admin"]
    ///   ranges = ["10.0.0.0/24", "10.0.1.0/24"]
    /// }
    ///
    /// resource "terraform_data" "subnet" {
    ///   count = length(local.names)
    ///   input = "${local.names[count.index]} ${element(local.ranges, count.index)}"
    /// }
    /// ```
    ///
    /// ```hcl works
    /// resource "terraform_data" "subnet" {
    ///   for_each = { app = "10.0.0.0/24", data = "10.0.1.0/24", admin = "10.0.2.0/24" }
    ///   input    = "${each.key} ${each.value}"
    /// }
    /// ```
    "element-wraps-around",
    Event(check, [Call("element")]),
}

/// Words for what instances are spread over.
const SHARED: [&str; 26] = [
    "az",
    "zone",
    "region",
    "location",
    "subnet",
    "subnetwork",
    "network",
    "host",
    "node",
    "server",
    "pool",
    "datastore",
    "domain",
    "rack",
    "gateway",
    "table",
    "shard",
    "cluster",
    "color",
    "colour",
    "ad",
    "datacenter",
    "vswitch",
    "day",
    "window",
    "provider",
];
/// Last words for what no two instances can share.
const UNIQUE: [&str; 7] = ["cidr", "range", "block", "prefixes", "ip", "address", "addresses"];

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Called { expr, call, args: [list, index], .. } = event else { return };
    if call.name.name == "element"
        && let (Some(items), Some(index)) = (list.as_items(), index.as_number().and_then(|it| it.to_usize()))
        // The first round past the end speaks for the rest.
        && index == items.len()
        && let [list_code, index_code] = call.args.as_slice()
    {
        findings.extend(report(expr, list_code, index_code, list, frame));
    }
}

fn report(call: &Expr, list_code: &Expr, index_code: &Expr, list: &Value, frame: &Frame) -> Option<Finding> {
    let (workspace, items) = (frame.workspace(), list.as_items()?);
    let source = workspace.source(call.span.file).ok()?;
    let leader = match index_code.as_name().and_then(|name| frame.binding_of(name)).map(|it| it.binder) {
        Some(Binder::For(clause)) if clause.key_variable().map(|it| &it.name) == index_code.as_name() => {
            &clause.collection
        }
        _ if is_count_index(index_code) => counted_list(frame.module().block(frame.item()?), &source)?,
        _ => return None,
    };
    let name = source.slice(list_code.span);
    let around = Surroundings::of(&source, call.span);
    let is_range = |item: &Value| {
        item.as_str().and_then(|it| it.split_once('/')).is_some_and(|it| it.0.parse::<std::net::IpAddr>().is_ok())
    };
    let is_unique = items.iter().all(is_range) || words(name).next_back().is_some_and(|word| mentions(&word, &UNIQUE));
    // Many hosts are numbered in one range, and many rules let everyone in.
    let is_divided = |it: &&Expr| it.as_call_of("cidrhost").or(it.as_call_of("cidrsubnet")).is_some();
    let is_everyone = |item: &Value| item.as_str().is_some_and(|it| it.ends_with("/0"));
    if around.expressions.iter().any(is_divided) || items.iter().all(is_everyone) {
        return None;
    }
    // One value is meant for all, and resources are there to be shared.
    let is_shared = items.len() == 1
        || !list.is_wholly_known()
        || items.iter().all(is_zone)
        || names_given(&around, call).chain([name]).any(|name| mentions(name, &SHARED));
    if is_shared && !is_unique {
        return None;
    }
    let length = frame.peek(leader)?.as_items()?.len();
    let (short, long) = (describe::subject(workspace, list_code), describe::subject(workspace, leader));
    let entries = describe::counted(items.len(), "entry", "entries");
    let message = format!("{short} has {entries} and {long} has {length}, so `element` uses the first entry again");
    let finding = Finding::warning(&RULE, call.span, message)
        .help("Add the missing entries, or keep the pairs in one list of objects.")
        .related(list.origin(), "this is the shorter list")
        .related(leader.span, "this list sets how many there are");
    (length > items.len()).then_some(finding)
}

/// The argument and the object keys that the call's value goes to.
fn names_given<'a>(around: &Surroundings<'a>, call: &Expr) -> impl Iterator<Item = &'a str> {
    let key = |expr: &&'a Expr| match &expr.kind {
        ExprKind::Object(items) => items.iter().find(|it| it.value.span.contains(call.span))?.key.as_string(),
        _ => None,
    };
    around
        .expressions
        .iter()
        .rev()
        .find_map(key)
        .into_iter()
        .chain(around.attribute.map(|it| &it.name.name))
        .map(Str::as_str)
}

/// Such as `eu-west-1a` or `us-central1-b`.
fn is_zone(item: &Value) -> bool {
    let Some(name) = item.as_str().filter(|name| name.matches('-').count() > 1) else { return false };
    matches!(name.as_bytes(), [.., b'0'..=b'9', b'a'..=b'f'] | [.., b'0'..=b'9', b'-', b'a'..=b'f'])
}
