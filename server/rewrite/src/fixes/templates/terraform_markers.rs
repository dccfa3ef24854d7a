use tfeach_check::rules::support::template_text::{leading_path, root_of};
use tfeach_check::rules::{
    directive_with_dollar, foreign_template_syntax, malformed_directive, strip_marker_joins_lines,
};

use crate::edit::template::Caller;
use crate::prelude::*;

fix! {
    /// Rewrites `${for …}`, and the tags of Jinja and similar languages, as Terraform's markers.
    ///
    /// A tag that reads nothing the template is given stays, since it may be meant for another program.
    ///
    /// ```diff
    ///  output "peers" {
    ///    value = templatefile("${path.module}/peers.tftpl", { peers = ["a", "b"] })
    ///  }
    ///  --- peers.tftpl
    /// -{% for peer in peers %}
    /// -peer {{ peer }} {{ .Release.Name }}
    /// -{% endfor %}
    /// +%{ for peer in peers ~}
    /// +peer ${peer} {{ .Release.Name }}
    /// +%{ endfor ~}
    /// ```
    [directive_with_dollar, foreign_template_syntax, unescaped_percent_brace, malformed_directive] => One(propose),
}

const DELIMITERS: [(&str, &str); 4] = [("{%", "%}"), ("{{", "}}"), ("#{", "}"), ("<%=", "%>")];

fn propose(cx: &Context) -> Option<Candidate> {
    let source = &*cx.workspace().source(cx.finding.span.file).ok()?;
    let around = source.around(cx.finding.span).expressions;
    let text = around.into_iter().rfind(|it| matches!(it.kind, ExprKind::Template(_) | ExprKind::String(_)))?.span;
    let candidate = if cx.finding.rule == &directive_with_dollar::RULE {
        let directives =
            tags(source, text, ("${", "}")).filter(|(_, content)| KEYWORDS.contains(&first_word(content).0));
        let edits = directives.map(|(span, _)| Edit::replace(Span { end: span.start + 1, ..span }, "%"));
        Candidate::new("Start the directives with `%{`", edits).safe()
    } else if cx.finding.rule == &foreign_template_syntax::RULE {
        Candidate::new("Rewrite the tags as Terraform's markers", translated(cx, source, text))
    } else {
        let edits = Some(dashes_as_tildes(source, text)).filter(|it| !it.is_empty())?;
        Candidate::new("Strip blanks with `~`", edits).then_fixing(&strip_marker_joins_lines::RULE)
    };
    Some(candidate.then_fixing(&malformed_directive::RULE))
}

/// Each tag that ends on its own line, with what it holds.
fn tags<'a>(
    source: &'a Source,
    text: Span,
    (opener, closer): (&'a str, &'a str),
) -> impl Iterator<Item = (Span, &'a str)> {
    let whole = source.slice(text);
    whole.match_indices(opener).filter(|(at, _)| !whole[..*at].ends_with('$')).filter_map(move |(at, _)| {
        let (content, _) = whole[at + opener.len()..].lines().next()?.split_once(closer)?;
        let start = text.start as usize + at;
        Some((Span::new(text.file, start, start + opener.len() + content.len() + closer.len()), content))
    })
}

/// Jinja and Go strip blanks with `-`.
fn dashes_as_tildes(source: &Source, text: Span) -> Vec<Edit> {
    let is_directive = |content: &str| KEYWORDS.contains(&first_word(content.trim_matches(['-', ' '])).0);
    let directives = tags(source, text, ("%{", "}")).filter(|(_, content)| is_directive(content));
    let ends = directives.flat_map(|(span, _)| [span.start + 2, span.end - 2]);
    let dashes =
        ends.map(|start| Span { start, end: start + 1, ..text }).filter(|it| source.text.get(it.range()) == Some("-"));
    dashes.map(|dash| Edit::replace(dash, "~")).collect()
}

fn translated(cx: &Context, source: &Source, text: Span) -> Vec<Edit> {
    let callers = Caller::all(cx.analysis, source.id, cx.cancel);
    let mut names: Vec<&str> = callers.iter().flat_map(Caller::passed).map(|(name, ..)| name).collect();
    names.extend(["var", "local", "each", "count"].into_iter().filter(|_| callers.is_empty()));
    let mut edits = Vec::new();
    for (span, content) in DELIMITERS.into_iter().flat_map(|pair| tags(source, text, pair)) {
        let content = content.trim_matches(['-', ' ']);
        if source.slice(span).starts_with("{%") {
            let variables = content.strip_prefix("for ").and_then(|it| it.split(" in ").next());
            names.extend(variables.into_iter().flat_map(|it| it.split(',')).map(str::trim));
            let words = [(".items()", ""), (" not ", " !"), (" and ", " && "), (" or ", " || "), ("'", "\"")];
            let code = words.iter().fold(content.to_string(), |code, (other, own)| code.replace(other, own));
            // As in Ansible, a tag on a line of its own leaves no line behind.
            let is_alone = template::is_alone(source, span);
            let is_indented = is_alone && !template::line_around(source, span).0.is_empty();
            let strip = |strips: bool| if strips { "~" } else { "" };
            edits.push(Edit::replace(span, format!("%{{{} {code} {}}}", strip(is_indented), strip(is_alone))));
        } else {
            let path = content.trim_start_matches(['.', '@']);
            let is_given = span == cx.finding.span || names.contains(&root_of(path));
            edits.extend((is_given && leading_path(path) == path).then(|| Edit::replace(span, format!("${{{path}}}"))));
        }
    }
    edits
}
