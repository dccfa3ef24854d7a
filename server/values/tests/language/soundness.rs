//! Making an operand unseen never adds an error, and whatever is still claimed of the result is true.

use std::cell::{Cell, RefCell};

use tfeach_syntax::Span;
use tfeach_values::convert::convert;
use tfeach_values::operators::identical;
use tfeach_values::{Cause, Kind, Marks, Reason, Type, Value};

use crate::support::{describe, evaluate_with};

const CASES: usize = 4_000;

/// Each capital stands for an expression: any, bool, items, mapping, number or string.
const KINDS: &str = "ABIMNS";
/// The forms for each kind but the first, with `K` for the kind itself. Those before the `;` end the recursion.
const FORMS: [&str; 5] = [
    r#"true|false|"true"|pending(bool);(A == A)|(I != I)|(A == null)|(N < N)|(B && B)|(B OR B)|contains(I, A)|alltrue([B, B])|anytrue([B, B])"#,
    r#"[]|["b", "a", "b"]|[1, 2]|toset(["a", "b"])|tolist(["a"])|[{a = 1}]|pending(list(string));[A]|[S, S]|[N, N]|[M, M]|[I, I]|[A, A]|tolist(I)|toset(I)|concat(I, I)|flatten([I, A])|distinct(I)|compact(I)|reverse(I)|sort(I)|slice(I, 0, N)|chunklist(I, N)|keys(M)|values(M)|range(N)|coalescelist(I, I)|setproduct(I, I)|setunion(I, I)|setsubtract(I, I)|matchkeys(I, I, I)|convert(I, list(object({a = any})))"#,
    r#"{}|{a = 1}|{a = "x", b = "y"}|tomap({b = 2})|pending(map(string));{a = A}|{a = A, b = A}|{a = M, c = M}|tomap(M)|merge(M, M)|merge(M, null, A)|zipmap(I, I)|assign(M, object({a = optional(any, 7), b = optional(string)}))"#,
    r#"0|1|2|1.5|pending(number);(N + N)|length(I)|length(M)|max(N, N)|sum(I)|index(I, A)|tonumber(A)"#,
    r#"""|"a"|"b"|"1"|null|pending(string);tostring(A)"#,
];
const GENERIC_FORMS: &str = "(B ? K : K)|(B ? K : A)|coalesce(K, K)|element([K, K], N)|lookup(M, S, K)|one([K])|one(I)";

struct Generator(u64);

impl Generator {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % bound
    }

    fn expression(&mut self, kind: usize, depth: usize) -> String {
        let kind = if kind == 0 { 1 + self.below(FORMS.len()) } else { kind };
        let (leaves, branches) = FORMS[kind - 1].split_once(';').unwrap();
        let forms = if depth == 0 { leaves } else { [leaves, GENERIC_FORMS, branches, branches][self.below(4)] };
        let form = forms.split('|').nth(self.below(forms.split('|').count())).unwrap().replace("OR", "||");
        let fill = |letter: char| match KINDS.find(letter).or((letter == 'K').then_some(kind)) {
            Some(kind) => self.expression(kind, depth - 1),
            None => letter.to_string(),
        };
        form.chars().map(fill).collect()
    }
}

fn fits(ty: &Type, claimed: &Type) -> bool {
    match (ty, claimed) {
        (_, Type::Dynamic) => true,
        (Type::Tuple(a), Type::Tuple(b)) => a.len() == b.len() && a.iter().zip(b.iter()).all(|(a, b)| fits(a, b)),
        (Type::Object(a), Type::Object(b)) => {
            let fitting = |it: &tfeach_values::AttributeType| b.get(&it.name).is_some_and(|b| fits(&it.ty, &b.ty));
            a.attributes().len() == b.attributes().len() && a.attributes().iter().all(fitting)
        }
        _ => ty.keyword() == claimed.keyword() && ty.element().zip(claimed.element()).is_none_or(|(a, b)| fits(a, b)),
    }
}

/// Whether all that `claim` says is true of `real`. Of a pending value, only the value after apply is claimed.
fn holds(claim: &Value, real: &Value) -> bool {
    if claim.is_pending() || !real.is_known() {
        return !real.is_known() || claim.is_loose() && real.has_pending();
    }
    let is_typed_alike = claim.is_loose() || !real.is_wholly_known() || real.is_null() || fits(&real.ty(), &claim.ty());
    let Some(unknown) = claim.as_unknown() else {
        let as_real = || convert(&claim.unmarked(Marks::LOOSE), &real.ty());
        let mut pairs = claim.parts().zip(real.parts());
        return match claim.kind() {
            _ if claim.is_null() || real.is_null() => claim.is_null() && real.is_null(),
            _ if !claim.has_unseen() && !claim.has_loose() && real.is_wholly_known() => identical(claim, real),
            Kind::Bool | Kind::Number | Kind::String => as_real().is_ok_and(|it| identical(&it, real)),
            _ if claim.kind() == Kind::Set || real.kind() == Kind::Set => is_typed_alike,
            _ => {
                claim.known_length() == real.known_length()
                    && pairs.all(|(part, real)| holds(&part.clone().part_of(claim), real))
            }
        };
    };
    let (least, most) = real.bounds();
    is_typed_alike
        && !(unknown.not_null && real.is_null())
        && (claim.is_loose() || real.is_null() || [Kind::Any, real.kind()].contains(&claim.kind()))
        && unknown.min.as_ref().zip(least).is_none_or(|(min, least)| *min <= least)
        && unknown.max.as_ref().zip(most).is_none_or(|(max, most)| *max >= most)
}

#[test]
fn what_is_claimed_with_an_unseen_operand_is_true() {
    let mut generator = Generator(1);
    let (mut faults, mut checked) = (Vec::new(), 0);
    for _ in 0..CASES {
        let source = generator.expression(0, 3);
        let spans = RefCell::new(Vec::new());
        let real = evaluate_with(&source, &|value, span| {
            spans.borrow_mut().push((span, value.has_unseen() || value.is_untyped() && value.is_pending()));
            value
        });
        // A pending value of no type switches off checks that fail at apply, and a failed branch may be taken.
        let Some(real) = real.ok().filter(|_| spans.borrow().iter().all(|(_, excuses)| !excuses)) else { continue };
        for ((hidden, _), keeps_type) in spans.take().into_iter().flat_map(|span| [(span, true), (span, false)]) {
            let [hid_pending, met_loose, met_failure] = [false; 3].map(Cell::new);
            let hide = |value: Value, span: Span| {
                hid_pending.set(hid_pending.get() || span == hidden && value.has_pending());
                met_failure
                    .set(met_failure.get() || value.as_unknown().is_some_and(|it| it.cause.reason == Reason::Failed));
                met_loose.set(met_loose.get() || value.has_loose());
                let ty = if keeps_type { value.ty() } else { Type::Dynamic };
                if span == hidden { Value::unknown(ty, Cause::new(Reason::Variable, "x", span)) } else { value }
            };
            let claim = evaluate_with(&source, &hide);
            // A fault that a pending value puts off until apply may be found early. `keys` and `length` take a
            // loose value as it is, though it might be a map, or a set with fewer elements.
            let is_early = (claim.is_err() || met_failure.get()) && (hid_pending.get() || !real.is_known());
            if is_early || met_loose.get() && (source.contains("keys(") || source.contains("length(")) {
                continue;
            }
            checked += 1;
            if !claim.as_ref().is_ok_and(|claim| holds(claim, &real)) {
                let (part, real, claim) = (&source[hidden.range()], describe(&Ok(real.clone())), describe(&claim));
                faults.push(format!("{source}\n  hiding {part} (typed: {keeps_type}): {claim}\n  really {real}"));
                break;
            }
        }
    }
    faults.sort_by_key(String::len);
    assert!(checked > CASES && faults.is_empty(), "{}\n{} faults in {checked}", faults.join("\n"), faults.len());
}
