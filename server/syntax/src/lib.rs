//! Text to tree, with byte spans. Parsing never fails: it returns a tree beside its errors.

mod ast;
mod body;
mod brackets;
mod cursor;
mod directives;
mod error;
mod expression;
pub mod format;
mod json;
mod layout;
mod lines;
mod loops;
mod markers;
mod pieces;
mod precedence;
mod query;
mod recovery;
mod same;
mod schema;
mod span;
mod surroundings;
mod template;
mod text;
mod walk;

pub use ast::*;
pub use cursor::{MAX_DEPTH, MAX_RECOVERY_PASSES};
pub use error::{SyntaxError, SyntaxErrorKind};
pub use lines::LineIndex;
pub use precedence::Precedence;
pub use span::{FileId, Span};
pub use surroundings::Surroundings;
pub use text::{copied, find_named, is_identifier, nfc, normalized, shared_ends};
pub use walk::{Bound, Visitor};

use cursor::Parser;

/// A string that is cheap to clone. Short ones are stored inline.
pub type Str = ecow::EcoString;

/// Parses a `.tf` or `.tfvars` file.
pub fn parse_file(file: FileId, text: &str) -> Parsed<Body> {
    let mut parser = Parser::new(file, text);
    let body = parser.file();
    parser.finish(body)
}

/// Parses one expression. As in `terraform console`, line ends count as spaces and a heredoc may end the text.
pub fn parse_expression(file: FileId, text: &str) -> Parsed<Expr> {
    let mut parser = Parser::new(file, text);
    let expr = parser.lone_expression();
    parser.finish(expr)
}

/// Parses a file that `templatefile` reads, always into an [`ExprKind::Template`].
/// As in Terraform, a byte order mark at its start is not rendered.
pub fn parse_template(file: FileId, text: &str) -> Parsed<Expr> {
    let mut parser = Parser::new(file, text);
    let expr = parser.bare_template(TemplateForm::File, Span::new(file, 0, text.len()));
    parser.finish(expr)
}

/// Parses a `.tf.json` file. Blocks that a provider defines look like arguments in JSON. They are read as such,
/// and so may repeat a name, unless they hold a `dynamic` block.
pub fn parse_json_file(file: FileId, text: &str) -> Parsed<Body> {
    json::parse(file, text, schema::Scope::File)
}

/// Parses a `.tfvars.json` file, in which no string is a template.
pub fn parse_json_values(file: FileId, text: &str) -> Parsed<Body> {
    json::parse(file, text, schema::Scope::Literals)
}

/// The comments of a native file, in order. A line comment's span leaves out its line end.
pub fn comments(file: FileId, text: &str) -> Vec<Span> {
    let mut parser = Parser::new(file, text);
    parser.comments = Some(Vec::new());
    parser.file();
    parser.comments.unwrap_or_default()
}
