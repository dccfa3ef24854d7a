//! The properties of the readers, which `cargo test` checks on a few inputs. The seeds decide which reader is reached.

#![no_main]

#[path = "../../server/tfeach/tests/binary/robustness/readers/properties.rs"]
mod properties;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    properties::check(input);
});
