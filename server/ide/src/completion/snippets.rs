//! The main patterns, filled in with the collections in scope.

use tfeach_rewrite::edit::names::{Names, singular};

use super::offers::members;
use super::scope::Scope;
use crate::prelude::*;

/// Of one pattern.
const MAX_SNIPPETS: usize = 5;

/// Something that can be read at the cursor.
struct Readable {
    code: String,
    value: Value,
}

struct Writer<'a> {
    cursor: &'a Cursor<'a>,
    /// The nearest come first.
    readable: Vec<Readable>,
    /// What a snippet replaces.
    span: Span,
}

/// `scope` is given where an expression may start.
pub(super) fn at(cursor: &Cursor, scope: Option<Scope>) -> Vec<Completion> {
    match scope {
        Some(_) if cursor.before_word().trim_end().ends_with('{') => Vec::new(),
        Some(scope) => for_expressions(cursor, &scope),
        None => directives(cursor).or_else(|| in_body(cursor)).unwrap_or_default(),
    }
}

fn for_expressions(cursor: &Cursor, scope: &Scope) -> Vec<Completion> {
    // In brackets, the word `for` starts the loop that they are for.
    let is_started = cursor.source.text[..cursor.word.start as usize].trim_end().ends_with('[');
    if is_started || cursor.is_in_template_file() && scope.names.iter().next().is_none() {
        return Vec::new();
    }
    let writer = Writer::new(cursor, scope, cursor.word);
    let mut found = writer.each("for", "A list with one element for each", is_collection, |it| {
        let (code, item) = (&it.code, writer.element_name(&it.code));
        format!("[for ${{1:{item}}} in {code} : ${{2:$1}}]")
    });
    found.extend(writer.each("for map", "A map with one entry for each", is_collection, |it| {
        let (code, item) = (&it.code, writer.element_name(&it.code));
        match it.value.kind() {
            Kind::Mapping => {
                let key = writer.names().suffixed(&item, "key");
                format!("{{ for ${{1:{key}}}, ${{2:{item}}} in {code} : $1 => ${{3:$2}} }}")
            }
            _ => format!("{{ for ${{1:{item}}} in {code} : $1{} => ${{3:$1}} }}", writer.key_step(&it.value, 2)),
        }
    }));
    found
}

/// After `%{`, which the snippet replaces along with a brace that the editor closed.
fn directives(cursor: &Cursor) -> Option<Vec<Completion>> {
    let before = cursor.before_word();
    let text = before.trim_end().trim_end_matches('~').strip_suffix("%{").filter(|text| !text.ends_with('%'))?;
    let start = cursor.word.start as usize - (before.len() - text.len());
    let after = cursor.after_word();
    let rest = after.trim_start().trim_start_matches('~').strip_prefix('}');
    let end = cursor.word.end as usize + after.len() - rest.or(after.trim().is_empty().then_some(after))?.len();
    let around = cursor.source.around(cursor.span(start, start + 2));
    let (expr, template) = around.expressions.iter().rev().find_map(|expr| Some((*expr, expr.as_template()?)))?;
    let is_around = |it: &ForDirective| {
        it.open.span.end as usize <= start && it.close.is_none_or(|it| it.span.start as usize >= end)
    };
    let innermost = template.all_parts().into_iter().rev().find_map(|part| match part {
        Part::For(it) if is_around(it) => Some(&it.clause),
        _ => None,
    });
    let element = innermost.and_then(|clause| clause.value_variable()).map(|variable| &variable.name);
    let scope = Scope::around(cursor, innermost.map_or(expr, |clause| &clause.collection), element);
    if cursor.source.kind().is_none() && scope.names.iter().next().is_none() {
        return None;
    }
    let writer = Writer::new(cursor, &scope, cursor.span(start, end));
    // On lines of their own, directives strip their line ends so that they leave no blank lines.
    let is_own_line = template.form != TemplateForm::Quoted && text.trim().is_empty();
    let (close, last) = if is_own_line { (" ~}\n", " ~}") } else { (" }", " }") };
    let line_end = if is_own_line { "\n" } else { "" };
    let mut found = writer.each("for", "Text repeated for each", is_collection, |it| {
        let item = writer.element_name(&it.code);
        format!("%{{ for ${{1:{item}}} in {}{close}$0{line_end}%{{ endfor{last}", it.code)
    });
    let is_flag = |value: &Value| value.kind() == Kind::Bool;
    found.extend(writer.each("if", "Text that depends on", is_flag, |it| {
        format!("%{{ if {}{close}$0{line_end}%{{ endif{last}", it.code)
    }));
    let opener = cursor.source.slice(cursor.span(start, cursor.word.start as usize));
    found.iter_mut().for_each(|it| it.filter.insert_str(0, opener));
    Some(found)
}

/// On a line of its own in a block.
fn in_body(cursor: &Cursor) -> Option<Vec<Completion>> {
    let is_alone = cursor.before_word().trim().is_empty() && cursor.after_word().trim().is_empty();
    if !is_alone || cursor.source.kind() != Some(FileKind::Config) {
        return None;
    }
    let mut around = cursor.source.around(cursor.word);
    // A word alone on its line may be taken for the start of a block.
    around.blocks.pop_if(|block| block.kind.span == cursor.word);
    let (top, innermost) = (around.blocks.first()?, around.blocks.last()?);
    let kind = top.kind.name.as_str();
    let takes_blocks = matches!(kind, "resource" | "data" | "ephemeral" | "provider")
        && !matches!(
            innermost.kind.name.as_str(),
            "dynamic" | "lifecycle" | "precondition" | "postcondition" | "connection"
        );
    let takes_for_each = matches!(kind, "resource" | "data" | "ephemeral" | "module")
        && around.blocks.len() == 1
        && Repeat::of(top).is_none();
    if around.attribute.is_some_and(|it| it.name.span != cursor.word) || !takes_blocks && !takes_for_each {
        return None;
    }
    let repeated = around.blocks.iter().rev().find_map(|block| {
        let iterator = dynamic_iterator(block).map_or("each", Str::as_str);
        Some((block.body.value("for_each")?, Str::from(format!("{iterator}.value"))))
    });
    let scope = repeated.map(|(collection, element)| Scope::around(cursor, collection, Some(&element)));
    let writer = Writer::new(cursor, &scope.unwrap_or_default(), cursor.word);
    let mut found = if takes_for_each { for_each_arguments(&writer) } else { Vec::new() };
    if takes_blocks {
        found.extend(writer.each("dynamic", "A nested block for each", is_collection, |it| {
            let (block, code) = (singular(noun(&it.code)), &it.code);
            format!("dynamic \"${{1:{block}}}\" {{\n\tfor_each = {code}\n\n\tcontent {{\n\t\t$0\n\t}}\n}}")
        }));
    }
    Some(found)
}

fn for_each_arguments(writer: &Writer) -> Vec<Completion> {
    let holds_objects = |value: &Value| value.kind().is_list() && shape::element(value).kind() == Kind::Mapping;
    let mut found = writer.each("for_each", "An instance for each object of", holds_objects, |it| {
        let (item, key) = (writer.element_name(&it.code), writer.key_step(&it.value, 2));
        format!("for_each = {{ for ${{1:{item}}} in {} : $1{key} => $1 }}", it.code)
    });
    let inner_of =
        |value: &Value| writer.attributes(&shape::element(value)).into_iter().find(|(_, it)| is_collection(it));
    let is_nested = |value: &Value| is_collection(value) && inner_of(value).is_some();
    found.extend(writer.each("for_each composite key", "An instance for each inner element of", is_nested, |it| {
        let (attribute, inner) = inner_of(&it.value).unwrap_or_else(|| ("${5:items}".into(), it.value.clone()));
        let mut names = writer.names();
        let mut level = |code: &str, value: &Value, stop: usize| {
            let item = names.fresh(&[&singular(noun(code)), "item"]);
            match value.kind() {
                Kind::Mapping => {
                    let key = names.suffixed(&item, "key");
                    (format!("{key}, {item}"), key, item)
                }
                _ => (item.clone(), format!("{item}{}", writer.key_step(value, stop)), item),
            }
        };
        let (outer_variables, outer_key, outer) = level(&it.code, &it.value, 1);
        let (inner_variables, inner_key, inner) = level(&attribute, &inner, 2);
        format!(
            "for_each = merge([\n\tfor {outer_variables} in {} : {{\n\t\tfor {inner_variables} in {outer}.{attribute} :\n\
             \t\t\"\\${{{outer_key}}}/\\${{{inner_key}}}\" => {{ {outer} = {outer}, {inner} = {inner} }}\n\t}}\n]...)",
            it.code
        )
    }));
    found
}

impl<'a> Writer<'a> {
    fn new(cursor: &'a Cursor<'a>, scope: &Scope, span: Span) -> Writer<'a> {
        let mut writer = Writer { cursor, readable: Vec::new(), span };
        for (name, offer) in scope.names.iter() {
            let is_iterator = writer.attributes(&offer.sample).iter().map(|(name, _)| name).eq(["key", "value"]);
            match tfeach_values::access::attribute(&offer.sample, "value") {
                Ok(value) if is_iterator => writer.add(format!("{name}.value"), value),
                _ => writer.add(name.to_string(), offer.sample.clone()),
            }
        }
        let Some(home) = cursor.analysis.home(span.file).filter(|_| !cursor.is_in_template_file()) else {
            return writer;
        };
        for variable in home.variables.values().filter(|variable| is_identifier(&variable.name)) {
            writer.add(format!("var.{}", variable.name), variable.declared().unseen.clone());
        }
        for (code, value) in cursor.locals(&home) {
            writer.add(code.into(), value);
        }
        writer
    }

    /// An object is of use for its attributes, anything else for itself.
    fn add(&mut self, code: String, value: Value) {
        if value.is_secret() || self.readable.iter().any(|it| it.code == code) {
            return;
        }
        let attributes = if is_collection(&value) { Vec::new() } else { self.attributes(&value) };
        let inner = attributes.into_iter().map(|(name, value)| Readable { code: format!("{code}.{name}"), value });
        self.readable.extend(inner);
        self.readable.push(Readable { code, value });
    }

    fn attributes(&self, value: &Value) -> Vec<(Str, Value)> {
        let mut attributes = members(self.cursor.analysis.workspace(), value);
        attributes.retain(|(name, _)| is_identifier(name));
        attributes
    }

    /// A snippet for each of the first things that fit, or one with a placeholder if none does.
    fn each(
        &self,
        keyword: &str,
        purpose: &str,
        fits: impl Fn(&Value) -> bool,
        write: impl Fn(&Readable) -> String,
    ) -> Vec<Completion> {
        let snippet = |it: &Readable, label: String, subject: &str| Completion {
            // Editors match letters in any spacing, so `false` would pick `for local.subnets` on Enter.
            filter: keyword.into(),
            label,
            kind: CompletionKind::Snippet,
            detail: format!("{purpose} {subject}"),
            value: None,
            has_tab_stops: true,
            edit: Edit::replace(self.span, write(it)),
        };
        let fitting = self.readable.iter().filter(|it| fits(&it.value)).take(MAX_SNIPPETS);
        let mut found: Vec<_> = fitting.map(|it| snippet(it, format!("{keyword} {}", it.code), &it.code)).collect();
        if found.is_empty() {
            let any = Readable { code: "${9:values}".into(), value: Value::null(Type::list(Type::Dynamic)) };
            found.push(snippet(&any, keyword.into(), "a value"));
        }
        found
    }

    fn names(&self) -> Names {
        Names::at(self.cursor.source, self.span)
    }

    fn element_name(&self, code: &str) -> String {
        let noun = singular(noun(code));
        self.names().fresh(&[if noun == code { "item" } else { &noun }])
    }

    /// The step from an element to the attribute that is most likely to tell it from the others.
    fn key_step(&self, collection: &Value, stop: usize) -> String {
        let element = shape::element(collection);
        let attributes = self.attributes(&element);
        let rank = |(name, value): &&(Str, Value)| {
            (
                value.kind() != Kind::String,
                !matches!(name.as_str(), "name" | "key"),
                !name.ends_with("name"),
                name != "id",
            )
        };
        match attributes.iter().min_by_key(rank) {
            Some((name, _)) => format!(".${{{stop}:{name}}}"),
            None if element.kind().is_primitive() => String::new(),
            None => format!(".${{{stop}:name}}"),
        }
    }
}

/// The last word of `var.subnets`.
fn noun(code: &str) -> &str {
    code.rsplit('.').find(|word| is_identifier(word) && *word != "value").unwrap_or("items")
}

/// An object counts as a map when its attributes are all objects themselves.
fn is_collection(value: &Value) -> bool {
    let is_record = value.as_unknown().is_some_and(|it| it.as_record().is_some()) || value.ty().as_object().is_some();
    let holds_objects = || value.is_known() && value.parts().all(|part| part.kind() == Kind::Mapping);
    value.kind().is_list() || value.kind() == Kind::Mapping && (!is_record || holds_objects())
}
