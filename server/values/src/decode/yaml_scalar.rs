//! What a YAML scalar means to Terraform: the bools of YAML 1.1, the numbers of 1.2, and dates as strings.

use libyaml_safer::ScalarStyle;

use super::{Stop, number};
use crate::encode::from_base64;
use crate::timestamp::Timestamp;
use crate::{Type, Value};
use tfeach_syntax::normalized;

/// How the tags that are written with `!!` start.
pub(super) const CORE_TAGS: &str = "tag:yaml.org,2002:";

pub(super) struct Scalar<'a> {
    pub text: &'a str,
    pub tag: Option<&'a str>,
    pub style: ScalarStyle,
    pub offset: usize,
}

impl Scalar<'_> {
    pub fn resolve(&self) -> Result<Value, Stop> {
        let tag = match self.tag.map(|tag| tag.strip_prefix(CORE_TAGS)) {
            None => None,
            Some(Some("str")) => return Ok(self.string()),
            Some(Some("binary")) => return self.or_mistagged(from_base64(self.text).map(|_| self.string())),
            Some(known @ Some("bool" | "int" | "float" | "null" | "timestamp")) => known,
            Some(_) => return Err(Stop::syntax(self.offset, "Terraform does not know this YAML tag")),
        };
        // What the text looks like counts for more than its tag: `!!int yes` is true.
        match (self.by_appearance(tag)?, tag) {
            // A block scalar is read like a plain one and then made a string, so `|-` over `yes` is "true".
            (Some(value), None) if self.style != ScalarStyle::Plain => Ok(as_string(&value)),
            (Some(value), _) => Ok(value),
            (None, None) => Ok(self.string()),
            (None, Some("null")) => Ok(Value::null(Type::Dynamic)),
            (None, Some("int" | "float")) => self.or_mistagged(self.any_number()?),
            (None, Some(_)) => self.or_mistagged(None),
        }
    }

    fn string(&self) -> Value {
        Value::string(normalized(self.text))
    }

    fn or_mistagged(&self, value: Option<Value>) -> Result<Value, Stop> {
        value.ok_or_else(|| Stop::syntax(self.offset, "this value is not what its tag says"))
    }

    fn by_appearance(&self, tag: Option<&str>) -> Result<Option<Value>, Stop> {
        let text = self.text;
        if matches!(self.style, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted) {
            let could_be_other = text.chars().next().is_none_or(|first| "+-.0123456789~yYnNtTfFoO".contains(first));
            return Ok(could_be_other.then(|| self.string()));
        }
        Ok(Some(match text {
            "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Value::bool(true),
            "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => Value::bool(false),
            "" | "~" | "null" | "Null" | "NULL" => Value::null(Type::Dynamic),
            ".inf" | ".Inf" | ".INF" | "+.inf" | "+.Inf" | "+.INF" => return number("Inf", self.offset),
            "-.inf" | "-.Inf" | "-.INF" => return number("-Inf", self.offset),
            ".nan" | ".NaN" | ".NAN" if tag.is_none() => {
                return Err(Stop::syntax(self.offset, "Terraform has no number for NaN"));
            }
            _ if text.starts_with('.') => return number(text, self.offset),
            _ if is_decimal(text) || is_octal_or_hex(text) => {
                self.any_number()?.ok_or_else(|| Stop::syntax(self.offset, "this number is out of range"))?
            }
            _ => {
                let date = matches!(tag, None | Some("timestamp")).then(|| Timestamp::parse_yaml(text)).flatten();
                return Ok(date.map(|date| Value::string(date.to_string())));
            }
        }))
    }

    /// A decimal number of any size, or a whole one of 64 bits in another base.
    fn any_number(&self) -> Result<Option<Value>, Stop> {
        let text = self.text.replace('_', "");
        let (sign, unsigned) = text.split_at(usize::from(text.starts_with(['+', '-'])));
        let radix = match unsigned.get(..2) {
            Some("0x" | "0X") => 16,
            Some("0o" | "0O") => 8,
            Some("0b" | "0B") => 2,
            _ => return number(&text, self.offset),
        };
        u64::from_str_radix(&unsigned[2..], radix).map_or(Ok(None), |it| number(&format!("{sign}{it}"), self.offset))
    }
}

/// A resolved scalar as Terraform converts it to a string. Null stays null.
pub(super) fn as_string(value: &Value) -> Value {
    crate::convert::convert(value, &Type::String).unwrap_or_else(|_| Value::null(Type::String))
}

fn is_decimal(text: &str) -> bool {
    // Rust's floats have the same grammar, apart from the words for infinity and NaN.
    text.ends_with(|last: char| last.is_ascii_digit() || last == '.') && text.parse::<f64>().is_ok()
}

fn is_octal_or_hex(text: &str) -> bool {
    [("0o", 8), ("0x", 16)].into_iter().any(|(prefix, radix)| {
        text.strip_prefix(prefix).is_some_and(|digits| !digits.is_empty() && digits.chars().all(|c| c.is_digit(radix)))
    })
}
