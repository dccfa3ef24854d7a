use dashu_int::UBig;

use super::{Form, LITERAL_BITS, MAX_MAGNITUDE, Number, NumberError};

/// More digits than the largest number has.
const MAX_DIGITS: usize = 20_000;

impl Number {
    /// Reads a literal, or a string as Terraform converts one: `+1`, `.5`, `5.`, `1p3` and `Inf` are numbers too.
    pub fn parse(text: &str) -> Result<Number, NumberError> {
        let negative = text.starts_with('-');
        let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
        let magnitude = match unsigned {
            "Inf" | "inf" => Number(Form::Infinite { negative: false, bits: LITERAL_BITS }),
            _ if unsigned.starts_with(['+', '-']) => return Err(NumberError::Malformed),
            _ => unsigned.parse().map(Number::literal).or_else(|_| parse_unsigned(unsigned))?,
        };
        Ok(magnitude.negated_if(negative))
    }
}

fn parse_unsigned(text: &str) -> Result<Number, NumberError> {
    let (mantissa, exponent) = text.split_once(['e', 'E', 'p', 'P']).unwrap_or((text, "0"));
    let exponent: i64 = exponent.parse().map_err(|_| NumberError::Malformed)?;
    let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
    let digits = [whole, fraction].concat();
    if digits.is_empty() || !digits.bytes().all(|byte| byte.is_ascii_digit()) {
        return Err(NumberError::Malformed);
    }
    if digits.bytes().all(|byte| byte == b'0') {
        return Ok(Number::literal(0));
    }
    if digits.len() > MAX_DIGITS || exponent.unsigned_abs() > MAX_MAGNITUDE as u64 {
        return Err(NumberError::Limit);
    }
    let digits: UBig = digits.parse().map_err(|_| NumberError::Malformed)?;
    let twos = exponent as isize - fraction.len() as isize;
    let fives = if text.contains(['p', 'P']) { -(fraction.len() as isize) } else { twos };
    let power = UBig::from(5u8).pow(fives.unsigned_abs());
    let (numerator, denominator) = if fives < 0 { (digits, power) } else { (digits * power, UBig::ONE) };
    Number::ratio(numerator, &denominator, twos, LITERAL_BITS)
}
