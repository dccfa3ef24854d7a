//! Which object that would be lost is which new instance, so that a move would keep it.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use tfeach_eval::providers::{Replacement, Schema};
use tfeach_eval::{Address, InstanceKey, Item};
use tfeach_syntax::Str;
use tfeach_values::{Trace, Value, hash};

use super::arguments::{Comparison, text_of};
use super::planner::repetition;
use super::spelling::{is_respelling, letters, shares_most_words, spells};
use super::{Action, Change, Difference, Doubt, Impact, Prior};
use crate::{Body, Plan};

/// Among more instances of a type than this, only those that share something rare are compared.
const FEW: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    /// Where the declared moves leave the object.
    pub from: Address,
    pub to: Address,
    /// Its arguments are equal, and nothing else could be meant.
    pub is_certain: bool,
    /// It has another index under `count`, which no `moved` block can mend.
    pub is_shift: bool,
}

/// A lost object or a new instance.
struct End<'a> {
    address: &'a Address,
    /// In its own plan.
    own: &'a Address,
    body: Cow<'a, Body>,
    /// Each key on the way to it, with the element that it was made for.
    keys: Vec<(&'a InstanceKey, Option<&'a Value>)>,
}

/// What speaks for a pair, with the weightiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Evidence {
    is_equal: bool,
    /// They have the same keys, or were made for the same element.
    is_same_entry: bool,
    has_same_label: bool,
    /// Something that read the one now reads the other, or another block's key has changed in the same way.
    is_witnessed: bool,
    /// Equal arguments that no other object of the type has.
    identifying: usize,
    differences: Reverse<usize>,
    /// From 0 to 1000.
    spelling: usize,
}

/// A key that is gone, and the one that would take its place.
type Rekeying<'a> = (&'a InstanceKey, &'a InstanceKey);

struct Candidate<'a> {
    from: &'a Address,
    to: &'a Address,
    evidence: Evidence,
    /// Absent if the keys are the same, or plainly those of one entry.
    rekeying: Option<Rekeying<'a>>,
    may_be_certain: bool,
}

/// Of the existing objects of one type: how many have each argument, and how many there are.
struct Census {
    counts: FxHashMap<u64, usize>,
    total: usize,
}

struct Pairing<'a> {
    prior: &'a Prior,
    impact: &'a Impact,
    /// What a reader read before, and what it reads now.
    readings: FxHashSet<(&'a Address, &'a Address)>,
    /// The pairs of earlier rounds, and how their keys change.
    kept: FxHashSet<(&'a Address, &'a Address)>,
    rekeyings: FxHashSet<Rekeying<'a>>,
    /// Keys whose objects have different names: one leaves, and the other joins.
    strangers: FxHashSet<Rekeying<'a>>,
}

/// The next pairs. Certain ones come first, since moving them may make more so.
pub(super) fn renames(prior: &Prior, impact: &Impact, earlier: &[Pair]) -> Vec<Pair> {
    let mut pairing = Pairing::new(prior, impact, earlier);
    let mut candidates = Vec::new();
    for (lost, new) in by_type(impact.changes.iter()).into_values() {
        candidates.extend(pairing.candidates(&lost, &new));
    }
    candidates
        .retain(|it| it.evidence.identifying > 0 || it.rekeying.is_none_or(|it| !pairing.strangers.contains(&it)));
    let mut pairs = best(candidates);
    if pairs.iter().any(|it| it.is_certain) {
        pairs.retain(|it| it.is_certain);
    }
    // What is equal only if a guess is right is a guess too.
    let follows_guess = earlier.iter().any(|it| !it.is_certain);
    pairs.into_iter().map(|it| Pair { is_certain: it.is_certain && !follows_guess, ..it }).collect()
}

/// Whether anything is left to pair.
pub(super) fn has_more(impact: &Impact, pairs: &[Pair]) -> bool {
    let paired: FxHashSet<&Address> = pairs.iter().flat_map(|it| [&it.from, &it.to]).collect();
    let rest = by_type(impact.changes.iter().filter(|it| !paired.contains(&it.address)));
    rest.values().any(|(lost, new)| !lost.is_empty() && !new.is_empty())
}

/// The objects that are lost only because their elements have other indexes.
pub(super) fn shifts(prior: &Prior, impact: &Impact) -> Vec<Pair> {
    let mut blocks: BTreeMap<Address, (Vec<&Change>, Vec<&Change>)> = BTreeMap::new();
    for change in impact.changes.iter().filter(|it| it.is_of_instance() && it.previous.is_none()) {
        let mut block = change.address.clone();
        block.steps.iter_mut().for_each(|step| drop(step.key.take_if(|key| matches!(key, InstanceKey::Index(_)))));
        if block != change.address {
            let (lost, new) = blocks.entry(block).or_default();
            lost.extend(change.is_loss().then_some(change));
            new.extend(matches!(change.action, Action::Create | Action::Replace | Action::Update).then_some(change));
        }
    }
    let mut pairing = Pairing::new(prior, impact, &[]);
    let mut candidates: Vec<Candidate> =
        blocks.values().flat_map(|(lost, new)| pairing.candidates(lost, new)).collect();
    candidates.retain(|it| it.from != it.to && (it.evidence.is_same_entry || it.evidence.is_equal));
    best(candidates).into_iter().map(|it| Pair { is_shift: true, ..it }).collect()
}

/// What is lost and what is new, of each type of resource.
fn by_type<'a>(changes: impl Iterator<Item = &'a Change>) -> BTreeMap<Str, (Vec<&'a Change>, Vec<&'a Change>)> {
    let mut types: BTreeMap<Str, (Vec<_>, Vec<_>)> = BTreeMap::new();
    for change in changes.filter(|it| matches!(it.action, Action::Destroy | Action::Create | Action::Import)) {
        let (lost, new) = types.entry(change.address.name().split('.').next().unwrap_or_default().into()).or_default();
        if change.action == Action::Destroy { lost } else { new }.push(change);
    }
    types
}

/// Takes the candidates from the best down, each end once.
fn best(mut candidates: Vec<Candidate>) -> Vec<Pair> {
    candidates.sort_by_key(|it| (Reverse(it.evidence), it.from, it.to));
    let standing = |it: &Candidate| (it.evidence.is_equal, it.evidence.is_same_entry, it.evidence.has_same_label);
    let mut rivals: FxHashMap<_, usize> = FxHashMap::default();
    for candidate in &candidates {
        *rivals.entry((true, candidate.from, standing(candidate))).or_default() += 1;
        *rivals.entry((false, candidate.to, standing(candidate))).or_default() += 1;
    }
    let (mut taken, mut pairs) = (FxHashSet::default(), Vec::new());
    for candidate in &candidates {
        let ends = [(true, candidate.from), (false, candidate.to)];
        let is_alone = ends.iter().all(|(side, end)| rivals[&(*side, *end, standing(candidate))] == 1);
        // Of two that are alike but for their arguments, neither is clearly the best.
        let is_tied = |other: &Candidate| {
            other.evidence == candidate.evidence && (other.from == candidate.from) != (other.to == candidate.to)
        };
        if ends.iter().any(|end| taken.contains(end))
            || !is_alone && !candidate.evidence.is_equal && candidates.iter().any(is_tied)
        {
            continue;
        }
        taken.extend(ends);
        let (from, to) = (candidate.from.clone(), candidate.to.clone());
        pairs.push(Pair { from, to, is_certain: candidate.may_be_certain && is_alone, is_shift: false });
    }
    pairs
}

impl<'a> Pairing<'a> {
    fn new(prior: &'a Prior, impact: &'a Impact, earlier: &'a [Pair]) -> Pairing<'a> {
        let keys = |address: &'a Address| address.steps.iter().filter_map(|it| it.key.as_ref()).collect::<Vec<_>>();
        let rekeyings = earlier.iter().filter_map(|it| rekeying(&keys(&it.from), &keys(&it.to))).collect();
        let kept = earlier.iter().map(|it| (&it.from, &it.to)).collect();
        let pairing =
            Pairing { prior, impact, kept, rekeyings, readings: Default::default(), strangers: Default::default() };
        let readings =
            impact.changes.iter().flat_map(|it| &it.differences).filter_map(|it| pairing.reading(it)).collect();
        Pairing { readings, ..pairing }
    }

    /// All of them are of one type.
    fn candidates(&mut self, lost: &[&'a Change], new: &[&'a Change]) -> Vec<Candidate<'a>> {
        let (prior, plan) = (self.prior, &self.impact.plan);
        let Some(first) = new.first().filter(|_| !lost.is_empty()) else { return Vec::new() };
        let schema = schema_of(plan, &first.address);
        let old_end =
            |it: &&'a Change| End::new(it, it.old_address(), prior.body(it.old_address(), schema), &prior.plan);
        let olds: Vec<End> = lost.iter().map(old_end).collect();
        let news: Vec<End> =
            new.iter().map(|it| End::new(it, &it.address, Cow::Borrowed(plan.body(&it.address)), plan)).collect();
        let mut holders: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (position, end) in news.iter().enumerate() {
            end.features().into_iter().for_each(|feature| holders.entry(feature).or_default().push(position));
        }
        let census = self.census(&first.address, schema);
        let mut candidates = Vec::new();
        for (old, change) in olds.iter().zip(lost) {
            let rare = old.features().into_iter().filter_map(|it| holders.get(&it)).filter(|it| it.len() <= FEW);
            let mut positions: Vec<usize> =
                rare.flatten().copied().chain(0..if news.len() <= FEW { news.len() } else { 0 }).collect();
            positions.sort_unstable();
            positions.dedup();
            // A stand-in goes only with a stand-in, and of another block: no move leads from keys that are not known.
            let is_stand_in = |it: &Change| matches!(it.doubt, Some(Doubt::Instances(_)));
            let may_match = |new: &Change| match is_stand_in(change) {
                true => is_stand_in(new) && new.address.block() != change.address.block(),
                false => !is_stand_in(new),
            };
            for position in positions.into_iter().filter(|it| may_match(new[*it])) {
                candidates.extend(self.candidate(old, &news[position], &census));
            }
        }
        candidates
    }

    fn census(&self, like: &Address, schema: Option<&Schema>) -> Census {
        let name = like.name();
        let start = &name[..=name.find('.').unwrap_or_default()];
        let (mut counts, mut total) = (FxHashMap::default(), 0);
        for address in self.prior.addresses.iter().filter(|it| it.name().starts_with(start)) {
            total += 1;
            for argument in &self.prior.body(address, schema).arguments {
                *counts.entry(feature(argument)).or_default() += 1;
            }
        }
        Census { counts, total }
    }

    fn candidate(&mut self, old: &End<'a>, new: &End<'a>, census: &Census) -> Option<Candidate<'a>> {
        let plan = &self.impact.plan;
        let block = plan.blocks.get(&new.address.block())?;
        let schema = schema_of(plan, new.address).map(|it| &it.body);
        let mut comparison = Comparison::new(block.module.block(block.item), self.prior.state.is_some());
        let planned = comparison.of(&old.body, &new.body, schema);
        // An argument whose changes are ignored still tells two objects apart.
        let written = comparison.ignoring_nothing().map(|mut all| all.of(&old.body, &new.body, schema));
        let differences = written.as_ref().unwrap_or(&planned);
        let [old_keys, new_keys] = [old, new].map(|end| end.keys.iter().map(|it| it.0).collect::<Vec<_>>());
        let rekeying = rekeying(&old_keys, &new_keys);
        let elements = compare_elements(old, new, rekeying);
        let texts = rekeying.and_then(|(old, new)| key_text(old).zip(key_text(new)));
        let is_respelled = texts.is_some_and(|(old, new)| is_respelling(old, new));
        // The same entry under a key with most of the same words is one thing that is renamed.
        let is_reworded = elements == Some(true) && texts.is_some_and(|(old, new)| shares_most_words(old, new));
        let is_required = |name: &str| schema.and_then(|it| it.attribute(name)).is_some_and(|it| it.required);
        let is_forced = |it: &Difference| it.is_certain && it.replacement == Replacement::Always;
        let follows_key = |it: &Difference| texts.is_some_and(|keys| follows(it, keys));
        let names_another = |it: &Difference| {
            let names = it.before.as_ref().and_then(text_of).zip(it.after.as_ref().and_then(text_of));
            it.path == "name" && names.is_some_and(|(old, new)| rekeying.is_some() || !is_respelling(&old, &new))
                || follows_key(it) && (is_required(&it.path) || it.replacement == Replacement::Always)
        };
        if !is_reworded && differences.iter().any(names_another) {
            self.strangers.extend(rekeying.filter(|_| old.address.name() == new.address.name()));
            return None;
        }
        // Another name and another key leave too little to go on, if it may be replaced anyway.
        let is_far = rekeying.is_some() && old.address.name() != new.address.name() && elements != Some(true);
        let may_be_forced = |it: &Difference| it.replacement == Replacement::Always && self.reading(it).is_none();
        if planned.iter().any(|it| is_forced(it) || is_far && may_be_forced(it)) {
            return None;
        }
        let equal = || new.body.arguments.iter().filter(|(name, _)| differences.iter().all(|it| it.name() != *name));
        // With no other object to compare with, an argument must say by itself which one is meant.
        let says_which = |(name, value): (&Str, &Value)| {
            name == "name" || rekeying.is_none() && is_required(name) && Trace::of(value).object.is_some()
        };
        let identifies =
            |it: &(&Str, &Value)| census.counts.get(&feature(*it)) == Some(&1) && (census.total > 1 || says_which(*it));
        let belongs_to_same =
            |it: &Difference| is_required(&it.path) && self.reading(it).is_some_and(|ends| self.kept.contains(&ends));
        let evidence = Evidence {
            is_equal: differences.is_empty() && repetition(&self.prior.plan, old.own) == repetition(plan, new.own),
            is_same_entry: elements == Some(true) || rekeying.is_none() && !new_keys.is_empty() && old_keys == new_keys,
            has_same_label: old.address.name() == new.address.name(),
            is_witnessed: self.readings.contains(&(old.own, new.own))
                || rekeying.is_some_and(|it| self.rekeyings.contains(&it))
                || differences.iter().any(belongs_to_same),
            identifying: equal().filter(identifies).count(),
            differences: Reverse(differences.len()),
            spelling: (strsim::sorensen_dice(&old.address.to_string(), &new.address.to_string()) * 1000.0) as usize,
        };
        let is_recognised = evidence.identifying > 0 || is_respelled || is_reworded;
        let is_plausible = match rekeying {
            _ if is_recognised => true,
            Some(_) if differences.iter().any(|it| follows_key(it) || is_forced(it)) => false,
            Some(_) => elements.unwrap_or(evidence.is_equal),
            None => {
                let is_mostly_equal = equal().count() > differences.len()
                    && planned.iter().all(|it| it.replacement == Replacement::Never);
                evidence.is_equal
                    || evidence.is_witnessed
                    || is_mostly_equal
                    || is_respelling(&old.label(), &new.label())
            }
        };
        let may_be_certain = evidence.is_equal && (rekeying.is_none() || is_recognised || elements == Some(true));
        let rekeying = rekeying.filter(|_| !(is_respelled && elements == Some(true)));
        is_plausible.then_some(Candidate { from: old.address, to: new.address, evidence, rekeying, may_be_certain })
    }

    /// The objects that an argument is read from, before and after.
    fn reading(&self, difference: &Difference) -> Option<(&'a Address, &'a Address)> {
        let source = |value: &Option<Value>, all: &'a [Address]| all.get(Trace::of(value.as_ref()?).object? as usize);
        source(&difference.before, &self.prior.objects).zip(source(&difference.after, &self.impact.objects))
    }
}

impl<'a> End<'a> {
    fn new(change: &'a Change, own: &'a Address, body: Cow<'a, Body>, plan: &'a Plan) -> End<'a> {
        let key = |(position, step): (usize, &'a tfeach_eval::AddressStep)| {
            let key = step.key.as_ref()?;
            Some((key, plan.blocks.get(&own.prefix(position + 1).block()).and_then(|block| block.element(key))))
        };
        End { address: &change.address, own, body, keys: own.steps.iter().enumerate().filter_map(key).collect() }
    }

    fn label(&self) -> String {
        self.address.name().split_once('.').map(|(_, label)| label.into()).unwrap_or_default()
    }

    /// What it may share with its other end.
    fn features(&self) -> Vec<u64> {
        let mut features: Vec<u64> = self.body.arguments.iter().map(feature).collect();
        features.extend([self.body.trace().digest, hash(self.address.name())]);
        features.push(hash(self.keys.iter().map(|(key, _)| letters(&key.to_string())).collect::<Vec<_>>()));
        for (key, element) in &self.keys {
            features
                .extend([hash(letters(&key.to_string()))].into_iter().chain(element.map(|it| Trace::of(it).digest)));
        }
        features
    }
}

fn feature((name, value): (&Str, &Value)) -> u64 {
    hash((name, Trace::of(value).digest))
}

fn schema_of<'a>(plan: &'a Plan, address: &Address) -> Option<&'a Schema> {
    let block = plan.blocks.get(&address.block())?;
    let Item::Resource(position) = block.item else { return None };
    block.module.schema(&block.module.resources[position]).map(|it| &**it)
}

fn rekeying<'a>(old: &[&'a InstanceKey], new: &[&'a InstanceKey]) -> Option<Rekeying<'a>> {
    if old.len() == new.len() {
        return old.iter().zip(new).find(|(old, new)| old != new).map(|(old, new)| (*old, *new));
    }
    old.iter().find(|key| !new.contains(key)).copied().zip(new.iter().find(|key| !old.contains(key)).copied())
}

/// Whether two keys were made for the same element. Nothing if that is not known, or if each is its own element.
fn compare_elements(old: &End, new: &End, rekeying: Option<Rekeying>) -> Option<bool> {
    let (old_key, new_key) = rekeying?;
    let [before, after] = [(old, old_key), (new, new_key)].map(|(end, key)| end.keys.iter().find(|it| it.0 == key)?.1);
    let is_key = |value: &Value, key: &InstanceKey| text_of(value).is_some_and(|it| InstanceKey::Key(it) == *key);
    let holds_key = |value: &Value, key| is_key(value, key) || value.parts().any(|part| is_key(part, key));
    let (before, after) = before.zip(after)?;
    let is_equal = Trace::of(before).digest == Trace::of(after).digest;
    match (old_key, new_key) {
        (InstanceKey::Key(_), InstanceKey::Key(_)) if is_key(before, old_key) && is_key(after, new_key) => None,
        // An empty object or a flag says nothing of whose it is.
        (InstanceKey::Key(_), InstanceKey::Key(_))
            if is_equal && before.parts().next().is_none() && before.as_str().is_none() =>
        {
            None
        }
        (InstanceKey::Key(_), InstanceKey::Key(_)) => Some(is_equal),
        _ => Some(is_equal || holds_key(before, new_key) || holds_key(after, old_key)),
    }
}

/// Whether the argument spells out the old key before, and the new one after.
fn follows(difference: &Difference, (old, new): (&Str, &Str)) -> bool {
    let has = |value: &Option<Value>, key: &Str| value.as_ref().is_some_and(|it| spells(it, key));
    has(&difference.before, old) && has(&difference.after, new)
}

fn key_text(key: &InstanceKey) -> Option<&Str> {
    if let InstanceKey::Key(text) = key { Some(text) } else { None }
}
