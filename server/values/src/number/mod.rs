//! Terraform's numbers: binary floating point in which each value has a precision of its own.
//!
//! A literal has 512 bits, a count such as `length()` 64, and the result of `pow()` 53. An operation
//! rounds to the larger precision of its operands, so `length(a) / length(b)` has fewer digits than `1 / 3`.

mod arithmetic;
mod decimal;
mod parse;

use std::cmp::Ordering;
use std::sync::Arc;

use dashu_float::round::mode::HalfEven;
use dashu_float::{Context, FBig, Repr};
use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};

pub use decimal::Notation;

const LITERAL_BITS: u32 = 512;
const INTEGER_BITS: u32 = 64;
const DOUBLE_BITS: u32 = 53;
/// Numbers further from one than two to this power (about 1e9864) are refused.
const MAX_MAGNITUDE: isize = 1 << 15;

type Float = FBig<HalfEven, 2>;

/// `==` and `<` compare exact values. Terraform's own `==` is [`Number::equals`].
#[derive(Clone, Debug)]
pub struct Number(Form);

#[derive(Clone, Debug)]
enum Form {
    /// A whole number that needs no more than `bits` bits.
    Small {
        value: i64,
        bits: u32,
    },
    /// Any other finite number but zero. Its own precision is unlimited, which makes sums and products exact.
    Large {
        value: Arc<Float>,
        bits: u32,
    },
    NegativeZero {
        bits: u32,
    },
    Infinite {
        negative: bool,
        bits: u32,
    },
}

const _: () = assert!(size_of::<Number>() <= 16);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberError {
    /// The text, or the result of the operation, is not a number.
    Malformed,
    Limit,
}

impl From<i64> for Number {
    fn from(value: i64) -> Number {
        Number(Form::Small { value, bits: INTEGER_BITS })
    }
}

impl From<usize> for Number {
    fn from(value: usize) -> Number {
        Number::from(i64::try_from(value).unwrap_or(i64::MAX))
    }
}

/// Construction.
impl Number {
    /// The limits on a number, as messages name them.
    pub const LIMITS: &str = "numbers of 20000 digits, or beyond 2 to the power of ±32768";
    pub const ZERO: Number = Number(Form::Small { value: 0, bits: INTEGER_BITS });

    pub fn infinity(negative: bool) -> Number {
        Number(Form::Infinite { negative, bits: DOUBLE_BITS })
    }

    /// A whole number with the precision that it would have as a literal.
    pub fn literal(value: i64) -> Number {
        Number(Form::Small { value, bits: LITERAL_BITS })
    }

    /// A whole number of any size, exactly.
    pub fn from_integer(value: IBig) -> Result<Number, NumberError> {
        let bits = u32::try_from(value.bit_len()).map_err(|_| NumberError::Limit)?;
        Number::rounded(exact(value, 0), bits.max(INTEGER_BITS))
    }

    /// `None` for NaN.
    pub fn from_f64(value: f64) -> Option<Number> {
        if value.is_infinite() {
            return Some(Number::infinity(value < 0.0));
        }
        if value == 0.0 {
            return Some(Number::zero(value.is_sign_negative(), DOUBLE_BITS));
        }
        Number::rounded(Float::try_from(value).ok()?, DOUBLE_BITS).ok()
    }

    fn zero(negative: bool, bits: u32) -> Number {
        Number(if negative { Form::NegativeZero { bits } } else { Form::Small { value: 0, bits } })
    }

    fn small(value: i64, bits: u32) -> Option<Number> {
        (bits >= INTEGER_BITS || value.unsigned_abs() >> bits == 0).then_some(Number(Form::Small { value, bits }))
    }

    fn rounded(value: Float, bits: u32) -> Result<Number, NumberError> {
        let (significand, exponent) = value.into_repr().into_parts();
        let rounded = Float::from_parts(significand, exponent).with_precision(bits as usize).value();
        let (significand, exponent) = rounded.into_repr().into_parts();
        if significand.is_zero() {
            return Ok(Number::zero(false, bits));
        }
        let magnitude = significand.bit_len() as isize + exponent;
        if magnitude.abs() > MAX_MAGNITUDE {
            return Err(NumberError::Limit);
        }
        let value = exact(significand, exponent);
        let small = whole_i64(&value).and_then(|whole| Number::small(whole, bits));
        Ok(small.unwrap_or_else(|| Number(Form::Large { value: Arc::new(value), bits })))
    }

    /// The quotient of two integers, times a power of two, rounded once.
    fn ratio(numerator: UBig, denominator: &UBig, exponent: isize, bits: u32) -> Result<Number, NumberError> {
        let shift = (bits as usize + 2 + denominator.bit_len()).saturating_sub(numerator.bit_len());
        let scaled = numerator << shift;
        // One more bit says whether anything was left over, which is all that rounding needs to know.
        let inexact = !(&scaled % denominator).is_zero();
        let quotient = ((scaled / denominator) << 1) + UBig::from(inexact);
        Number::rounded(exact(quotient.into(), exponent - shift as isize - 1), bits)
    }
}

fn exact(significand: IBig, exponent: isize) -> Float {
    Float::from_repr(Repr::new(significand, exponent), Context::new(0))
}

fn whole_i64(value: &Float) -> Option<i64> {
    let shift = usize::try_from(value.repr().exponent()).ok().filter(|shift| *shift < 64)?;
    i64::try_from(value.repr().significand() << shift).ok()
}

/// Inspection.
impl Number {
    /// How far the size is from one, in powers of two, beyond the precision of a literal. Arithmetic on such a
    /// number and writing it out take that much longer.
    pub(crate) fn excess_bits(&self) -> usize {
        let Form::Large { value, .. } = &self.0 else { return 0 };
        let magnitude = value.repr().significand().bit_len() as isize + value.repr().exponent();
        magnitude.unsigned_abs().saturating_sub(LITERAL_BITS as usize)
    }

    /// The number, if it is whole and in range.
    pub fn to_i64(&self) -> Option<i64> {
        match &self.0 {
            Form::Small { value, .. } => Some(*value),
            Form::Large { value, .. } => whole_i64(value),
            Form::NegativeZero { .. } => Some(0),
            Form::Infinite { .. } => None,
        }
    }

    pub fn to_usize(&self) -> Option<usize> {
        self.to_i64()?.try_into().ok()
    }

    /// The number, if it is whole.
    pub fn to_integer(&self) -> Option<IBig> {
        self.is_whole().then(|| self.finite().to_int().value())
    }

    /// The nearest double, which is infinite for a number past its range.
    pub fn to_f64(&self) -> f64 {
        match &self.0 {
            Form::Small { value, .. } => *value as f64,
            Form::Large { value, .. } => value.to_f64().value(),
            Form::NegativeZero { .. } => -0.0,
            Form::Infinite { negative: true, .. } => f64::NEG_INFINITY,
            Form::Infinite { negative: false, .. } => f64::INFINITY,
        }
    }

    pub fn is_whole(&self) -> bool {
        match &self.0 {
            Form::Large { value, .. } => value.repr().exponent() >= 0,
            _ => !self.is_infinite(),
        }
    }

    pub fn is_zero(&self) -> bool {
        matches!(self.0, Form::Small { value: 0, .. } | Form::NegativeZero { .. })
    }

    pub fn is_infinite(&self) -> bool {
        matches!(self.0, Form::Infinite { .. })
    }

    /// Whether the number is written with a minus sign, as `-0` is.
    pub fn has_minus_sign(&self) -> bool {
        match &self.0 {
            Form::Small { value, .. } => *value < 0,
            Form::Large { value, .. } => *value.repr().significand() < IBig::ZERO,
            Form::NegativeZero { .. } => true,
            Form::Infinite { negative, .. } => *negative,
        }
    }

    /// Terraform's `==`, for which two fractions are equal when they are written alike.
    pub fn equals(&self, other: &Number) -> bool {
        if self.bits() == other.bits() || self.is_whole() || other.is_whole() {
            self == other
        } else {
            self.to_string() == other.to_string()
        }
    }

    pub(crate) fn bits(&self) -> u32 {
        let (Form::Small { bits, .. }
        | Form::Large { bits, .. }
        | Form::NegativeZero { bits }
        | Form::Infinite { bits, .. }) = self.0;
        bits
    }

    /// The exact value. Callers deal with infinities first.
    fn finite(&self) -> Float {
        match &self.0 {
            Form::Small { value, .. } => exact((*value).into(), 0),
            Form::Large { value, .. } => Float::clone(value),
            Form::NegativeZero { .. } | Form::Infinite { .. } => exact(IBig::ZERO, 0),
        }
    }

    /// The absolute value as an integer and a power of two.
    fn magnitude(&self) -> (UBig, isize) {
        let (significand, exponent) = self.finite().into_repr().into_parts();
        (significand.into_parts().1, exponent)
    }
}

impl Ord for Number {
    fn cmp(&self, other: &Number) -> Ordering {
        let beyond = |number: &Number| match number.0 {
            Form::Infinite { negative: true, .. } => -1,
            Form::Infinite { negative: false, .. } => 1,
            _ => 0,
        };
        match (&self.0, &other.0) {
            (Form::Small { value: a, .. }, Form::Small { value: b, .. }) => a.cmp(b),
            _ => beyond(self).cmp(&beyond(other)).then_with(|| self.finite().cmp(&other.finite())),
        }
    }
}

impl PartialOrd for Number {
    fn partial_cmp(&self, other: &Number) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Number {
    fn eq(&self, other: &Number) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Number {}
