//! Words for code and values in messages. Nothing here shows a secret.

use tfeach_values::Cause;

use crate::prelude::*;

const MAX_CODE: usize = 64;

/// Whether the expression holds no literal, which might be a secret. Keys that pick from a reference do not count.
pub fn is_plain(expr: &Expr) -> bool {
    let mut is_plain = true;
    expr.walk_scoped(&Bound::NONE, &mut |inner, _| match &inner.kind {
        ExprKind::Index(_) | ExprKind::Splat(_) if inner.root().as_name().is_some() => false,
        ExprKind::String(_)
        | ExprKind::Number(_)
        | ExprKind::Template(_)
        | ExprKind::Invalid(_)
        | ExprKind::SplatItem => {
            is_plain = false;
            false
        }
        _ => is_plain,
    });
    is_plain
}

/// The expression in backticks, if it is short and holds no literal.
pub fn code(workspace: &Workspace, expr: &Expr) -> Option<Message> {
    plain_text(workspace, expr).map(|text| message!("`{text}`"))
}

pub(crate) fn plain_text(workspace: &Workspace, expr: &Expr) -> Option<Str> {
    if expr.span.range().len() > MAX_CODE || !is_plain(expr) {
        return None;
    }
    Some(workspace.text(expr.span)).filter(|text| !text.is_empty() && !text.contains(['\n', '`']))
}

/// The expression in backticks, or else some words for it.
pub fn subject(workspace: &Workspace, expr: &Expr) -> Message {
    code(workspace, expr).unwrap_or_else(|| match &expr.kind {
        ExprKind::Call(call) => message!("the result of `{}()`", call.name.name),
        ExprKind::SplatItem => "an element of this splat".into(),
        ExprKind::Attr(attr) => message!("`….{}`", attr.name.name),
        ExprKind::Conditional(_) => "the result of this conditional".into(),
        ExprKind::For(_) => "this `for` expression".into(),
        _ => "this value".into(),
    })
}

/// The expression as it may stand inside a suggestion, or `…`.
pub fn inline(workspace: &Workspace, expr: &Expr) -> String {
    plain_text(workspace, expr).map_or("…".into(), String::from)
}

/// `a map(string)`, `an object`.
pub fn a_type(ty: &Type) -> String {
    match ty {
        Type::Dynamic => "any value".into(),
        Type::Object(_) => "an object".into(),
        // People write brackets and call the result a list.
        Type::Tuple(_) => "a list".into(),
        _ if ty.element().is_some_and(Type::is_dynamic) => format!("a {}", ty.keyword()),
        _ => format!("a {ty}"),
    }
}

/// What sort of value it is: `null`, `a string`, `a list(object)`.
pub fn a_value(value: &Value) -> String {
    match (value.ty(), value.kind()) {
        _ if value.is_null() => "null".into(),
        _ if value.has_schema() => "a whole resource".into(),
        (Type::Dynamic, Kind::Sequence) => "a list".into(),
        (Type::Dynamic, Kind::Set) => "a set".into(),
        (Type::Dynamic, Kind::Mapping) => "a map".into(),
        (Type::Dynamic, _) => "a value that is not known yet".into(),
        (ty, _) => a_type(&ty),
    }
}

/// What sort of value it is, and the value itself if there is anything to show.
pub fn value(value: &Value) -> Message {
    let is_shown = value.is_known() && !value.is_null() && !value.is_secret();
    if is_shown { message!("{}: {}", a_value(value), Message::value(value)) } else { a_value(value).into() }
}

/// `` `a` ``, `` `a` and `b` ``, `` `a`, `b` and 4 more ``.
pub fn names(names: &[impl ToString], most: usize) -> Message {
    listed(names, most, |name| message!("`{}`", *name))
}

/// The same for keys, which may hold any text: `"a" and "b"`.
pub fn keys(keys: &[Str], most: usize) -> Message {
    listed(keys, most, |key| Message::quoted(key))
}

/// The keys or attributes of a value, unless they are secret.
pub fn visible_names(value: &Value) -> Vec<Str> {
    if value.is_secret() { Vec::new() } else { access::names(value) }
}

/// The length of a known list or set, unless it is secret.
pub fn visible_length(value: &Value) -> Option<usize> {
    value.as_items().map(<[_]>::len).filter(|_| !value.is_secret())
}

/// A sentence that says which keys a map has.
pub fn key_list(map: &Value) -> Message {
    match visible_names(map).as_slice() {
        _ if map.is_secret() => "Its keys are secret.".into(),
        [] => "It is empty.".into(),
        names => message!("It has {}.", keys(names, 6)),
    }
}

fn listed<T>(names: &[T], most: usize, quote: impl Fn(&T) -> Message) -> Message {
    let mut parts: Vec<Message> = names.iter().take(most).map(quote).collect();
    if names.len() > most {
        parts.push(message!("{} more", names.len() - most));
    }
    match parts.pop() {
        Some(last) if parts.is_empty() => last,
        Some(last) => message!("{} and {last}", Message::joined(parts, ", ")),
        None => "nothing".into(),
    }
}

/// `1 entry`, `2 entries`.
pub fn counted(count: usize, one: &str, many: &str) -> String {
    format!("{count} {}", if count == 1 { one } else { many })
}

/// The way from `root` to the entry at fault, such as `var.a["k"].ports[0]`.
pub fn path(root: &str, mismatch: &Mismatch) -> String {
    let is_secret = mismatch.found.is_secret();
    let step = |step: &Step| match step {
        Step::Attribute(name) => format!(".{name}"),
        Step::Key(_) if is_secret => "[…]".into(),
        Step::Key(key) => format!("[{}]", show::quoted(key)),
        Step::Index(index) => format!("[{index}]"),
        Step::Element => "[*]".into(),
    };
    std::iter::once(root.to_string()).chain(mismatch.path.iter().map(step)).collect()
}

/// What is wrong with the entry at fault. It follows the entry's name.
pub fn mismatch(mismatch: &Mismatch) -> Message {
    let Mismatch { found, wanted, problem, .. } = mismatch;
    match problem {
        Problem::WrongType | Problem::WrongText => message!("must be {}, but it is {}", a_type(wanted), value(found)),
        Problem::MissingAttributes(missing) => {
            message!(
                "lacks the required {} {}",
                if missing.len() == 1 { "attribute" } else { "attributes" },
                names(missing, 4)
            )
        }
        Problem::WrongLength => {
            message!("must have the elements of {}, but it is {}", show::constraint(wanted, Some(40)), value(found))
        }
        Problem::MixedElements(first, second) => {
            message!("needs one type for all its elements, but it holds {} and {}", a_value(first), a_value(second))
        }
    }
}

/// Why a value is not known, as a clause.
pub fn cause(cause: &Cause) -> String {
    let subject = &cause.subject;
    match cause.reason {
        Reason::Computed => format!("`{subject}` is known only after apply"),
        Reason::Impure => format!("`{subject}` gives its result only during apply"),
        Reason::DeferredData => format!("`{subject}` is read only during apply, since it waits for a resource"),
        Reason::Variable => format!("`{subject}` has no value here"),
        Reason::DataSource => format!("`{subject}` comes from a data source, which tfeach does not read"),
        Reason::Provider if subject.is_empty() => {
            "it comes from a resource's provider, which tfeach does not run".into()
        }
        Reason::Provider => format!("`{subject}` is up to its provider, which tfeach does not run"),
        Reason::Module if subject.split('.').count() > 2 => {
            format!("`{subject}` comes from a module that is not installed")
        }
        Reason::Module => format!("`{subject}` is not installed, or its copy is out of date"),
        Reason::File => format!("the file `{subject}` is missing or outside the workspace"),
        Reason::Function => format!("tfeach does not run `{subject}`"),
        Reason::Undeclared => format!("`{subject}` is not declared in this module"),
        Reason::Invocation => format!("`{subject}` depends on how Terraform is run"),
        Reason::Varies => "it depends on values that tfeach cannot see".into(),
        Reason::Failed | Reason::Discarded => "an expression that it depends on fails".into(),
        Reason::Limit => format!("tfeach stops at {subject}"),
    }
}

/// Why a block has no known instances, and what would settle that.
pub fn unexpanded(cause: &Cause) -> String {
    self::cause(cause) + &remedy(cause)
}

/// The line that would supply what is not known, as the end of a sentence about it.
pub fn remedy(cause: &Cause) -> String {
    let subject = &cause.subject;
    let stub = |address: &str| format!("`{address} = …` under `[stubs]` in `tfeach.toml`");
    match cause.reason {
        Reason::Variable => {
            let name = subject.trim_start_matches("var.");
            format!("; set `{name} = …` in a values file, or give it with `--var {name}=…`")
        }
        Reason::Module if subject.split('.').count() > 2 => format!("; run `tfeach fetch`, or set {}", stub(subject)),
        Reason::Module => "; `tfeach fetch` or `terraform init` installs it".into(),
        Reason::DataSource if subject.starts_with("data.") => {
            let attribute = if subject.split('.').count() > 3 { "" } else { ".ATTRIBUTE" };
            format!("; set {}, or use `--state`", stub(&format!("{subject}{attribute}")))
        }
        Reason::Provider if !subject.is_empty() => {
            "; `--state`, or `state = \"…\"` in `tfeach.toml`, supplies it".into()
        }
        Reason::Invocation if subject == "terraform.workspace" => {
            "; set `workspaces = [\"…\"]` in `tfeach.toml`, or `TF_WORKSPACE`".into()
        }
        Reason::Failed => "; `tfeach check` shows why".into(),
        reason if reason.is_pending() => ", so Terraform cannot plan this block until then".into(),
        _ => String::new(),
    }
}
