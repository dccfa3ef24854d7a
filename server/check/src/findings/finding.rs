use super::absence::Absence;
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    Hint,
    Warning,
    Error,
}

#[derive(Clone)]
pub struct Finding {
    pub rule: &'static Rule,
    pub severity: Severity,
    /// The first line makes sense alone. Further lines explain, and say what to do.
    pub message: Message,
    pub span: Span,
    pub related: Vec<Related>,
    pub cause: Cause,
    /// The code that fails, which need not be where the finding is shown. Failures at one site are one finding.
    pub site: Span,
    /// Whether Terraform fails here, as opposed to doing something unintended.
    pub is_failure: bool,
    /// An expression gives no value here, as opposed to a fault in the text or in code that evaluates.
    pub is_of_fault: bool,
    /// It is there whatever the module is given.
    pub needs_no_inputs: bool,
    /// It depends on a value from `TF_VAR_` or `--var`.
    pub reads_given: bool,
    /// It is read from the text for want of this block's keys, and goes if any scenario knows them.
    pub(crate) unless_expanded: Option<Span>,
    /// It holds only if this is not merely out of sight.
    pub(crate) absence: Option<Absence>,
    /// The secret text that it is about, which nothing may quote.
    pub secrets: Vec<Span>,
    /// A rule that reads the whole module at once found it.
    pub(crate) is_of_whole_module: bool,
    /// Where it was found, if that was while evaluating or reading a declaration.
    pub origin: Option<Origin>,
}

#[derive(Clone)]
pub struct Origin {
    pub pass: Pass,
    pub module: FileId,
    pub item: Item,
    /// Names the item in later snapshots, where its position may differ.
    pub address: Str,
}

impl Origin {
    pub fn new(pass: Pass, module: &Module, item: Item) -> Origin {
        Origin { pass, module: module.directory, item, address: module.address(item) }
    }

    /// The same declaration in a later snapshot.
    pub fn item_in(&self, workspace: &Workspace) -> Option<Item> {
        let module = workspace.module(self.module);
        let is_same = |item: &Item| module.address(*item) == self.address;
        Some(self.item).filter(|item| module.has(*item) && is_same(item)).or_else(|| module.items().find(is_same))
    }
}

#[derive(Clone, PartialEq)]
pub struct Related {
    pub message: Message,
    pub span: Span,
}

impl Finding {
    fn new(rule: &'static Rule, severity: Severity, span: Span, message: Message) -> Finding {
        let is_failure = severity == Severity::Error;
        Finding {
            rule,
            severity,
            message,
            span,
            related: Vec::new(),
            secrets: Vec::new(),
            site: span,
            is_failure,
            is_of_fault: false,
            needs_no_inputs: false,
            reads_given: false,
            unless_expanded: None,
            absence: None,
            is_of_whole_module: false,
            origin: None,
            cause: Cause::Code,
        }
    }

    /// Whether it points into one of these files, or quotes a value that was written there.
    pub(crate) fn draws_on(&self, files: &[FileId]) -> bool {
        let mut places =
            self.related.iter().map(|it| it.span).chain([self.span, self.site]).chain(self.unless_expanded);
        let mut messages = self.related.iter().map(|it| &it.message).chain([&self.message]);
        places.any(|it| files.contains(&it.file)) || messages.any(|it| it.quotes_any_of(files))
    }

    /// Terraform fails here. For a fault, this becomes a warning unless a strict run meets the fault too.
    pub fn error(rule: &'static Rule, span: Span, message: impl Into<Message>) -> Finding {
        Finding::new(rule, Severity::Error, span, message.into())
    }

    pub fn warning(rule: &'static Rule, span: Span, message: impl Into<Message>) -> Finding {
        Finding::new(rule, Severity::Warning, span, message.into())
    }

    /// It works, and could be sturdier.
    pub fn hint(rule: &'static Rule, span: Span, message: impl Into<Message>) -> Finding {
        Finding::new(rule, Severity::Hint, span, message.into())
    }

    pub(crate) fn into_warning(self) -> Finding {
        Finding { severity: self.severity.min(Severity::Warning), ..self }
    }

    /// For what may be meant: it is a hint, unless evaluation alone shows the fault.
    pub(crate) fn hint_unless(self, is_shown: bool) -> Finding {
        if is_shown { self } else { Finding { severity: Severity::Hint, ..self } }
    }

    /// Adds a line to the message.
    pub(crate) fn help(self, line: impl Into<Message>) -> Finding {
        Finding { message: self.message.text("\n").then(&line.into()), ..self }
    }

    /// Adds a related place, unless it is in no file or is shown already.
    pub fn related(mut self, span: Span, message: impl Into<Message>) -> Finding {
        if span.is_in_file() && span != self.span && self.related.iter().all(|related| related.span != span) {
            self.related.push(Related { message: message.into(), span });
        }
        self
    }

    /// Makes this the one finding for a failure at `site`, which a fault there would otherwise repeat.
    pub fn failing_at(self, site: Span) -> Finding {
        Finding { site, is_failure: true, ..self }
    }

    pub(crate) fn unless_expanded(self, header: Span) -> Finding {
        Finding { unless_expanded: Some(header), ..self }
    }

    /// For a finding about something that the module does not declare.
    pub(crate) fn unless_added_to(self, module: &Module) -> Finding {
        self.if_absent(Absence::Declaration(module.directory))
    }

    /// For a finding about a path that the module names, and at which there is nothing.
    pub(crate) fn unless_made(self, path: FileId, module: &Module) -> Finding {
        self.if_absent(Absence::Path { path, reader: module.directory })
    }

    /// For a finding that holds only if this is not merely out of sight.
    pub(crate) fn if_absent(self, absence: Absence) -> Finding {
        Finding { absence: Some(absence), ..self }
    }

    /// Adds the name that was likely meant, which is to replace what the finding is shown at.
    pub(crate) fn suggesting(self, meant: Option<impl AsRef<str>>) -> Finding {
        let Some(meant) = meant.as_ref().map(AsRef::as_ref) else { return self };
        self.help(message!("Did you mean `{meant}`?")).caused_by(Cause::Misspelt(meant.into()))
    }

    pub(crate) fn caused_by(self, cause: Cause) -> Finding {
        Finding { cause, ..self }
    }

    /// Moves what lies in text that Terragrunt generates to the block that generates it.
    pub(crate) fn leave_generated_text(&mut self, workspace: &Workspace) {
        self.related.iter_mut().for_each(|it| it.span = workspace.as_written(it.span));
        let block = workspace.as_written(self.span);
        if block != self.span {
            self.message = message!("in the file that this block generates, {}", self.message);
            self.related.retain(|it| it.span != block);
            (self.span, self.site, self.cause) = (block, block, Cause::Code);
        }
    }

    /// The first line of the message.
    pub fn title(&self) -> String {
        self.message.to_string().lines().next().unwrap_or_default().into()
    }
}

impl PartialEq for Finding {
    fn eq(&self, other: &Finding) -> bool {
        (self.rule.name, self.severity, self.span) == (other.rule.name, other.severity, other.span)
            && (&self.message, &self.related) == (&other.message, &other.related)
    }
}

impl std::fmt::Debug for Finding {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{:?}[{}] at {:?}: {}", self.severity, self.rule.name, self.span, self.message)
    }
}
