//! Reads the bundled table in place, one resource type at a time. `generate` writes it.
//!
//! The table is a heap of records, then an index, then the offset of the index. Equal records are stored once, and
//! refer to each other by offset. A number takes seven bits a byte, low bits first; a word is four bytes, little-endian.
//!
//! | Record | Content |
//! |---|---|
//! | name | length, bytes |
//! | type | tag, then its element type, its element types, or the name, type and optional flag of each attribute |
//! | behavior | replacement, presence, flags, count of defaults (0 or 1), the default as a name |
//! | attribute | name, type, flags, behavior, count of nested bodies (0 or 1), the body as a block |
//! | block | count, attributes, count, then of each nested block: name, nesting, fewest, most, deprecated, behavior, block |
//!
//! Each entry of the index is three words: the names of a section and of a type, and a block. The entries are sorted
//! by those names. A section is one mode of one release. `examples/provider_table.rs` writes the table.

use std::sync::{Arc, LazyLock};

use rustc_hash::FxHashMap;
use tfeach_syntax::Str;
use tfeach_values::{AttributeType, Type};

use super::{AttributeSchema, Behavior, BlockSchema, NestedSchema, Nesting, Replacement, Schema};
use crate::Cache;

static TABLE: &[u8] = include_bytes!("table.bin");

pub mod tag {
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

type Word = [u8; 4];
/// The blocks that one type has decoded so far, by offset.
type Decoded = FxHashMap<usize, Arc<BlockSchema>>;

/// `finish` is called only on first use.
pub(super) fn schema(section: &str, name: &str, finish: impl FnOnce(BlockSchema) -> Schema) -> Option<Arc<Schema>> {
    static SCHEMAS: LazyLock<Cache<[Word; 3], Arc<Schema>>> = LazyLock::new(Cache::default);
    let entries = entries(section);
    let entry = &entries[entries.binary_search_by_key(&Some(name.as_bytes()), |it| record(&it[1]).bytes()).ok()?];
    SCHEMAS.get(entry).or_else(|| {
        let body = record(&entry[2]).block(&mut Decoded::default())?;
        Some(SCHEMAS.keep(*entry, Arc::new(finish(body))))
    })
}

pub(super) fn type_names(section: &str) -> Vec<Str> {
    entries(section).iter().filter_map(|entry| record(&entry[1]).name()).collect()
}

fn entries(section: &str) -> &'static [[Word; 3]] {
    let Some((rest, offset)) = TABLE.split_last_chunk() else { return &[] };
    let (index, _) = rest[record(offset).position..].as_chunks::<4>().0.as_chunks::<3>();
    let start = index.partition_point(|entry| record(&entry[0]).bytes() < Some(section.as_bytes()));
    let end = index.partition_point(|entry| record(&entry[0]).bytes() <= Some(section.as_bytes()));
    &index[start..end]
}

fn record(offset: &Word) -> Record {
    Record { position: u32::from_le_bytes(*offset) as usize }
}

/// A place in the heap, which moves on as it is read.
struct Record {
    position: usize,
}

impl Record {
    fn number(&mut self) -> Option<usize> {
        let mut number = 0;
        for shift in [0, 7, 14, 21] {
            let byte = *TABLE.get(self.position)?;
            self.position += 1;
            number |= usize::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(number);
            }
        }
        None
    }

    /// The record that the next number refers to.
    fn follow(&mut self) -> Option<Record> {
        Some(Record { position: self.number()? })
    }

    fn many<T>(&mut self, mut read: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        let count = self.number()?;
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(read(self)?);
        }
        Some(items)
    }

    fn bytes(mut self) -> Option<&'static [u8]> {
        let length = self.number()?;
        TABLE.get(self.position..self.position + length)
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

    fn flags<const N: usize>(&mut self) -> Option<[bool; N]> {
        let flags = self.number()?;
        Some(std::array::from_fn(|bit| flags >> bit & 1 == 1))
    }

    fn behavior(mut self) -> Option<Behavior> {
        use Replacement::{Always, Never, Sometimes, Unknown};
        let mut verdict = || [Never, Unknown, Sometimes, Always].get(self.number()?).copied();
        let (replacement, presence) = (verdict()?, verdict()?);
        let [is_json, ignores_case, is_kept, is_recomputed] = self.flags()?;
        let default = self.many(|it| Some(it.follow()?.name()?.as_str().into()))?.pop();
        Some(Behavior { replacement, presence, default, is_json, ignores_case, is_kept, is_recomputed })
    }

    fn attribute(mut self, decoded: &mut Decoded) -> Option<AttributeSchema> {
        let (name, ty) = (self.follow()?.name()?, self.follow()?.ty()?);
        let [required, optional, computed, sensitive, write_only, deprecated] = self.flags()?;
        let behavior = self.follow()?.behavior()?;
        let nested = self.many(|it| it.follow()?.shared_block(decoded))?.pop();
        Some(AttributeSchema {
            name,
            ty,
            required,
            optional,
            computed,
            sensitive,
            write_only,
            deprecated,
            nested,
            behavior,
        })
    }

    fn block(mut self, decoded: &mut Decoded) -> Option<BlockSchema> {
        let attributes = self.many(|it| it.follow()?.attribute(decoded))?;
        let blocks = self.many(|it| {
            Some(NestedSchema {
                name: it.follow()?.name()?,
                nesting: *[Nesting::Single, Nesting::List, Nesting::Set, Nesting::Map].get(it.number()?)?,
                min_items: it.number()?,
                max_items: it.number()?,
                deprecated: it.number()? == 1,
                behavior: it.follow()?.behavior()?,
                body: it.follow()?.shared_block(decoded)?,
            })
        })?;
        Some(BlockSchema { attributes, blocks })
    }

    fn shared_block(self, decoded: &mut Decoded) -> Option<Arc<BlockSchema>> {
        let position = self.position;
        let body = decoded.get(&position).cloned().or_else(|| self.block(decoded).map(Arc::new))?;
        decoded.insert(position, body.clone());
        Some(body)
    }
}
