use crate::prelude::*;

fix! {
    /// Replaces a test of whether an input is set with a bool of its own, which each call passes.
    ///
    /// ```diff
    ///  resource "random_id" "key" {
    ///    byte_length = 8
    ///  }
    ///
    ///  module "store" {
    /// -  source = "./store"
    /// -  key_id = random_id.key.hex
    /// +  source     = "./store"
    /// +  key_id     = random_id.key.hex
    /// +  has_key_id = true
    ///  }
    ///  --- store/main.tf
    ///  variable "key_id" {
    ///    default = null
    ///  }
    ///
    /// +variable "has_key_id" {
    /// +  description = "Whether key_id is set. Unlike its value, this must be known when planning."
    /// +  type        = bool
    /// +  default     = false
    /// +}
    /// +
    ///  resource "terraform_data" "grant" {
    /// -  count = var.key_id != null ? 1 : 0
    /// +  count = var.has_key_id ? 1 : 0
    ///  }
    /// ```
    [pending_count, pending_for_each] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let module = cx.module()?;
    let mut tests = Vec::new();
    cx.expr()?.walk(&mut |expr| tests.extend(presence_test(cx, expr).map(|found| (expr, found))));
    let (test, (variable, absent, asks_present)) = tests.into_iter().next()?;
    let name = format!("has_{}", variable.name);
    let decided = Edit::replace(test.span, format!("{}var.{name}", if asks_present { "" } else { "!" }));
    if let Some(switch) = module.variables.get(name.as_str()) {
        // A caller that gives the value and not the switch would lose its instances.
        let is_kept_up = |body: &Body| body.value(&variable.name).is_none() || body.value(&name).is_some();
        let fits = switch.declared().ty == Type::Bool && cx.calls().iter().all(|call| is_kept_up(&call.body));
        candidates.extend(fits.then(|| Candidate::new(message!("Decide with the variable `{name}`"), [decided])));
        return Some(());
    }
    let default = match variable.block.body.value("default") {
        Some(default) => format!("\ndefault = {}", cx.code(default) != absent),
        None => String::new(),
    };
    let description = write::string(&format!(
        "Whether {} is set. Unlike its value, this must be known when planning.",
        variable.name
    ));
    let declaration =
        format!("variable {} {{\ndescription = {description}\ntype = bool{default}\n}}", write::string(&name));
    let home = cx.workspace().source(variable.block.span().file).ok()?;
    let mut edits = vec![place::add_block_after(&home, &variable.block, &declaration), decided];
    for call in cx.calls() {
        let Some(given) = call.body.value(&variable.name) else { continue };
        let code = match &given.kind {
            ExprKind::String(_) | ExprKind::Null => (cx.code(given) != absent).to_string(),
            _ if is_new_attribute(cx, given)? => "true".into(),
            _ => format!("{} != {absent}", cx.term(given)),
        };
        edits.extend(place::add_argument(&*cx.workspace().source(given.span.file).ok()?, &call.body, &name, &code));
    }
    candidates.push(Candidate::new(message!("Decide with a new variable `{name}`"), edits));
    Some(())
}

/// For `var.id != null` or `var.id == ""`: the variable, the code for its absence, and whether it asks for presence.
fn presence_test<'a>(cx: &'a Context, expr: &Expr) -> Option<(&'a Variable, String, bool)> {
    let it = expr.as_binary()?;
    let Item::Variable(position) = cx.resolve(&it.left)? else { return None };
    let absent = Some(cx.code(&it.right)).filter(|code| code == "null" || code == "\"\"")?;
    let is_test =
        matches!(it.op, BinaryOp::Equal | BinaryOp::NotEqual) && cx.peek(&it.left).iter().any(Value::is_pending);
    is_test.then_some((&cx.module()?.variables[position], absent, it.op == BinaryOp::NotEqual))
}

/// Returns nothing for an argument that waits for apply in only some cases, since no constant is right for it.
fn is_new_attribute(cx: &Context, given: &Expr) -> Option<bool> {
    let values = cx.values(given);
    let waits = values.iter().any(Value::is_pending);
    (!waits || given.root().as_name().is_some() && !values.iter().any(Value::is_known)).then_some(waits)
}
