//! The mistakes of `tests/reports`, with the providers, pins and modules that their authors had.

use crate::support::{Project, cases_in, repository};

#[test]
fn each_mistake_is_reported_and_no_repair() {
    let mut checked = 0;
    for case in cases_in("tests/reports") {
        for variant in ["as-reported", "broken", "silent", "repaired", "fixed"] {
            let folder = format!("{case}/{variant}");
            if repository().join(&folder).is_dir() {
                let findings = Project::copy_of(&folder).findings(&[]);
                assert_eq!(findings.is_empty(), matches!(variant, "repaired" | "fixed"), "{folder}: {findings:#?}");
                checked += 1;
            }
        }
    }
    assert_eq!(checked, 47);
}
