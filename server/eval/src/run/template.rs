//! Rendering strings, heredocs and template files.

use std::sync::Arc;

use tfeach_syntax::{
    Body, Expr, FileId, ForDirective, IfDirective, Part, Span, Str, Template, TemplateForm, normalized,
};
use tfeach_values::functions::{CallError, CallProblem, FileError};
use tfeach_values::{Kind, Marks, Piece, Reason, Shape, Text, Type, Unknown, Value, access};

use super::frame::Heed;
use super::loops::{Rounds, with_marks_on_whole};
use super::{Binder, Event, Fault, Frame, LoopSite, Reach, limits, with_stack};
use crate::settings::Dialect;

const MAX_BYTES: usize = Value::MAX_WEIGHT * Value::BYTES_PER_WEIGHT / 2;
/// Terraform keeps no more than this of the start of an unknown string.
const MAX_PREFIX_BYTES: usize = 128;
/// In parts.
const LONG_TEMPLATE: usize = 100;
/// What an unknown value looks like in a [`Shape::Sample`]. It is a valid scalar in YAML and JSON alike.
const PLACEHOLDER: &str = "0";

/// The text so far. From the first unknown on, it is only a sample.
#[derive(Default)]
struct Output {
    /// The template, once it is known to be rendered.
    place: Option<Span>,
    text: String,
    /// Kept for heredocs and files, whose lines messages point at.
    pieces: Option<Vec<Piece>>,
    marks: Marks,
    /// The length of the text before the first unknown.
    known_length: Option<usize>,
    pending: Option<Value>,
    unseen: Option<Value>,
    /// A limit was met, and this is the result.
    stopped: Option<Value>,
}

impl Output {
    fn push(&mut self, text: &str, source: Span, literal: bool) {
        if let Some(pieces) = self.pieces.as_mut().filter(|_| !text.is_empty()) {
            pieces.push(Piece { offset: self.text.len() as u32, source, literal });
        }
        self.text.push_str(text);
    }

    fn note_unknown(&mut self, value: &Value, reach: Reach) {
        self.known_length.get_or_insert(self.text.len());
        if value.has_unseen() {
            self.unseen.get_or_insert_with(|| value.clone());
        } else if reach < Reach::Possible || self.unseen.is_none() {
            self.pending.get_or_insert_with(|| value.clone());
        }
    }

    fn finish(self) -> Value {
        let text = |string: &str, pieces| Text::new(normalized(string), pieces);
        let value = match (self.stopped, self.known_length, self.pieces) {
            (Some(stopped), ..) => stopped,
            (_, None, None) => Value::string(normalized(&self.text)),
            (_, None, Some(pieces)) => Value::text(text(&self.text, pieces)),
            (_, Some(length), pieces) => {
                let unknown = Unknown::from_operands(Type::String, self.pending.as_ref().or(self.unseen.as_ref()));
                let shape = pieces.map_or(Shape::None, |pieces| Shape::Sample(Arc::new(text(&self.text, pieces))));
                let prefix = &self.text[..self.text.floor_char_boundary(length.min(MAX_PREFIX_BYTES))];
                // With the unseen parts filled in, Terraform may know a longer prefix.
                let loose = if self.pending.is_some() && self.unseen.is_some() { Marks::LOOSE } else { Marks::empty() };
                Value::from(unknown.never_null().starting_with(prefix).shaped(shape)).marked(loose)
            }
        };
        with_marks_on_whole(value, self.marks)
    }
}

impl Frame<'_> {
    pub(super) fn template(&self, expr: &Expr, template: &Template) -> Value {
        if let (true, false, [Part::Interpolation { value, .. }]) =
            (template.passes_through, template.damaged, &*template.parts)
        {
            return self.value(value);
        }
        let mut output = Output { pieces: (template.form != TemplateForm::Quoted).then(Vec::new), ..Output::default() };
        let focused = self.focused_part(expr, template);
        if template.damaged {
            if self.has_focus_in(expr.span) {
                self.heeding(Heed::Discard)
                    .aside(|frame| frame.render(focused.unwrap_or(&template.parts), &mut output));
            }
            return self.unseen(Reason::Failed, "", expr.span);
        }
        if let Some(part) = focused {
            self.render(part, &mut output);
            return self.unseen(Reason::Function, "", expr.span);
        }
        // Most texts come out about as long as they are written.
        output.text.reserve(expr.span.range().len() + 32);
        output.place = Some(expr.span);
        output.pieces.iter_mut().for_each(|pieces| pieces.reserve(template.parts.len()));
        self.render(&template.parts, &mut output);
        output.finish().at(expr.span)
    }

    /// See [`super::Run::rendering_only_focus`].
    fn focused_part<'t>(&self, expr: &Expr, template: &'t Template) -> Option<&'t [Part]> {
        let (focus, parts) = (self.run.focus, &template.parts);
        if !self.run.renders_only_focus
            || parts.len() < LONG_TEMPLATE
            || !expr.span.contains(focus)
            || focus == expr.span
        {
            return None;
        }
        let start = |part: &Part| match part {
            Part::Literal { span, .. } => span.start,
            Part::Interpolation { marker, .. } => marker.span.start,
            Part::If(directive) => directive.open.span.start,
            Part::For(directive) => directive.open.span.start,
        };
        let started = parts.partition_point(|part| start(part) <= focus.start);
        parts.get(started.checked_sub(1)?..started)
    }

    fn render(&self, parts: &[Part], output: &mut Output) {
        for part in parts {
            let start = output.text.len();
            match part {
                _ if output.stopped.is_some() => return,
                Part::Literal { text, span } => self.write(text, *span, true, output),
                Part::Interpolation { marker, value } => self.interpolate(value, marker.span, output),
                Part::If(directive) => with_stack(|| self.render_if(directive, output)),
                Part::For(directive) => with_stack(|| self.render_for(directive, output)),
            }
            // A directive with anything pending inside is pending as a whole.
            if output.pending.is_some() {
                output.known_length = output.known_length.min(Some(start));
            }
        }
    }

    fn write(&self, text: &str, source: Span, literal: bool, output: &mut Output) {
        if output.stopped.is_some() {
            return;
        }
        if output.text.len() + text.len() > MAX_BYTES {
            output.stopped = Some(self.stop_at(source, &format!("strings of {MAX_BYTES} bytes")));
        } else if let Err(unseen) = self.afford(1 + text.len() / Value::BYTES_PER_WEIGHT, source) {
            output.stopped = Some(unseen);
        } else {
            output.push(text, source, literal);
        }
    }

    fn interpolate(&self, expr: &Expr, marker: Span, output: &mut Output) {
        let value = self.value(expr);
        let text = self
            .required_once_known(&value, &Type::String)
            .unwrap_or_else(|| self.fail(Fault::Interpolation { expr, value: &value }));
        self.tell(Event::Inserted { template: output.place.unwrap_or(expr.span), value: &value });
        output.marks |= value.marks() & Marks::SECRET;
        if !text.is_known() {
            output.note_unknown(&text, self.reach);
        }
        self.write(text.as_str().map_or(PLACEHOLDER, Str::as_str), marker, false, output);
    }

    fn render_if(&self, directive: &IfDirective, output: &mut Output) {
        let condition = self.steered(&directive.condition, self.condition(&directive.condition), Some);
        output.marks |= condition.marks() & Marks::SECRET;
        let skip = |frame: &Frame, parts: &[Part]| {
            let mut skipped = Output::default();
            frame.aside(|frame| frame.render(parts, &mut skipped));
            skipped.marks
        };
        let (taken, other) = match condition.as_bool() {
            Some(false) => (&directive.otherwise, &directive.then),
            _ => (&directive.then, &directive.otherwise),
        };
        if condition.is_known() {
            self.render(taken, output);
            // The branch that is not taken still makes the result sensitive. A template call has those marks already.
            let may_mark = || other.iter().any(|part| !matches!(part, Part::Literal { .. }));
            if self.run.focus.is_in_file() || may_mark() && self.template_calls().next().is_none() {
                output.marks |= skip(&self.heeding(Heed::Discard), other);
            }
        } else if condition.is_pending() {
            output.note_unknown(&condition, self.reach);
            let frame = self.heeding(Heed::Discard);
            frame.aside(|frame| frame.render(taken, output));
            output.marks |= skip(&frame, other);
        } else {
            output.note_unknown(&condition, self.reach);
            self.perhaps(|frame| frame.render(taken, output));
            output.marks |= skip(&self.reached(Reach::Possible), other);
        }
    }

    fn render_for(&self, directive: &ForDirective, output: &mut Output) {
        let collection = self.collection(LoopSite::Directive(&directive.clause)).unwrap_or_else(|failed| failed);
        if !collection.is_pending() {
            output.marks |= collection.marks() & Marks::SECRET;
        }
        if access::entries(&collection).is_none() {
            output.note_unknown(&collection, self.reach);
        }
        let span =
            directive.open.span.to(directive.close.map_or(Span { end: u32::MAX, ..directive.open.span }, |it| it.span));
        let wants_sample = output.pieces.is_some();
        let rounds = self.rounds(Binder::For(&directive.clause), &collection, span, wants_sample, &mut |frame| {
            if !frame.is_stand_in_round() {
                return frame.render(&directive.body, output);
            }
            let mut round = Output { pieces: Some(Vec::new()), ..Output::default() };
            frame.render(&directive.body, &mut round);
            output.marks |= round.marks;
            let sample = Text::new(round.text.into(), round.pieces.unwrap_or_default());
            // An empty collection has a stand-in round only for the sake of the focus.
            let repeats = if output.known_length.is_some() && access::entries(&collection).is_none() { 2 } else { 0 };
            for _ in 0..repeats {
                sample.segments().for_each(|(text, piece)| self.write(text, piece.source, piece.literal, output));
            }
        });
        if rounds == Rounds::OutOfSteps {
            output.stopped = Some(self.out_of_steps(directive.open.span));
        }
    }

    pub(super) fn template_file(&self, call: &Expr, args: &[Value]) -> Result<Value, CallError> {
        let path = self.template_argument(args)?;
        let Some(name) = path.as_str() else { return Ok(unknown_rendering(Type::Dynamic, &path, args)) };
        let source = match self.read_source(name) {
            Ok(source) => source,
            Err(FileError::Directory) => return Err(bad_template("the path is a directory")),
            Err(FileError::NotUtf8) => return Err(bad_template("the file is not UTF-8 text")),
            Err(_) if path.marks().intersects(Marks::SECRET) => {
                return Ok(self.unseen(Reason::File, "templatefile()", call.span));
            }
            Err(_) => return Ok(self.unseen(Reason::File, name.clone(), call.span)),
        };
        self.tell(Event::Rendering { call, template: &source, variables: &args[1] });
        let parsed = source.template();
        if !parsed.errors.is_empty() {
            let failed = self.fail(Fault::TemplateSyntax { call, template: &source });
            // Too many loop variables leave the names in the template plain to see. Other errors may not.
            let is_legible =
                parsed.errors.iter().all(|it| it.kind == tfeach_syntax::SyntaxErrorKind::TooManyLoopVariables);
            if self.run.focus.file != source.id && !is_legible {
                return Ok(failed);
            }
        }
        self.render_call(call, args, || {
            self.shared_rendering(&source, &args[1], || self.render_with(call, &parsed.tree, &args[1]))
        })
    }

    /// The `template_file` data source renders with old functions of its own, so only the names are checked.
    pub(super) fn check_template_names(&self, data: &Body) -> Option<()> {
        let call = self.module().followed(data.value("template")?);
        let source = self.read_source(self.peek(call.argument_of("file")?)?.as_str()?).ok()?;
        let variables = &data.value("vars").map_or(Some(Value::object(Vec::new())), |it| self.peek(it))?;
        let template = Some(source.template()).filter(|it| it.errors.is_empty() && variables.as_fields().is_some())?;
        template.tree.free_names(&mut |name, expr| {
            if access::attribute(variables, name).is_err() {
                self.aside(|frame| frame.fail(Fault::TemplateName { name, expr, call, variables }));
            }
        });
        Some(())
    }

    pub(super) fn template_string(&self, call: &Expr, args: &[Value]) -> Result<Value, CallError> {
        let written = call.as_call().filter(|call| !call.expands_last).and_then(|call| call.args.first());
        if written.is_some_and(|first| first.root().as_name().is_none())
            && self.module().dialect == Some(Dialect::Terraform)
        {
            return Err(bad_template("the template must be a reference to a string that is defined elsewhere"));
        }
        let template = self.template_argument(args)?;
        if args[0].is_known()
            && args[0].as_str().is_none()
            && !args[0].is_loose()
            && self.module().dialect == Some(Dialect::Terraform)
        {
            return Err(CallError::wrong_kind(0, "a string"));
        }
        let unknown = [&template, &args[1]].into_iter().find(|it| it.is_pending()).unwrap_or(&template);
        let Some(text) = unknown.as_str() else {
            let ty = if args[1].is_pending() && args[1].is_untyped() { Type::Dynamic } else { Type::String };
            return Ok(unknown_rendering(ty, unknown, args).never_null());
        };
        self.run.charge(text.len() / 4);
        let parsed = tfeach_syntax::parse_template(FileId::NONE, text);
        if !parsed.errors.is_empty() {
            return Err(bad_template("the string is not a valid template"));
        }
        let rendered = self.render_call(call, args, || self.render_with(call, &parsed.tree, &args[1]))?;
        let string = self.required(&rendered, &Type::String);
        string.ok_or_else(|| bad_template("the template's result is not a string"))
    }

    /// Checks both arguments, and returns the first as a string.
    fn template_argument(&self, args: &[Value]) -> Result<Value, CallError> {
        let wrong = |argument: usize, wanted| {
            let problem = if args[argument].is_null() { CallProblem::Null } else { CallProblem::WrongKind { wanted } };
            CallError { argument: Some(argument), problem }
        };
        if args[1].is_null() || !matches!(args[1].kind(), Kind::Mapping | Kind::Any) {
            return Err(wrong(1, "a map or an object"));
        }
        let mut checked = self.run.template_names.borrow_mut();
        if let Some(fields) =
            args[1].as_fields().filter(|it| !checked.as_ref().is_some_and(|last| Arc::ptr_eq(last, it)))
        {
            if !fields.keys().all(|name| tfeach_syntax::is_identifier(name)) {
                return Err(CallError::bad_value(1, "each key must be a name that a template can use"));
            }
            *checked = Some(fields.clone());
        }
        self.required(&args[0], &Type::String).ok_or_else(|| wrong(0, "a string"))
    }

    fn render_call(&self, call: &Expr, args: &[Value], render: impl FnOnce() -> Value) -> Result<Value, CallError> {
        let variables = &args[1];
        match self.template_calls().count() {
            0 => {}
            _ if self.module().dialect == Some(Dialect::Terraform) => {
                return Err(bad_template("a template cannot render another template"));
            }
            // Following a recursion into branches that are not taken would never end.
            _ if self.heed == Heed::Discard => return Ok(self.unseen(Reason::Function, "", call.span)),
            _ if self.run.is_spent() => return Ok(self.out_of_steps(call.span)),
            depth if depth >= limits::TEMPLATE_DEPTH => {
                // A template that calls itself twice would go on to try every branch.
                return Ok(self.cut_off(call.span, &format!("templates nested {} deep", limits::TEMPLATE_DEPTH)));
            }
            _ => {}
        }
        if variables.is_pending() {
            return Ok(unknown_rendering(Type::Dynamic, variables, args));
        }
        let failures = self.failures();
        let rendered = render();
        if self.failures() != failures {
            return Ok(self.failed(Type::Dynamic, call.span));
        }
        if rendered.is_null() && self.module().dialect == Some(Dialect::Terraform) {
            return Err(bad_template("the template's result is null"));
        }
        Ok(rendered.marked((args[0].marks() | variables.all_marks()) & Marks::SECRET))
    }

    fn render_with(&self, call: &Expr, template: &Expr, variables: &Value) -> Value {
        let frame = if variables.is_known() { *self } else { self.reached(Reach::Possible) };
        // Every name must be passed, even one in a branch that is not taken.
        self.run.charge(template.span.range().len() / 256);
        if template.as_template().is_none_or(|it| self.focused_part(template, it).is_none()) {
            template.free_names(&mut |name, expr| {
                if access::attribute(variables, name).is_err() {
                    frame.fail(Fault::TemplateName { name, expr, call, variables });
                }
            });
        }
        let no_key = Value::null(Type::Dynamic);
        frame.bind(Binder::Template { call }, no_key, variables.clone(), false, |frame| frame.value(template))
    }
}

fn unknown_rendering(ty: Type, cause: &Value, args: &[Value]) -> Value {
    Value::from(Unknown::from_operands(ty, [cause])).marked((args[0].marks() | args[1].all_marks()) & Marks::SECRET)
}

fn bad_template(why: &str) -> CallError {
    CallError { argument: Some(0), problem: CallProblem::BadValue(why.into()) }
}
