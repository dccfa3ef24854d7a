//! Keys a `for_each` by its map's own keys, or by another attribute of the elements.

mod keyed;

use tfeach_syntax::{Attribute, Expr, ExprKind, Part, Str, TemplateForm};
use tfeach_values::Kind;

use self::keyed::{Keyed, Round};
use super::keys::{self, Element};
use super::readers::{self, Reader};
use super::{Offer, Reason, Refactoring, Rewrite, Site};
use crate::edit::moved::{self, Move, Moves, Seen};
use crate::edit::names::Names;
use crate::edit::write::{self, Precedence};
use crate::edit::{Edit, place};

/// The menu of actions has room for this many keys. `--key` takes any.
const OFFERS: usize = 3;
/// How many scenarios the offers are drawn from, since they are asked for whenever the cursor moves.
const SAMPLED: usize = 4;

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
    kind: Kind,
    had_string_keys: bool,
}

fn offer(site: &Site) -> Vec<Offer> {
    let Ok(data) = Data::of(site, SAMPLED) else { return Vec::new() };
    let offer = |it: Option<Str>| Offer { title: data.title(it.as_deref()), key: it.map(|name| name.to_string()) };
    data.choices().into_iter().take(OFFERS).map(offer).collect()
}

fn propose(site: &Site, wanted: Option<&str>) -> Result<Vec<Rewrite>, Reason> {
    let data = Data::of(site, usize::MAX)?;
    let best = || data.choices().into_iter().next().ok_or("no other attribute is seen to tell the elements apart");
    let attribute = wanted.map_or_else(best, |name| Ok(Some(name.into())))?;
    let moves = Moves::of_block(&site.module, site.item, &data.moves(attribute.as_deref())?)?;
    let edits = Rekeying { data: &data, attribute: attribute.as_deref(), moves: &moves }.edits()?;
    Ok(vec![Rewrite::new(data.title(attribute.as_deref()), edits).moving(site, moves)])
}

impl<'a> Data<'a> {
    fn of(site: &'a Site, scenarios: usize) -> Result<Data<'a>, Reason> {
        let keyed = Keyed::of(site)?;
        let all = moved::sample_instances(
            site.analysis,
            (&site.module, site.item),
            scenarios,
            site.cancel,
            |expansion, frame| keyed.rounds(expansion, frame),
        )?;
        let taking = |value_of: fn(&Round) -> &tfeach_values::Value| -> Vec<_> {
            let element = |round: &Round| Element { old: round.element.old.clone(), value: value_of(round).clone() };
            let elements = |it: &Seen<Vec<Round>>| it.value.iter().map(element).collect();
            all.iter().map(|it| Seen { context: it.context.clone(), value: elements(it) }).collect()
        };
        let (elements, own_keys) = (taking(|round| &round.element.value), taking(|round| &round.own_key));
        keys::require_some(&elements, &site.address())?;
        let kinds = || all.iter().flat_map(|seen| &seen.value).map(|round| round.kinds);
        let kind = kinds().next().map_or(Kind::Any, |(collection, _)| collection);
        let had_string_keys = kinds().all(|(_, key)| key == Kind::String);
        Ok(Data { site, keyed, elements, own_keys, kind, had_string_keys })
    }

    /// Without an attribute, the keys are a map's own, or the elements of a list or set.
    fn takes_own_keys(&self, attribute: Option<&str>) -> bool {
        attribute.is_none() && self.kind == Kind::Mapping
    }

    fn title(&self, attribute: Option<&str>) -> String {
        match attribute {
            Some(names) => format!("Key instances by `{}`", names.replace(',', "` and `")),
            None if self.takes_own_keys(attribute) => "Key instances by the map's own keys".into(),
            None => "Key instances by their values".into(),
        }
    }

    fn moves(&self, attribute: Option<&str>) -> Result<Vec<Seen<Vec<Move>>>, Reason> {
        let takes_own_keys = self.takes_own_keys(attribute);
        let moves = keys::moves_to(if takes_own_keys { &self.own_keys } else { &self.elements }, attribute)?;
        match moves.iter().flat_map(|seen| &seen.value).all(|(old, new)| old.as_ref() == Some(new)) {
            // Keys that only happen to equal the map's own are still worth replacing.
            true if !takes_own_keys || self.keyed.has_own_keys() => Err("the instances have those keys already".into()),
            _ => Ok(moves),
        }
    }

    /// The best first.
    fn choices(&self) -> Vec<Option<Str>> {
        // Every attribute of a lone element is unique, which is no sign that it names anything.
        let has_several = self.elements.iter().any(|seen| seen.value.len() > 1);
        let mut names = keys::naming_attributes(&self.elements);
        names.retain(|name| has_several || keys::naming_rank(name).is_some());
        let has_unique = names.iter().any(|name| keys::moves_to(&self.elements, Some(name)).is_ok());
        // A map's keys name its entries better than any pair does.
        if !has_unique && has_several && self.kind == Kind::Sequence && self.keyed.has_own_keys() {
            names.extend(keys::naming_pair(&self.elements));
        }
        let all = [None].into_iter().chain(names.into_iter().map(Some));
        all.filter(|choice| self.moves(choice.as_deref()).is_ok()).collect()
    }
}

struct Rekeying<'a> {
    data: &'a Data<'a>,
    attribute: Option<&'a str>,
    moves: &'a Moves,
}

impl Rekeying<'_> {
    fn edits(&self) -> Result<Vec<Edit>, Reason> {
        let Data { site, keyed, .. } = self.data;
        let Site { analysis, module, item, .. } = site;
        let are_strings = keys::are_strings(&self.data.elements, self.attribute);
        let mut edits = keyed.with_key(&self.new_key(), are_strings);
        let old_key = self.old_key();
        edits.extend(readers::key_uses(site)?.into_iter().map(|(used, within)| put_key(used, within, &old_key)));

        // A key that is computed is the old one, so it is looked up in a local.
        let noun = site.block().labels.last().map_or("instance", |label| label.name.as_str());
        let table = Names::of_locals(module).fresh(&[&format!("{noun}_keys")]);
        let mut is_table_used = false;
        let mut looked_up = |step: &Expr| {
            is_table_used = true;
            let key = readers::index_key(step);
            key.map_or(Vec::new(), |key| write::wrap(key, &format!("local.{table}["), "]").into())
        };
        for reader in readers::of(module, *item) {
            edits.extend(self.reader(&reader, &mut looked_up));
        }
        let imported = |for_each: &Expr, key: &Expr| {
            let text = |expr: &Expr| site.workspace().text(expr.span);
            let is_parallel =
                text(for_each) == text(keyed.collection) && text(key) == keyed.old_key("each.key", "each.value");
            match self.data.takes_own_keys(self.attribute) {
                true => is_parallel.then(|| "each.key".into()),
                false if is_parallel || keyed.is_looped_by(for_each) && text(key) == "each.key" => {
                    keys::address_code(self.attribute, are_strings)
                }
                false => None,
            }
        };
        edits.extend(readers::readdress(analysis, (module, *item), self.moves, &imported)?);
        if is_table_used {
            let local =
                place::add_local(&site.source, site.block().header(), &table, &keyed.by_old_key(&self.new_key()));
            edits.extend(local.ok_or("the block is nested in another")?);
        }
        edits.extend(self.moves.write(analysis, module, *item)?);
        Ok(edits)
    }

    /// In terms of the loop's variables.
    fn new_key(&self) -> String {
        let Keyed { key_name, value_name, .. } = &self.data.keyed;
        if self.data.takes_own_keys(self.attribute) { key_name.clone() } else { keys::code(value_name, self.attribute) }
    }

    /// In terms of the new `each`.
    fn old_key(&self) -> String {
        let table = self.data.keyed.old_keys_if_filtered(&self.new_key());
        let code = match table.filter(|_| !self.data.takes_own_keys(self.attribute)) {
            Some(table) => format!("{table}[each.key]"),
            None => self.old_key_from_collection(),
        };
        if self.data.had_string_keys { code } else { format!("tostring({code})") }
    }

    fn old_key_from_collection(&self) -> String {
        let Data { site, keyed, elements, kind, .. } = self.data;
        let collection = write::code(site.workspace(), keyed.collection, Precedence::Term);
        let (key, value) = match self.data.takes_own_keys(self.attribute) {
            true => ("each.key".into(), format!("{collection}[each.key]")),
            false => {
                let list = match kind {
                    Kind::Mapping => format!("values({collection})"),
                    Kind::Set => format!("tolist({collection})"),
                    _ => collection.clone(),
                };
                let sought =
                    if keys::are_strings(elements, self.attribute) { "each.key" } else { "tonumber(each.key)" };
                let position = format!("index({}, {sought})", keys::list_code(&list, self.attribute));
                let value = format!("{list}[{position}]");
                (if *kind == Kind::Mapping { format!("keys({collection})[{position}]") } else { position }, value)
            }
        };
        keyed.old_key(&key, if keyed.yields_element() { "each.value" } else { &value })
    }

    fn reader(&self, reader: &Reader, looked_up: &mut dyn FnMut(&Expr) -> Vec<Edit>) -> Vec<Edit> {
        let moved_to = reader.literal_key().and_then(|old| self.moves.destination(Some(&old)));
        match (reader.step, moved_to) {
            (Some(step), Some(key)) => vec![readers::replace_step(step, moved::step(Some(key)))],
            (Some(step), None) if reader.key().is_some() => looked_up(step),
            _ if reader.is_counted() => Vec::new(),
            _ => {
                let instance = format!("{}[{}]", self.data.site.address(), self.new_key());
                vec![Edit::replace(reader.expr.span, self.data.keyed.by_old_key(&instance))]
            }
        }
    }
}

/// A template that goes into another joins it, as an author would write it.
fn put_key(used: &Expr, within: &Attribute, code: &str) -> Edit {
    let joined = || {
        let inside = code.strip_prefix('"')?.strip_suffix('"').filter(|it| !it.ends_with(['$', '%']))?;
        let ExprKind::Template(template) = &readers::parent(within, used)?.kind else { return None };
        let marker = template.parts.iter().find_map(|part| match part {
            Part::Interpolation { marker, value } if value.span == used.span => Some(marker),
            _ => None,
        })?;
        let is_plain = template.form == TemplateForm::Quoted && !marker.strips_before && !marker.strips_after;
        is_plain.then(|| Edit::replace(marker.span, inside))
    };
    joined().unwrap_or_else(|| Edit::replace(used.span, code))
}
