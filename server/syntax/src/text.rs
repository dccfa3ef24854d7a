//! Identifiers and Unicode normalization.

use std::borrow::Cow;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::Str;

/// Whether `text` can be written bare, as a name or after a dot.
pub fn is_identifier(text: &str) -> bool {
    !text.is_empty() && identifier_length(text) == text.len()
}

/// `text` in Normalization Form C, the form in which Terraform holds every string.
pub fn nfc(text: &str) -> Cow<'_, str> {
    if text.is_ascii() || is_nfc(text) { Cow::Borrowed(text) } else { Cow::Owned(text.nfc().collect()) }
}

#[inline]
pub fn normalized(text: &str) -> Str {
    if text.is_ascii() { copied(text) } else { copied(&nfc(text)) }
}

/// The same as `Str::from`, which copies a long text one byte at a time.
#[inline]
pub fn copied(text: &str) -> Str {
    let mut copy = Str::with_capacity(text.len());
    copy.push_str(text);
    copy
}

/// The item with this name, among items that are sorted by name.
#[inline]
pub fn find_named<'a, T>(items: &'a [T], name_of: impl Fn(&T) -> &Str, name: &str) -> Option<&'a T> {
    // Lengths tell most names apart without a look at their bytes, which may lie elsewhere in memory.
    if items.len() <= 32 {
        return items.iter().find(|item| name_of(item).len() == name.len() && name_of(item) == name);
    }
    items.binary_search_by(|item| name_of(item).as_str().cmp(name)).ok().map(|position| &items[position])
}

pub(crate) fn after_byte_order_mark(text: &str) -> usize {
    if text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 }
}

const CONTINUES_IDENTIFIER: [bool; 256] = {
    let mut table = [false; 256];
    let mut byte = 0u8;
    while byte < 128 {
        table[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
        byte += 1;
    }
    table
};

/// The length in bytes of the identifier that `text` starts with, or zero.
#[inline]
pub(crate) fn identifier_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    if matches!(bytes.first(), Some(b'0'..=b'9' | b'-')) {
        return 0;
    }
    match bytes.iter().position(|&byte| !CONTINUES_IDENTIFIER[usize::from(byte)]) {
        Some(length) if bytes[length].is_ascii() => length,
        Some(_) => unicode_identifier_length(text),
        None => bytes.len(),
    }
}

#[cold]
fn unicode_identifier_length(text: &str) -> usize {
    if !text.starts_with(|first| first == '_' || unicode_ident::is_xid_start(first)) {
        return 0;
    }
    text.find(|next| next != '-' && !unicode_ident::is_xid_continue(next)).unwrap_or(text.len())
}
