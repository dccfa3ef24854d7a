use std::path::PathBuf;

use serde_json::{Value, json};
use tower_lsp_server::ls_types::Uri;

use super::hover::ENVIRONMENTS;
use crate::support::{Client, Project};

const MAIN: &str = r#"
resource "terraform_data" "vm" {
  for_each = var.hosts
  input    = /* 😀 */ templatefile("${path.module}/vm.conf", { name = each.key, ports = each.value.ports })
}
"#;

fn project() -> Project {
    let files = [
        ("main.tf", MAIN),
        ("vm.conf", "host ${name}\r\n%{ for port in ports ~}\r\nlisten ${port}\r\n%{ endfor ~}\r\n"),
    ];
    Project::new(&[&ENVIRONMENTS[..], &files].concat())
}

fn previews(client: &mut Client, name: &str, text: &str) -> Vec<Value> {
    client.open(name);
    client.code_actions(name, &client.range_of(name, text), json!({ "diagnostics": [], "only": ["source"] }))
}

fn titles(actions: &[Value]) -> Vec<&str> {
    actions.iter().map(|action| action["title"].as_str().unwrap()).collect()
}

/// Runs an action, and returns the file that the editor is asked to open, with its text.
fn opened(client: &mut Client, action: &Value) -> (PathBuf, String) {
    let uri = client.request("workspace/executeCommand", action["command"].clone());
    client.wait_for_message(|message| message["method"] == "window/showDocument" && message["params"]["uri"] == uri);
    let path: PathBuf = uri.as_str().unwrap().parse::<Uri>().unwrap().to_file_path().unwrap().into();
    let text = std::fs::read_to_string(&path).unwrap();
    (path, text)
}

#[test]
fn a_template_is_previewed_for_a_chosen_instance() {
    let project = project();
    let mut client = Client::start(&project);
    let expected = [
        "Preview the template for terraform_data.vm[\"web\"] in dev",
        "Preview the template for terraform_data.vm[\"db\"] in prod",
        "Preview the template for terraform_data.vm[\"web\"] in prod",
    ];
    for (name, text) in [("main.tf", "templatefile"), ("vm.conf", "listen")] {
        let actions = previews(&mut client, name, text);
        assert_eq!(titles(&actions), expected);
        assert_eq!(opened(&mut client, &actions[2]).1, "host web\r\nlisten 80\r\nlisten 443\r\n");
    }
    let automatic = json!({ "diagnostics": [], "triggerKind": 2, "only": ["source"] });
    assert!(client.code_actions("vm.conf", &client.range_of("vm.conf", "listen"), automatic).is_empty());
}

#[test]
fn a_preview_holds_back_only_what_is_secret_or_not_known() {
    let main = r#"
variable "key" {
  default   = "hunter2"
  sensitive = true
}
variable "zones" { type = list(string) }
resource "terraform_data" "a" {}
locals {
  token = "swordfish"
  text  = templatefile("a.yaml.tftpl", { key = var.key, token = local.token, user = "ann", id = terraform_data.a.id, zones = var.zones })
}
output "token" {
  value     = local.token
  sensitive = true
}
"#;
    let template = "${user}:${upper(key)}:${token}\n${id}\n%{ for z in zones }-${z}%{ endfor }\n%{ if key == \"a\" }y%{ else }n%{ endif }\n${user.x}";
    let project = Project::new(&[("main.tf", main), ("a.yaml.tftpl", template)]);
    let mut client = Client::start(&project);
    let action = previews(&mut client, "a.yaml.tftpl", "user").remove(0);
    let (path, text) = opened(&mut client, &action);
    let expected = "ann:(sensitive value):(sensitive value)\n(known after apply)\n%{ for z in (unseen) }-(unseen)%{ endfor }\n\
                    %{ if (sensitive value) }y%{ else }n%{ endif }\n(fails)";
    assert_eq!((path.file_name().unwrap().to_str().unwrap(), text.as_str()), ("a.yaml", expected));
}

#[test]
fn a_preview_of_a_broken_template_says_so() {
    let project = project();
    project.write("vm.conf", "host ${name}\n%{ for port in ports ~}\nlisten ${port}\n");
    let mut client = Client::start(&project);
    let action = previews(&mut client, "vm.conf", "host").remove(0);
    assert_eq!(action["command"]["arguments"][0]["label"], "terraform_data.vm[\"web\"] in dev");
    let text = opened(&mut client, &action).1;
    assert!(text.starts_with("(fails: the template has a syntax error on line 2,"), "{text}");
}

#[test]
fn previews_are_private_and_go_when_the_server_does() {
    let project = project();
    let mut client = Client::start(&project);
    let action = previews(&mut client, "vm.conf", "host").remove(0);
    let directory = opened(&mut client, &action).0.ancestors().nth(2).unwrap().to_owned();
    #[cfg(unix)]
    assert_eq!(std::os::unix::fs::MetadataExt::mode(&directory.metadata().unwrap()) & 0o777, 0o700);
    client.close_input();
    client.exit_status();
    assert!(!directory.exists());
}

#[test]
fn many_instances_are_previewed_together() {
    let main = "locals {\n  a = [for n in range(10) : templatefile(\"a.tftpl\", { n = n })]\n}\n";
    let project = Project::new(&[("main.tf", main), ("a.tftpl", "n=${n}")]);
    let mut client = Client::start(&project);
    let actions = previews(&mut client, "main.tf", "templatefile");
    assert_eq!(
        titles(&actions)[7..],
        ["Preview the template for local.a n = 7", "Preview the template for 10 instances at once"]
    );
    assert!(opened(&mut client, &actions[8]).1.ends_with("==> local.a n = 9 <==\nn=9\n"));
}

#[test]
fn the_tree_is_what_the_command_line_prints() {
    let project = project();
    let mut client = Client::start(&project);
    let actions = previews(&mut client, "main.tf", "for_each");
    assert_eq!(titles(&actions), ["Preview the module's instances in dev", "Preview the module's instances in prod"]);
    assert_eq!(opened(&mut client, &actions[1]).1, project.run(&["instances", "--env", "prod"]).stdout);
}

#[test]
fn the_tree_of_a_called_module_has_only_the_calls_that_lead_to_it() {
    let main = "resource \"x_vm\" \"root\" {}\nmodule \"m\" {\n  source = \"./m\"\n}\nmodule \"other\" {\n  source = \"./other\"\n}\n";
    let inner = "resource \"x_vm\" \"a\" { count = 1 }\nresource \"x_vm\" \"b\" { count = 0 }\ndata \"x_vm\" \"c\" { count = 0 }\n";
    let project = Project::new(&[("main.tf", main), ("m/main.tf", inner), ("other/main.tf", inner)]);
    let mut client = Client::start(&project);
    let action = previews(&mut client, "m/main.tf", "x_vm").remove(0);
    let expected = "module.m\n  x_vm.a  (1 instance)\n    [0]\n  no instances: x_vm.b, data.x_vm.c\n\n1 resource instance, 1 module instance.\n";
    assert_eq!(opened(&mut client, &action).1, expected);
    let tree = client.request("tfeach/instances", json!({ "uri": project.uri("m/main.tf") }));
    let block = &tree["nodes"][0]["children"][0];
    assert_eq!((&block["label"], &block["location"]["uri"]), (&json!("x_vm.a"), &json!(project.uri("m/main.tf"))));
}

#[test]
fn a_rendering_follows_edits() {
    let project = project();
    let mut client = Client::start(&project);
    client.open("vm.conf");
    client.expect("vm.conf", &[]);
    let uris = json!({ "uris": [project.uri("vm.conf"), project.uri("README.md")] });
    assert_eq!(client.request("tfeach/filesRead", uris), json!([project.uri("vm.conf")]));
    let place = json!({ "textDocument": { "uri": project.uri("vm.conf") }, "position": { "line": 0, "character": 0 } });
    let rendering = client.request("tfeach/renderings", place)[1].take();
    client.replace("vm.conf", "host ${name}", "server ${upper(name)}");
    assert_eq!(client.request("tfeach/render", rendering), "server DB\r\n");
}
