//! What a fix has at hand when it proposes.

use std::cell::OnceCell;

use crate::prelude::*;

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
    pub(crate) fn new(analysis: &'a Analysis, finding: &'a Finding, cancel: &'a Cancel) -> Option<Context<'a>> {
        let site = if finding.site.is_in_file() { finding.site } else { finding.span };
        Some(Context { analysis, finding, cancel, site, source: analysis.workspace().source(site.file).ok()? })
    }

    pub fn workspace(&self) -> &'a Workspace {
        self.analysis.workspace()
    }

    /// The blocks, the argument and the expressions around the site.
    pub fn around(&self) -> Surroundings<'_> {
        self.source.around(self.site)
    }

    /// Whether `try()` or `can()` is around the site, or around the call that renders its template. The fallback is
    /// then what is live, and a repair replaces it.
    pub fn is_under_try(&self) -> bool {
        let is_guarded =
            |span: Span| self.workspace().source(span.file).is_ok_and(|it| it.around(span).is_in_call(&["try", "can"]));
        let is_template = self.source.kind() != Some(FileKind::Config);
        is_guarded(self.site) || is_template && self.finding.related.iter().any(|it| is_guarded(it.span))
    }

    /// The declaration that the finding came from. For a site in a template, it is the one that renders it.
    pub fn declaration(&self) -> Option<(Arc<Module>, Item)> {
        if let Some(origin) = &self.finding.origin {
            return Some((self.workspace().module(origin.module), origin.item));
        }
        let module = self.analysis.layout().module_with(self.site.file)?;
        Some((module.clone(), module.item_at(self.site)?))
    }

    /// Every value that an expression has, in each scenario and then with no inputs.
    pub fn values(&self, expr: &Expr) -> Vec<Value> {
        self.analysis.probe(expr.span, self.cancel).only_at_focus().read_all(|reached| Some(reached.value.clone()))
    }

    /// What `read` makes of the place where the finding's fault is met, the first time that it makes anything of it.
    pub fn at_fault<T>(&self, read: impl Fn(&Frame) -> Option<T>) -> Option<T> {
        let result = OnceCell::new();
        self.analysis.replay(self.finding, self.cancel, &|event, frame| {
            if matches!(event, Event::Fault(fault) if fault.span() == self.finding.site)
                && result.get().is_none()
                && let Some(made) = read(frame)
            {
                let _ = result.set(made);
            }
        });
        result.into_inner()
    }
}
