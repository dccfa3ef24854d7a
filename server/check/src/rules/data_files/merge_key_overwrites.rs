use crate::prelude::*;

rule! {
    /// A YAML `<<` replaces a value that its own mapping sets.
    ///
    /// In other YAML tools a mapping's own keys always win. `yamldecode` applies the keys in the order written, so `<<`
    /// has to come first.
    ///
    /// ```diff misleads
    ///  output "runners" {
    ///    value = yamldecode(file("${path.module}/runners.yaml"))
    ///  }
    ///  --- runners.yaml
    ///  small: &small { os: linux, cores: 2 }
    ///  large:
    /// +  <<: *small
    ///    cores: 16
    /// -  <<: *small
    /// ```
    "merge-key-overwrites",
    Event(check, [Call("yamldecode")]),
}

fn check(event: &Event, _: &Frame, findings: &mut Vec<Finding>) {
    let Some((call, notes)) = rendered::notes(event) else { return };
    let report = |note: &Note| {
        let Note::MergeOverwrites { key, own, merge } = note else { return None };
        let message = message!("this `<<` replaces the value that the mapping itself gives {}", Message::quoted(key));
        let finding = Finding::warning(&RULE, *merge, message)
            .help("`yamldecode` applies keys in the order written. Move the `<<` above the mapping's own keys.");
        Some(finding.related(*own, "this value is lost").related(call.span, DECODED_HERE))
    };
    findings.extend(notes.iter().filter_map(report).take(MAX_FINDINGS));
}
