//! Arguments, nested blocks and `dynamic` blocks.

use tfeach_syntax::{Attribute, Block, Body, Expr, ExprKind};
use tfeach_values::convert::{Mismatch, Problem, convert, mismatch_of_elements};
use tfeach_values::{Field, Kind, Marks, Type, Value};

use super::frame::Heed;
use super::loops::Rounds;
use super::{ArgumentRule, Binder, Event, Fault, Frame, LoopSite, Reach};
use crate::module::{dynamic_iterator, is_resource_meta_argument};
use crate::providers::{AttributeSchema, Authority, BlockSchema, must_be_object, provisioner_schema, takes_primitive};

/// What a body's arguments came to.
#[derive(Default)]
pub(super) struct Arguments {
    /// The top-level arguments that are set and not null.
    pub values: Vec<Field>,
    /// Whether any argument, at any depth, is certainly pending.
    pub has_pending: bool,
}

/// A schema of another version than the module asks for has no authority. It tells only what is secret.
pub(super) type Described<'a> = Option<(&'a BlockSchema, Option<Authority>)>;

impl Frame<'_> {
    /// `kind` is the type of a resource, and absent for other blocks.
    pub(super) fn top_body(&self, body: &Body, kind: Option<&str>, described: Described, arguments: &mut Arguments) {
        let has_schema = described.is_some_and(|(_, authority)| authority.is_some());
        let assumed = kind.filter(|_| !self.run.strict);
        for attribute in body
            .attributes
            .iter()
            .filter(|it| !is_resource_meta_argument(&it.name.name) && self.needs(it.span(), body.span))
        {
            let (name, value) = (&attribute.name.name, self.argument(attribute, described, arguments));
            let is_no_object = !value.is_null() && !matches!(value.kind(), Kind::Mapping | Kind::Any);
            // Whoever spells out an object means one, so the provider is likely to take it.
            let is_deliberate = matches!(attribute.value.kind, ExprKind::Object(_));
            if assumed.is_some()
                && !has_schema
                && !is_deliberate
                && is_surely_collection(&value)
                && takes_primitive(name)
            {
                self.reject(attribute, &value, Type::String, ArgumentRule::Convention);
            } else if is_no_object && assumed.is_some_and(|kind| must_be_object(kind, name)) {
                self.reject(attribute, &value, Type::object(Vec::new()), ArgumentRule::Schema(Authority::Bundled));
            } else if !value.is_null() {
                arguments.values.push((attribute.name.name.clone(), value));
            }
        }
        for block in body.blocks.iter().filter(|it| self.needs(it.span(), body.span)) {
            match block.kind.name.as_str() {
                "lifecycle" => self.conditions(&block.body, "precondition"),
                // These run during apply, if at all. Before that, only validation looks at them.
                "provisioner" | "connection" => {
                    let described = provisioner_schema(block).map(|schema| (schema, Some(Authority::BuiltIn)));
                    let reach = if self.run.is_open() { Reach::Validated } else { Reach::Possible };
                    self.reached(reach).aside(|it| {
                        it.nested_body(&block.kind.name, &block.body, described, &mut Arguments::default())
                    });
                }
                _ => self.nested_block(block, described, arguments),
            }
        }
    }

    /// Evaluates the `validation`, `precondition`, `postcondition` or `assert` blocks in a body.
    pub(super) fn conditions(&self, body: &Body, kind: &str) {
        for block in body.blocks_of(kind) {
            if let Some(condition) = block.body.value("condition")
                && self.condition(condition).as_bool() == Some(false)
            {
                self.fail(Fault::Unmet { block, condition });
            }
            if let Some(message) =
                block.body.value("error_message").filter(|it| self.run.is_open() || self.has_focus_in(it.span))
            {
                self.perhaps(|frame| frame.value(message));
            }
        }
    }

    fn nested_body(&self, kind: &str, body: &Body, described: Described, arguments: &mut Arguments) {
        self.run.charge(1);
        self.tell(Event::Entered { kind });
        for attribute in &body.attributes {
            self.argument(attribute, described, arguments);
        }
        body.blocks.iter().for_each(|block| self.nested_block(block, described, arguments));
        self.tell(Event::Left);
    }

    fn nested_block(&self, block: &Block, parent: Described, arguments: &mut Arguments) {
        let iterator = dynamic_iterator(block);
        let kind = block.label(0).filter(|_| iterator.is_some()).unwrap_or(&block.kind.name);
        let described = parent.and_then(|(schema, authority)| Some((schema.body_of(kind)?, authority)));
        let Some(iterator) = iterator else {
            return super::with_stack(|| self.nested_body(kind, &block.body, described, arguments));
        };
        let collection = match block.body.value("for_each") {
            Some(for_each) => self.collection(LoopSite::Dynamic { block, for_each }).unwrap_or_else(|failed| failed),
            None => self.failed(Type::Dynamic, block.header()),
        };
        arguments.has_pending |= collection.is_pending() && self.reach < Reach::Possible;
        let rounds = self.rounds(Binder::Dynamic { iterator, block }, &collection, block.span(), false, &mut |frame| {
            if let Some(labels) = block.body.value("labels").filter(|it| self.has_focus_in(it.span)) {
                frame.heeding(Heed::Discard).aside(|frame| frame.value(labels));
            }
            block
                .body
                .blocks_of("content")
                .for_each(|content| frame.nested_body(kind, &content.body, described, arguments));
        });
        if rounds == Rounds::OutOfSteps {
            self.out_of_steps(block.header());
        }
    }

    /// The argument's value, as a reference to it would give it.
    fn argument(&self, attribute: &Attribute, described: Described, arguments: &mut Arguments) -> Value {
        let value = self.value(&attribute.value);
        arguments.has_pending |= value.has_pending() && self.reach < Reach::Possible;
        let value = match described
            .and_then(|(schema, authority)| Some((schema.attribute(&attribute.name.name)?, authority)))
        {
            Some((schema, Some(authority))) => self.fitted(attribute, value, schema, ArgumentRule::Schema(authority)),
            Some((schema, None)) if schema.holds_secret() => {
                self.tell(Event::Concealed(&value));
                self.conceal_alternatives(&attribute.value);
                value.marked(Marks::MASKED | Marks::LOOSE)
            }
            // The provider converts it to a type that tfeach does not know.
            _ if value.kind() == Kind::String => value,
            _ => value.marked(Marks::LOOSE),
        };
        self.tell(Event::Set { name: &attribute.name.name, value: &value });
        value
    }

    fn fitted(&self, attribute: &Attribute, value: Value, schema: &AttributeSchema, rule: ArgumentRule) -> Value {
        let value = if schema.sensitive { value.marked(Marks::SENSITIVE) } else { value };
        if schema.holds_secret() {
            self.tell(Event::Concealed(&value));
            self.conceal_alternatives(&attribute.value);
        }
        if !schema.ty.is_dynamic() {
            self.run.charge(super::budget::cost_of_converting(&value));
        }
        if schema.required && value.is_null() {
            return self.reject(attribute, &value, schema.ty.clone(), rule);
        }
        if let Some(mismatch) = self.run.is_open().then(|| mismatch_of_elements(&value, &schema.ty)).flatten() {
            self.perhaps(|frame| frame.fail(Fault::Argument { attribute, value: &value, mismatch: &mismatch, rule }));
        }
        convert(&value, &schema.ty).unwrap_or_else(|mismatch| match self.run.invention {
            // What is made up need not fit, and is still to be compared.
            Some(_) => value.marked(Marks::LOOSE),
            None => self.fail(Fault::Argument { attribute, value: &value, mismatch: &mismatch, rule }),
        })
    }

    /// A literal that a secret falls back to is as secret, whether or not it is chosen.
    pub(super) fn conceal_alternatives(&self, expr: &Expr) {
        let mut waiting = vec![expr];
        while let Some(expr) = waiting.pop() {
            match &expr.kind {
                ExprKind::String(text) if !text.is_empty() => {
                    self.tell(Event::Concealed(&Value::string(text.clone()).at(expr.span)));
                }
                ExprKind::Paren(inner) => waiting.push(inner),
                ExprKind::Conditional(it) => waiting.extend([&it.then, &it.otherwise]),
                ExprKind::Call(call) if matches!(call.plain_name(), "coalesce" | "try") => waiting.extend(&call.args),
                ExprKind::Call(call) if call.plain_name() == "lookup" => waiting.extend(call.args.get(2)),
                _ => {}
            }
        }
    }

    fn reject(&self, attribute: &Attribute, value: &Value, wanted: Type, rule: ArgumentRule) -> Value {
        let mismatch = Mismatch { path: Vec::new(), found: value.clone(), wanted, problem: Problem::WrongType };
        self.fail(Fault::Argument { attribute, value, mismatch: &mismatch, rule })
    }
}

/// A shape alone is no proof, since the value may be a plain null.
fn is_surely_collection(value: &Value) -> bool {
    value.kind().is_collection() && !value.is_null() && (value.is_not_null() || !value.ty().is_dynamic())
}
