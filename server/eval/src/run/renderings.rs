//! Equal renderings of a template file become one value, which is then decoded only once. Instances, environments
//! and the runs after an edit mostly pass a template what an earlier one did.

use std::collections::{BTreeSet, VecDeque};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use tfeach_syntax::{Expr, ExprKind, Part, Str};
use tfeach_values::{Data, Marks, Text, Value};

use super::Frame;
use crate::source::Source;

const MOST_KEPT: usize = 32;
/// The latest rendering is kept whatever its size.
const MOST_BYTES_KEPT: usize = 256 << 10;

#[derive(Default)]
pub(crate) struct Renderings {
    blanks: OnceLock<Option<BTreeSet<Str>>>,
    /// Latest first.
    kept: Mutex<VecDeque<Rendering>>,
}

struct Rendering {
    text: Arc<Text>,
    /// What went into each of the template's blanks, if that is all that the text depends on.
    filling: Option<Vec<Str>>,
    /// Charged again on reuse, so that no limit depends on what other runs have done.
    steps: u64,
}

impl Frame<'_> {
    /// The result of `render`, which is not called if an earlier call filled the template's blanks alike.
    pub(super) fn shared_rendering(&self, source: &Source, variables: &Value, render: impl FnOnce() -> Value) -> Value {
        let (run, renderings, tree) = (self.run, &source.renderings, &source.template().tree);
        let may_skip = run.focus.file != source.id && run.invention.is_none();
        let blanks = renderings.blanks.get_or_init(|| blanks(tree)).as_ref().filter(|_| may_skip);
        let filling = blanks.and_then(|blanks| filling(blanks, variables));
        let start = run.steps.get();
        let is_filled_alike = |it: &Rendering| it.filling == filling && start + it.steps <= run.deadline.get();
        if let Some((text, steps)) = filling.as_ref().and_then(|_| renderings.find(is_filled_alike)) {
            run.steps.set(start + steps);
            return Value::from(Data::Text(text)).at(tree.span);
        }
        let rendered = render();
        let Some(text) = rendered.as_text().cloned() else { return rendered };
        let shared = renderings.keep(Rendering { text, filling, steps: run.steps.get() - start });
        Value::from(Data::Text(shared)).part_of(&rendered)
    }
}

impl Renderings {
    fn kept(&self) -> MutexGuard<'_, VecDeque<Rendering>> {
        self.kept.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn find(&self, is_wanted: impl Fn(&Rendering) -> bool) -> Option<(Arc<Text>, u64)> {
        let mut kept = self.kept();
        let found = kept.iter().position(is_wanted).and_then(|position| kept.remove(position))?;
        kept.push_front(found);
        Some((kept[0].text.clone(), kept[0].steps))
    }

    /// Returns the text of an earlier rendering if it is the same.
    fn keep(&self, new: Rendering) -> Arc<Text> {
        let is_same = |it: &Rendering| {
            it.filling == new.filling && it.text.string == new.text.string && it.text.pieces == new.text.pieces
        };
        if let Some((text, _)) = self.find(is_same) {
            return text;
        }
        let (mut kept, mut bytes) = (self.kept(), new.text.string.len());
        let fits = |older: &&Rendering| {
            bytes += older.text.string.len();
            bytes <= MOST_BYTES_KEPT
        };
        let room = kept.iter().take(MOST_KEPT - 1).take_while(fits).count();
        kept.truncate(room);
        kept.push_front(new);
        kept[0].text.clone()
    }
}

/// The names in a template that has only text and `${name}`. Rendering such a one tells observers nothing.
fn blanks(tree: &Expr) -> Option<BTreeSet<Str>> {
    let ExprKind::Template(template) = &tree.kind else { return None };
    let name = |part: &Part| match part {
        Part::Literal { .. } => None,
        Part::Interpolation { value, .. } => Some(value.as_name().cloned()),
        Part::If(_) | Part::For(_) => Some(None),
    };
    (!template.passes_through && !template.damaged).then(|| template.parts.iter().filter_map(name).collect())?
}

fn filling(blanks: &BTreeSet<Str>, variables: &Value) -> Option<Vec<Str>> {
    let fields = variables.as_fields().filter(|_| !variables.all_marks().intersects(Marks::SECRET))?;
    blanks.iter().map(|name| fields.get(name)?.as_str().cloned()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rendering(string: impl Into<String>) -> Rendering {
        Rendering { text: Arc::new(Text::new(string.into().into(), Vec::new())), filling: None, steps: 0 }
    }

    #[test]
    fn a_rendering_is_shared_until_too_many_or_too_much_has_come_after_it() {
        let is_shared_after = |others: Vec<Rendering>| {
            let renderings = Renderings::default();
            let first = renderings.keep(rendering("first"));
            others.into_iter().for_each(|it| drop(renderings.keep(it)));
            Arc::ptr_eq(&first, &renderings.keep(rendering("first")))
        };
        let many = |count: usize| (0..count).map(|it| rendering(it.to_string())).collect();
        assert!(is_shared_after(many(MOST_KEPT - 1)));
        assert!(!is_shared_after(many(MOST_KEPT)));
        assert!(!is_shared_after(vec![rendering("x".repeat(MOST_BYTES_KEPT))]));
    }
}
