use crate::prelude::*;
use crate::rules::support::template_text::{
    InText, MAX_PLACES, is_set_by_script, is_word_character, leading_path, passes_by_name, root_of,
};

rule! {
    /// `$${name}` prints the name, where a dollar sign and the value were meant.
    ///
    /// `$${` is the escape for a literal `${`. To put a dollar sign in front of a value, write `${"$"}${name}`.
    ///
    /// The escape is right for a shell's own variables, so it counts only if the name has a meaning to Terraform at that
    /// place, and the text neither sets it nor inserts it elsewhere. It is a hint, since the text may be for a
/// program that reads `${name}` itself.
    ///
    /// ```diff misleads
    ///  output "prices" {
    /// -  value = [for plan, price in { solo = 5, team = 20 } : "${plan}: $${price}"]
    /// +  value = [for plan, price in { solo = 5, team = 20 } : "${plan}: ${"$"}${price}"]
    ///  }
    /// ```
    "escaped-interpolation",
    Event(in_template, [Rendering]),
    Module(in_configuration),
}

fn in_template(event: &Event, _: &Frame, findings: &mut Vec<Finding>) {
    let Event::Rendering { call, template, .. } = event else { return };
    // A script is full of escapes, and most are quickly told apart.
    let has_loops = || template.text.contains("endfor");
    for (span, path) in escapes(template).filter(|(_, path)| path.contains(char::is_lowercase)).take(MAX_PLACES) {
        let name = root_of(path);
        let is_loop_variable = || InText::at(template, span).is_some_and(|place| place.is_loop_variable(name));
        let is_passed = passes_by_name(call, name);
        if (is_passed || has_loops() && is_loop_variable()) && !is_for_later(&template.text, path) {
            findings.push(report(span, path).hint_unless(false).related(call.span, "the template is rendered here"));
        }
    }
}

fn in_configuration(_: &Workspace, module: &Module, findings: &mut Vec<Finding>) {
    let renders_twice = || {
        module.resources.values().any(|it| it.kind == "template_file")
            || module.has_expression("templatestring", |it| it.as_call_of("templatestring").is_some())
    };
    let mut sources = module.sources.iter().filter(|source| source.text.contains("$${")).peekable();
    if sources.peek().is_none() || renders_twice() {
        return;
    }
    for source in sources {
        for (span, path) in escapes(source).take(MAX_PLACES) {
            let Some(place) = InText::at(source, span) else { continue };
            let has_meaning = place.is_loop_variable(root_of(path)) || place.is_reference(module, path);
            let is_pattern = place.around.expressions.iter().any(|expr| expr.as_call_of("replace").is_some());
            // As in `environment = { host = host }` beside a command.
            let is_in_environment = place
                .around
                .blocks
                .iter()
                .any(|it| it.body.value("environment").is_some_and(|it| it.item_named(path).is_some()));
            let text = source.slice(place.string.span).replace("\\\"", "\"");
            if has_meaning && !is_pattern && !is_in_environment && !is_for_later(&text, path) {
                findings.push(report(span, path).hint_unless(false));
            }
        }
    }
}

/// Each `$${path}`, with its path.
fn escapes(source: &Source) -> impl Iterator<Item = (Span, &str)> {
    let opener = "$${";
    memchr::memmem::find_iter(source.text.as_bytes(), opener).filter_map(move |start| {
        let rest = &source.text[start + opener.len()..];
        let path = leading_path(rest);
        let span = Span::new(source.id, start, start + opener.len() + path.len() + 1);
        (!path.is_empty() && rest[path.len()..].starts_with('}')).then_some((span, path))
    })
}

/// Whether the text is a program that has a variable of this name  itself.
fn is_for_later(text: &str, path: &str) -> bool {
    // The value itself, or as in `name = ${jsonencode(name)}`, which hands it to the program under the same name.
    let is_inserted = |(start, _): (usize, &str)| {
        let line = text[text.floor_char_boundary(start.saturating_sub(120))..start].rsplit('\n').next();
        let Some((outside, inside)) = line.and_then(|line| line.rsplit_once("${")) else { return false };
        let is_named = || outside.split(|c| !is_word_character(c) && c != '.').any(|word| word == path);
        let after = &text[start + path.len()..];
        !outside.ends_with('$')
            && !inside.contains('}')
            && (inside.is_empty() && after.starts_with('}') || outside.contains(['=', ':']) && is_named())
    };
    text.match_indices(path).any(is_inserted) || is_set_by_script(text, root_of(path))
}

fn report(span: Span, path: &str) -> Finding {
    Finding::warning(&RULE, span, message!("`$${{{path}}}` prints the text `${{{path}}}`, not the value of `{path}`"))
        .help(message!("`$${{` is an escape. For a dollar sign and then the value, write `${{\"$\"}}${{{path}}}`."))
}
