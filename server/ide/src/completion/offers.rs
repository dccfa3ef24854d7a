//! Names with their types and values, gathered over many evaluations of one place.

use std::collections::BTreeMap;

use crate::prelude::*;

const MAX_VALUES: usize = 3;
const MAX_VALUE_CHARS: usize = 60;
/// Past this many names, further evaluations are not read.
const ENOUGH_NAMES: usize = 1_000;

#[derive(Default)]
pub(super) struct Offers(BTreeMap<Str, Offer>);

pub(super) struct Offer {
    /// The evaluation that says most about the type.
    pub sample: Value,
    shown: Vec<String>,
}

impl Offers {
    pub fn add(&mut self, name: &Str, value: Value) {
        self.add_name(name, value.clone());
        let is_shown = value.is_wholly_known() && !value.has_secret();
        if let Some(offer) = self.0.get_mut(name).filter(|offer| is_shown && offer.shown.len() <= MAX_VALUES) {
            let text = show::brief(&value);
            if !offer.shown.contains(&text) {
                offer.shown.push(text);
            }
        }
    }

    /// Takes only the type from the value.
    pub fn add_name(&mut self, name: &Str, sample: Value) {
        let offer = self.0.entry(name.clone()).or_insert_with(|| Offer { sample: sample.clone(), shown: Vec::new() });
        if offer.sample.kind() == Kind::Any {
            offer.sample = sample;
        }
    }

    /// Adds the attributes or keys of a value.
    pub fn add_members(&mut self, workspace: &Workspace, whole: &Value) -> Gain {
        if self.0.len() > ENOUGH_NAMES {
            return Gain::Something;
        }
        let members = members(workspace, whole);
        let gain = match () {
            () if members.is_empty() && !whole.kind().is_primitive() => Gain::Nothing,
            () if whole.is_wholly_known() || whole.kind().is_primitive() => Gain::Settled,
            () => Gain::Something,
        };
        members.into_iter().for_each(|(name, value)| self.add(&name, value));
        gain
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Str, &Offer)> {
        self.0.iter()
    }
}

impl Offer {
    pub fn completion(&self, name: &str, kind: CompletionKind, edit: Edit, filter: String) -> Completion {
        let mut value = self.shown.first().cloned();
        for (position, next) in self.shown.iter().enumerate().skip(1) {
            let Some(text) = &mut value else { break };
            if position == MAX_VALUES || text.chars().count() + next.chars().count() > MAX_VALUE_CHARS {
                text.push_str(", …");
                break;
            }
            text.push_str(&format!(", {next}"));
        }
        Completion {
            label: label(name),
            kind,
            detail: type_name(&self.sample),
            value,
            edit,
            filter,
            has_tab_stops: false,
        }
    }
}

/// A key may hold line ends and other controls, which a label must not.
pub(crate) fn label(name: &str) -> String {
    if name.is_empty() || name.contains(char::is_control) { show::quoted(name) } else { name.into() }
}

/// The attributes or keys of a value. Of a secret, those are only the ones that a variable's type declares.
pub(super) fn members(workspace: &Workspace, whole: &Value) -> Vec<(Str, Value)> {
    let is_declared = |attribute: &&AttributeType| {
        let Ok(source) = workspace.source(attribute.origin.file) else { return false };
        let around = source.around(attribute.origin);
        around.blocks.first().is_some_and(|block| block.kind.name == "variable")
            && around.attribute.is_some_and(|it| it.name.name == "type")
    };
    let names = match whole.is_secret() {
        true => {
            let ty = whole.ty();
            let attributes = ty.as_object().into_iter().flat_map(|object| object.attributes());
            attributes.filter(is_declared).map(|attribute| attribute.name.clone()).collect()
        }
        false => access::names(whole),
    };
    names.into_iter().filter_map(|name| Some((name.clone(), access::attribute(whole, &name).ok()?))).collect()
}

/// The type in a few words. It names no attribute, so it gives away no key of a secret.
pub(super) fn type_name(value: &Value) -> String {
    let is_record = value.as_unknown().is_some_and(|unknown| unknown.as_record().is_some());
    match (value.ty(), value.kind()) {
        (Type::Dynamic, Kind::Mapping) => if is_record { "object" } else { "map" }.into(),
        (Type::Dynamic, Kind::Sequence) => "list".into(),
        (Type::Dynamic, Kind::Set) => "set".into(),
        (ty, _) => ty.to_string(),
    }
}
