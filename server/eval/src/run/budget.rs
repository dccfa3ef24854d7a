//! The limits on evaluation, and the count of steps that bounds its time and its memory.

use std::sync::LazyLock;

use tfeach_syntax::Span;
use tfeach_values::functions::MAX_CACHED_PATTERNS;
use tfeach_values::{Marks, Reason, Value};

use super::frame::Heed;
use super::{Frame, Run};

/// Past a limit, a fault names it and the value is unseen.
pub mod limits {
    /// Of one block, in one instance of its module.
    pub const INSTANCES_OF_BLOCK: usize = 100_000;
    /// Of one scenario.
    pub const INSTANCES: usize = 300_000;
    pub const MODULE_DEPTH: usize = 32;
    pub const TEMPLATE_DEPTH: usize = 64;
    /// Declarations that wait on one another.
    pub const CHAIN: usize = 5_000;
    /// Expressions that wait on one another, through all of a chain.
    pub const NESTING: usize = 50_000;
    /// For one local, output or instance of a block.
    pub const STEPS_OF_ITEM: u64 = 5_000_000;
    /// For one module or scenario.
    pub const STEPS: u64 = 12_000_000;
}

/// Once a run's steps are spent, each item may still take this many, so that the small ones are checked.
const STEPS_OF_LATE_ITEM: u64 = 500;
/// The late items together may take this many.
const RESERVE: u64 = 1_000_000;
/// The deadline of an item that has been stopped, and has said why.
pub(super) const CUT_OFF: u64 = 0;
/// A step is about the time or the memory that one part of a value takes to make. Comparing parts is much cheaper.
const PARTS_COMPARED_PER_STEP: usize = 16;

/// A fault is told to observers, and leaves a value with a cause of its own.
pub(super) const STEPS_OF_FAULT: usize = 16;

/// Asking the disk where a path leads.
pub(super) const STEPS_OF_PATH: usize = 100;
/// Reading a file and taking its digest.
pub(super) const BYTES_READ_PER_STEP: usize = 512;
/// Compiling a short regular expression or glob.
pub(super) const STEPS_OF_PATTERN: usize = 300;

impl Run<'_> {
    pub(super) fn charge(&self, steps: usize) {
        self.steps.set(self.steps.get().saturating_add(steps as u64));
    }

    /// What compiling a function's regular expression takes, unless the run has paid for that lately.
    pub(super) fn cost_of_pattern(&self, function: &str, args: &[Value]) -> usize {
        let text = |position: usize| args.get(position).and_then(Value::as_str);
        let pattern = match function {
            "regex" | "regexall" => text(0),
            "replace" => text(1).filter(|it| it.starts_with('/')),
            _ => None,
        };
        let mut paid = self.patterns.borrow_mut();
        let Some(pattern) = pattern.filter(|it| !paid.contains(*it)) else { return 0 };
        if paid.len() == MAX_CACHED_PATTERNS {
            paid.clear();
        }
        paid.insert(pattern.clone());
        // A counted repetition is compiled once for each round, and a Unicode class has hundreds of ranges.
        let counts = pattern.split(['{', ',', '}']).filter_map(|count| count.parse::<usize>().ok());
        let round = if pattern.contains("\\p") || pattern.contains("\\P") { 2_000 } else { 8 };
        STEPS_OF_PATTERN + 8 * pattern.len() + round * counts.max().unwrap_or(1).clamp(1, 1_000)
    }

    /// Runs work that is charged and tallied apart from whatever asked for it.
    pub(super) fn with_fresh_budget<T>(&self, work: impl FnOnce() -> T) -> T {
        let (tally, start) = (self.tally.take(), self.steps.get());
        let least = if self.is_out_of_reserve() { 0 } else { STEPS_OF_LATE_ITEM };
        let allowance = limits::STEPS.saturating_sub(start).clamp(least, limits::STEPS_OF_ITEM);
        let deadline = self.deadline.replace(start + allowance);
        let result = work();
        // What waits at the head of a chain must not get its whole allowance after the run's is gone.
        let latest = limits::STEPS.max(self.steps.get() + least);
        self.deadline.set(if deadline == CUT_OFF {
            CUT_OFF
        } else {
            (deadline + self.steps.get() - start).min(latest)
        });
        self.tally.set(tally);
        result
    }

    /// Whether the item in hand must stop.
    pub(super) fn is_spent(&self) -> bool {
        self.steps.get() > self.deadline.get() || self.cancel.is_cancelled()
    }

    /// Whether no more instances may be made.
    pub(super) fn is_exhausted(&self) -> bool {
        self.steps.get() > limits::STEPS || self.cancel.is_cancelled()
    }

    pub(super) fn is_out_of_reserve(&self) -> bool {
        self.steps.get() > limits::STEPS + RESERVE
    }
}

impl Frame<'_> {
    #[cold]
    pub(super) fn out_of_steps(&self, span: Span) -> Value {
        static WHAT: LazyLock<String> = LazyLock::new(|| {
            format!("{} evaluation steps for one declaration, or {} in all", limits::STEPS_OF_ITEM, limits::STEPS)
        });
        self.cut_off(span, &WHAT)
    }

    /// Reports a limit, and ends the work on the item in hand.
    pub(super) fn cut_off(&self, span: Span, what: &str) -> Value {
        if self.run.deadline.get() == CUT_OFF {
            return self.unseen(Reason::Limit, what, span);
        }
        // No observer hears of what happens in a peek, so the limit is left for the next step to report.
        self.run.deadline.set(if self.heed == Heed::Peek { CUT_OFF + 1 } else { CUT_OFF });
        self.stop_at(span, what)
    }

    /// Charges for work before it is done, or returns the value to go on with if it is too much.
    pub(super) fn afford(&self, steps: usize, span: Span) -> Result<(), Value> {
        if self.run.steps.get().saturating_add(steps as u64) > self.run.deadline.get() {
            return Err(self.out_of_steps(span));
        }
        self.run.charge(steps);
        Ok(())
    }
}

pub(super) fn cost_of_comparing(a: &Value, b: &Value) -> usize {
    a.weight().min(b.weight()) / PARTS_COMPARED_PER_STEP
}

/// Between a number and a string. Working out digits takes far longer than copying them.
pub(super) fn cost_of_recasting(from: &Value, to: &Value) -> usize {
    let digits = to.as_str().map_or(0, |digits| digits.len().saturating_sub(20));
    from.weight() + to.weight() - 2 + 4 * digits
}

/// Much of a large value is often passed through as it is, so this errs on the low side.
pub(super) fn cost_of_converting(value: &Value) -> usize {
    value.weight() / 8
}

/// What a function takes to read its arguments.
pub(super) fn cost_of_reading(function: &str, args: &[Value]) -> usize {
    let cost = |arg: &Value| match function {
        // Taking the marks off copies the value.
        _ if arg.all_marks().intersects(Marks::SECRET) => cost_of_converting(arg),
        "lookup" | "element" | "one" | "coalescelist" | "slice" | "sensitive" => 0,
        "templatefile" | "templatestring" => 0,
        "length" if arg.as_str().is_none() => 0,
        "keys" | "values" | "merge" | "concat" | "zipmap" | "reverse" => breadth(arg) / PARTS_COMPARED_PER_STEP,
        "contains" | "index" => breadth(arg) / PARTS_COMPARED_PER_STEP,
        "flatten" | "coalesce" | "tolist" | "tomap" => cost_of_converting(arg),
        // Sorting a set of collections writes each element out, at each level.
        "toset" | "setunion" | "setintersection" | "setsubtract" => arg.weight() * arg.depth().max(1),
        _ if is_decoding_of_file(function, arg) => 0,
        "yamldecode" | "jsondecode" | "csvdecode" | "regexall" | "replace" => arg.weight() * 4,
        _ => arg.weight() - 1,
    };
    args.iter().map(cost).sum()
}

/// What a function's result adds to the parts that it shares with its arguments.
pub(super) fn cost_of_result(function: &str, args: &[Value], result: &Value) -> usize {
    let is_shared = matches!(function, "file" | "lookup" | "element" | "one" | "coalescelist" | "sensitive");
    if is_shared || args.iter().any(|arg| is_decoding_of_file(function, arg)) {
        return 0;
    }
    let given: usize = args.iter().map(Value::weight).sum();
    let made = breadth(result).max(result.weight().saturating_sub(given));
    // Each row of a product is a container of its own.
    if function == "setproduct" { made * 5 } else { made }
}

fn breadth(value: &Value) -> usize {
    value.as_str().map_or_else(|| value.parts().size_hint().0, |text| text.len() / Value::BYTES_PER_WEIGHT)
}

/// A file is decoded once, however often it is asked for.
fn is_decoding_of_file(function: &str, arg: &Value) -> bool {
    matches!(function, "yamldecode" | "jsondecode" | "csvdecode") && arg.as_text().is_some_and(|it| it.is_whole_file())
}
