//! Symbols, folding ranges, links and semantic tokens.

use serde_json::{Value, json};

use super::marker::{Cursor, at_cursor, with_editor};

const MAIN: &str = r#"‸# One
# and two.
locals {
  names = [
    "😀", upper(var.name), # not a fold
    # alone
  ]
}
resource "aws_vpc" "main" {
  count = 1
  timeouts {}
}
"#;

fn rows(cursor: &mut Cursor, method: &str, row: fn(&Value) -> Value) -> Value {
    cursor.list(method, json!({})).iter().map(row).collect()
}

#[test]
fn document_symbols_nest_where_the_editor_lets_them() {
    fn tree(symbol: &Value) -> Value {
        let children = symbol["children"].as_array().unwrap().iter().map(tree);
        json!([symbol["name"], symbol["selectionRange"]["start"]["line"], children.collect::<Value>()])
    }
    let nests = json!({ "textDocument": { "documentSymbol": { "hierarchicalDocumentSymbolSupport": true } } });
    with_editor(&[("main.tf", MAIN)], "\n", nests, |cursor| {
        let vpc = json!(["resource \"aws_vpc\" \"main\"", 8, [["count", 9, []], ["timeouts", 10, []]]]);
        assert_eq!(rows(cursor, "documentSymbol", tree), json!([["locals", 2, [["names", 3, []]]], vpc]));
    });
    at_cursor(&[("main.tf", MAIN)], |cursor| {
        assert_eq!(
            rows(cursor, "documentSymbol", |it| it["location"]["range"]["start"]["line"].clone()),
            json!([2, 8])
        );
    });
}

#[test]
fn workspace_symbols_are_found_by_their_letters_in_any_module() {
    let other = ("net/a.tf", "variable \"vpc\" {}\nmodule \"very_public\" {}\nmoved {}\n");
    at_cursor(&[("main.tf", MAIN), other], |cursor| {
        let found = cursor.client.request("workspace/symbol", json!({ "query": "VPC" }));
        let rows: Value = found.as_array().unwrap().iter().map(|it| json!([it["name"], it["containerName"]])).collect();
        assert_eq!(rows, json!([["var.vpc", "net"], ["aws_vpc.main", "."], ["module.very_public", "net"]]));
    });
}

#[test]
fn folds_keep_their_first_and_closing_lines() {
    let fold = |fold: &Value| json!([fold["startLine"], fold["endLine"], fold["kind"]]);
    at_cursor(&[("main.tf", MAIN)], |cursor| {
        assert_eq!(
            rows(cursor, "foldingRange", fold),
            json!([[0, 1, "comment"], [2, 6, null], [3, 5, null], [8, 10, null]])
        );
    });
    at_cursor(&[("a.tftpl", "‸%{ if a }\n1\n%{ else }\n2\n%{ endif }\n")], |cursor| {
        assert_eq!(rows(cursor, "foldingRange", fold), json!([[0, 1, null], [2, 3, null]]));
    });
}

#[test]
fn links_lead_to_files_that_exist_and_to_the_public_registry() {
    let main = r#"‸terraform {
  required_providers {
    aws = { source = "hashicorp/aws" }
    own = { source = "example.com/us/own" }
  }
}
module "a" { source = "./net" }
module "b" { source = "terraform-aws-modules/vpc/aws//modules/x" }
module "c" { source = "git::https://user:word@example.com/c.git" }
module "d" { source = "example.com/us/d/aws" }
locals {
  texts = [file("${path.module}/a.txt"), file("missing.txt"), file("${var.folder}/a.txt")]
}
"#;
    at_cursor(&[("main.tf", main), ("net/main.tf", ""), ("a.txt", "")], |cursor| {
        let links = cursor.list("documentLink", json!({}));
        let endings = [
            "/providers/hashicorp/aws/latest/docs",
            "/net/main.tf",
            "/modules/terraform-aws-modules/vpc/aws/latest",
            "/a.txt",
        ];
        assert_eq!(links.len(), endings.len(), "{links:#?}");
        assert!(
            links.iter().zip(endings).all(|(link, end)| link["target"].as_str().unwrap().ends_with(end)),
            "{links:#?}"
        );
    });
}

#[test]
fn semantic_tokens_tell_names_apart() {
    let main = "‸resource \"a_b\" \"c\" {\n  count = 1\n  x = [\"😀\", [for v in data.d.e.f : max(v.g, var.h)]]\n}\n";
    with_editor(&[("main.tf", main)], "\r\n", json!({}), |cursor| {
        let legend = cursor.client.offered["semanticTokensProvider"]["legend"]["tokenTypes"].clone();
        let data: Vec<usize> =
            serde_json::from_value(cursor.ask("semanticTokens/full", json!({}))["result"]["data"].take()).unwrap();
        let (mut line, mut column, mut named) = (0, 0, Vec::new());
        for token in data.chunks(5) {
            (line, column) = (line + token[0], token[1] + if token[0] == 0 { column } else { 0 });
            let units: Vec<u16> = main.trim_start_matches('‸').lines().nth(line).unwrap().encode_utf16().collect();
            let text = String::from_utf16(&units[column..column + token[2]]).unwrap();
            named.push(format!("{text}:{}", legend[token[3]].as_str().unwrap()));
        }
        let expected = "resource:keyword \"a_b\":type \"c\":variable count:keyword x:property v:parameter data:namespace d:type \
                        e:variable f:property max:function v:parameter g:property var:namespace h:variable";
        assert_eq!(named.join(" "), expected);
    });
}
