//! The code for a template's expressions and scalars.

use super::Writer;
use super::atoms::{self, Atom, Directive};
use super::read::{Reading, Scalar, Style};
use crate::edit::documents::fingerprint;
use crate::prelude::*;

impl Writer<'_> {
    /// An expression of the template, with each name replaced by what it stands for.
    pub(super) fn code(&self, expr: &Expr, needed: Precedence) -> String {
        if let Some((code, precedence)) = self.names.get(&expr.span) {
            return if *precedence < needed { format!("({code})") } else { code.clone() };
        }
        let mut edits = Vec::new();
        expr.walk_scoped(&Bound::NONE, &mut |inner, _| {
            let code = self.names.contains_key(&inner.span).then(|| self.code(inner, Precedence::Term));
            edits.extend(code.map(|code| Edit::replace(inner.span, code)));
            true
        });
        edits.sort_by_key(|edit| edit.span);
        edits.dedup();
        let code = edit::apply_within(self.analysis.workspace(), expr.span, edits).unwrap_or_default();
        if Precedence::of(expr) < needed { format!("({code})") } else { code }
    }

    pub(super) fn clause(&self, clause: &ForClause) -> String {
        let variables: Vec<&str> = clause.variables.iter().map(|it| it.name.as_str()).collect();
        format!("for {} in {}", variables.join(", "), self.code(&clause.collection, Precedence::Or))
    }

    /// Whether every value that the expression is seen to have passes the test, and there is one.
    fn is_always(&self, expr: &Expr, test: impl Fn(&Value) -> bool) -> bool {
        let values = self.values(expr);
        !values.is_empty() && values.iter().all(test)
    }

    /// The values in the scenarios, or those without inputs if there are none.
    pub(super) fn values(&self, expr: &Expr) -> Vec<Value> {
        let mut probe = self.analysis.probe(expr.span, self.cancel);
        if self.exactness == Exactness::Decoded {
            let doubts = probe.doubts();
            probe.scenarios.extend(doubts.into_iter().map(|it| it.scenario));
        }
        let mut all = probe.read_all(|reached| {
            let is_real = !reached.frame.is_skipped() && !reached.frame.bindings().any(|it| it.stand_in);
            (!reached.failed).then(|| (is_real && reached.frame.scenario().is_some(), reached.value.clone()))
        });
        if all.iter().any(|(is_real, _)| *is_real) {
            all.retain(|(is_real, _)| *is_real);
        }
        all.into_iter().map(|(_, value)| value).collect()
    }

    /// The key of an object's item, or of a `for`.
    pub(super) fn key(&self, key: &Scalar, is_item: bool) -> Reading<String> {
        Ok(match (&key.atoms[..], self.constant(key)?) {
            (_, Some(value)) => {
                let text = tfeach_values::convert::convert(&value, &tfeach_values::Type::String).ok();
                let text = text.as_ref().and_then(Value::as_str).ok_or("a key is null")?;
                if is_item { write::key(text) } else { write::string(text) }
            }
            ([Atom::Hole(_)], _) if is_item => format!("({})", self.scalar(key)?),
            _ => {
                let code = self.scalar(key)?;
                if is_item && !code.starts_with('"') { format!("({code})") } else { code }
            }
        })
    }

    pub(super) fn scalar(&self, scalar: &Scalar) -> Reading<String> {
        if let Some(value) = self.constant(scalar)? {
            return write::value(&value).ok_or("a value has no literal in HCL");
        }
        Ok(match (&scalar.atoms[..], scalar.style) {
            ([Atom::Hole(expr)], Style::Plain) => self.bare(expr),
            (atoms, Style::Plain | Style::Single | Style::Double) if self.may_hold_syntax(atoms) => {
                let quote = match scalar.style {
                    Style::Single => "'",
                    Style::Double => "\\\"",
                    _ => "",
                };
                let raw = self.text(&Scalar { atoms: scalar.atoms.clone(), style: Style::Plain })?;
                format!("{}(\"{quote}{}{quote}\")", self.decoder, &raw[1..raw.len() - 1])
            }
            ([Atom::Hole(expr)], _) => {
                let expr = unindented(expr, scalar.style);
                let code = self.code(expr, Precedence::Conditional);
                if self.is_always(expr, |it| it.kind() == Kind::String) { code } else { format!("tostring({code})") }
            }
            (atoms, Style::Plain) if could_be_other(atoms) => format!("{}({})", self.decoder, self.text(scalar)?),
            _ => self.text(scalar)?,
        })
    }

    /// Text that is not known may hold a line end, a quote or a backslash, which the decoder does not take as it is.
    fn may_hold_syntax(&self, atoms: &[Atom]) -> bool {
        let is_unseen_text = |it: &Value| !it.is_known() && !matches!(it.kind(), Kind::Number | Kind::Bool);
        let is_unseen = |atom: &Atom| matches!(atom, Atom::Hole(expr) if self.values(expr).iter().any(is_unseen_text));
        self.exactness == Exactness::Decoded && atoms.iter().any(is_unseen)
    }

    fn decoded(&self, text: &str) -> Option<Value> {
        let read = if self.decoder == "jsondecode" { decode::json } else { decode::yaml };
        read(&Value::string(text)).ok().map(|it| it.value)
    }

    /// The value of a scalar with no markers in it.
    fn constant(&self, scalar: &Scalar) -> Reading<Option<Value>> {
        let text = atoms::literal(&scalar.atoms);
        Ok(match scalar.style {
            _ if scalar.atoms.iter().any(|atom| !matches!(atom, Atom::Char(_))) => None,
            Style::Plain if text.is_empty() => Some(Value::null(tfeach_values::Type::Dynamic)),
            Style::Plain => Some(self.decoded(&text).ok_or("a value is neither YAML nor JSON")?),
            style => Some(Value::string(self.unescaped(&text, style)?)),
        })
    }

    fn unescaped(&self, text: &str, style: Style) -> Reading<String> {
        match style {
            Style::Single => Ok(text.replace("''", "'")),
            Style::Double if text.contains('\\') => {
                let value = self.decoded(&format!("\"{text}\""));
                value.and_then(|it| Some(it.as_str()?.to_string())).ok_or("an escape takes in an interpolation")
            }
            _ => Ok(text.into()),
        }
    }

    /// The scalar as a quoted template.
    fn text(&self, scalar: &Scalar) -> Reading<String> {
        let mut code = String::from('"');
        let runs: Vec<_> = scalar.atoms.chunk_by(|a, b| matches!((a, b), (Atom::Char(_), Atom::Char(_)))).collect();
        for (position, run) in runs.iter().enumerate() {
            code += &match run[0] {
                Atom::Char(_) => write::string_part(&self.unescaped(&atoms::literal(run), scalar.style)?),
                Atom::Hole(expr) => {
                    let expr = unindented(expr, scalar.style);
                    let code = self.code(expr, Precedence::Conditional);
                    // A block scalar ends in one line end, however many its last value brings.
                    let is_last = matches!(&runs[position + 1..], [[only]] if only.is('\n'));
                    let ends_line = |value: &Value| value.as_str().is_none_or(|text| text.ends_with('\n'));
                    let chomps =
                        is_last && self.values(expr).iter().any(|it| it.kind() == Kind::String && ends_line(it));
                    if chomps { format!("${{chomp({code})}}") } else { format!("${{{code}}}") }
                }
                Atom::Directive(Directive::For(clause), _) => format!("%{{{}}}", self.clause(clause)),
                Atom::Directive(Directive::If(it), _) => format!("%{{if {}}}", self.code(it, Precedence::Conditional)),
                Atom::Directive(Directive::Else, _) => "%{else}".into(),
                Atom::Directive(Directive::EndFor, _) => "%{endfor}".into(),
                Atom::Directive(Directive::EndIf, _) => "%{endif}".into(),
            };
        }
        Ok(code + "\"")
    }

    /// An interpolation with no quotes around it. Its text is decoded, so the string "80" becomes a number.
    fn bare(&self, expr: &Expr) -> String {
        let expr = unindented(expr, Style::Block);
        let code = |expr| self.code(expr, Precedence::Conditional);
        if let Some((call, data)) = ["jsonencode", "yamlencode"].iter().find_map(|name| {
            let call = expr.as_call_of(name)?;
            Some((call, call.args.first()?))
        }) {
            // Decoding gives tuples and objects, where the data may have had lists, sets and maps.
            let is_kept = |value: &Value| match tfeach_values::show::json(value) {
                Some(json) => {
                    decode::json(&Value::string(json)).is_ok_and(|it| fingerprint(&it.value) == fingerprint(value))
                }
                None => matches!(value.kind(), Kind::String | Kind::Number | Kind::Bool),
            };
            let decoder = call.name.name.replace("encode", "decode");
            return if self.is_always(data, is_kept) { code(data) } else { format!("{decoder}({})", code(expr)) };
        }
        let becomes = |value: &Value, kind: Kind| match value.as_str() {
            Some(text) => self.decoded(text).is_some_and(|decoded| {
                let converted = tfeach_values::convert::convert(value, &decoded.ty());
                decoded.kind() == kind && converted.is_ok_and(|it| fingerprint(&it) == fingerprint(&decoded))
            }),
            None => value.kind() == kind && kind != Kind::String,
        };
        let values = self.values(expr);
        let all = |test: &dyn Fn(&Value) -> bool| !values.is_empty() && values.iter().all(test);
        let stays = |value: &Value| {
            let is_taken_as_meant = !value.is_known() && self.exactness == Exactness::Meant;
            matches!(value.kind(), Kind::Number | Kind::Bool) || becomes(value, Kind::String) || is_taken_as_meant
        };
        match () {
            () if all(&stays) => code(expr),
            () if all(&|value| becomes(value, Kind::Number)) => format!("tonumber({})", code(expr)),
            () if all(&|value| becomes(value, Kind::Bool)) => format!("tobool({})", code(expr)),
            () => format!("{}({})", self.decoder, code(expr)),
        }
    }
}

/// `indent()` only keeps a value inside its block.
fn unindented(expr: &Expr, style: Style) -> &Expr {
    expr.as_call_of("indent").and_then(|call| call.args.get(1)).filter(|_| style == Style::Block).unwrap_or(expr)
}

/// Whether the text around the markers leaves room for a number, a date, a bool or null.
fn could_be_other(atoms: &[Atom]) -> bool {
    let has_directive = atoms.iter().any(|atom| matches!(atom, Atom::Directive(..)));
    let is_other = |run: &[Atom]| {
        let text = atoms::literal(run);
        has_directive && decode::yaml(&Value::string(text.as_str())).is_ok_and(|it| it.value.kind() != Kind::String)
            || text.chars().all(|it| it.is_ascii_digit() || it == '.')
    };
    let mut runs = atoms.split(|atom| !matches!(atom, Atom::Char(_))).filter(|run| !run.is_empty()).peekable();
    runs.peek().is_none() || if has_directive { runs.any(is_other) } else { runs.all(is_other) }
}
