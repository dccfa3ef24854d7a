use crate::Span;

#[derive(Clone, Debug, PartialEq)]
pub struct SyntaxError {
    pub span: Span,
    pub kind: SyntaxErrorKind,
    /// One line that makes sense alone. It quotes names and punctuation, never a string's text.
    pub message: String,
}

/// The mistakes that have a rule or a fix of their own.
#[derive(Clone, Debug, PartialEq)]
pub enum SyntaxErrorKind {
    /// `[x for a in b for c in d]` and its relatives. See [`crate::For::extra_clauses`].
    SecondForClause,
    /// `for a, b, c in list`, in an expression or a directive.
    TooManyLoopVariables,
    /// `{ for x in xs : x }`.
    ForWithoutKey,
    /// `[for x in xs : x => x]`.
    ForKeyInBrackets,
    /// A directive that is malformed, unclosed or closes nothing.
    Directive,
    /// `%{` followed by no directive keyword, as in `%{Referer}i`. The span starts at the `%`.
    UnknownDirective,
    /// `${…}` that holds no expression, as in `${list[@]}`. The span starts at the `$`.
    Interpolation,
    /// An argument set twice in one body. The span is the second name.
    RepeatedArgument {
        first: Span,
    },
    /// The text nests or chains deeper than the parser's limit.
    Limit,
    Other,
}
