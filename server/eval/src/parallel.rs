//! Work that an idle core may share.

/// Both results. Outside the pool they are computed in turn, since work that is handed to it may wait behind a whole
/// check. The thread may take up other work meanwhile, so the caller must hold no lock.
pub fn side_by_side<A, B: Send + Default>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    if rayon::current_thread_index().is_none() {
        return (first(), second());
    }
    let mut later = B::default();
    let earlier = rayon::in_place_scope(|scope| {
        scope.spawn(|_| later = second());
        first()
    });
    (earlier, later)
}
