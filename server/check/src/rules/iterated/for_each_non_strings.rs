use crate::prelude::*;

rule! {
    /// `for_each` is given a list or set of numbers or bools.
    ///
    /// An instance's key is a string, and Terraform does not convert a set's elements. In a map the keys become strings and
    /// the values stay numbers. The `[1] : []` switch of a `dynamic` block does not work on a resource or module.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "listener" {
    /// -  for_each = toset([80, 443])
    /// +  for_each = { for port in [80, 443] : port => port }
    ///  }
    /// ```
    "for-each-non-strings",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let for_each = ForEach::of(fault)?;
    let element = for_each.worst_element().filter(|it| matches!(it.kind(), Kind::Number | Kind::Bool))?;
    let finding = for_each.wrong_type(&RULE, frame, &message!("a {} of {}s", for_each.container(), element.ty()));
    let is_switch = matches!(&for_each.expr.without_parens().kind, ExprKind::Conditional(it)
        if [&it.then, &it.otherwise].iter().all(|it| matches!(&it.kind, ExprKind::Tuple(items) if items.len() < 2)));
    Some(finding.help(match is_switch {
        true => "Only a `dynamic` block can be switched with a list. Here, use `count = CONDITION ? 1 : 0`.".into(),
        false => message!("Make each its own key: `{{ for item in {} : item => item }}`.", for_each.code(frame)),
    }))
}
