mod family;

use tfeach_eval::module::{Repeat, Target, Use, dynamic_iterator};
use tfeach_eval::{Item, Module};
use tfeach_syntax::{Block, Expr, ExprKind, Span, Str};
use tfeach_values::{Kind, Marks, Value, access};

use super::first_pair::{self, OldKey};
use super::nest::is_each;
use super::nested_composite_key::names_instance;
use super::site::switch_of;
use super::{Candidate, Context, walked};
use crate::edit::names::{self, Names};
use crate::edit::write::{self, Precedence};
use crate::edit::{Edit, place};
use crate::tree::Surroundings;

fix! {
    /// Gives a `for_each` block one instance for each pair of an instance of its parent and an element of its own.
    ///
    /// The parent is the repeated resource or module that the block reads with no key, or with `count.index`. Other
    /// blocks that are repeated in step with it get the same key. The two parts of the composite key are joined by
    /// a separator that no known key of the parent holds, so no two pairs can get the same one. A second action also
    /// writes `moved` blocks, which keep the existing instances under the first parent. Code that picks an
    /// instance by its old key gets the pair of the parent that it reads, or else of the first.
    /// A `count` beside the `for_each` stands in for the parent.
    ///
    /// Blocks that walk the same collection and read the same parent, or read such a block by `each.key`, are converted
    /// together, with the pairs in a local. It is not offered where the parent walks that collection too.
    ///
    /// ```hcl before
    /// resource "terraform_data" "node" {
    ///   count = 2
    /// }
    ///
    /// resource "terraform_data" "disk" {
    ///   for_each = { logs = 10, cache = 50 }
    ///   input    = "${terraform_data.node.id}: ${each.value} GB"
    /// }
    /// ```
    ///
    /// ```hcl after
    /// resource "terraform_data" "node" {
    ///   count = 2
    /// }
    ///
    /// resource "terraform_data" "disk" {
    ///   for_each = merge([
    ///     for node_index in range(2) : {
    ///       for disk_key, disk in { logs = 10, cache = 50 } :
    ///       "${node_index}-${disk_key}" => { node_index = node_index, disk = disk }
    ///     }
    ///   ]...)
    ///   input = "${terraform_data.node[each.value.node_index].id}: ${each.value.disk} GB"
    /// }
    /// ```
    [missing_instance_key, iterator_out_of_scope, count_and_for_each],
    propose,
}

pub(super) const TITLE: &str = "Convert to composite-key for_each";

/// A parent's `count` or `for_each` that is longer than this is not repeated.
const LONGEST_COPY: usize = 48;
pub(super) const WIDEST_ELEMENT: usize = 80;

/// The block that gets the composite key.
struct Child<'a> {
    cx: &'a Context<'a>,
    module: &'a Module,
    item: Item,
    /// Its own `for_each`.
    collection: &'a Expr,
}

/// The loop variables, which are also the attributes of each new element.
struct Variables {
    parent: String,
    key: String,
    /// The same as `key` for a set.
    value: String,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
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
    let parent_noun = parent.or_else(|| child.indexed_block()).map_or("copy".into(), |it| noun(module.block(it)));
    let own_noun = names::element_noun(collection).unwrap_or_else(|| noun(block));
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
        rewritten.extend(first_pair::readers(cx.workspace(), &module, *item, &items, &start)?);
    }

    let Variables { parent: outer, key, value } = &variables;
    let mut fields = vec![outer, key, value];
    fields.retain(|name| *name == outer || read.contains(&name.as_str()));
    fields.dedup();
    let element = write::object(fields.iter().map(|name| (name.as_str(), name.as_str())), WIDEST_ELEMENT);
    let inner = if key == value { key.clone() } else { format!("{key}, {value}") };
    let (open, close) = if Precedence::of(collection) == Precedence::Conditional { ("(", ")") } else { ("", "") };
    let instance = names.fresh(&[&parent_noun]);
    let clauses = match parent {
        Some(parent) => outer_clauses(&child, parent, &parent_values, outer, &instance)?,
        None => vec![format!("{outer} in range({})", cx.code(&count?.value))],
    };
    for clause in clauses {
        let head = format!("merge([\nfor {clause} : {{\nfor {inner} in {open}");
        let tail = format!("{close} :\n\"${{{outer}}}{separator}${{{key}}}\" => {element}\n}}\n]...)");
        let mut edits = write::wrap(collection, &head, &tail).to_vec();
        if is_shared {
            let (source, code) = (cx.workspace().source(collection.span.file).ok()?, cx.code(collection));
            edits = place::add_local(&source, collection.span, &local, &format!("{head}{code}{tail}"))?;
            edits.extend(leaders.iter().map(|it| Edit::replace(it.collection.span, format!("local.{local}"))));
        }
        edits.extend(rewritten.clone());
        candidates.extend(first_pair::candidates(&module, &items, collection.span, edits, OldKey::After(separator)));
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

/// The keys of the maps and sets that are known.
pub(super) fn known_keys(collections: &[Value]) -> Vec<Str> {
    let entries = collections.iter().filter_map(access::entries).flatten();
    entries.filter_map(|(key, _)| key.as_str().cloned()).collect()
}

/// A hyphen is common in names, so it is used only where some keys are known and none has one.
pub(super) fn separator_for(keys: &[Str]) -> Option<&'static str> {
    let is_free = |separator: &&str| keys.iter().all(|key| !key.contains(separator));
    ["-", "/", ":", "@", "#", "~", ";"].into_iter().skip(usize::from(keys.is_empty())).find(is_free)
}

/// What the user calls one instance: `node` for `aws_instance.nodes`, and `instance` for `aws_instance.this`.
pub(super) fn noun(block: &Block) -> String {
    let name = block.labels.last().map_or("", |label| label.name.as_str());
    let kind = block.label(0).filter(|_| block.labels.len() > 1).and_then(|kind| kind.rsplit('_').next());
    let is_vague = matches!(name, "this" | "main" | "default" | "example");
    names::identifier(&names::singular(kind.filter(|_| is_vague).unwrap_or(name)))
}

impl<'a> Child<'a> {
    /// The references outside the block's `for_each` and `count`.
    fn uses(&self, visit: &mut dyn FnMut(&Use<'a, '_>)) {
        self.module.uses(self.item, &mut |used| {
            let is_in_count = used.nesting.is_empty() && used.attribute.name.name == "count";
            if !is_in_count && !self.collection.span.contains(used.expr.span) {
                visit(used);
            }
        });
    }

    /// The other repeated block that a reference names.
    fn repeated(&self, used: &Use) -> Option<Item> {
        let is_block = |item: &Item| matches!(item, Item::Resource(_) | Item::Call(_)) && *item != self.item;
        self.module
            .resolve(&used.target)
            .filter(|item| is_block(item) && Repeat::of(self.module.block(*item)).is_some())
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
        self.uses(&mut |used| {
            let is_indexed =
                matches!(used.step.map(|it| &it.kind), Some(ExprKind::Index(it)) if is_count_index(&it.key));
            found = found.or(self.repeated(used).filter(|_| is_indexed));
        });
        found
    }

    fn parent(&self) -> Option<Item> {
        let mut indexes = Vec::new();
        self.uses(&mut |used| indexes.extend(is_count_index(used.expr).then_some(used.expr.span)));
        // The smallest expression around `count.index` that reads a repeated block is likely to index it.
        let around = Surroundings::of(&self.cx.source, self.cx.site).expressions;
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
        Surroundings::of(&self.cx.source, index).expressions.iter().any(|expr| match &expr.kind {
            ExprKind::Index(it) => picks(&it.base, &it.key),
            ExprKind::Splat(it) => picks(&it.source, &it.each),
            _ => matches!(expr.as_call_of("element").map(|call| &call.args[..]), Some([from, key]) if picks(from, key)),
        })
    }

    /// Whether an attribute is read from the block as a whole. After a `for_each` module, a name may be a key.
    fn lacks_key(&self, used: &Use, item: Item) -> bool {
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
        self.is_in_step(self.item, parent) || repeats.is_some_and(|(own, other)| walked::is_shared(self.cx, own, other))
    }

    /// Whether two blocks have the same instance keys, by what their `count` or `for_each` says.
    fn is_in_step(&self, one: Item, other: Item) -> bool {
        let said = |item| {
            let attribute = Repeat::of(self.module.block(item))?.attribute();
            Some((attribute.name.name.as_str(), self.cx.workspace().text(attribute.value.span)))
        };
        let (Some((word, text)), Some((other_word, other_text))) = (said(one), said(other)) else { return false };
        let follows = |text: &str, item| {
            let address = self.module.address(item);
            text == address || text == format!("length({address})")
        };
        word == other_word && (text == other_text || follows(&text, other) || follows(&other_text, one))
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
        let (mut edits, mut read, mut is_possible) = (Vec::new(), Vec::new(), !self.picks_provider_by_key());
        let mut settled_keys = Vec::new();
        self.uses(&mut |used| {
            let partner = self.repeated(used).filter(|item| parent.is_some_and(|it| self.is_in_step(*item, it)));
            let is_relative = self.repeated(used).is_some_and(|item| family.contains(&item));
            let is_dependency = used.nesting.is_empty() && used.attribute.name.name == "depends_on";
            let brackets = used.expr.span.at_end().to(used.step.map_or(used.expr.span, |step| step.span));
            let edit = match (used.target, used.step.map(|step| &step.kind)) {
                _ if settled_keys.contains(&used.expr.span) => return,
                (Target::Each(name), _) if name.name == "key" && runs_on_destroy(used) => {
                    // Terraform gives such a provisioner `each.key`, but not `each.value`.
                    Edit::replace(used.expr.span, format!("regex(\"{separator}(.*)\", each.key)[0]"))
                }
                // With nothing else of the parent in the block, only the whole key keeps its names apart.
                (Target::Each(name), _) if name.name == "key" && !reads_parent && names_instance(used) => return,
                (Target::Each(name), _) if name.name == "key" || name.name == "value" && !is_follower => {
                    let variable = if name.name == "key" { &variables.key } else { &variables.value };
                    read.push(variable.as_str());
                    Edit::replace(used.expr.span, format!("{pair}.{variable}"))
                }
                (_, Some(ExprKind::Index(_))) if is_relative && is_dependency => Edit::delete(brackets),
                (_, Some(ExprKind::Index(index))) if is_relative && self.is_own_key(&index.key) => {
                    settled_keys.push(index.key.span);
                    if is_each(&index.key, "key") {
                        return;
                    }
                    Edit::replace(index.key.span, "each.key")
                }
                (_, Some(ExprKind::Index(index))) if is_relative => {
                    let head = format!("\"${{{parent_key}}}{separator}");
                    match index.key.as_string() {
                        Some(key) => Edit::replace(index.key.span, format!("{head}{}\"", write::string_part(key))),
                        None => {
                            edits.push(Edit::after(index.key.span, "}\""));
                            Edit::before(index.key.span, format!("{head}${{"))
                        }
                    }
                }
                (_, Some(ExprKind::Index(index))) if partner.is_some() && is_count_index(&index.key) => {
                    settled_keys.push(index.key.span);
                    if is_dependency { Edit::delete(brackets) } else { Edit::replace(index.key.span, &parent_key) }
                }
                _ if partner.is_some_and(|item| self.lacks_key(used, item)) && !is_dependency => {
                    Edit::after(used.expr.span, format!("[{parent_key}]"))
                }
                _ if is_counted && is_count_index(used.expr) => Edit::replace(used.expr.span, &parent_key),
                _ => return,
            };
            is_possible &= !edit.text.contains(pair) || can_read_each_value(used);
            edits.push(edit);
        });
        is_possible.then_some((edits, read))
    }

    /// Whether this is `each.key`, or the `each.value` of a set, which is the same.
    fn is_own_key(&self, key: &Expr) -> bool {
        is_each(key, "key") || is_each(key, "value") && are_all(&self.cx.values(self.collection), Kind::Set)
    }

    /// OpenTofu's `provider = aws.region[each.key]`, which is not among the block's references.
    fn picks_provider_by_key(&self) -> bool {
        let body = &self.module.block(self.item).body;
        let mut reads_each = false;
        for expr in ["provider", "providers"].into_iter().filter_map(|name| body.value(name)) {
            expr.free_names(&mut |name, _| reads_each |= name == "each");
        }
        reads_each
    }
}

fn is_count_index(expr: &Expr) -> bool {
    matches!(Target::of(expr), Some(Target::Count(name)) if name.name == "index")
}

fn runs_on_destroy(used: &Use) -> bool {
    let when = used.nesting.first().filter(|it| it.kind.name == "provisioner").and_then(|it| it.body.value("when"));
    when.and_then(|when| when.as_name().or(when.as_string())).is_some_and(|when| when == "destroy")
}

pub(super) fn can_read_each_value(used: &Use) -> bool {
    let is_shadowed = used.nesting.windows(2).any(|pair| dynamic_iterator(pair[0]).is_some_and(|it| it == "each"));
    !is_shadowed && !runs_on_destroy(used) && used.attribute.name.name != "replace_triggered_by"
}
