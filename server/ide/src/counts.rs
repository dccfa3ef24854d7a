//! How many instances or blocks each repeated block of a file makes, in each environment.

use tfeach_check::probe::Visited;

use crate::prelude::*;

/// No more addresses than this are ever shown.
const MOST_ADDRESSES: usize = 16;
const WORK_OF_EXPANDING: usize = 4;

/// A resource, data source or module call, or a `dynamic` block in one.
#[derive(Clone, Copy)]
pub(super) struct Repeated<'a> {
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

pub(super) struct Counter {
    /// A count for each site.
    pub visited: Visited<Vec<Count>>,
    /// For one instance of the module with no inputs. It is taken only if no scenario knows some site.
    open: Option<Vec<Count>>,
}

impl Repeated<'_> {
    pub fn block(&self) -> &Block {
        self.dynamic.unwrap_or(self.top)
    }

    fn item(&self, module: &Module) -> Option<Item> {
        module.item_at(self.top.header()).filter(|item| item.has_instances())
    }
}

/// Whether a top-level block is of a kind that has instances.
pub(crate) fn has_instances(block: &Block) -> bool {
    matches!(block.kind.name.as_str(), "resource" | "data" | "ephemeral" | "module")
}

impl Counter {
    /// `also` hears each event of the scenarios.
    pub fn take(probe: &Probe, sites: &[Repeated], also: &dyn Fn(&Event, &Frame)) -> Counter {
        let visited = probe.each_scenario(|pass| count(probe, pass, sites, also));
        let is_unknown = |site: usize| visited.scenarios.iter().all(|(_, counts)| counts[site].is_blank());
        let pass = (0..sites.len()).any(is_unknown).then(|| probe.open_passes().next()).flatten();
        Counter { open: pass.map(|pass| count(probe, pass, sites, &|_, _| {})), visited }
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
    fn in_plan(plan: &Plan, site: &Repeated, wants_addresses: bool) -> Count {
        let mut count = Count::default();
        for (address, block) in plan.blocks.iter().filter(|(_, it)| it.header() == site.top.header()) {
            count.doubt = count.doubt.or_else(|| block.unexpanded());
            let Some(made) = block.expansion.count().filter(|_| site.dynamic.is_none()) else { continue };
            count.total += made;
            count.holders += 1;
            let room = MOST_ADDRESSES - count.addresses.len();
            if wants_addresses && room > 0 {
                let keys = block.expansion.keys().into_iter().take(room);
                count.addresses.extend(keys.map(|key| address.clone().with_key(key).to_string()));
            }
        }
        let Some(dynamic) = site.dynamic.map(Block::span) else { return count };
        for (span, made) in &plan.dynamics {
            match made {
                Ok(made) if *span == dynamic => (count.total, count.holders) = (count.total + made, count.holders + 1),
                Err(cause) if span.contains(dynamic) => count.doubt = count.doubt.or(Some(cause.clone())),
                _ => {}
            }
        }
        count
    }
    pub fn known(&self) -> Option<usize> {
        self.doubt.is_none().then_some(self.total)
    }

    fn is_blank(&self) -> bool {
        self.doubt.is_some() && self.holders == 0
    }
}

fn count(probe: &Probe, pass: Pass, sites: &[Repeated], also: &dyn Fn(&Event, &Frame)) -> Vec<Count> {
    let recorder = Recorder::new(Detail::Keys);
    let observe = |event: &Event, frame: &Frame| {
        recorder.observe(event, frame);
        also(event, frame);
    };
    let visit = |frame: &Frame| {
        for site in sites {
            let Some(item) = site.item(frame.module()) else { continue };
            if site.dynamic.is_some() {
                frame.value_of(item);
                continue;
            }
            let expansion = frame.peek_expansion(item);
            if probe.is_stopped() {
                return;
            }
            recorder.add_block(frame, item, expansion);
            probe.spend(WORK_OF_EXPANDING);
        }
    };
    let is_whole = probe.run(pass, &observe, &visit);
    let plan = recorder.take();
    let mut calls = plan.blocks.values().filter(|it| probe.leads_here(&it.module, it.item));
    let mut doubt = calls.find_map(|call| call.unexpanded());
    if !is_whole {
        doubt.get_or_insert(Cause::new(Reason::Limit, "a fixed amount of work for each request", Span::NONE));
    }
    let mut counts: Vec<Count> = sites.iter().map(|site| Count::in_plan(&plan, site, sites.len() == 1)).collect();
    for count in counts.iter_mut().filter(|count| count.doubt.is_none()) {
        count.doubt.clone_from(&doubt);
    }
    counts
}
