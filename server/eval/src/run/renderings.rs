//! Equal renderings of a template become one value, which is then decoded only once.

use std::sync::{Arc, Mutex, PoisonError};

use tfeach_values::Text;

#[derive(Default)]
pub(crate) struct LastRendering(Mutex<Option<Arc<Text>>>);

impl LastRendering {
    /// The last rendering if `text` equals it. Otherwise the one that `other` gives takes its place.
    pub fn or_else(&self, text: &Text, other: impl FnOnce() -> Arc<Text>) -> Arc<Text> {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let same = last.take().filter(|last| last.string == text.string && last.pieces == text.pieces);
        last.insert(same.unwrap_or_else(other)).clone()
    }
}
