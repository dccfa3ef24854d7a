//! The report, as text and as Markdown. What is the same in several environments is said once.

use std::fmt::Write;
use std::path::Path;

use tfeach_check::impact::{Base, Environment, Group, Place, Report, summary, word};
use tfeach_values::show::printable;

use crate::prelude::*;

/// A report shows this many causes, instances of each, environments of each, and undecided things. It counts the rest.
const MOST_SECTIONS: usize = 20;
const MOST_ROWS: usize = 10;
const MOST_NAMES: usize = 4;

/// Users' text stands in it only between backticks, and holds none.
#[derive(Default)]
pub struct Page {
    sections: Vec<Section>,
    /// Where each section is, by its headline.
    positions: FxHashMap<String, usize>,
    undecided: Vec<Section>,
    totals: String,
}

#[derive(Default)]
struct Section {
    headline: String,
    place: String,
    rank: (bool, bool),
    environments: Vec<Str>,
    /// Those of the first environment.
    rows: Vec<String>,
    more_rows: usize,
    advice: Vec<&'static str>,
}

impl Page {
    /// Files are named from `here`.
    pub fn of(reports: &[(&Base, &Analysis, &Report)], here: &Path) -> Page {
        let mut page = Page::default();
        for (base, analysis, report) in reports {
            for environment in report.shown() {
                let name = environment.name(analysis.workspace());
                for group in &environment.groups {
                    let side = base.analysis().filter(|_| group.place.is_in_base).unwrap_or(analysis);
                    page.add(environment, group, name.clone(), place(side.workspace(), group.place, here));
                }
                page.add_undecided(environment, analysis.workspace(), name);
            }
        }
        page.sections.sort_by_key(|it| it.rank);
        let all = || reports.iter().flat_map(|(_, _, report)| report.shown());
        let changes = all().flat_map(|it| it.impact.changes.iter().map(move |change| (change, it.is_certain(change))));
        let compared = counted(all().count(), "environment", "environments");
        page.totals = match summary(changes) {
            _ if all().count() == 0 => "The edit reaches no environment.".into(),
            none if none.is_empty() && page.undecided.is_empty() => format!("No changes in {compared}."),
            none if none.is_empty() => format!("No changes that can be told in {compared}."),
            some => format!("In {compared}: {some}."),
        };
        page
    }

    fn add(&mut self, environment: &Environment, group: &Group, name: Str, place: String) {
        let headline = environment.headline(group).to_string();
        let position = *self.positions.entry(headline.clone()).or_insert(self.sections.len());
        if position == self.sections.len() {
            let row = |change| {
                let mark = if environment.is_certain(change) { "" } else { "?" };
                format!("{:8} {}", format!("{}{mark}", word(change.action)), environment.detail(change))
            };
            self.sections.push(Section {
                rank: (!group.is_warning(), !environment.members(group).any(|it| it.is_loss())),
                rows: environment.members(group).take(MOST_ROWS).map(row).collect(),
                more_rows: group.members.len().saturating_sub(MOST_ROWS),
                advice: environment.advice(group),
                environments: Vec::new(),
                headline,
                place,
            });
        }
        self.sections[position].environments.push(name);
    }

    fn add_undecided(&mut self, environment: &Environment, workspace: &Workspace, name: Str) {
        for (address, reason) in environment.undecided(workspace) {
            let position = *self.positions.entry(reason.clone()).or_insert(self.undecided.len());
            if position == self.undecided.len() {
                self.undecided.push(Section { headline: reason, ..Section::default() });
            }
            let section = &mut self.undecided[position];
            if section.environments.last() != Some(&name) {
                section.environments.push(name.clone());
            }
            if section.environments.len() == 1 && !address.is_empty() {
                section.rows.push(address);
            }
        }
    }

    pub fn text(&self) -> String {
        self.write(&Style { heading: "", bullet: "  ", gap: "", indent: "  " })
    }

    pub fn markdown(&self) -> String {
        let page = self.write(&Style { heading: "### ", bullet: "- ", gap: "\n", indent: "" });
        format!("## Impact of this change\n\n{page}")
    }

    fn write(&self, style: &Style) -> String {
        let Style { heading, bullet, gap, indent } = style;
        let mut out = String::new();
        for section in self.sections.iter().take(MOST_SECTIONS) {
            let _ = writeln!(
                out,
                "{heading}{}\n{gap}{indent}at {}{}{gap}",
                printable(&section.headline),
                printable(&section.place),
                printable(&section.whereabouts())
            );
            let more = (section.more_rows > 0).then(|| format!("… and {} more", section.more_rows));
            out.extend(section.rows.iter().chain(&more).map(|row| format!("{bullet}{}\n", printable(row))));
            out.extend(section.advice.iter().map(|line| format!("{gap}{indent}{line}\n")));
            out.push('\n');
        }
        out += &left_out(&self.sections, "cause", "causes");
        if !self.undecided.is_empty() {
            let _ = writeln!(out, "{heading}Undecided{gap}");
            for section in self.undecided.iter().take(MOST_SECTIONS) {
                let subject =
                    if section.rows.is_empty() { String::new() } else { format!("{}: ", names(&section.rows)) };
                let _ = writeln!(
                    out,
                    "{bullet}{}",
                    printable(&format!("{subject}{}{}", section.headline, section.whereabouts()))
                );
            }
            out.push('\n');
        }
        out + &left_out(&self.undecided, "reason", "reasons") + &self.totals + "\n"
    }
}

struct Style {
    heading: &'static str,
    bullet: &'static str,
    /// Markdown needs an empty line around a list.
    gap: &'static str,
    indent: &'static str,
}

impl Section {
    fn whereabouts(&self) -> String {
        if self.environments == ["."] { String::new() } else { format!(", in {}", names(&self.environments)) }
    }
}

fn names(all: &[impl AsRef<str>]) -> String {
    describe::names(&all.iter().map(|it| it.as_ref().replace('`', "\\u0060")).collect::<Vec<_>>(), MOST_NAMES)
        .to_string()
}

fn left_out(sections: &[Section], one: &str, many: &str) -> String {
    match sections.len().saturating_sub(MOST_SECTIONS) {
        0 => String::new(),
        rest => format!(
            "… and {}. `--format json` lists everything.\n\n",
            counted(rest, &format!("more {one}"), &format!("more {many}"))
        ),
    }
}

fn place(workspace: &Workspace, Place { span, is_in_base }: Place, here: &Path) -> String {
    let line = workspace.source(span.file).map_or(1, |it| it.lines().line(span.start as usize) + 1);
    let file = names(&[format!("{}:{line}", relative(&path_of(span.file), here))]);
    if is_in_base { format!("{file} of the base") } else { file }
}
