//! Completion of blocks, arguments, references and functions, and signature help.

use serde_json::{Value, json};

use super::completion::assert_writes;
use super::marker::{Cursor, at_cursor, with_editor};

const DECLARED: (&str, &str) = (
    "declared.tf",
    r#"variable "region" {
  type        = string
  description = "Where it runs."
}
locals {
  zones = ["a"]
}
provider "aws" {
  alias = "west"
}
resource "aws_vpc" "main" {}
resource "aws_subnet" "all" {
  count = 2
}
data "aws_ami" "base" {}
module "net" {
  source = "./net"
}
"#,
);
const NET: (&str, &str) = (
    "net/main.tf",
    r#"variable "az" {
  default = "a"
}
variable "cidr" {
  type        = string
  description = "The range."
}
resource "aws_eip" "nat" {}
output "ip" {
  value = aws_eip.nat.public_ip
}
"#,
);

fn items(cursor: &mut Cursor) -> Vec<Value> {
    let mut items = cursor.list("completion", json!({}));
    items.sort_by_key(|item| item["sortText"].to_string());
    items
}

/// In the order offered, without snippets.
fn labels(main: &str) -> Vec<String> {
    let found = std::cell::RefCell::new(Vec::new());
    with_editor(&[DECLARED, NET, ("main.tf", main)], "\r\n", json!({}), |cursor| {
        found.replace(items(cursor).iter().map(|item| item["label"].as_str().unwrap().to_string()).collect());
    });
    found.take()
}

#[track_caller]
fn assert_among(main: &str, wanted: &[&str], unwanted: &[&str]) {
    let offered = labels(main);
    let has = |label: &&str| offered.iter().any(|it| it == label);
    assert!(wanted.iter().all(has) && !unwanted.iter().any(has), "{main}\n{offered:?}");
}

fn output(value: &str) -> String {
    format!("output \"o\" {{\n  value = {value}\n}}\n")
}

#[test]
fn block_types_are_offered_at_the_top_of_a_file() {
    for main in ["‸", "res‸\n", "locals {}\n\nva‸\n\nlocals {}\n", "\u{feff}‸"] {
        assert_among(main, &["resource", "variable", "moved", "terraform"], &["language", "count"]);
    }
    assert_writes(&[("main.tf", "res‸\n")], "resource", "resource \"$1\" \"$2\" {\n\t$0\n}\n");
    assert_writes(&[("main.tf", "res‸ \"a\" \"b\" {}\n")], "resource", "resource \"a\" \"b\" {}\n");
}

#[test]
fn resource_types_come_from_the_providers_in_use_or_being_typed() {
    assert_among("resource \"‸\" \"a\" {}\n", &["aws_instance", "terraform_data"], &["google_project", "aws_region"]);
    assert_among("data \"aws_reg‸", &["aws_region"], &["aws_vpc"]);
    assert_among("resource \"goo‸\"\n", &["google_project"], &["aws_vpc"]);
    let old =
        "terraform {\n  required_providers {\n    aws = { source = \"hashicorp/aws\", version = \"~> 4.0\" }\n  }\n}\n";
    assert_among(&format!("{old}resource \"aws_db‸\" \"a\" {{}}\n"), &["aws_db_security_group"], &[]);
    assert_among("resource \"aws_db‸\" \"a\" {}\n", &["aws_db_instance"], &["aws_db_security_group"]);
    assert_eq!(labels("resource \"aws_vpc\" \"‸\" {}\n"), [] as [&str; 0]);
    at_cursor(&[("main.tf", "resource \"‸\"")], |cursor| {
        assert_eq!(cursor.ask("completion", json!({}))["result"]["isIncomplete"], true);
    });
}

#[test]
fn required_arguments_come_first_and_those_that_are_set_are_left_out() {
    for rest in ["‸\n}\n", "ip‸\n  tags = {}\n}\n", "‸", "‸\n\nlocals {}\n"] {
        let offered = labels(&format!("resource \"aws_subnet\" \"a\" {{\n  count = 1\n  cidr_block = \"\"\n  {rest}"));
        let has = |label: &str| offered.iter().any(|it| it == label);
        assert_eq!(offered[0], "vpc_id", "{rest}");
        assert!(["availability_zone", "timeouts", "lifecycle", "depends_on"].into_iter().all(has), "{offered:?}");
        assert!(!["cidr_block", "count", "for_each", "arn", "id"].into_iter().any(has), "{offered:?}");
    }
    let subnet = |line: &str| format!("resource \"aws_subnet\" \"a\" {{\n  {line}\n}}\n");
    assert_writes(&[("main.tf", &subnet("vp‸"))], "vpc_id", "  vpc_id = \n");
    assert_writes(&[("main.tf", &subnet("vp‸ = 1"))], "vpc_id", "  vpc_id = 1\n");
    assert_writes(&[("main.tf", &subnet("ti‸"))], "timeouts", "  timeouts {\n\t$0\n}\n");
    assert_among(&subnet("tags = {\n    ‸\n  }"), &[], &["vpc_id"]);
}

#[test]
fn nested_and_dynamic_blocks_have_their_own_arguments() {
    let server = |inner: &str| format!("resource \"aws_instance\" \"a\" {{\n  {inner}\n}}\n");
    assert_among(&server("root_block_device {\n    ‸\n  }"), &["volume_size"], &["ami", "count"]);
    assert_among(&server("root_block_device {}\n  ‸"), &["ebs_block_device"], &["root_block_device"]);
    assert_among(&server("dynamic \"‸\" {}"), &["ebs_block_device"], &["ami"]);
    assert_eq!(
        labels(&server("dynamic \"ebs_block_device\" {\n    ‸\n  }")),
        ["for_each", "content", "iterator", "labels"]
    );
    assert_eq!(labels(&server("dynamic \"ebs_block_device\" {\n    content {\n      ‸\n    }\n  }"))[0], "device_name");
    assert_among(&server("lifecycle {\n    ‸\n  }"), &["ignore_changes", "precondition"], &["enabled", "ami"]);
    assert_among(&server("lifecycle {\n    ignore_changes = [‸]\n  }"), &["ami", "tags"], &["var.region", "upper"]);
    assert_among("resource \"aws_route_table\" \"a\" {\n  route = [{ ‸ }]\n}\n", &["gateway_id"], &["vpc_id"]);
    assert_among("resource \"unknown_thing\" \"a\" {\n  ‸\n}\n", &["for_each"], &[]);
    assert_eq!(labels("variable \"v\" {\n  validation {\n    ‸\n  }\n}\n"), ["condition", "error_message"]);
    assert_eq!(labels("locals {\n  ‸\n}\n"), [] as [&str; 0]);
}

#[test]
fn a_module_call_is_offered_its_inputs() {
    let call = "module \"b\" {\n  source = \"./net\"\n  ‸\n}\n";
    assert_eq!(labels(call)[..3], ["cidr", "az", "version"]);
    at_cursor(&[NET, ("main.tf", call)], |cursor| {
        let first = items(cursor).remove(0);
        assert_eq!([&first["detail"], &first["documentation"]], ["string (required)", "The range."]);
    });
}

#[test]
fn references_are_completed_step_by_step() {
    for (typed, expected) in [
        ("var.‸", &["region"][..]),
        ("\"${var.re‸}\"", &["region"]),
        ("upper(local.‸", &["zones"]),
        ("module.‸", &["net"]),
        ("module.net.‸", &["ip"]),
        ("data.‸", &["aws_ami.base"]),
        ("data.aws_ami.‸", &["base"]),
        ("aws_vpc.‸", &["main"]),
        ("path.‸", &["module", "root", "cwd"]),
        ("[for data in [{ a = 1 }] : data.‸]", &["a"]),
    ] {
        assert_eq!(labels(&output(typed)), expected, "{typed}");
    }
    assert_among(&output("aws_vpc.main.‸"), &["arn", "id", "cidr_block"], &[]);
    assert_among(&output("aws_subnet.all[0].‸"), &["vpc_id"], &[]);
    assert_among(&output("data.aws_ami.base.‸"), &["image_id"], &[]);
    for start in ["‸", "v‸", "max(1, ‸)", "1 + ‸"] {
        assert_among(&output(start), &["var.region", "aws_vpc.main", "merge", "try", "true"], &["urldecode"]);
    }
    assert_eq!(labels("locals {\n  own = local.‸\n}\n"), ["zones"]);
}

#[test]
fn an_argument_of_the_language_is_offered_what_it_takes() {
    let server = |line: &str| format!("resource \"aws_instance\" \"a\" {{\n  {line}\n}}\n");
    assert_eq!(
        labels(&server("depends_on = [‸]")),
        ["aws_vpc.main", "aws_subnet.all", "data.aws_ami.base", "module.net"]
    );
    assert_eq!(labels(&server("provider = ‸")), ["aws.west"]);
    assert_eq!(labels(&server("provider = aws.‸")), ["west"]);
    assert_among("variable \"v\" {\n  type = list(‸)\n}\n", &["string", "object"], &["var.region", "upper"]);
    assert_eq!(labels("variable \"v\" {\n  sensitive = ‸\n}\n"), ["true", "false"]);
}

#[test]
fn addresses_lead_into_modules() {
    assert_eq!(labels("moved {\n  to = ‸\n}\n"), ["aws_vpc.main", "aws_subnet.all", "module.net"]);
    assert_eq!(labels("moved {\n  from = aws_vpc.‸\n}\n"), ["main"]);
    assert_eq!(labels("import {\n  to = module.net.‸\n}\n"), ["aws_eip.nat"]);
    assert_eq!(labels("import {\n  to = module.net[\"a\"].aws_eip.‸\n}\n"), ["nat"]);
    assert_eq!(labels("import {\n  to = aws_vpc.main.‸\n}\n"), [] as [&str; 0]);
}

#[test]
fn a_function_is_written_with_its_parentheses_once() {
    assert_writes(&[("main.tf", &output("upp‸"))], "upper", "value = upper($0)\n");
    assert_writes(&[("main.tf", &output("upp‸(1)"))], "upper", "value = upper(1)\n");
    assert_writes(&[("main.tofu", &output("url‸"))], "urldecode", "urldecode(");
    assert_writes(&[("a.tftpl", "a: ${js‸}\n")], "jsonencode", "${jsonencode($0)}");
}

#[test]
fn signature_help_follows_the_argument() {
    let lookup = "lookup(map: any, key: string, default?: any)";
    let join = "join(separator: string, lists...: list(string)): string";
    for (typed, expected) in [
        ("lookup(‸)", json!([lookup, 0])),
        ("lookup(‸", json!([lookup, 0])),
        ("lookup(a, ‸", json!([lookup, 1])),
        ("lookup({ a = 1, b = 2 }‸, b)", json!([lookup, 0])),
        ("lookup(a, upper(\"é, \")‸", json!([lookup, 1])),
        ("lookup(\n    a,\n    b,\n    ‸\n  )", json!([lookup, 2])),
        ("lookup(a, \"${join(\",\", [1], ‸)}\")", json!([join, 1])),
        ("lookup(a, b)‸", json!([null, null])),
        ("look‸up(a, b)", json!([null, null])),
        ("unheard_of(‸)", json!([null, null])),
    ] {
        at_cursor(&[("main.tf", &output(typed))], |cursor| {
            let help = cursor.ask("signatureHelp", json!({}))["result"].take();
            assert_eq!(json!([help["signatures"][0]["label"], help["activeParameter"]]), expected, "{typed}");
        });
    }
}

#[test]
fn one_setting_leaves_all_this_to_another_server() {
    let server = "resource \"aws_instance\" \"a\" {\n  for_each = { a = 1 }\n  ";
    for (typed, expected) in
        [("‸", 0), ("ami = var.‸", 0), ("ami = aws_vpc.main.‸", 0), ("ami = ‸", 1), ("ami = each.‸", 2)]
    {
        with_editor(&[DECLARED, ("main.tf", &format!("{server}{typed}\n}}\n"))], "\n", json!({}), |cursor| {
            let settings = json!({ "settings": { "tfeach": { "everydayFeatures": false } } });
            cursor.client.notify("workspace/didChangeConfiguration", settings);
            assert_eq!(items(cursor).len(), expected, "{typed}");
            assert_eq!(cursor.ask("documentSymbol", json!({}))["result"], Value::Null);
        });
    }
    for (value, expected) in [("var.reg‸ion", 0), ("[for i‸t in [] : it]", 2)] {
        with_editor(&[DECLARED, ("main.tf", &output(value))], "\n", json!({}), |cursor| {
            cursor
                .client
                .notify("workspace/didChangeConfiguration", json!({ "settings": { "everydayFeatures": false } }));
            assert_eq!(cursor.list("documentHighlight", json!({})).len(), expected, "{value}");
        });
    }
    let project = crate::support::Project::new(&[]);
    for is_on in [true, false] {
        let options = json!({ "initializationOptions": { "everydayFeatures": is_on } });
        let offered = crate::support::Client::start_with(&project, options).offered.take();
        assert_eq!(offered.get("documentFormattingProvider").is_some(), is_on);
        assert_eq!(offered["hoverProvider"], true);
    }
}
