pub(super) mod compare_alike;
pub(super) mod default_for_null;
pub(super) mod pad_numbers;
pub(super) mod remove_conversion;
