//! What a fix has at hand when it proposes.

use std::sync::Arc;

use tfeach_eval::paths::FileKind;
use tfeach_eval::{Cancel, Fault, Frame, Item, Module, Source, Workspace};
use tfeach_syntax::{Expr, Span};
use tfeach_values::Value;

use crate::tree::Surroundings;
use crate::{Analysis, Finding};

pub(crate) struct Context<'a> {
    pub analysis: &'a Analysis,
    pub finding: &'a Finding,
    pub cancel: &'a Cancel,
    /// The code that fails or, if that is in no file, where the finding is shown.
    pub site: Span,
    /// The file of the site.
    pub source: Arc<Source>,
}

impl<'a> Context<'a> {
    pub(super) fn new(analysis: &'a Analysis, finding: &'a Finding, cancel: &'a Cancel) -> Option<Context<'a>> {
        let site = if finding.site.is_in_file() { finding.site } else { finding.span };
        Some(Context { analysis, finding, cancel, site, source: analysis.workspace().source(site.file).ok()? })
    }

    pub fn workspace(&self) -> &'a Workspace {
        self.analysis.workspace()
    }

    /// The blocks, the argument and the expressions around the site.
    pub fn around(&self) -> Surroundings<'_> {
        Surroundings::of(&self.source, self.site)
    }

    /// Whether `try()` or `can()` is around the site, or around the call that renders its template. The fallback is
    /// then what is live, and a repair replaces it.
    pub fn is_under_try(&self) -> bool {
        let is_guarded = |span: Span| {
            let is_guard = |expr: &&Expr| expr.as_call_of("try").or(expr.as_call_of("can")).is_some();
            let source = self.workspace().source(span.file).ok();
            source.is_some_and(|source| Surroundings::of(&source, span).expressions.iter().any(is_guard))
        };
        let is_template = self.source.kind() != Some(FileKind::Config);
        is_guarded(self.site) || is_template && self.finding.related.iter().any(|it| is_guarded(it.span))
    }

    /// The declaration that the finding came from. For a site in a template, it is the one that renders it.
    pub fn declaration(&self) -> Option<(Arc<Module>, Item)> {
        if let Some(origin) = &self.finding.origin {
            return Some((self.workspace().module(origin.module), origin.item));
        }
        let module = self.analysis.layout().modules_with(self.site.file).next()?;
        Some((module.clone(), module.item_at(self.site)?))
    }

    /// Every value that an expression has, in each scenario and then with no inputs.
    pub fn values(&self, expr: &Expr) -> Vec<Value> {
        self.analysis.probe(expr.span, self.cancel).read_all(|reached| Some(reached.value.clone()))
    }

    /// What `read` makes of the fault behind the finding, the first time that it makes anything of it.
    pub fn with_fault<T>(&self, read: impl Fn(&Fault, &Frame) -> Option<T>) -> Option<T> {
        self.analysis.with_fault(self.finding, self.cancel, read)
    }
}
