use crate::prelude::*;

rule! {
    /// A key is null, where a map is built or where one is read.
    ///
    /// Leave out the elements that have no key, or give them one.
    ///
    /// ```diff fails
    ///  output "by_alias" {
    /// -  value = { for host in [{ alias = "www" }, { alias = null }] : host.alias => host }
    /// +  value = { for host in [{ alias = "www" }, { alias = null }] : host.alias => host if host.alias != null }
    ///  }
    /// ```
    "null-key",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let (expr, value) = match *fault {
        Fault::Key { expr, value } if value.is_null() => (expr, value),
        Fault::Access { expr, key, error: AccessError::NullKey, .. } => (expr.index_key()?, key),
        _ => return None,
    };
    let workspace = frame.workspace();
    let message = message!("a key cannot be null, but {} is", describe::subject(workspace, expr));
    let finding = trail::with_cause_of_null(Finding::error(&RULE, expr.span, message), frame, expr, value);
    let code = describe::inline(workspace, expr);
    Some(finding.help(message!("Test for `{code} != null` first, or fall back on another key with `coalesce()`.")))
}
