//! Helpers that drive the real binary, shared by both test binaries.

mod client;
mod editing;
mod project;
mod refactoring;

use std::time::Duration;

pub use client::{Client, rules};
pub use project::{Output, Project, cases_in, repository};
pub use refactoring::{project_of, refactor};

/// Only a hang takes this long. Nothing waits for it in a test that passes.
pub const DEADLINE: Duration = Duration::from_secs(60);

pub const CLEAN: &str = "locals {\n  zone = 1\n}\n";
/// Has one finding, of the rule [`FAULT`], at `each.key` on its second line.
pub const FAULTY: &str = "locals {\n  zone = each.key\n}\n";
pub const FAULT: &str = "iterator-out-of-scope";

/// A module that works only while its input `sizes` has the key `web`.
pub const NEEDS_WEB: &str = "variable \"sizes\" {\n  type = map(number)\n}\n\
                             resource \"terraform_data\" \"web\" {\n  input = var.sizes[\"web\"]\n}\n";

/// A founding case, the action that repairs it, and the file that the action is asked for in.
pub struct Headline {
    pub case: &'static str,
    pub title: &'static str,
    pub file: &'static str,
    /// How many times it has to be applied.
    pub faults: usize,
}

pub const COMPOSITE_KEY: Headline = Headline {
    case: "founding-5-count-times-for-each",
    title: "Convert to composite-key for_each, and move the existing instances",
    file: "modules/fleet/main.tf",
    faults: 2,
};

pub const WRAP_IN_OBJECT: Headline = Headline {
    case: "founding-2-outer-type-is-an-object",
    title: "Wrap outer type in object()",
    file: "main.tf",
    faults: 1,
};

pub const ALIGN_DIRECTIVES: Headline = Headline {
    case: "founding-3-indented-directive-breaks-yaml",
    title: "Make the directives keep the YAML's lines and indentation",
    file: "templates/gateway.yaml.tpl",
    faults: 1,
};

impl Headline {
    pub fn broken(&self) -> Project {
        Project::copy_of(&format!("tests/cases/{}/broken", self.case))
    }

    /// The instances that Terraform plans for the case's own repair.
    pub fn expected_instances(&self) -> serde_json::Value {
        let verdict = std::fs::read(repository().join(format!("tests/cases/{}/fixed/verdict.json", self.case)));
        serde_json::from_slice::<serde_json::Value>(&verdict.unwrap()).unwrap()["instances"].take()
    }

    /// Applies the action to each fault as an editor would, and saves the result.
    pub fn repaired_over_lsp(&self) -> Project {
        let project = self.broken();
        let mut client = Client::start(&project);
        client.open(self.file);
        for left in (1..=self.faults).rev() {
            let shown = client.wait_for_diagnostics(self.file, |shown| shown.len() == left);
            let actions = client.code_actions(self.file, &shown[0]["range"], serde_json::json!({ "diagnostics": [] }));
            let action = actions.iter().find(|action| action["title"].as_str().unwrap().starts_with(self.title));
            client.apply(&action.unwrap_or_else(|| panic!("no `{}` in {actions:#?}", self.title))["edit"]);
        }
        client.expect(self.file, &[]);
        client.save_all();
        drop(client);
        project
    }
}

/// A case of `tests/changes`: a repository whose commit has `before`, and whose files are those of `after`.
pub fn edited(case: &str) -> Project {
    let (before, after) = (Project::copy_of(&format!("{case}/before")), Project::copy_of(&format!("{case}/after")));
    std::fs::rename(before.commit().path(".git"), after.path(".git")).unwrap();
    after
}
