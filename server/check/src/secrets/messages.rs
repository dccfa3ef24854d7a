//! Keeping secrets out of findings, and out of the titles of their fixes.

use super::named::named_in;
use crate::findings::message::Segment;
use crate::prelude::*;

/// How far before a place the name of a secret is looked for.
const BYTES_BEFORE: usize = 200;
/// A message quotes no more than the start of a large value.
const BYTES_QUOTED: usize = 4_096;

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
        let quotes =
            |text: &str, mark: char, secrets| text.split(mark).skip(1).step_by(2).any(|it| self.holds(secrets, it));
        for segment in &mut message.segments {
            match segment {
                Segment::Value(value) => *value = self.mask_nearby(&self.mask(value), nearby),
                Segment::Quoted(text) if self.holds(nearby, text) => *text = "…".into(),
                Segment::Code(code) if self.holds(&data, code) || quotes(code, '"', nearby) => *code = "…".into(),
                Segment::Text(std::borrow::Cow::Owned(text))
                    if quotes(text, '"', nearby) || quotes(text, '`', &data) =>
                {
                    *text = "…".into();
                }
                _ => {}
            }
        }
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
        let holds = |span: &Span| self.workspace.source(span.file).is_ok_and(|it| it.slice(*span).contains(start));
        text.contains(char::is_alphanumeric) && secrets.iter().any(holds)
    }
}
