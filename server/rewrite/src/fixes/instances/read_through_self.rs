use crate::prelude::*;

fix! {
    /// Reads a value through `self`, first storing it in a `terraform_data` or `null_resource` if need be.
    ///
    /// ```diff
    ///  resource "terraform_data" "host" {
    ///    for_each = { web = "10.0.0.5" }
    /// +  input    = { value = each.value }
    ///
    ///    provisioner "local-exec" {
    ///      when    = destroy
    /// -    command = "deregister ${each.value}"
    /// +    command = "deregister ${self.input.value}"
    ///    }
    ///  }
    /// ```
    [self_reference] => One(in_postcondition),
[destroy_provisioner_reference] => One(on_destroy),
}

fn in_postcondition(cx: &Context) -> Option<Candidate> {
    let expr = cx.expr()?;
    cx.around().blocks.iter().find(|it| it.kind.name == "postcondition")?;
    let instance =
        if Repeat::of(cx.block()?).is_some() { cx.parent(expr).filter(|it| it.as_index().is_some())? } else { expr };
    Some(Candidate::new("Use `self`", [Edit::replace(instance.span, "self")]))
}

fn on_destroy(cx: &Context) -> Option<Candidate> {
    let (whole, block) = (cx.with_steps(cx.expr()?), cx.block()?);
    let mut stored: Vec<(String, &Expr)> = Vec::new();
    for argument in
        block.body.attributes.iter().filter(|it| !tfeach_eval::module::is_resource_meta_argument(&it.name.name))
    {
        let path = format!("self.{}", argument.name.name);
        if let ExprKind::Object(items) = &argument.value.kind {
            stored.extend(
                items
                    .iter()
                    .filter_map(|it| Some((format!("{path}{}", write::attribute(it.key.as_string()?)), &it.value))),
            );
        }
        stored.push((path, &argument.value));
    }
    for read in whole.steps() {
        if let Some((path, _)) = stored.iter().find(|it| it.1.is_same(read)) {
            return Some(Candidate::new(message!("Use `{path}`"), [Edit::replace(read.span, path)]));
        }
    }
    // A new trigger replaces the resource, and so runs the very provisioner.
    let (holder, effect) = match block.label(0)? {
        "terraform_data" => ("input", Effect::Values),
        "null_resource" => ("triggers", Effect::Replaces),
        _ => return None,
    };
    let (name, code) = (names::identifier(names::collection_noun(whole).unwrap_or("value")), cx.code(whole));
    let mut edits = match block.body.value(holder) {
        Some(object) => place::add_item(&cx.source, object, Some(&name), &code)?,
        None => {
            place::add_argument(&cx.source, &block.body, holder, &write::object([(name.as_str(), code.as_str())], 60))
        }
    };
    edits.push(Edit::replace(whole.span, format!("self.{holder}.{name}")));
    Some(Candidate::new(message!("Store it in `{holder}` and read it through `self`"), edits).with_effect(effect))
}
