//! `module` blocks.

use std::rc::Rc;
use std::sync::Arc;

use ecow::eco_format;
use tfeach_values::convert::convert;
use tfeach_values::{Reason, Type, Unknown, Value};

use super::frame::Heed;
use super::instance::{Caller, Instance};
use super::open_outputs::outputs_for;
use super::{Event, Expansion, Frame, InstanceKey, Reach, Run, limits};
use crate::module::{Item, Module, ModuleCall, Repeat};

/// A call, once its instances are worked out.
pub(super) struct Called {
    expansion: Expansion,
    /// Absent if the source is not at hand, or is not needed.
    module: Option<Arc<Module>>,
    /// In order of key. The open pass makes none.
    children: Vec<Rc<Instance>>,
}

impl Run<'_> {
    /// Absent while the call's own `count` or `for_each` is being evaluated.
    fn called<'i>(&self, instance: &'i Rc<Instance>, position: usize) -> Option<&'i Called> {
        self.forbid_reuse();
        let frame = self.frame(instance, Some(Item::Call(position)));
        instance.call_slot(position).get_or_fill(|| self.with_fresh_budget(|| frame.instantiate(position)))
    }

    pub(super) fn children<'i>(&self, instance: &'i Rc<Instance>, position: usize) -> &'i [Rc<Instance>] {
        self.called(instance, position).map_or(&[], |called| &called.children)
    }

    pub(super) fn child(&self, instance: &Rc<Instance>, position: usize, key: Option<&Value>) -> Option<Rc<Instance>> {
        let Called { expansion, children, .. } = self.called(instance, position)?;
        let index = match (expansion, key) {
            (Expansion::Single, None) => 0,
            (Expansion::Count(_), Some(key)) => convert(key, &Type::Number).ok()?.as_number()?.to_usize()?,
            (Expansion::Each(_), Some(key)) => {
                let key = InstanceKey::Key(convert(key, &Type::String).ok()?.as_str()?.clone());
                let key_of = |child: &Rc<Instance>| child.caller.as_ref()?.repetition.as_ref()?.instance.clone();
                children.binary_search_by(|child| key_of(child).as_ref().cmp(&Some(&key))).ok()?
            }
            _ => return None,
        };
        children.get(index).cloned()
    }

    fn open_outputs(&self, module: &Arc<Module>) -> Option<Value> {
        let waiting = [&self.waiting[..], &[self.root.module.directory]].concat();
        let cached = outputs_for(self.workspace, module, waiting, self.cancel)?;
        self.dependencies.borrow_mut().extend(&cached.1);
        Some(cached.0.clone())
    }

    pub(super) fn outputs(&self, instance: &Rc<Instance>) -> Value {
        let module = &instance.module;
        if module.sources.iter().any(|source| source.body().tree.damaged) || !module.unreadable.is_empty() {
            return self.frame(instance, None).unseen(Reason::Failed, "", tfeach_syntax::Span::NONE);
        }
        let names = module.outputs.keys().cloned().enumerate();
        Value::object(names.map(|(position, name)| (name, self.value_of(instance, Item::Output(position)))).collect())
    }
}

impl Frame<'_> {
    /// Calls `visit` in the frame of the call that made this module instance, unless this is the root.
    pub fn in_caller<T>(&self, visit: impl FnOnce(&Frame, &ModuleCall) -> T) -> Option<T> {
        self.run.forbid_reuse();
        let (parent, caller) = self.instance.parent()?;
        let frame =
            Frame { repetition: caller.repetition.as_ref(), ..self.run.frame(&parent, Some(Item::Call(caller.call))) };
        Some(visit(&frame, &parent.module.calls[caller.call]))
    }

    fn instantiate(&self, position: usize) -> Called {
        let call = &self.module().calls[position];
        let mut expansion = self.expand(&call.block);
        // A scenario does not look into a module that has no instance, so edits there leave its results standing.
        let may_have_instance = expansion.count().map_or(self.run.is_tracing(), |count| count > 0);
        let is_needed = self.run.is_open() || may_have_instance && !self.is_overridden();
        let Some((module, path)) = is_needed.then(|| self.locate_callee(call)).flatten() else {
            return Called { expansion, module: None, children: Vec::new() };
        };
        if self.modules_above().any(|it| it == module.directory) {
            // A loop of local calls is reported from the text, once, wherever a run enters it.
            let frame = if self.installed_by().is_some() { *self } else { self.heeding(Heed::Peek) };
            expansion = Expansion::Unknown(frame.stop_at(call.block.header(), "a module that calls itself"));
        } else if self.modules_above().count() > limits::MODULE_DEPTH {
            let what = format!("modules nested {} deep", limits::MODULE_DEPTH);
            expansion = Expansion::Unknown(self.stop_at(call.block.header(), &what));
        } else if let Some(count @ 1..) = expansion.count().filter(|_| !self.run.is_open()) {
            let cost = count * (16 + Instance::size(&module) + 4 * module.calls.len());
            if let Err(unseen) = self.afford(cost, call.block.header()) {
                expansion = Expansion::Unknown(unseen);
            }
        }
        let installed_by = self.instance.installed_by.or(call.directory.is_none().then(|| call.block.header()));
        let count = expansion.count().filter(|_| !self.run.is_open());
        let evaluations = count.and_then(|count| self.run.evaluations(&module, &path, installed_by, count));
        let child = |repetition| {
            let caller = Caller { parent: Rc::downgrade(self.instance), call: position, repetition };
            Instance::new(module.clone(), Some(caller), path.clone(), installed_by, evaluations.clone())
        };
        let is_at_limit = |value: &Value| value.as_unknown().is_some_and(|it| it.cause.reason == Reason::Limit);
        let children = match &expansion {
            _ if self.run.is_open() => Vec::new(),
            Expansion::Unknown(value) if self.run.is_tracing() && !is_at_limit(value) => {
                vec![child(self.stand_in(&call.block, &expansion))]
            }
            _ => expansion.repetitions().into_iter().map(child).collect(),
        };
        Called { expansion, module: Some(module), children }
    }

    pub(super) fn module_value(&self, position: usize) -> Value {
        let call = &self.module().calls[position];
        let Some(Called { expansion, module, children }) = self.run.called(self.instance, position) else {
            return self.failed(Type::Dynamic, call.block.header());
        };
        let any = || {
            if let (Expansion::Unknown(_), [stand_in]) = (expansion, &children[..]) {
                return self.run.outputs(stand_in);
            }
            if let (Expansion::Unknown(count), false) = (expansion, self.run.is_open()) {
                return Unknown::from_operands(Type::Dynamic, Some(count).filter(|it| it.has_unseen())).into();
            }
            if let Some(stub) = self.stub().filter(|_| !self.run.takes_given_only()) {
                return self.partial(&stub, Reason::Module, "");
            }
            let outputs = module.as_ref().filter(|_| !self.run.strict).and_then(|module| self.run.open_outputs(module));
            outputs.map(|outputs| outputs.at(call.block.header())).unwrap_or_else(|| {
                self.unseen(Reason::Module, eco_format!("module.{}", call.name), call.block.header())
            })
        };
        if self.is_traced_whole(Item::Call(position)) {
            return self.traced_call(call, expansion, any());
        }
        let instances = match expansion.count() {
            None => Vec::new(),
            Some(count) if count > children.len() => vec![any(); count],
            _ => children.iter().map(|child| self.run.outputs(child).at(call.block.header())).collect(),
        };
        self.gather(&call.block, expansion, instances, any)
    }

    /// Evaluates the call's arguments, whether or not the module reads them.
    pub(super) fn module_arguments(&self, position: usize) {
        let call = &self.module().calls[position];
        let Some(Called { expansion, module, children }) = self.run.called(self.instance, position) else { return };
        let needed = || call.arguments().filter(|it| self.needs(it.span(), call.block.body.span));
        let check = |frame: &Frame| {
            for argument in needed() {
                let value = frame.value(&argument.value);
                frame.tell(Event::Set { name: &argument.name.name, value: &value });
                if let Some(variable) = module.as_ref().and_then(|module| module.variables.get(&argument.name.name)) {
                    frame.assigned(variable, argument.span(), value);
                }
            }
        };
        let is_repeated = Repeat::of(&call.block).is_some() || !matches!(expansion, Expansion::Single);
        let has_none = expansion.count().unwrap_or_default() == 0;
        if is_repeated && (self.run.is_open() || has_none && self.has_focus_in(call.block.span())) {
            let repetition = self.stand_in(&call.block, expansion);
            let frame = Frame { repetition: repetition.as_ref(), ..self.reached(Reach::Validated) };
            check(&if self.run.is_open() || expansion.count().is_none() {
                frame
            } else {
                frame.heeding(Heed::Discard)
            });
        } else if children.is_empty() {
            for repetition in expansion.repetitions() {
                if self.run.is_out_of_reserve() {
                    return drop(self.out_of_steps(call.block.header()));
                }
                self.run.with_fresh_budget(|| check(&Frame { repetition: repetition.as_ref(), ..*self }));
            }
        }
        for child in children.iter().take_while(|_| !self.run.is_out_of_reserve()) {
            let variables = needed().filter_map(|argument| child.module.variables.get_index_of(&argument.name.name));
            variables.for_each(|variable| drop(self.run.value_of(child, Item::Variable(variable))));
        }
    }
}
