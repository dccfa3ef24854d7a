//! `flatten`, which knows its result only if it knows the length of every sequence inside.

use super::stand_ins::{ITEMS, holding, taken_from};
use super::{Call, Function, Outcome, Parameter, Ty};
use crate::{Kind, Marks, Type, Unknown, Value, shape};

pub(super) static FUNCTIONS: &[Function] =
    &[Function::new("flatten", &[Parameter::any("list").or_marked()], Ty::Any, flatten).when_unknown(unknown_flatten)];

fn flatten(call: &Call) -> Outcome {
    let list = &call.args[0];
    // Terraform checks the kind only of a wholly known argument, and flattens the values of any other mapping.
    if list.is_wholly_known() {
        call.require(0, ITEMS)?;
    } else if list.kind() == Kind::Mapping && !list.has_pending() {
        return Ok(call.unknown(Type::Dynamic).into());
    }
    let mut walk = Walk::default();
    walk.enter(list);
    let marks = walk.marks;
    Ok(walk.finish().marked(marks))
}

fn unknown_flatten(call: &Call) -> Outcome {
    let mut walk = Walk::default();
    walk.enter(&call.args[0]);
    Ok(walk.finish())
}

#[derive(Default)]
struct Walk {
    /// With stand-ins for the elements of `open` sequences.
    leaves: Vec<Value>,
    /// The sequences whose length is unknown, and the values that may be sequences.
    open: Vec<Value>,
    marks: Marks,
}

impl Walk {
    fn enter(&mut self, sequence: &Value) {
        self.marks |= sequence.marks() & Marks::SECRET;
        if sequence.known_length().is_some() {
            return sequence.parts().for_each(|part| self.visit(taken_from(part, sequence)));
        }
        self.open.push(sequence.clone());
        let element = shape::bare_element(sequence);
        if element.kind() == Kind::Any && !element.is_known() {
            self.leaves.push(element);
        } else {
            // A stand-in's own gaps and marks are not the result's: the sequence may be empty.
            let mut inner = Walk::default();
            inner.visit(element);
            self.leaves.append(&mut inner.leaves);
        }
    }

    fn visit(&mut self, part: Value) {
        // Terraform does not recognise a pending value of no type once it is marked, and keeps it as it is.
        let is_disguised = part.is_pending() && part.marks().intersects(Marks::SECRET);
        match part.kind() {
            _ if part.is_null() => self.leaves.push(part),
            Kind::Sequence | Kind::Set => self.enter(&part),
            Kind::Any if !is_disguised => self.enter(&part),
            _ => self.leaves.push(part),
        }
    }

    fn finish(self) -> Value {
        if self.open.is_empty() {
            return Value::tuple(self.leaves);
        }
        let surely_pending =
            self.open.iter().find(|open| open.has_pending() && !open.has_unseen() && !open.has_loose());
        let unknown = surely_pending.map_or_else(
            || Unknown::from_exact_operands(Type::Dynamic, &self.open),
            |open| Unknown::from_operands(Type::Dynamic, [open]),
        );
        holding(unknown, Kind::Sequence, || self.leaves)
    }
}
