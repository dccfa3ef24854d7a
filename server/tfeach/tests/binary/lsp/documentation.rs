//! Hover on what a name is, as opposed to its value.

use serde_json::json;

use super::marker::with_editor;

const CHILD: (&str, &str) = (
    "net/main.tf",
    "variable \"cidr\" {\n  description = \"The range.\"\n}\noutput \"id\" {\n  description = \"Its id.\"\n  value = 1\n}\n",
);

#[track_caller]
fn assert_starts(files: &[(&str, &str)], expected: &str) {
    let markdown = json!({ "textDocument": { "hover": { "contentFormat": ["markdown"] } } });
    with_editor(files, "\r\n", markdown, |cursor| {
        let reply = cursor.ask("hover", json!({}));
        let text = reply["result"]["contents"]["value"].as_str().unwrap_or_default();
        assert!(text.starts_with(expected), "{files:#?}\n{text}");
    });
}

#[test]
fn a_function_has_its_signature_and_then_its_result() {
    let expected = "```terraform\nupper(text: string): string\n```\n\nThe text in capitals.\n\n\
                    [Documentation](https://developer.hashicorp.com/terraform/language/functions/upper)\n\n\
                    `string`\n\n```terraform\n\"A\"";
    assert_starts(&[("main.tf", "locals {\n  a = up‸per(\"a\")\n}\n")], expected);
    assert_starts(&[("a.tftpl", "${t‸ry(a, 1)}")], "```terraform\ntry(expressions...: any)\n");
}

#[test]
fn a_description_is_shown_wherever_its_name_is() {
    let call = "module \"net\" {\n  source = \"./net\"\n  cidr = 1\n}\nlocals {\n  a = module.net.id\n}\n";
    assert_starts(&[CHILD, ("main.tf", &call.replace("cidr", "ci‸dr"))], "The range.\n\n`number`");
    assert_starts(&[CHILD, ("main.tf", &call.replace(".id", ".‸id"))], "Its id.\n\n`number`");
    assert_starts(&[(CHILD.0, &CHILD.1.replace("\"id\"", "\"i‸d\""))], "Its id.");
    assert_starts(&[CHILD, ("net/terraform.tfvars", "ci‸dr = 1\n")], "The range.");
    for reference in ["v‸ar.cidr", "var.ci‸dr.x"] {
        assert_starts(&[CHILD, ("net/a.tf", &format!("locals {{\n  a = {reference}\n}}\n"))], "The range.");
    }
}

#[test]
fn a_description_stays_text() {
    let main = "variable \"‸a\" {\n  description = <<E\n  ![x](http://e/x) <b>\n    ```\u{1b}\nE\n}\n";
    assert_starts(&[("main.tf", main)], "!\\[x\\](http://e/x) \\<b\\>\n\\`\\`\\`\\\\u{1b}");
}

#[test]
fn a_providers_argument_says_whether_it_replaces() {
    let pinned = "terraform {\n  required_providers {\n    aws = { version = \"~> 5.0\" }\n  }\n}\n";
    let link = "[Documentation](https://registry.terraform.io/providers/hashicorp/aws/5.100.0/docs/resources/subnet)";
    for (line, expected) in [
        (
            "vp‸c_id = 1",
            format!("A required argument of type `string`.\n\nChanging it replaces the resource.\n\n{link}"),
        ),
        ("ta‸gs = {}", "An optional argument of type `map(string)`.\n\nIt changes in place.".into()),
        ("time‸outs {}", "An optional block, at most one.".into()),
        ("dynamic \"timeouts\" {\n    content { cre‸ate = 1 }\n  }", "An optional argument of type `string`.".into()),
        ("no_su‸ch = 1", "`number`".into()),
    ] {
        let main = format!("resource \"aws_subnet\" \"a\" {{\n  {line}\n}}\n");
        assert_starts(&[("versions.tf", pinned), ("main.tf", &main)], &expected);
    }
    assert_starts(&[("versions.tf", pinned), ("main.tf", "resource \"aws_‸subnet\" \"a\" {}\n")], link);
    assert_starts(
        &[("main.tf", "data \"aws_vpc\" \"a\" {\n  i‸d = 1\n}\n")],
        "An optional argument of type `string`.\n\n[Doc",
    );
}
