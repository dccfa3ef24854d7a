//! A small evaluator of literals, operators and calls, which lets a test be a line of HCL.
//!
//! Beside the built-in functions it has `pending(TYPE)`, `unseen(TYPE)`, `convert(VALUE, TYPE)`,
//! `assign(VALUE, TYPE)`, `each(ELEMENT)` for a `for` over something unseen, and `instance({…})` for a resource.

mod console;

use std::sync::Arc;

use tfeach_syntax::{Call, Expr, ExprKind, FileId, Span, Str, parse_expression};
use tfeach_values::convert::{assign, convert};
use tfeach_values::functions::{self, Environment, FileError};
use tfeach_values::operators::{binary, choose, unary};
use tfeach_values::{AttributeType, Cause, Fields, Kind, Number, Reason, Record, Shape, Type, Unknown, Value, access};

pub use console::describe;

/// `Err` holds the debug form of whichever error it was.
pub type Evaluated = Result<Value, String>;

pub fn evaluate(source: &str) -> Evaluated {
    evaluate_with(source, &|value, _| value)
}

/// `swap` may replace the value of each expression inside.
pub fn evaluate_with(source: &str, swap: Swap) -> Evaluated {
    let parsed = parse_expression(FileId(0), source);
    assert!(parsed.errors.is_empty(), "`{source}` does not parse");
    expression(&parsed.tree, swap)
}

type Swap<'a> = &'a dyn Fn(Value, Span) -> Value;

/// The lines `EXPRESSION => ANSWER` of a table.
pub fn rows(table: &str) -> impl Iterator<Item = (&str, &str)> {
    let lines = table.lines().map(str::trim).filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| line.rsplit_once(" => ").unwrap_or_else(|| panic!("`{line}` has no answer")))
}

fn failure(error: impl std::fmt::Debug) -> String {
    format!("{error:?}")
}

fn expression(expr: &Expr, swap: Swap) -> Evaluated {
    let value = |inner| expression(inner, swap);
    let result = match &expr.kind {
        ExprKind::Null => Value::null(Type::Dynamic),
        ExprKind::Bool(bool) => Value::bool(*bool),
        ExprKind::Number(text) => Value::number(Number::parse(text).map_err(failure)?),
        ExprKind::String(text) => Value::string(text.clone()),
        ExprKind::Paren(inner) => value(inner)?,
        ExprKind::Tuple(items) => Value::tuple(items.iter().map(value).collect::<Result<_, _>>()?),
        ExprKind::Object(items) => {
            let fields = items.iter().map(|item| Ok((name(&item.key), value(&item.value)?)));
            Value::object(fields.collect::<Result<_, String>>()?)
        }
        ExprKind::Attr(it) => access::attribute(&value(&it.base)?, &it.name.name).map_err(failure)?,
        ExprKind::Index(it) => access::index(&value(&it.base)?, &value(&it.key)?).map_err(failure)?,
        ExprKind::Unary(op, operand) => unary(*op, &value(operand)?).map_err(failure)?,
        ExprKind::Binary(it) => binary(it.op, &value(&it.left)?, &value(&it.right)?).map_err(failure)?,
        ExprKind::Conditional(it) => {
            let given = value(&it.condition)?;
            // Terraform does not check the type of a pending condition.
            let condition = if given.is_pending() { given } else { convert(&given, &Type::Bool).map_err(failure)? };
            if condition.is_null() {
                return Err("null condition".to_owned());
            }
            // An error counts only in the branch that is taken.
            let failed = || swap(Value::unknown(Type::Dynamic, Cause::new(Reason::Failed, "", expr.span)), expr.span);
            let branch = |inner, when| {
                value(inner).or_else(|error| if condition.as_bool() == Some(when) { Err(error) } else { Ok(failed()) })
            };
            choose(&condition, &branch(&it.then, true)?, &branch(&it.otherwise, false)?).map_err(failure)?
        }
        ExprKind::Call(it) => call(it, expr.span, swap)?,
        other => panic!("this evaluator does not cover {other:?}"),
    };
    Ok(swap(result.or_at(expr.span), expr.span))
}

fn call(call: &Call, site: Span, swap: Swap) -> Evaluated {
    let value = |inner| expression(inner, swap);
    let args = &call.args;
    let unknown = |reason, ty| Unknown::new(ty, Cause::new(reason, "x", site));
    let shaped = |shape| Ok(unknown(Reason::Variable, Type::Dynamic).never_null().shaped(shape).into());
    match call.name.name.as_str() {
        "pending" => Ok(unknown(Reason::Computed, constraint(&args[0])).into()),
        "unseen" => Ok(unknown(Reason::Variable, constraint(&args[0])).into()),
        "each" => shaped(Shape::Elements { kind: Kind::Sequence, element: value(&args[0])? }),
        "instance" => {
            let fields = value(&args[0])?.as_fields().expect("an object").clone();
            shaped(Shape::Record(Record { fields, schema: Some(Fields::new(Vec::new())) }))
        }
        "convert" => convert(&value(&args[0])?, &constraint(&args[1])).map_err(failure),
        "assign" => assign(&value(&args[0])?, &constraint(&args[1])).map_err(failure),
        name => {
            let function = functions::lookup(name).unwrap_or_else(|| panic!("there is no function `{name}`"));
            function.call(&args.iter().map(value).collect::<Result<Vec<_>, _>>()?, site, &NoFiles).map_err(failure)
        }
    }
}

fn name(expr: &Expr) -> Str {
    match &expr.kind {
        ExprKind::Name(name) | ExprKind::String(name) => name.clone(),
        other => panic!("{other:?} is not a name"),
    }
}

fn constraint(expr: &Expr) -> Type {
    let ExprKind::Call(call) = &expr.kind else {
        let primitives = [Type::Dynamic, Type::Bool, Type::Number, Type::String];
        return primitives.into_iter().find(|ty| ty.keyword() == name(expr).as_str()).expect("a type");
    };
    match (call.name.name.as_str(), &call.args[0].kind) {
        ("list", _) => Type::list(constraint(&call.args[0])),
        ("set", _) => Type::set(constraint(&call.args[0])),
        ("map", _) => Type::map(constraint(&call.args[0])),
        ("tuple", ExprKind::Tuple(items)) => Type::tuple(items.iter().map(constraint).collect()),
        ("object", ExprKind::Object(items)) => {
            Type::object(items.iter().map(|item| attribute(name(&item.key), &item.value)).collect())
        }
        (other, _) => panic!("`{other}` is not a type"),
    }
}

fn attribute(name: Str, declared: &Expr) -> AttributeType {
    match &declared.kind {
        ExprKind::Call(call) if call.name.name == "optional" => {
            let ty = constraint(&call.args[0]);
            let default = call.args.get(1).map(|it| convert(&expression(it, &|value, _| value).unwrap(), &ty).unwrap());
            AttributeType { optional: true, default, ..AttributeType::required(name, ty) }
        }
        _ => AttributeType::required(name, constraint(declared)),
    }
}

struct NoFiles;

impl Environment for NoFiles {
    fn read_text(&self, _: &str) -> Result<Value, FileError> {
        Err(FileError::Missing)
    }

    fn read_bytes(&self, _: &str) -> Result<Arc<[u8]>, FileError> {
        Err(FileError::Missing)
    }

    fn files_below(&self, _: &str, _: usize) -> Result<Vec<Str>, FileError> {
        Err(FileError::Missing)
    }

    fn working_directory(&self) -> Result<Str, Arc<Cause>> {
        Ok("/".into())
    }
}
