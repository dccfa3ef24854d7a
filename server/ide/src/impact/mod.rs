//! An edit's impact as people read it: a report, and marks on the blocks that it changes.

mod marks;
mod report;

pub use marks::Marks;
pub use report::Page;
