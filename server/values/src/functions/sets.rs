//! Set operations and `setproduct`.

use rustc_hash::FxHashSet;

use super::stand_ins::{ITEMS, certain_element_type, element_type, holding, taken_from};
use super::{Call, CallError, CallProblem, Function, Outcome, Parameter, Ty, allow_weight};
use crate::convert::convert;
use crate::operators::fingerprint;
use crate::unify::{Common, part_types, unify, unify_in_doubt};
use crate::{Data, Kind, Marks, Number, Type, Value, shape};

const FIRST: Parameter = Parameter::new("first_set", Ty::SetOfAny);
const OTHERS: Parameter = Parameter::new("other_sets", Ty::SetOfAny);

pub(super) static FUNCTIONS: &[Function] = &[
    Function::new("setintersection", &[FIRST], Ty::Any, intersection).variadic(OTHERS).when_unknown(intersection),
    Function::new("setproduct", &[], Ty::Any, product).variadic(Parameter::any("sets").or_unknown().or_marked()),
    Function::new(
        "setsubtract",
        &[Parameter::new("a", Ty::SetOfAny), Parameter::new("b", Ty::SetOfAny)],
        Ty::Any,
        difference,
    )
    .when_unknown(difference),
    Function::new("setunion", &[FIRST], Ty::Any, union).variadic(OTHERS).when_unknown(union),
];

/// The type of the result, and the arguments converted to it.
fn unified(call: &Call) -> Result<(Type, Vec<Value>), CallError> {
    let has_a_say = |set: &&Value| set.known_length() != Some(0) || !element_type(set).is_dynamic() || set.is_loose();
    let is_exact = call.args.iter().all(Value::has_exact_type);

    let types: Vec<Type> = call.args.iter().filter(has_a_say).map(certain_element_type).collect();
    let element = if is_exact { unify(&types) } else { unify_in_doubt(&types) };
    let element = element.or(types.is_empty().then_some(Type::Dynamic));
    let mixed = || CallError::bad_values("the elements of the sets have no type in common");
    let element = element.ok_or_else(mixed)?;
    let common = Common { ty: Type::set(element), is_exact };
    let converted =
        |(position, set)| common.convert(set).map_err(|mismatch| CallProblem::Mismatch(mismatch).at(position));
    let sets: Vec<Value> = call.args.iter().enumerate().map(converted).collect::<Result<_, _>>()?;
    // Under `any`, each set keeps its own element type, and Terraform cannot combine sets that differ.
    if is_exact && sets.iter().all(Value::is_wholly_known) && sets.iter().any(|set| set.ty() != sets[0].ty()) {
        return Err(mixed());
    }
    Ok((common.ty, sets))
}

fn union(call: &Call) -> Outcome {
    let (ty, sets) = unified(call)?;
    if !sets.iter().all(Value::is_known) {
        return Ok(call.drawn_from(ty, Kind::Set, &sets));
    }
    allow_weight(sets.iter().map(Value::weight).sum())?;
    let items = sets.iter().flat_map(|set| set.parts().map(|item| taken_from(item, set)));
    Ok(Value::set(ty, items.collect()))
}

fn intersection(call: &Call) -> Outcome {
    filter_first(call, true)
}

fn difference(call: &Call) -> Outcome {
    filter_first(call, false)
}

/// Keeps the elements of the first set that each of the others has, or lacks.
fn filter_first(call: &Call, wanted: bool) -> Outcome {
    let (ty, sets) = unified(call)?;
    let in_doubt = |set: &Value| set.has_loose() && set.known_length() != Some(0) && set.ty() != call.args[0].ty();
    if !sets.iter().all(Value::is_wholly_known) || ty.has_dynamic() && call.args.iter().any(in_doubt) {
        return Ok(call.drawn_from(ty, Kind::Set, &sets[..1]));
    }
    let others: Vec<FxHashSet<String>> = sets[1..].iter().map(|set| set.parts().map(fingerprint).collect()).collect();
    let stays = |item: &&Value| {
        let print = fingerprint(item);
        others.iter().all(|other| other.contains(&print) == wanted)
    };
    Ok(Value::set(ty, sets[0].parts().filter(stays).cloned().collect()))
}

/// One argument of `setproduct`, with its elements converted to one type.
struct Factor {
    element: Type,
    collection: Value,
}

impl Factor {
    fn new(call: &Call, position: usize) -> Result<Factor, CallError> {
        let arg = call.require(position, ITEMS)?;
        let tuple @ Type::Tuple(_) = arg.ty() else {
            return Ok(Factor { element: element_type(arg), collection: arg.clone() });
        };
        let mixed = || CallError::bad_value(position, "its elements have no type in common");
        let (types, is_exact) = (part_types(&[tuple]), arg.has_exact_type());
        let common = match arg.as_items() {
            _ if types.is_empty() => Some(Common { ty: Type::Dynamic, is_exact }),
            Some(items) => Common::of(items),
            None => if is_exact { unify(&types) } else { unify_in_doubt(&types) }.map(|ty| Common { ty, is_exact }),
        };
        let common = common.ok_or_else(mixed)?;
        let items = arg.parts().map(|item| common.convert(item)).collect::<Result<_, _>>().map_err(|_| mixed())?;
        let collection = if arg.is_known() { Value::tuple(items).part_of(arg) } else { arg.clone() };
        Ok(Factor { element: common.ty, collection })
    }
}

fn product(call: &Call) -> Outcome {
    if call.args.len() < 2 {
        return Err(CallProblem::ArgumentCount { min: 2, max: None }.into());
    }
    let factors = (0..call.args.len()).map(|position| Factor::new(call, position)).collect::<Result<Vec<_>, _>>()?;
    let has_kind = |kind| call.args.iter().any(|arg| arg.kind() == kind);
    let kind = [Kind::Set, Kind::Any].into_iter().find(|kind| has_kind(*kind)).unwrap_or(Kind::Sequence);
    let row_type = Type::tuple(factors.iter().map(|factor| factor.element.clone()).collect());
    let ty = match kind {
        Kind::Set => Type::set(row_type),
        Kind::Sequence => Type::list(row_type),
        _ => Type::Dynamic,
    };
    let lengths: Option<Vec<usize>> = call.args.iter().map(Value::known_length).collect();
    let result = match lengths {
        Some(lengths) => known_product(&factors, &lengths, ty)?,
        None => unknown_product(call, &factors, ty, kind),
    };
    let hides_doubt = result.has_exact_type() && !call.args.iter().all(Value::has_exact_type);
    Ok(result.marked(if hides_doubt { call.own_marks() | Marks::LOOSE } else { call.own_marks() }))
}

fn known_product(factors: &[Factor], lengths: &[usize], ty: Type) -> Outcome {
    let count = lengths.iter().fold(1usize, |count, length| count.saturating_mul(*length));
    let share =
        |(factor, length): (&Factor, &usize)| (count / length.max(&1)).saturating_mul(factor.collection.weight() - 1);
    allow_weight(factors.iter().zip(lengths).map(share).fold(count, usize::saturating_add))?;
    let row = |number: usize| {
        let mut rest = number;
        let pick = |(factor, length): (&Factor, &usize)| {
            let item = &factor.collection.as_items().unwrap_or_default()[rest % length];
            rest /= length;
            item.clone().or_at(factor.collection.origin())
        };
        let mut items: Vec<Value> = factors.iter().zip(lengths).rev().map(pick).collect();
        items.reverse();
        Value::tuple(items)
    };
    let rows: Vec<Value> = (0..count).map(row).collect();
    // Under `any` the rows may differ in type, which Terraform refuses.
    let is_exact = rows.iter().all(Value::has_exact_type);
    let ty = match rows.first().filter(|_| is_exact && ty.has_dynamic()).map(Value::ty) {
        Some(first) if rows.iter().any(|row| row.ty() != first) => {
            return Err(CallError::bad_values("the elements of each argument must have one type"));
        }
        Some(first) if ty.kind() == Kind::Set => Type::set(first),
        Some(first) => Type::list(first),
        None => ty,
    };
    Ok(if ty.kind() == Kind::Set { Value::set(ty, rows) } else { Value::list(ty, rows) })
}

fn unknown_product(call: &Call, factors: &[Factor], ty: Type, kind: Kind) -> Value {
    /// Terraform bounds the length of a pending product only below these sizes.
    const MAX_FACTOR: usize = 1024;
    const MAX_PRODUCT: usize = 2048;
    let unknown = call.unknown(ty);
    if !unknown.is_pending() {
        let element = |factor: &Factor| {
            let element = shape::bare_element(&factor.collection);
            convert(&element, &factor.element).unwrap_or(element)
        };
        return holding(unknown, kind, || vec![Value::tuple(factors.iter().map(element).collect())]);
    }
    let most = call.args.iter().try_fold(1, |product, arg| {
        let most = match arg.data() {
            Data::Unknown(unknown) if let Type::Tuple(types) = &unknown.ty => types.len(),
            _ => arg.bounds().1?.to_usize()?,
        };
        (most <= MAX_FACTOR).then(|| product * most).filter(|product| *product <= MAX_PRODUCT)
    });
    unknown.bounded((most.map(|most| Number::from(most.min(1))), most.map(Number::from))).into()
}
