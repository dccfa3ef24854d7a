//! Making an input unseen never adds an error, and whatever is still claimed of the result is true.

use std::ops::Range;

use tfeach_syntax::{ExprKind, FileId, parse_expression};
use tfeach_values::convert::convert;
use tfeach_values::operators::identical;
use tfeach_values::{Kind, Marks, Type, Value, show};

use crate::console::Console;
use crate::generator::{Generator, grammar, setting};
use crate::printed::describe;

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
    if claim.is_pending() {
        return !real.is_known() || claim.is_loose() && real.has_pending();
    }
    if !real.is_known() {
        return true;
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

/// The parts of an expression that can be evaluated by themselves.
fn closed_parts(source: &str) -> Vec<Range<usize>> {
    let mut parts = Vec::new();
    parse_expression(FileId(0), source).tree.walk(&mut |expr| {
        let mut is_closed = true;
        expr.free_names(&mut |name, _| is_closed &= name.len() > 1);
        let mut steps = expr.steps();
        if is_closed && expr.as_name().is_none() && steps.all(|step| !matches!(step.kind, ExprKind::SplatItem)) {
            parts.push(expr.span.range());
        }
    });
    parts
}

/// One expression, with a variable in place of one of its parts.
struct Trial {
    hidden: String,
    part: String,
    declaration: String,
    real: Value,
}

fn trials(generator: &mut Generator, console: &Console, trials: &mut Vec<Trial>) {
    let source = generator.draw("SOUND", 1);
    let (Ok(real), parts) = (console.evaluate(&source), closed_parts(&source)) else { return };
    for is_typed in [true, false, true, false] {
        let range = parts[generator.below(parts.len())].clone();
        let (name, part) = (format!("v{}", trials.len()), &source[range.clone()]);
        let hidden = format!("{}(var.{name}){}", &source[..range.start], &source[range.end..]);
        let wrapped = format!("({part}\n)");
        // A bare key is not an expression, and `templatestring` takes nothing but a reference.
        let parses = |text: &str| parse_expression(FileId(0), text).errors.is_empty();
        if !parses(&hidden) || !parses(&wrapped) || part.starts_with("local.") {
            continue;
        }
        // A root variable is given nothing pending, and says in its declaration whether it is sensitive.
        let is_plain = |value: &Value| value.is_wholly_known() && value.all_marks().is_empty();
        let Some(value) = console.evaluate(&wrapped).ok().filter(is_plain) else { continue };
        let ty = if is_typed { show::constraint(&value.ty(), None) } else { "any".into() };
        let declaration = format!("variable \"{name}\" {{\n  type = {ty}\n}}\n");
        trials.push(Trial { hidden, part: part.into(), declaration, real: real.clone() });
    }
}

/// How each trial that is not sound goes wrong.
fn faults_of(trials: &[Trial]) -> Vec<String> {
    let declarations: String = trials.iter().map(|trial| trial.declaration.as_str()).collect();
    let (planned, open) = (Console::new(&declarations), Console::new(&declarations).open());
    let fault = |Trial { hidden, part, declaration, real }: &Trial| {
        let mut claims = vec![planned.evaluate(hidden)];
        // The open pass takes no resource for new, and has no time of plan.
        if !hidden.contains("terraform_data") && !hidden.contains("plantimestamp") {
            // Validation rejects some mismatches of type whatever the values, but `try` must not count on that.
            claims.push(open.evaluate(hidden).or_else(|_| open.evaluate(&format!("try({hidden}, \"failed\")"))));
        }
        // A pending value of no type puts off checks until apply, and a fault that they would find may be found early.
        let is_put_off = real.is_pending() && real.is_untyped();
        let claim = claims.iter().find(|claim| !claim.as_ref().map_or(is_put_off, |claim| holds(claim, real)))?;
        let (claim, real) = (describe(claim), describe(&Ok(real.clone())));
        Some(format!("{declaration}{hidden}\n  hiding {part}: {claim}\n  really {real}"))
    };
    trials.iter().filter_map(fault).collect()
}

fn check(grammars: &[&str]) {
    let text = grammar(grammars) + "SOUND: @EXPRESSION | @EXPRESSION | can(@EXPRESSION) | try(@EXPRESSION, @A)\n";
    let mut generator = Generator::new(&text, setting("TFEACH_SEED", 1));
    let (plain, count, mut all) = (Console::new(""), setting("TFEACH_CASES", 2_000) as usize, Vec::new());
    (0..count).for_each(|_| trials(&mut generator, &plain, &mut all));
    let mut faults: Vec<String> = all.chunks(50).flat_map(faults_of).collect();
    faults.sort_by_key(String::len);
    println!("{}\n{} faults in {} trials", faults.join("\n"), faults.len(), all.len());
    assert!(all.len() > count && faults.is_empty());
}

#[test]
fn what_is_claimed_with_an_unseen_input_is_true() {
    check(&["known"]);
}

#[test]
fn what_is_claimed_beside_pending_operands_is_true() {
    check(&["known", "pending"]);
}
