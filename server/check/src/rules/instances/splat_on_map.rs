use crate::prelude::*;

rule! {
    /// A splat is applied to a map, or to a block with `for_each`.
    ///
    /// A splat walks lists and sets. It takes anything else for a list of one, so it looks for the attribute among the map's
    /// keys. Apply it to `values(…)`, or keep the keys with a `for` expression.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "node" {
    ///    for_each = toset(["a", "b"])
    ///  }
    ///
    ///  output "ids" {
    /// -  value = terraform_data.node[*].id
    /// +  value = values(terraform_data.node)[*].id
    ///  }
    /// ```
    "splat-on-map",
    Fault(of_value),
    Reference(of_block),
}

fn of_value(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let read = Read::of(fault).filter(|read| read.is_absent() && matches!(read.from.kind, ExprKind::SplatItem))?;
    let source = frame.workspace().source(read.expr.span.file).ok()?;
    let around = source.around(read.expr.span).expressions;
    let splat = around.into_iter().rev().find(|it| first_step(it).is_some_and(|step| step.span == read.expr.span))?;
    let map = frame.peek(splat.base()?).filter(|it| it.kind() == Kind::Mapping)?;
    let name = read.name()?;
    // One object may be splatted on purpose, and then the name is simply wrong.
    let is_of_objects = map.parts().all(|it| it.kind() == Kind::Mapping) || has_attribute(&shape::element(&map), name);
    let finding = report(frame.workspace(), splat, name).filter(|_| is_of_objects && map.is_known())?;
    Some(finding.related(map.origin(), "the map comes from here"))
}

/// Where the keys are unseen nothing fails, but an instance is hardly named after one of its own attributes.
fn of_block(used: &Use, site: &Site) -> Option<Finding> {
    let step = first_step(used.step?)?;
    let (name, item) = (&step.as_attr()?.name.name, site.module.resolve(&used.target)?);
    let is_attribute = match item {
        Item::Resource(position) => {
            let resource = &site.module.resources[position];
            let is_described = site.module.schema(resource).is_some_and(|it| it.body.attribute(name).is_some());
            name == "id" || is_described || resource.block.body.attribute(name).is_some()
        }
        Item::Call(position) => {
            site.workspace.module(site.module.calls[position].directory?).outputs.contains_key(name)
        }
        _ => false,
    };
    let Repeat::ForEach(for_each) = Repeat::of(site.module.block(item)).filter(|_| is_attribute)? else { return None };
    let finding = report(site.workspace, used.step?, name)?.into_warning().failing_at(step.span);
    Some(finding.related(for_each.span(), "this makes it a map"))
}

/// The first step that a splat applies to each element.
fn first_step(expr: &Expr) -> Option<&Expr> {
    let splat = expr.as_splat()?;
    let mut steps = splat.each.steps();
    steps.find(|step| step.base().is_some_and(|base| matches!(base.kind, ExprKind::SplatItem)))
}

fn report(workspace: &Workspace, splat: &Expr, name: &str) -> Option<Finding> {
    let (subject, code) = (describe::subject(workspace, splat.base()?), describe::inline(workspace, splat.base()?));
    let message = message!("{subject} is a map, so the splat looks for `{name}` among its keys, not in its elements");
    Some(
        Finding::error(&RULE, splat.span, message)
            .help(message!("Use `values({code})[*].{name}`, or a `for` expression.")),
    )
}
