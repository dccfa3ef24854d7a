//! `format` and `formatlist`.

use tfeach_syntax::normalized;
use unicode_segmentation::UnicodeSegmentation;

use super::strings::{clusters, text};
use super::{Call, CallError, CallProblem, Function, Outcome, Parameter, Ty, allow_bytes, allow_weight};
use crate::convert::convert;
use crate::{Data, Notation, Number, Type, Unknown, Value, encode};

const FORMAT: Parameter = Parameter::string("format");
const ARGUMENTS: Parameter = Parameter::any("args").or_null().or_unknown().or_dynamic();

/// Terraform garbles a number whose width or precision is past this.
const MAX_NUMBER_WIDTH: usize = 1_000_000;

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("format", &[FORMAT], Ty::String, format).variadic(ARGUMENTS),
    Function::new("formatlist", &[FORMAT], Ty::ListOfStrings, format_list).variadic(ARGUMENTS),
];

fn format(call: &Call) -> Outcome {
    let (pattern, values) = (call.string(0), &call.args[1..]);
    match render(pattern, values)? {
        Some(result) => text(&result),
        None => {
            let before_verbs = pattern.split_once('%').map_or("", |(before, _)| before);
            Ok(call.unknown(Type::String).starting_with(before_verbs).into())
        }
    }
}

fn format_list(call: &Call) -> Outcome {
    let Some(length) = common_length(call)? else { return Ok(call.unknown(Type::list_of_strings()).into()) };
    let (mut items, mut weight) = (Vec::with_capacity(length), 0);
    for index in 0..length {
        let pick = |arg: &Value| arg.as_items().and_then(|items| items.get(index)).unwrap_or(arg).clone();
        let row: Vec<Value> = call.args[1..].iter().map(pick).collect();
        let item = match render(call.string(0), &row)? {
            Some(result) => Value::string(normalized(&result)),
            None => Unknown::from_exact_operands(Type::String, &row).never_null().into(),
        };
        weight += item.weight();
        allow_weight(weight)?;
        items.push(item);
    }
    Ok(Value::list(Type::list_of_strings(), items))
}

/// How many strings `formatlist` makes, if that and the order of every list are known.
fn common_length(call: &Call) -> Result<Option<usize>, CallError> {
    let (mut common, mut is_settled) = (None, true);
    for (position, arg) in call.args.iter().enumerate().skip(1) {
        let is_many = arg.kind().is_list();
        let length = match arg.data() {
            _ if is_many && arg.is_loose() => None,
            Data::List(_) | Data::Set(_) | Data::Tuple(_) => arg.known_length(),
            Data::Unknown(unknown) => match &unknown.ty {
                Type::Tuple(types) if unknown.is_pending() => Some(types.len()),
                ty if is_many || ty.is_dynamic() => None,
                _ => continue,
            },
            _ => continue,
        };
        is_settled &= length.is_some() && arg.is_known();
        if length.is_some_and(|length| *common.get_or_insert(length) != length) {
            return Err(CallError::bad_value(position, "this list and an earlier one differ in length"));
        }
    }
    Ok(is_settled.then_some(common.unwrap_or(1)))
}

/// `None` if the result is unknown.
fn render(pattern: &str, values: &[Value]) -> Result<Option<String>, CallError> {
    if !values.iter().all(Value::is_wholly_known) {
        return Ok(None);
    }
    let (mut out, mut rest) = (String::new(), pattern);
    // Arguments are counted from one, which is also their position in the call.
    let (mut position, mut highest) = (0, 0);
    while let Some((before, after)) = rest.split_once('%') {
        out.push_str(before);
        rest = after;
        if skip(&mut rest, '%') {
            out.push('%');
            continue;
        }
        let verb = Verb::parse(&mut rest)
            .ok_or_else(|| CallError::bad_value(0, "a `%` starts no valid verb; write `%%` for a percent sign"))?;
        position = verb.argument.unwrap_or(position + 1);
        highest = highest.max(position);
        let value = values.get(position - 1);
        let value = value.ok_or_else(|| CallError::bad_value(0, "the format has more verbs than there are values"))?;
        // `%v` shows the type, and a loose value may have another.
        if verb.letter == 'v' && value.has_loose() && value.as_str().is_none() {
            return Ok(None);
        }
        allow_bytes(out.len().saturating_add(verb.width))?;
        out.push_str(&verb.apply(value, position)?);
    }
    if highest < values.len() {
        return Err(CallError::bad_value(highest + 1, "the format has no verb for this value"));
    }
    Ok(Some(out + rest))
}

fn skip(rest: &mut &str, expected: char) -> bool {
    rest.strip_prefix(expected).map(|after| *rest = after).is_some()
}

fn take<'a>(rest: &mut &'a str, wanted: fn(char) -> bool) -> &'a str {
    let (taken, after) = rest.split_at(rest.find(|c| !wanted(c)).unwrap_or(rest.len()));
    *rest = after;
    taken
}

fn take_count(rest: &mut &str) -> usize {
    let digits = take(rest, |c| c.is_ascii_digit());
    if digits.is_empty() { 0 } else { digits.parse().unwrap_or(usize::MAX) }
}

/// `%-8.2[1]f`, say.
struct Verb<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    argument: Option<usize>,
    letter: char,
}

impl<'a> Verb<'a> {
    fn parse(rest: &mut &'a str) -> Option<Verb<'a>> {
        let flags = take(rest, |c| "0#-+ ".contains(c));
        let width = take_count(rest);
        let precision = skip(rest, '.').then(|| take_count(rest));
        let mut argument = None;
        if skip(rest, '[') {
            rest.starts_with(|c| matches!(c, '1'..='9')).then_some(())?;
            argument = Some(take_count(rest));
            skip(rest, ']').then_some(())?;
        }
        let letter = rest.chars().next().filter(|&letter| "vtbdoxXeEfgGsq".contains(letter) && skip(rest, letter))?;
        Some(Verb { flags, width, precision, argument, letter })
    }

    fn has(&self, flag: char) -> bool {
        self.flags.contains(flag)
    }

    fn apply(&self, value: &Value, position: usize) -> Result<String, CallError> {
        let unfit = |wanted: &str| CallError::bad_value(position, format!("`%{}` needs {wanted}", self.letter));
        let as_type = |ty: Type| convert(value, &ty).ok().filter(|converted| !converted.is_null());
        match self.letter {
            'v' => Ok(self.padded(&match (value.as_str(), value.as_number()) {
                (Some(string), _) if !self.has('#') => string.to_string(),
                (_, Some(number)) if !self.has('#') => number.written(Notation::Compact, None),
                _ => encode::json(value)?,
            })),
            _ if value.is_null() => Err(unfit("a value that is not null")),
            't' => Ok(as_type(Type::Bool).and_then(|it| it.as_bool()).ok_or_else(|| unfit("a bool"))?.to_string()),
            's' | 'q' => {
                let string = as_type(Type::String);
                Ok(self.string(string.as_ref().and_then(Value::as_str).ok_or_else(|| unfit("a string"))?))
            }
            _ if self.width.max(self.precision.unwrap_or(0)) > MAX_NUMBER_WIDTH => {
                Err(CallProblem::Limit("numbers written 1000000 characters wide").into())
            }
            _ => {
                let number = as_type(Type::Number);
                let number = number.as_ref().and_then(Value::as_number).ok_or_else(|| unfit("a number"))?;
                self.number(number).ok_or_else(|| unfit("a whole number"))
            }
        }
    }

    fn string(&self, string: &str) -> String {
        let kept = self.precision.filter(|&count| count > 0).map_or(string, |count| clusters(string, count));
        if self.letter == 's' {
            return self.padded(kept);
        }
        let mut quoted = String::new();
        encode::json_string(kept, &mut quoted);
        self.padded(&quoted)
    }

    fn padded(&self, text: &str) -> String {
        let missing = self.width - text.graphemes(true).take(self.width).count();
        let padding = if self.has('0') { "0" } else { " " }.repeat(missing);
        if self.has('-') { text.to_owned() + &padding } else { padding + text }
    }

    fn number(&self, number: &Number) -> Option<String> {
        let (notation, precision) = match self.letter {
            'e' | 'E' => (Notation::Scientific, self.precision.or(Some(6))),
            'f' => (Notation::Plain, self.precision.or(Some(6))),
            'g' | 'G' => (Notation::Compact, self.precision),
            _ => return self.integer(number),
        };
        let written = number.written(notation, precision);
        let digits = written.trim_start_matches(['+', '-']);
        let digits = if self.letter.is_ascii_uppercase() { digits.replace('e', "E") } else { digits.to_owned() };
        let sign = match self.sign(number.has_minus_sign()) {
            "-" => "-",
            _ if number.is_infinite() && self.has(' ') => " ",
            _ if number.is_infinite() => "+",
            sign => sign,
        };
        Some(self.aligned(sign, &digits, self.has('0') && !number.is_infinite()))
    }

    fn integer(&self, number: &Number) -> Option<String> {
        let magnitude = number.to_integer()?.into_parts().1;
        if number.is_zero() && self.precision == Some(0) {
            return Some(String::new());
        }
        let (digits, base) = match self.letter {
            'b' => (format!("{magnitude:b}"), "0b"),
            'o' => (format!("{magnitude:o}"), "0"),
            'x' => (format!("{magnitude:x}"), "0x"),
            'X' => (format!("{magnitude:X}"), "0X"),
            _ => (magnitude.to_string(), ""),
        };
        let lead = [self.sign(*number < Number::ZERO), if self.has('#') { base } else { "" }].concat();
        let digits = "0".repeat(self.precision.unwrap_or(0).saturating_sub(digits.len())) + &digits;
        Some(self.aligned(&lead, &digits, self.has('0') && !self.has('-') && self.precision.is_none()))
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        if is_negative { "-" } else { ["+", " "].into_iter().find(|flag| self.flags.contains(flag)).unwrap_or("") }
    }

    /// Zeros go between the sign and the digits, and spaces outside both.
    fn aligned(&self, lead: &str, digits: &str, with_zeros: bool) -> String {
        let missing = self.width.saturating_sub(lead.len() + digits.len());
        match (with_zeros, self.has('-')) {
            (true, _) => [lead, &"0".repeat(missing), digits].concat(),
            (false, true) => [lead, digits, &" ".repeat(missing)].concat(),
            (false, false) => [&" ".repeat(missing), lead, digits].concat(),
        }
    }
}
