use crate::prelude::*;

fix! {
    /// Writes a plain value in a values file or a default, where a conversion is called or quotes are left out.
    ///
    /// ```diff
    ///  variable "zones" {
    ///    type = set(string)
    ///  }
    ///  --- terraform.tfvars
    /// -zones = toset(["east", "west"])
    /// +zones = ["east", "west"]
    /// ```
    [evaluation_failure] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let around = cx.around();
    let is_default =
        around.blocks.first().is_some_and(|it| it.kind.name == "variable") && around.attribute?.name.name == "default";
    if !is_default && !around.blocks.is_empty() || around.attribute.is_none() {
        return None;
    }
    let mut edits = Vec::new();
    let mut is_safe = true;
    around.attribute?.value.walk_scoped(&Bound::NONE, &mut |expr, bound| {
        match &expr.kind {
            ExprKind::Call(call)
                if matches!(call.plain_name(), "toset" | "tolist" | "tomap") && call.args.len() == 1 =>
            {
                edits.extend(place::unwrap(cx.workspace(), expr.span, call.args[0].span));
            }
            ExprKind::Name(name) if bound.find(name).is_none() => {
                is_safe = false;
                edits.push(Edit::replace(expr.span, write::string(name)));
            }
            _ => {}
        }
        expr.base().is_none()
    });
    // Without a declared type, nothing would convert the value in the call's stead.
    let is_typed = cx.block().is_some_and(|it| it.body.value("type").is_some_and(|it| it.as_call().is_some()));
    Some(Candidate::new("Write a plain value", edits).safe_if(is_safe && is_typed))
}
