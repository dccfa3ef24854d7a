use std::sync::LazyLock;

use memchr::memmem::Finder;

use crate::prelude::*;
use crate::rules::support::template_text::{InText, MAX_PLACES, leading_path, passes_by_name, root_of};

rule! {
    /// A template uses another language's syntax for a value that Terraform was meant to fill in.
    ///
    /// `{{ name }}`, `{% for … %}`, `#{name}` and `<%= name %>` are plain text to Terraform, and reach the output as they
    /// are. Write `${name}` and `%{ for … }`.
    ///
    /// Templates often hold such text for Ansible, Helm or cloud-init. It counts only if it names something that the call
    /// passes and the template never reads, or a variable, a local or `each` of the module.
    ///
    /// ```diff misleads
    ///  output "motd" {
    ///    value = templatefile("${path.module}/motd.tftpl", { host = "edge" })
    ///  }
    ///  --- motd.tftpl
    /// -Welcome to {{ host }}
    /// +Welcome to ${host}
    /// ```
    "foreign-template-syntax",
    Event(in_template, [Rendering]),
    Module(in_configuration),
}

const DELIMITERS: [(&str, &str); 4] = [("{{", "}}"), ("{%", "%}"), ("#{", "}"), ("<%", "%>")];
const MAX_TAG_BYTES: usize = 120;

/// One tag of another template language.
struct Tag<'a> {
    span: Span,
    opener: &'static str,
    closer: &'static str,
    /// `for` or `if`, unless the tag inserts a value.
    directive: Option<&'static str>,
    /// What it reads: `host`, `var.hosts`.
    path: &'a str,
}

fn in_template(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Event::Rendering { call, template, variables } = event else { return };
    let mut tags = tags(template);
    tags.retain(|tag| variables.as_fields().is_some() && access::attribute(variables, root_of(tag.path)).is_ok());
    if tags.is_empty() || !template.template().errors.is_empty() || is_filled_in_later(call, template, frame) {
        return;
    }
    if is_one_of_many(call, frame) {
        return;
    }
    let mut read = FxHashSet::default();
    template.template().tree.free_names(&mut |name, _| _ = read.insert(name.as_str()));
    for tag in tags {
        let name = root_of(tag.path);
        if read.is_empty() || !read.contains(name) && passes_by_name(call, name) {
            findings.push(tag.report().related(call.span, message!("this call passes `{name}`, which nothing reads")));
        }
    }
}

/// A call that renders a folder of templates passes each of them what any of them needs.
fn is_one_of_many(call: &Expr, frame: &Frame) -> bool {
    let varies = |name: &str| matches!(name, "each" | "count") || frame.binding_of(name).is_some();
    call.as_call().and_then(|call| call.args.first()).is_some_and(|path| path.reads(varies))
}

/// By cloud-init, or by a `replace()` around the call.
fn is_filled_in_later(call: &Expr, template: &Source, frame: &Frame) -> bool {
    let is_replaced =
        |caller: Arc<Source>| caller.around(call.span).expressions.iter().any(|it| it.as_call_of("replace").is_some());
    template.text.trim_start().starts_with("## template:")
        || frame.workspace().source(call.span.file).is_ok_and(is_replaced)
}

fn in_configuration(_: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    for source in &module.sources {
        let is_ours = |tag: &&Tag| matches!(root_of(tag.path), "var" | "local" | "each" | "count");
        for tag in tags(source).iter().filter(is_ours).take(MAX_PLACES) {
            if InText::at(source, tag.span).is_some_and(|place| place.is_reference(module, tag.path)) {
                findings.push(tag.report());
            }
        }
    }
}

fn tags(source: &Source) -> Vec<Tag<'_>> {
    let text = source.text.as_str();
    let tag = |start: usize, (opener, closer): (&'static str, &'static str)| {
        let rest = &text[start + opener.len()..];
        let rest = &rest[..rest.floor_char_boundary(MAX_TAG_BYTES)];
        // `${{ … }}` is for GitHub Actions, or is an object in an interpolation.
        let content = &rest[..rest.find(closer).filter(|_| !text[..start].ends_with('$'))?];
        let words: Vec<&str> = content.trim_matches(['-', '=', ' ']).split_whitespace().collect();
        let (directive, read) = match words.as_slice() {
            ["for", ..] => (Some("for"), words.iter().skip_while(|word| **word != "in").nth(1)?),
            ["range" | "#each", .., read] => (Some("for"), read),
            ["if" | "#if", "not", read, ..] | ["if" | "#if", read, ..] => (Some("if"), read),
            [read, ..] => (read.ends_with(".each").then_some("for"), read),
            [] => return None,
        };
        let span = Span::new(source.id, start, start + opener.len() + content.len() + closer.len());
        Some(Tag { span, opener, closer, directive, path: leading_path(read.trim_start_matches(['.', '@'])) })
    };
    static FINDERS: LazyLock<[Finder; 4]> = LazyLock::new(|| DELIMITERS.map(|(opener, _)| Finder::new(opener)));
    let searches = FINDERS.iter().zip(DELIMITERS);
    searches
        .flat_map(|(finder, pair)| finder.find_iter(text.as_bytes()).filter_map(move |start| tag(start, pair)))
        .collect()
}

impl Tag<'_> {
    fn report(&self) -> Finding {
        let Tag { opener, closer, path, .. } = self;
        let message = message!("`{opener} … {closer}` is plain text to Terraform, so `{path}` is never filled in");
        Finding::warning(&RULE, self.span, message).help(match self.directive {
            Some(word) => message!("Write `%{{ {word} … }}`, and end it with `%{{ end{word} }}`."),
            None => message!("Write `${{{path}}}`."),
        })
    }
}
