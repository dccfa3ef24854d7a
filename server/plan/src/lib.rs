//! What a scenario plans, as a value, and the changes from one plan to another.

mod diff;
mod equality;
pub mod impact;
mod moves;
mod recorder;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use litemap::LiteMap;
use tfeach_eval::{
    Address, BlockKind, Cancel, Expansion, Guesses, InstanceKey, Item, Module, Pass, Run, Scenario, Workspace,
};
use tfeach_syntax::{FileId, Span, Str};
use tfeach_values::{Cause, Value};

pub use self::diff::{Action, Change, Difference, diff};
pub use self::equality::{has_same_contents, holds_failure, is_same};
pub use self::moves::Moves;
pub use self::recorder::{Detail, Recorder};

#[derive(Default)]
pub struct Plan {
    /// Each resource, data source, module call and output, in each instance of its module.
    pub blocks: BTreeMap<Address, Block>,
    /// Each time that a `dynamic` block was expanded: the block, and how many it made or why that is not known.
    pub dynamics: Vec<(Span, Result<usize, Arc<Cause>>)>,
    /// The conditions that are not known in some instance.
    pub undecided: BTreeSet<Span>,
    /// From the `moved` blocks.
    pub moves: Moves,
    /// What `removed` blocks take out of the state without destroying it.
    pub forgotten: Vec<Address>,
    pub imported: BTreeSet<Address>,
    /// What fails or is given a failure, each with the directory of its module.
    pub failures: BTreeMap<Address, FileId>,
}

pub struct Block {
    pub module: Arc<Module>,
    pub item: Item,
    pub expansion: Expansion,
    /// It is a call of a module whose source is not at hand, so that what is in it is not known.
    pub lacks_source: bool,
    /// It is a call of a local module, and the plan shows all that this does with its arguments.
    is_transparent: bool,
    /// What its instances are given. Where they are not known, a stand-in with no key takes their place.
    pub bodies: LiteMap<Option<InstanceKey>, Body>,
    /// The list whose length is its `count`. Only for [`Detail::Objects`].
    pub counted: Option<Value>,
}

/// A plan may have 100,000 of these, with a few entries each, so its maps are sorted lists.
#[derive(Clone, Default)]
pub struct Body {
    /// One that is null is not set.
    pub arguments: LiteMap<Str, Value>,
    /// The nested blocks by their kind. Only blocks of one kind have an order.
    pub blocks: LiteMap<Str, Vec<Body>>,
    /// While recording, the kind of the nested block that is being filled.
    entered: Option<Str>,
}

static EMPTY: Body = Body { arguments: LiteMap::new_vec(), blocks: LiteMap::new_vec(), entered: None };

impl Plan {
    pub fn of(workspace: &Workspace, scenario: &Arc<Scenario>, detail: Detail, cancel: &Cancel) -> Plan {
        let recorder = Recorder::new(detail);
        let run = Run::new(workspace, Pass::Scenario(scenario.clone()), &recorder, cancel);
        match detail {
            Detail::Arguments | Detail::Objects => run.evaluate_all(),
            Detail::Keys => run.evaluate_some(&|_| true, &|_, item| matches!(item, Item::Resource(_))),
        }
        recorder.take()
    }

    /// A plan with a made-up value for whatever is not known, so that unknowns compare equal only if they are computed
    /// alike. It has what `walk` evaluates.
    pub fn invented(
        workspace: &Workspace,
        scenario: &Arc<Scenario>,
        guesses: Guesses,
        walk: &dyn Fn(&Run),
        cancel: &Cancel,
    ) -> Plan {
        let recorder = Recorder::new(Detail::Arguments);
        walk(&Run::new(workspace, Pass::Scenario(scenario.clone()), &recorder, cancel).inventing(guesses));
        recorder.take()
    }

    /// What an instance is given. It is empty if the plan has none such.
    pub fn body(&self, instance: &Address) -> &Body {
        self.blocks.get(&instance.block()).map_or(&EMPTY, |block| block.body(instance))
    }

    /// The outermost block for which the plan cannot tell whether it has this instance.
    pub fn unknown_around(&self, address: &Address) -> Option<(&Address, &Block)> {
        (1..=address.steps.len()).find_map(|length| {
            let (own, block) = self.blocks.get_key_value(&address.prefix(length).block())?;
            (!block.is_expanded() || block.lacks_source && length < address.steps.len()).then_some((own, block))
        })
    }

    /// Whether it has this instance, of a resource or of a module.
    pub fn has(&self, instance: &Address) -> bool {
        self.blocks.get(&instance.block()).is_some_and(|block| match (&block.expansion, instance.key()) {
            (Expansion::Single, None) => true,
            (Expansion::Count(count), Some(InstanceKey::Index(index))) => index < count,
            (Expansion::Each(_), Some(key)) => block.element(key).is_some(),
            _ => false,
        })
    }

    /// Whether a `removed` block takes the instance out of the state. Its address has no keys, and takes in all.
    pub fn forgets(&self, instance: &Address) -> bool {
        self.forgotten.iter().any(|removed| {
            let mut steps = instance.steps.iter().zip(&removed.steps);
            instance.steps.len() >= removed.steps.len() && steps.all(|(own, other)| own.name == other.name)
        })
    }

    /// The addresses of the instances of one kind, in order.
    pub fn instances(&self, kind: BlockKind) -> Vec<Address> {
        let blocks = self.blocks.iter().filter(|(address, _)| address.kind() == kind);
        blocks.flat_map(|(address, block)| block.instances(address)).collect()
    }
}

impl Block {
    pub fn header(&self) -> Span {
        self.module.header(self.item)
    }

    pub fn is_expanded(&self) -> bool {
        !matches!(self.expansion, Expansion::Unknown(_))
    }

    fn body(&self, instance: &Address) -> &Body {
        self.bodies.get(&instance.key().cloned()).unwrap_or(&EMPTY)
    }

    /// What an instance was made for: its `each.value`, or its item of the list that is counted.
    pub fn element(&self, key: &InstanceKey) -> Option<&Value> {
        match key {
            InstanceKey::Index(index) => self.counted.as_ref()?.parts().nth(*index),
            InstanceKey::Key(key) => self.expansion.element(key),
        }
    }

    /// None if it is not expanded.
    pub fn instances(&self, own: &Address) -> Vec<Address> {
        self.expansion.keys().into_iter().map(|key| own.clone().with_key(key)).collect()
    }

    /// Why its instances are not known.
    pub fn unexpanded(&self) -> Option<Arc<Cause>> {
        let Expansion::Unknown(value) = &self.expansion else { return None };
        Some(recorder::cause_of(value, self.header()))
    }

    /// The same, or why what is in them is not.
    pub fn unseen(&self) -> Option<Arc<Cause>> {
        let has_instances = self.expansion.count().is_some_and(|count| count > 0);
        if self.lacks_source && has_instances {
            return Some(Cause::new(tfeach_values::Reason::Module, self.module.address(self.item), self.header()));
        }
        self.unexpanded()
    }

    /// Whether its values only pass between local modules, so that Terraform does not keep them.
    pub fn is_internal(&self, own: &Address) -> bool {
        match self.item {
            Item::Call(_) => self.is_transparent,
            Item::Output(_) => own.steps.len() > 1,
            _ => false,
        }
    }
}
