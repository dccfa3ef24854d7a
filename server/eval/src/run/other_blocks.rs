//! `provider`, `import`, `moved`, `removed`, `check` and `action` blocks, which nothing refers to by value.

use tfeach_syntax::{Block, Expr, ExprKind};
use tfeach_values::{Value, access};

use super::body::Arguments;
use super::frame::Repetition;
use super::{Expansion, Fault, Frame, Reach, RepeatProblem};
use crate::module::Repeat;

impl Frame<'_> {
    pub(super) fn other_block(&self, block: &Block) {
        match block.kind.name.as_str() {
            "check" => self.reached(Reach::Possible).conditions(&block.body, "assert"),
            "import" => self.import(block),
            "moved" | "removed" => self.tell(super::Event::Moved { block }),
            "provider" | "action" => {
                let expansion = Repeat::of(block).map_or(Expansion::Single, |repeat| self.repeated(repeat));
                // A provider that nothing uses is never configured, and an action may never be triggered.
                let repetition = self.stand_in(block, &expansion);
                if self.run.is_open() || self.run.is_tracing() || self.has_focus_in(block.span()) {
                    let frame = Frame { repetition: repetition.as_ref(), ..self.reached(Reach::Possible) };
                    frame.top_body(&block.body, None, None, &mut Arguments::default());
                }
            }
            _ => {}
        }
    }

    /// Unlike a resource, an import may iterate over a list, and over null.
    fn import(&self, block: &Block) {
        let Some(for_each) = block.body.attribute("for_each") else { return self.import_once(block) };
        let collection = self.value(&for_each.value);
        let problem = match () {
            () if collection.is_null() => return,
            () if collection.kind().is_primitive() => Some(RepeatProblem::WrongType),
            () => collection.has_pending().then_some(RepeatProblem::Pending),
        };
        if let Some(problem) = problem {
            self.fail(Fault::Repeat { repeat: Repeat::ForEach(for_each), value: &collection, problem });
            return;
        }
        let round = |frame: Frame, (key, value): (Value, Value)| {
            let repetition = Repetition { instance: None, key, value: Some(value) };
            Frame { repetition: Some(&repetition), ..frame }.import_once(block);
        };
        match access::entries(&collection).filter(|_| !self.run.is_open()) {
            Some(entries) => entries.for_each(|entry| round(*self, entry)),
            None => round(self.reached(Reach::Possible), access::any_entry(&collection)),
        }
    }

    fn import_once(&self, block: &Block) {
        for name in ["id", "identity"] {
            block.body.value(name).map(|expr| self.value(expr));
        }
        let Some(target) = block.body.value("to") else { return };
        for step in target.steps() {
            if let Expr { kind: ExprKind::Index(index), .. } = step {
                self.value(&index.key);
            }
        }
        self.tell(super::Event::Imported { block, target });
    }
}
