use crate::prelude::*;

rule! {
    /// A `dynamic` block is named after an argument.
    ///
    /// `dynamic` generates blocks. An argument takes a value, which a `for` expression can build. The exception is an argument
    /// that is a list or set of objects, which many providers let you write as blocks.
    ///
    /// ```diff fails
    ///  resource "null_resource" "deploy" {
    /// -  dynamic "triggers" {
    /// -    for_each = { api = "1.4" }
    /// -    content {
    /// -      version = triggers.value
    /// -    }
    /// -  }
    /// +  triggers = { for name, version in { api = "1.4" } : name => version }
    ///  }
    /// ```
    "dynamic-for-argument",
    Block(check),
}

fn check(nested: &Nested) -> Option<Finding> {
    let label = nested.block.label(0).filter(|_| nested.kind() == "dynamic")?;
    let ty = &nested.parent?.schema?.attribute(label)?.ty;
    let help = match ty {
        Type::List(element) | Type::Set(element) if element.as_object().is_some() => return None,
        Type::List(_) | Type::Set(_) => message!("Build its value instead: `{label} = [for … : …]`."),
        _ if ty.element().is_some() && ty.kind() == Kind::Mapping => {
            message!("Build its value instead: `{label} = {{ for … : … => … }}`.")
        }
        _ => message!("Set it with `{label} = …`. Null leaves it unset."),
    };
    let message =
        message!("`{label}` is an argument that takes {}, and `dynamic` generates only blocks", describe::a_type(ty));
    Some(nested.by_schema(Finding::error(&RULE, nested.block.header(), message).help(help)))
}
