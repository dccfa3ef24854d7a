//! Inlay hints: how many instances `count` and `for_each` make, and how many blocks a `dynamic` does.

use crate::counts::{Count, Counter, Counts, Repeated, has_instances};
use crate::impact::Marks;
use crate::prelude::*;

/// Further environments are left to the hover.
const MOST_ENVIRONMENTS: usize = 4;
/// VS Code cuts the hints of a line after this many characters, wherever in a word that is.
const MOST_WIDTH: usize = 43;

pub struct Hint {
    /// An empty span.
    pub at: Span,
    pub label: String,
}

/// The hints that lie in the range, in order.
pub fn hints(analysis: &Analysis, range: Span, marks: Marks, cancel: &Cancel) -> Vec<Hint> {
    let source = analysis.workspace().source(range.file).ok();
    let Some(source) = source.filter(|it| it.kind() == Some(FileKind::Config)) else { return Vec::new() };
    let mut sites = Vec::new();
    for top in source.body().tree.blocks.iter().filter(|it| has_instances(it) && it.span().touches(range)) {
        if Repeat::of(top).is_some() || !marks.label(analysis, top.header()).is_empty() {
            sites.push(Repeated { top, dynamic: None });
        }
        find_dynamic(top, top, &mut sites);
    }
    sites.retain(|site| range.contains(place(site, &source)));
    if sites.is_empty() {
        return Vec::new();
    }
    let probe = analysis.probe(range, cancel).for_display().unfocused();
    let counter = Counter::take(&probe, &sites, &|_, _| {});
    let hint = |(position, site): (usize, &Repeated)| {
        let is_repeated = site.dynamic.is_some() || Repeat::of(site.top).is_some();
        let changes = if site.dynamic.is_none() { marks.label(analysis, site.top.header()) } else { String::new() };
        let room = MOST_WIDTH.saturating_sub(changes.chars().count());
        let count = is_repeated.then(|| label(&probe, site, counter.of(position), counter.visited.left_out > 0, room));
        let label = (count.flatten().unwrap_or_default() + &changes).trim_start().to_string();
        (!label.is_empty()).then(|| Hint { at: place(site, &source), label })
    };
    let mut hints: Vec<Hint> = sites.iter().enumerate().filter_map(hint).collect();
    hints.sort_by_key(|hint| hint.at);
    hints
}

fn find_dynamic<'a>(top: &'a Block, inside: &'a Block, sites: &mut Vec<Repeated<'a>>) {
    for block in &inside.body.blocks {
        if dynamic_iterator(block).is_some() && block.body.attribute("for_each").is_some() {
            sites.push(Repeated { top, dynamic: Some(block) });
        }
        find_dynamic(top, block, sites);
    }
}

fn place(site: &Repeated, source: &Source) -> Span {
    match (site.dynamic, Repeat::of(site.top)) {
        (Some(Block { body, .. }), _) if source.slice(body.span).starts_with('{') => {
            Span { end: body.span.start + 1, ..body.span }.at_end()
        }
        (None, Some(repeat)) => repeat.attribute().value.span.at_end(),
        _ => site.block().header().at_end(),
    }
}

fn label(probe: &Probe, site: &Repeated, mut counts: Counts, has_more: bool, room: usize) -> Option<String> {
    let is_named = |scenario: &Option<&Scenario>| scenario.is_some_and(|it| !it.name.is_empty());
    if counts.iter().any(|(scenario, _)| is_named(scenario)) {
        counts.retain(|(scenario, count)| is_named(scenario) || count.doubt.is_none());
    }
    let (scenario, known) = *counts.iter().find(|(_, count)| count.doubt.is_none() && count.holders > 0)?;
    let is_repeated = counts.iter().any(|(_, count)| count.holders > 1);
    let is_literal = Repeat::of(site.top).is_some_and(|it| matches!(it.attribute().value.kind, ExprKind::Number(_)));
    if site.dynamic.is_none() && is_literal && !is_repeated {
        return None;
    }
    let (one, many) = if site.dynamic.is_some() { ("block", "blocks") } else { ("instance", "instances") };
    if scenario.is_none() {
        return Some(format!("{} each", counted(known.total, one, many)));
    }
    let finished = |text: String, is_cut: bool| {
        format!("{text}{}{}", if is_repeated { " in all" } else { "" }, if has_more || is_cut { " · …" } else { "" })
    };
    if counts.iter().all(|(_, count)| count.known() == known.known()) {
        return Some(finished(counted(known.total, one, many), false));
    }
    let listed = |shown: usize| finished(by_environment(probe, &counts, shown), shown < counts.len());
    let fitting = (2..=MOST_ENVIRONMENTS.min(counts.len())).rev().map(listed).find(|it| it.chars().count() <= room);
    fitting.or_else(|| {
        // The names are too long, and are left to the hover.
        let totals = || counts.iter().filter_map(|(_, count)| count.known());
        let (least, most) = (totals().min()?, totals().max()?);
        let range = if least < most { format!("{least} to {most} {many}") } else { counted(most, one, many) };
        Some(finished(range, totals().count() < counts.len()))
    })
}

/// Such as `dev 2 · prod 6`, for this many environments.
fn by_environment(probe: &Probe, counts: &Counts, shown: usize) -> String {
    let part = |(position, (scenario, count)): (usize, &(Option<&Scenario>, &Count))| {
        let name = scenario.map(|it| scenario_name(probe, it)).unwrap_or_default();
        (position, format!("{name} {}", count.known().map_or("?".into(), |total| total.to_string())))
    };
    let mut parts: Vec<(usize, String)> = counts.iter().enumerate().map(part).collect();
    // What tells most is kept: a known count, where the block is used, that differs from those before it.
    parts.sort_by_key(|(position, _)| {
        let count = counts[*position].1;
        let is_repeat =
            counts[..*position].iter().any(|(_, other)| other.holders > 0 && other.known() == count.known());
        (count.doubt.is_some() || count.holders == 0, is_repeat)
    });
    parts.truncate(shown);
    parts.sort();
    parts.iter().map(|(_, text)| text.as_str()).collect::<Vec<_>>().join(" · ")
}
