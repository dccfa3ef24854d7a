//! JSON, YAML and Base64, written byte for byte as Terraform writes them.

mod json;
mod yaml;

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use crate::Value;
pub(crate) use json::{json, json_string};
pub(crate) use yaml::{is_yaml_break, yaml};

/// The longest string within [`Value::MAX_WEIGHT`].
const MAX_BYTES: usize = Value::MAX_WEIGHT * Value::BYTES_PER_WEIGHT;

/// Why a value cannot be written.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Unwritable {
    Unknown,
    Infinite,
    TooLong,
}

fn check_length(written: &str) -> Result<(), Unwritable> {
    if written.len() > MAX_BYTES { Err(Unwritable::TooLong) } else { Ok(()) }
}

/// Terraform does not mind what the unused bits of the last symbol hold.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

pub(crate) fn to_base64(bytes: &[u8]) -> String {
    BASE64.encode(bytes)
}

/// Line breaks may come anywhere.
pub(crate) fn from_base64(text: &str) -> Option<Vec<u8>> {
    BASE64.decode(text.replace(['\r', '\n'], "")).ok()
}
