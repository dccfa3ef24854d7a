//! Names and references. A name that is out of scope is unseen here: it is reported from the text alone.

use std::rc::Rc;

use ecow::eco_format;
use tfeach_syntax::{Attr, Expr, ExprKind, Str};
use tfeach_values::{Cause, Reason, Type, Unknown, Value, access};

use super::frame::Heed;
use super::instance::Instance;
use super::{Binder, Binding, Fault, Frame};
use crate::module::{Item, Repeat, Target};

impl<'a> Frame<'a> {
    /// The binding that gives a name its meaning. Inside a template every name has one.
    pub fn binding_of(&self, name: &str) -> Option<&'a Binding<'a>> {
        self.bindings().find(|binding| match binding.binder {
            Binder::For(clause) => clause.variables.iter().any(|variable| variable.name == name),
            Binder::Dynamic { iterator, .. } => iterator == name,
            Binder::Splat => false,
            Binder::Template { .. } => true,
        })
    }

    pub(super) fn name(&self, expr: &Expr, name: &Str) -> Value {
        let entry = |key: &Value, value: &Value| {
            Value::object(vec![("key".into(), key.clone()), ("value".into(), value.clone())])
        };
        let Some(binding) = self.binding_of(name) else {
            if let Some(value) = self.run.outside.and_then(|outside| outside.name(name)) {
                self.doubt_if_unseen(&value);
                return value;
            }
            return match (name.as_str(), self.repetition) {
                ("each", Some(it)) if let Some(value) = &it.value => entry(&it.key, value),
                ("count", Some(it)) if it.value.is_none() => Value::object(vec![("index".into(), it.key.clone())]),
                ("self", _) if let Some(own) = self.own => own.clone(),
                ("self" | "caller", _) => self.unseen(Reason::Provider, name.clone(), expr.span),
                _ => self.unseen(Reason::Undeclared, name.clone(), expr.span),
            };
        };
        match binding.binder {
            Binder::For(clause) if clause.value_variable().is_some_and(|it| it.name == *name) => binding.value.clone(),
            Binder::For(_) | Binder::Splat => binding.key.clone(),
            Binder::Dynamic { .. } => entry(&binding.key, &binding.value),
            Binder::Template { .. } => {
                let part = access::attribute(&binding.value, name);
                let part = part.unwrap_or_else(|_| self.failed(Type::Dynamic, expr.span));
                self.traced_step(&binding.value, || Value::string(name.clone()), part)
            }
        }
    }

    /// The value, if the expression is a reference or can be read without evaluating its base.
    pub(super) fn reference(&self, expr: &Expr, attr: &Attr) -> Option<Value> {
        if let Some(outside) = self.run.outside {
            return self.outside_attribute(outside, attr);
        }
        let Some(target) = Target::of(expr) else { return self.one_output(expr, attr) };
        if attr.base.span == self.run.focus {
            self.heeding(Heed::Discard).aside(|frame| frame.value(&attr.base));
        }
        let Some(binding) = self.binding_of(expr.root().as_name()?) else { return Some(self.target(expr, &target)) };
        match (binding.binder, attr.name.name.as_str()) {
            (Binder::Dynamic { .. }, "value") if attr.base.as_name().is_some() => Some(binding.value.clone()),
            _ => None,
        }
    }

    fn target(&self, expr: &Expr, target: &Target) -> Value {
        if let Some(item) = self.module().resolve(target) {
            if self.run.is_validation() && matches!(item, Item::Resource(_) | Item::Call(_)) {
                return self.unseen(Reason::Provider, "", expr.span);
            }
            return self.run.value_of(self.instance, item);
        }
        let unseen_text = |subject: &str| {
            Value::from(Unknown::new(Type::String, Cause::new(Reason::Invocation, subject, expr.span)).never_null())
        };
        let undeclared = |subject: Str| self.unseen(Reason::Undeclared, subject, expr.span);
        let known = match (target, self.repetition) {
            (Target::Each(name), Some(it)) if name.name == "value" => it.value.clone(),
            (Target::Each(name), Some(it)) if name.name == "key" && it.value.is_some() => Some(it.key.clone()),
            (Target::Count(name), Some(it)) if name.name == "index" && it.value.is_none() => Some(it.key.clone()),
            (Target::Path(name), _) => Some(
                self.path(&name.name).map_or_else(|| unseen_text(&eco_format!("path.{}", name.name)), Value::string),
            ),
            (Target::Terraform(name), _) if name.name == "workspace" => {
                let workspace = self.scenario().filter(|it| !it.infers_workspace || !self.run.takes_given_only());
                let workspace = workspace.and_then(|scenario| scenario.workspace.clone());
                Some(workspace.map_or_else(|| unseen_text("terraform.workspace"), Value::string))
            }
            (Target::Terraform(name), _) => {
                Some(self.unseen(Reason::Invocation, eco_format!("terraform.{}", name.name), expr.span))
            }
            (Target::Variable(name), _) => Some(undeclared(eco_format!("var.{}", name.name))),
            (Target::Local(name), _) => Some(undeclared(eco_format!("local.{}", name.name))),
            (Target::Module(name), _) => Some(undeclared(eco_format!("module.{}", name.name))),
            (Target::Resource { kind, name, .. }, _) => Some(undeclared(eco_format!("{kind}.{}", name.name))),
            _ => None,
        };
        let is_generated = || self.bindings().any(|binding| matches!(binding.binder, Binder::Dynamic { .. }));
        known.unwrap_or_else(|| match target {
            Target::Each(name) | Target::Count(name) if !name.name.is_empty() && is_generated() => {
                self.fail(Fault::OutOfScope { expr })
            }
            _ => self.unseen(Reason::Failed, "", expr.span),
        })
    }

    fn path(&self, name: &str) -> Option<Str> {
        let absolute = |instance: &Instance| instance.module.path.to_str().map(|path| path.replace('\\', "/").into());
        match (name, self.run.is_open()) {
            // An open run has no root for the path to start from.
            ("module", true) => absolute(self.instance),
            ("module", false) => Some(self.instance.path.clone()),
            ("root", false) => Some(".".into()),
            ("cwd", false) if !self.run.strict => absolute(&self.run.root),
            _ => None,
        }
    }

    /// `module.a.x` and `module.a[key].x` wait for that one output, so two modules may feed each other.
    fn one_output(&self, expr: &Expr, attr: &Attr) -> Option<Value> {
        if self.run.is_open() || attr.base.span.contains(self.run.focus) {
            return None;
        }
        let (child, output) = self.output_named(expr)?;
        Some(self.run.value_of(&child, output))
    }

    /// The module instance and the output that `module.a.x` or `module.a[key].x` reads.
    fn output_named(&self, expr: &Expr) -> Option<(Rc<Instance>, Item)> {
        let attr = expr.as_attr().filter(|_| !self.module().calls.is_empty())?;
        let (call, key) = match &attr.base.kind {
            ExprKind::Index(index) => (&index.base, Some(&index.key)),
            _ => (&attr.base, None),
        };
        let target =
            Target::of(call).filter(|it| matches!(it, Target::Module(_)) && self.binding_of("module").is_none())?;
        let Item::Call(position) = self.module().resolve(&target)? else { return None };
        let key = match key {
            Some(key) => Some(self.peek(key).filter(|key| key.marks().is_empty())?),
            None => None,
        };
        let child = self.run.child(self.instance, position, key.as_ref())?;
        let output = child.module.outputs.get_index_of(&attr.name.name)?;
        Some((child, Item::Output(output)))
    }

    /// Goes one step back from a reference: to a local's expression, a variable's argument in the call, an output's
    /// value, or the collection that `each` or a loop variable comes from. Returns nothing where the trail ends.
    pub fn follow<T>(&self, expr: &Expr, visit: impl FnOnce(&Frame, &Expr) -> T) -> Option<T> {
        let peeking = |instance, item| self.run.frame(instance, Some(item)).heeding(Heed::Peek);
        if let Some(binding) = expr.as_name().and_then(|name| self.binding_of(name)) {
            let source = match binding.binder {
                Binder::For(clause) => &clause.collection,
                Binder::Dynamic { block, .. } => block.body.value("for_each")?,
                Binder::Template { call } => call.as_call()?.args.get(1)?,
                Binder::Splat => return None,
            };
            return Some(visit(&Frame { bindings: binding.outer, ..self.heeding(Heed::Peek) }, source));
        }
        if let Some((child, output)) = self.output_named(expr) {
            let frame = self.run.frame(&child, Some(output)).heeding(Heed::Peek);
            return Some(visit(&frame, child.module.block(output).body.value("value")?));
        }
        let target =
            Target::of(expr).filter(|_| expr.root().as_name().is_some_and(|it| self.binding_of(it).is_none()))?;
        match (target, self.module().resolve(&target)) {
            (Target::Each(_), _) => {
                let item = self.item?;
                Some(visit(&peeking(self.instance, item), &Repeat::of(self.module().block(item))?.attribute().value))
            }
            (_, Some(item @ Item::Local(position))) => {
                Some(visit(&peeking(self.instance, item), self.module().locals[position].value()))
            }
            (Target::Variable(name), Some(_)) => self.in_caller(|frame, call| {
                let argument = call.argument(&name.name)?;
                Some(visit(&frame.heeding(Heed::Peek), &argument.value))
            })?,
            _ => None,
        }
    }
}
