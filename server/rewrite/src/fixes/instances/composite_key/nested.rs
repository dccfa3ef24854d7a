//! Gives a block one instance for each element of a collection inside its `for_each`, to any depth, or for each
//! pair of elements where `for_each` is written twice.
//!
//! The key joins the outer key and the inner ones. A list is keyed by its values where those are distinct, known
//! at plan time and not secret, and otherwise by position. `each.key` goes on meaning the outer key, except inside
//! a string that names the instance, which must differ from one to the next. The inner collection is
//! one that is given to an argument, to a function such as `lower()`, or to a string that is a name or a path.

use tfeach_syntax::SyntaxErrorKind;

use super::pairs::{self, OldKey};
use crate::fixes::support::nested_loop::Level;
use crate::prelude::*;

/// As long as `for_each`, so that no span moves when the second one is given this name.
const STAND_IN: &str = "for_2nd_";

pub(super) fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let is_repeat = |error: &tfeach_syntax::SyntaxError| {
        error.span == cx.site && matches!(error.kind, SyntaxErrorKind::RepeatedArgument { .. })
    };
    if cx.source.slice(cx.site) == "for_each" && cx.source.body().errors.iter().any(is_repeat) {
        return propose_product(cx, candidates);
    }
    let (module, item) = cx.instance_block()?;
    let nest = NestedLoop::of_argument(cx, module, item)?;
    let (places, outer) = (nest.failing_places(), &nest.levels[0]);
    let mut body = NewBody::of(&nest, |used| match is_each(used.expr, "key") {
        _ if places.iter().any(|(place, _)| place.contains(used.expr.span)) => None,
        true if pairs::names_instance(used) && !places.iter().any(|it| used.attribute.value.span.contains(it.0)) => {
            None
        }
        true => Some(&outer.key),
        false => Some(&outer.value),
    })?;
    let leaf = &nest.levels.last()?.value;
    let is_one_step = places.iter().all(|(_, step)| *step == nest.last_step);
    let is_alone = body.read.is_empty() && is_one_step;
    let code = |step: &str| if is_alone { "each.value".into() } else { format!("each.value.{leaf}{step}") };
    body.edits.extend(places.iter().map(|(place, step)| Edit::replace(*place, code(step))));
    body.read.push(leaf.clone());
    let element = if is_alone { format!("{leaf}{}", nest.last_step) } else { body.element(&nest) };
    // Where several attributes are read, the one that happens to fail first need not tell the elements apart.
    let naming = || {
        Some(write::path(
            &key_code::unique(cx, &nest.levels[1].collections).iter().find(|it| it.parts.len() == 1)?.parts[0],
        ))
    };
    let step = if is_one_step { Some(nest.last_step.clone()) } else { naming() };
    add_candidates(&nest, &body, &element, step, candidates)
}

/// The parser keeps only the first `for_each`, so the second is read under another name.
fn propose_product(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let text = crate::edit::apply(&cx.source.text, [&Edit::replace(cx.site, STAND_IN)])?;
    let analysis = cx.analysis.changed(&[Change::Text(cx.source.path.to_path_buf(), text.into())]);
    let cx = Context { analysis: &analysis, source: analysis.workspace().source(cx.site.file).ok()?, ..*cx };
    let (module, item) = cx.instance_block()?;
    let second = module.block(item).body.attribute(STAND_IN)?;
    let (nest, _) = NestedLoop::of_two(&cx, module, item, &second.value)?;
    let [outer, inner] = &nest.levels[..] else { return None };
    let mut body = NewBody::of(&nest, |used| {
        let attribute = used.step.and_then(Expr::as_attr).map(|attr| &attr.name.name);
        let is_in = |value: &Value| attribute.is_some_and(|name| access::names(value).contains(name));
        let is_outers =
            || outer.collections.iter().flat_map(elements).any(|it| is_in(&it)) && !nest.leaves.iter().any(is_in);
        match cx.parent(used.expr).and_then(Expr::as_index).filter(|it| it.key.span == used.expr.span) {
            _ if second.span().contains(used.expr.span) => None,
            _ if is_each(used.expr, "value") => Some(if is_outers() { &outer.value } else { &inner.value }),
            // Only an index needs one part of the key. Anywhere else, the whole of it tells the instances apart.
            index => Some(if has_keys_of(&cx.values(&index?.base), outer) { &outer.key } else { &inner.key }),
        }
    })?;
    body.read.extend([outer.key.clone(), inner.value.clone()]);
    body.edits.push(place::remove(&cx.source, second.span()));
    add_candidates(&nest, &body, &body.element(&nest), Some(String::new()), candidates)
}

fn elements(collection: &Value) -> Vec<Value> {
    let known = access::entries(collection).map(|entries| entries.map(|(_, value)| value).collect());
    known.unwrap_or_else(|| vec![tfeach_values::shape::element(collection)])
}

fn has_keys_of(maps: &[Value], level: &Level) -> bool {
    let keys = pairs::known_keys(&level.collections);
    maps.iter().flat_map(access::names).any(|name| keys.contains(&name))
}

/// The edits to the block's body, and the loop variables that it then reads.
struct NewBody {
    edits: Vec<Edit>,
    read: Vec<String>,
}

impl NewBody {
    /// `variable` gives the loop variable that takes the place of an `each.key` or `each.value`.
    fn of<'n>(nest: &NestedLoop, variable: impl Fn(&Use) -> Option<&'n String>) -> Option<NewBody> {
        let mut read = Vec::new();
        let rewrite = |used: &Use| {
            let Some(name) =
                Some(used).filter(|it| is_each(it.expr, "key") || is_each(it.expr, "value")).and_then(&variable)
            else {
                return Vec::new();
            };
            read.push(name.clone());
            vec![Edit::replace(used.expr.span, format!("each.value.{name}"))]
        };
        // With no instances, verifying cannot tell that a reader's key is no longer there.
        let in_reader = |used: &Use| (used.step.is_none() || nest.has_instances()).then(Vec::new);
        let edits = Rekey::new(nest.cx.analysis, nest.module, nest.item).edits(rewrite, in_reader).ok()?;
        Some(NewBody { edits, read })
    }

    fn element(&self, nest: &NestedLoop) -> String {
        pairs::element(
            nest.levels.iter().flat_map(|level| [&level.key, &level.value]).filter(|it| self.read.contains(it)),
        )
    }
}

/// `step` leads from an element of a list to what may be its key.
fn add_candidates(
    nest: &NestedLoop,
    body: &NewBody,
    element: &str,
    step: Option<String>,
    candidates: &mut Vec<Candidate>,
) -> Option<()> {
    let (last, above) = nest.levels.split_last()?;
    let has_positions = above[0].kind == Kind::Sequence;
    if has_positions || last.kind == Kind::Set && nest.is_secret {
        return None;
    }
    let keys: Vec<_> = above.iter().flat_map(|level| pairs::known_keys(&level.collections)).collect();
    let separator = pairs::separator_for(&keys)?;
    let is_plain = !nest.is_secret && nest.leaves.iter().all(|leaf| !leaf.kind().is_collection());
    let by_value = step.filter(|_| last.kind.is_list() && is_plain);
    let by_value = by_value.map(|step| format!("{}{step}", last.value));
    for last_key in by_value.into_iter().chain([last.key.clone()]) {
        let parts: Vec<String> =
            above.iter().map(|level| &level.key).chain([&last_key]).map(|it| format!("${{{it}}}")).collect();
        let needs_key = last_key == last.key || body.read.contains(&last.key);
        let collection = |depth: usize| match depth {
            1 => nest.inner_code(&above[0].key, &above[0].value),
            _ => nest.levels[depth].or_empty(above[depth - 1].value.clone()),
        };
        let (head, key) = (last.head(needs_key), parts.join(separator));
        let innermost = format!("{{\n{head} {} :\n\"{key}\" => {element}\n}}", collection(above.len()));
        let inside = (1..above.len()).rev().fold(innermost, |inside, depth| {
            format!("merge([\n{} {} : {inside}\n]...)", above[depth].head(true), collection(depth))
        });
        let (head, tail) = pairs::around(nest.outer, &above[0].head(true), &format!(" {inside}"));
        let edits = write::wrap(nest.outer, &head, &tail).into_iter().chain(body.edits.clone());
        candidates.extend(pairs::candidates(
            nest.module,
            &[nest.item],
            None,
            nest.outer.span,
            edits.collect(),
            OldKey::Before(separator),
        ));
    }
    Some(())
}
