//! Writing HCL. Whatever comes from the user's data goes through hcl-rs, so that it stays data.

use hcl::format::{Format, Formatter};

use crate::prelude::*;

/// A value that is longer than this goes on several lines.
const ONE_LINE: usize = 60;

/// A quoted string.
pub fn string(text: &str) -> String {
    format!("\"{}\"", escaped(text))
}

/// Literal text for the inside of a quoted template. A last `$` or `%` is safe before any marker.
pub fn string_part(text: &str) -> String {
    let plain = text.trim_end_matches(['$', '%']);
    match &text[plain.len()..] {
        "" => escaped(plain),
        risky => format!("{}${{{}}}", escaped(plain), string(risky)),
    }
}

/// hcl-rs misses a marker that follows a `$` or `%`, as in `$${`, so each marker starts a piece of its own.
fn escaped(text: &str) -> String {
    let markers = text.match_indices(['$', '%']).map(|(at, _)| at).filter(|at| text[at + 1..].starts_with('{'));
    let bounds: Vec<usize> = [0].into_iter().chain(markers).chain([text.len()]).collect();
    let piece = |bounds: &[usize]| {
        let quoted = written(&hcl::Expression::from(&text[bounds[0]..bounds[1]]), true);
        quoted.get(1..quoted.len().saturating_sub(1)).unwrap_or_default().to_string()
    };
    bounds.windows(2).map(piece).collect()
}

/// The key of an object's item: bare where it can be.
pub fn key(name: &str) -> String {
    let is_keyword = matches!(name, "for" | "null" | "true" | "false");
    if hcl::Identifier::new(name).is_ok() && !is_keyword { name.into() } else { string(name) }
}

/// The step that reads an attribute: `.name`, or `["a name"]`.
pub fn attribute(name: &str) -> String {
    if hcl::Identifier::new(name).is_ok() { format!(".{name}") } else { format!("[{}]", string(name)) }
}

/// The step that picks an instance: `[0]`, `["a"]`, or nothing.
pub fn key_step(key: Option<&InstanceKey>) -> String {
    match key {
        Some(InstanceKey::Index(index)) => format!("[{index}]"),
        Some(InstanceKey::Key(key)) => format!("[{}]", string(key)),
        None => String::new(),
    }
}

/// The steps to a part of an element: `.metadata.name`, or `[0]`.
pub fn path(path: &[Str]) -> String {
    let step = |name: &Str| match name.parse::<usize>() {
        Ok(position) if position.to_string() == **name => format!("[{position}]"),
        _ => attribute(name),
    };
    path.iter().map(step).collect()
}

/// The code for an element's key: `disk.name`, or `"${disk.server}/${disk.name}"`.
pub fn key_of(element: &str, key: &Key) -> String {
    if let [only] = &key.parts[..] {
        return format!("{element}{}", path(only));
    }
    let parts: Vec<String> = key.parts.iter().map(|part| format!("${{{element}{}}}", path(part))).collect();
    format!("\"{}\"", parts.join(keys::SEPARATOR))
}

/// The expression as part of a quoted template.
pub fn inside_quotes(workspace: &Workspace, expr: &Expr) -> String {
    let text = workspace.text(expr.span);
    match &expr.kind {
        ExprKind::Number(_) => text.into(),
        ExprKind::String(_) | ExprKind::Template(_) if text.starts_with('"') => {
            text[1..].strip_suffix('"').unwrap_or(&text[1..]).into()
        }
        _ => format!("${{{text}}}"),
    }
}

/// A literal, on one line if it is short. Returns nothing for a value that is secret or not wholly known.
pub fn value(value: &Value) -> Option<String> {
    let literal = literal(value).filter(|_| !value.has_secret())?;
    let compact = written(&literal, true);
    Some(if compact.len() <= ONE_LINE { compact } else { written(&literal, false) })
}

fn literal(value: &Value) -> Option<hcl::Expression> {
    Some(match value.data() {
        Data::Unknown(_) => return None,
        Data::Number(number) if number.is_infinite() => return None,
        // The numbers of hcl-rs have 64 bits, so the digits are passed through as they are.
        Data::Number(number) => verbatim(number.to_string()),
        Data::Null(_) => hcl::Expression::Null,
        Data::Bool(value) => (*value).into(),
        Data::String(_) | Data::Text(_) => verbatim(string(value.as_str()?)),
        Data::List(items) | Data::Set(items) | Data::Tuple(items) => {
            hcl::Expression::Array(items.iter().map(literal).collect::<Option<_>>()?)
        }
        Data::Map(fields) | Data::Object(fields) => {
            let items = fields
                .iter()
                .map(|(name, value)| Some((hcl::ObjectKey::Expression(verbatim(key(name))), literal(value)?)));
            hcl::Expression::Object(items.collect::<Option<_>>()?)
        }
    })
}

fn verbatim(code: String) -> hcl::Expression {
    hcl::expr::Variable::unchecked(code).into()
}

fn written(expression: &hcl::Expression, is_compact: bool) -> String {
    let mut formatter = Formatter::builder().compact(is_compact).build_vec();
    // Writing to memory cannot fail.
    expression.format_string(&mut formatter).unwrap_or_default()
}

/// An object with these items, whose values are code: on one line if that is at most `width` bytes long.
pub fn object<'a>(items: impl IntoIterator<Item = (&'a str, &'a str)>, width: usize) -> String {
    let items: Vec<String> = items.into_iter().map(|(name, code)| format!("{} = {code}", key(name))).collect();
    match format!("{{ {} }}", items.join(", ")) {
        _ if items.is_empty() => "{}".into(),
        line if line.len() <= width && !line.contains('\n') => line,
        _ => format!("{{\n{}\n}}", items.join("\n")),
    }
}

/// The user's code, fit to stand where at least this precedence is needed, with more code after it.
pub fn code(workspace: &Workspace, expr: &Expr, needed: Precedence) -> String {
    let text = format!("{}{}", workspace.text(expr.span), closing_break(expr));
    if Precedence::of(expr) < needed { format!("({text})") } else { text }
}

/// Puts text around an expression, as in `wrap(expr, "toset(", ")")`.
pub fn wrap(expr: &Expr, open: &str, close: &str) -> [Edit; 2] {
    let gap = if close.starts_with('\n') { "" } else { closing_break(expr) };
    Edit::wrap(expr.span, open, format!("{gap}{close}"))
}

/// Adds steps such as `[0].id` to an expression.
pub fn append(expr: &Expr, steps: &str) -> Vec<Edit> {
    if Precedence::of(expr) < Precedence::Term || !closing_break(expr).is_empty() {
        wrap(expr, "(", &format!("){steps}")).into()
    } else {
        vec![Edit::after(expr.span, steps)]
    }
}

/// Nothing may follow the word that ends a heredoc on its line.
pub fn closing_break(expr: &Expr) -> &'static str {
    match &expr.kind {
        ExprKind::Template(it) if matches!(it.form, TemplateForm::Heredoc | TemplateForm::IndentedHeredoc) => "\n",
        ExprKind::Conditional(it) => closing_break(&it.otherwise),
        ExprKind::Binary(it) => closing_break(&it.right),
        _ => "",
    }
}
