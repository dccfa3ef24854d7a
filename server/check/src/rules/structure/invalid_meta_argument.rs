use tfeach_eval::installed::Remote;
use tfeach_eval::language::Takes;
use tfeach_eval::version;
use tfeach_syntax::{Ident, is_identifier};

use crate::prelude::*;
use crate::rules::support::language::{PROVIDER_NAMES, is_provider_name, unless_opentofu};
use crate::rules::undeclared_provider::configuration;

rule! {
    /// An argument that Terraform reads before it evaluates anything does not have the form that it needs.
    ///
    /// `description`, `sensitive` and the switches of `lifecycle` are constants. `replace_triggered_by` lists
    /// resources, and `ignore_changes` the resource's own arguments, with no way into a set. A
    /// condition has to read something, and a `validation` its own variable.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "host" {
    ///    input = "web"
    ///    lifecycle {
    /// -    ignore_changes = [inputs]
    /// +    ignore_changes = [input]
    ///    }
    ///  }
    /// ```
    "invalid-meta-argument",
    Module(check),
}

type Problem = (Span, Message);

fn check(workspace: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    nested::walk(module, &mut |nested| {
        let Some(language) = nested.language else { return };
        for Attribute { name, value } in &nested.block.body.attributes {
            let error = |(span, problem): Problem| {
                let finding = Finding::error(&RULE, span, message!("`{}` {problem}", name.name.escape_debug()));
                finding.related(name.span, "in this argument")
            };
            let problem = match (language.argument(&name.name).map(|it| it.takes), name.name.as_str()) {
                (None, _) if language.name == "required_providers" => of_requirement(module, name, value),
                // `computed-reference` reports these.
                (None, _) | (_, "depends_on") => None,
                _ if nested.kind() == "lifecycle" && value.reads(|it| it == "each" || it == "count") => None,
                (_, "prevent_destroy") if value.reads(|_| true) => {
                    let finding = of_constant(value, &Type::Bool).map(error);
                    findings.extend(finding.and_then(|it| unless_opentofu(it, workspace, module)));
                    None
                }
                (Some(Takes::Flag), _) | (_, "prevent_destroy") => of_constant(value, &Type::Bool),
                (Some(Takes::Text), "required_version" | "version") => of_constraint(value),
                (_, "version") if value.as_string().is_some() => {
                    of_constraint(value).or_else(|| of_versioned(nested, value))
                }
                (_, "alias") if value.as_string().is_some_and(|it| !is_identifier(it)) => {
                    Some((value.span, "must be a name, of letters, digits, `_` and `-`".into()))
                }
                (_, "count" | "for_each") if nested.parent.is_some_and(|it| it.kind() == "check") => {
                    Some((name.span, "cannot repeat the data source of a `check`".into()))
                }
                (Some(Takes::Text), _) => of_constant(value, &Type::String),
                (Some(Takes::Keyword(words)), _) => {
                    let is_listed =
                        value.as_name().or(value.as_string()).is_some_and(|it| words.contains(&it.as_str()));
                    (!is_listed).then(|| (value.span, message!("is one of {}", describe::names(words, 3))))
                }
                (Some(Takes::Provider), _) => of_provider(value),
                (_, "providers") => match value.as_object() {
                    Some(items) => items.iter().find_map(|it| of_provider(&it.key).or_else(|| of_provider(&it.value))),
                    None => Some((value.span, "must be written out in braces".into())),
                },
                (_, "ignore_changes") if value.as_name().or(value.as_string()).is_some_and(|it| it == "all") => None,
                (Some(Takes::References), _) => match value.as_tuple() {
                    Some(items) => {
                        findings.extend(items.iter().filter_map(|it| of_entry(nested, &name.name, it, &error)));
                        None
                    }
                    None => value.as_name().or(value.as_string()).map(|_| (value.span, "must be a list".into())),
                },
                (_, "condition") if language.name != "action_trigger" => of_condition(nested, value),
                _ => None,
            };
            findings.extend(problem.filter(|_| !module.is_damaged()).map(error));
        }
    });
}

fn of_constant(expr: &Expr, ty: &Type) -> Option<Problem> {
    let problem = match constant(expr) {
        Ok(value) if !value.is_null() && convert(&value, ty).is_ok() => return None,
        Ok(value) => message!("must be {}, but it is {}", describe::a_type(ty), describe::a_value(&value)),
        Err(_) => "must be a constant, with no references or calls".into(),
    };
    Some((expr.span, problem))
}

fn of_constraint(expr: &Expr) -> Option<Problem> {
    let is_wrong = expr.as_string().is_some_and(|it| !it.is_empty() && !version::is_constraint(it));
    of_constant(expr, &Type::String)
        .or(is_wrong.then(|| (expr.span, "needs a version constraint, such as `\">= 1.5\"`".into())))
}

fn of_versioned(call: &Nested, version: &Expr) -> Option<Problem> {
    let remote = Remote::parse(call.merged_body().value("source")?.as_string()?, None)?;
    let is_wrong = !remote.is_in_registry() && call.module.overrides.is_empty();
    is_wrong.then(|| (version.span, "is only for a module from a registry; a git source takes `?ref=`".into()))
}

fn of_requirement(module: &Module, name: &Ident, expr: &Expr) -> Option<Problem> {
    if !is_provider_name(&name.name) && !module.is_for_before((0, 13)) {
        return Some((name.span, message!("cannot be required: {PROVIDER_NAMES}")));
    }
    let Some(items) = expr.as_object() else { return of_constraint(expr) };
    let is_no_address = |source: &Str| source.split('/').count() > 3 || source.split('/').any(str::is_empty);
    let is_of_another =
        |alias: &&Expr| configuration(alias).is_some_and(|(it, _)| it.split('.').next() != Some(&name.name));
    items.iter().find_map(|item| match item.key.as_string()?.as_str() {
        "version" => of_constraint(&item.value),
        "source" if item.value.as_string().is_some_and(is_no_address) => {
            Some((item.value.span, "needs a source such as `\"hashicorp/aws\"`".into()))
        }
        "source" => of_constant(&item.value, &Type::String),
        "configuration_aliases" => {
            let alias = item.value.as_tuple()?.iter().find(is_of_another)?;
            Some((alias.span, message!("can have only aliases that start with `{}.`", name.name)))
        }
        _ => Some((item.key.span, "takes only `source`, `version` and `configuration_aliases`".into())),
    })
}

fn of_provider(expr: &Expr) -> Option<Problem> {
    let is_computed = expr.as_call().is_some() || expr.as_conditional().is_some() || expr.as_template().is_some();
    let is_wrong =
        configuration(expr).is_none() && !is_computed && !expr.reads(|it| matches!(it, "var" | "local" | "each"));
    is_wrong.then(|| (expr.span, "must name a provider, as `aws` and `aws.west` do".into()))
}

fn of_condition(nested: &Nested, condition: &Expr) -> Option<Problem> {
    let Some(variable) = nested.parent?.block.label(0).filter(|_| nested.kind() == "validation") else {
        return (!condition.reads(|_| true))
            .then(|| (condition.span, "must read something from the configuration".into()));
    };
    let names_it = |expr: &Expr| {
        matches!(Target::of(expr), Some(Target::Variable(it)) if it.name == variable)
            || expr.as_index().is_some_and(|it| it.base.as_name().is_some_and(|it| it == "var"))
    };
    // A name that is not declared has its own finding.
    let is_undeclared = |expr: &Expr| matches!(Target::of(expr), Some(it @ Target::Variable(_)) if nested.module.resolve(&it).is_none());
    (!condition.any(|it| names_it(it) || is_undeclared(it)))
        .then(|| (condition.span, message!("must read `var.{}`", variable.escape_debug())))
}

/// One entry of a list of references.
fn of_entry(nested: &Nested, list: &str, entry: &Expr, error: &dyn Fn(Problem) -> Finding) -> Option<Finding> {
    let is_wildcard = entry.as_string().is_some_and(|it| it == "*") && !nested.module.is_for_before((0, 15));
    if is_wildcard && list == "ignore_changes" {
        return Some(error((entry.span, "is `all` for every argument, with no brackets or quotes".into())));
    }
    // Quoted references are of old, and still work.
    if entry.as_string().is_some() || nested.module.is_damaged() {
        return None;
    }
    if list == "ignore_changes" {
        return entry.is_fixed_path().then(|| of_ignored(nested, entry, error))?;
    }
    let is_resource = |step| matches!(Target::of(step), Some(Target::Resource { mode: Mode::Managed, .. }));
    let finding = error((entry.span, "lists only managed resources".into()));
    (!entry.unquoted().steps().any(is_resource)).then(|| finding.help("A `terraform_data` can hold any other value."))
}

fn of_ignored(lifecycle: &Nested, entry: &Expr, error: &dyn Fn(Problem) -> Finding) -> Option<Finding> {
    let mut schema = lifecycle.parent?.schema?;
    let mut steps: Vec<&Expr> = entry.steps().collect();
    while let Some(step) = steps.pop() {
        let name = step.as_name().or(step.as_attr().map(|it| &it.name.name))?;
        let is_set = match (schema.attribute(name), schema.block(name)) {
            (Some(attribute), _) => attribute.ty.kind() == Kind::Set,
            (_, Some(block)) => block.nesting == tfeach_eval::providers::Nesting::Set,
            _ if lifecycle.fit() < Fit::Complete => return None,
            _ => {
                let names = schema.attributes.iter().map(|it| &it.name).chain(schema.blocks.iter().map(|it| &it.name));
                let place = step.as_attr().map_or(step.span, |it| it.name.span);
                let finding = error((place, message!("names `{name}`, which the resource does not have")));
                return Some(lifecycle.by_schema(finding.suggesting(nearest(name, names))));
            }
        };
        if is_set && !steps.is_empty() {
            let finding = error((entry.span, message!("cannot reach into `{name}`, which is a set")));
            return Some(lifecycle.by_schema(finding.help("Ignore all of it.")));
        }
        schema = &schema.block(name)?.body;
        steps.pop_if(|it| it.as_index().is_some());
    }
    None
}
