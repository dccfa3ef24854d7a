//! Terraform plans what the fixes make of the variations of the founding problems and of templates.

use crate::support::{Project, repository};
use crate::terraform::planned_instances;

#[test]
fn each_repaired_variation_plans() {
    let mut planned = 0;
    let folders =
        ["founding", "templates", "native"].map(|it| repository().join("server/analysis/tests/suite/fixes").join(it));
    for entry in folders.iter().flat_map(|folder| std::fs::read_dir(folder).unwrap()) {
        let path = entry.unwrap().path();
        let text = std::fs::read_to_string(&path).unwrap();
        let (before, rest) = text.split_once("\n=== ").unwrap();
        let (count, after) = rest.split_once('\n').unwrap();
        // The mirror lacks a provider that tfeach has no table for, and a manifest is planned only against a cluster.
        if matches!(count, "no provider" | "no cluster") {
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
