//! From pairs of instances to the widest `moved` blocks that are true wherever their module is deployed.

use std::collections::BTreeMap;

use tfeach_check::impact::{Base, Environment, Report};
use tfeach_eval::AddressStep;
use tfeach_plan::impact::{Action, Pair};

use super::Kept;
use crate::FixLevel;
use crate::prelude::*;
use crate::rekey::keys_in_deployments;

/// A `moved` block. Its addresses start at the module that holds it.
#[derive(Clone)]
struct Move {
    /// The block that `to` starts with, which the move is written below.
    home: (Arc<Module>, Item),
    from: Address,
    to: Address,
}

/// An environment, with what tells whether a move is true in it.
struct Witness<'a> {
    environment: &'a Environment,
    destinations: FxHashMap<&'a Address, &'a Address>,
    origins: BTreeMap<&'a Address, &'a Address>,
    /// The instances of the module that has each file.
    instances: FxHashMap<FileId, Vec<Address>>,
}

pub(super) fn write(
    base: &Base,
    analysis: &Analysis,
    wanted: &[(&Environment, &Pair)],
    level: FixLevel,
    cancel: &Cancel,
) -> Kept {
    let mut kept = Kept::default();
    let spellings: Vec<Vec<Move>> =
        wanted.iter().map(|(environment, pair)| spellings(analysis, environment, pair)).collect();
    let files: FxHashSet<FileId> = spellings.iter().flatten().map(Move::file).collect();
    let everywhere =
        if wanted.is_empty() { None } else { Report::including(base, analysis, &Vec::from_iter(files), cancel) };
    let Some(everywhere) = everywhere else { return kept };
    let witnesses: Vec<Witness> = everywhere.environments.iter().map(Witness::of).collect();
    let (mut verdicts, mut doubts) = (FxHashMap::default(), FxHashMap::default());
    let mut chosen: BTreeMap<(Span, Address, Address), Move> = BTreeMap::new();
    for ((environment, pair), spellings) in wanted.iter().zip(spellings) {
        let key = |it: &Move| (it.home.0.header(it.home.1), it.to.clone(), it.from.clone());
        let is_true = |it: &Move| {
            *verdicts.entry(key(it)).or_insert_with(|| witnesses.iter().all(|witness| witness.bears_out(it)))
        };
        let Some(found) = spellings.into_iter().find(is_true) else {
            kept.by_hand.extend(
                Some((environment.scenario.clone(), pair.from.clone(), pair.to.clone()))
                    .filter(|_| is_of_instance(environment, pair)),
            );
            continue;
        };
        // A deployment that is out of sight may still have the old key, and its plan would then fail.
        let mut is_in_doubt = || {
            let (module, item) = &found.home;
            found.from.steps.iter().any(|step| step.key.is_some())
                && *doubts
                    .entry(module.header(*item))
                    .or_insert_with(|| keys_in_deployments(analysis, (module, *item), cancel).is_err())
        };
        if level != FixLevel::Safe || pair.is_certain && !is_in_doubt() {
            chosen.insert(key(&found), found);
        } else if !chosen.contains_key(&key(&found)) {
            kept.unsure += 1;
        }
    }
    let chosen: Vec<Move> = chosen.into_values().collect();
    kept.blocks = chosen.len();
    for moves in chosen.chunk_by(|a, b| a.home.0.header(a.home.1) == b.home.0.header(b.home.1)) {
        let text: Vec<String> =
            moves.iter().map(|it| format!("moved {{\nfrom = {}\nto = {}\n}}", code(&it.from), code(&it.to))).collect();
        kept.edits.extend(analysis.workspace().source(moves[0].file()).ok().and_then(|source| {
            let blocks = &source.body().tree.blocks;
            let own = blocks.iter().find(|it| it.header() == moves[0].home.0.header(moves[0].home.1));
            Some(place::add_block_after(&source, own.or(blocks.last())?, &text.join("\n\n")))
        }));
    }
    kept
}

fn is_of_instance(environment: &Environment, pair: &Pair) -> bool {
    environment.impact.plan.unknown_around(&pair.to).is_none()
}

/// The ways to write a pair, from the innermost module outwards and from the widest to the narrowest.
fn spellings(analysis: &Analysis, environment: &Environment, Pair { from, to, .. }: &Pair) -> Vec<Move> {
    let (before, after) = (&environment.prior.plan, &environment.impact.plan);
    let shortest = from.steps.len().min(to.steps.len());
    let same_start = from.steps.iter().zip(&to.steps).take_while(|(a, b)| a == b).count().min(shortest - 1);
    let same_end = from.steps.iter().rev().zip(to.steps.iter().rev()).take_while(|(a, b)| a == b).count();
    let mut all = Vec::new();
    for start in (0..=same_start).rev() {
        let Some(block) =
            after.blocks.get(&to.prefix(start + 1).block()).filter(|it| takes_moves(analysis, &it.module))
        else {
            continue;
        };
        for cut in (0..=same_end.min(shortest - start - 1)).rev() {
            let [old, new] = [from, to].map(|it| Address { steps: it.steps[start..it.steps.len() - cut].to_vec() });
            // A module on the way needs its key, and a stand-in has none.
            let is_spelt = [(before, from), (after, to)].iter().all(|(plan, whole)| {
                (start + 1..whole.steps.len() - cut)
                    .all(|length| plan.blocks.get(&whole.prefix(length).block()).is_none_or(|it| it.is_expanded()))
            });
            if old.kind() != new.kind() || !is_spelt {
                continue;
            }
            let home = (block.module.clone(), block.item);
            if old.key().is_some() && old.key() == new.key() {
                all.push(Move { home: home.clone(), from: old.block(), to: new.block() });
            }
            all.push(Move { home, from: old, to: new });
        }
    }
    all
}

fn takes_moves(analysis: &Analysis, module: &Module) -> bool {
    let workspace = analysis.workspace();
    module.path.starts_with(workspace.root())
        && !workspace.is_download(&module.path)
        && module.sources.iter().any(|it| it.is_native())
        && Feature::Moved.is_allowed(workspace, analysis.layout(), module)
}

impl Move {
    /// That of its block, unless that is in JSON.
    fn file(&self) -> FileId {
        let (module, item) = &self.home;
        let native = || module.sources.iter().filter(|it| it.is_native()).map(|it| it.id);
        native().find(|file| *file == module.header(*item).file).or(native().next()).unwrap_or(FileId::NONE)
    }
}

impl<'a> Witness<'a> {
    fn of(environment: &'a Environment) -> Witness<'a> {
        let pairs = || environment.impact.pairs.iter().filter(|it| !it.is_shift);
        let (mut instances, mut seen) = (FxHashMap::<FileId, Vec<Address>>::default(), FxHashSet::default());
        for (address, block) in environment.impact.plan.blocks.iter().filter(|(it, _)| seen.insert(it.module())) {
            block.module.files().for_each(|file| instances.entry(file).or_default().push(address.module()));
        }
        let (destinations, origins) =
            (pairs().map(|it| (&it.from, &it.to)).collect(), pairs().map(|it| (&it.to, &it.from)).collect());
        Witness { environment, destinations, origins, instances }
    }

    /// Whether the move is accepted in each instance of its module, and takes every object where it belongs.
    fn bears_out(&self, candidate: &Move) -> bool {
        let Environment { prior, impact, .. } = self.environment;
        let holds_in = |module: &Address| {
            let [from, to] =
                [&candidate.from, &candidate.to].map(|it| Address { steps: [&module.steps[..], &it.steps].concat() });
            let mut moves = Moves::default();
            moves.add(from.clone(), to.clone());
            let is_keyed = from.key().is_some() || to.key().is_some();
            let is_under = |address: &Address, end: &Address| {
                let start = address.prefix(end.steps.len().min(address.steps.len()));
                start == *end || !is_keyed && start.block() == *end
            };
            let first = impact.changes.partition_point(|it| it.address < from);
            let below = impact.changes[first..].iter().take_while(|it| is_under(&it.address, &from));
            let lost: Vec<&Address> = below.filter(|it| it.action == Action::Destroy).map(|it| &it.address).collect();
            let goes_astray = |old: &&Address| {
                self.destinations.get(old).is_some_and(|new| **new != moves.destination((*old).clone()))
            };
            // Terraform does not move anything onto what has objects already.
            let is_taken = prior.addresses.range(&to..).next().is_some_and(|it| is_under(it, &to)) && !lost.is_empty();
            let has_rival = self
                .origins
                .range::<&Address, _>(&to..)
                .take_while(|(it, _)| is_under(it, &to))
                .any(|(_, old)| !is_under(old, &from));
            // The same key may be a leaver's here.
            let is_strangers = candidate.from.steps.iter().any(|it| it.key.is_some())
                && lost.iter().all(|it| !self.destinations.contains_key(it))
                && lost.iter().any(|it| impact.plan.has(&moves.destination((*it).clone())));
            moves.still_declared(&impact.plan).is_none()
                && !lost.iter().any(goes_astray)
                && !is_taken
                && !has_rival
                && !is_strangers
        };
        self.instances.get(&candidate.file()).into_iter().flatten().all(holds_in)
    }
}

fn code(address: &Address) -> String {
    let step = |AddressStep { name, key, .. }: &AddressStep| format!("{name}{}", write::key_step(key.as_ref()));
    address.steps.iter().map(step).collect::<Vec<_>>().join(".")
}
