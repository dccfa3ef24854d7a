//! What each rule says and where it points. Every fixture has one cause, and must give exactly one finding.

mod blocks;
mod values;

use tfeach_check::{Finding, Severity};
use tfeach_fixtures::Project;

struct Found {
    project: Project,
    finding: Finding,
}

/// The fixture's only finding, which must be of this rule and severity, on this text.
#[track_caller]
fn only(fixture: &str, rule: &str, severity: Severity, text: &str) -> Found {
    let project = Project::new(fixture);
    let mut problems = project.problems();
    let place = |finding: &Finding| project.analysis.workspace().text(finding.span).to_string();
    let found: Vec<_> = problems.iter().map(|it| (it.rule.name, it.severity, place(it))).collect();
    assert_eq!(found, [(rule, severity, text.to_string())], "{}", project.describe(&problems));
    Found { finding: problems.remove(0), project }
}

#[track_caller]
fn clean(fixture: &str) {
    let project = Project::new(fixture);
    assert_eq!(project.describe(&project.problems()), "");
}

impl Found {
    #[track_caller]
    fn says(self, words: &str) -> Found {
        assert!(self.finding.message.to_string().contains(words), "{}", self.finding.message);
        self
    }

    #[track_caller]
    fn hides(self, secret: &str) -> Found {
        let related: Vec<String> = self.finding.related.iter().map(|it| it.message.to_string()).collect();
        let texts = format!("{} {related:?}", self.finding.message);
        assert!(!texts.contains(secret), "{texts}");
        self
    }

    /// These are among the related places, in this order.
    #[track_caller]
    fn points_at(self, texts: &[&str]) -> Found {
        let related: Vec<_> =
            self.finding.related.iter().map(|it| self.project.analysis.workspace().text(it.span)).collect();
        let mut rest = related.iter();
        assert!(texts.iter().all(|text| rest.any(|it| it.trim() == *text)), "{related:?}");
        self
    }
}

/// A `terraform_data` resource. A `;` ends a line of its body.
fn resource(name: &str, body: &str) -> String {
    block(&format!("resource \"terraform_data\" \"{name}\""), body)
}

fn block(header: &str, body: &str) -> String {
    format!("{header} {{\n{}\n}}\n", body.replace(';', "\n"))
}

fn output(value: &str) -> String {
    format!("output \"it\" {{\n  value = {value}\n}}\n")
}
