//! Evaluating expressions typed by the user.

use crate::analysis::Analysis;
use crate::prelude::*;
use crate::rules;

impl Analysis {
    /// Evaluates each expression in the scenario's root module. An error is one line.
    pub fn evaluate(&self, scenario: &Scenario, expressions: &[&str]) -> Vec<Result<Value, String>> {
        let faults = RefCell::new(Vec::new());
        let observer = |event: &Event, frame: &Frame| {
            if let (Event::Fault(fault), Reach::Certain) = (event, frame.reach()) {
                let title = rules::check_fault(fault, frame).map(|finding| finding.title().to_string());
                faults.borrow_mut().extend(title.map(|title| Met {
                    span: fault.span(),
                    is_typed: frame.item().is_none(),
                    title,
                }));
            }
        };
        let (cancel, secrets) = (Cancel::default(), std::cell::LazyCell::new(|| Secrets::complete(self)));
        let run = Run::new(self.workspace(), Pass::Scenario(Arc::new(scenario.clone())), &observer, &cancel);
        let evaluate = |text: &&str| {
            let parsed = tfeach_syntax::parse_expression(FileId::NONE, text);
            if let Some(error) =
                parsed.errors.first().map(|error| error.message.clone()).or_else(|| stray_name(&parsed.tree))
            {
                return Err(error);
            }
            faults.borrow_mut().retain(|met| !met.is_typed);
            let value = run.evaluate(&parsed.tree);
            let faults = faults.borrow();
            // A fault in a declaration counts only if it reaches the result.
            let spoiled = value.first_unknown().map(|it| &it.cause).filter(|cause| cause.reason == Reason::Failed);
            let behind = || faults.iter().find(|met| spoiled.is_some_and(|cause| cause.span.contains(met.span)));
            match faults.iter().find(|met| met.is_typed).or_else(behind) {
                Some(met) => Err(met.title.clone()),
                None if spoiled.is_some() => Err("this depends on code that fails; `tfeach check` shows why".into()),
                // What is typed has no place in a file, and nothing that it reads can be secret if it reads nothing.
                None if !parsed.tree.reads(|_| true) && !text.contains("file") => Ok(value),
                None => Ok(secrets.mask(&value)),
            }
        };
        expressions.iter().map(evaluate).collect()
    }
}

struct Met {
    span: Span,
    /// In the expression that the user typed, and not in a declaration.
    is_typed: bool,
    title: String,
}

/// A name that means nothing outside a block.
fn stray_name(expr: &Expr) -> Option<String> {
    let (mut stray, mut stepped) = (None, Vec::new());
    expr.walk(&mut |inner| stepped.extend(inner.as_attr().map(|attr| attr.base.span)));
    expr.free_names(&mut |name, inner| {
        if matches!(name.as_str(), "each" | "count" | "self") {
            stray.get_or_insert_with(|| format!("`{name}` means something only inside a block"));
        } else if !stepped.contains(&inner.span) {
            stray.get_or_insert_with(|| {
                format!("`{name}` is not a reference; write `var.{name}`, `local.{name}` or \"{name}\"")
            });
        }
    });
    stray
}
