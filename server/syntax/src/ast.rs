//! The tree. JSON syntax is parsed into the same nodes as native syntax.

use crate::{Span, Str, SyntaxError};

#[derive(Clone, Debug)]
pub struct Parsed<T> {
    pub tree: T,
    pub errors: Vec<SyntaxError>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Ident {
    pub name: Str,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Body {
    /// Includes the braces, or is the whole file.
    pub span: Span,
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
    /// Part of this body, not counting expressions, could not be parsed and is absent.
    pub damaged: bool,
}

#[derive(Clone, Debug)]
pub struct Attribute {
    pub name: Ident,
    pub value: Expr,
}

#[derive(Clone, Debug)]
pub struct Block {
    pub kind: Ident,
    /// The span of a quoted label includes its quotes; its name does not.
    pub labels: Vec<Ident>,
    pub body: Body,
}

#[derive(Clone, Debug)]
pub struct Expr {
    pub span: Span,
    pub kind: ExprKind,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    Null,
    Bool(bool),
    /// The literal as written, without a sign.
    Number(Str),
    /// A quoted string with no interpolation or directive: unescaped, in NFC.
    String(Str),
    /// Any other quoted string, and every heredoc.
    Template(Box<Template>),
    Name(Str),
    Attr(Box<Attr>),
    /// Also the legacy form `list.0`.
    Index(Box<Index>),
    Splat(Box<Splat>),
    /// The element at the root of [`Splat::each`].
    SplatItem,
    Call(Box<Call>),
    Tuple(Box<[Expr]>),
    Object(Box<[ObjectItem]>),
    For(Box<For>),
    Conditional(Box<Conditional>),
    Unary(UnaryOp, Box<Expr>),
    Binary(Box<Binary>),
    Paren(Box<Expr>),
    /// Text that did not parse, with the pieces that did. The pieces serve editor queries only.
    Invalid(Box<[Expr]>),
}

#[derive(Clone, Debug)]
pub struct Attr {
    pub base: Expr,
    /// Empty, with an empty span after the dot, in half-typed `each.value.`.
    pub name: Ident,
}

#[derive(Clone, Debug)]
pub struct Index {
    pub base: Expr,
    pub key: Expr,
}

#[derive(Clone, Debug)]
pub struct Splat {
    pub source: Expr,
    /// The steps applied to each element. Their spans start at the `[*]` or `.*`.
    pub each: Expr,
}

#[derive(Clone, Debug)]
pub struct Call {
    /// With its namespace, as in `provider::aws::arn_parse`.
    pub name: Ident,
    pub args: Vec<Expr>,
    /// The last argument is followed by `...`.
    pub expands_last: bool,
}

impl Call {
    /// The name, less any `core::`.
    pub fn plain_name(&self) -> &str {
        self.name.name.strip_prefix("core::").unwrap_or(&self.name.name)
    }

    /// The arguments that are evaluated. The second argument of `convert` is a type, whose words are not references.
    pub fn value_args(&self) -> &[Expr] {
        if self.args.len() == 2 && self.plain_name() == "convert" { &self.args[..1] } else { &self.args }
    }
}

#[derive(Clone, Debug)]
pub struct ObjectItem {
    /// A bare word, `true` and `null` included, is an [`ExprKind::String`].
    pub key: Expr,
    pub value: Expr,
}

impl ObjectItem {
    pub fn span(&self) -> Span {
        self.key.span.to(self.value.span)
    }
}

/// `for KEY, VALUE in COLLECTION`.
#[derive(Clone, Debug)]
pub struct ForClause {
    pub span: Span,
    /// One or two in valid code. The value is the last.
    pub variables: Vec<Ident>,
    pub collection: Expr,
}

#[derive(Clone, Debug)]
pub struct For {
    pub clause: ForClause,
    /// Written in braces.
    pub builds_object: bool,
    pub key: Option<Expr>,
    pub value: Expr,
    pub grouped: bool,
    pub condition: Option<Expr>,
    /// Further clauses, which the language does not allow. They are kept for the fix.
    pub extra_clauses: Vec<ForClause>,
    /// A syntax error was reported in this expression's own structure.
    pub damaged: bool,
}

#[derive(Clone, Debug)]
pub struct Conditional {
    pub condition: Expr,
    pub then: Expr,
    pub otherwise: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOp {
    Not,
    Negate,
}

#[derive(Clone, Debug)]
pub struct Binary {
    pub op: BinaryOp,
    pub left: Expr,
    pub right: Expr,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOp {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Debug)]
pub struct Template {
    pub form: TemplateForm,
    pub parts: Vec<Part>,
    /// The template is one interpolation and nothing else, so its value keeps its type.
    pub passes_through: bool,
    /// A syntax error was reported in it, so what it renders is not known.
    pub damaged: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TemplateForm {
    Quoted,
    Heredoc,
    IndentedHeredoc,
    File,
}

#[derive(Clone, Debug)]
pub enum Part {
    /// Text as rendered: unescaped, with strip markers and heredoc indentation applied. Outside
    /// quoted strings a part ends at each line end, and its span covers only the bytes that stay.
    Literal {
        text: Str,
        span: Span,
    },
    Interpolation {
        marker: Marker,
        value: Expr,
    },
    If(Box<IfDirective>),
    For(Box<ForDirective>),
}

/// One `${…}` or `%{…}`, delimiters included.
#[derive(Clone, Copy, Debug)]
pub struct Marker {
    pub span: Span,
    pub strips_before: bool,
    pub strips_after: bool,
}

#[derive(Clone, Debug)]
pub struct IfDirective {
    pub open: Marker,
    pub condition: Expr,
    pub then: Vec<Part>,
    pub else_marker: Option<Marker>,
    pub otherwise: Vec<Part>,
    pub close: Option<Marker>,
}

#[derive(Clone, Debug)]
pub struct ForDirective {
    pub open: Marker,
    pub clause: ForClause,
    pub body: Vec<Part>,
    pub close: Option<Marker>,
}

impl Body {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name.name == name)
    }

    pub fn value(&self, name: &str) -> Option<&Expr> {
        self.attribute(name).map(|attribute| &attribute.value)
    }

    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| block.kind.name == kind)
    }
}

impl Attribute {
    pub fn span(&self) -> Span {
        self.name.span.to(self.value.span)
    }
}

impl Block {
    pub fn span(&self) -> Span {
        self.kind.span.to(self.body.span)
    }

    /// The block's type and labels.
    pub fn header(&self) -> Span {
        self.kind.span.to(self.labels.last().unwrap_or(&self.kind).span)
    }

    pub fn label(&self, position: usize) -> Option<&str> {
        self.labels.get(position).map(|label| label.name.as_str())
    }
}

impl ForClause {
    pub fn key_variable(&self) -> Option<&Ident> {
        self.variables.first().filter(|_| self.variables.len() > 1)
    }

    pub fn value_variable(&self) -> Option<&Ident> {
        self.variables.last()
    }
}

impl Expr {
    pub fn without_parens(&self) -> &Expr {
        match &self.kind {
            ExprKind::Paren(inner) => inner.without_parens(),
            _ => self,
        }
    }

    pub fn as_name(&self) -> Option<&Str> {
        match &self.kind {
            ExprKind::Name(name) => Some(name),
            _ => None,
        }
    }

    pub fn as_string(&self) -> Option<&Str> {
        match &self.kind {
            ExprKind::String(text) => Some(text),
            _ => None,
        }
    }

    pub fn as_attr(&self) -> Option<&Attr> {
        match &self.kind {
            ExprKind::Attr(attr) => Some(attr),
            _ => None,
        }
    }

    pub fn as_call(&self) -> Option<&Call> {
        match &self.kind {
            ExprKind::Call(call) => Some(call),
            _ => None,
        }
    }

    /// The call, if this is a call of `function`.
    pub fn as_call_of(&self, function: &str) -> Option<&Call> {
        self.as_call().filter(|call| call.name.name == function)
    }

    /// What this attribute, index or splat step is applied to.
    pub fn base(&self) -> Option<&Expr> {
        match &self.kind {
            ExprKind::Attr(attr) => Some(&attr.base),
            ExprKind::Index(index) => Some(&index.base),
            ExprKind::Splat(splat) => Some(&splat.source),
            _ => None,
        }
    }

    /// This expression and each base before it, ending with the root.
    pub fn steps(&self) -> impl Iterator<Item = &Expr> {
        std::iter::successors(Some(self), |step| step.base())
    }

    /// The start of a chain of steps: `var` in `var.hosts[0].name`.
    pub fn root(&self) -> &Expr {
        self.base().map_or(self, Expr::root)
    }

    pub fn is_zero(&self) -> bool {
        matches!(&self.kind, ExprKind::Number(digits) if digits == "0")
    }

    /// Whether this is a key that Terraform takes as part of an address.
    pub fn is_literal_key(&self) -> bool {
        matches!(self.kind, ExprKind::Number(_) | ExprKind::String(_))
    }

    /// Whether this is a name followed only by attributes and literal keys, which Terraform reads as one address.
    pub fn is_fixed_path(&self) -> bool {
        self.steps().all(|step| match &step.kind {
            ExprKind::Name(_) | ExprKind::Attr(_) => true,
            ExprKind::Index(index) => index.key.is_literal_key(),
            _ => false,
        })
    }
}
