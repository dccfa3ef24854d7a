use tfeach_eval::Purpose;

use crate::prelude::*;
use crate::rules::support::language::{is_known_to_run, looks_like_library};

rule! {
    /// An output of a root module holds a sensitive value, and is not marked `sensitive`.
    ///
    /// A module that others call may pass such a value on. So this is a hint where a module has no backend or provider
    /// settings, and lies in a `modules` folder or needs inputs or a provider that nothing in sight gives.
    ///
    /// ```diff fails
    ///  resource "random_password" "admin" {
    ///    length = 24
    ///  }
    ///
    ///  output "admin" {
    /// -  value = random_password.admin.result
    /// +  value     = random_password.admin.result
    /// +  sensitive = true
    ///  }
    /// ```
    "sensitive-output",
    Event(check, [Output]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let (Event::Set { value, .. }, Some(item @ Item::Output(_)), Some(scenario)) =
        (*event, frame.item(), frame.scenario())
    else {
        return;
    };
    let (module, block) = (frame.module(), frame.module().block(item));
    let is_exposed = module.directory == scenario.root && holds_sensitive(value);
    let is_unmarked = |flag: &Expr| constant(flag).is_ok_and(|it| it.as_bool() == Some(false));
    if !is_exposed || scenario.kind == Purpose::Test || block.body.damaged || module.is_for_before((0, 15)) {
        return;
    }
    let Some(expr) = block.body.value("value").filter(|_| block.body.value("sensitive").is_none_or(is_unmarked)) else {
        return;
    };
    let message = message!("`{}` holds a sensitive value, so it needs `sensitive = true`", module.address(item));
    let finding = Finding::error(&RULE, block.header(), message).related(expr.span, "this is sensitive");
    let finding = trail::with_chain(finding, frame, expr, &|it| it.all_marks().contains(Marks::SENSITIVE));
    let is_root = is_known_to_run(frame.workspace(), module);
    // Anything else may rest on a default, or on the provider's table.
    let is_certain = is_root && trail::variable_named(frame, expr).is_some();
    let is_likely =
        is_root || !scenario.is_supplied_elsewhere(frame.workspace()) && !looks_like_library(frame.workspace(), module);
    findings.push(if is_certain { finding } else { finding.into_warning().hint_unless(is_likely) });
}

/// A whole resource holds all that its provider marks, whether or not it is set.
fn holds_sensitive(value: &Value) -> bool {
    let is_marked = |value: &Value| value.all_marks().contains(Marks::SENSITIVE);
    let has_marked_attribute = |value: &Value| {
        let record = value.as_unknown().and_then(|it| it.as_record());
        record.and_then(|it| it.schema.as_ref()).is_some_and(|all| all.values().any(is_marked))
    };
    is_marked(value) || has_marked_attribute(value) || value.parts().any(has_marked_attribute)
}
