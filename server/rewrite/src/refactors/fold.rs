//! Folds similar blocks into one with a `for_each`, whose map holds what differs.

use super::repeat::{is_offered, name_of, require_single};
use super::to_dynamic::Table;
use crate::prelude::*;

/// Terraform reads these before there is an `each`.
const FIXED: [&str; 5] = ["source", "version", "provider", "providers", "depends_on"];

pub(super) static REFACTORING: Refactoring = Refactoring {
    name: "fold",
    summary: "Fold similar blocks into one for_each, with moved blocks",
    extracts: false,
    takes_key: false,
    offer: |site| {
        let count = if is_offered(site) { similar(site).len() } else { 0 };
        Offer::single(&title(count), count > 1)
    },
    propose,
};

fn title(count: usize) -> String {
    format!("Fold {count} similar blocks into one for_each")
}

/// The block and those like it in its file, in order of place. A selection of several blocks limits them to those.
fn similar(site: &Site) -> Vec<Item> {
    let (module, own) = (&site.module, site.block());
    let is_alike = |item: &Item| {
        let other = module.block(*item);
        let is_chosen = other.span().touches(site.place) || own.span().end + 1 >= site.place.end;
        let is_same_kind =
            other.kind.name == own.kind.name && (other.labels.len() == 1 || other.label(0) == own.label(0));
        *item != site.item
            && other.span().file == site.source.id
            && is_chosen
            && is_same_kind
            && Repeat::of(other).is_none()
            && have_same_form(site, own, other)
    };
    let mut chosen = vec![site.item];
    for item in module.items().filter(|it| it.has_instances()).filter(is_alike) {
        // One block cannot depend on itself.
        if chosen.iter().all(|other| !reaches(module, item, *other) && !reaches(module, *other, item)) {
            chosen.push(item);
        }
    }
    chosen.sort_by_key(|item| module.span(*item));
    chosen
}

/// The same arguments and nested blocks, and the same text wherever `each` cannot be read. A resource takes a null
/// for an argument that is left out, so up to half of its arguments may be missing from the other.
fn have_same_form(site: &Site, one: &Block, other: &Block) -> bool {
    let all = one.body.attributes.iter().chain(&other.body.attributes);
    let names: FxHashSet<&str> = all.map(|it| it.name.name.as_str()).collect();
    let values = |name: &str| one.body.value(name).zip(other.body.value(name));
    let is_same = |name: &&str| values(name).is_some_and(|(one, other)| one.is_same(other));
    let shared = names.iter().filter(|name| values(name).is_some()).count();
    let needed = if matches!(site.item, Item::Resource(_)) { names.len().div_ceil(2) } else { names.len() };
    let is_alike = |(one, other): (&Block, &Block)| match one.can_be_dynamic() && one.labels.is_empty() {
        true => one.kind.name == other.kind.name && have_same_form(site, one, other),
        false => site.source.slice(one.span()) == site.source.slice(other.span()),
    };
    shared >= needed
        && names.iter().filter(|name| FIXED.contains(name)).all(is_same)
        && one.body.blocks.len() == other.body.blocks.len()
        && one.body.blocks.iter().zip(&other.body.blocks).all(is_alike)
}

/// Whether `user` depends on the item, directly or not.
fn reaches(module: &Module, item: Item, user: Item) -> bool {
    let (mut seen, mut waiting) = (FxHashSet::default(), vec![item]);
    while let Some(next) = waiting.pop() {
        waiting.extend(module.users(next).iter().filter(|it| seen.insert(**it)));
    }
    seen.contains(&user)
}

fn propose(site: &Site, _: Option<&str>) -> Result<Vec<Rewrite>, Reason> {
    require_single(site)?;
    let items = similar(site);
    if items.len() < 2 {
        return Err(format!("no other block in the file is like `{}` and independent of it", site.address()));
    }
    let blocks: Vec<&Block> = items.iter().map(|item| &**site.module.block(*item)).collect();
    let (name, keys) = names(site, &blocks);
    let (mut rewrite, mut moves) = (Rewrite::new(title(items.len()), Vec::new()), Vec::new());
    for (item, key) in items.iter().zip(&keys) {
        let own = Site::at(site.analysis, site.module.header(*item), site.cancel)?;
        own.require_whole()?;
        moves.extend(rewrite.make_instance(site, *item, &name, InstanceKey::Key(key.into()))?);
    }
    let mut table = Table::new(site, "each", blocks.len());
    table.keys = keys.iter().map(|key| write::string(key)).collect();
    let content = table.content(&blocks, "")?;
    let entries =
        table.elements(&blocks, &content, |position, object| format!("{} = {object}", write::key(&keys[position])));
    let for_each = match entries.lines().all(|line| line.ends_with("= {}")) {
        true => format!("toset([{}])", table.keys.join(", ")),
        false => format!("{{\n{entries}}}"),
    };
    let start = site
        .source
        .slice(blocks[0].header().at_start().to(blocks[0].labels[blocks[0].labels.len() - 1].span.at_start()));
    let gap = if content.is_empty() { "" } else { "\n" };
    let text = format!("{start}\"{name}\" {{\nfor_each = {for_each}\n{gap}{content}}}");
    for block in blocks {
        let extent = place::with_comments_above(&site.source, block.span());
        let is_own = block.header() == site.block().header();
        rewrite.edits.push(if is_own { Edit::replace(extent, &text) } else { table.removal(extent) });
    }
    rewrite.write_moves(site, &moves)?;
    Ok(vec![rewrite])
}

/// The new block's name and the keys: `app`, with `logs` and `data`, for `app_logs` and `app_data`.
fn names(site: &Site, blocks: &[&Block]) -> (String, Vec<String>) {
    let all: Vec<&str> = blocks.iter().map(|block| name_of(block)).collect();
    let (first, is_gap) = (all[0], ['_', '-']);
    let starts = first.rmatch_indices(is_gap).map(|(at, _)| (&first[..=at], ""));
    let ends = first.match_indices(is_gap).map(|(at, _)| ("", &first[at..]));
    let rest = |(start, end): (&str, &str)| -> Option<Vec<String>> {
        all.iter()
            .map(|it| it.strip_prefix(start)?.strip_suffix(end).filter(|it| !it.is_empty()).map(String::from))
            .collect()
    };
    let shared =
        starts.chain(ends).find_map(|it| Some(([it.0, it.1].concat().trim_matches(is_gap).to_string(), rest(it)?)));
    let shared = shared.filter(|(name, _)| tfeach_syntax::is_identifier(name));
    let (wish, keys) = shared.unwrap_or_else(|| ("this".into(), all.iter().map(ToString::to_string).collect()));
    // A `moved` or `removed` block may name an address that is no longer declared.
    let address = site.address();
    let is_free = |name: &String| {
        let new = format!("{}{name}", &address[..address.len() - name_of(site.block()).len()]);
        let is_named = |it: &tfeach_eval::BlockRef| {
            it.body.attributes.iter().any(|it| site.workspace().text(it.value.span).split('[').next() == Some(&new))
        };
        site.module.items().all(|it| site.module.address(it) != new) && !site.module.others.iter().any(is_named)
    };
    let numbered = (2..).map(|number| format!("{wish}_{number}"));
    ([wish.clone()].into_iter().chain(numbered).find(is_free).unwrap_or_default(), keys)
}
