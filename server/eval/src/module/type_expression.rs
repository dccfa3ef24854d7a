//! Reading a type constraint.

use tfeach_syntax::{Call, Expr, ExprKind, ObjectItem};
use tfeach_values::{AttributeType, Marks, Type, show};

use super::variable::{DeclarationProblem, read_default};

/// `marks` go on the defaults in messages. Returns nothing if any part is not a type.
pub(crate) fn read(expr: &Expr, marks: Marks, problems: &mut Vec<DeclarationProblem>) -> Option<Type> {
    // Before Terraform 0.12 a type was one word. The bare words still work.
    let ty = match expr.as_name().or(expr.as_string()).map(|word| word.as_str()) {
        Some("list") => Type::list(Type::Dynamic),
        Some("map") => Type::map(Type::Dynamic),
        Some("string") => Type::String,
        _ => return Reader { marks, problems }.ty(expr),
    };
    // Terraform rejects the quoted words, but what they mean is plain.
    if expr.as_string().is_some() {
        let message = format!("a type takes no quotes: write `{}`", show::constraint(&ty, None));
        problems.push(DeclarationProblem::Type(expr.span, message));
    }
    Some(ty)
}

/// The second argument of `convert`, where the types of one word are not allowed.
pub(crate) fn read_argument(expr: &Expr) -> Option<Type> {
    Reader { marks: Marks::empty(), problems: &mut Vec::new() }.ty(expr)
}

struct Reader<'a> {
    marks: Marks,
    problems: &'a mut Vec<DeclarationProblem>,
}

impl Reader<'_> {
    fn reject<T>(&mut self, expr: &Expr, message: impl Into<String>) -> Option<T> {
        // The parser has reported what did not parse.
        if !matches!(expr.kind, ExprKind::Invalid(_)) {
            self.problems.push(DeclarationProblem::Type(expr.span, message.into()));
        }
        None
    }

    fn ty(&mut self, expr: &Expr) -> Option<Type> {
        match &expr.kind {
            ExprKind::Paren(inner) => self.ty(inner),
            ExprKind::Call(call) => self.constructor(expr, call),
            ExprKind::Name(name) => match name.as_str() {
                "any" => Some(Type::Dynamic),
                "bool" => Some(Type::Bool),
                "number" => Some(Type::Number),
                "string" => Some(Type::String),
                "list" | "set" | "map" => {
                    self.reject(expr, format!("`{name}` needs an element type, as in `{name}(string)`"))
                }
                _ => self.reject(expr, format!("`{name}` is not a type")),
            },
            _ => self.reject(expr, "a type is needed here, such as `string` or `list(string)`, without quotes"),
        }
    }

    fn constructor(&mut self, expr: &Expr, call: &Call) -> Option<Type> {
        match (call.name.name.as_str(), call.args.as_slice()) {
            ("list", [element]) => self.ty(element).map(Type::list),
            ("set", [element]) => self.ty(element).map(Type::set),
            ("map", [element]) => self.ty(element).map(Type::map),
            ("tuple", [Expr { kind: ExprKind::Tuple(items), .. }]) => {
                items.iter().map(|item| self.ty(item)).collect::<Option<_>>().map(Type::tuple)
            }
            ("object", [Expr { kind: ExprKind::Object(items), .. }]) => {
                let mut attributes = super::Table::default();
                for item in items {
                    let attribute = self.attribute(item)?;
                    attributes.insert(attribute.name.clone(), attribute);
                }
                Some(Type::object(attributes.into_values().collect()))
            }
            (_, [invalid @ Expr { kind: ExprKind::Invalid(_), .. }]) => self.ty(invalid),
            ("optional", _) => self.reject(expr, "`optional()` can only wrap the type of an object's attribute"),
            ("object", _) => {
                self.reject(expr, "`object` takes its attributes in braces, as in `object({ name = string })`")
            }
            ("tuple", _) => self.reject(expr, "`tuple` takes its types in brackets, as in `tuple([string, number])`"),
            (name @ ("list" | "set" | "map"), _) => self.reject(expr, format!("`{name}` takes one element type")),
            (name, _) => self.reject(expr, format!("`{name}()` is not a type")),
        }
    }

    fn attribute(&mut self, item: &ObjectItem) -> Option<AttributeType> {
        let Some(name) = item.key.as_string() else {
            return self.reject(&item.key, "an attribute's name is needed here");
        };
        let optional = item.value.as_call_of("optional");
        let (ty, default) = match optional.map(|call| call.args.as_slice()) {
            None => (self.ty(&item.value)?, None),
            Some([ty]) => (self.ty(ty)?, None),
            Some([ty, default]) => {
                let ty = self.ty(ty)?;
                let default = read_default(default, Some(name), &ty, self.marks, self.problems)?;
                (ty, Some(Box::new(default.unmarked(self.marks))))
            }
            Some(_) => return self.reject(&item.value, "`optional()` takes a type, and perhaps a default"),
        };
        Some(AttributeType { name: name.clone(), ty, optional: optional.is_some(), default, origin: item.key.span })
    }
}
