//! Reading one expression until its answer is settled: with no inputs first, then in the likeliest scenarios.

use super::{Effort, Probe, Reached};
use crate::prelude::*;

const WORK_OF_READING: usize = 4;
const WORK_OF_PASS: usize = 60;
/// What values may look like differs little from one scenario to the next.
const MOST_OPTIMISTIC_PASSES: usize = 2;

/// What one evaluation of the place was worth.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gain {
    Nothing,
    Something,
    /// No inputs could change it.
    Settled,
}

impl Analysis {
    /// The module that a configuration file belongs to. This seldom needs the layout, which an edit makes stale.
    pub fn home(&self, file: FileId) -> Option<Arc<Module>> {
        self.module_beside(file).or_else(|| self.layout().module_with(file).cloned())
    }

    fn module_beside(&self, file: FileId) -> Option<Arc<Module>> {
        let module = self.workspace().module(id_of(path_of(file).parent()?));
        module.files().any(|own| own == file).then(|| module.clone())
    }

    /// Calls `read` for evaluations of the expression with this span, in a configuration file or a template.
    pub fn sample(&self, span: Span, effort: Effort, cancel: &Cancel, read: &mut dyn FnMut(&Reached) -> Gain) {
        self.sample_with(span, (effort, usize::MAX), |run| run.narrow(), cancel, read);
    }

    /// The same in a few optimistic runs, which show what values may look like and not what Terraform would plan.
    pub fn sample_shapes(&self, span: Span, cancel: &Cancel, read: &mut dyn FnMut(&Reached) -> Gain) {
        self.sample_with(span, (Effort::Quick, MOST_OPTIMISTIC_PASSES), |run| run.narrow().optimistic(), cancel, read);
    }

    fn sample_with(
        &self,
        span: Span,
        (effort, most_passes): (Effort, usize),
        mode: fn(Run) -> Run,
        cancel: &Cancel,
        read: &mut dyn FnMut(&Reached) -> Gain,
    ) {
        let (read, has_answer, has_doubt) = (RefCell::new(read), Cell::new(false), Cell::new(false));
        let is_settled = || has_answer.get() && !has_doubt.get();
        let ask = |probe: &Probe, pass: Pass| {
            probe.spend(WORK_OF_PASS);
            probe.read(pass, |reached| {
                let gain = read.try_borrow_mut().ok()?(reached);
                has_answer.update(|so_far| so_far || gain != Gain::Nothing);
                has_doubt.update(|so_far| so_far || gain != Gain::Settled || reached.frame.scenario().is_some());
                probe.spend(WORK_OF_READING);
                if has_answer.get() && !probe.may_begin(true) {
                    probe.stop();
                }
                None::<()>
            });
        };
        let home = self.module_beside(span.file);
        if let Some(home) = &home {
            ask(&Probe { effort, mode, ..self.probe_module(home, span, cancel) }, Pass::Open(home.clone()));
            if is_settled() {
                return;
            }
        }
        let probe = Probe { effort, mode, ..self.probe(span, cancel) };
        let others = probe.homes.iter().filter(|it| home.as_ref().is_none_or(|home| home.directory != it.directory));
        let scenarios = probe.likeliest_first().into_iter().map(|it| Pass::Scenario(probe.scenarios[it].clone()));
        for pass in others.cloned().map(Pass::Open).chain(scenarios).take(most_passes) {
            if !probe.may_begin(has_answer.get()) || matches!(pass, Pass::Scenario(_)) && is_settled() {
                return;
            }
            ask(&probe, pass);
        }
    }
}
