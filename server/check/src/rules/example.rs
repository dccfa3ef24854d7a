//! The examples in the doc comments of rules and fixes, which are both the manual and tests.

/// A `diff` fence: `main.tf`, then other files after `--- path` lines, before and after a repair.
pub struct Example<'a> {
    /// The word after `diff`. For a rule it says how the code before does: `fails`, `misleads` or `fragile`.
    /// With `loses`, it is the edit that is at fault.
    pub verdict: &'a str,
    pub before: String,
    pub after: String,
}

impl<'a> Example<'a> {
    pub fn all(page: &'a str) -> Vec<Example<'a>> {
        page.split("```").skip(1).step_by(2).filter_map(Example::parse).collect()
    }

    /// `fenced` is what stands between the fences.
    pub fn parse(fenced: &'a str) -> Option<Example<'a>> {
        let (verdict, diff) = fenced.strip_prefix("diff")?.split_once('\n')?;
        let without = |sign: char| {
            let kept = diff.lines().filter(|line| !line.starts_with(sign));
            kept.flat_map(|line| [line.get(1..).unwrap_or_default(), "\n"]).collect()
        };
        Some(Example { verdict: verdict.trim(), before: without('+'), after: without('-') })
    }
}

/// A doc comment without the space that starts each line.
pub fn markdown(docs: &str) -> String {
    docs.lines().flat_map(|line| [line.strip_prefix(' ').unwrap_or(line), "\n"]).collect()
}
