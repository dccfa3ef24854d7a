//! What each name in a file stands for. Strings, numbers and comments are left to the editor's grammar.

use tfeach_eval::language::{BlockType, FILE, Takes};

use crate::prelude::*;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// A block or an argument of the language itself.
    Keyword,
    /// A resource type, a provider's block, or a word of a type constraint.
    Type,
    /// The `var` of `var.name`, and the like.
    Namespace,
    /// The name of a variable, local, output, resource or module call.
    Declared,
    /// Also an iterator, `each` and `count`.
    LoopVariable,
    Attribute,
    Function,
}

/// In order of place. Each span is one word.
pub fn roles(source: &Source) -> Vec<(Span, Role)> {
    let mut reader = Reader { is_template: !source.has_body(), iterators: Vec::new(), found: Vec::new() };
    if source.is_native() {
        let language = (source.kind() == Some(FileKind::Config)).then_some(&FILE);
        reader.body(&source.body().tree, language);
    } else if let Some(template) = super::template_of(source) {
        reader.expression(template);
    }
    let mut found = reader.found;
    found.retain(|(span, _)| span.start < span.end && !source.slice(*span).contains(['\r', '\n']));
    // What is said of a name first knows most about it.
    found.sort_by_key(|(span, _)| span.start);
    found.dedup_by_key(|(span, _)| span.start);
    found
}

struct Reader<'a> {
    is_template: bool,
    iterators: Vec<&'a Str>,
    found: Vec<(Span, Role)>,
}

impl<'a> Reader<'a> {
    fn body(&mut self, body: &'a Body, language: Option<&BlockType>) {
        for Attribute { name, value } in &body.attributes {
            let argument = language.and_then(|it| it.argument(&name.name));
            let role = match language {
                Some(block) if block.name == "locals" => Role::Declared,
                Some(block) if block.is_open && argument.is_some() => Role::Keyword,
                _ => Role::Attribute,
            };
            self.found.push((name.span, role));
            if argument.is_some_and(|it| it.takes == Takes::Type) {
                self.type_constraint(value);
            }
            self.expression(value);
        }
        for block in &body.blocks {
            let own = language.and_then(|it| it.block(&block.kind.name));
            let is_keyword = own.is_some() || matches!(block.kind.name.as_str(), "dynamic" | "content");
            self.found.push((block.kind.span, if is_keyword { Role::Keyword } else { Role::Type }));
            for (position, label) in block.labels.iter().enumerate() {
                let is_name = own.is_some_and(|it| it.labels.get(position) == Some(&"name"));
                self.found.push((label.span, if is_name { Role::Declared } else { Role::Type }));
            }
            let outer = self.iterators.len();
            self.iterators.extend(dynamic_iterator(block));
            self.body(&block.body, own);
            self.iterators.truncate(outer);
        }
    }

    fn type_constraint(&mut self, top: &Expr) {
        top.walk(&mut |expr| match &expr.kind {
            ExprKind::Name(_) => self.found.push((expr.span, Role::Type)),
            ExprKind::Call(call) => self.found.push((call.name.span, Role::Type)),
            _ => {}
        });
    }

    fn expression(&mut self, top: &Expr) {
        top.walk_scoped(&Bound::NONE, &mut |expr, bound| {
            let is_bound = |name: &Str| bound.find(name).is_some() || self.iterators.contains(&name);
            let declared = expr.clauses().into_iter().flat_map(|clause| &clause.variables);
            self.found.extend(declared.map(|variable| (variable.span, Role::LoopVariable)));
            match &expr.kind {
                ExprKind::Call(call) => self.found.push((call.name.span, Role::Function)),
                ExprKind::Name(name) => {
                    let role = match name.as_str() {
                        _ if is_bound(name) => Role::LoopVariable,
                        _ if self.is_template => Role::Declared,
                        "each" | "count" => Role::LoopVariable,
                        "var" | "local" | "module" | "data" | "ephemeral" | "path" | "terraform" | "self" => {
                            Role::Namespace
                        }
                        _ => Role::Attribute,
                    };
                    self.found.push((expr.span, role));
                }
                ExprKind::Attr(attr) => {
                    let target =
                        Target::of(expr).filter(|_| !self.is_template && !expr.root().as_name().is_some_and(is_bound));
                    if let Some(Target::Resource { .. }) = target {
                        self.found.push((attr.base.as_attr().map_or(attr.base.span, |it| it.name.span), Role::Type));
                    }
                    let is_declared = matches!(
                        target,
                        Some(Target::Variable(_) | Target::Local(_) | Target::Module(_) | Target::Resource { .. })
                    );
                    self.found.push((attr.name.span, if is_declared { Role::Declared } else { Role::Attribute }));
                }
                _ => {}
            }
            true
        });
    }
}
