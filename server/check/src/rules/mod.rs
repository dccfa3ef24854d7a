//! The rules. Each is one kind of mistake, in one file that starts with its manual page.

use std::sync::LazyLock;

use crate::findings::finding::Finding;
use crate::prelude::*;

pub struct Rule {
    pub name: &'static str,
    docs: &'static str,
    checks: &'static [Check],
}

/// When a rule is asked.
enum Check {
    /// Evaluation failed. The first rule that answers names the fault.
    Fault(fn(&Fault, &Frame) -> Option<Finding>),
    /// Something else happened during evaluation, in either pass, and it is on one of these topics.
    Event(EventCheck, &'static [Topic<'static>]),
    /// A file has a syntax error. The first rule that answers names it.
    Syntax(fn(&SyntaxError, &Source) -> Option<Finding>),
    /// Once for each file.
    File(fn(&Source, Role, &mut Vec<Finding>)),
    /// Once for each `tfeach.toml`.
    Settings(fn(&Settings, &mut Vec<Finding>)),
    /// Once for each Terragrunt unit.
    Terragrunt(fn(&Workspace, &tfeach_eval::terragrunt::Unit, &Scenario, &mut Vec<Finding>)),
    /// Once for each environment that Terraform itself runs.
    Environment(fn(&Workspace, &Scenario, &mut Vec<Finding>)),
    /// Once for each module.
    Module(fn(&Workspace, &Module, &mut Vec<Finding>)),
    /// Once for each block, nested or not, whose body parsed in full.
    Block(fn(&Nested) -> Option<Finding>),
    /// Once for each reference, reached or not. The first rule that answers names the mistake.
    Reference(fn(&Use, &Site) -> Option<Finding>),
}

type EventCheck = fn(&Event, &Frame, &mut Vec<Finding>);

/// What an [`Event`] is about. Events are so frequent that no rule is asked about one that it has no use for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Topic<'a> {
    /// Every function that reads one file goes by `file`.
    Call(&'a str),
    Caught,
    TriedNull,
    Compared,
    Iterated,
    Assigned,
    Expanded,
    Rendering,
    Imported,
    Moved,
    /// An output's value, or any other argument of that name.
    Output,
    Unrecognised,
}

impl<'a> Topic<'a> {
    fn of(event: &Event<'a>) -> Option<Topic<'a>> {
        Some(match *event {
            Event::Called { call, .. } => match call.name.name.as_str() {
                name if name == "templatefile" || name.starts_with("file") && name != "fileset" => Topic::Call("file"),
                name => Topic::Call(name),
            },
            Event::Unrecognised { .. } => Topic::Unrecognised,
            Event::Caught(_) => Topic::Caught,
            Event::TriedNull { .. } => Topic::TriedNull,
            Event::Compared { .. } => Topic::Compared,
            Event::Iterated { .. } => Topic::Iterated,
            Event::Assigned { .. } => Topic::Assigned,
            Event::Expanded { .. } => Topic::Expanded,
            Event::Rendering { .. } => Topic::Rendering,
            Event::Imported { .. } => Topic::Imported,
            Event::Moved { .. } => Topic::Moved,
            Event::Set { name: "value", .. } => Topic::Output,
            _ => return None,
        })
    }
}

/// What a file is read as.
#[derive(Clone, Copy)]
pub(crate) enum Role<'a> {
    Config,
    /// A values file of this root.
    Values(&'a Module),
    Template,
}

/// What to read of a module, when it is not all of it.
pub struct Part<'a> {
    /// Whether to run the rules that read one file.
    pub reads: &'a (dyn Fn(FileId) -> bool + Sync),
    pub wanted: &'a (dyn Fn(&Module, Item) -> bool + Sync),
    /// Whether to run the rules that read the whole module at once.
    pub whole_module: bool,
}

/// Where a reference stands.
pub(crate) struct Site<'a> {
    workspace: &'a Workspace,
    module: &'a Module,
    item: Item,
}

impl<'a> Site<'a> {
    /// How the block that the reference stands in is repeated.
    fn repeat(&self) -> Option<Repeat<'a>> {
        Repeat::of(self.module.block(self.item)).filter(|_| !matches!(self.item, Item::Local(_)))
    }
}

/// Declares a file's `RULE`. The doc comment is its manual page: a summary, why, then an [`Example`] in a `diff` fence.
macro_rules! rule {
    ($(#[doc = $line:literal])+ $name:literal, $($kind:ident($check:expr $(, [$($topic:ident $(($function:literal))?),+])?)),* $(,)?) => {
        pub static RULE: crate::Rule = crate::Rule {
            name: $name,
            docs: concat!($($line, "\n"),+),
            checks: &[$(crate::rules::Check::$kind($check $(, &[$(crate::rules::Topic::$topic $(($function))?),+])?)),*],
        };
    };
}

/// Lists the rules by family, under the headings of the manual. Earlier ones are asked first, so narrow rules go before
/// general ones.
macro_rules! rules {
    ($(#[doc = $heading:literal] $family:ident: [$($rule:ident),+ $(,)?]),+ $(,)?) => {
        $(pub use self::$family::{$($rule),+};)+
        pub static FAMILIES: &[(&str, &[&Rule])] = &[$(($heading, &[$(&$rule::RULE),+])),+];
        static RULES: &[&Rule] = &[$($(&$rule::RULE),+),+];
    };
}

rules! {
    /// What is iterated.
    iterated: [
        for_each_without_keys,
        for_each_non_strings,
        for_each_list,
        for_each_null_element,
        sensitive_for_each,
        invalid_count,
        count_and_for_each,
        second_for_each,
        branch_types,
    ],
    /// Keys.
    keys: [colliding_keys, duplicate_key, ambiguous_key],
    /// Values that are known only after apply.
    pending: [pending_for_each, pending_count],
    /// Instances.
    instances: [
        missing_instance_key,
        needless_instance_key,
        wrong_instance_key,
        splat_on_map,
        self_reference,
        cycle,
        import_target,
        import_id,
        import_with_count,
        ambiguous_move,
        invalid_move,
        move_target,
        computed_reference,
        destroy_provisioner_reference,
        repeated_module_provider,
    ],
    /// Iterators.
    iterators: [
        iterator_out_of_scope,
        iterator_without_value,
        renamed_iterator,
        name_out_of_scope,
        misspelt_reference,
        misspelt_function,
        outer_iterator,
        iterated_single_object,
        placeholder_element,
        malformed_dynamic,
        cannot_be_dynamic,
        dynamic_for_argument,
        misnamed_block,
        dynamic_as_inner_loop,
        misplaced_for_each,
    ],
    /// Templates.
    templates: [
        malformed_directive,
        directive_with_dollar,
        unescaped_percent_brace,
        unescaped_shell_variable,
        template_name_not_passed,
        foreign_template_syntax,
        escaped_interpolation,
        null_interpolated,
        collection_interpolated,
        indented_directive,
        strip_marker_joins_lines,
        unindented_value,
        unquoted_value,
        text_for_object,
    ],
    /// Data files.
    data_files: [
        several_documents,
        json_trailing_comma,
        byte_order_mark,
        invalid_data,
        rewritten_key,
        merge_key_overwrites,
        fileset_name_without_folder,
        path_without_module,
        misspelt_file_name,
    ],
    // A rule about data files may know a more exact cause for these, and so comes first.
    /// Collections.
    collections: [
        null_collection,
        not_a_collection,
        null_key,
        non_string_key,
        parallel_lists,
        index_into_empty,
        index_out_of_range,
        wrong_access,
        mismatched_keys,
        missing_key,
    ],
    /// Types.
    types: [
        missing_attribute,
        null_value,
        merge_of_list,
        wrong_collection,
        collection_for_single_value,
        single_object_for_map,
        variable_type,
        argument_type,
    ],
    /// References and calls.
    references: [
        undeclared_reference,
        invalid_reference,
        undeclared_provider,
        unknown_function,
        missing_module,
        module_argument,
    ],
    /// Blocks and their arguments.
    structure: [
        unknown_argument,
        missing_argument,
        too_many_blocks,
        unknown_resource_type,
        invalid_block,
        invalid_meta_argument,
    ],
    /// What the values of an environment must meet.
    conditions: [failed_condition, sensitive_output, ephemeral_output],
    /// Syntax.
    syntax: [for_brackets, second_for_clause, too_many_loop_variables],
    /// Code that plans and does not do what it says.
    misleading: [
        repeated_key,
        merge_loses_entries,
        misspelt_variable,
        misspelt_optional_attribute,
        always_falls_back,
        null_despite_try,
        encoded_twice,
        attribute_dropped_by_type,
        comparison_of_different_types,
        comparison_with_empty_literal,
        search_of_different_type,
        element_wraps_around,
        numbered_keys_out_of_order,
        fileset_narrowly_misses,
    ],
    /// Edits.
    edits: [avoidable_loss],
    /// Hints.
    hints: [count_over_named_list, key_built_from_values, needless_conversion],
    /// Settings, limits and whatever is left.
    general: [invalid_setting, invalid_unit, missing_input, limit, syntax_error, evaluation_failure],
}

mod collections;
mod conditions;
mod data_files;
mod edits;
pub mod example;
mod general;
mod hints;
mod instances;
mod iterated;
mod iterators;
mod keys;
mod misleading;
mod pending;
mod references;
mod structure;
pub mod support;
mod syntax;
mod templates;
mod types;

impl PartialEq for Rule {
    fn eq(&self, other: &Rule) -> bool {
        self.name == other.name
    }
}

impl Rule {
    /// The manual page as it is written.
    pub fn explanation(&self) -> String {
        example::markdown(self.docs)
    }
}

pub fn all() -> &'static [&'static Rule] {
    RULES
}

pub fn named(name: &str) -> Option<&'static Rule> {
    RULES.iter().copied().find(|rule| rule.name == name)
}

/// The checks of one kind, in order.
macro_rules! checks {
    ($kind:ident) => {{
        static CHECKS: LazyLock<Vec<&Check>> = LazyLock::new(|| {
            RULES.iter().flat_map(|rule| rule.checks).filter(|check| matches!(check, Check::$kind(_))).collect()
        });
        CHECKS.iter().filter_map(|check| if let Check::$kind(check) = check { Some(check) } else { None })
    }};
}

pub(crate) fn check_fault(fault: &Fault, frame: &Frame) -> Option<Finding> {
    if let Fault::TemplateSyntax { call, template } = fault {
        let finding = check_syntax(template.template().errors.first()?, template)?;
        return Some(finding.related(call.span, rendered::RENDERED_HERE));
    }
    checks!(Fault).find_map(|check| check(fault, frame))
}

pub(crate) fn check_event(event: &Event, frame: &Frame) -> Vec<Finding> {
    let mut findings = Vec::new();
    // The call's fault names the first error in a template. The others do not follow from it.
    if let Event::Rendering { call, template, .. } = event
        && !frame.is_guarded()
    {
        let later = template.template().errors.iter().skip(1).filter_map(|error| check_syntax(error, template));
        findings.extend(later.map(|it| it.into_warning().related(call.span, rendered::RENDERED_HERE)));
    }
    static BY_TOPIC: LazyLock<FxHashMap<Topic, Vec<EventCheck>>> = LazyLock::new(|| {
        let mut by_topic: FxHashMap<Topic, Vec<EventCheck>> = FxHashMap::default();
        for check in RULES.iter().flat_map(|rule| rule.checks) {
            if let Check::Event(check, topics) = check {
                topics.iter().for_each(|topic| by_topic.entry(*topic).or_default().push(*check));
            }
        }
        by_topic
    });
    let by_topic: &FxHashMap<Topic, Vec<EventCheck>> = &BY_TOPIC;
    let checks = Topic::of(event).and_then(|topic| by_topic.get(&topic));
    checks.into_iter().flatten().for_each(|check| check(event, frame, &mut findings));
    findings
}

fn check_syntax(error: &SyntaxError, source: &Source) -> Option<Finding> {
    checks!(Syntax).find_map(|check| check(error, source))
}

pub(crate) fn check_file(source: &Source, role: Role, findings: &mut Vec<Finding>) {
    let errors = if matches!(role, Role::Template) { &source.template().errors } else { &source.body().errors };
    findings.extend(errors.iter().filter_map(|error| check_syntax(error, source)));
    checks!(File).for_each(|check| check(source, role, findings));
}

pub(crate) fn check_settings(settings: &Settings, findings: &mut Vec<Finding>) {
    checks!(Settings).for_each(|check| check(settings, findings));
}

pub(crate) fn check_unit(workspace: &Workspace, scenario: &Scenario, findings: &mut Vec<Finding>) {
    let Some(unit) = workspace.unit(scenario.root).filter(|_| scenario.is_unit()) else {
        return checks!(Environment).for_each(|check| check(workspace, scenario, findings));
    };
    let module = workspace.module(scenario.root);
    let generated = unit.generated_files().filter(|file| module.files().any(|own| own == *file));
    for source in unit.files.iter().copied().chain(generated).filter_map(|file| workspace.source(file).ok()) {
        let errors = source.body().errors.iter().filter_map(|error| check_syntax(error, &source));
        findings.extend(errors.map(|it| if unit.assumes(source.id) { it.into_warning() } else { it }));
    }
    checks!(Terragrunt).for_each(|check| check(workspace, &unit, scenario, findings));
}

fn check_reference(used: &Use, site: &Site) -> Option<Finding> {
    checks!(Reference).find_map(|check| check(used, site))
}

pub(crate) fn check_module(workspace: &Workspace, module: &Module, part: Option<&Part>, findings: &mut Vec<Finding>) {
    if part.is_none_or(|part| part.whole_module) {
        let start = findings.len();
        checks!(Module).for_each(|check| check(workspace, module, findings));
        nested::walk(module, &mut |block| findings.extend(checks!(Block).filter_map(|check| check(block))));
        findings[start..].iter_mut().for_each(|finding| finding.is_of_whole_module = true);
    }
    let items = module.items().filter(|item| part.is_none_or(|part| (part.wanted)(module, *item)));
    // The line that a damaged block lost may be the one that gives a reference its meaning.
    for item in items.filter(|item| !module.block(*item).body.damaged) {
        let site = Site { workspace, module, item };
        // Terraform does not look into a provider that nothing uses.
        let is_lazy = module.block(item).kind.name == "provider";
        module.uses(item, &mut |used| {
            let finding = check_reference(used, &site);
            // It becomes an error if evaluation is sure to get there.
            findings.extend(
                finding.map(|finding| if is_lazy || used.is_generated() { finding.into_warning() } else { finding }),
            );
        });
    }
}
