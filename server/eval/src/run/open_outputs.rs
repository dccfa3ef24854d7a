//! What a module's outputs are whatever its inputs, which is all that a caller's open pass sees of it.

use std::sync::Arc;

use tfeach_syntax::{FileId, Span};
use tfeach_values::{Cause, Reason, Value, shape};

use super::{Event, Frame, Pass, Run, limits};
use crate::{Cancel, Dependencies, Module, Workspace};

pub fn open_outputs(workspace: &Workspace, module: &Arc<Module>, cancel: &Cancel) -> Option<Value> {
    Some(outputs_for(workspace, module, Vec::new(), cancel)?.0.clone())
}

/// `waiting` are the modules whose open runs wait for this one.
pub(super) fn outputs_for(
    workspace: &Workspace,
    module: &Arc<Module>,
    waiting: Vec<FileId>,
    cancel: &Cancel,
) -> Option<Arc<(Value, Dependencies)>> {
    if waiting.contains(&module.directory) || waiting.len() > limits::MODULE_DEPTH {
        return None;
    }
    let key = (module.directory, module.pins.clone());
    workspace.open_outputs.get(&key).or_else(|| {
        let observer = |_: &Event, _: &Frame| {};
        let run = Run { waiting, ..Run::new(workspace, Pass::Open(module.clone()), &observer, cancel) };
        let outputs = without_pending(run.outputs(&run.root));
        let keep = || workspace.open_outputs.keep(key, Arc::new((outputs, run.finish())));
        (!cancel.is_cancelled()).then(keep)
    })
}

/// The instance may not exist, and a caller's `import` may fill in its attributes.
fn without_pending(outputs: Value) -> Value {
    let Some(fields) = outputs.as_fields() else { return outputs };
    let cause = Cause::new(Reason::Provider, "", Span::NONE);
    let settled = |output: &Value| if output.has_pending() { shape::blurred(output, &cause) } else { output.clone() };
    Value::object(fields.iter().map(|(name, output)| (name.clone(), settled(output))).collect())
}
