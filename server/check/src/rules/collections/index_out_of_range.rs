use crate::prelude::*;

rule! {
    /// An index is past the end of a list, negative or fractional.
    ///
    /// Positions start at 0, so the last is one less than the length. `element()` wraps around, and takes `-1` for the last.
    ///
    /// ```diff fails
    ///  output "last" {
    /// -  value = ["a", "b"][2]
    /// +  value = ["a", "b"][1]
    ///  }
    /// ```
    "index-out-of-range",
    Fault(check),
}

fn check(fault: &Fault, frame: &Frame) -> Option<Finding> {
    let read = Read::of(fault).filter(|read| read.error == AccessError::OutOfRange)?;
    let (subject, key) = (read.subject(frame), Message::value(read.key));
    let (one, many) = if read.block(frame).is_some() { ("instance", "instances") } else { ("element", "elements") };
    let message = match describe::visible_length(read.base) {
        Some(length) => {
            message!("{subject} has {}, so there is none at index {key}", describe::counted(length, one, many))
        }
        None => message!("{subject} has no {one} at index {key}"),
    };
    let finding = read
        .error_with_source(&RULE, frame, message)
        .help("An index is a whole number from 0 to one less than the length. To wrap around, use `element()`.");
    let driver = read.index().and_then(|index| trail::driver(frame, index, |_, source| Some(source.span)));
    Some(driver.into_iter().fold(finding, |finding, span| finding.related(span, "the index comes from here")))
}
