//! Dates and times as Terraform reads and writes them. Its parsers differ in how strict they are, and
//! its sums may leave the years 0 to 9999 that date libraries keep to.

use std::fmt;

const NANOS_PER_SECOND: i128 = 1_000_000_000;
const SECONDS_PER_DAY: i64 = 86_400;
const DAYS_PER_400_YEARS: i64 = 146_097;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Timestamp {
    /// Since the year 0 began in UTC.
    pub nanos: i128,
    /// Minutes ahead of UTC.
    pub offset: i64,
}

/// A timestamp as a calendar and a clock in its own zone show it.
pub(crate) struct Civil {
    pub year: i64,
    pub month: i64,
    pub day: i64,
    /// Monday is 0.
    pub weekday: usize,
    pub hour: i64,
    pub minute: i64,
    pub second: i64,
}

#[derive(Clone, Copy, PartialEq)]
enum Grammar {
    Strict,
    /// Also an hour of one digit, a comma before the fraction, and a zone up to 24:60.
    Lenient,
    /// Also any part of one digit, a space in place of `T` and no zone, and a date alone.
    Yaml,
}

impl Timestamp {
    pub fn from_unix(seconds: u64) -> Timestamp {
        let epoch = days_before(1970, 1) * SECONDS_PER_DAY;
        Timestamp { nanos: (i128::from(epoch) + i128::from(seconds)) * NANOS_PER_SECOND, offset: 0 }
    }

    /// RFC 3339, as `formatdate` and `timeadd` read it.
    pub fn parse(text: &str) -> Option<Timestamp> {
        Cursor { rest: text, grammar: Grammar::Strict }.timestamp()
    }

    /// As `timecmp` reads it.
    pub fn parse_leniently(text: &str) -> Option<Timestamp> {
        Cursor { rest: text, grammar: Grammar::Lenient }.timestamp()
    }

    pub fn parse_yaml(text: &str) -> Option<Timestamp> {
        Cursor { rest: text, grammar: Grammar::Yaml }.timestamp()
    }

    pub fn civil(self) -> Civil {
        let seconds = self.nanos.div_euclid(NANOS_PER_SECOND) as i64 + self.offset * 60;
        let (days, clock) = (seconds.div_euclid(SECONDS_PER_DAY), seconds.rem_euclid(SECONDS_PER_DAY));
        let estimate = (days * 400).div_euclid(DAYS_PER_400_YEARS);
        let year = [estimate + 1, estimate].into_iter().find(|&it| days_before(it, 1) <= days).unwrap_or(estimate - 1);
        let month = (1..=12).rfind(|&month| days_before(year, month) <= days).unwrap_or(1);
        let day = days - days_before(year, month) + 1;
        // The year 0 began on a Saturday.
        let weekday = (days + 5).rem_euclid(7) as usize;
        Civil { year, month, day, weekday, hour: clock / 3600, minute: clock / 60 % 60, second: clock % 60 }
    }

    /// The offset as `+0530`, with `separator` between the hours and the minutes.
    pub fn zone(self, separator: &str) -> String {
        let (sign, minutes) = (if self.offset < 0 { '-' } else { '+' }, self.offset.abs());
        format!("{sign}{:02}{separator}{:02}", minutes / 60, minutes % 60)
    }
}

/// RFC 3339, in whole seconds.
impl fmt::Display for Timestamp {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Civil { year, month, day, hour, minute, second, .. } = self.civil();
        let sign = if year < 0 { "-" } else { "" };
        let zone = if self.offset == 0 { "Z".to_owned() } else { self.zone(":") };
        write!(out, "{sign}{:04}-{month:02}-{day:02}T{hour:02}:{minute:02}:{second:02}{zone}", year.abs())
    }
}

/// The days from the start of the year 0 to the start of a month. Month 13 stands for the end of the year.
fn days_before(year: i64, month: i64) -> i64 {
    const BEFORE_MONTH: [i64; 13] = [0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334, 365];
    let last_february = if month > 2 { year } else { year - 1 };
    let leap_days = last_february.div_euclid(4) - last_february.div_euclid(100) + last_february.div_euclid(400) + 1;
    year * 365 + leap_days + BEFORE_MONTH[month as usize - 1]
}

struct Cursor<'a> {
    rest: &'a str,
    grammar: Grammar,
}

impl Cursor<'_> {
    fn timestamp(mut self) -> Option<Timestamp> {
        let is_yaml = self.grammar == Grammar::Yaml;
        let year = self.number(4, 4, 9999)?;
        let month = self.part('-', 12).filter(|&month| month > 0)?;
        let first_day = days_before(year, month);
        let day = self.part('-', days_before(year, month + 1) - first_day).filter(|&day| day > 0)?;
        let (clock, offset) = if is_yaml && self.rest.is_empty() {
            (0, 0)
        } else if is_yaml && self.skip(' ') {
            self.rest = self.rest.trim_start_matches(' ');
            (self.clock()?, 0)
        } else if self.skip('T') || is_yaml && self.skip('t') {
            (self.clock()?, self.zone()?)
        } else {
            return None;
        };
        let midnight = i128::from((first_day + day - 1) * SECONDS_PER_DAY - offset * 60) * NANOS_PER_SECOND;
        self.rest.is_empty().then_some(Timestamp { nanos: midnight + clock, offset })
    }

    /// In nanoseconds.
    fn clock(&mut self) -> Option<i128> {
        let is_strict = self.grammar == Grammar::Strict;
        let hour = self.number(if is_strict { 2 } else { 1 }, 2, 23)?;
        let seconds = hour * 3600 + self.part(':', 59)? * 60 + self.part(':', 59)?;
        let mut nanos = 0;
        if self.skip('.') || !is_strict && self.skip(',') {
            let digits = self.rest.bytes().take_while(u8::is_ascii_digit).count();
            nanos = self.number(1, 9, i64::MAX)? * 10_i64.pow(9_usize.saturating_sub(digits) as u32);
            self.rest = self.rest.trim_start_matches(|c: char| c.is_ascii_digit());
        }
        Some(i128::from(seconds) * NANOS_PER_SECOND + i128::from(nanos))
    }

    fn zone(&mut self) -> Option<i64> {
        if self.skip('Z') {
            return Some(0);
        }
        let sign = if self.skip('-') { -1 } else { self.skip('+').then_some(1)? };
        let slack = i64::from(self.grammar != Grammar::Strict);
        let hours = self.number(2, 2, 23 + slack).filter(|_| self.skip(':'))?;
        Some(sign * (hours * 60 + self.number(2, 2, 59 + slack)?))
    }

    fn skip(&mut self, expected: char) -> bool {
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }

    fn part(&mut self, separator: char, max: i64) -> Option<i64> {
        let fewest_digits = if self.grammar == Grammar::Yaml { 1 } else { 2 };
        if self.skip(separator) { self.number(fewest_digits, 2, max) } else { None }
    }

    fn number(&mut self, fewest_digits: usize, most_digits: usize, max: i64) -> Option<i64> {
        let length = self.rest.bytes().take(most_digits).take_while(u8::is_ascii_digit).count();
        let (digits, rest) = self.rest.split_at(length);
        self.rest = rest;
        digits.parse().ok().filter(|&number| length >= fewest_digits && number <= max)
    }
}
