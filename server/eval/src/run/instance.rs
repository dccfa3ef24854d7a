//! One instance of a module, which keeps the values of its items once they are evaluated.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::{Rc, Weak};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tfeach_syntax::{Span, Str};
use tfeach_values::{Cause, Reason, Type, Value};

use super::frame::Repetition;
use super::module_call::Called;
use super::reuse::Evaluations;
use super::{Expansion, Run, limits, with_stack};
use crate::Address;
use crate::module::{Item, Module, ModuleCall};

pub(super) struct Instance {
    pub module: Arc<Module>,
    pub caller: Option<Caller>,
    /// `path.module`.
    pub path: Str,
    pub installed_by: Option<Span>,
    /// Shared with the module's other instances.
    pub evaluations: Option<Evaluations>,
    /// Each of thousands of `moved` blocks may ask for the instances of the same block.
    pub peeked: RefCell<FxHashMap<Item, Expansion>>,
    values: Box<[Slot<Value>]>,
    calls: Box<[Slot<Called>]>,
}

pub(super) struct Caller {
    pub parent: Weak<Instance>,
    pub call: usize,
    pub repetition: Option<Repetition>,
}

/// Something evaluated on first use.
pub(super) struct Slot<T> {
    value: OnceCell<T>,
    started: Cell<bool>,
}

impl<T> Slot<T> {
    fn many(count: usize) -> Box<[Slot<T>]> {
        (0..count).map(|_| Slot { value: OnceCell::new(), started: Cell::new(false) }).collect()
    }

    /// Returns nothing to whoever asks while it is being filled, which happens in a cycle.
    pub fn get_or_fill(&self, fill: impl FnOnce() -> T) -> Option<&T> {
        if self.started.replace(true) {
            return self.value.get();
        }
        let value = fill();
        Some(self.value.get_or_init(|| value))
    }
}

impl Instance {
    pub fn root(module: Arc<Module>) -> Rc<Instance> {
        let download = module.unit.as_ref().filter(|unit| unit.is_downloaded).and_then(|unit| unit.source.as_ref());
        let installed_by = download.map(Value::origin);
        Instance::new(module, None, ".".into(), installed_by, None)
    }

    pub fn new(
        module: Arc<Module>,
        caller: Option<Caller>,
        path: Str,
        installed_by: Option<Span>,
        evaluations: Option<Evaluations>,
    ) -> Rc<Instance> {
        let values = Slot::many(Instance::size(&module));
        Rc::new(Instance {
            values,
            peeked: RefCell::default(),
            calls: Slot::many(module.calls.len()),
            module,
            caller,
            path,
            installed_by,
            evaluations,
        })
    }

    /// How many values an instance of the module keeps.
    pub fn size(module: &Module) -> usize {
        Instance::position(module, Item::Other(module.others.len()))
    }

    fn position(module: &Module, item: Item) -> usize {
        let counts = [
            module.variables.len(),
            module.locals.len(),
            module.resources.len(),
            module.calls.len(),
            module.outputs.len(),
        ];
        let (tables_before, position) = match item {
            Item::Variable(position) => (0, position),
            Item::Local(position) => (1, position),
            Item::Resource(position) => (2, position),
            Item::Call(position) => (3, position),
            Item::Output(position) => (4, position),
            Item::Other(position) => (5, position),
        };
        counts[..tables_before].iter().sum::<usize>() + position
    }

    pub fn call_slot(&self, call: usize) -> &Slot<Called> {
        &self.calls[call]
    }

    pub fn parent(&self) -> Option<(Rc<Instance>, &Caller)> {
        let caller = self.caller.as_ref()?;
        Some((caller.parent.upgrade()?, caller))
    }

    /// Visits the calls that lead here, outermost first.
    pub fn calls_above(&self, visit: &mut dyn FnMut(&ModuleCall, &Caller)) {
        if let Some((parent, caller)) = self.parent() {
            parent.calls_above(visit);
            visit(&parent.module.calls[caller.call], caller);
        }
    }

    pub fn address(&self) -> Address {
        let Some((parent, caller)) = self.parent() else { return Address::default() };
        let key = caller.repetition.as_ref().and_then(|it| it.instance.clone());
        parent.address().child(&parent.module, Item::Call(caller.call)).with_key(key)
    }
}

impl Run<'_> {
    /// The value that a reference to the item has.
    pub(super) fn value_of(&self, instance: &Rc<Instance>, item: Item) -> Value {
        let slot = &instance.values[Instance::position(&instance.module, item)];
        let value = slot.value.get().cloned().unwrap_or_else(|| {
            let reads = self.reads.take();
            let value = self.fill(instance, item, slot);
            self.reads.replace(reads);
            value
        });
        self.note_read(instance, item, &value);
        value
    }

    fn fill(&self, instance: &Rc<Instance>, item: Item, slot: &Slot<Value>) -> Value {
        let frame = self.frame(instance, Some(item));
        let evaluate = || match item {
            Item::Variable(position) => frame.variable(&instance.module.variables[position]),
            Item::Local(position) => frame.local(position),
            Item::Resource(position) => frame.resource(&instance.module.resources[position]),
            Item::Call(position) => frame.module_value(position),
            Item::Output(position) => frame.output(&instance.module.outputs[position]),
            Item::Other(_) => Value::null(Type::Dynamic),
        };
        if self.chain.get() >= limits::CHAIN {
            let what = format!("a chain of {} declarations that each wait for the next", limits::CHAIN);
            return frame.stop_at(instance.module.header(item), &what);
        }
        self.chain.set(self.chain.get() + 1);
        // A repeated block is only as large as its instances, which have limits of their own.
        let checked = || match frame.invented_item(evaluate) {
            value if matches!(item, Item::Resource(_) | Item::Call(_)) || !value.is_past_limits() => value,
            value => frame.within_limits(instance.module.header(item), value),
        };
        let value = slot.get_or_fill(|| with_stack(|| self.with_fresh_budget(checked))).cloned();
        self.chain.set(self.chain.get() - 1);
        // Cycles are found from the references alone, so here one only needs to end.
        value.unwrap_or_else(|| {
            Value::unknown(Type::Dynamic, Cause::new(Reason::Failed, "", instance.module.header(item)))
        })
    }

    /// Evaluates all of an item, including the parts that no reference needs.
    pub(super) fn complete(&self, instance: &Rc<Instance>, item: Item) {
        let frame = self.frame(instance, Some(item));
        self.with_fresh_budget(|| match item {
            Item::Variable(position) => {
                self.value_of(instance, item);
                frame.conditions(&instance.module.variables[position].block.body, "validation");
            }
            Item::Call(_) if frame.is_traced_whole(item) => drop(self.value_of(instance, item)),
            Item::Call(position) => frame.module_arguments(position),
            Item::Other(position) => frame.other_block(&instance.module.others[position]),
            Item::Local(_) | Item::Resource(_) | Item::Output(_) => drop(self.value_of(instance, item)),
        });
    }
}
