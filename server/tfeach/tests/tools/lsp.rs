//! Terraform plans what the actions write.

use crate::support::{COMPOSITE_KEY, WRAP_IN_OBJECT};
use crate::terraform::planned_instances;

#[test]
fn composite_keys_plan() {
    assert_eq!(planned_instances(&COMPOSITE_KEY.repaired_over_lsp()), COMPOSITE_KEY.expected_instances());
}

#[test]
fn the_wrapped_type_plans() {
    assert_eq!(planned_instances(&WRAP_IN_OBJECT.repaired_over_lsp()), WRAP_IN_OBJECT.expected_instances());
}
