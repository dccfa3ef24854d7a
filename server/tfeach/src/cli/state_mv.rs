//! The shell commands that `tfeach refactor --state-mv` prints.

use std::path::Path;

use tfeach_eval::BlockKind;
use tfeach_eval::paths::{path_of, relative};
use tfeach_rewrite::UnwrittenMove;

use super::output::printable;

/// One paragraph for each deployment, since each has its own state.
pub fn script(moves: &[UnwrittenMove], here: &Path) -> String {
    let mut script = String::new();
    let has_state =
        |(_, from, to): &&UnwrittenMove| from != to && !matches!(from.kind(), BlockKind::Data | BlockKind::Ephemeral);
    let moves: Vec<&UnwrittenMove> = moves.iter().filter(has_state).collect();
    for deployment in moves.chunk_by(|one, other| one.0 == other.0) {
        let scenario = &deployment[0].0;
        let folder = relative(&path_of(scenario.root), here);
        let environment =
            if scenario.name.is_empty() { String::new() } else { format!(", with the state of {}", scenario.name) };
        script += &format!(
            "\n{}\n",
            printable(&format!("# In {}{environment}:", if folder.is_empty() { "." } else { &folder }))
        );
        for (_, from, to) in deployment {
            script += &format!("terraform state mv {} {}\n", quoted(&from.to_string()), quoted(&to.to_string()));
        }
    }
    script
}

fn quoted(address: &str) -> String {
    format!("'{}'", address.replace('\'', r"'\''"))
}
