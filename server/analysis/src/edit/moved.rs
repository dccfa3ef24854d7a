//! Changing a block's instance keys: what they are in every caller and environment, and the `moved` blocks that
//! keep each instance.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use tfeach_eval::module::Target;
use tfeach_eval::providers::Mode;
use tfeach_eval::{Cancel, Event, Expansion, Frame, InstanceKey, Item, Module, Pass, Run, paths};
use tfeach_syntax::{Expr, ExprKind};

use super::{Edit, Feature, place, write};
use crate::refactors::Reason;
use crate::{Analysis, ExpandedBlock};

/// What was read of a block in one instance of its module, in one scenario.
pub struct Seen<T> {
    /// Words for which one that is, such as "`module.a` in `prod`".
    pub context: String,
    pub value: T,
}

/// An instance's old key, which a block that is not repeated lacks, and its new one.
pub type Move = (Option<InstanceKey>, InstanceKey);

/// One set of moves that is right everywhere. A key that stays is a move to itself.
#[derive(Clone, Debug, Default)]
pub struct Moves {
    agreed: BTreeMap<Option<InstanceKey>, InstanceKey>,
    /// Only for a block without state, whose keys may change differently in each context.
    by_context: BTreeMap<(String, Option<InstanceKey>), InstanceKey>,
}

/// What `read` makes of a block's instances, in every scenario and instance of its module. Fails where they are not
/// known, since a guess could cost a live resource.
pub fn read_instances<T>(
    analysis: &Analysis,
    module: &Module,
    item: Item,
    cancel: &Cancel,
    read: impl Fn(&Expansion, &Frame) -> Result<T, Reason>,
) -> Result<Vec<Seen<T>>, Reason> {
    sample_instances(analysis, (module, item), usize::MAX, cancel, read)
}

/// The same in the first few scenarios, for an answer that must be quick and is verified later.
pub fn sample_instances<T>(
    analysis: &Analysis,
    (module, item): (&Module, Item),
    scenarios: usize,
    cancel: &Cancel,
    read: impl Fn(&Expansion, &Frame) -> Result<T, Reason>,
) -> Result<Vec<Seen<T>>, Reason> {
    let above = analysis.layout().with_callers([module.directory]);
    let seen = RefCell::new(Vec::new());
    let observer = |event: &Event, frame: &Frame| {
        let Event::Expanded { expansion, .. } = event else { return };
        let is_own = frame.module().directory == module.directory && frame.item() == Some(item);
        let leads_here = matches!(frame.item(), Some(Item::Call(position))
            if frame.module().calls[position].directory.is_some_and(|it| above.contains(&it)));
        let unexpanded = || ExpandedBlock::of(expansion, frame).and_then(|block| block.keys.err()).unwrap_or_default();
        let result = match expansion {
            Expansion::Unknown(_) if is_own || leads_here => Err(format!(
                "the instances of `{}` are not known{}: {}",
                frame.address(),
                scenario_words(frame),
                unexpanded()
            )),
            _ if is_own => read(expansion, frame).map(|value| Seen { context: context(frame), value }),
            _ => return,
        };
        seen.borrow_mut().push(result);
    };
    for scenario in analysis.deployments().iter().filter(|scenario| above.contains(&scenario.root)).take(scenarios) {
        let run = Run::new(analysis.workspace(), Pass::Scenario(scenario.clone()), &observer, cancel);
        run.evaluate_some(&|it| above.contains(&it), &|it, own| (it.directory, own) == (module.directory, item));
        if seen.borrow().iter().any(Result::is_err) {
            break;
        }
    }
    seen.into_inner().into_iter().collect()
}

/// The keys of a block's instances, in every scenario and instance of its module.
pub fn keys(
    analysis: &Analysis,
    module: &Module,
    item: Item,
    cancel: &Cancel,
) -> Result<Vec<Seen<Vec<Option<InstanceKey>>>>, Reason> {
    read_instances(analysis, module, item, cancel, |expansion, _| Ok(expansion.keys()))
}

fn context(frame: &Frame) -> String {
    let address = frame.module_address();
    let module = if address.is_empty() { "the root module".into() } else { format!("`{address}`") };
    module + &scenario_words(frame)
}

fn scenario_words(frame: &Frame) -> String {
    let Some(scenario) = frame.scenario() else { return String::new() };
    let root = paths::path_of(scenario.root);
    let folder = (*root != *frame.workspace().root()).then(|| paths::relative(&root, frame.workspace().root()));
    let environment = (!scenario.name.is_empty()).then(|| format!(" in `{}`", scenario.name));
    folder.map(|folder| format!(" under `{folder}`")).into_iter().chain(environment).collect()
}

/// The step that picks an instance: `[0]`, `["a"]`, or nothing.
pub fn step(key: Option<&InstanceKey>) -> String {
    match key {
        Some(InstanceKey::Index(index)) => format!("[{index}]"),
        Some(InstanceKey::Key(key)) => format!("[{}]", write::string(key)),
        None => String::new(),
    }
}

/// The key that is written in an index, if it is a literal.
pub fn literal_key(key: &Expr) -> Option<InstanceKey> {
    match &key.kind {
        ExprKind::Number(digits) => digits.parse().ok().map(InstanceKey::Index),
        ExprKind::String(text) => Some(InstanceKey::Key(text.clone())),
        _ => None,
    }
}

/// The steps with which an address in `from` picks an instance of a block, which may be in a module that it calls.
pub fn indexes_in<'a>(analysis: &Analysis, from: &Module, address: &'a Expr, block: (&Module, Item)) -> Vec<&'a Expr> {
    let mut steps: Vec<&Expr> = address.steps().collect();
    steps.reverse();
    let (mut module, mut name, mut found) = (analysis.workspace().module(from.directory), String::new(), Vec::new());
    let wanted = block.0.address(block.1);
    for step in steps {
        let word = match &step.kind {
            ExprKind::Name(word) => word,
            ExprKind::Attr(attr) => &attr.name.name,
            _ => {
                found.extend((module.directory == block.0.directory && name == wanted.as_str()).then_some(step));
                continue;
            }
        };
        if let Some(call) = name.strip_prefix("module.") {
            let Some(directory) = module.calls.get(call).and_then(|call| call.directory) else { break };
            (module, name) = (analysis.workspace().module(directory), String::new());
        }
        name = if name.is_empty() { word.to_string() } else { format!("{name}.{word}") };
    }
    found
}

/// Whether Terraform keeps the block's instances from one run to the next, and so has to be told of moves.
pub fn has_state(module: &Module, item: Item) -> bool {
    !matches!(item, Item::Resource(position) if module.resources[position].mode != Mode::Managed)
}

impl Moves {
    /// The moves that suit all callers and environments. Each lists all its instances, those that stay included.
    pub fn agreed(all: &[Seen<Vec<Move>>]) -> Result<Moves, Reason> {
        let (mut forward, mut back) = (BTreeMap::new(), BTreeMap::new());
        for (context, (old, new)) in all.iter().flat_map(|seen| seen.value.iter().map(|it| (&seen.context, it))) {
            let (other, there) = *forward.entry(old).or_insert((new, context));
            let (rival, elsewhere) = *back.entry(new).or_insert((old, context));
            let (from, rival_from) = (step(old.as_ref()), step(rival.as_ref()));
            let clash = match () {
                () if other != new => format!("`{from}` becomes `{other}` for {there}, but `{new}` for {context}"),
                () if rival != old => format!("`{new}` was `{rival_from}` for {elsewhere}, but `{from}` for {context}"),
                () => continue,
            };
            return Err(format!("callers or environments need different moves: {clash}"));
        }
        // Terraform would read `a` to `b` and `b` to `c` as one instance that moves twice.
        let is_reused = |old: &&InstanceKey| back.contains_key(*old);
        let mut left = forward.iter().filter_map(|(old, (new, _))| old.as_ref().filter(|old| old != new));
        match left.find(is_reused) {
            Some(key) => Err(format!("`{key}` is the old key of one instance and the new key of another")),
            None => Ok(Moves {
                agreed: forward.into_iter().map(|(old, (new, _))| (old.clone(), new.clone())).collect(),
                ..Moves::default()
            }),
        }
    }

    /// The same, except that a data source, which has nothing to move, need not agree.
    pub fn of_block(module: &Module, item: Item, all: &[Seen<Vec<Move>>]) -> Result<Moves, Reason> {
        match Moves::agreed(all) {
            Err(_) if !has_state(module, item) => {
                let each = all.iter().flat_map(|seen| seen.value.iter().map(|it| (&seen.context, it)));
                let by_context = each.map(|(context, (old, new))| ((context.clone(), old.clone()), new.clone()));
                Ok(Moves { by_context: by_context.collect(), ..Moves::default() })
            }
            agreed => agreed,
        }
    }

    /// The new key of an instance of the frame's block.
    pub fn destination_in(&self, frame: &Frame, old: Option<&InstanceKey>) -> Option<&InstanceKey> {
        self.destination(old).or_else(|| self.by_context.get(&(context(frame), old.cloned())))
    }

    /// The new key, if it is the same everywhere.
    pub fn destination(&self, old: Option<&InstanceKey>) -> Option<&InstanceKey> {
        self.agreed.get(&old.cloned())
    }

    /// Those whose key changes.
    pub fn changes(&self) -> impl Iterator<Item = (Option<&InstanceKey>, &InstanceKey)> {
        self.agreed.iter().map(|(old, new)| (old.as_ref(), new)).filter(|(old, new)| *old != Some(new))
    }

    /// The `moved` blocks, below the block and the moves that follow it already. Those stay as they are, since
    /// Terraform follows a chain of them.
    pub fn write(&self, analysis: &Analysis, module: &Module, item: Item) -> Result<Vec<Edit>, Reason> {
        if !has_state(module, item) || self.changes().next().is_none() {
            return Ok(Vec::new());
        }
        if !Feature::Moved.is_allowed(analysis, module) {
            return Err("`moved` blocks need Terraform 1.1, which `required_version` rules out".into());
        }
        self.require_no_clash(analysis, module, item)?;
        let (address, header) = (module.address(item), module.header(item));
        let block =
            |(old, new)| format!("moved {{\nfrom = {address}{}\nto = {address}{}\n}}", step(old), step(Some(new)));
        let text = self.changes().map(block).collect::<Vec<_>>().join("\n\n");
        let source = analysis.workspace().source(header.file).map_err(|_| "the block's file cannot be read")?;
        let from_own = source.body().tree.blocks.iter().skip_while(|it| it.header() != header);
        let last = from_own.take_while(|it| it.header() == header || it.kind.name == "moved").last();
        Ok(vec![place::add_block_after(&source, last.ok_or("the block is nested in another")?, &text)])
    }

    /// Terraform rejects two moves from one address, two to one address, and a move from an address that is in use.
    fn require_no_clash(&self, analysis: &Analysis, module: &Module, item: Item) -> Result<(), Reason> {
        let sources: BTreeSet<_> = self.changes().filter_map(|(old, _)| old).collect();
        let destinations: BTreeSet<_> = self.changes().map(|(_, new)| new).collect();
        for user in analysis.layout().with_callers([module.directory]) {
            let user = analysis.workspace().module(user);
            let moves = user.others.iter().filter(|block| block.kind.name == "moved");
            for (end, address) in moves.flat_map(|it| &it.body.attributes).map(|it| (&it.name.name, &it.value)) {
                let is_whole = |index: &&Expr| index.span == address.span;
                let index = indexes_in(analysis, &user, address, (module, item)).into_iter().find(is_whole);
                let key =
                    index.and_then(|it| if let ExprKind::Index(it) = &it.kind { literal_key(&it.key) } else { None });
                let is_own = user.directory == module.directory
                    && Target::of(address).and_then(|target| module.resolve(&target)) == Some(item);
                let clashes = match &key {
                    Some(key) => destinations.contains(key) || end == "from" && sources.contains(key),
                    None => is_own && end == "from" && self.agreed.contains_key(&None),
                };
                if clashes {
                    let text = analysis.workspace().text(address.span);
                    return Err(format!("the new moves would clash with the `moved` block that has `{end} = {text}`"));
                }
            }
        }
        Ok(())
    }
}
