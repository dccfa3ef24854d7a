use crate::prelude::*;

rule! {
    /// A value is read in a way that its type does not allow.
    ///
    /// A list has positions, a map has keys, and a set has neither. A string, number or bool has no parts at all.
    ///
    /// ```diff fails
    ///  output "first" {
    /// -  value = toset(["a", "b"])[0]
    /// +  value = sort(toset(["a", "b"]))[0]
    ///  }
    /// ```
    "wrong-access",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let read = Read::of(fault)?;
    let is_position_on_map = read.is_absent() && read.key.kind() == Kind::Number;
    if !is_position_on_map && !matches!(read.error, AccessError::WrongKind | AccessError::WrongKeyType) {
        return None;
    }
    let code = describe::inline(frame.workspace(), read.from);
    let (lack, help): (Message, Message) = match (read.base.kind(), read.expr.as_attr().map(|attr| &attr.name.name)) {
        (Kind::Sequence | Kind::Set, Some(name))
            if matches!(name.as_str(), "length" | "count") && !has_attribute(&shape::element(read.base), name) =>
        {
            (message!("no attribute `{name}`"), message!("For the number of elements, write `length({code})`."))
        }
        (Kind::Sequence | Kind::Set, Some(name)) => (
            message!("no attribute `{name}`"),
            message!("Read it from every element with `{code}[*].{name}`, or pick one element first."),
        ),
        (Kind::Set, None) => (
            "no positions or keys".into(),
            message!("Iterate over it with `for_each` or `for`, or give it an order with `tolist({code})`."),
        ),
        (Kind::Sequence, None) => (
            message!("positions, but the index is {}", describe::value(read.key)),
            "To look elements up by name, make a map of them with a `for` expression.".into(),
        ),
        (Kind::Mapping, _) => (
            "keys, not positions".into(),
            message!("{} Iterate over it with `for_each`, or take `values({code})[…]`.", describe::key_list(read.base)),
        ),
        (_, name) => (
            name.map_or("no elements".into(), |name| message!("no attribute `{name}`")),
            match trail::is_element(frame, read.from) {
                true => {
                    "It is the element itself. With two variables, a `for` gives the key first and the element second."
                        .into()
                }
                false => "Use the value as it is. If it is JSON or YAML text, decode it first.".into(),
            },
        ),
    };
    let what =
        if read.base.kind().is_primitive() { describe::value(read.base) } else { describe::a_value(read.base).into() };
    Some(
        read.error_with_source(&RULE, frame, message!("{} is {what}, which has {lack}", read.subject(frame)))
            .help(help),
    )
}
