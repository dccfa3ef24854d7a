//! `dependency` blocks: other units' outputs, and the mocks that stand in for them.

use std::sync::Arc;

use ecow::eco_format;
use tfeach_syntax::{FileId, Span};
use tfeach_values::{Kind, Reason, Value};

use super::config::{Config, File, Mode, field, flag, text, unseen};
use super::{UNIT_FILE, merge};
use crate::facts::is_placeholder;
use crate::{Dependency, Inputs, Scenario};

impl Config<'_> {
    fn dependency_blocks(&self, file: &File) -> Value {
        let merged = self.merged("dependency");
        match self.setting(file, "dependency") {
            Some(own) if file.strategy == merge::Strategy::None => merge::shallow(&own, &merged),
            _ => merged,
        }
    }

    pub fn dependencies(&self, file: &File) -> Value {
        let blocks = self.dependency_blocks(file);
        let names = blocks.as_fields().into_iter().flat_map(|it| it.keys());
        Value::object(names.filter_map(|name| Some((name.clone(), self.dependency(file, name)?))).collect())
    }

    pub fn dependency(&self, file: &File, name: &str) -> Option<Value> {
        let block = field(&self.dependency_blocks(file), name)?;
        Some(self.once(block.origin(), "outputs", || {
            let hidden =
                |part: &str| unseen(Reason::Invocation, eco_format!("dependency.{name}.{part}"), block.origin());
            self.session.has_assumed.set(true);
            let may_assume = self.session.mode != Mode::Assembly && !self.session.run.takes_given_only();
            let outputs = if may_assume { self.outputs(&block, hidden("outputs")) } else { hidden("outputs") };
            Value::object(vec![("inputs".into(), hidden("inputs")), ("outputs".into(), outputs)])
        }))
    }

    fn dependency_folder(&self, block: &Value) -> Option<FileId> {
        let path = self.own.folder.join(text(block, "config_path")?.trim_end_matches(UNIT_FILE));
        Some(self.session.run.workspace().resolve(&path))
    }

    fn outputs(&self, block: &Value, hidden: Value) -> Value {
        let mocks = field(block, "mock_outputs");
        let is_disabled = field(block, "enabled").is_some() && flag(block, "enabled") == Some(false);
        if is_disabled || flag(block, "skip_outputs") == Some(true) {
            return mocks.unwrap_or(hidden);
        }
        let real = self.applied_outputs(block).unwrap_or(hidden);
        let Some(mocks) = mocks else { return real };
        let Some(mocked) = mocks.as_fields() else { return merge::shallow(&mocks, &real) };
        let stands_in = |(name, mock): &&(_, Value)| match tfeach_values::access::attribute(
            &real,
            tfeach_syntax::Str::as_str(name),
        ) {
            Err(_) => true,
            // Made-up text and empty mocks say nothing of the real value, and would fail where that works.
            Ok(output) => !output.is_known() && mock.kind() != Kind::String && !is_placeholder(mock),
        };
        merge::shallow(&real, &Value::object(mocked.iter().filter(stands_in).cloned().collect()).at(Span::NONE))
    }

    fn applied_outputs(&self, block: &Value) -> Option<Value> {
        let (run, folder) = (self.session.run, self.dependency_folder(block)?);
        run.depend_on(Dependency::Module(folder));
        let unit = run.workspace().unit(folder).filter(|unit| unit.has_module())?;
        let outputs = run.outputs_of(&Arc::new(Scenario::plain(run.workspace(), folder, &Inputs::default(), false)))?;
        Some(if unit.is_whole { outputs } else { merge::open(&outputs) })
    }
}
