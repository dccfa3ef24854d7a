//! The declarations whose values a draft can change, found from references alone.

use crate::prelude::*;

/// Items go by their places in the edited workspace.
pub(crate) struct Affected<'a> {
    draft: &'a Draft<'a>,
    declarations: tfeach_check::Affected<'a>,
}

impl<'a> Affected<'a> {
    /// All that depends on the code at these spans of the edited text. Returns nothing if references cannot tell,
    /// as for a values file or a data file.
    pub fn of(draft: &'a Draft<'a>, spans: &[Span]) -> Option<Affected<'a>> {
        let (mut changed, mut contained) = (Vec::new(), Vec::new());
        for span in spans {
            for (directory, item) in declarations_at(draft, *span)? {
                if is_in_nested_block(&draft.after().workspace().module(directory), item, *span) {
                    contained.push((directory, item));
                } else {
                    changed.push((directory, item));
                }
            }
        }
        let mut declarations = tfeach_check::Affected::by(draft.after().workspace(), draft.before.layout(), &changed);
        declarations.extend(contained);
        Some(Affected { draft, declarations })
    }

    /// The same declarations in the original workspace, where they may have other positions.
    pub fn in_original(&self) -> Affected<'a> {
        let (edited, original) = (self.draft.after().workspace(), self.draft.before.workspace());
        Affected { draft: self.draft, declarations: self.declarations.carried(edited, original) }
    }

    pub fn evaluate_or_all(affected: Option<&Affected>, run: &Run) {
        match affected {
            Some(affected) => affected.declarations.evaluate(run),
            None => run.evaluate_all(),
        }
    }

    pub fn covers(&self, module: &Module, item: Item) -> bool {
        self.declarations.covers(module, item)
    }
}

fn declarations_at(draft: &Draft, span: Span) -> Option<Vec<(FileId, Item)>> {
    let mut found = Vec::new();
    for original in draft.before.layout().modules_with(span.file) {
        let module = draft.after().workspace().module(original.directory);
        let touched = module.items_at(span);
        // A declaration that is gone, an `import` and a provider act on code that does not refer to them.
        let has_lost_one = module.items().count() < original.items().count();
        let is_import = |item: &Item| matches!(item, Item::Other(_)) && module.block(*item).kind.name != "moved";
        if touched.is_empty() || has_lost_one || touched.iter().any(is_import) {
            return None;
        }
        found.extend(touched.into_iter().map(|item| (module.directory, item)));
    }
    (!found.is_empty()).then_some(found)
}

/// What a resource's nested blocks hold is unseen to those who read it, so an edit there stays there.
fn is_in_nested_block(module: &Module, item: Item, span: Span) -> bool {
    let holds = |block: &Block| block.kind.name != "lifecycle" && block.body.span.contains(span);
    matches!(item, Item::Resource(_)) && module.block(item).body.blocks.iter().any(holds)
}
