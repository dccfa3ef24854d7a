//! The place at which an expression is evaluated: its module instance, its block instance and the loops around it.

use std::rc::Rc;
use std::sync::Arc;

use tfeach_syntax::{Block, Expr, FileId, ForClause, Span, Str};
use tfeach_values::{Cause, Reason, Type, Value};

use super::instance::Instance;
use super::{Event, Expansion, Fault, InstanceKey, Run, Tally};
use crate::Address;
use crate::module::{Item, Module};
use crate::scenario::Scenario;
use crate::workspace::Workspace;

#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub(super) run: &'a Run<'a>,
    pub(super) instance: &'a Rc<Instance>,
    pub(super) item: Option<Item>,
    pub(super) repetition: Option<&'a Repetition>,
    /// `self`, in a postcondition.
    pub(super) own: Option<&'a Value>,
    pub(super) bindings: Option<&'a Binding<'a>>,
    pub(super) reach: Reach,
    pub(super) heed: Heed,
}

/// How sure it is that Terraform evaluates this place, given that it evaluates the module.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Certain,
    /// The body of a block that may have no instance. Validation evaluates it all the same.
    Validated,
    /// Behind a condition or in a loop that is not known.
    Possible,
}

/// What becomes of a fault. Each level holds for all that is nested in it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Heed {
    Report,
    /// The other operand of `&&` or `||` may yet make it moot.
    Defer,
    Catch,
    /// In a branch that is not taken.
    Discard,
    /// An observer is only asking.
    Peek,
}

/// `each` or `count` in one instance of a block, or in a stand-in for all of them.
pub(super) struct Repetition {
    /// Absent for a stand-in.
    pub instance: Option<InstanceKey>,
    pub key: Value,
    /// Absent under `count`.
    pub value: Option<Value>,
}

/// One round of a loop, or something else that brings names into scope.
pub struct Binding<'a> {
    pub binder: Binder<'a>,
    pub key: Value,
    pub value: Value,
    /// The values stand for any round, because the collection is not known.
    pub stand_in: bool,
    pub(super) outer: Option<&'a Binding<'a>>,
}

#[derive(Clone, Copy)]
pub enum Binder<'a> {
    For(&'a ForClause),
    Dynamic {
        iterator: &'a Str,
        block: &'a Block,
    },
    Splat,
    /// The value holds the template's variables. No name from outside the call is in scope.
    Template {
        call: &'a Expr,
    },
}

impl<'a> Run<'a> {
    pub(super) fn frame(&'a self, instance: &'a Rc<Instance>, item: Option<Item>) -> Frame<'a> {
        Frame {
            run: self,
            instance,
            item,
            repetition: None,
            own: None,
            bindings: None,
            reach: Reach::Certain,
            heed: Heed::Report,
        }
    }
}

/// What observers may ask.
impl<'a> Frame<'a> {
    pub fn workspace(&self) -> &'a Workspace {
        self.run.workspace
    }

    pub fn module(&self) -> &'a Arc<Module> {
        &self.instance.module
    }

    /// Absent in the open pass.
    pub fn scenario(&self) -> Option<&'a Scenario> {
        self.run.scenario()
    }

    /// The declaration being evaluated. Absent in the console.
    pub fn item(&self) -> Option<Item> {
        self.item
    }

    pub fn reach(&self) -> Reach {
        self.reach
    }

    /// Whether this is in a branch that is not taken.
    pub fn is_skipped(&self) -> bool {
        self.heed >= Heed::Discard
    }

    /// Whether this is inside `try` or `can`.
    pub fn is_guarded(&self) -> bool {
        self.heed == Heed::Catch
    }

    /// Such as `module.a["x"].module.b`. Empty in the root.
    pub fn module_address(&self) -> Address {
        self.run.forbid_reuse();
        self.instance.address()
    }

    /// The directories of this module and of those that call it, up to the root.
    pub fn modules_above(&self) -> impl Iterator<Item = FileId> + use<> {
        let instances = std::iter::successors(Some(self.instance.clone()), |it| Some(it.parent()?.0));
        instances.map(|instance| instance.module.directory)
    }

    /// The key of the block instance, unless the block is not repeated or this is a stand-in.
    pub fn instance_key(&self) -> Option<&'a InstanceKey> {
        self.repetition?.instance.as_ref()
    }

    /// Such as `module.a[0].aws_vpc.b["x"]`, or `module.a[0].local.c`.
    pub fn address(&self) -> Address {
        let Some(item) = self.item else { return self.module_address() };
        self.module_address().child(self.module(), item).with_key(self.instance_key().cloned())
    }

    /// Innermost first, through template calls too.
    pub fn bindings(&self) -> impl Iterator<Item = &'a Binding<'a>> + use<'a> {
        std::iter::successors(self.bindings, |binding| binding.outer)
    }

    /// The bindings whose names can be read here, innermost first.
    pub fn visible_bindings(&self) -> impl Iterator<Item = &'a Binding<'a>> + use<'a> {
        let outer =
            |binding: &&'a Binding<'a>| binding.outer.filter(|_| !matches!(binding.binder, Binder::Template { .. }));
        std::iter::successors(self.bindings, outer)
    }

    /// The `templatefile` or `templatestring` call being rendered, innermost first.
    pub fn template_calls(&self) -> impl Iterator<Item = &'a Expr> + use<'a> {
        self.bindings().filter_map(|binding| match binding.binder {
            Binder::Template { call } => Some(call),
            _ => None,
        })
    }

    /// The value of any expression here, or nothing if it fails. Observers are not told of it.
    pub fn peek(&self, expr: &Expr) -> Option<Value> {
        let (value, tally) = self.heeding(Heed::Peek).aside(|frame| frame.value(expr));
        (tally.failures == 0).then_some(value)
    }

    /// Calls `visit` inside each round that this loop would make here, or once with a stand-in.
    pub fn peek_rounds(&self, clause: &ForClause, visit: &mut dyn FnMut(&Frame)) {
        let Some(collection) = self.peek(&clause.collection).filter(|it| !it.is_null()) else { return };
        self.heeding(Heed::Peek).rounds(Binder::For(clause), &collection, clause.span, true, visit);
    }

    /// Evaluates the items that `wanted` picks in this instance of the module.
    pub fn evaluate_items(&self, wanted: &dyn Fn(&Module, Item) -> bool) {
        let items = self.module().items().filter(|item| wanted(self.module(), *item));
        items.for_each(|item| self.evaluate_item(item));
    }

    pub fn evaluate_item(&self, item: Item) {
        if !self.run.cancel.is_cancelled() {
            self.run.complete(self.instance, item);
        }
    }

    /// The value that a reference to an item has in this instance of the module.
    pub fn value_of(&self, item: Item) -> Value {
        self.run.value_of(self.instance, item)
    }

    /// The instances of a resource or module call, without evaluating its body. Observers are not told of it.
    pub fn peek_expansion(&self, item: Item) -> Expansion {
        if let Some(known) = self.instance.peeked.borrow().get(&item) {
            return known.clone();
        }
        let frame = self.run.frame(self.instance, Some(item)).heeding(Heed::Peek);
        let expansion = self.run.with_fresh_budget(|| frame.expand(self.module().block(item)));
        self.instance.peeked.borrow_mut().insert(item, expansion.clone());
        expansion
    }

    /// How much work the run has done.
    pub fn steps(&self) -> u64 {
        self.run.steps()
    }

    /// Where the Terragrunt unit that is being run sets its inputs.
    pub fn unit_inputs(&self) -> Option<Span> {
        Some(self.run.root.module.unit.as_ref().filter(|_| !self.run.is_open())?.place)
    }

    /// Inside an installed module: the user's own call that leads to it.
    pub fn installed_by(&self) -> Option<Span> {
        self.instance.installed_by
    }
}

impl<'a> Frame<'a> {
    pub(super) fn reached(&self, reach: Reach) -> Frame<'a> {
        Frame { reach: self.reach.max(reach), ..*self }
    }

    pub(super) fn heeding(&self, heed: Heed) -> Frame<'a> {
        Frame { heed: self.heed.max(heed), ..*self }
    }

    pub(super) fn bind<T>(
        &self,
        binder: Binder,
        key: Value,
        value: Value,
        stand_in: bool,
        work: impl FnOnce(&Frame) -> T,
    ) -> T {
        let binding = Binding { binder, key, value, stand_in, outer: self.bindings };
        work(&Frame { bindings: Some(&binding), ..*self })
    }

    /// Runs work whose failures are not this expression's, and returns their tally.
    pub(super) fn aside<T>(&self, work: impl FnOnce(&Frame) -> T) -> (T, Tally) {
        let before = self.run.tally.take();
        let result = work(self);
        let inside = self.run.tally.get();
        self.run.tally.set(Tally { deferred: before.deferred.wrapping_add(inside.deferred), ..before });
        (result, inside)
    }

    /// Runs code that Terraform may or may not reach.
    pub(super) fn perhaps<T>(&self, work: impl FnOnce(&Frame) -> T) -> T {
        self.reached(Reach::Possible).aside(work).0
    }

    /// Notes that this step may fail, for all that tfeach can see.
    pub(super) fn doubt(&self) {
        self.run.count(|tally| tally.doubts = tally.doubts.saturating_add(1));
    }

    pub(super) fn doubt_if_unseen(&self, value: &Value) {
        if value.is_unseen() {
            self.doubt();
        }
    }

    pub(super) fn failures(&self) -> u32 {
        self.run.tally.get().failures
    }

    pub(super) fn tell(&self, event: Event) {
        if self.heed < Heed::Discard {
            self.run.observer.observe(&event, self);
        }
    }

    /// Reports a fault, and returns the value to go on with.
    #[cold]
    pub(super) fn fail(&self, fault: Fault) -> Value {
        self.fail_as(Type::Dynamic, fault)
    }

    #[cold]
    pub(super) fn fail_as(&self, ty: Type, fault: Fault) -> Value {
        self.run.charge(super::budget::STEPS_OF_FAULT);
        match self.heed {
            Heed::Report => self.tell(Event::Fault(&fault)),
            Heed::Catch => self.tell(Event::Caught(&fault)),
            Heed::Defer => self.run.count(|tally| tally.deferred = tally.deferred.wrapping_add(1)),
            Heed::Discard | Heed::Peek => {}
        }
        self.run.count(|tally| tally.failures = tally.failures.saturating_add(1));
        self.failed(ty, fault.span())
    }

    /// The value of an expression that has failed. Nothing follows from it, so a mistake is reported once.
    pub(super) fn failed(&self, ty: Type, span: Span) -> Value {
        let reason = if self.heed >= Heed::Discard { Reason::Discarded } else { Reason::Failed };
        Value::unknown(ty, Cause::new(reason, "", span))
    }

    /// Reports a limit wherever it is met, since `try` cannot make up for it.
    #[cold]
    pub(super) fn stop_at(&self, span: Span, what: &str) -> Value {
        if self.heed != Heed::Peek {
            let frame = Frame { heed: Heed::Report, reach: Reach::Certain, ..*self };
            frame.tell(Event::Fault(&Fault::Limit { span, what }));
        }
        self.unseen(Reason::Limit, what, span)
    }

    pub(super) fn unseen(&self, reason: Reason, subject: impl Into<Str>, span: Span) -> Value {
        self.doubt();
        Value::unknown(Type::Dynamic, Cause::new(reason, subject, span))
    }

    /// Whether to evaluate this part of a body.
    pub(super) fn needs(&self, part: Span, body: Span) -> bool {
        !self.run.narrow || !body.contains(self.run.focus) || part.contains(self.run.focus)
    }

    /// Whether the expression in focus lies in this span, or in a template that it might call.
    pub(super) fn has_focus_in(&self, span: Span) -> bool {
        let focus = self.run.focus;
        focus.is_in_file() && (span.contains(focus) || !self.module().files().any(|file| file == focus.file))
    }
}
