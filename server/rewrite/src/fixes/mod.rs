//! The fixes. Each is one kind of repair, in one file that starts with an example of it.
//!
//! A fix only proposes: it writes [`Candidate`]s from the code and the values, and need not be sure of them. The
//! engine applies each in memory and offers those that work.

use tfeach_check::secrets::Secrets;

use crate::prelude::*;

/// One kind of repair.
pub struct Fixer {
    module: &'static str,
    docs: &'static str,
    /// Each function that proposes, with the rules whose findings it is given.
    proposers: &'static [(&'static [&'static Rule], Propose)],
}

enum Propose {
    One(fn(&Context) -> Option<Candidate>),
    /// Adds candidates, the best first. It returns an `Option` only so that it can give up with `?`.
    Several(fn(&Context, &mut Vec<Candidate>) -> Option<()>),
}

/// Declares a file's `FIXER`: the modules of the rules that it serves, and the function that proposes. The doc
/// comment has a summary, then an example in a `diff` fence, which runs as a test.
macro_rules! fix {
    ($(#[doc = $line:literal])+ $([$($rule:ident),+ $(,)?] => $kind:ident($propose:path)),+ $(,)?) => {
        pub(crate) static FIXER: crate::fixes::Fixer = crate::fixes::Fixer {
            module: module_path!(),
            docs: concat!($($line, "\n"),+),
            proposers: &[$((&[$(&tfeach_check::rules::$rule::RULE),+], crate::fixes::Propose::$kind($propose))),+],
        };
    };
}

/// Lists the fixes by family. Of the fixes for one finding, an earlier one is preferred.
macro_rules! fixes {
    ($($family:ident: [$($fix:ident),+ $(,)?]),+ $(,)?) => {
        static FIXERS: &[&Fixer] = &[$($(&$family::$fix::FIXER),+),+];
    };
}

fixes! {
    iterated: [
        unquote_reference,
        decode_collection,
        use_loop_variables,
        switch_with_count,
        iterate_map,
        give_keys,
        iterate_public_keys,
        make_count_whole,
        fold_count,
        match_branches,
        make_collection,
    ],
    keys: [
        enclose_key,
        separate_keys,
        choose_key,
        move_depends_on,
        key_by_source,
        keep_length_known,
        add_switch_variable,
        refactor,
    ],
    instances: [
        bracket_key,
        count_elements,
        use_own_element,
        pick_instance,
        flatten_collection,
        read_elements,
        distinct_lookup,
        composite_key,
        correct_address,
        follow_instances,
        iterate_with_for_each,
        correct_lookup,
        correct_name,
        guard_index,
        break_cycle,
        read_through_self,
    ],
    iterators: [
        read_from_entry,
        use_iterator,
        collect_instances,
        carry_iterator,
        complete_dynamic,
        dynamic_to_argument,
        flatten_dynamic,
    ],
    templates: [
        pass_template_name,
        align_directives,
        repair_directive,
        terraform_markers,
        escape_marker,
        pick_attribute,
        write_collection,
        guard_null_text,
        encode_value,
    ],
    data_files: [
        drop_last_comma,
        decode_documents,
        merge_key_first,
        trim_byte_order_mark,
        correct_path,
    ],
    types: [
        wrap_type_in_object,
        put_under_key,
        declare_attribute,
        handle_null,
        reshape_arguments,
        join_collections,
        make_condition,
        reshape_value,
        change_type,
        write_plain_value,
        add_declaration,
        correct_form,
    ],
    syntax: [enclose_lines, nest_for_clauses, parallel_lists, index_lists],
    misleading: [compare_alike, default_for_null, pad_numbers, remove_conversion],
}

mod data_files;
mod instances;
mod iterated;
mod iterators;
mod keys;
mod misleading;
pub mod support;
mod syntax;
mod templates;
mod types;

impl Fixer {
    /// The name of its file, such as `composite_key`.
    pub fn name(&self) -> &'static str {
        self.module.rsplit("::").next().unwrap_or(self.module)
    }
    /// The first paragraph of the explanation.
    pub fn summary(&self) -> String {
        self.explanation().split("\n\n").next().unwrap_or_default().into()
    }

    /// The summary and examples, in Markdown.
    pub fn explanation(&self) -> String {
        tfeach_check::rules::example::markdown(self.docs)
    }

    pub fn serves(&self, rule: &Rule) -> bool {
        self.proposers.iter().any(|(rules, _)| rules.contains(&rule))
    }

    pub(crate) fn candidates(&'static self, context: &Context) -> Vec<Candidate> {
        let mut all = Vec::new();
        for (_, propose) in self.proposers.iter().filter(|(rules, _)| rules.contains(&context.finding.rule)) {
            let mut own = Vec::new();
            match propose {
                Propose::One(propose) => own.extend(propose(context)),
                Propose::Several(propose) => _ = propose(context, &mut own),
            }
            all.append(&mut own);
        }
        let secrets = Secrets::of(context.analysis, Vec::new());
        let replaces_fallback = !all.is_empty() && context.is_under_try();
        for candidate in &mut all {
            candidate.fixer = Some(self);
            secrets.hide(&mut candidate.action, &context.finding.secrets);
            if context.finding.reads_given {
                tfeach_check::secrets::hide_unwritten(context.workspace(), &[context.site.file], &mut candidate.action);
            }
            if replaces_fallback && candidate.is_safe() {
                candidate.effect = Effect::Values;
            }
        }
        all
    }
}

pub fn all() -> &'static [&'static Fixer] {
    FIXERS
}
