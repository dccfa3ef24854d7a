//! What a provider does when an argument changes. Schemas do not say, so the table's generator asks the provider.

use serde::Deserialize;
use tfeach_syntax::Str;
use tfeach_values::convert::convert;
use tfeach_values::{Type, Value};

use super::{AttributeSchema, NestedSchema};

/// Whether a change replaces the object. Of several changes to one object, the greatest decides.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Replacement {
    /// It is updated in place.
    Never,
    #[default]
    Unknown,
    /// For some values, or beside some other arguments.
    Sometimes,
    Always,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(default)]
pub struct Behavior {
    /// Of giving an argument another value.
    pub replacement: Replacement,
    /// Of setting or unsetting an argument that has no default, and of adding or removing a block.
    pub presence: Replacement,
    /// What a primitive argument is when it is not set, converted to a string.
    pub default: Option<Box<str>>,
    /// The string is compared as JSON.
    pub is_json: bool,
    pub ignores_case: bool,
    /// Removing it from the configuration leaves it as it was.
    pub is_kept: bool,
    /// A computed attribute that an update in place may make pending again.
    pub is_recomputed: bool,
}

impl AttributeSchema {
    /// What it does to set the argument to a different value, or `None` if the provider sees no change.
    /// An argument that is not set is `None` or null.
    pub fn on_change(&self, before: Option<&Value>, after: Option<&Value>) -> Option<Replacement> {
        let Behavior { replacement, presence, default, is_kept, .. } = &self.behavior;
        let default = default.as_deref().map(Value::string);
        let [before, after] = [before, after].map(|value| value.filter(|it| !it.is_null()).or(default.as_ref()));
        match (before, after) {
            _ if self.write_only => None,
            (None, None) => None,
            (Some(_), None) if *is_kept => None,
            (Some(before), Some(after)) if self.is_respelled(before, after) => None,
            _ if has_same_elements(before, after) => Some(Replacement::Never),
            (Some(_), Some(_)) => Some(*replacement),
            // What the provider has filled in may be just what is now written, and it often takes empty for unset.
            (Some(value), None) | (None, Some(value)) if self.computed || is_empty(value) => {
                Some(Replacement::Sometimes.min(*presence))
            }
            _ => Some(*presence),
        }
    }

    fn is_respelled(&self, before: &Value, after: &Value) -> bool {
        let (Some(before), Some(after)) = (as_string(before), as_string(after)) else { return false };
        let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).ok();
        before == after
            || self.behavior.ignores_case && before.eq_ignore_ascii_case(&after)
            || self.behavior.is_json && json(&before).is_some_and(|it| Some(it) == json(&after))
    }
}

impl NestedSchema {
    /// The same for a different number of these blocks.
    pub fn on_change(&self, before: usize, after: usize) -> Option<Replacement> {
        let Behavior { presence, is_kept, .. } = self.behavior;
        match (before, after) {
            (_, 0) if is_kept => None,
            // The provider has filled in one of its own.
            (0, _) if is_kept => Some(Replacement::Sometimes.min(presence)),
            _ => Some(presence),
        }
    }
}

fn as_string(value: &Value) -> Option<Str> {
    convert(value, &Type::String).ok()?.as_str().cloned()
}

/// Whether providers are apt to take the value for one that is not set.
pub fn is_empty(value: &Value) -> bool {
    match as_string(value) {
        Some(text) => matches!(text.as_str(), "" | "0" | "false"),
        None => value.parts().next().is_none(),
    }
}

/// Whether two maps of strings differ only in null elements, which replace nothing: `keepers = { a = null }`.
fn has_same_elements(before: Option<&Value>, after: Option<&Value>) -> bool {
    let elements = |map: Option<&Value>| -> Option<Vec<(Str, Str)>> {
        let Some(map) = map else { return Some(Vec::new()) };
        let set = map.as_fields()?.iter().filter(|(_, value)| !value.is_null());
        set.map(|(key, value)| Some((key.clone(), as_string(value)?))).collect()
    };
    elements(before).is_some_and(|it| Some(it) == elements(after))
}
