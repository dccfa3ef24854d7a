//! Giving a block other instance keys. Only this module knows every place where a key can be read or named.
//!
//! | Place | What can stand there |
//! |---|---|
//! | an expression in the block, or one that reads it | any code, which the caller writes |
//! | a provisioner that runs on destroy | code that reads only `each.key` |
//! | `replace_triggered_by`, `actions`, `provider`, `providers`, a loop whose own name is `each` | only what is there |
//! | `depends_on`, `replace_triggered_by` and `import` elsewhere | a literal key |

pub(crate) mod first_instance;
mod instances;
mod moves;
pub(crate) mod old_key;

use tfeach_check::occurrences::step_naming;
use tfeach_eval::module::when_destroy;
use tfeach_eval::paths::id_of;

use tfeach_eval::paths;

use crate::engine::doubt;
use crate::prelude::*;

pub(crate) use self::instances::{Seen, keys_in_deployments, read_instances, read_instances_or};
pub use self::moves::UnwrittenMove;
pub(crate) use self::moves::{KeyMove, KeyMoves, moved_blocks, needs_blocks, reversed_move, unwritten_moves};

/// Given the `for_each` and the computed key of an `import` in the block's own module, returns the new key. Terraform
/// allows no function and no reference but `each` in it.
type ImportedKey<'a> = &'a dyn Fn(&Expr, &Expr) -> Option<String>;

pub(crate) struct Rekey<'a> {
    pub analysis: &'a Analysis,
    pub module: &'a Module,
    pub item: Item,
    /// The new key of each instance. Without it, an instance has no one successor.
    pub moves: Option<&'a KeyMoves>,
    pub imported_key: ImportedKey<'a>,
    /// The code that gives the old `each.key` from the new one alone, if there is any.
    pub old_key_on_destroy: Option<String>,
    /// Blocks that get the new keys too, and so are no readers.
    pub together: &'a [Item],
}

impl<'a> Rekey<'a> {
    pub fn new(analysis: &'a Analysis, module: &'a Module, item: Item) -> Rekey<'a> {
        Rekey {
            analysis,
            module,
            item,
            moves: None,
            imported_key: &|_, _| None,
            old_key_on_destroy: None,
            together: &[],
        }
    }

    /// All edits but that to the block's own `count` or `for_each`.
    pub fn edits(
        &self,
        in_body: impl FnMut(&Use<'a>) -> Vec<Edit>,
        in_reader: impl FnMut(&Use<'a>) -> Option<Vec<Edit>>,
    ) -> Result<Vec<Edit>, Reason> {
        Ok([self.body(in_body)?, self.readers(in_reader)?].concat())
    }

    /// What `rewrite` makes of each reference in the block. Fails where that cannot stand.
    pub fn body(&self, mut rewrite: impl FnMut(&Use<'a>) -> Vec<Edit>) -> Result<Vec<Edit>, Reason> {
        let block = self.module.block(self.item);
        let mut providers = ["provider", "providers"].into_iter().filter_map(|name| block.body.value(name));
        if providers.any(|it| it.reads(|name| name == "each" || name == "count")) {
            return Err("the block picks its provider by its key".into());
        }
        let triggers = block.body.blocks_of("lifecycle").flat_map(|it| it.body.blocks_of("action_trigger"));
        if triggers
            .flat_map(|it| &it.body.attributes)
            .any(|it| it.value.reads(|name| name == "each" || name == "count"))
        {
            return Err("an `action_trigger` of the block reads its key".into());
        }
        let mut edits = Vec::new();
        for used in self.module.references(self.item).iter().filter(|it| !it.is_in("count") && !it.is_in("for_each")) {
            let is_on_destroy = used.nesting.first().is_some_and(|nested| when_destroy(block, nested).is_some());
            if is_on_destroy
                && is_each(used.expr, "key")
                && let Some(code) = &self.old_key_on_destroy
            {
                edits.push(Edit::replace(used.expr.span, code));
                continue;
            }
            let own = rewrite(used);
            if own.is_empty() {
                continue;
            }
            let place = if is_on_destroy {
                "a provisioner that runs on destroy"
            } else if is_trigger(used) {
                "`replace_triggered_by`"
            } else if is_each_hidden(used) {
                "a loop that has its own `each`"
            } else {
                edits.extend(own);
                continue;
            };
            let code = self.analysis.workspace().text(used.expr.span);
            return Err(format!("`{code}` is used in {place}, where its old value cannot be computed"));
        }
        Ok(edits)
    }

    /// What `rewrite` makes of each expression that reads the block, the new addresses of its instances wherever they
    /// are named, and the `moved` blocks.
    pub fn readers(&self, mut rewrite: impl FnMut(&Use<'a>) -> Option<Vec<Edit>>) -> Result<Vec<Edit>, Reason> {
        let (address, mut edits) = (self.module.address(self.item), Vec::new());
        for used in self.module.readers(self.item).iter().filter(|it| !self.together.contains(&it.user)) {
            let user = self.module.address(used.user);
            let is_dependency = used.is_in("depends_on") && !matches!(used.user, Item::Local(_));
            if !is_dependency && !is_trigger(used) {
                edits.extend(
                    rewrite(used).ok_or_else(|| format!("`{user}` would be left with the old keys of `{address}`"))?,
                );
            } else if let Some(step) = used.step.filter(|step| step.as_index().is_some()) {
                match self.moves {
                    None if is_dependency => edits.push(replace_step(step, "")),
                    _ => edits.extend(self.readdress(step, &format!("`{}` of `{user}`", used.argument()))?),
                }
            }
        }
        self.require_no_test()?;
        self.require_no_unit_file()?;
        edits.extend(self.imports()?);
        if let Some(moves) = self.moves {
            doubt::require_no_absent_file(self.analysis, self.module, Sign::OfPath)?;
            edits.extend(moves.write(self.analysis, self.module, self.item)?);
        }
        Ok(edits)
    }

    /// The files of `terraform test` read the module's blocks, and are not rewritten.
    fn require_no_test(&self) -> Result<(), Reason> {
        let (workspace, address) = (self.analysis.workspace(), self.module.address(self.item));
        let entries = |folder| workspace.list(folder).map(|it| it.to_vec()).unwrap_or_default();
        let own: Vec<_> =
            self.analysis.layout().with_callers([self.module.directory]).into_iter().flat_map(entries).collect();
        let below = own.iter().filter(|it| it.is_directory).flat_map(|it| entries(id_of(&it.path)));
        for file in own.iter().cloned().chain(below) {
            let is_test = [".tftest.", ".tofutest."].iter().any(|it| file.name.contains(it));
            if is_test && workspace.source(id_of(&file.path)).is_ok_and(|it| it.text.contains(address.as_str())) {
                return Err(format!("the test `{}` would be left with the old keys of `{address}`", file.name));
            }
        }
        Ok(())
    }

    /// Nor are the files that a Terragrunt unit lays over the module, or generates into it.
    fn require_no_unit_file(&self) -> Result<(), Reason> {
        let (workspace, address) = (self.analysis.workspace(), self.module.address(self.item));
        let holders = self.analysis.layout().modules_with(self.module.header(self.item).file);
        for source in holders.filter(|it| it.unit.is_some()).flat_map(|it| &it.sources) {
            if self.module.files().all(|own| own != source.id) && source.text.contains(address.as_str()) {
                let file = paths::relative(&paths::path_of(workspace.as_written(source.span()).file), workspace.root());
                return Err(format!("`{file}` would be left with the old keys of `{address}`"));
            }
        }
        Ok(())
    }

    /// The `import` blocks of the module and of its callers.
    fn imports(&self) -> Result<Vec<Edit>, Reason> {
        let mut edits = Vec::new();
        for user in self.analysis.layout().with_callers([self.module.directory]) {
            let user = self.analysis.workspace().module(user);
            for import in user.others.iter().filter(|it| it.kind.name == "import") {
                let named = import
                    .body
                    .value("to")
                    .and_then(|to| step_naming(self.analysis, &user, to, self.module, self.item));
                let Some(step) = named.and_then(|it| it.indexed) else { continue };
                let for_each = import.body.value("for_each").filter(|_| user.directory == self.module.directory);
                let computed = step.index_key().filter(|key| InstanceKey::written(key).is_none());
                match for_each.zip(computed).and_then(|(for_each, key)| (self.imported_key)(for_each, key)) {
                    Some(code) => edits.push(replace_step(step, format!("[{code}]"))),
                    None => edits.extend(self.readdress(step, "an `import` block")?),
                }
            }
        }
        Ok(edits)
    }

    /// `owner` names an instance by this step, in a place where nothing can be computed.
    fn readdress(&self, step: &Expr, owner: &str) -> Result<Option<Edit>, Reason> {
        let address = self.module.address(self.item);
        let old = written_key(step).ok_or(format!("{owner} picks an instance of `{address}` by a computed key"))?;
        let new = self.moves.and_then(|moves| moves.destination(Some(&old)));
        let new = new.ok_or(format!("{owner} names `{address}{old}`, which is not planned"))?;
        Ok((*new != old).then(|| replace_step(step, write::key_step(Some(new)))))
    }
}

fn is_trigger(used: &Use) -> bool {
    used.argument() == "replace_triggered_by" && used.nesting.first().is_some_and(|it| it.kind.name == "lifecycle")
}

/// Whether a loop variable or an iterator around the reference is called `each`.
fn is_each_hidden(used: &Use) -> bool {
    let mut is_hidden = used.dynamics().filter_map(dynamic_iterator).any(|name| name == "each");
    used.attribute.value.walk_scoped(&Bound::NONE, &mut |expr, bound| {
        is_hidden |= expr.span == used.expr.span && bound.find("each").is_some();
        expr.span.contains(used.expr.span)
    });
    is_hidden
}

/// The instance that an attribute or index step picks, if its key is written out.
pub(crate) fn written_key(step: &Expr) -> Option<InstanceKey> {
    step.as_attr()
        .map(|attr| InstanceKey::Key(attr.name.name.clone()))
        .or_else(|| InstanceKey::written(step.index_key()?))
}

/// Replaces an attribute or index step, and not what it is applied to.
pub(crate) fn replace_step(step: &Expr, text: impl Into<String>) -> Edit {
    Edit::replace(step.base().map_or(step.span, |base| base.span.at_end().to(step.span)), text)
}

/// For a reader of a block with both `count` and `for_each`, as in `a["x"][0]`: the one index that `join` makes of
/// the key and the position.
pub(crate) fn join_indexes(used: &Use, join: impl Fn(&Expr, &Expr) -> Option<String>) -> Option<Edit> {
    let (first, second) = (used.key()?, used.next_step?.index_key()?);
    let starts_with_position =
        matches!(InstanceKey::written(first), Some(InstanceKey::Index(_))) || is_count_index(first);
    let index = if starts_with_position { join(second, first) } else { join(first, second) }?;
    Some(Edit::replace(used.expr.span.at_end().to(used.next_step?.span), format!("[{index}]")))
}

/// Whether a reference only counts the instances, and so does not see their keys.
pub(crate) fn is_counted(used: &Use) -> bool {
    used.around(used.expr).parent_of(used.expr.span).is_some_and(|it| it.as_call_of("length").is_some())
}

/// For a block that had no `for_each`: an output of its one instance becomes a map of that output of each.
pub(crate) fn output_of_each(module: &Module, used: &Use, key: &str, instance: &str) -> Option<Vec<Edit>> {
    let whole = &used.attribute.value;
    if !matches!(used.user, Item::Output(_)) || !used.nesting.is_empty() || whole.root().span != used.expr.root().span {
        return None;
    }
    let head =
        format!("{{ for {key}, {instance} in {} : {key} => {instance}", module.address(module.resolve(&used.target)?));
    Some(used.step.map_or(Vec::new(), |_| vec![Edit::replace(used.expr.span, head), Edit::after(whole.span, " }")]))
}
