//! `textencodebase64` and `textdecodebase64`. The result is unseen for the rarer character sets.

use rustc_hash::FxHashMap;

use super::encodings::{base64, base64_argument, not_run};
use super::strings::text;
use super::{Call, CallError, Function, Outcome, Parameter, Ty};

const ENCODING: Parameter = Parameter::string("encoding");

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("textdecodebase64", &[Parameter::string("source"), ENCODING], Ty::String, decode),
    Function::new("textencodebase64", &[Parameter::string("string"), ENCODING], Ty::String, encode),
];

/// What the bytes from 0x80 to 0x9F are in Windows-1252.
const WINDOWS_1252: &str = "€\u{fffd}‚ƒ„…†‡ˆ‰Š‹Œ\u{fffd}Ž\u{fffd}\u{fffd}‘’“”•–—˜™š›œ\u{fffd}žŸ";

/// How the other names and aliases that Terraform takes from the IANA registry start.
const OTHER_NAMES: &str = "437 85 86 ansi arabic asmo big5 ccsid cp cs cyrillic ebcdic ecma elot euc extended gb greek \
    hebrew hz ibm iso koi8 l1 l2 l3 l4 l5 l6 l8 latin mac ms pc- shift us windows";

#[derive(Clone, Copy)]
enum Charset {
    Utf8,
    /// With no order given, it is big-endian unless a byte order mark says otherwise.
    Utf16 {
        big_endian: Option<bool>,
    },
    /// The character for each byte, with U+FFFD for none.
    OneByte(fn(u8) -> char),
}

fn charset(call: &Call) -> Result<Option<Charset>, CallError> {
    Ok(Some(match call.string(1).trim().to_lowercase().as_str() {
        "utf-8" => Charset::Utf8,
        "utf-16" => Charset::Utf16 { big_endian: None },
        "utf-16be" => Charset::Utf16 { big_endian: Some(true) },
        "utf-16le" => Charset::Utf16 { big_endian: Some(false) },
        "us-ascii" => Charset::OneByte(|byte| if byte.is_ascii() { byte.into() } else { char::REPLACEMENT_CHARACTER }),
        "iso-8859-1" | "iso_8859-1" | "latin1" => Charset::OneByte(char::from),
        "windows-1252" => Charset::OneByte(|byte| {
            byte.checked_sub(0x80).and_then(|index| WINDOWS_1252.chars().nth(index.into())).unwrap_or(byte.into())
        }),
        other if OTHER_NAMES.split(' ').any(|start| other.starts_with(start)) => return Ok(None),
        _ => return Err(CallError::bad_value(1, "Terraform knows no encoding by this name; one it knows is `UTF-8`")),
    }))
}

fn encode(call: &Call) -> Outcome {
    let string = call.string(0);
    match charset(call)? {
        None => not_run(call),
        Some(Charset::Utf8) => base64(string.as_bytes()),
        Some(Charset::Utf16 { big_endian }) => {
            let mark = big_endian.is_none().then_some(0xfeff);
            let order = if big_endian == Some(false) { u16::to_le_bytes } else { u16::to_be_bytes };
            base64(&mark.into_iter().chain(string.encode_utf16()).flat_map(order).collect::<Vec<u8>>())
        }
        Some(Charset::OneByte(character)) => {
            let mut bytes: FxHashMap<char, u8> = (0..=u8::MAX).map(|it| (character(it), it)).collect();
            bytes.remove(&char::REPLACEMENT_CHARACTER);
            let encoded: Option<Vec<u8>> = string.chars().map(|c| bytes.get(&c).copied()).collect();
            base64(&encoded.ok_or_else(|| CallError::bad_value(0, "the encoding lacks a character of the string"))?)
        }
    }
}

fn decode(call: &Call) -> Outcome {
    let (charset, bytes) = (charset(call)?, base64_argument(call)?);
    let decoded = match charset {
        None => return not_run(call),
        Some(Charset::Utf8) => String::from_utf8(bytes).ok(),
        Some(Charset::Utf16 { big_endian }) => from_utf16(&bytes, big_endian),
        Some(Charset::OneByte(character)) => Some(bytes.into_iter().map(character).collect()),
    };
    let decoded = decoded.filter(|string| !string.contains(char::REPLACEMENT_CHARACTER));
    text(&decoded.ok_or_else(|| CallError::bad_value(0, "the bytes are not text in this encoding"))?)
}

fn from_utf16(bytes: &[u8], big_endian: Option<bool>) -> Option<String> {
    let (big_endian, bytes) = match (big_endian, bytes) {
        (None, [0xfe, 0xff, rest @ ..]) => (true, rest),
        (None, [0xff, 0xfe, rest @ ..]) => (false, rest),
        _ => (big_endian.unwrap_or(true), bytes),
    };
    let (pairs, []) = bytes.as_chunks::<2>() else { return None };
    let unit = if big_endian { u16::from_be_bytes } else { u16::from_le_bytes };
    char::decode_utf16(pairs.iter().copied().map(unit)).map(Result::ok).collect()
}
