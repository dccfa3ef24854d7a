//! What an edit does to the instances that exist. A fix declares it, and its title is made from it.

use tfeach_syntax::Str;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Effect {
    /// There is one possible reading, and no existing address or value changes.
    None,
    /// It keeps every instance, and may change the values of those that it repairs.
    #[default]
    Values,
    /// The same, and the guard saw it change this block, which worked.
    AlsoChanges(Str),
    /// It gives instances other keys, and writes the `moved` blocks that keep them.
    Moves,
    /// The same, but the moves are right only if the root's defaults are its live values.
    AssumedMoves,
    /// It changes an argument for which the provider replaces instances.
    Replaces,
    /// It may do so, where a value, a module or a provider is not known.
    MayReplace,
    /// It gives other keys to instances that could exist.
    Addresses,
}

impl Effect {
    pub(crate) fn keeps_instances(&self) -> bool {
        !matches!(self, Effect::AssumedMoves | Effect::Replaces | Effect::MayReplace | Effect::Addresses)
    }

    /// `action` says what is done to the code.
    pub(crate) fn title(&self, action: &str) -> String {
        match self {
            Effect::None | Effect::Values => action.into(),
            Effect::AlsoChanges(block) => format!("{action} (also changes `{block}`)"),
            Effect::Moves => format!("{action}, and move the existing instances"),
            Effect::AssumedMoves => Effect::Moves.title(action) + super::ASSUMING_DEFAULTS,
            Effect::Replaces => format!("{action} (replaces existing instances)"),
            Effect::MayReplace => format!("{action} (may replace existing instances)"),
            Effect::Addresses => format!("{action} (changes addresses)"),
        }
    }
}
