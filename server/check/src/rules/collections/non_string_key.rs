use crate::prelude::*;

rule! {
    /// An object or a list is used as a key.
    ///
    /// Keys are strings. Numbers and bools are converted, and nothing else is. Use one attribute of the object, or join
    /// several.
    ///
    /// ```diff fails
    ///  output "users" {
    /// -  value = { for user in [{ name = "ana" }] : user => user }
    /// +  value = { for user in [{ name = "ana" }] : user.name => user }
    ///  }
    /// ```
    "non-string-key",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let (expr, value, wanted) = match *fault {
        Fault::Key { expr, value } => (expr, value, "a key must be a string"),
        Fault::Access { expr, base, key, error: AccessError::WrongKeyType } if key.kind().is_collection() => {
            let is_map = base.kind() == Kind::Mapping;
            (expr.index_key()?, key, if is_map { "a key must be a string" } else { "an index must be a number" })
        }
        _ => return None,
    };
    let message =
        message!("{wanted}, but {} is {}", describe::subject(frame.workspace(), expr), describe::value(value));
    let help = match describe::visible_names(value).as_slice() {
        [] => "Use one part of it, or `join()` its parts into a string.".into(),
        names => message!("Use one of its attributes: {}.", describe::keys(names, 6)),
    };
    Some(trail::with_source(Finding::error(&RULE, expr.span, message).help(help), frame, expr, value))
}
