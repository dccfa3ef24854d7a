//! Building a plan from the events of a run.

use std::cell::RefCell;
use std::sync::Arc;

use litemap::LiteMap;
use tfeach_eval::{Event, Expansion, Fault, Frame, InstanceKey, Item, LoopSite, Observer, constant};
use tfeach_syntax::{Expr, Span};
use tfeach_values::{Cause, Reason, Value, access};

use crate::{Block, Body, Plan, holds_failure};

/// With a kind of nested block after it, the name under which a body holds the unknown collection of a `dynamic`.
pub(crate) const UNKNOWN_BLOCKS: &str = "dynamic.";

/// How much is recorded.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    /// Which instances there are.
    Keys,
    /// Which instances there are, what they are given, and what moves.
    Arguments,
    /// The same for a traced run, and only of what Terraform keeps in its state or reads from outside.
    Objects,
}

/// An observer for a run that someone else drives.
pub struct Recorder {
    pub(crate) plan: RefCell<Plan>,
    detail: Detail,
}

impl Observer for Recorder {
    fn observe(&self, event: &Event, frame: &Frame) {
        let Some(item) = frame.item() else { return };
        match *event {
            Event::Expanded { expansion, .. } => self.add_block(frame, item, expansion.clone()),
            Event::Iterated { site: LoopSite::Dynamic { block, .. }, collection } => {
                let count = collection.known_length().filter(|_| !collection.is_secret());
                self.plan
                    .borrow_mut()
                    .dynamics
                    .push((block.span(), count.ok_or_else(|| cause_of(collection, block.header()))));
                if self.detail == Detail::Objects && access::entries(collection).is_none() {
                    self.set(
                        frame,
                        item,
                        &format!("{UNKNOWN_BLOCKS}{}", block.label(0).unwrap_or_default()),
                        collection,
                    );
                }
            }
            Event::Fault(fault) => self.add_fault(fault, frame),
            _ if self.detail == Detail::Keys => {}
            Event::Set { name, value } => self.set(frame, item, name, value),
            Event::Undecided { condition } => _ = self.plan.borrow_mut().undecided.insert(condition.span),
            Event::Entered { kind } => self.in_body(frame, |body| body.enter(kind)),
            Event::Left => self.in_body(frame, Body::leave),
            Event::Moved { block } => self.add_move(frame, block),
            Event::Imported { target, .. } => {
                let address = frame.module_address().resolve(target, |key| key_of(&frame.peek(key)?));
                self.plan.borrow_mut().imported.extend(address);
            }
            _ => {}
        }
    }
}

impl Recorder {
    pub fn new(detail: Detail) -> Recorder {
        Recorder { plan: RefCell::default(), detail }
    }

    pub fn take(&self) -> Plan {
        let plan = self.plan.take();
        // A tree that grew one entry at a time is half empty, and one that is built at once is full.
        Plan { blocks: plan.blocks.into_iter().collect(), ..plan }
    }

    /// Records the instances of a block of the frame's module.
    pub fn add_block(&self, frame: &Frame, item: Item, expansion: Expansion) {
        let module = frame.module().clone();
        let (mut lacks_source, mut is_transparent) = (false, false);
        if let Item::Call(position) = item {
            let (call, callee) = (&module.calls[position], frame.callee(&module.calls[position]));
            lacks_source = callee.is_none();
            is_transparent = call.directory.is_some() && callee.is_some_and(|it| !it.is_damaged());
        }
        let mut counted = None;
        if self.detail == Detail::Objects && matches!(expansion, Expansion::Count(1..)) {
            let list = module.repeat(item).and_then(|repeat| module.repeated_over(repeat));
            counted = list.and_then(|it| frame.peek(it)).filter(|it| it.known_length() == expansion.count());
        }
        let address = frame.module_address().child(&module, item);
        let bodies = match self.detail {
            Detail::Keys => LiteMap::new_vec(),
            Detail::Arguments | Detail::Objects => LiteMap::with_capacity(expansion.count().unwrap_or(1)),
        };
        let block = Block { module, item, expansion, lacks_source, is_transparent, bodies, counted };
        self.plan.borrow_mut().blocks.entry(address).or_insert(block);
    }

    fn add_fault(&self, fault: &Fault, frame: &Frame) {
        let mut plan = self.plan.borrow_mut();
        if let Fault::NotIterable { site: LoopSite::Dynamic { block, .. }, .. } = fault {
            plan.dynamics.push((block.span(), Err(Cause::new(Reason::Failed, "", block.header()))));
        }
        plan.failures.insert(frame.address(), frame.module().directory);
    }

    fn set(&self, frame: &Frame, item: Item, name: &str, value: &Value) {
        if let Item::Output(_) = item {
            if self.detail == Detail::Objects {
                return;
            }
            self.add_block(frame, item, Expansion::Single);
        }
        if holds_failure(value) {
            self.plan.borrow_mut().failures.insert(frame.address(), frame.module().directory);
        }
        if !value.is_null() {
            self.in_body(frame, |body| body.set(name, value));
        }
    }

    fn in_body(&self, frame: &Frame, change: impl FnOnce(&mut Body)) {
        if let Some(block) = self.plan.borrow_mut().blocks.get_mut(&frame.address().with_key(None)) {
            change(block.bodies.entry(frame.instance_key().cloned()).or_default());
        }
    }

    fn add_move(&self, frame: &Frame, block: &tfeach_syntax::Block) {
        let end = |name| frame.module_address().resolve(block.body.value(name)?, InstanceKey::written);
        let is_false = |flag: &Expr| constant(flag).is_ok_and(|it| it.as_bool() == Some(false));
        let forgets = block.body.blocks_of("lifecycle").filter_map(|it| it.body.value("destroy")).any(is_false);
        let mut plan = self.plan.borrow_mut();
        match (end("from"), end("to")) {
            (Some(from), Some(to)) => plan.moves.add(from, to),
            (Some(from), None) if forgets => plan.forgotten.push(from),
            _ => {}
        }
    }
}

impl Body {
    fn innermost(&mut self) -> Option<&mut Body> {
        self.blocks.get_mut(self.entered.as_ref()?)?.last_mut()
    }

    fn set(&mut self, name: &str, value: &Value) {
        if let Some(inner) = self.innermost() {
            return inner.set(name, value);
        }
        self.arguments.insert(name.into(), value.clone());
    }

    fn enter(&mut self, kind: &str) {
        if let Some(inner) = self.innermost() {
            return inner.enter(kind);
        }
        self.blocks.entry(kind.into()).or_default().push(Body::default());
        self.entered = Some(kind.into());
    }

    fn leave(&mut self) {
        match self.innermost() {
            Some(inner) if inner.entered.is_some() => inner.leave(),
            _ => self.entered = None,
        }
    }
}

pub(crate) fn key_of(value: &Value) -> Option<InstanceKey> {
    match value.as_number() {
        Some(number) => number.to_usize().map(InstanceKey::Index),
        None => value.as_str().cloned().map(InstanceKey::Key),
    }
}

/// Why a value does not tell how often the block with this header is repeated.
pub(super) fn cause_of(value: &Value, header: Span) -> Arc<Cause> {
    match value.first_pending().or(value.first_unknown()) {
        Some(unknown) => unknown.cause.clone(),
        None if value.is_secret() => Cause::new(Reason::Limit, "sensitive values", Span::NONE),
        None => Cause::new(Reason::Failed, "", header),
    }
}
