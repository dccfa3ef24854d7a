//! `regex`, `regexall` and `replace`.

use std::sync::{Arc, LazyLock, OnceLock, PoisonError, RwLock};

use regex::{Captures, Match, Regex, RegexBuilder};
use rustc_hash::FxHashMap;
use tfeach_syntax::Str;

use super::regex_syntax::{Invalid, Translation, translate};
use super::strings::{STRING, replace_all, text};
use super::{Call, CallError, Function, Outcome, Parameter, Ty, allow_bytes, allow_weight};
use crate::{AttributeType, Reason, Type, Value};

pub const MAX_CACHED_PATTERNS: usize = 512;
/// In bytes, for one pattern. It is enough for `.{0,1000}`.
const MAX_COMPILED_SIZE: usize = 2 << 20;

const PATTERN_AND_STRING: &[Parameter] = &[Parameter::string("pattern"), Parameter::string("string")];

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("regex", PATTERN_AND_STRING, Ty::Any, first_match)
        .when_unknown(|call| Ok(call.unknown(match_type(call)?).into())),
    Function::new("regexall", PATTERN_AND_STRING, Ty::ListOfAny, all_matches)
        .when_unknown(|call| Ok(call.unknown(Type::list(match_type(call)?)).into())),
    Function::new("replace", &[STRING, Parameter::string("substr"), Parameter::string("replace")], Ty::String, replace),
];

pub(super) struct Pattern {
    translation: Translation,
    /// The type of one match. `None` if only some of the groups have names.
    result: Option<Type>,
    /// Compiled on first use: with an unknown string, the type is all that is needed.
    regex: OnceLock<Option<Regex>>,
}

impl Pattern {
    /// `source` is in Go's syntax.
    pub fn get(source: &str) -> Result<Arc<Pattern>, Invalid> {
        static CACHE: LazyLock<RwLock<FxHashMap<Str, Arc<Pattern>>>> = LazyLock::new(RwLock::default);
        if let Some(pattern) = CACHE.read().unwrap_or_else(PoisonError::into_inner).get(source) {
            return Ok(pattern.clone());
        }
        let translation = translate(source)?;
        let pattern = Arc::new(Pattern { result: type_of(&translation.groups), translation, regex: OnceLock::new() });
        let mut cache = CACHE.write().unwrap_or_else(PoisonError::into_inner);
        if cache.len() >= MAX_CACHED_PATTERNS {
            cache.clear();
        }
        cache.insert(source.into(), pattern.clone());
        Ok(pattern)
    }

    /// `None` if the crate refuses a pattern that Terraform may accept.
    pub fn regex(&self) -> Option<&Regex> {
        let compile = || RegexBuilder::new(&self.translation.pattern).size_limit(MAX_COMPILED_SIZE).build().ok();
        self.regex.get_or_init(compile).as_ref()
    }

    fn value(&self, captures: &Captures, ty: &Type) -> Value {
        let group = |index: usize| captures.get(index + 1).map_or_else(|| Value::null(Type::String), matched);
        let groups = self.translation.groups.iter().enumerate();
        match ty {
            Type::Tuple(_) => Value::tuple(groups.map(|(index, _)| group(index)).collect()),
            _ => Value::object(groups.filter_map(|(index, name)| Some((name.clone()?, group(index)))).collect()),
        }
    }

    /// The groups that `$name` may stand for. The first that took part in a match counts.
    fn groups_called(&self, name: &str) -> Vec<usize> {
        if let Some(index) = name.parse().ok().filter(|_| name == "0" || !name.starts_with('0')) {
            return vec![index];
        }
        let names = self.translation.groups.iter().zip(1..);
        names.filter(|(own, _)| own.as_deref() == Some(name)).map(|(_, index)| index).collect()
    }
}

fn matched(found: Match) -> Value {
    Value::string(found.as_str())
}

fn type_of(groups: &[Option<Str>]) -> Option<Type> {
    if groups.iter().all(Option::is_none) {
        return Some(if groups.is_empty() { Type::String } else { Type::tuple(vec![Type::String; groups.len()]) });
    }
    let mut names = groups.iter().cloned().collect::<Option<Vec<Str>>>()?;
    names.sort();
    names.dedup();
    Some(Type::object(names.into_iter().map(|name| AttributeType::required(name, Type::String)).collect()))
}

fn pattern_at(position: usize, source: &str) -> Result<Arc<Pattern>, CallError> {
    Pattern::get(source).map_err(|why| CallError::bad_value(position, format!("the pattern is not valid: {why}")))
}

fn typed_pattern(call: &Call) -> Result<(Arc<Pattern>, Type), CallError> {
    let pattern = pattern_at(0, call.string(0))?;
    let mixed = || CallError::bad_value(0, "either all of the pattern's groups must have names, or none");
    pattern.result.clone().map(|ty| (pattern, ty)).ok_or_else(mixed)
}

fn match_type(call: &Call) -> Result<Type, CallError> {
    if call.args[0].is_known() { Ok(typed_pattern(call)?.1) } else { Ok(Type::Dynamic) }
}

fn first_match(call: &Call) -> Outcome {
    let ((pattern, ty), string) = (typed_pattern(call)?, call.string(1));
    let Some(regex) = pattern.regex() else { return Ok(Value::unknown(ty, call.cause(Reason::Function))) };
    let found = match ty {
        Type::String => regex.find(string).map(matched),
        _ => regex.captures(string).map(|captures| pattern.value(&captures, &ty)),
    };
    found.ok_or_else(|| CallError::bad_values("the pattern matches no part of the string"))
}

fn all_matches(call: &Call) -> Outcome {
    let ((pattern, ty), string) = (typed_pattern(call)?, call.string(1));
    let Some(regex) = pattern.regex() else { return Ok(Value::unknown(Type::list(ty), call.cause(Reason::Function))) };
    let mut weight = 0;
    let mut admit = |item: Value| {
        weight += item.weight();
        allow_weight(weight).map(|()| item)
    };
    let items: Result<Vec<Value>, CallError> = match ty {
        Type::String => regex.find_iter(string).map(|found| admit(matched(found))).collect(),
        _ => regex.captures_iter(string).map(|captures| admit(pattern.value(&captures, &ty))).collect(),
    };
    Ok(Value::list(Type::list(ty), items?))
}

fn replace(call: &Call) -> Outcome {
    let (string, old, new) = (call.string(0), call.string(1), call.string(2));
    let Some(source) = old.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) else {
        return replace_all(string, old, new);
    };
    let pattern = pattern_at(1, source)?;
    let Some(regex) = pattern.regex() else { return Ok(Value::unknown(Type::String, call.cause(Reason::Function))) };
    let template = replacement(new, &pattern);
    let (mut out, mut copied) = (String::new(), 0);
    for captures in regex.captures_iter(string) {
        let whole = captures.get_match();
        out.push_str(&string[copied..whole.start()]);
        copied = whole.end();
        for (before, groups) in &template {
            out.push_str(before);
            out.push_str(groups.iter().find_map(|&index| captures.get(index)).map_or("", |group| group.as_str()));
            allow_bytes(out.len())?;
        }
    }
    text(&(out + &string[copied..]))
}

/// Runs of plain text, each with the reference that follows it: `$1`, `$name` or `${name}`.
fn replacement<'a>(mut rest: &'a str, pattern: &Pattern) -> Vec<(&'a str, Vec<usize>)> {
    let mut template = Vec::new();
    while let Some((before, after)) = rest.split_once('$') {
        let inside = after.strip_prefix('{').unwrap_or(after);
        let after_name = inside.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let name = &inside[..inside.len() - after_name.len()];
        let following = if after.starts_with('{') { after_name.strip_prefix('}') } else { Some(after_name) };
        if let Some(following) = following.filter(|_| !name.is_empty()) {
            template.push((before, pattern.groups_called(name)));
            rest = following;
        } else {
            // `$$` is a dollar sign, and so is a `$` that starts no reference.
            template.push((&rest[..=before.len()], Vec::new()));
            rest = after.strip_prefix('$').unwrap_or(after);
        }
    }
    template.push((rest, Vec::new()));
    template
}
