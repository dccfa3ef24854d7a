//! A template as one call renders it. Only what is secret or not known is held back, which the call's own value
//! cannot show: one such part makes all of that secret or unknown.

use tfeach_syntax::IfDirective;
use tfeach_values::convert::convert;

use crate::prelude::*;
use crate::whereabouts::Whereabouts;

/// A preview ends after this many bytes, or this many rounds of loops.
const MOST_BYTES: usize = 4 << 20;
const MOST_ROUNDS: usize = 200_000;
const MOST_RENDERINGS: usize = 200;
const SECRET: &str = "(sensitive value)";
const FAILS: &str = "(fails)";

/// One evaluation of a `templatefile` call.
pub struct Rendering {
    pub template: FileId,
    /// It stays the same while the files are edited.
    pub id: String,
    /// The environment and the instance, for people.
    pub label: String,
}

/// The first renderings of the template at a place: the file itself, or what the call there reads.
pub fn renderings(analysis: &Analysis, place: Span, cancel: &Cancel) -> Vec<Rendering> {
    let Ok(source) = analysis.workspace().source(place.file) else { return Vec::new() };
    let call = match source.kind() {
        Some(FileKind::Config) => match call_at(&source.around(place)) {
            None => return Vec::new(),
            call => call,
        },
        Some(FileKind::Template) | None => None,
        Some(_) => return Vec::new(),
    };
    let probe = analysis.probe(call.unwrap_or(source.span()), cancel).for_display();
    if probe.homes.is_empty() {
        return Vec::new();
    }
    let (found, secrets) = (RefCell::new(Vec::new()), probe.secrets());
    let list = |pass| {
        let ids = Ids::default();
        let observe = |event: &Event, frame: &Frame| {
            let Event::Rendering { template, call: inner, .. } = *event else { return };
            let id = ids.next(analysis, frame, template.id);
            let outermost = frame.template_calls().last().unwrap_or(inner).span;
            if call.map_or(template.id == source.id, |call| call == outermost) && found.borrow().len() < MOST_RENDERINGS
            {
                found.borrow_mut().push(Rendering { template: template.id, id, label: label(&probe, frame, &secrets) });
            }
        };
        probe.run(pass, &observe, &|frame| probe.evaluate(frame));
    };
    probe.each_scenario(list);
    if found.borrow().is_empty() {
        probe.open_passes().for_each(list);
    }
    found.take()
}

/// The text of a rendering, if there still is one with this id.
pub fn render(analysis: &Analysis, template: FileId, id: &str, cancel: &Cancel) -> Option<String> {
    let source = analysis.workspace().source(template).ok()?;
    let tree = &source.template().tree;
    let ExprKind::Template(whole) = &tree.kind else { return None };
    let mut probe = analysis.probe(tree.span, cancel).for_display();
    probe.effort = Effort::Complete;
    let scenario = probe.scenarios.iter().find(|it| id.starts_with(&start_of_id(analysis, Some(it))));
    let passes = scenario.map_or_else(|| probe.open_passes().collect(), |it| vec![Pass::Scenario(it.clone())]);
    let (secrets, text) = (Secrets::complete(analysis).seen_from(template), RefCell::new(None));
    for pass in passes {
        let (ids, is_next) = (Ids::default(), Cell::new(false));
        let observe = |event: &Event, frame: &Frame| match *event {
            Event::Rendering { template: read, .. } if read.id == template => {
                is_next.set(ids.next(analysis, frame, template) == id);
            }
            Event::Reached { .. } if is_next.take() => {
                let mut writer = Writer { secrets: &secrets, text: String::new(), rounds: 0 };
                if let Some(error) = source.template().errors.first() {
                    let line = source.lines().line(error.span.start as usize) + 1;
                    writer.text = format!(
                        "(fails: the template has a syntax error on line {line}, so what follows is a guess)\n"
                    );
                }
                // Even the template's own text is part of a secret rendering.
                match secrets.is_in_secret_template {
                    true => writer.text.push_str(SECRET),
                    false => writer.parts(&whole.parts, frame),
                }
                text.replace(Some(writer.finish()));
                probe.stop();
            }
            _ => {}
        };
        probe.run(pass, &observe, &|frame| probe.evaluate(frame));
    }
    text.take().filter(|_| !cancel.is_cancelled())
}

/// The `templatefile` call around a place, or else the only one in its argument.
fn call_at(around: &Surroundings) -> Option<Span> {
    let is_call = |expr: &Expr| expr.as_call().is_some_and(|call| call.plain_name() == "templatefile");
    if let Some(call) = around.expressions.iter().rfind(|expr| is_call(expr)) {
        return Some(call.span);
    }
    let mut calls = Vec::new();
    around.attribute?.value.walk(&mut |expr| calls.extend(is_call(expr).then_some(expr.span)));
    calls.pop().filter(|_| calls.is_empty())
}

/// Counts the renderings of each template in each instance of a declaration.
#[derive(Default)]
struct Ids(RefCell<FxHashMap<(FileId, Address), usize>>);

impl Ids {
    fn next(&self, analysis: &Analysis, frame: &Frame, template: FileId) -> String {
        let (address, mut counts) = (frame.address(), self.0.borrow_mut());
        let count = counts.entry((template, address.clone())).or_default();
        *count += 1;
        format!("{}{address} {count}", start_of_id(analysis, frame.scenario()))
    }
}

fn start_of_id(analysis: &Analysis, scenario: Option<&Scenario>) -> String {
    let root = |it: &Scenario| relative(&path_of(it.root), analysis.workspace().root());
    scenario.map(|it| format!("{} {} ", show::quoted(&root(it)), show::quoted(&it.name))).unwrap_or_default()
}

fn label(probe: &Probe, frame: &Frame, secrets: &Secrets) -> String {
    let place = Whereabouts::of(frame).in_declaration(frame).text(secrets);
    match frame.scenario().map(|scenario| scenario_name(probe, scenario)).filter(|name| !name.is_empty()) {
        Some(name) => format!("{place} in {name}"),
        None => place,
    }
}

struct Writer<'a> {
    secrets: &'a Secrets,
    text: String,
    rounds: usize,
}

impl Writer<'_> {
    fn is_full(&self) -> bool {
        self.text.len() > MOST_BYTES || self.rounds > MOST_ROUNDS
    }

    fn finish(self) -> String {
        let end = if self.is_full() { "\n(the preview ends here)\n" } else { "" };
        format!("{}{end}", tfeach_syntax::nfc(&self.text))
    }

    fn parts(&mut self, parts: &[Part], frame: &Frame) {
        for part in parts {
            match part {
                _ if self.is_full() => return,
                Part::Literal { text, .. } => self.text.push_str(text),
                Part::Interpolation { value, .. } => match self.read(value, &Type::String, frame) {
                    Ok(value) => self.text.push_str(value.as_str().map_or(FAILS, |text| text)),
                    Err(placeholder) => self.text.push_str(&placeholder),
                },
                Part::If(directive) => self.choice(directive, frame),
                Part::For(directive) => self.repetition(directive, frame),
            }
        }
    }

    /// A value that may be shown, or the words that stand in its place.
    fn read(&self, expr: &Expr, ty: &Type, frame: &Frame) -> Result<Value, String> {
        let value = self.secrets.mask(&frame.peek(expr).ok_or(FAILS)?);
        match value.as_unknown() {
            Some(unknown) if matches!(unknown.cause.reason, Reason::Failed | Reason::Discarded) => Err(FAILS.into()),
            Some(_) => Err(show::brief(&value)),
            None if value.is_secret() => Err(show::brief(&value)),
            None => convert(&value, ty).ok().filter(|it| !it.is_null()).ok_or(FAILS.into()),
        }
    }

    /// Where the condition is held back, so is which branch is taken.
    fn choice(&mut self, directive: &IfDirective, frame: &Frame) {
        match self.read(&directive.condition, &Type::Bool, frame) {
            Ok(truth) if truth.as_bool() == Some(true) => self.parts(&directive.then, frame),
            Ok(_) => self.parts(&directive.otherwise, frame),
            Err(placeholder) => {
                self.text += &format!("%{{ if {placeholder} }}");
                self.parts(&directive.then, frame);
                if directive.else_marker.is_some() {
                    self.text += "%{ else }";
                    self.parts(&directive.otherwise, frame);
                }
                self.text += "%{ endif }";
            }
        }
    }

    /// Where the collection is held back, one round stands for all.
    fn repetition(&mut self, directive: &ForDirective, frame: &Frame) {
        let clause = &directive.clause;
        let collection =
            self.read(&clause.collection, &Type::Dynamic, frame).and_then(|it| match access::entries(&it) {
                Some(entries) => Ok(entries.len()),
                None if it.kind().is_collection() => Err("(unseen)".into()),
                None => Err(FAILS.into()),
            });
        if let Err(placeholder) = &collection {
            let names: Vec<&str> = clause.variables.iter().map(|variable| variable.name.as_str()).collect();
            self.text += &format!("%{{ for {} in {placeholder} }}", names.join(", "));
        }
        let mut left = *collection.as_ref().unwrap_or(&1);
        frame.peek_rounds(clause, &mut |round| {
            if left > 0 && !self.is_full() {
                left -= 1;
                self.rounds += 1;
                self.parts(&directive.body, round);
            }
        });
        if collection.is_err() {
            self.text += "%{ endfor }";
        }
    }
}
