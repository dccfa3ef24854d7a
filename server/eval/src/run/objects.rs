//! What is known of an object beyond its block: from a stub, a state, another root, or a file in the repository.

use std::sync::Arc;

use tfeach_syntax::{Expr, Str};
use tfeach_values::convert::convert;
use tfeach_values::functions::Environment;
use tfeach_values::{Cause, Field, Fields, Marks, Reason, Record, Shape, Type, Unknown, Value};

use super::Frame;
use crate::backend::{Backend, Backends};
use crate::module::Resource;
use crate::providers::{Mode, Schema};
use crate::{Address, Dependency};

impl Resource {
    /// Whether it is a data source that tfeach can work out.
    pub(crate) fn is_read_from_repository(&self) -> bool {
        self.mode == Mode::Data
            && matches!(
                self.kind.as_str(),
                "terraform_remote_state" | "local_file" | "local_sensitive_file" | "template_file"
            )
    }
}

impl Frame<'_> {
    /// The attributes that an instance has beyond those of `kept`. All are assumed. Later ones win.
    pub(super) fn known_attributes(
        &self,
        resource: &Resource,
        schema: Option<&Schema>,
        arguments: &[Field],
        kept: &[Field],
    ) -> Vec<Field> {
        // The guard trusts a state that the user gives, since that is what is live. A tracer reads it by itself.
        let mut known = if self.run.strict || self.run.is_tracing() { Vec::new() } else { self.stored(schema, kept) };
        if self.run.takes_given_only() {
            return known;
        }
        if resource.is_read_from_repository() {
            let worked_out = self.read_data(resource, &Fields::new(arguments.to_vec()));
            known.extend(worked_out.filter(|(name, it)| it.is_wholly_known() || known.iter().all(|it| it.0 != *name)));
        }
        if let Some(stub) = self.stub() {
            let typed = |name: &str, value: &Value| {
                let ty = Some(&schema?.body.attribute(name)?.ty).filter(|ty| !ty.has_dynamic())?;
                convert(&value.unmarked(Marks::LOOSE), ty).ok()
            };
            // A stub names only the outputs that matter to its author.
            let field = |(name, value): &Field| match value.as_fields() {
                Some(outputs) if name == "outputs" => {
                    (name.clone(), self.partial(outputs, Reason::DataSource, ".outputs"))
                }
                _ => (name.clone(), typed(name, value).unwrap_or_else(|| value.clone())),
            };
            known.extend(stub.iter().map(field));
        }
        known
    }

    fn stored(&self, schema: Option<&Schema>, kept: &[Field]) -> Vec<Field> {
        let is_read = || self.item.is_some_and(|item| !self.module().users(item).is_empty());
        let state = self.scenario().and_then(|it| self.run.facts(it).state.as_ref());
        let Some(object) = state.filter(|_| is_read()).and_then(|state| state.objects.get(&self.address())) else {
            return Vec::new();
        };
        object.attributes(schema, |name| !object.is_tainted && kept.iter().all(|field| field.0 != name))
    }

    /// The attributes that a test or `tfeach.toml` gives this instance, or the outputs that it gives this call.
    pub(super) fn stub(&self) -> Option<Arc<Fields>> {
        let stubs = &self.run.root.module.settings.stubs;
        let overrides = &self.run.facts(self.scenario()?).overrides;
        if stubs.is_empty() && overrides.is_empty() {
            return None;
        }
        let address = self.address();
        let (own, mut unkeyed) = (address.name(), address.clone());
        unkeyed.steps.iter_mut().for_each(|step| step.key = None);
        let any = format!("{}.*", own.rsplit_once('.')?.0);
        let overridden = [&address, &unkeyed].map(Address::to_string).into_iter().chain([any.clone()]);
        let found = overridden
            .filter_map(|it| overrides.get(it.as_str()))
            .chain(stubs.get(&own))
            .chain(stubs.get(any.as_str()));
        found.filter_map(Value::as_fields).next().cloned()
    }

    /// Whether a test puts made-up outputs in the place of this call.
    pub(super) fn is_overridden(&self) -> bool {
        let overrides = self.scenario().map(|it| &self.run.facts(it).overrides);
        overrides.is_some_and(|it| !it.is_empty() && it.contains_key(self.address().to_string().as_str()))
    }

    /// An object with these attributes, and perhaps more.
    pub(super) fn partial(&self, fields: &Arc<Fields>, reason: Reason, step: &str) -> Value {
        let (subject, place) = match self.item {
            Some(item) => (self.module().address(item) + step, self.module().header(item)),
            None => (Str::new(), tfeach_syntax::Span::NONE),
        };
        let unknown = Unknown::new(Type::Dynamic, Cause::new(reason, subject, place));
        unknown.never_null().shaped(Shape::Record(Record::partial(fields.clone()))).into()
    }

    fn read_data(&self, resource: &Resource, arguments: &Fields) -> Option<Field> {
        let content = || self.read_text(arguments.get("filename")?.as_str()?).ok();
        Some(match resource.kind.as_str() {
            "terraform_remote_state" => ("outputs".into(), self.remote_outputs(arguments)?),
            "local_file" => ("content".into(), content()?),
            "local_sensitive_file" => ("content".into(), content()?.marked(Marks::SENSITIVE)),
            "template_file" => ("rendered".into(), self.rendered(resource.block.body.value("template")?, arguments)?),
            _ => return None,
        })
    }

    fn remote_outputs(&self, arguments: &Fields) -> Option<Value> {
        let (kind, config) = (arguments.get("backend")?.as_str()?, arguments.get("config")?);
        let backend = Backend::new(kind, config, &self.run.root.module.path)?;
        let workspace = match arguments.get("workspace") {
            Some(name) => Some(name.as_str()?).filter(|name| *name != "default"),
            None => None,
        };
        self.run.depend_on(Dependency::Backends);
        let backends = self.workspace().backends.get_or(&(), || Arc::new(Backends::of(self.workspace())));
        let outputs = self.run.outputs_of(&backends.writer(&backend, workspace, &self.scenario()?.name)?)?;
        let defaults = arguments.get("defaults").map_or(Some(&[][..]), |it| it.as_fields().map(|it| &***it))?;
        // A state holds no output that is null.
        let is_kept = |(name, value): &&Field| !value.is_null() || defaults.iter().all(|it| it.0 != *name);
        Some(Value::object(defaults.iter().chain(outputs.as_fields()?.iter().filter(is_kept)).cloned().collect()))
    }

    /// The provider has functions of its own, so a template that fails here is only unseen.
    fn rendered(&self, place: &Expr, arguments: &Fields) -> Option<Value> {
        let none = Value::object(Vec::new());
        let variables = convert(arguments.get("vars").unwrap_or(&none), &Type::map(Type::String)).ok()?;
        let args = [arguments.get("template")?.clone(), variables];
        let (rendered, tally) =
            self.heeding(super::frame::Heed::Peek).aside(|frame| frame.template_string(place, &args));
        rendered.ok().filter(|it| tally.failures == 0 && it.is_known())
    }
}
