use crate::support::{FAULT, Project};

#[test]
fn scripts_offer_flags_rules_and_refactorings() {
    let project = Project::new(&[]);
    let refactoring = tfeach_rewrite::refactors::all()[0].name;
    for shell in ["bash", "zsh", "fish"] {
        let script = project.run(&["completions", shell]).stdout;
        for word in ["fail-on", "sarif", FAULT, refactoring] {
            assert!(script.contains(word), "no `{word}` for {shell}");
        }
    }
    assert!(project.run(&["completions", "powershell"]).stdout.contains("--fail-on"));
    project.run(&["completions", "dos"]).assert_refused("possible values");
}
