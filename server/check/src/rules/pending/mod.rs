pub mod pending_count;
pub mod pending_for_each;
