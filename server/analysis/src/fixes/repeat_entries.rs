use tfeach_eval::module::Target;
use tfeach_values::Kind;

use super::composite_key::{WIDEST_ELEMENT, can_read_each_value};
use super::correct_path::inside_quotes;
use super::nest::block_at;
use super::site::{CHANGES_ADDRESSES, switch_of};
use super::{Candidate, Context, double_index, entry};
use crate::edit::names::Names;
use crate::edit::write::{self, Precedence};
use crate::edit::{Edit, place};

fix! {
    /// Gives each entry of `for_each` as many instances as a `count` that reads `each` asks for.
    ///
    /// ```hcl before
    /// locals {
    ///   pools = { web = { size = 2 }, db = { size = 1 } }
    /// }
    ///
    /// resource "terraform_data" "node" {
    ///   for_each = local.pools
    ///   count    = each.value.size
    ///   input    = "${each.key}${count.index}"
    /// }
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   pools = { web = { size = 2 }, db = { size = 1 } }
    /// }
    ///
    /// resource "terraform_data" "node" {
    ///   for_each = merge([
    ///     for pool_key, pool in local.pools : {
    ///       for index in range(pool.size) :
    ///       "${pool_key}-${index}" => { pool_key = pool_key, index = index }
    ///     }
    ///   ]...)
    ///   input = "${each.value.pool_key}${each.value.index}"
    /// }
    /// ```
    [count_and_for_each],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (module, item) = block_at(cx)?;
    let body = &module.block(item).body;
    let (count, collection) = (body.attribute("count")?, body.value("for_each")?);
    // A `for` would take a list, and so hide that fault behind keys that are mere positions.
    if switch_of(&count.value).is_some() || cx.values(collection).iter().any(|it| it.kind() == Kind::Sequence) {
        return None;
    }
    let mut names = Names::at(&cx.source, body.span);
    let value = names.element_of(collection);
    let (key, index) = (names.suffixed(&value, "key"), names.fresh(&["index", "copy"]));
    let copies = entry::read_as(cx, &count.value, &key, &value)?;

    let (mut edits, mut read, mut is_possible) = (vec![place::remove(&cx.source, count.span())], Vec::new(), true);
    module.uses(item, &mut |used| {
        let variable = match used.target {
            _ if count.span().contains(used.expr.span) || collection.span.contains(used.expr.span) => return,
            Target::Each(name) if name.name == "key" => &key,
            Target::Each(_) => &value,
            Target::Count(_) => &index,
            _ => return,
        };
        is_possible &= can_read_each_value(used);
        read.push(variable);
        edits.push(Edit::replace(used.expr.span, format!("each.value.{variable}")));
    });
    let fields = [&key, &value, &index].into_iter().filter(|name| read.contains(name));
    let element = write::object(fields.map(|name| (name.as_str(), name.as_str())), WIDEST_ELEMENT);
    let (open, close) = if Precedence::of(collection) == Precedence::Conditional { ("(", ")") } else { ("", "") };
    // A position has no hyphen, so no two pairs get the same key.
    let inner = format!("{{\nfor {index} in range({copies}) :\n\"${{{key}}}-${{{index}}}\" => {element}\n}}");
    let (head, tail) = (format!("merge([\nfor {key}, {value} in {open}"), format!("{close} : {inner}\n]...)"));
    edits.extend(write::wrap(collection, &head, &tail));
    edits.extend(double_index::rewrite(cx, |key, position| {
        let [key, position] = [key, position].map(|it| inside_quotes(cx.workspace(), it));
        Some(format!("\"{key}-{position}\""))
    }));
    let title = format!("Give each entry its own count of instances {CHANGES_ADDRESSES}");
    candidates.extend(is_possible.then(|| Candidate::new(title, edits)));
    Some(())
}
