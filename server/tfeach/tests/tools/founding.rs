//! Terraform plans what the fixes make of the variations of the founding problems and of templates.

use tfeach_fixtures::fixtures;

use crate::support::project_of;
use crate::terraform::planned_instances;

#[test]
fn each_repaired_variation_plans() {
    let mut left_out = 0;
    for fixture in ["founding", "templates"].into_iter().flat_map(fixtures) {
        let count = fixture.setting("instances").unwrap();
        // The mirror lacks a provider that tfeach has no table for, and a manifest is planned only against a cluster.
        if matches!(count, "no provider" | "no cluster") {
            left_out += 1;
            continue;
        }
        let project = project_of(&fixture.files);
        project.run(&["check", "--fix", "--unsafe-fixes"]);
        assert_eq!(planned_instances(&project).as_array().unwrap().len().to_string(), count, "{}", fixture.name);
    }
    assert_eq!(left_out, 5);
}
