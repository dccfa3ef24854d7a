use crate::prelude::*;

rule! {
    /// A loop is given one object, and reads its attributes as if it had been given a collection of them.
    ///
    /// A loop over an object makes a round for each attribute. For one round, put the object in a list, or under a key.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "proxy" {
    /// -  for_each = { host = "proxy.internal", scheme = "https" }
    /// +  for_each = { main = { host = "proxy.internal", scheme = "https" } }
    ///    input    = each.value.host
    ///  }
    /// ```
    "iterated-single-object",
    Fault(check),
    Reference(of_resource),
}

/// The attributes of a resource are not known one by one, so evaluation makes no rounds over them.
fn of_resource(used: &Use, site: &Site) -> Option<Finding> {
    let read = used.step.filter(|_| matches!(used.target, Target::Each(it) if it.name == "value"))?;
    let name = &read.as_attr()?.name.name;
    let Repeat::ForEach(for_each) = site.repeat()? else { return None };
    let source = site.module.item_named(&for_each.value).filter(|it| matches!(it, Item::Resource(_)))?;
    let (block, address) = (site.module.block(source), site.module.address(source));
    let is_single = Repeat::of(block).is_none() && !block.body.damaged;
    let message =
        message!("`{address}` is one object, so the loop walks its attributes, and `each.value` has no `{name}`");
    (is_single && !used.around(used.expr).is_in_call(&["try", "can"])).then(|| {
        Finding::warning(&RULE, for_each.value.span, message)
            .help(message!("Read `{address}.{name}` with no `for_each`, or use `{{ main = {address} }}`."))
            .related(read.span, "this reads the whole object")
            .failing_at(read.span)
    })
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let read = Read::of(fault).filter(|read| read.error != AccessError::Null && trail::is_element(frame, read.from))?;
    let name = &read.expr.as_attr()?.name.name;
    trail::driver(frame, read.from, |outer, source| {
        outer.peek(source).filter(|object| has_attribute(object, name))?;
        let (subject, code) =
            (describe::subject(frame.workspace(), source), describe::inline(frame.workspace(), source));
        let message = message!(
            "{subject} is one object, so the loop walks its attributes, and {} has no `{name}`",
            read.subject(frame)
        );
        let is_each = read.from.root().as_name().is_some_and(|root| root == "each");
        let wrapped = if is_each { format!("{{ main = {code} }}") } else { format!("[{code}]") };
        // Every read in the body fails for the same reason, so they share one place.
        let finding = Finding::error(&RULE, source.span, message)
            .help(message!("For one round with the whole object, use `{wrapped}`."));
        Some(finding.related(read.expr.span, message!("this is {} here", describe::a_value(read.base))))
    })
}
