pub(super) mod carry_iterator;
pub(super) mod collect_instances;
pub(super) mod complete_dynamic;
pub(super) mod dynamic_to_argument;
pub(super) mod flatten_dynamic;
pub(super) mod read_from_entry;
pub(super) mod use_iterator;
