//! What a check could not look into, noted while it runs.

use tfeach_eval::paths::relative;

use crate::prelude::*;
use crate::rules::support::addresses::Presence;
use crate::rules::{move_target, undeclared_reference};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Gap {
    pub kind: GapKind,
    /// The block or the call.
    pub span: Span,
    /// What is missing, as the user would write it. It is absent if it has no name, or a secret one.
    pub subject: Option<Str>,
    /// Where the subject was written, if it is a value.
    origin: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum GapKind {
    /// A block that repeats over a variable with no value.
    Variable,
    /// A call of a module whose source is not at hand.
    Module,
    /// The same, where a copy of another source or version is installed.
    OutdatedModule,
    /// A Terragrunt unit whose source is computed or missing, or is that of a stack's remote unit.
    Source,
    /// A read of a file that is missing or outside the workspace.
    File,
    /// A block that repeats over a data source.
    DataSource,
    /// A block that repeats over anything else that tfeach cannot see.
    Other,
    /// A resource whose provider has no table for its version.
    Provider,
    /// A reference to a name that is not declared, in a module that may gain files.
    Undeclared,
    /// A values file that no environment loads.
    UnusedValues,
}

/// The places that one scenario met. Each has its gap, unless all there was seen.
#[derive(Default)]
pub struct Coverage(FxHashMap<Span, Option<Box<Gap>>>);

impl Coverage {
    /// Notes a Terragrunt unit whose module is not at hand.
    pub fn note_unit(&mut self, workspace: &Workspace, scenario: &Scenario) {
        let Some(unit) = workspace.unit(scenario.root).filter(|unit| !unit.has_module()) else { return };
        let (span, subject) = (unit.place, Some(relative(&path_of(unit.folder), workspace.root()).into()));
        let kind = if unit.is_remote { GapKind::Module } else { GapKind::Source };
        let gap = Gap { kind, span, subject, origin: Span::NONE };
        self.0.entry(span).or_default().get_or_insert(Box::new(gap));
    }

    /// Looking at an event may evaluate more, and so lead here again. The cell is therefore borrowed only briefly.
    pub fn observe(coverage: &RefCell<Coverage>, event: &Event, frame: &Frame) {
        let note = |place: Span, gap: &dyn Fn() -> Option<Gap>| {
            // A gap in any instance is a gap.
            if coverage.borrow_mut().0.entry(place).or_default().is_none()
                && let Some(gap) = gap()
            {
                coverage.borrow_mut().0.insert(place, Some(Box::new(gap)));
            }
        };
        match *event {
            Event::Expanded { block, expansion } => {
                let span = block.header();
                if let Some(provider) = provider_without_table(frame) {
                    let (span, subject) = (block.kind.span, Some(provider.clone()));
                    note(span, &|| {
                        Some(Gap { kind: GapKind::Provider, span, subject: subject.clone(), origin: Span::NONE })
                    });
                }
                match expansion {
                    _ if expansion.count() != Some(0) && lacks_source(frame) => {
                        let subject = frame.item().map(|item| frame.module().address(item));
                        let kind = if is_outdated(frame) { GapKind::OutdatedModule } else { GapKind::Module };
                        note(span, &|| Some(Gap { kind, span, subject: subject.clone(), origin: Span::NONE }));
                    }
                    Expansion::Single => {}
                    Expansion::Unknown(value) => note(span, &|| unexpanded(span, value)),
                    _ => note(span, &|| None),
                }
            }
            // A move's target counts as seen once an environment may have it.
            Event::Moved { block } if frame.module_address().is_root() => {
                if let Some((to, Presence::Declared(_) | Presence::Unknown)) = move_target::destination(block, frame) {
                    note(to.span, &|| None);
                }
            }
            Event::Iterated { site: LoopSite::Dynamic { block, .. }, collection } => {
                let span = block.header();
                note(span, &|| collection.as_unknown().and_then(|_| unexpanded(span, collection)));
            }
            Event::Called { expr, call, args: [path, ..], result }
                if call.plain_name().starts_with("file") || call.plain_name() == "templatefile" =>
            {
                note(expr.span, &|| unread(expr, path, result, frame));
            }
            _ => {}
        }
    }

    pub fn has_seen(&self, place: Span) -> bool {
        self.0.get(&place).is_some_and(Option::is_none)
    }
}

fn lacks_source(frame: &Frame) -> bool {
    matches!(frame.item(), Some(Item::Call(position)) if frame.callee(&frame.module().calls[position]).is_none())
}

fn is_outdated(frame: &Frame) -> bool {
    matches!(frame.item(), Some(Item::Call(position)) if frame.has_outdated_copy(&frame.module().calls[position]))
}

fn provider_without_table<'a>(frame: &Frame<'a>) -> Option<&'a Str> {
    let Some(Item::Resource(position)) = frame.item() else { return None };
    let provider = frame.module().provider(&frame.module().resources[position]);
    if provider.has_table() { None } else { Some(&provider.source) }
}

fn unexpanded(span: Span, value: &Value) -> Option<Gap> {
    let cause = &value.first_unknown()?.cause;
    let kind = match cause.reason {
        // These are findings, or work as they are.
        reason if reason == Reason::Failed || reason.is_pending() => return None,
        Reason::Variable => GapKind::Variable,
        Reason::DataSource => GapKind::DataSource,
        _ => GapKind::Other,
    };
    // A file is named where it is read, which is where a secret path can be told.
    let is_named = !cause.subject.is_empty() && !matches!(cause.reason, Reason::File | Reason::Limit);
    Some(Gap { kind, span, subject: is_named.then(|| cause.subject.clone()), origin: Span::NONE })
}

fn unread(call: &Expr, path: &Value, result: &Value, frame: &Frame) -> Option<Gap> {
    let written = path.as_str()?;
    result.as_unknown().filter(|unknown| unknown.cause.reason == Reason::File)?;
    let inside = frame.locate(written).ok().map(path_of).filter(|it| it.starts_with(frame.workspace().root()));
    let shown = inside.map_or_else(|| written.clone(), |it| relative(&it, frame.workspace().root()).into());
    // A name that the module does not spell out may have come from `TF_VAR_` or `--var`.
    let has_given =
        frame.scenario().is_some_and(|it| crate::secrets::given::without_given(frame.workspace(), it).is_some());
    let is_written = || frame.module().sources.iter().any(|it| it.text.contains(written.trim_start_matches("./")));
    let subject = Some(shown).filter(|_| !path.is_secret() && (!has_given || is_written()));
    Some(Gap { kind: GapKind::File, span: call.span, subject, origin: path.origin() })
}

/// The values files that a check of everything has not used.
pub fn unused_values(analysis: &Analysis) -> Vec<Gap> {
    let (workspace, inputs) = (analysis.workspace(), analysis.inputs());
    // Whoever names an environment or a file means to leave the others out.
    if inputs.environment.is_some() || inputs.explicit.iter().any(|input| input.file().is_some()) {
        return Vec::new();
    }
    let gap = |file: FileId| {
        let subject = Some(relative(&path_of(file), workspace.root()).into());
        Gap { kind: GapKind::UnusedValues, span: Span::new(file, 0, 0), subject, origin: Span::NONE }
    };
    analysis.layout().unused_values(workspace).into_iter().map(gap).collect()
}

/// The references that give no finding, since a file that declares them may be added.
fn undeclared(workspace: &Workspace, outcomes: &[Arc<Outcome>]) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for outcome in outcomes {
        let Unit::Open(module) = &outcome.unit else { continue };
        let findings = outcome.findings.iter().map(|it| &it.finding);
        let places: Vec<Span> =
            findings.filter(|it| it.rule == &undeclared_reference::RULE).map(|it| it.span).collect();
        if !places.is_empty() && workspace.may_gain_configuration(module.directory) {
            let subject = |span| Some(workspace.text(span).split_whitespace().collect::<String>().into());
            let gap = |span| Gap { kind: GapKind::Undeclared, span, subject: subject(span), origin: Span::NONE };
            gaps.extend(places.into_iter().map(gap));
        }
    }
    gaps
}

/// In order of kind and place. What one environment of a root leaves open, another may settle.
pub fn merge(analysis: &Analysis, outcomes: &[Arc<Outcome>]) -> Vec<Gap> {
    let places = || {
        let scenarios = outcomes.iter().filter_map(|it| Some((it.unit.scenario()?.root, &it.coverage.0)));
        scenarios.flat_map(|(root, places)| places.iter().map(move |(place, gap)| ((root, *place), gap)))
    };
    let seen: FxHashSet<(FileId, Span)> = places().filter(|(_, gap)| gap.is_none()).map(|(key, _)| key).collect();
    let mut gaps: Vec<Gap> =
        places().filter(|(key, _)| !seen.contains(key)).filter_map(|it| it.1.as_deref().cloned()).collect();
    gaps.extend(undeclared(analysis.workspace(), outcomes));
    gaps.sort_by_cached_key(|gap| (gap.kind, path_of(gap.span.file), gap.span.start, gap.subject.clone()));
    gaps.dedup_by_key(|gap| (gap.kind, gap.span));
    let secrets = Secrets::of(analysis, outcomes.iter().flat_map(|it| it.secrets.iter().copied()).collect());
    for gap in &mut gaps {
        gap.subject.take_if(|subject| secrets.mask(&Value::string(subject.clone()).at(gap.origin)).is_secret());
    }
    gaps
}
