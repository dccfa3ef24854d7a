use std::process::Command;

use crate::support::{Output, repository};

#[test]
fn the_expected_layout_is_terraforms() {
    let read = |name| std::fs::read_to_string(repository().join("tests/formatting").join(name)).unwrap();
    for line_end in ["\n", "\r\n"] {
        let output =
            Output::of(Command::new("terraform").args(["fmt", "-"]), &read("before.tf").replace('\n', line_end));
        assert_eq!(output.stdout, read("after.tf").replace('\n', line_end), "{}", output.stderr);
    }
}
