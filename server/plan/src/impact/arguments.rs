//! Which arguments of an instance differ, and whether the provider replaces it for that.

use std::borrow::Cow;
use std::collections::BTreeSet;

use tfeach_eval::providers::{AttributeSchema, BlockSchema, Nesting, Replacement, is_empty};
use tfeach_eval::{InstanceKey, constant};
use tfeach_syntax::{Block, Expr, ExprKind, Str};
use tfeach_values::convert::convert;
use tfeach_values::{Data, Field, Kind, Marks, Novelty, Trace, Type, Value};

use crate::recorder::UNKNOWN_BLOCKS;
use crate::{Body, has_same_contents, is_same};

#[derive(Clone)]
pub struct Difference {
    /// Such as `ingress[0].port`.
    pub path: String,
    pub replacement: Replacement,
    pub is_certain: bool,
    pub before: Option<Value>,
    pub after: Option<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Likeness {
    Same,
    Unsure,
    Different,
}

/// A way into the arguments, by names, keys and positions.
type Path = Vec<Str>;

pub(super) struct Comparison {
    /// The old side is from a state, and so has every attribute, as the provider wrote it.
    is_stored: bool,
    ignored: Vec<Path>,
    differences: Vec<Difference>,
}

impl Comparison {
    /// For the instances of this block.
    pub fn new(block: &Block, is_stored: bool) -> Comparison {
        let mut ignored = Vec::new();
        for list in block.body.blocks_of("lifecycle").filter_map(|it| it.body.value("ignore_changes")) {
            match &list.kind {
                ExprKind::Tuple(items) => ignored.extend(items.iter().filter_map(path_of)),
                _ => ignored.push(Path::new()),
            }
        }
        Comparison { is_stored, ignored, differences: Vec::new() }
    }

    /// The same with no regard to `ignore_changes`. Nothing if that is no other, or would only show a state's drift.
    pub fn ignoring_nothing(&self) -> Option<Comparison> {
        if self.is_stored || self.ignored.is_empty() {
            return None;
        }
        Some(Comparison { is_stored: false, ignored: Vec::new(), differences: Vec::new() })
    }

    pub fn ignores(&self, path: &[Str]) -> bool {
        self.ignored.iter().any(|ignored| path.starts_with(ignored))
    }

    /// The differences, with those that most surely force replacement first.
    pub fn of(&mut self, old: &Body, new: &Body, schema: Option<&BlockSchema>) -> Vec<Difference> {
        self.bodies(old, new, schema, &[]);
        let mut differences = std::mem::take(&mut self.differences);
        differences.sort_by_key(|it| std::cmp::Reverse((it.replacement, it.is_certain)));
        differences
    }

    fn bodies(&mut self, old: &Body, new: &Body, schema: Option<&BlockSchema>, around: &[Str]) {
        let names: BTreeSet<&Str> =
            [old, new].iter().flat_map(|it| it.arguments.keys().chain(it.blocks.keys())).collect();
        for name in names {
            let (before, after) = (old.arguments.get(name), new.arguments.get(name));
            let path = [around, &[name.strip_prefix(UNKNOWN_BLOCKS).unwrap_or(name).into()]].concat();
            // Provisioners run only when an object is made or destroyed.
            if self.ignores(&path) || around.is_empty() && matches!(path[0].as_str(), "provisioner" | "connection") {
                continue;
            }
            let inner = schema.and_then(|it| it.body_of(name));
            let is_nested = inner.is_some() || old.blocks.contains_key(name) || new.blocks.contains_key(name);
            match is_nested.then(|| old.nested(name).zip(new.nested(name))).flatten() {
                Some((before, after)) => {
                    let start = self.differences.len();
                    self.blocks(&before, &after, schema, &path);
                    let unknown_blocks: Str = format!("{UNKNOWN_BLOCKS}{name}").into();
                    if [old, new].iter().any(|it| it.arguments.contains_key(&unknown_blocks)) {
                        self.differences[start..].iter_mut().for_each(|it| it.is_certain = false);
                    }
                }
                None => self.argument(before, after, schema, &path),
            }
        }
    }

    fn blocks(&mut self, old: &[Body], new: &[Body], schema: Option<&BlockSchema>, path: &[Str]) {
        let Some(name) = path.last() else { return };
        let (block, attribute) = (schema.and_then(|it| it.block(name)), schema.and_then(|it| it.attribute(name)));
        let inner = schema.and_then(|it| it.body_of(name));
        let (mut before, mut after): (Vec<&Body>, Vec<&Body>) = (old.iter().collect(), new.iter().collect());
        if block.is_some_and(|it| it.nesting == Nesting::Set) || attribute.is_some_and(|it| it.ty.kind() == Kind::Set) {
            let mut apart = Comparison { is_stored: self.is_stored, ignored: Vec::new(), differences: Vec::new() };
            before.retain(|old| {
                let twin = after.iter().position(|new| apart.of(old, new, inner).is_empty());
                twin.map(|position| after.remove(position)).is_none()
            });
        }
        // A provider may have filled in blocks of its own, and those often hold nothing.
        let may_be_filled_in = self.is_stored && new.is_empty();
        let is_blank = |body: &Body| body.arguments.values().all(is_empty);
        if old.len() != new.len() && !(may_be_filled_in && old.iter().all(is_blank)) {
            let replacement = match (block, attribute) {
                (Some(block), _) => block.on_change(old.len(), new.len()),
                (_, Some(attribute)) if attribute.computed && new.is_empty() => None,
                (_, Some(attribute)) => Some(attribute.behavior.replacement),
                _ => Some(Replacement::Unknown),
            };
            replacement.into_iter().for_each(|it| self.note(path, it, !may_be_filled_in, None, None));
        }
        let is_single = block.is_some_and(|it| it.nesting == Nesting::Single)
            || attribute.is_some_and(|it| it.ty.as_object().is_some());
        for (position, (old, new)) in before.into_iter().zip(after).enumerate() {
            let step = (!is_single).then(|| position.to_string().into());
            self.bodies(old, new, inner, &[path, step.as_slice()].concat());
        }
    }

    fn argument(&mut self, before: Option<&Value>, after: Option<&Value>, schema: Option<&BlockSchema>, path: &[Str]) {
        let Some(name) = path.last() else { return };
        let attribute = schema.and_then(|it| it.attribute(name));
        let [old, new] = [before, after].map(|value| value.map(|it| self.without_ignored(it, path)));
        let mut likeness = match (&old, &new) {
            (Some(old), Some(new)) => likeness(old, new),
            (Some(only), None) | (None, Some(only)) if !only.is_known() => may_be_null(only, new.is_some()),
            _ => Likeness::Different,
        };
        if self.is_stored && likeness == Likeness::Different {
            likeness = likeness_to_stored(old.as_ref(), new.as_ref(), attribute);
        }
        let replacement = match (attribute, schema.and_then(|it| it.block(name))) {
            _ if likeness == Likeness::Same => return,
            (Some(attribute), _) => attribute.on_change(old.as_ref(), new.as_ref()),
            (_, Some(block)) => Some(block.behavior.replacement),
            _ => Some(Replacement::Unknown),
        };
        replacement.into_iter().for_each(|it| self.note(path, it, likeness == Likeness::Different, before, after));
    }

    fn without_ignored(&self, value: &Value, path: &[Str]) -> Value {
        let has_ignored_part = self.ignored.iter().any(|it| it.len() > path.len() && it.starts_with(path));
        let Some(fields) = value.as_fields().filter(|_| has_ignored_part) else { return value.clone() };
        let kept = |(name, part): &Field| {
            let path = [path, std::slice::from_ref(name)].concat();
            (!self.ignores(&path)).then(|| (name.clone(), self.without_ignored(part, &path)))
        };
        Value::object(fields.iter().filter_map(kept).collect())
    }

    fn note(
        &mut self,
        path: &[Str],
        replacement: Replacement,
        is_certain: bool,
        old: Option<&Value>,
        new: Option<&Value>,
    ) {
        let step = |(position, step): (usize, &Str)| match step.parse() {
            Ok(index) => InstanceKey::Index(index).to_string(),
            Err(_) if position == 0 => step.to_string(),
            Err(_) => format!(".{step}"),
        };
        let path = path.iter().enumerate().map(step).collect();
        self.differences.push(Difference { path, replacement, is_certain, before: old.cloned(), after: new.cloned() });
    }
}

impl Difference {
    /// The top-level argument or block that it is in.
    pub fn name(&self) -> &str {
        self.path.split(['.', '[']).next().unwrap_or_default()
    }
}

impl Body {
    pub(super) fn of_fields(fields: &[Field]) -> Body {
        Body { arguments: fields.iter().filter(|(_, it)| !it.is_null()).cloned().collect(), ..Body::default() }
    }

    /// The blocks of one kind, which an argument may hold as objects. Nothing if it holds anything else.
    fn nested(&self, name: &Str) -> Option<Cow<'_, [Body]>> {
        let Some(value) = self.arguments.get(name) else {
            return Some(Cow::Borrowed(self.blocks.get(name).map_or(&[], Vec::as_slice)));
        };
        let body = |it: &Value| if let Data::Object(fields) = it.data() { Some(Body::of_fields(fields)) } else { None };
        value.as_items().unwrap_or(std::slice::from_ref(value)).iter().map(body).collect()
    }

    pub(super) fn trace(&self) -> Trace {
        let arguments = self.arguments.iter().map(|(name, value)| Trace::named(name).with(Trace::of(value)));
        let blocks =
            self.blocks.iter().map(|(kind, all)| all.iter().map(Body::trace).fold(Trace::named(kind), Trace::with));
        arguments.chain(blocks).fold(Trace::default(), Trace::with)
    }
}

/// An entry of `ignore_changes`, such as `tags["Name"]`. Old code has them in quotes.
fn path_of(entry: &Expr) -> Option<Path> {
    if let Some(quoted) = entry.as_string() {
        return Some(quoted.split('.').map(Str::from).collect());
    }
    let step = |step: &Expr| match step.index_key() {
        Some(key) => text_of(&constant(key).ok()?),
        None => step.as_attr().map(|it| &it.name.name).or(step.as_name()).cloned(),
    };
    let mut path = entry.steps().map(step).collect::<Option<Path>>()?;
    path.reverse();
    Some(path)
}

pub(super) fn text_of(value: &Value) -> Option<Str> {
    convert(value, &Type::String).ok()?.as_str().cloned()
}

fn likeness(old: &Value, new: &Value) -> Likeness {
    if old.is_wholly_known() && new.is_wholly_known() {
        // A provider that tfeach has no schema for converts both to one type.
        let is_loose = (old.marks() | new.marks()).contains(Marks::LOOSE);
        let is_respelled = || is_loose && text_of(old).is_some_and(|text| Some(text) == text_of(new));
        return if is_same(old, new) || is_respelled() { Likeness::Same } else { Likeness::Different };
    }
    let (before, after) = (Trace::of(old), Trace::of(new));
    if before.digest == after.digest {
        return Likeness::Same;
    }
    let of_parts = || old.parts().zip(new.parts()).map(|(old, new)| likeness(old, new)).max().unwrap_or(Likeness::Same);
    let start = |it: &Value| it.as_str().or(it.as_unknown().map(|it| &it.prefix)).cloned().unwrap_or_default();
    match (old.as_fields().zip(new.as_fields()), old.as_items().zip(new.as_items())) {
        _ if after.novelty == Novelty::New => Likeness::Different,
        (Some((old, new)), _) if old.keys().eq(new.keys()) => of_parts(),
        (_, Some(_)) if old.kind() == Kind::Set || new.kind() == Kind::Set => Likeness::Unsure,
        (_, Some((old, new))) if old.len() == new.len() => of_parts(),
        (Some(_), _) | (_, Some(_)) => Likeness::Different,
        _ if start(old).starts_with(start(new).as_str()) || start(new).starts_with(start(old).as_str()) => {
            Likeness::Unsure
        }
        _ => Likeness::Different,
    }
}

/// Of an unknown that only one side sets.
fn may_be_null(value: &Value, is_after: bool) -> Likeness {
    let is_new = is_after && Trace::of(value).novelty == Novelty::New;
    if is_new { Likeness::Different } else { Likeness::Unsure }
}

/// A state has the provider's defaults and spellings, so not all that differs from it is a change.
fn likeness_to_stored(old: Option<&Value>, new: Option<&Value>, attribute: Option<&AttributeSchema>) -> Likeness {
    // Such as `true`, `5` or `"STANDARD"`, as opposed to a text of the user's own.
    let is_setting = |value: &Value| value.as_str().is_none_or(|it| !it.contains(char::is_lowercase));
    let is_hash = |text: &str| text.len() >= 40 && text.bytes().all(|it| it.is_ascii_hexdigit());
    match (old, new) {
        (Some(only), None) | (None, Some(only)) if only.is_known() && is_empty(only) => {
            let has_default = attribute.is_some_and(|it| it.behavior.default.is_some());
            if has_default && new.is_none() { Likeness::Different } else { Likeness::Same }
        }
        (Some(old), None) => match attribute {
            // Only a primitive has a default, and the table may lack it.
            Some(it) if it.behavior.default.is_some() || !it.ty.is_primitive() && !it.computed => Likeness::Different,
            Some(it) if is_setting(old) && it.behavior.presence == Replacement::Never => Likeness::Same,
            Some(it) if !it.computed => Likeness::Unsure,
            _ => Likeness::Same,
        },
        (Some(old), Some(new)) if new.is_wholly_known() && has_same_contents(old, new) => Likeness::Same,
        (Some(old), Some(new)) => match old.as_str().zip(new.as_str()) {
            // Some keep only a hash, or complete a version or a name.
            Some((old, new)) if is_hash(old) && !is_hash(new) => Likeness::Unsure,
            Some((old, new)) if old.starts_with(&format!("{new}.")) || old.ends_with(&format!("/{new}")) => {
                Likeness::Unsure
            }
            _ => Likeness::Different,
        },
        _ => Likeness::Different,
    }
}
