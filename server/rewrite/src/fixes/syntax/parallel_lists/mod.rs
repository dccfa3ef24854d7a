mod attributes;
mod merge;
mod readers;
mod walk;

use self::merge::Merge;
use self::walk::Walk;
use crate::prelude::*;

fix! {
    /// Repairs a loop that names one variable for each of several lists.
    ///
    /// The lists become one list of objects wherever they are written: in types, defaults, values files, locals,
    /// module calls and the template's call. Other code that reads one of them gets it from a splat. Where the lengths
    /// differ, or the data is computed or in a file of another format, the loop runs over one list and indexes the rest.
    /// Where the collection holds rows already, one variable takes each row.
    ///
    /// ```diff
    ///  locals {
    /// -  listener_names = ["web", "secure"]
    /// -  listener_ports = [80, 443]
    /// -  listener_modes = ["HTTP", "TLS"]
    /// +  listeners = [
    /// +    { name = "web", port = 80, mode = "HTTP" },
    /// +    { name = "secure", port = 443, mode = "TLS" },
    /// +  ]
    ///  }
    ///
    ///  output "urls" {
    /// -  value = [for name, port, mode in local.listener_names : "${mode}://${name}:${port}"]
    /// +  value = [for listener in local.listeners : "${listener.mode}://${listener.name}:${listener.port}"]
    ///  }
    /// ```
    [too_many_loop_variables] => Several(propose),
}

const MERGE_TITLE: &str = "Merge parallel lists into a list of objects";
const INDEX_TITLE: &str = "Loop over one list and index the others";
const PARTS_TITLE: &str = "Read the parts from one loop variable";

fn propose(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    // Where a call finds the fault, the site is that call, and the finding is shown at the loop.
    let site = cx.finding.span;
    let cx = &Context { site, source: cx.workspace().source(site.file).ok()?, ..*cx };
    let walk = Walk::at(cx)?;
    let parts = taken_apart(cx, &walk).map(|edits| Candidate::new(PARTS_TITLE, edits));
    let merged = walk.lists.first().and_then(|_| merged(cx, &walk)).map(|edits| Candidate::new(MERGE_TITLE, edits));
    let indexed = (0..walk.lists.len()).map(|driver| Candidate::new(INDEX_TITLE, indexed(cx, &walk, driver)));
    // The loop has never run, so it may have other faults, and its result may not suit its place.
    let finish = |it: Candidate| rules::all().iter().fold(it, |it, rule| it.then_fixing(rule));
    candidates.extend(parts.into_iter().chain(merged).chain(indexed).map(finish));
    Some(())
}

/// Where the collection holds the rows already, the variables were meant to take each one apart.
fn taken_apart(cx: &Context, walk: &Walk) -> Option<Vec<Edit>> {
    let (variables, collection) = (&walk.clause.variables, &walk.clause.collection);
    let row = cx
        .values(collection)
        .iter()
        .filter(|it| it.kind().is_collection())
        .map(shape::element)
        .find(|it| it.kind().is_collection())?;
    let is_tuple = matches!(row.ty(), Type::Tuple(parts) if parts.len() == variables.len())
        || row.as_items().is_some_and(|it| it.len() == variables.len());
    let attributes = access::names(&row);
    let is_object = variables.iter().all(|variable| attributes.contains(&variable.name));
    if walk.head != walk.clause.span || !is_object && (!is_tuple || !walk.lists.is_empty()) {
        return None;
    }
    let element = Names::at(&cx.source, walk.head).element_of(collection);
    let mut edits = vec![Edit::replace(variables.first()?.span.to(variables.last()?.span), &element)];
    for (position, variable) in variables.iter().enumerate() {
        let step = if is_object { write::attribute(&variable.name) } else { format!("[{position}]") };
        edits.extend(walk.uses(variable).into_iter().map(|span| Edit::replace(span, format!("{element}{step}"))));
    }
    Some(edits)
}

fn merged(cx: &Context, walk: &Walk) -> Option<Vec<Edit>> {
    let mut merge = Merge::new(cx, walk)?;
    let collection = merge.lists(walk)?;
    let noun = names::singular(&merge.name);
    let noun = if noun == merge.name { format!("{noun}_item") } else { noun };
    let element = Names::at(&cx.source, walk.head).fresh(&[&noun, &format!("{noun}_item")]);
    let position = walk.position.map(|position| format!("{}, ", position.name)).unwrap_or_default();
    merge.edits.push(Edit::replace(walk.head, format!("for {position}{element} in {collection}")));
    for list in &walk.lists {
        let field = format!("{element}{}", write::attribute(&list.field()));
        merge.edits.extend(walk.uses(list.variable).into_iter().map(|span| Edit::replace(span, &field)));
    }
    merge.finish()
}

fn indexed(cx: &Context, walk: &Walk, driver: usize) -> Vec<Edit> {
    let fresh = || Names::at(&cx.source, walk.head).fresh(&["index", "position"]);
    let index = walk.position.map_or_else(fresh, |position| position.name.to_string());
    let (variable, code) = (&walk.lists[driver].variable.name, &walk.lists[driver].code.text);
    // In `for index, label in label`, the element would hide its list.
    let hides = walk.lists.iter().any(|list| list.code.expr.root().as_name() == Some(variable));
    let head = if hides {
        format!("for {index} in range(length({code}))")
    } else {
        format!("for {index}, {variable} in {code}")
    };
    let mut edits = vec![Edit::replace(walk.head, head)];
    for (_, list) in walk.lists.iter().enumerate().filter(|(position, _)| hides || *position != driver) {
        let is_term = Precedence::of(&list.code.expr) == Precedence::Term;
        let element =
            if is_term { format!("{}[{index}]", list.code.text) } else { format!("({})[{index}]", list.code.text) };
        edits.extend(walk.uses(list.variable).into_iter().map(|span| Edit::replace(span, &element)));
    }
    edits
}
