//! Which declarations are at a place. A module may have thousands, each with a finding that asks.

use tfeach_syntax::{Attribute, Block, Span};

use super::{Item, Module};

pub(super) struct Place {
    span: Span,
    /// The furthest end of this and the earlier places in its file. A `check` block holds its data source.
    reach: u32,
    item: Item,
}

impl Module {
    /// The declarations whose text the span touches, in the order of [`Module::items`].
    pub fn items_at(&self, span: Span) -> Vec<Item> {
        if self.overrides.contains(&span.file) {
            return self.items().filter(|item| self.is_touched_in_override(*item, span)).collect();
        }
        let places = self.places.get_or_init(|| self.index_places());
        let first = places.partition_point(|it| (it.span.file, it.reach) < (span.file, span.start));
        let near = places[first..].iter().take_while(|it| it.span.file == span.file && it.span.start <= span.end);
        let mut items: Vec<Item> = near.filter(|it| it.span.touches(span)).map(|it| it.item).collect();
        items.sort();
        items
    }

    pub fn item_at(&self, span: Span) -> Option<Item> {
        self.items_at(span).first().copied()
    }

    fn index_places(&self) -> Vec<Place> {
        let mut spans: Vec<(Span, Item)> = self.items().map(|item| (self.span(item), item)).collect();
        spans.sort();
        let mut places: Vec<Place> = Vec::with_capacity(spans.len());
        for (span, item) in spans {
            let earlier = places.last().filter(|it| it.span.file == span.file).map_or(0, |it| it.reach);
            places.push(Place { span, reach: earlier.max(span.end), item });
        }
        places
    }

    /// What an override file sets is merged into a block of another file.
    fn is_touched_in_override(&self, item: Item, span: Span) -> bool {
        let body = &self.block(item).body;
        let is_merged = span.file != body.span.file && !matches!(item, Item::Local(_));
        let mut parts = body.attributes.iter().map(Attribute::span).chain(body.blocks.iter().map(Block::span));
        self.span(item).touches(span) || is_merged && parts.any(|part| part.touches(span))
    }
}
