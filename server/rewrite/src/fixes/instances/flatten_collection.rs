use crate::prelude::*;

fix! {
    /// Has a loop walk the inner elements, where it gets lists and reads them as objects.
    ///
    /// ```diff
    ///  locals {
    ///    teams = [[{ name = "ann" }, { name = "bob" }], [{ name = "cy" }]]
    ///  }
    ///
    ///  output "result" {
    /// -  value = { for user in local.teams : user.name => user }
    /// +  value = { for user in flatten(local.teams) : user.name => user }
    ///  }
    /// ```
    [wrong_access] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let element = &cx.expr()?.as_attr()?.base;
    let (clause, _) = cx.binding(element).filter(|_| cx.failed_read().is_some_and(|it| it.0.kind().is_list()))?;
    let (collection, values) = (&clause.collection, cx.values(&clause.collection));
    if values.first()?.kind() != Kind::Mapping {
        candidates.push(Candidate::new("Flatten the lists", write::wrap(collection, "flatten(", ")")));
        return Some(());
    }
    // The keys of the map would give way to positions.
    if clause.key_variable().is_some_and(|key| !cx.reads_of(key).is_empty()) {
        return None;
    }
    // A document often has its list under one key. A variable's only key may be one of many in another call.
    let is_variable = collection.root().as_name().is_some_and(|root| root == "var");
    if let ([only], false) = (&describe::visible_names(values.first()?)[..], is_variable) {
        let title = message!("Iterate over `{}`", only.escape_debug());
        candidates.push(Candidate::new(title, write::append(collection, &write::attribute(only))));
    }
    candidates.push(Candidate::new("Flatten the lists", write::wrap(collection, "flatten(values(", "))")));
    Some(())
}
