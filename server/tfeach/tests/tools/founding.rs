//! Terraform plans what the fixes make of the variations of the founding problems and of templates.

use tfeach_fixtures::{Files, fixtures};

use crate::support::project_of;
use crate::terraform::planned_instances;

#[test]
fn each_repaired_variation_plans() {
    let (mut left_out, mut wrong) = (0, Vec::new());
    for fixture in ["founding", "templates"].into_iter().flat_map(fixtures) {
        let count = fixture.setting("instances").unwrap();
        // The mirror lacks a provider that tfeach has no table for, and a manifest is planned only against a cluster.
        if matches!(count, "no provider" | "no cluster") {
            left_out += 1;
            continue;
        }
        let project = project_of(&repaired(fixture.files.clone()));
        let planned = planned_instances(&project).as_array().unwrap().len().to_string();
        wrong.extend((planned != count).then(|| format!("{} plans {planned}", fixture.name)));
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert_eq!(left_out, 5);
}

/// Takes the first fix of each problem, as a user in an editor would. Some of those are never applied in bulk.
fn repaired(mut files: Files) -> Files {
    loop {
        let project = tfeach_fixtures::Project::of_files(&files);
        let first = |it| tfeach_rewrite::fixes(&project.analysis, &it, &Default::default()).into_iter().next();
        let Some(fix) = project.problems().into_iter().find_map(first) else { return files };
        for (name, text) in &mut files {
            let file = tfeach_eval::paths::id_of(&tfeach_fixtures::root().join(name));
            *text = tfeach_rewrite::edit::apply(text, fix.edits.iter().filter(|it| it.span.file == file)).unwrap();
        }
    }
}
