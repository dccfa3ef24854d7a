use tfeach_eval::{Fault, Frame, MAX_FILE_BYTES, Module, ReadError, Source, Workspace};
use tfeach_syntax::{Span, SyntaxError, SyntaxErrorKind};

use crate::Finding;

rule! {
    /// Something is too large for tfeach, or cannot be read, so it was not checked.
    ///
    /// The value is unseen from there on, and everything else is still checked. The limits are far above what real
    /// projects use, so meeting one usually points to a mistake.
    ///
    /// ```hcl fails
    /// resource "terraform_data" "worker" {
    ///   count = 2000000000
    /// }
    /// ```
    ///
    /// ```hcl works
    /// resource "terraform_data" "worker" {
    ///   count = 2000
    /// }
    /// ```
    "limit",
    Fault(of_evaluation),
    Syntax(of_parsing),
    Module(of_reading),
}

fn of_evaluation(fault: &Fault, _: &Frame) -> Option<Finding> {
    let Fault::Limit { span, what } = fault else { return None };
    Some(Finding::warning(&RULE, *span, format!("this is past a limit and was not checked: tfeach stops at {what}")))
}

fn of_parsing(error: &SyntaxError, _: &Source) -> Option<Finding> {
    (error.kind == SyntaxErrorKind::Limit).then(|| Finding::warning(&RULE, error.span, &error.message))
}

fn of_reading(_: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    for (file, error) in &module.unreadable {
        let why = match error {
            ReadError::NotUtf8 => "it is not UTF-8 text; Terraform reads no other encoding, so save it as UTF-8".into(),
            ReadError::TooLarge => format!("it is past the limit of {} MiB", MAX_FILE_BYTES >> 20),
            // A link that dangles or leaves the workspace is missing, and what is missing is merely unseen.
            ReadError::Missing | ReadError::Directory | ReadError::Refused => continue,
        };
        findings.push(Finding::warning(&RULE, Span::new(*file, 0, 0), format!("this file was not checked: {why}")));
    }
}
