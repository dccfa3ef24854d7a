use crate::prelude::*;
use crate::rules::support::template_text::{KEYWORDS, is_set_by_script};

rule! {
    /// `${…}` that is meant for a shell is read by Terraform.
    ///
    /// Terraform takes every `${…}` in a string, a heredoc or a template as its own. Write `$${NAME}` to leave `${NAME}`
    /// in the output. `$NAME` needs no escape. `${1}` is valid Terraform, and quietly becomes `1`.
    ///
    /// ```diff fails
    ///  output "script" {
    ///    value = <<-EOT
    ///      for DIR in inbox outbox; do
    /// -      mkdir -p "/srv/${DIR}"
    /// +      mkdir -p "/srv/$${DIR}"
    ///      done
    ///    EOT
    ///  }
    /// ```
    "unescaped-shell-variable",
    Syntax(when_it_is_no_expression),
    Fault(in_template),
    Reference(in_configuration),
    Event(arguments_in_template, [Rendering]),
    File(arguments_in_heredocs),
}

fn when_it_is_no_expression(error: &SyntaxError, _: &Source) -> Option<Finding> {
    (error.kind == SyntaxErrorKind::Interpolation).then(|| Finding::error(&RULE, error.span, &error.message))
}

fn in_template(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let Fault::TemplateName { name, expr, call, variables } = fault else { return None };
    let source = frame.workspace().source(expr.span.file).ok()?;
    let (marker, passed) = (marker_around(&source, expr)?, access::names(variables));
    let is_upper = |name: &str| !name.contains(char::is_lowercase);
    let stands_out = is_upper(name) && !passed.iter().any(|it| is_upper(it)) && nearest(name, &passed).is_none();
    // `PORT=${PORT}` hands a value to the script, so there the name is one that the call forgot.
    let is_own = is_set_by_script(&source.text, name) && !is_handed_over(&source, marker);
    let is_shells = stands_out || is_own || words::is_shell_variable(name);
    is_shells
        .then(|| report(marker, name, "the call does not pass it").related(call.span, "the template is rendered here"))
}

fn is_handed_over(source: &Source, marker: Span) -> bool {
    let written = source.slice(marker);
    let name = written.trim_matches(['$', '{', '}']);
    ["", "\"", "'"].iter().any(|quote| source.text.contains(&format!("{name}={quote}{written}")))
}

pub(crate) fn in_configuration(used: &Use, site: &Site) -> Option<Finding> {
    let Target::Bare(name) = used.target else { return None };
    let source = site.workspace.source(used.expr.span.file).ok()?;
    let marker = marker_around(&source, used.expr)?;
    let is_declared = site.module.variables.contains_key(name) || site.module.locals.contains_key(name);
    let is_ours =
        is_declared || KEYWORDS.contains(&name.as_str()) || matches!(name.as_str(), "self" | "each" | "count");
    let is_shells = !is_ours || is_set_by_script(source.slice(used.attribute.value.span), name);
    is_shells.then(|| report(marker, name, "nothing here has that name"))
}

/// The `${NAME}` that holds this name and nothing else. A shell allows no spaces in it.
fn marker_around(source: &Source, name: &Expr) -> Option<Span> {
    let marker = Span { start: name.span.start.checked_sub(2)?, end: name.span.end + 1, ..name.span };
    Some(marker).filter(|it| source.slice(*it).starts_with("${") && source.slice(*it).ends_with('}'))
}

fn report(marker: Span, name: &str, problem: &str) -> Finding {
    Finding::error(&RULE, marker, message!("Terraform reads `${{{name}}}` itself, and {problem}"))
        .help(message!("If it is meant for a shell or another program, write `$${{{name}}}`."))
}

fn arguments_in_template(event: &Event, _: &Frame, findings: &mut Vec<Finding>) {
    if let Event::Rendering { template, .. } = event
        && template.text.starts_with("#!")
    {
        script_arguments(&template.template().tree, findings);
    }
}

fn arguments_in_heredocs(source: &Source, role: Role, findings: &mut Vec<Finding>) {
    if matches!(role, Role::Config) && source.text.contains("#!") {
        source.body().tree.values(&mut |value| {
            if source.slice(value.span).contains("#!") {
                value.walk(&mut |expr| script_arguments(expr, findings));
            }
        });
    }
}

fn script_arguments(script: &Expr, findings: &mut Vec<Finding>) {
    let ExprKind::Template(template) = &script.kind else { return };
    for part in template.parts.iter().filter(|_| template.form != TemplateForm::Quoted) {
        part.walk(&mut |part| {
            if let Part::Interpolation { marker, value: Expr { kind: ExprKind::Number(digit), .. } } = part
                && marker.span.range().len() == "${1}".len()
            {
                let message =
                    message!("Terraform turns `${{{digit}}}` into `{digit}`, so the script never reads its argument");
                findings.push(Finding::warning(&RULE, marker.span, message).help(message!("Write `$${{{digit}}}`.")));
            }
        });
    }
}
