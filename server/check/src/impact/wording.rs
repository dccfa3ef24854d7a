//! The words for changes. They hold addresses and the names of arguments, and never a value.

use std::collections::BTreeMap;

use tfeach_eval::providers::Replacement;
use tfeach_plan::impact::{Action, Change, Doubt};

use super::{Environment, Group, Standing};
use crate::prelude::*;

pub fn word(action: Action) -> &'static str {
    words(action).0
}

fn words(action: Action) -> (&'static str, &'static str) {
    match action {
        Action::Destroy => ("destroy", "destroyed"),
        Action::Replace => ("replace", "replaced"),
        Action::Forget => ("forget", "forgotten"),
        Action::Update => ("update", "updated"),
        Action::Create => ("create", "created"),
        Action::Import => ("import", "imported"),
        Action::Move => ("move", "moved"),
    }
}

/// Such as "1 is destroyed, 2 are replaced, 1 is undecided". Each change comes with whether it is certain.
pub fn summary<'a>(changes: impl Iterator<Item = (&'a Change, bool)>) -> String {
    let mut counts: BTreeMap<(bool, Option<Action>), usize> = BTreeMap::new();
    for (change, is_certain) in changes {
        *counts.entry((!is_certain, is_certain.then_some(change.action))).or_default() += 1;
    }
    let part = |((_, action), count): ((bool, Option<Action>), usize)| {
        format!("{count} {} {}", if count == 1 { "is" } else { "are" }, action.map_or("undecided", |it| words(it).1))
    };
    counts.into_iter().map(part).collect::<Vec<_>>().join(", ")
}

impl Environment {
    pub fn headline(&self, group: &Group) -> Message {
        let existing = self.members(group).filter(|it| it.action != Action::Create).count();
        let shifts = if group.is_shift {
            format!(" shifts {}", describe::counted(existing, "instance", "instances"))
        } else {
            String::new()
        };
        message!("{}{shifts}: {}", group.title, summary(self.members(group).map(|it| (it, self.is_certain(it)))))
    }

    /// The address, where it was, and what makes it change.
    pub fn detail(&self, change: &Change) -> String {
        let mut detail = code(&change.address);
        detail.extend(change.previous.iter().map(|old| format!(", from {}", code(old))));
        if !change.differences.is_empty() && !change.attributes().is_empty() {
            let link = if change.action == Action::Replace { "forced by" } else { "in" };
            detail += &format!(", {link} {}", describe::names(&change.attributes(), 4));
        }
        detail
    }

    pub fn advice(&self, group: &Group) -> Vec<&'static str> {
        let remedy = match group.is_shift {
            true => {
                "With `for_each` in place of `count`, and moves from the old indexes, those that stay would be kept."
            }
            false => "`moved` blocks would keep the existing instances.",
        };
        let forbidden = group.is_forbidden.then_some("`prevent_destroy` forbids this, so the plan fails.");
        forbidden.into_iter().chain(group.is_avoidable.then_some(remedy)).collect()
    }

    /// What cannot be told, each with its address and the reason. The address is empty for the whole environment.
    pub fn undecided(&self, workspace: &Workspace) -> Vec<(String, String)> {
        if let Standing::Unreadable(place) = &self.standing {
            let file = tfeach_eval::paths::relative(&path_of(place.span.file), workspace.root());
            let side = if place.is_in_base { "in the base" } else { "as it is now" };
            return vec![(String::new(), format!("{} does not parse {side}, so nothing is compared", code(&file)))];
        }
        if let Standing::LacksModule { source, is_remote, .. } = self.standing {
            let reason = match (is_remote, source.is_in_base) {
                (true, false) => "its module is not installed, so nothing is compared; run `tfeach fetch`",
                (true, true) => {
                    "its module of the base is not installed, so nothing is compared; run `tfeach fetch` there"
                }
                (false, _) => "its source cannot be followed, so nothing is compared",
            };
            return vec![(String::new(), reason.into())];
        }
        let rejected = self.impact.rejected_move.iter().map(|from| {
            (
                from.to_string(),
                "a `moved` block starts here, and it is still declared, so Terraform plans nothing".into(),
            )
        });
        let doubtful = self.impact.changes.iter().filter_map(|it| Some((it.address.to_string(), self.reason(it)?)));
        rejected.chain(doubtful).collect()
    }

    /// Why a change is not certain.
    pub fn reason(&self, change: &Change) -> Option<String> {
        let (done, first) = (words(change.action).1, change.differences.first());
        let argument = first.map(|it| code(&it.path)).unwrap_or_default();
        let outcome = if change.action == Action::Update { "changed or lost" } else { done };
        Some(match &change.doubt {
            _ if self.impact.rejected_move.is_some() => format!("it is {done} unless the moves are mended"),
            _ if self.standing == Standing::Removed => {
                "its environment is gone, so it stays until someone destroys it".into()
            }
            None if self.standing == Standing::Compared => return None,
            None => format!("it is {done} for each caller of the module"),
            Some(Doubt::Instances(cause)) => {
                format!("its instances may be {outcome}, and they are not known: {}", describe::unexpanded(cause))
            }
            Some(Doubt::Module) => {
                format!("what it holds may be {outcome}, and it is not installed; run `tfeach fetch`")
            }
            Some(Doubt::Provider) => "its settings change, which may reach any object that it manages".into(),
            Some(Doubt::Replacement) if first.is_some_and(|it| it.replacement == Replacement::Sometimes) => {
                format!("{argument} changes, which replaces it for some values and updates it for others")
            }
            Some(Doubt::Replacement) => {
                format!("{argument} changes, and it is not known whether that updates or replaces it")
            }
            Some(Doubt::Value) => {
                let unknown =
                    first.into_iter().flat_map(|it| it.after.iter().chain(&it.before)).find_map(Value::first_unknown);
                let why = match (&change.follows, unknown) {
                    (Some(other), _) => format!("it is read from {}, which may change", code(other)),
                    (_, Some(unknown)) => describe::cause(&unknown.cause),
                    _ => "that is up to its provider".into(),
                };
                let may_replace =
                    first.is_some_and(|it| matches!(it.replacement, Replacement::Unknown | Replacement::Sometimes));
                format!("it is {done}{} if {argument} changes: {why}", if may_replace { " or replaced" } else { "" })
            }
        })
    }
}

fn code(text: &impl ToString) -> String {
    format!("`{}`", text.to_string().replace('`', "\\u0060"))
}
