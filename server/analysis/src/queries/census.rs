//! How many instances or blocks each repeated block of a file makes, in each environment.

use std::cell::RefCell;
use std::sync::Arc;

use tfeach_eval::module::Target;
use tfeach_eval::providers::Mode;
use tfeach_eval::{Event, Expansion, Fault, Frame, InstanceKey, Item, LoopSite, Module, Pass, Scenario};
use tfeach_syntax::{Block, Span};
use tfeach_values::{Cause, Marks, Reason, Value};

use super::tour::{Tour, Visited};

/// No more addresses than this are ever shown.
const MOST_ADDRESSES: usize = 16;
const WORK_OF_EXPANDING: usize = 4;

/// A resource, data source or module call, or a `dynamic` block in one.
#[derive(Clone, Copy)]
pub(super) struct Site<'a> {
    pub top: &'a Block,
    pub dynamic: Option<&'a Block>,
}

#[derive(Clone, Default)]
pub(super) struct Count {
    pub total: usize,
    /// How often the block was expanded: once for each instance of what holds it.
    pub holders: usize,
    /// Why there may be more than `total`.
    pub doubt: Option<Arc<Cause>>,
    /// The first few.
    pub addresses: Vec<String>,
}

/// Those of one site. The count with no scenario is for one instance of the module.
pub(super) type Counts<'a> = Vec<(Option<&'a Scenario>, &'a Count)>;

pub(super) struct Census {
    /// A count for each site.
    pub visited: Visited<Vec<Count>>,
    /// For one instance of the module with no inputs. It is taken only if no scenario knows some site.
    open: Option<Vec<Count>>,
}

impl Site<'_> {
    pub fn block(&self) -> &Block {
        self.dynamic.unwrap_or(self.top)
    }

    fn item(&self, module: &Module) -> Option<Item> {
        let (kind, first) = (self.top.kind.name.as_str(), self.top.label(0)?);
        if kind == "module" {
            return module.calls.get_index_of(first).map(Item::Call);
        }
        let mode = match kind {
            "data" => Mode::Data,
            "ephemeral" => Mode::Ephemeral,
            _ => Mode::Managed,
        };
        module.resolve(&Target::Resource { mode, kind: &self.top.labels[0].name, name: self.top.labels.get(1)? })
    }
}

/// Whether a top-level block is of a kind that has instances.
pub(super) fn has_instances(block: &Block) -> bool {
    matches!(block.kind.name.as_str(), "resource" | "data" | "ephemeral" | "module")
}

impl Census {
    /// `also` hears each event of the scenarios.
    pub fn take(tour: &Tour, sites: &[Site], also: &dyn Fn(&Event, &Frame)) -> Census {
        let visited = tour.each_scenario(|pass| count(tour, pass, sites, also));
        let is_unknown = |site: usize| visited.scenarios.iter().all(|(_, counts)| counts[site].is_blank());
        let pass = (0..sites.len()).any(is_unknown).then(|| tour.open_passes().next()).flatten();
        Census { open: pass.map(|pass| count(tour, pass, sites, &|_, _| {})), visited }
    }

    /// Where no scenario knows anything of a site, the module may by itself.
    pub fn of(&self, site: usize) -> Counts<'_> {
        let counts: Vec<_> = self.visited.scenarios.iter().map(|(it, counts)| (Some(&**it), &counts[site])).collect();
        let open = self.open.as_ref().map(|open| &open[site]).filter(|it| counts.is_empty() || it.doubt.is_none());
        match open.filter(|_| counts.iter().all(|(_, count)| count.is_blank())) {
            Some(open) => vec![(None, open)],
            None => counts,
        }
    }
}

impl Count {
    pub fn known(&self) -> Option<usize> {
        self.doubt.is_none().then_some(self.total)
    }

    fn is_blank(&self) -> bool {
        self.doubt.is_some() && self.holders == 0
    }

    fn add(&mut self, made: usize) {
        self.total += made;
        self.holders += 1;
    }
}

fn count(tour: &Tour, pass: Pass, sites: &[Site], also: &dyn Fn(&Event, &Frame)) -> Vec<Count> {
    let counts = RefCell::new(vec![Count::default(); sites.len()]);
    let doubt = |is_affected: &dyn Fn(&Site) -> bool, cause: Arc<Cause>| {
        for (count, _) in counts.borrow_mut().iter_mut().zip(sites).filter(|(_, site)| is_affected(site)) {
            count.doubt.get_or_insert_with(|| cause.clone());
        }
    };
    let doubt_inside = |block: &Block, value: &Value| {
        doubt(&|site| site.dynamic.is_some_and(|it| block.span().contains(it.span())), cause_of(value, block));
    };
    let observe = |event: &Event, frame: &Frame| {
        match *event {
            Event::Expanded { block, expansion: Expansion::Unknown(value) } if tour.leads_here(frame) => {
                doubt(&|_| true, cause_of(value, block));
            }
            Event::Expanded { block, expansion: Expansion::Unknown(value) } => doubt_inside(block, value),
            Event::Fault(Fault::NotIterable { site: LoopSite::Dynamic { block, .. }, .. }) => {
                doubt_inside(block, &Value::bool(false));
            }
            Event::Iterated { site: LoopSite::Dynamic { block, .. }, collection } => {
                let site = sites.iter().position(|site| site.block().kind.span == block.kind.span);
                match collection.known_length().filter(|_| !collection.marks().intersects(Marks::SECRET)) {
                    Some(made) => site.into_iter().for_each(|site| counts.borrow_mut()[site].add(made)),
                    None => doubt_inside(block, collection),
                }
            }
            _ => {}
        }
        also(event, frame);
    };
    let visit = |frame: &Frame| {
        for (position, site) in sites.iter().enumerate() {
            let Some(item) = site.item(frame.module()) else { continue };
            if site.dynamic.is_some() {
                frame.value_of(item);
                continue;
            }
            let (expansion, mut counts) = (frame.peek_expansion(item), counts.borrow_mut());
            match &expansion {
                _ if tour.is_stopped() => return,
                Expansion::Unknown(value) => drop(counts[position].doubt.get_or_insert(cause_of(value, site.top))),
                known => note_instances(&mut counts[position], known, frame, item, sites.len() == 1),
            }
            tour.spend(WORK_OF_EXPANDING);
        }
    };
    if !tour.run(pass, &observe, &visit) {
        doubt(&|_| true, Cause::new(Reason::Limit, "a fixed amount of work for each request", Span::NONE));
    }
    counts.take()
}

fn note_instances(count: &mut Count, expansion: &Expansion, frame: &Frame, item: Item, wants_addresses: bool) {
    count.add(expansion.count().unwrap_or_default());
    let room = MOST_ADDRESSES - count.addresses.len();
    if wants_addresses && room > 0 {
        let module = Some(frame.module_address()).filter(|it| !it.is_empty()).map(|it| it + ".").unwrap_or_default();
        let address = |key: Option<InstanceKey>| {
            format!("{module}{}{}", frame.module().address(item), key.map(|it| it.to_string()).unwrap_or_default())
        };
        count.addresses.extend(expansion.keys().into_iter().take(room).map(address));
    }
}

/// Why a value does not tell how often a block is repeated.
fn cause_of(value: &Value, block: &Block) -> Arc<Cause> {
    match value.first_pending().or(value.first_unknown()) {
        Some(unknown) => unknown.cause.clone(),
        None if value.marks().intersects(Marks::SECRET) => Cause::new(Reason::Limit, "sensitive values", Span::NONE),
        None => Cause::new(Reason::Failed, "", block.header()),
    }
}
