//! Unified diffs that `git apply` and `patch -p1` take, and that show no secret.

use std::fmt::Write;
use std::ops::Range;

use similar::{Algorithm, DiffOp, DiffTag};

const CONTEXT: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Old,
    New,
}

#[derive(Default)]
pub struct Patch {
    pub text: String,
    pub warnings: Vec<String>,
}

/// `is_secret` is asked with the offset at which a line starts.
pub fn unified(name: &str, old: &str, new: &str, is_secret: &dyn Fn(Side, usize) -> bool) -> Patch {
    // Only `\n` ends a line for the tools that read a diff.
    let [old_lines, new_lines] = [old, new].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let (old_starts, new_starts) = (starts(&old_lines), starts(&new_lines));
    let shows_secret = |op: &DiffOp| {
        op.old_range().any(|line| is_secret(Side::Old, old_starts[line]))
            || op.new_range().any(|line| is_secret(Side::New, new_starts[line]))
    };
    let ops = similar::capture_diff_slices(Algorithm::Myers, &old_lines, &new_lines);
    // `patch` wants as much context on one side of a change as on the other, so it narrows on both.
    let grouped = |context| (context, similar::group_diff_ops(ops.clone(), context));
    let has_open_context = |(_, hunks): &(usize, Vec<Vec<DiffOp>>)| {
        !hunks.iter().flatten().any(|op| op.tag() == DiffTag::Equal && shows_secret(op))
    };
    let (context, hunks) = (0..=CONTEXT).rev().map(grouped).find(has_open_context).unwrap_or_default();

    let mut patch = Patch::default();
    let mut growth = 0;
    for hunk in &hunks {
        let first_line = hunk.first().map_or(0, |op| op.old_range().start);
        if hunk.iter().any(shows_secret) {
            let place = format!("{name}:{}", first_line + 1);
            patch.warnings.push(format!("the diff is incomplete: the change near {place} would show a secret"));
            continue;
        }
        let [removed, added] =
            [DiffOp::old_range, DiffOp::new_range].map(|of| hunk.iter().map(|op| of(op).len()).sum());
        let moved_line = first_line.saturating_add_signed(growth);
        let _ = writeln!(patch.text, "@@ -{} +{} @@", extent(first_line, removed), extent(moved_line, added));
        growth += added.cast_signed() - removed.cast_signed();
        for op in hunk {
            let is_context = op.tag() == DiffTag::Equal;
            push_lines(&mut patch.text, if is_context { ' ' } else { '-' }, &old_lines, op.old_range());
            push_lines(&mut patch.text, '+', &new_lines, if is_context { 0..0 } else { op.new_range() });
        }
    }
    if !patch.text.is_empty() {
        patch.text.insert_str(0, &format!("--- {}\n+++ {}\n", header("a", name), header("b", name)));
        if context == 0 {
            patch.warnings.push(format!("`{name}` has a secret next to a change, so git needs `apply --unidiff-zero`"));
        }
    }
    patch
}

fn starts(lines: &[&str]) -> Vec<usize> {
    lines.iter().scan(0, |next, line| Some(std::mem::replace(next, *next + line.len()))).collect()
}

/// An empty range is named by the line before it.
fn extent(first: usize, count: usize) -> String {
    format!("{},{count}", first + usize::from(count > 0))
}

fn push_lines(text: &mut String, sign: char, lines: &[&str], range: Range<usize>) {
    for line in &lines[range] {
        let ending = if line.ends_with('\n') { "" } else { "\n\\ No newline at end of file\n" };
        let _ = write!(text, "{sign}{line}{ending}");
    }
}

/// A name that holds a blank or a control character is written as a C string.
fn header(prefix: &str, name: &str) -> String {
    let is_special = |c: char| c.is_ascii_control() || matches!(c, '"' | '\\');
    if !name.contains(|c| c == ' ' || is_special(c)) {
        return format!("{prefix}/{name}");
    }
    let escaped = |c: char| if is_special(c) { format!("\\{:03o}", u32::from(c)) } else { c.into() };
    format!("\"{prefix}/{}\"", name.chars().map(escaped).collect::<String>())
}
