//! Makes seeded renames in memory, and counts those that are accepted, leave a new finding or have an impact.
//! The arguments are the number of renames in each repository, and the repositories. `docs/accuracy.md` has the figures.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::Path;
use std::sync::Arc;

use anyhow::Context;
use tfeach::Disk;
use tfeach_check::impact::{Base, Report};
use tfeach_check::occurrences::{without_quotes, written_key};
use tfeach_check::{Analysis, Severity};
use tfeach_eval::paths::{path_of, relative};
use tfeach_eval::{Assume, BlockKind, Cancel, Change, Expansion, Inputs, Item, Workspace};
use tfeach_plan::impact::Action;
use tfeach_plan::{Detail, Plan};
use tfeach_rewrite::edit::{self, Edit};
use tfeach_syntax::Span;

/// A finding without its place on the line, which a rename moves.
type Found = (&'static str, String);

fn main() -> anyhow::Result<()> {
    let mut arguments = std::env::args().skip(1);
    let each: usize = arguments.next().context("give the number of renames in each repository")?.parse()?;
    let mut totals: BTreeMap<(&str, String), usize> = BTreeMap::new();
    for given in arguments {
        let root = dunce::canonicalize(&given)?;
        let workspace = Workspace::new(Arc::new(Disk::new(&root, Vec::new())), &root);
        let analysis = Analysis::new(workspace, vec![root.clone()], Inputs::default());
        let known = findings(analysis.protected());
        let base = Base::of(analysis.changed(&[]), Vec::new());
        for (kind, span) in seeded(names(&analysis), &root).into_iter().take(each) {
            let (old, source) = (analysis.workspace().text(span), analysis.workspace().source(span.file).ok());
            let line = source.map_or(0, |it| it.lines().line(span.start as usize) + 1);
            let rename =
                |analysis| tfeach_rewrite::rename(analysis, span.at_start(), &format!("new_{old}"), &Cancel::default());
            let (mut outcome, mut way) = (rename(&analysis), "");
            if outcome.as_ref().is_err_and(|reason| reason.contains("--assume-defaults")) {
                (outcome, way) = (rename(analysis.assuming(Assume::Defaults)), " with --assume-defaults");
            }
            let (verdict, detail) = match outcome {
                Ok(renamed) => judged(&applied(&analysis, &renamed.fix.edits)?, &base, &known),
                Err(reason) => ("refused", reason),
            };
            let verdict = format!("{verdict}{way}");
            println!("{verdict}\t{kind}\t{}:{line}\t{old}\t{detail}", path_of(span.file).display());
            *totals.entry((kind, verdict)).or_default() += 1;
        }
    }
    println!("{totals:?}");
    Ok(())
}

/// Every declaration, every attribute of a variable's type, and every instance key that is written as a key.
fn names(analysis: &Analysis) -> BTreeSet<(&'static str, Span)> {
    let (mut names, workspace) = (BTreeSet::new(), analysis.workspace());
    for module in analysis.layout().modules.iter().filter(|it| !it.is_copy) {
        for item in module.items() {
            let kind = match (item, module.kind_of(item)) {
                (Item::Other(_), _) => continue,
                (Item::Variable(_), _) => "variable",
                (Item::Local(_), _) => "local",
                (_, BlockKind::Output) => "output",
                (_, BlockKind::Module) => "module",
                (_, BlockKind::Managed) => "resource",
                _ => "data",
            };
            let label = module.block(item).labels.last().map_or(module.header(item), |it| it.span);
            names.extend(workspace.source(label.file).map(|source| (kind, without_quotes(&source, label))));
        }
        for part in module.variables.values().filter_map(|it| it.type_expression()).flat_map(|it| it.descendants()) {
            let items = part.argument_of("object").and_then(|it| it.as_object());
            names.extend(items.into_iter().flatten().map(|item| ("attribute", item.key.span)));
        }
    }
    for scenario in analysis.deployments() {
        for block in Plan::of(workspace, &scenario, Detail::Keys, &Cancel::default()).blocks.values() {
            let Expansion::Each(map) = &block.expansion else { continue };
            let keys = map.as_fields().into_iter().flat_map(|it| it.keys());
            names.extend(keys.filter_map(|key| written_key(analysis, map, key)).map(|span| ("key", span)));
        }
    }
    names
}

fn seeded(names: BTreeSet<(&'static str, Span)>, root: &Path) -> Vec<(&'static str, Span)> {
    let mut names = Vec::from_iter(names);
    names.sort_by_cached_key(|(_, span)| {
        let mut hasher = DefaultHasher::new();
        (relative(&path_of(span.file), root), span.start).hash(&mut hasher);
        hasher.finish()
    });
    names
}

fn applied(analysis: &Analysis, edits: &[Edit]) -> anyhow::Result<Analysis> {
    let mut changes = Vec::new();
    for edits in edits.chunk_by(|a, b| a.span.file == b.span.file) {
        let source = analysis.workspace().source(edits[0].span.file).ok().context("cannot read a file")?;
        let text = edit::apply(&source.text, edits).context("the edits do not fit")?;
        changes.push(Change::Text(source.path.to_path_buf(), text.into()));
    }
    Ok(analysis.protected().changed(&changes))
}

fn findings(analysis: &Analysis) -> BTreeMap<Found, usize> {
    let mut counts = BTreeMap::new();
    for finding in
        analysis.check(&Cancel::default()).unwrap_or_default().iter().filter(|it| it.severity != Severity::Hint)
    {
        *counts.entry((finding.rule.name, path_of(finding.span.file).display().to_string())).or_default() += 1;
    }
    counts
}

fn judged(after: &Analysis, base: &Base, known: &BTreeMap<Found, usize>) -> (&'static str, String) {
    if let Some((found, _)) = findings(after).iter().find(|(found, count)| known.get(*found) < Some(*count)) {
        return ("new finding", format!("{found:?}"));
    }
    let report = Report::of(base, after, &Cancel::default());
    let changes = report.iter().flat_map(Report::shown).flat_map(|it| &it.impact.changes);
    match changes.filter(|change| change.action != Action::Move).min_by_key(|change| change.doubt.is_some()) {
        Some(change) if change.doubt.is_some() => {
            ("possible impact", format!("{:?} {}", change.action, change.address))
        }
        Some(change) => ("impact", format!("{:?} {}", change.action, change.address)),
        None => ("accepted", String::new()),
    }
}
