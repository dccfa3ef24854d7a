use tfeach_eval::module::Repeat;
use tfeach_eval::{Fault, Frame};
use tfeach_values::access::AccessError;
use tfeach_values::{Kind, show};

use super::reads::Read;
use crate::{Finding, describe};

rule! {
    /// A block with `for_each` is indexed by position, or one with `count` by name.
    ///
    /// The instances of `count` are numbered from 0, and those of `for_each` go by their keys.
    ///
    /// ```hcl fails
    /// resource "terraform_data" "subnet" {
    ///   for_each = toset(["app", "db"])
    /// }
    ///
    /// output "app" {
    ///   value = terraform_data.subnet[0].id
    /// }
    /// ```
    ///
    /// ```hcl works
    /// resource "terraform_data" "subnet" {
    ///   for_each = toset(["app", "db"])
    /// }
    ///
    /// output "app" {
    ///   value = terraform_data.subnet["app"].id
    /// }
    /// ```
    "wrong-instance-key",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let read = Read::of(fault)?;
    let (item, repeat) = read.block(frame)?;
    let (address, key) = (frame.module().address(item), show::brief(read.key));
    let (message, help) = match (repeat?, read.key.kind()) {
        (Repeat::ForEach(_), Kind::Number) if read.is_absent() => (
            format!("`{address}` has `for_each`, so its instances go by key, and {key} is not one"),
            format!("{} For a position, use `values({address})[…]`.", describe::key_list(read.base)),
        ),
        (Repeat::Count(_), _) if read.error == AccessError::WrongKeyType => (
            format!(
                "`{address}` has `count`, so its instances go by number, but the key is {}",
                describe::value(read.key)
            ),
            "Find the position with `index()`, or give that block a `for_each` with the same keys.".into(),
        ),
        _ => return None,
    };
    Some(read.error_with_source(&RULE, frame, message).help(help))
}
