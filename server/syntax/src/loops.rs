//! `for` expressions, and the clause that they share with `for` directives.

use crate::cursor::{END, Parser};
use crate::{Expr, ExprKind, For, ForClause, Ident, Span, SyntaxErrorKind};

/// What a `for` expression makes of each element.
struct Output {
    key: Option<Expr>,
    value: Expr,
    ellipsis: Option<Span>,
}

impl Parser<'_> {
    /// Reads `for a, b in c`, and returns whether its form is right. Mistakes in it are of `kind`.
    pub fn for_clause(&mut self, kind: SyntaxErrorKind) -> (ForClause, bool) {
        self.peek();
        let start = self.pos;
        self.eat_keyword("for");
        let faults = self.faults;
        let mut variables = Vec::new();
        loop {
            let Some(variable) = self.ident() else {
                self.expected(kind.clone(), "the name of a loop variable, as in `for item in list`");
                break;
            };
            variables.push(variable);
            if !self.eat(b',') {
                break;
            }
        }
        variables.shrink_to_fit();
        if let [first, second, third, ..] = &variables[..] {
            let message = format!(
                "A `for` takes one or two variables, so `{}` is one too many: `{}` is the index or key, and `{}` \
                 the element. To walk several lists together, loop over one and index the others.",
                third.name, first.name, second.name
            );
            self.report(third.span.to(self.since(start)), SyntaxErrorKind::TooManyLoopVariables, message);
        }
        let has_in = self.eat_keyword("in");
        if !has_in {
            self.expected(kind, &format!("`in` and a collection after `for {}`", names(&variables)));
        }
        let whole = self.faults == faults;
        let collection = self.expression();
        (ForClause { span: self.since(start), variables, collection }, whole)
    }

    /// Reads from `for` to the closer of the bracket at `open`. `leading` is `x` in `[x for x in xs]`.
    pub fn for_expression(&mut self, open: usize, leading: Option<Expr>) -> Expr {
        let builds_object = self.text.as_bytes()[open] == b'{';
        let (clause, mut whole) = self.for_clause(SyntaxErrorKind::Other);
        let starts_with_value = leading.is_some();
        let mut output = leading.map(|value| Output { key: None, value, ellipsis: None });
        let mut condition = None;
        let mut early_if = None;
        let mut extra_clauses = Vec::new();
        let depth = self.depth;
        loop {
            if self.at_further_clause() {
                // Each clause is a further scope around the rest.
                self.descend();
                extra_clauses.push(self.further_clause(&clause));
            } else if output.is_none() && self.eat(b':') {
                output = Some(self.for_output(&mut whole));
            } else if condition.is_none() && self.at_keyword("if") {
                early_if = output.is_none().then(|| self.next_token_span());
                self.bump(2);
                condition = Some(self.expression());
            } else {
                break;
            }
        }
        self.depth = depth;

        let faults = self.faults;
        let header = || format!("for {} in …", names(&clause.variables));
        if starts_with_value {
            self.error(clause.span, format!("The `for` comes first and the result last: `[{} : result]`.", header()));
        } else if let Some(span) = early_if {
            self.error(span, format!("The `if` comes after the result: `{} : result if condition`.", header()));
        }
        let output = output.unwrap_or_else(|| {
            self.expected(SyntaxErrorKind::Other, &format!("`:` and a result after `{}`", header()));
            Output { key: None, value: Expr::missing(self.span(self.token_end, self.pos)), ellipsis: None }
        });
        if self.close(open, if builds_object { "`}` to end the `for`" } else { "`]` to end the `for`" }) {
            self.check_output(&clause, &output, builds_object);
        } else {
            self.token_end = self.pos;
        }
        let damaged = !whole || self.faults != faults || !extra_clauses.is_empty();
        let Output { key, value, ellipsis } = output;
        let grouped = ellipsis.is_some();
        let it = For { clause, builds_object, key, value, grouped, condition, extra_clauses, damaged };
        self.node(open, ExprKind::For(Box::new(it)))
    }

    fn for_output(&mut self, whole: &mut bool) -> Output {
        let mut key = None;
        let mut value = self.expression();
        let mut has_key = self.eat_token("=>");
        if !has_key && matches!(self.peek(), b'=' | b':') && !self.at_further_clause() {
            self.expected(SyntaxErrorKind::Other, "`=>` between the key and the value of a `for`");
            // In a first reading, this may be the `=` of the next argument.
            self.derail();
            has_key = self.eat(b'=') || self.eat(b':');
            *whole = false;
        }
        if has_key {
            key = Some(std::mem::replace(&mut value, self.expression()));
        }
        let ellipsis = self.eat_token("...").then(|| self.since(self.pos - 3));
        Output { key, value, ellipsis }
    }

    fn check_output(&mut self, clause: &ForClause, output: &Output, builds_object: bool) {
        let header = || format!("for {} in …", names(&clause.variables));
        match (&output.key, output.ellipsis) {
            (None, _) if builds_object => {
                let message = format!(
                    "In braces, `{}` builds a map, so it needs `key => value`. Add a key, or use `[…]` for a list.",
                    header()
                );
                self.report(output.value.span, SyntaxErrorKind::ForWithoutKey, message);
            }
            (Some(key), _) if !builds_object => {
                let message = format!(
                    "In brackets, `{}` builds a list, which has no keys. Use `{{…}}` for a map, or drop the key.",
                    header()
                );
                self.report(key.span, SyntaxErrorKind::ForKeyInBrackets, message);
            }
            (_, Some(ellipsis)) if !builds_object => {
                let message = "`...` groups values by key, which needs braces. To join lists, use `flatten(…)`.";
                self.error(ellipsis, message);
            }
            _ => {}
        }
    }

    /// Whether another `for a in b` comes next, perhaps after a colon, or after a comma in place of `for`.
    pub fn at_further_clause(&mut self) -> bool {
        self.peek() != END
            && self.look_ahead(|parser| {
                let after_comma = parser.eat(b',');
                if !after_comma {
                    parser.eat(b':');
                }
                (parser.eat_keyword("for") || after_comma)
                    && parser.ident().is_some_and(|variable| variable.name != "if")
                    && (!parser.eat(b',') || parser.ident().is_some())
                    && parser.at_keyword("in")
            })
    }

    fn further_clause(&mut self, first: &ForClause) -> ForClause {
        if !self.eat(b',') {
            self.eat(b':');
        }
        let was_muted = std::mem::replace(&mut self.muted, true);
        let (clause, _) = self.for_clause(SyntaxErrorKind::Other);
        self.muted = was_muted;
        let (outer, inner) = (names(&first.variables), names(&clause.variables));
        let message = format!(
            "A `for` expression has one `for` clause, so `for {inner}` cannot follow `for {outer}`. Give it \
             brackets of its own inside the result, and join the results with `flatten(…)` or `merge(…)`."
        );
        self.report(clause.span, SyntaxErrorKind::SecondForClause, message);
        clause
    }
}

/// The variables of a clause as they are written.
pub(crate) fn names(variables: &[Ident]) -> String {
    variables.iter().take(4).map(|variable| variable.name.as_str()).collect::<Vec<_>>().join(", ")
}
