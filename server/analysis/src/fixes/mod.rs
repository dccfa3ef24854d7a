//! The fixes. Each is one kind of repair, in one file that starts with an example of it.
//!
//! A fix only proposes: it writes [`Candidate`]s from the code and the values, and need not be sure of them. The
//! engine applies each in memory and offers those that work.

mod affected;
mod batch;
mod candidate;
pub mod conditions;
mod context;
mod depth;
mod effect;
mod fix_all;
mod further;
mod guard;
mod key_code;
mod list_order;
mod nest;
mod prelude;
mod site;
mod uncovered;
mod upstream;
mod verify;
mod walked;

pub use candidate::{Candidate, Refusal};
pub(crate) use context::Context;
use depth::Depth;
use tfeach_eval::Cancel;

use crate::secrets::Secrets;
use crate::{Analysis, Finding, Rule};

pub use effect::Effect;
pub use fix_all::{FixLevel, Fixed, Repair};
pub(crate) use guard::{Compared, require_same_plans};

pub use crate::edit::Edit;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fix {
    pub title: String,
    pub effect: Effect,
    /// The name of the [`Fixer`] that proposed it. A refactoring has none.
    pub fixer: Option<&'static str>,
    /// Minimal, apart, and in order of path and place.
    pub edits: Vec<Edit>,
}

impl Fix {
    pub fn is_safe(&self) -> bool {
        self.effect == Effect::None
    }
}

/// One kind of repair.
pub struct Fixer {
    module: &'static str,
    docs: &'static str,
    /// Each function that proposes, with the rules whose findings it is given.
    proposers: &'static [(&'static [&'static Rule], Propose)],
}

/// Adds candidates, the best first. It returns an `Option` only so that it can give up with `?`.
type Propose = fn(&Context, &mut Vec<Candidate>) -> Option<()>;

/// Declares a file's `FIXER`: the modules of the rules that it serves, and the function that proposes. The doc
/// comment has a summary, then examples in `diff` fences, which run as tests.
macro_rules! fix {
    ($(#[doc = $line:literal])+ $([$($rule:ident),+ $(,)?] => $propose:path),+ $(,)?) => {
        pub(super) static FIXER: super::Fixer = super::Fixer {
            module: module_path!(),
            docs: concat!($($line, "\n"),+),
            proposers: &[$((&[$(&crate::rules::$rule::RULE),+], $propose)),+],
        };
    };
}

/// Lists the fixes. Of the fixes for one finding, an earlier one is preferred.
macro_rules! fixes {
    ($($module:ident),+ $(,)?) => {
        static FIXERS: &[&Fixer] = &[$(&$module::FIXER),+];
    };
}

fixes! {
    // What is iterated.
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

    // Keys.
    enclose_key,
    separate_keys,
    choose_key,
    move_depends_on,
    key_by_source,
    keep_length_known,
    add_switch_variable,
    refactor,

    // Instances and iterators.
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
    correct_import,
    read_through_self,
    read_from_entry,
    use_iterator,
    collect_instances,
    insert_value,
    carry_iterator,
    complete_dynamic,
    dynamic_to_argument,
    flatten_dynamic,

    // Templates and data files.
    pass_template_name,
    align_directives,
    repair_directive,
    terraform_markers,
    escape_marker,
    unescape_marker,
    pick_attribute,
    write_collection,
    guard_null_text,
    indent_value,
    encode_value,
    drop_last_comma,
    decode_documents,
    quote_key,
    merge_key_first,
    trim_byte_order_mark,
    correct_path,

    // Types.
    wrap_type_in_object,
    put_under_key,
    declare_attribute,
    default_attribute,
    handle_null,
    expand_merge,
    reshape_arguments,
    join_collections,
    make_condition,
    reshape_value,
    change_type,
    write_plain_value,

    // Syntax.
    enclose_lines,
    nest_for_clauses,
    parallel_lists,
    index_lists,

    // Code that plans and does not do what it says.
    compare_alike,
    pad_numbers,
    remove_conversion,
}

mod add_switch_variable;
mod align_directives;
mod bracket_key;
mod break_cycle;
mod carry_iterator;
mod change_type;
mod choose_key;
mod collect_instances;
mod compare_alike;
mod complete_dynamic;
mod composite_key;
mod correct_address;
mod correct_import;
mod correct_lookup;
mod correct_name;
mod correct_path;
mod count_elements;
mod declare_attribute;
mod decode_collection;
mod decode_documents;
mod default_attribute;
mod distinct_lookup;
mod drop_last_comma;
mod dynamic_to_argument;
mod enclose_key;
mod enclose_lines;
mod encode_value;
mod escape_marker;
mod expand_merge;
mod flatten_collection;
mod flatten_dynamic;
mod fold_count;
mod follow_instances;
mod give_keys;
mod guard_index;
mod guard_null_text;
mod handle_null;
mod indent_value;
mod index_lists;
mod insert_value;
mod iterate_map;
mod iterate_public_keys;
mod iterate_with_for_each;
mod join_collections;
mod keep_length_known;
mod key_by_source;
mod make_collection;
mod make_condition;
mod make_count_whole;
mod match_branches;
mod merge_key_first;
mod move_depends_on;
mod nest_for_clauses;
mod pad_numbers;
mod parallel_lists;
mod pass_template_name;
mod pick_attribute;
mod pick_instance;
mod put_under_key;
mod quote_key;
mod read_elements;
mod read_from_entry;
mod read_through_self;
mod refactor;
mod remove_conversion;
mod repair_directive;
mod reshape_arguments;
mod reshape_value;
mod separate_keys;
mod switch_with_count;
mod terraform_markers;
mod trim_byte_order_mark;
mod unescape_marker;
mod unquote_reference;
mod use_iterator;
mod use_loop_variables;
mod use_own_element;
mod wrap_type_in_object;
mod write_collection;
mod write_plain_value;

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
        crate::rules::example::markdown(self.docs)
    }

    pub fn serves(&self, rule: &Rule) -> bool {
        self.proposers.iter().any(|(rules, _)| rules.contains(&rule))
    }

    fn candidates(&'static self, context: &Context) -> Vec<Candidate> {
        let mut all = Vec::new();
        for (_, propose) in self.proposers.iter().filter(|(rules, _)| rules.contains(&context.finding.rule)) {
            let mut own = Vec::new();
            propose(context, &mut own);
            all.append(&mut own);
        }
        let secrets = Secrets::of(context.analysis, Vec::new());
        let replaces_fallback = !all.is_empty() && context.is_under_try();
        for candidate in &mut all {
            candidate.fixer = Some(self);
            secrets.hide(&mut candidate.action, &context.finding.secrets);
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

impl Analysis {
    /// The fixes that work, the preferred one first.
    pub fn fixes(&self, finding: &Finding, cancel: &Cancel) -> Vec<Fix> {
        self.first_fixes(finding, usize::MAX, &Depth::default(), cancel)
    }

    /// The first of [`Analysis::fixes`], without the work of verifying the others.
    pub fn preferred_fix(&self, finding: &Finding, cancel: &Cancel) -> Option<Fix> {
        self.first_fixes(finding, 1, &Depth::default(), cancel).pop()
    }

    /// Each candidate's title and what became of it. This is for finding out why a fix is not offered.
    pub fn trials(&self, finding: &Finding, cancel: &Cancel) -> Vec<(String, Result<Fix, Refusal>)> {
        let trial = |it: Candidate| (it.title(), it.verify(self, Some(finding), cancel));
        self.candidates(finding, cancel).map(trial).collect()
    }

    fn candidates<'a>(&'a self, finding: &'a Finding, cancel: &'a Cancel) -> impl Iterator<Item = Candidate> {
        let serving = FIXERS.iter().filter(|fixer| fixer.serves(finding.rule));
        let context = Context::new(self, finding, cancel).filter(|it| !upstream::is_effect(it));
        serving.flat_map(move |fixer| context.as_ref().map(|it| fixer.candidates(it)).unwrap_or_default())
    }

    fn first_fixes(&self, finding: &Finding, most: usize, depth: &Depth, cancel: &Cancel) -> Vec<Fix> {
        let (mut fixes, mut changing, mut partial) = (Vec::<Fix>::new(), Vec::<Fix>::new(), Vec::<Fix>::new());
        let mut settled = Vec::new();
        for candidate in self.candidates(finding, cancel).take_while(|_| depth.admits()) {
            let proposed = candidate.title();
            if settled.contains(&proposed) {
                continue;
            }
            let Ok((fix, extent)) = candidate.attempt(self, Some(finding), depth, cancel) else { continue };
            let kept = match extent {
                verify::Extent::Whole => &mut fixes,
                verify::Extent::Changing(_) => &mut changing,
                verify::Extent::Part(_) => &mut partial,
            };
            if kept.len() < most && kept.iter().all(|it| it.title != fix.title && it.edits != fix.edits) {
                settled.extend((extent == verify::Extent::Whole).then_some(proposed));
                kept.push(fix);
            }
            if fixes.len() == most {
                break;
            }
        }
        let first = if fixes.is_empty() { partial } else { fixes };
        first.into_iter().chain(changing).take(most).collect()
    }
}
