//! Headless Neovim, set up with nothing but `editors/neovim`.

use std::path::Path;
use std::process::Command;

use crate::support::{COMPOSITE_KEY, FAULTY, Headline, Output, Project, WRAP_IN_OBJECT, repository};
use crate::terraform::planned_instances;

/// Opens a file, waits for that many problems, and repairs each with the action of that title, if one is given.
fn edit(project: &Project, file: &str, problems: usize, title: &str) {
    let binaries = Path::new(env!("CARGO_BIN_EXE_tfeach")).parent().unwrap().to_path_buf();
    let path = std::env::var_os("PATH").unwrap();
    let mut nvim = Command::new("nvim");
    nvim.args(["--clean", "-n", "--headless", "--cmd", "lua vim.opt.rtp:append(vim.env.PLUGIN)"])
        .args(["--cmd", "lua vim.lsp.enable('tfeach')", file, "-c", "lua dofile(vim.env.SCRIPT)"])
        .current_dir(&project.root)
        .env("PATH", std::env::join_paths([binaries].into_iter().chain(std::env::split_paths(&path))).unwrap())
        .env("XDG_STATE_HOME", project.path("../state"))
        .env("PLUGIN", repository().join("editors/neovim"))
        .env("SCRIPT", repository().join("server/tfeach/tests/tools/neovim.lua"))
        .env("PROBLEMS", problems.to_string())
        .env("TITLE", title);
    let output = Output::of(&mut nvim, "");
    assert_eq!(output.status, 0, "{file}: {}", output.stderr);
}

fn repairs(headline: &Headline) {
    let project = headline.broken();
    project.write(".git/HEAD", "");
    edit(&project, headline.file, headline.faults, headline.title);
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
    edit(&project, "a.yaml.tftpl", 1, "");
    edit(&project, "tofu/main.tofu", 1, "");
}
