use crate::prelude::*;

rule! {
    /// `for_each` or `count` is set on a block that cannot be repeated that way, or is used as a name.
    ///
    /// Resources and modules take them. A nested block is repeated with `dynamic`, and an output with a `for` expression.
    /// Only OpenTofu has `for_each` on a provider, so that is reported only where the dialect is set to Terraform.
    ///
    /// ```diff fails
    ///  data "cloudinit_config" "boot" {
    /// -  part {
    /// +  dynamic "part" {
    ///      for_each = ["install", "start"]
    /// -    content  = each.value
    /// +    content {
    /// +      content = part.value
    /// +    }
    ///    }
    ///  }
    /// ```
    "misplaced-for-each",
    Block(|nested| of_block(nested).or_else(|| of_name(nested))),
}

/// The two words as the name of a variable, or of a block for want of `=`.
fn of_name(nested: &Nested) -> Option<Finding> {
    let is_reserved = |word: &&str| matches!(*word, "count" | "for_each");
    let (word, problem, help) = match nested.parent {
        None if nested.kind() == "variable" => (
            nested.block.label(0).filter(is_reserved)?,
            "cannot name a variable, since on a `module` block it repeats the module",
            "Rename the variable, and the arguments that set it.",
        ),
        // A provider may well have a block called `count`.
        Some(parent) if parent.is_resource() || parent.kind() == "module" && parent.parent.is_none() => (
            Some(nested.kind()).filter(|it| *it == "for_each")?,
            "is an argument, not a block",
            "Put `=` before the brace.",
        ),
        _ => return None,
    };
    Some(Finding::error(&RULE, nested.block.header(), message!("`{word}` {problem}")).help(help))
}

fn of_block(nested: &Nested) -> Option<Finding> {
    let (repeat, kind) = (Repeat::of(nested.block)?, nested.kind());
    let (name, is_count) = (&repeat.attribute().name, matches!(repeat, Repeat::Count(_)));
    let report = |help: &str| {
        Finding::error(&RULE, name.span, message!("`{}` cannot repeat this `{kind}` block", name.name)).help(help)
    };
    let Some(parent) = nested.parent else {
        return Some(report(match kind {
            "output" => "Give it one value that holds them all, built with a `for` expression.",
            "variable" => "Declare one variable of a map or list type.",
            "check" => "Cover the collection in one condition, with `alltrue([for …])`.",
            "moved" | "removed" => "Write one block for each address.",
            "provider" if is_count || nested.module.dialect == Some(Dialect::Terraform) => {
                "Write one block for each configuration, with its own `alias`."
            }
            _ => return None,
        }));
    };
    if kind == "dynamic" || nested.is_resource() || parent.outwards().any(|it| it.kind() == "terraform") {
        return None;
    }
    if nested.is_built_in() || kind == "provisioner" && parent.is_resource() {
        let is_reported = parent.outwards().any(|it| it.kind() == "dynamic");
        return (!is_reported).then(|| report("Repeat the resource instead, or loop inside an expression."));
    }
    let finding = match parent.kind() {
        "dynamic" => report("Set `for_each` on the `dynamic` block, beside `content`."),
        _ => report(&format!(
            "Write it as `dynamic \"{kind}\" {{ for_each = … content {{ … }} }}`, and read `{kind}.value` in it."
        )),
    };
    let reading = first_reading(nested);
    let finding = finding.related(reading.unwrap_or(Span::NONE), "this has no element to refer to");
    match nested.schema {
        Some(schema) => schema.attribute(&name.name).is_none().then(|| nested.by_schema(finding)),
        // A provider may have an argument of either name, but hardly one that the block goes on to iterate with.
        None => (!is_count && reading.is_some()).then(|| finding.into_warning()),
    }
}

/// Where the block first treats itself as a loop.
fn first_reading(nested: &Nested) -> Option<Span> {
    let body = &nested.block.body;
    let for_each = body.value("for_each").map(|it| it.span);
    let mut first = body.blocks_of("content").next().map(|content| content.header());
    body.values(&mut |value| {
        value.free_names(&mut |name, expr| {
            let is_reading = Some(value.span) != for_each && (name == "each" || name == nested.kind());
            first = first.or(is_reading.then_some(expr.span));
        });
    });
    first
}
