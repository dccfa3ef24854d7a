//! Hover on a value: its type, and what it is in each environment, instance and round.

use tfeach_values::Shape;

use super::page::{Hover, code, some_of};
use super::subject::Asked;
use crate::prelude::*;
use crate::whereabouts::Whereabouts;

const MOST_GROUPS: usize = 8;
/// Nested values say nothing in a few lines, so fewer are shown.
const MOST_NESTED_GROUPS: usize = 3;
const MOST_CAUSES: usize = 2;
/// The lines that all the values share, and the least that one gets.
const LINES: usize = 28;
const LEAST_LINES: usize = 5;
const WIDTH: usize = 120;
const WORK_OF_SIGHTING: usize = 6;

/// One evaluation of the subject.
struct Sighting {
    value: Value,
    whereabouts: Whereabouts,
    /// In a branch that is not taken, or a body with no instance or round.
    is_skipped: bool,
}

/// The sightings of one pass, under its name.
type Named = (String, Vec<Sighting>);

/// Equal values.
struct Group<'a> {
    value: Value,
    /// What it looks like, if that is all that can be compared.
    look: Option<String>,
    /// Each with the position of its pass.
    members: Vec<(usize, &'a Sighting)>,
}

pub(super) fn describe(analysis: &Analysis, asked: Asked, page: &mut Hover, cancel: &Cancel) {
    let place = match asked {
        Asked::Expression(expr) | Asked::LoopVariable(ForClause { collection: expr, .. }, _) => expr.span,
        Asked::Declaration(block) => block.header(),
    };
    let probe = analysis.probe(place, cancel).for_display();
    let mut is_whole = true;
    let visited = probe.each_scenario(|pass| sight(&probe, pass, asked, &mut is_whole));
    let mut passes: Vec<Named> =
        visited.scenarios.into_iter().map(|(it, seen)| (scenario_name(&probe, &it), seen)).collect();
    let any = |passes: &[Named], is_it: fn(&Sighting) -> bool| passes.iter().flat_map(|it| &it.1).any(is_it);
    let is_reached = any(&passes, |it| !it.is_skipped);
    let was_met = any(&passes, |_| true);
    passes.iter_mut().for_each(|it| it.1.retain(|it| !it.is_skipped || !is_reached && it.value.is_wholly_known()));
    if !any(&passes, |_| true) {
        passes = probe.open_passes().map(|pass| (String::new(), sight(&probe, pass, asked, &mut is_whole))).collect();
        let is_reached = any(&passes, |it| !it.is_skipped);
        passes.iter_mut().for_each(|it| it.1.retain(|it| !it.is_skipped || !is_reached));
    }
    passes.retain(|it| !it.1.is_empty());
    if passes.is_empty() {
        return;
    }
    let has_data =
        any(&passes, |it| it.value.is_known() || it.value.as_unknown().is_some_and(|it| it.as_record().is_some()));
    let secrets = if has_data { probe.secrets() } else { Secrets::of(analysis, Vec::new()) };
    // A literal may be worked into a secret, which then has another origin.
    let is_secret = secrets.is_in_secret_template
        || matches!(asked, Asked::Expression(expr) if secrets.covers(expr.span) && constant(expr).is_ok());
    let (mut groups, ungrouped) = group(&passes);
    for group in &mut groups {
        group.value = if is_secret { group.value.clone().marked(Marks::MASKED) } else { secrets.mask(&group.value) };
    }
    show_groups(&groups, ungrouped, &passes, &secrets, page);
    // Half-typed code is skipped too, for being that.
    let is_damaged = |source: Arc<Source>| match source.kind() {
        Some(FileKind::Config | FileKind::Terragrunt) => !source.body().errors.is_empty(),
        _ => !source.template().errors.is_empty(),
    };
    let is_unused = was_met && !is_reached && !analysis.workspace().source(place.file).is_ok_and(is_damaged);
    explain(analysis, &groups, is_unused, page);
    if is_unused {
        page.say("With the current inputs, no instance, round or branch uses this.");
    }
    if !is_whole {
        page.say("There may be more: tfeach stopped early, to answer at once.");
    }
    page.say_left_out(visited.left_out);
}

fn sight(probe: &Probe, pass: Pass, asked: Asked, is_whole: &mut bool) -> Vec<Sighting> {
    let seen = RefCell::new(Vec::new());
    let note = |value: Value, frame: &Frame, is_skipped: bool| {
        if !probe.is_stopped() {
            probe.spend(WORK_OF_SIGHTING + if value.is_wholly_known() { 0 } else { value.weight().min(1000) / 8 });
            seen.borrow_mut().push(Sighting { value, whereabouts: Whereabouts::of(frame), is_skipped });
        }
    };
    let observe = |event: &Event, frame: &Frame| match (*event, asked) {
        (Event::Reached { value, .. }, Asked::LoopVariable(clause, variable)) => {
            let is_empty = value.known_length() == Some(0);
            frame.peek_rounds(clause, &mut |round| {
                bound(round, clause, variable)
                    .into_iter()
                    .for_each(|it| note(it, round, frame.is_skipped() || is_empty));
            });
        }
        (Event::Reached { value, .. }, _) => note(value.clone(), frame, frame.is_skipped()),
        _ => {}
    };
    let visit = |frame: &Frame| match asked {
        Asked::Declaration(block) => {
            frame.module().item_at(block.header()).into_iter().for_each(|it| note(frame.value_of(it), frame, false));
        }
        _ => probe.evaluate(frame),
    };
    *is_whole &= probe.run(pass, &observe, &visit);
    seen.take()
}

fn bound(round: &Frame, clause: &ForClause, variable: &Ident) -> Option<Value> {
    let binding = round.bindings().next()?;
    Some(if clause.value_variable() == Some(variable) { &binding.value } else { &binding.key }.clone())
}

/// Also returns how many sightings there was no group left for.
fn group(passes: &[Named]) -> (Vec<Group<'_>>, usize) {
    let (mut groups, mut ungrouped) = (Vec::<Group>::new(), 0);
    for (position, sighting) in passes.iter().enumerate().flat_map(|(at, it)| it.1.iter().map(move |it| (at, it))) {
        let value = with_arguments(&sighting.value);
        // Grouping secrets by what they hold would tell which are equal.
        let is_opaque = !value.is_wholly_known() || value.has_secret();
        let look = is_opaque.then(|| show::pretty(&value, Some(4 * LINES)));
        let is_same = |group: &Group| group.look == look && (is_opaque || identical(&group.value, &value));
        let most = if groups.iter().any(|it| it.value.depth() > 1) { MOST_NESTED_GROUPS } else { MOST_GROUPS };
        match groups.iter().position(is_same) {
            Some(same) => groups[same].members.push((position, sighting)),
            None if groups.len() < most => groups.push(Group { value, look, members: vec![(position, sighting)] }),
            None => ungrouped += 1,
        }
    }
    (groups, ungrouped)
}

/// The value with each resource in it as the arguments that it is given.
fn with_arguments(value: &Value) -> Value {
    match value.as_unknown().and_then(|it| it.as_record()) {
        Some(record) if record.schema.is_some() && !record.fields.is_empty() => {
            with_arguments(&Value::object(record.fields.to_vec())).marked(value.marks())
        }
        _ if value.has_unseen() => value.map_parts(with_arguments),
        _ => value.clone(),
    }
}

pub(super) fn show_one(value: &Value, page: &mut Hover) {
    show_type(&[value], page);
    if value.is_known() || value.is_pending() || value.is_secret() {
        page.show(text(value, LINES));
    }
}

fn show_groups(groups: &[Group], ungrouped: usize, passes: &[Named], secrets: &Secrets, page: &mut Hover) {
    if let [only] = groups {
        return show_one(&only.value, page);
    }
    show_type(&groups.iter().map(|group| &group.value).collect::<Vec<_>>(), page);
    let room = (LINES / groups.len()).max(LEAST_LINES);
    let entry = |group: &Group| format!("# {}\n{}", label(group, passes, secrets), text(&group.value, room));
    let mut entries: Vec<String> = groups.iter().map(entry).collect();
    entries.extend(
        (ungrouped > 0).then(|| format!("# … and {}", counted(ungrouped, "more evaluation", "more evaluations"))),
    );
    page.show(entries.join("\n"));
}

/// Where a group's value is met. An environment that has it throughout is named as a whole.
fn label(group: &Group, passes: &[Named], secrets: &Secrets) -> String {
    let mut places: Vec<(&str, Option<&Sighting>)> = Vec::new();
    for members in group.members.chunk_by(|a, b| a.0 == b.0) {
        let (name, all) = &passes[members[0].0];
        let name = if passes.len() > 1 { name.as_str() } else { "" };
        if members.len() == all.len() && members.len() > 1 && !name.is_empty() {
            places.push((name, None));
        } else {
            places.extend(members.iter().map(|member| (name, Some(member.1))));
        }
    }
    let text = |(name, sighting): &(&str, Option<&Sighting>)| {
        let whereabouts = sighting.map(|it| it.whereabouts.text(secrets)).unwrap_or_default();
        match (*name, whereabouts.as_str()) {
            ("", "") => "in one call".into(),
            (only, "") | ("", only) => only.into(),
            (name, whereabouts) => format!("{name}: {whereabouts}"),
        }
    };
    some_of(places.iter().map(text), places.len())
}

/// The type is spelt out only where no value shows it.
fn show_type(values: &[&Value], page: &mut Hover) {
    let is_telling = |value: &&Value| value.is_known() && !value.is_null() && value.known_length() != Some(0);
    let types: Vec<Type> = values.iter().map(|value| type_with_shape(value)).filter(|it| !it.is_dynamic()).collect();
    let whole = types.first().filter(|_| !values.iter().any(is_telling)).map(|ty| show::constraint(ty, Some(LINES)));
    match whole {
        Some(whole) if whole.contains('\n') => page.show(whole),
        Some(whole) => page.say(code(&whole)),
        None if types.is_empty() => page.say(code("any")),
        None => {
            let mut names: Vec<String> = types.iter().map(|ty| code(&ty.to_string())).collect();
            names.sort();
            names.dedup();
            page.say(names.join(" or "));
        }
    }
}

/// The type, with what tfeach knows of the parts whose type Terraform leaves open.
fn type_with_shape(value: &Value) -> Type {
    let Some(unknown) = value.as_unknown().filter(|it| it.ty.has_dynamic()) else { return value.ty() };
    match &unknown.shape {
        Shape::Elements { kind: Kind::Mapping, element } => Type::map(type_with_shape(element)),
        Shape::Elements { kind: Kind::Set, element } => Type::set(type_with_shape(element)),
        Shape::Elements { element, .. } => Type::list(type_with_shape(element)),
        Shape::Record(record) => {
            let attribute =
                |(name, field): &(_, Value)| AttributeType::required(Clone::clone(name), type_with_shape(field));
            Type::object(record.fields.iter().map(attribute).collect())
        }
        Shape::None | Shape::Sample(_) => unknown.ty.clone(),
    }
}

/// A string of several lines is shown as a heredoc.
fn text(value: &Value, room: usize) -> String {
    let string = value.as_str().filter(|it| it.trim_end().contains('\n') && !value.is_secret());
    let Some(string) = string else {
        let has_failed =
            value.as_unknown().is_some_and(|it| matches!(it.cause.reason, Reason::Failed | Reason::Discarded));
        return if has_failed { "(fails)".into() } else { show::pretty(value, Some(room)) };
    };
    let cut = |line: &str| match line.char_indices().nth(WIDTH) {
        Some((end, _)) => show::printable(&line[..end].replace('\t', "  ")) + "…",
        None => show::printable(&line.replace('\t', "  ")),
    };
    let mut lines: Vec<String> = string.lines().take(room).map(cut).collect();
    let left = string.lines().count() - lines.len();
    lines.extend((left > 0).then(|| format!("… {}", counted(left, "more line", "more lines"))));
    format!("<<EOT\n{}\nEOT", lines.join("\n"))
}

/// Says why the values, or parts of them, are not known.
fn explain(analysis: &Analysis, groups: &[Group], is_unused: bool, page: &mut Hover) {
    let unknowns = groups.iter().flat_map(|group| [group.value.first_pending(), group.value.first_unknown()]);
    let mut sentences = Vec::new();
    // In unused code, a stand-in is unknown only because there is nothing for it to stand for.
    for unknown in unknowns.flatten().filter(|it| !is_unused || it.cause.reason != Reason::Varies) {
        let state = match unknown.cause.reason {
            Reason::Failed | Reason::Discarded => "No value",
            reason if reason.is_pending() => "Pending",
            _ => "Unseen",
        };
        let sentence = match state {
            "No value" if page.span.contains(unknown.cause.span) => "No value: this expression fails.".into(),
            _ => format!("{state}: {}.", page.why(analysis.workspace(), &unknown.cause)),
        };
        if !sentences.contains(&sentence) {
            sentences.push(sentence);
        }
    }
    sentences.into_iter().take(MOST_CAUSES).for_each(|sentence| page.say(sentence));
}
