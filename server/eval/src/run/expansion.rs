//! From `count` or `for_each` to instances.

use std::fmt;

use tfeach_syntax::{Block, Span, Str};
use tfeach_values::{Cause, Data, Kind, Marks, Reason, Type, Unknown, Value, access, shape, show};

use super::frame::Repetition;
use super::{Event, Fault, Frame, RepeatProblem, limits};
use crate::module::Repeat;

#[derive(Clone, Debug)]
pub enum Expansion {
    Single,
    /// OpenTofu's `enabled = false`.
    Disabled,
    Count(usize),
    /// A map, an object or a set of strings, with all its keys known.
    Each(Value),
    /// The value of `count`, `for_each` or `enabled`, which is or holds an unknown. After a fault, its reason is
    /// [`Reason::Failed`].
    Unknown(Value),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum InstanceKey {
    Index(usize),
    Key(Str),
}

/// As in an address: `[0]`, `["a"]`.
impl fmt::Display for InstanceKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            InstanceKey::Index(index) => write!(out, "[{index}]"),
            InstanceKey::Key(key) => write!(out, "[{}]", show::quoted(key)),
        }
    }
}

impl Expansion {
    /// How many instances there are, if that is known.
    pub fn count(&self) -> Option<usize> {
        match self {
            Expansion::Single => Some(1),
            Expansion::Disabled => Some(0),
            Expansion::Count(count) => Some(*count),
            Expansion::Each(collection) => Some(access::entries(collection)?.len()),
            Expansion::Unknown(_) => None,
        }
    }

    /// One for each instance. The only instance of a block that is not repeated has no key.
    pub fn keys(&self) -> Vec<Option<InstanceKey>> {
        self.repetitions().into_iter().map(|repetition| repetition?.instance).collect()
    }

    /// Whether [`Expansion::keys`] has this one, without listing them.
    pub fn has(&self, key: Option<&InstanceKey>) -> bool {
        match (self, key) {
            (Expansion::Single, None) => true,
            (Expansion::Count(count), Some(InstanceKey::Index(index))) => index < count,
            (_, Some(InstanceKey::Key(key))) => self.element(key).is_some(),
            _ => false,
        }
    }

    /// The `each.value` of the instance with this key.
    pub fn element(&self, key: &Str) -> Option<&Value> {
        let Expansion::Each(collection) = self else { return None };
        match collection.as_items() {
            Some(set) => set.binary_search_by(|it| it.as_str().cmp(&Some(key))).ok().map(|at| &set[at]),
            None => collection.as_fields()?.get(key),
        }
    }

    pub(super) fn repetitions(&self) -> Vec<Option<Repetition>> {
        let counted =
            |index| Repetition { instance: Some(InstanceKey::Index(index)), key: Value::number(index), value: None };
        let keyed = |(key, value): (Value, Value)| {
            let instance = key.as_str().cloned().map(InstanceKey::Key);
            Repetition { instance, key: key.without_own(Marks::LOOSE), value: Some(value) }
        };
        match self {
            Expansion::Single => vec![None],
            Expansion::Disabled | Expansion::Unknown(_) => Vec::new(),
            Expansion::Count(count) => (0..*count).map(counted).map(Some).collect(),
            Expansion::Each(collection) => {
                access::entries(collection).into_iter().flatten().map(keyed).map(Some).collect()
            }
        }
    }
}

impl Frame<'_> {
    /// The value of a reference to the block, given the value of each instance and a way to get a stand-in.
    pub(super) fn gather(
        &self,
        block: &Block,
        expansion: &Expansion,
        mut instances: Vec<Value>,
        any: impl FnOnce() -> Value,
    ) -> Value {
        let value = match expansion {
            Expansion::Single => instances.pop().unwrap_or_else(any),
            Expansion::Disabled => Value::null(Type::Dynamic),
            Expansion::Count(_) => Value::tuple(instances),
            Expansion::Each(collection) => {
                let keys =
                    access::entries(collection).into_iter().flatten().filter_map(|(key, _)| key.as_str().cloned());
                Value::object(keys.zip(instances).collect())
            }
            Expansion::Unknown(value) => {
                let unknown = Unknown::from_operands(Type::Dynamic, Some(value).filter(|it| it.has_unseen()));
                let all = match Repeat::of(block) {
                    Some(Repeat::Count(_)) => unknown.never_null().of_elements(Kind::Sequence, any()).into(),
                    Some(Repeat::ForEach(_)) => unknown.never_null().of_elements(Kind::Mapping, any()).into(),
                    None if self.run.is_tracing() => any(),
                    None => unknown.into(),
                };
                self.traced_from(value, "instances", all)
            }
        };
        value.at(block.header())
    }

    pub(super) fn expand(&self, block: &Block) -> Expansion {
        let mut expansion = match Repeat::of(block) {
            Some(repeat) => self.repeated(repeat),
            // The line that was lost may have been the `count`.
            None if block.body.damaged => Expansion::Unknown(self.unseen(Reason::Failed, "", block.header())),
            None => self.enabled(block),
        };
        let count = expansion.count().unwrap_or_default();
        let total = self.run.instances.get().saturating_add(count);
        let span = Repeat::of(block).map_or(block.header(), |repeat| repeat.attribute().value.span);
        if count > limits::INSTANCES_OF_BLOCK {
            expansion = Expansion::Unknown(
                self.stop_at(span, &format!("{} instances of one block", limits::INSTANCES_OF_BLOCK)),
            );
        } else if total > limits::INSTANCES && count > 1 {
            expansion = Expansion::Unknown(self.stop_at(span, &format!("{} instances in all", limits::INSTANCES)));
        } else if count > 1 && self.run.is_exhausted() {
            expansion = Expansion::Unknown(self.out_of_steps(span));
        } else {
            self.run.instances.set(total);
        }
        self.tell(Event::Expanded { block, expansion: &expansion });
        expansion
    }

    fn enabled(&self, block: &Block) -> Expansion {
        let Some(enabled) = block.body.blocks_of("lifecycle").find_map(|it| it.body.value("enabled")) else {
            return Expansion::Single;
        };
        let condition = self.condition(enabled);
        match condition.as_bool() {
            Some(true) => Expansion::Single,
            Some(false) => Expansion::Disabled,
            None => Expansion::Unknown(condition),
        }
    }

    pub(super) fn repeated(&self, repeat: Repeat) -> Expansion {
        let value = self.value(&repeat.attribute().value);
        let expansion = match repeat {
            Repeat::Count(_) => self.count(&value),
            Repeat::ForEach(_) => for_each(&value),
        };
        // Terraform lets an empty set of any type pass, and a default may be just that.
        let counts = || matches!(repeat, Repeat::ForEach(_)) && self.hangs_on_required_variable(&value);
        if expansion.is_ok() && is_unseen_set_of_non_strings(&value) && counts() {
            self.perhaps(|frame| {
                frame.fail(Fault::Repeat { repeat, value: &value, problem: RepeatProblem::ElementType })
            });
        }
        expansion.unwrap_or_else(|problem| {
            let failed = self.fail(Fault::Repeat { repeat, value: &value, problem });
            Expansion::Unknown(if problem == RepeatProblem::Pending {
                value
            } else {
                self.traced_from(&value, "refused", failed)
            })
        })
    }

    /// Whether this is the open pass, and the value is unseen for want of a variable that has no default.
    pub fn hangs_on_required_variable(&self, value: &Value) -> bool {
        let cause = value.as_unknown().map(|it| &it.cause).filter(|it| it.reason == Reason::Variable);
        let variable = cause.and_then(|it| self.module().variables.get(it.subject.strip_prefix("var.")?));
        self.run.is_open() && variable.is_some_and(|it| it.declared().default.is_none())
    }

    fn count(&self, value: &Value) -> Result<Expansion, RepeatProblem> {
        if value.is_null() {
            return Err(RepeatProblem::Null);
        }
        let number = self.required(value, &Type::Number).ok_or(RepeatProblem::WrongType)?;
        if value.marks().contains(Marks::EPHEMERAL) {
            return Err(RepeatProblem::Secret);
        }
        match number.as_number() {
            Some(count) if !count.is_whole() || *count < 0usize.into() => Err(RepeatProblem::NotNatural),
            Some(count) => Ok(Expansion::Count(count.to_usize().unwrap_or(usize::MAX))),
            None if number.is_pending() => Err(RepeatProblem::Pending),
            None => Ok(Expansion::Unknown(number)),
        }
    }

    /// `each` or `count` for a body that is evaluated once for all its instances.
    pub(super) fn stand_in(&self, block: &Block, expansion: &Expansion) -> Option<Repetition> {
        let (Expansion::Each(source) | Expansion::Unknown(source)) = expansion else {
            return Repeat::of(block).map(|_| stand_in_for_count(None, block.header()));
        };
        if let Repeat::Count(_) = Repeat::of(block)? {
            let index = stand_in_for_count(Some(source), block.header());
            return Some(Repetition { key: self.traced_from(source, "index", index.key), ..index });
        }
        let unknown = Unknown::from_operands(Type::String, Some(source).filter(|it| it.has_unseen())).never_null();
        let element = access::any_entry(source).1;
        let value = if self.run.is_validation() || source.is_pending() {
            unknown.related(Type::Dynamic).into()
        } else if source.kind() == Kind::Set {
            unknown.clone().into()
        } else {
            element
        };
        let (key, value) = (self.traced_from(source, "key", unknown.into()), self.traced_from(source, "value", value));
        Some(Repetition { instance: None, key, value: Some(value) })
    }
}

fn stand_in_for_count(count: Option<&Value>, span: Span) -> Repetition {
    let unseen = count.and_then(Value::as_unknown).filter(|unknown| !unknown.is_pending());
    let cause = unseen.map_or_else(|| Cause::new(Reason::Varies, "count.index", span), |it| it.cause.clone());
    Repetition { instance: None, key: Unknown::new(Type::Number, cause).never_null().into(), value: None }
}

fn is_unseen_set_of_non_strings(value: &Value) -> bool {
    value.is_unseen() && value.kind() == Kind::Set && {
        let element = shape::element(value);
        let is_exact_primitive = matches!(element.kind(), Kind::Number | Kind::Bool) && !element.is_loose();
        !element.is_null() && (element.kind().is_collection() || is_exact_primitive)
    }
}

fn for_each(value: &Value) -> Result<Expansion, RepeatProblem> {
    // A loose list may be a set to Terraform, and a loose number a string.
    let is_loose = value.marks().contains(Marks::LOOSE);
    let unsure = || {
        Ok(Expansion::Unknown(Unknown::from_operands(Type::Dynamic, Some(value).filter(|it| it.has_unseen())).into()))
    };
    match (value.kind(), value.data()) {
        (_, Data::Null(_)) => Err(RepeatProblem::Null),
        (Kind::Sequence, Data::Tuple(items) | Data::List(items)) if is_loose && items.is_empty() => {
            Ok(Expansion::Each(Value::object(Vec::new())))
        }
        (Kind::Sequence, _) if is_loose => unsure(),
        (Kind::Sequence | Kind::Bool | Kind::Number | Kind::String, _) => Err(RepeatProblem::WrongType),
        _ if value.marks().intersects(Marks::SENSITIVE | Marks::EPHEMERAL) => Err(RepeatProblem::Secret),
        (_, Data::Unknown(unknown)) if unknown.is_pending() => Err(RepeatProblem::Pending),
        (_, Data::Unknown(_)) => Ok(Expansion::Unknown(value.clone())),
        (_, Data::Set(_)) if value.has_pending() => Err(RepeatProblem::Pending),
        (_, Data::Set(items)) if items.iter().any(|item| item.kind().is_collection()) => {
            Err(RepeatProblem::ElementType)
        }
        (_, Data::Set(_)) if value.has_unseen() => Ok(Expansion::Unknown(value.clone())),
        (_, Data::Set(items)) if items.iter().any(Value::is_null) => Err(RepeatProblem::NullElement),
        (_, Data::Set(items)) if items.iter().any(|item| item.as_str().is_none()) => {
            if is_loose {
                unsure()
            } else {
                Err(RepeatProblem::ElementType)
            }
        }
        // The keys would be shown in addresses.
        _ if value.marks().contains(Marks::MASKED) => unsure(),
        _ => Ok(Expansion::Each(value.clone())),
    }
}
