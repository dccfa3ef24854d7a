pub mod argument_type;
pub mod collection_for_single_value;
pub mod merge_of_list;
pub mod missing_attribute;
pub mod null_value;
pub mod single_object_for_map;
pub mod variable_type;
pub mod wrong_collection;
