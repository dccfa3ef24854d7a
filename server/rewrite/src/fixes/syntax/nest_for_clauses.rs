use crate::fixes::support::code::COMPOSITE_KEY;
use crate::prelude::*;

fix! {
    /// Gives each clause of a `for` expression brackets of its own, and joins the inner results.
    ///
    /// Maps are joined with `merge`, unless that would lose a key. Lists are joined with `flatten`, or with `concat`
    /// where the items are lists themselves and must stay whole.
    ///
    /// ```diff
    ///  output "pairs" {
    /// -  value = {
    /// -    for stage in ["test", "live"] :
    /// -    "${stage}-${app}" => app
    /// -    for app in ["api", "web"]
    /// -  }
    /// +  value = merge([
    /// +    for stage in ["test", "live"] : {
    /// +      for app in ["api", "web"] :
    /// +      "${stage}-${app}" => app
    /// +    }
    /// +  ]...)
    ///  }
    /// ```
    [second_for_clause] => Several(propose),
}

const LIST_TITLE: &str = "Nest the loops and join their lists";
/// An expression that was on one line stays so up to this length.
const ONE_LINE: usize = 80;

/// The loops, ready to be written around any result.
struct Loops {
    /// Outermost first, without the innermost.
    outer: Vec<String>,
    inner: String,
    /// With its `if`, or empty.
    filter: String,
    /// Goes after each opening bracket and before each closing one.
    gap: &'static str,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (expr, it) = cx.around().expressions.into_iter().rev().find_map(|expr| match &expr.kind {
        ExprKind::For(it) if it.extra_clauses.iter().any(|clause| clause.span == cx.site) => Some((expr, &**it)),
        _ => None,
    })?;
    let code = |expr: &Expr| write::code(cx.workspace(), expr, Precedence::Conditional);
    let mut outer: Vec<String> = ordered(it).iter().map(|clause| cx.source.slice(clause.span).into()).collect();
    let original = cx.source.slice(expr.span);
    let loops = Loops {
        inner: outer.pop()?,
        outer,
        filter: it.condition.as_ref().map(|condition| format!(" if {}", code(condition))).unwrap_or_default(),
        gap: if original.contains('\n') || original.len() > ONE_LINE { "\n" } else { "" },
    };
    let (span, value) = (expr.span, code(&it.value));
    let candidate = |title: &str, text: String| {
        // Comments can stand only inside the brackets.
        let (head, rest) = text.split_at(text.find('\n').map_or(0, |at| at + 1));
        let text = format!("{head}{}", place::replace_keeping_comments(&cx.source, span, rest).text);
        // The code never ran, so it may have other faults, and its result may not suit its place.
        rules::all().iter().fold(Candidate::new(title, [Edit::replace(span, text)]), |it, rule| it.then_fixing(rule))
    };
    match &it.key {
        Some(key) if it.grouped => {
            let pair = Names::at(&cx.source, span).fresh(&["pair"]);
            let pairs = loops.flattened(&write::object([("key", &*code(key)), ("value", &*value)], ONE_LINE));
            let text = format!("{{{0}for {pair} in {pairs} : {pair}.key => {pair}.value...{0}}}", loops.gap);
            candidates.push(candidate(COMPOSITE_KEY, text));
        }
        Some(key) => {
            let merged = loops.joined("merge(", loops.innermost('{', &format!("{} => {value}", code(key)), '}'));
            let candidate = candidate(COMPOSITE_KEY, merged);
            candidates.push(candidate.provided(move |draft| conditions::merges_lose_nothing(draft, span)));
        }
        None if it.builds_object => {}
        None => {
            let depth = loops.outer.len() + 1;
            if !matches!(it.value.kind, ExprKind::Tuple(_) | ExprKind::Splat(_)) {
                candidates.push(candidate(LIST_TITLE, loops.flattened(&value)).provided(move |draft| {
                    conditions::calls_hold(draft, span, "flatten", |args, _| {
                        !args.iter().any(|it| holds_lists(it, depth))
                    })
                }));
            }
            // With no argument at all, `concat` fails.
            candidates.push(candidate(LIST_TITLE, loops.joined("concat([], ", loops.innermost('[', &value, ']'))));
        }
    }
    Some(())
}

/// As written, unless the first clause reads a variable of a later one.
fn ordered(it: &For) -> Vec<&ForClause> {
    let mut clauses: Vec<&ForClause> = [&it.clause].into_iter().chain(&it.extra_clauses).collect();
    if it.clause.collection.reads(|name| it.extra_clauses.iter().any(|later| later.binds(name))) {
        clauses.reverse();
    }
    clauses
}

/// Whether there is a list or a set this many levels down.
fn holds_lists(value: &Value, depth: usize) -> bool {
    match depth.checked_sub(1) {
        None => value.kind().is_list(),
        Some(depth) if value.is_known() => value.parts().any(|part| holds_lists(part, depth)),
        Some(depth) => holds_lists(&tfeach_values::shape::element(value), depth),
    }
}

impl Loops {
    fn innermost(&self, open: char, result: &str, close: char) -> String {
        let Loops { inner, filter, gap, .. } = self;
        format!("{open}{gap}{inner} :{}{result}{filter}{gap}{close}", if gap.is_empty() { " " } else { gap })
    }

    fn in_brackets(&self, clause: &str, inside: &str) -> String {
        format!("[{0}{clause} : {inside}{0}]", self.gap)
    }

    /// Passes the results of each loop to a function, whose call starts with `open`.
    fn joined(&self, open: &str, innermost: String) -> String {
        self.outer
            .iter()
            .rev()
            .fold(innermost, |inside, clause| format!("{open}{}...)", self.in_brackets(clause, &inside)))
    }

    fn flattened(&self, item: &str) -> String {
        let innermost = self.innermost('[', item, ']');
        format!("flatten({})", self.outer.iter().rev().fold(innermost, |inside, it| self.in_brackets(it, &inside)))
    }
}
