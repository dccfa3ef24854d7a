//! Tests of the parser, through its public functions.

mod any_text;
mod json;
mod limits;
mod mistakes;
mod outline;
mod probes;
mod recovery;
mod trees;

const FILE: tfeach_syntax::FileId = tfeach_syntax::FileId(0);
