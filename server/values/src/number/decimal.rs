//! Writing numbers in decimal.

use std::fmt;

use dashu_int::UBig;
use dashu_int::ops::BitTest;

use super::{Form, Number};

/// The `%f`, `%e` and `%g` of `format()`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    Plain,
    Scientific,
    Compact,
}

impl Number {
    /// With no `precision`, uses the fewest digits that tell the number from its neighbours.
    pub fn written(&self, notation: Notation, precision: Option<usize>) -> String {
        if self.is_infinite() {
            return if self.has_minus_sign() { "-Inf" } else { "+Inf" }.to_owned();
        }
        let (significand, exponent) = self.magnitude();
        let mut decimal = Decimal::new(&significand, exponent);
        match (precision.map(|digits| digits as isize), notation) {
            (None, _) => decimal.shorten(&significand, exponent, self.bits()),
            (Some(places), Notation::Plain) => decimal.round(decimal.point + places),
            (Some(places), Notation::Scientific) => decimal.round(places + 1),
            (Some(digits), Notation::Compact) => decimal.round(digits.max(1)),
        }
        let text = match notation {
            Notation::Plain => decimal.plain(precision),
            Notation::Scientific => decimal.scientific(precision),
            Notation::Compact => {
                let widest = precision.map_or(6, |digits| digits.max(1) as isize);
                let fits = decimal.digits.is_empty() || (-3..=widest).contains(&decimal.point);
                if fits { decimal.plain(None) } else { decimal.scientific(None) }
            }
        };
        if self.has_minus_sign() { format!("-{text}") } else { text }
    }
}

/// As Terraform converts a number to a string.
impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.0 {
            Form::Small { value, .. } => value.fmt(out),
            _ => out.pad(&self.written(Notation::Plain, None)),
        }
    }
}

/// The number `0.DIGITS` times ten to the power `point`. The last digit is not a zero.
struct Decimal {
    digits: Vec<u8>,
    point: isize,
}

impl Decimal {
    fn new(significand: &UBig, exponent: isize) -> Decimal {
        let shift = exponent.unsigned_abs();
        let scaled = if exponent < 0 { significand * UBig::from(5u8).pow(shift) } else { significand << shift };
        let digits = scaled.to_string().into_bytes();
        let point = if scaled.is_zero() { 0 } else { digits.len() as isize + exponent.min(0) };
        let mut decimal = Decimal { digits, point };
        decimal.round_down(usize::MAX);
        decimal
    }

    fn digit(&self, position: isize) -> u8 {
        usize::try_from(position).ok().and_then(|position| self.digits.get(position)).copied().unwrap_or(b'0')
    }

    fn round_down(&mut self, keep: usize) {
        self.digits.truncate(keep);
        while self.digits.pop_if(|digit| *digit == b'0').is_some() {}
    }

    fn round_up(&mut self, keep: usize) {
        self.digits.truncate(keep);
        while self.digits.pop_if(|digit| *digit == b'9').is_some() {}
        if let Some(last) = self.digits.last_mut() {
            *last += 1;
        } else {
            self.digits.push(b'1');
            self.point += 1;
        }
    }

    /// Rounds half to even.
    fn round(&mut self, keep: isize) {
        let Some(kept) = usize::try_from(keep).ok().filter(|kept| *kept < self.digits.len()) else { return };
        let halfway = self.digits[kept..] == *b"5";
        let up = if halfway { self.digit(keep - 1) % 2 == 1 } else { self.digits[kept] >= b'5' };
        if up { self.round_up(kept) } else { self.round_down(kept) }
    }

    /// Drops the digits that are not needed to stay within half a unit in the last of `bits` places.
    fn shorten(&mut self, significand: &UBig, exponent: isize, bits: u32) {
        if significand.is_zero() {
            return;
        }
        let shift = (bits as usize + 1).saturating_sub(significand.bit_len());
        let halves = significand << shift;
        let [low, high] = [&halves - 1u8, &halves + 1u8].map(|end| Decimal::new(&end, exponent - shift as isize));
        // A tie rounds to the even neighbour, so an even number owns the ends of its interval.
        let owns_ends = !halves.bit(1);
        for keep in 1..=self.digits.len() {
            let [below, digit, above] = [&low, &*self, &high].map(|decimal| decimal.digit(keep as isize - 1));
            let may_fall = below != digit || owns_ends && keep == low.digits.len();
            let may_rise = above != digit && (owns_ends || digit + 1 < above || keep < high.digits.len());
            match (may_fall, may_rise) {
                (true, true) => return self.round(keep as isize),
                (true, false) => return self.round_down(keep),
                (false, true) if keep < self.digits.len() => return self.round_up(keep),
                (false, _) => {}
            }
        }
    }

    fn spelt(&self, point: isize, places: Option<usize>) -> String {
        let places = places.map_or(self.digits.len() as isize - point, |places| places as isize);
        let digit = |position| char::from(self.digit(position));
        let mut text: String = if point > 0 { (0..point).map(digit).collect() } else { "0".to_owned() };
        if places > 0 {
            text.push('.');
            text.extend((point..point + places).map(digit));
        }
        text
    }

    fn plain(&self, places: Option<usize>) -> String {
        self.spelt(if self.digits.is_empty() { 0 } else { self.point }, places)
    }

    fn scientific(&self, places: Option<usize>) -> String {
        let exponent = if self.digits.is_empty() { 0 } else { self.point - 1 };
        format!("{}e{exponent:+03}", self.spelt(1, places))
    }
}
