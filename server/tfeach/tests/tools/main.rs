//! Tests that need Terraform or an editor on `PATH`. `scripts/test-with-tools.sh` installs them and runs these.

#[allow(dead_code, unused_imports, reason = "the other test binary uses the rest")]
#[path = "../support/mod.rs"]
mod support;

mod differential;
mod fetch;
mod fixes;
mod formatting;
mod founding;
mod generated;
mod helix;
mod impact;
mod loader;
mod lsp;
mod mutants;
mod neovim;
mod refactorings;
mod safety;
mod sarif;
mod terraform;
mod terragrunt;

/// Has a problem unless `sizes.yaml` has the key `web`.
const READS_YAML: &str = "locals {\n  size = yamldecode(file(\"sizes.yaml\")).web\n}\n";

/// A `PATH` on which an editor finds the tfeach under test.
fn path_with_tfeach() -> std::ffi::OsString {
    let binaries = std::path::Path::new(env!("CARGO_BIN_EXE_tfeach")).parent().unwrap().to_path_buf();
    let path = std::env::var_os("PATH").unwrap();
    std::env::join_paths([binaries].into_iter().chain(std::env::split_paths(&path))).unwrap()
}

/// A unit that starts with its inputs, one of which does not fit.
const TERRAGRUNT_UNIT: &[(&str, &str)] = &[
    (".git/HEAD", ""),
    ("root.hcl", "locals {\n  stage = path_relative_to_include()\n}\n"),
    ("prod/main.tf", "variable \"names\" {\n  type = string\n}\nvariable \"size\" {\n  type = number\n}\n"),
    (
        "prod/terragrunt.hcl",
        "inputs = { names = \"${include.root.locals.stage}-web\", size = \"large\" }\n\
         include \"root\" {\n  path   = find_in_parent_folders(\"root.hcl\")\n  expose = true\n}\n",
    ),
];

/// Badly spaced, with a variable to rename on the first line and a reference to complete on the third.
const UNFINISHED: &str = "variable \"region\" {}\noutput \"a\" {\nvalue=var\n}\n";
/// The same after a completion, a rename and a format.
const FINISHED: &str = "variable \"zone\" {}\noutput \"a\" {\n  value = var.zone\n}\n";
