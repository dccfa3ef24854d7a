pub(super) mod correct_path;
pub(super) mod decode_documents;
pub(super) mod drop_last_comma;
pub(super) mod merge_key_first;
pub(super) mod trim_byte_order_mark;
