use crate::prelude::*;

rule! {
    /// A module reads one of its own files by a path that does not start with `path.module`.
    ///
    /// A relative path starts where Terraform runs, in the root module, whichever module it is written in.
    ///
    /// ```diff fails
    ///  module "motd" {
    ///    source = "./motd"
    ///  }
    ///  --- motd/main.tf
    ///  output "text" {
    /// -  value = file("motd.txt")
    /// +  value = file("${path.module}/motd.txt")
    ///  }
    ///  --- motd/motd.txt
    ///  Welcome
    /// ```
    "path-without-module",
    Event(check, [Call("file")]),
}

fn check(event: &Event, frame: &Frame, findings: &mut Vec<Finding>) {
    let Some(missing) = MissingFile::of(event, frame).filter(|it| Path::new(it.path).is_relative()) else { return };
    if frame.module().path.join(missing.path).to_str().is_some_and(|own| exists(own, frame)) {
        let message =
            message!("{} is looked for in the root module, but it is in this one", Message::quoted(missing.path));
        let finding = Finding::warning(&RULE, missing.argument.span, message);
        findings.push(finding.help("Start the path with `${path.module}/`.").failing_at(missing.argument.span));
    }
}
