//! What an unseen collection's stand-in says of a conversion that its type alone lets pass.

use super::{Mismatch, Step, assign};
use crate::{Shape, Type, Value};

/// Why the elements would not fit, if there were any.
pub fn mismatch_of_elements(value: &Value, to: &Type) -> Option<Box<Mismatch>> {
    let unknown = value.as_unknown().filter(|unknown| !unknown.is_pending())?;
    let (Shape::Elements { element, .. }, Some(wanted)) = (&unknown.shape, to.element()) else { return None };
    let element = element.clone().part_of(value);
    let mut mismatch = assign(&element, wanted).err().or_else(|| mismatch_of_elements(&element, wanted))?;
    mismatch.path.insert(0, Step::Element);
    Some(mismatch)
}
