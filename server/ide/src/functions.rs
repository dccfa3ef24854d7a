//! What there is to say about the built-in functions.

use std::sync::LazyLock;

use tfeach_eval::settings::Dialect;
use tfeach_values::functions::lookup;

use crate::prelude::*;

pub(crate) static FUNCTIONS: LazyLock<Vec<Function>> = LazyLock::new(|| {
    include_str!("functions.txt").lines().filter(|it| !it.starts_with('#')).filter_map(Function::read).collect()
});

pub struct Function {
    pub name: &'static str,
    /// As in `functions.txt`.
    parameter_names: Vec<&'static str>,
    pub description: &'static str,
}

impl Function {
    fn read(line: &'static str) -> Option<Function> {
        let (name, rest) = line.split_once('(')?;
        let (parameters, description) = rest.split_once(") ")?;
        Some(Function { name, parameter_names: parameters.split_terminator(", ").collect(), description })
    }

    pub(crate) fn named(name: &str) -> Option<&'static Function> {
        FUNCTIONS.iter().find(|function| function.name == name)
    }

    /// Each with its type.
    pub fn parameters(&self) -> Vec<String> {
        let describe = |(position, name): (usize, &&str)| match lookup(self.name).and_then(|it| it.parameter(position))
        {
            Some(parameter) => format!("{name}: {}", parameter.ty.get()),
            None => format!("{name}: any"),
        };
        self.parameter_names.iter().enumerate().map(describe).collect()
    }

    pub fn signature(&self) -> String {
        let returns = lookup(self.name).map(|it| it.returns.get()).filter(|it| !it.is_dynamic());
        let returns = returns.map(|ty| format!(": {ty}")).unwrap_or_default();
        format!("{}({}){returns}", self.name, self.parameters().join(", "))
    }

    pub(crate) fn only_in(&self) -> Option<Dialect> {
        lookup(self.name).is_some_and(|it| it.only_in_opentofu).then_some(Dialect::OpenTofu)
    }

    pub(crate) fn page(&self) -> String {
        match self.only_in() {
            Some(_) => format!("https://opentofu.org/docs/language/functions/{}/", self.name),
            None => format!("https://developer.hashicorp.com/terraform/language/functions/{}", self.name),
        }
    }
}

/// The function between whose parentheses the cursor is, and the position of the parameter that is being given.
pub fn call_at(source: &Source, cursor: Span) -> Option<(&'static Function, usize)> {
    // A call that is not closed yet ends with its last token, which may be some blanks before the cursor.
    let end = source.text.get(..cursor.start as usize)?.trim_end().len();
    let last = Span::new(source.id, end.checked_sub(1)?, end);
    let is_inside = |expr: &&Expr| {
        let is_past_name = expr.as_call().is_some_and(|call| call.name.span.end <= last.start);
        let is_argument_end =
            expr.as_call().and_then(|call| call.args.last()).is_some_and(|it| it.span.end == last.end);
        let has_closed = expr.span.end == last.end && source.text[..end].ends_with(')') && !is_argument_end;
        is_past_name && !has_closed
    };
    let call = source.around(last).expressions.into_iter().rfind(is_inside)?.as_call()?;
    let function = Function::named(call.plain_name())?;
    let is_passed =
        |argument: &&Expr| source.text.get(argument.span.end as usize..end).is_some_and(|after| after.contains(','));
    let position = call.args.iter().take_while(is_passed).count();
    let repeated = function.parameter_names.iter().position(|name| name.ends_with("..."));
    Some((function, position.min(repeated.unwrap_or(position))))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_function_is_described_with_the_parameters_that_it_has() {
        for function in tfeach_values::functions::all() {
            let names = &Function::named(function.name).expect(function.name).parameter_names;
            let is_fixed = |name: &&&str| !name.ends_with(['?', '.']);
            assert!(names.iter().filter(is_fixed).count() >= function.parameters.len(), "{}", function.name);
            assert!(function.rest.is_some() || names.len() == function.parameters.len(), "{}", function.name);
        }
        let of_evaluator = FUNCTIONS.iter().map(|it| it.name).filter(|name| lookup(name).is_none());
        assert_eq!(Vec::from_iter(of_evaluator), ["can", "convert", "templatefile", "templatestring", "try"]);
    }
}
