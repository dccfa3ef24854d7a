use crate::prelude::*;

rule! {
    /// `depends_on`, `provider`, `providers`, `source`, a `lifecycle` setting or a `moved` address is given something to compute.
    ///
    /// Terraform reads these before it evaluates anything, so they cannot vary by instance. `depends_on` lists whole
    /// resources or modules, and naming a repeated one covers all its instances. OpenTofu's `provider = name.alias[key]` is
    /// accepted unless the dialect is set to Terraform.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "disk" {
    ///    count = 2
    ///  }
    ///
    ///  resource "terraform_data" "node" {
    ///    count      = 2
    /// -  depends_on = [terraform_data.disk[count.index]]
    /// +  depends_on = [terraform_data.disk]
    ///  }
    /// ```
    "computed-reference",
    Module(check),
}

fn check(_: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    for block in module.others.iter().filter(|it| it.kind.name == "moved" && Repeat::of(it).is_none()) {
        let ends = ["from", "to"].into_iter().filter_map(|end| block.body.value(end));
        findings.extend(ends.filter(|end| end.base().is_some() && is_parsed(end) && !end.is_fixed_path()).map(|end| {
            Finding::error(&RULE, end.span, "a `moved` block takes fixed addresses, with nothing to compute")
                .help("Write one block for each instance, with its number or its key in quotes.")
        }));
    }
    for item in module.items().filter(|item| matches!(item, Item::Resource(_) | Item::Call(_) | Item::Output(_))) {
        let body = &module.block(item).body;
        match body.value("depends_on").filter(|it| is_parsed(it)).map(|it| (it, &it.kind)) {
            Some((_, ExprKind::Tuple(entries))) => findings.extend(entries.iter().filter_map(of_dependency)),
            Some((other, _)) => findings.push(
                Finding::error(&RULE, other.span, "`depends_on` must be a list written out in brackets")
                    .help("List every block that it may wait for. One with no instances does no harm."),
            ),
            None => {}
        }
        let settings = body.blocks_of("lifecycle").flat_map(|block| &block.body.attributes);
        let source = body.attribute("source").filter(|_| matches!(item, Item::Call(_)));
        findings.extend(settings.chain(source).filter(|it| is_parsed(&it.value)).filter_map(of_setting));
        let word = if matches!(item, Item::Call(_)) { "providers" } else { "provider" };
        match body.value(word).filter(|it| is_parsed(it)).map(|it| (it, &it.kind)) {
            Some((_, ExprKind::Object(entries))) => {
                findings.extend(entries.iter().filter_map(|it| of_provider(module, &it.value)))
            }
            Some((other, _)) => findings.extend(of_provider(module, other)),
            None => {}
        }
    }
}

fn is_parsed(expr: &Expr) -> bool {
    !expr.any(|part| matches!(part.kind, ExprKind::Invalid(_)))
}

/// Variables are let pass where some release of Terraform or OpenTofu takes them.
fn of_setting(setting: &Attribute) -> Option<Finding> {
    let (name, value) = (setting.name.name.as_str(), &setting.value);
    let (culprit, problem, help) = match (name, &value.kind) {
        ("source" | "prevent_destroy" | "create_before_destroy", _) => {
            let mut varying = None;
            value.free_names(&mut |root, expr| {
                varying = varying.or(matches!(root.as_str(), "each" | "count").then_some(expr));
            });
            (
                varying?,
                "cannot vary by instance",
                "Write one block for each setting, each with its share of the elements.",
            )
        }
        ("ignore_changes", ExprKind::Tuple(entries)) => (
            entries.iter().find(|entry| entry.as_string().is_none() && !entry.is_fixed_path())?,
            "takes fixed attribute names, with nothing to compute",
            "Write each name out, or name the whole attribute.",
        ),
        ("replace_triggered_by", ExprKind::Tuple(entries))
            if let Some(splat) = entries.iter().find(|entry| matches!(entry.kind, ExprKind::Splat(_))) =>
        {
            (splat, "cannot take a splat", "Name the whole resource. A change to any of its instances then counts.")
        }
        ("replace_triggered_by", ExprKind::Tuple(entries)) => {
            let steps = entries.iter().flat_map(Expr::steps);
            let is_value = |step: &Expr| matches!(Target::of(step), Some(Target::Each(name)) if name.name == "value");
            let is_computed = |key: &&Expr| key.steps().any(is_value);
            (
                steps.filter_map(Expr::index_key).find(is_computed)?,
                "cannot read `each.value`",
                "Key both blocks alike and use `each.key`, or put the value in a `terraform_data` with the same keys.",
            )
        }
        ("ignore_changes" | "replace_triggered_by", _) if value.as_name().or(value.as_string()).is_none() => {
            (value, "must be a list written out in brackets", "Write each entry out.")
        }
        _ => return None,
    };
    Some(Finding::error(&RULE, culprit.span, message!("`{name}` {problem}")).help(help))
}

fn of_dependency(entry: &Expr) -> Option<Finding> {
    // Old configurations quote the address.
    if entry.as_string().is_some() {
        return None;
    }
    let steps: Vec<&Expr> = entry.steps().collect();
    let computed = || {
        Finding::error(&RULE, entry.span, "an entry of `depends_on` must be a fixed address, with nothing to compute")
            .help("Name the whole resource or module. That waits for all its instances.")
    };
    if !entry.is_fixed_path() {
        return Some(computed());
    }
    let (position, target) =
        steps.iter().enumerate().find_map(|(position, step)| Some((position, Target::of(step)?)))?;
    let has_key = position > 0 && steps[position - 1].index_key().is_some();
    let allowed = match target {
        Target::Resource { .. } => usize::from(has_key),
        Target::Module(_) => usize::from(has_key) + 1,
        Target::Variable(_) | Target::Local(_) => 0,
        Target::Each(name) if name.name == "value" => return Some(computed()),
        _ => return None,
    };
    (position > allowed).then(|| {
        let finding =
            Finding::error(&RULE, entry.span, "an entry of `depends_on` must name a whole object, not a part of one");
        finding.help("Remove the attribute from its end.")
    })
}

fn of_provider(module: &Module, expr: &Expr) -> Option<Finding> {
    let is_computed = match &expr.kind {
        _ if expr.root().as_name().is_some_and(|root| matches!(root.as_str(), "var" | "local" | "each")) => true,
        ExprKind::Index(index) => module.dialect == Some(Dialect::Terraform) || index.base.as_attr().is_none(),
        ExprKind::Template(template) => !template.passes_through,
        ExprKind::Conditional(_) | ExprKind::Call(_) | ExprKind::For(_) => true,
        _ => false,
    };
    is_computed.then(|| {
        Finding::error(&RULE, expr.span, "a provider must be named outright, as `NAME` or `NAME.ALIAS`")
            .help("All the instances of a block share it. Write one block for each provider, each with its share of the elements.")
    })
}
