use tfeach_eval::Workspace;
use tfeach_syntax::{Expr, ExprKind, Span, TemplateForm};

use super::{Candidate, Context};
use crate::edit::{Edit, template, write};
use crate::rules::fileset_name_without_folder;
use crate::tree::Surroundings;

fix! {
    /// Makes a path or a pattern find the file that is there: by its folder, by `path.module`, or by its spelling.
    ///
    /// ```hcl before
    /// resource "terraform_data" "query" {
    ///   for_each = fileset("${path.module}/queries", "*.sql")
    ///   input    = file(each.value)
    /// }
    /// --- queries/daily.sql
    /// select 1;
    /// ```
    ///
    /// ```hcl after
    /// resource "terraform_data" "query" {
    ///   for_each = fileset("${path.module}/queries", "*.sql")
    ///   input    = file("${path.module}/queries/${each.value}")
    /// }
    /// --- queries/daily.sql
    /// select 1;
    /// ```
    [fileset_name_without_folder, path_without_module, misspelt_file_name, fileset_narrowly_misses],
    propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (workspace, span) = (cx.workspace(), cx.finding.span);
    let path = Surroundings::of(&cx.source, span).expression()?;
    candidates.push(if let Some((written, meant)) = &cx.finding.respelling {
        let (written, meant) = (write::string_part(written), write::string_part(meant));
        let start = span.start as usize + cx.source.slice(span).rfind(&written)?;
        let edit = Edit::replace(Span::new(span.file, start, start + written.len()), &meant);
        Candidate::new(format!("Change `{written}` to `{meant}`"), [edit])
    } else if cx.finding.rule.name == fileset_name_without_folder::RULE.name {
        let place = cx.finding.related.first()?.span;
        let source = workspace.source(place.file).ok()?;
        let folder = inside_quotes(workspace, Surroundings::of(&source, place).expression()?);
        // Whatever stood before the name was not its folder.
        let name = match &path.kind {
            ExprKind::Template(it) => template::interpolations(it).last()?.1,
            _ => path,
        };
        let code = format!("\"{}/{}\"", folder.trim_end_matches('/'), inside_quotes(workspace, name));
        Candidate::new("Put the folder in front of the name", [Edit::replace(span, code)])
    } else {
        let code = format!("\"${{path.module}}/{}\"", inside_quotes(workspace, path).trim_start_matches("./"));
        Candidate::new("Start the path with `path.module`", [Edit::replace(span, code)])
    });
    Some(())
}

/// The expression as part of a quoted template.
fn inside_quotes(workspace: &Workspace, expr: &Expr) -> String {
    let text = workspace.text(expr.span);
    let is_quoted = match &expr.kind {
        ExprKind::Template(template) => template.form == TemplateForm::Quoted,
        kind => matches!(kind, ExprKind::String(_)),
    };
    let inside = text.strip_prefix('"').and_then(|it| it.strip_suffix('"')).filter(|_| is_quoted);
    inside.map_or_else(|| format!("${{{text}}}"), String::from)
}
