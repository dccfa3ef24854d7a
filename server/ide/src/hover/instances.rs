//! Hover on a block: the addresses of its instances, or the blocks that a `dynamic` makes.

use super::page::{Hover, as_text, code, some_of};
use crate::counts::{Count, Counter, Repeated};
use crate::prelude::*;
use crate::whereabouts::Whereabouts;

const MOST_GROUPS: usize = 4;
/// What all the groups share, and the least that one gets.
const ADDRESSES: usize = 16;
const BLOCKS: usize = 6;
const LEAST: usize = 2;
const LINES_OF_BLOCK: usize = 9;

/// A block that a `dynamic` makes.
struct Made {
    /// The root and the name of its scenario.
    scenario: Option<(FileId, Str)>,
    whereabouts: Whereabouts,
    arguments: Value,
}

/// Environments in which the site makes the same.
struct Group<'a> {
    names: Vec<String>,
    count: &'a Count,
    entries: Vec<String>,
}

pub(super) fn describe(analysis: &Analysis, site: Repeated, page: &mut Hover, cancel: &Cancel) {
    let probe = analysis.probe(site.block().header(), cancel).for_display().unfocused();
    let (made, entered) = (RefCell::new(Vec::new()), Cell::new(0));
    let counter = Counter::take(&probe, &[site], &|event, frame| {
        if let (Event::Entered { .. }, Some(block)) = (event, site.dynamic) {
            note_block(block, frame, &entered, &made);
        }
    });
    let made = made.take();
    let secrets = if made.is_empty() { Secrets::of(analysis, Vec::new()) } else { probe.secrets() };
    let mut groups: Vec<Group> = Vec::new();
    for (scenario, count) in counter.of(0) {
        let blocks = made.iter().filter(|made| made.scenario == scenario.map(identity));
        let addresses = count.addresses.iter().map(|address| show::printable(address));
        let entries: Vec<String> = addresses.chain(blocks.map(|made| made.text(site.block(), &secrets))).collect();
        let name = scenario.map(|it| scenario_name(&probe, it)).filter(|name| !name.is_empty());
        let is_same =
            |it: &&mut Group| (it.count.total, &it.count.doubt, &it.entries) == (count.total, &count.doubt, &entries);
        match groups.iter_mut().find(is_same) {
            Some(same) => same.names.extend(name),
            None => groups.push(Group { names: Vec::from_iter(name), count, entries }),
        }
    }
    groups.sort_by_key(|group| group.count.total == 0);
    let hidden: usize = groups.iter().skip(MOST_GROUPS).map(|group| group.names.len()).sum();
    groups.truncate(MOST_GROUPS);
    for group in &groups {
        show_group(analysis, site, group, groups.len(), page);
    }
    if counter.of(0).iter().any(|(scenario, _)| scenario.is_some()) {
        page.say_left_out(counter.visited.left_out + hidden);
    } else if !groups.is_empty() {
        page.say("That is for one instance of this module.");
    }
}

fn show_group(analysis: &Analysis, site: Repeated, group: &Group, groups: usize, page: &mut Hover) {
    let (one, many, room) = match site.dynamic {
        Some(_) => ("block", "blocks", BLOCKS),
        None => ("instance", "instances", ADDRESSES),
    };
    let Count { total, doubt, .. } = group.count;
    let names = some_of(group.names.iter().map(|name| code(name)), group.names.len());
    let place = if groups > 1 && !names.is_empty() { format!(" in {names}") } else { String::new() };
    page.say(
        match doubt.as_ref().map(|cause| page.why(analysis.workspace(), cause) + &describe::remedy(&as_text(cause))) {
            None => format!("{}{place}", counted(*total, one, many)),
            Some(why) if *total == 0 => format!("The {many}{place} are not known: {why}."),
            Some(why) => format!("At least {}{place}: {why}.", counted(*total, one, many)),
        },
    );
    let mut shown: Vec<String> = group.entries.iter().take((room / groups).max(LEAST).min(*total)).cloned().collect();
    if !shown.is_empty() {
        shown.extend((*total > shown.len()).then(|| format!("# … {} more", total - shown.len())));
        page.show(shown.join("\n"));
    }
}

/// Called on entering any nested block. `entered` counts those that the `dynamic` block's rounds have entered.
fn note_block(dynamic: &Block, frame: &Frame, entered: &Cell<usize>, made: &RefCell<Vec<Made>>) {
    let Some(Binder::Dynamic { block, .. }) = frame.bindings().next().map(|binding| binding.binder) else { return };
    let Some(content) = block.body.blocks_of("content").next().filter(|_| block.kind.span == dynamic.kind.span) else {
        return;
    };
    let scenario = frame.scenario().map(identity);
    let is_round = entered.replace(entered.get() + 1).is_multiple_of(static_blocks(&content.body));
    if is_round && made.borrow().iter().rev().take_while(|made| made.scenario == scenario).count() < BLOCKS {
        let attributes = content.body.attributes.iter();
        let arguments = attributes.filter_map(|it| Some((it.name.name.clone(), frame.peek(&it.value)?)));
        let arguments = Value::object(arguments.filter(|(_, value)| !value.is_null()).collect());
        made.borrow_mut().push(Made { scenario, whereabouts: Whereabouts::of(frame), arguments });
    }
}

fn identity(scenario: &Scenario) -> (FileId, Str) {
    (scenario.root, scenario.name.clone())
}

/// How many blocks a body is, with those in it that no `dynamic` makes.
fn static_blocks(body: &Body) -> usize {
    let inner = body.blocks.iter().filter(|block| dynamic_iterator(block).is_none());
    1 + inner.map(|block| static_blocks(&block.body)).sum::<usize>()
}

impl Made {
    fn text(&self, dynamic: &Block, secrets: &Secrets) -> String {
        let kind = show::printable(dynamic.label(0).unwrap_or_default());
        let arguments = show::pretty(&secrets.mask(&self.arguments), Some(LINES_OF_BLOCK));
        format!("# {}\n{kind} {arguments}", self.whereabouts.text(secrets))
    }
}
