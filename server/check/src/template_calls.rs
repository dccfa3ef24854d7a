//! Which calls render a template. The text narrows them down, and then only their paths are evaluated.

use crate::analysis::Analysis;
use crate::prelude::*;
use crate::probe::{Effort, Gain};

impl Analysis {
    /// The calls in configuration files that render a file as a template, in order of place.
    pub fn template_calls(&self, template: FileId, effort: Effort, cancel: &Cancel) -> Vec<Span> {
        // Only a check sees through installed modules, links and templates that render others.
        let outcomes = match effort {
            Effort::Quick => self.outcomes_at_hand(),
            Effort::Complete => self.all_outcomes(cancel).unwrap_or_default(),
        };
        let seen = outcomes.iter().flat_map(|outcome| &outcome.template_calls).filter(|it| it.template == template);
        let mut calls: Vec<Span> = seen.map(|it| it.call).collect();
        calls.extend(self.calls_naming(template, effort, cancel).iter());
        calls.sort_by_cached_key(|call| (path_of(call.file), call.start));
        calls.dedup();
        calls
    }

    /// The search reads every module, and each finding in a template asks for it, so its result is kept.
    fn calls_naming(&self, template: FileId, effort: Effort, cancel: &Cancel) -> Arc<[Span]> {
        if let Some(calls) = self.calls_by_template.get(&(template, effort)) {
            return calls;
        }
        let (mut calls, path) = (Vec::new(), path_of(template));
        for source in self.layout().modules.iter().flat_map(|module| &module.sources) {
            each_template_call(source, &mut |call, argument| {
                if may_name(argument, name_of(&path)) && self.files_named(argument, effort, cancel).contains(&template)
                {
                    calls.push(call.span);
                }
            });
        }
        if cancel.is_cancelled() { calls.into() } else { self.calls_by_template.keep((template, effort), calls.into()) }
    }

    /// The files that a path argument leads to, whether or not they exist.
    pub fn files_named(&self, path: &Expr, effort: Effort, cancel: &Cancel) -> Vec<FileId> {
        let mut files = Vec::new();
        self.sample(path.span, effort, cancel, &mut |reached| {
            let text = reached.value.as_str().filter(|_| !reached.value.is_secret());
            let Some((text, Ok(file))) = text.map(|text| (text, reached.frame.locate(text))) else {
                return Gain::Nothing;
            };
            files.push(file);
            // A relative path starts at whichever root calls the module.
            if Path::new(text.as_str()).is_absolute() { Gain::Settled } else { Gain::Something }
        });
        files.sort_by_cached_key(|file| path_of(*file));
        files.dedup();
        files
    }
}

/// Visits each `templatefile` call with its path argument.
fn each_template_call<'a>(source: &'a Source, visit: &mut dyn FnMut(&'a Expr, &'a Expr)) {
    if !source.text.contains("templatefile") {
        return;
    }
    source.body().tree.values(&mut |value| {
        value.walk(&mut |expr| {
            if let Some(path) = expr.as_call_of("templatefile").and_then(|call| call.args.first()) {
                visit(expr, path);
            }
        });
    });
}

/// Whether the way that the path ends allows it to lead to a file of this name.
fn may_name(path: &Expr, name: &str) -> bool {
    let ending = match &path.kind {
        ExprKind::String(text) => text,
        ExprKind::Template(template) if let Some(Part::Literal { text, .. }) = template.parts.last() => text,
        _ => return true,
    };
    match ending.rsplit_once(['/', '\\']) {
        Some((_, last)) => last == name,
        None => name.ends_with(ending.as_str()),
    }
}
