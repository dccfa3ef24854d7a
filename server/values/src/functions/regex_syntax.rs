//! Rewrites a regular expression from Go's syntax, which Terraform uses, to that of the `regex` crate.
//!
//! The two look alike and differ in much: Go's `\w` is ASCII, its `{` may stand for itself, and `[a&&b]` is no
//! intersection. So each element is read by Go's rules and written in a form that can mean only one thing.

use tfeach_syntax::Str;

/// Go's limit on a count, and on the product of nested counts.
const MAX_REPEATS: usize = 1000;
const POSIX_CLASSES: &str = "alnum alpha ascii blank cntrl digit graph lower print punct space upper word xdigit";

#[derive(Debug, Default)]
pub(super) struct Translation {
    pub pattern: String,
    /// The name of each capture group. Go allows names that the crate does not, so the pattern has none.
    pub groups: Vec<Option<Str>>,
}

/// What is wrong with a pattern, in words that quote none of it.
pub(super) type Invalid = &'static str;

pub(super) fn translate(pattern: &str) -> Result<Translation, Invalid> {
    let mut reader =
        Reader { rest: pattern, last: Last::Nothing, out: Translation::default(), repeats: 1, open: vec![] };
    while let Some(c) = reader.next() {
        reader.element(c)?;
    }
    if reader.open.is_empty() { Ok(reader.out) } else { Err("a `(` is never closed") }
}

/// What a repetition would apply to.
#[derive(Clone, Copy)]
enum Last {
    Nothing,
    Repetition,
    /// With the largest product of the counts inside it.
    Operand(usize),
}

struct Reader<'a> {
    rest: &'a str,
    out: Translation,
    last: Last,
    /// The largest product of counts so far in the innermost group.
    repeats: usize,
    /// The same for each group around that.
    open: Vec<usize>,
}

impl<'a> Reader<'a> {
    fn next(&mut self) -> Option<char> {
        let c = self.rest.chars().next()?;
        self.rest = &self.rest[c.len_utf8()..];
        Some(c)
    }

    fn skip(&mut self, expected: &str) -> bool {
        self.rest.strip_prefix(expected).map(|rest| self.rest = rest).is_some()
    }

    fn take(&mut self, most: usize, wanted: fn(&u8) -> bool) -> &'a str {
        let (taken, rest) = self.rest.split_at(self.rest.bytes().take(most).take_while(wanted).count());
        self.rest = rest;
        taken
    }

    fn write(&mut self, text: &str, last: Last) {
        self.out.pattern.push_str(text);
        self.last = last;
    }

    fn element(&mut self, c: char) -> Result<(), Invalid> {
        let operand = match c {
            '(' => return self.group(),
            ')' => {
                let inside = self.repeats;
                self.repeats = self.open.pop().ok_or("a `)` closes nothing")?.max(inside);
                self.write(")", Last::Operand(inside));
                return Ok(());
            }
            '|' => {
                self.write("|", Last::Nothing);
                return Ok(());
            }
            '*' | '+' | '?' => return self.repetition(&c.to_string(), 1),
            '{' => match self.counts() {
                Some((min, Some(max))) if min > max => return Err("a repetition's minimum is above its maximum"),
                Some((min, Some(max))) => return self.repetition(&format!("{{{min},{max}}}"), max),
                Some((min, None)) => return self.repetition(&format!("{{{min},}}"), min),
                None => literal(c),
            },
            '\\' if self.skip("Q") => {
                let (quoted, rest) = self.rest.split_once("\\E").unwrap_or((self.rest, ""));
                self.rest = rest;
                quoted.chars().for_each(|c| self.write(&literal(c), Last::Operand(1)));
                return Ok(());
            }
            '\\' => self.escape()?,
            '[' => self.class()?,
            '.' | '^' | '$' => c.to_string(),
            _ => literal(c),
        };
        self.write(&operand, Last::Operand(1));
        Ok(())
    }

    /// The rest of `{2}`, `{2,}` or `{2,5}`. After anything else the brace stands for itself.
    fn counts(&mut self) -> Option<(usize, Option<usize>)> {
        let count = |digits: &str| {
            let is_plain = digits == "0" || digits.starts_with(|c| matches!(c, '1'..='9'));
            is_plain.then(|| digits.parse().unwrap_or(usize::MAX))
        };
        let start = self.rest;
        let min = self.take(usize::MAX, u8::is_ascii_digit);
        let max = if self.skip(",") { self.take(usize::MAX, u8::is_ascii_digit) } else { min };
        match (count(min), count(max), self.skip("}")) {
            (Some(min), bound, true) if bound.is_some() || max.is_empty() => Some((min, bound)),
            _ => {
                self.rest = start;
                None
            }
        }
    }

    fn repetition(&mut self, operator: &str, count: usize) -> Result<(), Invalid> {
        let repeats = match self.last {
            Last::Nothing => return Err("a `*`, `+`, `?` or count has nothing before it to repeat"),
            Last::Repetition => return Err("one repetition directly follows another"),
            Last::Operand(inside) => inside.saturating_mul(count),
        };
        if repeats > MAX_REPEATS {
            return Err("it repeats something more than 1000 times");
        }
        self.repeats = self.repeats.max(repeats);
        let lazy = if self.skip("?") { "?" } else { "" };
        self.write(&[operator, lazy].concat(), Last::Repetition);
        Ok(())
    }

    fn group(&mut self) -> Result<(), Invalid> {
        if ["?=", "?!", "?<=", "?<!"].iter().any(|opening| self.rest.starts_with(opening)) {
            return Err("Terraform has no lookahead or lookbehind");
        }
        let name = if self.skip("?P<") || self.skip("?<") {
            let name = self.take(usize::MAX, |&byte| byte.is_ascii_alphanumeric() || byte == b'_');
            if name.is_empty() || !self.skip(">") {
                return Err("a group's name must be letters, digits and underscores");
            }
            Some(name.into())
        } else if self.skip("?") {
            return self.flags();
        } else {
            None
        };
        self.out.groups.push(name);
        self.begin("(");
        Ok(())
    }

    fn begin(&mut self, opening: &str) {
        self.open.push(std::mem::replace(&mut self.repeats, 1));
        self.write(opening, Last::Nothing);
    }

    /// The rest of `(?i)` or `(?s-i:`.
    fn flags(&mut self) -> Result<(), Invalid> {
        let is_flag = |byte: &u8| b"imsU".contains(byte);
        let set = self.take(usize::MAX, is_flag);
        let cleared = self.skip("-").then(|| self.take(usize::MAX, is_flag));
        let end = self.next().filter(|&end| matches!(end, ':' | ')') && cleared != Some(""));
        let end = end.ok_or("a `(?` is followed by no flags that Terraform knows")?;
        let cleared = cleared.unwrap_or_default();
        let mut flags: String = "imsU".chars().filter(|&flag| set.contains(flag) && !cleared.contains(flag)).collect();
        flags.extend((!cleared.is_empty()).then_some('-'));
        flags.extend("imsU".chars().filter(|&flag| cleared.contains(flag)));
        if end == ':' {
            self.begin(&format!("(?{flags}:"));
        } else {
            let last = if matches!(self.last, Last::Repetition) { Last::Operand(1) } else { self.last };
            self.write(&if flags.is_empty() { flags } else { format!("(?{flags})") }, last);
        }
        Ok(())
    }

    fn escape(&mut self) -> Result<String, Invalid> {
        let anchors = [("A", r"\A"), ("z", r"\z"), ("b", r"(?-u:\b)"), ("B", r"(?-u:\B)")];
        if let Some((_, anchor)) = anchors.into_iter().find(|(letter, _)| self.skip(letter)) {
            return Ok(anchor.to_owned());
        }
        self.escaped_class()?.map_or_else(|| self.escaped_character().map(code_point), Ok)
    }

    /// What follows the backslash of `\d` or `\p{Greek}`.
    fn escaped_class(&mut self) -> Result<Option<String>, Invalid> {
        let Some(letter) = self.rest.chars().next().filter(|&c| "dDsSwWpP".contains(c)) else { return Ok(None) };
        self.next();
        let mut is_negated = letter.is_ascii_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9".to_owned(),
            's' => r"\t\n\f\r ".to_owned(),
            'w' => "0-9A-Za-z_".to_owned(),
            _ => {
                let is_braced = self.skip("{");
                is_negated ^= is_braced && self.skip("^");
                let most = if is_braced { usize::MAX } else { 1 };
                let name = self.take(most, |byte| byte.is_ascii_alphabetic() || b"_- ".contains(byte));
                if name.is_empty() || is_braced && !self.skip("}") {
                    return Err("a `\\p` names no Unicode class");
                }
                format!(r"\p{{{name}}}")
            }
        };
        Ok(Some(format!("[{}{members}]", if is_negated { "^" } else { "" })))
    }

    fn escaped_character(&mut self) -> Result<u32, Invalid> {
        const UNKNOWN: Invalid = "it has an escape that Terraform does not know";
        let octal = self.take(3, |byte| matches!(byte, b'0'..=b'7'));
        if octal.len() == 1 && octal != "0" {
            return Err("Terraform has no backreferences");
        }
        if let Ok(code) = u32::from_str_radix(octal, 8) {
            return Ok(code);
        }
        let c = match self.next().ok_or("it ends with a backslash")? {
            'x' => return self.hexadecimal().ok_or(UNKNOWN),
            'a' => '\u{7}',
            'f' => '\u{c}',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\u{b}',
            c if c.is_ascii() && !c.is_ascii_alphanumeric() => c,
            _ => return Err(UNKNOWN),
        };
        Ok(c.into())
    }

    fn hexadecimal(&mut self) -> Option<u32> {
        let is_braced = self.skip("{");
        let digits = self.take(if is_braced { usize::MAX } else { 2 }, u8::is_ascii_hexdigit);
        let is_complete = if is_braced { self.skip("}") } else { digits.len() == 2 };
        u32::from_str_radix(digits, 16).ok().filter(|&code| is_complete && code <= char::MAX.into())
    }

    fn class(&mut self) -> Result<String, Invalid> {
        let mut class = if self.skip("^") { "[^" } else { "[" }.to_owned();
        // A `]` that comes first is a member.
        loop {
            class.push_str(&self.class_member()?);
            if self.skip("]") {
                return Ok(class + "]");
            }
        }
    }

    fn class_member(&mut self) -> Result<String, Invalid> {
        let start = self.rest;
        if self.skip("[:") {
            let negation = if self.skip("^") { "^" } else { "" };
            let name = self.take(usize::MAX, u8::is_ascii_alphabetic);
            if self.skip(":]") {
                let is_known = POSIX_CLASSES.split(' ').any(|known| known == name);
                return is_known.then(|| format!("[:{negation}{name}:]")).ok_or("a `[:name:]` class is misspelt");
            }
        } else if self.skip("\\")
            && let Some(class) = self.escaped_class()?
        {
            return Ok(class);
        }
        self.rest = start;
        let low = self.class_character()?;
        let high = if !self.rest.starts_with("-]") && self.skip("-") { self.class_character()? } else { low };
        if high < low {
            Err("a range in `[…]` runs backwards")
        } else {
            Ok(code_point(low) + "-" + &code_point(high))
        }
    }

    fn class_character(&mut self) -> Result<u32, Invalid> {
        match self.next().ok_or("a `[` is never closed")? {
            '\\' => self.escaped_character(),
            c => Ok(c.into()),
        }
    }
}

/// Matches just this character, in either syntax and inside or outside a class.
pub(super) fn literal(c: char) -> String {
    code_point(c.into())
}

fn code_point(code: u32) -> String {
    char::from_u32(code).filter(char::is_ascii_alphanumeric).map_or_else(|| format!(r"\x{{{code:x}}}"), String::from)
}
