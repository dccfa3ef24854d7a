use tfeach_eval::spelling::nearest;
use tfeach_eval::{Event, Fault, Frame, Item};
use tfeach_syntax::Span;
use tfeach_values::access::AccessError;
use tfeach_values::show;

use super::reads::{Read, has_attribute, index_of};
use super::trail;
use crate::{Finding, describe};

rule! {
    /// An object does not have the attribute that is read.
    ///
    /// The name is misspelt, or one element lacks what the others have. A variable keeps only the attributes that its type
    /// declares, whatever it is given.
    ///
    /// An instance of a resource has the attributes of its schema, not those of the element that it was made from.
    ///
    /// ```hcl fails
    /// resource "terraform_data" "service" {
    ///   for_each = { web = { port = 80 } }
    ///   input    = each.value.prot
    /// }
    /// ```
    ///
    /// ```hcl works
    /// resource "terraform_data" "service" {
    ///   for_each = { web = { port = 80 } }
    ///   input    = each.value.port
    /// }
    /// ```
    "missing-attribute",
    Fault(check),
    Event(despite_try, [Caught]),
}

/// Terraform holds a reference to a resource against its schema before it evaluates anything.
fn despite_try(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Caught(fault) = event else { return };
    let is_of_resource = |read: &Read| {
        let instance = read
            .from
            .base()
            .filter(|_| index_of(read.from).is_some_and(|key| key.is_literal_key()))
            .unwrap_or(read.from);
        read.base.has_schema() && matches!(Read { from: instance, ..*read }.block(frame), Some((Item::Resource(_), _)))
    };
    let finding = Read::of(fault)
        .filter(|it| it.expr.as_attr().is_some())
        .filter(is_of_resource)
        .and_then(|_| check(fault, frame));
    findings.extend(
        finding.map(|it| it.into_warning().help("`try` and `can` do not cover this.").failing_at(fault.span())),
    );
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let read = Read::of(fault).filter(|read| read.error == AccessError::NoAttribute)?;
    let name = read.name()?;
    let noun = if matches!(read.block(frame), Some((Item::Call(_), _))) { "output" } else { "attribute" };
    let finding = read.error_with_source(&RULE, frame, format!("{} has no {noun} `{name}`", read.subject(frame)));
    let names = describe::visible_names(read.base);
    let sibling = trail::driver(frame, read.from, |outer, source| {
        let collection = outer.peek(source).filter(|_| trail::is_element(frame, read.from))?;
        collection.parts().find(|element| has_attribute(element, name)).map(|element| element.origin())
    });
    let holder = || {
        names
            .iter()
            .find(|it| read.base.as_fields().and_then(|all| all.get(it)).is_some_and(|it| has_attribute(it, name)))
    };
    Some(match (nearest(name, &names), sibling) {
        (Some(near), _) => {
            let declared = read.base.ty().as_object().and_then(|it| it.get(near)).map_or(Span::NONE, |it| it.origin);
            finding
                .help(format!("It has {}. Use one spelling in both places.", show::quoted(near)))
                .related(declared, "the nearest name is here")
        }
        (_, Some(sibling)) => finding
            .help(format!("Other elements have it. Add it to this one, or read it as `try(….{name}, DEFAULT)`."))
            .related(sibling, format!("this element has `{name}`")),
        _ if let Some(holder) = holder() => finding.help(format!("It is one level down, in {}.", show::quoted(holder))),
        _ if names.is_empty() => finding,
        _ => finding.help(format!("It has {}.", describe::keys(&names, 8))),
    })
}
