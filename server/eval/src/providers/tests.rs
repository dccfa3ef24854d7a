use tfeach_values::{Fields, Marks, Reason, Type, Value};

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

fn pins(source: &str, constraint: &str) -> Pins {
    let mut pins = Pins::default();
    pins.require(source, &[constraint]);
    pins
}

fn at(source: &str, constraint: &str) -> Provider {
    Providers::default().provider(source, &pins(source, constraint))
}

fn bundled(mode: Mode, type_name: &str) -> Arc<Schema> {
    let provider = type_name.split('_').next().unwrap();
    at(provider, "").schema(mode, type_name).unwrap_or_else(|| panic!("{type_name} is missing"))
}

fn supplied() -> Arc<Schema> {
    let mut providers = Providers::default();
    providers.add_schemas(&format!("\u{feff}{SUPPLIED}")).unwrap();
    providers.provider("acme/cloud", &Pins::default()).schema(Mode::Managed, "cloud_server").unwrap()
}

fn reason(fields: &Fields, name: &str) -> Reason {
    fields.get(name).unwrap().as_unknown().unwrap().cause.reason
}

#[test]
fn a_source_may_be_spelt_in_several_ways() {
    let has = |type_name, source| at(source, "").schema(Mode::Managed, type_name).is_some();
    for source in ["aws", "hashicorp/aws", "HashiCorp/AWS", "registry.opentofu.org/hashicorp/aws"] {
        assert!(has("aws_vpc", source), "{source}");
    }
    for source in ["", "/", "acme/aws", "google", "awscc"] {
        assert!(!has("aws_vpc", source), "{source}");
    }
    assert!(has("github_team", "integrations/github") && has("github_team", "hashicorp/github"));
    assert!(has("terraform_data", "terraform.io/builtin/terraform"));
    assert!(has("google_project", "google") && has("google_project", "hashicorp/google-beta"));
    assert!(!has("aws_nothing", "aws") && !has("aws_caller_identity", "aws"));
}

#[test]
fn the_newest_major_version_that_is_allowed_has_the_table() {
    let version = |constraint| at("aws", constraint).release.map(|it| it.number[0]);
    assert_eq!([">= 4.0", "~> 5.0", "< 5", "4.2.0", "~> 3.0"].map(version), [Some(6), Some(5), Some(4), Some(4), None]);
    let old = at("aws", "~> 3.0");
    assert!(!old.has_table() && old.schema(Mode::Managed, "aws_db_instance").is_none());
    assert!(
        old.nearest_schema(Mode::Managed, "aws_db_instance").unwrap().body.attribute("password").unwrap().sensitive
    );
}

#[test]
fn a_table_knows_how_it_stands_to_the_version_in_use() {
    let standing = |source, constraint| (at(source, constraint).is_exact(), at(source, constraint).may_be_newer());
    assert_eq!(standing("aws", "5.100.0"), (true, false));
    assert_eq!(standing("aws", "5.20.0"), (false, false));
    assert_eq!(standing("aws", "~> 5.0"), (false, true));
    assert_eq!(standing("google-beta", "7.33.0"), (false, true));
}

#[test]
fn every_release_has_types_that_decode() {
    for release in RELEASES.iter() {
        let provider = at(release.source, release.version);
        let mut count = 0;
        for mode in [Mode::Managed, Mode::Data] {
            let names = provider.type_names(mode);
            assert!(names.is_sorted());
            for name in names.iter().step_by(20) {
                assert!(provider.schema(mode, name).is_some(), "{name}");
                count += 1;
            }
        }
        assert!(count > 0 && provider.is_exact(), "{release:?}");
    }
    assert!(include_bytes!("table.bin").len() < 6_000_000);
}

#[test]
fn the_table_has_limits_and_deprecations() {
    let bucket = bundled(Mode::Managed, "aws_s3_bucket");
    assert!(bucket.body.attribute("acl").unwrap().deprecated && !bucket.body.attribute("bucket").unwrap().deprecated);
    assert!(bucket.body.block("website").unwrap().deprecated);
    let cluster = bundled(Mode::Managed, "aws_eks_cluster");
    assert_eq!(cluster.body.block("vpc_config").map(|it| (it.min_items, it.max_items)), Some((1, 1)));
    let release = bundled(Mode::Managed, "helm_release");
    assert_eq!(["set_sensitive", "set"].map(|it| release.body.attribute(it).unwrap().holds_secret()), [true, false]);
}

/// The values are written in HCL.
fn on_change(path: &str, before: &str, after: &str) -> Option<Replacement> {
    let names: Vec<&str> = path.split('.').collect();
    let [type_name, blocks @ .., name] = &names[..] else { panic!("{path} names no argument") };
    let schema = bundled(Mode::Managed, type_name);
    let body = blocks.iter().fold(&schema.body, |body, block| body.body_of(block).unwrap());
    let value = |text| -> Value {
        crate::constant(&tfeach_syntax::parse_expression(tfeach_syntax::FileId::NONE, text).tree).ok().unwrap()
    };
    body.attribute(name).unwrap().on_change(Some(&value(before)), Some(&value(after)))
}

#[test]
fn a_change_replaces_updates_or_is_none() {
    use Replacement::{Always, Never, Sometimes};
    let cases = [
        ("terraform_data.triggers_replace", "1", "2", Some(Always)),
        ("terraform_data.input", "1", "2", Some(Never)),
        ("random_pet.keepers", "{ a = 1 }", "{ a = 2 }", Some(Always)),
        ("random_pet.keepers", "{ a = 1 }", "{ a = 1, b = null }", Some(Never)),
        ("random_pet.length", "null", "2", None),
        ("random_pet.length", "3", "null", Some(Always)),
        ("helm_release.namespace", r#""a""#, r#""b""#, Some(Always)),
        ("helm_release.chart", r#""a""#, r#""b""#, Some(Never)),
        ("aws_subnet.vpc_id", r#""a""#, r#""b""#, Some(Always)),
        ("aws_internet_gateway.vpc_id", r#""a""#, r#""b""#, Some(Never)),
        ("aws_vpc.enable_dns_support", "null", "true", None),
        ("aws_iam_role.path", "null", r#""/""#, None),
        ("aws_iam_policy.policy", r#""{\"a\":1}""#, r#""{ \"a\": 1 }""#, None),
        ("aws_instance.user_data", r#""a""#, r#""b""#, Some(Sometimes)),
        ("aws_instance.subnet_id", r#""a""#, "null", None),
        ("aws_instance.subnet_id", "null", r#""a""#, Some(Sometimes)),
        ("aws_instance.root_block_device.encrypted", "false", "true", Some(Always)),
        ("aws_instance.root_block_device.volume_size", "8", "9", Some(Never)),
        ("aws_security_group.ingress.from_port", "1", "2", Some(Never)),
    ];
    for (path, before, after, expected) in cases {
        assert_eq!(on_change(path, before, after), expected, "{path}: {before} to {after}");
    }
}

#[test]
fn adding_or_removing_a_block_has_a_verdict() {
    let cluster = bundled(Mode::Managed, "aws_eks_cluster");
    let on_change = |name, before, after| cluster.body.block(name).unwrap().on_change(before, after);
    assert_eq!(on_change("outpost_config", 0, 1), Some(Replacement::Always));
    assert_eq!(on_change("encryption_config", 1, 0), Some(Replacement::Sometimes));
    assert_eq!(on_change("timeouts", 0, 1), Some(Replacement::Never));
    assert_eq!(on_change("upgrade_policy", 1, 0), None);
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
        assert!(["object", "planned", "not-null", "single", "required"].contains(&fact), "{fact}");
        for name in attributes.split(' ').filter(|_| !pattern.ends_with('*')) {
            let body = &bundled(Mode::Managed, pattern).body;
            let is_of_block = matches!(fact, "single" | "required");
            assert!(
                if is_of_block { body.block(name).is_some() } else { body.attribute(name).is_some() },
                "{pattern}.{name}"
            );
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
    let vpc = providers.provider("aws", &pins("aws", "~> 3.0")).schema(Mode::Managed, "aws_vpc").unwrap();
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
fn conventions_cover_only_names_that_are_always_primitive() {
    assert!(["account_id", "name", "description", "zone"].into_iter().all(takes_primitive));
    assert!(!["tags", "labels", "triggers", "filter", ""].into_iter().any(takes_primitive));
}
