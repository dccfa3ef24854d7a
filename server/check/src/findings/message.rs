//! Messages as segments. A value stays a value until it is shown, so the wording of a rule cannot give a secret away.

use std::borrow::Cow;
use std::fmt;

use crate::prelude::*;

/// Write one with [`message!`](crate::message!).
#[derive(Clone, Default)]
pub struct Message {
    pub(crate) segments: Vec<Segment>,
}

#[derive(Clone)]
pub(crate) enum Segment {
    /// Words. Those that were put together while running, as by a decoder, may quote the user's text.
    Text(Cow<'static, str>),
    /// A name or some code, which stands between backticks.
    Code(Str),
    /// A key or a path, which is shown whole and in quotes.
    Quoted(Str),
    /// Shown in short.
    Value(Value),
}

/// What can stand in a message outside backticks.
pub trait Fragment {
    fn add_to(&self, message: &mut Message);
}

impl Message {
    pub fn text(mut self, text: &'static str) -> Message {
        if !text.is_empty() {
            self.segments.push(Segment::Text(text.into()));
        }
        self
    }

    pub fn code(mut self, code: &impl ToString) -> Message {
        self.segments.push(Segment::Code(code.to_string().into()));
        self
    }

    pub fn then(mut self, fragment: &impl Fragment) -> Message {
        fragment.add_to(&mut self);
        self
    }

    pub fn quoted(text: &str) -> Message {
        Message { segments: vec![Segment::Quoted(text.into())] }
    }

    pub fn value(value: &Value) -> Message {
        Message { segments: vec![Segment::Value(value.clone())] }
    }

    /// The messages with a separator between them.
    pub fn joined(parts: impl IntoIterator<Item = Message>, separator: &'static str) -> Message {
        parts.into_iter().reduce(|all, next| all.text(separator).then(&next)).unwrap_or_default()
    }

    pub fn first_line(&self) -> Message {
        let is_line_end = |segment: &Segment| matches!(segment, Segment::Text(text) if text.starts_with('\n'));
        Message { segments: self.segments.iter().take_while(|it| !is_line_end(it)).cloned().collect() }
    }

    /// Whether two messages differ in nothing but their code and values.
    pub fn is_worded_like(&self, other: &Message) -> bool {
        self.words().eq(other.words())
    }

    /// Whether any part of its values was written in one of these files.
    pub(crate) fn quotes_any_of(&self, files: &[FileId]) -> bool {
        fn is_from(value: &Value, files: &[FileId]) -> bool {
            let pieces = value.as_text().into_iter().flat_map(|text| &text.pieces).map(|piece| piece.source);
            let mut places = pieces.chain([value.origin()]);
            places.any(|it| files.contains(&it.file)) || value.parts().any(|part| is_from(part, files))
        }
        self.segments.iter().any(|segment| matches!(segment, Segment::Value(value) if is_from(value, files)))
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.segments.iter().filter_map(|segment| if let Segment::Text(text) = segment { Some(&**text) } else { None })
    }
}

impl fmt::Display for Message {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.segments.iter().try_for_each(|segment| match segment {
            Segment::Text(text) => out.write_str(text),
            Segment::Code(code) => out.write_str(code),
            Segment::Quoted(text) => out.write_str(&show::quoted(text)),
            Segment::Value(value) => out.write_str(&show::brief(value)),
        })
    }
}

impl PartialEq for Message {
    fn eq(&self, other: &Message) -> bool {
        self.to_string() == other.to_string()
    }
}

impl<T: Fragment + ?Sized> From<&T> for Message {
    fn from(fragment: &T) -> Message {
        Message::default().then(&fragment)
    }
}

impl From<String> for Message {
    fn from(text: String) -> Message {
        Message { segments: vec![Segment::Text(text.into())] }
    }
}

impl Fragment for Message {
    fn add_to(&self, message: &mut Message) {
        message.segments.extend_from_slice(&self.segments);
    }
}

impl<T: Fragment + ?Sized> Fragment for &T {
    fn add_to(&self, message: &mut Message) {
        T::add_to(self, message);
    }
}

macro_rules! fragments_of_text {
    ($($ty:ty),+) => {
        $(impl Fragment for $ty {
            fn add_to(&self, message: &mut Message) {
                message.segments.push(Segment::Text(self.to_string().into()));
            }
        })+
    };
}

fragments_of_text!(str, String, Str, usize, u64, tfeach_values::Type);
