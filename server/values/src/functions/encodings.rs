//! Functions that encode and decode: JSON, YAML, CSV, Base64 and URLs.

use std::io::Read;

use flate2::read::MultiGzDecoder;
use tfeach_syntax::normalized;

use super::strings::{STRING, text};
use super::{Call, CallError, CallProblem, Function, Outcome, Parameter, Ty, allow_bytes};
use crate::decode::{self, DecodeError, DecodeErrorKind, Decoded};
use crate::encode::{self, Unwritable, from_base64, to_base64};
use crate::{Kind, Reason, Type, Unknown, Value};

const fn anything(name: &'static str) -> Parameter {
    Parameter::any(name).or_null().or_dynamic().wholly_known().exactly_typed()
}

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("base64decode", &[STRING], Ty::String, |call| {
        let not_text = |_| CallError::bad_value(0, "the decoded bytes are not UTF-8 text");
        text(&String::from_utf8(base64_argument(call)?).map_err(not_text)?)
    }),
    Function::new("base64encode", &[STRING], Ty::String, |call| base64(call.string(0).as_bytes())),
    Function::new("base64gunzip", &[STRING], Ty::String, gunzip).opentofu_only(),
    // Another compressor than Go's would give other bytes.
    Function::new("base64gzip", &[STRING], Ty::String, not_run),
    Function::new("csvdecode", &[STRING], Ty::Any, |call| decoded(decode::csv(&call.args[0]))).when_unknown(|call| {
        let rows = call.unknown(Type::Dynamic);
        let row = rows.related(Type::Dynamic).into();
        Ok(rows.of_elements(Kind::Sequence, row).into())
    }),
    Function::new("jsondecode", &[STRING], Ty::Any, |call| decoded(decode::json(&call.args[0])))
        .when_unknown(decode_unknown_json)
        .nullable(),
    Function::new("jsonencode", &[anything("val")], Ty::String, encode_json).when_unknown(encode_unknown_json),
    Function::new("urldecode", &[STRING], Ty::String, url_decode).opentofu_only(),
    Function::new("urlencode", &[STRING], Ty::String, url_encode),
    Function::new("yamldecode", &[Parameter::string("src")], Ty::Any, |call| decoded(decode::yaml(&call.args[0])))
        .nullable(),
    Function::new("yamlencode", &[anything("value")], Ty::String, |call| text(&encode::yaml(&call.args[0])?))
        .nullable(),
];

impl From<Unwritable> for CallError {
    fn from(why: Unwritable) -> CallError {
        match why {
            Unwritable::Unknown => CallError::bad_values("the value is not known"),
            Unwritable::Infinite => CallError::bad_values("JSON has no number for infinity"),
            Unwritable::TooLong => CallProblem::Limit(Value::LIMITS).into(),
        }
    }
}

/// A string that Terraform has while it plans, and tfeach does not work out.
pub(super) fn not_run(call: &Call) -> Outcome {
    Ok(Value::unknown(Type::String, call.cause(Reason::Function)))
}

pub(super) fn base64(bytes: &[u8]) -> Outcome {
    allow_bytes(bytes.len() / 3 * 4)?;
    Ok(Value::string(to_base64(bytes)))
}

/// The bytes that the first argument stands for.
pub(super) fn base64_argument(call: &Call) -> Result<Vec<u8>, CallError> {
    from_base64(call.string(0)).ok_or_else(|| CallError::bad_value(0, "the string is not Base64"))
}

fn gunzip(call: &Call) -> Outcome {
    let (packed, mut bytes) = (base64_argument(call)?, Vec::new());
    let past_the_limit = (Value::MAX_WEIGHT + 1) * Value::BYTES_PER_WEIGHT;
    let read = MultiGzDecoder::new(&*packed).take(past_the_limit as u64).read_to_end(&mut bytes);
    read.map_err(|_| CallError::bad_value(0, "the decoded bytes are not gzip data"))?;
    allow_bytes(bytes.len())?;
    // OpenTofu lets any bytes through, which a string here cannot hold.
    String::from_utf8(bytes).map_or_else(|_| not_run(call), |string| text(&string))
}

fn decoded(outcome: Result<Decoded, DecodeError>) -> Outcome {
    outcome.map(|decoded| decoded.value).map_err(|error| match error.kind {
        DecodeErrorKind::Limit => CallProblem::Limit(Value::LIMITS).at(0),
        _ => CallProblem::Decode(error).at(0),
    })
}

/// Terraform tells the type from how the text starts.
fn decode_unknown_json(call: &Call) -> Outcome {
    let ty = match call.args[0].as_unknown().and_then(|unknown| unknown.prefix.trim_start().chars().next()) {
        None | Some('{' | '[' | 'n') => Type::Dynamic,
        Some('"') => Type::String,
        Some('t' | 'f') => Type::Bool,
        Some('-' | '.' | '0'..='9') => Type::Number,
        Some(_) => return Err(CallError::bad_value(0, "no JSON starts as this string does")),
    };
    Ok(call.unknown(ty).into())
}

fn encode_json(call: &Call) -> Outcome {
    let encoded = || encode::json(&call.args[0]).map(|json| normalized(&json));
    let json = match call.args[0].as_fields() {
        Some(fields) => fields.json.get_or_try_init(|| encoded().map(Box::new))?.clone(),
        None => encoded()?,
    };
    Ok(Value::string(json))
}

fn encode_unknown_json(call: &Call) -> Outcome {
    let value = &call.args[0];
    let prefix = match value.ty().kind() {
        _ if !value.is_not_null() => "",
        Kind::String if !value.is_loose() => "\"",
        Kind::Sequence | Kind::Set => "[",
        Kind::Mapping => "{",
        _ => "",
    };
    Ok(Unknown { prefix: prefix.into(), ..call.unknown(Type::String) }.into())
}

fn url_encode(call: &Call) -> Outcome {
    let mut out = String::new();
    for byte in call.string(0).bytes() {
        match byte {
            b' ' => out.push('+'),
            _ if byte.is_ascii_alphanumeric() || b"-_.~".contains(&byte) => out.push(byte.into()),
            _ => out.push_str(&format!("%{byte:02X}")),
        }
        allow_bytes(out.len())?;
    }
    text(&out)
}

fn url_decode(call: &Call) -> Outcome {
    let (mut bytes, mut rest) = (Vec::new(), call.string(0).bytes());
    while let Some(byte) = rest.next() {
        let mut digit = || char::from(rest.next()?).to_digit(16);
        let decoded = match byte {
            b'%' => digit().zip(digit()).map(|(high, low)| (high * 16 + low) as u8),
            b'+' => Some(b' '),
            _ => Some(byte),
        };
        bytes.push(decoded.ok_or_else(|| CallError::bad_value(0, "a `%` is not followed by two hexadecimal digits"))?);
    }
    // OpenTofu keeps bytes that are not UTF-8 in a string, which ours cannot hold.
    String::from_utf8(bytes).map_or_else(|_| not_run(call), |string| text(&string))
}
