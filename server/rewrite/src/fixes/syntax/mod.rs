pub(super) mod enclose_lines;
pub(super) mod index_lists;
pub(super) mod nest_for_clauses;
pub(super) mod parallel_lists;
