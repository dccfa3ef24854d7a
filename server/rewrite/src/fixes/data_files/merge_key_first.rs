use crate::prelude::*;

fix! {
    /// Moves a YAML `<<` above the mapping's own keys, so that they win.
    ///
    /// ```diff
    ///  output "runners" {
    ///    value = yamldecode(file("${path.module}/runners.yaml"))
    ///  }
    ///  --- runners.yaml
    ///  base: &base
    ///    cores: 2
    ///  large:
    /// +  <<: *base
    ///    cores: 16
    /// -  <<: *base
    /// ```
    [merge_key_overwrites] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let (source, merge) = (&*cx.source, cx.site);
    let indentation = Some(template::line_around(source, merge).0).filter(|it| it.trim().is_empty())?;
    let (lines, column) = (source.lines(), indentation.len());
    let text = |line: usize| source.text[lines.line_range(line)].trim_end();
    let depth = |line: usize| text(line).len() - text(line).trim_start().len();
    let is_data = |line: &usize| !text(*line).is_empty() && !text(*line).trim_start().starts_with(['#', '%']);
    let own = lines.line(merge.start as usize);

    let is_continued =
        |line: &usize| depth(*line) > column || depth(*line) == column && text(*line).trim_start().starts_with("- ");
    let last = (own + 1..lines.line_count()).take_while(is_continued).last().unwrap_or(own);
    let end_of = |line: usize| {
        lines.line_range(line).start + source.text[lines.line_range(line)].trim_end_matches(['\r', '\n']).len()
    };
    let mut first = own;
    for line in (0..own).rev().filter(is_data) {
        // The first key of a list's item follows its dash.
        let is_key =
            text(line).len() - text(line).trim_start_matches([' ', '-']).len() == column && text(line) != "---";
        first =
            if is_key && !(depth(line) == column && text(line).trim_start().starts_with('-')) { line } else { first };
        if depth(line) < column || text(line) == "---" {
            break;
        }
    }
    let entry = source.text.get(merge.start as usize..end_of(last))?;
    let start = lines.line_range(first).start + column;
    let edits = [
        Edit::before(Span::new(source.id, start, start), format!("{entry}\n{indentation}")),
        Edit::delete(Span::new(source.id, end_of(own.checked_sub(1)?), end_of(last))),
    ];
    Some(Candidate::new("Move `<<` above the mapping's own keys", edits))
}
