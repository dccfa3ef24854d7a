//! Tests that drive the real binary. They are modules of one program because each program has to be linked.

#[path = "../support/mod.rs"]
mod support;

mod cli {
    mod baseline;
    mod changes;
    mod check;
    mod ci;
    mod completions;
    mod environments;
    mod eval;
    mod explain;
    mod faults;
    mod fix;
    mod impact;
    mod inputs;
    mod installed;
    mod instances;
    mod layouts;
    mod objects;
    mod refactor;
    mod remote_units;
    mod rename;
    mod reports;
    mod terragrunt;
    #[cfg(unix)]
    mod trust;
    mod unchecked;
}

mod lsp {
    mod code_actions;
    mod completion;
    mod diagnostics;
    mod disk;
    mod documentation;
    mod everyday_completion;
    mod formatting;
    mod hints;
    mod hover;
    mod impact;
    mod lifecycle;
    mod marker;
    mod navigation;
    mod odd_input;
    mod outline;
    mod previews;
    mod refactorings;
    mod workspaces;
}

mod robustness {
    #[cfg(unix)]
    mod confinement;
    #[cfg(unix)]
    mod histories;
    mod leaks;
    mod limits;
    mod readers;
    mod secrets;
}
