//! Functions of dates and times.

use super::hashes::impure;
use super::strings::text;
use super::{Call, CallError, Function, Outcome, Parameter, Ty};
use crate::timestamp::Timestamp;
use crate::{Reason, Type, Value};

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
const WEEKDAYS: [&str; 7] = ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("formatdate", &[Parameter::string("format"), Parameter::string("time")], Ty::String, format_date),
    Function::new("plantimestamp", &[], Ty::String, plan_time),
    Function::new("timeadd", &[Parameter::string("timestamp"), Parameter::string("duration")], Ty::String, add)
        .nullable(),
    Function::new(
        "timecmp",
        &[Parameter::string("timestamp_a"), Parameter::string("timestamp_b")],
        Ty::Number,
        compare,
    ),
    Function::new("timestamp", &[], Ty::String, impure),
];

fn plan_time(call: &Call) -> Result<Value, CallError> {
    Ok(match call.environment.plan_time() {
        Some(seconds) => Value::string(Timestamp::from_unix(seconds).to_string()),
        None => Value::unknown(Type::String, call.cause(Reason::Invocation)),
    })
}

fn time_at(call: &Call, position: usize, parse: fn(&str) -> Option<Timestamp>) -> Result<Timestamp, CallError> {
    parse(call.string(position)).ok_or_else(|| {
        CallError::bad_value(position, "the time must be in RFC 3339 form, as `2030-01-31T09:00:00Z` is")
    })
}

fn compare(call: &Call) -> Outcome {
    let nanos = |position| time_at(call, position, Timestamp::parse_leniently).map(|time| time.nanos);
    Ok(Value::number(nanos(0)?.cmp(&nanos(1)?) as i64))
}

fn add(call: &Call) -> Outcome {
    let time = time_at(call, 0, Timestamp::parse)?;
    let wanted = "a duration is numbers with the units h, m, s, ms, us or ns, as in `1h30m`, and at most 292 years";
    let nanos = duration(call.string(1)).ok_or_else(|| CallError::bad_value(1, wanted))?;
    text(&Timestamp { nanos: time.nanos + i128::from(nanos), ..time }.to_string())
}

/// In nanoseconds.
fn duration(text: &str) -> Option<i64> {
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let mut total: i128 = 0;
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let nanos: u64 = match unit {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            _ => return None,
        };
        total = total.checked_add(scaled(number, nanos.into())?)?;
        if after.is_empty() {
            return (if text.starts_with('-') { -total } else { total }).try_into().ok();
        }
        rest = after;
    }
}

/// A decimal number times a unit, rounded down.
fn scaled(number: &str, unit: i128) -> Option<i128> {
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let fraction = &fraction[..fraction.len().min(18)];
    let digits: i128 = [whole, fraction].concat().parse().ok()?;
    Some(digits.checked_mul(unit)? / 10_i128.pow(fraction.len() as u32))
}

fn format_date(call: &Call) -> Outcome {
    let time = time_at(call, 1, Timestamp::parse)?;
    let (mut out, mut chars, mut is_quoted) = (String::new(), call.string(0).chars().peekable(), false);
    while let Some(c) = chars.next() {
        if c == '\'' && chars.next_if_eq(&'\'').is_none() {
            is_quoted = !is_quoted;
        } else if is_quoted || !c.is_ascii_alphabetic() {
            out.push(c);
        } else {
            let count = 1 + std::iter::from_fn(|| chars.next_if_eq(&c)).count();
            let unknown = "some letters stand for no part of a date; put plain text between single quotes";
            out.push_str(&field(time, c, count).ok_or_else(|| CallError::bad_value(0, unknown))?);
        }
    }
    // Terraform lets the quotes stay open if the format ends with an escaped one.
    let ends_escaped = call.string(0).ends_with("''") && out.ends_with('\'');
    if is_quoted && !ends_escaped { Err(CallError::bad_value(0, "a single quote is never closed")) } else { text(&out) }
}

/// What a letter stands for when it is written `count` times.
fn field(time: Timestamp, letter: char, count: usize) -> Option<String> {
    let civil = time.civil();
    let name = |full: &str| if count == 3 { &full[..3] } else { full }.to_owned();
    let number = match (letter, count) {
        ('Y', 2) => civil.year % 100,
        ('Y', 4) => civil.year,
        ('M', 1 | 2) => civil.month,
        ('D', 1 | 2) => civil.day,
        ('h', 1 | 2) => civil.hour,
        ('H', 1 | 2) => (civil.hour + 11) % 12 + 1,
        ('m', 1 | 2) => civil.minute,
        ('s', 1 | 2) => civil.second,
        ('M', 3 | 4) => return Some(name(MONTHS[civil.month as usize - 1])),
        ('E', 3 | 4) => return Some(name(WEEKDAYS[civil.weekday])),
        ('A', 2) => return Some(if civil.hour < 12 { "AM" } else { "PM" }.into()),
        ('a', 2) => return Some(if civil.hour < 12 { "am" } else { "pm" }.into()),
        ('Z', 1) if time.offset == 0 => return Some("Z".into()),
        ('Z', 3) if time.offset == 0 => return Some("UTC".into()),
        ('Z', 1 | 5) => return Some(time.zone(":")),
        ('Z', 3 | 4) => return Some(time.zone("")),
        _ => return None,
    };
    Some(format!("{number:0count$}"))
}
