//! The blocks and arguments of a file, and the declarations of a workspace.

use crate::completion::{has_letters_of, label};
use crate::prelude::*;

pub struct Heading {
    pub name: String,
    pub kind: HeadingKind,
    pub span: Span,
    /// The part that names it.
    pub header: Span,
    pub children: Vec<Heading>,
}

#[derive(Clone, Copy)]
pub enum HeadingKind {
    Block,
    Module,
    /// A variable, a local or an output.
    Value,
    Argument,
}

pub fn outline(source: &Source) -> Vec<Heading> {
    if source.has_body() { headings(&source.body().tree, HeadingKind::Value) } else { Vec::new() }
}

fn headings(body: &Body, of_attributes: HeadingKind) -> Vec<Heading> {
    let mut found = Vec::new();
    for attribute in &body.attributes {
        let (name, span, header) = (label(&attribute.name.name), attribute.span(), attribute.name.span);
        found.push(Heading { name, kind: of_attributes, span, header, children: Vec::new() });
    }
    for block in &body.blocks {
        let labels: String = block.labels.iter().map(|label| format!(" {}", show::quoted(&label.name))).collect();
        let inner = if block.kind.name == "locals" { HeadingKind::Value } else { HeadingKind::Argument };
        found.push(Heading {
            name: label(&block.kind.name) + &labels,
            kind: kind_of(block),
            span: block.span(),
            header: block.header(),
            children: headings(&block.body, inner),
        });
    }
    found.sort_by_key(|heading| heading.span);
    found
}

fn kind_of(block: &Block) -> HeadingKind {
    match block.kind.name.as_str() {
        "variable" | "output" | "locals" => HeadingKind::Value,
        "module" => HeadingKind::Module,
        _ => HeadingKind::Block,
    }
}

/// The declarations whose addresses have the letters of `query` in order. The closest matches come first.
pub fn declarations(analysis: &Analysis, query: &str, most: usize) -> Vec<Heading> {
    let query = query.to_ascii_lowercase().replace(' ', "");
    let mut found = Vec::new();
    for module in analysis.layout().modules.iter().filter(|module| !module.is_copy) {
        for item in
            module.items().filter(|item| !module.block(*item).labels.is_empty() || matches!(item, Item::Local(_)))
        {
            let address = module.address(item);
            if has_letters_of(&address, &query) {
                let is_scattered = !address.to_ascii_lowercase().contains(&query);
                found.push(((is_scattered, address.len()), module, item));
            }
        }
    }
    found.sort_by_key(|(rank, ..)| *rank);
    let headings = found.into_iter().take(most).map(|(_, module, item)| Heading {
        name: show::printable(&module.address(item)),
        kind: kind_of(module.block(item)),
        span: module.span(item),
        header: module.header(item),
        children: Vec::new(),
    });
    headings.collect()
}
