//! Values from outside a root: states, stubs, other roots and local files.

use serde_json::json;

use crate::support::Project;

const ZONES: &str = "data \"aws_availability_zones\" \"all\" {}\n\
                     resource \"terraform_data\" \"zone\" {\n  for_each = toset(data.aws_availability_zones.all.names)\n}\n";
const MADE: [&str; 2] = ["terraform_data.zone[\"a\"]", "terraform_data.zone[\"b\"]"];

fn state(names: &[&str]) -> String {
    let instances = json!([{ "attributes": { "names": names } }]);
    let data = json!({ "mode": "data", "type": "aws_availability_zones", "name": "all", "instances": instances });
    json!({ "version": 4, "resources": [data] }).to_string()
}

#[test]
fn each_form_of_state_supplies_a_data_source() {
    let shown = json!({ "address": "data.aws_availability_zones.all", "values": { "names": ["a", "b"] } });
    let shown = json!({ "format_version": "1.0", "values": { "root_module": { "resources": [shown] } } });
    let plan = json!({ "format_version": "1.2", "prior_state": shown });
    for text in [state(&["a", "b"]), shown.to_string(), format!("\u{feff}{plan}")] {
        let project = Project::new(&[("main.tf", ZONES), ("../given.json", &text), ("own.json", &text)]);
        assert_eq!(project.instances(&["--state", "../given.json"]), MADE);
        project.write("tfeach.toml", "state = \"own.json\"\n");
        assert_eq!(project.instances(&[]), MADE);
    }
}

#[test]
fn a_finding_quotes_nothing_from_a_state() {
    let code = format!("{ZONES}output \"o\" {{\n  value = tonumber(data.aws_availability_zones.all.names[0])\n}}\n");
    let project = Project::new(&[("main.tf", &code), ("state.json", &state(&["ZQXS3CR3T"]))]);
    let output = project.run(&["check", "--state", "state.json"]);
    assert!(output.stdout.starts_with("warning") && !output.stdout.contains("ZQXS3CR3T"), "{output:?}");
}

#[test]
fn a_bad_state_is_named_and_the_rest_is_checked() {
    let faulty = "resource \"terraform_data\" \"a\" {\n  for_each = [\"a\"]\n}\n";
    for (text, cause) in [
        ("{\"password\": \"ZQXS3CR3T\"}", "neither"),
        ("{\"version\": 3}", "version 3"),
        ("{\"version\": \"ZQXS3CR3T\"}", "line 1"),
        ("PK", "saved plan"),
    ] {
        let project = Project::new(&[("main.tf", faulty), ("state.json", text)]);
        let output = project.run(&["check", "--state", "state.json"]);
        assert!(output.status == 2 && output.stdout.contains("for-each-list"), "{output:?}");
        assert!(output.stderr.contains("`state.json` is not a state") && output.stderr.contains(cause), "{output:?}");
        assert!(!output.stderr.contains("ZQXS3CR3T"));
        project.write("tfeach.toml", "state = \"state.json\"\n");
        assert_eq!(project.faulty_files(&[]), ["main.tf", "tfeach.toml"]);
    }
}

#[test]
fn the_line_that_is_advised_supplies_the_value() {
    let remote = "module \"net\" {\n  source = \"acme/net/aws\"\n}\n\
                  resource \"terraform_data\" \"zone\" {\n  for_each = module.net.zones\n}\n";
    for (code, address) in [(ZONES, "data.aws_availability_zones.all.names"), (remote, "module.net.zones")] {
        let project = Project::new(&[("live/main.tf", code)]);
        let advice = project.run(&["instances", "live"]).stdout;
        assert!(advice.contains(&format!("`{address} = …` under `[stubs]`")), "{advice}");
        project.write(
            "tfeach.toml",
            format!("[stubs]\n{address} = {{ a = 1, b = 2 }}\n")
                .replace("names = { a = 1, b = 2 }", "names = [\"a\", \"b\"]"),
        );
        assert_eq!(project.instances(&["live"]), MADE);
    }
}

#[test]
fn local_files_and_templates_are_read() {
    let code = "data \"local_file\" \"zones\" {\n  filename = \"${path.module}/zones.tpl\"\n}\n\
                data \"template_file\" \"zones\" {\n  template = data.local_file.zones.content\n  vars = { last = \"b\" }\n}\n\
                resource \"terraform_data\" \"zone\" {\n  for_each = toset(split(\",\", data.template_file.zones.rendered))\n}\n";
    assert_eq!(Project::new(&[("main.tf", code), ("zones.tpl", "a,${last}")]).instances(&[]), MADE);
}

fn root(own: &str, other: &str, output: &str) -> String {
    format!(
        "terraform {{\n  backend \"s3\" {{\n    key = \"{own}\"\n  }}\n}}\n\
         data \"terraform_remote_state\" \"other\" {{\n  backend = \"s3\"\n  config = {{ bucket = \"b\", key = \"{other}\" }}\n}}\n{output}"
    )
}

#[test]
fn roots_that_read_each_other_share_outputs_and_keep_secrets() {
    let outputs = "output \"zones\" {\n  value = [\"a\", \"b\"]\n}\noutput \"key\" {\n  value = \"ZQXS3CR3T\"\n  sensitive = true\n}\n\
                   output \"back\" {\n  value = data.terraform_remote_state.other.outputs.key\n}\n";
    let reader = "resource \"terraform_data\" \"zone\" {\n  for_each = toset(data.terraform_remote_state.other.outputs.zones)\n}\n\
                  output \"key\" {\n  value = data.terraform_remote_state.other.outputs.key\n}\n";
    let project =
        Project::new(&[("net/main.tf", &root("net", "app", outputs)), ("main.tf", &root("app", "net", reader))]);
    assert_eq!(project.instances(&[]), MADE);
    assert_eq!(project.faulty_files(&[]), [""; 0]);
    let shown = project.run(&["eval", "data.terraform_remote_state.other.outputs"]);
    assert!(shown.stdout.contains("zones") && !shown.stdout.contains("ZQXS3CR3T"), "{shown:?}");
}
