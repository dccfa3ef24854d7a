use crate::prelude::*;

fix! {
    /// Gives a loop over a map the variables that its body takes it to have: a key and a value, in that order.
    ///
    /// ```diff
    ///  locals {
    ///    env   = { THEME = "dark" }
    /// -  lines = [for name in local.env : "${name}=${local.env[name]}"]
    /// +  lines = [for name, value in local.env : "${name}=${value}"]
    ///  }
    /// ```
    [mismatched_keys, missing_key, wrong_access, index_out_of_range] => One(add_key_variable),
    [wrong_access] => One(swap_loop_variables),
    [missing_attribute, missing_key, wrong_access] => One(split_loop_entry),
}

/// Gives a loop a second variable where its only one, which holds the value, is used as the key.
fn add_key_variable(cx: &Context) -> Option<Candidate> {
    let index = cx.expr()?.as_index()?;
    let (clause, variable) = cx.binding(&index.key)?;
    if clause.variables.len() > 1 || !clause.collection.is_same(&index.base) {
        return None;
    }

    let noun =
        names::element_noun(&index.base).filter(|noun| Some(noun.as_str()) != names::collection_noun(&index.base));
    let value = Names::at(&cx.source, cx.site).fresh(&[noun.as_deref().unwrap_or("value"), "value", "item"]);
    let is_lookup = |it: &&Expr| it.as_index().is_some_and(|it| it.base.is_same(&index.base));
    let lookups = cx.reads_of(variable).into_iter().filter_map(|it| cx.parent(it)).filter(is_lookup);
    let edits =
        lookups.map(|it| Edit::replace(it.span, &value)).chain([Edit::after(variable.span, format!(", {value}"))]);
    Some(Candidate::new(message!("Loop with `for {}, {value}`", variable.name), edits))
}

/// Swaps a loop's variables where the first, which holds the key, is read as the element.
fn swap_loop_variables(cx: &Context) -> Option<Candidate> {
    let attr = cx.expr()?.as_attr()?;
    let (clause, variable) = cx.binding(&attr.base)?;
    let [key, value] = &clause.variables[..] else { return None };
    // In `for key, user in users : key.name`, it is the read that is wrong.
    if variable.span != key.span || words::is_key(&key.name) {
        return None;
    }
    let elements = cx.values(&clause.collection);
    elements.iter().find(|it| describe::visible_names(&shape::element(it)).contains(&attr.name.name))?;
    let edits = [Edit::replace(key.span, value.name.as_str()), Edit::replace(value.span, key.name.as_str())];
    Some(Candidate::new(message!("Loop with `for {}, {}`", value.name, key.name), edits))
}

const PARTS: [&str; 2] = ["key", "value"];

/// Uses the variables of a loop over a map, where `.key` and `.value` are read from its element as from `each`.
fn split_loop_entry(cx: &Context) -> Option<Candidate> {
    let attr = cx.expr()?.as_attr().filter(|it| PARTS.contains(&it.name.name.as_str()))?;
    let (clause, variable) = cx.binding(&attr.base).filter(|it| it.0.variables.len() == 1)?;
    let maps = cx.values(&clause.collection);
    let names: Vec<_> = maps.iter().flat_map(|it| it.parts()).flat_map(describe::visible_names).collect();
    if maps.first()?.kind() != Kind::Mapping || names.iter().any(|it| PARTS.contains(&it.as_str())) {
        return None;
    }
    let (key, mut declaration) = key_variable(&cx.source, clause, "key")?;
    let mut edits = Vec::new();
    for read in cx.reads_of(variable).into_iter().filter_map(|it| cx.parent(it)) {
        match read.as_attr().map(|it| it.name.name.as_str()) {
            Some("key") => edits.extend(declaration.drain(..).chain([Edit::replace(read.span, &key)])),
            Some("value") => edits.push(Edit::replace(read.span, variable.name.as_str())),
            _ => {}
        }
    }
    Some(Candidate::new("Use the loop's own variables", edits))
}
