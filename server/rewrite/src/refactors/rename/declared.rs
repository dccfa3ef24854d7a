//! Renaming a variable, a local, a resource, a module call, an output, or an attribute of an object type.

use tfeach_check::occurrences::{Named, Symbol, readers_of_part};

use super::{Renamed, unseen};
use crate::engine::require_same_plans;
use crate::prelude::*;
use crate::refactors::site::{require_readable, require_written_out};
use crate::refactors::{drafted, place_of};
use crate::rekey::{UnwrittenMove, moved_blocks, needs_blocks, reversed_move, unwritten_moves};

/// A `module` block gives these a meaning of its own.
const NO_VARIABLES: [&str; 8] =
    ["source", "version", "providers", "count", "for_each", "lifecycle", "depends_on", "locals"];

struct Renaming<'a> {
    analysis: &'a Analysis,
    symbol: &'a Symbol,
    new: &'a str,
    cancel: &'a Cancel,
}

pub(super) fn rename(analysis: &Analysis, symbol: &Symbol, new: &str, cancel: &Cancel) -> Result<Renamed, Reason> {
    let renaming = Renaming { analysis, symbol, new, cancel };
    renaming.require_possible()?;
    unseen::require_seen_values(analysis, symbol, cancel)?;
    let (module, item) = &symbol.items[0];
    let mut spans: Vec<Span> = symbol.declarations.iter().chain(&symbol.uses).copied().collect();
    let is_part = symbol.kind == Named::Attribute || matches!(item, Item::Output(_));
    if is_part {
        spans.extend(renaming.further_readers(&spans)?);
    }
    let title = match symbol.kind {
        Named::Attribute => format!("Rename the attribute `{}` to `{new}`", symbol.name),
        _ => format!("Rename `{}` to `{}`", module.address(*item), renaming.renamed(&module.address(*item))),
    };
    let mut rewrite = Rewrite { compared: Compared::Renamed, ..Rewrite::new(&title, replacing(&spans, new)) };
    let mut notes = Vec::new();
    match item {
        Item::Variable(_) => notes = unseen::setters(&drafted(analysis, replacing(&spans, new), cancel)?, symbol, new)?,
        Item::Output(_) if analysis.deployments().iter().any(|it| it.root == module.directory) => {
            notes.push("apply this root before you plan any that reads the output from its state".into());
        }
        Item::Call(_) => notes.push("run `terraform init` before the next plan".into()),
        _ => {}
    }
    if module.has_state(*item) {
        for (module, item) in &symbol.items {
            rewrite.edits.extend(renaming.moves(module, *item, &mut rewrite.unwritten)?);
        }
        // Modules that share the file share its `moved` block.
        rewrite.edits.dedup();
    }
    if !is_part {
        return rewrite.renamed(analysis, notes, cancel);
    }
    // Made-up attributes follow from their order, so they are compared under a name that sorts as the old one does.
    let similar = format!("{}0", symbol.name);
    let alike = drafted(analysis, replacing(&spans, &similar), cancel)?;
    unseen::require_seen_uses(&alike, &similar)?;
    require_same_plans(&alike, &[], Compared::Objects)?;
    Rewrite { compared: Compared::KnownObjects, ..rewrite }.renamed(analysis, notes, cancel)
}

fn replacing(spans: &[Span], name: &str) -> Vec<Edit> {
    spans.iter().map(|span| Edit::replace(*span, name)).collect()
}

impl Renaming<'_> {
    /// The address with the new name at its end.
    fn renamed(&self, address: &str) -> String {
        format!("{}{}", &address[..address.len() - self.symbol.name.len()], self.new)
    }

    fn require_possible(&self) -> Result<(), Reason> {
        let Renaming { analysis, symbol, new, .. } = *self;
        let workspace = analysis.workspace();
        require_written_out(analysis, symbol)?;
        for (module, item) in &symbol.items {
            let is_interface = matches!(item, Item::Variable(_) | Item::Output(_));
            let callers = analysis.layout().callers(module.directory).iter().filter(|_| is_interface);
            require_readable(module)?;
            callers.map(|it| workspace.module(*it)).try_for_each(|caller| require_readable(&caller))?;
            if module.has_state(*item) && symbol.declarations.iter().any(|it| module.twins.contains(&it.file)) {
                return Err(
                    "a `.tofu` file stands in for the block's file, and only one of them would get the move".into()
                );
            }
            if symbol.kind == Named::Attribute {
                continue;
            }
            let address = self.renamed(&module.address(*item));
            if module.items().any(|other| module.address(other) == address) {
                return Err(format!("`{address}` is declared already"));
            }
            if matches!(item, Item::Variable(_)) && NO_VARIABLES.contains(&new) {
                return Err(format!("no variable can be called `{new}`"));
            }
        }
        for key in symbol.declarations.iter().chain(&symbol.uses) {
            let Ok(source) = workspace.source(key.file) else { continue };
            let has_key =
                |it: &&Expr| it.as_object().is_some_and(|items| items.iter().any(|it| it.key.span.contains(*key)));
            if source.around(*key).expressions.into_iter().rfind(has_key).is_some_and(|it| it.item_named(new).is_some())
            {
                return Err(format!("the object at {} has `{new}` already", place_of(analysis, *key)));
            }
        }
        Ok(())
    }

    /// Copies of the object, as `merge` makes them, are known only by having the new name in place of the old.
    fn further_readers(&self, spans: &[Span]) -> Result<Vec<Span>, Reason> {
        let Renaming { analysis, symbol, new, cancel } = *self;
        let draft = drafted(analysis, replacing(spans, new), cancel)?;
        let edited = |(module, item): &(Arc<Module>, Item)| (draft.after().workspace().module(module.directory), *item);
        let holders: Vec<_> = symbol.items.iter().map(edited).collect();
        let is_renamed = |object: &Value| {
            let names = access::names(object);
            names.iter().any(|it| it == new) && !names.contains(&symbol.name)
        };
        let mut found = Vec::new();
        for reader in readers_of_part(draft.after(), &holders, &symbol.name, cancel) {
            let span = draft.backward(reader.span);
            match reader.reads(draft.after(), Effort::Complete, cancel, &is_renamed) {
                Some(true) => found.push(span),
                None => {
                    let (name, place) = (&symbol.name, place_of(analysis, span));
                    return Err(format!(
                        "the `{name}` at {place} is read from a value that is not known, and may be this one"
                    ));
                }
                Some(false) => {}
            }
        }
        Ok(found)
    }

    fn moves(&self, module: &Module, item: Item, unwritten: &mut Vec<UnwrittenMove>) -> Result<Vec<Edit>, Reason> {
        let (analysis, old) = (self.analysis, module.address(item));
        let new = self.renamed(&old);
        if !needs_blocks(analysis, module, item) {
            unwritten.extend(unwritten_moves(analysis, (module, item), (&new, None), self.cancel)?);
            return Ok(Vec::new());
        }
        if let Some(edits) = reversed_move(analysis, module, &old, (&new, None))? {
            return Ok(edits);
        }
        Ok(vec![moved_blocks(analysis, module, item, &[(old.to_string(), new)])?])
    }
}
