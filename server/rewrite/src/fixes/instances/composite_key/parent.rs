//! Gives a `for_each` block one instance for each pair of an instance of its parent and an element of its own.
//!
//! The parent is the repeated resource or module that the block reads with no key, or with `count.index`. Other
//! blocks that are repeated in step with it get the same key. The two parts of the composite key are joined by
//! a separator that no known key of the parent holds, so no two pairs can get the same one. A second action also
//! writes `moved` blocks, which keep the existing instances under the first parent. Code that picks an
//! instance by its old key gets the pair of the parent that it reads, or else of the first.
//! A `count` beside the `for_each` stands in for the parent.
//!
//! Blocks that walk the same collection and read the same parent, or read such a block by `each.key`, are converted
//! together, with the pairs in a local. It is not offered where the parent walks that collection too.

use super::family;
use super::pairs::{self, OldKey, known_keys, separator_for};
use crate::prelude::*;

/// A parent's `count` or `for_each` that is longer than this is not repeated.
const LONGEST_COPY: usize = 48;

/// The block that gets the composite key.
pub(super) struct Child<'a> {
    pub cx: &'a Context<'a>,
    pub module: &'a Module,
    pub item: Item,
    /// Its own `for_each`.
    pub collection: &'a Expr,
}

/// The loop variables, which are also the attributes of each new element.
struct Variables {
    parent: String,
    key: String,
    /// The same as `key` for a set.
    value: String,
}

pub(super) fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (module, item @ (Item::Resource(_) | Item::Call(_))) = cx.declaration()? else { return None };
    let block: &Block = module.block(item);
    let collection = &block.body.attribute("for_each").filter(|it| !it.value.span.contains(cx.site))?.value;
    let child = Child { cx, module: &module, item, collection };
    let count = block.body.attribute("count");
    let parent = if count.is_some() { None } else { Some(child.parent().filter(|it| !child.has_one_for_each(*it))?) };
    let repeat = match parent {
        Some(parent) => Repeat::of(module.block(parent))?,
        None => Repeat::Count(count.filter(|it| child.makes_copies(&it.value))?),
    };
    if parent.is_some() && cx.code(&repeat.attribute().value) == "1" {
        return None;
    }
    // Code that reads a parent with no key was written for one instance, which may exist.
    let is_keyless = cx.finding.rule == &rules::missing_instance_key::RULE && matches!(repeat, Repeat::ForEach(_));
    let once_single = parent.filter(|it| is_keyless && module.has_state(*it));
    let family = family::of(&child, parent)?;
    let items: Vec<Item> = family.iter().map(|it| it.item).collect();
    let (leaders, followers): (Vec<&Child>, Vec<&Child>) = family.iter().partition(|it| !it.follows(&items));
    let (block, collection) = (module.block(leaders.first()?.item), leaders.first()?.collection);
    let (own_values, parent_values) = (cx.values(collection), cx.values(&repeat.attribute().value));
    // A `for` would take a list, and so hide that fault behind keys that are mere positions.
    if own_values.iter().any(|value| value.kind() == Kind::Sequence && !value.marks().contains(Marks::LOOSE)) {
        return None;
    }

    let mut names = Names::at(&*cx.workspace().source(collection.span.file).ok()?, collection.span);
    names.avoid(&repeat.attribute().value);
    let parent_noun =
        parent.or_else(|| child.indexed_block()).map_or("copy".into(), |it| names::instance_noun(module.block(it)));
    let own_noun = names::element_noun(collection).unwrap_or_else(|| names::instance_noun(block));
    let value = names.fresh(&[&own_noun, &format!("{own_noun}_item")]);
    let variables = Variables {
        parent: names.suffixed(&parent_noun, if matches!(repeat, Repeat::Count(_)) { "index" } else { "key" }),
        key: if are_all(&own_values, Kind::Set) { value.clone() } else { names.suffixed(&own_noun, "key") },
        value,
    };
    let separator = if matches!(repeat, Repeat::Count(_)) { "-" } else { separator_for(&known_keys(&parent_values))? };
    let plural = names::plural(&own_noun);
    let local = Names::of_locals(&module)
        .fresh(&[&format!("{parent_noun}_{plural}"), &format!("{parent_noun}_{own_noun}_pairs")]);
    let (mut rewritten, mut read, mut is_shared) = (Vec::new(), Vec::new(), leaders.len() > 1);
    for member in &family {
        let is_follower = followers.iter().any(|it| it.item == member.item);
        let pair = if is_follower { format!("local.{local}[each.key]") } else { "each.value".into() };
        let (edits, variables) = member.rewrite(parent, &items, &pair, &variables, separator)?;
        is_shared |= is_follower && !edits.is_empty();
        rewritten.extend(edits);
        read.extend(variables);
    }
    rewritten.extend(count.map(|count| place::remove(&cx.source, count.span())));
    let first = match repeat {
        Repeat::Count(_) => format!("0{separator}"),
        Repeat::ForEach(_) => format!("${{keys({})[0]}}{separator}", module.address(parent?)),
    };
    let start = |user: Item| {
        let Some(parent) = parent else { return Some(first.clone()) };
        // Any span outside the reader will do for the `for_each` of one that has none.
        let for_each = module.block(user).body.value("for_each");
        let reader = Child { cx, module: &module, item: user, collection: for_each.unwrap_or(collection) };
        match reader.key_for(parent) {
            // It gets pairs of its own first, and then it has a key for the parent.
            _ if for_each.is_some() && reader.wants_pairs(parent) => None,
            Some(key) => Some(format!("${{{}}}{separator}", cx.code(key))),
            None => Some(first.clone()),
        }
    };
    for item in &items {
        let rekey = Rekey { together: &items, ..Rekey::new(cx.analysis, &module, *item) };
        rewritten.extend(rekey.readers(|used| pairs::in_reader(cx, &module, used, start(used.user))).ok()?);
    }

    let Variables { parent: outer, key, value } = &variables;
    let element =
        pairs::element([outer, key, value].into_iter().filter(|name| *name == outer || read.contains(&name.as_str())));
    let inner = if key == value { key.clone() } else { format!("{key}, {value}") };
    let instance = names.fresh(&[&parent_noun]);
    let clauses = match parent {
        Some(parent) => outer_clauses(&child, parent, &parent_values, outer, &instance)?,
        None => vec![format!("{outer} in range({})", cx.code(&count?.value))],
    };
    for clause in clauses {
        let entry = format!("\n\"${{{outer}}}{separator}${{{key}}}\" => {element}\n}}");
        let (head, tail) = pairs::around(collection, &format!("for {clause} : {{\nfor {inner} in"), &entry);
        let mut edits = write::wrap(collection, &head, &tail).to_vec();
        if is_shared {
            let (source, code) = (cx.workspace().source(collection.span.file).ok()?, cx.code(collection));
            edits = place::add_local(&source, collection.span, &local, &format!("{head}{code}{tail}"))?;
            edits.extend(leaders.iter().map(|it| Edit::replace(it.collection.span, format!("local.{local}"))));
        }
        edits.extend(rewritten.clone());
        candidates.extend(pairs::candidates(
            &module,
            &items,
            once_single,
            collection.span,
            edits,
            OldKey::After(separator),
        ));
    }
    Some(())
}

/// The ways to loop over the parent's keys. Its own expression reads best, and does not make the keys wait for it.
fn outer_clauses(child: &Child, parent: Item, values: &[Value], key: &str, instance: &str) -> Option<Vec<String>> {
    let (repeat, address) = (Repeat::of(child.module.block(parent))?, child.module.address(parent));
    let expr = &repeat.attribute().value;
    let text = child.cx.workspace().text(expr.span);
    let is_native = child.cx.workspace().source(expr.span.file).is_ok_and(|source| !source.is_json());
    let (own, by_address) = match repeat {
        Repeat::Count(_) => (Some(format!("range({text})")), format!("range(length({address}))")),
        Repeat::ForEach(_) if are_all(values, Kind::Set) => {
            (Some(write::code(child.cx.workspace(), expr, Precedence::Or)), format!("keys({address})"))
        }
        Repeat::ForEach(_) => {
            (are_all(values, Kind::Mapping).then(|| format!("keys({text})")), format!("keys({address})"))
        }
    };
    let own = own.filter(|_| is_native && text.len() <= LONGEST_COPY && !text.contains('\n'));
    let plain = own.into_iter().chain([by_address]).map(|keys| format!("{key} in {keys}"));
    // `range` stops at 1024 numbers.
    Some(plain.chain([format!("{key}, {instance} in {address}")]).collect())
}

/// Whether every value is of this kind, in any call of the module too.
fn are_all(values: &[Value], kind: Kind) -> bool {
    !values.is_empty() && values.iter().all(|value| value.kind() == kind)
}

impl<'a> Child<'a> {
    /// The references outside the block's `for_each` and `count`.
    pub fn uses(&self, visit: &mut dyn FnMut(&Use<'a>)) {
        self.module.uses(self.item, &mut |used| {
            if !used.is_in("count") && !self.collection.span.contains(used.expr.span) {
                visit(used);
            }
        });
    }

    /// The other repeated block that a reference names.
    pub fn repeated(&self, used: &Use) -> Option<Item> {
        self.module.resolve(&used.target).filter(|item| *item != self.item && self.module.repeat(*item).is_some())
    }

    /// Whether the block's own `count` gives copies that differ, rather than switching it on and off.
    fn makes_copies(&self, count: &Expr) -> bool {
        let mut reads_index = false;
        self.uses(&mut |used| reads_index |= is_count_index(used.expr));
        reads_index && switch_of(count).is_none()
    }

    /// The first block that is read as `node[count.index]`.
    fn indexed_block(&self) -> Option<Item> {
        let mut found = None;
        self.uses(&mut |used| found = found.or(self.repeated(used).filter(|_| used.key().is_some_and(is_count_index))));
        found
    }

    fn parent(&self) -> Option<Item> {
        let mut indexes = Vec::new();
        self.uses(&mut |used| indexes.extend(is_count_index(used.expr).then_some(used.expr.span)));
        // The smallest expression around `count.index` that reads a repeated block is likely to index it.
        let around = self.cx.source.around(self.cx.site).expressions;
        let mut found: Vec<((bool, usize), Item)> = Vec::new();
        self.uses(&mut |used| {
            let Some(item) = self.repeated(used) else { return };
            let is_keyless = self.lacks_key(used, item);
            if is_keyless && used.step.is_some_and(|step| step.span == self.cx.site) {
                found.push(((true, usize::MAX), item));
            } else if indexes.contains(&self.cx.site) {
                let nearness = around.iter().filter(|expr| expr.span.contains(used.expr.span)).count();
                let is_indexed = indexes.iter().any(|index| self.is_indexed_by(used, *index));
                found.extend((is_indexed || is_keyless).then_some(((is_indexed, nearness), item)));
            }
        });
        found.into_iter().rev().max_by_key(|(rank, _)| *rank).map(|(_, item)| item)
    }

    /// As in `node[count.index]`, `node[*].id[count.index]` and `element(node[*].id, count.index)`.
    fn is_indexed_by(&self, used: &Use, index: Span) -> bool {
        let picks = |from: &Expr, key: &Expr| from.span.contains(used.expr.span) && key.span.contains(index);
        self.cx.source.around(index).expressions.iter().any(|expr| {
            let parts = expr.as_pick().or(expr.as_splat().map(|it| (&it.source, &it.each)));
            parts.is_some_and(|(from, key)| picks(from, key))
        })
    }

    /// Whether an attribute is read from the block as a whole. After a `for_each` module, a name may be a key.
    pub fn lacks_key(&self, used: &Use, item: Item) -> bool {
        let Some((step, attr)) = used.step.and_then(|step| Some((step, step.as_attr()?))) else { return false };
        match (item, Repeat::of(self.module.block(item))) {
            (Item::Call(position), Some(Repeat::ForEach(_))) => match self.module.calls[position].directory {
                Some(callee) => self.cx.workspace().module(callee).outputs.contains_key(&attr.name.name),
                None => self.cx.workspace().text(step.span) == self.cx.workspace().text(self.cx.site),
            },
            _ => true,
        }
    }

    /// Whether the block has one instance for each of the parent's already, and so lacks only the key to read it by.
    fn has_one_for_each(&self, parent: Item) -> bool {
        let repeats = Repeat::of(self.module.block(self.item)).zip(Repeat::of(self.module.block(parent)));
        self.is_in_step(self.item, parent)
            || repeats.is_some_and(|(own, other)| self.module.are_repeated_alike(own, other))
    }

    /// Whether two blocks have the same instance keys, by what their `count` or `for_each` says.
    pub fn is_in_step(&self, one: Item, other: Item) -> bool {
        let follows = |expr: &Expr, item| self.module.item_named(expr.without_calls(&["length"])) == Some(item);
        match (self.module.repeat(one), self.module.repeat(other)) {
            (Some(Repeat::Count(a)), Some(Repeat::Count(b))) | (Some(Repeat::ForEach(a)), Some(Repeat::ForEach(b))) => {
                a.value.is_same(&b.value) || follows(&a.value, other) || follows(&b.value, one)
            }
            _ => false,
        }
    }

    /// The edits to the block's body, and the variables that it then reads. `pair` is the code for its pair.
    fn rewrite<'v>(
        &self,
        parent: Option<Item>,
        family: &[Item],
        pair: &str,
        variables: &'v Variables,
        separator: &str,
    ) -> Option<(Vec<Edit>, Vec<&'v str>)> {
        let is_counted = parent.is_none_or(|it| matches!(Repeat::of(self.module.block(it)), Some(Repeat::Count(_))));
        let parent_key = format!("{pair}.{}", variables.parent);
        let (is_follower, reads_parent) = (self.follows(family), parent.is_none_or(|it| self.wants_pairs(it)));
        let (mut read, mut settled_keys) = (Vec::new(), Vec::new());
        let rewrite = |used: &Use<'a>| {
            let partner = self.repeated(used).filter(|item| parent.is_some_and(|it| self.is_in_step(*item, it)));
            let is_relative = self.repeated(used).is_some_and(|item| family.contains(&item));
            let edit = match (used.target, used.step.zip(used.key())) {
                _ if settled_keys.contains(&used.expr.span) => return Vec::new(),
                // With nothing else of the parent in the block, only the whole key keeps its names apart.
                (Target::Each(name), _) if name.name == "key" && !reads_parent && pairs::names_instance(used) => {
                    return Vec::new();
                }
                (Target::Each(name), _) if name.name == "key" || name.name == "value" && !is_follower => {
                    let variable = if name.name == "key" { &variables.key } else { &variables.value };
                    read.push(variable.as_str());
                    Edit::replace(used.expr.span, format!("{pair}.{variable}"))
                }
                (_, Some((step, _))) if is_relative && used.is_in("depends_on") => replace_step(step, ""),
                (_, Some((_, key))) if is_relative && self.is_own_key(key) => {
                    settled_keys.push(key.span);
                    if is_each(key, "key") {
                        return Vec::new();
                    }
                    Edit::replace(key.span, "each.key")
                }
                (_, Some((_, key))) if is_relative => {
                    let head = format!("\"${{{parent_key}}}{separator}");
                    let Some(text) = key.as_string() else {
                        return Edit::wrap(key.span, format!("{head}${{"), "}\"").into();
                    };
                    Edit::replace(key.span, format!("{head}{}\"", write::string_part(text)))
                }
                (_, Some((step, key))) if partner.is_some() && is_count_index(key) => {
                    settled_keys.push(key.span);
                    if used.is_in("depends_on") { replace_step(step, "") } else { Edit::replace(key.span, &parent_key) }
                }
                _ if partner.is_some_and(|item| self.lacks_key(used, item)) && !used.is_in("depends_on") => {
                    Edit::after(used.expr.span, format!("[{parent_key}]"))
                }
                _ if is_counted && is_count_index(used.expr) => Edit::replace(used.expr.span, &parent_key),
                _ => return Vec::new(),
            };
            vec![edit]
        };
        let old_key_on_destroy = Some(format!("regex(\"{separator}(.*)\", each.key)[0]"));
        let edits =
            Rekey { old_key_on_destroy, ..Rekey::new(self.cx.analysis, self.module, self.item) }.body(rewrite).ok()?;
        Some((edits, read))
    }

    /// Whether this is `each.key`, or the `each.value` of a set, which is the same.
    pub fn is_own_key(&self, key: &Expr) -> bool {
        is_each(key, "key") || is_each(key, "value") && are_all(&self.cx.values(self.collection), Kind::Set)
    }
}
