//! The tracer of a run: it finds the object that each instance is, and says what becomes of it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use tfeach_eval::module::Resource;
use tfeach_eval::providers::{Mode, Replacement, Schema, Timing};
use tfeach_eval::{
    Address, BlockKind, Cancel, Dependencies, Event, Expansion, Frame, Identity, InstanceKey, Item, Module, Observer,
    Pass, Run, Scenario, Tracer, Workspace,
};
use tfeach_values::{Cause, Field, Novelty, Reason, Trace, Type, Unknown, Value};

use super::arguments::Comparison;
use super::prior::body_of;
use super::{Action, Change, Difference, Doubt, Impact, Prior};
use crate::{Body, Detail, Moves, Plan, Recorder};

pub(super) struct Planner<'a> {
    /// Without it, every instance exists already and stays as it is.
    prior: Option<(&'a Prior, &'a Plan)>,
    /// The old address of each object, by where the moves take it. Each is struck off when its instance is met.
    pub(super) unclaimed: RefCell<BTreeMap<Address, Address>>,
    recorder: Recorder,
    objects: RefCell<Vec<Address>>,
    providers: RefCell<BTreeMap<Address, u64>>,
    /// With the number of each one's object.
    pub(super) changes: RefCell<BTreeMap<Address, (Change, u32)>>,
}

impl Default for Planner<'_> {
    fn default() -> Self {
        let (prior, unclaimed, objects, providers, changes) = Default::default();
        Planner { prior, unclaimed, recorder: Recorder::new(Detail::Objects), objects, providers, changes }
    }
}

/// A plan with only what the `moved`, `removed` and `import` blocks say.
pub(super) fn declared_moves(workspace: &Workspace, scenario: &Arc<Scenario>, cancel: &Cancel) -> Plan {
    let planner = Planner::default();
    let is_of_state = |module: &Module, item: Item| {
        matches!(item, Item::Other(_))
            && matches!(module.block(item).kind.name.as_str(), "moved" | "removed" | "import")
    };
    planner.evaluate(workspace, scenario, cancel, &is_of_state);
    planner.recorder.take()
}

impl<'a> Planner<'a> {
    pub fn new(prior: &'a Prior, declared: &'a Plan, moves: &Moves) -> Planner<'a> {
        let landing = |old: &Address| (moves.landing(old, |it| prior.addresses.contains(it)), old.clone());
        let unclaimed = RefCell::new(prior.addresses.iter().map(landing).collect());
        Planner { prior: Some((prior, declared)), unclaimed, ..Planner::default() }
    }

    pub fn survey(self, workspace: &Workspace, scenario: &Arc<Scenario>, cancel: &Cancel) -> Prior {
        let (_, dependencies) = self.evaluate(workspace, scenario, cancel, &has_objects);
        let objects = self.objects.take();
        let addresses: BTreeSet<Address> = objects.iter().cloned().collect();
        Prior {
            plan: self.recorder.take(),
            addresses,
            dependencies,
            objects,
            providers: self.providers.take(),
            state: None,
        }
    }

    pub fn run(self, workspace: &Workspace, scenario: &Arc<Scenario>, cancel: &Cancel) -> Impact {
        let (steps, dependencies) = self.evaluate(workspace, scenario, cancel, &has_objects);
        let plan = self.recorder.take();
        let mut changes: Vec<Change> = self.changes.take().into_values().map(|(change, _)| change).collect();
        if let Some((prior, _)) = self.prior {
            changes.extend(self.unclaimed.take().iter().filter_map(|(address, old)| loss(prior, &plan, address, old)));
            for (address, digest) in self.providers.take() {
                if prior.providers.get(&address).is_some_and(|old| *old != digest) {
                    changes.push(Change {
                        doubt: Some(Doubt::Provider),
                        ..Change::new(&address, &address, Action::Update)
                    });
                }
            }
        }
        // A block that is no longer expanded has a new stand-in, but what counts is that its instances may be lost.
        changes.sort_by(|a, b| (&a.address, a.action).cmp(&(&b.address, b.action)));
        changes.dedup_by(|a, b| a.address == b.address);
        Impact { plan, changes, dependencies, steps, objects: self.objects.take(), ..Impact::default() }
    }

    fn evaluate(
        &self,
        workspace: &Workspace,
        scenario: &Arc<Scenario>,
        cancel: &Cancel,
        wanted: &dyn Fn(&Module, Item) -> bool,
    ) -> (u64, Dependencies) {
        let run = Run::new(workspace, Pass::Scenario(scenario.clone()), self, cancel).tracing(self);
        run.evaluate_some(&|_| true, wanted);
        (run.steps(), run.finish())
    }

    /// The old address of the object that an instance takes over.
    fn claim(&self, address: &Address, declared: &Plan, prior: &Prior) -> Option<Address> {
        let mut unclaimed = self.unclaimed.borrow_mut();
        if let Some(old) = unclaimed.remove(address) {
            return Some(old);
        }
        // A resource that gains or loses `count` keeps its first instance without being told to.
        let first = InstanceKey::Index(0);
        let implied = match address.key() {
            None => address.clone().with_key(Some(first)),
            Some(key) if *key == first => address.block(),
            Some(_) => return None,
        };
        let is_known = prior.plan.unknown_around(unclaimed.get(&implied)?).is_none()
            && self.recorder.plan.borrow().unknown_around(address).is_none();
        let applies = address.kind() == BlockKind::Managed && !declared.moves.mention(&address.block());
        if is_known && applies { unclaimed.remove(&implied) } else { None }
    }

    /// What becomes of an instance, unless nothing does.
    fn judge(
        &self,
        frame: &Frame,
        address: &Address,
        old: Option<&Address>,
        schema: Option<&Schema>,
    ) -> Option<Change> {
        let ((prior, declared), item) = self.prior.zip(frame.item())?;
        let trigger = old.and_then(|_| self.trigger(frame, item));
        let plan = self.recorder.plan.borrow();
        let unknown = doubt_about(&plan, address).or_else(|| doubt_about(&prior.plan, old.unwrap_or(address)));
        let Some(old) = old else {
            let action = if declared.imported.contains(address) { Action::Import } else { Action::Create };
            return Some(Change { doubt: unknown, ..Change::new(address, address, action) });
        };
        let block = frame.module().block(item);
        let mut comparison = Comparison::new(block, prior.state.is_some());
        let mut differences = comparison.of(&prior.body(old, schema), plan.body(address), schema.map(|it| &it.body));
        if unknown.is_some() && repetition(&prior.plan, old) != repetition(&plan, address) {
            differences.push(Difference::unsure("for_each"));
        }
        let provider = |block: &tfeach_syntax::Block| block.body.value("provider").cloned();
        if let Some(before) = prior.plan.blocks.get(&old.block()).and_then(|it| provider(it.module.block(it.item)))
            && provider(block).is_some_and(|after| !after.is_same(&before))
        {
            differences.push(Difference::unsure("provider"));
        }
        let is_tainted = prior.object(old).is_some_and(|it| it.is_tainted);
        differences.splice(0..0, is_tainted.then(|| Difference::forcing("(tainted)", true, None)));
        if let Some(trigger) = trigger {
            let is_settled =
                differences.first().is_some_and(|it| it.is_certain && it.replacement == Replacement::Always);
            let source =
                Value::unknown(Type::Dynamic, Cause::new(Reason::Computed, "", block.header())).traced(trigger);
            let forcing = Difference::forcing("replace_triggered_by", trigger.novelty == Novelty::New, Some(source));
            differences.insert(usize::from(is_settled), forcing);
        }
        let (action, doubt) = match differences.first().map(|it| (it.replacement, it.is_certain)) {
            None if address == old => return None,
            None => (Action::Move, None),
            Some((Replacement::Always, true)) => (Action::Replace, None),
            Some((Replacement::Always, false)) => (Action::Replace, Some(Doubt::Value)),
            Some((Replacement::Never, true)) => (Action::Update, None),
            Some((_, true)) => (Action::Update, Some(Doubt::Replacement)),
            Some((_, false)) => (Action::Update, Some(Doubt::Value)),
        };
        let source = differences.first().and_then(|it| it.after.as_ref()).map(Trace::of);
        let source = source.filter(|it| it.novelty != Novelty::Old).and_then(|it| it.object);
        let follows = source.map(|number| self.objects.borrow()[number as usize].clone());
        Some(Change { differences, doubt: unknown.or(doubt), follows, ..Change::new(address, old, action) })
    }

    fn identify_object(&self, frame: &Frame, resource: Option<&Resource>, schema: Option<&Schema>) -> Identity {
        let address = frame.address();
        let old = match self.prior {
            Some((prior, declared)) => self.claim(&address, declared, prior),
            None => Some(address.clone()),
        };
        let change = self.judge(frame, &address, old.as_ref(), schema);
        self.objects.borrow_mut().push(address.clone());
        let number = self.objects.borrow().len() as u32 - 1;
        let mut trace =
            Trace::named((old.as_ref().unwrap_or(&address), old.is_some())).from_object(Some(number), Novelty::Old);
        let mut attributes = Vec::new();
        if frame.item().is_some_and(|item| !frame.module().users(item).is_empty()) {
            let plan = self.recorder.plan.borrow();
            let body = plan.body(&address);
            let is_kept = change.as_ref().is_none_or(|it| !matches!(it.action, Action::Create | Action::Replace));
            if let Some((resource, old)) = resource.zip(old.as_ref()).filter(|_| is_kept) {
                attributes = self.kept_attributes(frame, resource, old, body, schema);
            }
            match (&change, schema) {
                (Some(change), Some(schema)) => attributes.extend(renewed(frame, change, trace, body, schema)),
                (Some(change), None) if !matches!(change.action, Action::Move | Action::Import) => {
                    let has_new_id = change.action == Action::Create && change.doubt.is_none();
                    attributes.clear();
                    attributes.extend(has_new_id.then(|| ("id".into(), new_value(frame, trace, Novelty::New))));
                    trace = trace.with(Trace::named("changed")).from_object(Some(number), Novelty::MaybeNew);
                }
                _ => {}
            }
        }
        self.changes.borrow_mut().extend(change.map(|it| (address, (it, number))));
        Identity { trace, attributes }
    }

    /// What an object that goes on existing has beyond its arguments, or in their place.
    fn kept_attributes(
        &self,
        frame: &Frame,
        resource: &Resource,
        old: &Address,
        body: &Body,
        schema: Option<&Schema>,
    ) -> Vec<Field> {
        let mut attributes =
            stored(frame, old, |object| object.attributes(schema, |name| !body.arguments.contains_key(name)));
        let mut arguments = body.arguments.clone();
        if let Some((prior, _)) = self.prior.filter(|_| resource.block.body.blocks_of("lifecycle").next().is_some()) {
            let (comparison, before) = (Comparison::new(&resource.block, false), prior.body(old, schema));
            for (name, value) in
                before.arguments.iter().filter(|(name, _)| comparison.ignores(std::slice::from_ref(name)))
            {
                // An argument that stays is left to the evaluator, so that the object is the same as on the old side.
                let stays = arguments.get(name).is_some_and(|now| Trace::of(now).digest == Trace::of(value).digest);
                if !stays {
                    arguments.insert(name.clone(), value.clone());
                    attributes.push((name.clone(), value.clone()));
                }
            }
        }
        if resource.kind == "terraform_data" {
            attributes.push(("output".into(), arguments.remove("input").unwrap_or(Value::null(Type::Dynamic))));
        }
        attributes
    }

    /// A data source gives the same as any that is asked the same, unless it has to wait.
    fn identify_read(&self, frame: &Frame, resource: &Resource, schema: Option<&Schema>) -> Identity {
        let waits_for = self.prior.and_then(|_| self.awaited(frame));
        let (plan, address) = (self.recorder.plan.borrow(), frame.address());
        let body = plan.body(&address);
        let provider = resource.block.body.value("provider").map(|it| frame.workspace().text(it.span));
        let mut trace = Trace::named((&resource.kind, provider)).with(body.trace());
        if let Some(waits_for) = waits_for {
            trace = trace.with(waits_for);
        }
        let attributes = match trace.novelty {
            Novelty::Old => stored(frame, &address, |object| {
                let mut comparison = Comparison::new(&resource.block, true);
                let differences = comparison.of(&body_of(object, schema), body, schema.map(|it| &it.body));
                let is_current = differences.iter().all(|it| it.after.is_none() && !it.is_certain);
                object.attributes(schema, |name| is_current && !body.arguments.contains_key(name))
            }),
            novelty => {
                let computed = schema.iter().flat_map(|it| &it.body.attributes).filter(|it| it.computed);
                let unset = computed.filter(|it| !body.arguments.contains_key(&it.name));
                unset.map(|it| (it.name.clone(), new_value(frame, trace, novelty))).collect()
            }
        };
        Identity { trace: trace.in_doubt(), attributes }
    }
}

impl Tracer for Planner<'_> {
    fn identify(&self, frame: &Frame) -> Identity {
        let Some(Item::Resource(position)) = frame.item() else { return self.identify_object(frame, None, None) };
        let resource = &frame.module().resources[position];
        let schema = frame.module().schema(resource).map(|it| &**it);
        match resource.mode {
            Mode::Managed => self.identify_object(frame, Some(resource), schema),
            Mode::Data | Mode::Ephemeral => self.identify_read(frame, resource, schema),
        }
    }
}

impl Observer for Planner<'_> {
    fn observe(&self, event: &Event, frame: &Frame) {
        if let (Event::Set { name, value }, Some(item @ Item::Other(_))) = (event, frame.item()) {
            let trace = Trace::named(name).with(Trace::of(value));
            if frame.module().block(item).kind.name == "provider" && *name != "alias" && *name != "version" {
                let mut providers = self.providers.borrow_mut();
                let all = providers.entry(provider_address(frame, item)).or_default();
                *all = all.wrapping_add(trace.digest);
            }
            return;
        }
        self.recorder.observe(event, frame);
    }
}

impl Difference {
    fn unsure(path: &str) -> Difference {
        Difference {
            path: path.into(),
            replacement: Replacement::Unknown,
            is_certain: false,
            before: None,
            after: None,
        }
    }

    fn forcing(path: &str, is_certain: bool, after: Option<Value>) -> Difference {
        Difference { path: path.into(), replacement: Replacement::Always, is_certain, before: None, after }
    }
}

/// Moves are read once beforehand, by [`declared_moves`].
fn has_objects(module: &Module, item: Item) -> bool {
    item.has_instances() || matches!(item, Item::Other(_)) && module.block(item).kind.name != "moved"
}

fn provider_address(frame: &Frame, item: Item) -> Address {
    let alias = frame.module().block(item).body.value("alias").and_then(|it| it.as_string());
    frame.address().with_key(alias.cloned().map(InstanceKey::Key))
}

fn stored(frame: &Frame, address: &Address, read: impl Fn(&tfeach_eval::Object) -> Vec<Field>) -> Vec<Field> {
    let state = frame.scenario().and_then(|it| frame.workspace().state(it.state?).ok());
    state.and_then(|state| state.objects.get(address).map(read)).unwrap_or_default()
}

/// What becomes of an object for which there is no instance. Under a block that is not known, the block speaks for it.
pub(super) fn loss(prior: &Prior, plan: &Plan, address: &Address, old: &Address) -> Option<Change> {
    let action = if plan.forgets(address) { Action::Forget } else { Action::Destroy };
    if let Some((block, _)) = plan.unknown_around(address) {
        return Some(Change { doubt: doubt_about(plan, address), ..Change::new(block, block, Action::Update) });
    }
    Some(Change { doubt: doubt_about(&prior.plan, old), ..Change::new(address, old, action) })
}

fn doubt_about(plan: &Plan, address: &Address) -> Option<Doubt> {
    match plan.unknown_around(address) {
        Some((_, block)) => Some(block.unexpanded().map_or(Doubt::Module, Doubt::Instances)),
        None => (address.kind() == BlockKind::Module).then_some(Doubt::Module),
    }
}

/// A digest of each `count` and `for_each` on the way to a stand-in that is not known.
pub(super) fn repetition(plan: &Plan, address: &Address) -> Vec<u64> {
    let blocks = (1..=address.steps.len()).filter_map(|length| plan.blocks.get(&address.prefix(length).block()));
    let digest = |block: &crate::Block| match &block.expansion {
        Expansion::Unknown(value) => Some(Trace::of(value).digest),
        _ => None,
    };
    blocks.filter_map(digest).collect()
}

/// The attributes that a change leaves without their old values.
fn renewed(frame: &Frame, change: &Change, object: Trace, body: &Body, schema: &Schema) -> Vec<Field> {
    let is_renewed = matches!(change.action, Action::Create | Action::Replace) && change.doubt.is_none();
    let is_updated = change.action == Action::Update && change.differences.iter().any(|it| it.is_certain);
    let novelty = |name: &str| {
        let attribute = schema.body.attribute(name);
        // The evaluator reads a primitive from the block itself.
        let is_set = body.arguments.contains_key(name);
        let is_read_back =
            attribute.is_some_and(|it| if it.computed { it.ty.is_primitive() } else { !it.ty.has_optional() });
        let is_generated = attribute.is_some_and(|it| it.computed && it.behavior.default.is_none()) && !is_set;
        let is_recomputed = attribute.is_some_and(|it| it.behavior.is_recomputed) && !is_set;
        match () {
            () if is_set && is_read_back => None,
            () if is_generated && is_renewed && !schema.is_planned(name) => Some(Novelty::New),
            () if is_recomputed && is_updated && change.is_of_instance() && name == "output" => Some(Novelty::New),
            () if is_recomputed && !change.differences.is_empty() => Some(Novelty::MaybeNew),
            () if change.may_renew() && attribute.is_none_or(|it| is_generated || it.nested.is_some()) => {
                Some(Novelty::MaybeNew)
            }
            () => change.differences.iter().any(|it| it.name() == name).then_some(Novelty::MaybeNew),
        }
    };
    let unset = schema.unset(Timing::Imported);
    let attribute = |(name, template): &Field| {
        let value = new_value(frame, object.with(Trace::named(name)), novelty(name)?);
        let typed = Unknown { ty: template.ty(), ..value.as_unknown()?.clone() };
        Some((name.clone(), Value::from(typed).marked(template.marks())))
    };
    unset.iter().filter_map(attribute).collect()
}

/// An attribute of the frame's instance that Terraform has only after apply, or may.
fn new_value(frame: &Frame, trace: Trace, novelty: Novelty) -> Value {
    let reason = if novelty == Novelty::New { Reason::Computed } else { Reason::Provider };
    let (subject, span) = frame.item().map(|it| (frame.module().address(it), frame.module().header(it))).unzip();
    let trace = trace.with(Trace::named("new")).from_object(trace.object, novelty);
    let cause =
        Cause { reason, subject: subject.unwrap_or_default(), span: span.unwrap_or(tfeach_syntax::Span::NONE), trace };
    Value::unknown(Type::Dynamic, Arc::new(cause))
}
