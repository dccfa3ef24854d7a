//! How a `for_each` makes its keys, and the same loop with other keys.

use crate::prelude::*;
use crate::refactors::keys::{self, Element};

/// A `for_each` as `{ for KEY, VALUE in COLLECTION : … }`, whether or not it is written so.
pub(super) struct Keyed<'a> {
    site: &'a Site<'a>,
    for_each: &'a Expr,
    /// The `for` expression, which may be in a local, and whether other code reads that local.
    written: Option<(&'a Expr, &'a For, bool)>,
    pub collection: &'a Expr,
    pub key_name: String,
    pub value_name: String,
}

/// One round that makes an instance.
pub(super) struct Round {
    pub element: Element,
    /// Of the collection, and of the key as the loop computes it.
    pub kinds: (Kind, Kind),
    pub own_key: Value,
}

impl<'a> Keyed<'a> {
    pub fn of(site: &'a Site) -> Result<Keyed<'a>, Reason> {
        let for_each = site.block().body.value("for_each").filter(|_| site.has_instances());
        let for_each = for_each.ok_or_else(|| format!("`{}` has no `for_each`", site.address()))?.without_parens();
        let (expr, is_shared) = match site.module.definition(for_each).zip(site.module.item_named(for_each)) {
            Some((expr, local)) => (expr.without_parens(), site.module.readers(local).len() > 1),
            None => (for_each, false),
        };
        let written = expr.as_for().filter(|it| it.key.is_some() && !it.grouped).map(|it| (expr, it, is_shared));
        let mut names = Names::at(&site.source, site.block().span());
        names.avoid(expr);
        let clause = written.map(|(_, it, _)| &it.clause);
        let collection = clause.map_or(for_each, |clause| &clause.collection);
        let value_name = clause.and_then(|it| it.value_variable()).map(|it| it.name.to_string());
        let value_name = value_name.unwrap_or_else(|| names.element_of(collection));
        let key_name = clause.and_then(|it| it.key_variable()).map(|it| it.name.to_string());
        let key_name = key_name.unwrap_or_else(|| names.fresh(&["key", &format!("{value_name}_key")]));
        Ok(Keyed { site, for_each, written, collection, key_name, value_name })
    }

    pub fn rounds(&self, expansion: &Expansion, frame: &Frame) -> Result<Vec<Round>, Reason> {
        let Expansion::Each(whole) = expansion else { return Ok(Vec::new()) };
        let round = |key: &Value, own_key: Value, value: Value, kind| {
            Ok(Round {
                element: Element { old: Some(InstanceKey::Key(keys::text_of(key)?)), value },
                kinds: (kind, key.kind()),
                own_key,
            })
        };
        let Some((_, it, _)) = self.written else {
            let entries = access::entries(whole).into_iter().flatten();
            return entries.map(|(key, value)| round(&key, key.clone(), value, whole.kind())).collect();
        };
        let kind = frame.peek(self.collection).map_or(Kind::Any, |collection| collection.kind());
        let mut rounds = Vec::new();
        frame.peek_rounds(&it.clause, &mut |inside| {
            let is_taken =
                it.condition.as_ref().is_none_or(|it| inside.peek(it).and_then(|it| it.as_bool()) == Some(true));
            let key = it.key.as_ref().filter(|_| is_taken).and_then(|key| inside.peek(key));
            if let Some((key, binding)) = key.zip(inside.bindings().next().filter(|it| !it.stand_in)) {
                rounds.push(round(&key, binding.key.clone(), binding.value.clone(), kind));
            }
        });
        rounds.into_iter().collect()
    }

    /// The same from a state, which does not tell the collection's own keys.
    pub fn stored_rounds(&self, frame: &Frame) -> Option<Vec<Round>> {
        let stored = keys::stored(self.site, frame, &|it| is_each(it, "value")).filter(|_| self.yields_element())?;
        let collection = frame.peek(self.collection).filter(|it| it.kind().is_collection())?;
        let round = |element| Round {
            element,
            kinds: (collection.kind(), Kind::String),
            own_key: access::any_entry(&collection).0,
        };
        Some(stored.into_iter().map(round).collect())
    }

    /// Whether `each.value` is the collection's element.
    pub fn yields_element(&self) -> bool {
        self.written.is_none_or(|(_, it, _)| it.keeps_elements())
    }

    /// Whether another `for_each` has the old keys and the collection's elements, also once the keys have changed.
    pub fn is_looped_by(&self, for_each: &Expr) -> bool {
        self.yields_element() && for_each.is_same(self.for_each)
    }

    pub fn has_own_keys(&self) -> bool {
        self.old_key(&self.key_name, &self.value_name) == self.key_name
    }

    /// The old key, with this code in place of the loop's variables.
    pub fn old_key(&self, key: &str, value: &str) -> String {
        let Some(old) = self.written.and_then(|(_, it, _)| it.key.as_ref()) else { return key.into() };
        let mut edits = Vec::new();
        old.free_names(&mut |name, expr| {
            let code = [(&self.key_name, key), (&self.value_name, value)].into_iter().find(|it| name == it.0);
            edits.extend(code.map(|(_, code)| Edit::replace(expr.span, code)));
        });
        let code = self.edited(old.span, edits);
        if Precedence::of(old) < Precedence::Term { format!("({code})") } else { code }
    }

    /// A map from each old key to `value`, which may read the loop's variables.
    pub fn by_old_key(&self, value: &str) -> String {
        self.filtered(&self.old_key(&self.key_name, &self.value_name), value)
    }

    /// A map from each new key to the old one, where positions in the collection cannot tell it: an element that the
    /// loop leaves out may have the same new key, or none.
    pub fn old_keys_if_filtered(&self, new_key: &str) -> Option<String> {
        let (_, it, _) = self.written.filter(|(_, it, _)| it.condition.is_some())?;
        let needs_position =
            it.key.as_ref()?.reads(|name| name == self.key_name || name == self.value_name && !self.yields_element());
        needs_position.then(|| self.filtered(new_key, &self.old_key(&self.key_name, &self.value_name)))
    }

    fn filtered(&self, key: &str, value: &str) -> String {
        let condition = self.written.and_then(|(_, it, _)| it.condition.as_ref());
        let filter = condition.map(|it| format!(" if {}", self.code(it))).unwrap_or_default();
        self.object(&format!("{key} => {value}{filter}"))
    }

    fn object(&self, body: &str) -> String {
        let mut words = body.split(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '-'));
        let key = if words.any(|word| word == self.key_name) { format!("{}, ", self.key_name) } else { String::new() };
        format!("{{ for {key}{} in {} : {body} }}", self.value_name, self.code(self.collection))
    }

    /// Gives the `for_each` a new key, which may read the loop's variables. A local that others read stays as it is.
    pub fn with_key(&self, key: &str, is_string: bool) -> Vec<Edit> {
        let Some((expr, it, is_shared)) = self.written else {
            return vec![Edit::replace(self.for_each.span, self.object(&format!("{key} => {}", self.value_name)))];
        };
        let is_set = key == self.value_name && is_string;
        if (is_set || key == self.key_name) && self.yields_element() && it.condition.is_none() {
            let (replaced, code) = (if is_shared { self.for_each } else { expr }, self.code(self.collection));
            return vec![Edit::replace(replaced.span, if is_set { format!("toset({code})") } else { code })];
        }
        let reads_key = key == self.key_name
            || it.condition.iter().chain([&it.value]).any(|it| it.reads(|name| name == self.key_name));
        let mut edits: Vec<Edit> = it.key.iter().map(|old| Edit::replace(old.span, key)).collect();
        edits.extend(match it.clause.variables.as_slice() {
            [value] if reads_key => Some(Edit::before(value.span, format!("{}, ", self.key_name))),
            [unused, value] if !reads_key => Some(Edit::delete(unused.span.to(value.span.at_start()))),
            _ => None,
        });
        if is_shared { vec![Edit::replace(self.for_each.span, self.edited(expr.span, edits))] } else { edits }
    }

    fn code(&self, expr: &Expr) -> String {
        write::code(self.site.workspace(), expr, Precedence::Conditional)
    }

    /// The text of a span after edits inside it.
    fn edited(&self, span: Span, edits: Vec<Edit>) -> String {
        edit::apply_within(self.site.workspace(), span, edits).unwrap_or_default()
    }
}
