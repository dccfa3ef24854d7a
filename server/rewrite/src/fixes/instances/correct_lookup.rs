use crate::fixes::support::list_order::Listed;
use crate::prelude::*;

fix! {
    /// Looks an element up by what the collection goes by: the matching key, a position, or a name.
    ///
    /// ```diff
    ///  locals {
    ///    networks = {
    ///      core = ["app", "db"]
    ///      edge = ["proxy"]
    ///    }
    ///
    ///    subnets = merge([
    ///      for network, names in local.networks : {
    ///        for name in names : "${network}/${name}" => { network = network, name = name }
    ///      }
    ///    ]...)
    ///  }
    ///
    ///  resource "terraform_data" "network" {
    ///    for_each = local.networks
    ///  }
    ///
    ///  resource "terraform_data" "subnet" {
    ///    for_each = local.subnets
    /// -  input    = terraform_data.network[each.key].id
    /// +  input    = terraform_data.network[each.value.network].id
    ///  }
    /// ```
    [mismatched_keys, wrong_instance_key, wrong_access] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let expr = cx.expr()?;
    let index = expr.as_index()?;
    let ((base, key), from) = (cx.failed_read()?, &index.base);
    // `block[key][0]` and `block[0][key]` have one index too many, and no other key would mend that.
    let picks_instance = |it: &Expr| matches!(&it.kind, ExprKind::Index(it) if cx.repeat_of(&it.base).is_some());
    let has_key_next = cx.parent(expr).is_some_and(|next| match &next.kind {
        ExprKind::Index(it) => {
            it.base.span == expr.span && cx.peek(&it.key).iter().all(|key| access::index(base, key).is_ok())
        }
        _ => false,
    });
    if key.kind() == Kind::Number && (picks_instance(from) || is_instance(base) || picks_instance(expr) && has_key_next)
    {
        let edit = Edit::delete(from.span.at_end().to(expr.span));
        candidates.extend(index.key.is_zero().then(|| Candidate::new("Remove the `[0]`", [edit])));
        return Some(());
    }
    let by = |key: &str| Candidate::new(message!("Look it up by `{key}`"), [Edit::replace(index.key.span, key)]);
    if key.kind() == Kind::String || base.kind() == Kind::Mapping {
        candidates.extend(key_code::matching(cx, from).iter().map(|key| by(key)));
    }
    match (base.kind(), key.kind()) {
        (Kind::Set, Kind::Number) => {
            candidates.push(Candidate::new("Give the set an order with tolist()", write::wrap(from, "tolist(", ")")))
        }
        (Kind::Mapping, Kind::Number) => {
            // `values()` is sorted by key, so the same position would pick another element of the list.
            if let Some(listed) = Listed::of(cx, from) {
                candidates.push(by(&listed.key_at(&index.key)?));
                return Some(());
            }
            let names = describe::visible_names(base);
            let is_literal = matches!(index.key.kind, ExprKind::Number(_));
            candidates
                .extend(names.iter().filter(|_| is_literal && names.len() <= 3).map(|name| by(&write::string(name))));
            candidates.push(Candidate::new("Index its values()", write::wrap(from, "values(", ")")));
        }
        (Kind::Sequence, Kind::String) => {
            let counted = cx.repeat_of(from).and_then(|it| it.attribute().value.argument_of("length"));
            if let Some(list) = counted {
                let edits = write::wrap(&index.key, &format!("index({}, ", cx.code(list)), ")");
                candidates.push(Candidate::new("Find the position with index()", edits));
            }
            for key in key_code::unique(cx, &cx.peek(from)) {
                candidates.push(Candidate::new(
                    message!("Look it up in a map by {}", key.names()),
                    key_code::keyed_by(cx, from, &key, ""),
                ));
            }
        }
        _ => {}
    }
    Some(())
}
