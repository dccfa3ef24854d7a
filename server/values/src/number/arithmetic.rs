//! Each operation is done exactly, then rounded once. One with no answer, such as `0 / 0`, is `Malformed`.

use std::sync::Arc;

use dashu_int::ops::BitTest;

use super::{Float, Form, LITERAL_BITS, Number, NumberError, exact};

impl Number {
    pub fn plus(&self, other: &Number) -> Result<Number, NumberError> {
        self.sum(other, self.bits().max(other.bits()))
    }

    pub fn minus(&self, other: &Number) -> Result<Number, NumberError> {
        let bits = self.bits().max(other.bits());
        self.quickly(other, bits, i64::checked_sub).map_or_else(|| self.sum(&other.negated(), bits), Ok)
    }

    /// A product takes as many more bits as it needs to be exact, up to those of a literal.
    pub fn times(&self, other: &Number) -> Result<Number, NumberError> {
        let bits = self.bits().max(other.bits());
        if let Some(product) = self.quickly(other, bits, |a, b| a.checked_mul(b).filter(|product| *product != 0)) {
            return Ok(product);
        }
        let product = self.product(other, LITERAL_BITS)?;
        product.with_bits(bits.max(product.magnitude().0.bit_len() as u32))
    }

    pub fn divided_by(&self, other: &Number) -> Result<Number, NumberError> {
        let bits = self.bits().max(other.bits());
        let evenly = |a: i64, b: i64| a.checked_div(b).filter(|_| a != 0 && a % b == 0);
        if let Some(quotient) = self.quickly(other, bits, evenly) {
            return Ok(quotient);
        }
        let negative = self.has_minus_sign() != other.has_minus_sign();
        match (self.is_infinite() || other.is_zero(), self.is_zero() || other.is_infinite()) {
            (true, true) => Err(NumberError::Malformed),
            (true, false) => Ok(Number(Form::Infinite { negative, bits })),
            (false, true) => Ok(Number::zero(negative, bits)),
            (false, false) => {
                let ((numerator, above), (denominator, below)) = (self.magnitude(), other.magnitude());
                Ok(Number::ratio(numerator, &denominator, above - below, bits)?.negated_if(negative))
            }
        }
    }

    /// The remainder has the sign of `self`. Terraform takes `x % 0` to be `x`.
    pub fn remainder(&self, other: &Number) -> Result<Number, NumberError> {
        let bits = self.bits();
        if other.is_zero() {
            return Ok(self.clone());
        }
        if let Some(remainder) = self.quickly(other, bits, i64::checked_rem) {
            return Ok(remainder);
        }
        if self.is_infinite() {
            return Err(NumberError::Malformed);
        }
        let times = Number::rounded(self.divided_by(other)?.finite().trunc(), bits)?;
        self.sum(&other.product(&times, bits)?.negated(), bits)
    }

    pub fn negated(&self) -> Number {
        let bits = self.bits();
        let large = || Form::Large { value: Arc::new(-self.finite()), bits };
        Number(match self.0 {
            Form::Small { value: 0, .. } => Form::NegativeZero { bits },
            Form::NegativeZero { .. } => Form::Small { value: 0, bits },
            Form::Small { value, .. } => value.checked_neg().map_or_else(large, |value| Form::Small { value, bits }),
            Form::Large { .. } => large(),
            Form::Infinite { negative, .. } => Form::Infinite { negative: !negative, bits },
        })
    }

    pub fn abs(&self) -> Number {
        self.clone().negated_if(self.has_minus_sign())
    }

    pub fn floor(&self) -> Number {
        self.made_whole(Float::floor)
    }

    pub fn ceil(&self) -> Number {
        self.made_whole(Float::ceil)
    }

    fn made_whole(&self, round: fn(&Float) -> Float) -> Number {
        if self.is_infinite() {
            return self.clone();
        }
        // Rounding cannot carry a fraction past the limit.
        Number::rounded(exact(round(&self.finite()).to_int().value(), 0), self.bits()).unwrap_or_else(|_| self.clone())
    }

    pub(super) fn negated_if(self, negate: bool) -> Number {
        if negate { self.negated() } else { self }
    }

    fn quickly(&self, other: &Number, bits: u32, operate: impl Fn(i64, i64) -> Option<i64>) -> Option<Number> {
        match (&self.0, &other.0) {
            (Form::Small { value: a, .. }, Form::Small { value: b, .. }) => Number::small(operate(*a, *b)?, bits),
            _ => None,
        }
    }

    fn sum(&self, other: &Number, bits: u32) -> Result<Number, NumberError> {
        if let Some(sum) = self.quickly(other, bits, i64::checked_add) {
            return Ok(sum);
        }
        match (&self.0, &other.0) {
            (Form::Infinite { .. }, Form::Infinite { .. }) if self != other => Err(NumberError::Malformed),
            (Form::Infinite { .. }, _) | (Form::NegativeZero { .. }, Form::NegativeZero { .. }) => self.with_bits(bits),
            (_, Form::Infinite { .. }) => other.with_bits(bits),
            _ => Number::rounded(self.finite() + other.finite(), bits),
        }
    }

    fn product(&self, other: &Number, bits: u32) -> Result<Number, NumberError> {
        let negative = self.has_minus_sign() != other.has_minus_sign();
        match (self.is_infinite() || other.is_infinite(), self.is_zero() || other.is_zero()) {
            (true, true) => Err(NumberError::Malformed),
            (true, false) => Ok(Number(Form::Infinite { negative, bits })),
            (false, true) => Ok(Number::zero(negative, bits)),
            (false, false) => Number::rounded(self.finite() * other.finite(), bits),
        }
    }

    fn with_bits(&self, bits: u32) -> Result<Number, NumberError> {
        match self.0 {
            Form::Infinite { negative, .. } => Ok(Number(Form::Infinite { negative, bits })),
            Form::NegativeZero { .. } => Ok(Number::zero(true, bits)),
            _ => Number::rounded(self.finite(), bits),
        }
    }
}
