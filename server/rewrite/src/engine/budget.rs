//! How far one action may go in taking in other fixes as steps of its own.

use std::cell::Cell;
use std::rc::Rc;

const DEEPEST: usize = 3;
/// Each step may have many candidates, and each of those steps of its own, so the depth alone would not bound them.
const MOST_TRIES: usize = 300;

/// Where a fix stands among those that wait for it.
#[derive(Clone, Default)]
pub(crate) struct Budget {
    waiting: usize,
    /// The candidates tried as steps so far, for the one finding at the top.
    tries: Rc<Cell<usize>>,
}

impl Budget {
    /// That of a step of this fix, if it may have any.
    pub fn below(&self) -> Option<Budget> {
        (self.waiting < DEEPEST).then(|| Budget { waiting: self.waiting + 1, tries: self.tries.clone() })
    }

    pub fn is_of_step(&self) -> bool {
        self.waiting > 0
    }

    /// Counts a candidate, and says whether it may be tried. The finding's own always may.
    pub fn admits(&self) -> bool {
        self.tries.update(|tries| tries + usize::from(self.waiting > 0));
        self.waiting == 0 || self.tries.get() <= MOST_TRIES
    }
}
