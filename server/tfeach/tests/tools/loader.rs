//! The verdicts in `tests/loader.txt` are Terraform's.

use tfeach_fixtures::{joined, loader_cases};

use crate::support::project_of;
use crate::terraform::attempt;

#[test]
fn terraform_plans_just_the_modules_that_are_said_to() {
    let providers =
        format!("-plugin-dir={}", std::env::var("TF_MIRROR").expect("TF_MIRROR names the offline providers"));
    let mut wrong = String::new();
    for (verdict, files) in loader_cases() {
        let project = project_of(&files);
        let init = attempt(&project, &["init", "-no-color", &providers]);
        let last = if init.status == 0 { attempt(&project, &["plan", "-no-color", "-input=false"]) } else { init };
        if (last.status == 0) != (verdict == "plans" || verdict.starts_with("misleads")) {
            wrong += &format!("=== {verdict}\n{}{}\n", joined(&files), last.stderr);
        }
    }
    assert!(wrong.is_empty(), "{wrong}");
}
