use crate::prelude::*;

rule! {
    /// `element` starts again at the front of a list that is shorter than the one it is paired with.
    ///
    /// Where `list[index]` would fail, `element` quietly gives a later instance the value of an earlier one. Add the missing
    /// entries, or keep the pairs in one list of objects. Spreading instances over zones or hosts is what `element` is for,
/// so this is a hint, unless two instances get the same address range.
    ///
    /// ```diff misleads
    /// -locals {
    /// -  names  = ["app", "data", "admin"]
    /// -  ranges = ["10.0.0.0/24", "10.0.1.0/24"]
    /// +resource "terraform_data" "subnet" {
    /// +  for_each = { app = "10.0.0.0/24", data = "10.0.1.0/24", admin = "10.0.2.0/24" }
    /// +  input    = "${each.key} ${each.value}"
    ///  }
    /// -
    /// -resource "terraform_data" "subnet" {
    /// -  count = length(local.names)
    /// -  input = "${local.names[count.index]} ${element(local.ranges, count.index)}"
    /// -}
    /// ```
    "element-wraps-around",
    Event(check, [Call("element")]),
}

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
        _ if is_count_index(index_code) => frame.module().counted_list(frame.module().block(frame.item()?))?,
        _ => return None,
    };
    let is_range = |item: &Value| {
        item.as_str()
            .and_then(|it| it.split_once('/'))
            .is_some_and(|(address, size)| address.parse::<std::net::IpAddr>().is_ok() && size != "0")
    };
    // Many hosts are numbered in one range.
    let shares_range = items.iter().all(is_range) && !source.around(call.span).is_in_call(&["cidrhost", "cidrsubnet"]);
    // One value is meant for all, and resources are there to be shared.
    if !shares_range && (items.len() == 1 || !list.is_wholly_known()) {
        return None;
    }
    let length = frame.peek(leader)?.as_items()?.len();
    let (short, long) = (describe::subject(workspace, list_code), describe::subject(workspace, leader));
    let entries = describe::counted(items.len(), "entry", "entries");
    let message = message!("{short} has {entries} and {long} has {length}, so `element` uses the first entry again");
    let finding = Finding::warning(&RULE, call.span, message)
        .hint_unless(shares_range)
        .help("Add the missing entries, or keep the pairs in one list of objects.")
        .related(list.origin(), "this is the shorter list")
        .related(leader.span, "this list sets how many there are");
    (length > items.len()).then_some(finding)
}
