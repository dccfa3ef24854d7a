pub mod invalid_reference;
pub mod missing_module;
pub mod module_argument;
pub mod undeclared_provider;
pub mod undeclared_reference;
pub mod unknown_function;
