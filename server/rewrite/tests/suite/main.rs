//! Tests on small projects held in memory. They are one binary because linking is slow.

mod fixes;
mod manual;
