//! What the configuration has at the address in a `moved` or `removed` block.

use tfeach_eval::{InstanceKey, WrittenStep};

use crate::prelude::*;

pub(crate) enum Presence {
    /// With the header of its block.
    Declared(Span),
    /// The module lacks a block of this name.
    Undeclared {
        module: Arc<Module>,
        name: Str,
    },
    /// No instance of the block could have this key, or none.
    WrongKey {
        header: Span,
        problem: Message,
    },
    /// With the values at hand, the block has no instance with this key.
    NoInstance {
        header: Span,
        key: Option<InstanceKey>,
        others: Vec<Option<InstanceKey>>,
    },
    Unknown,
}

/// With no key at its end, an address names the whole block, unless it `is_of_instance`.
pub(crate) fn presence(frame: &Frame, address: &Expr, is_of_instance: bool) -> Presence {
    follow(frame, address, is_of_instance).unwrap_or(Presence::Unknown)
}

fn follow(frame: &Frame, address: &Expr, is_of_instance: bool) -> Option<Presence> {
    let (steps, mut module) = (WrittenStep::all(address)?, frame.module().clone());
    let mut is_sure = true;
    for (depth, step) in steps.iter().enumerate() {
        // A called module may move it on by itself.
        let may_go_on = depth > 0 && module.others.iter().any(|it| it.body.attribute("from").is_some());
        let Some(item) = step.item_in(&module) else {
            return (!may_go_on && module.exists()).then(|| Presence::Undeclared { module, name: step.name.clone() });
        };
        let (block, is_last) = (module.block(item), depth + 1 == steps.len());
        let key = match step.indexed {
            Some(indexed) => Some(InstanceKey::written(indexed.index_key()?)?),
            None => None,
        };
        if block.body.damaged {
            return None;
        }
        if !is_last || is_of_instance {
            let problem = match (Repeat::of(block), &key) {
                (None, Some(_)) => Some("is not repeated, and so takes no key"),
                (Some(Repeat::Count(_)), None | Some(InstanceKey::Key(_))) => {
                    Some("has `count`, and so needs a number")
                }
                (Some(Repeat::ForEach(_)), None | Some(InstanceKey::Index(_))) => {
                    Some("has `for_each`, and so needs a key")
                }
                _ => None,
            };
            if let Some(problem) = problem {
                let problem = message!("is no instance: `{}` {problem}", step.name);
                return (!may_go_on).then_some(Presence::WrongKey { header: block.header(), problem });
            }
            // Only the frame's own blocks can be expanded from here.
            let expansion = (depth == 0).then(|| frame.peek_expansion(item)).filter(|it| it.count().is_some());
            match expansion {
                Some(all) if !all.has(key.as_ref()) => {
                    return Some(Presence::NoInstance { header: block.header(), key, others: all.keys() });
                }
                Some(_) => {}
                None => is_sure &= depth > 0 && key.is_none(),
            }
        }
        if is_last {
            return is_sure.then(|| Presence::Declared(block.header()));
        }
        let Item::Call(position) = item else { return None };
        module = frame.workspace().module(module.calls[position].directory?);
    }
    None
}
