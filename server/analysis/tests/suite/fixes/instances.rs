//! Fixes for instance keys and iterators.

use super::{fully_fixed, joined};
use crate::cases::cases;

#[test]
fn the_founding_cases_become_their_recorded_repairs() {
    let (broken, fixed) = (cases(&["broken"]), cases(&["fixed"]));
    for name in ["founding-2-outer-type-is-an-object", "founding-5-count-times-for-each", "founding-5-two-for-clauses"]
    {
        let files = |cases: &[crate::cases::Case]| {
            let mut files = cases.iter().find(|case| case.name.starts_with(name)).unwrap().files.clone();
            files.retain(|(name, _)| name != "verdict.json");
            files
        };
        let result = fully_fixed(&files(&broken));
        assert!(result == files(&fixed), "{name} becomes:\n{}", joined(&result));
    }
}
