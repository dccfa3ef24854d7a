//! Whether two keys or labels look like names of one thing. It only ever supports other evidence.

use tfeach_values::Value;

/// Without separators, in lower case.
pub(super) fn letters(text: &str) -> String {
    text.chars().filter(|it| it.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether one is the other with other separators, with more around it, or written out, as `images` is for `img`.
pub(super) fn is_respelling(one: &str, other: &str) -> bool {
    let mut both = [letters(one), letters(other)];
    both.sort_by_key(String::len);
    let [short, long] = both;
    let mut rest = long.chars();
    let is_abbreviation =
        short.chars().next() == long.chars().next() && short.chars().all(|it| rest.any(|other| other == it));
    let [short_digits, long_digits] = [&short, &long].map(|it| it.matches(char::is_numeric).collect::<String>());
    let has_same_number = short_digits.is_empty() || short_digits == long_digits;
    short == long || short.len() > 2 && has_same_number && (long.contains(&short) || is_abbreviation)
}

/// As `content-block-editor` and `content-block-picker` do. Numbers and the parts of an address name different things.
pub(super) fn shares_most_words(one: &str, other: &str) -> bool {
    let [own, others] = [one, other].map(|it| it.split(['-', '_', '/']).collect::<Vec<_>>());
    let shared = own.iter().filter(|word| others.contains(word)).count();
    let is_plain = |text: &str| !text.contains(|it: char| it.is_numeric() || it == '@');
    shared >= 2 && shared * 2 > own.len().max(others.len()) && is_plain(one) && is_plain(other)
}

/// Whether any text in the value holds the key.
pub(super) fn spells(value: &Value, key: &str) -> bool {
    let start = value.as_unknown().map(|it| &it.prefix);
    value.as_str().or(start).is_some_and(|it| it.contains(key)) || value.parts().any(|it| spells(it, key))
}
