pub mod evaluation_failure;
pub mod invalid_setting;
pub mod invalid_unit;
pub mod limit;
pub mod missing_input;
pub mod syntax_error;
