use tfeach_eval::MAX_FILE_BYTES;

use crate::prelude::*;

rule! {
    /// Something is too large for tfeach, or cannot be read, so it was not checked.
    ///
    /// The value is unseen from there on, and everything else is still checked. The limits are far above what real
    /// projects use, so meeting one usually points to a mistake.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "worker" {
    /// -  count = 2000000000
    /// +  count = 2000
    ///  }
    /// ```
    "limit",
    Fault(of_evaluation),
    Syntax(of_parsing),
    Module(of_reading),
    Module(of_calls),
}

fn of_evaluation(fault: &Fault, _: &Frame) -> Option<Finding> {
    let Fault::Limit { span, what } = fault else { return None };
    Some(past(*span, what))
}

fn past(span: Span, what: &str) -> Finding {
    Finding::warning(&RULE, span, message!("this is past a limit and was not checked: tfeach stops at {what}"))
}

fn of_parsing(error: &SyntaxError, _: &Source) -> Option<Finding> {
    (error.kind == SyntaxErrorKind::Limit).then(|| Finding::warning(&RULE, error.span, &error.message))
}

pub(crate) fn of_values_file(workspace: &Workspace, file: FileId) -> Option<Finding> {
    if workspace.source(file).err()? != ReadError::NotUtf8 {
        return None;
    }
    let message = "Terraform rejects this values file, since it is not UTF-8 text";
    Some(Finding::error(&crate::rules::syntax_error::RULE, Span::new(file, 0, 0), message).help("Save it as UTF-8."))
}

fn of_reading(_: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    for (file, error) in &module.unreadable {
        let why = match error {
            ReadError::NotUtf8 => "it is not UTF-8 text; Terraform reads no other encoding, so save it as UTF-8".into(),
            ReadError::TooLarge => message!("it is past the limit of {} MiB", MAX_FILE_BYTES >> 20),
            ReadError::Internal => "tfeach had an internal error in its module; please report it".into(),
            // A link that dangles or leaves the workspace is missing, and what is missing is merely unseen.
            ReadError::Missing | ReadError::Directory | ReadError::Refused | ReadError::Encrypted => continue,
        };
        findings.push(Finding::warning(&RULE, Span::new(*file, 0, 0), message!("this file was not checked: {why}")));
    }
}

/// Terraform would load modules that call one another for ever. The first of them by path speaks for all.
fn of_calls(workspace: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    let leads_here = |from: &mut dyn Iterator<Item = FileId>| {
        workspace.modules_from(from).iter().any(|below| below.directory == module.directory)
    };
    let callees = || module.calls.values().filter_map(|call| call.directory);
    if !leads_here(&mut callees()) {
        return;
    }
    let below = workspace.modules_from(callees());
    if below.iter().any(|other| other.path < module.path && leads_here(&mut [other.directory].into_iter())) {
        return;
    }
    let call = module.calls.values().find(|call| leads_here(&mut call.directory.into_iter()));
    findings.extend(call.map(|call| past(call.block.header(), "a module that calls itself")));
}

/// Stands for all the findings of a piece of work that panicked.
pub(crate) fn internal_error(file: FileId) -> Finding {
    let message = "tfeach had an internal error here, so some of this was not checked; please report it";
    Finding::warning(&RULE, Span::new(file, 0, 0), message)
}

/// Showing a finding takes time for each character of its line, so a huge line must not have a huge number of them.
/// The findings are in order of place.
pub(crate) fn thin_out_lines(workspace: &Workspace, findings: &mut Vec<Finding>) {
    const ON_ONE_LINE: usize = 100;
    if findings.len() <= ON_ONE_LINE {
        return;
    }
    let (mut last_line, mut count) = (None, 0);
    findings.retain_mut(|finding| {
        let Span { file, start, .. } = finding.span;
        let line = workspace.source(file).ok().map(|source| (file, source.lines().line(start as usize)));
        count = if std::mem::replace(&mut last_line, line) == line { count + 1 } else { 0 };
        if count == ON_ONE_LINE {
            *finding = past(finding.span, &format!("{ON_ONE_LINE} findings on one line"));
        }
        count <= ON_ONE_LINE
    });
}
