use tfeach_values::{Fields, Marks, Reason, Type};

use super::*;

const SUPPLIED: &str = r#"{"format_version": "1.0", "provider_schemas": {"example.com/Acme/cloud": {
  "resource_schemas": {"cloud_server": {"block": {
    "attributes": {
      "id": {"type": "string", "required": true},
      "key": {"type": "string", "optional": true, "sensitive": true, "write_only": true},
      "pair": {"type": ["tuple", ["bool", ["object", {"a": "number", "b": "number"}, ["b"]]]], "computed": true},
      "ports": {"optional": true, "nested_type": {"nesting_mode": "map", "attributes": {
        "from": {"type": "number", "required": true}, "to": {"type": "number", "optional": true}}}}},
    "block_types": {
      "any": {"nesting_mode": "list", "block": {"attributes": {"value": {"type": "dynamic", "optional": true}}}},
      "disk": {"nesting_mode": "set", "block": {}},
      "named": {"nesting_mode": "map", "block": {}},
      "one": {"nesting_mode": "group", "block": {}}}}}}}}}"#;

fn bundled(mode: Mode, type_name: &str) -> Arc<Schema> {
    let provider = type_name.split('_').next().unwrap();
    Providers::default().schema(mode, type_name, provider, &[]).unwrap_or_else(|| panic!("{type_name} is missing"))
}

fn supplied() -> Arc<Schema> {
    let mut providers = Providers::default();
    providers.add_schemas(&format!("\u{feff}{SUPPLIED}")).unwrap();
    providers.schema(Mode::Managed, "cloud_server", "acme/cloud", &[]).unwrap()
}

fn reason(fields: &Fields, name: &str) -> Reason {
    fields.get(name).unwrap().as_unknown().unwrap().cause.reason
}

#[test]
fn a_source_may_be_spelt_in_several_ways() {
    let has = |type_name, source| Providers::default().schema(Mode::Managed, type_name, source, &[]).is_some();
    for source in ["aws", "hashicorp/aws", "HashiCorp/AWS", "registry.opentofu.org/hashicorp/aws"] {
        assert!(has("aws_vpc", source), "{source}");
    }
    for source in ["", "/", "acme/aws", "google", "awscc"] {
        assert!(!has("aws_vpc", source), "{source}");
    }
    assert!(has("github_team", "integrations/github") && has("github_team", "hashicorp/github"));
    assert!(has("terraform_data", "terraform.io/builtin/terraform"));
    assert!(has("google_project", "google") && !has("google_project", "hashicorp/google-beta"));
    assert!(!has("aws_nothing", "aws") && !has("aws_caller_identity", "aws"));
}

#[test]
fn another_major_version_has_no_table() {
    let has = |constraint| Providers::default().schema(Mode::Managed, "aws_vpc", "aws", &[constraint]).is_some();
    assert!(has(">= 4.0"));
    assert!(!has("~> 5.0"));
}

#[test]
fn every_mode_is_bundled_and_decoded_once() {
    assert_eq!(bundled(Mode::Managed, "terraform_data").authority, Authority::BuiltIn);
    assert_eq!(bundled(Mode::Data, "terraform_remote_state").authority, Authority::BuiltIn);
    assert_eq!(bundled(Mode::Ephemeral, "random_password").authority, Authority::Bundled);
    let (first, second) = (bundled(Mode::Data, "aws_vpc"), bundled(Mode::Data, "aws_vpc"));
    assert!(Arc::ptr_eq(&first.unset(Timing::ReadDuringPlan), &second.unset(Timing::ReadDuringPlan)));
}

#[test]
fn only_what_the_provider_alone_sets_is_pending() {
    use Reason::{Computed, DataSource, DeferredData, Provider};
    let instance = bundled(Mode::Managed, "aws_instance");
    let reasons = |timing| ["id", "arn", "subnet_id", "tags", "timeouts"].map(|it| reason(&instance.unset(timing), it));
    assert_eq!(reasons(Timing::Created), [Computed, Computed, Provider, Provider, Provider]);
    assert_eq!(reasons(Timing::Imported), [Provider; 5]);
    assert_eq!(reasons(Timing::ReadDuringPlan), [DataSource; 5]);
    assert_eq!(reasons(Timing::ReadAfterApply), [DeferredData, DeferredData, DataSource, DataSource, DataSource]);
    assert_eq!(reason(&supplied().unset(Timing::Created), "id"), Provider);
    assert_eq!(reason(&unset_without_schema(Timing::Created), "id"), Computed);
    assert_eq!(reason(&unset_without_schema(Timing::Imported), "id"), Provider);
}

#[test]
fn sensitive_attributes_are_marked() {
    let unset = bundled(Mode::Managed, "random_password").unset(Timing::Created);
    assert_eq!(unset.get("result").unwrap().marks(), Marks::SENSITIVE);
    assert_eq!(unset.get("id").unwrap().marks(), Marks::empty());
}

#[test]
fn facts_add_to_schemas() {
    let created = |type_name| bundled(Mode::Managed, type_name).unset(Timing::Created);
    assert_eq!(reason(&created("aws_acm_certificate"), "domain_validation_options"), Reason::Provider);
    assert_eq!(reason(&created("google_storage_bucket"), "effective_labels"), Reason::Provider);
    assert!(created("terraform_data").get("id").unwrap().is_not_null());
    assert!(!created("null_resource").get("id").unwrap().is_not_null());
    assert!(must_be_object("kubernetes_manifest", "manifest"));
    assert!(!must_be_object("terraform_data", "input"));
}

#[test]
fn every_fact_names_a_real_attribute() {
    for (fact, pattern, attributes) in facts::lines() {
        assert!(["object", "planned", "not-null"].contains(&fact), "{fact}");
        for name in attributes.split(' ').filter(|_| !pattern.ends_with('*')) {
            assert!(bundled(Mode::Managed, pattern).body.attribute(name).is_some(), "{pattern}.{name}");
        }
    }
}

#[test]
fn attributes_that_may_be_blocks_are_lenient() {
    let group = bundled(Mode::Managed, "aws_security_group");
    let ingress = &group.body.attribute("ingress").unwrap().ty;
    assert!(ingress.element().unwrap().as_object().unwrap().attributes().iter().all(|it| it.optional));
    assert!(!group.unset(Timing::Created).get("ingress").unwrap().ty().has_optional());
}

#[test]
fn nested_types_and_blocks_have_their_implied_types() {
    let server = supplied();
    let port = server.body.attribute("ports").unwrap().ty.element().unwrap().as_object().unwrap();
    assert_eq!(["from", "to"].map(|name| port.get(name).unwrap().optional), [false, true]);
    let unset = server.unset(Timing::Created);
    let types = ["any", "disk", "named", "one", "ports"].map(|name| unset.get(name).unwrap().ty().to_string());
    assert_eq!(types, ["any", "set(object)", "map(object)", "object", "map(object)"]);
    assert_eq!(server.body.block("disk").unwrap().nesting, Nesting::Set);
}

#[test]
fn supplied_schemas_win_whatever_the_version() {
    let mut providers = Providers::default();
    providers.add_schemas(&SUPPLIED.replace("Acme/cloud", "hashicorp/aws").replace("cloud_server", "aws_vpc")).unwrap();
    let vpc = providers.schema(Mode::Managed, "aws_vpc", "aws", &["~> 3.0"]).unwrap();
    assert_eq!(vpc.authority, Authority::User);
    assert_eq!(vpc.body.attribute("key").unwrap().ty, Type::String);
}

#[test]
fn other_files_are_refused() {
    let invalid_type = SUPPLIED.replace("\"dynamic\"", "\"list\"");
    let nested = SUPPLIED.replace("\"dynamic\"", &"[".repeat(10_000));
    for json in ["", "{}", r#"{"format_version": "1.2"}"#, &SUPPLIED.replace("1.0", "2.0"), &invalid_type, &nested] {
        assert!(Providers::default().add_schemas(json).is_err(), "{json:.40}");
    }
}

#[test]
fn the_table_gives_back_what_was_written() {
    let table = generate::from_json(SUPPLIED).unwrap().table;
    assert_eq!(table::find(&table, &key("acme/cloud", Mode::Managed, "cloud_server")).unwrap(), supplied().body);
    assert_eq!(table::find(&table, &key("acme/cloud", Mode::Data, "cloud_server")), None);
}

#[test]
fn conventions_cover_only_names_that_are_always_primitive() {
    assert!(["account_id", "name", "description", "zone"].into_iter().all(takes_primitive));
    assert!(!["tags", "labels", "triggers", ""].into_iter().any(takes_primitive));
}
