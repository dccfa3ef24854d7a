//! Tests that need Terraform or an editor on `PATH`. `scripts/test-with-tools.sh` installs them and runs these.

#[allow(dead_code, unused_imports, reason = "the other test binary uses the rest")]
#[path = "../support/mod.rs"]
mod support;

mod differential;
mod founding;
mod lsp;
mod neovim;
mod refactorings;
mod terraform;
