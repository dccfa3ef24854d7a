//! Gives a block a `count` or a `for_each`, whose one instance is what the block was.

use tfeach_check::occurrences::symbol_at;

use super::place_of;
use super::site::require_written_out;
use crate::engine::doubt;
use crate::prelude::*;
use crate::rekey::{moved_blocks, needs_blocks, reversed_move, unwritten_moves};

const COUNT_TITLE: &str = "Repeat this block with count";
const FOR_EACH_TITLE: &str = "Repeat this block with for_each";

pub(super) static WITH_COUNT: Refactoring = Refactoring {
    name: "repeat-with-count",
    summary: "Give a single block a count, with a moved block",
    extracts: false,
    takes_key: false,
    offer: |site| Offer::single(COUNT_TITLE, is_offered(site)),
    propose: |site, _| propose(site, InstanceKey::Index(0)),
};

pub(super) static WITH_FOR_EACH: Refactoring = Refactoring {
    name: "repeat-with-for-each",
    summary: "Give a single block a for_each, with a moved block",
    extracts: false,
    takes_key: true,
    offer: |site| Offer::single(FOR_EACH_TITLE, is_offered(site)),
    propose: |site, key| {
        propose(site, InstanceKey::Key(tfeach_syntax::normalized(key.unwrap_or(name_of(site.block())))))
    },
};

/// It suits most blocks, so an editor offers it only on the first line.
pub(super) fn is_offered(site: &Site) -> bool {
    require_single(site).is_ok() && site.block().header().touches(site.place)
}

pub(super) fn require_single(site: &Site) -> Result<(), Reason> {
    match Repeat::of(site.block()) {
        _ if !site.has_instances() => Err(format!("`{}` is no resource or module call", site.address())),
        Some(repeat) => Err(format!("`{}` has `{}` already", site.address(), repeat.attribute().name.name)),
        None if site.source.around(site.block().header()).blocks.len() > 1 => {
            Err("the data source of a `check` cannot be repeated".into())
        }
        None => Ok(()),
    }
}

pub(super) fn name_of(block: &Block) -> &str {
    block.labels.last().map_or("", |label| &label.name)
}

fn propose(site: &Site, key: InstanceKey) -> Result<Vec<Rewrite>, Reason> {
    require_single(site)?;
    let (title, name, code) = match &key {
        InstanceKey::Index(_) => (COUNT_TITLE, "count", "1".into()),
        InstanceKey::Key(key) => (FOR_EACH_TITLE, "for_each", format!("toset([{}])", write::string(key))),
    };
    let body = &site.block().body;
    let gap = if body.attributes.is_empty() || site.source.slice(body.span).lines().count() == 1 { "" } else { "\n" };
    let mut rewrite = Rewrite::new(title, place::add_first_argument(&site.source, body, name, &(code + gap)));
    let moves = Vec::from_iter(rewrite.make_instance(site, site.item, name_of(site.block()), key)?);
    rewrite.write_moves(site, &moves)?;
    Ok(vec![rewrite])
}

impl Rewrite {
    /// Rewrites all that names a single block, which becomes an instance of the block `name`. Returns the move to write.
    pub(super) fn make_instance(
        &mut self,
        site: &Site,
        item: Item,
        name: &str,
        key: InstanceKey,
    ) -> Result<Option<(String, String)>, Reason> {
        let (old, step) = (site.module.address(item), write::key_step(Some(&key)));
        let symbol = symbol_at(site.analysis, site.module.header(item).at_start(), Effort::Complete, site.cancel);
        let symbol = symbol.filter(|it| it.items.iter().all(|(module, _)| module.path == site.module.path));
        let symbol = symbol.ok_or_else(|| format!("`{old}` is read in a file that several modules share"))?;
        require_written_out(site.analysis, &symbol)?;
        doubt::require_no_absent_file(site.analysis, &site.module, Sign::OfPath)?;
        for span in &symbol.uses {
            let Some(source) = site.workspace().source(span.file).ok().filter(|it| it.has_body()) else { continue };
            if source.is_json() {
                return Err(format!("`{old}` is read in JSON syntax, at {}", place_of(site.analysis, *span)));
            }
            let around = source.around(*span);
            let parent = around.expressions.iter().nth_back(1);
            let is_listed = around.is_in_argument("depends_on") || around.is_in_argument("replace_triggered_by");
            let is_whole = is_listed && parent.is_some_and(|it| it.as_tuple().is_some());
            let is_splat = parent.is_some_and(|it| it.as_splat().is_some()) && matches!(key, InstanceKey::Index(_));
            // These go on meaning all instances.
            if symbol.name != name || !is_whole && !is_splat {
                self.edits.push(Edit::replace(*span, format!("{name}{step}")));
            }
        }
        self.compared = Compared::Renamed;
        let new = format!("{}{name}", &old[..old.len() - symbol.name.len()]);
        if !site.module.has_state(item) {
            return Ok(None);
        }
        if !needs_blocks(site.analysis, &site.module, item) {
            self.unwritten.extend(unwritten_moves(
                site.analysis,
                (&site.module, item),
                (&new, Some(key)),
                site.cancel,
            )?);
            return Ok(None);
        }
        if let Some(edits) = reversed_move(site.analysis, &site.module, &old, (&new, Some(&key)))? {
            self.edits.extend(edits);
            return Ok(None);
        }
        Ok(Some((old.to_string(), new + &step)))
    }

    pub(super) fn write_moves(&mut self, site: &Site, moves: &[(String, String)]) -> Result<(), Reason> {
        if !moves.is_empty() {
            self.edits.push(moved_blocks(site.analysis, &site.module, site.item, moves)?);
        }
        Ok(())
    }
}
