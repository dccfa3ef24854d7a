use crate::prelude::*;
use crate::rules::support::nested::is_in_plain_loop;

rule! {
    /// A loop variable or a `dynamic` block's iterator is used where it does not exist, or a name stands alone.
    ///
    /// A loop variable lives inside its `for`, and not in the collection that the loop walks. An iterator lives inside its
    /// block's `content`. Any other name needs a prefix such as `var.` or `local.`, or quotes if it is text.
    ///
    /// ```diff fails
    ///  output "ports" {
    /// -  value = concat([for rule in [{ port = 80 }] : rule.port], [rule.port + 1])
    /// +  value = flatten([for rule in [{ port = 80 }] : [rule.port, rule.port + 1]])
    ///  }
    /// ```
    "name-out-of-scope",
    Reference(check),
}

fn check(used: &Use, site: &Site) -> Option<Finding> {
    let (root, attribute) = match used.target {
        Target::Bare(name) if !is_keyword(name, used) => (name, None),
        Target::Resource { mode: Mode::Managed, kind, name } if site.module.resolve(&used.target).is_none() => {
            (kind, Some(name.name.as_str()))
        }
        _ => return None,
    };
    // `undeclared-reference` reports a resource, whose type has an underscore.
    let may_be_resource = root.contains('_') && root != "for_each" && attribute.is_some_and(|it| it != "value");
    if may_be_resource && attribute != Some("key") || site.module.is_damaged() || is_in_plain_loop(used) {
        return None;
    }
    let error = |problem: &str| Finding::error(&RULE, used.expr.root().span, message!("`{root}` {problem}"));
    let innermost = used.dynamics().find_map(dynamic_iterator).filter(|_| matches!(attribute, Some("key" | "value")));
    if let Some((span, scope)) = binder(site, root) {
        let finding =
            error(&format!("exists only inside {scope}")).related(span, message!("`{root}` is introduced here"));
        return Some(finding.help(match innermost {
            Some(iterator) => message!("The iterator of this block is `{iterator}`."),
            None => "Move this inside, or read the value from the collection itself.".into(),
        }));
    }
    if may_be_resource {
        return None;
    }
    let in_scope = names_in_scope(used);
    if let Some(meant) = nearest(root, &in_scope).or(innermost) {
        let finding = error("is not a loop variable or iterator here").help(message!("The one in scope is `{meant}`."));
        return Some(if attribute.is_some() && root.contains('_') { finding.into_warning() } else { finding });
    }
    if root == "for_each" && site.module.block(used.user).body.attribute("for_each").is_some() {
        return Some(error("is an argument, not an iterator").help("The iterator of this block is `each`."));
    }
    if crate::rules::unescaped_shell_variable::in_configuration(used, site).is_some() {
        return None;
    }
    let help = match root.as_str() {
        "var" | "local" | "module" | "path" | "terraform" => {
            message!("Name one, as in `{root}.NAME`. It cannot be indexed or iterated.")
        }
        _ if site.module.variables.contains_key(root) => message!("Use `var.{root}`."),
        _ if site.module.locals.contains_key(root) => message!("Use `local.{root}`."),
        _ => "If it is text, put it in quotes. If it is for a shell, write `$${…}`.".into(),
    };
    attribute.is_none().then(|| error("means nothing by itself").help(help))
}

fn is_keyword(name: &str, used: &Use) -> bool {
    match name {
        "self" | "caller" | "action" | "data" | "ephemeral" | "resource" | "each" | "count" => true,
        "string" | "number" | "bool" | "any" => used.around(used.expr).is_in_call(&["convert"]),
        _ => false,
    }
}

/// Where the same declaration introduces this name, and what it lives in.
fn binder(site: &Site, name: &Str) -> Option<(Span, &'static str)> {
    let mut found = None;
    let mut search = |expr: &Expr| {
        let mut variables = expr.descendants().into_iter().flat_map(Expr::clauses).flat_map(|it| &it.variables);
        found = found.or(variables.find(|it| it.name == *name).map(|it| it.span));
    };
    let body = &site.module.block(site.item).body;
    let dynamic = match site.item {
        Item::Local(position) => {
            search(site.module.locals[position].value());
            None
        }
        _ => {
            body.values(&mut search);
            dynamic_named(body, name)
        }
    };
    dynamic
        .map(|span| (span, "the `content` of its `dynamic` block"))
        .or(found.map(|span| (span, "the body of its `for`")))
}

fn dynamic_named(body: &Body, name: &Str) -> Option<Span> {
    body.blocks.iter().find_map(|block| match dynamic_iterator(block) == Some(name) {
        true => Some(block.header()),
        false => dynamic_named(&block.body, name),
    })
}

fn names_in_scope(used: &Use) -> Vec<Str> {
    let mut names: Vec<Str> = used.dynamics().filter_map(dynamic_iterator).cloned().collect();
    let loops = used.around(used.expr).expressions.into_iter().filter_map(Expr::as_for);
    let clauses = loops.map(|it| &it.clause).filter(|clause| !clause.span.contains(used.expr.span));
    names.extend(clauses.flat_map(|it| &it.variables).map(|variable| variable.name.clone()));
    names
}
