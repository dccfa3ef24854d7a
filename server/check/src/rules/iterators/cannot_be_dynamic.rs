use crate::prelude::*;

rule! {
    /// A `dynamic` block stands where Terraform does not expand one.
    ///
    /// `dynamic` generates the nested blocks that a provider defines. It cannot make resources, a module's arguments, or
    /// `lifecycle`, `provisioner` and `connection` blocks, which Terraform reads before it evaluates anything.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "setup" {
    /// -  dynamic "provisioner" {
    /// -    for_each = ["make", "make install"]
    /// -    content {
    /// -      command = provisioner.value
    /// -    }
    /// +  provisioner "local-exec" {
    /// +    command = join(" && ", ["make", "make install"])
    ///    }
    ///  }
    /// ```
    "cannot-be-dynamic",
    Block(check),
}

fn check(nested: &Nested) -> Option<Finding> {
    let (message, help) = objection(nested)?;
    let finding = Finding::error(&RULE, nested.block.header(), message).help(help);
    Some(if nested.parent.is_some_and(|it| it.kind() == "provisioner") { nested.if_read(finding) } else { finding })
}

pub(crate) fn is_misplaced(nested: &Nested) -> bool {
    objection(nested).is_some()
}

fn objection(nested: &Nested) -> Option<(Message, &'static str)> {
    let label = Some(nested.block).filter(|it| it.kind.name == "dynamic")?.label(0).unwrap_or_default();
    let Some(parent) = nested.parent else {
        return Some((
            "`dynamic` cannot generate top-level blocks".into(),
            "Put `for_each` on the resource or module itself.",
        ));
    };
    if parent.is_built_in() && parent.outwards().all(|it| it.kind() != "dynamic") {
        let help = match parent.kind() {
            "module" | "locals" | "output" => "It takes values, not blocks. Build the value with a `for` expression.",
            _ => "Write the blocks out. One condition can cover a collection with `alltrue([for …])`.",
        };
        return Some((message!("`dynamic` cannot be used inside a `{}` block", parent.kind()), help));
    }
    // Releases before 0.15 had other provisioners, with blocks of their own.
    if parent.kind() == "provisioner" && matches!(parent.block.label(0), Some("local-exec" | "remote-exec" | "file")) {
        let help = "It takes arguments and one `connection` block. Build an argument with a `for` expression.";
        return Some(("`dynamic` cannot be used inside a `provisioner` block".into(), help));
    }
    let help = match label {
        _ if !parent.is_resource() || nested.schema.is_some() => return None,
        "lifecycle" => {
            "Its settings must be fixed. To vary them, write two resources and switch between them with `count`."
        }
        "provisioner" => {
            "Join the commands into one, or give a `terraform_data` resource a `for_each` and one provisioner."
        }
        "connection" => "Write one `connection` block, and make its arguments conditional.",
        _ => return None,
    };
    Some((message!("a `{label}` block cannot be generated with `dynamic`"), help))
}
