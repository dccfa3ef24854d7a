//! An attribute of an object type: where values give it, where code reads it, and the other types that it passes through.

use super::declared::toml_key;
use super::flow::Flow;
use super::{Named, Reader, Search, Symbol, keys_in, without_quotes};
use crate::prelude::*;
use crate::probe::{Effort, Gain};

/// Locals are followed no further than this, which also ends a cycle.
const MAX_LOCALS: usize = 8;

/// An expression that is converted to a type with an optional attribute.
pub struct Opaque {
    pub span: Span,
    ty: Type,
    /// The attribute's key in that type.
    key: Span,
}

impl Opaque {
    /// Whether a value of the expression may have the attribute in a part that is not seen.
    pub fn hides_attribute(&self, value: &Value) -> bool {
        self.hides(&self.ty, value)
    }

    fn hides(&self, ty: &Type, value: &Value) -> bool {
        if let Some(element) = ty.element() {
            return elements(value).iter().any(|part| self.hides(element, part));
        }
        let is_open = value.as_unknown().is_some() && value.ty().as_object().is_none();
        let hides = |attribute: &AttributeType| {
            if attribute.origin.contains(self.key) {
                return attribute.optional && is_open && !access::names(value).contains(&attribute.name);
            }
            !attribute.ty.is_primitive()
                && access::attribute(value, &attribute.name).is_ok_and(|part| self.hides(&attribute.ty, &part))
        };
        ty.as_object().is_some_and(|object| object.attributes().iter().any(hides))
    }
}

/// Of a collection that is not known, one stands for all.
fn elements(collection: &Value) -> Vec<Value> {
    let any = (!collection.is_known()).then(|| shape::element(collection));
    collection.parts().cloned().chain(any).collect()
}

impl Search<'_> {
    pub(super) fn attribute_at(&self, source: &Source, span: Span) -> Option<Symbol> {
        let mut found = self.attributes_meant_at(source, span).into_iter().filter_map(|it| self.attribute(it));
        found.find(|symbol| symbol.spans().any(|it| it == span))
    }

    /// The attributes of this name, each by its key in a type, that a place could mean.
    fn attributes_meant_at(&self, source: &Source, span: Span) -> Vec<Span> {
        let (mut keys, mut modules) = (Vec::new(), self.modules_served_by(source.id));
        let around = source.around(span);
        let step =
            around.expressions.iter().rev().take(2).find(|it| it.base().is_some_and(|it| it.span.end < span.start));
        if let Some(base) = step.and_then(|it| it.base()) {
            self.analysis.sample(base.span, self.effort, self.cancel, &mut |reached| {
                let key = self.key_in_type(&reached.value.ty());
                keys.extend(key.filter(|it| !keys.contains(it)));
                if key.is_some() { Gain::Settled } else { Gain::Nothing }
            });
            return keys;
        }
        let is_key =
            around.expressions.iter().filter_map(|it| it.as_object()).flatten().any(|it| it.key.span.contains(span));
        if source.has_body() && !is_key {
            return keys;
        }
        if source.kind().is_none() {
            modules = self.modules_reading(source.id);
        }
        let callees = modules.iter().flat_map(|it| it.calls.values().filter_map(|call| call.directory));
        let callees: FxHashSet<FileId> = callees.collect();
        modules.extend(callees.into_iter().map(|it| self.analysis.workspace().module(it)));
        for variable in modules.iter().flat_map(|module| module.variables.values()) {
            let own = self.keys_in_type(variable);
            if own.iter().any(|key| key.contains(span)) {
                return own.into_iter().filter(|key| key.contains(span)).collect();
            }
            let is_set_here = |key: &Span| self.given(*key).is_some_and(|it| it.uses.contains(&span));
            keys.extend(own.into_iter().filter(is_set_here));
        }
        keys
    }

    /// The modules under the roots that read a data file.
    fn modules_reading(&self, file: FileId) -> Vec<Arc<Module>> {
        let outcomes = match self.effort {
            Effort::Quick => self.analysis.outcomes_at_hand(),
            Effort::Complete => self.analysis.all_outcomes(self.cancel).unwrap_or_default(),
        };
        let is_rendered = |outcome: &Outcome| outcome.template_calls.iter().any(|call| call.template == file);
        let readers =
            outcomes.iter().filter(|it| it.dependencies.contains(&Dependency::File(file)) && !is_rendered(it));
        self.analysis.workspace().modules_from(readers.filter_map(|it| Some(it.unit.scenario()?.root)))
    }

    /// A value that passes from one typed variable to another makes their attributes one name.
    fn attribute(&self, key: Span) -> Option<Symbol> {
        let mut symbol = self.given(key)?;
        let (mut seen, mut others) = (FxHashSet::from_iter([key]), Vec::new());
        loop {
            let mut keys = symbol.declarations.clone();
            for (module, item, _) in Flow::from(self.analysis, &symbol.items).carriers {
                let Item::Variable(position) = item else { continue };
                keys.extend(self.keys_in_type(&self.analysis.workspace().module(module).variables[position]));
            }
            others.extend(keys.into_iter().filter(|key| seen.insert(*key)).filter_map(|key| self.given(key)));
            if !symbol.absorb_overlapping(&mut others) {
                break;
            }
        }
        let is_ours = |_: &Reader, value: &Value| {
            self.key_in_type(&value.ty()).is_some_and(|it| symbol.declarations.contains(&it))
        };
        let readers = self.readers(&symbol.items, &is_ours);
        symbol.uses.extend(readers);
        Some(symbol)
    }

    /// The attribute whose key in a type this is, with the places that give it a value.
    fn given(&self, key: Span) -> Option<Symbol> {
        let mut symbol = Symbol::new(Named::Attribute, &self.name, key);
        symbol.declarations.push(key);
        for module in self.analysis.layout().modules_with(key.file) {
            let (item, variable) = variable_at(module, key)?;
            symbol.items.push((module.clone(), item));
            let ty = &variable.declared().ty;
            let settings = self.settings_of(module, &variable.name).into_iter().map(|(_, value)| value);
            for value in settings.chain(variable.block.body.value("default").map(|it| it.span)) {
                self.in_code_at(&mut symbol, ty, value, MAX_LOCALS);
            }
            let inline = self.analysis.layout().scenarios.iter().filter(|it| it.root == module.directory);
            for (input, _) in inline.flat_map(|it| &it.inputs) {
                if let tfeach_eval::Input::Inline(inline) = input
                    && inline.name == variable.name
                {
                    self.in_value(&mut symbol, ty, &inline.value, inline.span);
                }
            }
            each_attribute(ty, &mut |attribute| {
                symbol.is_optional |= attribute.optional && attribute.origin.contains(key);
                let Some(item) = type_item(variable, attribute.origin) else { return };
                if let Some(default) = item.as_call_of("optional").and_then(|call| call.args.get(1)) {
                    self.in_code_at(&mut symbol, &attribute.ty, default.span, 0);
                }
            });
        }
        (!symbol.items.is_empty()).then_some(symbol)
    }

    fn in_code_at(&self, symbol: &mut Symbol, ty: &Type, value: Span, locals: usize) {
        let Some(source) = self.analysis.workspace().source(value.file).ok().filter(|it| it.has_body()) else { return };
        if let Some(expr) = source.expression_at(value) {
            self.in_code(symbol, ty, &source, expr, locals);
        }
    }

    /// Follows the text as far as it shows the type's shape, since that takes in branches that no scenario reaches.
    fn in_code(&self, symbol: &mut Symbol, ty: &Type, source: &Source, expr: &Expr, locals: usize) {
        let mut has_it = false;
        each_attribute(ty, &mut |attribute| has_it |= attribute.origin.contains(symbol.span));
        if !has_it {
            return;
        }
        let (element, choices) = (ty.element(), Type::map(ty.clone()));
        let mut parts: Vec<(&Type, &Expr)> = Vec::new();
        match &expr.kind {
            ExprKind::Null => {}
            ExprKind::Paren(inner) => parts.push((ty, inner)),
            ExprKind::Conditional(it) => parts.extend([(ty, &it.then), (ty, &it.otherwise)]),
            ExprKind::Call(call)
                if matches!(call.plain_name(), "merge" | "concat" | "tomap" | "tolist" | "toset")
                    && !call.expands_last =>
            {
                parts.extend(call.args.iter().map(|argument| (ty, argument)));
            }
            // Other inputs may pick any entry of `local.stages[var.stage]`.
            ExprKind::Index(it) if !it.key.is_literal_key() => parts.push((&choices, &it.base)),
            ExprKind::Call(call)
                if let ("lookup", [map, key, default]) = (call.plain_name(), &call.args[..])
                    && !key.is_literal_key() =>
            {
                parts.extend([(&choices, map), (ty, default)]);
            }
            ExprKind::Tuple(items) if let Some(element) = element => parts.extend(items.iter().map(|it| (element, it))),
            ExprKind::For(it) if let Some(element) = element.filter(|_| !it.grouped) => {
                parts.push((element, &it.value))
            }
            ExprKind::Object(items) => {
                for item in items {
                    let attribute = item.key.as_string().and_then(|key| ty.as_object()?.get(key));
                    if attribute.is_some_and(|it| it.origin.contains(symbol.span)) {
                        symbol.uses.push(without_quotes(source, item.key.span));
                    }
                    parts.extend(attribute.map(|it| &it.ty).or(element).map(|ty| (ty, &item.value)));
                }
            }
            _ => match self.analysis.layout().module_with(source.id).and_then(|home| home.definition(expr)) {
                Some(local) if locals > 0 => self.in_code_at(symbol, ty, local.span, locals - 1),
                _ => self.in_values_of(symbol, ty, expr.span),
            },
        }
        parts.into_iter().for_each(|(ty, part)| self.in_code(symbol, ty, source, part, locals));
    }

    fn in_values_of(&self, symbol: &mut Symbol, ty: &Type, span: Span) {
        let (opaque, mut is_opaque) = (Opaque { span, ty: ty.clone(), key: symbol.span }, false);
        self.analysis.sample(span, self.effort, self.cancel, &mut |reached| {
            self.in_value(symbol, ty, reached.value, span);
            is_opaque |= opaque.hides_attribute(reached.value);
            if reached.value.has_dynamic_type() { Gain::Something } else { Gain::Settled }
        });
        if is_opaque {
            symbol.opaque.push(opaque);
        }
    }

    fn in_value(&self, symbol: &mut Symbol, ty: &Type, value: &Value, place: Span) {
        if let Some(element) = ty.element().filter(|it| !it.is_primitive()) {
            return elements(value).iter().for_each(|part| self.in_value(symbol, element, part, place));
        }
        let Some(object) = ty.as_object() else { return };
        for name in access::names(value) {
            let (Some(attribute), Ok(part)) = (object.get(&name), access::attribute(value, &name)) else { continue };
            if !attribute.origin.contains(symbol.span) {
                self.in_value(symbol, &attribute.ty, &part, place);
            } else if let Some(key) = self.key_in_type(&value.ty()) {
                symbol.declarations.push(key);
            } else if let Some(key) = written_key(self.analysis, value, &name) {
                symbol.uses.push(key);
            } else {
                symbol.untraced.push(place);
            }
        }
    }

    /// The key, in a variable's type, that gave an object of this type its attribute.
    fn key_in_type(&self, ty: &Type) -> Option<Span> {
        let origin = ty.as_object()?.get(&self.name)?.origin;
        let (_, variable) = variable_at(self.analysis.layout().module_with(origin.file)?, origin)?;
        type_item(variable, origin).map(|_| origin)
    }

    fn keys_in_type(&self, variable: &Variable) -> Vec<Span> {
        let mut keys = Vec::new();
        each_attribute(&variable.declared().ty, &mut |it| keys.extend((it.name == self.name).then_some(it.origin)));
        keys
    }
}

fn variable_at(module: &Module, span: Span) -> Option<(Item, &Variable)> {
    let position =
        module.variables.values().position(|it| it.type_expression().is_some_and(|ty| ty.span.contains(span)))?;
    Some((Item::Variable(position), &module.variables[position]))
}

/// What stands after a key in a variable's type.
fn type_item(variable: &Variable, key: Span) -> Option<&Expr> {
    let around = tfeach_syntax::Surroundings::in_expression(variable.type_expression()?, key);
    let mut items = around.expressions.into_iter().filter_map(Expr::as_object).flatten();
    items.find(|item| item.key.span == key).map(|item| &item.value)
}

fn each_attribute<'a>(ty: &'a Type, visit: &mut dyn FnMut(&'a AttributeType)) {
    for attribute in ty.as_object().into_iter().flat_map(|it| it.attributes()) {
        visit(attribute);
        each_attribute(&attribute.ty, visit);
    }
    ty.element().inspect(|element| each_attribute(element, visit));
}

/// Where one of an object's keys is written, without quotes: in code, in a data file or in `tfeach.toml`.
pub fn written_key(analysis: &Analysis, object: &Value, name: &str) -> Option<Span> {
    if let Some(key) = keys_in(analysis, object.origin(), name).pop() {
        return Some(key);
    }
    let entry = object.as_fields()?.get(name)?;
    // The origin of an entry in YAML or JSON starts at its key, and that of a column is its header.
    let column = object.ty().as_object().and_then(|it| it.get(name)).map(|it| it.origin);
    for origin in column.into_iter().chain([entry.origin()]) {
        let Ok(source) = analysis.workspace().source(origin.file) else { continue };
        if source.kind() == Some(FileKind::Settings) {
            return toml_key(analysis.workspace(), origin, name);
        }
        if let Some(key) = key_in_data(&source, origin, name).filter(|_| !source.has_body()) {
            return Some(key);
        }
    }
    // Keys have no origin of their own, but a value may still stand in the object that it was written in.
    let item_around = |place: Span| {
        let source = analysis.workspace().source(place.file).ok().filter(|source| source.has_body())?;
        let mut items = source.around(place).expressions.into_iter().rev().filter_map(|it| it.item_named(name));
        items.find(|item| item.value.span.contains(place)).map(|item| without_quotes(&source, item.key.span))
    };
    [entry].into_iter().chain(entry.parts()).find_map(|it| item_around(it.origin()))
}

/// The text that an origin in a data file starts with, inside any quotes, if it is this one.
pub fn key_in_data(source: &Source, origin: Span, name: &str) -> Option<Span> {
    let text = source.slice(origin);
    let rest = text.trim_start_matches(['"', '\'']).strip_prefix(name)?;
    let end = origin.end as usize - rest.len();
    let is_whole = rest.is_empty() || rest.trim_start().starts_with([':', '"', '\'']);
    is_whole.then(|| Span::new(source.id, end - name.len(), end))
}
