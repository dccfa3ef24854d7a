//! Measures completion, hover and inlay hints on a folder of repositories. `docs/accuracy.md` has the method and the figures.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use clap::{Parser, ValueEnum};
use cpu_time::ProcessTime;
use tfeach::Disk;
use tfeach_check::Analysis;
use tfeach_eval::module::dynamic_iterator;
use tfeach_eval::paths::FileKind;
use tfeach_eval::{Cancel, Change, Inputs, Module, Source, Workspace};
use tfeach_ide::Completion;
use tfeach_ide::impact::Marks;
use tfeach_syntax::{Body, ExprKind, Ident, Span};

#[derive(Parser)]
struct Options {
    /// A folder with one repository in each of its folders.
    repositories: PathBuf,
    /// Take only every Nth place.
    #[arg(long, default_value_t = 1)]
    every: usize,
    /// Also cut what follows the name on its line, which leaves brackets and strings open.
    #[arg(long)]
    cut_line: bool,
    /// Instead, ask at this many seeded positions, each in the whole file and in the file cut there.
    #[arg(long)]
    positions: Option<usize>,
    /// What to ask at the seeded positions.
    #[arg(long, value_enum, default_value_t = Request::Completion)]
    request: Request,
    /// Ask only in the whole file, once it has been checked, as when the user has stopped typing.
    #[arg(long)]
    checked: bool,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Request {
    Completion,
    Hover,
    /// For the whole file.
    Hints,
}

#[derive(Default)]
struct Tally {
    /// Hits and places.
    all: (usize, usize),
    /// The same where a type in the module declares an attribute of that name.
    declared: (usize, usize),
    failures: usize,
    times: Vec<Duration>,
}

fn main() -> anyhow::Result<()> {
    let options = Options::parse();
    let folders = std::fs::read_dir(dunce::canonicalize(&options.repositories)?)?;
    let mut roots: Vec<PathBuf> = folders.flatten().map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    roots.sort();
    let mut tally = Tally::default();
    for root in &roots {
        let workspace = Workspace::new(Arc::new(Disk::new(root, Vec::new())), root);
        let analysis = Analysis::new(workspace, vec![root.clone()], Inputs::default());
        let first = tally.times.len();
        match options.positions {
            Some(count) => ask_anywhere(&analysis, root, count.div_ceil(roots.len()), &options, &mut tally),
            None => ask_after_dots(&analysis, &options, &mut tally),
        }
        eprintln!("{}: {}", root.display(), percentiles(&mut tally.times[first..]));
    }
    for (title, (hits, places)) in [("all places", tally.all), ("name declared in the module", tally.declared)] {
        if places > 0 {
            eprintln!("{title}: {hits} of {places} ({:.1}%)", 100.0 * hits as f64 / places as f64);
        }
    }
    eprintln!("in all: {}", percentiles(&mut tally.times));
    anyhow::ensure!(tally.failures == 0, "{} requests failed", tally.failures);
    Ok(())
}

fn percentiles(times: &mut [Duration]) -> String {
    times.sort();
    let at = |percent: usize| times.get(times.len() * percent / 100).copied().unwrap_or_default();
    format!("{} requests, median {:.1?}, 95th percentile {:.1?}", times.len(), at(50), at(95))
}

/// Prints each miss.
fn ask_after_dots(analysis: &Analysis, options: &Options, tally: &mut Tally) {
    let mut places = Vec::new();
    for module in &analysis.layout().modules {
        for source in module.sources.iter().filter(|source| !source.is_json()) {
            find_places(&source.body().tree, &mut vec!["each"], &mut |name| places.push((module, source, name)));
        }
    }
    for (module, source, name) in places.into_iter().step_by(options.every.max(1)) {
        let (before, after) = (&source.text[..name.span.start as usize], &source.text[name.span.end as usize..]);
        let after = if options.cut_line { after.trim_start_matches(|c| c != '\n' && c != '\r') } else { after };
        let offered = ask(analysis, source, format!("{before}{after}"), before.len(), tally);
        let (is_hit, is_declared) = (offered.iter().any(|it| it.label == *name.name), declares(module, &name.name));
        for (hits, places) in [&mut tally.all].into_iter().chain(is_declared.then_some(&mut tally.declared)) {
            *hits += usize::from(is_hit);
            *places += 1;
        }
        if !is_hit {
            let (line, kind) = (source.lines().line(before.len()) + 1, if is_declared { "declared" } else { "other" });
            println!("{}:{line}\t{}\t{kind}\t{} offered", source.path.display(), name.name, offered.len());
        }
    }
}

/// Visits the NAME of each `each.value.NAME` and `ITERATOR.value.NAME`.
fn find_places<'a>(body: &'a Body, iterators: &mut Vec<&'a str>, visit: &mut dyn FnMut(&'a Ident)) {
    for attribute in &body.attributes {
        attribute.value.walk(&mut |expr| {
            if let Some(outer) = expr.as_attr()
                && let Some(inner) = outer.base.as_attr().filter(|inner| inner.name.name == "value")
                && inner.base.as_name().is_some_and(|name| iterators.contains(&name.as_str()))
            {
                visit(&outer.name);
            }
        });
    }
    for block in &body.blocks {
        let outside = iterators.len();
        iterators.extend(dynamic_iterator(block).map(|name| name.as_str()));
        find_places(&block.body, iterators, visit);
        iterators.truncate(outside);
    }
}

/// From the text alone: whether the type of any variable has an attribute of this name, at any depth.
fn declares(module: &Module, name: &str) -> bool {
    let mut found = false;
    for ty in module.variables.values().filter_map(|variable| variable.type_expression()) {
        ty.walk(&mut |expr| {
            if let ExprKind::Object(items) = &expr.kind {
                found |= items.iter().any(|item| item.key.as_string().is_some_and(|key| key == name));
            }
        });
    }
    found
}

fn ask_anywhere(analysis: &Analysis, root: &Path, count: usize, options: &Options, tally: &mut Tally) {
    let (workspace, mut random) = (analysis.workspace(), fastrand::Rng::with_seed(1));
    let files = workspace.discover(root);
    let is_code = |path: &&PathBuf| !matches!(FileKind::of(path), Some(FileKind::Terragrunt | FileKind::Settings));
    let sources = files.iter().filter(is_code).filter_map(|path| workspace.source(workspace.resolve(path)).ok());
    let sources: Vec<Arc<Source>> = sources.collect();
    analysis.layout();
    if options.checked {
        analysis.check(&Cancel::default());
    }
    for _ in 0..count {
        let Some(source) = random.choice(&sources) else { return };
        let offset = source.text.floor_char_boundary(random.usize(..=source.text.len()));
        for text in [&source.text[..], &source.text[..offset]].into_iter().take(if options.checked { 1 } else { 2 }) {
            match options.request {
                Request::Completion => drop(ask(analysis, source, text.into(), offset, tally)),
                _ => ask_to_show(analysis, source, text, offset, options, tally),
            }
        }
    }
}

/// The same as [`ask`], for hover and hints. An answer fails if it lies off the file's characters.
fn ask_to_show(analysis: &Analysis, source: &Source, text: &str, offset: usize, options: &Options, tally: &mut Tally) {
    let (start, cancel) = (ProcessTime::now(), Cancel::default());
    let edited = (!options.checked).then(|| analysis.changed(&[Change::Text(source.path.to_path_buf(), text.into())]));
    let analysis = edited.as_ref().unwrap_or(analysis);
    let spans = catch_unwind(AssertUnwindSafe(|| match options.request {
        Request::Hover => Vec::from_iter(
            tfeach_ide::hover(analysis, Span::new(source.id, offset, offset), Marks::default, &cancel)
                .map(|it| it.span),
        ),
        _ => tfeach_ide::hints(analysis, Span::new(source.id, 0, text.len()), Marks(None), &cancel)
            .iter()
            .map(|hint| hint.at)
            .collect(),
    }));
    tally.times.push(start.elapsed());
    tally.all = (tally.all.0 + usize::from(spans.as_ref().is_ok_and(|it| !it.is_empty())), tally.all.1 + 1);
    if !spans.is_ok_and(|spans| spans.iter().all(|span| span.file == source.id && text.get(span.range()).is_some())) {
        tally.fail(source, offset, text);
    }
}

impl Tally {
    fn fail(&mut self, source: &Source, offset: usize, text: &str) {
        println!("{} failed at byte {offset} of {}", source.path.display(), text.len());
        self.failures += 1;
    }
}

/// Times the edit and the request together, with nothing of the edited file parsed and no check run. The time is
/// that of the processor over all threads, which other work on the machine hardly changes.
fn ask(analysis: &Analysis, source: &Source, text: String, offset: usize, tally: &mut Tally) -> Vec<Completion> {
    let (start, at) = (ProcessTime::now(), Span::new(source.id, offset, offset));
    let edited = analysis.changed(&[Change::Text(source.path.to_path_buf(), text.as_str().into())]);
    let scope = tfeach_ide::CompletionScope { snippets: true, everyday: true };
    let offered = catch_unwind(AssertUnwindSafe(|| tfeach_ide::complete(&edited, at, scope, &Cancel::default())));
    tally.times.push(start.elapsed());
    let can_apply = |it: &Completion| {
        it.edit.span.contains(at) && text.get(it.edit.span.range()).is_some_and(|old| !old.contains(['\r', '\n']))
    };
    offered.ok().filter(|offered| offered.iter().all(can_apply)).unwrap_or_else(|| {
        tally.fail(source, offset, &text);
        Vec::new()
    })
}
