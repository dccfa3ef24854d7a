//! Gives a variable the type that its values have.

use tfeach_values::Fields;

use crate::prelude::*;

const TITLE: &str = "Infer the type from the values";

pub(super) static REFACTORING: Refactoring = Refactoring {
    name: "infer-type",
    summary: "Give a variable the type that its values have",
    extracts: false,
    takes_key: false,
    offer: |site| Offer::single(TITLE, untyped(site).is_ok()),
    propose,
};

fn untyped<'a>(site: &'a Site) -> Result<&'a Variable, Reason> {
    let Item::Variable(position) = site.item else { return Err(format!("`{}` is not a variable", site.address())) };
    let variable = &site.module.variables[position];
    let ty = &variable.declared().ty;
    let is_open = ty.is_dynamic() || ty.element().is_some_and(|element| element.is_dynamic());
    if is_open { Ok(variable) } else { Err(format!("`{}` has a type already", site.address())) }
}

fn propose(site: &Site, _: Option<&str>) -> Result<Vec<Rewrite>, Reason> {
    let variable = untyped(site)?;
    let values = values(site, variable)?;
    let rewrite = |prefers_maps: bool| {
        let is_secret = values.iter().any(|value| value.has_secret());
        let code = Inference { prefers_maps, is_secret }.of(&variable.name, values.iter().collect())?;
        if code.ends_with("any") || code.ends_with("(any)") && !code.contains('{') {
            return Err(format!("no scenario gives `{}` a value that tells its type", site.address()));
        }
        let edits = match variable.type_expression() {
            Some(old) => vec![Edit::replace(old.span, code)],
            None => place::add_first_argument(&site.source, &variable.block.body, "type", &code),
        };
        Ok(Rewrite { compared: Compared::WhatIsKept, ..Rewrite::new(TITLE, edits) })
    };
    Ok([rewrite(true)?].into_iter().chain(rewrite(false)).collect())
}

/// The default, and the value in each scenario that has one. A `list(any)` has converted them already.
fn values(site: &Site, variable: &Variable) -> Result<Vec<Value>, Reason> {
    let declared = variable.declared();
    let probe = site.analysis.probe(variable.block.header(), site.cancel).in_deployments().unfocused();
    let read = |event: &Event, _: &Frame| match *event {
        Event::Assigned { variable: it, given, .. } if it.block.span() == variable.block.span() => Some(
            tfeach_values::convert::convert(given, &declared.ty)
                .unwrap_or_else(|_| given.clone())
                .marked(declared.marks),
        ),
        _ => None,
    };
    // A type drops the attributes that it does not list, and converts the rest.
    for doubt in probe.doubts() {
        let values = probe.events(Pass::Scenario(doubt.scenario.clone()), read);
        let is_own_input = probe.is_home(doubt.scenario.root) && doubt.scenario.unseen.contains(&variable.name);
        if is_own_input || values.iter().any(|it| !it.is_wholly_known() && !it.has_exact_type()) {
            return Err(crate::engine::doubt::refusal(
                &doubt,
                &format!("the values of `{}` are not known", site.address()),
            ));
        }
    }
    let is_unset = |it: &&Arc<Scenario>| {
        probe.is_home(it.root)
            && probe.events(Pass::Scenario((*it).clone()), read).is_empty()
            && (declared.default.is_none() || it.driven)
    };
    if probe.scenarios.iter().any(|it| is_unset(&it)) && site.analysis.inputs().assume != Assume::NoState {
        return Err(format!(
            "a deployment gives `{}` a value that is out of sight; give it with `--var-file`",
            site.address()
        ));
    }
    let given = probe.scenarios.iter().flat_map(|scenario| probe.events(Pass::Scenario(scenario.clone()), read));
    Ok(declared.default.iter().cloned().chain(given).collect())
}

struct Inference {
    /// Whether a mapping that could be either is a map where its name is a plural. If not, it is an object.
    prefers_maps: bool,
    is_secret: bool,
}

impl Inference {
    /// A type that takes all the values, and converts none of their strings, numbers and bools.
    fn of(&self, name: &str, mut values: Vec<&Value>) -> Result<String, Reason> {
        values.retain(|value| !value.is_null());
        let is_opaque = |value: &Value| !(value.kind().is_primitive() && value.has_exact_type());
        if let Some(unknown) = values.iter().filter(|it| is_opaque(it)).find_map(|value| value.as_unknown()) {
            return Err(format!("the type of a value is not known: {}", describe::cause(&unknown.cause)));
        }
        let Some(first) = values.first() else { return Ok("any".into()) };
        if let Some(other) = values.iter().find(|value| value.kind() != first.kind()) {
            let (one, other) = (describe::a_value(first), describe::a_value(other));
            return Err(format!("no one type keeps both {one} and {other} as they are"));
        }
        let elements = || self.of(&names::singular(name), values.iter().flat_map(|it| it.parts()).collect());
        match first.kind() {
            Kind::Sequence => Ok(format!("list({})", elements()?)),
            Kind::Set => Ok(format!("set({})", elements()?)),
            Kind::Mapping => {
                let all: Vec<&Fields> = values.iter().filter_map(|value| Some(&**value.as_fields()?)).collect();
                let is_map = values.iter().any(|value| matches!(value.data(), Data::Map(_)));
                let is_plural = names::singular(name) != name || name.ends_with("_map") || name.contains("_by_");
                // `optional()` would add attributes that are null, and so change the values.
                let is_regular = |it: &&Fields| !it.is_empty() && it.keys().eq(all[0].keys());
                let can_be_object = !self.is_secret
                    && all.iter().all(is_regular)
                    && all[0].keys().all(|key| tfeach_syntax::is_identifier(key));
                let as_map = || elements().map(|element| format!("map({element})"));
                if !can_be_object || is_map {
                    return as_map();
                }
                if is_plural && self.prefers_maps { as_map().or_else(|_| self.object(&all)) } else { self.object(&all) }
            }
            _ => Ok(first.ty().keyword().into()),
        }
    }

    fn object(&self, all: &[&Fields]) -> Result<String, Reason> {
        let attribute = |name: &tfeach_syntax::Str| {
            Ok(format!("{name} = {}\n", self.of(name, all.iter().filter_map(|fields| fields.get(name)).collect())?))
        };
        let mut names: Vec<_> = all[0].iter().collect();
        names.sort_by_key(|(_, value)| value.origin());
        let attributes = names.into_iter().map(|(name, _)| attribute(name)).collect::<Result<String, Reason>>()?;
        Ok(format!("object({{\n{attributes}}})"))
    }
}
