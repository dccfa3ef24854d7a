use serde_json::{Value, json};

use crate::support::{Client, Project, repository};

/// The buffer after formatting, or nothing if the server declines.
fn formatted(name: &str, text: &str) -> Option<String> {
    let project = Project::new(&[(name, text)]);
    let mut client = Client::start(&project);
    client.open(name);
    let options = json!({ "tabSize": 8, "insertSpaces": false });
    let params = json!({ "textDocument": { "uri": project.uri(name) }, "options": options });
    let edits = Some(client.request("textDocument/formatting", params)).filter(Value::is_array)?;
    client.apply(&json!({ "changes": { project.uri(name): edits } }));
    client.save_all();
    std::fs::read_to_string(project.path(name)).ok()
}

/// `tools::formatting` checks that `after.tf` is what Terraform makes of `before.tf`.
#[test]
fn a_file_comes_out_as_terraform_fmt_has_it() {
    let read = |name| std::fs::read_to_string(repository().join("tests/formatting").join(name)).unwrap();
    let (before, after) = (read("before.tf"), read("after.tf"));
    assert_eq!(formatted("main.tf", &before).unwrap(), after);
    assert_eq!(formatted("main.tofu", &before.replace('\n', "\r\n")).unwrap(), after.replace('\n', "\r\n"));
}

#[test]
fn each_kind_of_file_gets_the_rules_of_its_tool() {
    let text = "\u{feff}é=\"${\"😀\"}\"\nlonger   =  2";
    for name in ["dev.tfvars", "a.tftest.hcl"] {
        assert_eq!(formatted(name, text).unwrap(), "é      = \"😀\"\nlonger = 2\n");
    }
    assert_eq!(formatted("terragrunt.hcl", "inputs=\"${ a }\"\n").unwrap(), "inputs = \"${a}\"\n");
    for (name, text) in [("a.tf.json", "{ }"), ("a.tftpl", "a=1\n"), ("job.nomad", "a=1\n")] {
        assert_eq!(formatted(name, text), None, "{name}");
    }
}

#[test]
fn a_file_with_a_syntax_error_is_left_alone() {
    for text in ["locals {\na=1\n", "a=[1 2]\n", "a=1\na=2\n", "a=\"${\"\n"] {
        assert_eq!(formatted("main.tf", text), None, "{text}");
    }
}

/// Terraform drops this label, and writes `a = # why` with the value on the next line.
#[test]
fn nothing_is_lost_or_broken_where_terraform_would_do_so() {
    assert_eq!(formatted("main.tf", "check  \"a$b\"  {}\n").unwrap(), "check \"a$b\" {}\n");
    assert_eq!(formatted("a.tfvars", "a=\"${ # why\n1}\"\n").unwrap(), "a = \"${ # why\n1}\"\n");
}
