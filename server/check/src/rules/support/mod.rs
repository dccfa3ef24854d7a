//! What several rules share.

pub(crate) mod addresses;
pub(crate) mod comparison;
pub(crate) mod data;
pub(crate) mod language;
pub(crate) mod map_as_object;
pub(crate) mod missing_file;
pub(crate) mod nested;
pub(crate) mod reads;
pub(crate) mod rendered;
pub(crate) mod repeats;
pub mod template_text;
pub(crate) mod trail;
