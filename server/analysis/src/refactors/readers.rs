//! The code that reads a block or names its instances, and the block's own uses of its key.

use tfeach_eval::module::{Target, Use, dynamic_iterator};
use tfeach_eval::{InstanceKey, Item, Module};
use tfeach_syntax::{Attribute, Bound, Expr, ExprKind};

use super::{Reason, Site};
use crate::Analysis;
use crate::edit::Edit;
use crate::edit::moved::{self, Moves};

/// A reference to the block.
pub(super) struct Reader<'a> {
    pub user: Item,
    pub attribute: &'a Attribute,
    pub expr: &'a Expr,
    /// The attribute, index or splat that is applied to it.
    pub step: Option<&'a Expr>,
    /// The argument holds addresses, whose keys cannot be computed.
    is_address: bool,
}

fn holds_addresses(used: &Use) -> bool {
    match used.nesting {
        [] => used.attribute.name.name == "depends_on",
        [only] => only.kind.name == "lifecycle" && used.attribute.name.name == "replace_triggered_by",
        _ => false,
    }
}

fn references(module: &Module, item: Item) -> Vec<Reader<'_>> {
    let mut found = Vec::new();
    for user in module.items() {
        module.uses(user, &mut |used| {
            if module.resolve(&used.target) == Some(item) {
                let is_address = holds_addresses(used) && !matches!(user, Item::Local(_));
                found.push(Reader { user, attribute: used.attribute, expr: used.expr, step: used.step, is_address });
            }
        });
    }
    found
}

/// The references that read the block's value.
pub(super) fn of(module: &Module, item: Item) -> Vec<Reader<'_>> {
    references(module, item).into_iter().filter(|reader| !reader.is_address).collect()
}

impl<'a> Reader<'a> {
    /// The expression that holds this part of the argument.
    pub fn parent_of(&self, part: &Expr) -> Option<&'a Expr> {
        parent(self.attribute, part)
    }

    /// The key, if the reference is indexed.
    pub fn key(&self) -> Option<&'a Expr> {
        self.step.and_then(index_key)
    }

    /// The instance that is picked, if its key is written out.
    pub fn literal_key(&self) -> Option<InstanceKey> {
        written_key(self.step?)
    }

    pub fn is_counted(&self) -> bool {
        self.parent_of(self.expr).is_some_and(|it| it.as_call_of("length").is_some())
    }
}

pub(super) fn parent<'a>(attribute: &'a Attribute, part: &Expr) -> Option<&'a Expr> {
    let mut innermost = None;
    attribute.value.walk(&mut |expr| {
        if expr.span.contains(part.span) && expr.span != part.span {
            innermost = Some(expr);
        }
    });
    innermost
}

pub(super) fn index_key(step: &Expr) -> Option<&Expr> {
    if let ExprKind::Index(index) = &step.kind { Some(&index.key) } else { None }
}

fn written_key(step: &Expr) -> Option<InstanceKey> {
    match &step.kind {
        ExprKind::Attr(attr) => Some(InstanceKey::Key(attr.name.name.clone())),
        _ => moved::literal_key(index_key(step)?),
    }
}

/// Replaces an attribute or index step, and not what it is applied to.
pub(super) fn replace_step(step: &Expr, text: String) -> Edit {
    Edit::replace(step.base().map_or(step.span, |base| base.span.at_end().to(step.span)), text)
}

/// Gives new keys to the instances named by `depends_on`, `replace_triggered_by` and `import`, in callers too.
/// `computed` is given the `for_each` and the key of an `import` in the block's own module, where the key is no
/// literal. It returns the new key, in which Terraform allows no function and no reference but `each`.
pub(super) fn readdress(
    analysis: &Analysis,
    (module, item): (&Module, Item),
    moves: &Moves,
    computed: &dyn Fn(&Expr, &Expr) -> Option<String>,
) -> Result<Vec<Edit>, Reason> {
    let address = module.address(item);
    let literal = |step: &Expr, owner: &str| {
        let old = written_key(step).ok_or(format!("{owner} picks an instance of `{address}` by a computed key"))?;
        let new =
            moves.destination(Some(&old)).ok_or(format!("{owner} names `{address}{old}`, which is not planned"))?;
        Ok::<_, Reason>((*new != old).then(|| replace_step(step, moved::step(Some(new)))))
    };
    let mut edits = Vec::new();
    for reader in references(module, item).iter().filter(|it| it.is_address && it.key().is_some()) {
        let owner = format!("`{}` of `{}`", reader.attribute.name.name, module.address(reader.user));
        edits.extend(reader.step.map(|step| literal(step, &owner)).transpose()?.flatten());
    }
    for user in analysis.layout().with_callers([module.directory]) {
        let user = analysis.workspace().module(user);
        for import in user.others.iter().filter(|it| it.kind.name == "import") {
            let Some(target) = import.body.value("to") else { continue };
            let for_each = import.body.value("for_each").filter(|_| user.directory == module.directory);
            for step in moved::indexes_in(analysis, &user, target, (module, item)) {
                let key = index_key(step).filter(|_| written_key(step).is_none());
                match for_each.zip(key).and_then(|(for_each, key)| computed(for_each, key)) {
                    Some(code) => edits.push(replace_step(step, format!("[{code}]"))),
                    None => edits.extend(literal(step, "an `import` block")?),
                }
            }
        }
    }
    Ok(edits)
}

/// Whether a loop variable or an iterator around the use is called `each`.
fn is_each_hidden(used: &Use) -> bool {
    // An iterator is not in scope in its block's own `for_each`.
    let outer = used.nesting.split_last().map_or(used.nesting, |(_, outer)| outer);
    let mut is_hidden = outer.iter().any(|block| dynamic_iterator(block).is_some_and(|name| name == "each"));
    used.attribute.value.walk_scoped(&Bound::NONE, &mut |expr, bound| {
        is_hidden |= expr.span == used.expr.span && bound.find("each").is_some();
        true
    });
    is_hidden
}

/// The block's uses of `count.index` or `each.key`, each with its argument. Fails for one in a place that takes no
/// other expression.
pub(super) fn key_uses<'a>(site: &'a Site) -> Result<Vec<(&'a Expr, &'a Attribute)>, Reason> {
    let is_destroy = |block: &tfeach_syntax::Block| {
        block.body.value("when").and_then(Expr::as_name).is_some_and(|when| when == "destroy")
    };
    let has_destroy = site.block().body.blocks_of("provisioner").any(is_destroy);
    let (mut found, mut refusal) = (Vec::new(), None);
    site.module.uses(site.item, &mut |used| {
        if !matches!(used.target, Target::Count(name) | Target::Each(name) if name.name != "value") {
            return;
        }
        let place = match used.nesting.first() {
            Some(block) if is_destroy(block) || has_destroy && block.kind.name == "connection" => {
                "a provisioner that runs on destroy"
            }
            _ if holds_addresses(used) => "`replace_triggered_by`",
            _ if is_each_hidden(used) => "a loop that has its own `each`",
            _ => return found.push((used.expr, used.attribute)),
        };
        let key = site.source.slice(used.expr.span);
        refusal = Some(format!("`{key}` is used in {place}, where its old value cannot be computed"));
    });
    refusal.map_or(Ok(found), Err)
}
