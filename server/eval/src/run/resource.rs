//! `resource`, `data` and `ephemeral` blocks.

use std::sync::Arc;

use rustc_hash::FxHashSet;
use tfeach_syntax::{Expr, ExprKind};
use tfeach_values::{Cause, Field, Fields, Marks, Reason, Record, Shape, Type, Unknown, Value};

use super::body::Arguments;
use super::frame::{Heed, Repetition};
use super::{Expansion, Frame, Reach};
use crate::module::{Item, Module, Repeat, Resource, Target};
use crate::providers::{Authority, Mode, Schema, Timing, unset_without_schema};

impl Frame<'_> {
    pub(super) fn resource(&self, resource: &Resource) -> Value {
        let block = &resource.block;
        let expansion = self.expand(block);
        let schema = self.module().schema(resource).filter(|it| !self.run.strict || it.authority != Authority::Bundled);
        let other_version = if schema.is_none() { self.module().nearest_schema(resource) } else { None };
        let body = ResourceBody {
            resource,
            schema: schema.map(|it| &**it),
            other_version: other_version.map(|it| &**it),
            may_grow: !self.module().provider(resource).lists_all_attributes(),
        };
        let in_instance = |repetition: Option<Repetition>| {
            if repetition.is_some() && self.run.is_out_of_reserve() || self.run.cancel.is_cancelled() {
                return self.out_of_steps(block.header());
            }
            self.run.with_fresh_budget(|| body.evaluate(&Frame { repetition: repetition.as_ref(), ..*self }, true))
        };
        let stand_in = |frame: Frame| {
            let repetition = self.stand_in(block, &expansion);
            body.evaluate(&Frame { repetition: repetition.as_ref(), ..frame.reached(Reach::Validated) }, false)
        };
        if self.run.is_open() && !matches!(expansion, Expansion::Single) {
            let any = stand_in(*self);
            return self.gather(block, &expansion, vec![any.clone(); expansion.count().unwrap_or_default()], || any);
        }
        if expansion.count().unwrap_or_default() == 0 && self.has_focus_in(block.span()) {
            stand_in(if expansion.count().is_some() { self.heeding(Heed::Discard) } else { *self });
        }
        let instances = expansion.repetitions().into_iter().map(in_instance).collect();
        let any =
            || if self.run.is_tracing() { stand_in(*self) } else { body.record(Vec::new(), body.unseen_timing()) };
        self.gather(block, &expansion, instances, any)
    }

    /// Whether an `import` block in the root targets any instance of the resource, or a test may have made it.
    fn is_imported(&self, resource: &Resource) -> bool {
        if self.scenario().is_some_and(|scenario| self.run.facts(scenario).may_exist) {
            return true;
        }
        let imported = self.run.imported.get_or_init(|| import_targets(&self.run.root.module));
        !imported.is_empty() && {
            let mut address = String::new();
            self.instance.calls_above(&mut |call, _| address += &format!("module.{}.", call.name));
            imported.contains(&(address + &resource.address))
        }
    }

    /// With a state, a resource most likely has no change for a data source to wait for.
    fn has_state(&self) -> bool {
        self.scenario().is_some_and(|it| it.state.is_some() || self.run.facts(it).may_exist)
    }

    /// Whether the item depends directly on a resource that is yet to be created.
    fn waits_for_resource(&self, item: Item) -> bool {
        let mut waits = false;
        self.module().uses(item, &mut |used| {
            let is_explicit = used.attribute.name.name == "depends_on" && used.nesting.is_empty();
            let counts = is_explicit || matches!(item, Item::Resource(_));
            waits = waits
                || match (used.target, self.module().resolve(&used.target)) {
                    (Target::Resource { mode: Mode::Managed, .. }, Some(other @ Item::Resource(position)))
                        if counts =>
                    {
                        let value = self.run.value_of(self.instance, other);
                        let has_instance = value.parts().next().is_some()
                            || value.as_unknown().is_some_and(|it| it.as_record().is_some());
                        has_instance && !self.is_imported(&self.module().resources[position]) && !self.has_state()
                    }
                    (_, Some(Item::Call(position))) if is_explicit => {
                        let is_created = |it: &Resource| it.mode == Mode::Managed && Repeat::of(&it.block).is_none();
                        let children = self.run.children(self.instance, position);
                        !self.has_state()
                            && children.first().is_some_and(|child| child.module.resources.values().any(is_created))
                    }
                    _ => false,
                };
        });
        waits
    }

    /// Whether this data source, or a module call around it, waits for a resource.
    fn is_read_after_apply(&self) -> bool {
        let waits = |item| {
            matches!(item, Item::Resource(_)) || self.module().block(item).body.attribute("depends_on").is_some()
        };
        self.item.is_some_and(|item| waits(item) && self.waits_for_resource(item))
            || self.in_caller(|frame, _| frame.is_read_after_apply()).unwrap_or_default()
    }
}

struct ResourceBody<'a> {
    resource: &'a Resource,
    schema: Option<&'a Schema>,
    other_version: Option<&'a Schema>,
    may_grow: bool,
}

impl ResourceBody<'_> {
    /// `exists` is false for a stand-in. Nothing about an instance that may not exist is certainly pending.
    fn evaluate(&self, frame: &Frame, exists: bool) -> Value {
        let mut arguments = Arguments::default();
        let described =
            self.schema.map(|it| (&it.body, Some(it.authority))).or(self.other_version.map(|it| (&it.body, None)));
        frame.top_body(&self.resource.block.body, Some(&self.resource.kind), described, &mut arguments);
        let timing = match self.resource.mode {
            _ if !exists || frame.run.strict || frame.run.is_tracing() => self.unseen_timing(),
            Mode::Managed if frame.is_imported(self.resource) => Timing::Imported,
            Mode::Managed => Timing::Created,
            Mode::Data if arguments.has_pending || frame.is_read_after_apply() => Timing::ReadAfterApply,
            Mode::Data | Mode::Ephemeral => Timing::ReadDuringPlan,
        };
        let mut fields = arguments.values;
        if self.resource.kind == "template_file" && self.resource.mode == Mode::Data {
            // Validation does not read it, so only an instance can fail.
            let check = |frame: &Frame| frame.check_template_names(&self.resource.block.body);
            if exists && frame.scenario().is_some() {
                check(frame)
            } else {
                frame.perhaps(check)
            };
        }
        let read_with = if self.resource.is_read_from_repository() { fields.clone() } else { Vec::new() };
        // The instance is kept until the run ends.
        frame.run.charge(8 + fields.len());
        let is_kept = |(name, value): &Field| match self.schema.and_then(|schema| schema.body.attribute(name)) {
            _ if !exists && value.has_pending() && !frame.run.is_tracing() => false,
            // A provider may answer with more than a computed argument was set to.
            Some(attribute) if attribute.computed => self.resource.mode == Mode::Managed && attribute.ty.is_primitive(),
            Some(attribute) => !attribute.write_only && !attribute.ty.has_optional(),
            None => self.resource.mode == Mode::Managed,
        };
        fields.retain(is_kept);
        if self.resource.kind == "terraform_data" && self.schema.is_some() {
            fields.push(("output".into(), self.echoed_input(&fields, timing)));
            if self.resource.block.body.blocks_of("store").next().is_some() && frame.may_run_on((1, 16)) {
                fields.push(("store".into(), frame.unseen(Reason::Provider, "", self.resource.block.header())));
            }
        }
        if exists && !matches!(timing, Timing::ReadAfterApply) {
            let known = frame.known_attributes(self.resource, self.schema, &read_with, &fields);
            fields.extend(known);
        }
        let instance = self.identified(frame, fields, timing);
        // A data source that waits for the apply is checked then.
        let reach = if matches!(timing, Timing::ReadAfterApply) || !exists { Reach::Possible } else { Reach::Certain };
        let own = Some(&instance).filter(|_| !frame.run.is_validation());
        let body = &self.resource.block.body;
        for lifecycle in body.blocks_of("lifecycle").filter(|it| frame.needs(it.span(), body.span)) {
            Frame { own, ..frame.reached(reach) }.conditions(&lifecycle.body, "postcondition");
        }
        instance
    }

    fn identified(&self, frame: &Frame, mut fields: Vec<Field>, timing: Timing) -> Value {
        let Some(identity) = frame.identity() else { return frame.told_apart(self.record(fields, timing)) };
        fields.extend(identity.attributes);
        self.record(fields, timing).traced(identity.trace)
    }

    /// `terraform_data.output` has the type of the input, and is null at once if that is.
    fn echoed_input(&self, fields: &[Field], timing: Timing) -> Value {
        let input = fields.iter().find(|field| field.0 == "input").map(|field| &field.1);
        let is_created =
            matches!(timing, Timing::Created) && input.is_some_and(|it| it.is_not_null() || it.is_pending());
        let subject = ecow::eco_format!("{}.output", self.resource.address);
        let cause = Cause::new(
            if is_created { Reason::Computed } else { Reason::Provider },
            subject,
            self.resource.block.header(),
        );
        let ty = input.filter(|it| it.has_exact_type()).map_or(Type::Dynamic, Value::ty);
        let loose = input.filter(|it| !it.has_exact_type()).map_or(Marks::empty(), |_| Marks::LOOSE);
        Value::unknown(ty, cause).marked(loose)
    }

    fn unseen_timing(&self) -> Timing {
        if self.resource.mode == Mode::Managed { Timing::Imported } else { Timing::ReadDuringPlan }
    }

    fn record(&self, fields: Vec<Field>, timing: Timing) -> Value {
        let Resource { mode, address, block, .. } = self.resource;
        let unset: Arc<Fields> =
            self.schema.map_or_else(|| unset_without_schema(timing), |schema| schema.unset(timing));
        let reason = if *mode == Mode::Managed { Reason::Provider } else { Reason::DataSource };
        let record = Shape::Record(Record {
            fields: Fields::new(fields),
            schema: Some(unset),
            is_complete: self.schema.is_some(),
            may_grow: self.schema.is_some_and(|it| it.authority == Authority::Bundled) && self.may_grow,
        });
        let unknown = Unknown::new(Type::Dynamic, Cause::new(reason, address.clone(), block.header()));
        let marks = if *mode == Mode::Ephemeral { Marks::EPHEMERAL } else { Marks::empty() };
        Value::from(unknown.never_null().shaped(record)).at(block.header()).marked(marks)
    }
}

/// The addresses that `import` blocks name, without instance keys.
fn import_targets(root: &Module) -> FxHashSet<String> {
    fn without_keys(expr: &Expr) -> String {
        match &expr.kind {
            ExprKind::Name(name) => name.to_string(),
            ExprKind::Attr(attr) => format!("{}.{}", without_keys(&attr.base), attr.name.name),
            _ => expr.base().map(without_keys).unwrap_or_default(),
        }
    }
    let imports = root.others.iter().filter(|block| block.kind.name == "import");
    imports.filter_map(|block| block.body.value("to")).map(without_keys).collect()
}
