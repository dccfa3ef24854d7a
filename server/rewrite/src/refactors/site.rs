//! The declaration that a refactoring is asked for.

use tfeach_check::occurrences::Symbol;

use super::place_of;
use crate::prelude::*;

pub(crate) struct Site<'a> {
    pub analysis: &'a Analysis,
    pub cancel: &'a Cancel,
    /// The cursor, the selection or the line.
    pub place: Span,
    pub source: Arc<Source>,
    pub module: Arc<Module>,
    pub item: Item,
}

impl<'a> Site<'a> {
    pub fn at(analysis: &'a Analysis, place: Span, cancel: &'a Cancel) -> Result<Site<'a>, Reason> {
        let module = analysis.layout().module_with(place.file).ok_or("no module here has this file")?.clone();
        let source = analysis.workspace().source(place.file).map_err(|_| "the file cannot be read")?;
        if source.is_json() {
            return Err("tfeach does not rewrite JSON syntax".into());
        }
        let item = module.item_at(place).ok_or("no block is declared there")?;
        Ok(Site { analysis, cancel, place, source, module, item })
    }

    pub fn workspace(&self) -> &'a Workspace {
        self.analysis.workspace()
    }

    pub fn block(&self) -> &Block {
        self.module.block(self.item)
    }

    pub fn address(&self) -> Str {
        self.module.address(self.item)
    }

    pub fn has_instances(&self) -> bool {
        self.item.has_instances()
    }

    pub fn rekey(&self) -> Rekey<'_> {
        Rekey::new(self.analysis, &self.module, self.item)
    }

    /// The block, then the nested blocks at the place, outermost first.
    pub fn blocks_at_place(&self) -> Vec<&Block> {
        let nested = std::iter::successors(Some(self.block()), |block| {
            block.body.blocks.iter().find(|inner| inner.span().touches(self.place))
        });
        nested.collect()
    }

    /// Fails where part of the block, or of the code that reads it, is out of sight.
    pub fn require_whole(&self) -> Result<(), Reason> {
        let own = self.block();
        let is_same =
            |it: &&Block| it.kind.name == own.kind.name && [0, 1].iter().all(|n| it.label(*n) == own.label(*n));
        let parts = self.module.sources.iter().flat_map(|source| &source.body().tree.blocks).filter(is_same);
        require_readable(&self.module)?;
        if !self.module.twins.is_empty() {
            Err("the module has `.tofu` files that stand in for its `.tf` files, and only one kind would be edited"
                .into())
        } else if !own.labels.is_empty() && !matches!(self.item, Item::Other(_)) && parts.count() > 1 {
            Err(format!("`{}` is declared in more than one place, as by an override file", self.address()))
        } else if self.analysis.layout().modules_with(self.source.id).any(|it| it.path != self.module.path) {
            Err("several modules share this file through links".into())
        } else {
            Ok(())
        }
    }
}

pub(super) fn require_readable(module: &Module) -> Result<(), Reason> {
    if module.is_damaged() { Err("the module has a syntax error or a file that cannot be read".into()) } else { Ok(()) }
}

pub(super) fn require_written_out(analysis: &Analysis, symbol: &Symbol) -> Result<(), Reason> {
    let is_generated = |span: &Span| analysis.workspace().text(*span) != symbol.name;
    match symbol.spans().find(is_generated).or(symbol.untraced.first().copied()) {
        Some(span) => Err(format!("the name is computed or generated at {}", place_of(analysis, span))),
        None => Ok(()),
    }
}
