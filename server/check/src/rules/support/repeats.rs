//! What the rules about a rejected `for_each` or `count` share.

use crate::prelude::*;

pub(crate) struct ForEach<'a> {
    pub expr: &'a Expr,
    pub value: &'a Value,
    pub problem: RepeatProblem,
}

impl<'a> ForEach<'a> {
    pub fn of(fault: &Fault<'a>) -> Option<ForEach<'a>> {
        let Fault::Repeat { repeat: Repeat::ForEach(attribute), value, problem } = *fault else { return None };
        Some(ForEach { expr: &attribute.value, value, problem })
    }

    /// If it is a list, or a set of the wrong things: the element that is least like a string.
    pub fn worst_element(&self) -> Option<Value> {
        let is_wrong = matches!(self.problem, RepeatProblem::WrongType | RepeatProblem::ElementType);
        let unlikeness = |it: &&Value| (it.kind().is_collection(), matches!(it.kind(), Kind::Number | Kind::Bool));
        (is_wrong && self.value.kind().is_collection()).then(|| match self.value.parts().max_by_key(unlikeness) {
            Some(element) => element.clone().part_of(self.value),
            None => shape::element(self.value),
        })
    }

    /// The expression as it might stand in a suggestion.
    pub fn code(&self, frame: &Frame) -> String {
        describe::inline(frame.workspace(), self.expr)
    }

    pub fn wrong_type(&self, rule: &'static Rule, frame: &Frame, what: &Message) -> Finding {
        let subject = describe::subject(frame.workspace(), self.expr);
        let message = message!("`for_each` needs a map or a set of strings, but {subject} is {what}");
        trail::with_source(Finding::error(rule, self.expr.span, message), frame, self.expr, self.value)
    }

    /// `list` or `set`.
    pub fn container(&self) -> &'static str {
        if self.value.kind() == Kind::Set { "set" } else { "list" }
    }
}

/// `on ? all : null` fails as soon as it is switched off. `word` is `count` or `for_each`.
pub(crate) fn null_branch(event: &Event, frame: &Frame, word: &str, rule: &'static Rule) -> Option<Finding> {
    let (Event::Expanded { block, .. } | Event::Iterated { site: LoopSite::Dynamic { block, .. }, .. }) = *event else {
        return None;
    };
    let value = block.body.value(word).filter(|_| frame.scenario().is_none())?;
    let choice = value.without_parens().as_conditional()?;
    [&choice.then, &choice.otherwise].iter().any(|branch| matches!(branch.kind, ExprKind::Null)).then(|| {
        let message = message!("`{word}` cannot be null, so it fails whenever the `null` branch is taken");
        Finding::warning(rule, value.span, message).failing_at(value.span)
    })
}
