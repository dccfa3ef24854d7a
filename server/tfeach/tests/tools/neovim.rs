//! Headless Neovim, set up with nothing but `editors/neovim`.

use std::process::Command;

use crate::support::{ALIGN_DIRECTIVES, COMPOSITE_KEY, FAULTY, Headline, Output, Project, WRAP_IN_OBJECT, repository};
use crate::terraform::planned_instances;
use crate::{FINISHED, READS_YAML, TERRAGRUNT_UNIT, UNFINISHED, path_with_tfeach};

/// Opens a file and runs Lua that uses the steps in `neovim.lua`. Returns what that wrote.
fn drive(project: &Project, file: &str, steps: &str) -> String {
    let mut nvim = Command::new("nvim");
    nvim.args(["--clean", "-n", "--headless", "--cmd", "lua vim.opt.rtp:append(vim.env.PLUGIN)"])
        .args(["--cmd", "lua vim.lsp.enable('tfeach')", file, "-c", "lua dofile(vim.env.SCRIPT)"])
        .current_dir(&project.root)
        .env("PATH", path_with_tfeach())
        .env("XDG_STATE_HOME", project.path("../state"))
        .env("PLUGIN", repository().join("editors/neovim"))
        .env("SCRIPT", repository().join("server/tfeach/tests/tools/neovim.lua"))
        .env("STEPS", steps);
    let output = Output::of(&mut nvim, "");
    assert_eq!(output.status, 0, "{file}: {}", output.stderr);
    output.stdout
}

fn repairs(headline: &Headline) {
    let project = headline.broken();
    project.write(".git/HEAD", "");
    drive(&project, headline.file, &format!("repair_all({}, {:?})", headline.faults, headline.title));
    assert_eq!(planned_instances(&project), headline.expected_instances());
}

#[test]
fn converts_to_composite_keys() {
    repairs(&COMPOSITE_KEY);
}

#[test]
fn wraps_the_outer_type() {
    repairs(&WRAP_IN_OBJECT);
}

#[test]
fn attaches_to_templates_and_opentofu_files_with_no_root_marker() {
    let call = "output \"a\" {\n  value = templatefile(\"a.yaml.tftpl\", {})\n}\n";
    let project = Project::new(&[("main.tf", call), ("a.yaml.tftpl", "a: ${host}\n"), ("tofu/main.tofu", FAULTY)]);
    drive(&project, "a.yaml.tftpl", "wait_for_problems(1) assert(syntax_at(1, 4) == 'tftplDelimiter')");
    drive(&project, "tofu/main.tofu", "wait_for_problems(1) assert(syntax_at(1, 1) ~= '')");
}

#[test]
fn repairs_a_template() {
    repairs(&ALIGN_DIRECTIVES);
}

#[test]
fn follows_a_data_file_on_disk() {
    let project = Project::new(&[("main.tf", READS_YAML), ("sizes.yaml", "db: 1\n")]);
    drive(
        &project,
        "main.tf",
        "wait_for_problems(1) vim.fn.writefile({ 'web: 1' }, 'sizes.yaml') wait_for_problems(0)",
    );
}

#[test]
fn the_health_check_tells_a_good_setup_from_a_bad_one() {
    let project = Project::new(&[("main.tf", FAULTY)]);
    let good = drive(&project, "main.tf", "wait_for_problems(1) print_health()");
    assert!(good.contains(env!("CARGO_PKG_VERSION")) && good.contains("Running for"), "{good}");
    assert!(!good.contains("ERROR") && !good.contains("WARNING"), "{good}");
    let bad = drive(&project, "notes.txt", "vim.lsp.config('tfeach', { cmd = { 'absent' } }) print_health()");
    assert!(bad.contains("`absent` is not on PATH"), "{bad}");
}

#[test]
fn hovers_in_a_terragrunt_unit() {
    let shown = drive(&Project::new(TERRAGRUNT_UNIT), "prod/terragrunt.hcl", "print_hover(1, 1)");
    assert!(shown.contains("\"prod-web\""), "{shown}");
}

#[test]
fn completes_renames_and_formats() {
    let project = Project::new(&[("main.tf", UNFINISHED)]);
    drive(&project, "main.tf", "wait_for_problems(1) complete(3, '.re', 'var.region') rename(1, 11, 'zone') format()");
    assert_eq!(std::fs::read_to_string(project.path("main.tf")).unwrap(), FINISHED);
}
