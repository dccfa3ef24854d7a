use tfeach_values::convert::assign;

use crate::prelude::*;

rule! {
    /// A variable is declared as a map of objects, and is given one such object.
    ///
    /// Terraform takes the object's attribute names for map keys, and then looks for the declared attributes one
    /// level too deep. If there is only ever one object, declare `object({…})`. If there are several, put each under
    /// a key.
    ///
    /// ```diff fails
    ///  variable "cluster" {
    /// -  type = map(object({ pools = map(number) }))
    /// +  type = object({ pools = map(number) })
    ///  }
    ///  --- terraform.tfvars
    ///  cluster = { pools = { web = 2 } }
    /// ```
    "single-object-for-map",
    Fault(check),
}

fn check(fault: &Fault, _: &Frame) -> Option<Finding> {
    let Fault::Assignment { variable, span, given, mismatch: Some(mismatch) } = fault else { return None };
    let attributes = single_object(given, &variable.declared().ty)?;
    let name = format!("var.{}", variable.name);
    let message = message!(
        "`{name}` is declared as a map of objects, but is given one such object, with {}",
        describe::names(&attributes, 4)
    );
    let entry = match mismatch.path.first() {
        Some(Step::Key(key)) => access::attribute(given, key).map_or(mismatch.found.origin(), |entry| entry.origin()),
        _ => mismatch.found.origin(),
    };
    let finding = Finding::error(&RULE, *span, message)
        .help(message!(
            "Terraform takes those names for map keys, so `{}` {}.",
            describe::path(&name, mismatch),
            describe::mismatch(mismatch)
        ))
        .help("Declare the type as `object({…})`, or put the object under a key.");
    Some(
        finding
            .related(variable.declaration(), "the type is declared here")
            .related(entry, "this is taken for an entry of the map"),
    )
}

/// The declared attributes that the value has, if it is plainly one element of the map type and not a map of them.
pub fn single_object(given: &Value, declared: &Type) -> Option<Vec<tfeach_syntax::Str>> {
    let Type::Map(element) = declared else { return None };
    let object = element.as_object().filter(|_| given.kind() == Kind::Mapping)?;
    let names = access::names(&given.unmarked(Marks::SECRET));
    let shared: Vec<_> = names.iter().filter(|name| object.get(name).is_some()).cloned().collect();
    let has_required =
        object.attributes().iter().all(|attribute| attribute.optional || names.contains(&attribute.name));
    let is_plain =
        shared.len() == names.len() && has_required || assign(given, element).is_ok() && shared.len() * 2 > names.len();
    (is_plain && !shared.is_empty()).then_some(shared)
}
