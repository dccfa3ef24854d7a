use tfeach_eval::providers::NestedSchema;

use crate::prelude::*;

rule! {
    /// A `dynamic` block's label is a slip for a block that the provider has, or blocks are given as an argument.
    ///
    /// The label is the type of block to generate, not a name of your choosing; `iterator` names the element.
    /// A list of objects cannot stand in for blocks. Only one that is written in place is reported.
    ///
    /// ```diff fails
    ///  data "cloudinit_config" "boot" {
    /// -  part = [for step in ["install", "start"] : { content = step }]
    /// +  dynamic "part" {
    /// +    for_each = ["install", "start"]
    /// +    content {
    /// +      content = part.value
    /// +    }
    /// +  }
    ///  }
    /// ```
    "misnamed-block",
    Module(check),
}

fn check(workspace: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    nested::walk(module, &mut |it| {
        findings.extend(of_label(it));
        let Some(schema) = it.schema.filter(|_| it.kind() != "dynamic") else { return };
        for name in nested::lists_of_objects(it.block).map(|attribute| &attribute.name) {
            // JSON writes blocks and arguments alike.
            if schema.block(&name.name).is_some() && workspace.source(name.span.file).is_ok_and(|it| !it.is_json()) {
                let message = message!("`{}` is a block, and cannot be set with `=`", name.name);
                let help =
                    message!("Write `dynamic \"{}\" {{ for_each = … content {{ … }} }}`, or a plain block.", name.name);
                findings.push(it.by_schema(Finding::error(&RULE, name.span, message).help(help)));
            }
        }
    });
}

/// With no near match, and no block that its content is written for, the block may belong to another release of the provider.
fn of_label(nested: &Nested) -> Option<Finding> {
    let label = nested.block.label(0).filter(|_| nested.kind() == "dynamic" && nested.schema.is_none())?;
    let schema = nested.parent?.schema.filter(|schema| schema.attribute(label).is_none())?;
    let near = nearest(label, schema.blocks.iter().map(|block| &block.name));
    let meant = near.or_else(|| written_for(&nested.block.body.blocks_of("content").next()?.body, schema))?;
    let message = message!("there is no `{}` block to generate here; did you mean `{meant}`?", label.escape_debug());
    Some(nested.by_schema(Finding::error(&RULE, nested.block.header(), message)))
}

/// The one block of the schema that the content holds whole, or whose arguments it sets.
fn written_for<'a>(content: &Body, parent: &'a BlockSchema) -> Option<&'a Str> {
    let fits = |block: &&NestedSchema| match (&content.attributes[..], &content.blocks[..]) {
        ([], [only]) => only.kind.name == block.name,
        (arguments, _) => {
            let mut required = block.body.attributes.iter().filter(|it| it.required).peekable();
            required.peek().is_some()
                && required.all(|it| content.attribute(&it.name).is_some())
                && arguments.iter().all(|it| block.body.attribute(&it.name.name).is_some())
        }
    };
    let mut fitting = parent.blocks.iter().filter(fits);
    fitting.next().filter(|_| fitting.next().is_none()).map(|block| &block.name)
}
