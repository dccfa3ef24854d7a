//! The blocks and arguments of a Terragrunt configuration, with those that only older releases have.

use crate::language::Takes::{Expression, Flag, Keyword, Text};
use crate::language::{BlockType, block, optional, required};

/// Terragrunt evaluates every argument, so what one takes tells only the type of its value.
pub static FILE: BlockType = block(
    "",
    &[],
    &[
        optional("download_dir", Text),
        optional("iam_assume_role_duration", Expression),
        optional("iam_assume_role_session_name", Text),
        optional("iam_role", Text),
        optional("iam_web_identity_token", Text),
        optional("inputs", Expression),
        optional("prevent_destroy", Flag),
        optional("retry_max_attempts", Expression),
        optional("retry_sleep_interval_sec", Expression),
        optional("retryable_errors", Expression),
        optional("skip", Flag),
        optional("terraform_binary", Text),
        optional("terraform_version_constraint", Text),
        optional("terragrunt_version_constraint", Text),
    ],
)
.with(&[
    block("catalog", &[], &[]).open(),
    block("dependencies", &[], &[required("paths", Expression)]),
    DEPENDENCY,
    block("engine", &[], &[]).open(),
    block("errors", &[], &[]).open(),
    EXCLUDE,
    block("feature", &["name"], &[optional("default", Expression)]),
    GENERATE,
    INCLUDE,
    block("locals", &[], &[]).open(),
    REMOTE_STATE,
    TERRAFORM,
]);

const DEPENDENCY: BlockType = block(
    "dependency",
    &["name"],
    &[
        optional("config_path", Text),
        optional("enabled", Flag),
        optional("mock_outputs", Expression),
        optional("mock_outputs_allowed_terraform_commands", Expression),
        optional("mock_outputs_merge_strategy_with_state", Text),
        optional("mock_outputs_merge_with_state", Flag),
        optional("skip_outputs", Flag),
    ],
);

const EXCLUDE: BlockType = block(
    "exclude",
    &[],
    &[
        required("actions", Expression),
        optional("exclude_dependencies", Flag),
        required("if", Flag),
        optional("no_run", Flag),
    ],
);

const GENERATE: BlockType = block(
    "generate",
    &["name"],
    &[
        optional("comment_prefix", Text),
        required("contents", Text),
        optional("disable", Flag),
        optional("disable_signature", Flag),
        optional("hcl_fmt", Flag),
        optional("if_disabled", Text),
        required("if_exists", Keyword(&["error", "overwrite", "overwrite_terragrunt", "skip"])),
        required("path", Text),
    ],
);

const INCLUDE: BlockType =
    block("include", &[], &[optional("expose", Flag), optional("merge_strategy", Text), optional("path", Expression)]);

const REMOTE_STATE: BlockType = block(
    "remote_state",
    &[],
    &[
        required("backend", Text),
        required("config", Expression),
        optional("disable_dependency_optimization", Flag),
        optional("disable_init", Flag),
        optional("encryption", Expression),
        optional("generate", Expression),
    ],
);

const TERRAFORM: BlockType = block(
    "terraform",
    &[],
    &[
        optional("copy_terraform_lock_file", Flag),
        optional("exclude_from_copy", Expression),
        optional("include_in_copy", Expression),
        optional("mutable", Expression),
        optional("source", Text),
        optional("update_source_with_cas", Expression),
    ],
)
.with(&[hook("after_hook"), hook("before_hook"), hook("error_hook"), EXTRA_ARGUMENTS]);

const EXTRA_ARGUMENTS: BlockType = block(
    "extra_arguments",
    &["name"],
    &[
        optional("arguments", Expression),
        required("commands", Expression),
        optional("env_vars", Expression),
        optional("optional_var_files", Expression),
        optional("required_var_files", Expression),
    ],
);

const fn hook(name: &'static str) -> BlockType {
    block(name, &["name"], const { &[required("commands", Expression), required("execute", Expression)] }).open()
}
