//! Choosing, from the data, the parts that tell elements apart. Messages, fixes and refactorings all ask here.

use crate::prelude::*;

/// What stands between the parts of a key.
pub const SEPARATOR: &str = "/";
/// The cost of a part that is called like an identifier is below this.
const NAMED: usize = 10;
/// The cost of a string with no telling name.
const PLAIN: usize = 30;
/// The cost of a part whose name and type do not suggest a key.
const UNLIKELY: usize = 70;
/// Of more parts than this, only the most promising are combined.
const MOST_COLUMNS: usize = 10;
const MOST_PARTS: u32 = 4;

/// The way to a part of an element: `metadata` and `name`, or `0` in a list. It is empty for the element itself.
pub type Path = Vec<Str>;

/// The parts of an element that make its key.
#[derive(Clone, PartialEq, Eq)]
pub struct Key {
    pub parts: Vec<Path>,
}

pub struct Chooser<'a> {
    pub workspace: &'a Workspace,
    /// The types of its variables tell which attributes may be left out.
    pub module: Option<&'a Module>,
    /// How far a part may lie below an element: 1 for its own attributes.
    pub depth: usize,
    /// How many choices are wanted.
    pub most: usize,
}

/// A primitive part of every element.
struct Column {
    path: Path,
    /// How poor a key it makes.
    cost: usize,
    /// Its text in each element of each group.
    cells: Vec<Vec<Str>>,
}

impl Key {
    /// Each element is its own key.
    pub fn element() -> Key {
        Key { parts: vec![Path::new()] }
    }

    pub fn is_element(&self) -> bool {
        *self == Key::element()
    }

    /// Whether it is one attribute that is called like an identifier.
    pub fn is_name(&self) -> bool {
        matches!(&self.parts.concat()[..], [only] if words::identifying_rank(only).is_some())
    }

    /// Its parts, as a title names them.
    pub fn names(&self) -> Message {
        let name = |path: &Path| {
            path.iter()
                .map(|it| if it.parse::<usize>().is_ok() { format!("[{it}]") } else { format!(".{it}") })
                .collect::<String>()
        };
        describe::names(
            &self.parts.iter().map(|path| name(path).trim_start_matches('.').to_string()).collect::<Vec<_>>(),
            4,
        )
    }
}

/// The part of an element that a path leads to.
pub fn part(element: &Value, path: &[Str]) -> Option<Value> {
    path.iter().try_fold(element.clone(), |value, step| match value.as_items() {
        Some(items) => Some(items.get(step.parse::<usize>().ok()?)?.clone().part_of(&value)),
        None => access::attribute(&value, step).ok(),
    })
}

/// The text that a value has as a key, if it may be one.
pub fn text(value: &Value) -> Option<Str> {
    if value.is_secret() { None } else { convert(value, &Type::String).ok()?.as_str().cloned() }
}

impl<'a> Chooser<'a> {
    /// For the one key that a message advises.
    pub(crate) fn in_frame(frame: &Frame<'a>) -> Chooser<'a> {
        Chooser { workspace: frame.workspace(), module: Some(frame.module()), depth: 1, most: 1 }
    }
    /// Keys that tell apart the elements of each of these collections, best first. With no elements in sight, it goes
    /// by the names in their type.
    pub fn for_collections(&self, collections: &[Value]) -> Vec<Key> {
        let elements = |whole: &Value| whole.parts().map(|it| it.clone().part_of(whole)).collect::<Vec<_>>();
        let groups: Vec<Vec<Value>> = collections.iter().map(elements).filter(|it| !it.is_empty()).collect();
        if groups.iter().flatten().all(Value::has_unseen)
            && let Some(key) = collections.iter().find_map(|it| self.by_name(&shape::element(it)))
        {
            return vec![key];
        }
        self.for_groups(&groups, None)
    }

    /// The same for groups of elements. With `given`, the text that each element's key has already.
    pub fn for_groups(&self, groups: &[Vec<Value>], given: Option<&[Vec<Str>]>) -> Vec<Key> {
        let Some(first) = groups.iter().flatten().next() else { return Vec::new() };
        let mut columns = self.columns(first, groups);
        if given.is_none() {
            columns.retain(|it| it.cost < UNLIKELY || !it.path.iter().any(|name| words::is_quantity(name)));
        }
        let is_unique = |choice: &[usize]| {
            groups.iter().enumerate().all(|(group, elements)| {
                let parts = || choice.iter().map(|it| &columns[*it].cells[..]).chain(given);
                let keys = (0..elements.len()).map(|row| parts().map(|cells| &cells[group][row]).collect::<Vec<_>>());
                keys.collect::<FxHashSet<_>>().len() == elements.len()
            })
        };
        // A pair is unique by both its halves, whatever today's data is.
        let is_pair = given.is_none() && self.is_pair(first);
        let has_name = given.is_none() && columns.iter().any(|it| it.cost < NAMED);
        let cost = |choice: &Vec<usize>| {
            let least = choice.iter().map(|it| columns[*it].cost).min().unwrap_or_default();
            let lacks_name = if has_name && least >= NAMED { 20 } else { 0 };
            let lacks_half = if is_pair && choice.len() == 1 && least > 0 { 45 } else { 0 };
            choice.iter().map(|it| columns[*it].cost + 10).sum::<usize>() + lacks_name + lacks_half
        };
        let subsets = (1..1_usize << columns.len()).filter(|bits| bits.count_ones() <= MOST_PARTS);
        let mut choices: Vec<Vec<usize>> =
            subsets.map(|bits| (0..columns.len()).filter(|it| bits >> it & 1 == 1).collect()).collect();
        choices.sort_by_cached_key(cost);
        let mut kept: Vec<Vec<usize>> = Vec::new();
        for choice in choices {
            let is_needless = kept.iter().any(|smaller| smaller.iter().all(|it| choice.contains(it)));
            if kept.len() < self.most && !is_needless && is_unique(&choice) {
                kept.push(choice);
            }
        }
        kept.iter().map(|choice| Key { parts: choice.iter().map(|it| columns[*it].path.clone()).collect() }).collect()
    }

    /// The key that the names of an element's attributes suggest, whatever their values are.
    pub fn by_name(&self, element: &Value) -> Option<Key> {
        let mut parts = self.parts(element, 1);
        parts.retain(|(_, value, _)| value.kind().is_primitive() && !value.is_pending());
        let (best, _, cost) = parts.iter().min_by_key(|(.., cost)| *cost)?.clone();
        if self.is_pair(element) && cost > 0 {
            let strings = parts.into_iter().filter(|(_, value, _)| value.kind() == Kind::String);
            return Some(Key { parts: strings.take(2).map(|(path, ..)| path).collect() })
                .filter(|it| it.parts.len() == 2);
        }
        (cost < PLAIN).then(|| Key { parts: vec![best] })
    }

    fn columns(&self, first: &Value, groups: &[Vec<Value>]) -> Vec<Column> {
        let column = |(path, _, cost): (Path, Value, usize)| {
            let cells = groups.iter().map(|group| group.iter().map(|it| text(&part(it, &path)?)).collect());
            Some(Column { cells: cells.collect::<Option<_>>()?, path, cost })
        };
        let mut columns: Vec<Column> = self.parts(first, self.depth).into_iter().filter_map(column).collect();
        while columns.len() > MOST_COLUMNS {
            let worst = (0..columns.len()).max_by_key(|it| columns[*it].cost);
            columns.remove(worst.unwrap_or_default());
        }
        columns
    }

    /// The parts that could be in a key, each with its cost, in the order in which they are written.
    fn parts(&self, element: &Value, depth: usize) -> Vec<(Path, Value, usize)> {
        let mut names = describe::visible_names(element);
        if element.kind() == Kind::Sequence {
            names = (0..element.parts().count().min(MOST_PARTS as usize)).map(|it| it.to_string().into()).collect();
        }
        let source = self.workspace.source(element.origin().file).ok();
        let literal = source.as_ref().filter(|it| it.has_body()).and_then(|it| it.expression_at(element.origin()));
        let written = |name: &Str| Some(literal?.item_named(name)?.key.span);
        let decoded =
            |name: &Str| Some(element.as_fields()?.get(name)?.origin()).filter(|it| element.origin().contains(*it));
        names.sort_by_cached_key(|name| written(name).or_else(|| decoded(name)));

        let (optional, mut found) = (self.optional_attributes(element), Vec::new());
        for name in names.into_iter().filter(|name| !words::is_unfit_for_key(name)) {
            let path = vec![name.clone()];
            let Some(value) = part(element, &path).filter(|it| !it.is_secret()) else { continue };
            if !value.kind().is_collection() {
                let cost = cost(&name, &value) + if optional.contains(&name) { 20 } else { 0 };
                found.push((path, value, cost));
            } else if value.kind() == Kind::Mapping && depth > 1 {
                let detour = if words::is_metadata(&name) || element.kind() == Kind::Sequence { 0 } else { 20 };
                let inner = self.parts(&value, depth - 1).into_iter();
                found.extend(inner.map(|(rest, value, cost)| ([path.clone(), rest].concat(), value, cost + detour)));
            }
        }
        found
    }

    /// An attribute that a variable declares `optional()` may be left out of any entry.
    fn optional_attributes(&self, element: &Value) -> Vec<Str> {
        let (ty, mut optional) = (element.ty(), Vec::new());
        let mut declared: Vec<&Type> =
            self.module.iter().flat_map(|it| it.variables.values()).map(|it| &it.declared().ty).collect();
        while let Some(next) = declared.pop() {
            let attributes = next.as_object().map_or(&[][..], |it| it.attributes());
            if next.has_optional() && next.plain() == ty {
                optional.extend(attributes.iter().filter(|it| it.optional).map(|it| it.name.clone()));
            }
            declared.extend(next.element().into_iter().chain(attributes.iter().map(|it| &it.ty)));
        }
        optional
    }

    /// Whether nested loops or `setproduct` built the element.
    fn is_pair(&self, element: &Value) -> bool {
        let Ok(source) = self.workspace.source(element.origin().file) else { return false };
        let around = source.around(element.origin());
        let is_product = around.expression().is_some_and(|it| it.as_call_of("setproduct").is_some());
        is_product && element.kind() == Kind::Sequence
            || around.expressions.iter().filter_map(|it| it.as_for()).count() > 1
    }
}

fn cost(name: &str, value: &Value) -> usize {
    if let Some(rank) = words::identifying_rank(name) {
        return rank;
    }
    let is_prose = words::is_prose(name) || value.as_str().is_some_and(|it| it.contains(' ') || it.len() > 60);
    match value.kind() {
        _ if words::ends_like_identifier(name) => 15,
        Kind::String if words::qualifies_name(name) => PLAIN - 1,
        Kind::String if !is_prose => PLAIN,
        Kind::Number if words::is_port(name) => PLAIN + 5,
        _ => UNLIKELY,
    }
}
