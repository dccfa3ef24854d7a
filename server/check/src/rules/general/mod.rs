pub mod evaluation_failure;
pub mod invalid_setting;
pub mod limit;
pub mod syntax_error;
