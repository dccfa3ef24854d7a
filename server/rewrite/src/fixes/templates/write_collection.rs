use crate::fixes::support::nested_loop::is_name_text;
use crate::fixes::support::site::{is_single, listed_pattern};
use crate::prelude::*;

fix! {
    /// Writes a collection into text with `join()`, or with `jsonencode()` where it is a whole value in YAML or JSON.
    ///
    /// A name or a path that stands in a list, as in `["arn:${buckets}/*"]`, is written once for each element. The
    /// words of a shell command are joined by spaces.
    ///
    /// ```diff
    ///  locals {
    ///    members = ["deploy", "backup"]
    /// -  group   = "ops:${local.members}"
    /// +  group   = "ops:${join(",", local.members)}"
    ///  }
    /// ```
    [collection_interpolated] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (string, template) = template::around(&cx.source, cx.site)?;
    let value = cx.around().expression()?;
    if cx.values(value).iter().any(is_instance) || reads_map_as_object(cx, value) {
        return None;
    }
    let marker = template.interpolation_at(cx.site).map(|it| it.0.span);
    let is_in_document = marker.is_some() && template.form != TemplateForm::Quoted;
    let marker = marker.unwrap_or(cx.site);
    let (before, after) = template::line_around(&cx.source, marker);
    let in_text = || {
        // In a heredoc, a directive on a line of its own would change how much indentation is removed.
        let in_yaml = || match template.form {
            TemplateForm::File => in_yaml(cx, value, marker),
            _ => as_flow_sequence(cx, value, marker),
        };
        in_json(cx, value, marker).or_else(in_yaml).filter(|_| is_in_document)
    };
    let is_list = cx.values(value).iter().all(|it| it.kind() != Kind::Mapping);
    let each = in_code(cx, value).or_else(in_text).filter(|_| is_list);
    if each.is_some() || split_pattern(cx, value).is_some() {
        candidates.extend(each.map(|edits| Candidate::new("Write it once for each element", edits)));
        return Some(());
    }

    let is_script = is_script(cx, string, before);
    let separator = write::string(if is_script { " " } else { "," });
    let joined =
        Candidate::new("Join the elements with join()", write::wrap(value, &format!("join({separator}, "), ")"));
    // In JSON, quotes or brackets around the marker are a try at writing what `jsonencode()` writes.
    let is_around = |(open, close): &(&str, &str)| before.ends_with(open) && after.starts_with(close);
    let is_json_value = before.strip_suffix('"').is_some_and(|it| it.trim_end().ends_with("\":"));
    let quotes = (is_json_value && is_in_document).then_some(("\"", "\""));
    let is_wrapped = quotes.into_iter().chain([("[", "]"), ("{", "}")]).any(|it| is_around(&it));
    let mut edits = write::wrap(value, "jsonencode(", ")").to_vec();
    if is_wrapped {
        edits.push(Edit::delete(Span { start: marker.start - 1, end: marker.start, ..marker }));
        edits.push(Edit::delete(Span { start: marker.end, end: marker.end + 1, ..marker }));
    }
    let encoded = Candidate::new("Write it out with jsonencode()", edits);
    let follows_key = [": ", "\":", " = "].iter().any(|it| before.ends_with(it));
    let is_whole = is_wrapped || follows_key && after.trim_start().chars().next().is_none_or(|it| ",}".contains(it));
    candidates.extend(if is_whole && !is_script { [encoded, joined] } else { [joined, encoded] });
    Some(())
}

/// As in `var.cluster.name`, where the variable is a map of objects with a `name`. Its type or the read is wrong.
fn reads_map_as_object(cx: &Context, value: &Expr) -> bool {
    let Some(attr) = value.as_attr() else { return false };
    let is_unseen_map = |it: &&tfeach_values::Value| !it.is_known() && it.ty().element().is_some();
    cx.values(&attr.base)
        .iter()
        .filter(is_unseen_map)
        .any(|it| access::names(&shape::element(it)).contains(&attr.name.name))
}

fn is_script(cx: &Context, string: &Expr, before: &str) -> bool {
    let is_shell_file =
        cx.source.path.file_name().is_some_and(|it| it.to_string_lossy().split('.').skip(1).any(|it| it == "sh"));
    let is_loop = matches!(before.split_whitespace().collect::<Vec<_>>()[..], [.., keyword, _, "in"] if keyword.trim_start_matches('"') == "for");
    let is_command = cx.around().blocks.iter().any(|it| it.kind.name == "provisioner");
    cx.source.slice(string.span).contains("#!/")
        || is_loop
        || (is_shell_file || is_command) && before.ends_with([' ', '('])
}

/// `["arn:${names}/*"]` becomes `[for name in names : "arn:${name}/*"]`.
fn in_code(cx: &Context, value: &Expr) -> Option<Vec<Edit>> {
    let item = cx.names().element_of(value);
    let open = format!("[for {item} in {} : ", cx.code(value));
    let mut edits = match listed_pattern(cx, value) {
        Some((pattern, list)) if is_single(list) => retarget(cx, list, pattern, &open, "]"),
        Some((pattern, list)) => [write::wrap(list, "flatten(", ")"), write::wrap(pattern, &open, "]")].concat(),
        None => write::wrap(split_pattern(cx, value).filter(|it| is_encoded(cx, it))?, &open, "]").into(),
    };
    edits.push(Edit::replace(value.span, item));
    Some(edits)
}

/// The name or path that a value is put into, if it goes on after the value, so that joining would cut it in two.
fn split_pattern<'a>(cx: &'a Context, value: &Expr) -> Option<&'a Expr> {
    let pattern = cx.parent(value).filter(|it| is_name_like(it))?;
    let template = pattern.as_template()?;
    let has_literal_at = |end: Option<&Part>| matches!(end, Some(Part::Literal { .. }));
    (has_literal_at(template.parts.first()) && has_literal_at(template.parts.last())).then_some(pattern)
}

/// Whether this is a value inside `jsonencode()`, where a list fits as well as a string.
fn is_encoded(cx: &Context, expr: &Expr) -> bool {
    let mut outer = std::iter::successors(cx.parent(expr), |it| cx.parent(it));
    let call = outer.find(|it| !matches!(it.kind, ExprKind::Object(_) | ExprKind::Tuple(_)));
    call.is_some_and(|it| it.as_call_of("jsonencode").is_some())
}

/// The same for a string in JSON text. An array of strings reads the same as code, so it only needs encoding.
fn in_json(cx: &Context, value: &Expr, marker: Span) -> Option<Vec<Edit>> {
    let (earlier, prefix) = cx.source.text[..marker.start as usize].rsplit_once('"')?;
    let (suffix, later) = cx.source.text[marker.end as usize..].split_once('"')?;
    if !is_name_text(prefix) || !is_name_text(suffix) {
        return None;
    }
    let string = Span::new(marker.file, earlier.len(), cx.source.text.len() - later.len());
    let item = cx.names().element_of(value);
    let list = match (prefix, suffix) {
        ("", "") => cx.code(value),
        _ => format!("[for {item} in {} : \"{prefix}${{{item}}}{suffix}\"]", cx.code(value)),
    };
    let encoded = |span: Span| vec![Edit::replace(span, format!("${{jsonencode({list})}}"))];
    let are_strings = |text: &&str| {
        let is_gap = |gap: &str| gap.chars().all(|it| it.is_whitespace() || it == ',');
        text.split('"').step_by(2).all(is_gap) && text.matches('"').count().is_multiple_of(2) && !text.contains("%{")
    };
    // A shell's `if [ "${names}" ]` is no array.
    let starts_value = |head: &str| head.trim_end().chars().next_back().is_none_or(|it| ":=[,".contains(it));
    let before = earlier.rsplit_once('[').filter(|it| starts_value(it.0)).map(|it| it.1).filter(are_strings);
    let Some((before, after)) = before.zip(later.split_once(']').map(|it| it.0).filter(are_strings)) else {
        return (earlier.trim_end().ends_with("\":") && !suffix.is_empty()).then(|| encoded(string));
    };
    let array = Span::new(marker.file, earlier.len() - before.len() - 1, string.end as usize + after.len() + 1);
    if before.trim().is_empty() && after.trim().is_empty() {
        return Some(encoded(array));
    }
    Some(Edit::wrap(array, "${jsonencode(flatten(", "))}").into_iter().chain([Edit::replace(string, list)]).collect())
}

/// The same for an item of a YAML list.
fn in_yaml(cx: &Context, value: &Expr, marker: Span) -> Option<Vec<Edit>> {
    let ((before, after), item) = (template::line_around(&cx.source, marker), cx.names().element_of(value));
    let pattern = format!("{}{}", before.trim_start().strip_prefix("- ")?, after.trim_end());
    let line = Span { start: marker.start - before.len() as u32, end: marker.end + after.len() as u32, ..marker };
    let mut edits = Edit::wrap(line, format!("%{{ for {item} in {} ~}}\n", cx.code(value)), "\n%{ endfor ~}").to_vec();
    edits.push(Edit::replace(value.span, item));
    is_name_text(pattern.trim_matches('"')).then_some(edits)
}

/// The same where the value is the only item: `key:` and `- ${list}` below it become `key: ${jsonencode(list)}`.
fn as_flow_sequence(cx: &Context, value: &Expr, marker: Span) -> Option<Vec<Edit>> {
    let text = &cx.source.text;
    let key = text[..marker.start as usize].trim_end_matches(' ').strip_suffix('-')?.trim_end();
    let (rest, later) = text[marker.end as usize..].split_once('\n')?;
    let has_more_items = later.trim_start().starts_with(['-', '%', '$', '#']);
    let dash = Edit::replace(Span::new(marker.file, key.len(), marker.start as usize), " ");
    (key.ends_with(':') && rest.trim().is_empty() && !has_more_items)
        .then(|| write::wrap(value, "jsonencode(", ")").into_iter().chain([dash]).collect())
}
