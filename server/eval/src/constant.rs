//! Expressions that may use no names and no functions: values files and defaults.

use std::cell::Cell;
use std::path::Path;
use std::sync::{Arc, LazyLock};

use tfeach_syntax::{Expr, ExprKind, FileId, Span};
use tfeach_values::Value;

use crate::{Cancel, EmptyHost, Event, Fault, Frame, Pass, Run, Workspace};

/// No run pays for constants, and a file may hold any number of them, so each gets steps by its length.
const STEPS_PER_BYTE: u64 = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ConstantError {
    pub span: Span,
    pub kind: ConstantErrorKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConstantErrorKind {
    Reference,
    Call,
    Fails,
}

pub fn constant(expr: &Expr) -> Result<Value, ConstantError> {
    static NOWHERE: LazyLock<Workspace> = LazyLock::new(|| Workspace::new(Arc::new(EmptyHost), Path::new("")));
    thread_local!(static NO_MODULE: Arc<crate::Module> = NOWHERE.module(FileId::NONE));

    let error = Cell::new(None);
    let note = |span, kind| error.set(error.get().or(Some(ConstantError { span, kind })));
    expr.walk_scoped(&tfeach_syntax::Bound::NONE, &mut |inner, bound| {
        if inner.as_call().is_some() {
            note(inner.span, ConstantErrorKind::Call);
        } else if inner.root().as_name().is_some_and(|name| bound.find(name).is_none()) {
            note(inner.span, ConstantErrorKind::Reference);
        }
        error.get().is_none() && !matches!(inner.kind, ExprKind::Invalid(_))
    });
    if let Some(error) = error.get() {
        return Err(error);
    }
    let observer = |event: &Event, _: &Frame| {
        // What is past a limit is unseen, and whoever uses the value says so.
        if let Event::Fault(fault) = event
            && !matches!(fault, Fault::Limit { .. })
        {
            note(fault.span(), ConstantErrorKind::Fails);
        }
    };
    let cancel = Cancel::default();
    let run = Run::new(&NOWHERE, Pass::Open(NO_MODULE.with(Arc::clone)), &observer, &cancel);
    let value = run.evaluate_within(expr, STEPS_PER_BYTE * (expr.span.range().len() as u64 + 1));
    error.get().map_or(Ok(value), Err)
}
