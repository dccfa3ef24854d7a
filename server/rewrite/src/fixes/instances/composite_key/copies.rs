//! Gives each entry of `for_each` as many instances as a `count` that reads `each` asks for.

use super::pairs;
use crate::prelude::*;
use crate::rekey::join_indexes;

pub(super) fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (module, item) = cx.instance_block()?;
    let body = &module.block(item).body;
    let (count, collection) = (body.attribute("count")?, body.value("for_each")?);
    // A `for` would take a list, and so hide that fault behind keys that are mere positions.
    if switch_of(&count.value).is_some() || cx.values(collection).iter().any(|it| it.kind() == Kind::Sequence) {
        return None;
    }
    let mut names = Names::at(&cx.source, body.span);
    let value = names.element_of(collection);
    let (key, index) = (names.suffixed(&value, "key"), names.fresh(&["index", "copy"]));
    let copies = cx.with_each_as(&count.value, &key, &value)?;

    let mut read = Vec::new();
    let in_body = |used: &Use| {
        let variable = match used.target {
            Target::Each(name) if name.name == "key" => &key,
            Target::Each(_) => &value,
            Target::Count(_) => &index,
            _ => return Vec::new(),
        };
        read.push(variable);
        vec![Edit::replace(used.expr.span, format!("each.value.{variable}"))]
    };
    let join = |key: &Expr, position: &Expr| {
        let [key, position] = [key, position].map(|it| write::inside_quotes(cx.workspace(), it));
        Some(format!("\"{key}-{position}\""))
    };
    let in_reader = |used: &Use| Some(Vec::from_iter(join_indexes(used, join)));
    let mut edits = Rekey::new(cx.analysis, module, item).edits(in_body, in_reader).ok()?;
    let element = pairs::element([&key, &value, &index].into_iter().filter(|name| read.contains(name)));
    // A position has no hyphen, so no two pairs get the same key.
    let inner = format!(" {{\nfor {index} in range({copies}) :\n\"${{{key}}}-${{{index}}}\" => {element}\n}}");
    let (head, tail) = pairs::around(collection, &format!("for {key}, {value} in"), &inner);
    edits.push(place::remove(&cx.source, count.span()));
    edits.extend(write::wrap(collection, &head, &tail));
    candidates.push(Candidate::new("Give each entry its own count of instances", edits).with_effect(Effect::Addresses));
    Some(())
}
