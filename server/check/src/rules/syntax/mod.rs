pub mod for_brackets;
pub mod second_for_clause;
pub mod too_many_loop_variables;
