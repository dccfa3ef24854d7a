//! What several fixes share. A fix uses these, and never another fix.

pub(crate) mod code;
pub mod conditions;
pub(crate) mod decoding;
pub(crate) mod iteration;
pub(crate) mod key_code;
pub(crate) mod list_order;
pub(crate) mod nested_loop;
pub(crate) mod site;
pub(crate) mod values;
