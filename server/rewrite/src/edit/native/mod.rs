//! Turning a YAML or JSON template, with its loops and conditions, into an expression with the value it decodes to.

mod atoms;
mod collections;
mod read;
mod scalars;

use read::{Item, Reader, Reading};

use super::documents::{self, Documents, fingerprint};
use crate::prelude::*;

pub(crate) const TITLE: &str = "Replace template with native HCL";

/// Each interpolation is evaluated on its own, so the work grows with their number.
const MOST_INTERPOLATIONS: usize = 400;

/// What to make of `${name}` with no quotes around it, where its text is not known.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Exactness {
    /// It is still decoded, since it may be "80" or "no".
    Decoded,
    /// It stands for itself. This is for a template that does not work, and so has no value to keep.
    Meant,
}

pub(crate) struct Translation<'a> {
    pub analysis: &'a Analysis,
    pub cancel: &'a Cancel,
    /// What is replaced: the text, or the call that decodes it.
    pub site: &'a Expr,
    /// A heredoc or a call of `templatefile`.
    pub text: &'a Expr,
    pub meant: &'a Meant,
    pub is_json: bool,
    pub exactness: Exactness,
}

#[derive(Clone)]
struct Writer<'a> {
    analysis: &'a Analysis,
    cancel: &'a Cancel,
    /// The code that stands for the name at each span.
    names: FxHashMap<Span, (String, Precedence)>,
    /// A loop variable that hides nothing.
    flag: String,
    decoder: &'static str,
    exactness: Exactness,
    /// A conditional gives null the type of its other branch, which shows wherever a block is really empty.
    has_untyped_null: bool,
}

impl<'a> Writer<'a> {
    fn new(analysis: &'a Analysis, cancel: &'a Cancel, is_json: bool, mut taken: Names) -> Self {
        let (flag, decoder) =
            (taken.fresh(&["enabled", "is_wanted"]), if is_json { "jsondecode" } else { "yamldecode" });
        let (names, exactness) = (FxHashMap::default(), Exactness::Meant);
        Writer { analysis, cancel, names, flag, decoder, exactness, has_untyped_null: false }
    }
}

/// The code for the JSON list or object at a span of a template, to stand in that template.
pub(crate) fn bracketed(analysis: &Analysis, cancel: &Cancel, source: &Source, span: Span) -> Option<String> {
    let (_, template) = template::around(source, span)?;
    let atoms = atoms::of(source, template, span);
    let node = Reader::new(&atoms, Vec::new()).bracketed().ok()?;
    Writer::new(analysis, cancel, true, Names::at(source, span)).node(&node).ok()
}

/// Whether the text is a heredoc, or renders the same file whatever the inputs are.
pub(crate) fn is_one_template(module: &Module, text: &Expr) -> bool {
    let path = text.as_call_of("templatefile").and_then(|call| call.args.first());
    path.map_or(matches!(text.kind, ExprKind::Template(_)), |path| is_fixed(module, path))
}

fn is_fixed(module: &Module, path: &Expr) -> bool {
    let varies = |part: &&Expr| match Target::of(part) {
        Some(Target::Local(_)) => module.definition(part).is_none(),
        Some(Target::Bare(root)) => root != "path" && root != "local",
        Some(Target::Path(_)) | None => false,
        Some(_) => true,
    };
    !module.parts_behind(path).iter().any(varies)
}

impl Translation<'_> {
    /// The edits of each way to write it that gives the same documents in every scenario, the plainest first.
    /// An error completes "The template cannot be translated exactly: …".
    pub fn ways(&self) -> Reading<Vec<Vec<Edit>>> {
        let caller = self.analysis.workspace().source(self.site.span.file).map_err(|_| "its file cannot be read")?;
        let (source, tree) = match self.text.as_call_of("templatefile") {
            Some(_) => (self.template_file()?, None),
            None => (caller.clone(), Some(self.text)),
        };
        let tree = tree.unwrap_or_else(|| &source.template().tree);
        let (template, span) = lines_of(&source, tree)?;
        let mut taken = Names::at(&caller, self.site.span);
        taken.avoid(tree);
        let mut writer = Writer::new(self.analysis, self.cancel, self.is_json, taken);
        (writer.exactness, writer.names) = (self.exactness, self.arguments(tree, template)?);

        let atoms = atoms::of(&source, template, span);
        let comments = caller.comments().iter().copied().filter(|it| self.site.span.contains(*it));
        let is_copied = |comment: &str| writer.names.values().any(|(code, _)| code.contains(comment));
        let comments = comments.map(|it| caller.slice(it).to_string()).filter(|it| !is_copied(it)).collect();
        let items = Reader::new(&atoms, comments).documents()?;
        let expected = self.expected()?;

        let mut ways = Vec::new();
        writer.has_untyped_null = self.exactness == Exactness::Decoded && self.has_empty_block();
        for (edits, place, is_list) in self.placements(&writer, tree, &items)? {
            let mut draft = Draft::new(self.analysis, self.cancel);
            let is_equal = draft.apply(edits.clone()).is_some() && gives(&draft, place, is_list, &expected);
            ways.extend(is_equal.then_some(edits));
        }
        if ways.is_empty() {
            Err("with the present inputs, some value is read as YAML or JSON of its own")
        } else {
            Ok(ways)
        }
    }

    /// Whether a document holds a null today that a loop or a condition may have left.
    fn has_empty_block(&self) -> bool {
        fn holds_null(value: &Value) -> bool {
            value.is_null() || value.parts().any(holds_null)
        }
        self.meant.renderings.iter().filter_map(|it| it.documents()).flatten().any(|it| holds_null(&it))
    }

    /// The edits for each way to use the documents, with the place that then gives them, and whether as one list.
    fn placements(&self, writer: &Writer, tree: &Expr, items: &[Item]) -> Reading<Vec<(Vec<Edit>, Span, bool)>> {
        let replaced = |code: String| vec![Edit::replace(self.site.span, code)];
        if let [Item::Entry { value, .. }] = items {
            let code = writer.node(value)?;
            let is_loose =
                Precedence::of(&tfeach_syntax::parse_expression(Span::NONE.file, &code).tree) < Precedence::Term;
            let is_whole = self
                .analysis
                .workspace()
                .source(self.site.span.file)
                .is_ok_and(|caller| caller.around(self.site.span).expressions.len() == 1);
            return Ok(vec![(
                replaced(if is_loose && !is_whole { format!("({code})") } else { code }),
                self.site.span,
                false,
            )]);
        }
        if self.exactness == Exactness::Decoded || !self.meant.has_several() {
            return Err("a directive decides which document there is");
        }
        let mut placements = Vec::new();
        if let [Item::For(clause, body)] = items {
            placements.extend(self.loop_as_for_each(writer, tree, clause, body).map(|it| (it, self.site.span, false)));
        }
        let Translation { analysis, cancel, meant, site, .. } = *self;
        let documents = Documents { analysis, cancel, meant, site, list: writer.collection(items, false)? };
        placements.extend(documents::one_instance_each(&documents).map(|(edits, place)| (edits, place, false)));
        placements.push((replaced(documents.list), site.span, true));
        Ok(placements)
    }

    /// A loop over a map or a set of strings, with one document in it, is the block's `for_each` as it stands.
    fn loop_as_for_each(&self, writer: &Writer, tree: &Expr, clause: &ForClause, body: &[Item]) -> Option<Vec<Edit>> {
        let [Item::Entry { value, .. }] = body else { return None };
        let caller = self.analysis.workspace().source(self.site.span.file).ok()?;
        let around = caller.around(self.site.span);
        let ([block], [_]) = (&around.blocks[..], &around.expressions[..]) else { return None };
        let values = writer.values(&clause.collection);
        let is_keyed = |it: &Value| it.kind() == Kind::Mapping || it.ty() == Type::set(Type::String);
        let can_repeat =
            matches!(block.kind.name.as_str(), "resource" | "data" | "module") && Repeat::of(block).is_none();
        if !can_repeat || values.is_empty() || !values.iter().all(is_keyed) {
            return None;
        }
        let mut inside = writer.clone();
        tree.walk_scoped(&Bound::NONE, &mut |expr, bound| {
            let variable = expr.as_name().and_then(|name| bound.find(name)).filter(|it| clause.span.contains(it.span));
            let code = variable.map(|it| if clause.key_variable() == Some(it) { "each.key" } else { "each.value" });
            inside.names.extend(code.map(|code| (expr.span, (code.into(), Precedence::Term))));
            true
        });
        let collection = writer.code(&clause.collection, Precedence::Conditional);
        let mut edits = place::add_first_argument(&caller, &block.body, "for_each", &collection);
        edits.push(Edit::replace(self.site.span, inside.node(value).ok()?));
        Some(edits)
    }

    fn template_file(&self) -> Reading<Arc<Source>> {
        let mut modules = self.analysis.layout().modules_with(self.text.span.file);
        if !modules.all(|module| is_one_template(module, self.text)) {
            return Err("the inputs choose which file is rendered");
        }
        let files = self.analysis.probe(self.text.span, self.cancel).all_events(|event, _| match event {
            Event::Rendering { call, template, .. } if call.span == self.text.span => Some(template.id),
            _ => None,
        });
        let file = files.first().copied().ok_or("its file cannot be read")?;
        self.analysis.workspace().source(file).map_err(|_| "its file cannot be read")
    }

    /// What the call passes for each name that the template reads.
    fn arguments(&self, tree: &Expr, template: &Template) -> Reading<FxHashMap<Span, (String, Precedence)>> {
        let Some(variables) = self.text.as_call().and_then(|call| call.args.get(1)) else {
            return Ok(Default::default());
        };
        let (workspace, mut names, mut is_hidden) = (self.analysis.workspace(), FxHashMap::default(), false);
        let items = if let ExprKind::Object(items) = &variables.kind { &items[..] } else { &[] };
        tree.walk_scoped(&Bound::NONE, &mut |expr, bound| {
            let Some(name) = expr.as_name().filter(|name| bound.find(name).is_none()) else { return true };
            let passed = items.iter().rfind(|item| item.key.as_string() == Some(name)).map(|item| &item.value);
            passed.unwrap_or(variables).free_names(&mut |outer, _| is_hidden |= bound.find(outer).is_some());
            names.insert(
                expr.span,
                match passed {
                    Some(value) => (write::code(workspace, value, Precedence::Conditional), Precedence::of(value)),
                    None => (
                        write::code(workspace, variables, Precedence::Term) + &write::attribute(name),
                        Precedence::Term,
                    ),
                },
            );
            true
        });
        if template.interpolations().count() > MOST_INTERPOLATIONS {
            return Err("it has more than 400 interpolations");
        }
        if is_hidden {
            Err("one of its loop variables has the name of something that the call passes")
        } else {
            Ok(names)
        }
    }

    /// The documents of every known rendering, in a form to compare.
    fn expected(&self) -> Reading<Vec<String>> {
        let mut expected = Vec::new();
        for rendering in self.meant.renderings.iter().filter(|it| it.is_known) {
            let as_json = self.is_json.then(|| tfeach_values::decode::json(&rendering.as_value()).ok()).flatten();
            // YAML reads JSON too, and forgives it a last comma.
            let documents = as_json.map(|it| vec![it.value]).or_else(|| rendering.documents());
            let documents = documents.ok_or("what it renders cannot be decoded")?;
            expected.extend(documents.iter().filter_map(fingerprint));
        }
        Ok(expected)
    }
}

/// The template, and the span of its lines.
fn lines_of<'a>(source: &Source, tree: &'a Expr) -> Reading<(&'a Template, Span)> {
    let ExprKind::Template(template) = &tree.kind else { return Err("the text is no heredoc or template file") };
    let text = source.slice(tree.span);
    let start = tree.span.start as usize;
    match (template.form, text.find('\n'), text.rfind('\n')) {
        _ if template.damaged => Err("it has a syntax error"),
        _ if matches!(template.parts[..], [Part::Interpolation { .. }]) => Err("it is one interpolation"),
        (TemplateForm::File, ..) => Ok((template, source.span())),
        (TemplateForm::Heredoc | TemplateForm::IndentedHeredoc, Some(first), Some(last)) => {
            Ok((template, Span::new(source.id, start + first + 1, start + last + 1)))
        }
        _ => Err("the text is no heredoc or template file"),
    }
}

/// Whether the place now gives each of the expected documents.
fn gives(draft: &Draft, place: Span, is_list: bool, expected: &[String]) -> bool {
    let place = draft.forward_with_edges(place);
    let text = draft.after().workspace().text(place);
    let start = place.end - text.trim_start().len() as u32;
    let probe = draft.after().probe(Span { start, end: start + text.trim().len() as u32, ..place }, draft.cancel);
    let mut given = FxHashSet::default();
    for value in probe.read_all(|reached| Some(reached.value.clone())) {
        let documents = if is_list { value.as_items().unwrap_or_default() } else { std::slice::from_ref(&value) };
        given.extend(documents.iter().filter_map(fingerprint));
    }
    expected.iter().all(|document| given.contains(document))
}
