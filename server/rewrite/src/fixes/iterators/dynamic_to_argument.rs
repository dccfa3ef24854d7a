use crate::prelude::*;

fix! {
    /// Builds an argument's value with a `for` expression, where `dynamic` was used to generate it.
    ///
    /// ```diff
    ///  locals {
    ///    versions = { api = "1.4", web = "2.0" }
    ///  }
    ///
    ///  resource "null_resource" "deploy" {
    /// -  dynamic "triggers" {
    /// -    for_each = local.versions
    /// -
    /// -    content {
    /// -      name    = triggers.key
    /// -      version = "v${triggers.value}"
    /// -    }
    /// -  }
    /// +  triggers = { for key, version in local.versions : key => "v${version}" }
    ///  }
    /// ```
    [cannot_be_dynamic, dynamic_for_argument] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let blocks = cx.around().blocks;
    let [.., parent, block] = blocks[..] else { return None };
    let in_module = parent.kind.name == "module";
    if !in_module && cx.finding.rule == &rules::cannot_be_dynamic::RULE {
        return None;
    }
    let (label, iterator) = (block.label(0).filter(|it| tfeach_syntax::is_identifier(it))?, dynamic_iterator(block)?);
    let (collection, content) = (
        block.body.value("for_each")?,
        &block.body.blocks_of("content").next().filter(|it| it.body.blocks.is_empty())?.body,
    );
    let (reads, mut names) = (iterator_reads(content, iterator), Names::at(&cx.source, block.body.span));
    let (item, key) =
        (names.fresh(&[names::element_noun(collection).as_deref().unwrap_or("item"), "item"]), names.fresh(&["key"]));
    let renamed = || reads.iter().map(|(read, part)| (read.span, if *part == "key" { &key } else { &item }.clone()));
    let items: Vec<(&str, String)> = content
        .attributes
        .iter()
        .map(|it| Some((it.name.name.as_str(), cx.rewritten(it.value.span, renamed())?)))
        .collect::<Option<_>>()?;
    let object = write::object(items.iter().map(|it| (it.0, it.1.as_str())), 60);
    let head = |has_key: bool| {
        format!("for {}{item} in {}", if has_key { format!("{key}, ") } else { String::new() }, cx.code(collection))
    };
    let own = head(reads.iter().any(|it| it.1 == "key"));
    let mut shapes = vec![format!("[{own} : {object}]"), format!("{{ {} : {key} => {object} }}", head(true))];
    match &items[..] {
        [(_, only)] => shapes.extend([format!("[{own} : {only}]"), format!("{{ {} : {key} => {only} }}", head(true))]),
        [("name" | "key", name), (_, value)] | [(_, value), ("name" | "key", name)] => {
            shapes.push(format!("{{ {own} : {name} => {value} }}"))
        }
        _ => {}
    }
    // Content that is the same in every round holds the entries of a map itself.
    if let Some(switch) = collection.as_conditional().filter(|_| reads.is_empty() && !in_module) {
        let is_on = switch.otherwise.is_empty_literal();
        let code = format!("{label} = {} ? {object} : null", cx.test(&switch.condition, is_on));
        let edit = place::replace_keeping_comments(&cx.source, block.span(), &code);
        candidates.extend(
            (is_on || switch.then.is_empty_literal())
                .then(|| Candidate::new(message!("Set `{label}` with a conditional"), [edit])),
        );
    }
    for shape in shapes {
        let edit = place::replace_keeping_comments(&cx.source, block.span(), &format!("{label} = {shape}"));
        candidates.push(Candidate::new(message!("Set `{label}` with a for expression"), [edit]));
    }
    Some(())
}
