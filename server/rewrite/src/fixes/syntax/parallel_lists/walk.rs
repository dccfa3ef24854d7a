//! A loop with too many variables, and the list that each of them is meant to walk.

use crate::prelude::*;

pub(super) struct Walk<'a> {
    /// The outermost expression around the loop.
    pub top: &'a Expr,
    pub clause: &'a ForClause,
    /// The clause, with any further lists after it: `for a, b, c in x, y, z`.
    pub head: Span,
    /// A first variable that walks no list.
    pub position: Option<&'a Ident>,
    /// Empty if they cannot be told.
    pub lists: Vec<List<'a>>,
    /// The names that the calls of the template pass. Empty in a configuration file.
    pub passed: Vec<Str>,
}

pub(super) struct List<'a> {
    pub variable: &'a Ident,
    pub code: Code,
}

/// An expression with its text. It need not be in any file.
#[derive(Clone)]
pub(super) struct Code {
    pub text: String,
    pub expr: Expr,
}

impl List<'_> {
    /// Its attribute in the merged objects: the variable's name, or the word that it is short for.
    pub fn field(&self) -> Str {
        let noun = names::element_noun(&self.code.expr).filter(|noun| noun.starts_with(self.variable.name.as_str()));
        noun.map_or_else(|| self.variable.name.clone(), Str::from)
    }
}

impl Code {
    pub fn of(workspace: &Workspace, expr: &Expr) -> Code {
        Code { text: workspace.text(expr.span).to_string(), expr: expr.clone() }
    }

    fn parsed(text: String) -> Code {
        Code { expr: tfeach_syntax::parse_expression(FileId::NONE, &text).tree, text }
    }

    /// `each.value` and `ports` for `each.value.ports`.
    pub fn split(&self) -> Option<(&str, &Str)> {
        let (base, name) = named_step(&self.expr)?;
        Some((self.text.get(..(base.span.end - self.expr.span.start) as usize)?, name))
    }
}

/// The two parts of `base.name` or `base["name"]`.
pub(super) fn named_step(expr: &Expr) -> Option<(&Expr, &Str)> {
    match &expr.kind {
        ExprKind::Attr(attr) => Some((&attr.base, &attr.name.name)),
        ExprKind::Index(index) => Some((&index.base, index.key.as_string()?)),
        _ => None,
    }
}

impl<'a> Walk<'a> {
    pub fn at(cx: &'a Context) -> Option<Walk<'a>> {
        let top = *cx.around().expressions.first()?;
        let (clause, marker) = clause_at(top, cx.site)?;
        let rest = marker.map_or("", |marker| cx.source.slice(Span { start: clause.span.end, ..marker }));
        let rest = Some(rest.trim_end_matches(['}', '~']).trim_end())
            .filter(|it| it.trim_start().starts_with(','))
            .unwrap_or("");
        let head = Span { end: clause.span.end + rest.len() as u32, ..clause.span };
        let passed = passed_to_template(cx);
        let named = || scopes(cx, clause, &passed).into_iter().find_map(|scope| by_name(&clause.variables, &scope));
        let codes = spelt_out(cx, clause, rest).or_else(named).unwrap_or_default();
        let (position, variables) = clause.variables.split_at(clause.variables.len().checked_sub(codes.len())?);
        let lists = variables.iter().zip(codes).map(|(variable, code)| List { variable, code }).collect();
        let passed = passed.iter().flat_map(access::names).collect();
        Some(Walk { top, clause, head, position: position.first(), lists, passed })
    }

    /// Where one of the loop's variables is read.
    pub fn uses(&self, variable: &Ident) -> Vec<Span> {
        self.top.reads_of(variable).into_iter().map(|read| read.span).collect()
    }
}

/// The clause whose third variable starts the site, with its marker if it is a directive's.
fn clause_at(top: &Expr, site: Span) -> Option<(&ForClause, Option<Span>)> {
    let is_it = |clause: &ForClause| clause.variables.get(2).is_some_and(|third| third.span.start == site.start);
    let mut found = None;
    top.walk(&mut |expr| match &expr.kind {
        ExprKind::For(it) if is_it(&it.clause) => found = Some((&it.clause, None)),
        ExprKind::Template(template) => template.parts.iter().for_each(|part| {
            part.walk(&mut |part| match part {
                Part::For(it) if is_it(&it.clause) => found = Some((&it.clause, Some(it.open.span))),
                _ => {}
            });
        }),
        _ => {}
    });
    found
}

/// The lists of `in zip(a, b, c)`, `in [a, b, c]` and `in a, b, c`.
fn spelt_out(cx: &Context, clause: &ForClause, rest: &str) -> Option<Vec<Code>> {
    let text = cx.source.slice(clause.collection.span);
    let whole = Code::parsed(if rest.is_empty() { text.into() } else { format!("[{text}{rest}]") });
    let items = match &whole.expr.kind {
        ExprKind::Call(call) if matches!(call.name.name.as_str(), "zip" | "zipmap") => &call.args[..],
        // `[[1, 2, 3], [4, 5, 6], [7, 8, 9]]` may as well be rows to take apart.
        ExprKind::Tuple(items) if items.iter().all(|item| item.root().as_name().is_some()) => items,
        _ => return None,
    };
    let codes = items.iter().map(|item| Some(Code::parsed(whole.text.get(item.span.range())?.into())));
    codes
        .collect::<Option<Vec<_>>>()
        .filter(|codes| codes.len() == clause.variables.len() || codes.len() + 1 == clause.variables.len())
}

/// The second argument of each call that renders the file.
fn passed_to_template(cx: &Context) -> Vec<Value> {
    cx.analysis.probe(cx.site, cx.cancel).all_events(|event, _| match *event {
        Event::Rendering { template, variables, .. } if template.id == cx.site.file => Some(variables.clone()),
        _ => None,
    })
}

/// Names that may be lists, with the code that goes before each.
struct Scope {
    base: Option<String>,
    names: Vec<Str>,
}

/// Where to look for the lists, the nearest place first.
fn scopes(cx: &Context, clause: &ForClause, passed: &[Value]) -> Vec<Scope> {
    let scope = |base: Option<String>, objects: &[Value]| {
        let is_list = |name: &Str| {
            objects
                .iter()
                .filter_map(|it| access::attribute(it, name).ok())
                .all(|it| matches!(it.kind(), Kind::Sequence | Kind::Any))
        };
        let mut names: Vec<Str> = objects.iter().flat_map(access::names).collect();
        names.sort();
        names.dedup();
        names.retain(is_list);
        Scope { base, names }
    };
    let of = |expr: &Expr| scope(Some(write::code(cx.workspace(), expr, Precedence::Term)), &cx.values(expr));
    let mut scopes = vec![of(&clause.collection)];
    scopes.extend(named_step(&clause.collection).map(|(base, _)| of(base)));
    scopes.push(scope(None, passed));
    if let Some(module) = cx.analysis.layout().module_with(cx.site.file) {
        scopes.push(Scope { base: Some("local".into()), names: module.locals.keys().cloned().collect() });
        scopes.push(Scope { base: Some("var".into()), names: module.variables.keys().cloned().collect() });
    }
    scopes
}

/// The one list that each variable is named after: `port`, `ports`, `port_list` or `listener_ports`, or what `p` is short for.
fn by_name(variables: &[Ident], scope: &Scope) -> Option<Vec<Code>> {
    let find = |variable: &Ident| {
        let noun = |name: &Str| names::singular(name.strip_suffix("_list").unwrap_or(name));
        let only =
            |fits: &dyn Fn(&Str) -> bool| match scope.names.iter().filter(|name| fits(name)).collect::<Vec<_>>()[..] {
                [name] => Some(name),
                _ => None,
            };
        let name = only(&|name| *name == variable.name)
            .or_else(|| only(&|name| variable.name == noun(name)))
            .or_else(|| only(&|name| noun(name).ends_with(&format!("_{}", variable.name))))
            .or_else(|| {
                only(&|name| name.starts_with(variable.name.as_str())).filter(|_| !words::is_position(&variable.name))
            })?;
        Some(Code::parsed(
            scope.base.as_ref().map_or_else(|| name.to_string(), |base| format!("{base}{}", write::attribute(name))),
        ))
    };
    let (first, others) = variables.split_first()?;
    let first = find(first).map(Some).or_else(|| words::is_position(&first.name).then_some(None))?;
    first.into_iter().map(Some).chain(others.iter().map(find)).collect()
}
