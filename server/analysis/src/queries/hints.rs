//! Inlay hints: how many instances `count` and `for_each` make, and how many blocks a `dynamic` does.

use tfeach_eval::module::{Repeat, dynamic_iterator};
use tfeach_eval::paths::FileKind;
use tfeach_eval::{Cancel, Scenario, Source};
use tfeach_syntax::{Block, ExprKind, Span};

use super::census::{Census, Count, Site, has_instances};
use super::tour::Tour;
use crate::analysis::Analysis;
use crate::describe::counted;

/// Further environments are left to the hover.
const MOST_ENVIRONMENTS: usize = 4;

pub struct Hint {
    /// An empty span.
    pub at: Span,
    pub label: String,
}

impl Analysis {
    /// The hints that lie in the range, in order.
    pub fn hints(&self, range: Span, cancel: &Cancel) -> Vec<Hint> {
        let source = self.workspace().source(range.file).ok();
        let Some(source) = source.filter(|it| it.kind() == Some(FileKind::Config)) else { return Vec::new() };
        let mut sites = Vec::new();
        for top in source.body().tree.blocks.iter().filter(|it| has_instances(it) && it.span().touches(range)) {
            sites.extend(Repeat::of(top).map(|_| Site { top, dynamic: None }));
            find_dynamic(top, top, &mut sites);
        }
        sites.retain(|site| range.contains(place(site, &source)));
        if sites.is_empty() {
            return Vec::new();
        }
        let mut tour = Tour::of(self, range, cancel);
        tour.focus = Span::NONE;
        let census = Census::take(&tour, &sites, &|_, _| {});
        let hint = |(position, site): (usize, &Site)| {
            let label = label(&tour, site, census.of(position), census.visited.left_out > 0)?;
            Some(Hint { at: place(site, &source), label })
        };
        let mut hints: Vec<Hint> = sites.iter().enumerate().filter_map(hint).collect();
        hints.sort_by_key(|hint| hint.at);
        hints
    }
}

fn find_dynamic<'a>(top: &'a Block, inside: &'a Block, sites: &mut Vec<Site<'a>>) {
    for block in &inside.body.blocks {
        if dynamic_iterator(block).is_some() && block.body.attribute("for_each").is_some() {
            sites.push(Site { top, dynamic: Some(block) });
        }
        find_dynamic(top, block, sites);
    }
}

fn place(site: &Site, source: &Source) -> Span {
    match (site.dynamic, Repeat::of(site.top)) {
        (Some(Block { body, .. }), _) if source.slice(body.span).starts_with('{') => {
            Span { end: body.span.start + 1, ..body.span }.at_end()
        }
        (None, Some(repeat)) => repeat.attribute().value.span.at_end(),
        _ => site.block().header().at_end(),
    }
}

fn label(tour: &Tour, site: &Site, mut counts: Vec<(Option<&Scenario>, &Count)>, has_more: bool) -> Option<String> {
    let is_named = |scenario: &Option<&Scenario>| scenario.is_some_and(|it| !it.name.is_empty());
    if counts.iter().any(|(scenario, _)| is_named(scenario)) {
        counts.retain(|(scenario, count)| is_named(scenario) || count.doubt.is_none());
    }
    let total = |count: &Count| count.doubt.is_none().then_some(count.total);
    let first = counts.iter().find_map(|(_, count)| total(count))?;
    let is_repeated = counts.iter().any(|(_, count)| count.holders > 1);
    let is_literal = Repeat::of(site.top).is_some_and(|it| matches!(it.attribute().value.kind, ExprKind::Number(_)));
    let is_reached = counts.iter().any(|(_, count)| count.holders > 0);
    if !is_reached || site.dynamic.is_none() && is_literal && !is_repeated {
        return None;
    }
    let in_all = if is_repeated { " in all" } else { "" };
    if counts.iter().all(|(_, count)| total(count) == Some(first)) {
        let (one, many) = if site.dynamic.is_some() { ("block", "blocks") } else { ("instance", "instances") };
        let is_alone = counts[0].0.is_none();
        let more = if has_more && !is_alone { " · …" } else { "" };
        let each =
            if is_alone && tour.scenarios.iter().any(|it| tour.homes.iter().all(|home| home.directory != it.root)) {
                " each"
            } else {
                in_all
            };
        return Some(format!("{}{each}{more}", counted(first, one, many)));
    }
    // The first environment with each count comes first, so that what differs is not cut.
    let is_news = |position: usize| counts[..position].iter().all(|it| total(it.1) != total(counts[position].1));
    let mut shown: Vec<usize> = (0..counts.len()).collect();
    shown.sort_by_key(|position| (!is_news(*position), total(counts[*position].1).is_none()));
    shown.truncate(MOST_ENVIRONMENTS);
    shown.sort_unstable();
    let part = |position: &usize| {
        let (scenario, count) = counts[*position];
        Some(format!("{} {}", tour.name(scenario?), total(count).map_or("?".into(), |it| it.to_string())))
    };
    let more = if has_more || shown.len() < counts.len() { " · …" } else { "" };
    Some(format!("{}{in_all}{more}", shown.iter().filter_map(part).collect::<Vec<_>>().join(" · ")))
}
