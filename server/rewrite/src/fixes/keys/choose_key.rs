use crate::prelude::*;

fix! {
    /// Gives a `for` a key that is a string: the source's own, or what tells the elements apart. Or gives it the
    /// brackets that fit its result. A list of strings that is used as the key gives one entry for each of them.
    ///
    /// ```diff
    ///  output "users" {
    /// -  value = { for user in [{ name = "ana" }] : user => user }
    /// +  value = { for user in [{ name = "ana" }] : user.name => user }
    ///  }
    /// ```
    [non_string_key, null_key, for_brackets] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    if let ExprKind::Index(index) = &expr.kind {
        let found = key_code::matching(cx, &index.base).into_iter();
        candidates.extend(
            found.map(|key| Candidate::new(message!("Look it up by `{key}`"), [Edit::replace(index.key.span, key)])),
        );
        return Some(());
    }
    let whole = cx.parent(expr)?;
    let it = whole.as_for()?;
    if !it.builds_object {
        candidates.push(Candidate::new("Build a map, in braces", place::rebracket(whole.span, "{", "}")).ambiguous());
        let key = it.key.as_ref()?.span.to(it.value.span.at_start());
        candidates.push(Candidate::new("Remove the key", [Edit::delete(key)]));
        return Some(());
    }
    if let Some(candidate) = one_for_each_member(cx, it) {
        candidates.push(candidate);
        return Some(());
    }
    let is_null = cx.refused_value().is_some_and(Value::is_null);
    let mut propose = |what: Message, key: String, mut edits: Vec<Edit>| {
        edits.extend(match &it.key {
            // The elements that have a key keep it, and so keep their addresses.
            Some(old) if is_null => write::wrap(old, "coalesce(", &format!(", {key})")).to_vec(),
            Some(old) => vec![Edit::replace(old.span, key)],
            None => vec![Edit::before(it.value.span, format!("{key} => "))],
        });
        candidates.push(
            Candidate::new(if is_null { message!("Fall back on {what}") } else { message!("Key by {what}") }, edits)
                .ambiguous(),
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
    for key in key_code::unique(cx, &collections) {
        propose(key.names(), write::key_of(element, &key), Vec::new());
    }
    if it.key.is_none() {
        // In `{ for s in list : s.name }`, what is written may be the key.
        if it.value.base().is_some() && it.value.root().as_name() == Some(element) {
            let edit = Edit::after(it.value.span, format!(" => {element}"));
            let keyed = Candidate::new(message!("Key each element by `{}`", cx.code(&it.value)), [edit]).ambiguous();
            let reads = cx.block().map(|it| iterator_reads(&it.body, "each")).unwrap_or_default();
            let wants_object =
                reads.iter().any(|(read, part)| *part == "value" && cx.with_steps(read).span != read.span);
            candidates.insert(if wants_object { 0 } else { candidates.len() }, keyed);
        }
        let is_iterated = cx.around().attribute.is_some_and(|it| it.name.name == "for_each");
        let list = Candidate::new("Build a list, in brackets", place::rebracket(whole.span, "[", "]")).ambiguous();
        let is_whole = it.value.as_name() == Some(element) || matches!(it.value.kind, ExprKind::Object(_));
        candidates.insert(if is_iterated || is_whole { candidates.len() } else { 0 }, list);
    }
    Some(())
}

/// `{ for team, users in teams : users => team }` is an index by user, which any other key would lose.
fn one_for_each_member(cx: &Context, it: &For) -> Option<Candidate> {
    let (key, members) = (it.key.as_ref()?, cx.refused_value()?);
    let is_list = members.kind().is_list() && !members.is_null();
    let is_kept = it.value.any(|part| part.is_same(key));
    // The element of `setproduct()` is one pair, and no list of members.
    let is_row = key.as_name() == it.clause.value_variable().map(|it| &it.name) && it.clause.key_variable().is_none();
    let is_written_out = matches!(key.kind, ExprKind::Tuple(_));
    if !is_list || shape::element(members).kind().is_collection() || is_kept || is_row || is_written_out {
        return None;
    }
    let member = cx.names().element_of(key);
    let clause = Edit::after(it.clause.span, format!(" for {member} in {}", cx.term(key)));
    let candidate =
        Candidate::new("Make an entry for each element of the key", [clause, Edit::replace(key.span, member)]);
    // The language has no second clause, but the fix for one writes the nested loops.
    Some(candidate.then_fixing(&rules::second_for_clause::RULE))
}
