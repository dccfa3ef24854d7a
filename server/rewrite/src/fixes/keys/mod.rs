pub(super) mod add_switch_variable;
pub(super) mod choose_key;
pub(super) mod enclose_key;
pub(super) mod keep_length_known;
pub(super) mod key_by_source;
pub(super) mod move_depends_on;
pub(super) mod refactor;
pub(super) mod separate_keys;
