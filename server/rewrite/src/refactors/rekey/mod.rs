//! Keys a `for_each` by its map's own keys, or by another attribute of the elements.

mod keyed;

use tfeach_check::secrets::Secrets;

use self::keyed::{Keyed, Round};
use super::keys::{self, Element};
use crate::prelude::*;
use crate::rekey::{KeyMove, is_counted, read_instances_or, written_key};

pub(crate) static REFACTORING: Refactoring = Refactoring {
    name: "rekey",
    summary: "Key a for_each by the map's own keys or another attribute, with moved blocks",
    extracts: false,
    takes_key: true,
    offer,
    propose,
};

/// The block's instances, in every caller and environment.
struct Data<'a> {
    site: &'a Site<'a>,
    keyed: Keyed<'a>,
    elements: Vec<Seen<Vec<Element>>>,
    own_keys: Vec<Seen<Vec<Element>>>,
    /// Set if no instance is in sight.
    stand_in: Option<Value>,
    kind: Kind,
    had_string_keys: bool,
    secrets: Secrets,
}

fn offer(site: &Site) -> Vec<Offer> {
    let Ok(data) = Data::of(site, Effort::Quick) else { return Vec::new() };
    let offer = |key: Key| Offer { title: data.title(&key), key: keys::spelling(&key) };
    data.choices().into_iter().take(keys::OFFERS).map(offer).collect()
}

fn propose(site: &Site, wanted: Option<&str>) -> Result<Vec<Rewrite>, Reason> {
    let data = Data::of(site, Effort::Complete)?;
    let best = || data.choices().into_iter().next().ok_or("no other attribute is seen to tell the elements apart");
    let key = wanted.map_or_else(best, |names| Ok(keys::parse(names)))?;
    let moves = KeyMoves::of(site.analysis, &site.module, site.item, &data.moves(&key, |_| true)?)?;
    let edits = Rekeying { data: &data, key: &key, moves: &moves }.edits()?;
    Ok(vec![Rewrite::new(data.title(&key), edits).moving(&moves)])
}

impl<'a> Data<'a> {
    fn of(site: &'a Site, effort: Effort) -> Result<Data<'a>, Reason> {
        let keyed = Keyed::of(site)?;
        let read = |expansion: &Expansion, frame: &Frame| keyed.rounds(expansion, frame);
        let stored = |frame: &Frame| keyed.stored_rounds(frame);
        let all = read_instances_or(site.analysis, (&site.module, site.item), effort, site.cancel, read, stored)?;
        let taking = |value_of: fn(&Round) -> &tfeach_values::Value| -> Vec<_> {
            let element = |round: &Round| Element { old: round.element.old.clone(), value: value_of(round).clone() };
            all.iter().map(|seen| seen.with(seen.value.iter().map(element).collect())).collect()
        };
        let (elements, own_keys) = (taking(|round| &round.element.value), taking(|round| &round.own_key));
        let stand_in = keys::stand_in(site, keyed.collection, &elements)?;
        let kinds = || all.iter().flat_map(|seen| &seen.value).map(|round| round.kinds);
        let kind = kinds().map(|(collection, _)| collection).chain(stand_in.as_ref().map(Value::kind)).next();
        let had_string_keys = kinds().all(|(_, key)| key == Kind::String);
        let secrets = match effort {
            Effort::Complete => Secrets::complete(site.analysis),
            Effort::Quick => Secrets::of(site.analysis, Vec::new()),
        };
        Ok(Data {
            site,
            keyed,
            elements,
            own_keys,
            stand_in,
            kind: kind.unwrap_or(Kind::Any),
            had_string_keys,
            secrets,
        })
    }

    /// Where each element is its key, the keys are a map's own, or the elements of a list or set.
    fn takes_own_keys(&self, key: &Key) -> bool {
        key.is_element() && self.kind == Kind::Mapping
    }

    fn title(&self, key: &Key) -> String {
        match keys::spelling(key) {
            Some(names) => format!("Key instances by `{}`", names.replace(',', "` and `")),
            None if self.takes_own_keys(key) => "Key instances by the map's own keys".into(),
            None => "Key instances by their values".into(),
        }
    }

    fn moves(&self, key: &Key, counts: fn(&Seen<Vec<Element>>) -> bool) -> Result<Vec<Seen<Vec<KeyMove>>>, Reason> {
        let takes_own_keys = self.takes_own_keys(key);
        let all = if takes_own_keys { &self.own_keys } else { &self.elements };
        let moves = keys::moves_to(&self.secrets, all.iter().filter(|seen| counts(seen)), key)?;
        match moves.iter().flat_map(|seen| &seen.value).all(|(old, new)| old.as_ref() == Some(new)) {
            // Keys that only happen to equal the map's own are still worth replacing.
            true if self.stand_in.is_some() => Ok(moves),
            true if !takes_own_keys || self.keyed.has_own_keys() => Err("the instances have those keys already".into()),
            _ => Ok(moves),
        }
    }

    /// The best first.
    fn choices(&self) -> Vec<Key> {
        if let Some(collection) = &self.stand_in {
            let own = Some(Key::element()).filter(|_| self.kind == Kind::Mapping && !self.keyed.has_own_keys());
            return own.into_iter().chain(keys::for_stand_in(self.site, collection)).collect();
        }
        let has_several = self.elements.iter().any(|seen| seen.value.len() > 1);
        let is_apt = |key: &Key| match &key.parts[..] {
            // Every attribute of a lone element is unique, which is no sign that it names anything.
            [path] => {
                has_several
                    || path.iter().any(|it| words::identifying_rank(it).is_some() || words::ends_like_identifier(it))
            }
            // A map's keys name its entries better than any pair does.
            _ => has_several && self.kind == Kind::Sequence && self.keyed.has_own_keys(),
        };
        let all =
            [Key::element()].into_iter().chain(keys::choices(self.site, &self.elements).into_iter().filter(is_apt));
        // A key that only a doubt speaks against stays, to be refused with that reason.
        all.filter(|key| self.moves(key, Seen::is_in_sight).is_ok()).collect()
    }
}

struct Rekeying<'a> {
    data: &'a Data<'a>,
    key: &'a Key,
    moves: &'a KeyMoves,
}

impl Rekeying<'_> {
    fn edits(&self) -> Result<Vec<Edit>, Reason> {
        let Data { site, keyed, .. } = self.data;
        let are_strings = keys::are_strings(&self.data.elements, self.key);
        let imported_key = |for_each: &Expr, key: &Expr| {
            let old_key = tfeach_syntax::parse_expression(FileId::NONE, &keyed.old_key("each.key", "each.value")).tree;
            let is_parallel = for_each.is_same(keyed.collection) && key.is_same(&old_key);
            if self.data.takes_own_keys(self.key) {
                return is_parallel.then(|| "each.key".into());
            }
            // In an address, a number would be taken for a position.
            let follows = is_parallel || keyed.is_looped_by(for_each) && is_each(key, "key");
            (follows && are_strings).then(|| write::key_of("each.value", self.key))
        };
        // A key that is computed is the old one, so it is looked up in a local.
        let noun = site.block().labels.last().map_or("instance", |label| label.name.as_str());
        let (table, mut is_table_used) = (Names::of_locals(&site.module).fresh(&[&format!("{noun}_keys")]), false);
        let in_reader = |used: &Use| {
            let moved_to = used.step.and_then(written_key).and_then(|old| self.moves.destination(Some(&old)));
            if let Some((step, key)) = used.step.zip(moved_to) {
                return Some(vec![replace_step(step, write::key_step(Some(key)))]);
            }
            if let Some(key) = used.key() {
                is_table_used = true;
                return Some(write::wrap(key, &format!("local.{table}["), "]").into());
            }
            let by_old_key = keyed.by_old_key(&format!("{}[{}]", site.address(), self.new_key()));
            Some(if is_counted(used) { Vec::new() } else { vec![Edit::replace(used.expr.span, by_old_key)] })
        };
        let old_key = self.old_key();
        let in_body = |used: &Use| if is_each(used.expr, "key") { vec![put_key(used, &old_key)] } else { Vec::new() };
        let rekey = Rekey { moves: Some(self.moves), imported_key: &imported_key, ..site.rekey() };
        let mut edits = [keyed.with_key(&self.new_key(), are_strings), rekey.edits(in_body, in_reader)?].concat();
        if is_table_used {
            let local =
                place::add_local(&site.source, site.block().header(), &table, &keyed.by_old_key(&self.new_key()));
            edits.extend(local.ok_or("the block is nested in another")?);
        }
        Ok(edits)
    }

    /// In terms of the loop's variables.
    fn new_key(&self) -> String {
        let Keyed { key_name, value_name, .. } = &self.data.keyed;
        if self.data.takes_own_keys(self.key) { key_name.clone() } else { write::key_of(value_name, self.key) }
    }

    /// In terms of the new `each`.
    fn old_key(&self) -> String {
        let table = self.data.keyed.old_keys_if_filtered(&self.new_key());
        let code = match table.filter(|_| !self.data.takes_own_keys(self.key)) {
            Some(table) => format!("{table}[each.key]"),
            None => self.old_key_from_collection(),
        };
        if self.data.had_string_keys { code } else { format!("tostring({code})") }
    }

    fn old_key_from_collection(&self) -> String {
        let Data { site, keyed, elements, kind, .. } = self.data;
        let collection = write::code(site.workspace(), keyed.collection, Precedence::Term);
        let (key, value) = match self.data.takes_own_keys(self.key) {
            true => ("each.key".into(), format!("{collection}[each.key]")),
            false => {
                let list = match kind {
                    Kind::Mapping => format!("values({collection})"),
                    Kind::Set => format!("tolist({collection})"),
                    _ => collection.clone(),
                };
                let sought = if keys::are_strings(elements, self.key) { "each.key" } else { "tonumber(each.key)" };
                let position = format!("index({}, {sought})", keys::list_code(&list, self.key));
                let value = format!("{list}[{position}]");
                (if *kind == Kind::Mapping { format!("keys({collection})[{position}]") } else { position }, value)
            }
        };
        keyed.old_key(&key, if keyed.yields_element() { "each.value" } else { &value })
    }
}

/// A template that goes into another joins it, as an author would write it.
fn put_key(used: &Use, code: &str) -> Edit {
    let joined = || {
        let inside = code.strip_prefix('"')?.strip_suffix('"').filter(|it| !it.ends_with(['$', '%']))?;
        let template = used.around(used.expr).parent_of(used.expr.span)?.as_template()?;
        let (marker, _) = template.interpolation_at(used.expr.span)?;
        let is_plain = template.form == TemplateForm::Quoted && !marker.strips_before && !marker.strips_after;
        is_plain.then(|| Edit::replace(marker.span, inside))
    };
    joined().unwrap_or_else(|| Edit::replace(used.expr.span, code))
}
