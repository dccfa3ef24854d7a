//! Turns `count = length(list)` into a `for_each` whose keys name the elements.

mod counted;

use tfeach_eval::{Expansion, Frame, InstanceKey, Item};
use tfeach_syntax::{Attribute, Expr, ExprKind, Span, Str};
use tfeach_values::{Kind, Marks, Value, access};

use self::counted::{Counted, only_argument, picked};
use super::keys::{self, Element};
use super::readers::{self, Reader};
use super::{Offer, Reason, Refactoring, Rewrite, Site};
use crate::describe;
use crate::edit::moved::{self, Moves, Seen};
use crate::edit::names::Names;
use crate::edit::write::{self, Precedence};
use crate::edit::{Edit, place};
use crate::secret_names::is_secret_name;

const TITLE: &str = "Convert count to for_each";

pub(crate) static REFACTORING: Refactoring = Refactoring {
    name: "count-to-for-each",
    summary: "Key the instances of a counted block by name, with moved blocks",
    extracts: false,
    takes_key: true,
    offer: |site| Offer::single(TITLE, counted(site).is_ok()),
    propose,
};

struct Conversion<'a> {
    site: &'a Site<'a>,
    count: &'a Attribute,
    counted: Counted<'a>,
    /// The collection, as code that a step can follow.
    collection: String,
    kind: Kind,
    /// What gives the keys, unless the elements or a map's own keys do.
    attribute: Option<Str>,
    has_string_keys: bool,
    moves: Moves,
}

fn counted<'a>(site: &'a Site) -> Result<(&'a Attribute, Counted<'a>), Reason> {
    let count = site.block().body.attribute("count").filter(|_| site.has_instances());
    let count = count.ok_or_else(|| format!("`{}` has no `count`", site.address()))?;
    let counted = Counted::of(&site.module, &count.value);
    Ok((count, counted.ok_or("the `count` is not the `length()` of a collection, so nothing names the instances")?))
}

fn propose(site: &Site, wanted: Option<&str>) -> Result<Vec<Rewrite>, Reason> {
    let (count, counted) = counted(site)?;
    let kind = std::cell::Cell::new(Kind::Sequence);
    let marks = if gives_passwords(site, counted.collection) { Marks::MASKED } else { Marks::empty() };
    let read = |expansion: &Expansion, frame: &Frame| {
        if expansion.count() == Some(0) {
            return Ok(Vec::new());
        }
        let collection = frame.peek(counted.collection).ok_or("the collection cannot be evaluated")?;
        kind.set(collection.kind());
        elements(&collection.marked(marks))
    };
    let all = moved::read_instances(site.analysis, &site.module, site.item, site.cancel, read)?;
    keys::require_some(&all, &site.address())?;
    let attribute = key_attribute(&all, wanted)?;
    let moves = keys::moves_to(&all, attribute.as_deref())?;
    let conversion = Conversion {
        site,
        count,
        counted,
        collection: write::code(site.workspace(), counted.collection, Precedence::Term),
        kind: kind.get(),
        has_string_keys: keys::are_strings(&all, attribute.as_deref()),
        attribute,
        moves: Moves::of_block(&site.module, site.item, &moves)?,
    };
    let shared = conversion.edits()?;
    let rewrite = |for_each: String| {
        let argument = place::replace_keeping_comments(&site.source, count.span(), &format!("for_each = {for_each}"));
        Rewrite::new(TITLE, [vec![argument], shared.clone()].concat()).moving(site, conversion.moves.clone())
    };
    Ok(conversion.for_each().into_iter().map(rewrite).collect())
}

/// Whether each element, as it is, goes to an argument such as `password`. A `secret` is more often given a name.
fn gives_passwords(site: &Site, collection: &Expr) -> bool {
    let is_collection = |it: &Expr| site.source.slice(it.span) == site.source.slice(collection.span);
    let is_element = |it: &Expr| matches!(&it.kind, ExprKind::Index(index) if is_collection(&index.base));
    let takes_password = |name: &str| is_secret_name(name) && !name.ends_with("secret");
    site.block().body.attributes.iter().any(|it| takes_password(&it.name.name) && is_element(&it.value))
}

/// Of a map, they are its keys.
fn elements(collection: &Value) -> Result<Vec<Element>, Reason> {
    let Some(entries) = access::entries(collection) else {
        return Err(keys::key_of(collection).err().unwrap_or_else(|| "the `count` is the length of a string".into()));
    };
    let element = |(position, (key, value)): (usize, (Value, Value))| Element {
        old: InstanceKey::Index(position),
        value: if collection.kind() == Kind::Mapping { key } else { value }.marked(collection.marks()),
    };
    Ok(entries.enumerate().map(element).collect())
}

fn key_attribute(all: &[Seen<Vec<Element>>], wanted: Option<&str>) -> Result<Option<Str>, Reason> {
    let Some(first) = keys::elements(all).next().filter(|_| wanted.is_none()) else { return Ok(wanted.map(Str::from)) };
    let names = keys::naming_attributes(all);
    let is_record = first.as_unknown().is_some_and(|it| it.as_record().is_some());
    let alone = names.iter().find(|name| keys::moves_to(all, Some(name)).is_ok()).cloned();
    match alone.or_else(|| keys::naming_pair(all)).or(names.first().cloned()) {
        None if first.is_known() && first.kind().is_collection() || is_record => {
            Err(format!("each element is {}, with no attribute that could name it", describe::a_value(first)))
        }
        best => Ok(best),
    }
}

impl Conversion<'_> {
    /// Alternatives. A conditional spares a collection that may be null, but its branches must have one type.
    fn for_each(&self) -> Vec<String> {
        let (workspace, counted) = (self.site.workspace(), &self.counted);
        let collection = write::code(workspace, counted.collection, Precedence::Or);
        let mut names = Names::at(&self.site.source, self.count.value.span);
        let item = names.element_of(counted.collection);
        let (clause, key) = match self.kind {
            Kind::Mapping => {
                let key = names.fresh(&["key"]);
                (format!("{key}, {item}"), key)
            }
            _ => (item.clone(), self.key_of(&item)),
        };
        let keyed = |filter: &str| format!("{{ for {clause} in {collection} : {key} => {item}{filter} }}");
        let plain = match self.kind {
            Kind::Mapping => counted.guarded(workspace, &collection, "{}"),
            _ if self.attribute.is_some() || !self.has_string_keys => counted.guarded(workspace, &keyed(""), "{}"),
            _ => format!("toset({})", counted.guarded(workspace, &collection, "[]")),
        };
        [plain].into_iter().chain(counted.has_condition().then(|| keyed(&counted.filter(workspace)))).collect()
    }

    /// All but the `for_each` itself.
    fn edits(&self) -> Result<Vec<Edit>, Reason> {
        let Site { analysis, module, item, .. } = self.site;
        let mut edits: Vec<Edit> = readers::key_uses(self.site)?.into_iter().map(|it| self.own_use(it)).collect();
        edits.extend(readers::of(module, *item).iter().flat_map(|reader| self.reader(reader)));
        let imported = |for_each: &Expr, key: &Expr| {
            let is_parallel = self.kind == Kind::Sequence && self.is_same_code(for_each, self.counted.collection);
            (is_parallel && self.site.workspace().text(key.span) == "each.key")
                .then(|| keys::address_code(self.attribute.as_deref(), self.has_string_keys))?
        };
        edits.extend(readers::readdress(analysis, (module, *item), &self.moves, &imported)?);
        edits.extend(self.moves.write(analysis, module, *item)?);
        Ok(edits)
    }

    fn key_of(&self, element: &str) -> String {
        keys::code(element, self.attribute.as_deref())
    }

    /// What goes before and after a position to make it that instance's key.
    fn around_position(&self) -> (String, String) {
        match self.attribute.as_deref() {
            joined if keys::is_joined(joined) => (format!("{}[", keys::list_code(&self.ordered(), joined)), "]".into()),
            _ => (format!("{}[", self.ordered()), self.key_of("]")),
        }
    }

    /// A list, in the old order, of what the keys are taken from.
    fn ordered(&self) -> String {
        match self.kind {
            Kind::Mapping => format!("keys({})", self.collection),
            Kind::Set => format!("tolist({})", self.collection),
            _ => self.collection.clone(),
        }
    }

    fn is_same_code(&self, one: &Expr, other: &Expr) -> bool {
        let words = |expr: &Expr| self.site.workspace().text(expr.span).split_whitespace().collect::<String>();
        words(one) == words(other)
    }

    fn own_use(&self, (index, attribute): (&Expr, &Attribute)) -> Edit {
        let is_whole = |list: &Expr, function| {
            only_argument(list, function).is_some_and(|it| self.is_same_code(it, self.counted.collection))
        };
        let element = readers::parent(attribute, index).and_then(|parent| {
            let (list, _) = picked(parent).filter(|(_, position)| position.span == index.span)?;
            let name = match self.kind {
                Kind::Mapping if is_whole(list, "keys") => "each.key",
                Kind::Mapping if is_whole(list, "values") => "each.value",
                Kind::Set if is_whole(list, "tolist") => "each.value",
                Kind::Sequence if self.is_same_code(list, self.counted.collection) => "each.value",
                _ => return None,
            };
            Some(Edit::replace(parent.span, name))
        });
        element.unwrap_or_else(|| {
            let list = keys::list_code(&self.ordered(), self.attribute.as_deref());
            let key = if self.has_string_keys { "each.key".into() } else { self.key_of("each.value") };
            Edit::replace(index.span, format!("index({list}, {key})"))
        })
    }

    fn reader(&self, reader: &Reader) -> Vec<Edit> {
        match reader.step {
            Some(step) if reader.key().is_some() => self.index(step),
            Some(splat @ Expr { kind: ExprKind::Splat(it), .. }) => self.list(reader, splat, it.each.root().span),
            // A block that counts the instances can then be converted too, to the same keys.
            _ if self.counts_instances(reader.user) && reader.attribute.name.name == "count" => {
                vec![Edit::replace(reader.attribute.value.span, self.site.source.slice(self.count.value.span))]
            }
            _ if reader.is_counted() => Vec::new(),
            _ => self.list(reader, reader.expr, reader.expr.span),
        }
    }

    fn count_of(&self, user: Item) -> Option<&Expr> {
        self.site.module.block(user).body.value("count").filter(|_| matches!(user, Item::Resource(_) | Item::Call(_)))
    }

    fn counts_instances(&self, user: Item) -> bool {
        let measured = self.count_of(user).and_then(|count| only_argument(count, "length"));
        measured.is_some_and(|it| self.site.workspace().text(it.span) == self.site.address())
    }

    /// `block[position]`. Looking the key up keeps the meaning for other inputs, but would make a reader of one
    /// output wait for a whole module.
    fn index(&self, step: &Expr) -> Vec<Edit> {
        let Some(position) = readers::index_key(step) else { return Vec::new() };
        let written = moved::literal_key(position);
        let is_fixed = matches!(self.site.item, Item::Call(_)) || self.counted.collection.root().as_name().is_none();
        let (open, close) = self.around_position();
        match (&written, self.moves.destination(written.as_ref()).filter(|_| is_fixed)) {
            (_, Some(key)) => vec![readers::replace_step(step, moved::step(Some(key)))],
            (Some(InstanceKey::Index(at)), _) => vec![readers::replace_step(step, format!("[{open}{at}{close}]"))],
            _ => write::wrap(position, &open, &close).into(),
        }
    }

    /// A splat or the whole block, as a list in its old order. `head` ends where the steps for each instance start.
    fn list(&self, reader: &Reader, list: &Expr, head: Span) -> Vec<Edit> {
        let (workspace, address) = (self.site.workspace(), self.site.address());
        let head = reader.expr.span.to(head);
        let is_parallel = self.counts_instances(reader.user)
            || self.count_of(reader.user).is_some_and(|count| self.is_same_code(count, &self.count.value));
        let is_own_index = |position: &Expr| is_parallel && workspace.text(position.span) == "count.index";
        let picks_own = |it: &&Expr| picked(it).is_some_and(|(of, at)| of.span == list.span && is_own_index(at));
        if let Some(pick) = reader.parent_of(list).filter(picks_own) {
            let (open, close) = self.around_position();
            let instance = format!("{address}[{open}count.index{close}]");
            let rest = list.span.at_end().to(pick.span);
            return vec![Edit::replace(pick.span.to(head), instance), Edit::delete(rest)];
        }
        let mut names = Names::at(&self.site.source, self.count.value.span);
        names.avoid(&reader.attribute.value);
        let noun = crate::edit::names::element_noun(self.counted.collection).filter(|_| self.kind != Kind::Mapping);
        let item = names.fresh(&[noun.as_deref().unwrap_or("key"), "item"]);
        let source = match self.counted.guarded(workspace, &self.ordered(), "[]") {
            guarded if self.counted.has_condition() => format!("({guarded})"),
            plain => plain,
        };
        let start = format!("[for {item} in {source} : {address}[{}]", self.key_of(&item));
        vec![Edit::replace(head, start), Edit::after(list.span, "]")]
    }
}
