//! New names that read as the user's own and shadow nothing.

use tfeach_check::words::{KEYWORDS, ROOTS};

use crate::prelude::*;

/// The names that are taken in one scope.
#[derive(Clone, Default)]
pub struct Names {
    taken: FxHashSet<String>,
    /// Those of the argument or template, which each of its findings asks for.
    in_code: Arc<FxHashSet<Str>>,
}

impl Names {
    /// For a loop variable at the span: it must differ from all that the argument there reads or binds, and from
    /// the iterators around it. For a span that is in no one argument, the whole block counts.
    pub fn at(source: &Source, span: Span) -> Names {
        let mut names = Names::default();
        names.taken.extend(KEYWORDS.iter().chain(ROOTS).map(ToString::to_string));
        let around = source.around(span);
        names.taken.extend(around.blocks.iter().filter_map(|it| dynamic_iterator(it)).map(ToString::to_string));
        match (around.expressions.first(), around.blocks.last()) {
            (Some(expr), _) => names.in_code = source.names_in(expr),
            (None, Some(block)) => names.avoid_block(block),
            (None, None) => {}
        }
        names
    }

    /// For a new local of the module.
    pub fn of_locals(module: &Module) -> Names {
        Names { taken: module.locals.keys().map(ToString::to_string).collect(), ..Names::default() }
    }

    /// Also keeps clear of the names in code that is brought in from elsewhere.
    pub fn avoid(&mut self, expr: &Expr) {
        self.taken.extend(expr.names().map(ToString::to_string));
    }

    fn avoid_block(&mut self, block: &Block) {
        self.taken.extend(dynamic_iterator(block).map(ToString::to_string));
        block.body.attributes.iter().for_each(|attribute| self.avoid(&attribute.value));
        block.body.blocks.iter().for_each(|inner| self.avoid_block(inner));
    }

    /// Takes the first of the wishes that is free, or else the first with a number.
    pub fn fresh(&mut self, wishes: &[&str]) -> String {
        let first = identifier(wishes.first().unwrap_or(&"item"));
        let numbered = (2..).map(|number: usize| format!("{first}_{number}"));
        let mut names = wishes.iter().map(|wish| identifier(wish)).chain(numbered);
        names.find(|name| !self.in_code.contains(name.as_str()) && self.taken.insert(name.clone())).unwrap_or_default()
    }

    /// Takes a name for one element of the collection: `disk` for `var.disks`.
    pub fn element_of(&mut self, collection: &Expr) -> String {
        let noun = element_noun(collection).unwrap_or_else(|| "item".into());
        self.fresh(&[&noun, &format!("{noun}_item")])
    }

    /// Takes a name such as `disk_key` or `disk_index`.
    pub fn suffixed(&mut self, noun: &str, suffix: &str) -> String {
        self.fresh(&[&format!("{noun}_{suffix}")])
    }
}

/// The text as a name, with `_` for whatever cannot be in one.
pub fn identifier(text: &str) -> String {
    hcl::Identifier::sanitized(text.replace('-', "_")).to_string()
}

/// What the user calls a collection: `disks` for `toset(var.disks)`.
pub fn collection_noun(collection: &Expr) -> Option<&str> {
    match &collection.kind {
        ExprKind::Name(name) => Some(name.as_str()).filter(|name| !KEYWORDS.contains(name) && !ROOTS.contains(name)),
        ExprKind::Attr(attr) if matches!(attr.name.name.as_str(), "value" | "this" | "main") => {
            collection_noun(&attr.base)
        }
        ExprKind::Attr(attr) => Some(&attr.name.name),
        ExprKind::Index(index) => index.key.as_string().map(|it| it.as_str()).or_else(|| collection_noun(&index.base)),
        ExprKind::Splat(splat) => collection_noun(&splat.each).or_else(|| collection_noun(&splat.source)),
        ExprKind::Call(call) => call.args.iter().find_map(collection_noun),
        ExprKind::For(it) if matches!(it.value.kind, ExprKind::For(_)) => collection_noun(&it.value),
        ExprKind::For(it) => collection_noun(&it.clause.collection),
        ExprKind::Conditional(it) => collection_noun(&it.then).or_else(|| collection_noun(&it.otherwise)),
        ExprKind::Paren(inner) => collection_noun(inner),
        _ => None,
    }
}

/// What the user would call one element: `disk` for `var.disks`, `local.disk_map` and `local.disks_by_name`.
pub fn element_noun(collection: &Expr) -> Option<String> {
    let noun = identifier(collection_noun(collection)?);
    let noun = noun.split("_by_").next().unwrap_or(&noun);
    let bare = ["_list", "_map", "_set"].iter().find_map(|suffix| noun.strip_suffix(suffix)).unwrap_or(noun);
    Some(singular(bare)).filter(|it| !it.is_empty())
}

/// The singular of an English plural. Any other word stays as it is.
pub fn singular(word: &str) -> String {
    // The first ending that fits counts, so exceptions go before their rules.
    const ENDINGS: &[(&str, &str)] = &[
        ("children", "child"),
        ("people", "person"),
        ("indices", "index"),
        ("series", "series"),
        ("cookies", "cookie"),
        ("ies", "y"),
        ("aliases", "alias"),
        ("statuses", "status"),
        ("buses", "bus"),
        ("caches", "cache"),
        ("sses", "ss"),
        ("shes", "sh"),
        ("ches", "ch"),
        ("xes", "x"),
        ("ss", "ss"),
        ("alias", "alias"),
        ("status", "status"),
        ("bus", "bus"),
        ("sis", "sis"),
        ("redis", "redis"),
        ("dns", "dns"),
        ("tls", "tls"),
        ("aws", "aws"),
        ("https", "https"),
        ("kubernetes", "kubernetes"),
        ("s", ""),
    ];
    let replaced = ENDINGS.iter().find_map(|(plural, one)| Some(format!("{}{one}", word.strip_suffix(plural)?)));
    replaced.filter(|it| !it.is_empty()).unwrap_or_else(|| word.into())
}

/// The plural of an English noun. A word that is plural already stays as it is.
pub fn plural(word: &str) -> String {
    match word.strip_suffix('y').filter(|stem| !stem.ends_with(['a', 'e', 'o', 'u'])) {
        _ if singular(word) != word => word.into(),
        Some(stem) => format!("{stem}ies"),
        None if ["s", "x", "ch", "sh"].iter().any(|ending| word.ends_with(ending)) => format!("{word}es"),
        None => format!("{word}s"),
    }
}

/// What the user calls one instance: `node` for `aws_instance.nodes`, and `instance` for `aws_instance.this`.
pub fn instance_noun(block: &Block) -> String {
    let name = block.labels.last().map_or("", |label| label.name.as_str());
    let kind = block.label(0).filter(|_| block.labels.len() > 1).and_then(|kind| kind.rsplit('_').next());
    identifier(&singular(kind.filter(|_| words::is_vague(name)).unwrap_or(name)))
}
