use tfeach_check::rules::fileset_name_without_folder;

use crate::prelude::*;

fix! {
    /// Makes a path or a pattern find the file that is there: by its folder, by `path.module`, or by its spelling.
    ///
    /// ```diff
    ///  resource "terraform_data" "query" {
    ///    for_each = fileset("${path.module}/queries", "*.sql")
    /// -  input    = file(each.value)
    /// +  input    = file("${path.module}/queries/${each.value}")
    ///  }
    ///  --- queries/daily.sql
    ///  select 1;
    /// ```
    [fileset_name_without_folder, path_without_module, misspelt_file_name, fileset_narrowly_misses] => Several(propose),
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let (workspace, span) = (cx.workspace(), cx.finding.span);
    let path = cx.source.around(span).expression()?;
    candidates.push(if let Cause::MisspeltPath { written, meant } = &cx.finding.cause {
        let (written, meant) = (write::string_part(written), write::string_part(meant));
        let start = span.start as usize + cx.source.slice(span).rfind(&written)?;
        let edit = Edit::replace(Span::new(span.file, start, start + written.len()), &meant);
        let candidate = Candidate::new(message!("Change `{written}` to `{meant}`"), [edit]);
        let added = meant.strip_prefix(".{").into_iter().flat_map(|it| it.trim_end_matches('}').split(','));
        match (added.map(|it| format!(".{it}")).find(|it| *it != written), cx.module().map(|it| it.directory)) {
            (Some(added), Some(module)) => {
                candidate.then(move |draft| Some(strip_too(draft, module, &written, &added)))
            }
            _ => candidate,
        }
    } else if cx.finding.rule == &fileset_name_without_folder::RULE {
        let place = cx.finding.related.first()?.span;
        let source = workspace.source(place.file).ok()?;
        let folder = write::inside_quotes(workspace, source.around(place).expression()?);
        // Whatever stood before the name was not its folder.
        let name = match &path.kind {
            ExprKind::Template(it) => it.interpolations().last()?.1,
            _ => path,
        };
        let code = format!("\"{}/{}\"", folder.trim_end_matches('/'), write::inside_quotes(workspace, name));
        Candidate::new("Put the folder in front of the name", [Edit::replace(span, code)])
    } else {
        let code = format!("\"${{path.module}}/{}\"", write::inside_quotes(workspace, path).trim_start_matches("./"));
        Candidate::new("Start the path with `path.module`", [Edit::replace(span, code)])
    });
    Some(())
}

/// Where code takes the `written` extension off names that now may have the `added` one, takes that off too.
fn strip_too(draft: &Draft, module: FileId, written: &str, added: &str) -> Vec<Edit> {
    let (analysis, mut edits) = (draft.after(), Vec::new());
    let mut visit = |expr: &Expr| {
        let Some(call) = expr.as_call_of("trimsuffix").or(expr.as_call_of("replace")) else { return };
        let [name, ending, rest @ ..] = &call.args[..] else { return };
        let keeps_added = || {
            let probe = analysis.probe(name.span, draft.cancel);
            probe.read_all(|reached| Some(reached.value.as_str()?.ends_with(added))).contains(&true)
        };
        if ending.as_string().is_some_and(|it| it == written) && keeps_added() {
            let rest: String = rest.iter().map(|it| format!(", {}", analysis.workspace().text(it.span))).collect();
            let close = format!(", {}{rest})", write::string(added));
            edits.extend(write::wrap(expr, &format!("{}(", call.name.name), &close));
        }
    };
    let module = analysis.workspace().module(module);
    // A module that names the other extension deals with it already.
    if !module.has_expression(added, |it| it.as_string().is_some_and(|it| it == added)) {
        module.sources.iter().for_each(|source| source.body().tree.values(&mut |value| value.walk(&mut visit)));
    }
    edits
}
