use std::cell::LazyCell;

use tfeach_values::{Fields, ObjectType};

use crate::prelude::*;
use crate::rules::support::data::written_key;

rule! {
    /// An object has an attribute that its type drops, and lacks an optional one with nearly that name or that holds it.
    ///
    /// Conversion to a variable's type drops what the type does not declare, without a word, and the optional attribute
    /// takes its default. An object that just has more attributes than the type does not count, nor does a name that the
    /// caller or another of its modules reads, that another variable's type declares, or that is a module's output.
    ///
    /// ```diff misleads
    ///  variable "volumes" {
    ///    type = map(object({ encrypted = optional(bool, false) }))
    ///  }
    ///  --- terraform.tfvars
    /// -volumes = { payroll = { encrpyted = true } }
    /// +volumes = { payroll = { encrypted = true } }
    /// ```
    "misspelt-optional-attribute",
    Event(of_given_value, [Assigned]),
    Module(of_defaults),
}

fn of_given_value(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    if let Event::Assigned { variable, span, given } = *event {
        let (workspace, giver) = (frame.workspace(), &**frame.module());
        Search { workspace, giver, variable, span, findings }.value(given, &variable.declared().ty);
    }
}

fn of_defaults(workspace: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    for variable in module.variables.values().filter(|variable| variable.declared().ty.has_optional()) {
        if let Some(expr) = variable.block.body.value("default")
            && let Ok(default) = constant(expr)
        {
            let mut own = Vec::new();
            Search { workspace, giver: module, variable, span: expr.span, findings: &mut own }
                .value(&default, &variable.declared().ty);
            findings.append(&mut own);
        }
    }
}

struct Search<'a> {
    workspace: &'a Workspace,
    /// The module that passes the value, or whose default or values file it is.
    giver: &'a Module,
    variable: &'a Variable,
    /// Where the variable is given the value.
    span: Span,
    findings: &'a mut Vec<Finding>,
}

fn declares(ty: &Type, name: &str) -> bool {
    let attributes = ty.as_object().into_iter().flat_map(ObjectType::attributes);
    attributes.into_iter().any(|it| it.name == name || declares(&it.ty, name))
        || ty.element().is_some_and(|it| declares(it, name))
}

impl Search<'_> {
    /// An attribute that is written one level above the optional object that declares it.
    fn misplaced(&self, whole: &Value, name: &str, unset: &[&AttributeType]) -> Option<Finding> {
        let (holder, declared) = unset.iter().find_map(|it| Some((&it.name, it.ty.as_object()?.get(name)?)))?;
        let written = written_key(self.workspace, whole, name).filter(|it| self.span.contains(*it))?;
        let message =
            message!("`var.{}` has `{name}` only inside `{holder}`, so here it is dropped", self.variable.name);
        let finding = Finding::warning(&RULE, written, message).help(message!("Write `{holder} = {{ {name} = … }}`."));
        Some(finding.related(declared.origin, "the attribute is declared here"))
    }

    /// Whether the name has a meaning of its own, so that the object is only wider than this variable needs.
    fn is_in_use(&self, whole: &Value, name: &str) -> bool {
        let is_other = |it: &&Variable| it.block.span() != self.variable.block.span();
        let is_read = |expr: &Expr| {
            let key = expr.index_key().or_else(|| expr.as_call_of("lookup")?.args.get(1)).and_then(Expr::as_string);
            expr.as_attr().map(|it| &it.name.name).or(key).is_some_and(|it| it == name)
        };
        let is_taker = |module: &Module| module.files().any(|file| file == self.variable.block.span().file);
        let is_used_in = |module: &Module| {
            module.variables.values().filter(is_other).any(|it| declares(&it.declared().ty, name))
                || !is_taker(module) && module.has_expression(name, is_read)
        };
        let mut callees = self.giver.calls.values().filter_map(|call| call.directory);
        // An object that is written in the argument itself serves nothing else.
        !is_taker(self.giver)
            && !self.span.contains(whole.origin())
            && (self.giver.has_outputs_at(whole.origin())
                || is_used_in(self.giver)
                || callees.any(|callee| is_used_in(&self.workspace.module(callee))))
    }

    fn value(&mut self, value: &Value, ty: &Type) {
        if !ty.has_optional() || self.findings.len() >= MAX_FINDINGS {
            return;
        }
        match (ty.element(), value.as_unknown().map(|unknown| &unknown.shape)) {
            (Some(ty), Some(Shape::Elements { element, .. })) => self.value(element, ty),
            (Some(ty), _) => value.parts().for_each(|part| self.value(part, ty)),
            (None, _) => {
                if let Some((fields, object)) = value.as_fields().zip(ty.as_object()) {
                    self.object(value, fields, object);
                }
            }
        }
    }

    fn object(&mut self, whole: &Value, fields: &Fields, object: &ObjectType) {
        let unset = LazyCell::new(|| {
            object.attributes().iter().filter(|it| it.optional && fields.get(&it.name).is_none()).collect::<Vec<_>>()
        });
        for (name, value) in fields.iter() {
            if self.findings.len() >= MAX_FINDINGS {
                return;
            }
            if let Some(declared) = object.get(name) {
                self.value(value, &declared.ty);
                continue;
            }
            self.findings.extend(self.misplaced(whole, name, &unset).filter(|_| !value.is_null()));
            let near = (!value.is_null()).then(|| nearest(name, unset.iter().map(|it| &it.name))).flatten();
            let Some(meant) = near.and_then(|name| object.get(name)).filter(|_| !self.is_in_use(whole, name)) else {
                continue;
            };
            let written = written_key(self.workspace, whole, name).unwrap_or(value.origin());
            let variable = &self.variable.name;
            let message = message!(
                "`var.{variable}` has no attribute `{name}`, so it is dropped; did you mean `{}`?",
                meant.name
            );
            let finding = Finding::warning(&RULE, if written.is_in_file() { written } else { self.span }, message)
                .caused_by(Cause::Misspelt(meant.name.clone()))
                .help(message!("`{}` is optional, so it takes its default instead.", meant.name))
                .related(meant.origin, "the attribute is declared here");
            let is_elsewhere = !self.span.contains(written);
            self.findings.push(if is_elsewhere {
                finding.related(self.span, "the value is passed here")
            } else {
                finding
            });
        }
    }
}
