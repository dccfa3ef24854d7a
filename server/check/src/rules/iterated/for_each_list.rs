use crate::prelude::*;

rule! {
    /// `for_each` on a resource or module is given a list.
    ///
    /// Terraform tracks each instance by a key, and a list has only positions. `toset` makes each string its own key, and
    /// merges those that are equal. A `dynamic` block and an `import` block do accept lists.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "team" {
    /// -  for_each = ["web", "api"]
    /// +  for_each = toset(["web", "api"])
    ///  }
    /// ```
    "for-each-list",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let for_each = ForEach::of(fault).filter(|it| it.worst_element().is_some())?;
    let finding = for_each.wrong_type(&RULE, frame, &describe::a_value(for_each.value).into());
    if for_each.value.as_items().is_some_and(<[_]>::is_empty) && for_each.expr.root().as_name().is_none() {
        return Some(finding.help("Even an empty list is refused. For no instances, write `{}` or `toset([])`."));
    }
    let finding = finding.help(message!(
        "A list has positions, not keys. Make each string its own key: `toset({})`.",
        for_each.code(frame)
    ));
    let mut seen = FxHashSet::default();
    Some(match for_each.value.parts().find(|item| item.as_str().is_some_and(|text| !seen.insert(text))) {
        Some(repeated) => {
            let repeated = Message::value(&repeated.clone().part_of(for_each.value));
            finding.help(message!("The list holds {repeated} more than once, which would give one instance."))
        }
        None => finding,
    })
}
