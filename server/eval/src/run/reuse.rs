//! A local that reads the same values as it did in an earlier instance of its module is not evaluated again.

use std::cell::RefCell;
use std::rc::Rc;

use tfeach_syntax::{FileId, Span, Str};
use tfeach_values::Value;
use tfeach_values::operators::are_interchangeable;

use super::instance::Instance;
use super::{Frame, Run};
use crate::module::{Item, Module};

/// A module's directory, its `path.module`, and the call that installed it.
pub(super) type Place = (FileId, Str, Option<Span>);

/// The last evaluation of each local of one module.
pub(super) type Evaluations = Rc<[RefCell<Option<Rc<Evaluation>>>]>;

pub(super) struct Evaluation {
    /// In the order in which they were first read.
    reads: Vec<(Item, Value)>,
    value: Value,
}

/// What the local in hand has read so far.
pub(super) struct Reads {
    instance: *const Instance,
    values: Vec<(Item, Value)>,
}

/// A local that reads more declarations than this is seldom the same twice.
const MOST_READS: usize = 32;

impl Run<'_> {
    /// What the instances of a module share. Its first instance gets nothing if it may stay the only one.
    pub(super) fn evaluations(
        &self,
        module: &Module,
        path: &Str,
        installed_by: Option<Span>,
        count: usize,
    ) -> Option<Evaluations> {
        self.observer.count_notes()?;
        let mut all = self.evaluations.borrow_mut();
        let fresh = || module.locals.iter().map(|_| RefCell::default()).collect();
        let key = (module.directory, path.clone(), installed_by);
        if count == 1 && !all.contains_key(&key) {
            return all.insert(key, None).flatten();
        }
        Some(all.entry(key).or_default().get_or_insert_with(fresh).clone())
    }

    pub(super) fn note_read(&self, instance: &Rc<Instance>, item: Item, value: &Value) {
        let mut current = self.reads.borrow_mut();
        let Some(reads) = current.as_mut() else { return };
        let is_own = reads.instance == Rc::as_ptr(instance) && matches!(item, Item::Variable(_) | Item::Local(_));
        if !is_own || reads.values.len() == MOST_READS {
            *current = None;
        } else if reads.values.iter().all(|(known, _)| *known != item) {
            reads.values.push((item, value.clone()));
        }
    }

    /// Something that differs between instances has a say in the local in hand, or in what is made of it.
    pub(super) fn forbid_reuse(&self) {
        self.reads.take();
    }
}

impl Frame<'_> {
    pub(super) fn local(&self, position: usize) -> Value {
        let (run, expr) = (self.run, self.module().locals[position].value());
        if run.takes_given_only() && self.module().unit.as_ref().is_some_and(|unit| unit.assumes(expr.span.file)) {
            return self.unseen(tfeach_values::Reason::Invocation, "generate", expr.span);
        }
        let Some(last) = self.instance.evaluations.as_ref().map(|all| &all[position]) else { return self.value(expr) };
        let is_unchanged =
            |(item, before): &(Item, Value)| are_interchangeable(before, &run.value_of(self.instance, *item));
        let earlier = last.borrow().clone();
        if let Some(earlier) = earlier.filter(|it| it.reads.iter().all(is_unchanged)) {
            run.charge(1 + earlier.reads.len());
            return earlier.value.clone();
        }
        let notes = run.observer.count_notes();
        run.reads.replace(Some(Reads { instance: Rc::as_ptr(self.instance), values: Vec::new() }));
        let value = self.value(expr);
        if let Some(reads) = run.reads.take().filter(|_| run.observer.count_notes() == notes && !run.is_spent()) {
            last.replace(Some(Rc::new(Evaluation { reads: reads.values, value: value.clone() })));
        }
        value
    }
}
