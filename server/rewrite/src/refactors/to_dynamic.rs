//! Turns repeated nested blocks into one `dynamic` block.

use crate::prelude::*;

/// An element that is longer than this goes on several lines.
const ONE_LINE: usize = 90;

pub(super) static REFACTORING: Refactoring = Refactoring {
    name: "to-dynamic",
    summary: "Turn repeated nested blocks into one dynamic block",
    extracts: false,
    takes_key: false,
    offer: |site| repeated(site).map_or(Vec::new(), |blocks| Offer::single(&title(&blocks), true)),
    propose,
};

fn title(blocks: &[&Block]) -> String {
    format!("Convert the `{}` blocks to a dynamic block", blocks[0].kind.name)
}

/// Two or more blocks of one kind in one body: the innermost at the place, else the first in the block.
fn repeated<'a>(site: &'a Site) -> Option<Vec<&'a Block>> {
    let around = site.blocks_at_place();
    let is_expanded = around.iter().all(|it| matches!(&*it.kind.name, "dynamic" | "content") || it.can_be_dynamic());
    if !matches!(site.item, Item::Resource(_)) || !is_expanded {
        return None;
    }
    let at_place = around.windows(2).rev().find_map(|pair| siblings(pair[0], pair[1]));
    at_place.or_else(|| around.iter().rev().find_map(|block| first_within(block)))
}

fn siblings<'a>(parent: &'a Block, block: &'a Block) -> Option<Vec<&'a Block>> {
    let same: Vec<&Block> = parent.body.blocks_of(&block.kind.name).collect();
    (same.len() > 1 && block.can_be_dynamic() && same.iter().all(|it| it.labels.is_empty())).then_some(same)
}

fn first_within(parent: &Block) -> Option<Vec<&Block>> {
    let mut nested = parent.body.blocks.iter();
    let own = nested.clone().find_map(|block| siblings(parent, block));
    own.or_else(|| nested.find_map(|block| first_within(block).filter(|_| block.can_be_dynamic())))
}

fn propose(site: &Site, _: Option<&str>) -> Result<Vec<Rewrite>, Reason> {
    let blocks = repeated(site).ok_or_else(|| format!("`{}` has no repeated nested blocks", site.address()))?;
    let kind = &blocks[0].kind.name;
    let whole = blocks[0].span().to(blocks[blocks.len() - 1].span());
    if has_dynamic_within(site.block(), kind, whole) {
        return Err(format!("a `dynamic` block stands among the `{kind}` blocks, so their order would change"));
    }
    let iterator = Names::at(&site.source, site.block().span()).fresh(&[kind, &format!("{kind}_item")]);
    let mut table = Table::new(site, &iterator, blocks.len());
    let content = table.content(&blocks, "")?;
    let extent = |block: &Block| place::with_comments_above(&site.source, block.span());
    let elements = table.elements(&blocks, &content, |_, object| format!("{object},"));
    let renaming = if *kind == iterator { String::new() } else { format!("iterator = {iterator}\n") };
    let text = format!("dynamic \"{kind}\" {{\nfor_each = [\n{elements}]\n{renaming}\ncontent {{\n{content}}}\n}}");

    let removal = |block: &&Block| table.removal(extent(block));
    let edits = [Edit::replace(extent(blocks[0]), text)].into_iter().chain(blocks[1..].iter().map(removal)).collect();
    Ok(vec![Rewrite::new(title(&blocks), edits)])
}

/// Whether a `dynamic` block of this kind is a sibling of those that the span reaches from and to.
fn has_dynamic_within(parent: &Block, kind: &str, span: Span) -> bool {
    parent.body.blocks.iter().any(|block| match block.span().contains(span) {
        true => has_dynamic_within(block, kind, span),
        false => block.kind.name == "dynamic" && block.label(0) == Some(kind) && span.contains(block.span()),
    })
}

/// The arguments that differ: a row for each block.
pub(super) struct Table<'a> {
    site: &'a Site<'a>,
    iterator: &'a str,
    rows: Vec<Vec<(String, String)>>,
    /// The code of each row's key, if the rows are a map.
    pub keys: Vec<String>,
}

impl<'a> Table<'a> {
    pub fn new(site: &'a Site<'a>, iterator: &'a str, rows: usize) -> Table<'a> {
        Table { site, iterator, rows: vec![Vec::new(); rows], keys: Vec::new() }
    }

    /// A line for each row, which `line` makes of its position and its object, below the comments of its block.
    pub fn elements(&self, blocks: &[&Block], content: &str, line: impl Fn(usize, &str) -> String) -> String {
        let (source, mut text) = (&self.site.source, String::new());
        for (position, (block, row)) in blocks.iter().zip(&self.rows).enumerate() {
            let object = write::object(row.iter().map(|(name, code)| (name.as_str(), code.as_str())), ONE_LINE);
            let extent = place::with_comments_above(source, block.span());
            let inside = source.comments().iter().filter(|it| extent.contains(**it)).map(|it| source.slice(*it));
            let lost = inside.filter(|comment| !object.contains(comment) && !content.contains(comment));
            text.extend(lost.map(|comment| format!("{}\n", comment.trim_end())));
            text += &(line(position, &object) + "\n");
        }
        text
    }

    /// Removes a block with the blank lines above it, or below it at the top of a file.
    pub fn removal(&self, block: Span) -> Edit {
        let start = self.site.source.text[..block.start as usize].trim_end().len();
        let is_first = self.site.source.text[..start].trim_start_matches('\u{feff}').is_empty();
        if is_first {
            place::remove(&self.site.source, block)
        } else {
            Edit::delete(Span { start: start as u32, ..block })
        }
    }

    /// One body for all the blocks. What differs among them goes into the rows, under names that start with `prefix`.
    pub fn content(&mut self, blocks: &[&Block], prefix: &str) -> Result<String, Reason> {
        let mut names: Vec<&str> = Vec::new();
        for attribute in blocks.iter().flat_map(|block| &block.body.attributes) {
            let name = attribute.name.name.as_str();
            names.extend(Some(name).filter(|name| !names.contains(name)));
        }
        let mut content: String = names.iter().map(|name| self.argument(blocks, name, prefix)).collect();
        let kinds = |block: &Block| block.body.blocks.iter().map(|it| it.kind.name.clone()).collect::<Vec<_>>();
        if blocks.iter().any(|block| kinds(block) != kinds(blocks[0])) {
            return Err(format!("the `{}` blocks do not all have the same blocks inside", blocks[0].kind.name));
        }
        for (position, first) in blocks[0].body.blocks.iter().enumerate() {
            let nested: Vec<&Block> = blocks.iter().map(|block| &block.body.blocks[position]).collect();
            let (kind, text) = (&first.kind.name, self.site.source.slice(first.span()));
            content += &match nested.iter().all(|it| self.site.source.slice(it.span()) == text) {
                true => format!("\n{text}\n"),
                false if !first.labels.is_empty() => return Err(format!("the `{kind}` blocks inside them differ")),
                false => format!("\n{kind} {{\n{}}}\n", self.content(&nested, &format!("{prefix}{kind}_"))?),
            };
        }
        Ok(content.trim_start().into())
    }

    fn argument(&mut self, blocks: &[&Block], name: &str, prefix: &str) -> String {
        let code = |it| write::code(self.site.workspace(), it, Precedence::Conditional);
        let codes: Vec<String> =
            blocks.iter().map(|block| block.body.value(name).map_or("null".into(), code)).collect();
        if codes.iter().all(|code| *code == codes[0]) {
            return format!("{name} = {}\n", codes[0].trim_end());
        }
        if codes == self.keys {
            return format!("{name} = {}.key\n", self.iterator);
        }
        let mut field = format!("{prefix}{name}");
        while self.rows[0].iter().any(|(taken, _)| *taken == field) {
            field = format!("other_{field}");
        }
        self.rows.iter_mut().zip(codes).for_each(|(row, code)| row.push((field.clone(), code.trim_end().into())));
        format!("{name} = {}.value{}\n", self.iterator, write::attribute(&field))
    }
}
