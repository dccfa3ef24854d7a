//! Input past a limit gives one finding that names it, and the rest is still checked.

use std::fmt::Write;

use crate::support::{Client, FAULT, FAULTY, Project};

const SIZE: &str = "values of 2000000 parts or 256 levels";
const STEPS: &str = "evaluation steps";
const NESTING: &str = "500 levels deep";
const NUMBERS: &str = "numbers of 20000 digits";
const UNSEEN: &str = "variable \"any\" {}\n";

#[track_caller]
fn assert_stops(files: &[(&str, &str)], limit: &str) {
    let project = Project::new(&[files, &[("sound.tf", FAULTY)]].concat());
    let findings = project.findings(&[]);
    let (limits, others): (Vec<_>, Vec<_>) = findings.iter().partition(|finding| finding["rule"] == "limit");
    assert!(matches!(limits[..], [only] if only["message"].as_str().unwrap().contains(limit)), "{findings:#?}");
    assert!(matches!(others[..], [only] if only["rule"] == FAULT), "{findings:#?}");
    for command in [&["instances"][..], &["eval", "local.a"]] {
        let output = project.run(command);
        assert!(output.status < 2 && !output.stderr.contains("internal error"), "{command:?}: {output:?}");
    }
    let mut client = Client::start(&project);
    client.expect("sound.tf", &[FAULT]);
    client.expect(limits[0]["file"].as_str().unwrap(), &["limit"]);
}

fn local(expression: &str) -> String {
    format!("locals {{\n  a = {expression}\n}}\n")
}

/// Locals that each apply `step` to the one before, for which `@` stands. The last is `a`.
fn series(first: &str, step: &str, length: usize) -> String {
    let mut text = format!("{UNSEEN}locals {{\n  v0 = {first}\n");
    for position in 0..length {
        writeln!(text, "  v{} = {}", position + 1, step.replace('@', &format!("local.v{position}"))).unwrap();
    }
    text + &format!("  a = local.v{length}\n}}\n")
}

fn call(name: &str, source: &str, more: &str) -> String {
    format!("module \"{name}\" {{\n  source = \"{source}\"\n  {more}\n}}\n")
}

#[test]
fn deep_text() {
    for (piece, last) in [("[", ""), ("1 + ", "1"), ("!", "true"), ("\"${", ""), ("true ? 1 : ", "1")] {
        assert_stops(&[("main.tf", &local(&(piece.repeat(200_000) + last)))], NESTING);
    }
}

#[test]
fn long_chains() {
    let forwards = series("1", "@", 50_000);
    let project = Project::new(&[("main.tf", &forwards)]);
    assert_eq!(project.faulty_files(&[]), Vec::<String>::new());
    let entries: Vec<&str> = forwards.lines().filter(|line| line.contains(" = ")).rev().collect();
    assert_stops(&[("main.tf", &format!("locals {{\n{}\n}}\n", entries.join("\n")))], "a chain of 5000 declarations");
}

#[test]
fn many_instances() {
    let block = |name: usize| format!("resource \"terraform_data\" \"r{name}\" {{\n  count = 2000000000\n}}\n");
    assert_stops(&[("main.tf", &(0..1000).map(block).collect::<String>())], "100000 instances of one block");
}

#[test]
fn large_numbers() {
    assert_stops(&[("main.tf", &local("1e999999999"))], NUMBERS);
    assert_stops(&[("main.tf", &series("2", "@ * @", 60))], NUMBERS);
    assert_stops(&[("main.tf", "variable \"n\" {\n  default = 1e999999999\n}\n")], NUMBERS);
    assert_stops(&[("main.tf", UNSEEN), ("terraform.tfvars", "any = 1e999999999\n")], NUMBERS);
}

#[test]
fn values_that_multiply() {
    assert_stops(&[("main.tf", &local("setproduct(range(1000), range(1000), range(1000))"))], SIZE);
    assert_stops(&[("main.tf", &series("\"ab\"", "\"${@}${@}\"", 60))], "strings of 16000000 bytes");
    for step in ["[@, @]", "{ a = @, b = @ }"] {
        assert_stops(&[("main.tf", &series("1", step, 60))], SIZE);
    }
    assert_stops(&[("main.tf", &series("1", "[@]", 2000))], SIZE);
}

#[test]
fn types_that_multiply() {
    assert_stops(&[("main.tf", &series("1", "true ? null : [@, @]", 60))], SIZE);
    assert_stops(&[("main.tf", &series("var.any", "var.any ? { a = @, b = @ } : { a = @, b = @ }", 60))], SIZE);
}

#[test]
fn defaults_that_multiply() {
    let ty = "object({ a = optional(list(".repeat(19) + "object({})" + &"), [{}, {}, {}]) })".repeat(19);
    let project = Project::new(&[("main.tf", &format!("variable \"v\" {{\n  type = {ty}\n  default = {{}}\n}}\n"))]);
    let findings = project.findings(&[]);
    assert!(matches!(&findings[..], [only] if only["message"].as_str().unwrap().contains(SIZE)), "{findings:#?}");
}

#[test]
fn a_huge_line_of_faults() {
    let project = Project::new(&[("main.tf", &local(&format!("[{}]", "each.key, ".repeat(20_000))))]);
    let printed = project.run(&["check"]).stdout;
    assert!(printed.contains("100 findings on one line") && printed.contains("100 errors, 1 warning"), "{printed}");
}

#[test]
fn thousands_of_moves_into_one_block() {
    let keys: Vec<String> = (0..6_000).map(|n| format!("\"{}{n}\"", ["a", "B", "é"][n % 3])).collect();
    let mut code = format!("resource \"terraform_data\" \"a\" {{\n  for_each = toset([{}])\n}}\n", keys.join(", "));
    for (index, key) in keys.iter().map(String::as_str).chain(["\"gone\""]).enumerate() {
        code += &format!("moved {{\n  from = terraform_data.a[{index}]\n  to = terraform_data.a[{key}]\n}}\n");
    }
    let printed = Project::new(&[("main.tf", &code)]).run(&["check"]).stdout;
    assert!(printed.contains("[\"gone\"]` is in no environment") && printed.contains(": 1 warning."), "{printed}");
}

#[test]
fn shapes_that_multiply_are_dropped() {
    for (step, length) in [("merge(var.any, { a = @, b = @ })", 60), ("[for x in var.any : @]", 20_000)] {
        let project = Project::new(&[("main.tf", &series("{}", step, length)), ("sound.tf", FAULTY)]);
        assert_eq!(project.faulty_files(&[]), ["sound.tf"]);
    }
}

#[test]
fn yaml_aliases_that_multiply() {
    let level = |it: usize| format!("a{}: &a{0} [{}]\n", it + 1, vec![format!("*a{it}"); 9].join(", "));
    let data = "a0: &a0 [1]\n".to_string() + &(0..30).map(level).collect::<String>();
    assert_stops(&[("main.tf", &local("yamldecode(file(\"data.yaml\"))")), ("data.yaml", &data)], SIZE);
}

#[test]
fn nested_loops() {
    let big = "locals {\n  big = flatten([for x in range(50) : range(1000)])\n}\n";
    for (body, limit) in [
        ("length(coalesce(local.big))", STEPS),
        ("chunklist(local.big, 1)", SIZE),
        ("1e9000 / (y + 3) > 0", STEPS),
        (r#"length(regexall("\\pL{${y % 100 + 100}}${x}", "")) > 0"#, STEPS),
        (r#"fileexists("${x}-${y}")"#, STEPS),
    ] {
        let loops = format!("[for x in range(1000) : [for y in range(1000) : {body}]]");
        assert_stops(&[("main.tf", &local(&loops)), ("big.tf", big)], limit);
    }
}

#[test]
fn modules_that_call_themselves() {
    let twice = |source: &str| call("a", source, "") + &call("b", source, "");
    assert_stops(&[("main.tf", &twice("./"))], "calls itself");
    let pair = [("a/main.tf", &*twice("../b")), ("b/main.tf", &twice("../a"))];
    assert_stops(&pair, "calls itself");
    assert_stops(&[&pair[..], &[("main.tf", &twice("./b"))]].concat(), "calls itself");
}

#[test]
fn templates_that_call_themselves() {
    let render = "templatefile(\"self.tftpl\", {})";
    for branches in [1, 2] {
        let template = format!("${{{render}}}.").repeat(branches);
        assert_stops(&[("main.tf", &local(render)), ("self.tftpl", &template)], "templates nested 64 deep");
    }
}

#[test]
fn modules_that_nest_too_deep_or_too_wide() {
    let level = |it: usize| (format!("m{it}/main.tf"), call("a", &format!("../m{}", it + 1), ""));
    let ends = [("main.tf".into(), call("a", "./m0", "")), ("m40/main.tf".into(), String::new())];
    let files: Vec<_> = (0..40).map(level).chain(ends).collect();
    assert_stops(&files.iter().map(|(name, text)| (&**name, &**text)).collect::<Vec<_>>(), "modules nested 32 deep");
    let wide: String = (0..1000).map(|name| format!("variable \"v{name}\" {{\n  default = 1\n}}\n")).collect();
    assert_stops(&[("main.tf", &call("a", "./m", "count = 99999")), ("m/main.tf", &wide)], STEPS);
}

#[test]
fn a_file_that_is_not_utf_8() {
    let project = Project::new(&[("sound.tf", FAULTY)]);
    project.write("latin.tf", b"a = \"caf\xe9\"\n");
    let findings = project.findings(&[]);
    assert_eq!(findings.iter().map(|finding| &finding["rule"]).collect::<Vec<_>>(), ["limit", FAULT]);
    assert!(findings[0]["message"].as_str().unwrap().contains("not UTF-8"));
}
