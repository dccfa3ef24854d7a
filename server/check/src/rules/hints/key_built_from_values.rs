use crate::prelude::*;

rule! {
    /// Instance keys are built from values that may be edited, though a stable key is at hand.
    ///
    /// A new key is a new instance, so editing such a value destroys the resource and makes another. Key by the map's own
    /// key, or by `name` alone where that tells the entries apart. Existing instances need `moved` blocks.
    ///
    /// ```diff fragile
    ///  locals {
    ///    disks = { logs = { size = 20, zone = "a" }, data = { size = 50, zone = "a" } }
    ///  }
    ///
    ///  resource "terraform_data" "disk" {
    /// -  for_each = { for name, disk in local.disks : "${name}-${disk.size}" => disk }
    /// +  for_each = local.disks
    ///  }
    /// ```
    "key-built-from-values",
    Event(check, [Expanded]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Expanded { block, .. } = event else { return };
    let Some(for_each) = block.body.value("for_each").filter(|_| block.kind.name != "data") else { return };
    findings.extend(report(frame.module().definition(for_each).unwrap_or(for_each), frame));
}

fn report(expr: &Expr, frame: &Frame) -> Option<Finding> {
    let it = expr.without_parens().as_for()?;
    let key =
        it.key.as_ref().filter(|key| matches!(key.kind, ExprKind::Template(_) | ExprKind::Call(_)) && !it.grouped)?;
    // `lookup(rule, "name", …)` picks one attribute, which may well be the name.
    let edited = edited_part(it, key).filter(|_| key.as_call_of("lookup").is_none())?;
    let collection = frame.peek(&it.clause.collection)?;
    // A map that other loops put together has keys that are no better.
    let stable = match collection.kind() {
        Kind::Mapping => "the map's own key".into(),
        Kind::Sequence if it.clause.collection.as_call().is_none() && collection.parts().count() > 1 => {
            message!(
                "{} alone",
                Chooser::in_frame(frame).for_collections(&[collection]).pop().filter(Key::is_name)?.names()
            )
        }
        _ => return None,
    };
    let subject = describe::subject(frame.workspace(), edited);
    let finding =
        Finding::hint(&RULE, key.span, message!("editing {subject} changes this key, which replaces the instance"));
    Some(finding.help(message!("Key the instances by {stable}, with `moved` blocks.")))
}

/// The first part of the key that is a setting of the element, or the whole element, rather than its name.
fn edited_part<'a>(it: &For, key: &'a Expr) -> Option<&'a Expr> {
    let element = &it.clause.value_variable()?.name;
    let mut found = None;
    key.walk_scoped(&tfeach_syntax::Bound::NONE, &mut |expr, _| {
        let is_read = expr.root().as_name() == Some(element);
        let is_name = expr.as_attr().is_some_and(|attr| {
            words::ends_like_identifier(&attr.name.name) || words::identifying_rank(&attr.name.name).is_some()
        });
        found = found.or((is_read && !is_name).then_some(expr));
        !is_read
    });
    found
}
