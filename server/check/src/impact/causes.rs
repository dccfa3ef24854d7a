//! Grouping the changes of an environment by what the user did.

use tfeach_eval::InstanceKey;
use tfeach_plan::Block;
use tfeach_plan::impact::{Action, Change, Pair};
use tfeach_values::Trace;

use super::places::blocks_to;
use super::{Environment, Place, Sides, Standing};
use crate::prelude::*;

/// A title names this many things, and counts the rest.
const NAMED: usize = 3;

pub struct Group {
    /// Such as "removing `"bob"` from `var.users`".
    pub title: Message,
    pub place: Place,
    /// Positions among the environment's changes, losses first.
    pub members: Vec<usize>,
    /// The elements of a counted list have other indexes.
    pub is_shift: bool,
    /// A move would keep one of its objects.
    pub is_avoidable: bool,
    /// It loses an object that has `prevent_destroy`.
    pub is_forbidden: bool,
}

impl Group {
    /// Any other change seems to be meant, and is only shown.
    pub fn is_warning(&self) -> bool {
        self.is_avoidable || self.is_forbidden
    }
}

/// Reads "VERB SUBJECTS ENDING". Those with the same verb and ending are one group.
#[derive(Clone, Default)]
struct Deed {
    verb: &'static str,
    subjects: Vec<String>,
    ending: String,
    is_shift: bool,
    /// Where to look for the edit first.
    leads: Vec<Place>,
}

struct Explainer<'a> {
    sides: &'a Sides<'a>,
    environment: &'a Environment,
    /// By either end.
    pairs: FxHashMap<&'a Address, &'a Pair>,
    /// For each counted block, what was done to its list.
    lists: RefCell<FxHashMap<Address, Option<Deed>>>,
}

impl Sides<'_> {
    /// The environment with its groups and places.
    pub(super) fn explained(&self, environment: Environment) -> Environment {
        let impact = &environment.impact;
        let pairs = impact.pairs.iter().flat_map(|pair| [(&pair.to, pair), (&pair.from, pair)]).collect();
        let explainer = Explainer { sides: self, environment: &environment, pairs, lists: RefCell::default() };
        let kept: FxHashSet<&Address> = impact.pairs.iter().map(|it| &it.from).collect();
        let (mut groups, mut places) = (Vec::<(Deed, Group)>::new(), Vec::new());
        let (mut by_deed, mut by_cause) = (FxHashMap::default(), FxHashMap::default());
        for (position, change) in impact.changes.iter().enumerate().take_while(|_| !self.cancel.is_cancelled()) {
            let cause = impact.first_cause(change);
            let (number, place) = *by_cause.entry(&cause.address).or_insert_with(|| {
                let (deed, place) = explainer.explain(cause);
                // Each renamed thing gets a warning on its own line.
                let key = (deed.verb, deed.ending.clone(), (deed.verb == "renaming").then_some(place));
                let number = *by_deed.entry(key).or_insert(groups.len());
                if number == groups.len() {
                    let (title, members, is_avoidable, is_forbidden) = Default::default();
                    groups.push((deed, Group { title, place, members, is_shift: false, is_avoidable, is_forbidden }));
                } else if !deed.is_shift {
                    groups[number].0.subjects.extend(deed.subjects);
                }
                (number, place)
            });
            let group = &mut groups[number].1;
            group.members.push(position);
            group.is_avoidable |= kept.contains(&change.address);
            group.is_forbidden |= change.is_loss() && change.doubt.is_none() && is_protected(&environment, change);
            places.push(place);
        }
        let finished = |(deed, mut group): (Deed, Group)| {
            group.members.sort_by_key(|position| {
                (impact.changes[*position].action, impact.changes[*position].follows.is_some())
            });
            Group { title: deed.title(), is_shift: deed.is_shift, ..group }
        };
        let mut groups: Vec<Group> = groups.into_iter().map(finished).collect();
        groups.sort_by_key(|it| (!it.is_warning(), impact.changes[it.members[0]].action));
        Environment { groups, places, ..environment }
    }
}

impl Explainer<'_> {
    fn explain(&self, change: &Change) -> (Deed, Place) {
        let pair = self.pairs.get(&change.address).filter(|it| !it.is_shift);
        let (old, new) = match pair {
            Some(pair) => (self.environment.impact.change(&pair.from).unwrap_or(change), &pair.to),
            None => (change, &change.address),
        };
        let deed = match pair {
            Some(pair) => self.renaming(&pair.from, &pair.to),
            None => self.list_edit(change).unwrap_or_else(|| self.plain_edit(change)),
        };
        let place = self.sides.place_of(self.environment, old, new, &deed.leads);
        (deed, place)
    }

    fn renaming(&self, from: &Address, to: &Address) -> Deed {
        let differing = from.steps.iter().zip(&to.steps).position(|(old, new)| old != new).unwrap_or_default();
        let (old, new) = (&from.steps[differing], &to.steps[differing]);
        if old.name == new.name && from.steps.len() == to.steps.len() {
            let source = self.source_of(&to.prefix(differing + 1));
            return match (&old.key, &new.key) {
                (Some(InstanceKey::Key(old)), Some(InstanceKey::Key(new))) => {
                    Deed::new("renaming", format!("{} to {}", quoted(old), quoted(new)), format!(" in `{source}`"))
                }
                _ => Deed::new("changing the keys of", format!("`{}`", old.name), String::new()),
            };
        }
        let same_end = from.steps.iter().rev().zip(to.steps.iter().rev()).take_while(|(old, new)| old == new).count();
        let same_end = same_end.min(from.steps.len().min(to.steps.len()) - differing - 1);
        let [from, to] = [from, to].map(|it| {
            it.steps[differing..it.steps.len() - same_end]
                .iter()
                .map(|step| step.name.as_str())
                .collect::<Vec<_>>()
                .join(".")
        });
        Deed::new("renaming", format!("`{from}` to `{to}`"), String::new())
    }

    /// What was done to a counted list, if that is why the instance changes.
    fn list_edit(&self, change: &Change) -> Option<Deed> {
        let (before, after) = (&self.environment.prior.plan, &self.environment.impact.plan);
        let of_block = |(new, instance): (&Block, Address)| {
            let key = instance.key().filter(|key| matches!(key, InstanceKey::Index(_)))?;
            let Some(old) = before.blocks.get(&instance.block()) else {
                // A state does not say what each object was made for.
                let source = format!("`{}`", self.source_of(&instance));
                let is_shifted = self.pairs.contains_key(&change.address);
                return is_shifted.then(|| Deed { is_shift: true, ..Deed::new("changing", source, String::new()) });
            };
            let digest = |block: &Block| block.element(key).map(|it| Trace::of(it).digest);
            if digest(old) == digest(new) {
                return None;
            }
            let work_out =
                || self.between_lists(old.counted.as_ref()?, new.counted.as_ref()?, &self.source_of(&instance));
            self.lists.borrow_mut().entry(instance.block()).or_insert_with(work_out).clone()
        };
        blocks_to(after, &change.address).into_iter().rev().find_map(of_block)
    }

    fn between_lists(&self, old: &Value, new: &Value, name: &str) -> Option<Deed> {
        let positions = |list: &Value| -> FxHashMap<u64, usize> {
            list.parts().enumerate().map(|(position, it)| (Trace::of(it).digest, position)).collect()
        };
        let (before, after) = (positions(old), positions(new));
        let only_in = |list: &Value, other: &FxHashMap<u64, usize>| -> Vec<Value> {
            list.parts()
                .filter(|it| !other.contains_key(&Trace::of(it).digest))
                .map(|it| it.clone().part_of(list))
                .collect()
        };
        let (removed, added) = (only_in(old, &after), only_in(new, &before));
        let is_shift = before.iter().any(|(element, position)| after.get(element).is_some_and(|it| it != position));
        let (verb, subjects, ending) = match (&removed[..], &added[..]) {
            ([_, ..], []) => ("removing", self.named(&removed, self.sides.before?), format!(" from `{name}`")),
            ([], [_, ..]) => ("adding", self.named(&added, self.sides.after), format!(" to `{name}`")),
            _ if !is_shift => return None,
            ([], []) => ("reordering", Vec::new(), format!("`{name}`")),
            _ => ("changing", Vec::new(), format!("`{name}`")),
        };
        let gone = removed.iter().map(|it| Place::in_base(it.origin()));
        let leads = gone.chain(added.iter().chain([new]).map(|it| Place::current(it.origin()))).collect();
        Some(Deed { verb, subjects, ending, is_shift, leads })
    }

    /// Elements are quoted only if they are written in a file, and are secret nowhere.
    fn named(&self, elements: &[Value], analysis: &Analysis) -> Vec<String> {
        let files: Vec<FileId> = elements.iter().map(|it| it.origin().file).filter(|it| *it != FileId::NONE).collect();
        let outcomes = analysis.protected().outcomes_using(&files, self.sides.cancel);
        let secrets = outcomes.map(|all| Secrets::of(analysis, all.iter().flat_map(|it| it.secrets.clone()).collect()));
        let name = |element: &Value| {
            let masked = secrets.as_ref()?.mask(element);
            let value = access::attribute(&masked, "name").unwrap_or(masked);
            let is_written = |text: &&Str| analysis.workspace().text(value.origin()).contains(text.as_str());
            value.as_str().filter(is_written).filter(|_| !value.is_secret()).map(|text| quoted(text))
        };
        let names: Option<Vec<String>> = elements.iter().map(name).collect();
        names.unwrap_or_else(|| vec![describe::counted(elements.len(), "element", "elements")])
    }

    fn plain_edit(&self, change: &Change) -> Deed {
        let Environment { prior, impact, standing, .. } = self.environment;
        let block = format!("`{}`", change.address.name());
        let (verb, preposition, other) = match change.action {
            _ if *standing == Standing::Removed => {
                return Deed::new("removing", "the environment".into(), String::new());
            }
            Action::Destroy if change.previous.is_some() => {
                return Deed::new("moving", block, " to no instance".into());
            }
            Action::Destroy => ("removing", "from", &impact.plan),
            Action::Create => ("adding", "to", &prior.plan),
            Action::Forget => return Deed::new("forgetting", block, String::new()),
            Action::Import => return Deed::new("importing", block, String::new()),
            Action::Move => return Deed::new("moving", block, String::new()),
            Action::Update | Action::Replace => {
                let Some(first) = change.differences.first() else {
                    return Deed::new("changing", block, String::new());
                };
                return Deed::new("changing", format!("`{}`", first.name()), format!(" of {block}"));
            }
        };
        // The outermost thing that only one side has.
        let mut instances = (1..=change.address.steps.len()).map(|length| change.address.prefix(length));
        let instance = instances.find(|it| !other.has(it)).unwrap_or_else(|| change.address.clone());
        match instance.key().filter(|_| other.blocks.contains_key(&instance.block())) {
            Some(InstanceKey::Key(key)) => {
                Deed::new(verb, quoted(key), format!(" {preposition} `{}`", self.source_of(&instance)))
            }
            Some(InstanceKey::Index(_)) => {
                Deed::new("changing the `count` of", format!("`{}`", instance.name()), String::new())
            }
            None => Deed::new(verb, format!("`{}`", instance.name()), String::new()),
        }
    }

    /// What a block is repeated over, if that has a name, and else the block.
    fn source_of(&self, instance: &Address) -> String {
        let collection = |block: &Block| {
            let expr = block.module.repeated_over(block.module.repeat(block.item)?)?;
            let expr = expr.without_calls(&["toset", "tomap", "tolist"]);
            Some(expr)
                .filter(|it| it.is_fixed_path())
                .and_then(|it| describe::plain_text(self.sides.after.workspace(), it))
        };
        self.environment
            .impact
            .plan
            .blocks
            .get(&instance.block())
            .and_then(collection)
            .unwrap_or_else(|| instance.name())
            .into()
    }
}

impl Deed {
    fn new(verb: &'static str, subject: String, ending: String) -> Deed {
        Deed { verb, subjects: vec![subject], ending, ..Deed::default() }
    }

    fn title(&self) -> Message {
        let mut seen = FxHashSet::default();
        let mut subjects: Vec<String> = self.subjects.iter().filter(|it| seen.insert(*it)).cloned().collect();
        if subjects.len() > NAMED {
            let rest = subjects.split_off(NAMED - 1);
            subjects.push(format!("{} more", rest.len()));
        }
        let last = subjects.pop().unwrap_or_default();
        let and = if subjects.is_empty() { "" } else { " and " };
        format!("{} {}{and}{last}{}", self.verb, subjects.join(", "), self.ending).into()
    }
}

/// A backtick would end the code span around it.
fn quoted(text: &str) -> String {
    format!("`{}`", show::quoted(text).replace('`', "\\u0060"))
}

fn is_protected(environment: &Environment, change: &Change) -> bool {
    let Some(block) = environment.impact.plan.blocks.get(&change.address.block()) else { return false };
    let mut flags =
        block.module.block(block.item).body.blocks_of("lifecycle").filter_map(|it| it.body.value("prevent_destroy"));
    flags.any(|flag| constant(flag).is_ok_and(|it| it.as_bool() == Some(true)))
}
