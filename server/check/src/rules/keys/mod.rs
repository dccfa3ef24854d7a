pub mod ambiguous_key;
pub mod colliding_keys;
pub mod duplicate_key;
