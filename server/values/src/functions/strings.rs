//! Functions of strings. Lengths and positions count grapheme clusters.

use rustc_hash::FxHashSet;
use tfeach_syntax::normalized;
use unicode_segmentation::UnicodeSegmentation;

use super::{Call, CallError, CallProblem, Function, Outcome, Parameter, Ty, allow_bytes, allow_weight};
use crate::{Type, Value};

pub(super) const STRING: Parameter = Parameter::string("str");
const SEPARATOR: Parameter = Parameter::string("separator");
const PREFIX: Parameter = Parameter::string("prefix");
const SUFFIX: Parameter = Parameter::string("suffix");

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("chomp", &[STRING], Ty::String, |call| {
        Ok(part(&call.args[0], call.string(0).trim_end_matches(['\r', '\n'])))
    }),
    Function::new("endswith", &[STRING, SUFFIX], Ty::Bool, |call| {
        Ok(Value::bool(call.string(0).ends_with(call.string(1).as_str())))
    }),
    Function::new("indent", &[Parameter::number("spaces"), STRING], Ty::String, indent),
    Function::new("join", &[SEPARATOR], Ty::String, join)
        .variadic(Parameter::new("lists", Ty::ListOfStrings).wholly_known()),
    Function::new("lower", &[STRING], Ty::String, |call| each_character(call, lower)),
    Function::new("split", &[SEPARATOR, STRING], Ty::ListOfStrings, split),
    Function::new("startswith", &[STRING.or_unknown(), PREFIX], Ty::Bool, starts_with),
    Function::new("strcontains", &[STRING, Parameter::string("substr")], Ty::Bool, |call| {
        Ok(Value::bool(call.string(0).contains(call.string(1).as_str())))
    })
    .nullable(),
    Function::new("strrev", &[STRING], Ty::String, |call| {
        text(&call.string(0).graphemes(true).collect::<Vec<_>>().into_iter().rev().collect::<String>())
    }),
    Function::new("substr", &[STRING, Parameter::number("offset"), Parameter::number("length")], Ty::String, substring),
    Function::new("title", &[STRING], Ty::String, title),
    Function::new("trim", &[STRING, Parameter::string("cutset")], Ty::String, |call| {
        let cut: FxHashSet<char> = call.string(1).chars().collect();
        Ok(part(&call.args[0], call.string(0).trim_matches(|c| cut.contains(&c))))
    }),
    Function::new("trimprefix", &[STRING, PREFIX], Ty::String, |call| {
        Ok(part(&call.args[0], call.string(0).strip_prefix(call.string(1).as_str()).unwrap_or(call.string(0))))
    }),
    Function::new("trimspace", &[STRING], Ty::String, |call| Ok(part(&call.args[0], call.string(0).trim()))),
    Function::new("trimsuffix", &[STRING, SUFFIX], Ty::String, |call| {
        Ok(part(&call.args[0], call.string(0).strip_suffix(call.string(1).as_str()).unwrap_or(call.string(0))))
    }),
    Function::new("upper", &[STRING], Ty::String, |call| each_character(call, upper)),
];

/// A string result, which like every string is put in NFC.
pub(super) fn text(result: &str) -> Outcome {
    Ok(Value::string(normalized(result)))
}

/// `slice` is borrowed from `whole`. Keeping its source lets a document that is split from a file point at its lines.
fn part(whole: &Value, slice: &str) -> Value {
    match whole.as_text() {
        Some(text) if slice.len() == text.string.len() => whole.clone(),
        Some(text) => {
            let start = slice.as_ptr().addr() - text.string.as_ptr().addr();
            let end = start + slice.len();
            Value::text(text.slice(start..end)).at(text.source_of(start, end))
        }
        None => Value::string(slice),
    }
}

fn each_character(call: &Call, change: fn(char) -> char) -> Outcome {
    text(&call.string(0).chars().map(change).collect::<String>())
}

/// Terraform changes case one character for one, so `ß` stays as it is.
fn upper(c: char) -> char {
    let shifted = |by| char::from_u32(u32::from(c) + by).unwrap_or(c);
    match (c, c.to_uppercase()) {
        ('\u{1f80}'..='\u{1f87}' | '\u{1f90}'..='\u{1f97}' | '\u{1fa0}'..='\u{1fa7}', _) => shifted(8),
        ('\u{1fb3}' | '\u{1fc3}' | '\u{1ff3}', _) => shifted(9),
        (_, mut changed) if changed.len() == 1 => changed.next().unwrap_or(c),
        _ => c,
    }
}

fn lower(c: char) -> char {
    c.to_lowercase().next().unwrap_or(c)
}

fn title(call: &Call) -> Outcome {
    let capital = |c| match c {
        'Ǆ'..='ǆ' => 'ǅ',
        'Ǉ'..='ǉ' => 'ǈ',
        'Ǌ'..='ǌ' => 'ǋ',
        'Ǳ'..='ǳ' => 'ǲ',
        // Georgian has capitals, and does not start words with them.
        '\u{10d0}'..='\u{10ff}' => c,
        _ => upper(c),
    };
    let separates = |c: char| c.is_whitespace() || c.is_ascii() && !c.is_ascii_alphanumeric() && c != '_';
    let string = call.string(0);
    let pairs = " ".chars().chain(string.chars()).zip(string.chars());
    text(&pairs.map(|(previous, c)| if separates(previous) { capital(c) } else { c }).collect::<String>())
}

fn indent(call: &Call) -> Outcome {
    let spaces = usize::try_from(call.integer(0)?).map_err(|_| CallError::bad_value(0, "the indent is negative"))?;
    allow_bytes(spaces)?;
    replace_all(call.string(1), "\n", &format!("\n{}", " ".repeat(spaces)))
}

pub(super) fn replace_all(string: &str, old: &str, new: &str) -> Outcome {
    if new.len() > old.len() {
        allow_bytes(string.matches(old).count().saturating_mul(new.len() - old.len()).saturating_add(string.len()))?;
    }
    text(&string.replace(old, new))
}

fn join(call: &Call) -> Outcome {
    if call.args.len() < 2 {
        return Err(CallProblem::ArgumentCount { min: 2, max: None }.into());
    }
    let (separator, mut strings) = (call.string(0), Vec::new());
    for position in 1..call.args.len() {
        for item in call.items(position) {
            let string = item.as_str().ok_or_else(|| CallError::bad_value(position, "a null item cannot be joined"))?;
            strings.push(string.as_str());
        }
    }
    allow_bytes(strings.iter().map(|string| string.len() + separator.len()).sum())?;
    text(&strings.join(separator))
}

fn split(call: &Call) -> Outcome {
    let (separator, string) = (call.string(0).as_str(), call.string(1));
    // An empty separator comes between characters, and not at either end.
    let parts = || string.split(separator).filter(|slice| !separator.is_empty() || !slice.is_empty());
    if string.len() >= Value::MAX_WEIGHT {
        allow_weight(parts().count())?;
    }
    Ok(Value::list(Type::list_of_strings(), parts().map(|slice| part(&call.args[1], slice)).collect()))
}

fn starts_with(call: &Call) -> Outcome {
    let wanted = call.string(1).as_str();
    Ok(match call.args[0].as_unknown() {
        Some(unknown) if unknown.prefix.len() < wanted.len() => call.unknown(Type::Bool).into(),
        Some(unknown) => Value::bool(unknown.prefix.starts_with(wanted)),
        None => Value::bool(call.string(0).starts_with(wanted)),
    })
}

fn substring(call: &Call) -> Outcome {
    let (string, offset, length) = (call.string(0), call.integer(1)?, call.integer(2)?);
    let skipped = if offset < 0 { offset + string.graphemes(true).count() as i64 } else { offset };
    let rest = &string[clusters(string, usize::try_from(skipped).unwrap_or(0)).len()..];
    // With an offset from the end, a length of zero takes the rest, as a negative one does.
    let length = usize::try_from(length).ok().filter(|&length| length > 0 || offset >= 0);
    Ok(Value::string(length.map_or(rest, |length| clusters(rest, length))))
}

/// The first `count` grapheme clusters, or as many as there are.
pub(super) fn clusters(string: &str, count: usize) -> &str {
    string.grapheme_indices(true).nth(count).map_or(string, |(end, _)| &string[..end])
}
