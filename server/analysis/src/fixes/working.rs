//! What a fix does to the instances that evaluated well before it. Those may be live.

use std::cell::RefCell;

use rustc_hash::FxHashSet;
use tfeach_eval::providers::Mode;
use tfeach_eval::{Event, Frame, Item, Observer};
use tfeach_syntax::{FileId, Str};

use super::affected::Affected;
use super::site::CHANGES_ADDRESSES;
use super::uncovered::holds_failure;
use crate::Finding;
use crate::edit::Draft;
use crate::refactors::plan::{self, Compared, Recorder, Renames, Upset};

/// What a fix must leave alone.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Care {
    /// The title owns up to new addresses, or the code was too broken to tell what it planned.
    None,
    /// The code plans, and the fix is there to change its values.
    Addresses,
    /// The code fails for some inputs, and must go on giving the same for the others.
    Values,
}

impl Care {
    pub fn of(finding: &Finding, title: &str) -> Care {
        match (finding.is_of_fault, finding.is_failure) {
            _ if title.contains(CHANGES_ADDRESSES) => Care::None,
            (true, _) => Care::Values,
            (_, true) => Care::None,
            (_, false) => Care::Addresses,
        }
    }

    /// `moved` blocks come from a refactoring, which has compared the instances under their new addresses.
    pub fn in_draft(self, draft: &Draft) -> Care {
        let moves = |analysis: &crate::Analysis| {
            let sources = draft.files().into_iter().filter_map(|file| analysis.workspace().source(file).ok());
            sources.filter(|it| it.text.contains("moved")).map(|it| it.body().tree.blocks_of("moved").count()).sum()
        };
        let (before, after): (usize, usize) = (moves(draft.before), moves(draft.after()));
        if after > before { Care::None } else { self }
    }
}

/// The managed resources and root outputs of one scenario, and the calls whose insides tfeach cannot see.
pub(super) struct Instances<'a> {
    /// Other declarations are evaluated only as far as these need them, which the fix may change.
    affected: Option<&'a Affected<'a>>,
    recorder: Recorder<'static>,
    /// The addresses of the instances that fail or are given a failure, and of their blocks and module instances.
    failing: RefCell<FxHashSet<String>>,
    /// The modules of those instances.
    failing_modules: RefCell<FxHashSet<FileId>>,
}

/// A block with an instance that a fix changes or takes away.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Change {
    /// Without keys, which could be secret.
    pub block: Str,
    pub is_of_address: bool,
    /// It is in an environment that works, or in a call that works of a module that fails for another.
    pub is_bystander: bool,
}

impl Observer for Instances<'_> {
    fn observe(&self, event: &Event, frame: &Frame) {
        let is_kept_in_state = match frame.item() {
            Some(Item::Resource(position)) => frame.module().resources[position].mode == Mode::Managed,
            Some(Item::Call(position)) => frame.module().calls[position].directory.is_none(),
            Some(Item::Output(_)) => true,
            _ => false,
        };
        if matches!(event, Event::Fault(_)) || matches!(event, Event::Set { value, .. } if holds_failure(value)) {
            let block = plan::address(frame, None, &Renames::default());
            self.failing.borrow_mut().extend([frame.module_address(), block, frame.address()]);
            self.failing_modules.borrow_mut().insert(frame.module().directory);
        }
        if is_kept_in_state && self.affected.zip(frame.item()).is_none_or(|(it, item)| it.covers(frame.module(), item))
        {
            self.recorder.observe(event, frame);
        }
    }
}

impl<'a> Instances<'a> {
    pub fn new(affected: Option<&'a Affected<'a>>) -> Instances<'a> {
        Instances {
            affected,
            recorder: Recorder::new(None, Compared::WhatIsKept),
            failing: RefCell::default(),
            failing_modules: RefCell::default(),
        }
    }

    /// A change to a bystander if there is one, and else the first.
    pub fn change_to(self, after: Instances, care: Care) -> Option<Change> {
        let (failing, modules) = (self.failing.into_inner(), self.failing_modules.into_inner());
        let is_beside_failure = |it: &Upset| modules.contains(&it.directory) && !failing.contains(&it.module);
        let change = |upset: Upset| Change {
            is_bystander: care == Care::Values && (failing.is_empty() || is_beside_failure(&upset)),
            block: upset.block,
            is_of_address: upset.is_lost,
        };
        let upsets = self.recorder.upset_by(after.recorder).into_iter();
        // An instance that fails is there to be changed, and a block that fails to be given other instances.
        let counts = |it: &Upset| match it.is_lost {
            true => !failing.contains(&it.address_of_block),
            false if it.block.starts_with("output.") => care == Care::Values && !failing.contains(&it.module),
            false => care == Care::Values && !failing.contains(&it.address),
        };
        let changes = upsets.filter(counts).map(change);
        changes.min_by_key(|it| (!it.is_bystander, !it.is_of_address))
    }
}

impl Change {
    /// The end of the fix's title.
    pub fn warning(&self) -> String {
        if self.is_of_address { CHANGES_ADDRESSES.into() } else { format!("(also changes `{}`)", self.block) }
    }
}
