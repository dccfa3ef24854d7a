use tfeach_syntax::ExprKind;
use tfeach_values::{Kind, shape};

use super::site::key_variable;
use super::{Candidate, Context, keys};
use crate::edit::{Edit, place, write};
use crate::rules;

fix! {
    /// Gives a `for` a key that is a string: the source's own, or what tells the elements apart. Or gives it the
    /// brackets that fit its result.
    ///
    /// ```hcl before
    /// output "users" {
    ///   value = { for user in [{ name = "ana" }] : user => user }
    /// }
    /// ```
    ///
    /// ```hcl after
    /// output "users" {
    ///   value = { for user in [{ name = "ana" }] : user.name => user }
    /// }
    /// ```
    [non_string_key, null_key, for_brackets],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    if let ExprKind::Index(index) = &expr.kind {
        let found = keys::matching(cx, &index.base).into_iter();
        candidates.extend(
            found.map(|key| Candidate::new(format!("Look it up by `{key}`"), [Edit::replace(index.key.span, key)])),
        );
        return Some(());
    }
    let whole = cx.parent(expr)?;
    let ExprKind::For(it) = &whole.kind else { return None };
    if !it.builds_object {
        candidates.push(Candidate::new("Build a map, in braces", place::rebracket(whole.span, "{", "}")).wary());
        let key = it.key.as_ref()?.span.to(it.value.span.at_start());
        candidates.push(Candidate::new("Remove the key", [Edit::delete(key)]));
        return Some(());
    }
    let is_null = cx.finding.rule.name == rules::null_key::RULE.name;
    let mut propose = |what: String, key: String, mut edits: Vec<Edit>| {
        edits.extend(match &it.key {
            // The elements that have a key keep it, and so keep their addresses.
            Some(old) if is_null => write::wrap(old, "coalesce(", &format!(", {key})")).to_vec(),
            Some(old) => vec![Edit::replace(old.span, key)],
            None => vec![Edit::before(it.value.span, format!("{key} => "))],
        });
        candidates.push(
            Candidate::new(if is_null { format!("Fall back on {what}") } else { format!("Key by {what}") }, edits)
                .wary(),
        );
    };
    // A damaged loop is not evaluated, so its collection is asked for where the loop stands.
    let collections =
        cx.analysis.probe(whole.span, cx.cancel).read_all(|reached| reached.frame.peek(&it.clause.collection));
    let (first, element) = (collections.first()?, &it.clause.value_variable()?.name);
    if first.kind() == Kind::Mapping {
        let (name, edits) = key_variable(&cx.source, &it.clause, "key")?;
        propose("the source's keys".into(), name, edits);
    } else if shape::element(first).kind().is_primitive() {
        propose("the element".into(), element.to_string(), Vec::new());
    }
    for steps in keys::unique(cx, &collections) {
        propose(keys::title(&steps), keys::code(element, &steps), Vec::new());
    }
    if it.key.is_none() {
        let is_iterated = cx.around().attribute.is_some_and(|it| it.name.name == "for_each");
        let list = Candidate::new("Build a list, in brackets", place::rebracket(whole.span, "[", "]")).wary();
        let is_whole = it.value.as_name() == Some(element) || matches!(it.value.kind, ExprKind::Object(_));
        candidates.insert(if is_iterated || is_whole { candidates.len() } else { 0 }, list);
    }
    Some(())
}
