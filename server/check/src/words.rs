//! Every guess from the wording of a name. Such a guess may order choices, hide a value or make a hint, and it never
//! makes a warning.

pub use tfeach_eval::spelling::is_secret_name as is_secret;

/// What an attribute that identifies its object is called, best first.
const IDENTIFYING: [&str; 10] =
    ["key", "name", "id", "login", "username", "hostname", "slug", "alias", "email", "label"];

/// The words of a name in lower case: `subnet_ids` has `subnet` and `ids`.
fn words(name: &str) -> impl DoubleEndedIterator<Item = String> {
    name.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

fn mentions(name: &str, list: &[&str]) -> bool {
    words(name).any(|word| list.contains(&word.as_str()) || word.strip_suffix('s').is_some_and(|it| list.contains(&it)))
}

fn ends_in(name: &str, list: &[&str]) -> bool {
    words(name).next_back().is_some_and(|word| list.contains(&word.as_str()))
}

/// A key shows in every plan, so this errs further on the side of secrecy than [`is_secret`].
pub fn is_unfit_for_key(name: &str) -> bool {
    is_secret(name.trim_end_matches('s'))
        || is_secret(name)
        || mentions(name, &["password", "passwd", "passphrase", "credential"])
        || ends_in(name, &["data", "stringdata", "accesskey"])
        || name.contains("access_key")
}

/// How much an attribute is called like something that identifies its object, from 0 for the most.
pub fn identifying_rank(name: &str) -> Option<usize> {
    IDENTIFYING.iter().position(|word| name.eq_ignore_ascii_case(word))
}

/// As `bucket_name` and `vpc_id` do.
pub fn ends_like_identifier(name: &str) -> bool {
    ends_in(name, &["name", "key", "id"])
}

/// Whether it tells apart things that have one name, as a manifest's `kind` does.
pub fn qualifies_name(name: &str) -> bool {
    matches!(name, "kind" | "namespace")
}

/// Whether an object of this name holds what identifies its parent.
pub fn is_metadata(name: &str) -> bool {
    name == "metadata"
}

/// A quantity changes, and a key must not.
pub fn is_quantity(name: &str) -> bool {
    mentions(name, &["size", "count", "cpu", "memory", "replica", "weight", "ttl", "timeout"])
}

pub fn is_port(name: &str) -> bool {
    mentions(name, &["port"])
}

pub fn is_prose(name: &str) -> bool {
    name == "description"
}

/// Whether a list of this name holds what only apply gives.
pub fn lists_ids(name: &str) -> bool {
    ends_in(name, &["ids", "arns"])
}

/// Whether an argument of this name tells one instance from another.
pub fn names_instance(argument: &str) -> bool {
    matches!(argument, "name" | "filename" | "key" | "path" | "identifier" | "display_name" | "name_prefix")
}

/// Whether a block's label says nothing about it.
pub fn is_vague(label: &str) -> bool {
    matches!(label, "this" | "main" | "default" | "example")
}

/// Whether a loop variable is called as a position is.
pub fn is_position(variable: &str) -> bool {
    ends_in(variable, &["i", "idx", "index"]) || variable == "_"
}

/// Whether a loop variable is called as a key or a position is.
pub fn is_key(variable: &str) -> bool {
    is_position(variable) || ends_like_identifier(variable) || ends_in(variable, &["k"])
}

/// What a script finds in its environment.
pub fn is_shell_variable(name: &str) -> bool {
    matches!(name, "HOME" | "PATH" | "PWD" | "USER" | "SHELL" | "RANDOM" | "TMPDIR" | "UID")
}

/// Whether the text ends in a word with which a script declares a variable.
pub fn ends_in_declaration(text: &str) -> bool {
    ["read", "set", "const", "let", "ARG", "ENV"].iter().any(|word| text.ends_with(word))
}

/// Terraform's function for what other languages call so.
pub fn translated_function(name: &str) -> Option<&'static str> {
    Some(match name {
        "append" => "concat",
        "count" | "len" | "size" => "length",
        "set" => "toset",
        "str" => "tostring",
        "unique" => "distinct",
        _ => return None,
    })
}

/// Whether an attribute's value is unlikely to be a number.
pub fn is_spelt_in_letters(name: &str) -> bool {
    words(name).next_back().is_some_and(|last| mentions(&last, &["name", "username", "user", "email"]))
}

/// Words that would not be read as a name wherever one may stand.
pub const KEYWORDS: &[&str] = &["true", "false", "null", "for", "in", "if", "else", "endif", "endfor"];
/// The names with which references start. A template has none of them.
pub const ROOTS: &[&str] =
    &["var", "local", "module", "data", "ephemeral", "resource", "each", "count", "self", "path", "terraform"];
