use tfeach_eval::Fault;

use super::{Candidate, Context};
use crate::edit::{place, write};
use crate::tree::Surroundings;

fix! {
    /// Lets a loop have the collection that was encoded on its way there, or decodes it again if the text is needed too.
    ///
    /// ```hcl before
    /// output "client" {
    ///   value = templatefile("${path.module}/client.tftpl", { brokers = jsonencode(["b1", "b2"]) })
    /// }
    /// --- client.tftpl
    /// %{ for broker in brokers }${broker} %{ endfor }
    /// ```
    ///
    /// ```hcl after
    /// output "client" {
    ///   value = templatefile("${path.module}/client.tftpl", { brokers = ["b1", "b2"] })
    /// }
    /// --- client.tftpl
    /// %{ for broker in brokers }${broker} %{ endfor }
    /// ```
    [not_a_collection],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let origin =
        cx.with_fault(
            |fault, _| if let Fault::NotIterable { value, .. } = fault { Some(value.origin()) } else { None },
        )?;
    let source = cx.workspace().source(origin.file).ok()?;
    let around = Surroundings::of(&source, origin);
    let encoded = around.expression()?;
    let call = encoded.as_call().filter(|it| matches!(it.name.name.as_str(), "jsonencode" | "yamlencode" | "join"))?;
    let name = &call.name.name;
    // A local may have other readers, which would be given a collection without failing.
    let is_private = origin == cx.site || around.expressions.iter().any(|it| it.as_call_of("templatefile").is_some());
    if is_private {
        candidates.push(Candidate::new(
            format!("Remove {name}()"),
            place::unwrap(cx.workspace(), origin, call.args.last()?.span),
        ));
    }
    if let Some(format) = name.strip_suffix("encode") {
        let edits = write::wrap(cx.around().expression()?, &format!("{format}decode("), ")");
        candidates.push(Candidate::new(format!("Decode with {format}decode()"), edits));
    }
    Some(())
}
