//! Renames a `for_each` key where it is written, with its uses and a `moved` block for each block that it reaches.

mod reach;
mod written;

use std::collections::BTreeMap;

use self::reach::Reached;
use self::written::Literal;
use super::{Renamed, unseen};
use crate::engine::guard::{counterpart, deployments_reached};
use crate::prelude::*;
use crate::refactors::drafted;
use crate::refactors::site::require_readable;
use crate::rekey::{keys_in_deployments, read_instances, written_key};

/// A use that is renamed can show another behind it.
const ROUNDS: usize = 12;

struct Renaming<'a> {
    analysis: &'a Analysis,
    cancel: &'a Cancel,
    old: &'a str,
    new: &'a str,
    /// To the original text, by where they end. None holds another.
    edits: BTreeMap<Span, Edit>,
}

/// The key that is written at a place: its span without quotes, and its text.
pub(super) fn at(analysis: &Analysis, place: Span, cancel: &Cancel) -> Option<(Span, Str)> {
    let literal = Literal::at(analysis, place).filter(|it| !analysis.holds_secret(it.span))?;
    let analysis = analysis.protected();
    let reaches_block = || {
        let other = format!("{}_renamed", literal.text);
        let renaming = Renaming::start(analysis, &literal, &other, cancel);
        renaming.and_then(|it| reach::of(&it.draft()?, it.old, it.new)).is_ok_and(|it| !it.is_empty())
    };
    // The key's use is enough to go by, and the rename says why if its definition is out of reach.
    let is_key = literal.is_key || indexed_block(analysis, &literal).is_some() || reaches_block();
    is_key.then(|| (literal.inside(), literal.text.clone()))
}

pub(super) fn rename(analysis: &Analysis, place: Span, new: &str, cancel: &Cancel) -> Result<Renamed, Reason> {
    let literal = Literal::at(analysis, place).filter(|it| !analysis.holds_secret(it.span));
    let literal = literal.ok_or("no name that is declared here, and no key, is written there")?;
    if literal.text == new {
        return Err("the key has that name already".into());
    }
    let mut renaming = Renaming::start(analysis, &literal, new, cancel)?;
    let reached = renaming.spread()?;
    unseen::require_seen_uses(&renaming.draft()?, new)?;
    let is_followed = !reached.is_empty() || renaming.edits.len() > 1;
    let rewrite = renaming.rewrite(&reached)?;
    let draft = drafted(analysis, rewrite.edits.clone(), cancel)?;
    unseen::require_decided(&draft, rewrite.unwritten.is_empty())?;
    let renamed = rewrite.renamed(analysis, Vec::new(), cancel)?;
    // Its reader may be out of sight, as in `file("${var.stage}.yaml")`.
    if !is_followed && renamed.notes.is_empty() {
        return Err("nothing in sight takes this as a key".into());
    }
    unseen::require_seen_code(&draft)?;
    Ok(renamed)
}

/// The block with `for_each` that the literal picks an instance of.
fn indexed_block<'a>(analysis: &'a Analysis, literal: &Literal) -> Option<(&'a Module, Item)> {
    let (module, base) = (analysis.layout().module_with(literal.span.file)?, literal.indexed?);
    let source = analysis.workspace().source(base.file).ok()?;
    let item = module.item_named(source.expression_at(base)?)?;
    matches!(module.repeat(item)?, Repeat::ForEach(_)).then_some((&**module, item))
}

impl<'a> Renaming<'a> {
    /// Starts at the literal or, if that only uses the key, where the key is given.
    fn start(
        analysis: &'a Analysis,
        at: &'a Literal,
        new: &'a str,
        cancel: &'a Cancel,
    ) -> Result<Renaming<'a>, Reason> {
        let mut renaming = Renaming { analysis, cancel, old: &at.text, new, edits: BTreeMap::new() };
        match (indexed_block(analysis, at), at.indexed) {
            (Some((module, item)), _) => renaming.add_definitions(module, item)?,
            (None, Some(base)) => {
                let read = |value: &Value| written::definition(analysis, value, &at.text);
                let found = analysis.probe(base, cancel).read_all(|reached| read(reached.value));
                found.iter().for_each(|literal| renaming.add(literal.replaced_by(new)));
            }
            (None, None) => renaming.add(at.replaced_by(new)),
        }
        if renaming.edits.is_empty() {
            return Err("the key is computed; rename it where it is written".into());
        }
        Ok(renaming)
    }

    fn add(&mut self, edit: Edit) {
        let earlier = self.edits.range(..edit.span.at_end()).next_back().map(|(_, it)| it.span);
        let later = self.edits.range(edit.span.at_end()..).next().map(|(_, it)| it.span);
        if !earlier.into_iter().chain(later).any(|it| it.contains(edit.span) || edit.span.contains(it)) {
            self.edits.insert(edit.span.at_end(), edit);
        }
    }

    /// A `moved` block holds for every caller and environment, so the key is renamed in each that has it.
    fn add_definitions(&mut self, module: &Module, item: Item) -> Result<(), Reason> {
        let read = |expansion: &Expansion, _: &Frame| match expansion {
            Expansion::Each(collection) => Ok(written::definition(self.analysis, collection, self.old)),
            _ => Ok(None),
        };
        let found = read_instances(self.analysis, (module, item), Effort::Complete, self.cancel, read)?;
        found.into_iter().filter_map(|seen| seen.value).for_each(|it| self.add(it.replaced_by(self.new)));
        Ok(())
    }

    fn draft(&self) -> Result<Draft<'a>, Reason> {
        drafted(self.analysis, self.edits.values().cloned().collect(), self.cancel)
    }

    /// Adds the key's uses and other definitions, until there are no more.
    fn spread(&mut self) -> Result<Reached, Reason> {
        for _ in 0..ROUNDS {
            let (draft, known) = (self.draft()?, self.edits.len());
            self.failing_uses(&draft).into_iter().for_each(|edit| self.add(edit));
            if self.edits.len() > known {
                continue;
            }
            let reached = reach::of(&draft, self.old, self.new)?;
            for ((module, item), keys) in &reached {
                let module = self.analysis.workspace().module(*module);
                self.add_definitions(&module, *item)?;
                for step in module.readers(*item).iter().filter_map(|reader| reader.step) {
                    if let Some(key) = written_key(step).and_then(|key| keys.get(&key)) {
                        self.add(replace_step(step, write::key_step(Some(key))));
                    }
                }
            }
            if self.edits.len() == known {
                return Ok(reached);
            }
        }
        Err(Refusal::Malformed.to_string())
    }

    /// The places that ask for the old key of a collection that has the new one in its stead. And the reverse, as when
    /// one step reads an attribute of every row.
    fn failing_uses(&self, draft: &Draft) -> Vec<Edit> {
        let (after, edits) = (draft.after(), RefCell::new(Vec::new()));
        let is_renamed = |collection: &Value, key: &Value| {
            let has_new =
                collection.as_fields().is_some_and(|it| it.get(self.new).is_some() && it.get(self.old).is_none());
            has_new && key.as_str().is_some_and(|key| key == self.old)
        };
        let is_written_out = |step: &Expr| written_key(step).is_some();
        let at_origin = |key: &Value| written::origin(after, key).map(|it| it.replaced_by(self.new));
        let observe = |event: &Event, _: &Frame| {
            let edit = match event {
                Event::Fault(Fault::Access { expr, base, key, .. })
                | Event::Caught(Fault::Access { expr, base, key, .. })
                    if is_renamed(base, key) =>
                {
                    expr.as_attr().map(|_| replace_step(expr, write::attribute(self.new))).or_else(|| at_origin(key))
                }
                Event::Fault(Fault::Access { expr, base, key, .. })
                | Event::Caught(Fault::Access { expr, base, key, .. })
                    if key.as_str().is_some_and(|it| it == self.new) && is_written_out(expr) =>
                {
                    written::definition(after, base, self.old).map(|it| it.replaced_by(self.new))
                }
                Event::Called { call, args: [collection, key, ..], .. }
                    if call.name.name == "lookup" && key.as_str().is_some_and(|it| it == self.new) =>
                {
                    written::definition(after, collection, self.old).map(|it| it.replaced_by(self.new))
                }
                Event::Called { call, args: [collection, key, ..], .. }
                    if call.name.name == "lookup" && is_renamed(collection, key) =>
                {
                    at_origin(key)
                }
                _ => None,
            };
            edits.borrow_mut().extend(edit.map(|edit| Edit { span: draft.backward(edit.span), ..edit }));
        };
        for scenario in deployments_reached(draft) {
            after.observe(&Arc::new(counterpart(draft, &scenario)), self.cancel, &observe);
        }
        edits.take()
    }

    fn rewrite(mut self, reached: &Reached) -> Result<Rewrite, Reason> {
        let (draft, mut blocks, mut unwritten) = (self.draft()?, Vec::new(), Vec::new());
        for ((directory, item), keys) in reached {
            let module = self.analysis.workspace().module(*directory);
            require_readable(&module)?;
            let moves = self.moves(&draft, &module, *item, keys)?;
            // A computed key follows the data that is renamed.
            let workspace = self.analysis.workspace();
            let as_written = |_: &Expr, key: &Expr| Some(workspace.text(key.span).to_string());
            let rekey =
                Rekey { moves: Some(&moves), imported_key: &as_written, ..Rekey::new(self.analysis, &module, *item) };
            for edit in rekey.readers(|_| Some(Vec::new()))? {
                if edit.span.range().is_empty() {
                    // Each Terragrunt unit has the block in a module of its own.
                    if !blocks.contains(&edit) {
                        blocks.push(edit);
                    }
                } else if workspace.text(edit.span) != edit.text {
                    self.add(edit);
                }
            }
            unwritten.extend(moves.unwritten);
        }
        let edits = self.edits.into_values().chain(blocks).collect();
        Ok(Rewrite { title: "Rename the key".into(), edits, unwritten, compared: Compared::Objects })
    }

    fn moves(
        &self,
        draft: &Draft,
        module: &Module,
        item: Item,
        keys: &BTreeMap<InstanceKey, InstanceKey>,
    ) -> Result<KeyMoves, Reason> {
        let edited = draft.after().workspace().module(module.directory);
        for Seen { context, value, .. } in keys_in_deployments(draft.after(), (&edited, item), self.cancel)? {
            if let Some(key) = value.iter().flatten().find(|key| keys.contains_key(key)) {
                let address = module.address(item);
                return Err(format!(
                    "callers or environments need different moves: `{address}{key}` stays for {context}"
                ));
            }
        }
        let move_of = |old: InstanceKey| (Some(old.clone()), keys.get(&old).cloned().unwrap_or(old));
        let before = keys_in_deployments(self.analysis, (module, item), self.cancel)?;
        let moves: Vec<_> =
            before.iter().map(|seen| seen.with(seen.value.iter().flatten().cloned().map(move_of).collect())).collect();
        KeyMoves::of(self.analysis, module, item, &moves)
    }
}
