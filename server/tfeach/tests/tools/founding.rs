//! Terraform plans what the fixes make of the variations of the founding problems.

use crate::support::{Project, repository};
use crate::terraform::planned_instances;

#[test]
fn each_repaired_variation_plans() {
    let mut planned = 0;
    for entry in std::fs::read_dir(repository().join("server/analysis/tests/suite/fixes/founding")).unwrap() {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let (before, rest) = text.split_once("\n=== ").unwrap();
        let (count, after) = rest.split_once('\n').unwrap();
        // This variation is about a provider that tfeach has no table for, so the mirror lacks it too.
        if count == "no provider" {
            continue;
        }
        let project = Project::new(&[]);
        for file in format!("main.tf\n{before}\n{after}").split("\n--- ") {
            let (name, text) = file.split_once('\n').unwrap();
            project.write(name, format!("{text}\n"));
        }
        let instances = planned_instances(&project);
        assert_eq!(instances.as_array().unwrap().len().to_string(), count, "{}", path.display());
        planned += 1;
    }
    assert!(planned > 0);
}
