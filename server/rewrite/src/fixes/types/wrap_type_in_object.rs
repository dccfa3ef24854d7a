use tfeach_check::rules::single_object_for_map;
use tfeach_check::rules::single_object_for_map::single_object;
use tfeach_values::convert::assign;
use tfeach_values::{AttributeType, ObjectType};

use crate::prelude::*;

fix! {
    /// Declares the one object that a variable is given, in place of a map of such objects.
    ///
    /// The variable's default must still fit. Under `{}`, each required attribute becomes optional, and empty if it
    /// is a collection. Where `required_version` admits a Terraform without `optional()`, the default spells out the
    /// empty collections instead, or is `null`. A default that maps one key to an object becomes that object. One
    /// with several entries shows that the map is meant, and so does any other caller that passes a map.
    ///
    /// ```diff
    ///  variable "cluster" {
    /// -  type = map(object({
    /// -    pools = map(number)
    /// -  }))
    /// +  type = object({
    /// +    pools = optional(map(number), {})
    /// +  })
    ///    default = {}
    ///  }
    ///  --- terraform.tfvars
    ///  cluster = { pools = { web = 2 } }
    /// ```
    [single_object_for_map] => Several(propose),
}

const TITLE: &str = "Wrap outer type in object()";

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let Cause::Mismatch { declaration: Some(declaration), .. } = cx.finding.cause else { return None };
    let module = cx.analysis.layout().module_with(declaration.file)?;
    let variable = module.variables.values().find(|it| it.declaration() == declaration)?;
    let (header, alternatives) = (variable.block.header(), alternatives(cx, variable)?);
    if !is_ever_given_a_map(cx, header) {
        // A module that is passed the variable may have copied its type.
        let candidate = |edits| Candidate::new(TITLE, edits).ambiguous().then_fixing(&single_object_for_map::RULE);
        candidates.extend(alternatives.into_iter().map(|edits| candidate(edits).provided(edits_only_variables)));
    }
    Some(())
}

/// A module that must be passed a map shows that the map is meant.
fn edits_only_variables(draft: &Draft) -> bool {
    draft.written().iter().all(|span| {
        let Ok(source) = draft.after().workspace().source(span.file) else { return false };
        source.around(*span).blocks.first().is_some_and(|it| it.kind.name == "variable")
    })
}

/// Verification alone would miss this: where every attribute is optional, a map converts, and loses its entries.
fn is_ever_given_a_map(cx: &Context, header: Span) -> bool {
    let is_map = |event: &Event, _: &Frame| match *event {
        Event::Assigned { variable, given, .. } if variable.block.header() == header => {
            let is_typed_map = matches!(given.ty(), Type::Map(element) if element.as_object().is_some());
            let is_map = given.parts().next().is_some() || !given.is_known() && is_typed_map;
            Some(is_map && single_object(given, &variable.declared().ty).is_none())
        }
        _ => None,
    };
    // A caller that no scenario gets to shows in the open pass of its own module.
    let layout = cx.analysis.layout();
    let mut calls =
        layout.modules_with(header.file).flat_map(|module| layout.calls_of(cx.workspace(), module.directory));
    let passes_map = |(caller, call): (Arc<Module>, Item)| {
        cx.analysis.probe_module(&caller, caller.header(call), cx.cancel).all_events(is_map).contains(&true)
    };
    calls.any(passes_map) || cx.analysis.probe(header, cx.cancel).all_events(is_map).contains(&true)
}

fn alternatives(cx: &Context, variable: &Variable) -> Option<Vec<Vec<Edit>>> {
    let outer = variable.type_expression()?.without_parens();
    let inner = outer.argument_of("map")?;
    let unwrapped = place::unwrap(cx.workspace(), outer.span, inner.span);
    let with = |more: Vec<Edit>| [unwrapped.clone(), more].concat();
    let element = variable.declared().ty.element()?;
    let Some(default) = variable.block.body.value("default") else { return Some(vec![unwrapped]) };
    let value = tfeach_eval::constant(default).ok()?;
    if let ExprKind::Object(items) = &default.without_parens().kind
        && let [only] = &**items
        && value.parts().all(|entry| assign(entry, element).is_ok())
        && element.as_object()?.get(only.key.as_string()?).is_none()
    {
        return Some(vec![with(place::unwrap(cx.workspace(), default.span, only.value.span))]);
    }
    if value.parts().next().is_some() || value.is_null() || assign(&value, element).is_ok() {
        let object = element.as_object()?;
        let loses_entries = value.as_fields().is_some_and(|it| it.keys().any(|name| object.get(name).is_none()));
        return (!loses_entries).then(|| vec![unwrapped]);
    }

    let module = cx.analysis.layout().module_with(outer.span.file)?;
    let object = element.as_object()?;
    let optional = optional_attributes(inner, object)
        .filter(|_| Feature::Optional.is_allowed(cx.analysis.workspace(), cx.analysis.layout(), module));
    let spelled_out = Edit::replace(default.span, empty_object(object).unwrap_or_else(|| "null".into()));
    let mut alternatives: Vec<Vec<Edit>> = optional.into_iter().chain([vec![spelled_out]]).map(with).collect();
    if !Feature::Optional.is_assured(module) {
        alternatives.reverse();
    }
    Some(alternatives)
}

fn optional_attributes(declaration: &Expr, object: &ObjectType) -> Option<Vec<Edit>> {
    let items = declaration.without_parens().argument_of("object")?.as_object()?;
    let mut edits = Vec::new();
    for item in items {
        let attribute = object.get(item.key.as_string()?)?;
        if !attribute.optional {
            let close = empty(attribute).map_or(")".into(), |empty| format!(", {empty})"));
            edits.extend(write::wrap(&item.value, "optional(", &close));
        }
    }
    Some(edits)
}

/// The value with nothing in it, for a type that has one.
fn empty(attribute: &AttributeType) -> Option<String> {
    match (&attribute.ty, attribute.ty.kind()) {
        (Type::Object(object), _) => empty_object(object),
        (ty, Kind::Sequence | Kind::Set) if ty.element().is_some() => Some("[]".into()),
        (_, Kind::Mapping) => Some("{}".into()),
        _ => None,
    }
}

fn empty_object(object: &ObjectType) -> Option<String> {
    let required = object.attributes().iter().filter(|attribute| !attribute.optional);
    let items: Vec<(&str, String)> = required.map(|it| Some((it.name.as_str(), empty(it)?))).collect::<Option<_>>()?;
    Some(write::object(items.iter().map(|(name, code)| (*name, code.as_str())), 60))
}
