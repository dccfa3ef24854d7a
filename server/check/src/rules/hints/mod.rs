pub mod count_over_named_list;
pub mod key_built_from_values;
pub mod needless_conversion;
