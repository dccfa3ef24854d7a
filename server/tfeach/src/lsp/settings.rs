//! The settings that an editor sends.

use serde_json::Value;
use tfeach_check::Finding;
use tfeach_eval::Inputs;
use tfeach_syntax::Str;

#[derive(Clone, Default, PartialEq, Eq)]
pub struct Settings {
    environment: Option<Str>,
    /// For those who have terraform-ls report them.
    hides_syntax_errors: bool,
    leaves_everyday_features: bool,
}

impl Settings {
    /// Takes the keys that are there, in a `tfeach` section or bare, and returns a complaint for each bad value.
    /// A key that is absent stays as it is, since editors also send settings that are meant for other servers.
    pub fn update(&mut self, sent: &Value) -> Vec<&'static str> {
        let sent = sent.get("tfeach").unwrap_or(sent);
        let mut complaints = Vec::new();
        match sent.get("environment") {
            Some(Value::String(name)) if !name.is_empty() => self.environment = Some(name.into()),
            Some(Value::String(_) | Value::Null) => self.environment = None,
            Some(_) => complaints.push("The setting `environment` must be a string."),
            None => {}
        }
        match sent.get("syntaxErrors") {
            Some(value @ (Value::Bool(_) | Value::Null)) => self.hides_syntax_errors = value == false,
            Some(_) => complaints.push("The setting `syntaxErrors` must be true or false."),
            None => {}
        }
        match sent.get("everydayFeatures") {
            Some(value @ (Value::Bool(_) | Value::Null)) => self.leaves_everyday_features = value == false,
            Some(_) => complaints.push("The setting `everydayFeatures` must be true or false."),
            None => {}
        }
        complaints
    }

    /// Whether to do what any Terraform language server does, as opposed to leaving that to another.
    pub fn has_everyday_features(&self) -> bool {
        !self.leaves_everyday_features
    }

    pub fn inputs(&self) -> Inputs {
        Inputs { environment: self.environment.clone(), ..Inputs::default() }
    }

    pub fn shows(&self, finding: &Finding) -> bool {
        !(self.hides_syntax_errors && finding.rule.name == "syntax-error")
    }
}
