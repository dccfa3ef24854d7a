//! Equal renderings of a template become one value, which is then decoded only once. Instances, environments and
//! the runs after an edit mostly pass a template what an earlier one did.

use std::collections::VecDeque;
use std::hash::BuildHasher;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxBuildHasher;
use tfeach_values::Text;

const MOST_KEPT: usize = 32;
/// The latest rendering is kept whatever its size.
const MOST_BYTES_KEPT: usize = 256 << 10;

/// The renderings of one template with the hashes of their strings, latest first.
#[derive(Default)]
pub(crate) struct Renderings(Mutex<VecDeque<(u64, Arc<Text>)>>);

impl Renderings {
    /// An earlier rendering that equals `text`, or else `text` itself.
    pub fn shared(&self, text: &Arc<Text>) -> Arc<Text> {
        let hash = FxBuildHasher.hash_one(&text.string);
        let mut kept = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let is_same = |it: &(u64, Arc<Text>)| it.0 == hash && it.1.string == text.string && it.1.pieces == text.pieces;
        if let Some(same) = kept.iter().position(is_same).and_then(|position| kept.remove(position)) {
            kept.push_front(same);
            return kept[0].1.clone();
        }
        let mut bytes = text.string.len();
        let fits = |(_, older): &&(u64, Arc<Text>)| {
            bytes += older.string.len();
            bytes <= MOST_BYTES_KEPT
        };
        let room = kept.iter().take(MOST_KEPT - 1).take_while(fits).count();
        kept.truncate(room);
        kept.push_front((hash, text.clone()));
        text.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn text(string: impl Into<String>) -> Arc<Text> {
        Arc::new(Text::new(string.into().into(), Vec::new()))
    }

    #[test]
    fn a_rendering_is_shared_until_too_many_or_too_much_has_come_after_it() {
        let is_shared_after = |others: Vec<Arc<Text>>| {
            let (renderings, first) = (Renderings::default(), text("first"));
            [first.clone()].iter().chain(&others).for_each(|it| drop(renderings.shared(it)));
            Arc::ptr_eq(&first, &renderings.shared(&text("first")))
        };
        let many = |count: usize| (0..count).map(|it| text(it.to_string())).collect();
        assert!(is_shared_after(many(MOST_KEPT - 1)));
        assert!(!is_shared_after(many(MOST_KEPT)));
        assert!(!is_shared_after(vec![text("x".repeat(MOST_BYTES_KEPT))]));
    }
}
