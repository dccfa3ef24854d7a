use tfeach_check::rules::{indented_directive, invalid_data};

use crate::prelude::*;

fix! {
    /// Walks the first of several lists with an index, and reads the others at that index.
    ///
    /// ```diff
    ///  output "hosts" {
    ///    value = templatefile("${path.module}/hosts.tftpl", { names = ["web"], addresses = ["192.0.2.10"] })
    ///  }
    ///  --- hosts.tftpl
    /// -%{ for name, address in names, addresses ~}
    /// -${address} ${name}
    /// +%{ for index, name in names ~}
    /// +${addresses[index]} ${name}
    ///  %{ endfor ~}
    /// ```
    [too_many_loop_variables, malformed_directive] => One(propose),
}

fn propose(cx: &Context) -> Option<Candidate> {
    let (span, source) = (cx.finding.span, &*cx.workspace().source(cx.finding.span.file).ok()?);
    let (whole, _) = template::around(source, span)?;
    let clause = whole.clauses().into_iter().find(|clause| clause.span.contains(span))?;
    let ExprKind::Invalid(lists) = &clause.collection.kind else { return None };
    let ([first, others @ ..], [walked, indexed @ ..]) = (&clause.variables[..], &lists[..]) else { return None };
    let last = others.last().filter(|_| others.len() == indexed.len())?;
    let index = Names::at(source, span).fresh(&["index", "position"]);
    let mut edits = vec![
        Edit::replace(first.span.to(last.span), format!("{index}, {}", first.name)),
        Edit::delete(walked.span.at_end().to(clause.collection.span)),
    ];
    for (variable, list) in others.iter().zip(indexed) {
        let element = format!("{}[{index}]", cx.term(list));
        edits.extend(whole.reads_of(variable).into_iter().map(|read| Edit::replace(read.span, &element)));
    }
    let candidate = Candidate::new("Walk the first list, and index the others", edits);
    Some(candidate.then_fixing(&indented_directive::RULE).then_fixing(&invalid_data::RULE))
}
