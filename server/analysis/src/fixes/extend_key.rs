use tfeach_eval::Fault;
use tfeach_syntax::{ExprKind, For, Span};
use tfeach_values::{Kind, Value};

use super::site::{CHANGES_ADDRESSES, key_variable};
use super::{Candidate, Context, keys, old_key};
use crate::edit::{Edit, write};
use crate::{describe, rules};

fix! {
    /// Adds to a key what tells its elements apart. Equal elements are dropped, and `...` groups the others.
    ///
    /// Code that reads the key, such as `each.key`, gets the old one from the entry's value. Where it cannot, the key is
    /// left alone.
    ///
    /// ```hcl before
    /// locals {
    ///   servers = {
    ///     db    = ["data", "journal"]
    ///     files = ["data"]
    ///   }
    ///
    ///   disks = flatten([
    ///     for server, names in local.servers : [
    ///       for name in names : { server = server, name = name }
    ///     ]
    ///   ])
    /// }
    ///
    /// resource "terraform_data" "disk" {
    ///   for_each = { for disk in local.disks : disk.name => disk }
    ///   input    = each.value
    /// }
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   servers = {
    ///     db    = ["data", "journal"]
    ///     files = ["data"]
    ///   }
    ///
    ///   disks = flatten([
    ///     for server, names in local.servers : [
    ///       for name in names : { server = server, name = name }
    ///     ]
    ///   ])
    /// }
    ///
    /// resource "terraform_data" "disk" {
    ///   for_each = { for disk in local.disks : "${disk.server}/${disk.name}" => disk }
    ///   input    = each.value
    /// }
    /// ```
    [duplicate_key, merge_loses_entries],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let key = cx.expr()?;
    let loops: Vec<&For> = cx
        .around()
        .expressions
        .iter()
        .filter_map(|it| if let ExprKind::For(it) = &it.kind { Some(&**it) } else { None })
        .collect();
    let readers = old_key::keep(cx, key);
    let mut extend = |what: &str, parts: &[String], mut edits: Vec<Edit>| {
        let Some((readers, named)) = &readers else { return };
        edits.extend(readers.iter().cloned());
        let prefix: String = parts.iter().map(|it| format!("${{{it}}}/")).collect();
        match &key.kind {
            ExprKind::Template(_) if cx.code(key).starts_with('"') => {
                edits.push(Edit::after(Span { end: key.span.start + 1, ..key.span }, prefix))
            }
            _ => edits.extend(write::wrap(key, &format!("\"{prefix}${{"), "}\"")),
        }
        let candidate = Candidate::new(format!("Add {what} to the key {CHANGES_ADDRESSES}"), edits);
        let (span, named) = (key.span, named.clone());
        candidates.push(match named.is_empty() {
            true => candidate,
            false => candidate.then(move |draft| old_key::rename(draft, span, &named)),
        });
    };
    let is_merge = cx.finding.rule.name == rules::merge_loses_entries::RULE.name;
    let own = |it: &&&For| it.key.as_ref().is_some_and(|it| it.span == key.span);
    let it = *if is_merge { loops.iter().rfind(|it| !own(it)) } else { loops.last().filter(own) }?;
    let (clause, element) = (&it.clause, &it.clause.value_variable()?.name);
    let collections = cx.values(&clause.collection);
    let is_map = collections.first()?.kind() == Kind::Mapping;
    let are_equal = cx.with_fault(|fault, _| match fault {
        Fault::DuplicateKey { first, second, .. } => tfeach_values::operators::equal(first, second),
        _ => None,
    }) == Some(true);
    let choices = match is_merge {
        _ if is_map || are_equal => Vec::new(),
        true if collections[0].parts().all(|it| it.kind().is_primitive()) => vec![vec![String::new()]],
        true => keys::unique(cx, &collections),
        false => additions(cx, it),
    };
    for steps in &choices {
        let parts: Vec<String> = steps.iter().map(|it| format!("{element}{it}")).collect();
        extend(&describe::names(&parts, 4), &parts, Vec::new());
    }
    if choices.is_empty() {
        let (name, edits) = key_variable(&cx.source, clause, if is_map { "key" } else { "index" })?;
        extend(&format!("`{name}`"), &[name], edits);
    }
    if !is_merge {
        let gap = if matches!(it.value.kind, ExprKind::Number(_)) { " ..." } else { "..." };
        let grouped = Candidate::new("Group the values by key with `...`", write::wrap(&it.value, "", gap)).wary();
        // `server.zone => server.name` is an index of one attribute by another, where repeats are to be expected.
        let is_index =
            it.value.as_name() != Some(element) && !matches!(it.value.kind, ExprKind::Object(_) | ExprKind::Call(_));
        let is_iterated = cx.around().attribute.is_some_and(|it| it.name.name == "for_each");
        candidates.insert(if is_index && !is_iterated { 0 } else { candidates.len() }, grouped);
    }
    if are_equal && !is_map {
        candidates.insert(
            0,
            Candidate::new("Drop repeats with distinct()", write::wrap(&clause.collection, "distinct(", ")")),
        );
    }
    Some(())
}

/// The parts of the elements that make the loop's keys unique, among the elements that pass its filter.
fn additions(cx: &Context, it: &For) -> Vec<Vec<String>> {
    let runs = cx.analysis.probe(it.clause.collection.span, cx.cancel).read_all(|reached| {
        let mut rounds = Vec::new();
        reached.frame.peek_rounds(&it.clause, &mut |round| {
            let passes =
                it.condition.as_ref().is_none_or(|it| round.peek(it).and_then(|it| it.as_bool()) == Some(true));
            let key = it.key.as_ref().filter(|_| passes).and_then(|key| keys::text(&round.peek(key)?));
            rounds.extend(round.bindings().next().map(|it| it.value.clone().part_of(reached.value)).zip(key));
        });
        Some(rounds.into_iter().unzip())
    });
    let (groups, given): (Vec<Vec<Value>>, Vec<Vec<String>>) = runs.into_iter().unzip();
    keys::distinguishing(cx, &groups, Some(&given))
}
