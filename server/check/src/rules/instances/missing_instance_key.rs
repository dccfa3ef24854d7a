use crate::prelude::*;

rule! {
    /// An attribute is read from a repeated resource or module without saying which instance is meant.
    ///
    /// A block with `count` is a list of instances, and one with `for_each` is a map of them. Terraform rejects the
    /// reference even inside `try()`. Where every instance of one block needs every element of another, give the
    /// block one instance for each pair, under a composite key.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "node" {
    ///    count = 2
    ///  }
    ///
    ///  output "first" {
    /// -  value = terraform_data.node.id
    /// +  value = terraform_data.node[0].id
    ///  }
    /// ```
    "missing-instance-key",
    Reference(of_resource),
    Reference(of_module_with_unseen_keys),
    Fault(of_module),
}

/// Terraform checks this from the text for resources only.
fn of_resource(used: &Use, site: &Site) -> Option<Finding> {
    let parent = site.module.resolve(&used.target).filter(|item| matches!(item, Item::Resource(_)))?;
    report(site, parent, used.step?)
}

/// Where the keys come from variables alone, the name of an output is hardly one of them.
fn of_module_with_unseen_keys(used: &Use, site: &Site) -> Option<Finding> {
    let (step, Target::Module(_)) = (used.step?, used.target) else { return None };
    let parent @ Item::Call(position) = site.module.resolve(&used.target)? else { return None };
    let call = &site.module.calls[position];
    let (name, for_each) = (&step.as_attr()?.name.name, call.block.body.attribute("for_each")?);
    let callee = site.workspace.module(call.directory?);
    let goes_on_to_output =
        used.next_step.and_then(Expr::as_attr).is_some_and(|it| callee.outputs.contains_key(&it.name.name));
    let mut from_variables = None;
    site.module.uses_in(parent, for_each, &mut |it| {
        from_variables = Some(from_variables.unwrap_or(true) && matches!(it.target, Target::Variable(_)));
    });
    let is_slip = callee.outputs.contains_key(name) && !goes_on_to_output && from_variables == Some(true);
    Some(report(site, parent, step).filter(|_| is_slip)?.into_warning().failing_at(step.span))
}

/// For a module it is an ordinary failed read: `try()` absorbs it, and under `for_each` the name may be a key.
fn of_module(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::Access { expr, .. } = fault else { return None };
    let (module, attr) = (frame.module(), expr.as_attr()?);
    let parent @ Item::Call(position) = module.item_named(&attr.base)? else { return None };
    let call = &module.calls[position];
    let is_output = frame.callee(call).is_none_or(|callee| callee.outputs.contains_key(&attr.name.name));
    let site = Site { workspace: frame.workspace(), module, item: frame.item()? };
    report(&site, parent, expr).filter(|_| is_output || matches!(Repeat::of(&call.block), Some(Repeat::Count(_))))
}

fn report(site: &Site, parent: Item, step: &Expr) -> Option<Finding> {
    let attribute = step.as_attr()?.name.name.as_str();
    let repeat = Repeat::of(site.module.block(parent)).filter(|_| !attribute.is_empty())?;
    let address = site.module.address(parent);
    let word = &repeat.attribute().name.name;
    let message = message!("`{address}` has `{word}`, so `.{attribute}` needs an instance key in front of it");
    let help = match site.repeat() {
        Some(Repeat::ForEach(own)) => message!(
            "`{}` iterates over {}. To pair each element with each `{address}`, iterate over both under a composite key.",
            site.module.address(site.item),
            describe::code(site.workspace, &own.value).unwrap_or_else(|| "its own collection".into()),
        ),
        _ => {
            let key = if word == "count" { "0" } else { "KEY" };
            message!("Pick one instance, as in `{address}[{key}].{attribute}`, or read them all in a `for` expression.")
        }
    };
    let finding = Finding::error(&RULE, step.span, message).help(help);
    Some(finding.related(repeat.attribute().span(), message!("`{address}` is repeated here")))
}
