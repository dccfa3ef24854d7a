//! The one path that every call takes: arity, conversion, null, unknown and marks.

use std::borrow::Cow;
use std::sync::Arc;

use tfeach_syntax::{Span, Str};

use super::{CallError, CallProblem, Environment, Function, Parameter, Ty, allow_weight};
use crate::convert::convert;
use crate::{Cause, Data, Kind, Marks, Number, Reason, Type, Unknown, Value};

pub type Outcome = Result<Value, CallError>;

/// What a function's body is given.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub function: &'a Function,
    pub args: &'a [Value],
    pub site: Span,
    pub environment: &'a dyn Environment,
}

impl Function {
    /// `site` is the call, which unknown results name as their cause.
    pub fn call(&self, args: &[Value], site: Span, environment: &dyn Environment) -> Outcome {
        let (min, max) = (self.parameters.len(), self.most_arguments);
        if args.len() < min || max.is_some_and(|max| args.len() > max) {
            return Err(CallProblem::ArgumentCount { min, max }.into());
        }
        let (args, marks) = self.prepare(args)?;
        let call = Call { function: self, args: &args, site, environment };
        let result = call.run().or_else(|error| call.excuse(error))?;
        allow_weight(result.weight())?;
        let result = result.marked(marks);
        let exact = result.as_str().is_some() || self.never_loose && result.is_known();
        Ok(if exact { result.without_own(Marks::LOOSE) } else { result })
    }

    /// The arguments as the body wants them, and the marks that go from them to the result.
    fn prepare<'a>(&self, given: &'a [Value]) -> Result<(Cow<'a, [Value]>, Marks), CallError> {
        let mut args = Cow::Borrowed(given);
        let mut marks = Marks::empty();
        for (position, parameter) in self.parameters_for(given.len()).enumerate() {
            if !is_ready(&given[position], parameter.ty) {
                let converted = convert(&given[position], parameter.ty.get());
                args.to_mut()[position] = converted.map_err(|it| CallProblem::Mismatch(it).at(position))?;
            }
            if !parameter.takes_marks {
                let held = args[position].all_marks();
                marks |= held;
                if held.intersects(Marks::SECRET) {
                    args.to_mut()[position] = args[position].unmarked(Marks::SECRET);
                }
            }
        }
        Ok((args, marks))
    }

    fn parameters_for(&self, count: usize) -> impl Iterator<Item = &Parameter> {
        (0..count).map_while(|position| self.parameter(position))
    }
}

/// Whether conversion would plainly leave the argument as it is.
fn is_ready(arg: &Value, wanted: Ty) -> bool {
    match (wanted, arg.data()) {
        (Ty::Any, _) => true,
        _ if arg.all_marks().contains(Marks::LOOSE) => false,
        (Ty::String, Data::String(_) | Data::Text(_)) | (Ty::Number, Data::Number(_)) => true,
        (_, Data::List(_) | Data::Set(_) | Data::Map(_)) => arg.ty() == *wanted.get(),
        _ => false,
    }
}

fn is_untyped(arg: &Value) -> bool {
    match arg.data() {
        Data::Null(ty) => ty.is_dynamic(),
        Data::Unknown(unknown) => unknown.ty.is_dynamic(),
        _ => false,
    }
}

fn is_too_unknown(arg: &Value, parameter: &Parameter) -> bool {
    !parameter.takes_unknown && !arg.is_known()
        || parameter.needs_all_parts && !arg.is_wholly_known()
        || parameter.needs_exact_type && arg.all_marks().contains(Marks::LOOSE)
}

impl Call<'_> {
    fn run(&self) -> Outcome {
        let function = self.function;
        let pairs = || self.args.iter().zip(function.parameters_for(self.args.len()));
        // Terraform stops checking at the first argument that has no type, which an unseen one may not.
        let mut may_have_stopped = false;
        for (position, (arg, parameter)) in pairs().enumerate() {
            let stops = is_untyped(arg) && !parameter.takes_dynamic;
            if arg.is_null() && !parameter.takes_null {
                return if may_have_stopped { Ok(self.doubt()) } else { Err(CallProblem::Null.at(position)) };
            }
            if stops && arg.is_null() && self.args.iter().all(Value::is_wholly_known) {
                return Ok(Value::unknown(Type::Dynamic, self.cause(Reason::Impure)));
            }
            if stops && !arg.is_unseen() {
                return Ok(self.unknown(Type::Dynamic).into());
            }
            may_have_stopped |= stops;
        }
        let result = if pairs().any(|(arg, parameter)| is_too_unknown(arg, parameter)) {
            let plain = || Ok(self.unknown(function.returns.get().clone()).into());
            let loose = self.args.iter().fold(Marks::empty(), |marks, arg| marks | arg.all_marks() & Marks::LOOSE);
            function.when_unknown.map_or_else(plain, |body| body(self))?.marked(loose)
        } else {
            (function.body)(self)?
        };
        Ok(match result.as_unknown() {
            // Terraform keeps no facts about a pending value that has no type.
            Some(it) if function.never_null && !it.not_null && !(it.is_pending() && it.ty.is_dynamic()) => {
                Value::from(it.clone().never_null()).part_of(&result)
            }
            _ => result,
        })
    }

    /// Withdraws an error that another conversion of a `LOOSE` argument might not have given.
    fn excuse(&self, error: CallError) -> Outcome {
        let is_loose = |arg: &Value| arg.all_marks().contains(Marks::LOOSE);
        let stands = match (&error.problem, error.argument) {
            _ if !self.args.iter().any(is_loose) => true,
            (CallProblem::Null | CallProblem::Limit(_), _) => true,
            (CallProblem::WrongKind { .. }, Some(position)) => self.is_wrong_however_converted(position),
            _ => false,
        };
        if stands { Err(error) } else { Ok(self.doubt()) }
    }

    fn is_wrong_however_converted(&self, position: usize) -> bool {
        let Some(arg) = self.args.get(position).filter(|arg| arg.marks().contains(Marks::LOOSE)) else { return true };
        let others = match arg.kind() {
            Kind::Sequence | Kind::Set => vec![Type::list(Type::Dynamic), Type::set(Type::Dynamic)],
            Kind::Mapping => vec![Type::map(Type::Dynamic)],
            _ => vec![Type::String],
        };
        others.into_iter().all(|ty| {
            let mut args = self.args.to_vec();
            args[position] = Value::unknown(ty, self.cause(Reason::Varies));
            let retried = Call { args: &args, ..*self }.run();
            retried.is_err_and(|error| matches!(error.problem, CallProblem::WrongKind { .. }))
        })
    }

    /// The result of a call that may or may not fail.
    fn doubt(&self) -> Value {
        let secret = self.args.iter().fold(Marks::empty(), |marks, arg| marks | arg.marks() & Marks::SECRET);
        Value::from(self.unknown(self.function.returns.get().clone())).marked(secret)
    }
}

/// For bodies.
impl Call<'_> {
    /// The argument at this position, which its parameter makes a known string.
    pub fn string(&self, position: usize) -> &Str {
        static EMPTY: Str = Str::new();
        self.args.get(position).and_then(Value::as_str).unwrap_or(&EMPTY)
    }

    /// The argument at this position, which its parameter makes a known number.
    pub fn number(&self, position: usize) -> &Number {
        static ZERO: Number = Number::ZERO;
        self.args.get(position).and_then(Value::as_number).unwrap_or(&ZERO)
    }

    /// The items of the argument at this position, which its parameter makes a known list or set.
    pub fn items(&self, position: usize) -> &[Value] {
        self.args.get(position).and_then(Value::as_items).unwrap_or_default()
    }

    /// A number that must be whole and fit in 64 bits.
    pub fn integer(&self, position: usize) -> Result<i64, CallError> {
        let number = self.number(position);
        let fault = if number.is_whole() { "the number is out of range" } else { "the number must be whole" };
        number.to_i64().ok_or_else(|| CallError::bad_value(position, fault))
    }

    /// A result that is unknown because of the arguments: pending only if nothing in them is in doubt.
    pub fn unknown(&self, ty: Type) -> Unknown {
        let unknown = Unknown::from_operands(ty, self.args);
        let loose = self.args.iter().any(|arg| arg.all_marks().contains(Marks::LOOSE));
        if loose && unknown.is_pending() { Unknown::new(unknown.ty, self.cause(Reason::Varies)) } else { unknown }
    }

    /// This very call as the cause of an unknown result, as for `uuid()`.
    pub fn cause(&self, reason: Reason) -> Arc<Cause> {
        Cause::new(reason, ecow::eco_format!("{}()", self.function.name), self.site)
    }
}
