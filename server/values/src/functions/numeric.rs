//! Functions of numbers.

use dashu_int::IBig;

use super::stand_ins::STRING;
use super::{Call, CallError, Function, Outcome, Parameter, Ty};
use crate::{Number, NumberError, Type, Value};

const NUMBER: Parameter = Parameter::number("num");

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("abs", &[NUMBER.or_marked()], Ty::Number, abs),
    Function::new("ceil", &[NUMBER], Ty::Number, |call| Ok(Value::number(call.number(0).ceil()))),
    Function::new("floor", &[NUMBER], Ty::Number, |call| Ok(Value::number(call.number(0).floor()))),
    Function::new("log", &[NUMBER, Parameter::number("base")], Ty::Number, |call| {
        in_doubles(call, |number, base| libm::log(number) / libm::log(base))
    }),
    Function::new("max", &[], Ty::Number, |call| extreme(call, Number::gt)).variadic(Parameter::number("numbers")),
    Function::new("min", &[], Ty::Number, |call| extreme(call, Number::lt)).variadic(Parameter::number("numbers")),
    Function::new("parseint", &[Parameter::any("number"), Parameter::number("base")], Ty::Number, parse_integer)
        .when_unknown(|call| call.require(0, STRING).map(|_| call.unknown(Type::Number).into())),
    Function::new("pow", &[NUMBER, Parameter::number("power")], Ty::Number, |call| in_doubles(call, power)),
    Function::new("signum", &[NUMBER], Ty::Number, |call| Ok(Value::number(call.integer(0)?.signum()))),
];

fn abs(call: &Call) -> Outcome {
    Ok(Value::number(call.number(0).abs()).marked(call.args[0].marks()))
}

fn in_doubles(call: &Call, operate: fn(f64, f64) -> f64) -> Outcome {
    let double = |position| match call.number(position) {
        number if number.to_f64().is_infinite() && !number.is_infinite() => {
            Err(CallError::bad_value(position, "the number is out of range"))
        }
        number => Ok(number.to_f64()),
    };
    Ok(Value::number(Number::from_f64(operate(double(0)?, double(1)?)).ok_or(NumberError::Malformed)?))
}

/// Terraform multiplies out the whole part of the exponent and rounds at each step, which shows in
/// the last digits: `pow(10, 23)` is not `1e23`.
fn power(base: f64, exponent: f64) -> f64 {
    let nearest = base.powf(exponent);
    if exponent.abs() == 0.5 && nearest.is_normal() {
        return if exponent < 0.0 { base.sqrt().recip() } else { base.sqrt() };
    }
    let mut whole = (exponent.abs() - 0.5).ceil() as u64;
    let fraction = exponent.abs() - whole as f64;
    let mut product = if fraction == 0.0 { 1.0 } else { libm::exp(fraction * libm::log(base)) };
    let mut square = base;
    while whole > 0 {
        product *= if whole % 2 == 1 { square } else { 1.0 };
        square *= square;
        whole /= 2;
    }
    let stepped = if exponent < 0.0 { product.recip() } else { product };
    if stepped.is_normal() && nearest.is_normal() { stepped } else { nearest }
}

fn extreme(call: &Call, beats: fn(&Number, &Number) -> bool) -> Outcome {
    let better = |best, next| if beats(call.number(next), call.number(best)) { next } else { best };
    let best =
        (0..call.args.len()).reduce(better).ok_or_else(|| CallError::bad_values("it needs at least one number"))?;
    Ok(call.args[best].clone())
}

fn parse_integer(call: &Call) -> Outcome {
    /// More digits than the largest number has in base two.
    const MAX_DIGITS: usize = 40_000;
    call.require(0, STRING)?;
    let base = u8::try_from(call.integer(1)?).ok().filter(|base| (2..=62).contains(base));
    let base = base.ok_or_else(|| CallError::bad_value(1, "the base must be from 2 to 62"))?;
    let text = call.string(0).as_str();
    let digit = |byte: u8| match byte {
        b'0'..=b'9' => byte - b'0',
        b'a'..=b'z' => byte - b'a' + 10,
        // Capitals are digits of their own only in bases that need them.
        b'A'..=b'Z' => byte - b'A' + if base > 36 { 36 } else { 10 },
        _ => u8::MAX,
    };
    let digits = text.strip_prefix(['+', '-']).unwrap_or(text);
    if digits.is_empty() || digits.bytes().any(|byte| digit(byte) >= base) {
        return Err(CallError::bad_value(0, "the text is not a whole number in that base"));
    }
    if digits.len() > MAX_DIGITS {
        return Err(NumberError::Limit.into());
    }
    let magnitude = digits.bytes().fold(IBig::ZERO, |sum, byte| sum * base + digit(byte));
    Ok(Value::number(Number::from_integer(if text.starts_with('-') { -magnitude } else { magnitude })?))
}
