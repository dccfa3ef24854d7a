//! Turns a `count` into a `for_each` whose keys name the elements that it counts, or else their positions.

use tfeach_check::secrets::Secrets;
use tfeach_eval::module::Counted;

use super::keys::{self, Element};
use crate::prelude::*;
use crate::rekey::{is_counted, read_instances_or};

const TITLE: &str = "Convert count to for_each";
/// What `--key` takes for the positions.
const POSITION: &str = "count.index";
/// A greater `count` is not written out as a list.
const MOST_LISTED: usize = 8;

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
    /// For a plain number, that number stands in the collection's place.
    counted: Counted<'a>,
    /// The collection, as code that a step can follow.
    collection: String,
    kind: Kind,
    key: Key,
    has_string_keys: bool,
    by_position: bool,
    moves: KeyMoves,
}

/// The last is whether the `count` is a plain number.
fn counted<'a>(site: &'a Site) -> Result<(&'a Attribute, Counted<'a>, bool), Reason> {
    let count = site.block().body.attribute("count").filter(|_| site.has_instances());
    let count = count.ok_or_else(|| format!("`{}` has no `count`", site.address()))?;
    let number = count.value.unquoted();
    match site.module.counted(number) {
        Some(counted) => Ok((count, counted, false)),
        None if switch_of(site.module.followed(number)).is_some() => {
            Err("the `count` only switches the block on or off".into())
        }
        None => Ok((count, Counted { collection: number, condition: None }, true)),
    }
}

fn propose(site: &Site, wanted: Option<&str>) -> Result<Vec<Rewrite>, Reason> {
    let (count, counted, is_number) = counted(site)?;
    if is_number && wanted.is_some_and(|it| it != POSITION) {
        return Err("the `count` is not the `length()` of a collection, so nothing names the instances".into());
    }
    let (kind, by_position) = (std::cell::Cell::new(Kind::Sequence), is_number || wanted == Some(POSITION));
    let marks = if gives_passwords(site, counted.collection) { Marks::MASKED } else { Marks::empty() };
    let at_position = |old: Option<InstanceKey>| match old {
        Some(InstanceKey::Index(position)) => Some(Element { old, value: Value::number(position) }),
        _ => None,
    };
    let collection_in = |frame: &Frame| frame.peek(counted.collection).inspect(|it| kind.set(it.kind()));
    let stored = |frame: &Frame| {
        let is_map = collection_in(frame)?.kind() == Kind::Mapping;
        let is_list = |it: &Expr| {
            it.without_calls(&["keys", "tolist"]).is_same(counted.collection)
                && is_map == it.argument_of("keys").is_some()
        };
        let all =
            keys::stored(site, frame, &|it| it.as_pick().is_some_and(|(of, at)| is_count_index(at) && is_list(of)))?;
        let element = |it: Element| {
            if by_position { at_position(it.old) } else { Some(Element { value: it.value.marked(marks), ..it }) }
        };
        all.into_iter().map(element).collect()
    };
    let read = |expansion: &Expansion, frame: &Frame| {
        if expansion.count().is_none_or(|count| count == 0) {
            return Ok(Vec::new());
        }
        let collection = collection_in(frame).ok_or("the collection cannot be evaluated")?;
        if by_position {
            return Ok(expansion.keys().into_iter().filter_map(at_position).collect());
        }
        let from_state = collection.parts().any(|it| !it.is_known()).then(|| stored(frame)).flatten();
        from_state.map_or_else(|| elements(&collection.marked(marks)), Ok)
    };
    let all = read_instances_or(site.analysis, (&site.module, site.item), Effort::Complete, site.cancel, read, stored)?;
    let sample = keys::stand_in(site, counted.collection, &all)?.inspect(|it| kind.set(it.kind()));
    let stand_in =
        sample.as_ref().map(|it| if it.kind() == Kind::Mapping { Value::string("") } else { keys::any_element(it) });
    let first = stand_in.as_ref().or(keys::elements(&all).next()).ok_or("the collection cannot be evaluated")?;
    let with_way_on = |reason| format!("{reason}. `--key {POSITION}` keeps the positions as keys");
    let key = match wanted {
        _ if by_position => Key::element(),
        Some(names) => keys::parse(names),
        None => best_key(site, &all, first, sample.as_ref()).map_err(with_way_on)?,
    };
    let moves = keys::moves_to(&Secrets::complete(site.analysis), &all, &key).map_err(with_way_on)?;
    let conversion = Conversion {
        site,
        count,
        counted,
        collection: write::code(site.workspace(), counted.collection, Precedence::Term),
        kind: if is_number { Kind::Number } else { kind.get() },
        has_string_keys: keys::are_strings(&all, &key) && stand_in.iter().all(|it| keys::is_string(it, &key)),
        by_position,
        key,
        moves: KeyMoves::of(site.analysis, &site.module, site.item, &moves)?,
    };
    if by_position && !matches!(conversion.kind, Kind::Number | Kind::Sequence) {
        return Err("only the elements of a list have positions".into());
    }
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
fn best_key(site: &Site, all: &[Seen<Vec<Element>>], first: &Value, sample: Option<&Value>) -> Result<Key, Reason> {
    let is_record = first.as_unknown().is_some_and(|it| it.as_record().is_some());
    let has_parts = is_record || first.kind().is_collection();
    if !has_parts || first.is_secret() {
        return Ok(Key::element());
    }
    let best = keys::choices(site, all).into_iter().next().or_else(|| keys::chooser(site).by_name(first));
    best.or_else(|| keys::for_stand_in(site, sample?))
        .ok_or_else(|| format!("each element is {}, with no attribute that could name it", describe::a_value(first)))
}

impl Conversion<'_> {
    /// Alternatives. A conditional spares a collection that may be null, but its branches must have one type.
    fn for_each(&self) -> Vec<String> {
        let (workspace, counted) = (self.site.workspace(), &self.counted);
        let collection = write::code(workspace, counted.collection, Precedence::Or);
        let mut names = Names::at(&self.site.source, self.count.value.span);
        let item = self.element_name(&mut names);
        let (clause, key) = match self.kind {
            Kind::Number => {
                let count = tfeach_eval::constant(counted.collection).ok().and_then(|it| it.as_number()?.to_usize());
                let listed =
                    count.filter(|it| *it <= MOST_LISTED).map(|count| (0..count).map(|it| format!("\"{it}\"")));
                let listed = listed.map(|keys| keys.collect::<Vec<_>>().join(", "));
                let keys = listed.unwrap_or_else(|| format!("for {item} in {} : tostring({item})", self.ordered()));
                return vec![format!("toset([{keys}])")];
            }
            _ if self.by_position => {
                let key = names.fresh(&["index"]);
                (format!("{key}, {item}"), key)
            }
            Kind::Mapping => {
                let key = names.fresh(&["key"]);
                (format!("{key}, {item}"), key)
            }
            _ => (item.clone(), self.key_of(&item)),
        };
        let keyed = |filter: &str| format!("{{ for {clause} in {collection} : {key} => {item}{filter} }}");
        let plain = match self.kind {
            Kind::Mapping => self.guarded(&collection, "{}"),
            _ if !self.key.is_element() || !self.has_string_keys || self.by_position => self.guarded(&keyed(""), "{}"),
            _ => format!("toset({})", self.guarded(&collection, "[]")),
        };
        let filter = counted.condition.map(|(condition, wanted)| match wanted {
            true => format!(" if {}", write::code(workspace, condition, Precedence::Or)),
            false => format!(" if !{}", write::code(workspace, condition, Precedence::Unary)),
        });
        [plain].into_iter().chain(filter.as_deref().map(keyed)).collect()
    }

    /// `rule` for `var.public_inbound_acl_rules`, since the loop says it three times.
    fn element_name(&self, names: &mut Names) -> String {
        let noun = names::element_noun(self.counted.collection).unwrap_or_else(|| "item".into());
        match noun.rsplit_once('_') {
            _ if self.kind == Kind::Number => names.fresh(&["index"]),
            Some((start, last)) if start.contains('_') => names.fresh(&[last, &noun]),
            _ => names.fresh(&[&noun, &format!("{noun}_item")]),
        }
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
            (is_parallel && is_each(key, "key") && self.has_string_keys && !self.by_position)
                .then(|| self.key_of("each.value"))
        };
        let rekey = Rekey { moves: Some(&self.moves), imported_key: &imported_key, ..self.site.rekey() };
        rekey.edits(|used| Vec::from_iter(self.own_use(used)), |used| Some(self.reader(used)))
    }

    fn key_of(&self, element: &str) -> String {
        write::key_of(element, &self.key)
    }

    /// What goes before and after a position to make it that instance's key.
    fn around_position(&self) -> (String, String) {
        // Terraform turns a number into the key that spells it.
        if self.by_position {
            return Default::default();
        }
        if self.key.parts.len() > 1 {
            return (format!("{}[", keys::list_code(&self.ordered(), &self.key)), "]".into());
        }
        (format!("{}[", self.ordered()), self.key_of("]"))
    }

    /// A list, in the old order, of what the keys are taken from.
    fn ordered(&self) -> String {
        match self.kind {
            Kind::Number => format!("range({})", self.site.workspace().text(self.counted.collection.span)),
            _ if self.by_position => format!("range(length({}))", self.collection),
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
            // `var.tags[keys(var.tags)[count.index]]` is the entry itself.
            let is_entry = |it: &&Expr| it.as_index().is_some_and(|it| it.base.is_same(collection));
            if let Some(entry) = used.around(parent).parent_of(parent.span).filter(is_entry)
                && name == Some("each.key")
            {
                return Some(Edit::replace(entry.span, "each.value"));
            }
            if let Some(name) = name {
                return Some(Edit::replace(parent.span, name));
            }
            // `var.nodes.*.name[count.index]` is the element's name.
            if let Some(splat) =
                list.as_splat().filter(|it| self.kind == Kind::Sequence && it.source.is_same(collection))
            {
                let steps = self.site.workspace().text(splat.each.root().span.at_end().to(list.span));
                return Some(Edit::replace(parent.span, format!("each.value{steps}")));
            }
        }
        if self.by_position {
            let is_converted =
                |it: &Expr| it.as_template().is_some_and(|it| !it.passes_through) || it.as_index().is_some();
            let is_converted = used.around(index).parent_of(index.span).is_some_and(is_converted);
            return Some(Edit::replace(index.span, if is_converted { "each.key" } else { "tonumber(each.key)" }));
        }
        Some(Edit::replace(index.span, self.own_position()))
    }

    /// What `count.index` was.
    fn own_position(&self) -> String {
        let key = if self.has_string_keys { "each.key".into() } else { self.key_of("each.value") };
        format!("index({}, {key})", keys::list_code(&self.ordered(), &self.key))
    }

    /// Whether a block that was converted earlier, to the same keys, works out its own position here.
    fn is_converted_index(&self, position: &Expr) -> bool {
        self.site.workspace().text(position.span) == self.own_position() && self.has_string_keys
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
        let is_fixed = self.by_position
            || matches!(self.site.item, Item::Call(_))
            || self.counted.collection.root().as_name().is_none();
        let (open, close) = self.around_position();
        match (&written, self.moves.destination(written.as_ref()).filter(|_| is_fixed)) {
            _ if self.is_converted_index(position) => vec![Edit::replace(position.span, "each.key")],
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
        // `element()` wraps around, which only a position of its own rules out.
        let is_in_range = |pick: &Expr, at: &Expr| match is_count_index(at) {
            true => is_parallel || pick.as_index().is_some(),
            false => self.is_converted_index(at) || at.is_literal_key() && pick.as_index().is_some(),
        };
        if let Some(pick) = reader.around(list).parent_of(list.span)
            && let Some((_, at)) = pick.as_pick().filter(|(of, at)| of.span == list.span && is_in_range(pick, at))
        {
            let ((open, close), position) = (self.around_position(), self.site.workspace().text(at.span));
            let key = if self.is_converted_index(at) { "each.key".into() } else { format!("{open}{position}{close}") };
            let instance = format!("{address}[{key}]");
            let rest = list.span.at_end().to(pick.span);
            return vec![Edit::replace(pick.span.to(head), instance), Edit::delete(rest)];
        }
        // A map's positions were in the order of its keys, as the instances now are.
        if self.kind == Kind::Mapping {
            return write::wrap(reader.expr, "values(", ")").into();
        }
        let mut names = Names::at(&self.site.source, self.count.value.span);
        names.avoid(&reader.attribute.value);
        let item = if self.by_position { names.fresh(&["index"]) } else { self.element_name(&mut names) };
        let source = match self.guarded(&self.ordered(), "[]") {
            guarded if self.counted.condition.is_some() => format!("({guarded})"),
            plain => plain,
        };
        let start = format!("[for {item} in {source} : {address}[{}]", self.key_of(&item));
        vec![Edit::replace(head, start), Edit::after(list.span, "]")]
    }
}
