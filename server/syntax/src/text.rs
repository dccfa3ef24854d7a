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

/// How many bytes two texts share at their start, and how many of the others at their end, in whole characters.
pub fn shared_ends(one: &str, other: &str) -> (usize, usize) {
    /// Comparing this many bytes takes hardly longer than comparing one.
    const CHUNK: usize = 256;
    let (a, b) = (one.as_bytes(), other.as_bytes());
    let start = one.floor_char_boundary(shared_length(a.chunks(CHUNK).zip(b.chunks(CHUNK)), <[u8]>::iter));
    let end = shared_length(a[start..].rchunks(CHUNK).zip(b[start..].rchunks(CHUNK)), |chunk| chunk.iter().rev());
    (start, one.len() - one.ceil_char_boundary(one.len() - end))
}

/// How many bytes are equal, up to the first that differs.
fn shared_length<'a, Bytes: Iterator<Item = &'a u8>>(
    chunks: impl Iterator<Item = (&'a [u8], &'a [u8])>,
    bytes_of: impl Fn(&'a [u8]) -> Bytes,
) -> usize {
    let mut length = 0;
    for (one, other) in chunks {
        if one != other {
            return length + bytes_of(one).zip(bytes_of(other)).take_while(|(a, b)| a == b).count();
        }
        length += one.len();
    }
    length
}
