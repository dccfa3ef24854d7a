use crate::prelude::*;

rule! {
    /// An object does not have the attribute that is read.
    ///
    /// The name is misspelt, or one element lacks what the others have. A variable keeps only the attributes that its type
    /// declares, whatever it is given.
    ///
    /// An instance of a resource has the attributes of its schema, not those of the element that it was made from.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "service" {
    ///    for_each = { web = { port = 80 } }
    /// -  input    = each.value.prot
    /// +  input    = each.value.port
    ///  }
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
            .filter(|_| read.from.index_key().is_some_and(|key| key.is_literal_key()))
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
    let finding = read.error_with_source(&RULE, frame, message!("{} has no {noun} `{name}`", read.subject(frame)));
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
                .help(message!("It has {}. Use one spelling in both places.", Message::quoted(near)))
                .related(declared, "the nearest name is here")
        }
        (_, Some(sibling)) => finding
            .help(message!("Other elements have it. Add it to this one, or read it as `try(….{name}, DEFAULT)`."))
            .related(sibling, message!("this element has `{name}`")),
        _ if let Some(holder) = holder() => {
            finding.help(message!("It is one level down, in {}.", Message::quoted(holder)))
        }
        _ if names.is_empty() => finding,
        _ => finding.help(message!("It has {}.", describe::keys(&names, 8))),
    })
}
