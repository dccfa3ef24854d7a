//! Any project is checked, expanded and fixed with no panic.
//!
//! The input is `main.tf`, up to the first line of the form `--- path`, which starts another file.

#![no_main]

use std::path::{Component, Path};
use std::sync::Arc;

use tfeach_check::Analysis;
use tfeach_eval::{Cancel, Change, EmptyHost, Inputs, Workspace};
use tfeach_rewrite::edit;

/// Each fix is verified by another check, so trying them all would leave little time for new inputs.
const FINDINGS_TO_FIX: usize = 3;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let root = Path::new("/project");
    let file = |section: &str| {
        let (name, text) = section.split_once('\n')?;
        let is_plain = !name.is_empty() && Path::new(name).components().all(|it| matches!(it, Component::Normal(_)));
        is_plain.then(|| Change::Text(root.join(name).components().collect(), text.into()))
    };
    let files: Vec<Change> = format!("main.tf\n{input}").split("\n--- ").filter_map(file).collect();
    let (workspace, _) = Workspace::new(Arc::new(EmptyHost), root).changed(&files);
    let (analysis, cancel) = (Analysis::new(workspace, vec![root.into()], Inputs::default()), Cancel::default());

    let findings = analysis.check(&cancel).expect("nothing cancels the check");
    for finding in &findings {
        analysis.holds_secret(finding.span);
    }
    analysis.layout().scenarios.iter().for_each(|scenario| drop(tfeach_ide::instances(&analysis, scenario)));
    for fix in findings.iter().take(FINDINGS_TO_FIX).flat_map(|finding| tfeach_rewrite::fixes(&analysis, finding, &cancel)) {
        for edits in fix.edits.chunk_by(|a, b| a.span.file == b.span.file) {
            let source = analysis.workspace().source(edits[0].span.file).expect("a fix edits a file that exists");
            assert!(edit::apply(&source.text, edits).is_some(), "{fix:?} does not fit its file");
        }
    }
});
