//! Finding one type that several types convert to.

mod doubt;
mod values;

use std::cmp::Ordering;

use crate::convert::convertible;
use crate::{AttributeType, Kind, Type};
pub(crate) use doubt::{certain_type, unify_in_doubt};
pub use values::{Common, clashing_pair, innermost_clash};

/// Values of different families never convert to one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    Primitive,
    Items,
    Fields,
}

impl Family {
    pub(crate) fn of(kind: Kind) -> Option<Family> {
        match kind {
            Kind::Any => None,
            Kind::Bool | Kind::Number | Kind::String => Some(Family::Primitive),
            Kind::Sequence | Kind::Set => Some(Family::Items),
            Kind::Mapping => Some(Family::Fields),
        }
    }

    pub(crate) fn differs(a: Kind, b: Kind) -> bool {
        Family::of(a).zip(Family::of(b)).is_some_and(|(a, b)| a != b)
    }
}

bitflags::bitflags! {
    /// The outermost forms that occur among some types.
    #[derive(Clone, Copy, PartialEq, Eq)]
    struct Forms: u16 {
        const DYNAMIC = 1;
        const BOOL = 1 << 1;
        const NUMBER = 1 << 2;
        const STRING = 1 << 3;
        const LIST = 1 << 4;
        const TUPLE = 1 << 5;
        const SET = 1 << 6;
        const MAP = 1 << 7;
        const OBJECT = 1 << 8;
    }
}

impl Forms {
    const PRIMITIVES: Forms = Forms::BOOL.union(Forms::NUMBER).union(Forms::STRING);
    const SEQUENCES: Forms = Forms::LIST.union(Forms::TUPLE);
    const MAPPINGS: Forms = Forms::MAP.union(Forms::OBJECT);
    /// Not even a member of no type lets these two unify.
    const HOPELESS: Forms = Forms::TUPLE.union(Forms::OBJECT);

    fn of(ty: &Type) -> Forms {
        match ty {
            Type::Dynamic => Forms::DYNAMIC,
            Type::Bool => Forms::BOOL,
            Type::Number => Forms::NUMBER,
            Type::String => Forms::STRING,
            Type::List(_) => Forms::LIST,
            Type::Tuple(_) => Forms::TUPLE,
            Type::Set(_) => Forms::SET,
            Type::Map(_) => Forms::MAP,
            Type::Object(_) => Forms::OBJECT,
        }
    }

    fn among(types: &[Type]) -> Forms {
        types.iter().map(Forms::of).collect()
    }

    fn are_one_family(self) -> bool {
        [Forms::PRIMITIVES, Forms::SEQUENCES | Forms::SET, Forms::MAPPINGS].iter().any(|family| family.contains(self))
    }

    /// The collection that these forms have in common.
    fn collection(self, element: Type) -> Type {
        if self.intersects(Forms::MAPPINGS) {
            Type::map(element)
        } else if self == Forms::SET {
            Type::set(element)
        } else {
            Type::list(element)
        }
    }
}

pub(crate) type Unifier = fn(&[Type]) -> Option<Type>;

/// `Dynamic` here is the type of a bare `null` or of a pending value, never of something unseen.
pub fn unify(types: &[Type]) -> Option<Type> {
    let first = types.first()?;
    if types.iter().all(|ty| ty == first) {
        return Some(first.clone());
    }
    let has_dynamic = types.iter().any(Type::is_dynamic);
    let forms = Forms::among(types) - Forms::DYNAMIC;
    let fits = |wanted: &Type| types.iter().all(|ty| convertible(ty, wanted));
    if !forms.are_one_family() {
        return (has_dynamic && !forms.contains(Forms::HOPELESS)).then_some(Type::Dynamic);
    }
    if forms.bits().is_power_of_two() && !forms.intersects(Forms::PRIMITIVES) {
        if has_dynamic {
            return Some(Type::Dynamic);
        }
        let as_collection = || Some(forms.collection(unify(&part_types(types))?)).filter(fits);
        return if line_up(types) {
            Some(part_by_part(types, unify)?).filter(fits).or_else(as_collection)
        } else {
            as_collection()
        };
    }
    let is_mixed = !has_dynamic && (forms == Forms::SEQUENCES || forms == Forms::MAPPINGS);
    is_mixed.then(|| structures_first(types)).flatten().or_else(|| most_general(types))
}

/// The most general of the types themselves to which all the others convert.
fn most_general(types: &[Type]) -> Option<Type> {
    let mut best = None;
    // The type that refused one candidate is likely to refuse the next, so it is asked first.
    let mut objector = None;
    for next in types {
        if best.is_none_or(|best| generality(next, best).is_gt()) {
            objector = objector.into_iter().chain(types).find(|ty| !convertible(ty, next));
            best = if objector.is_none() { Some(next) } else { best };
        }
    }
    best.cloned()
}

/// The types directly inside these.
pub(crate) fn part_types(types: &[Type]) -> Vec<Type> {
    let mut parts = Vec::new();
    for ty in types {
        match ty {
            Type::Tuple(elements) => parts.extend(elements.iter().cloned()),
            Type::Object(object) => parts.extend(object.attributes().iter().map(|attribute| attribute.ty.clone())),
            _ => parts.extend(ty.element().cloned()),
        }
    }
    parts
}

/// Whether all are tuples of one length, or objects with the same attributes.
pub(crate) fn line_up(types: &[Type]) -> bool {
    types.windows(2).all(|pair| match pair {
        [Type::Tuple(a), Type::Tuple(b)] => a.len() == b.len(),
        [Type::Object(a), Type::Object(b)] => {
            a.attributes().iter().map(|it| &it.name).eq(b.attributes().iter().map(|it| &it.name))
        }
        _ => false,
    })
}

/// Unifies each position of types that line up.
fn part_by_part(types: &[Type], unify: Unifier) -> Option<Type> {
    let parts = part_types(types);
    let width = parts.len() / types.len();
    let column = |position| unify(&parts[position..].iter().step_by(width).cloned().collect::<Vec<_>>());
    let Type::Object(first) = &types[0] else {
        return Some(Type::tuple((0..width).map(column).collect::<Option<_>>()?));
    };
    let attribute =
        |(position, it): (usize, &AttributeType)| Some(AttributeType { ty: column(position)?, ..it.clone() });
    Some(Type::object(first.attributes().iter().enumerate().map(attribute).collect::<Option<_>>()?))
}

/// Tuples among lists, or objects among maps, become one collection before they meet the others.
fn structures_first(types: &[Type]) -> Option<Type> {
    let (mut collections, structures): (Vec<_>, Vec<_>) = types.iter().cloned().partition(|ty| ty.element().is_some());
    let gathered = Forms::among(&structures).collection(unify(&part_types(&structures))?);
    structures.iter().all(|ty| convertible(ty, &gathered)).then(|| collections.push(gathered))?;
    unify(&collections)
}

/// `Greater` if Terraform would rather convert `b` to `a` than the other way. Many pairs are tied.
fn generality(a: &Type, b: &Type) -> Ordering {
    let rank = |ty: &Type| match ty {
        Type::Dynamic => 0,
        Type::Set(_) => 1,
        Type::Bool | Type::Number | Type::Tuple(_) | Type::Object(_) => 2,
        Type::String | Type::List(_) | Type::Map(_) => 3,
    };
    if a.is_dynamic() || b.is_dynamic() || Forms::of(a) != Forms::of(b) {
        return if Family::differs(a.kind(), b.kind()) { Ordering::Equal } else { rank(a).cmp(&rank(b)) };
    }
    let pair = [a.clone(), b.clone()];
    if a.element().is_none() && !line_up(&pair) {
        return Ordering::Equal;
    }
    let parts = part_types(&pair);
    let (ours, theirs) = parts.split_at(parts.len() / 2);
    let mut leanings = ours.iter().zip(theirs).map(|(a, b)| generality(a, b)).filter(|leaning| leaning.is_ne());
    leanings.next().filter(|first| leanings.all(|next| next == *first)).unwrap_or(Ordering::Equal)
}
