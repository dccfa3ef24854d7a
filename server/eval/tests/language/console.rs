//! Evaluates lines of HCL in a small module.
//!
//! `pending(TYPE)` and `unseen(TYPE)` are short for such values of that type.

use std::cell::RefCell;
use std::sync::Arc;

use tfeach_eval::{
    Cancel, Change, EmptyHost, Event, Fault, Frame, Inputs, Module, Pass, Reach, Run, Scenario, Workspace,
};
use tfeach_syntax::{FileId, parse_expression};
use tfeach_values::Value;

use crate::generator::FILES;

/// The variables with no value that `unseen(TYPE)` stands for.
const UNSET: [(&str, &str); 6] = [
    ("unset", "any"),
    ("flag", "bool"),
    ("number", "number"),
    ("text", "string"),
    ("flags", "list(bool)"),
    ("rows", "list(list(bool))"),
];

/// `Err` says which fault it was, for those that tests tell apart.
pub type Evaluated = Result<Value, String>;

pub struct Console {
    workspace: Workspace,
    module: Arc<Module>,
    pass: Pass,
}

impl Console {
    /// The module has these declarations, `var.unset`, and all that the grammars refer to.
    pub fn new(declarations: &str) -> Console {
        let root = std::path::absolute("/project").unwrap();
        let unset = UNSET.map(|(name, ty)| format!("variable \"{name}\" {{\n  type = {ty}\n}}\n")).concat();
        let files = FILES.into_iter().chain([("main.tf", declarations), ("unset.tf", &unset)]);
        let changes: Vec<Change> = files.map(|(name, text)| Change::Text(root.join(name), text.into())).collect();
        let (workspace, _) = Workspace::new(Arc::new(EmptyHost), &root).changed(&changes);
        let scenario = Scenario::as_planned(&workspace, &root, &Inputs::default()).unwrap();
        Console { module: workspace.module(scenario.root), workspace, pass: Pass::Scenario(Arc::new(scenario)) }
    }

    /// The open pass, in which loops over something unseen run once.
    pub fn open(self) -> Console {
        Console { pass: Pass::Open(self.module.clone()), ..self }
    }

    /// How many things are wrong with a variable's declaration.
    pub fn problems(&self, variable: &str) -> usize {
        self.module.variables[variable].declared().problems.len()
    }

    /// Only a fault that is certainly reached is an error.
    pub fn evaluate(&self, source: &str) -> Evaluated {
        let source = source.replace("pending(", "convert(try(uuid()), ");
        let source =
            UNSET.iter().fold(source, |it, (name, ty)| it.replace(&format!("unseen({ty})"), &format!("var.{name}")));
        let parsed = parse_expression(FileId(0), &source);
        assert!(parsed.errors.is_empty(), "`{source}` does not parse");
        let first = RefCell::new(None);
        let observer = |event: &Event, frame: &Frame| {
            if let (Event::Fault(fault), Reach::Certain) = (event, frame.reach()) {
                first.borrow_mut().get_or_insert_with(|| match fault {
                    Fault::Call { error, .. } => format!("{error:?}"),
                    Fault::Limit { .. } => "Limit".into(),
                    _ => source.get(fault.span().range()).unwrap_or_default().into(),
                });
            }
        };
        let value = Run::new(&self.workspace, self.pass.clone(), &observer, &Cancel::default()).evaluate(&parsed.tree);
        first.into_inner().map_or(Ok(value), Err)
    }
}

pub fn evaluate(source: &str) -> Evaluated {
    thread_local!(static PLAIN: Console = Console::new(""));
    PLAIN.with(|console| console.evaluate(source))
}

/// Checks the lines `EXPRESSION => ANSWER` of a table.
pub fn check(console: &Console, table: &str) {
    let lines: Vec<&str> = table.lines().map(str::trim).filter(|it| !it.is_empty() && !it.starts_with('#')).collect();
    let difference = |line: &&str| {
        let (source, wanted) = line.rsplit_once(" => ").unwrap_or_else(|| panic!("`{line}` has no answer"));
        let got = crate::printed::describe(&console.evaluate(source));
        (got != wanted).then(|| format!("{source}\n  wanted: {wanted}\n  got:    {got}"))
    };
    let differences: Vec<String> = lines.iter().filter_map(difference).collect();
    assert!(!lines.is_empty() && differences.is_empty(), "{}", differences.join("\n"));
}
