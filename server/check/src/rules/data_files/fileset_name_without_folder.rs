use crate::prelude::*;

rule! {
    /// A name from `fileset` is read without the folder that it was found in.
    ///
    /// `fileset(folder, pattern)` gives paths that start below `folder`. Put the folder in front again to read the files.
    ///
    /// ```diff fails
    ///  resource "terraform_data" "query" {
    ///    for_each = fileset("${path.module}/queries", "*.sql")
    /// -  input    = file(each.value)
    /// +  input    = file("${path.module}/queries/${each.value}")
    ///  }
    ///  --- queries/daily.sql
    ///  select 1;
    /// ```
    "fileset-name-without-folder",
    Event(check, [Call("file")]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Some(missing) = MissingFile::of(event, frame) else { return };
    let mut found = None;
    missing.argument.walk(&mut |part| found = found.take().or_else(|| in_its_folder(part, frame)));
    findings.extend(found.map(|(path, folder)| {
        missing
            .report(&RULE, &path, frame)
            .help("`fileset` gives names without the folder that it searches. Put that folder in front of the name.")
            .related(folder, "the name is relative to this folder")
    }));
}

/// The whole path and the folder's code, if the expression is a name that `fileset` gave.
fn in_its_folder(expr: &Expr, frame: &Frame) -> Option<(String, Span)> {
    let name = frame.peek(expr)?;
    let source = frame.workspace().source(name.origin().file).ok()?;
    let folder = source.around(name.origin()).expression()?.argument_of("fileset")?;
    let path = format!("{}/{}", frame.peek(folder).filter(|it| !it.is_secret())?.as_str()?, name.as_str()?);
    exists(&path, frame).then_some((path, folder.span))
}
