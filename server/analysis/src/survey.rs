//! Asking the evaluator about one place while the user waits: the open pass first, then as many scenarios as a
//! fixed amount of work allows. Work is counted, not timed, so the same question gets the same answer.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use tfeach_eval::paths::{id_of, path_of};
use tfeach_eval::{Cancel, Event, Frame, Module, Observer, Pass, Run};
use tfeach_syntax::{FileId, Span};

use crate::analysis::Analysis;
use crate::probe::Reached;

/// Work is counted in events of the evaluator. This much may be spent while there is no answer at all.
const WORK_TO_FIND: usize = 20_000;
/// Once there is an answer, this much may be spent on adding to it.
const WORK_TO_REFINE: usize = 1_000;
const WORK_OF_READING: usize = 4;
const WORK_OF_PASS: usize = 60;
const MAX_PASSES: usize = 12;
const MAX_HOPEFUL_PASSES: usize = 2;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Effort {
    Quick,
    /// A few hopeful runs, which show what values may look like and not what Terraform would plan.
    Hopeful,
    /// For an answer that must be complete, such as one that an edit rests on.
    Thorough,
}

impl Effort {
    fn applied(self, run: Run) -> Run {
        if self == Effort::Hopeful { run.narrow().hopeful() } else { run.narrow() }
    }
}

/// What one evaluation of the place was worth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Gain {
    Nothing,
    Something,
    /// No inputs could change it.
    Settled,
}

struct Survey<'a> {
    effort: Effort,
    cancel: &'a Cancel,
    read: RefCell<&'a mut dyn FnMut(&Reached) -> Gain>,
    work: Cell<usize>,
    has_answer: Cell<bool>,
    has_doubt: Cell<bool>,
}

impl Analysis {
    /// The module that a configuration file belongs to. This seldom needs the layout, which an edit makes stale.
    pub(crate) fn home(&self, file: FileId) -> Option<Arc<Module>> {
        self.module_beside(file).or_else(|| self.layout().modules_with(file).next().cloned())
    }

    fn module_beside(&self, file: FileId) -> Option<Arc<Module>> {
        let module = self.workspace().module(id_of(path_of(file).parent()?));
        module.files().any(|own| own == file).then(|| module.clone())
    }

    /// Calls `read` for evaluations of the expression with this span, in a configuration file or a template.
    pub(crate) fn survey(&self, span: Span, effort: Effort, cancel: &Cancel, read: &mut dyn FnMut(&Reached) -> Gain) {
        let (work, has_answer, has_doubt) = Default::default();
        let survey = Survey { effort, cancel, read: RefCell::new(read), work, has_answer, has_doubt };
        let home = self.module_beside(span.file);
        if let Some(home) = &home {
            let stop = Cancel::default();
            let observer = survey.observer(&stop);
            let run =
                effort.applied(Run::new(self.workspace(), Pass::Open(home.clone()), &observer, &stop)).focused(span);
            run.evaluate_some(&|_| false, &|module, item| module.touches(item, span));
            if survey.is_settled() {
                return;
            }
        }
        let stop = Cancel::default();
        let probe = self.probe(span, &stop);
        let is_done = |module: &Module| home.as_ref().is_some_and(|home| home.directory == module.directory);
        let open = probe.passes.iter().filter(|pass| matches!(pass, Pass::Open(module) if !is_done(module)));
        let most = match effort {
            Effort::Quick => MAX_PASSES,
            Effort::Hopeful => MAX_HOPEFUL_PASSES,
            Effort::Thorough => usize::MAX,
        };
        survey.work.set(0);
        for pass in open.chain(self.likeliest_first(&probe)).take(most) {
            if !survey.spend(WORK_OF_PASS) || matches!(pass, Pass::Scenario(_)) && survey.is_settled() {
                return;
            }
            probe.walk(effort.applied(Run::new(self.workspace(), pass.clone(), &survey.observer(&stop), &stop)));
        }
    }
}

impl Survey<'_> {
    fn is_settled(&self) -> bool {
        self.has_answer.get() && !self.has_doubt.get()
    }

    /// Returns whether to go on.
    fn spend(&self, work: usize) -> bool {
        self.work.set(self.work.get() + work);
        let allowed = if self.has_answer.get() { WORK_TO_REFINE } else { WORK_TO_FIND };
        !self.cancel.is_cancelled() && (self.effort == Effort::Thorough || self.work.get() <= allowed)
    }

    fn observer(&self, stop: &Cancel) -> impl Observer {
        move |event: &Event, frame: &Frame| {
            // What a run makes after it is stopped is cut short.
            if let Event::Reached { expr, value, failed } = *event
                && !stop.is_cancelled()
                && let Ok(mut read) = self.read.try_borrow_mut()
            {
                let gain = read(&Reached { expr, value, failed, frame });
                if gain != Gain::Nothing && !self.has_answer.replace(true) {
                    self.work.set(0);
                }
                self.has_doubt.set(self.has_doubt.get() || gain != Gain::Settled || frame.scenario().is_some());
                self.spend(WORK_OF_READING);
            }
            if !self.spend(1) {
                stop.cancel();
            }
        }
    }
}
