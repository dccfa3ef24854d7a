use crate::fixes::support::code::each_as;
use crate::prelude::*;

fix! {
    /// Brings `each` to where it is used: a local becomes a map with an entry for each instance, and a module takes a
    /// new variable from its call.
    ///
    /// ```diff
    ///  variable "services" {
    ///    type    = set(string)
    ///    default = ["api", "worker"]
    ///  }
    ///
    ///  locals {
    /// -  full_name = "shop-${each.key}"
    /// +  full_name = { for service in var.services : service => "shop-${service}" }
    ///  }
    ///
    ///  resource "terraform_data" "service" {
    ///    for_each = var.services
    /// -  input    = local.full_name
    /// +  input    = local.full_name[each.key]
    ///  }
    /// ```
    [iterator_out_of_scope] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let (module, expr) = (cx.module()?, cx.expr()?);
    Some(match module.item_at(cx.site)? {
        item @ Item::Local(position)
            if let Some(candidate) = for_each_reader(cx, item, module.locals[position].value()) =>
        {
            candidate
        }
        _ if cx.block().and_then(Repeat::of).is_none() => from_calls(cx, expr)?,
        _ => return None,
    })
}

fn for_each_reader(cx: &Context, local: Item, value: &Expr) -> Option<Candidate> {
    let module = cx.module()?;
    let readers = module.readers(local);
    let driver_of = |used: &Use| module.block(used.user).body.value("for_each").filter(|_| used.user.has_instances());
    let driver = driver_of(readers.first()?)?;
    if !readers.iter().all(|used| driver_of(used).is_some_and(|it| it.is_same(driver))) {
        return None;
    }
    let mut edits: Vec<Edit> = readers.iter().map(|used| Edit::after(used.expr.span, "[each.key]")).collect();
    let mut names = cx.names();
    let item = names.element_of(driver);
    let is_set = cx.values(driver).first()?.kind() == Kind::Set;
    let key = if is_set { item.clone() } else { names.fresh(&["key"]) };
    edits.extend(each_as(value, &key, &item));
    let variables = if is_set { item.clone() } else { format!("{key}, {item}") };
    edits.extend(write::wrap(value, &format!("{{ for {variables} in {} : {key} => ", cx.code(driver)), " }"));
    Some(Candidate::new("Make the local a map, with an entry for each instance", edits))
}

fn from_calls(cx: &Context, expr: &Expr) -> Option<Candidate> {
    let (module, calls) = (cx.module()?, cx.calls());
    let read = cx.parent(expr).filter(|it| it.as_attr().is_some()).unwrap_or(expr);
    let (code, last) = (cx.code(read), read.as_attr()?.name.name.as_str());
    let word = if expr.root().as_name()? == "each" { "for_each" } else { "count" };
    if calls.is_empty() || calls.iter().any(|call| call.body.attribute(word).is_none()) {
        return None;
    }
    let passes = |call: &Block, name: &str| call.body.value(name).is_some_and(|it| cx.code(it) == code);
    let using = |name: &str| Edit::replace(read.span, format!("var.{name}"));
    if let Some(name) = module.variables.keys().find(|name| calls.iter().all(|call| passes(call, name))) {
        return Some(Candidate::new(message!("Use `var.{name}`"), [using(name)]));
    }
    let wishes = [if last == "key" { "name" } else { last }.to_string(), format!("instance_{last}")];
    let is_reserved = |name: &str| matches!(name, "source" | "version" | "count" | "providers");
    let name = wishes.into_iter().find(|it| !module.variables.contains_key(it.as_str()) && !is_reserved(it))?;
    let ty = match last {
        "key" => "string",
        "index" => "number",
        _ => "any",
    };
    let declaration = format!("variable {} {{\ntype = {ty}\n}}", write::string(&name));
    let mut edits = vec![
        using(&name),
        match module.variables.values().last() {
            Some(last) => {
                place::add_block_after(&*cx.workspace().source(last.block.span().file).ok()?, &last.block, &declaration)
            }
            None => place::add_block_before(&cx.source, cx.source.body().tree.blocks.first()?, &declaration),
        },
    ];
    for call in &calls {
        edits.extend(place::add_argument(&*cx.workspace().source(call.span().file).ok()?, &call.body, &name, &code));
    }
    Some(Candidate::new(message!("Pass it from the call as `{name}`"), edits))
}
