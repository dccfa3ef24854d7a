use crate::edit::template::Caller;
use crate::prelude::*;

fix! {
    /// Passes a template the name that it reads, or makes it read the name that it is passed.
    ///
    /// A reference such as `var.region` or `each.value.port` moves into the call, and the template reads it under a
    /// plain name. A name that only an untaken branch reads can be passed as an empty value.
    ///
    /// ```diff
    ///  resource "terraform_data" "unit" {
    ///    for_each = { indexer = { binary = "/srv/indexer" } }
    /// -  input    = templatefile("${path.module}/unit.tftpl", {})
    /// +  input    = templatefile("${path.module}/unit.tftpl", { binary = each.value.binary })
    ///  }
    ///  --- unit.tftpl
    /// -ExecStart=${each.value.binary}
    /// +ExecStart=${binary}
    /// ```
    [template_name_not_passed] => Several(propose),
}

/// The name that is missing, and where it is read.
struct Missing<'a> {
    cx: &'a Context<'a>,
    name: Str,
    tree: &'a Expr,
    template: &'a Template,
    uses: Vec<Span>,
    /// The names that the failing call passes.
    passed: Vec<Str>,
    /// The calls that do not pass it in so many words.
    callers: Vec<Caller>,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let Cause::NotPassed { name, variables } = &cx.finding.cause else { return None };
    let (name, passed) = (name.clone(), describe::visible_names(variables));
    let in_scope = cx.at_fault(|frame| cx.finding.site.is_in_file().then(|| namesakes(&name, frame)))?;
    let tree = &cx.source.template().tree;
    let template = tree.as_template()?;
    let mut uses = Vec::new();
    tree.free_names(&mut |read, expr| uses.extend((*read == name).then_some(expr.span)));
    let mut callers = Caller::all(cx.analysis, cx.source.id, cx.cancel);
    callers.retain(|caller| caller.passed().all(|(passed, ..)| name != passed));
    let missing = Missing { cx, name, tree, template, uses, passed, callers };

    if let Some(candidate) = missing.move_references() {
        candidates.push(candidate);
        return Some(());
    }
    let (name, unread) = (&missing.name, missing.unread());
    let is_related = |other: &&Str| other.split('_').any(|word| word == name) || name.split('_').any(|it| *other == it);
    let near = nearest(name, &unread).or_else(|| unread.iter().find(is_related));
    near.into_iter().for_each(|near| missing.rename(near, candidates));
    candidates.extend(in_scope.iter().filter_map(|code| missing.pass(code)));
    candidates.extend(missing.near_loop_variable());
    let is_shell_style = !name.contains(char::is_lowercase);
    let last = nearest(name, &missing.passed).or(unread.first().filter(|_| unread.len() == 1 && missing.is_only_one()));
    last.into_iter().filter(|_| !is_shell_style).for_each(|near| missing.rename(near, candidates));
    candidates.extend(missing.empty_value().and_then(|code| missing.pass(code)));
    Some(())
}

/// What goes by this name where the call stands, innermost first.
fn namesakes(name: &str, frame: &Frame) -> Vec<String> {
    let (mut found, mut holders) = (Vec::new(), Vec::new());
    for binding in frame.visible_bindings() {
        match binding.binder {
            Binder::For(clause) => {
                found.extend(clause.variables.iter().any(|it| it.name == name).then(|| name.to_string()));
                holders.extend(clause.value_variable().map(|it| it.name.to_string()));
            }
            Binder::Dynamic { iterator, .. } => holders.push(format!("{iterator}.value")),
            _ => {}
        }
    }
    holders.push("each.value".into());
    let holds = |code: &&String| {
        let value = frame.peek(&tfeach_syntax::parse_expression(FileId::NONE, code).tree);
        value.is_some_and(|value| access::names(&value).iter().any(|it| it == name))
    };
    found.extend(holders.iter().filter(holds).map(|holder| format!("{holder}.{name}")));
    found.extend(frame.module().locals.contains_key(name).then(|| format!("local.{name}")));
    found.extend(frame.module().variables.contains_key(name).then(|| format!("var.{name}")));
    found
}

impl Missing<'_> {
    fn read_names(&self) -> Vec<&Str> {
        let mut read = Vec::new();
        self.tree.free_names(&mut |name, _| read.push(name));
        read
    }

    /// The names that are passed and never read.
    fn unread(&self) -> Vec<Str> {
        let read = self.read_names();
        self.passed.iter().filter(|name| !read.contains(name)).cloned().collect()
    }

    fn is_only_one(&self) -> bool {
        self.read_names().into_iter().all(|name| *name == self.name || self.passed.contains(name))
    }

    fn rename(&self, other: &str, candidates: &mut Vec<Candidate>) {
        let name = &self.name;
        let in_template = self.uses.iter().map(|span| Edit::replace(*span, other));
        candidates.push(Candidate::new(message!("Read `{other}` instead of `{name}`"), in_template));
        let keys = self.callers.iter().flat_map(Caller::passed).filter(|(passed, ..)| *passed == other);
        let in_calls = keys.map(|(_, key, _)| Edit::replace(key.span, name.as_str()));
        candidates.push(Candidate::new(message!("Pass `{other}` under the name `{name}`"), in_calls));
    }

    fn near_loop_variable(&self) -> Option<Candidate> {
        let mut found = None;
        for part in self.template.all_parts() {
            let Part::For(it) = part else { continue };
            let body = it.open.span.at_end().to(it.close?.span);
            let near = nearest(&self.name, it.clause.variables.iter().map(|variable| &variable.name));
            found = near.filter(|_| body.contains(self.cx.site)).map(|near| (near, body)).or(found);
        }
        let (near, body) = found?;
        let edits = self.uses.iter().filter(|it| body.contains(**it)).map(|it| Edit::replace(*it, near.as_str()));
        Some(Candidate::new(message!("Read `{near}` instead of `{}`", self.name), edits))
    }

    fn pass(&self, code: &str) -> Option<Candidate> {
        let edits = self.passing(&[(self.name.to_string(), code.into())])?;
        Some(Candidate::new(message!("Pass `{} = {code}` to the template", self.name), edits))
    }

    /// Edits that add names, each with its code, to every call.
    fn passing(&self, items: &[(String, String)]) -> Option<Vec<Edit>> {
        let mut edits = Vec::new();
        let object = write::object(items.iter().map(|(name, code)| (name.as_str(), code.as_str())), 60);
        for caller in self.callers.iter().filter(|_| !items.is_empty()) {
            let variables = caller.variables()?;
            match &variables.kind {
                ExprKind::Object(_) if caller.source.slice(variables.span).split_whitespace().eq(["{}"]) => {
                    edits.push(Edit::replace(variables.span, &object));
                }
                ExprKind::Object(_) => {
                    for (name, code) in items {
                        edits.extend(place::add_item(&caller.source, variables, Some(name), code)?);
                    }
                }
                _ => edits.extend(write::wrap(variables, "merge(", &format!(", {object})"))),
            }
        }
        Some(edits)
    }

    /// For a name that no scenario reads: the empty value that suits its use.
    fn empty_value(&self) -> Option<&'static str> {
        let is_read = |span: &Span| {
            let probe = self.cx.analysis.probe(*span, self.cx.cancel);
            !probe.read_all(|reached| (!reached.frame.is_skipped()).then_some(())).is_empty()
        };
        let suited = |part: &Part| match part {
            Part::For(it) if self.uses.contains(&it.clause.collection.span) => {
                Some(if it.clause.variables.len() > 1 { "{}" } else { "[]" })
            }
            Part::If(it) if self.uses.contains(&it.condition.span) => Some("false"),
            Part::Interpolation { value, .. } if self.uses.contains(&value.span) => Some("\"\""),
            _ => None,
        };
        let code = self.template.all_parts().into_iter().find_map(suited).unwrap_or("null");
        (!self.uses.iter().any(is_read)).then_some(code)
    }

    /// Where the name starts references to the module, passes each of them under a plain name.
    fn move_references(&self) -> Option<Candidate> {
        let (module, _) = self.cx.declaration()?;
        let mut references: Vec<&Expr> = Vec::new();
        self.tree.walk_scoped(&Bound::NONE, &mut |expr, _| {
            let is_reference = |expr| match Target::of(expr) {
                Some(Target::Each(_) | Target::Count(_) | Target::Path(_) | Target::Terraform(_)) => true,
                target => target.is_some_and(|target| module.resolve(&target).is_some()),
            };
            // The attribute of an element, a resource or a module says more than the whole does.
            let is_part =
                expr.as_attr().is_some_and(|it| is_reference(&it.base) && self.name != "var" && self.name != "local");
            let is_found = self.uses.contains(&expr.root().span) && (is_part || is_reference(expr));
            references.extend(is_found.then_some(expr));
            !is_found
        });
        if references.len() != self.uses.len() {
            return None;
        }
        let mut names = Names::at(&self.cx.source, self.cx.site);
        self.passed.iter().for_each(|name| drop(names.fresh(&[name])));
        let (mut items, mut edits) = (Vec::<(String, String)>::new(), Vec::new());
        for reference in &references {
            let code = self.cx.source.slice(reference.span);
            let known = items.iter().find(|item| item.1 == code).map(|item| item.0.clone());
            let name = known.or_else(|| self.passed_as(code)).unwrap_or_else(|| {
                let wishes = wishes(code);
                let name = names.fresh(&wishes.each_ref().map(String::as_str));
                items.push((name.clone(), code.into()));
                name
            });
            edits.push(Edit::replace(reference.span, name));
        }
        edits.extend(self.passing(&items)?);
        let first = self.cx.source.slice(references.first()?.span);
        let is_one = references.iter().all(|it| self.cx.source.slice(it.span) == first);
        let what = if is_one { message!("`{first}`") } else { message!("the `{}` values", self.name) };
        Some(Candidate::new(message!("Pass {what} to the template"), edits).safe())
    }

    /// The name under which every call passes this code already, unless a loop of the template hides it.
    fn passed_as(&self, code: &str) -> Option<String> {
        let name_in = |caller: &Caller| {
            caller.passed().find(|(.., value)| caller.source.slice(value.span) == code).map(|it| it.0.to_string())
        };
        let name = name_in(self.callers.first()?)?;
        let is_hidden = self.tree.any(|it| it.clauses().iter().any(|clause| clause.binds(&name)));
        (!is_hidden && self.callers.iter().all(|caller| name_in(caller).as_ref() == Some(&name))).then_some(name)
    }
}

/// Names for a reference: `region` for `var.region`, and `main_id` for `aws_vpc.main.id`.
fn wishes(code: &str) -> [String; 2] {
    let words: Vec<&str> = code.split('.').map(str::trim).collect();
    let last = |count: usize| names::identifier(&words[words.len().saturating_sub(count)..].join("_"));
    match words[..] {
        ["var" | "local" | "each" | "count" | "terraform", ..] => [last(1), last(words.len())],
        _ => [last(2), last(words.len())],
    }
}
