use crate::prelude::*;

rule! {
    /// The text of a file or template is given where an object is needed.
    ///
    /// `file` and `templatefile` return a string, whatever is in it. `kubernetes_manifest.manifest` and variables of
    /// an object type need the structure itself, so decode the text with `yamldecode` or `jsondecode`.
    ///
    /// ```diff fails
    ///  resource "kubernetes_manifest" "space" {
    /// -  manifest = templatefile("${path.module}/space.yaml.tftpl", { name = "billing" })
    /// +  manifest = yamldecode(templatefile("${path.module}/space.yaml.tftpl", { name = "billing" }))
    ///  }
    ///  --- space.yaml.tftpl
    ///  kind: Namespace
    ///  metadata:
    ///    name: ${name}
    /// ```
    "text-for-object",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let (name, span, mismatch, declaration): (String, Span, &Mismatch, Span) = match fault {
        Fault::Argument { attribute, mismatch, .. } => {
            (attribute.name.name.to_string(), attribute.value.span, mismatch, Span::NONE)
        }
        Fault::Assignment { variable, span, mismatch, .. } => {
            (format!("var.{}", variable.name), *span, (*mismatch)?, variable.declaration())
        }
        _ => return None,
    };
    let is_open_object = mismatch.wanted.as_object().is_some_and(|object| object.attributes().is_empty());
    if mismatch.found.kind() != Kind::String
        || !mismatch.wanted.kind().is_collection()
        || !(is_open_object || is_rendered(&mismatch.found))
    {
        return None;
    }
    let source = frame.workspace().source(span.file).ok()?;
    let given = source.around(span).attribute.filter(|_| mismatch.path.is_empty());
    let subject = given.map_or("it".into(), |given| describe::subject(frame.workspace(), &given.value));
    let message = message!(
        "`{}` needs {}, but {subject} is text",
        describe::path(&name, mismatch),
        describe::a_type(&mismatch.wanted)
    );
    let finding = Finding::error(&RULE, span, message).help("Decode the text with `yamldecode()` or `jsondecode()`.");
    Some(finding.related(declaration, "the type is declared here"))
}

fn is_rendered(value: &Value) -> bool {
    value.as_text().is_some() || value.as_unknown().is_some_and(|unknown| matches!(unknown.shape, Shape::Sample(_)))
}
