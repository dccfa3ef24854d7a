//! The text of the editor's buffers.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicU64, Ordering};

use dashmap::DashMap;
use ropey::Rope;
use tfeach_syntax::Str;
use tower_lsp_server::ls_types::{Position, TextDocumentContentChangeEvent, TextDocumentItem, Uri};

use super::encoding::Encoding;
use crate::disk;
use crate::lsp::uris::file_path;
use crate::place::BYTE_ORDER_MARK;

/// Buffers are kept by the path that the editor uses, because links let it open one file in two of them.
/// Everything else knows a file by its resolved path, and sees the buffer that was touched last.
#[derive(Default)]
pub struct Documents {
    buffers: DashMap<PathBuf, Document>,
    clock: AtomicU64,
}

/// One version of a buffer. It is cheap to clone.
#[derive(Clone)]
pub struct Document {
    pub uri: Uri,
    pub version: i32,
    /// Differs for each opening and each edit, whatever versions the editor gives them.
    pub revision: u64,
    path: PathBuf,
    rope: Rope,
    is_marked_on_disk: bool,
}

impl Documents {
    /// Like the other changes, returns the resolved path of the file that it affects.
    pub fn open(&self, item: TextDocumentItem) -> Option<PathBuf> {
        let key = file_path(&item.uri)?;
        let path = disk::resolve_existing(&key);
        let document = Document {
            uri: item.uri,
            version: item.version,
            revision: self.tick(),
            rope: Rope::from_str(&item.text),
            is_marked_on_disk: starts_with_mark(&path),
            path: path.clone(),
        };
        self.buffers.insert(key, document);
        Some(path)
    }

    pub fn edit(
        &self,
        uri: &Uri,
        version: i32,
        changes: &[TextDocumentContentChangeEvent],
        encoding: Encoding,
    ) -> Option<PathBuf> {
        let mut document = self.buffers.get_mut(&file_path(uri)?)?;
        changes.iter().for_each(|change| apply(&mut document.rope, change, encoding));
        (document.version, document.revision) = (version, self.tick());
        Some(document.path.clone())
    }

    pub fn save(&self, uri: &Uri) -> Option<PathBuf> {
        let mut document = self.buffers.get_mut(&file_path(uri)?)?;
        document.is_marked_on_disk = starts_with_mark(&document.path);
        Some(document.path.clone())
    }

    pub fn close(&self, uri: &Uri) -> Option<PathBuf> {
        Some(self.buffers.remove(&file_path(uri)?)?.1.path)
    }

    pub fn latest(&self, resolved: &Path) -> Option<Document> {
        let showing = self.buffers.iter().filter(|document| document.path == resolved);
        showing.map(|document| document.clone()).max_by_key(|document| document.revision)
    }

    fn tick(&self) -> u64 {
        self.clock.fetch_add(1, Ordering::Relaxed)
    }
}

impl Document {
    /// The text as it would be saved. Editors leave a byte order mark out of the buffer, but Terraform will read it.
    pub fn text(&self) -> Str {
        let mut text = Str::with_capacity(self.rope.len_bytes() + BYTE_ORDER_MARK.len());
        if self.is_marked_on_disk && !self.shows_mark() {
            text.push_str(BYTE_ORDER_MARK);
        }
        self.rope.chunks().for_each(|chunk| text.push_str(chunk));
        text
    }

    pub fn shows_mark(&self) -> bool {
        self.rope.get_byte_slice(..BYTE_ORDER_MARK.len()).is_some_and(|start| start == BYTE_ORDER_MARK)
    }
}

fn starts_with_mark(path: &Path) -> bool {
    let mut start = [0; BYTE_ORDER_MARK.len()];
    path.is_file()
        && File::open(path).and_then(|mut file| file.read_exact(&mut start)).is_ok()
        && start == BYTE_ORDER_MARK.as_bytes()
}

fn apply(rope: &mut Rope, change: &TextDocumentContentChangeEvent, encoding: Encoding) {
    let Some(range) = change.range else { return *rope = Rope::from_str(&change.text) };
    let [start, end] = [range.start, range.end].map(|position| char_index(rope, position, encoding));
    rope.remove(start.min(end)..start.max(end));
    rope.insert(start.min(end), &change.text);
}

fn char_index(rope: &Rope, position: Position, encoding: Encoding) -> usize {
    let Some(line) = rope.get_line(position.line as usize) else { return rope.len_chars() };
    rope.line_to_char(position.line as usize)
        + line.byte_to_char(encoding.bytes_before(line.chars(), position.character))
}

#[cfg(test)]
mod tests {
    use tower_lsp_server::ls_types::Range;

    use super::*;

    fn edited(text: &str, start: (u32, u32), end: (u32, u32), encoding: Encoding) -> String {
        let range = Range::new(Position::new(start.0, start.1), Position::new(end.0, end.1));
        let change = TextDocumentContentChangeEvent { range: Some(range), range_length: None, text: "_".into() };
        let mut rope = Rope::from_str(text);
        apply(&mut rope, &change, encoding);
        rope.into()
    }

    #[test]
    fn lines_end_only_where_the_protocol_says() {
        let rope = Rope::from_str("a\u{b}\u{c}\u{85}\u{2028}\u{2029}\nb\r\nc\rd");
        let lines: Vec<String> = rope.lines().map(String::from).collect();
        assert_eq!(lines, ["a\u{b}\u{c}\u{85}\u{2028}\u{2029}\n", "b\r\n", "c\r", "d"]);
    }

    #[test]
    fn columns_follow_the_encoding() {
        assert_eq!(edited("é😀ab", (0, 3), (0, 4), Encoding::Utf16), "é😀_b");
        assert_eq!(edited("é😀ab", (0, 6), (0, 7), Encoding::Utf8), "é😀_b");
    }

    #[test]
    fn positions_out_of_range_move_to_the_nearest_place() {
        assert_eq!(edited("ab\r\ncd", (0, 99), (0, 99), Encoding::Utf16), "ab_\r\ncd");
        assert_eq!(edited("ab\n", (7, 0), (u32::MAX, u32::MAX), Encoding::Utf16), "ab\n_");
        assert_eq!(edited("😀", (0, 1), (0, 1), Encoding::Utf16), "_😀");
        assert_eq!(edited("abc", (0, 2), (0, 1), Encoding::Utf16), "a_c");
    }
}
