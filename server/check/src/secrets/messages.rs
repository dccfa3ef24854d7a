//! Keeping secrets out of findings, and out of the titles of their fixes.

use super::named::named_in;
use crate::findings::message::Segment;
use crate::prelude::*;

/// How far before a place the name of a secret is looked for.
const BYTES_BEFORE: usize = 200;
/// A message quotes no more than the start of a large value.
const BYTES_QUOTED: usize = 4_096;

/// Text that is shorter than this may be inside a secret by chance, so it counts only as a word of its own.
const SHORTEST_PART: usize = 5;

/// Masks the values, and leaves out each piece that quotes secret text or code.
pub(super) fn hide_where(
    message: &mut Message,
    mask: &dyn Fn(&Value) -> Value,
    is_secret: &dyn Fn(&str) -> bool,
    is_secret_code: &dyn Fn(&str) -> bool,
) {
    let quotes = |text: &str, mark: char, test: &dyn Fn(&str) -> bool| text.split(mark).skip(1).step_by(2).any(test);
    for segment in &mut message.segments {
        match segment {
            Segment::Value(value) => *value = mask(value),
            Segment::Quoted(text) if is_secret(text) => *text = "…".into(),
            Segment::Code(code) if is_secret_code(code) || quotes(code, '"', is_secret) => *code = "…".into(),
            Segment::Text(std::borrow::Cow::Owned(text))
                if quotes(text, '"', is_secret) || quotes(text, '`', is_secret_code) =>
            {
                *text = "…".into();
            }
            _ => {}
        }
    }
}

impl Secrets {
    /// Masks the finding's messages, and notes in it the secrets that it touches.
    pub(crate) fn hide_in(&self, finding: &mut Finding) {
        let places = finding.related.iter().map(|it| it.span).chain([finding.span]);
        finding.secrets = places.flat_map(|place| self.touching(place)).collect();
        self.hide(&mut finding.message, &finding.secrets);
        for related in &mut finding.related {
            self.hide(&mut related.message, &finding.secrets);
        }
    }

    /// Masks each value that has a secret origin. A key or a name has no origin, and a function gives its result a new
    /// one, so any text that stands in one of the secrets `nearby` is masked too.
    pub fn hide(&self, message: &mut Message, nearby: &[Span]) {
        let is_data =
            |span: &&Span| self.workspace.source(span.file).is_ok_and(|it| it.kind() != Some(FileKind::Config));
        // In configuration, code holds no more than names.
        let data: Vec<Span> = nearby.iter().filter(is_data).copied().collect();
        let mask = |value: &Value| self.mask_nearby(&self.mask(value), nearby);
        hide_where(message, &mask, &|text| self.holds(nearby, text), &|code| self.holds(&data, code));
    }

    fn touching(&self, place: Span) -> Vec<Span> {
        let Ok(source) = self.workspace.source(place.file) else { return Vec::new() };
        let (start, end) = (place.start as usize, place.end as usize);
        let named = named_in(&source, start.saturating_sub(BYTES_BEFORE)..end.min(start + BYTES_QUOTED));
        let evaluated = self.in_file(place.file);
        let near = evaluated.iter().copied().take_while(|it| it.start as usize <= start + BYTES_QUOTED);
        near.chain(named).filter(|secret| secret.touches(place)).collect()
    }

    fn mask_nearby(&self, value: &Value, nearby: &[Span]) -> Value {
        match value.as_str() {
            _ if nearby.is_empty() => value.clone(),
            Some(text) if self.holds(nearby, text) => value.clone().marked(Marks::MASKED),
            _ => value.map_parts(|part| self.mask_nearby(part, nearby)),
        }
    }

    fn holds(&self, secrets: &[Span], text: &str) -> bool {
        // From the first character that may have been escaped or cut, it is not as it was written.
        let start = text.split(['\\', '"', '\n', '…']).next().unwrap_or_default();
        let is_in = |secret: &str| {
            if start.len() < SHORTEST_PART {
                secret
                    .split(|it: char| !it.is_alphanumeric())
                    .any(|word| start.split(|it: char| !it.is_alphanumeric()).next() == Some(word))
                    && secret.contains(start)
            } else {
                secret.contains(start)
            }
        };
        let holds = |span: &Span| self.workspace.source(span.file).is_ok_and(|it| is_in(it.slice(*span)));
        text.contains(char::is_alphanumeric) && secrets.iter().any(holds)
    }
}
