//! Turns `count = length(list)` into a `for_each` whose keys name the elements.

use tfeach_check::secrets::Secrets;
use tfeach_eval::module::Counted;

use super::keys::{self, Element};
use crate::prelude::*;
use crate::rekey::{is_counted, read_instances};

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
    key: Key,
    has_string_keys: bool,
    moves: KeyMoves,
}

fn counted<'a>(site: &'a Site) -> Result<(&'a Attribute, Counted<'a>), Reason> {
    let count = site.block().body.attribute("count").filter(|_| site.has_instances());
    let count = count.ok_or_else(|| format!("`{}` has no `count`", site.address()))?;
    let counted = site.module.counted(&count.value);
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
        if collection.as_unknown().is_some() && site.analysis.inputs().assume == Assume::NoState {
            return Ok(vec![Element { old: None, value: shape::element(&collection).marked(marks) }]);
        }
        elements(&collection.marked(marks))
    };
    let all = read_instances(site.analysis, (&site.module, site.item), Effort::Complete, site.cancel, read)?;
    let first = keys::first_element(&all, &site.address())?;
    let key = wanted.map_or_else(|| best_key(site, &all, first), |names| Ok(keys::parse(names)))?;
    let moves = keys::moves_to(&Secrets::complete(site.analysis), &all, &key)?;
    let conversion = Conversion {
        site,
        count,
        counted,
        collection: write::code(site.workspace(), counted.collection, Precedence::Term),
        kind: kind.get(),
        has_string_keys: keys::are_strings(&all, &key),
        key,
        moves: KeyMoves::of(site.analysis, &site.module, site.item, &moves)?,
    };
    let shared = conversion.edits()?;
    let rewrite = |for_each: String| {
        let argument = place::replace_keeping_comments(&site.source, count.span(), &format!("for_each = {for_each}"));
        Rewrite::new(TITLE, [vec![argument], shared.clone()].concat()).moving(&conversion.moves)
    };
    Ok(conversion.for_each().into_iter().map(rewrite).collect())
}

/// Whether each element, as it is, goes to an argument such as `password`. A `secret` is more often given a name.
fn gives_passwords(site: &Site, collection: &Expr) -> bool {
    let is_element = |it: &Expr| it.as_index().is_some_and(|index| index.base.is_same(collection));
    let takes_password = |name: &str| words::is_secret(name) && !name.ends_with("secret");
    site.block().body.attributes.iter().any(|it| takes_password(&it.name.name) && is_element(&it.value))
}

/// Of a map, they are its keys.
fn elements(collection: &Value) -> Result<Vec<Element>, Reason> {
    let Some(entries) = access::entries(collection) else {
        return Err(keys::text_of(collection).err().unwrap_or_else(|| "the `count` is the length of a string".into()));
    };
    let element = |(position, (key, value)): (usize, (Value, Value))| Element {
        old: Some(InstanceKey::Index(position)),
        value: if collection.kind() == Kind::Mapping { key } else { value }.marked(collection.marks()),
    };
    Ok(entries.enumerate().map(element).collect())
}

/// Where no key fits the data, the one that the names suggest is returned, to be refused with the reason.
fn best_key(site: &Site, all: &[Seen<Vec<Element>>], first: &Value) -> Result<Key, Reason> {
    let is_record = first.as_unknown().is_some_and(|it| it.as_record().is_some());
    let has_parts = is_record || first.kind().is_collection();
    if !has_parts || first.is_secret() {
        return Ok(Key::element());
    }
    let best = keys::choices(site, all).into_iter().next().or_else(|| keys::chooser(site).by_name(first));
    best.ok_or_else(|| format!("each element is {}, with no attribute that could name it", describe::a_value(first)))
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
            Kind::Mapping => self.guarded(&collection, "{}"),
            _ if !self.key.is_element() || !self.has_string_keys => self.guarded(&keyed(""), "{}"),
            _ => format!("toset({})", self.guarded(&collection, "[]")),
        };
        let filter = counted.condition.map(|(condition, wanted)| match wanted {
            true => format!(" if {}", write::code(workspace, condition, Precedence::Or)),
            false => format!(" if !{}", write::code(workspace, condition, Precedence::Unary)),
        });
        [plain].into_iter().chain(filter.as_deref().map(keyed)).collect()
    }

    /// `code` where there are instances, and `otherwise` where there are none.
    fn guarded(&self, code: &str, otherwise: &str) -> String {
        let Some((condition, wanted)) = self.counted.condition else { return code.into() };
        let (then, otherwise) = if wanted { (code, otherwise) } else { (otherwise, code) };
        format!("{} ? {then} : {otherwise}", write::code(self.site.workspace(), condition, Precedence::Or))
    }

    /// All but the `for_each` itself.
    fn edits(&self) -> Result<Vec<Edit>, Reason> {
        // In an address, a number would be taken for a position.
        let imported_key = |for_each: &Expr, key: &Expr| {
            let is_parallel = self.kind == Kind::Sequence && for_each.is_same(self.counted.collection);
            (is_parallel && is_each(key, "key") && self.has_string_keys).then(|| self.key_of("each.value"))
        };
        let rekey = Rekey { moves: Some(&self.moves), imported_key: &imported_key, ..self.site.rekey() };
        rekey.edits(|used| Vec::from_iter(self.own_use(used)), |used| Some(self.reader(used)))
    }

    fn key_of(&self, element: &str) -> String {
        write::key_of(element, &self.key)
    }

    /// What goes before and after a position to make it that instance's key.
    fn around_position(&self) -> (String, String) {
        if self.key.parts.len() > 1 {
            return (format!("{}[", keys::list_code(&self.ordered(), &self.key)), "]".into());
        }
        (format!("{}[", self.ordered()), self.key_of("]"))
    }

    /// A list, in the old order, of what the keys are taken from.
    fn ordered(&self) -> String {
        match self.kind {
            Kind::Mapping => format!("keys({})", self.collection),
            Kind::Set => format!("tolist({})", self.collection),
            _ => self.collection.clone(),
        }
    }

    fn own_use(&self, used: &Use) -> Option<Edit> {
        let (index, collection) = (Some(used.expr).filter(|it| is_count_index(it))?, self.counted.collection);
        if let Some(parent) = used.around(index).parent_of(index.span)
            && let Some((list, _)) = parent.as_pick().filter(|(_, position)| position.span == index.span)
        {
            let is_whole =
                |function| list.without_parens().argument_of(function).is_some_and(|it| it.is_same(collection));
            let name = match self.kind {
                Kind::Mapping if is_whole("keys") => Some("each.key"),
                Kind::Mapping if is_whole("values") => Some("each.value"),
                Kind::Set if is_whole("tolist") => Some("each.value"),
                Kind::Sequence if list.is_same(collection) => Some("each.value"),
                _ => None,
            };
            if let Some(name) = name {
                return Some(Edit::replace(parent.span, name));
            }
        }
        let key = if self.has_string_keys { "each.key".into() } else { self.key_of("each.value") };
        Some(Edit::replace(index.span, format!("index({}, {key})", keys::list_code(&self.ordered(), &self.key))))
    }

    fn reader(&self, reader: &Use) -> Vec<Edit> {
        match reader.step {
            Some(step) if reader.key().is_some() => self.index(step),
            Some(splat @ Expr { kind: ExprKind::Splat(it), .. }) => self.list(reader, splat, it.each.root().span),
            // A block that counts the instances can then be converted too, to the same keys.
            _ if self.counts_instances(reader.user) && reader.is_in("count") => {
                vec![Edit::replace(reader.attribute.value.span, self.site.source.slice(self.count.value.span))]
            }
            _ if is_counted(reader) => Vec::new(),
            _ => self.list(reader, reader.expr, reader.expr.span),
        }
    }

    fn count_of(&self, user: Item) -> Option<&Expr> {
        self.site.module.block(user).body.value("count").filter(|_| user.has_instances())
    }

    fn counts_instances(&self, user: Item) -> bool {
        let measured = self.count_of(user).and_then(|count| count.argument_of("length"));
        measured.and_then(|it| self.site.module.item_named(it.without_parens())) == Some(self.site.item)
    }

    /// `block[position]`. Looking the key up keeps the meaning for other inputs, but would make a reader of one
    /// output wait for a whole module.
    fn index(&self, step: &Expr) -> Vec<Edit> {
        let Some(position) = step.index_key() else { return Vec::new() };
        let written = InstanceKey::written(position);
        let is_fixed = matches!(self.site.item, Item::Call(_)) || self.counted.collection.root().as_name().is_none();
        let (open, close) = self.around_position();
        match (&written, self.moves.destination(written.as_ref()).filter(|_| is_fixed)) {
            (_, Some(key)) => vec![replace_step(step, write::key_step(Some(key)))],
            (Some(InstanceKey::Index(at)), _) => vec![replace_step(step, format!("[{open}{at}{close}]"))],
            _ => write::wrap(position, &open, &close).into(),
        }
    }

    /// A splat or the whole block, as a list in its old order. `head` ends where the steps for each instance start.
    fn list(&self, reader: &Use, list: &Expr, head: Span) -> Vec<Edit> {
        let address = self.site.address();
        let head = reader.expr.span.to(head);
        let is_parallel = self.counts_instances(reader.user)
            || self.count_of(reader.user).is_some_and(|count| count.is_same(&self.count.value));
        let is_own_index = |position: &Expr| is_parallel && is_count_index(position);
        let picks_own = |it: &&Expr| it.as_pick().is_some_and(|(of, at)| of.span == list.span && is_own_index(at));
        if let Some(pick) = reader.around(list).parent_of(list.span).filter(picks_own) {
            let (open, close) = self.around_position();
            let instance = format!("{address}[{open}count.index{close}]");
            let rest = list.span.at_end().to(pick.span);
            return vec![Edit::replace(pick.span.to(head), instance), Edit::delete(rest)];
        }
        let mut names = Names::at(&self.site.source, self.count.value.span);
        names.avoid(&reader.attribute.value);
        let noun = crate::edit::names::element_noun(self.counted.collection).filter(|_| self.kind != Kind::Mapping);
        let item = names.fresh(&[noun.as_deref().unwrap_or("key"), "item"]);
        let source = match self.guarded(&self.ordered(), "[]") {
            guarded if self.counted.condition.is_some() => format!("({guarded})"),
            plain => plain,
        };
        let start = format!("[for {item} in {source} : {address}[{}]", self.key_of(&item));
        vec![Edit::replace(head, start), Edit::after(list.span, "]")]
    }
}
