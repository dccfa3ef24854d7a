//! `condition ? then : otherwise`.

use super::BranchMismatch;
use crate::convert::convert;
use crate::refinement::Bounds;
use crate::unify::{Common, Family, certain_type, innermost_clash, unify};
use crate::{Kind, Marks, Reason, Shape, Type, Unknown, Value, shape};

/// The result of `condition ? then : otherwise`. The condition is a bool, perhaps unknown, never null.
pub fn choose(condition: &Value, then: &Value, otherwise: &Value) -> Result<Value, Box<BranchMismatch>> {
    let mismatch = || {
        let (first, second) = innermost_clash(then, otherwise);
        Box::new(BranchMismatch { first, second })
    };
    let secret = (condition.marks() | then.marks() | otherwise.marks()) & Marks::SECRET;
    // Beside a bare null a value stays as it is, which spares working out the type of a large one.
    if let Some((chosen, other)) =
        condition.as_bool().map(|truth| if truth { (then, otherwise) } else { (otherwise, then) })
        && is_bare_null(other)
    {
        return Ok(chosen.clone().marked(secret));
    }
    let branches = Branches::new(then, otherwise).ok_or_else(mismatch)?;
    let result = match (condition.as_bool(), condition.as_unknown()) {
        (Some(true), _) => branches.converted(then, otherwise).ok_or_else(mismatch)?,
        (Some(false), _) => branches.converted(otherwise, then).ok_or_else(mismatch)?,
        _ if then.is_null() && otherwise.is_null() => branches.converted(then, otherwise).ok_or_else(mismatch)?,
        (_, Some(unknown)) if !unknown.is_pending() => branches.either(unknown),
        _ => branches.undecided(condition),
    };
    Ok(result.marked(secret))
}

struct Branches<'a> {
    then: &'a Value,
    otherwise: &'a Value,
    common: Common,
}

fn is_bare_null(value: &Value) -> bool {
    value.is_null() && value.is_untyped() && (value.marks() - Marks::MASKED).is_empty()
}

fn has_failed(value: &Value) -> bool {
    value.as_unknown().is_some_and(|unknown| unknown.cause.reason == Reason::Failed)
}

/// A part whose evaluation failed is unknown to Terraform too, with just the type that it has here.
fn is_exact(value: &Value) -> bool {
    let failed = || if value.is_known() { value.parts().all(is_exact) } else { has_failed(value) };
    value.has_exact_type() || !value.has_loose() && failed()
}

impl<'a> Branches<'a> {
    fn new(then: &'a Value, otherwise: &'a Value) -> Option<Branches<'a>> {
        let is_exact = is_exact(then) && is_exact(otherwise);
        let has_kind = |branch: &Value| !branch.is_untyped() || branch.is_unseen() && branch.is_not_null();
        let ty = match (then, otherwise) {
            (null, other) | (other, null) if is_bare_null(null) => certain_type(other),
            _ if has_kind(then) && has_kind(otherwise) && Family::differs(then.kind(), otherwise.kind()) => {
                return None;
            }
            _ if !is_exact => Common::of([then, otherwise])?.ty,
            _ if then.is_untyped() || otherwise.is_untyped() => Type::Dynamic,
            _ => unify(&[then.ty(), otherwise.ty()])?,
        };
        Some(Branches { then, otherwise, common: Common { ty, is_exact } })
    }

    /// Whether unification certainly leaves the kind of each branch as it is.
    fn keep_kind(&self) -> bool {
        let Branches { then, otherwise, .. } = self;
        then.kind() == otherwise.kind() && !then.is_loose() && !otherwise.is_loose()
    }

    fn converted(&self, chosen: &Value, other: &Value) -> Option<Value> {
        if is_bare_null(other) {
            return Some(chosen.clone());
        }
        if self.keep_kind() && chosen.is_untyped() && chosen.is_unseen() {
            return Some(match chosen.as_unknown().map(|unknown| (unknown, &unknown.shape)) {
                _ if other.known_length() == Some(0) => chosen.clone(),
                Some((unknown, Shape::Elements { kind, element })) => {
                    Value::from(unknown.clone().of_elements(*kind, element.clone().marked(Marks::LOOSE)))
                        .part_of(chosen)
                }
                _ => self.common.convert(chosen).ok()?,
            });
        }
        self.common.convert(chosen).ok()
    }

    /// The condition is pending, so the result has only the facts that Terraform keeps.
    fn undecided(&self, condition: &Value) -> Value {
        let Branches { then, otherwise, common } = self;
        let has_bounds = then.ty() == otherwise.ty() && (common.ty == Type::Number || common.ty.element().is_some());
        // Only bounds could make the result known, so without them it is pending whatever the branches hold.
        let may_have_bounds = |branch: &Value| {
            matches!(certain_type(branch), Type::Dynamic | Type::Number | Type::List(_) | Type::Set(_) | Type::Map(_))
        };
        let may_be_null = |branch: &Value| branch.is_null() || branch.is_unseen() && !branch.is_not_null();
        let may_be_known =
            may_have_bounds(then) && may_have_bounds(otherwise) || may_be_null(then) && may_be_null(otherwise);
        let in_doubt =
            [then, otherwise].iter().any(|branch| branch.is_unseen() && !has_failed(branch)) || !common.is_exact;
        let unknown = if may_be_known && in_doubt {
            Unknown::from_exact_operands(common.ty.clone(), [condition, then, otherwise])
        } else {
            Unknown::from_operands(common.ty.clone(), [condition])
        };
        let not_null = then.is_not_null() && otherwise.is_not_null() && !common.ty.is_dynamic();
        let bounds = if has_bounds { spanning(then, otherwise) } else { (None, None) };
        let result = Unknown { not_null, ..unknown }.bounded(bounds).settled();
        let knows_less = result.is_pending() && in_doubt || !common.is_exact && result.has_exact_type();
        if knows_less { result.marked(Marks::LOOSE) } else { result }
    }

    /// The condition is unseen, so the result is whatever the two branches have in common.
    fn either(&self, condition: &Unknown) -> Value {
        let unseen = || Value::from(condition.related(self.common.ty.clone()));
        let then = self.converted(self.then, self.otherwise).unwrap_or_else(unseen);
        let otherwise = self.converted(self.otherwise, self.then).unwrap_or_else(unseen);
        let joined = shape::join([&then, &otherwise], &condition.cause).unwrap_or_else(unseen);
        let Some(unknown) = joined.as_unknown() else { return joined };
        let mut unknown = unknown.clone();
        if unknown.ty == Type::Number || unknown.ty.element().is_some() {
            unknown = unknown.bounded(spanning(&then, &otherwise));
        }
        // An inexact type claims nothing, and the kind is certain, so there is nothing left to doubt.
        let is_honest = self.keep_kind() && unknown.kind() != Kind::Any && unknown.ty.is_dynamic();
        let result = Value::from(unknown).part_of(&joined);
        let result = if is_honest { result.without_own(Marks::LOOSE) } else { result };
        if self.common.is_exact { convert(&result, &self.common.ty).unwrap_or(result) } else { result }
    }
}

fn spanning(a: &Value, b: &Value) -> Bounds {
    let ((a_min, a_max), (b_min, b_max)) = (a.bounds(), b.bounds());
    (a_min.zip(b_min).map(|(a, b)| a.min(b)), a_max.zip(b_max).map(|(a, b)| a.max(b)))
}
