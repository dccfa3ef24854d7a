pub mod ephemeral_output;
pub mod failed_condition;
pub mod sensitive_output;
