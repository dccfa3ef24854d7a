//! The instances that a scenario plans.

use std::cell::RefCell;
use std::sync::Arc;

use tfeach_eval::providers::Mode;
use tfeach_eval::{Cancel, Event, Expansion, Frame, InstanceKey, Item, Pass, Run, Scenario};
use tfeach_syntax::{Span, Str};
use tfeach_values::{Cause, Reason, Value};

use crate::analysis::Analysis;
use crate::describe;

pub struct Instances {
    /// In order of module address, then of block. A module call comes before all that is in it.
    pub blocks: Vec<ExpandedBlock>,
}

/// A resource, data source or module call in one instance of its module.
pub struct ExpandedBlock {
    /// Such as `module.a[0]`. Empty in the root.
    pub module: String,
    /// Such as `aws_vpc.b` or `module.c`.
    pub address: Str,
    pub kind: BlockKind,
    pub span: Span,
    /// One for each instance; the only instance of a block that is not repeated has no key. Or why the block cannot
    /// be expanded, and what would settle it.
    pub keys: Result<Vec<Option<InstanceKey>>, String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BlockKind {
    Managed,
    Data,
    Module,
}

impl ExpandedBlock {
    /// With its module and without a key.
    pub fn full_address(&self) -> String {
        if self.module.is_empty() { self.address.to_string() } else { format!("{}.{}", self.module, self.address) }
    }

    pub fn instance_addresses(&self) -> Vec<String> {
        let block = self.full_address();
        let address =
            |key: &Option<InstanceKey>| key.as_ref().map_or_else(|| block.clone(), |key| format!("{block}{key}"));
        self.keys.iter().flatten().map(address).collect()
    }

    pub(crate) fn of(expansion: &Expansion, frame: &Frame) -> Option<ExpandedBlock> {
        let (module, item) = (frame.module(), frame.item()?);
        let kind = match item {
            Item::Resource(position) => match module.resources[position].mode {
                Mode::Managed => BlockKind::Managed,
                Mode::Data => BlockKind::Data,
                Mode::Ephemeral => return None,
            },
            _ => BlockKind::Module,
        };
        let keys = match expansion {
            Expansion::Unknown(value) => Err(why_unexpanded(value)),
            known => Ok(known.keys()),
        };
        Some(ExpandedBlock {
            module: frame.module_address(),
            address: module.address(item),
            kind,
            span: module.header(item),
            keys,
        })
    }
}

impl Analysis {
    pub fn instances(&self, scenario: &Scenario) -> Instances {
        self.expand(
            scenario,
            &|_| true,
            &|run| run.evaluate_some(&|_| true, &|_, it| matches!(it, Item::Resource(_))),
            &Cancel::default(),
        )
    }

    /// The blocks that `walk` expands and `keep` accepts.
    pub(crate) fn expand(
        &self,
        scenario: &Scenario,
        keep: &dyn Fn(&Frame) -> bool,
        walk: &dyn Fn(&Run),
        cancel: &Cancel,
    ) -> Instances {
        let blocks = RefCell::new(Vec::new());
        let observer = |event: &Event, frame: &Frame| {
            let Event::Expanded { expansion, .. } = event else { return };
            let Some(mut block) = ExpandedBlock::of(expansion, frame).filter(|_| keep(frame)) else { return };
            if let (Some(Item::Call(position)), 1..) = (frame.item(), expansion.count().unwrap_or_default())
                && frame.callee(&frame.module().calls[position]).is_none()
            {
                block.keys =
                    Err(why(&Cause { reason: Reason::Module, subject: block.address.clone(), span: block.span }));
            }
            blocks.borrow_mut().push(block);
        };
        walk(&Run::new(self.workspace(), Pass::Scenario(Arc::new(scenario.clone())), &observer, cancel));
        let mut blocks = blocks.take();
        blocks.sort_by_cached_key(|block| (natural_order(&block.module), block.kind, block.address.clone()));
        Instances { blocks }
    }
}

/// Sorts `module.a[2]` before `module.a[10]`.
fn natural_order(address: &str) -> Vec<(Option<usize>, String)> {
    address.split(['[', ']']).map(|part| (part.parse().ok(), part.to_string())).collect()
}

fn why_unexpanded(value: &Value) -> String {
    let unknown = value.first_pending().or(value.first_unknown());
    unknown.map_or_else(|| "its keys are not known".into(), |unknown| why(&unknown.cause))
}

fn why(cause: &Cause) -> String {
    let remedy = match cause.reason {
        Reason::Variable => {
            format!("; give it with `--var {}=…` or `--var-file`", cause.subject.trim_start_matches("var."))
        }
        Reason::Module => "; `terraform init` installs it".into(),
        Reason::Invocation if cause.subject == "terraform.workspace" => {
            "; set `TF_WORKSPACE`, or name an environment in `tfeach.toml`".into()
        }
        Reason::Failed => "; `tfeach check` shows why".into(),
        reason if reason.is_pending() => ", so Terraform cannot plan this block until then".into(),
        _ => String::new(),
    };
    describe::cause(cause) + &remedy
}
