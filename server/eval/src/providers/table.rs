//! Reads the bundled table in place, one resource type at a time. `generate` writes it.
//!
//! The table is a heap of records, then an index, then the offset of the index. Equal records are stored once, and
//! refer to each other by offset. A number takes seven bits a byte, low bits first; a word is four bytes, little-endian.
//!
//! | Record | Content |
//! |---|---|
//! | name | length, bytes |
//! | type | tag, then its element type, its element types, or the name, type and optional flag of each attribute |
//! | attribute | name, type, flags |
//! | block | count, attributes, count, then the name, nesting and block of each nested block |
//!
//! Each entry of the index is two words, a name and a block. The entries are sorted by that name, which is a key.

use std::sync::{Arc, LazyLock, PoisonError, RwLock};

use rustc_hash::FxHashMap;
use tfeach_syntax::Str;
use tfeach_values::{AttributeType, Type};

use super::{AttributeSchema, BlockSchema, NestedSchema, Nesting, Schema};

static TABLE: &[u8] = include_bytes!("table.bin");

pub(super) mod tag {
    pub const DYNAMIC: usize = 0;
    pub const BOOL: usize = 1;
    pub const NUMBER: usize = 2;
    pub const STRING: usize = 3;
    pub const LIST: usize = 4;
    pub const SET: usize = 5;
    pub const MAP: usize = 6;
    pub const TUPLE: usize = 7;
    pub const OBJECT: usize = 8;
}

/// The bundled schema with this key. `finish` is called only on first use.
pub(super) fn schema(key: String, finish: impl FnOnce(BlockSchema) -> Schema) -> Option<Arc<Schema>> {
    static DECODED: LazyLock<RwLock<FxHashMap<String, Arc<Schema>>>> = LazyLock::new(RwLock::default);
    if let Some(schema) = DECODED.read().unwrap_or_else(PoisonError::into_inner).get(&key) {
        return Some(schema.clone());
    }
    let schema = Arc::new(finish(find(TABLE, &key)?));
    Some(DECODED.write().unwrap_or_else(PoisonError::into_inner).entry(key).or_insert(schema).clone())
}

pub(super) fn find(table: &[u8], key: &str) -> Option<BlockSchema> {
    let word = |bytes: &[u8; 4]| u32::from_le_bytes(*bytes) as usize;
    let (rest, index_offset) = table.split_last_chunk()?;
    let (heap, index) = rest.split_at_checked(word(index_offset))?;
    let (entries, _) = index.as_chunks::<4>().0.as_chunks::<2>();
    let record = |offset| Record { heap, position: word(offset) };
    let position = entries.binary_search_by_key(&Some(key.as_bytes()), |[name, _]| record(name).bytes()).ok()?;
    record(&entries[position][1]).block(&mut FxHashMap::default())
}

/// A place in the heap, which moves on as it is read.
struct Record<'a> {
    heap: &'a [u8],
    position: usize,
}

impl<'a> Record<'a> {
    fn number(&mut self) -> Option<usize> {
        let mut number = 0;
        for shift in [0, 7, 14, 21] {
            let byte = *self.heap.get(self.position)?;
            self.position += 1;
            number |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    /// The record that the next number refers to.
    fn follow(&mut self) -> Option<Record<'a>> {
        Some(Record { heap: self.heap, position: self.number()? })
    }

    fn many<T>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let count = self.number()?;
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(read(self)?);
        }
        Some(items)
    }

    fn bytes(mut self) -> Option<&'a [u8]> {
        let length = self.number()?;
        self.heap.get(self.position..self.position + length)
    }

    fn name(self) -> Option<Str> {
        str::from_utf8(self.bytes()?).ok().map(Str::from)
    }

    fn ty(mut self) -> Option<Type> {
        Some(match self.number()? {
            tag::DYNAMIC => Type::Dynamic,
            tag::BOOL => Type::Bool,
            tag::NUMBER => Type::Number,
            tag::STRING => Type::String,
            tag::LIST => Type::list(self.follow()?.ty()?),
            tag::SET => Type::set(self.follow()?.ty()?),
            tag::MAP => Type::map(self.follow()?.ty()?),
            tag::TUPLE => Type::tuple(self.many(|it| it.follow()?.ty())?),
            tag::OBJECT => Type::object(self.many(|it| {
                let attribute = AttributeType::required(it.follow()?.name()?, it.follow()?.ty()?);
                Some(AttributeType { optional: it.number()? == 1, ..attribute })
            })?),
            _ => return None,
        })
    }

    fn attribute(mut self) -> Option<AttributeSchema> {
        let (name, ty, flags) = (self.follow()?.name()?, self.follow()?.ty()?, self.number()?);
        let [required, optional, computed, sensitive, write_only] = std::array::from_fn(|bit| flags >> bit & 1 == 1);
        Some(AttributeSchema { name, ty, required, optional, computed, sensitive, write_only })
    }

    fn block(mut self, decoded: &mut FxHashMap<usize, Arc<BlockSchema>>) -> Option<BlockSchema> {
        let attributes = self.many(|it| it.follow()?.attribute())?;
        let blocks = self.many(|it| {
            let name = it.follow()?.name()?;
            let nesting = *[Nesting::Single, Nesting::List, Nesting::Set, Nesting::Map].get(it.number()?)?;
            let record = it.follow()?;
            let position = record.position;
            let body = decoded.get(&position).cloned().or_else(|| record.block(decoded).map(Arc::new))?;
            decoded.insert(position, body.clone());
            Some(NestedSchema { name, nesting, body })
        })?;
        Some(BlockSchema { attributes, blocks })
    }
}
