//! Expressions other than loops, calls, templates and references.

use tfeach_syntax::{Attr, Binary, BinaryOp, Conditional, Expr, ExprKind, Index, ObjectItem, Span, Str, UnaryOp};
use tfeach_values::convert::convert;
use tfeach_values::operators::{self, OperatorError};
use tfeach_values::{Fields, Marks, Number, Reason, Record, Shape, Type, Unknown, Value, access};

use super::frame::Heed;
use super::{Binder, Event, Fault, Frame, Reach, budget, limits, with_stack};
use crate::settings::Dialect;
use crate::spelling::nearest;

impl Frame<'_> {
    pub(super) fn value(&self, expr: &Expr) -> Value {
        let steps = self.run.steps.get() + 1;
        self.run.steps.set(steps);
        if steps > self.run.deadline.get() {
            return self.out_of_steps(expr.span);
        }
        if expr.span == self.run.focus && expr.span.is_in_file() && self.heed != Heed::Peek {
            let failures = self.failures();
            let value = self.compute(expr);
            self.run
                .observer
                .observe(&Event::Reached { expr, value: &value, failed: self.failures() != failures }, self);
            return value;
        }
        let nesting = self.run.nesting.get();
        self.run.nesting.set(nesting + 1);
        // Nesting deepens by one level at a time, so an occasional look at it and at the stack is enough.
        let compute = || if nesting % 16 == 15 { self.compute_deep(expr, nesting) } else { self.compute(expr) };
        let value = match (&self.run.invention, &self.run.tracing) {
            (Some(invention), _) => self.invented(invention, expr, compute),
            (_, Some(tracing)) => self.traced(tracing, expr, compute),
            (None, None) => compute(),
        };
        self.run.nesting.set(nesting);
        value
    }

    fn compute_deep(&self, expr: &Expr, nesting: usize) -> Value {
        if nesting > limits::NESTING {
            return self.stop_at(expr.span, &format!("{} expressions that each wait for the next", limits::NESTING));
        }
        with_stack(|| self.compute(expr))
    }

    fn compute(&self, expr: &Expr) -> Value {
        match &expr.kind {
            ExprKind::Null => Value::null(Type::Dynamic).at(expr.span),
            ExprKind::Bool(value) => Value::bool(*value).at(expr.span),
            ExprKind::Number(text) => match Number::parse(text) {
                Ok(number) => self.computed(expr, Value::number(number)),
                Err(_) => self.stop_at(expr.span, Number::LIMITS),
            },
            ExprKind::String(text) => Value::string(text.clone()).at(expr.span),
            ExprKind::Template(template) => self.template(expr, template),
            ExprKind::Name(name) => self.name(expr, name),
            ExprKind::Attr(attr) => self.reference(expr, attr).unwrap_or_else(|| self.attribute(expr, attr)),
            ExprKind::Index(index) => self.index(expr, index),
            ExprKind::Splat(splat) => self.splat(expr, splat),
            ExprKind::SplatItem => match self.bindings().find(|binding| matches!(binding.binder, Binder::Splat)) {
                Some(binding) => binding.value.clone(),
                None => self.unseen(Reason::Failed, "", expr.span),
            },
            ExprKind::Call(call) => self.as_validation_knows(self.call(expr, call)),
            ExprKind::Tuple(items) => {
                self.run.charge(items.len());
                self.built(expr, Value::tuple(items.iter().map(|item| self.value(item)).collect()))
            }
            ExprKind::Object(items) => self.object(expr, items),
            ExprKind::For(it) => self.as_validation_knows(self.for_expression(expr, it)),
            ExprKind::Conditional(conditional) => self.as_validation_knows(self.conditional(expr, conditional)),
            ExprKind::Unary(op, operand) => {
                let operands = [self.value(operand)];
                let ty = if *op == UnaryOp::Not { Type::Bool } else { Type::Number };
                self.operated(expr, &operands, ty, operators::unary(*op, &operands[0]))
            }
            ExprKind::Binary(binary) => self.binary(expr, binary),
            ExprKind::Paren(inner) => self.value(inner),
            ExprKind::Invalid(pieces) => {
                for piece in pieces.iter().filter(|piece| self.has_focus_in(piece.span)) {
                    self.heeding(Heed::Discard).aside(|frame| frame.value(piece));
                }
                self.unseen(Reason::Failed, "", expr.span)
            }
        }
    }

    /// Gives a number or a bool its origin, and charges for the digits of one that is huge or tiny.
    fn computed(&self, expr: &Expr, value: Value) -> Value {
        self.run.charge(value.weight() - 1);
        value.at(expr.span)
    }

    fn as_validation_knows(&self, value: Value) -> Value {
        match value.as_unknown().filter(|_| self.run.is_validation()) {
            Some(unknown) => Value::from(unknown.clone().shaped(Shape::None)).part_of(&value),
            None => value,
        }
    }

    /// Gives a new value its origin, unless it is past the limits.
    pub(super) fn built(&self, expr: &Expr, value: Value) -> Value {
        // A container takes the memory of a few parts.
        self.run.charge(2);
        self.within_limits(expr.span, value).or_at(expr.span)
    }

    pub(super) fn within_limits(&self, span: Span, value: Value) -> Value {
        if value.is_past_limits() { self.stop_at(span, Value::LIMITS) } else { value }
    }

    fn attribute(&self, expr: &Expr, attr: &Attr) -> Value {
        let (base, name) = (self.value(&attr.base), &attr.name.name);
        self.traced_step(&base, || Value::string(name.clone()), self.attribute_of(expr, &base, name))
    }

    pub(super) fn attribute_of(&self, expr: &Expr, base: &Value, name: &Str) -> Value {
        if name.is_empty() {
            return self.unseen(Reason::Failed, "", expr.span);
        }
        if base.is_unseen() && !(base.is_not_null() && base.has_schema()) {
            self.doubt();
        }
        access::attribute(base, name).unwrap_or_else(|error| {
            let may_grow = base.as_unknown().and_then(Unknown::as_record).is_some_and(|record| record.may_grow);
            if may_grow && nearest(name, access::names(base)).is_none() {
                return self.unseen(Reason::Provider, name.clone(), expr.span).part_of(base);
            }
            self.fail(Fault::Access { expr, base, key: &Value::string(name.clone()), error })
        })
    }

    fn index(&self, expr: &Expr, index: &Index) -> Value {
        let (base, key) = (self.value(&index.base), self.value(&index.key));
        self.doubt_if_unseen(&base);
        self.doubt_if_unseen(&key);
        if !key.is_known() {
            self.tell(Event::Picked { expr, collection: &base });
        }
        let part = access::index(&base, &key)
            .unwrap_or_else(|error| self.fail(Fault::Access { expr, base: &base, key: &key, error }));
        self.traced_step(&base, || key, part)
    }

    fn object(&self, expr: &Expr, items: &[ObjectItem]) -> Value {
        let mut fields = Vec::with_capacity(items.len());
        let mut unknown_keys = Vec::new();
        let mut marks = Marks::empty();
        for item in items {
            let key = self.key(&item.key);
            let value = self.value(&item.value);
            marks |= key.marks() & Marks::SECRET;
            match key.as_str() {
                Some(name) => fields.push((name.clone(), value)),
                None => unknown_keys.push(key),
            }
        }
        let value = match unknown_keys.iter().find(|key| key.is_pending()).or(unknown_keys.first()) {
            None => Value::object(fields),
            Some(key) if key.is_pending() => {
                return Value::from(Unknown::from_operands(Type::Dynamic, [key])).at(expr.span);
            }
            Some(key) => {
                // An unseen key might replace any entry, so only their names are kept.
                let unknown = Unknown::from_operands(Type::Dynamic, [key]);
                let any = Value::from(unknown.clone());
                let fields = Fields::new(fields.into_iter().map(|(name, _)| (name, any.clone())).collect());
                self.as_validation_knows(unknown.never_null().shaped(Shape::Record(Record::partial(fields))).into())
            }
        };
        self.built(expr, value.marked(marks))
    }

    /// A string, or an unknown.
    pub(super) fn key(&self, expr: &Expr) -> Value {
        if expr.base().is_some() && expr.is_fixed_path() {
            // An editor may still ask about it.
            self.heeding(Heed::Discard).aside(|frame| frame.value(expr));
            return self.fail(Fault::AmbiguousKey { expr });
        }
        let value = self.value(expr);
        self.required(&value, &Type::String).unwrap_or_else(|| self.fail(Fault::Key { expr, value: &value }))
    }

    /// A bool, or an unknown.
    pub(super) fn condition(&self, expr: &Expr) -> Value {
        let value = self.value(expr);
        self.required_once_known(&value, &Type::Bool)
            .unwrap_or_else(|| self.fail(Fault::Condition { expr, value: &value }))
    }

    /// As [`Frame::required`], where Terraform does not look at the type of a pending value.
    pub(super) fn required_once_known(&self, value: &Value, ty: &Type) -> Option<Value> {
        let pending = || value.as_unknown().filter(|unknown| unknown.is_pending());
        self.required(value, ty).or_else(|| Some(Value::from(pending()?.related(ty.clone())).part_of(value)))
    }

    /// The value as a primitive that is not null.
    pub(super) fn required(&self, value: &Value, ty: &Type) -> Option<Value> {
        self.doubt_if_unseen(value);
        if value.is_null() || value.kind().is_collection() {
            return None;
        }
        if value.kind() == ty.kind() {
            return Some(value.clone());
        }
        let converted = convert(value, ty).ok().or_else(|| self.word_as(value, ty))?;
        self.run.charge(budget::cost_of_recasting(value, &converted));
        Some(converted)
    }

    fn conditional(&self, expr: &Expr, conditional: &Conditional) -> Value {
        let condition = self.condition(&conditional.condition);
        let condition = self.steered(&conditional.condition, condition, |it| self.telling_branch(conditional, it));
        // Terraform evaluates both branches, since the result has the type that they share.
        let branch = |expr: &Expr, when: bool| match condition.as_bool() {
            Some(truth) if truth == when => (self.value(expr), false),
            None if !condition.is_pending() => (without_type_of_missing_file(self.perhaps(|it| it.value(expr))), false),
            _ => {
                let (value, tally) = self.heeding(Heed::Discard).aside(|frame| frame.value(expr));
                // A splat over known elements gives a list, even if it fails for them.
                let stays_list =
                    expr.as_splat().is_some() && value.as_items().is_some_and(|it| it.iter().all(Value::is_untyped));
                (without_type_of_missing_file(value), tally.doubts > 0 && !self.run.is_validation() && !stays_list)
            }
        };
        let (then, then_may_fail) = branch(&conditional.then, true);
        let (otherwise, otherwise_may_fail) = branch(&conditional.otherwise, false);
        if let Some(either) = self.either_branch(&condition, &then, &otherwise) {
            return either;
        }
        if !then.has_exact_type() || !otherwise.has_exact_type() {
            self.doubt();
        }
        let cost = budget::cost_of_converting(&then) + budget::cost_of_converting(&otherwise);
        if cost > 0
            && !then.is_null()
            && !otherwise.is_null()
            && then.ty() != otherwise.ty()
            && let Err(unseen) = self.afford(cost, expr.span)
        {
            return unseen;
        }
        let mut result = operators::choose(&condition, &then, &otherwise);
        // A branch that is not taken loses its type if it fails, and then has no say in that of the result.
        let hangs_on_type = |result: &Result<Value, _>| match (result, condition.as_bool()) {
            (Ok(result), Some(truth)) => result.ty() != if truth { then.ty() } else { otherwise.ty() },
            (Ok(_), None) => false,
            // Validation sees both types, so outside `try` the open pass is right to report a mismatch.
            (Err(_), _) => !self.run.is_open() || self.heed >= Heed::Catch,
        };
        if (then_may_fail || otherwise_may_fail) && hangs_on_type(&result) {
            let untyped = |value: &Value, may_fail: bool| match may_fail {
                true => self.unseen(Reason::Varies, "", expr.span).marked(value.marks() & Marks::SECRET),
                false => value.clone(),
            };
            let (then, otherwise) = (untyped(&then, then_may_fail), untyped(&otherwise, otherwise_may_fail));
            result = operators::choose(&condition, &then, &otherwise);
        }
        result.unwrap_or_else(|mismatch| {
            self.fail(Fault::Branches { expr, then: &then, otherwise: &otherwise, mismatch: &mismatch })
        })
    }

    fn binary(&self, expr: &Expr, binary: &Binary) -> Value {
        use BinaryOp::{Add, And, Divide, Equal, Multiply, NotEqual, Or, Remainder, Subtract};
        let operands = match binary.op {
            And | Or => self.logical_operands(binary),
            _ => [self.value(&binary.left), self.value(&binary.right)],
        };
        let [left, right] = &operands;
        self.run.charge(budget::cost_of_comparing(left, right));
        let result = operators::binary(binary.op, left, right);
        if let (Equal | NotEqual, Ok(value)) = (binary.op, &result) {
            self.tell(Event::Compared { expr, left, right });
            return value.clone().at(expr.span);
        }
        let is_arithmetic = matches!(binary.op, Add | Subtract | Multiply | Divide | Remainder);
        self.operated(expr, &operands, if is_arithmetic { Type::Number } else { Type::Bool }, result)
    }

    /// An operand that settles `&&` or `||`, on either side, makes the other's faults moot. So does a pending one on
    /// the left.
    fn logical_operands(&self, binary: &Binary) -> [Value; 2] {
        let settles = |value: &Value| {
            convert(value, &Type::Bool).ok().and_then(|it| it.as_bool()) == Some(binary.op == BinaryOp::Or)
        };
        let (left, tally) = self.heeding(Heed::Defer).aside(|frame| frame.value(&binary.left));
        self.run.count(|all| all.doubts = all.doubts.saturating_add(tally.doubts));
        let right_value = |frame: &Frame| frame.value(&binary.right);
        let (right, right_fails) = if settles(&left) || left.is_pending() && tally.failures == 0 {
            let (right, inside) = self.heeding(Heed::Discard).aside(right_value);
            // Before Terraform 1.12 and OpenTofu 1.10, both sides are always evaluated.
            let since = if self.module().dialect == Some(Dialect::Terraform) { (1, 12) } else { (1, 10) };
            let is_spared = inside.failures == 0 || self.may_run_on(since);
            (if is_spared { right } else { right_value(self) }, false)
        } else if left.is_known() {
            (right_value(self), false)
        } else {
            let (right, inside) = self.reached(Reach::Possible).aside(right_value);
            (right, inside.failures > 0)
        };
        if !settles(&right) {
            let may_settle = right.is_unseen() && !right_fails;
            let frame = if may_settle && !left.is_known() { self.reached(Reach::Possible) } else { *self };
            if tally.deferred > 0 && self.heed == Heed::Report {
                frame.aside(|frame| frame.value(&binary.left));
            }
            if !may_settle {
                self.run.count(|all| all.failures = all.failures.saturating_add(tally.failures));
            }
        }
        [left, right]
    }

    fn operated(&self, expr: &Expr, operands: &[Value], ty: Type, result: Result<Value, OperatorError>) -> Value {
        match result {
            Ok(value) => {
                for operand in operands {
                    self.doubt_if_unseen(operand);
                    self.run.charge(operand.weight() - 1);
                }
                self.computed(expr, value)
            }
            Err(OperatorError::Limit) => self.stop_at(expr.span, Number::LIMITS),
            Err(error) => self.fail_as(ty, Fault::Operator { expr, operands, error }),
        }
    }
}

/// In `fileexists(path) ? file(path) : []`, the call fails if the file is not there, and then has no type.
fn without_type_of_missing_file(value: Value) -> Value {
    match value.as_unknown().filter(|it| it.cause.reason == Reason::File) {
        Some(unknown) => Value::from(unknown.related(Type::Dynamic)).part_of(&value),
        None => value,
    }
}
