//! What an edit does in each environment that it reaches, grouped by cause.

mod causes;
mod edits;
mod places;
mod reach;
mod users;
mod wording;

use std::path::{Path, PathBuf};

use rayon::prelude::*;
use tfeach_eval::{Host, Scope};
use tfeach_plan::impact::{Change, Impact, Pair, Prior};

pub use self::causes::Group;
use self::edits::Edits;
pub use self::places::Place;
use self::reach::Versions;
pub use self::wording::{summary, word};
use crate::findings::suppression::configured;
use crate::prelude::*;
use crate::rules::avoidable_loss;

/// What a workspace is compared with.
pub struct Base {
    /// Absent where each environment is compared with its state.
    analysis: Option<Analysis>,
    /// The files that may differ, besides those that are not saved.
    paths: Vec<PathBuf>,
    priors: Cache<(FileId, Str), (Arc<Scenario>, Arc<Prior>)>,
}

pub struct Report {
    /// In order of root and name.
    pub environments: Vec<Environment>,
}

pub struct Environment {
    pub scenario: Arc<Scenario>,
    pub standing: Standing,
    pub prior: Arc<Prior>,
    pub impact: Impact,
    /// Losses first.
    pub groups: Vec<Group>,
    /// For each change, the edit that brings it about.
    pub places: Vec<Place>,
}

#[derive(Clone, PartialEq)]
pub enum Standing {
    Compared,
    /// It is only in the base. Nothing will be applied to it, so its objects stay until someone destroys them.
    Removed,
    /// A module with no inputs, for the blocks that no environment has an instance of.
    AnyCaller {
        is_library: bool,
    },
    /// A file has a syntax error, or cannot be read.
    Unreadable(Place),
    /// The module of a Terragrunt unit is not at hand on one side.
    LacksModule {
        source: Place,
        is_remote: bool,
        /// It is in the base, and so may have objects to lose.
        is_deployed: bool,
    },
}

impl Base {
    /// The workspace of `current` as `host` has it, which differs only at these paths.
    pub fn on_host(current: &Analysis, host: Arc<dyn Host>, paths: Vec<PathBuf>) -> Base {
        // Whatever is read by now is shared.
        current.layout();
        Base::of(current.advanced(|workspace| workspace.on_host(host, &paths)), paths)
    }

    /// `paths` are the files that may differ, besides those that will be unsaved in what it is compared with.
    pub fn of(analysis: Analysis, paths: Vec<PathBuf>) -> Base {
        Base { analysis: Some(analysis), paths, priors: Cache::default() }
    }

    /// The state of `--state`.
    pub fn state() -> Base {
        Base { analysis: None, paths: Vec::new(), priors: Cache::default() }
    }

    pub fn analysis(&self) -> Option<&Analysis> {
        self.analysis.as_ref()
    }

    /// The side that covers as much as `current` does.
    fn beside(&self, current: &Analysis) -> Option<&Analysis> {
        let analysis = self.analysis.as_ref()?;
        Some(if current.inputs().scope == Scope::Everything { analysis.protected() } else { analysis })
    }

    fn prior(&self, workspace: &Workspace, scenario: &Arc<Scenario>, cancel: &Cancel) -> Arc<Prior> {
        let key = (scenario.root, scenario.name.clone());
        if let Some((_, prior)) = self.priors.get(&key).filter(|(earlier, _)| earlier == scenario) {
            return prior;
        }
        let prior = Arc::new(Prior::applied(workspace, scenario, cancel));
        if !cancel.is_cancelled() {
            self.priors.replace(key, (scenario.clone(), prior.clone()));
        }
        prior
    }
}

/// Both sides of a comparison.
struct Sides<'a> {
    base: &'a Base,
    before: Option<&'a Analysis>,
    after: &'a Analysis,
    edits: Edits<'a>,
    edited_parts: Cache<(FileId, Place), Option<Span>>,
    cancel: &'a Cancel,
}

impl Report {
    /// Returns nothing if cancelled.
    pub fn of(base: &Base, current: &Analysis, cancel: &Cancel) -> Option<Report> {
        Report::including(base, current, &[], cancel)
    }

    /// The same, with every environment that uses one of these files, whether or not the edit reaches it.
    pub fn including(base: &Base, current: &Analysis, files: &[FileId], cancel: &Cancel) -> Option<Report> {
        let sides = Sides::new(base, current, cancel);
        sides.report(&sides.reached(files))
    }

    /// A quick successor of this report, from one environment that had all its warnings. Nothing if none had.
    pub fn next_sample(&self, base: &Base, current: &Analysis, cancel: &Cancel) -> Option<Report> {
        let places = |it: &Environment| -> FxHashSet<Span> { it.warnings().map(|group| group.place.span).collect() };
        let all: FxHashSet<Span> = self.shown().flat_map(places).collect();
        let telling = self.shown().find(|it| places(it) == all).map(|it| order(&it.scenario));
        if telling.is_none() && !all.is_empty() {
            return None;
        }
        let sides = Sides::new(base, current, cancel);
        let chosen = sides.reached(&[]).into_iter().min_by_key(|(old, new)| {
            let own = new.as_deref().or(old.as_deref()).map(order);
            (own != telling, own)
        });
        sides.report(chosen.as_slice())
    }

    /// Those to tell the user of.
    pub fn shown(&self) -> impl Iterator<Item = &Environment> {
        self.environments.iter().filter(|it| it.standing != Standing::AnyCaller { is_library: false })
    }

    pub fn pairs(&self) -> Vec<(&Environment, &Pair)> {
        self.environments.iter().flat_map(|it| it.impact.pairs.iter().map(move |pair| (it, pair))).collect()
    }

    /// A warning for each loss that a move would avoid or that is forbidden, as the settings would have it.
    pub fn findings(&self, current: &Analysis) -> Vec<Finding> {
        let mut merged: Vec<(Finding, Vec<Str>)> = Vec::new();
        for environment in self.shown() {
            for group in environment.warnings() {
                let finding = environment.finding(group);
                match merged.iter_mut().find(|(known, _)| known.span == finding.span) {
                    Some((_, names)) => names.push(environment.name(current.workspace())),
                    None => merged.push((finding, vec![environment.name(current.workspace())])),
                }
            }
        }
        let with_names = |(finding, mut names): (Finding, Vec<Str>)| {
            names.dedup();
            if names == ["."] {
                finding
            } else {
                finding.help(message!("This affects {}.", describe::names(&names, 3)))
            }
        };
        configured(current, merged.into_iter().map(with_names))
    }
}

fn order(scenario: &Scenario) -> (Arc<Path>, Str) {
    (path_of(scenario.root), scenario.name.clone())
}

impl<'a> Sides<'a> {
    fn new(base: &'a Base, after: &'a Analysis, cancel: &'a Cancel) -> Sides<'a> {
        let before = base.beside(after);
        let edits = Edits::between(before.map(Analysis::workspace), after.workspace(), &base.paths);
        Sides { base, before, after, edits, edited_parts: Cache::default(), cancel }
    }

    fn report(&self, reached: &[Versions]) -> Option<Report> {
        let mut environments: Vec<Environment> =
            reached.par_iter().map(|(old, new)| self.compare(old.as_ref(), new.as_ref())).collect();
        environments.extend(self.for_any_caller(&environments));
        environments.sort_by_cached_key(|it| order(&it.scenario));
        (!self.cancel.is_cancelled()).then_some(Report { environments })
    }

    /// One of the two scenarios may be absent.
    fn compare(&self, old: Option<&Arc<Scenario>>, new: Option<&Arc<Scenario>>) -> Environment {
        let (workspace, scenario) = (self.after.workspace(), new.or(old).expect("one side has the environment"));
        let (prior, impact, groups, places) = Default::default();
        let mut environment =
            Environment { scenario: scenario.clone(), standing: Standing::Compared, prior, impact, groups, places };
        if let Some(place) = self.unreadable(old, new) {
            return Environment { standing: Standing::Unreadable(place), ..environment };
        }
        if let Some(standing) = self.lacking_module(old, new) {
            return Environment { standing, ..environment };
        }
        environment.prior = match (self.before, old) {
            (Some(before), Some(old)) => self.base.prior(before.workspace(), old, self.cancel),
            (Some(_), None) => Arc::default(),
            (None, _) => {
                Arc::new(scenario.state.and_then(|it| workspace.state(it).ok()).map(Prior::stored).unwrap_or_default())
            }
        };
        if new.is_some() {
            environment.impact = Impact::of(&environment.prior, workspace, scenario, self.cancel);
        } else {
            (environment.standing, environment.impact) = (Standing::Removed, Impact::of_removal(&environment.prior));
        }
        self.explained(environment)
    }

    /// The plan of such a unit would be empty, as if it had no objects.
    fn lacking_module(&self, old: Option<&Arc<Scenario>>, new: Option<&Arc<Scenario>>) -> Option<Standing> {
        let is_deployed = old.is_some() || self.before.is_none();
        let in_side = |analysis: &Analysis, scenario: &Scenario, side: fn(Span) -> Place| {
            let unit = analysis.workspace().unit_without_code(scenario.root)?;
            let source = unit.source.as_ref().map(Value::origin).filter(|it| it.is_in_file()).unwrap_or(unit.place);
            Some(Standing::LacksModule { source: side(source), is_remote: unit.is_remote, is_deployed })
        };
        let now = new.and_then(|it| in_side(self.after, it, Place::current));
        now.or_else(|| in_side(self.before?, old?, Place::in_base))
    }

    /// The first file that keeps either side from being read in full.
    fn unreadable(&self, old: Option<&Arc<Scenario>>, new: Option<&Arc<Scenario>>) -> Option<Place> {
        let in_side = |analysis: &Analysis, scenario: &Scenario| {
            let workspace = analysis.workspace();
            let modules = workspace.modules_from([scenario.root]);
            let mut files = modules
                .iter()
                .flat_map(|it| it.files())
                .chain(scenario.sources())
                .filter(|it| Some(*it) != scenario.state);
            files.find_map(|file| match workspace.source(file) {
                Ok(source) if source.has_body() => source.body().errors.first().map(|error| error.span),
                Ok(_) => None,
                Err(_) => Some(Span::new(file, 0, 0)),
            })
        };
        let now = new.and_then(|it| in_side(self.after, it)).map(Place::current);
        now.or_else(|| in_side(self.before?, old?).map(Place::in_base))
    }
}

impl Environment {
    /// Such as `prod`, `stacks/app` or `stacks/app (prod)`.
    pub fn name(&self, workspace: &Workspace) -> Str {
        match (tfeach_eval::paths::relative(&path_of(self.scenario.root), workspace.root()), &self.scenario.name) {
            (root, name) if name.is_empty() => root.into(),
            (root, name) if root == "." => name.clone(),
            (root, name) => format!("{root} ({name})").into(),
        }
    }

    fn warnings(&self) -> impl Iterator<Item = &Group> {
        self.groups.iter().filter(|it| it.is_warning())
    }

    pub fn members<'a>(&'a self, group: &'a Group) -> impl Iterator<Item = &'a Change> + Clone {
        group.members.iter().map(|position| &self.impact.changes[*position])
    }

    /// Whether any object is or may be destroyed or replaced.
    pub fn may_lose(&self) -> bool {
        matches!(self.standing, Standing::LacksModule { is_deployed: true, .. })
            || self.impact.changes.iter().any(Change::may_be_loss)
    }

    pub fn is_certain(&self, change: &Change) -> bool {
        change.doubt.is_none() && self.standing == Standing::Compared && self.impact.rejected_move.is_none()
    }

    /// A warning, or a hint for a loss that seems to be meant. In a file that is gone, it is in the base's text.
    pub fn finding(&self, group: &Group) -> Finding {
        let mut finding = Finding::warning(&avoidable_loss::RULE, group.place.span, self.headline(group));
        for change in self.members(group).filter(|it| it.is_loss()).take(5) {
            finding = finding.help(format!("{} {}", word(change.action), self.detail(change)));
        }
        let finding = self.advice(group).into_iter().fold(finding, Finding::help);
        finding.hint_unless(group.is_warning())
    }
}
