//! What the rules about files that are not there share.

use crate::prelude::*;

/// A file that a call reads and does not find. By itself that is no mistake: it may be generated or git-ignored.
pub(crate) struct MissingFile<'a> {
    call: &'a Expr,
    pub argument: &'a Expr,
    pub path: &'a str,
}

impl<'a> MissingFile<'a> {
    pub fn of(event: &Event<'a>, frame: &Frame) -> Option<MissingFile<'a>> {
        let Event::Called { expr, call, args: [path, ..], result } = *event else { return None };
        result.as_unknown().filter(|it| it.cause.reason == Reason::File && it.cause.span == expr.span)?;
        if frame.is_guarded() || frame.reach() == Reach::Possible || path.is_secret() {
            return None;
        }
        let path = path.as_str().filter(|path| starts_at_known_place(path, frame))?;
        let is_missing = frame.workspace().source(frame.locate(path).ok()?).err() == Some(ReadError::Missing);
        is_missing.then_some(MissingFile { call: expr, argument: call.args.first()?, path })
    }

    pub fn is_template(&self) -> bool {
        self.call.as_call_of("templatefile").is_some()
    }

    /// `other` is the file that was meant.
    pub fn report(&self, rule: &'static Rule, other: &str, frame: &Frame) -> Finding {
        let message = message!("there is no file {}, but there is {}", shown(self.path, frame), shown(other, frame));
        Finding { is_of_fault: true, ..Finding::warning(rule, self.argument.span, message).failing_at(self.call.span) }
    }
}

/// A relative path starts at the root module, and the open pass has none.
pub(crate) fn starts_at_known_place(path: &str, frame: &Frame) -> bool {
    frame.scenario().is_some() || std::path::Path::new(path).is_absolute()
}

/// Asking in this way makes the finding depend on the file.
pub(crate) fn exists(path: &str, frame: &Frame) -> bool {
    frame.read_bytes(path).is_ok()
}

/// The path from the module's directory, in quotes.
pub(crate) fn shown(path: &str, frame: &Frame) -> Message {
    let relative = frame.locate(path).map(|file| tfeach_eval::paths::relative(&path_of(file), &frame.module().path));
    Message::quoted(relative.as_deref().unwrap_or(path))
}
