//! Hashes of strings and files, UUIDs, and the functions of cryptography.

use md5::Md5;
use sha1::Sha1;
use sha2::{Digest, Sha256, Sha512};

use super::encodings::{base64, base64_argument, not_run};
use super::files::{PATH, with_bytes};
use super::strings::STRING;
use super::{Call, CallError, Function, Outcome, Parameter, Ty};
use crate::{Reason, Type, Value};

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("base64sha256", &[STRING], Ty::String, |call| in_base64::<Sha256>(call.string(0).as_bytes())),
    Function::new("base64sha512", &[STRING], Ty::String, |call| in_base64::<Sha512>(call.string(0).as_bytes())),
    Function::new("bcrypt", &[STRING], Ty::String, impure).variadic(Parameter::number("cost")).when_unknown(impure),
    Function::new("filebase64sha256", &[PATH], Ty::String, |call| with_bytes(call, in_base64::<Sha256>)),
    Function::new("filebase64sha512", &[PATH], Ty::String, |call| with_bytes(call, in_base64::<Sha512>)),
    Function::new("filemd5", &[PATH], Ty::String, |call| with_bytes(call, in_hex::<Md5>)),
    Function::new("filesha1", &[PATH], Ty::String, |call| with_bytes(call, in_hex::<Sha1>)),
    Function::new("filesha256", &[PATH], Ty::String, |call| with_bytes(call, in_hex::<Sha256>)),
    Function::new("filesha512", &[PATH], Ty::String, |call| with_bytes(call, in_hex::<Sha512>)),
    Function::new("md5", &[STRING], Ty::String, |call| in_hex::<Md5>(call.string(0).as_bytes())),
    Function::new(
        "rsadecrypt",
        &[Parameter::string("ciphertext"), Parameter::string("privatekey")],
        Ty::String,
        decrypt,
    ),
    Function::new("sha1", &[STRING], Ty::String, |call| in_hex::<Sha1>(call.string(0).as_bytes())),
    Function::new("sha256", &[STRING], Ty::String, |call| in_hex::<Sha256>(call.string(0).as_bytes())),
    Function::new("sha512", &[STRING], Ty::String, |call| in_hex::<Sha512>(call.string(0).as_bytes())),
    Function::new("uuid", &[], Ty::String, impure),
    Function::new("uuidv5", &[Parameter::string("namespace"), Parameter::string("name")], Ty::String, named_uuid),
];

/// A string that differs on each call, which Terraform therefore leaves until apply.
pub(super) fn impure(call: &Call) -> Outcome {
    Ok(Value::unknown(Type::String, call.cause(Reason::Impure)))
}

fn in_hex<D: Digest>(bytes: &[u8]) -> Outcome {
    Ok(Value::string(hex(&D::digest(bytes))))
}

fn in_base64<D: Digest>(bytes: &[u8]) -> Outcome {
    base64(&D::digest(bytes))
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().flat_map(|byte| [byte >> 4, byte & 15]).filter_map(|half| char::from_digit(half.into(), 16)).collect()
}

fn decrypt(call: &Call) -> Outcome {
    base64_argument(call)?;
    let is_pem = call.string(1).contains("-----BEGIN ");
    if is_pem { not_run(call) } else { Err(CallError::bad_value(1, "the key is not in PEM form")) }
}

fn named_uuid(call: &Call) -> Outcome {
    let namespace = match call.string(0).as_str() {
        "dns" => Some(0x6ba7b810_9dad_11d1_80b4_00c04fd430c8),
        "url" => Some(0x6ba7b811_9dad_11d1_80b4_00c04fd430c8),
        "oid" => Some(0x6ba7b812_9dad_11d1_80b4_00c04fd430c8),
        "x500" => Some(0x6ba7b814_9dad_11d1_80b4_00c04fd430c8),
        other => parse_uuid(other),
    };
    let namespace = namespace
        .ok_or_else(|| CallError::bad_value(0, "the namespace must be `dns`, `url`, `oid`, `x500` or a UUID"))?;
    let mut bytes =
        Sha1::new().chain_update(namespace.to_be_bytes()).chain_update(call.string(1).as_bytes()).finalize();
    // These bits say that it is version 5 of the standard variant.
    bytes[6] = bytes[6] & 0x0f | 0x50;
    bytes[8] = bytes[8] & 0x3f | 0x80;
    Ok(Value::string([0..4, 4..6, 6..8, 8..10, 10..16].map(|group| hex(&bytes[group])).join("-")))
}

/// With or without hyphens, in braces, or after `urn:uuid:`.
fn parse_uuid(text: &str) -> Option<u128> {
    let bare = match text.len() {
        38 => text.get(1..37)?,
        45 if text.get(..9)?.eq_ignore_ascii_case("urn:uuid:") => &text[9..],
        _ => text,
    };
    let is_grouped = bare.split('-').map(str::len).eq([8, 4, 4, 4, 12]) || text.len() == 32;
    let digits = bare.replace('-', "");
    u128::from_str_radix(&digits, 16).ok().filter(|_| is_grouped && digits.len() == 32 && !digits.starts_with('+'))
}
