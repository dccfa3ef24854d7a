//! No rule and no fix shows a secret. Each case and each example is made secret, with a canary in its data.

use tfeach_check::rules;
use tfeach_check::rules::example::Example;
use tfeach_eval::Cancel;
use tfeach_fixtures::{Project, cases, split_files};
use tfeach_rewrite::edit::{self, Edit};
use tfeach_syntax::{Expr, ExprKind, FileId, Span};

const CANARY: &str = "c4nary";

#[derive(Clone, Copy, PartialEq)]
enum Planted {
    InValues,
    /// In the keys too, other than those that a type declares.
    InKeys,
}

struct Planter<'a> {
    planted: Planted,
    /// The text of every variable's type.
    types: &'a str,
    text: &'a str,
    edits: Vec<Edit>,
}

impl Planter<'_> {
    fn insert(&mut self, offset: u32, text: &str) {
        self.edits.push(Edit { span: Span::new(FileId(0), offset as usize, offset as usize), text: text.into() });
    }

    fn plant(&mut self, expr: &Expr) {
        match &expr.kind {
            ExprKind::String(_) if self.text[expr.span.range()].ends_with('"') => {
                self.insert(expr.span.end - 1, CANARY)
            }
            ExprKind::Tuple(items) => items.iter().for_each(|item| self.plant(item)),
            ExprKind::Object(items) => {
                for item in items {
                    let is_free = item.key.as_string().is_some_and(|key| !self.types.contains(key.as_str()));
                    if self.planted == Planted::InKeys && is_free {
                        let is_quoted = self.text[item.key.span.range()].ends_with('"');
                        self.insert(item.key.span.end - u32::from(is_quoted), CANARY);
                    }
                    self.plant(&item.value);
                }
            }
            _ => {}
        }
    }

    fn make_secret(&mut self, name: &str) {
        let body = tfeach_syntax::parse_file(FileId(0), self.text).tree;
        if name.ends_with(".tfvars") {
            body.attributes.iter().for_each(|entry| self.plant(&entry.value));
        }
        for block in body.blocks.iter().filter(|block| !block.body.damaged) {
            if block.kind.name == "variable" && block.body.attribute("sensitive").is_none() {
                let opening = block.span().start + self.text[block.span().range()].find('{').unwrap() as u32;
                self.insert(opening + 1, "\n  sensitive = true\n");
                block.body.value("default").into_iter().for_each(|default| self.plant(default));
                self.insert(block.span().end - 1, "\n");
            }
            for local in
                block.body.attributes.iter().filter(|it| block.kind.name == "locals" && decodes_file(&it.value))
            {
                self.insert(local.value.span.start, "sensitive(");
                self.insert(local.value.span.end, ")");
            }
            let locals = block.body.attributes.iter().filter(|_| block.kind.name == "locals");
            for local in locals
                .filter(|it| tfeach_eval::constant(&it.value).is_ok() && !self.text[it.span().range()].contains("<<"))
            {
                self.insert(local.value.span.start, "sensitive(");
                self.plant(&local.value);
                self.insert(local.value.span.end, ")");
            }
        }
    }
}

fn decodes_file(expr: &Expr) -> bool {
    let argument = expr.as_call().filter(|call| call.name.name.ends_with("decode")).and_then(|call| call.args.first());
    argument.is_some_and(|argument| argument.as_call_of("file").is_some())
}

/// After each word of a data file that ends a value, or a key too.
fn planted_in_data(text: &str, planted: Planted) -> String {
    let ends: &[char] = if planted == Planted::InKeys { &['\n', '"', ',', ':'] } else { &['\n', ','] };
    let plant = |piece: &str| match piece.strip_suffix(ends).filter(|it| it.ends_with(char::is_alphabetic)) {
        Some(word) if !word.contains('#') => format!("{word}{CANARY}{}", &piece[word.len()..]),
        _ => piece.into(),
    };
    text.split_inclusive(ends).map(plant).collect()
}

fn made_secret(files: &[(String, String)], planted: Planted) -> Vec<(String, String)> {
    let types_in = |text: &str| -> String {
        let blocks = tfeach_syntax::parse_file(FileId(0), text).tree.blocks;
        blocks.iter().filter_map(|block| Some(&text[block.body.value("type")?.span.range()])).collect()
    };
    let types: String =
        files.iter().filter(|(name, _)| name.ends_with(".tf")).map(|(_, text)| types_in(text)).collect();
    let decoded_in = |text: &str| -> String {
        let blocks = tfeach_syntax::parse_file(FileId(0), text).tree.blocks;
        let locals =
            blocks.iter().filter(|it| it.kind.name == "locals" && !it.body.damaged).flat_map(|it| &it.body.attributes);
        locals.filter(|it| decodes_file(&it.value)).map(|it| &text[it.span().range()]).collect()
    };
    let decoded: String = files.iter().map(|(_, text)| decoded_in(text)).collect();
    let file = |(name, text): &(String, String)| {
        if decoded.contains(name.rsplit('/').next().unwrap()) {
            return (name.clone(), planted_in_data(text, planted));
        }
        let mut planter = Planter { planted, types: &types, text, edits: Vec::new() };
        if name.ends_with(".tf") || name.ends_with(".tfvars") {
            planter.make_secret(name);
        }
        planter.edits.sort_by_key(|edit| edit.span.start);
        (name.clone(), edit::apply(text, &planter.edits).unwrap())
    };
    files.iter().map(file).collect()
}

fn leaks(project: &Project) -> Vec<String> {
    let (analysis, mut shown) = (&project.analysis, Vec::new());
    for finding in project.findings() {
        let mut show = |text: &str| shown.push(format!("[{}] {text}", finding.rule.name));
        show(&finding.message.to_string());
        finding.related.iter().for_each(|related| show(&related.message.to_string()));
        for span in finding.related.iter().map(|it| it.span).chain([finding.span]) {
            let (_, first, last) = project.place(span);
            let source = analysis.workspace().source(span.file).unwrap();
            let excerpt = source.text.lines().take(last).skip(first - 1);
            excerpt.filter(|_| !analysis.holds_secret(span)).for_each(&mut show);
        }
        for fix in tfeach_rewrite::fixes(analysis, &finding, &Cancel::default()) {
            show(&fix.title);
            fix.edits.iter().for_each(|edit| show(&format!("{}: {}", fix.title, edit.text)));
        }
    }
    shown.extend(analysis.layout().scenarios.iter().map(|scenario| tfeach_ide::instances(analysis, scenario).text()));
    shown.retain(|text| text.contains(CANARY));
    shown
}

#[test]
fn no_finding_or_fix_shows_a_secret() {
    let mut projects: Vec<_> = cases(&["broken", "silent"]).into_iter().map(|case| (case.name, case.files)).collect();
    for rule in rules::all() {
        let fixtures: Vec<String> =
            Example::all(&rule.explanation()).into_iter().flat_map(|it| [it.before, it.after]).collect();
        projects.extend(fixtures.iter().map(|it| (rule.name.to_string(), split_files(it))));
    }
    let (mut planted_in, mut found) = (0, Vec::new());
    for (name, files) in &projects {
        // A value that the code itself declassifies may be shown.
        if files.iter().any(|(_, text)| text.contains("nonsensitive(")) {
            continue;
        }
        for files in [Planted::InValues, Planted::InKeys].map(|planted| made_secret(files, planted)) {
            planted_in += usize::from(files.iter().any(|(_, text)| text.contains(CANARY)));
            found.extend(leaks(&Project::of_files(&files)).iter().map(|leak| format!("{name}: {leak}")));
        }
    }
    assert!(found.is_empty(), "{} leaks:\n{}", found.len(), found.join("\n"));
    assert!(planted_in > 200, "only {planted_in} projects hold the canary");
}
