use tfeach_eval::spelling::nearest;
use tfeach_eval::{Fault, Frame, Item};
use tfeach_syntax::Span;
use tfeach_values::access::AccessError;
use tfeach_values::show;

use super::reads::{Read, has_attribute};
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
