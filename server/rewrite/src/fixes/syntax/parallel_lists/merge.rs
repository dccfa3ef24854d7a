//! Making one list of objects out of parallel lists, from the loop back to where the data is written.

use super::readers::{self, Gone};
use super::walk::{Code, List, Walk, named_step};
use crate::prelude::*;

const WIDEST_ROW: usize = 90;

pub(super) struct Merge<'a> {
    pub cx: &'a Context<'a>,
    /// What the new list is called everywhere.
    pub name: String,
    /// The attributes of its objects, in the order of the lists.
    pub fields: Vec<Str>,
    pub edits: Vec<Edit>,
    /// The lists that are no longer there to be read.
    pub gone: Vec<Gone>,
    /// The code that has been followed back, where the lists are meant to go.
    pub followed: Vec<Span>,
}

/// An argument or an object's item.
#[derive(Clone, Copy)]
pub(super) struct Entry<'e> {
    pub name: &'e Str,
    pub span: Span,
    pub value: &'e Expr,
}

pub(super) fn entries_of_body(body: &Body) -> Vec<Entry<'_>> {
    body.attributes.iter().map(|it| Entry { name: &it.name.name, span: it.span(), value: &it.value }).collect()
}

pub(super) fn entries_of_object(expr: &Expr) -> Option<Vec<Entry<'_>>> {
    let items = expr.as_object()?;
    let named =
        items.iter().filter_map(|it| Some(Entry { name: it.key.as_string()?, span: it.span(), value: &it.value }));
    Some(named.collect())
}

impl<'a> Merge<'a> {
    pub fn new(cx: &'a Context<'a>, walk: &Walk) -> Option<Merge<'a>> {
        let fields: Vec<Str> = walk.lists.iter().map(List::field).collect();
        let module = cx.analysis.layout().module_with(cx.site.file);
        let is_free = |name: &String| {
            let is_declared =
                |it: &Arc<Module>| it.variables.contains_key(name.as_str()) || it.locals.contains_key(name.as_str());
            !walk.passed.iter().chain(&fields).any(|it| it == name) && !module.is_some_and(is_declared)
        };
        let name = wishes(cx, walk).into_iter().find(is_free)?;
        let followed = cx.around().attribute.map(|it| it.span()).into_iter().collect();
        Some(Merge { cx, name, fields, edits: Vec::new(), gone: Vec::new(), followed })
    }

    /// Merges the loop's lists, and returns the code for the new one.
    pub fn lists(&mut self, walk: &Walk) -> Option<String> {
        let codes: Vec<Code> = walk.lists.iter().map(|list| list.code.clone()).collect();
        if let Some(module) = self.cx.analysis.layout().module_with(self.cx.site.file) {
            return self.group(module, self.cx.site, &codes);
        }
        let names: Option<Vec<Str>> = codes.iter().map(|code| code.expr.as_name().cloned()).collect();
        for call in self.cx.analysis.template_calls(self.cx.site.file, Effort::Quick, self.cx.cancel) {
            let (module, source) = (self.cx.analysis.layout().module_with(call.file)?, self.source(call)?);
            let around = source.around(call);
            let passed = around.expression()?.as_call()?.args.get(1)?;
            self.followed.extend(around.attribute.map(|it| it.span()));
            match (&names, entries_of_object(passed)) {
                (Some(names), Some(entries)) => self.entries(Some(module), &entries, names)?,
                (Some(names), None) => self.attributes(module, call, names)?,
                (None, _) => self.attributes(module, call, &siblings(&codes)?.1)?,
            }
        }
        match names {
            Some(names) => {
                self.gone.push(Gone::Passed(names));
                Some(self.name.clone())
            }
            None => Some(format!("{}.{}", siblings(&codes)?.0, self.name)),
        }
    }

    pub fn finish(mut self) -> Option<Vec<Edit>> {
        let edits = readers::rewrite(&self)?;
        self.edits.extend(edits);
        Some(self.edits)
    }

    pub fn source(&self, span: Span) -> Option<Arc<Source>> {
        self.cx.workspace().source(span.file).ok()
    }

    /// The code for one list in place of several, which stand at `place`.
    fn group(&mut self, module: &Arc<Module>, place: Span, codes: &[Code]) -> Option<String> {
        let Some((base, names)) = siblings(codes) else { return self.rows(codes) };
        match Target::of(&codes[0].expr) {
            Some(Target::Variable(_)) => self.variables(module, &names)?,
            Some(Target::Local(_)) => self.locals(module, &names)?,
            _ => self.attributes(module, place, &names)?,
        }
        Some(format!("{base}.{}", self.name))
    }

    /// Zips lists that are written out, if they are equally long.
    fn rows(&self, codes: &[Code]) -> Option<String> {
        let mut columns = Vec::new();
        for code in codes {
            let items = code.expr.as_tuple()?;
            // An edit is shown before it is applied, so it must not hold a secret.
            if self.cx.analysis.holds_secret(code.expr.span) {
                return None;
            }
            columns.push(
                items
                    .iter()
                    .map(|item| write::code(self.cx.workspace(), item, Precedence::Conditional))
                    .collect::<Vec<_>>(),
            );
        }
        let length = Some(columns.first()?.len()).filter(|length| columns.iter().all(|it| it.len() == *length))?;
        let row = |row: usize| {
            let cells = self
                .fields
                .iter()
                .zip(&columns)
                .map(|(field, column)| (field.as_str(), column[row].trim_end_matches(' ')));
            write::object(cells, WIDEST_ROW) + ",\n"
        };
        Some(if length == 0 { "[]".into() } else { format!("[\n{}]", (0..length).map(row).collect::<String>()) })
    }

    /// The named entries, in order: all of them or none. Fails where only some are there, or the new name is taken.
    pub fn pick<'e>(&self, entries: &[Entry<'e>], names: &[Str]) -> Option<Vec<Entry<'e>>> {
        let found: Vec<Entry> =
            names.iter().filter_map(|name| entries.iter().find(|it| it.name == name).copied()).collect();
        let is_free = entries.iter().all(|it| *it.name != self.name);
        (found.is_empty() || found.len() == names.len() && is_free).then_some(found)
    }

    /// Merges the named entries of one object or body. A values file has no module.
    pub fn entries(&mut self, module: Option<&Arc<Module>>, entries: &[Entry], names: &[Str]) -> Option<()> {
        let found = self.pick(entries, names)?;
        let Some(first) = found.first().filter(|first| !self.is_rewritten(first.span)) else { return Some(()) };
        let codes: Vec<Code> = found.iter().map(|it| Code::of(self.cx.workspace(), it.value)).collect();
        let code = match module {
            Some(module) => self.group(module, first.span, &codes)?,
            None => self.rows(&codes)?,
        };
        let spans: Vec<Span> = found.iter().map(|it| it.span).collect();
        self.replace(&spans, &format!("{} = {code}", self.name))
    }

    pub fn is_rewritten(&self, span: Span) -> bool {
        self.edits.iter().any(|edit| edit.span.contains(span))
    }

    /// Puts the text in place of the first span and removes the others. Their comments go above it.
    pub fn replace(&mut self, spans: &[Span], text: &str) -> Option<()> {
        if spans.iter().all(|span| self.is_rewritten(*span)) {
            return Some(());
        }
        let (mut comments, mut runs) = (String::new(), Vec::<Span>::new());
        let mut ordered = spans.to_vec();
        ordered.sort();
        for span in ordered {
            let source = self.source(span)?;
            comments += &place::replace_keeping_comments(&source, span, "").text;
            // Neighbours go together, since the removal of each would claim the comma or blank line between them.
            let is_next = |last: &Span| {
                last.file == span.file
                    && source
                        .slice(last.at_end().to(span.at_start()))
                        .trim_matches([',', ' ', '\t', '\r', '\n'])
                        .is_empty()
            };
            match runs.last_mut() {
                Some(last) if is_next(last) => *last = last.to(span),
                _ => runs.push(span),
            }
        }
        self.edits.push(Edit::replace(runs[0], comments + text));
        for run in &runs[1..] {
            self.edits.push(place::remove(&*self.source(*run)?, *run));
        }
        Some(())
    }

    /// Notes that the declarations are merged. Returns whether that is news.
    fn retire(&mut self, module: &Arc<Module>, items: Vec<Item>) -> bool {
        let is_known = |gone: &Gone| matches!(gone, Gone::Declared(it, known) if it.directory == module.directory && *known == items);
        let is_news = !self.gone.iter().any(is_known);
        self.gone.extend(is_news.then(|| Gone::Declared(module.clone(), items)));
        is_news
    }

    fn locals(&mut self, module: &Arc<Module>, names: &[Str]) -> Option<()> {
        let items =
            names.iter().map(|name| module.locals.get_index_of(name).map(Item::Local)).collect::<Option<_>>()?;
        if !self.retire(module, items) {
            return Some(());
        }
        let attributes = module.locals.values().map(|local| local.attribute());
        let entries: Vec<Entry> =
            attributes.map(|it| Entry { name: &it.name.name, span: it.span(), value: &it.value }).collect();
        self.entries(Some(module), &entries, names)
    }

    fn variables(&mut self, module: &Arc<Module>, names: &[Str]) -> Option<()> {
        let items: Vec<Item> =
            names.iter().map(|name| module.variables.get_index_of(name).map(Item::Variable)).collect::<Option<_>>()?;
        if !self.retire(module, items.clone()) {
            return Some(());
        }
        let bodies: Vec<&Body> = items.iter().map(|item| &module.block(*item).body).collect();
        let block = self.declaration(&bodies).filter(|_| !module.variables.contains_key(self.name.as_str()))?;
        self.replace(&items.iter().map(|item| module.span(*item)).collect::<Vec<_>>(), &block)?;
        for source in self.values_files(module) {
            self.entries(None, &entries_of_body(&source.body().tree), names)?;
        }
        for (caller, call) in self.calls_of(module) {
            self.entries(Some(&caller), &entries_of_body(&caller.block(call).body), names)?;
        }
        Some(())
    }

    /// One `variable` block for several. A validation or `sensitive` would have to be thought through anew.
    fn declaration(&self, bodies: &[&Body]) -> Option<String> {
        let is_plain = |body: &&Body| {
            body.blocks.is_empty()
                && body.attributes.iter().all(|it| matches!(it.name.name.as_str(), "type" | "default" | "description"))
        };
        let all = |name| bodies.iter().filter_map(move |body| body.value(name)).collect::<Vec<_>>();
        let (types, defaults, mut lines) = (all("type"), all("default"), Vec::new());
        let described = |(field, body): (&Str, &&Body)| {
            Some(format!("{field}: {}.", body.value("description")?.as_string()?.trim_end_matches('.')))
        };
        let descriptions: Vec<String> = self.fields.iter().zip(bodies).filter_map(described).collect();
        let is_whole = |found: &[&Expr]| found.is_empty() || found.len() == bodies.len();
        if !bodies.iter().all(is_plain)
            || !is_whole(&types)
            || !is_whole(&defaults)
            || descriptions.len() < all("description").len()
        {
            return None;
        }
        if !descriptions.is_empty() {
            lines.push(format!("description = {}\n", write::string(&descriptions.join(" "))));
        }
        if !types.is_empty() {
            lines.push(format!("type = {}\n", self.list_type(&types)?));
        }
        if !defaults.is_empty() {
            lines.push(format!("default = {}\n", self.rows_of(&defaults)?));
        }
        let gap = if lines.is_empty() { "" } else { "\n" };
        Some(format!("variable \"{}\" {{{gap}{}}}", self.name, lines.concat()))
    }

    pub fn rows_of(&self, lists: &[&Expr]) -> Option<String> {
        self.rows(&lists.iter().map(|list| Code::of(self.cx.workspace(), list)).collect::<Vec<_>>())
    }

    /// `list(object(…))` for several `list(…)`.
    pub fn list_type(&self, types: &[&Expr]) -> Option<String> {
        let element = |ty: &&Expr| Some(self.cx.workspace().text(ty.argument_of("list")?.span));
        let elements: Vec<Str> = types.iter().map(element).collect::<Option<_>>()?;
        Some(format!(
            "list(object({}))",
            write::object(self.fields.iter().zip(&elements).map(|(a, b)| (a.as_str(), b.as_str())), 0)
        ))
    }

    pub fn values_files(&self, root: &Module) -> Vec<Arc<Source>> {
        let scenarios = self.cx.analysis.layout().scenarios.iter().filter(|it| it.root == root.directory);
        scenarios.flat_map(|it| it.files()).filter_map(|file| self.cx.workspace().source(file).ok()).collect()
    }

    pub fn calls_of(&self, callee: &Module) -> Vec<(Arc<Module>, Item)> {
        self.cx.analysis.layout().calls_of(self.cx.workspace(), callee.directory)
    }
}

/// What the lists are all read from, and their names there.
fn siblings(codes: &[Code]) -> Option<(&str, Vec<Str>)> {
    let base = codes.first()?.split()?.0;
    let names = codes.iter().map(|code| code.split().filter(|(other, _)| *other == base).map(|(_, name)| name.clone()));
    Some((base, names.collect::<Option<_>>()?))
}

/// Names for the new list: the key above the loop, what the old names start with, or what the loop was said to be over.
fn wishes(cx: &Context, walk: &Walk) -> Vec<String> {
    let is_plural = |word: &&str| tfeach_syntax::is_identifier(word) && names::singular(word) != **word;
    let above =
        cx.source.text.get(..walk.head.start as usize).unwrap_or_default().lines().rev().nth(1).unwrap_or_default();
    let key =
        above.trim().trim_end_matches([' ', '[']).strip_suffix([':', '=']).map(|key| key.trim().trim_matches('"'));
    let old: Vec<&str> = walk
        .lists
        .iter()
        .filter_map(|it| Some(named_step(&it.code.expr).map(|(_, name)| name).or(it.code.expr.as_name())?.as_str()))
        .collect();
    let stem = old.first().and_then(|first| {
        first
            .rmatch_indices('_')
            .map(|(at, _)| &first[..=at])
            .find(|stem| old.iter().all(|name| name.starts_with(stem)))
    });
    let stem = stem.map(|stem| names::plural(stem.trim_end_matches('_')));
    let said = names::collection_noun(&walk.clause.collection).filter(|noun| is_plural(noun) && !old.contains(noun));
    let own = cx.around().attribute.map(|it| it.name.name.as_str());
    let words = [said, key.filter(is_plural), stem.as_deref(), own.filter(is_plural), Some("entries"), Some("items")];
    words.into_iter().flatten().map(names::identifier).collect()
}
