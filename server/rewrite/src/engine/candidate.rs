//! A change that a fix or a refactoring proposes, and how it becomes one that is offered.

use std::fmt;

use tfeach_eval::paths::{id_of, name_of, names_worktree, path_of};

use super::budget::Budget;
use super::verify::{self, Verdict};
use super::{guard, remaining_parts};
use crate::engine::first_fixes;
use crate::fixes::Fixer;
use crate::prelude::*;
use crate::rekey::first_instance::moves_to_first;

/// How many other fixes one action may take in.
pub(super) const FOLLOW_UPS: usize = 8;

type Step = Box<dyn Fn(&Draft) -> Option<Vec<Edit>>>;
type Condition = Box<dyn Fn(&Draft) -> bool>;

/// Candidates with the same title are alternatives: the first that works is kept.
#[derive(Default)]
pub struct Candidate {
    /// What is done to the code. The title adds the effect.
    pub(crate) action: Message,
    pub(crate) effect: Effect,
    /// Absent for a refactoring.
    pub(crate) fixer: Option<&'static Fixer>,
    writes_json: bool,
    keeps_plans: bool,
    pub(crate) is_ambiguous: bool,
    edits: Vec<Edit>,
    steps: Vec<Step>,
    pub(crate) follow_ups: Vec<&'static Rule>,
    conditions: Vec<Condition>,
}

/// Why a candidate is not offered.
#[derive(Clone, Debug)]
pub enum Refusal {
    Cancelled,
    /// The edits overlap or change nothing, or a step gave up.
    Malformed,
    /// The file is in JSON syntax, in an installed module or outside the workspace.
    OffLimits(FileId),
    /// The finding stays, or the new code fails. The spans are those of the edited text.
    StillFails(Box<Finding>),
    /// Other code that worked no longer does. The spans are those of the edited text.
    Breaks(Box<Finding>),
    /// An instance of this block would change, in an environment or a call that works as it is.
    Changes(Str),
    /// The new code refers to this, which is not declared.
    Undeclared(String),
    /// One of the candidate's own conditions does not hold.
    Unmet,
}

impl Candidate {
    /// It needs review, unless it is made [`Candidate::safe`].
    pub fn new(action: impl Into<Message>, edits: impl IntoIterator<Item = Edit>) -> Candidate {
        Candidate { action: action.into(), edits: edits.into_iter().collect(), ..Candidate::default() }
    }

    /// Declares what it does to the instances that exist.
    pub fn with_effect(self, effect: Effect) -> Candidate {
        Candidate { effect, ..self }
    }

    pub fn title(&self) -> String {
        self.effect.title(&self.action.to_string())
    }

    /// There is one possible reading, and no existing address or value changes.
    pub fn safe(self) -> Candidate {
        self.safe_if(true)
    }

    pub fn safe_if(mut self, safe: bool) -> Candidate {
        if safe || self.effect == Effect::None {
            self.effect = if safe { Effect::None } else { Effect::Values };
        }
        self
    }

    /// Its edits are those of a refactoring, for which the guard has seen that all plans stay as they are.
    pub(crate) fn of_refactoring(fix: Fix) -> Candidate {
        Candidate { keeps_plans: true, ..Candidate::new(fix.title, fix.edits) }
    }

    /// Its edits to `.tf.json` and `.tfvars.json` files are JSON.
    pub fn writing_json(self) -> Candidate {
        Candidate { writes_json: true, ..self }
    }

    /// It is one of several readings, and the code that uses the value tells which is meant. So if it uncovers a fault
    /// anywhere, it gives way to a fix that does not.
    pub fn ambiguous(self) -> Candidate {
        Candidate { is_ambiguous: true, ..self }
    }

    /// Adds a step, whose edits are to the result of those before it: [`Draft::after`].
    pub fn then(mut self, step: impl Fn(&Draft) -> Option<Vec<Edit>> + 'static) -> Candidate {
        self.steps.push(Box::new(step));
        self
    }

    /// Where a finding of this rule is what stops the candidate, that finding's preferred fix becomes a further step.
    pub fn then_fixing(mut self, rule: &'static Rule) -> Candidate {
        self.follow_ups.push(rule);
        self
    }

    /// Adds a condition on the result, such as a number of instances or an equal value. It is asked last.
    pub fn provided(mut self, condition: impl Fn(&Draft) -> bool + 'static) -> Candidate {
        self.conditions.push(Box::new(condition));
        self
    }

    /// Applies it in memory and checks the result. A refactoring has no finding to be rid of.
    pub fn verify(self, analysis: &Analysis, finding: Option<&Finding>, cancel: &Cancel) -> Result<Fix, Refusal> {
        self.attempt(analysis, finding, &Budget::default(), cancel).map(|(fix, _)| fix)
    }

    pub(crate) fn attempt(
        mut self,
        analysis: &Analysis,
        finding: Option<&Finding>,
        budget: &Budget,
        cancel: &Cancel,
    ) -> Result<(Fix, Verdict), Refusal> {
        let mut draft = Draft::new(analysis, cancel);
        let first = std::mem::take(&mut self.edits);
        self.apply(&mut draft, first)?;
        for step in &self.steps {
            let edits = step(&draft).ok_or(Refusal::Malformed)?;
            self.apply(&mut draft, edits)?;
        }
        let mut extent = match (self.settle(&mut draft, finding, budget), finding) {
            (Err(Refusal::StillFails(next)), Some(target)) => self.go_further(&mut draft, target, next, budget)?,
            (verdict, _) => verdict?,
        };
        if extent == Verdict::Changing(Effect::Addresses)
            && let Some(moves) = moves_to_first(&draft)
        {
            self.apply(&mut draft, moves)?;
            self.effect = Effect::Moves;
            extent = self.settle(&mut draft, finding, budget)?;
        }
        if let Verdict::Changing(effect) = &extent {
            self.effect = effect.clone();
        }
        let is_met = self.is_met(&draft);
        if let Some(finding) = finding
            && !self.keeps_plans
        {
            self.effect = guard::observed_effect(&draft, finding, self.effect);
        }
        match draft.edits() {
            _ if cancel.is_cancelled() => Err(Refusal::Cancelled),
            _ if !is_met => Err(Refusal::Unmet),
            edits if edits.is_empty() => Err(Refusal::Malformed),
            edits => Ok((self.into_fix(edits), extent)),
        }
    }

    fn into_fix(self, edits: Vec<Edit>) -> Fix {
        Fix {
            title: self.title(),
            effect: self.effect,
            fixer: self.fixer.map(Fixer::name),
            edits,
            unwritten: Vec::new(),
        }
    }

    fn apply(&self, draft: &mut Draft, edits: Vec<Edit>) -> Result<(), Refusal> {
        match edits.iter().map(|edit| edit.span.file).find(|file| !self.may_edit(draft.before, *file)) {
            Some(file) => Err(Refusal::OffLimits(file)),
            None => draft.apply(edits).ok_or(Refusal::Malformed),
        }
    }

    fn may_edit(&self, analysis: &Analysis, file: FileId) -> bool {
        let path = path_of(file);
        let is_code = matches!(FileKind::of(&path), Some(FileKind::Config | FileKind::Values));
        let is_json_syntax = is_code && path.extension().is_some_and(|extension| extension == "json");
        let workspace = analysis.workspace();
        let is_foreign = |folder: &std::path::Path| {
            folder.ends_with(".terragrunt-stack")
                || workspace.bytes(id_of(&folder.join(".git"))).is_ok_and(|it| names_worktree(&it))
        };
        let is_lossy = workspace.source(file).is_ok_and(|it| it.is_lossy);
        path.starts_with(workspace.root())
            && !path.ancestors().skip(1).take_while(|it| *it != workspace.root()).any(is_foreign)
            && !workspace.is_download(&path)
            && !is_lossy
            && (self.writes_json || !is_json_syntax)
    }

    /// Verifies the draft, taking in the fixes that it asked for until it passes.
    fn settle(&mut self, draft: &mut Draft, finding: Option<&Finding>, budget: &Budget) -> Result<Verdict, Refusal> {
        let preserved = finding.map_or(Preserved::Nothing, |finding| Preserved::by(&self.effect, finding));
        for below in budget.below().iter().cycle().take(FOLLOW_UPS) {
            let verdict = verify::check(draft, finding, self.is_ambiguous, preserved);
            let (Err(Refusal::StillFails(next) | Refusal::Breaks(next)) | Ok(Verdict::Part(next))) = &verdict else {
                return verdict;
            };
            let is_wanted = self.follow_ups.iter().any(|rule| rule.name == next.rule.name);
            let follow_up = is_wanted.then(|| first_fixes(draft.after(), next, 1, below, draft.cancel).pop());
            let Some(fix) = follow_up.flatten() else { return verdict };
            self.take_in(draft, fix)?;
        }
        verify::check(draft, finding, self.is_ambiguous, preserved)
    }

    /// Mends the other parts of the target's code for as long as only they make it fail.
    fn go_further(
        &mut self,
        draft: &mut Draft,
        target: &Finding,
        mut next: Box<Finding>,
        budget: &Budget,
    ) -> Result<Verdict, Refusal> {
        for alike in 0..remaining_parts::most_parts(draft, target) {
            if !remaining_parts::may_go_further(draft, target, &next) {
                break;
            }
            let (fix, action) = match remaining_parts::likewise(draft, self, &next) {
                Some(fix) => (fix, remaining_parts::action(&self.action, alike + 1, None)),
                None => match budget.below().and_then(|below| remaining_parts::otherwise(draft, &next, &below)) {
                    Some(fix) => (fix.clone(), remaining_parts::action(&self.action, alike, Some(&fix.title))),
                    None => break,
                },
            };
            self.take_in(draft, fix)?;
            match self.settle(draft, Some(target), budget) {
                Err(Refusal::StillFails(later)) => next = later,
                verdict => return verdict.inspect(|_| self.action = action),
            }
        }
        Err(Refusal::StillFails(next))
    }

    fn take_in(&mut self, draft: &mut Draft, fix: Fix) -> Result<(), Refusal> {
        if !fix.keeps_instances() {
            self.effect = fix.effect.clone();
        } else if self.is_safe() && !fix.is_safe() {
            self.effect = Effect::Values;
        }
        draft.apply(fix.edits).ok_or(Refusal::Malformed)
    }

    /// Its edits, unverified, if there is no more to it than those.
    pub(crate) fn into_plain_fix(mut self, analysis: &Analysis) -> Option<Fix> {
        let is_plain = self.steps.is_empty() && self.conditions.is_empty() && self.edited_spans(analysis).is_some();
        let edits = std::mem::take(&mut self.edits);
        is_plain.then(|| self.into_fix(edits))
    }
}

/// What a batch of candidates needs to know of each.
impl Candidate {
    pub(crate) fn is_safe(&self) -> bool {
        self.effect == Effect::None
    }

    pub(crate) fn is_met(&self, draft: &Draft) -> bool {
        self.conditions.iter().all(|holds| holds(draft))
    }

    /// What its first step edits, if it may.
    pub(crate) fn edited_spans(&self, analysis: &Analysis) -> Option<Vec<Span>> {
        self.edits.iter().map(|edit| self.may_edit(analysis, edit.span.file).then_some(edit.span)).collect()
    }

    /// Takes the first steps of all as one, then the second steps, and so on.
    pub(crate) fn apply_together(all: &[&Candidate], draft: &mut Draft) -> Option<()> {
        draft.apply(all.iter().flat_map(|it| it.edits.clone()).collect())?;
        for position in 0..all.iter().map(|it| it.steps.len()).max()? {
            let edits_of = |it: &&Candidate| {
                let edits = it.steps.get(position).map_or(Some(Vec::new()), |step| step(draft))?;
                edits.iter().all(|edit| it.may_edit(draft.before, edit.span.file)).then_some(edits)
            };
            let edits = all.iter().map(edits_of).collect::<Option<Vec<_>>>()?;
            draft.apply(edits.concat())?;
        }
        Some(())
    }
}

/// Completes "This is not offered: …".
impl fmt::Display for Refusal {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Refusal::Cancelled => write!(out, "it was cancelled"),
            Refusal::Malformed => write!(out, "it cannot be written for this code"),
            Refusal::OffLimits(file) => {
                let name = name_of(&path_of(*file)).to_string();
                write!(out, "it would edit `{name}`, which is JSON, not UTF-8, installed or outside the workspace")
            }
            Refusal::StillFails(finding) => write!(out, "the result would fail: {}", finding.title()),
            Refusal::Breaks(finding) => write!(out, "it would break other code: {}", finding.title()),
            Refusal::Changes(block) => write!(out, "it would change `{block}` where that works as it is"),
            Refusal::Undeclared(name) => write!(out, "the result would refer to `{name}`, which is not declared"),
            Refusal::Unmet => write!(out, "the result would not have the instances or values that it should"),
        }
    }
}
