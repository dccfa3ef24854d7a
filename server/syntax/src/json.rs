//! Terraform's JSON syntax, read into the same nodes as native syntax.

use jsonc_parser::ast::{Object, ObjectProp, ObjectPropName, Value};
use jsonc_parser::common::{Range, Ranged};
use jsonc_parser::errors::{ParseError, ParseErrorKind};
use jsonc_parser::{CollectOptions, ParseOptions, parse_to_ast};

use crate::body::remove_repeated;
use crate::cursor::{MAX_SIZE, Parser, SIZE_OF_BLOCK, too_deep, too_large, with_stack};
use crate::schema::{Reading, Scope};
use crate::text::{after_byte_order_mark, normalized};
use crate::{
    Attribute, Block, Body, Expr, ExprKind, FileId, Ident, MAX_DEPTH, ObjectItem, Parsed, Part, Span, Str, SyntaxError,
    SyntaxErrorKind, TemplateForm, UnaryOp,
};

const STRICT: ParseOptions = ParseOptions {
    allow_comments: false,
    allow_loose_object_property_names: false,
    allow_trailing_commas: false,
    allow_missing_commas: false,
    allow_single_quoted_strings: false,
    allow_hexadecimal_numbers: false,
    allow_unary_plus_numbers: false,
    allow_bare_decimal_point_numbers: false,
    allow_non_finite_numbers: false,
    allow_extended_string_escapes: false,
};

pub(crate) fn parse(file: FileId, text: &str, scope: Scope) -> Parsed<Body> {
    let start = after_byte_order_mark(text);
    let mut reader = Reader { file, text: &text[start..], start, errors: Vec::new(), depth: 0, size: 0 };
    let whole = Span::new(file, 0, text.len());
    if start > 0 {
        let message = "Terraform does not accept a byte order mark in JSON. Save the file as plain UTF-8.";
        reader.error(Span::new(file, 0, start), SyntaxErrorKind::Other, message.into());
    }
    if !reader.grow(size_of_json(text), whole.at_start()) {
        return Parsed { tree: Body::lost(whole), errors: reader.errors };
    }
    // The library recurses, up to a depth of its own choosing.
    let root = stacker::maybe_grow(1024 * 1024, 4 * 1024 * 1024, || {
        parse_to_ast(reader.text, &CollectOptions::default(), &STRICT).map(|parsed| parsed.value)
    });
    let mut tree = Body::lost(whole);
    match root {
        Ok(Some(root)) => tree = Body { span: whole, ..reader.body(&root, scope) },
        Ok(None) => reader.error(whole, SyntaxErrorKind::Other, "A JSON file needs an object, if only `{}`.".into()),
        Err(error) => reader.invalid_json(&error),
    }
    reader.errors.sort_by_key(|error| error.span.start);
    Parsed { tree, errors: reader.errors }
}

/// The library makes a tree of its own first, with no limit, so this is counted beforehand.
fn size_of_json(text: &str) -> usize {
    let (mut size, mut in_string, mut bytes) = (0, false, text.bytes());
    while let Some(byte) = bytes.next() {
        match byte {
            b'"' => in_string = !in_string,
            b'\\' => drop(bytes.next()),
            b',' if !in_string => size += 2,
            b'[' if !in_string => size += 3,
            b'{' if !in_string => size += 6,
            _ => {}
        }
    }
    size
}

struct Reader<'a> {
    file: FileId,
    /// The text after any byte order mark, and where that starts.
    text: &'a str,
    start: usize,
    errors: Vec<SyntaxError>,
    depth: usize,
    size: usize,
}

impl Reader<'_> {
    fn span(&self, range: Range) -> Span {
        Span::new(self.file, self.start + range.start, self.start + range.end)
    }

    fn error(&mut self, span: Span, kind: SyntaxErrorKind, message: String) {
        self.errors.push(SyntaxError { span, kind, message });
    }

    /// Returns whether the tree is still within its limit.
    fn grow(&mut self, size: usize, span: Span) -> bool {
        if self.size <= MAX_SIZE && self.size + size > MAX_SIZE {
            self.error(span, SyntaxErrorKind::Limit, too_large());
        }
        self.size += size;
        self.size <= MAX_SIZE
    }

    fn invalid_json(&mut self, error: &ParseError) {
        let start = self.text.floor_char_boundary(error.range().start);
        let span = self.span(Range { start, end: self.text.ceil_char_boundary(error.range().end).max(start) });
        match error.kind() {
            ParseErrorKind::NestingDepthExceeded => self.error(span, SyntaxErrorKind::Limit, too_deep()),
            kind => self.error(span, SyntaxErrorKind::Other, format!("This is not valid JSON. {kind}.")),
        }
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.depth += 1;
        let result = with_stack(|| read(self));
        self.depth -= 1;
        result
    }

    /// The objects in a place that takes an object, an array of them or null. Anything else damages `body`.
    fn objects<'v, 't>(&mut self, value: &'v Value<'t>, body: &mut Body) -> Vec<&'v Object<'t>> {
        let mut objects = Vec::new();
        for element in elements(value) {
            match element {
                Value::Object(object) => objects.push(object),
                Value::NullKeyword(_) => {}
                other => {
                    let message = "Expected a JSON object here, to hold the labels or the content of a block.";
                    self.error(self.span(other.range()), SyntaxErrorKind::Other, message.into());
                    body.damaged = true;
                }
            }
        }
        objects
    }

    fn name(&self, property: &ObjectProp) -> Ident {
        Ident { name: normalized(property.name.as_str()), span: self.span(property.name.range()) }
    }

    fn body(&mut self, value: &Value, scope: Scope) -> Body {
        let mut body = Body { damaged: false, ..Body::lost(self.span(value.range())) };
        // A block may be repeated, so these are not checked for that.
        let mut perhaps_blocks = Vec::new();
        for property in self.objects(value, &mut body).into_iter().flat_map(|object| &object.properties) {
            let name = self.name(property);
            let may_be_block = scope.has_provider_blocks() && properties(&property.value).next().is_some();
            let holds_block = || (may_be_block && holds_dynamic(&property.value)).then_some((0, Scope::Content));
            if let Some((labels, inner)) = scope.block(&name.name).or_else(holds_block) {
                self.blocks(&property.value, &mut vec![name], labels, inner, &mut body);
            } else if name.name != "//" {
                let value = self.value(&property.value, scope.reading(&name.name));
                if may_be_block { &mut perhaps_blocks } else { &mut body.attributes }.push(Attribute { name, value });
            }
        }
        body.damaged |= remove_repeated(&mut body.attributes, &mut self.errors);
        body.attributes.append(&mut perhaps_blocks);
        body.attributes.sort_by_key(|attribute| attribute.name.span);
        body.attributes.shrink_to_fit();
        body.blocks.shrink_to_fit();
        body
    }

    /// Adds the blocks in `value` to `parent`. `header` is their type and the labels met so far.
    fn blocks(&mut self, value: &Value, header: &mut Vec<Ident>, labels: usize, scope: Scope, parent: &mut Body) {
        if header.len() > labels {
            for element in elements(value).iter().filter(|element| !matches!(element, Value::NullKeyword(_))) {
                if !self.grow(SIZE_OF_BLOCK, header[0].span) {
                    parent.damaged = true;
                    return;
                }
                let body = self.nested(|reader| reader.body(element, scope));
                parent.blocks.push(Block { kind: header[0].clone(), labels: header[1..].to_vec(), body });
            }
            return;
        }
        for property in self.objects(value, parent).into_iter().flat_map(|object| &object.properties) {
            header.push(self.name(property));
            self.blocks(&property.value, header, labels, scope, parent);
            header.pop();
        }
    }

    fn value(&mut self, value: &Value, reading: Reading) -> Expr {
        let span = self.span(value.range());
        if self.depth > MAX_DEPTH {
            self.error(span.at_start(), SyntaxErrorKind::Limit, too_deep());
            return Expr::missing(span);
        }
        let kind = match value {
            Value::NullKeyword(_) => ExprKind::Null,
            Value::BooleanLit(literal) => ExprKind::Bool(literal.value),
            Value::NumberLit(literal) => match literal.value.strip_prefix('-') {
                Some(digits) => {
                    let span = Span { start: span.start + 1, ..span };
                    ExprKind::Unary(UnaryOp::Negate, Box::new(Expr { span, kind: ExprKind::Number(digits.into()) }))
                }
                None => ExprKind::Number(literal.value.into()),
            },
            Value::StringLit(literal) => return self.string(&literal.value, literal.range, reading),
            Value::Array(array) => ExprKind::Tuple(
                self.nested(|reader| array.elements.iter().map(|element| reader.value(element, reading)).collect()),
            ),
            Value::Object(object) => ExprKind::Object(
                self.nested(|reader| object.properties.iter().map(|property| reader.item(property, reading)).collect()),
            ),
        };
        Expr { span, kind }
    }

    fn item(&mut self, property: &ObjectProp, reading: Reading) -> ObjectItem {
        let name: &ObjectPropName = &property.name;
        let mut key = self.string(name.as_str(), name.range(), reading);
        if let ExprKind::Name(word) = key.kind {
            key.kind = ExprKind::String(word);
        }
        let names_providers = reading == Reading::Requirement && name.as_str() == "configuration_aliases";
        let value = self.value(&property.value, if names_providers { Reading::Expression } else { reading });
        ObjectItem { key, value }
    }

    /// `range` includes the quotes.
    fn string(&mut self, content: &str, range: Range, reading: Reading) -> Expr {
        let span = self.span(range);
        let is_template = reading == Reading::Template && (content.contains("${") || content.contains("%{"));
        if !is_template && reading != Reading::Expression {
            return Expr { span, kind: ExprKind::String(normalized(content)) };
        }
        if self.size > MAX_SIZE {
            return Expr::missing(span);
        }
        let written = self.text.get(range.start + 1..range.end - 1).unwrap_or_default();
        let offsets = source_offsets(content, written, span.start + 1);
        let mut parser = Parser::new(self.file, content);
        parser.offsets = &offsets;
        (parser.depth, parser.size) = (self.depth, self.size);
        let expr =
            if is_template { parser.bare_template(TemplateForm::Quoted, span) } else { parser.lone_expression() };
        self.size = parser.size;
        self.errors.append(&mut parser.errors);
        plain_text(&expr).map_or(expr, |text| Expr { span, kind: ExprKind::String(text) })
    }
}

/// The text of a template that turned out to hold only escapes, such as `$${`.
fn plain_text(expr: &Expr) -> Option<Str> {
    let ExprKind::Template(template) = &expr.kind else { return None };
    let texts = template.parts.iter().map(|part| match part {
        Part::Literal { text, .. } if !template.damaged => Some(text.as_str()),
        _ => None,
    });
    texts.collect::<Option<String>>().filter(|text| !text.is_empty()).map(Str::from)
}

/// Whether there is a `dynamic` block somewhere in `value`, which shows that `value` is a block too.
fn holds_dynamic(value: &Value) -> bool {
    let has = |value: &Value, name: &str| properties(value).any(|property| property.name.as_str() == name);
    let is_loop = |labelled: &ObjectProp| has(&labelled.value, "for_each") && has(&labelled.value, "content");
    properties(value).any(|property| {
        (property.name.as_str() == "dynamic" && properties(&property.value).any(is_loop))
            || with_stack(|| holds_dynamic(&property.value))
    })
}

/// The properties of an object, or of an array of objects.
fn properties<'v, 't>(value: &'v Value<'t>) -> impl Iterator<Item = &'v ObjectProp<'t>> {
    elements(value).iter().filter_map(Value::as_object).flat_map(|object| &object.properties)
}

fn elements<'v, 't>(value: &'v Value<'t>) -> &'v [Value<'t>] {
    match value {
        Value::Array(array) => &array.elements,
        single => std::slice::from_ref(single),
    }
}

/// For each byte of a string's `content`, and for its end, the place in the file. `written` begins at `start`.
fn source_offsets(content: &str, written: &str, start: u32) -> Vec<u32> {
    let mut offsets = Vec::with_capacity(content.len() + 1);
    let mut at = 0;
    for character in content.chars() {
        offsets.extend(std::iter::repeat_n(start + at as u32, character.len_utf8()));
        let length = match written.as_bytes()[at..] {
            [b'\\', b'u', ..] => 6 * character.len_utf16(),
            [b'\\', ..] => 2,
            _ => character.len_utf8(),
        };
        at = written.ceil_char_boundary(at + length);
    }
    offsets.push(start + written.len() as u32);
    offsets
}
