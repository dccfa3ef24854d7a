use crate::support::{COMPOSITE_KEY, FAULTY, Project};

const FIX_ALL: &[&str] = &["check", "--fix", "--unsafe-fixes"];
const DIFF: &[&str] = &["check", "--fix", "--unsafe-fixes", "--diff"];
const VARIABLE: &str = "variable \"sites\" {\n  type = map(object({ name = string, size = number }))\n}\n";
const TWO_CLAUSES: &str = "[for a in [1] : for b in [2] : a + b]";

fn fixable(name: &str) -> String {
    format!("locals {{\n  {name} = {TWO_CLAUSES}\n}}\n")
}

#[test]
fn fixing_reports_what_was_fixed_and_settles() {
    let project = COMPOSITE_KEY.broken();
    let output = project.run(FIX_ALL);
    assert!(output.status == 0 && output.stdout.contains("Fixed 2 problems in 1 file."), "{output:?}");
    let fixed = project.read(COMPOSITE_KEY.file);
    assert!(!project.run(FIX_ALL).stdout.contains("Fixed"));
    assert_eq!(project.read(COMPOSITE_KEY.file), fixed);
}

#[test]
fn a_fix_that_needs_review_waits_for_its_flag() {
    let project = COMPOSITE_KEY.broken();
    let before = project.read(COMPOSITE_KEY.file);
    assert_eq!(project.run(&["check", "--fix"]).status, 1);
    assert_eq!(project.read(COMPOSITE_KEY.file), before);
    project.run(&["check", "--unsafe-fixes"]).assert_refused("--fix");
}

#[test]
fn json_holds_only_what_remains() {
    let project = Project::new(&[("main.tf", &fixable("sums")), ("other.tf", FAULTY)]);
    let output = project.run(&[FIX_ALL, &["--format", "json"]].concat());
    assert_eq!((output.status, output.json().as_array().unwrap().len()), (1, 1));
    assert!(output.stderr.contains("fixed[second-for-clause]: main.tf:2"), "{output:?}");
}

#[test]
fn a_named_file_leaves_other_modules_alone() {
    let project = Project::new(&[("a/main.tf", &fixable("sums")), ("b/main.tf", &fixable("sums"))]);
    assert_eq!(project.run(&[FIX_ALL, &["a/main.tf"]].concat()).status, 0);
    assert_eq!(project.faulty_files(&[]), ["b/main.tf"]);
}

#[test]
fn many_findings_are_fixed_together() {
    let text: String = (0..300).map(|number| fixable(&format!("sums_{number}"))).collect();
    let output = Project::new(&[("main.tf", &text)]).run(FIX_ALL);
    assert!(output.status == 0 && output.stdout.contains("Fixed 300 problems"), "{output:?}");
}

/// Each pair is what a file starts with, and a block in which `@` stands for a number.
const MANY_ALIKE: [(&str, &str); 7] = [
    ("", "resource \"terraform_data\" \"r@\" {\n  for_each = [[], null, 1]\n}\n"),
    ("", "resource \"terraform_data\" \"r@\" {\n  for_each = [[\"a\"], [\"b\"]]\n}\n"),
    ("", "resource \"terraform_data\" \"r@\" {\n  for_each = [\"a\"]\n  input    = \"-${[each.key]}\"\n}\n"),
    ("", "output \"o@\" {\n  value = tolist([]) == []\n}\n"),
    (HOSTS, "import {\n  to = terraform_data.host[\"web@\"]\n  id = \"@\"\n}\n"),
    (HOSTS, "output \"o@\" {\n  value = terraform_data.host[\"wbe\"].id\n}\n"),
    (HOSTS, "resource \"terraform_data\" \"r@\" {\n  depends_on = terraform_data.host[*]\n}\n"),
];
const HOSTS: &str = "resource \"terraform_data\" \"host\" {\n  for_each = toset([\"web\"])\n}\n";

#[test]
fn a_finding_among_many_gets_the_fix_that_it_would_get_alone() {
    for ((start, block), arguments) in MANY_ALIKE.iter().flat_map(|it| [(it, FIX_ALL), (it, &["check", "--fix"])]) {
        let fixed = |numbers: std::ops::Range<usize>| {
            let blocks: String = numbers.map(|number| block.replace('@', &number.to_string())).collect();
            let project = Project::new(&[("start.tf", start), ("main.tf", &blocks)]);
            project.run(arguments);
            project.read("main.tf")
        };
        let alone = fixed(100..101);
        let expected: String = (100..120).map(|number| alone.replace("100", &number.to_string())).collect();
        assert_eq!(fixed(100..120), expected, "{arguments:?}");
    }
}

#[test]
fn a_template_with_hundreds_of_findings_is_fixed() {
    let main = "output \"a\" {\n  value = templatefile(\"run.sh\", { ports = [80] })\n}\n";
    for (line, fixed) in [("echo ${A:-1}\n", "echo $${A:-1}\n"), ("echo ${ports}\n", "echo ${join(\" \", ports)}\n")] {
        let project = Project::new(&[("main.tf", main), ("run.sh", &line.repeat(250))]);
        assert_eq!(project.run(FIX_ALL).status, 0);
        assert_eq!(project.read("run.sh"), fixed.repeat(250));
    }
}

#[test]
fn a_diff_keeps_line_endings_and_writes_nothing() {
    let text = fixable("sums").trim_end().replace('\n', "\r\n");
    let project = Project::new(&[("my main.tf", &text)]);
    let output = project.run(DIFF);
    assert!(output.stdout.starts_with("--- \"a/my main.tf\"\n+++ \"b/my main.tf\"\n@@ -1,3 +1,"), "{output:?}");
    assert!(output.stdout.ends_with("\r\n }\n\\ No newline at end of file\n"), "{output:?}");
    assert_eq!((output.status, project.read("my main.tf")), (1, text));
}

#[test]
fn a_diff_shows_no_secret() {
    let secret = "variable \"token\" {\n  sensitive = true\n  default   = \"hunter2\"\n}\n";
    let output = Project::new(&[("main.tf", &format!("{secret}{}\n\n\n", fixable("sums")))]).run(DIFF);
    assert!(output.stdout.contains("@@ -4,5 ") && !output.stdout.contains("hunter2"), "{output:?}");

    let variable = VARIABLE.replace("  type", "  sensitive = true\n  type");
    let values = "sites = { name = \"hunter2\", size = 1 }\n";
    let output = Project::new(&[("main.tf", &variable), ("terraform.tfvars", values)]).run(DIFF);
    assert!(!format!("{output:?}").contains("hunter2"), "{output:?}");
}

#[cfg(unix)]
#[test]
fn writing_keeps_modes_and_links() {
    use std::fs;
    use std::os::unix::fs::{PermissionsExt, symlink};

    let project = Project::new(&[("shared.txt", ""), ("real/main.tf", &fixable("sums"))]);
    fs::set_permissions(project.path("real/main.tf"), fs::Permissions::from_mode(0o750)).unwrap();
    symlink("real/main.tf", project.path("main.tf")).unwrap();
    fs::hard_link(project.path("real/main.tf"), project.path("twin.txt")).unwrap();
    assert_eq!(project.run(FIX_ALL).status, 0);
    assert!(project.path("main.tf").is_symlink() && project.read("twin.txt").contains("flatten"));
    assert_eq!(fs::metadata(project.path("real/main.tf")).unwrap().permissions().mode() & 0o777, 0o750);
}

#[test]
fn a_file_that_cannot_be_written_stops_all() {
    let project = Project::new(&[("a.tf", &fixable("one")), ("b.tf", &fixable("two"))]);
    let mut permissions = std::fs::metadata(project.path("b.tf")).unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(project.path("b.tf"), permissions).unwrap();
    project.run(FIX_ALL).assert_refused("changed no file, because of `b.tf`: it is read-only");
    assert_eq!(project.read("a.tf"), fixable("one"));
}
