use crate::prelude::*;

fix! {
    /// Takes the number or the keys of a block's instances from what repeats it, or reads one module instance directly.
    ///
    /// ```diff
    ///  variable "members" {
    ///    type    = set(string)
    ///    default = ["one", "two", "three"]
    ///  }
    ///
    ///  locals {
    /// -  cluster_size = length(terraform_data.member)
    /// +  cluster_size = length(var.members)
    ///  }
    ///
    ///  resource "terraform_data" "member" {
    ///    for_each = var.members
    ///    input    = { name = each.key, quorum = floor(local.cluster_size / 2) + 1 }
    ///  }
    /// ```
    [cycle, self_reference] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    for span in [cx.finding.span].into_iter().chain(cx.finding.related.iter().map(|it| it.span)) {
        let source = cx.workspace().source(span.file).ok()?;
        candidates.extend(shortcut(cx, &source.around(span).expressions));
    }
    Some(())
}

fn shortcut(cx: &Context, around: &[&Expr]) -> Option<Candidate> {
    let position = around.iter().rposition(|it| cx.repeat_of(it).is_some())?;
    let (reference, repeat) = (around[position], cx.repeat_of(around[position])?);
    let driver = &repeat.attribute().value;
    let edit = match (&around[..position], repeat) {
        ([.., call], Repeat::Count(_)) if call.as_call_of("length").is_some() => {
            Edit::replace(call.span, cx.term(driver))
        }
        ([.., call], Repeat::ForEach(_)) if call.as_call_of("length").is_some() => {
            Edit::replace(reference.span, cx.code(driver))
        }
        ([.., call], Repeat::ForEach(_)) if call.as_call_of("keys").is_some() => {
            match cx.values(driver).first()?.kind() {
                Kind::Set => Edit::replace(call.span, format!("sort({})", cx.code(driver))),
                _ => Edit::replace(reference.span, cx.code(driver)),
            }
        }
        ([.., call, Expr { kind: ExprKind::Splat(splat), .. }], Repeat::Count(_))
            if call.as_call_of("one").is_some() =>
        {
            let read = format!("{}[0]{}", cx.code(reference), cx.code(&splat.each).strip_prefix("[*]")?);
            let code = match switch_of(driver) {
                Some((condition, wanted)) => format!("({} ? {read} : null)", cx.test(condition, wanted)),
                None => read,
            };
            return Some(Candidate::new("Read the instance by its index", [Edit::replace(call.span, code)]));
        }
        _ => return None,
    };
    Some(Candidate::new(message!("Work it out from the block's {}", repeat.attribute().name.name), [edit]))
}
