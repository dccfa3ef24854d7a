//! Asking the evaluator about one place. Only the declarations there, and what they need, are evaluated.
//!
//! While a user waits, a probe has a budget. Work is counted, not timed, so the same question gets the same answer.

mod order;
mod sample;

use std::cell::OnceCell;
use std::collections::BTreeSet;

use tfeach_eval::Doubt;
use tfeach_eval::paths::relative;

use crate::prelude::*;
use crate::secrets::Origins;

pub use self::sample::Gain;

/// Work is counted in events of the evaluator. Past this, even a scenario that has begun is given up.
const MOST_WORK: usize = 30_000;
/// Once there is an answer, no further scenario begins past this.
const WORK_TO_REFINE: usize = 4_000;
const WORK_OF_MODULE: usize = 8;
/// Most projects have no more scenarios than this, so all of them make an answer.
const FEW_SCENARIOS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Effort {
    /// Within the budget.
    Quick,
    /// For an answer that an edit rests on, or that the user asked for outright.
    Complete,
}

/// An expression as it was evaluated once.
pub struct Reached<'a> {
    pub expr: &'a Expr,
    pub value: &'a Value,
    pub failed: bool,
    pub frame: &'a Frame<'a>,
}

/// A place, and the passes that evaluate it.
pub struct Probe<'a> {
    pub analysis: &'a Analysis,
    cancel: &'a Cancel,
    /// The expression whose evaluations are told, if any.
    pub focus: Span,
    /// The place itself, or the calls of the template that it is in.
    anchors: Vec<Span>,
    /// The modules that hold the anchors.
    pub homes: Vec<Arc<Module>>,
    directories: FxHashSet<FileId>,
    /// The place is in a Terragrunt file, and so in no module.
    is_in_unit: bool,
    /// The homes and all that call them.
    pub above: FxHashSet<FileId>,
    pub scenarios: Vec<Arc<Scenario>>,
    pub effort: Effort,
    /// Sets up each run.
    mode: fn(Run) -> Run,
    work: Cell<usize>,
    /// Stops the current run.
    stop: RefCell<Cancel>,
    /// Kept only if values are to be shown.
    origins: Option<RefCell<Origins>>,
    /// How many roots have each folder name.
    root_names: OnceCell<FxHashMap<Str, usize>>,
}

/// What was made of each scenario that the budget allowed.
pub struct Visited<T> {
    pub scenarios: Vec<(Arc<Scenario>, T)>,
    pub left_out: usize,
}

impl Analysis {
    /// A complete probe of a place in a configuration file or a template.
    pub fn probe<'a>(&'a self, place: Span, cancel: &'a Cancel) -> Probe<'a> {
        let layout = self.layout();
        if self.workspace().source(place.file).is_ok_and(|it| it.kind() == Some(FileKind::Terragrunt)) {
            return self.probe_units(place, cancel);
        }
        let is_config = layout.module_with(place.file).is_some();
        let anchors = if is_config { vec![place] } else { self.template_calls(place.file, Effort::Quick, cancel) };
        let mut homes: Vec<Arc<Module>> = Vec::new();
        let mut directories = FxHashSet::default();
        for module in anchors.iter().flat_map(|anchor| layout.modules_with(anchor.file)) {
            if directories.insert(module.directory) {
                homes.push(module.clone());
            }
        }
        let above = layout.with_callers(homes.iter().map(|home| home.directory));
        let may_enter = |scenario: &&Arc<Scenario>| {
            let Some(outcome) = self.outcome_at_hand(&Unit::Scenario(Arc::clone(scenario))) else { return true };
            directories.contains(&scenario.root)
                || homes.iter().any(|home| outcome.dependencies.contains(&Dependency::Module(home.directory)))
        };
        let scenarios =
            layout.scenarios.iter().filter(|it| above.contains(&it.root)).filter(may_enter).cloned().collect();
        Probe { anchors, homes, directories, above, scenarios, ..Probe::new(self, place, cancel) }
    }

    /// A place in a Terragrunt file is evaluated by the units that read the file.
    fn probe_units<'a>(&'a self, place: Span, cancel: &'a Cancel) -> Probe<'a> {
        let reads =
            |it: &&Arc<Scenario>| self.workspace().unit(it.root).is_some_and(|unit| unit.files.contains(&place.file));
        let scenarios: Vec<_> =
            self.layout().scenarios.iter().filter(|it| it.is_unit()).filter(reads).cloned().collect();
        Probe { scenarios, is_in_unit: true, ..Probe::new(self, place, cancel) }
    }

    /// A probe of one module with no inputs. It needs no layout, which an edit makes stale.
    pub fn probe_module<'a>(&'a self, module: &Arc<Module>, place: Span, cancel: &'a Cancel) -> Probe<'a> {
        let directories = [module.directory].into_iter().collect();
        Probe { homes: vec![module.clone()], directories, ..Probe::new(self, place, cancel) }
    }

    /// Evaluates all of a scenario, for a question that has no one place.
    pub fn observe(&self, scenario: &Arc<Scenario>, cancel: &Cancel, observe: &dyn Fn(&Event, &Frame)) {
        Run::new(self.workspace(), Pass::Scenario(scenario.clone()), &observe, cancel).evaluate_all();
    }

    /// Evaluates again the declaration that a finding came from, in the pass that found it.
    pub fn replay(&self, finding: &Finding, cancel: &Cancel, observe: &dyn Fn(&Event, &Frame)) {
        let Some(origin) = &finding.origin else { return };
        let run = Run::new(self.workspace(), origin.pass.clone(), &observe, cancel);
        run.evaluate_some(&|_| true, &|module, item| (module.directory, item) == (origin.module, origin.item));
    }
}

impl<'a> Probe<'a> {
    fn new(analysis: &'a Analysis, place: Span, cancel: &'a Cancel) -> Probe<'a> {
        Probe {
            analysis,
            cancel,
            focus: place,
            anchors: vec![place],
            homes: Vec::new(),
            directories: FxHashSet::default(),
            is_in_unit: false,
            above: FxHashSet::default(),
            scenarios: Vec::new(),
            effort: Effort::Complete,
            mode: |run| run,
            work: Cell::new(0),
            stop: RefCell::default(),
            origins: None,
            root_names: OnceCell::new(),
        }
    }

    /// For values that an editor shows: within the budget, the place's own root first, and with secrets noted.
    pub fn for_display(mut self) -> Probe<'a> {
        let mut scenarios = std::mem::take(&mut self.scenarios);
        // A root that has environments, and no values of its own, is never run without one.
        scenarios.retain(|it| !it.is_common_part());
        // What is shown is what `terraform plan` makes of the environment's own files.
        for scenario in scenarios.iter_mut().filter(|it| !it.contested.is_empty()) {
            *scenario = Arc::new(scenario.given_outright());
        }
        scenarios.sort_by_key(|scenario| (!self.is_home(scenario.root), scenario.kind));
        Probe { scenarios, effort: Effort::Quick, origins: Some(RefCell::default()), ..self }
    }

    /// For instances that may be live.
    pub fn in_deployments(self) -> Probe<'a> {
        let mut scenarios = self.analysis.deployments();
        scenarios.retain(|scenario| self.above.contains(&scenario.root));
        Probe { scenarios, ..self }
    }

    /// What may deploy the place with inputs that tfeach does not see.
    pub fn doubts(&self) -> Vec<Doubt> {
        let (analysis, layout) = (self.analysis, self.analysis.layout());
        let users: Vec<_> = layout.modules.iter().filter(|it| self.above.contains(&it.directory)).cloned().collect();
        layout.doubts(analysis.workspace(), analysis.inputs(), &users)
    }

    /// For a question about the place alone. A template with hundreds of findings is asked about for each.
    pub fn only_at_focus(self) -> Probe<'a> {
        Probe { mode: |run| run.rendering_only_focus(), ..self }
    }

    /// For a place that is no expression.
    pub fn unfocused(self) -> Probe<'a> {
        Probe { focus: Span::NONE, ..self }
    }

    /// The scenarios first, then the open passes.
    pub fn passes(&self) -> impl DoubleEndedIterator<Item = Pass> {
        self.scenarios.iter().cloned().map(Pass::Scenario).chain(self.originals())
    }

    /// The modules of the place, with no inputs. They have a budget of their own.
    pub fn open_passes(&self) -> impl Iterator<Item = Pass> {
        self.work.set(0);
        self.originals().take(FEW_SCENARIOS)
    }

    fn originals(&self) -> impl DoubleEndedIterator<Item = Pass> {
        self.homes.iter().filter(|home| !home.is_copy).cloned().map(Pass::Open)
    }

    /// The results keep the order of [`Probe::scenarios`].
    pub fn each_scenario<T>(&self, mut visit: impl FnMut(Pass) -> T) -> Visited<T> {
        let mut results = Vec::new();
        for position in self.likeliest_first() {
            if !self.may_begin(results.len() >= FEW_SCENARIOS) {
                break;
            }
            results.push((position, visit(Pass::Scenario(self.scenarios[position].clone()))));
        }
        results.sort_by_key(|(position, _)| *position);
        let left_out = self.scenarios.len() - results.len();
        Visited { left_out, scenarios: results.into_iter().map(|(at, it)| (self.scenarios[at].clone(), it)).collect() }
    }

    /// Calls `visit` in each instance of the place's modules. Returns whether the run came to its end.
    pub fn run(&self, pass: Pass, observe: &dyn Fn(&Event, &Frame), visit: &dyn Fn(&Frame)) -> bool {
        self.walk(pass, observe, &|frame| {
            if self.is_home(frame.module().directory) {
                visit(frame);
            }
        })
    }

    /// The same in every module instance that is entered on the way.
    pub fn walk(&self, pass: Pass, observe: &dyn Fn(&Event, &Frame), visit: &dyn Fn(&Frame)) -> bool {
        let stop = Cancel::default();
        self.stop.replace(stop.clone());
        let observer = |event: &Event, frame: &Frame| {
            // What a run makes after it is stopped is cut short.
            if !stop.is_cancelled() {
                observe(event, frame);
            }
            if let Some(origins) = &self.origins {
                origins.borrow_mut().observe(event);
            }
            self.spend(1);
        };
        let run = (self.mode)(Run::new(self.analysis.workspace(), pass, &observer, &stop)).focused(self.focus);
        if self.is_in_unit {
            run.evaluate_unit();
            // Only the module tells which inputs are secret.
            run.evaluate_some(&|_| false, &|_, item| matches!(item, Item::Variable(_)));
        }
        run.walk(&|module| self.above.contains(&module), &|frame| {
            self.spend(WORK_OF_MODULE);
            visit(frame);
        });
        !stop.is_cancelled()
    }

    /// Evaluates the declarations that hold the place, in one instance of their module.
    pub fn evaluate(&self, frame: &Frame) {
        let items: BTreeSet<Item> = self.anchors.iter().flat_map(|anchor| frame.module().items_at(*anchor)).collect();
        items.into_iter().for_each(|item| frame.evaluate_item(item));
    }

    /// What `read` makes of the events of one pass.
    pub fn events<T>(&self, pass: Pass, read: impl Fn(&Event, &Frame) -> Option<T>) -> Vec<T> {
        let results = RefCell::new(Vec::new());
        let observe = |event: &Event, frame: &Frame| {
            if let Some(result) = read(event, frame) {
                results.borrow_mut().push(result);
            }
        };
        self.run(pass, &observe, &|frame| self.evaluate(frame));
        results.into_inner()
    }

    pub fn all_events<T>(&self, read: impl Fn(&Event, &Frame) -> Option<T>) -> Vec<T> {
        self.passes().flat_map(|pass| self.events(pass, &read)).collect()
    }

    /// What `read` makes of each evaluation, in one pass, of the expression whose span is the place.
    pub fn read<T>(&self, pass: Pass, read: impl Fn(&Reached) -> Option<T>) -> Vec<T> {
        self.events(pass, |event, frame| match *event {
            Event::Reached { expr, value, failed } => read(&Reached { expr, value, failed, frame }),
            _ => None,
        })
    }

    pub fn read_all<T>(&self, read: impl Fn(&Reached) -> Option<T>) -> Vec<T> {
        self.passes().flat_map(|pass| self.read(pass, &read)).collect()
    }

    pub fn spend(&self, work: usize) {
        self.work.update(|so_far| so_far + work);
        if self.work.get() > MOST_WORK && self.effort == Effort::Quick || self.cancel.is_cancelled() {
            self.stop();
        }
    }

    /// Ends the current run.
    pub fn stop(&self) {
        self.stop.borrow().cancel();
    }

    pub fn is_stopped(&self) -> bool {
        self.stop.borrow().is_cancelled()
    }

    /// Whether the declaration is a module call on the way to the place.
    pub fn leads_here(&self, module: &Module, item: Item) -> bool {
        let Item::Call(position) = item else { return false };
        module.calls[position].directory.is_some_and(|callee| self.above.contains(&callee))
    }

    /// What must not be shown, from the runs so far and from all else that is quick to learn.
    pub fn secrets(&self) -> Secrets {
        let known = self.origins.as_ref().map(RefCell::take).unwrap_or_default();
        Secrets::at_hand(self.analysis, &self.homes, known, self.cancel).seen_from(self.focus.file)
    }

    /// As much of a root's path as tells it from the other roots of the scenarios. It is empty if there is no other.
    pub fn root_name(&self, root: FileId) -> String {
        let count_names = || {
            let mut counts = FxHashMap::default();
            for root in self.scenarios.iter().map(|it| it.root).collect::<FxHashSet<_>>() {
                *counts.entry(name_of(&path_of(root)).into()).or_default() += 1;
            }
            counts
        };
        let (counts, path) = (self.root_names.get_or_init(count_names), path_of(root));
        match counts.get(name_of(&path)) {
            Some(2..) => relative(&path, self.analysis.workspace().root()),
            _ if counts.len() <= 1 => String::new(),
            _ => name_of(&path).into(),
        }
    }

    pub fn is_home(&self, module: FileId) -> bool {
        self.directories.contains(&module)
    }

    /// Whether the budget has room for another scenario.
    fn may_begin(&self, has_answer: bool) -> bool {
        let allowed = if has_answer { WORK_TO_REFINE } else { MOST_WORK / 2 };
        self.effort == Effort::Complete || self.work.get() <= allowed
    }
}
