use crate::prelude::*;

fix! {
    /// Gives `merge` the elements of a list as its arguments.
    ///
    /// ```diff
    ///  output "all" {
    /// -  value = merge([for team in ["a", "b"] : { (team) = 1 }])
    /// +  value = merge([for team in ["a", "b"] : { (team) = 1 }]...)
    ///  }
    /// ```
    [merge_of_list] => propose,
}

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let call = cx.expr()?.as_call()?;
    let list = call.args.iter().find(|it| it.span == cx.finding.span).or(call.args.last())?;
    let is_last = call.args.last()?.span == list.span;
    let later = cx.source.text.get(list.span.end as usize..cx.site.end as usize)?;
    let comma = later
        .trim_start()
        .starts_with(',')
        .then(|| later.find(','))
        .flatten()
        .filter(|_| is_last && call.args.len() == 1);
    let comma = comma.map(|at| {
        Edit::delete(Span { start: list.span.end + at as u32, end: list.span.end + at as u32 + 1, ..list.span })
    });
    let forms = match call.args.len() {
        _ if is_last && call.expands_last => vec![("flatten(", ")")],
        1 => vec![("", "..."), ("flatten(", ")...")],
        _ => vec![("merge(", "...)"), ("merge(flatten(", ")...)")],
    };
    for (open, close) in forms {
        let title =
            if open.contains("flatten") { "Flatten the lists for merge()" } else { "Expand the list with `...`" };
        let candidate = Candidate::new(title, write::wrap(list, open, close).into_iter().chain(comma.clone()));
        candidates.push(candidate.safe().then_fixing(&rules::merge_loses_entries::RULE));
    }
    Some(())
}
