//! Which files and lines differ between the base and the workspace.

use std::ops::Range;
use std::path::PathBuf;

use tfeach_eval::Dependencies;

use super::Place;
use crate::prelude::*;

/// The lines that were taken out, and those that stand in their place.
type Hunk = (Range<usize>, Range<usize>);

pub(super) struct Edits<'a> {
    before: Option<&'a Workspace>,
    after: &'a Workspace,
    /// In order of path.
    pub files: Vec<FileId>,
    hunks: Cache<FileId, Arc<[Hunk]>>,
}

impl<'a> Edits<'a> {
    pub fn between(before: Option<&'a Workspace>, after: &'a Workspace, paths: &[PathBuf]) -> Edits<'a> {
        let unsaved: FxHashSet<FileId> = after.unsaved_files().collect();
        let mut files: Vec<FileId> = paths.iter().map(|it| id_of(it)).filter(|it| !unsaved.contains(it)).collect();
        let text = |workspace: &Workspace, file| workspace.source(file).ok().map(|it| it.text.clone());
        files.extend(unsaved.into_iter().filter(|file| before.is_some_and(|it| text(it, *file) != text(after, *file))));
        files.sort_by_cached_key(|file| path_of(*file));
        Edits { before, after, files, hunks: Cache::default() }
    }

    /// Whether a result that was worked out from these may be another now.
    pub fn affect(&self, dependencies: &Dependencies) -> bool {
        let is_read = |file: &FileId| {
            let path = path_of(*file);
            let is_in_module = FileKind::of(&path) == Some(FileKind::Config)
                && path.parent().is_some_and(|folder| dependencies.contains(&Dependency::Module(id_of(folder))));
            dependencies.contains(&Dependency::File(*file))
                || is_in_module
                || path.ancestors().any(|folder| dependencies.contains(&Dependency::Tree(id_of(folder))))
        };
        self.files.iter().any(is_read)
    }

    /// The edited line that lies in the span, or that has taken its place.
    pub fn line_in(&self, place: Place) -> Option<Place> {
        let file = Some(place.span.file).filter(|file| self.files.contains(file))?;
        let Ok(current) = self.after.source(file) else { return place.is_in_base.then_some(place) };
        let source = if place.is_in_base { self.before?.source(file).ok()? } else { current.clone() };
        let [mut first, last] = [place.span.start, place.span.end].map(|it| source.lines().line(it as usize));
        // In YAML a key stands on the line above its mapping.
        if !source.has_body()
            && first > 0
            && source.text[source.lines().line_range(first - 1)].trim_end().ends_with(':')
        {
            first -= 1;
        }
        let hunks = self.hunks(file);
        let own = |(old, new): &'_ Hunk| if place.is_in_base { old.clone() } else { new.clone() };
        let hunk = hunks
            .iter()
            .find(|it| own(it).start <= last && first < own(it).end)
            .or_else(|| hunks.iter().find(|it| first < own(it).start && own(it).start <= last))?;
        let (offset, new) = (first.saturating_sub(own(hunk).start), &hunk.1);
        Some(Place::current(code_on(&current, new.start + offset.min(new.len().saturating_sub(1)))))
    }

    /// The first edited line of a file, or its start if it is gone.
    pub fn first_in(&self, file: FileId) -> Option<Place> {
        if !self.files.contains(&file) {
            return None;
        }
        let Ok(source) = self.after.source(file) else { return Some(Place::in_base(Span::new(file, 0, 0))) };
        Some(Place::current(code_on(&source, self.hunks(file).first()?.1.start)))
    }

    /// A line whose spacing alone has changed is not edited.
    fn hunks(&self, file: FileId) -> Arc<[Hunk]> {
        self.hunks.get_or(&file, || {
            let lines = |workspace: Option<&Workspace>| -> Vec<u64> {
                let text = workspace.and_then(|it| it.source(file).ok()).map(|it| it.text.clone()).unwrap_or_default();
                text.lines().map(|line| tfeach_values::hash(line.split_whitespace().collect::<Vec<_>>())).collect()
            };
            let steps =
                similar::capture_diff_slices(similar::Algorithm::Myers, &lines(self.before), &lines(Some(self.after)));
            steps
                .iter()
                .filter(|it| it.tag() != similar::DiffTag::Equal)
                .map(|it| (it.old_range(), it.new_range()))
                .collect()
        })
    }
}

/// A line without its indentation. Past the end of the file it is the last one.
fn code_on(source: &Source, line: usize) -> Span {
    let last = source.lines().line(source.text.trim_end().len());
    let range = source.lines().line_range(line.min(last));
    let code = source.text[range.clone()].trim_start_matches([' ', '\t', '\u{feff}']);
    Span::new(source.id, range.end - code.len(), range.end)
}
