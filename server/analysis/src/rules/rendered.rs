//! What the rules about rendered text share.

use std::sync::Arc;

use tfeach_syntax::Call;
use tfeach_values::{Shape, Text, Value};

/// The text that a `yamldecode` call is given, or a sample of it where it is not wholly known.
pub(super) fn yaml_text<'a>(call: &Call, args: &'a [Value]) -> Option<&'a Arc<Text>> {
    let argument = args.first().filter(|_| call.name.name == "yamldecode")?;
    match argument.as_unknown().map(|unknown| &unknown.shape) {
        Some(Shape::Sample(sample)) => Some(sample),
        _ => argument.as_text(),
    }
}

pub(super) fn as_value(text: &Arc<Text>) -> Value {
    tfeach_values::Data::Text(text.clone()).into()
}
