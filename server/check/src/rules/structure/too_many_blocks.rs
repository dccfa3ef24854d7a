use tfeach_eval::module::generated_kind;
use tfeach_eval::providers::{NestedSchema, Nesting};

use crate::prelude::*;

rule! {
    /// A nested block is written or generated more often than Terraform or the provider allows.
    ///
    /// A `dynamic` block makes one for each element. Given an object where a list was meant, it makes one for each
    /// attribute.
    ///
    /// ```diff fails
    ///  resource "tls_cert_request" "web" {
    ///    private_key_pem = "…"
    ///    dynamic "subject" {
    /// -    for_each = ["a.example.org", "b.example.org"]
    /// +    for_each = ["a.example.org"]
    ///      content {
    ///        common_name = subject.value
    ///      }
    ///    }
    ///  }
    /// ```
    "too-many-blocks",
    Block(as_written),
    Event(as_generated, [Iterated]),
}

fn most(schema: &NestedSchema) -> Option<usize> {
    if schema.nesting == Nesting::Single { Some(1) } else { Some(schema.max_items).filter(|it| *it > 0) }
}

fn as_written(nested: &Nested) -> Option<Finding> {
    let (parent, kind) = (nested.parent.filter(|it| it.kind() != "dynamic")?, nested.kind());
    let allowed = match nested.language {
        Some(language) => language.is_single.then_some(1)?,
        None => most(parent.schema?.block(kind)?).filter(|_| nested.fit() > Fit::Loose)?,
    };
    let mut all = parent.block.body.blocks_of(kind);
    let first = all.next()?;
    if !std::ptr::eq(all.nth(allowed - 1)?, nested.block) {
        return None;
    }
    let message = message!("{} may have only {allowed} `{kind}`", parent.subject());
    let finding = Finding::error(&RULE, nested.block.header(), message).related(first.header(), "the first is here");
    Some(if nested.language.is_some() { finding } else { nested.by_schema(finding) })
}

fn as_generated(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Iterated { site: LoopSite::Dynamic { block, for_each }, collection } = *event else { return };
    let Some(Item::Resource(position)) = frame.item().filter(|_| frame.reach() == Reach::Certain) else { return };
    // Unknown elements of a set may turn out to be one.
    let count = access::entries(collection).map_or(0, |entries| entries.len());
    if count < 2 || collection.kind() == Kind::Set && !collection.is_wholly_known() || collection.is_secret() {
        return;
    }
    let resource = &frame.module().resources[position];
    let found = frame.module().schema(resource).and_then(|it| schema_of(block, &resource.block.body, &it.body));
    // Equal blocks of a set are one block.
    let Some(allowed) = found.filter(|it| it.nesting != Nesting::Set).and_then(most).filter(|it| count > *it) else {
        return;
    };
    let kind = generated_kind(block);
    let message = message!("this makes {count} `{kind}` blocks, and the provider allows {allowed}");
    let finding = Finding::warning(&RULE, for_each.span, message).related(block.header(), "in this block");
    findings.push(trail::with_source(finding, frame, for_each, collection).failing_at(block.header()));
}

fn schema_of<'a>(wanted: &Block, body: &Body, schema: &'a BlockSchema) -> Option<&'a NestedSchema> {
    let outer = body.blocks.iter().find(|it| it.span().contains(wanted.span()))?;
    let nested = schema.block(generated_kind(outer))?;
    if outer.span() == wanted.span() {
        return Some(nested);
    }
    let inner = if outer.kind.name == "dynamic" { outer.body.blocks_of("content").next()? } else { outer };
    schema_of(wanted, &inner.body, &nested.body)
}
