//! Evaluation of one module or one scenario.

mod body;
mod budget;
mod call;
mod callee;
mod event;
mod expansion;
mod expression;
mod files;
mod frame;
mod instance;
mod invention;
mod loops;
mod module_call;
mod objects;
mod open_outputs;
mod optimistic;
mod other_blocks;
mod outside;
mod reference;
mod renderings;
mod resource;
mod reuse;
mod template;
mod tracing;
mod variable;

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;
use std::sync::Arc;

use instance::Instance;
pub use invention::Guesses;
use invention::Invention;
use rustc_hash::{FxHashMap, FxHashSet};
use tfeach_syntax::{Expr, FileId, Span, Str};
use tfeach_values::functions::{FileError, FileOutcome};
use tfeach_values::{Fields, Value};

use crate::Trust;
use crate::cache::{Cache, Cancel, Dependencies, Dependency};
use crate::facts::Facts;
use crate::module::{Item, Module};
use crate::providers::Pins;
use crate::scenario::Scenario;
use crate::workspace::Workspace;

pub use budget::limits;
pub use event::{ArgumentRule, Event, Fault, LoopSite, Observer, RepeatProblem};
pub use expansion::{Expansion, InstanceKey};
pub use frame::{Binder, Binding, Frame, Reach};
pub use open_outputs::open_outputs;
pub(crate) use outside::Outside;
pub(crate) use renderings::Renderings;
pub use tracing::{Identity, Tracer};
pub use variable::from_command_line;

#[derive(Clone)]
pub enum Pass {
    /// The module once, with its variables unseen and one stand-in for each block's instances.
    Open(Arc<Module>),
    Scenario(Arc<Scenario>),
}

/// Everything is evaluated on demand, and at most once.
pub struct Run<'a> {
    workspace: &'a Workspace,
    pass: Pass,
    observer: &'a dyn Observer,
    cancel: &'a Cancel,
    strict: bool,
    least_trust: Trust,
    optimistic: bool,
    narrow: bool,
    invention: Option<Invention<'a>>,
    tracing: Option<tracing::Tracing<'a>>,
    focus: Span,
    renders_only_focus: bool,
    /// The modules whose open runs wait for this one.
    waiting: Vec<FileId>,
    readers: outside::Readers,
    outside: Option<&'a dyn Outside>,
    root: Rc<Instance>,
    tally: Cell<Tally>,
    steps: Cell<u64>,
    /// The step at which the item in hand runs out.
    deadline: Cell<u64>,
    instances: Cell<usize>,
    chain: Cell<usize>,
    nesting: Cell<usize>,
    dependencies: RefCell<Dependencies>,
    /// What the functions that search or digest files gave, by name and arguments.
    file_results: Cache<(&'static str, Vec<Str>), FileOutcome>,
    /// What each module argument last gave its variable, before and after conversion.
    assignments: RefCell<FxHashMap<(Span, Span), (Value, Value)>>,
    /// The files below a directory, to a depth. Many searches go through the same ones.
    trees: Cache<(FileId, usize), Listing>,
    /// Where each path that the configuration gives leads.
    located: Cache<Str, FileId>,
    /// The last variables of a template whose names were found valid. A loop over files passes the same to each.
    template_names: RefCell<Option<Arc<Fields>>>,
    /// The regular expressions whose compiling has been charged for.
    patterns: RefCell<FxHashSet<Str>>,
    evaluations: RefCell<FxHashMap<reuse::Place, Option<reuse::Evaluations>>>,
    /// Absent unless the item in hand is a local that may yet be reused.
    reads: RefCell<Option<reuse::Reads>>,
    facts: OnceCell<Facts>,
    manifest: OnceCell<Arc<crate::installed::Manifest>>,
    imported: OnceCell<FxHashSet<String>>,
}

/// What has gone wrong, or might have, in the expression at hand. `try` and `&&` compare it before and after.
#[derive(Clone, Copy, Default, PartialEq)]
struct Tally {
    failures: u32,
    /// Steps that work or fail depending on something unseen.
    doubts: u32,
    /// Faults held back until it is known whether they count.
    deferred: u32,
}

impl<'a> Run<'a> {
    pub fn new(workspace: &'a Workspace, pass: Pass, observer: &'a dyn Observer, cancel: &'a Cancel) -> Run<'a> {
        let module = match &pass {
            Pass::Open(module) => module.clone(),
            Pass::Scenario(scenario) => workspace.module_under(scenario.root, Pins::locked(workspace, scenario.root)),
        };
        Run::of_module(workspace, module, pass, observer, cancel)
    }

    fn of_module(
        workspace: &'a Workspace,
        module: Arc<Module>,
        pass: Pass,
        observer: &'a dyn Observer,
        cancel: &'a Cancel,
    ) -> Run<'a> {
        Run {
            workspace,
            pass,
            observer,
            cancel,
            strict: false,
            least_trust: Trust::Placeholder,
            optimistic: false,
            narrow: false,
            invention: None,
            tracing: None,
            focus: Span::NONE,
            renders_only_focus: false,
            waiting: Vec::new(),
            readers: outside::Readers::default(),
            outside: None,
            root: Instance::root(module),
            tally: Cell::default(),
            steps: Cell::new(0),
            deadline: Cell::new(limits::STEPS_OF_ITEM),
            instances: Cell::new(0),
            chain: Cell::new(0),
            nesting: Cell::new(0),
            dependencies: RefCell::default(),
            file_results: Cache::default(),
            assignments: RefCell::default(),
            trees: Cache::default(),
            located: Cache::default(),
            template_names: RefCell::default(),
            patterns: RefCell::default(),
            evaluations: RefCell::default(),
            reads: RefCell::default(),
            facts: OnceCell::new(),
            manifest: OnceCell::new(),
            imported: OnceCell::new(),
        }
    }

    /// Leaves unseen whatever tfeach only assumes: defaults of root variables, picked values files, the bundled
    /// provider table, installed modules, that resources and files do not exist yet. An open run also drops all
    /// that `terraform validate` would not know. A fault that is still reached is one that Terraform rejects.
    pub fn strict(self) -> Run<'a> {
        Run { strict: true, least_trust: Trust::Given, ..self }
    }

    /// Leaves unseen the root variables whose facts are trusted less than this.
    pub fn trusting(self, least_trust: Trust) -> Run<'a> {
        Run { least_trust, ..self }
    }

    /// Keeps the elements that a `for` filters out, and of several alternatives takes those that have a shape, so
    /// that a collection which is empty or partly untyped still shows what its elements may be like. For completion
    /// only: its values are not Terraform's.
    pub fn optimistic(self) -> Run<'a> {
        Run { optimistic: true, ..self }
    }

    /// Makes up a value for whatever is not known, equal where it is computed alike. For comparing two versions of a
    /// configuration only: its values and faults are not Terraform's.
    pub fn inventing(self, guesses: Guesses<'a>) -> Run<'a> {
        Run { invention: Some(Invention::new(guesses)), ..self }
    }

    /// Of a long template that holds the focus, renders only the part with the focus. Its result is then unseen.
    pub fn rendering_only_focus(self) -> Self {
        Run { renders_only_focus: true, ..self }
    }

    /// Skips the other arguments of the block that holds the focus, and all that only they need.
    pub fn narrow(self) -> Run<'a> {
        Run { narrow: true, ..self }
    }

    /// Asks for [`Event::Reached`] at the expression with exactly this span, even where no iteration leads to it.
    pub fn focused(self, focus: Span) -> Run<'a> {
        Run { focus, ..self }
    }

    pub fn evaluate_all(&self) {
        self.evaluate_some(&|_| true, &|_, _| true);
    }

    /// Evaluates the items that `wanted` picks, in each instance of each module that `enter` lets the walk into.
    pub fn evaluate_some(&self, enter: &dyn Fn(FileId) -> bool, wanted: &dyn Fn(&Module, Item) -> bool) {
        self.walk(enter, &|frame| frame.evaluate_items(wanted));
    }

    /// Calls `visit` in each instance of each module that `enter` lets the walk into, callers first.
    pub fn walk(&self, enter: &dyn Fn(FileId) -> bool, visit: &dyn Fn(&Frame)) {
        self.visit(&self.root, enter, visit);
    }

    fn visit(&self, instance: &Rc<Instance>, enter: &dyn Fn(FileId) -> bool, visit: &dyn Fn(&Frame)) {
        if self.cancel.is_cancelled() {
            return;
        }
        if self.is_out_of_reserve() {
            let call = instance.parent().map(|(parent, caller)| parent.module.header(Item::Call(caller.call)));
            return call.into_iter().for_each(|call| drop(self.frame(instance, None).out_of_steps(call)));
        }
        visit(&self.frame(instance, None));
        if self.is_open() {
            return;
        }
        for (position, call) in instance.module.calls.values().enumerate() {
            if call.directory.is_none_or(enter) {
                self.children(instance, position).iter().for_each(|child| self.visit(child, enter, visit));
            }
        }
    }

    /// Evaluates an expression in the root module, outside any block.
    pub fn evaluate(&self, expr: &Expr) -> Value {
        self.with_fresh_budget(|| self.frame(&self.root, None).value(expr))
    }

    /// The same, with no more than this many steps.
    pub(crate) fn evaluate_within(&self, expr: &Expr, steps: u64) -> Value {
        self.deadline.set(steps.min(limits::STEPS_OF_ITEM));
        self.frame(&self.root, None).value(expr)
    }

    /// How much work the run has done.
    pub fn steps(&self) -> u64 {
        self.steps.get()
    }

    /// Ends the run, and returns what its results depend on.
    pub fn finish(self) -> Dependencies {
        self.depend_on(Dependency::Module(self.root.module.directory));
        if let Some(scenario) = self.scenario() {
            let (Ok(lock) | Err(lock)) = Pins::lock_file(self.workspace, scenario.root);
            self.depend_on(Dependency::File(lock));
        }
        self.dependencies.into_inner()
    }

    fn is_open(&self) -> bool {
        matches!(self.pass, Pass::Open(_))
    }

    /// Whether this run knows only what `terraform validate` does.
    fn is_validation(&self) -> bool {
        self.strict && self.is_open()
    }

    fn scenario(&self) -> Option<&Scenario> {
        match &self.pass {
            Pass::Scenario(scenario) => Some(scenario),
            Pass::Open(_) => None,
        }
    }

    pub(crate) fn workspace(&self) -> &'a Workspace {
        self.workspace
    }

    pub(crate) fn root_directory(&self) -> Option<FileId> {
        self.scenario().map(|scenario| scenario.root)
    }

    pub(crate) fn cancel(&self) -> &'a Cancel {
        self.cancel
    }

    /// Whether to leave unseen what is only assumed of the world outside the root, such as another root's outputs.
    pub(crate) fn takes_given_only(&self) -> bool {
        self.strict || self.scenario().is_none_or(|scenario| scenario.given_only)
    }

    fn facts(&self, scenario: &Scenario) -> &Facts {
        self.facts.get_or_init(|| Facts::of(scenario, self))
    }

    pub(crate) fn depend_on(&self, dependency: Dependency) {
        self.dependencies.borrow_mut().insert(dependency);
    }

    pub(crate) fn depend_on_all(&self, dependencies: &Dependencies) {
        self.dependencies.borrow_mut().extend(dependencies);
    }

    fn count(&self, change: impl FnOnce(&mut Tally)) {
        let mut tally = self.tally.get();
        change(&mut tally);
        self.tally.set(tally);
    }
}

/// Runs `work` with room on the stack, however deep the expression or the chain of references.
fn with_stack<T>(work: impl FnOnce() -> T) -> T {
    stacker::maybe_grow(1 << 20, 4 << 20, work)
}

type Listing = Result<Arc<[Str]>, FileError>;
