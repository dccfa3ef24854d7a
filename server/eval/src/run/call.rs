//! Function calls.

use ecow::eco_format;
use tfeach_syntax::{Call, Expr};
use tfeach_values::functions::{self, CallError, CallProblem, Function};
use tfeach_values::{Kind, Marks, Reason, Type, Unknown, Value, access, decode, shape};

use super::frame::Heed;
use super::{Event, Fault, Frame, budget};
use crate::module::type_expression;
use crate::settings::Dialect;

impl Frame<'_> {
    pub(super) fn call(&self, expr: &Expr, call: &Call) -> Value {
        let name = call.plain_name();
        match (name, call.args.as_slice()) {
            ("try" | "can", _) if call.expands_last => return self.unseen(Reason::Function, "try()", expr.span),
            ("try", [_, ..]) => return self.try_in_turn(expr, call),
            ("can", [argument]) => return self.can(argument),
            ("try", _) => return self.wrong_count(expr, call, &[], 1, None),
            ("can", _) => return self.wrong_count(expr, call, &[], 1, Some(1)),
            ("convert", _) if call.expands_last || self.module().dialect == Some(Dialect::OpenTofu) => {}
            ("convert", [value, ty]) => return self.convert_call(expr, call, value, ty),
            ("convert", _) => return self.wrong_count(expr, call, &[], 2, Some(2)),
            _ => {}
        }
        let failures = self.failures();
        let args = self.arguments(call);
        if self.failures() != failures {
            let failed = self.failed(Type::Dynamic, expr.span);
            if name == "sensitive" {
                // What failed was meant to be secret, so the finding must not quote it.
                args.iter().flatten().chain([&failed]).for_each(|it| self.tell(Event::Concealed(it)));
            }
            return failed;
        }
        let mut args = match args {
            Ok(args) => args,
            Err(unknown) => return unknown,
        };
        if matches!(name, "merge" | "concat" | "coalesce" | "coalescelist") {
            self.keep_telling(&mut args);
        }
        if args.iter().any(Value::has_unseen) {
            self.doubt();
        }
        let cost = budget::cost_of_reading(name, &args) + self.run.cost_of_pattern(name, &args);
        if let Err(unseen) = self.afford(cost, expr.span) {
            return unseen;
        }
        if name == "contains"
            && args.len() == 2
            && args[1].is_null()
            && self.may_run_on((1, 16))
            && self.module().dialect != Some(Dialect::OpenTofu)
        {
            // Terraform 1.16 looks for a null, where earlier releases fail.
            return self.unseen(Reason::Function, "contains()", expr.span);
        }
        self.hide_checkout(name, &mut args, expr);
        let result = match name {
            _ if let Some(result) = self.run.outside.and_then(|it| it.call(expr, name, &args, self)) => result,
            "templatefile" | "templatestring" if args.len() != 2 => {
                return self.wrong_count(expr, call, &args, 2, Some(2));
            }
            "templatefile" => self.template_file(expr, &args),
            "templatestring" => self.template_string(expr, &args),
            _ if name.starts_with("file") && self.is_barred_from_files() => {
                Err(CallError::bad_values("a template in `templatestring()` cannot read files"))
            }
            _ => {
                let is_terraform = self.module().dialect == Some(Dialect::Terraform);
                let is_not_yet_removed = matches!(name, "list" | "map") && self.module().is_for_before((0, 15));
                let is_foreign = |it: &Function| it.only_in_opentofu && is_terraform || is_not_yet_removed;
                let Some(function) = functions::lookup(name).filter(|it| !is_foreign(it)) else {
                    self.tell(Event::Unrecognised { expr, call });
                    let secret = args.iter().any(|arg| arg.all_marks().intersects(Marks::SECRET));
                    let marks = if secret { Marks::MASKED } else { Marks::empty() };
                    return self.unseen(Reason::Function, eco_format!("{name}()"), expr.span).marked(marks);
                };
                function.call(&args, expr.span, self)
            }
        };
        match result {
            Ok(result) => {
                let result = self.without_computed_path(name, result);
                self.run.charge(budget::cost_of_result(name, &args, &result));
                self.doubt_if_unseen(&result);
                if name == "sensitive" {
                    self.tell(Event::Concealed(&result));
                }
                self.tell(Event::Called { expr, call, args: &args, result: &result });
                self.built(expr, result)
            }
            Err(CallError { problem: CallProblem::Limit(what), .. }) => {
                // Some functions find out only by trying.
                self.run.charge(Value::MAX_WEIGHT / 8);
                self.stop_at(expr.span, what)
            }
            // OpenTofu 1.12 merges a list of mappings.
            Err(CallError { problem: CallProblem::Decode(error), .. })
                if error.message == decode::MERGES_LIST
                    && self.module().dialect == Some(Dialect::OpenTofu)
                    && self.may_run_on((1, 12)) =>
            {
                self.unseen(Reason::Function, "yamldecode()", expr.span).marked(args[0].marks() & Marks::SECRET)
            }
            Err(error) => self.fail(Fault::Call { expr, call, args: &args, error: &error }),
        }
    }

    /// Whether neither this module's `required_version` nor the root's rules out this release and all later ones.
    pub(super) fn may_run_on(&self, release: (u64, u64)) -> bool {
        !self.module().is_for_before(release) && !self.run.root.module.is_for_before(release)
    }

    /// The reason for not knowing a file's text names the file. A name that the module does not spell out may be a secret.
    fn without_computed_path(&self, function: &str, result: Value) -> Value {
        let Some(unknown) = result.as_unknown().filter(|it| it.cause.reason == Reason::File) else { return result };
        let file = unknown.cause.subject.rsplit('/').next().unwrap_or_default();
        let is_read_here = function.starts_with("file") || function == "templatefile";
        if !is_read_here || file.ends_with("()") || self.module().sources.iter().any(|it| it.text.contains(file)) {
            return result;
        }
        let cause = tfeach_values::Cause::new(Reason::File, eco_format!("{function}()"), unknown.cause.span);
        Value::from(tfeach_values::Unknown { cause, ..unknown.clone() }).marked(result.marks()).at(result.origin())
    }

    /// With no root, `path.module` is where the checkout lies. That finds files, and is right for nothing else.
    fn hide_checkout(&self, function: &str, args: &mut [Value], expr: &Expr) {
        let builds_path =
            matches!(function, "templatefile" | "format" | "join" | "dirname" | "abspath" | "pathexpand" | "coalesce");
        if !self.run.is_open() || builds_path || function.starts_with("file") {
            return;
        }
        for arg in args {
            let is_absolute = |text: &&tfeach_syntax::Str| text.starts_with('/') || text.get(1..2) == Some(":");
            if arg
                .as_str()
                .filter(is_absolute)
                .is_some_and(|text| std::path::Path::new(text.as_str()).starts_with(&self.module().path))
            {
                let cause = tfeach_values::Cause::new(Reason::Invocation, "path.module", expr.span);
                *arg = Value::unknown(Type::String, cause).marked(arg.marks());
            }
        }
    }

    fn convert_call(&self, expr: &Expr, call: &Call, value: &Expr, ty: &Expr) -> Value {
        let failures = self.failures();
        let args = [self.value(value)];
        if self.failures() != failures {
            return self.failed(Type::Dynamic, expr.span);
        }
        if !args[0].has_exact_type() || args[0].has_unseen() {
            self.doubt();
        }
        let not_a_type = || CallError::bad_value(1, "a type is needed here, such as `string` or `list(string)`");
        let ty = type_expression::read_argument(ty).ok_or_else(not_a_type);
        match ty.and_then(|ty| functions::convert_to(&args[0], &ty)) {
            Ok(result) => self.built(expr, result),
            Err(error) => self.fail(Fault::Call { expr, call, args: &args, error: &error }),
        }
    }

    fn is_barred_from_files(&self) -> bool {
        let is_of_string = |call: &Expr| call.as_call().is_some_and(|it| it.plain_name() == "templatestring");
        self.module().dialect == Some(Dialect::Terraform) && self.template_calls().any(is_of_string)
    }

    fn wrong_count(&self, expr: &Expr, call: &Call, args: &[Value], min: usize, max: Option<usize>) -> Value {
        let error = CallError { argument: None, problem: CallProblem::ArgumentCount { min, max } };
        self.fail(Fault::Call { expr, call, args, error: &error })
    }

    /// The arguments, or the call's value if it is not known how many there are.
    fn arguments(&self, call: &Call) -> Result<Vec<Value>, Value> {
        let mut args: Vec<Value> = call.args.iter().map(|argument| self.value(argument)).collect();
        let Some((last, expr)) = args.pop_if(|_| call.expands_last).zip(call.args.last()) else { return Ok(args) };
        if last.is_null() || !matches!(last.kind(), Kind::Sequence | Kind::Set | Kind::Any) {
            return Err(self.fail(Fault::Spread { expr, value: &last }));
        }
        if let Some(entries) = access::entries(&last) {
            self.run.charge(entries.len());
            args.extend(entries.map(|(_, value)| value));
            return Ok(args);
        }
        let unknown = Unknown::from_operands(Type::Dynamic, [&last]);
        if unknown.is_pending() {
            return Err(unknown.into());
        }
        self.doubt();
        // Two stand-ins show what the function makes of any number of such arguments.
        args.extend([shape::element(&last), shape::element(&last)]);
        let function =
            functions::lookup(&call.name.name).filter(|_| matches!(call.name.name.as_str(), "merge" | "concat"));
        let kind = if call.name.name == "merge" { Kind::Mapping } else { Kind::Sequence };
        Err(match function.and_then(|function| function.call(&args, expr.span, self).ok()) {
            Some(sample) => {
                let element = shape::blurred(&shape::element(&sample), &unknown.cause);
                Value::from(unknown.of_elements(kind, element)).marked(last.marks())
            }
            None => Value::from(unknown).marked(last.marks()),
        })
    }

    fn try_in_turn(&self, expr: &Expr, call: &Call) -> Value {
        let (mut candidates, mut is_sure) = (Vec::<Value>::new(), false);
        for (position, argument) in call.args.iter().enumerate() {
            if position + 1 == call.args.len() && candidates.is_empty() {
                // With nothing left to fall back on, this argument's fault is the call's.
                return known_or_pending(self.value(argument));
            }
            let frame = if candidates.is_empty() { *self } else { self.reached(super::Reach::Possible) };
            let (value, tally) = frame.heeding(Heed::Catch).aside(|frame| frame.value(argument));
            if tally.failures > 0 {
                continue;
            }
            is_sure = tally.doubts == 0;
            // An editor may ask about a fallback that is not needed.
            for unused in call.args[position + 1..].iter().filter(|it| is_sure && self.has_focus_in(it.span)) {
                self.heeding(Heed::Discard).aside(|frame| frame.value(unused));
            }
            if is_sure && candidates.is_empty() {
                if position == 0 && value.is_null() {
                    self.tell(Event::TriedNull { expr, call });
                }
                return known_or_pending(value);
            }
            candidates.push(value);
            if is_sure {
                break;
            }
        }
        if !is_sure {
            self.doubt();
        }
        self.keep_telling(&mut candidates);
        let cause = Unknown::from_operands(Type::Dynamic, candidates.iter().filter(|it| it.has_unseen())).cause;
        match shape::join(&candidates, &cause) {
            Some(joined) if joined.has_pending() => shape::blurred(&joined, &cause),
            Some(joined) => joined,
            None => self.failed(Type::Dynamic, expr.span),
        }
    }

    fn can(&self, argument: &Expr) -> Value {
        let (value, tally) = self.heeding(Heed::Catch).aside(|frame| frame.value(argument));
        if tally.failures > 0 {
            return Value::bool(false);
        }
        if tally.doubts == 0 && value.is_wholly_known() {
            return Value::bool(true);
        }
        let unknown =
            Unknown::from_operands(Type::Bool, Some(&value).filter(|it| tally.doubts == 0 || it.has_unseen()));
        if unknown.is_pending() { unknown } else { unknown.never_null() }.into()
    }
}

/// `try` gives up on a value with any pending part, since it might yet fail.
fn known_or_pending(value: Value) -> Value {
    match value.first_pending() {
        Some(pending) => Value::from(pending.related(Type::Dynamic)).at(value.origin()),
        None => value,
    }
}
