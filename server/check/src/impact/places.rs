//! The line whose edit brings a change about.

use tfeach_plan::impact::Change;
use tfeach_plan::{Block, Plan};

use super::{Environment, Sides};
use crate::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub span: Span,
    /// The span is in the text of the base.
    pub is_in_base: bool,
}

impl Place {
    pub(super) fn current(span: Span) -> Place {
        Place { span, is_in_base: false }
    }

    pub(super) fn in_base(span: Span) -> Place {
        Place { span, is_in_base: true }
    }
}

/// The places in a block whose edit may have changed one of its instances.
type Suspects<'a> = &'a dyn Fn(&Block, &Address, Side) -> Vec<Span>;
type Side = fn(Span) -> Place;

impl Sides<'_> {
    /// `leads` are places to try first. `new` is where the object would be moved to, if anywhere.
    pub(super) fn place_of(&self, environment: &Environment, change: &Change, new: &Address, leads: &[Place]) -> Place {
        let sides = [
            (blocks_to(&environment.impact.plan, new), Place::current as Side),
            (blocks_to(&environment.prior.plan, change.old_address()), Place::in_base),
        ];
        let mut suspects = leads.to_vec();
        for difference in &change.differences {
            let written = |value: &Option<Value>| value.as_ref().filter(|it| it.is_known()).map(Value::origin);
            suspects.extend(written(&difference.after).map(Place::current));
            suspects.extend(written(&difference.before).map(Place::in_base));
        }
        // From the likeliest to the least: a name, an element, the argument or what it reads, anywhere in the block.
        let tiers: [Suspects; 4] = [
            &|block, _, _| vec![block.header()],
            &|block, instance, _| {
                instance.key().and_then(|key| block.element(key)).map(Value::origin).into_iter().collect()
            },
            &|block, _, side| {
                let body = &block.module.block(block.item).body;
                let names = change.differences.iter().map(|it| it.name()).chain(["for_each", "count"]);
                let values = names.filter_map(|name| body.value(name));
                values.filter_map(|value| self.edited_part(&block.module, value, side)).collect()
            },
            &|block, _, _| vec![block.module.span(block.item)],
        ];
        let by_tier = tiers.iter().flat_map(|spans| {
            sides.iter().flat_map(move |(blocks, place)| {
                blocks.iter().flat_map(move |(block, instance)| spans(block, instance, *place)).map(place)
            })
        });
        let all_blocks = || sides.iter().flat_map(|(blocks, _)| blocks).map(|(block, _)| block);
        let in_any_file = || {
            let is_read = |file: &FileId| environment.impact.dependencies.contains(&Dependency::File(*file));
            let nearest =
                environment.scenario.sources().into_iter().chain(all_blocks().flat_map(|it| it.module.files()));
            nearest.chain(self.edits.files.iter().copied().filter(is_read)).find_map(|file| self.edits.first_in(file))
        };
        let own_header = || sides.iter().find_map(|(blocks, place)| Some(place(blocks.first()?.0.header())));
        let root = || self.after.workspace().module(environment.scenario.root).files().next().unwrap_or(FileId::NONE);
        let edited = suspects.into_iter().chain(by_tier).find_map(|it| self.edits.line_in(it));
        edited.or_else(in_any_file).or_else(own_header).unwrap_or_else(|| Place::current(Span::new(root(), 0, 0)))
    }

    /// The first edited part of an expression, or of the locals behind it. Each instance of its block asks.
    fn edited_part(&self, module: &Module, value: &Expr, side: Side) -> Option<Span> {
        self.edited_parts.get_or(&(module.directory, side(value.span)), || {
            let mut parts = module.parts_behind(value).into_iter().map(|it| it.span);
            parts.find(|part| self.edits.line_in(side(*part)).is_some())
        })
    }
}

/// The block of an instance and the calls on the way to it, innermost first, each with its own instance.
pub(super) fn blocks_to<'a>(plan: &'a Plan, address: &Address) -> Vec<(&'a Block, Address)> {
    let instances = (1..=address.steps.len()).rev().map(|length| address.prefix(length));
    instances.filter_map(|instance| Some((plan.blocks.get(&instance.block())?, instance))).collect()
}
