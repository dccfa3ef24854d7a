//! Choosing keys from the data: what tells elements apart, and what finds an entry in another collection.

use rustc_hash::FxHashSet;
use tfeach_eval::Frame;
use tfeach_eval::module::Repeat;
use tfeach_syntax::{Expr, ExprKind, FileId, Str};
use tfeach_values::{Kind, Marks, Type, Value, access, shape};

use super::{Context, walked};
use crate::describe;
use crate::edit::write;
use crate::secret_names::is_secret_name;
use crate::tree::Surroundings;

/// Names that identify a thing, best first.
const NAMES: [&str; 10] = ["key", "name", "id", "login", "username", "hostname", "slug", "alias", "email", "label"];
/// A key shows in every plan, so an attribute with one of these in its name is none, even if it is not marked.
const SECRETS: [&str; 6] = ["pass", "secret", "token", "private", "credential", "access_key"];
/// A quantity changes, and a key must not.
const QUANTITIES: [&str; 8] = ["size", "count", "cpu", "memory", "replicas", "weight", "ttl", "timeout"];
/// The cost of a part whose name and type do not suggest a key.
const UNLIKELY: usize = 70;
/// Of more parts than this, only the most promising are combined.
const MOST_PARTS: usize = 10;

/// A primitive part of every element.
struct Column {
    /// The steps to it, such as `.name` or `[0].name`.
    steps: String,
    /// How poor a key it makes.
    cost: usize,
    /// Its text in each element of each collection.
    cells: Vec<Vec<String>>,
}

/// The steps to the parts that tell apart the elements of each of these collections, best choice first.
/// With no elements in sight, it goes by the names in their type.
pub(super) fn unique(cx: &Context, collections: &[Value]) -> Vec<Vec<String>> {
    let elements = |whole: &Value| whole.parts().map(|it| it.clone().part_of(whole)).collect::<Vec<_>>();
    let groups: Vec<Vec<Value>> = collections.iter().map(elements).filter(|it| !it.is_empty()).collect();
    let has_data = |group: &Vec<Value>| group.iter().any(|it| !it.has_unseen());
    if !groups.iter().any(has_data) {
        let named = collections.iter().map(shape::element).find_map(|element| by_name(cx, &element));
        if let Some(steps) = named {
            return vec![steps];
        }
    }
    distinguishing(cx, &groups, None)
}

/// The same for groups of elements. With `given`, the texts that each element's key has already.
pub(super) fn distinguishing(cx: &Context, groups: &[Vec<Value>], given: Option<&[Vec<String>]>) -> Vec<Vec<String>> {
    let mut columns = columns(cx, groups);
    if given.is_none() {
        let is_quantity = |steps: &str| steps.split(['.', '_']).any(|word| QUANTITIES.contains(&word));
        columns.retain(|it| it.cost < UNLIKELY || !is_quantity(&it.steps));
    }
    let is_unique = |choice: &Vec<usize>| {
        groups.iter().enumerate().all(|(group, elements)| {
            let parts = || choice.iter().map(|it| &columns[*it].cells[..]).chain(given);
            let keys = (0..elements.len()).map(|row| parts().map(|cells| &cells[group][row]).collect::<Vec<_>>());
            keys.collect::<FxHashSet<_>>().len() == elements.len()
        })
    };
    // Elements that nested loops built are unique by their parent and themselves together, whatever today's data is.
    let is_nested = given.is_none() && groups.iter().flatten().next().is_some_and(|it| is_from_nested_loops(cx, it));
    let has_name = given.is_none() && columns.iter().any(|it| it.cost < 10);
    let cost = |choice: &Vec<usize>| {
        let least = choice.iter().map(|it| columns[*it].cost).min().unwrap_or_default();
        let penalty =
            20 * usize::from(has_name && least >= 10) + 45 * usize::from(is_nested && choice.len() == 1 && least > 0);
        choice.iter().map(|it| columns[*it].cost + 10).sum::<usize>() + penalty
    };
    let masks = (1..1_usize << columns.len()).filter(|mask| mask.count_ones() <= 4);
    let mut choices: Vec<Vec<usize>> =
        masks.map(|mask| (0..columns.len()).filter(|it| mask >> it & 1 == 1).collect()).collect();
    choices.sort_by_cached_key(cost);
    let mut kept: Vec<Vec<usize>> = Vec::new();
    for choice in choices {
        let is_needless = kept.iter().any(|smaller| smaller.iter().all(|it| choice.contains(it)));
        if kept.len() < 2 && !is_needless && is_unique(&choice) {
            kept.push(choice);
        }
    }
    kept.iter().map(|choice| choice.iter().map(|it| columns[*it].steps.clone()).collect()).collect()
}

/// The code of a key: `disk.name`, or `"${disk.server}/${disk.name}"`.
pub(super) fn code(element: &str, steps: &[String]) -> String {
    match steps {
        [only] => format!("{element}{only}"),
        _ => format!("\"{}\"", steps.iter().map(|it| format!("${{{element}{it}}}")).collect::<Vec<_>>().join("/")),
    }
}

/// The parts as a title names them.
pub(super) fn title(steps: &[String]) -> String {
    describe::names(&steps.iter().map(|it| it.trim_start_matches('.')).collect::<Vec<_>>(), 4)
}

/// The code in scope at the site whose value is always a key of `collection`, such as `each.value.network`.
pub(super) fn matching(cx: &Context, collection: &Expr) -> Vec<String> {
    let rounds = cx.each_time(|frame| {
        let whole = frame.peek(collection).filter(Value::is_known)?;
        let wanted = if whole.kind() == Kind::Mapping { Kind::String } else { Kind::Number };
        let known = in_scope(cx, frame, wanted).into_iter().filter(|(_, key)| key.is_known());
        Some(
            known
                .map(|(code, key)| (code, key.kind() == wanted && access::index(&whole, &key).is_ok()))
                .collect::<Vec<_>>(),
        )
    });
    let misses: FxHashSet<&String> = rounds.iter().flatten().filter(|it| !it.1).map(|it| &it.0).collect();
    let first = rounds.iter().find(|it| !it.is_empty());
    first.into_iter().flatten().map(|it| it.0.clone()).filter(|code| !misses.contains(code)).collect()
}

/// The keys and elements of the loops around a place, innermost first. Attributes count only as names, since any small
/// number would pass for a position.
fn in_scope(cx: &Context, frame: &Frame, wanted: Kind) -> Vec<(String, Value)> {
    let mut roots: Vec<String> = Vec::new();
    for binding in frame.visible_bindings() {
        match binding.binder {
            tfeach_eval::Binder::For(clause) => roots.extend(clause.variables.iter().map(|it| it.name.to_string())),
            tfeach_eval::Binder::Dynamic { iterator, .. } => {
                roots.extend(["key", "value"].map(|it| format!("{iterator}.{it}")))
            }
            _ => {}
        }
    }
    match cx.block().and_then(Repeat::of) {
        Some(Repeat::ForEach(_)) => roots.extend(["each.key".into(), "each.value".into()]),
        Some(Repeat::Count(count)) => {
            roots.push("count.index".into());
            let list = walked::counted(&count.value).filter(|_| wanted == Kind::String);
            roots
                .extend(list.filter(|it| cx.repeat_of(it).is_none()).map(|it| format!("{}[count.index]", cx.term(it))));
        }
        None => {}
    }
    let mut found = Vec::new();
    for root in roots {
        let Some(value) = frame.peek(&tfeach_syntax::parse_expression(FileId::NONE, &root).tree) else { continue };
        let fields = value.as_fields().filter(|_| wanted == Kind::String).into_iter().flat_map(|it| it.iter());
        found
            .extend(fields.map(|(name, it)| (format!("{root}{}", write::attribute(name)), it.clone().part_of(&value))));
        found.push((root, value));
    }
    found.retain(|(_, value)| !value.marks().intersects(Marks::SECRET));
    found
}

fn by_name(cx: &Context, element: &Value) -> Option<Vec<String>> {
    let mut parts = leaves(cx, element, 0);
    parts.retain(|(_, value)| value.kind().is_primitive() && !value.is_pending());
    let cost = cost_in(cx, element);
    let best = parts.iter().map(|(steps, value)| cost(steps, value)).min()?;
    if is_from_nested_loops(cx, element) && best > 0 {
        parts.retain(|(_, value)| value.kind() == Kind::String);
        return (parts.len() > 1).then(|| parts.into_iter().take(2).map(|it| it.0).collect());
    }
    parts.into_iter().find(|(steps, value)| best < 30 && cost(steps, value) == best).map(|it| vec![it.0])
}

fn columns(cx: &Context, groups: &[Vec<Value>]) -> Vec<Column> {
    let Some(first) = groups.iter().flatten().next() else { return Vec::new() };
    let rows: Vec<Vec<_>> =
        groups.iter().map(|group| group.iter().map(|it| unordered_leaves(it, 1)).collect()).collect();
    let cost = cost_in(cx, first);
    let column = |(steps, value): (String, Value)| {
        let cell = |row: &Vec<(String, Value)>| text(&row.iter().find(|it| it.0 == steps)?.1);
        let cells = rows.iter().map(|group| group.iter().map(cell).collect()).collect::<Option<_>>()?;
        Some(Column { cost: cost(&steps, &value), steps, cells })
    };
    let mut columns: Vec<Column> = leaves(cx, first, 1).into_iter().filter_map(column).collect();
    while columns.len() > MOST_PARTS {
        let worst = (0..columns.len()).max_by_key(|it| columns[*it].cost);
        columns.remove(worst.unwrap_or_default());
    }
    columns
}

/// The text that a value has as a key, if it may be one.
pub(super) fn text(value: &Value) -> Option<String> {
    let text = tfeach_values::convert::convert(value, &Type::String).ok()?;
    text.as_str().filter(|_| !value.marks().intersects(Marks::SECRET)).map(ToString::to_string)
}

/// The cost of a part of this element. An attribute that a variable declares `optional()` may be left out of any entry.
fn cost_in(cx: &Context, element: &Value) -> impl Fn(&str, &Value) -> usize {
    let (ty, mut optional) = (element.ty(), Vec::new());
    let mut declared: Vec<&Type> =
        cx.module().iter().flat_map(|it| it.variables.values()).map(|it| &it.declared().ty).collect();
    while let Some(next) = declared.pop() {
        let attributes = next.as_object().map_or(&[][..], |it| it.attributes());
        if next.has_optional() && next.plain() == ty {
            optional.extend(attributes.iter().filter(|it| it.optional).map(|it| write::attribute(&it.name)));
        }
        declared.extend(next.element().into_iter().chain(attributes.iter().map(|it| &it.ty)));
    }
    move |steps, value| cost(steps, value) + 20 * usize::from(optional.iter().any(|it| it == steps))
}

fn cost(steps: &str, value: &Value) -> usize {
    let name = steps.rsplit('.').next().unwrap_or_default().to_lowercase();
    let is_prose = value.as_str().is_some_and(|it| it.contains(' ') || it.len() > 60) || name == "description";
    let own = match (NAMES.iter().position(|it| *it == name), value.kind()) {
        (Some(rank), _) => rank,
        _ if ["_name", "_key", "_id"].iter().any(|ending| name.ends_with(ending)) => 15,
        (_, Kind::String) if !is_prose => 30,
        (_, Kind::Number) if name.contains("port") => 35,
        _ => UNLIKELY,
    };
    own + 20 * steps.matches('.').count().saturating_sub(1)
}

/// The parts that could be in a key, in the order in which they are written.
fn leaves(cx: &Context, element: &Value, depth: usize) -> Vec<(String, Value)> {
    let mut found = unordered_leaves(element, depth);
    let written = cx.workspace().text(element.origin());
    if element.kind() == Kind::Mapping {
        found.sort_by_cached_key(|(steps, _)| {
            let name = steps.split('.').nth(1).unwrap_or_default();
            let is_key = |at: usize| written[at + name.len()..].trim_start_matches([' ', '"']).starts_with(['=', ':']);
            written.match_indices(name).map(|it| it.0).find(|at| is_key(*at))
        });
    }
    found
}

fn unordered_leaves(element: &Value, depth: usize) -> Vec<(String, Value)> {
    let is_public =
        |name: &Str| !is_secret_name(name) && !SECRETS.iter().any(|word| name.to_lowercase().contains(word));
    let names = describe::visible_names(element).into_iter().filter(is_public);
    let attributes = names.filter_map(|name| Some((write::attribute(&name), access::attribute(element, &name).ok()?)));
    let items = element.as_items().filter(|_| depth > 0 && element.kind() == Kind::Sequence).unwrap_or_default();
    let items = items.iter().take(4).enumerate().map(|(at, it)| (format!("[{at}]"), it.clone().part_of(element)));
    let mut found = Vec::new();
    for (step, part) in attributes.chain(items).filter(|it| !it.1.marks().intersects(Marks::SECRET)) {
        match part.kind() {
            Kind::Mapping if depth > 0 => {
                found.extend(unordered_leaves(&part, 0).into_iter().map(|it| (format!("{step}{}", it.0), it.1)))
            }
            kind if kind.is_collection() => {}
            _ => found.push((step, part)),
        }
    }
    found
}

fn is_from_nested_loops(cx: &Context, element: &Value) -> bool {
    let Ok(source) = cx.workspace().source(element.origin().file) else { return false };
    let around = Surroundings::of(&source, element.origin()).expressions;
    around.iter().filter(|it| matches!(it.kind, ExprKind::For(_))).count() > 1
}
