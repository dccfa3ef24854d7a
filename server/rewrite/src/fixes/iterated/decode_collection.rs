use crate::prelude::*;

fix! {
    /// Gives a loop the data that it is given as text: reads or decodes the file, or drops the call that encoded it.
    ///
    /// ```diff
    ///  resource "terraform_data" "pool" {
    /// -  for_each = yamldecode("${path.module}/pools.yaml")
    /// +  for_each = yamldecode(file("${path.module}/pools.yaml"))
    ///  }
    ///  --- pools.yaml
    ///  web: 2
    /// ```
    [not_a_collection, invalid_data, wrong_access] => Several(decode_file),
    [not_a_collection] => Several(drop_encoding),
}

/// Adds the missing half of reading a data file: `file()` around its path, or the call that decodes its text.
fn decode_file(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    for path in cx.undecoded_paths() {
        let candidate = Candidate::new("Read the file with file()", write::wrap(path, "file(", ")"));
        candidates.push(candidate.then_fixing(&rules::for_each_list::RULE));
    }
    let (_, text) = cx.culprit().filter(|it| it.0.kind() == Kind::String)?;
    let written = cx.written(text).0;
    let function = cx.decoder_for(written.as_call_of("file").or(written.as_call_of("templatefile"))?.args.first()?)?;
    // Other code may need the local as text.
    for place in [written, text] {
        let candidate =
            Candidate::new(message!("Decode with {function}()"), write::wrap(place, &format!("{function}("), ")"));
        candidates.push(candidate.ambiguous().then_fixing(&rules::for_each_list::RULE));
    }
    Some(())
}

/// Lets a loop have the collection that was encoded on its way there, or decodes it again if the text is needed too.
fn drop_encoding(cx: &Context, candidates: &mut Vec<Candidate>) -> Option<()> {
    let origin = cx.refused_value()?.origin();
    let source = cx.workspace().source(origin.file).ok()?;
    let around = source.around(origin);
    let encoded = around.expression()?;
    let call = encoded.as_call().filter(|it| matches!(it.name.name.as_str(), "jsonencode" | "yamlencode" | "join"))?;
    let name = &call.name.name;
    // A local may have other readers, which would be given a collection without failing.
    let is_private = origin == cx.site || around.expressions.iter().any(|it| it.as_call_of("templatefile").is_some());
    if is_private {
        candidates.push(Candidate::new(
            message!("Remove {name}()"),
            place::unwrap(cx.workspace(), origin, call.args.last()?.span),
        ));
    }
    if let Some(format) = name.strip_suffix("encode") {
        let edits = write::wrap(cx.around().expression()?, &format!("{format}decode("), ")");
        candidates.push(Candidate::new(message!("Decode with {format}decode()"), edits));
    }
    Some(())
}
