use tfeach_eval::module::Target;
use tfeach_eval::{Event, Frame, LoopSite, Source};
use tfeach_syntax::{Expr, ExprKind};
use tfeach_values::{Data, Value, show};

use super::data::{is_secret, mentions, words};
use super::reads::index_of;
use crate::tree::Surroundings;
use crate::{Finding, describe};

rule! {
    /// Numbered keys are walked in text order, where `10` comes before `2`, and the order matters.
    ///
    /// Maps and sets of strings are always sorted as text. Pad the numbers with zeros, or use a list. The order is taken to
    /// matter in blocks that run in turn, such as `part` and `stage`, for keys or maps that are named as steps, and where
    /// a fixed position is picked, as in `values(nodes)[2]`.
    ///
    /// ```hcl misleads
    /// output "script" {
    ///   value = join("\n", values({ step1 = "mount", step2 = "install", step10 = "reboot" }))
    /// }
    /// ```
    ///
    /// ```hcl works
    /// output "script" {
    ///   value = join("\n", values({ step01 = "mount", step02 = "install", step10 = "reboot" }))
    /// }
    /// ```
    "numbered-keys-out-of-order",
    Event(check, [Iterated, Call("keys"), Call("values")]),
}

/// Words for what happens in turn.
const IN_TURN: [&str; 11] =
    ["step", "stage", "phase", "part", "ordered", "sequence", "init", "command", "script", "migration", "task"];
/// An argument that says the order outright.
const EXPLICIT: [&str; 5] = ["priority", "order", "position", "sequence", "precedence"];

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let (code, collection, site) = match *event {
        Event::Iterated { site: LoopSite::Expression(it), .. } if it.builds_object => return,
        Event::Iterated { site, collection } => (site.collection(), collection, Some(site)),
        Event::Called { call, args: [map], .. } if matches!(call.name.name.as_str(), "values" | "keys") => {
            let Some(code) = call.args.first() else { return };
            (code, map, None)
        }
        _ => return,
    };
    let Some((early, late)) = first_inversion(collection).filter(|_| !is_secret(collection)) else { return };
    if order_matters(code, site, early, frame) {
        let subject = describe::subject(frame.workspace(), code);
        let message = format!(
            "{subject} is walked in text order, so {} comes before {}",
            show::quoted(early),
            show::quoted(late)
        );
        let finding = Finding::warning(&RULE, code.span, message).help("Pad the numbers with zeros, or use a list.");
        findings.push(finding.related(collection.origin(), "the keys come from here"));
    }
}

/// The text before a key's first number, and the number.
fn numbered(key: &str) -> Option<(&str, u64)> {
    let (prefix, rest) = key.split_at(key.find(|c: char| c.is_ascii_digit())?);
    Some((prefix, rest[..rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len())].parse().ok()?))
}

/// Two neighbours with the greater number first, if all the keys are numbered in one way.
fn first_inversion(collection: &Value) -> Option<(&str, &str)> {
    let key = |position: usize| match collection.data() {
        Data::Map(fields) | Data::Object(fields) => fields[..].get(position).map(|field| field.0.as_str()),
        Data::Set(items) => items.get(position)?.as_str().map(|text| text.as_str()),
        _ => None,
    };
    let mut previous = (key(0)?, numbered(key(0)?)?);
    let (mut inversion, mut least) = (None, previous.1.1);
    for next in (1..).map_while(key) {
        let (prefix, number) = numbered(next).filter(|(prefix, _)| *prefix == previous.1.0)?;
        inversion = inversion.or((number < previous.1.1).then_some((previous.0, next)));
        (previous, least) = ((next, (prefix, number)), least.min(number));
    }
    // Bare numbers that start high, such as ports, do not count anything off.
    inversion.filter(|_| least <= 10 || !previous.1.0.is_empty())
}

fn order_matters(code: &Expr, site: Option<LoopSite>, key: &str, frame: &Frame) -> bool {
    let Ok(source) = frame.workspace().source(code.span.file) else { return false };
    // `task_sizes` holds sizes, and the instances of a resource are made side by side.
    let is_block = matches!(Target::of(code), Some(Target::Resource { .. } | Target::Module(_)))
        && code.root().as_name().is_some_and(|it| frame.binding_of(it).is_none());
    let is_named = code.as_call().is_none() && !is_block;
    let telling = words(source.slice(code.span)).take_while(|word| word != "by").filter(|word| word != "map");
    let last_word = telling.last().filter(|_| is_named);
    let is_named_in_turn = mentions(key, &IN_TURN) || last_word.is_some_and(|word| mentions(&word, &IN_TURN));
    if let Some(LoopSite::Dynamic { block, .. }) = site {
        let mut arguments = block.body.blocks_of("content").flat_map(|content| &content.body.attributes);
        let is_in_turn = is_named_in_turn || block.label(0).is_some_and(|label| mentions(label, &IN_TURN));
        return is_in_turn && !arguments.any(|argument| mentions(&argument.name.name, &EXPLICIT));
    }
    let forgets_order = |expr: &&Expr| {
        let function = expr.as_call().map(|call| call.name.name.as_str());
        matches!(
            function,
            Some(
                "toset"
                    | "length"
                    | "contains"
                    | "merge"
                    | "zipmap"
                    | "sum"
                    | "max"
                    | "min"
                    | "alltrue"
                    | "anytrue"
                    | "sort"
            )
        )
    };
    let around = Surroundings::of(&source, code.span).expressions;
    let picks_position = |expr: &&Expr| {
        let is_listing = expr
            .base()
            .and_then(Expr::as_call)
            .is_some_and(|it| it.args.first().is_some_and(|it| it.span == code.span));
        is_listing && index_of(expr).is_some_and(|key| matches!(key.kind, ExprKind::Number(_)) && !key.is_zero())
    };
    around.iter().any(picks_position)
        || is_named_in_turn && !around.iter().any(|it| forgets_order(it) || orders_otherwise(it, &source))
}

/// A loop that builds a map, or that reads the keys as numbers, has no use for the order in which it meets them.
fn orders_otherwise(expr: &Expr, source: &Source) -> bool {
    let ExprKind::For(it) = &expr.kind else { return false };
    it.builds_object || ["tonumber(", "parseint(", "%0"].iter().any(|sign| source.slice(it.value.span).contains(sign))
}
