//! The one path that every call takes: arity, conversion, null, unknown and marks.

use std::borrow::Cow;
use std::sync::Arc;

use tfeach_syntax::{Span, Str};

use super::{CallError, CallProblem, Environment, Function, Parameter, Ty, allow_weight};
use crate::convert::{conforms, convert};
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
        // An empty or null result has no part to show that it came from a collection whose type is in doubt.
        let is_in_doubt = |arg: &Value| {
            let is_structure = matches!(arg.data(), Data::Tuple(_) | Data::Object(_));
            !is_structure && !arg.has_exact_type() && arg.ty().element().is_some_and(Type::has_dynamic)
        };
        let hides_doubt = result.has_dynamic_type() && result.has_exact_type() && args.iter().any(is_in_doubt);
        let result = result.marked(if hides_doubt { marks | Marks::LOOSE } else { marks });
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
                let converted = converted.map_err(|it| CallProblem::Mismatch(it).at(position))?;
                if converted.is_pending() && !converted.is_loose() && !conforms(&converted.ty(), parameter.ty.get()) {
                    let fault = "Terraform cannot convert the elements of a set until all of them are known";
                    return Err(CallError::bad_value(position, fault));
                }
                args.to_mut()[position] = converted;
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
        _ if arg.has_loose() => false,
        (Ty::String, Data::String(_) | Data::Text(_)) | (Ty::Number, Data::Number(_)) => true,
        (_, Data::List(_) | Data::Set(_) | Data::Map(_)) => arg.ty() == *wanted.get(),
        _ => false,
    }
}

fn is_too_unknown(arg: &Value, parameter: &Parameter) -> bool {
    !parameter.takes_unknown && !arg.is_known()
        || parameter.needs_all_parts && !arg.is_wholly_known()
        || parameter.needs_exact_type && arg.has_loose()
}

impl Call<'_> {
    fn run(&self) -> Outcome {
        // Terraform stops checking at the first argument that has no type, which an unseen one may not.
        let mut may_have_stopped = false;
        for (position, (arg, parameter)) in self.pairs().enumerate() {
            let stops = arg.is_untyped() && !parameter.takes_dynamic;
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
        let is_blocked = self.pairs().any(|(arg, parameter)| is_too_unknown(arg, parameter));
        let result = if is_blocked { self.run_blocked()? } else { (self.function.body)(self)? };
        Ok(if self.function.never_null { result.never_null() } else { result })
    }

    fn pairs(&self) -> impl Iterator<Item = (&Value, &Parameter)> {
        self.args.iter().zip(self.function.parameters_for(self.args.len()))
    }

    fn run_blocked(&self) -> Outcome {
        let Some(body) = self.function.when_unknown else { return Ok(self.doubt()) };
        let result = body(self)?;
        let type_in_doubt = self.function.returns == Ty::Any
            && if result.is_pending() {
                !self.args.iter().all(Value::has_exact_type)
            } else {
                self.args.iter().any(Value::has_loose)
            };
        let result = self.with_unseen_marks(result);
        Ok(if type_in_doubt { result.marked(Marks::LOOSE) } else { result })
    }

    /// Terraform drops the marks that a body would have placed if the body never runs, but it runs for
    /// an unseen argument that turns out to be known.
    fn with_unseen_marks(&self, result: Value) -> Value {
        if result.is_pending() { result } else { result.marked(self.own_marks() & Marks::SECRET) }
    }

    /// Withdraws an error that another conversion of a `LOOSE` argument might not have given.
    fn excuse(&self, error: CallError) -> Outcome {
        let stands = match (&error.problem, error.argument) {
            _ if !self.args.iter().any(Value::has_loose) => true,
            (CallProblem::Null | CallProblem::Limit(_), _) => true,
            (CallProblem::WrongKind { .. }, Some(position)) => self.is_wrong_however_converted(position),
            _ => false,
        };
        if stands { Err(error) } else { Ok(self.doubt()) }
    }

    fn is_wrong_however_converted(&self, position: usize) -> bool {
        let Some(arg) = self.args.get(position).filter(|arg| arg.is_loose()) else { return true };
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

    /// A result of which only the declared type is known.
    fn doubt(&self) -> Value {
        self.with_unseen_marks(self.unknown(self.function.returns.get().clone()).into())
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

    /// A result that is unknown because of the arguments. It is pending if nothing in them is in doubt,
    /// or if one is so pending that Terraform would not run the body whatever the others hold.
    pub fn unknown(&self, ty: Type) -> Unknown {
        let blocker = self.pairs().find_map(|(arg, parameter)| {
            let blocks = !parameter.takes_unknown && arg.is_pending() || parameter.needs_all_parts && arg.has_pending();
            arg.first_pending().filter(|_| blocks && !arg.has_loose())
        });
        blocker
            .map_or_else(|| Unknown::from_exact_operands(ty.clone(), self.args), |pending| pending.related(ty.clone()))
    }

    /// This very call as the cause of an unknown result, as for `uuid()`.
    pub fn cause(&self, reason: Reason) -> Arc<Cause> {
        Cause::new(reason, ecow::eco_format!("{}()", self.function.name), self.site)
    }
}
