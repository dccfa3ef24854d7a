//! Small questions about the code at a finding, which many quick fixes ask.

use std::sync::Arc;

use tfeach_eval::BlockRef;
use tfeach_eval::module::is_each;
use tfeach_eval::spelling::nearest;
use tfeach_syntax::{ForClause, Ident, Splat, UnaryOp};
use tfeach_values::Shape;
use tfeach_values::convert::{Mismatch, Step};

use crate::fixes::nest::is_name_like;
use crate::fixes::prelude::*;
use crate::keys;

impl Context<'_> {
    /// The expression at the site.
    pub(crate) fn expr(&self) -> Option<&Expr> {
        self.source.expression_at(self.site)
    }

    /// The same, or the value where the site is a whole argument.
    pub(crate) fn given(&self) -> Option<&Expr> {
        self.expr().or(self.around().attribute.map(|it| &it.value))
    }

    /// The expression around one in the site's file.
    pub(crate) fn parent(&self, expr: &Expr) -> Option<&Expr> {
        self.source.around(expr.span).parent_of(expr.span)
    }

    /// The expression with all the steps that follow it: `a[0].b.c` for `a[0]`.
    pub(crate) fn with_steps<'e>(&'e self, expr: &'e Expr) -> &'e Expr {
        let step = self.parent(expr).filter(|it| it.base().is_some_and(|base| base.span == expr.span));
        step.map_or(expr, |step| self.with_steps(step))
    }

    /// Whether a conditional in place of this expression would need parentheses.
    pub(crate) fn is_operand(&self, expr: &Expr) -> bool {
        let binds = |it: &Expr| matches!(it.kind, ExprKind::Binary(_) | ExprKind::Unary(..) | ExprKind::Conditional(_));
        self.parent(expr).is_some_and(|it| binds(it) || it.base().is_some_and(|base| base.span == expr.span))
    }

    /// The top-level block of the site.
    pub(crate) fn block(&self) -> Option<&Block> {
        self.around().blocks.first().copied()
    }

    /// The module of the site's file.
    pub(crate) fn module(&self) -> Option<&Arc<Module>> {
        self.analysis.layout().module_with(self.site.file)
    }

    /// The blocks that call the site's module.
    pub(crate) fn calls(&self) -> Vec<BlockRef> {
        let calls = self.module().map(|module| self.analysis.layout().calls_of(self.workspace(), module.directory));
        calls.into_iter().flatten().map(|(caller, call)| caller.block(call).clone()).collect()
    }

    /// The declaration that an expression names, in the site's module.
    pub(crate) fn resolve(&self, reference: &Expr) -> Option<Item> {
        self.module()?.item_named(reference)
    }

    /// How the resource or module call that an expression names is repeated.
    pub(crate) fn repeat_of(&self, reference: &Expr) -> Option<Repeat<'_>> {
        self.module()?.repeat_of(reference)
    }

    /// The resource or module call that the site stands in.
    pub(crate) fn instance_block(&self) -> Option<(&Module, Item)> {
        let module = self.module()?;
        Some((module, module.item_at(self.site).filter(|item| item.has_instances())?))
    }

    /// The expression itself, or that of the local that it names, with whether other code reads that local too.
    pub(crate) fn written<'e>(&'e self, expr: &'e Expr) -> (&'e Expr, bool) {
        let of_local = |module: &'e Arc<Module>| {
            Some((module.definition(expr)?, module.readers(module.item_named(expr)?).len() > 1))
        };
        self.module().and_then(of_local).unwrap_or((expr, false))
    }

    /// Every part of the site's argument, and of the locals behind it.
    pub(crate) fn parts_behind(&self) -> Vec<&Expr> {
        let Some(whole) = self.around().expressions.first().copied() else { return Vec::new() };
        self.module().map_or_else(|| whole.descendants(), |module| module.parts_behind(whole))
    }

    /// The loop variable that a name at the site stands for, with its clause.
    pub(crate) fn binding(&self, name: &Expr) -> Option<(&ForClause, &Ident)> {
        name.as_name()?;
        let is_read = |variable: &&Ident| self.reads_of(variable).iter().any(|it| it.span == name.span);
        let mut clauses = self.around().expressions.into_iter().flat_map(Expr::clauses);
        clauses.find_map(|clause| Some((clause, clause.variables.iter().find(is_read)?)))
    }

    /// Each name that stands for a variable of a loop around the site.
    pub(crate) fn reads_of(&self, variable: &Ident) -> Vec<&Expr> {
        self.around().expressions.first().map(|whole| whole.reads_of(variable)).unwrap_or_default()
    }

    /// The code at a span, with other text in some places inside it.
    pub(crate) fn rewritten(&self, span: Span, changes: impl Iterator<Item = (Span, String)>) -> Option<String> {
        crate::edit::apply_within(self.workspace(), span, changes.map(|(at, text)| Edit::replace(at, text)))
    }

    /// The code of an expression, with other code for `each.key` and `each.value`. Nothing if it reads neither.
    pub(crate) fn with_each_as(&self, expr: &Expr, key: &str, value: &str) -> Option<String> {
        let edits = each_as(expr, key, value);
        if edits.is_empty() { None } else { crate::edit::apply_within(self.workspace(), expr.span, edits) }
    }

    /// Makes an expression a branch of a conditional, whose other parts come before and after it.
    pub(crate) fn guarded(&self, expr: &Expr, before: &str, after: &str) -> [Edit; 2] {
        let (open, close) = if self.is_operand(expr) { ("(", ")") } else { ("", "") };
        write::wrap(expr, &format!("{open}{before}"), &format!("{after}{close}"))
    }

    /// The `for_each` of a `dynamic` or `import` block that makes as many rounds as a `count` asks for.
    pub(crate) fn rounds_for(&self, count: &Expr) -> String {
        match switch_of(count) {
            Some((condition, wanted)) => format!("{} ? [1] : []", self.test(condition, wanted)),
            None => format!("range({})", self.code(count)),
        }
    }

    /// The value and the key of the read that fails.
    pub(crate) fn failed_read(&self) -> Option<(&Value, &Value)> {
        if let Cause::Read { base, key } = &self.finding.cause { Some((base, key)) } else { None }
    }

    /// The arguments of the call that fails, and the position of the one at fault.
    pub(crate) fn failed_call(&self) -> Option<(&[Value], Option<usize>)> {
        if let Cause::Call { args, position } = &self.finding.cause { Some((args, *position)) } else { None }
    }

    /// The value that `count`, `for_each` or a loop refuses.
    pub(crate) fn refused_value(&self) -> Option<&Value> {
        if let Cause::Refused(value) = &self.finding.cause { Some(value) } else { None }
    }

    pub(crate) fn mismatch(&self) -> Option<&Mismatch> {
        if let Cause::Mismatch { mismatch, .. } = &self.finding.cause { Some(mismatch) } else { None }
    }

    /// The value that the site fails on, and the code that gives it.
    pub(crate) fn culprit(&self) -> Option<(&Value, &Expr)> {
        let expr = self.expr()?;
        match &self.finding.cause {
            Cause::Refused(value) => Some((value, expr.as_splat().map_or(expr, |splat| &splat.source))),
            Cause::Read { base, .. } => Some((base, expr.base()?)),
            Cause::Condition(value) => Some((value, expr)),
            Cause::Call { args, position } => Some((args.get((*position)?)?, expr.as_call()?.args.get((*position)?)?)),
            Cause::Operand { value, position } => {
                expr.as_binary().map(|it| (value, if *position == 0 { &it.left } else { &it.right }))
            }
            _ => None,
        }
    }

    /// The `dynamic` blocks whose content holds the site, innermost first.
    pub(crate) fn dynamics(&self) -> Vec<&Block> {
        self.around().blocks.into_iter().rev().skip(1).filter(|block| block.kind.name == "dynamic").collect()
    }

    pub(crate) fn allows(&self, feature: Feature) -> bool {
        self.module().is_some_and(|module| feature.is_allowed(self.analysis, module))
    }

    /// The user's code, to stand by itself or as an argument.
    pub(crate) fn code(&self, expr: &Expr) -> String {
        write::code(self.workspace(), expr, Precedence::Conditional)
    }

    /// Code from inside a loop, with other code for the loop's variables.
    pub(crate) fn substituted(&self, expr: &Expr, clause: &ForClause, key: &str, value: &str) -> Option<String> {
        let variables = [(clause.key_variable(), key), (clause.value_variable(), value)];
        let mut reads = Vec::new();
        expr.free_names(&mut |name, at| {
            let variable = variables.iter().find(|it| it.0.is_some_and(|it| it.name == *name));
            reads.extend(variable.map(|it| (at.span, it.1.to_string())));
        });
        self.rewritten(expr.span, reads.into_iter())
    }

    /// The list whose only element is this expression, bare or as `"${…}"`.
    pub(crate) fn sole_list<'e>(&'e self, expr: &Expr) -> Option<&'e Expr> {
        let parent = self.parent(expr)?;
        if parent.unquoted().span == expr.span { self.sole_list(parent) } else { is_single(parent).then_some(parent) }
    }

    /// The user's code, to have a step after it.
    pub(crate) fn term(&self, expr: &Expr) -> String {
        write::code(self.workspace(), expr, Precedence::Term)
    }

    /// A condition that is true when this one is `wanted`.
    pub(crate) fn test(&self, condition: &Expr, wanted: bool) -> String {
        let operand = |expr| write::code(self.workspace(), expr, Precedence::Comparison);
        match &condition.without_parens().kind {
            _ if wanted => write::code(self.workspace(), condition, Precedence::Or),
            ExprKind::Unary(UnaryOp::Not, inner) => self.test(inner, true),
            ExprKind::Binary(it) if matches!(it.op, BinaryOp::Equal | BinaryOp::NotEqual) => {
                let operator = if it.op == BinaryOp::Equal { "!=" } else { "==" };
                format!("{} {operator} {}", operand(&it.left), operand(&it.right))
            }
            _ => format!("!{}", self.term(condition)),
        }
    }

    /// The edits that add a condition to a `for` expression.
    pub(crate) fn add_filter(&self, filtered: &For, test: &str) -> Vec<Edit> {
        match &filtered.condition {
            Some(old) if Precedence::of(old) < Precedence::And => write::wrap(old, &format!("{test} && ("), ")").into(),
            Some(old) => vec![Edit::before(old.span, format!("{test} && "))],
            None => {
                let later = self.source.text.get(filtered.value.span.end as usize..).unwrap_or_default();
                let dots = later.find("...").filter(|_| filtered.grouped).map_or(0, |at| at + 3);
                let end = filtered.value.span.end + dots as u32;
                vec![Edit::after(Span { end, ..filtered.value.span }, format!(" if {test}"))]
            }
        }
    }

    /// The edits for a block whose set of strings becomes a map of them, so that `each.key` is no longer the element.
    /// One that picks an instance stays: an id is never the key of an instance, while the new key may well be.
    pub(crate) fn keys_as_values(&self) -> Vec<Edit> {
        let picks_instance = |read: &Expr| match self.parent(read).map(|it| &it.kind) {
            Some(ExprKind::Index(it)) => matches!(self.repeat_of(&it.base), Some(Repeat::ForEach(_))),
            _ => false,
        };
        let reads = self.block().into_iter().flat_map(|block| iterator_reads(&block.body, "each"));
        let elements = reads.filter(|(read, part)| *part == "key" && !picks_instance(read));
        elements.map(|(read, _)| Edit::replace(read.span, "each.value")).collect()
    }

    /// The names that a new loop variable at the site must differ from.
    pub(crate) fn names(&self) -> Names {
        Names::at(&self.source, self.site)
    }

    /// What `read` makes of each evaluation of the site.
    pub(crate) fn each_time<T>(&self, read: impl Fn(&Frame) -> Option<T>) -> Vec<T> {
        let probe = self.analysis.probe(self.site, self.cancel);
        probe.read_all(|reached| if reached.frame.is_skipped() { None } else { read(reached.frame) })
    }

    /// What `read` makes of the site's surroundings, which are the same in every pass that reaches it.
    pub(crate) fn first_time<T>(&self, read: impl Fn(&Frame) -> Option<T>) -> Option<T> {
        let probe = self.analysis.probe(self.site, self.cancel);
        let in_pass = |pass| probe.read(pass, |it| (!it.frame.is_skipped()).then(|| read(it.frame))).into_iter().next();
        probe.passes().rev().find_map(in_pass).flatten()
    }

    /// The values that an expression would have at the site, wherever it does not fail.
    pub(crate) fn peek(&self, expr: &Expr) -> Vec<Value> {
        self.each_time(|frame| frame.peek(expr))
    }

    /// The places whose values wait for apply: in the site, and in the locals, arguments and outputs behind it.
    pub(crate) fn pending_parts(&self) -> Vec<Span> {
        let found = self.at_fault(|frame| {
            let mut spans = Vec::new();
            note_pending(frame, self.expr()?, &mut spans);
            Some(spans)
        });
        found.unwrap_or_default()
    }
}

fn note_pending(frame: &Frame, expr: &Expr, spans: &mut Vec<Span>) {
    /// Each place may cost a trial, and a repair further off than this would be hard to relate to its finding.
    const MOST: usize = 32;
    expr.walk_scoped(&Bound::NONE, &mut |part, bound| {
        let is_free = part.root().as_name().is_none_or(|name| bound.find(name).is_none());
        let is_new = spans.len() < MOST && is_free && !spans.contains(&part.span);
        if is_new && frame.peek(part).is_some_and(|value| value.has_pending()) {
            spans.push(part.span);
            frame.follow(part, |frame, source| note_pending(frame, source, spans));
        }
        is_new
    });
}

/// Puts other text in place of what stands around `inner` in `outer`.
pub(crate) fn retarget(cx: &Context, outer: &Expr, inner: &Expr, open: &str, close: &str) -> Vec<Edit> {
    let mut edits =
        if outer.span == inner.span { Vec::new() } else { place::unwrap(cx.workspace(), outer.span, inner.span) };
    edits.extend(write::wrap(inner, open, close));
    edits
}

/// The name of a loop's key, with the edit that brings it in if the loop has none.
pub(crate) fn key_variable(source: &Source, clause: &ForClause, suffix: &str) -> Option<(String, Vec<Edit>)> {
    let value = clause.value_variable()?;
    let fresh = || Names::at(source, clause.span).fresh(&[suffix, &format!("{}_{suffix}", value.name)]);
    Some(match clause.key_variable() {
        Some(key) if key.name != "_" => (key.name.to_string(), Vec::new()),
        Some(unused) => (fresh(), vec![Edit::replace(unused.span, fresh())]),
        None => (fresh(), vec![Edit::before(value.span, format!("{}, ", fresh()))]),
    })
}

/// Whether a reference can start with this word. The type of a resource has a `_` after its provider.
pub(crate) fn is_namespace(word: &str) -> bool {
    matches!(word, "var" | "local" | "each" | "count" | "module" | "data") || word.contains('_')
}

/// Whether this is a list written with one element.
pub(crate) fn is_single(list: &Expr) -> bool {
    matches!(&list.kind, ExprKind::Tuple(items) if items.len() == 1)
}

/// What stands between the items, if a text is a list of them.
pub(crate) fn separator_in(text: &str) -> Option<&'static str> {
    [", ", ",", ";"].into_iter().find(|it| text.contains(it))
}

/// The literal for an empty collection of this kind.
pub(crate) fn empty_of(kind: Kind) -> Option<&'static str> {
    kind.is_collection().then_some(if kind == Kind::Mapping { "{}" } else { "[]" })
}

/// The `[*]` or `.*` of a splat.
pub(crate) fn splat_marker(splat: &Splat) -> Option<Span> {
    let item = splat.each.steps().last()?;
    Some(splat.source.span.at_end().to(item.span))
}

/// Whether this is an instance of a resource, whose attributes are no collection.
pub(crate) fn is_instance(value: &Value) -> bool {
    value.as_unknown().is_some_and(|it| matches!(it.shape, Shape::Record(_)))
        && access::names(value).iter().any(|name| name == "id")
}

/// What the fixes that nest two loops are called.
pub(crate) const COMPOSITE_KEY: &str = "Convert to composite-key for_each";

/// Follows a path into a literal for as long as it is written out, and returns the steps that are left.
pub(crate) fn written_part<'a, 'p>(expr: &'a Expr, path: &'p [Step]) -> (&'a Expr, &'p [Step]) {
    let inner = match (expr.as_tuple(), path.first()) {
        (Some(items), Some(Step::Index(position))) => items.get(*position),
        (Some([only]), Some(Step::Element)) => Some(only),
        (_, Some(Step::Attribute(name) | Step::Key(name))) => expr.item_named(name).map(|it| &it.value),
        _ => None,
    };
    inner.map_or((expr, path), |inner| written_part(inner, &path[1..]))
}

/// The code in a read of `each` or `count` that stands for the `key` or the `value`, and which of them. In `each.body`,
/// that is `each` alone.
pub(crate) fn meaning(read: &Expr) -> Option<(&Expr, &'static str)> {
    let attr = read.as_attr()?;
    let part = if attr.base.as_name()? == "each" { part_meant(&attr.name.name) } else { Some("key") };
    Some(part.map_or((&attr.base, "value"), |part| (read, part)))
}

/// `key` or `value`, if the name after an iterator is one of them or a slip for it.
pub(crate) fn part_meant(name: &str) -> Option<&'static str> {
    let parts = ["key", "value"];
    let written = parts.into_iter().find(|it| *it == name);
    written.or_else(|| nearest(name, parts)).or((name == "index").then_some("key"))
}

/// The name or path that a value is put into, if that stands in a list, and the list.
pub(crate) fn listed_pattern<'a>(cx: &'a Context, value: &Expr) -> Option<(&'a Expr, &'a Expr)> {
    let pattern = cx.parent(value).filter(|it| is_name_like(it) && it.unquoted().span != value.span)?;
    Some((pattern, cx.parent(pattern).filter(|it| it.as_tuple().is_some())?))
}

/// Makes one action of the candidate and of whatever else the text needs before it decodes.
pub(crate) fn decoding(candidate: Candidate) -> Candidate {
    let rules = [
        &rules::several_documents::RULE,
        &rules::indented_directive::RULE,
        &rules::strip_marker_joins_lines::RULE,
        &rules::unindented_value::RULE,
        &rules::unquoted_value::RULE,
        &rules::json_trailing_comma::RULE,
        &rules::byte_order_mark::RULE,
    ];
    rules.into_iter().fold(candidate, Candidate::then_fixing)
}

const DECODERS: [(&str, &str); 4] =
    [(".json", "jsondecode"), (".yaml", "yamldecode"), (".yml", "yamldecode"), (".csv", "csvdecode")];

impl Context<'_> {
    /// The paths behind the site that are decoded in place of their files.
    pub(crate) fn undecoded_paths(&self) -> Vec<&Expr> {
        let texts =
            self.parts_behind().into_iter().filter_map(|part| DECODERS.iter().find_map(|(_, it)| part.argument_of(it)));
        texts.filter(|text| self.decoder_for(text).is_some()).collect()
    }

    /// The function for the file at this path.
    pub(crate) fn decoder_for(&self, path: &Expr) -> Option<&'static str> {
        let paths = self.values(path);
        let mut texts = paths.iter().filter_map(keys::text).filter(|it| !it.contains(char::is_whitespace));
        texts.find_map(|text| Some(DECODERS.iter().find(|(ending, _)| text.ends_with(ending))?.1))
    }
}

/// Puts other code in place of each `each.key` and `each.value`.
pub(crate) fn each_as(expr: &Expr, key: &str, value: &str) -> Vec<Edit> {
    let codes = [("key", key), ("value", value)];
    let edit = |part: &Expr| codes.iter().find(|it| is_each(part, it.0)).map(|it| Edit::replace(part.span, it.1));
    expr.descendants().into_iter().filter_map(edit).collect()
}
