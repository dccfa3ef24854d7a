//! Whether references alone show that new values can cost no object, which spares a comparison of the plans.

use tfeach_eval::providers::{Mode, Replacement};

use super::readers::{Declaration, Flow, Readers};
use crate::prelude::*;

impl Analysis {
    /// Whether all that follows from the code at these places of `edited`, a later snapshot, is updated in place.
    pub fn only_updates_follow(&self, edited: &Workspace, places: &[Span]) -> bool {
        // Each with the argument that gets a new value.
        let mut waiting: Vec<(Declaration, Option<Str>)> = Vec::new();
        for place in places {
            let Ok(source) = edited.source(place.file) else { return false };
            let is_check =
                |it: &&Block| matches!(it.kind.name.as_str(), "validation" | "precondition" | "postcondition");
            if source.has_body() && source.around(*place).blocks.iter().any(is_check) {
                continue;
            }
            let known = waiting.len();
            for module in self.layout().modules_with(place.file).map(|it| edited.module(it.directory)) {
                for item in module.items_at(*place) {
                    let holder = module.block(item).body.attributes.iter().find(|it| it.value.span.contains(*place));
                    waiting.push(((module.directory, item), holder.map(|it| it.name.name.clone())));
                }
            }
            if waiting.len() == known {
                return false;
            }
        }
        let (readers, mut seen) = (Readers::new(edited, self.layout()), FxHashSet::default());
        while let Some(next) = waiting.pop() {
            if !seen.insert(next.clone()) {
                continue;
            }
            let ((directory, item), argument) = next;
            let module = edited.module(directory);
            let mut readings = readers.of((directory, item)).to_vec();
            match item {
                Item::Variable(_) | Item::Local(_) | Item::Output(_) => {}
                Item::Other(_) => return false,
                Item::Call(position) => {
                    let Some(callee) = module.calls[position].directory.map(|it| edited.module(it)) else {
                        return false;
                    };
                    let Some(variable) = argument.and_then(|it| callee.variables.get_index_of(&it)) else {
                        return false;
                    };
                    waiting.push(((callee.directory, Item::Variable(variable)), None));
                    continue;
                }
                Item::Resource(position) if module.resources[position].mode != Mode::Managed => {}
                Item::Resource(position) => {
                    let Some(schema) = module.schema(&module.resources[position]) else { return false };
                    let Some(changed) = argument.and_then(|it| schema.body.attribute(&it)) else { return false };
                    if changed.behavior.replacement.max(changed.behavior.presence) != Replacement::Never {
                        return false;
                    }
                    let stays = |name: &Str| {
                        *name != changed.name
                            && schema.body.attribute(name).is_some_and(|it| !it.behavior.is_recomputed)
                    };
                    readings.retain(|it| !it.attribute.as_ref().is_some_and(stays));
                }
            }
            waiting
                .extend(readings.into_iter().filter(|it| it.flow != Flow::Nowhere).map(|it| (it.reader, it.argument)));
        }
        true
    }
}
