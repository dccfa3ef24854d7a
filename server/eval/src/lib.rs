pub mod providers;
pub mod version;
