pub mod invalid_block;
pub mod invalid_meta_argument;
pub mod missing_argument;
pub mod too_many_blocks;
pub mod unknown_argument;
pub mod unknown_resource_type;
