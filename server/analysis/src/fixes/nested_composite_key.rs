use tfeach_eval::Change;
use tfeach_eval::module::Use;
use tfeach_syntax::{Expr, ExprKind, SyntaxErrorKind};
use tfeach_values::{Kind, Value, access};

use super::first_pair::{self, OldKey};
use super::nest::{self, Level, Nest, is_each};
use super::{Candidate, Context, composite_key, keys};
use crate::edit::write::{self, Precedence};
use crate::edit::{Edit, place};

fix! {
    /// Gives a block one instance for each element of a collection inside its `for_each`, to any depth, or for each
    /// pair of elements where `for_each` is written twice.
    ///
    /// The key joins the outer key and the inner ones. A list is keyed by its values where those are distinct, known
    /// at plan time and not secret, and otherwise by position. `each.key` goes on meaning the outer key, except inside
    /// a string that names the instance, which must differ from one to the next. The inner collection is
    /// one that is given to an argument, to a function such as `lower()`, or to a string that is a name or a path.
    ///
    /// ```hcl before
    /// locals {
    ///   teams = { web = { role = "push", repositories = ["site", "api"] } }
    /// }
    ///
    /// resource "github_team_repository" "access" {
    ///   for_each   = local.teams
    ///   team_id    = each.key
    ///   repository = each.value.repositories
    ///   permission = each.value.role
    /// }
    /// ```
    ///
    /// ```hcl after
    /// locals {
    ///   teams = { web = { role = "push", repositories = ["site", "api"] } }
    /// }
    ///
    /// resource "github_team_repository" "access" {
    ///   for_each = merge([
    ///     for team_key, team in local.teams : {
    ///       for repository in team.repositories :
    ///       "${team_key}-${repository}" => { team_key = team_key, team = team, repository = repository }
    ///     }
    ///   ]...)
    ///   team_id    = each.value.team_key
    ///   repository = each.value.repository
    ///   permission = each.value.team.role
    /// }
    /// ```
    [collection_for_single_value, variable_type, second_for_each, collection_interpolated, wrong_collection, wrong_access, missing_key],
    propose,
}

/// The arguments that tell one instance from another.
const NAMING: [&str; 7] = ["name", "filename", "key", "path", "identifier", "display_name", "name_prefix"];
/// As long as `for_each`, so that no span moves when the second one is given this name.
const STAND_IN: &str = "for_2nd_";

/// The edits to the block's body, and the loop variables that it then reads.
#[derive(Default)]
struct Rewriting {
    edits: Vec<Edit>,
    read: Vec<String>,
    is_impossible: bool,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let is_repeat = |error: &tfeach_syntax::SyntaxError| {
        error.span == cx.site && matches!(error.kind, SyntaxErrorKind::RepeatedArgument { .. })
    };
    if cx.source.slice(cx.site) == "for_each" && cx.source.body().errors.iter().any(is_repeat) {
        return propose_product(cx, candidates);
    }
    let (module, item) = nest::block_at(cx)?;
    let nest = Nest::of_argument(cx, &module, item)?;
    let (places, outer) = (nest.failing_places(), &nest.levels[0]);
    let mut body = Rewriting::default();
    nest.each_uses(&mut |used| match is_each(used.expr, "key") {
        _ if places.iter().any(|(place, _)| place.contains(used.expr.span)) => {}
        true if names_instance(used) && !places.iter().any(|it| used.attribute.value.span.contains(it.0)) => {}
        true => body.read(used, &outer.key),
        false => body.read(used, &outer.value),
    });
    let leaf = &nest.levels.last()?.value;
    let is_one_step = places.iter().all(|(_, step)| *step == nest.last_step);
    let is_alone = body.read.is_empty() && is_one_step;
    let code = |step: &str| if is_alone { "each.value".into() } else { format!("each.value.{leaf}{step}") };
    body.edits.extend(places.iter().map(|(place, step)| Edit::replace(*place, code(step))));
    body.read.push(leaf.clone());
    let element = if is_alone { format!("{leaf}{}", nest.last_step) } else { body.element(&nest) };
    // Where several attributes are read, the one that happens to fail first need not tell the elements apart.
    let naming = || keys::unique(cx, &nest.levels[1].collections).into_iter().find(|it| it.len() == 1)?.pop();
    let step = if is_one_step { Some(nest.last_step.clone()) } else { naming() };
    add_candidates(&nest, &body, &element, step, candidates)
}

/// The parser keeps only the first `for_each`, so the second is read under another name.
fn propose_product(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let text = crate::edit::apply(&cx.source.text, [&Edit::replace(cx.site, STAND_IN)])?;
    let analysis = cx.analysis.changed(&[Change::Text(cx.source.path.to_path_buf(), text.into())]);
    let cx = Context { analysis: &analysis, source: analysis.workspace().source(cx.site.file).ok()?, ..*cx };
    let (module, item) = nest::block_at(&cx)?;
    let second = module.block(item).body.attribute(STAND_IN)?;
    let (nest, _) = Nest::of_two(&cx, &module, item, &second.value)?;
    let [outer, inner] = &nest.levels[..] else { return None };
    let mut body = Rewriting { read: vec![outer.key.clone(), inner.value.clone()], ..Rewriting::default() };
    body.edits.push(place::remove(&cx.source, second.span()));
    nest.each_uses(&mut |used| {
        let attribute = used.step.and_then(Expr::as_attr).map(|attr| &attr.name.name);
        let is_in = |value: &Value| attribute.is_some_and(|name| access::names(value).contains(name));
        let is_outers =
            || outer.collections.iter().flat_map(elements).any(|it| is_in(&it)) && !nest.leaves.iter().any(is_in);
        match nest::indexed(&cx.source, used.expr.span) {
            _ if second.span().contains(used.expr.span) => {}
            _ if is_each(used.expr, "value") => body.read(used, if is_outers() { &outer.value } else { &inner.value }),
            // Only an index needs one part of the key. Anywhere else, the whole of it tells the instances apart.
            Some(base) if has_keys_of(&cx.values(base), outer) => body.read(used, &outer.key),
            Some(_) => body.read(used, &inner.key),
            None => {}
        }
    });
    add_candidates(&nest, &body, &body.element(&nest), Some(String::new()), candidates)
}

fn elements(collection: &Value) -> Vec<Value> {
    let known = access::entries(collection).map(|entries| entries.map(|(_, value)| value).collect());
    known.unwrap_or_else(|| vec![tfeach_values::shape::element(collection)])
}

fn has_keys_of(maps: &[Value], level: &Level) -> bool {
    let keys = composite_key::known_keys(&level.collections);
    maps.iter().flat_map(access::names).any(|name| keys.contains(&name))
}

/// As in `name = "disk-${each.key}"`.
pub(super) fn names_instance(used: &Use) -> bool {
    let (name, value) = (used.attribute.name.name.as_str(), &used.attribute.value);
    // A bare `name = each.key` may as well name what the instances belong to, as a DNS record's does.
    let ExprKind::Template(template) = &value.kind else { return name == "filename" && value.span == used.expr.span };
    let is_this = |part: &tfeach_syntax::Part| matches!(part, tfeach_syntax::Part::Interpolation { value, .. } if value.span == used.expr.span);
    used.nesting.is_empty() && NAMING.contains(&name) && template.parts.iter().any(is_this)
}

impl Rewriting {
    fn read(&mut self, used: &Use, variable: &str) {
        self.is_impossible |= !composite_key::can_read_each_value(used);
        self.edits.push(Edit::replace(used.expr.span, format!("each.value.{variable}")));
        self.read.push(variable.into());
    }

    fn element(&self, nest: &Nest) -> String {
        let mut fields: Vec<&String> = nest.levels.iter().flat_map(|level| [&level.key, &level.value]).collect();
        fields.retain(|name| self.read.contains(name));
        fields.dedup();
        write::object(fields.iter().map(|name| (name.as_str(), name.as_str())), composite_key::WIDEST_ELEMENT)
    }
}

/// `step` leads from an element of a list to what may be its key.
fn add_candidates(
    nest: &Nest,
    body: &Rewriting,
    element: &str,
    step: Option<String>,
    candidates: &mut Vec<Candidate>,
) -> Option<()> {
    // With no instances, verifying cannot tell that a reader's key is no longer there.
    let mut is_indexed = false;
    nest::readers(nest.module, nest.item, &mut |_, used| is_indexed |= used.step.is_some());
    let (last, above) = nest.levels.split_last()?;
    let has_positions = above[0].kind == Kind::Sequence;
    if body.is_impossible
        || is_indexed && !nest.has_instances()
        || has_positions
        || last.kind == Kind::Set && nest.is_secret
    {
        return None;
    }
    let keys: Vec<_> = above.iter().flat_map(|level| composite_key::known_keys(&level.collections)).collect();
    let separator = composite_key::separator_for(&keys)?;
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
        let (open, close) = if Precedence::of(nest.outer) == Precedence::Conditional { ("(", ")") } else { ("", "") };
        let (head, tail) = (format!("merge([\n{} {open}", above[0].head(true)), format!("{close} : {inside}\n]...)"));
        let edits = write::wrap(nest.outer, &head, &tail).into_iter().chain(body.edits.clone());
        candidates.extend(first_pair::candidates(
            nest.module,
            &[nest.item],
            nest.outer.span,
            edits.collect(),
            OldKey::Before(separator),
        ));
    }
    Some(())
}
