//! Reading a map in the order of the list that it was made from. `values()` sorts by key, so it would pair the
//! elements of `["web", "db"]` with each other's instances.

use crate::prelude::*;

/// A map, or a `for_each` block, whose keys come from a list.
pub(crate) struct Listed<'a> {
    cx: &'a Context<'a>,
    map: &'a Expr,
    list: &'a Expr,
    /// Absent where the elements are the keys.
    keying: Option<&'a For>,
}

/// How the code around a list uses it.
#[derive(Clone, Copy, PartialEq)]
enum Usage {
    OrderFree,
    /// It is all of an argument or of a root's output, where no other code can take an element by its position.
    Final,
    /// Positions matter, or may.
    Ordered,
}

fn usage(cx: &Context, list: &Expr) -> Usage {
    let is_final = |kind: &str| matches!(kind, "resource" | "data") || kind == "output" && cx.calls().is_empty();
    let Some(parent) = cx.parent(list) else {
        return if cx.block().is_some_and(|it| is_final(&it.kind.name)) { Usage::Final } else { Usage::Ordered };
    };
    match &parent.kind {
        ExprKind::Call(call) if functions::ignores_order(call.plain_name()) => Usage::OrderFree,
        ExprKind::Call(call) if matches!(call.plain_name(), "try" | "flatten" | "concat" | "join" | "jsonencode") => {
            usage(cx, parent)
        }
        ExprKind::Paren(_) | ExprKind::Template(_) | ExprKind::Object(_) | ExprKind::Tuple(_) => usage(cx, parent),
        _ => Usage::Ordered,
    }
}

impl<'a> Listed<'a> {
    pub fn of(cx: &'a Context<'a>, map: &'a Expr) -> Option<Listed<'a>> {
        // A block whose `for_each` is another block has that one's keys.
        let module = cx.module()?;
        let source = module.key_source(map);
        let is_list = |expr: &&Expr| cx.values(expr).iter().any(|it| it.kind() == Kind::Sequence);
        let keying = module.keying(source);
        let list = match keying {
            Some(it) => Some(&it.clause.collection).filter(is_list),
            None => module.aliases(source).find(is_list),
        }?;
        let is_sorted = keying.is_none() && list.as_call_of("keys").or(list.as_call_of("sort")).is_some();
        (!is_sorted).then_some(Listed { cx, map, list, keying })
    }

    /// The code for the key that the element at this position gave.
    pub fn key_at(&self, position: &Expr) -> Option<String> {
        let position = self.cx.term(position);
        let written = match &self.list.kind {
            ExprKind::Tuple(items) => position.parse().ok().and_then(|at: usize| items.get(at)),
            _ => None,
        };
        let element = written.map_or_else(|| format!("{}[{position}]", self.cx.term(self.list)), |it| self.cx.term(it));
        match self.keying {
            Some(it) => self.cx.substituted(it.key.as_ref()?, &it.clause, &position, &element),
            None => Some(element),
        }
    }

    /// Makes a list of `whole`, which is the map with any steps that are meant for each element.
    pub fn read_all(&self, whole: &Expr, mut edits: Vec<Edit>) -> Option<Candidate> {
        let (cx, mut names) = (self.cx, self.cx.names());
        names.avoid(self.list);
        let item = names.element_of(self.list);
        let (variables, key, filter) = match self.keying {
            Some(it) => {
                let index = names.suffixed(&item, "index");
                let renamed = |expr: &Expr| cx.substituted(expr, &it.clause, &index, &item);
                let filter =
                    it.condition.as_ref().map_or(Some(String::new()), |it| Some(format!(" if {}", renamed(it)?)));
                let variables = it.clause.key_variable().map_or(item.clone(), |_| format!("{index}, {item}"));
                (variables, renamed(it.key.as_ref()?)?, filter?)
            }
            None => (item.clone(), item, String::new()),
        };
        let list = write::code(cx.workspace(), self.list, Precedence::Or);
        edits.push(Edit::after(self.map.span, format!("[{key}]")));
        edits.extend(Edit::wrap(whole.span, format!("[for {variables} in {list} : "), format!("{filter}]")));
        Some(Candidate::new("Read each in the order of its list", edits))
    }
}

/// The ways to read all of a map as a list, the better first: `by_key`, which calls `values()`, and the order of the
/// list that the map was made from. `whole` and `edits` are as for [`Listed::read_all`], and `result` is what the list
/// takes the place of.
pub(crate) fn choices(
    cx: &Context,
    map: &Expr,
    (whole, result): (&Expr, &Expr),
    edits: Vec<Edit>,
    by_key: Candidate,
) -> Vec<Candidate> {
    let usage = usage(cx, result);
    let listed = Listed::of(cx, map).filter(|_| usage != Usage::OrderFree);
    match listed.and_then(|it| it.read_all(whole, edits)).map(Candidate::ambiguous) {
        Some(by_list) if usage == Usage::Ordered => vec![by_list, by_key.safe_if(false)],
        Some(by_list) => vec![by_key.safe_if(false), by_list],
        None if usage == Usage::Ordered => vec![by_key.safe_if(false)],
        None => vec![by_key],
    }
}
