//! The files that fixes or a refactoring change, until they are shown or written.

use std::collections::BTreeMap;
use std::io::IsTerminal;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result};
use tfeach_check::Analysis;
use tfeach_eval::paths::relative;
use tfeach_eval::{Change, Source};
use tfeach_rewrite::edit::{self, Edit};
use tfeach_syntax::Span;

use super::{diff, output, working_directory};
use crate::disk::rewrite::{self, Rewrite};

#[derive(Default)]
pub struct Changes {
    /// Each file as it was read, and its new text.
    files: BTreeMap<Arc<Path>, (Arc<Source>, String)>,
}

impl Changes {
    /// The edits are to `analysis`, which has the changes so far.
    pub fn add(&mut self, analysis: &Analysis, edits: &[Edit]) -> Result<()> {
        for edits in edits.chunk_by(|a, b| a.span.file == b.span.file) {
            let source = analysis.workspace().source(edits[0].span.file).ok().context("cannot read a file to edit")?;
            let text = edit::apply(&source.text, edits).context("the edits do not fit their file")?;
            self.files.entry(source.path.clone()).or_insert((source, String::new())).1 = text;
        }
        Ok(())
    }

    pub fn applied_to(&self, analysis: &Analysis) -> Analysis {
        let inside = self.files.iter().filter(|(path, _)| path.starts_with(analysis.workspace().root()));
        let changes: Vec<_> = inside.map(|(path, (_, text))| Change::Text(path.to_path_buf(), text.into())).collect();
        analysis.changed(&changes)
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    pub fn write(&self) -> Result<()> {
        let here = working_directory()?;
        let files = self.files.iter();
        let files = files.map(|(path, (old, new))| Rewrite { path, name: relative(path, &here), old: &old.text, new });
        rewrite::all(&files.collect::<Vec<_>>())
    }

    /// `before` are the analyses of the files as they were read, which tell what is secret.
    pub fn print_diff(&self, before: &[&Analysis]) -> Result<()> {
        let here = working_directory()?;
        let after: Vec<Analysis> = before.iter().map(|analysis| self.applied_to(analysis)).collect();
        let mut printed = String::new();
        for (path, (old, new)) in &self.files {
            let is_secret = |side: diff::Side, offset: usize| {
                let holds = |analysis: &Analysis| analysis.holds_secret(Span::new(old.id, offset, offset));
                if side == diff::Side::Old { before.iter().copied().any(holds) } else { after.iter().any(holds) }
            };
            let patch = diff::unified(&relative(path, &here), &old.text, new, &is_secret);
            patch.warnings.iter().for_each(|warning| output::tell("warning", warning));
            printed += &patch.text;
        }
        if std::io::stdout().is_terminal() {
            let shown = |line: &str| line.split('\t').map(output::printable).collect::<Vec<_>>().join("\t") + "\n";
            printed = printed.lines().map(shown).collect();
        }
        output::print(&printed).map(drop)
    }
}
