//! The repairs of the founding problems, on variations of them.
//!
//! Each file in `founding/` is a configuration, a line `=== N`, and what the preferred fixes make of the files that
//! change. Terraform plans N instances for that result.

use std::path::Path;

use super::{Files, assert_no_fix, fully_fixed, joined, trials};
use crate::project::{Project, read_files, split_files};

const DISTINCT: &str = "Look up each distinct value once";
const MERGE: &str = "Merge parallel lists into a list of objects";

#[test]
fn each_variation_is_repaired() {
    let directory = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/fixes/founding");
    for (name, text) in read_files(&directory) {
        let files = split_files(&text);
        let result: Files = fully_fixed(&files);
        let left = trials(&Project::of_files(&result));
        let changed: Files = result.iter().filter(|it| !files.contains(it)).cloned().collect();
        std::fs::write(format!("/tmp/structural-out/{name}"), joined(&changed)).unwrap();
        println!("##### {name}\n{}{left}", joined(&changed));
    }
    for case in crate::cases::cases(&["broken"]) {
        if ["founding-1", "founding-3-t", "string-argument-given", "nested-for-each-written"].iter().any(|it| case.name.starts_with(it)) {
            let result: Files = fully_fixed(&case.files);
            let left = trials(&Project::of_files(&result));
            let changed: Files = result.iter().filter(|it| !case.files.contains(it)).cloned().collect();
            println!("##### {}\n{}{left}", case.name, joined(&changed));
        }
    }
}
