//! `for` expressions and splats, and the rounds of any loop.

use rustc_hash::FxHashMap;
use tfeach_syntax::{Expr, For, Span, Splat, Str};
use tfeach_values::{Cause, Data, Field, Kind, Marks, Reason, Type, Unknown, Value, access, shape};

use super::frame::Heed;
use super::{Binder, Event, Fault, Frame, LoopSite, Reach};

/// How a loop went.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Rounds {
    /// One for each element.
    All,
    /// The collection is not known. There was at most one round, with a stand-in.
    StandIn,
    OutOfSteps,
}

impl Frame<'_> {
    /// The collection of a loop, or the value to go on with if it cannot be iterated.
    pub(super) fn collection(&self, site: LoopSite) -> Result<Value, Value> {
        let collection = self.without_word(self.value(site.collection()));
        if collection.is_null() || collection.kind().is_primitive() {
            return Err(self.fail(Fault::NotIterable { site, value: &collection }));
        }
        self.tell(Event::Iterated { site, collection: &collection });
        Ok(collection)
    }

    /// Calls `round` for each element. If they are not known, calls it with a stand-in where that is of any use.
    pub(super) fn rounds(
        &self,
        binder: Binder,
        collection: &Value,
        span: Span,
        wants_stand_in: bool,
        round: &mut dyn FnMut(&Frame),
    ) -> Rounds {
        let collection = opened(collection);
        let stand_in = |frame: &Frame, round: &mut dyn FnMut(&Frame)| {
            let (key, value) = if self.run.is_validation() && collection.is_known() {
                let any = self.unseen(Reason::Varies, "", span);
                (any.clone(), any)
            } else {
                access::any_entry(&collection)
            };
            let (key, value) =
                (self.traced_from(&collection, "key", key), self.traced_from(&collection, "value", value));
            frame.perhaps(|frame| frame.bind(binder, key, value, true, round));
        };
        let Some(entries) = access::entries(&collection) else {
            if collection.has_unseen() {
                self.doubt();
            }
            let is_compared = self.run.invention.is_some() || self.run.is_tracing();
            if wants_stand_in || self.run.is_open() || is_compared || self.has_focus_in(span) {
                stand_in(self, round);
            }
            return Rounds::StandIn;
        };
        if entries.len() == 0 && self.has_focus_in(span) {
            stand_in(&self.heeding(Heed::Discard), &mut |frame| round(frame));
        }
        for (key, value) in entries {
            if self.run.is_spent() {
                return Rounds::OutOfSteps;
            }
            self.run.charge(1);
            self.bind(binder, key, value, false, &mut *round);
        }
        Rounds::All
    }

    pub(super) fn is_stand_in_round(&self) -> bool {
        self.bindings.is_some_and(|binding| binding.stand_in)
    }

    pub(super) fn for_expression(&self, expr: &Expr, it: &For) -> Value {
        if it.damaged || !it.extra_clauses.is_empty() {
            if self.has_focus_in(expr.span) {
                self.heeding(Heed::Discard).aside(|frame| frame.whole_for(expr, it));
            }
            return self.unseen(Reason::Failed, "", expr.span);
        }
        self.whole_for(expr, it)
    }

    fn whole_for(&self, expr: &Expr, it: &For) -> Value {
        let collection = match self.collection(LoopSite::Expression(it)) {
            Ok(collection) => collection,
            Err(failed) => return failed,
        };
        if collection.is_pending() && collection.is_untyped() && !self.run.is_open() && !self.has_focus_in(expr.span) {
            return Value::from(Unknown::from_operands(Type::Dynamic, [&collection])).at(expr.span);
        }
        let mut results = Results::default();
        if let Some(condition) = &it.condition
            && (collection.is_pending() && !collection.is_untyped() || collection.known_length() == Some(0))
        {
            match self.condition_without_elements(it, condition) {
                Ok(marks) if collection.is_pending() => results.marks = marks,
                Ok(_) => {}
                Err(failed) => return failed,
            }
        }
        if it.condition.is_none() && !it.grouped {
            results.reserve(it, collection.known_length().unwrap_or_default());
        }
        let rounds = self.rounds(Binder::For(&it.clause), &collection, expr.span, false, &mut |frame| {
            if results.weight <= Value::MAX_WEIGHT {
                frame.for_round(it, &mut results);
            }
        });
        if results.weight > Value::MAX_WEIGHT {
            return self.stop_at(expr.span, Value::LIMITS);
        }
        let marks = collection.marks() & Marks::SECRET | results.marks;
        let kind = if it.builds_object { Kind::Mapping } else { Kind::Sequence };
        let blocker = match rounds {
            Rounds::OutOfSteps => return self.out_of_steps(expr.span),
            Rounds::StandIn => Some(&collection),
            Rounds::All => results.pending.as_ref().or(results.unseen.as_ref()),
        };
        let value = match blocker.map(|blocker| Unknown::from_operands(Type::Dynamic, [blocker])) {
            Some(unknown) if unknown.is_pending() => unknown.into(),
            Some(unknown) => {
                let element = results.any_element(&unknown, it.grouped);
                unknown.never_null().of_elements(kind, element).into()
            }
            None if !it.builds_object => Value::tuple(results.items),
            None if it.grouped => {
                Value::object(results.groups.into_iter().map(|(key, group)| (key, Value::tuple(group))).collect())
            }
            None => Value::object(results.fields),
        };
        self.built(expr, with_marks_on_whole(value, marks))
    }

    /// Terraform tries the condition once on unknown variables, so it can fail with no element. Returns its marks.
    fn condition_without_elements(&self, it: &For, expr: &Expr) -> Result<Marks, Value> {
        let check = |frame: &Frame| {
            let any = Value::unknown(Type::Dynamic, Cause::new(Reason::Discarded, "", expr.span));
            frame.bind(Binder::For(&it.clause), any.clone(), any, true, |frame| frame.filter(expr))
        };
        // Observers hear of this round only if it fails.
        let (condition, tally) = self.heeding(Heed::Peek).aside(check);
        if tally.failures > 0 {
            check(self);
            return Err(self.failed(Type::Dynamic, expr.span));
        }
        if tally.doubts > 0 {
            self.doubt();
        }
        Ok(condition.marks() & Marks::SECRET)
    }

    /// Unlike other conditions, a filter has its type checked even while it is pending.
    fn filter(&self, expr: &Expr) -> Value {
        let value = self.value(expr);
        self.required(&value, &Type::Bool).unwrap_or_else(|| self.fail(Fault::Condition { expr, value: &value }))
    }

    fn for_round(&self, it: &For, results: &mut Results) {
        let mut certain = !self.is_stand_in_round();
        if let Some(condition) = &it.condition {
            let condition = self.steered(condition, self.filter(condition), |_| self.peek(&it.value).map(|_| true));
            results.marks |= condition.marks() & Marks::SECRET;
            match condition.as_bool() {
                Some(true) => {}
                Some(false) if self.run.optimistic => {
                    results.block(self.unseen(Reason::Varies, "", it.clause.span));
                    certain = false;
                }
                Some(false) if certain => return,
                Some(false) => return self.heeding(Heed::Discard).for_entry(it, false, &mut Results::default()),
                None if condition.is_pending() && certain => return results.block(condition),
                None => {
                    results.block(condition);
                    certain = false;
                }
            }
        }
        if certain {
            self.for_entry(it, true, results);
        } else if self.run.is_open() || self.run.focus.is_in_file() || self.run.is_tracing() {
            self.perhaps(|frame| frame.for_entry(it, false, results));
        } else {
            results.incomplete = true;
        }
    }

    fn for_entry(&self, it: &For, certain: bool, results: &mut Results) {
        let Some(key_expr) = &it.key else {
            let value = results.weighed(self.value(&it.value));
            return if certain { results.items.push(value) } else { results.possible.push(value) };
        };
        let given = self.value(key_expr);
        let key = self.required_once_known(&given, &Type::String).unwrap_or_else(|| {
            // After an element that it does not have, Terraform leaves a bad key for apply to find.
            let is_put_off = self.run.strict && (results.pending.is_some() || results.unseen.is_some());
            let frame = if is_put_off { self.reached(Reach::Possible) } else { *self };
            frame.fail(Fault::Key { expr: key_expr, value: &given })
        });
        results.marks |= key.marks() & Marks::SECRET;
        let Some(name) = key.as_str().filter(|_| certain) else {
            // Terraform goes no further with an element whose key it does not have.
            results.possible.push(self.perhaps(|frame| frame.value(&it.value)));
            if certain {
                results.block(key);
            }
            return;
        };
        let value = results.weighed(self.value(&it.value));
        if it.grouped {
            return results.groups.entry(name.clone()).or_default().push(value);
        }
        let Some(element) = self.bindings.map(|binding| &binding.value) else { return };
        match results.elements.get(name) {
            Some(first) => {
                results.block(self.fail(Fault::DuplicateKey { expr: key_expr, key: &key, first, second: element }))
            }
            None => {
                results.elements.insert(name.clone(), element.clone());
                results.fields.push((name.clone(), value));
            }
        }
    }

    pub(super) fn splat(&self, expr: &Expr, splat: &Splat) -> Value {
        let source = self.value(&splat.source);
        if let Err(unseen) = self.afford(source.as_items().map_or(0, <[_]>::len), expr.span) {
            return unseen;
        }
        let each = |frame: &Frame, item: Value, stand_in| {
            frame.bind(Binder::Splat, Value::null(Type::Dynamic), item, stand_in, |frame| frame.value(&splat.each))
        };
        let is_sequence = source.kind().is_list();
        let open = opened(&source);
        let value = match source.data() {
            Data::Null(_) if is_sequence => return self.fail(Fault::NullSplat { expr, value: &source }),
            Data::Null(_) => Value::tuple(Vec::new()),
            _ if !is_sequence && source.kind() != Kind::Any && source.is_not_null() => {
                Value::tuple(vec![each(self, source.clone(), false)])
            }
            Data::Tuple(items) => {
                Value::tuple(items.iter().map(|it| each(self, it.clone().part_of(&open), false)).collect())
            }
            Data::List(items) | Data::Set(items) if access::entries(&source).is_some() => {
                let failures = self.failures();
                let results: Vec<Value> = items.iter().map(|it| each(self, it.clone().part_of(&open), false)).collect();
                let ty = results.first().map_or_else(|| each(self, self.typed_element(&source), true).ty(), Value::ty);
                if self.failures() != failures {
                    self.failed(Type::list(Type::Dynamic), expr.span)
                } else if results.iter().all(|result| result.ty() == ty) {
                    Value::list(Type::list(ty), results)
                } else {
                    Value::tuple(results).marked(Marks::LOOSE)
                }
            }
            Data::Unknown(unknown) if let (Type::Tuple(types), true) = (&unknown.ty, unknown.is_pending()) => {
                let step = |ty: &Type| each(self, Value::from(unknown.related(ty.clone())).part_of(&open), true).ty();
                unknown.related(Type::tuple(types.iter().map(step).collect())).never_null().into()
            }
            _ => self.unknown_splat(&source, is_sequence, &each),
        };
        self.built(expr, with_marks_on_whole(value, source.marks()))
    }

    /// What Terraform tries a splat's steps on when it has no element.
    fn typed_element(&self, source: &Value) -> Value {
        let element = source.ty().element().cloned().unwrap_or(Type::Dynamic);
        Value::unknown(element, Cause::new(Reason::Discarded, "", source.origin())).part_of(source)
    }

    fn unknown_splat(&self, source: &Value, is_sequence: bool, each: &dyn Fn(&Frame, Value, bool) -> Value) -> Value {
        self.doubt_if_unseen(source);
        let unknown = Unknown::from_operands(Type::Dynamic, [source]);
        let item = match source.kind() {
            Kind::Any => Value::from(unknown.clone()).part_of(source),
            _ if is_sequence => shape::element(source),
            _ => source.clone(),
        };
        let ty = source.ty();
        // Steps are checked against a declared element type even if there are no elements.
        // A single value may be null, which has no steps taken, though validation does not allow for that.
        let may_be_skipped = !is_sequence && source.is_unseen() && !self.run.is_validation();
        let element = if ty.is_dynamic() || matches!(ty, Type::Tuple(_)) || may_be_skipped {
            self.perhaps(|frame| each(frame, item, true))
        } else {
            each(self, item, true)
        };
        let unknown = match (source.as_unknown(), &ty) {
            (Some(list), Type::List(_) | Type::Set(_)) => Unknown {
                ty: Type::list(element.ty()),
                min: list.min.clone(),
                max: list.max.clone(),
                ..unknown.never_null()
            },
            (_, Type::Tuple(types)) if !element.has_dynamic_type() => {
                Unknown { ty: Type::tuple(vec![element.ty(); types.len()]), ..unknown.never_null() }
            }
            _ if unknown.is_pending() => unknown,
            _ => unknown.never_null(),
        };
        if unknown.is_pending() {
            return unknown.into();
        }
        let element = without_pending(element, &unknown);
        unknown.of_elements(Kind::Sequence, element).into()
    }
}

/// Terraform takes the marks off a collection while it loops over it.
fn opened(collection: &Value) -> Value {
    let is_secret = collection.marks().intersects(Marks::SECRET);
    if is_secret { collection.clone().without_own(Marks::SECRET).marked(Marks::MASKED) } else { collection.clone() }
}

/// Puts back on a loop's result the marks that [`opened`] took off.
pub(super) fn with_marks_on_whole(result: Value, marks: Marks) -> Value {
    if marks.intersects(Marks::SECRET - Marks::MASKED) {
        result.unmarked(Marks::MASKED).marked(marks - Marks::MASKED)
    } else {
        result.marked(marks)
    }
}

/// An element of an unseen collection may not exist, so nothing read from it is certainly pending.
fn without_pending(element: Value, collection: &Unknown) -> Value {
    if element.has_pending() { shape::blurred(&element, &collection.cause) } else { element }
}

#[derive(Default)]
struct Results {
    items: Vec<Value>,
    fields: Vec<Field>,
    groups: FxHashMap<Str, Vec<Value>>,
    /// The element that gave each key.
    elements: FxHashMap<Str, Value>,
    /// Values from rounds that may not happen.
    possible: Vec<Value>,
    /// Some such round was not evaluated.
    incomplete: bool,
    marks: Marks,
    /// Of the values so far. A loop stops at the limit, since it would otherwise hold much more before it is refused.
    weight: usize,
    /// The first condition or key of each sort that was not known.
    pending: Option<Value>,
    unseen: Option<Value>,
}

impl Results {
    fn reserve(&mut self, it: &For, rounds: usize) {
        if it.builds_object {
            self.fields.reserve_exact(rounds);
            self.elements.reserve(rounds);
        } else {
            self.items.reserve_exact(rounds);
        }
    }

    fn weighed(&mut self, value: Value) -> Value {
        self.weight += value.weight();
        value
    }

    fn block(&mut self, unknown: Value) {
        if unknown.is_pending() { &mut self.pending } else { &mut self.unseen }.get_or_insert(unknown);
    }

    fn any_element(&self, collection: &Unknown, grouped: bool) -> Value {
        /// A shape is not worth more work than this.
        const MAX_JOINED: usize = 64;
        let fields = self.fields.iter().map(|field| &field.1);
        let values = self.items.iter().chain(&self.possible).chain(fields).chain(self.groups.values().flatten());
        let worth_joining = !self.incomplete && values.clone().count() <= MAX_JOINED;
        let joined = worth_joining.then(|| shape::join(values, &collection.cause)).flatten();
        let element =
            joined.map_or_else(|| collection.related(Type::Dynamic).into(), |it| without_pending(it, collection));
        if grouped {
            collection.related(Type::Dynamic).never_null().of_elements(Kind::Sequence, element).into()
        } else {
            element
        }
    }
}
