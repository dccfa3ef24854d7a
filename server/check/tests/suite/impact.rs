//! The sample that stands in for a report while an edit is typed.

use tfeach_check::impact::{Base, Report};
use tfeach_eval::paths::id_of;
use tfeach_eval::{Cancel, Change};
use tfeach_fixtures::Project;

const MAIN: &str = "variable \"names\" {}\n\
                    resource \"terraform_data\" \"a\" {\n  for_each = var.names\n  input = each.value\n}\n";
const VALUES: &str = "names = {\n  db = 1\n  web = 2\n}\n";

struct Typing {
    project: Project,
    base: Base,
    latest: Report,
}

impl Typing {
    fn new() -> Typing {
        let project = Project::new(&format!("{MAIN}--- dev.tfvars\n{VALUES}--- prod.tfvars\n{VALUES}"));
        let base = Base::of(project.analysis.changed(&[]), Vec::new());
        let latest = Report::of(&base, &project.analysis, &Cancel::default()).unwrap();
        Typing { project, base, latest }
    }

    /// The environment of the sample and its number of warnings. The full report follows.
    fn sample(&mut self, file: &str, text: &str) -> Option<(String, usize)> {
        let path = self.project.analysis.workspace().root().join(file);
        assert!(self.project.analysis.workspace().source(id_of(&path)).is_ok());
        self.project.analysis = self.project.analysis.changed(&[Change::Text(path, text.into())]);
        let (analysis, cancel) = (&self.project.analysis, Cancel::default());
        let sample = self.latest.next_sample(&self.base, analysis, &cancel);
        self.latest = Report::of(&self.base, analysis, &cancel).unwrap();
        sample.map(|it| (it.shown().map(|it| it.scenario.name.as_str()).collect(), it.findings(analysis).len()))
    }
}

#[test]
fn one_environment_shows_a_renamed_block_and_its_mending() {
    let mut typing = Typing::new();
    assert_eq!(typing.sample("main.tf", &MAIN.replace("\"a\"", "\"b\"")), Some(("dev".into(), 1)));
    assert_eq!(typing.sample("main.tf", MAIN), Some((String::new(), 0)));
}

#[test]
fn a_sample_takes_no_warning_of_another_environment_away() {
    let mut typing = Typing::new();
    let renamed = VALUES.replace("web", "site");
    assert_eq!(typing.sample("prod.tfvars", &renamed), Some(("prod".into(), 1)));
    assert_eq!(typing.sample("dev.tfvars", &renamed), Some(("prod".into(), 1)));
    assert_eq!(typing.sample("main.tf", &format!("{MAIN}\n")), None);
}
