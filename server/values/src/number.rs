use std::fmt;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Number(i64);

impl From<i64> for Number {
    fn from(value: i64) -> Number {
        Number(value)
    }
}

impl From<usize> for Number {
    fn from(value: usize) -> Number {
        Number(value as i64)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NumberError {
    Malformed,
    Limit,
}

impl Number {
    /// Reads a literal, or a string as Terraform converts one.
    pub fn parse(text: &str) -> Result<Number, NumberError> {
        text.parse().map(Number).map_err(|_| NumberError::Malformed)
    }

    /// The number, if it is whole and in range.
    pub fn to_i64(&self) -> Option<i64> {
        Some(self.0)
    }

    pub fn to_usize(&self) -> Option<usize> {
        self.to_i64()?.try_into().ok()
    }

    pub fn is_whole(&self) -> bool {
        true
    }
}

/// As Terraform converts a number to a string.
impl fmt::Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(out)
    }
}
