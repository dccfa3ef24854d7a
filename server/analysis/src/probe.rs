//! Asking the evaluator about one place. Only the declarations there, and what they need, are evaluated.

use std::cell::RefCell;
use std::sync::Arc;

use tfeach_eval::{Cancel, Dependency, Event, Fault, Frame, Observer, Pass, Run, Scenario};
use tfeach_syntax::{Expr, FileId, Span};
use tfeach_values::Value;

use crate::analysis::Analysis;
use crate::finding::Finding;
use crate::unit::{Outcome, Unit};

/// An expression as it was evaluated once.
pub(crate) struct Reached<'a> {
    pub expr: &'a Expr,
    pub value: &'a Value,
    pub failed: bool,
    pub frame: &'a Frame<'a>,
}

/// A place, and the passes that evaluate it.
pub(crate) struct Probe<'a> {
    analysis: &'a Analysis,
    cancel: &'a Cancel,
    span: Span,
    /// The place itself, or the calls of the template that it is in.
    pub anchors: Vec<Span>,
    /// The modules of the anchors and all that call them.
    pub above: rustc_hash::FxHashSet<FileId>,
    /// The scenarios first, then the open passes.
    pub passes: Vec<Pass>,
}

impl Analysis {
    /// `span` is in a configuration file or a template.
    pub(crate) fn probe<'a>(&'a self, span: Span, cancel: &'a Cancel) -> Probe<'a> {
        let layout = self.layout();
        let is_config = layout.modules_with(span.file).next().is_some();
        let anchors = if is_config { vec![span] } else { self.template_calls(span.file, cancel) };
        let mut modules: Vec<_> = anchors.iter().flat_map(|anchor| layout.modules_with(anchor.file)).collect();
        modules.dedup_by_key(|module| module.directory);
        let above = layout.with_callers(modules.iter().map(|module| module.directory));
        let may_enter = |scenario: &&Arc<Scenario>| {
            let read = |outcome: Arc<Outcome>| {
                modules.iter().any(|it| outcome.dependencies.contains(&Dependency::Module(it.directory)))
            };
            above.contains(&scenario.root)
                && self.outcome_at_hand(&Unit::Scenario(Arc::clone(scenario))).is_none_or(read)
        };
        let scenarios = layout.scenarios.iter().filter(may_enter).cloned().map(Pass::Scenario);
        let passes = scenarios.chain(modules.iter().copied().cloned().map(Pass::Open)).collect();
        Probe { analysis: self, cancel, span, anchors, above, passes }
    }

    /// Evaluates again the declaration that a finding came from, in the pass that found it.
    pub(crate) fn replay(&self, finding: &Finding, cancel: &Cancel, observer: &dyn Observer) {
        let Some(origin) = &finding.origin else { return };
        let run = Run::new(self.workspace(), origin.pass.clone(), observer, cancel);
        run.evaluate_some(&|_| true, &|module, item| (module.directory, item) == (origin.module, origin.item));
    }

    /// What `read` makes of the fault behind a finding, the first time that it makes anything of it.
    pub(crate) fn with_fault<T>(
        &self,
        finding: &Finding,
        cancel: &Cancel,
        read: impl Fn(&Fault, &Frame) -> Option<T>,
    ) -> Option<T> {
        let result = RefCell::new(None);
        self.replay(finding, cancel, &|event: &Event, frame: &Frame| match event {
            Event::Fault(fault) if fault.span() == finding.site && result.borrow().is_none() => {
                let made = read(fault, frame);
                *result.borrow_mut() = made;
            }
            _ => {}
        });
        result.into_inner()
    }
}

impl Probe<'_> {
    /// Evaluates the declarations that touch the place, in every instance of their module.
    pub fn observe(&self, pass: &Pass, observer: &dyn Observer) {
        self.walk(Run::new(self.analysis.workspace(), pass.clone(), observer, self.cancel));
    }

    /// The same for a run that is set up in some other way.
    pub fn walk(&self, run: Run) {
        run.focused(self.span).evaluate_some(&|module| self.above.contains(&module), &|module, item| {
            self.anchors.iter().any(|anchor| module.touches(item, *anchor))
        });
    }

    /// What `read` makes of each evaluation, in one pass, of the expression whose span is the place.
    pub fn read<T>(&self, pass: &Pass, read: impl Fn(&Reached) -> Option<T>) -> Vec<T> {
        let results = RefCell::new(Vec::new());
        self.observe(pass, &|event: &Event, frame: &Frame| {
            if let Event::Reached { expr, value, failed } = *event {
                let made = read(&Reached { expr, value, failed, frame });
                results.borrow_mut().extend(made);
            }
        });
        results.into_inner()
    }

    /// The same over all passes.
    pub fn read_all<T>(&self, read: impl Fn(&Reached) -> Option<T>) -> Vec<T> {
        self.passes.iter().flat_map(|pass| self.read(pass, &read)).collect()
    }
}
