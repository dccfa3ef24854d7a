//! What follows from another block's change without reading its value: a deferred data source, and
//! `replace_triggered_by`. Each answer is a trace, which names the object and tells how sure its change is.

use tfeach_eval::module::Target;
use tfeach_eval::{Address, BlockKind, Frame, Item};
use tfeach_syntax::{Expr, ExprKind};
use tfeach_values::{Novelty, Trace};

use super::planner::Planner;
use super::{Action, Change, Doubt};
use crate::recorder::key_of;

impl Planner<'_> {
    /// A data source waits for the resources that it names itself, and for all in a `depends_on` around it.
    pub(super) fn awaited(&self, frame: &Frame) -> Option<Trace> {
        let (module, item) = (frame.module(), frame.item()?);
        let mut awaited = Vec::new();
        module.uses(item, &mut |used| {
            let Some(other) = module.resolve(&used.target).filter(|it| module.has_state(*it)) else { return };
            let is_read = matches!((item, other), (Item::Resource(_), Item::Resource(_)));
            if is_read || used.is_in("depends_on") {
                awaited.push(other);
            }
        });
        let is_pending = |change: &Change| !matches!(change.action, Action::Move | Action::Import);
        let of_block = |other: Item| {
            let block = evaluated(frame, other);
            let loses_one = self.unclaimed.borrow().range(&block..).next().is_some_and(|(it, _)| is_in(it, &block));
            self.change_in(&block, is_pending)
                .or(loses_one.then(|| Trace::named(&block).from_object(None, Novelty::New)))
        };
        let around = frame.in_caller(|caller, _| self.awaited(caller)).flatten();
        awaited.into_iter().filter_map(of_block).chain(around).max_by_key(|it| it.novelty)
    }

    /// The change that makes the frame's instance be replaced.
    pub(super) fn trigger(&self, frame: &Frame, item: Item) -> Option<Trace> {
        let lists = frame.module().block(item).body.blocks_of("lifecycle");
        let entries = lists.filter_map(|it| it.body.value("replace_triggered_by")).flat_map(|list| match &list.kind {
            ExprKind::Tuple(entries) => &entries[..],
            _ => &[],
        });
        entries.filter_map(|entry| self.triggered_by(frame, entry)).max_by_key(|it| it.novelty)
    }

    fn triggered_by(&self, frame: &Frame, entry: &Expr) -> Option<Trace> {
        let mut steps: Vec<&Expr> = entry.steps().collect();
        steps.pop();
        let mut address = evaluated(frame, frame.module().resolve(&Target::of(steps.pop()?)?)?);
        if let Some(key) = steps.pop_if(|it| it.index_key().is_some()).and_then(Expr::index_key) {
            address = address.with_key(frame.peek(key).as_ref().and_then(key_of));
        }
        let attribute = steps.pop().and_then(Expr::as_attr).map(|it| it.name.name.as_str());
        let is_renewed =
            attribute.is_some() && frame.peek(entry).is_some_and(|it| Trace::of(&it).novelty != Novelty::Old);
        self.change_in(&address, |change| {
            let differs = attribute.is_none_or(|name| change.differences.iter().any(|it| it.name() == name));
            matches!(change.action, Action::Update | Action::Replace) && (differs || is_renewed)
        })
    }

    /// The surest change at or below an address. One with no key takes in all the block's instances.
    fn change_in(&self, address: &Address, is_wanted: impl Fn(&Change) -> bool) -> Option<Trace> {
        let changes = self.changes.borrow();
        let inside = changes.range(address..).take_while(|(it, _)| is_in(it, address)).map(|(_, it)| it);
        let trace = |(change, number): &(Change, u32)| {
            let is_sure = matches!(change.doubt, None | Some(Doubt::Replacement));
            Trace::named(address).from_object(Some(*number), if is_sure { Novelty::New } else { Novelty::MaybeNew })
        };
        let mut traces = inside.filter(|(change, _)| is_wanted(change)).map(trace).peekable();
        let first = *traces.peek()?;
        Some(traces.find(|it| it.novelty == Novelty::New).unwrap_or(first))
    }
}

/// The address of a block, once all its instances have been judged.
fn evaluated(frame: &Frame, item: Item) -> Address {
    match item {
        Item::Call(position) if frame.callee(&frame.module().calls[position]).is_some() => {
            frame.evaluate_below(position)
        }
        _ => drop(frame.value_of(item)),
    }
    frame.module_address().child(frame.module(), item)
}

fn is_in(address: &Address, outer: &Address) -> bool {
    let Some(start) = address.steps.get(..outer.steps.len()).map(|_| address.prefix(outer.steps.len())) else {
        return false;
    };
    (start == *outer || start.block() == *outer) && address.kind() != BlockKind::Data
}
