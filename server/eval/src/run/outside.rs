//! Expressions in files that belong to no module, such as tests, and the outputs of other roots that they read.

use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use tfeach_syntax::{Expr, FileId, Span, Str};
use tfeach_values::functions::{self, CallError};
use tfeach_values::{Cause, Data, Marks, Piece, Reason, Text, Type, Unknown, Value};

use super::{Event, Frame, Observer, Pass, Run, budget, limits, with_stack};
use crate::{Module, Scenario};

/// Roots that read each other in circles are followed no further once a circle has been met this often.
const MOST_CIRCLES: usize = 64;

/// The names and further functions of such a file. They take the place of `var`, `local`, resources and the like.
pub(crate) trait Outside {
    /// The value of a name, such as `var`. Nothing leaves it unseen.
    fn name(&self, name: &str) -> Option<Value>;

    /// The value of `name.attribute`, where that can be had without the whole of `name`.
    fn attribute(&self, _name: &str, _attribute: &str) -> Option<Value> {
        None
    }

    /// The same for `name.attribute.part`.
    fn part(&self, _name: &str, _attribute: &str, _part: &str) -> Option<Value> {
        None
    }

    /// Where the file with this absolute path is to be read from.
    fn original(&self, path: PathBuf) -> PathBuf {
        path
    }

    /// Nothing leaves the call to the built-in functions.
    fn call(&self, _expr: &Expr, _name: &str, _args: &[Value], _frame: &Frame) -> Option<Result<Value, CallError>> {
        None
    }
}

impl Outside for () {
    fn name(&self, _: &str) -> Option<Value> {
        None
    }
}

/// The scenarios that wait for a run's outputs.
#[derive(Clone, Default)]
pub(super) struct Readers {
    waiting: Vec<(FileId, Str)>,
    circles: Rc<Cell<usize>>,
}

impl<'a> Run<'a> {
    /// A run for [`Run::evaluate`] alone, in which relative paths start at `directory`.
    pub(crate) fn outside(
        workspace: &'a crate::Workspace,
        directory: FileId,
        outside: &'a dyn Outside,
        observer: &'a dyn Observer,
        cancel: &'a crate::Cancel,
    ) -> Run<'a> {
        let pass = Pass::Scenario(Arc::new(Scenario::bare(directory)));
        let module = Arc::new(Module::empty(workspace, directory));
        Run { outside: Some(outside), ..Run::of_module(workspace, module, pass, observer, cancel) }
    }

    /// Evaluates such an expression as part of this run: as strictly, and on its budget.
    pub(crate) fn evaluate_outside(
        &self,
        directory: FileId,
        outside: &dyn Outside,
        expr: &Expr,
        is_observed: bool,
    ) -> Value {
        let quiet = |_: &Event, _: &Frame| {};
        let observer = if is_observed { self.observer } else { &quiet };
        let inner = Run {
            strict: self.strict,
            focus: self.focus,
            steps: self.steps.clone(),
            ..Run::outside(self.workspace, directory, outside, observer, self.cancel)
        };
        let (start, depth) = (self.steps.get(), self.chain.get());
        if depth >= limits::CHAIN {
            let what = format!("a chain of {} declarations that each wait for the next", limits::CHAIN);
            return inner.frame(&inner.root, None).stop_at(expr.span, &what);
        }
        self.chain.set(depth + 1);
        let value = with_stack(|| inner.evaluate(expr));
        self.chain.set(depth);
        // What waits for the value has steps of its own.
        let spent = inner.steps.get() - start;
        self.steps.update(|steps| steps + spent);
        self.deadline.update(|deadline| if deadline == budget::CUT_OFF { deadline } else { deadline + spent });
        self.depend_on_all(&inner.dependencies.borrow());
        value
    }

    pub(crate) fn root_module(&self) -> &Module {
        &self.root.module
    }

    pub(crate) fn is_focused_in(&self, span: Span) -> bool {
        span.contains(self.focus)
    }

    /// The value as JSON text, which is secret if any part of the value is.
    pub(crate) fn json(&self, value: &Value) -> Value {
        let encode = functions::lookup("jsonencode")
            .map(|it| it.call(std::slice::from_ref(value), value.origin(), &self.frame(&self.root, None)));
        let encoded =
            encode.and_then(Result::ok).unwrap_or_else(|| Unknown::from_operands(Type::String, [value]).into());
        let Some(text) = encoded.as_str() else { return encoded.at(value.origin()) };
        let (mut pieces, mut waiting) = (Vec::new(), vec![value]);
        while let Some(part) = waiting.pop() {
            pieces.push(Piece { offset: 0, source: part.origin(), literal: true });
            waiting.extend(part.parts());
        }
        pieces.push(Piece { offset: 0, source: value.origin(), literal: false });
        Value::text(Text::new(text.clone(), pieces)).marked(value.all_marks() & Marks::SECRET).at(value.origin())
    }

    /// The outputs that another scenario has once it is applied. They are assumed, so a run may have none.
    pub(crate) fn outputs_of(&self, scenario: &Arc<Scenario>) -> Option<Value> {
        if self.takes_given_only() {
            return None;
        }
        let key = (scenario.root, scenario.name.clone());
        let mut readers = self.readers.clone();
        readers.waiting.extend(self.scenario().map(|own| (own.root, own.name.clone())));
        let circles = self.readers.circles.get();
        if readers.waiting.contains(&key) || circles > MOST_CIRCLES {
            self.readers.circles.set(circles + 1);
            return None;
        }
        let cached = self.workspace.root_outputs.get(&key).filter(|(earlier, _)| earlier == scenario);
        let outputs = cached.map(|(_, outputs)| outputs).unwrap_or_else(|| {
            let observer = |_: &Event, _: &Frame| {};
            let run =
                Run { readers, ..Run::new(self.workspace, Pass::Scenario(scenario.clone()), &observer, self.cancel) };
            let outputs = Arc::new((applied(&with_stack(|| run.outputs(&run.root))), run.finish()));
            // What a circle has cut short depends on where it was entered.
            if self.readers.circles.get() == circles && !self.cancel.is_cancelled() {
                self.workspace.root_outputs.replace(key, (scenario.clone(), outputs.clone()));
            }
            outputs
        });
        self.depend_on_all(&outputs.1);
        Some(outputs.0.clone())
    }
}

impl Frame<'_> {
    /// `name.attribute` in a file that belongs to no module.
    pub(super) fn outside_attribute(&self, outside: &dyn Outside, attr: &tfeach_syntax::Attr) -> Option<Value> {
        if let Some(inner) = attr.base.as_attr().filter(|_| !attr.base.span.contains(self.run.focus)) {
            let name = inner.base.as_name().filter(|name| self.binding_of(name).is_none())?;
            return outside.part(name, &inner.name.name, &attr.name.name).inspect(|value| self.doubt_if_unseen(value));
        }
        let name = attr.base.as_name().filter(|name| self.binding_of(name).is_none())?;
        outside.attribute(name, &attr.name.name).inspect(|value| self.doubt_if_unseen(value))
    }
}

/// What is pending or fails in another root is only unseen to those who read its state.
fn applied(value: &Value) -> Value {
    let Data::Unknown(unknown) = value.data() else {
        if value.is_wholly_known() && !value.has_secret() {
            return value.clone();
        }
        // Its readers may use a sensitive output freely, and tfeach still must not show it.
        let marks = if value.is_secret() { Marks::MASKED } else { Marks::empty() };
        return value.map_parts(applied).without_own(Marks::SECRET).marked(marks);
    };
    let subject = ecow::eco_format!("{} in another root", unknown.cause.subject);
    let subject = if unknown.cause.subject.is_empty() { Str::new() } else { subject };
    let cause = Cause::new(Reason::Provider, subject, Span::NONE);
    let ty = if unknown.as_record().is_some() { Type::Dynamic } else { unknown.ty.clone() };
    Value::from(Unknown { not_null: unknown.not_null, ..Unknown::new(ty, cause) }).marked(value.marks() & Marks::LOOSE)
}
