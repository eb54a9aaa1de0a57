//! Writing some rows of a leaf as a new chunk, with the physical values that they had.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_buffer::BooleanBuffer;

use super::bounds::Bounds;
use super::chunk::{ColumnChunk, codec_number, member};
use super::encodings::PageEncoding;
use super::hybrid::{self, bits_for};
use super::pages::{PageKind, details, header};
use super::plain::Plain;
use super::rows::{LeafRows, LeafValues};
use super::schema::Leaf;
use super::thrift::Struct;
use super::types::Physical;
use crate::format::dataframe::bits;
use crate::format::dataframe::codec::Codec;
use crate::format::dataframe::writing::Spool;
use crate::source::grow;

/// A page is written when it has so many bytes of plain values, or so many levels.
const PAGE_LEN: usize = 1 << 19;
const PAGE_LEVELS: usize = 1 << 17;
const UNUSED: u32 = u32::MAX;

/// A chunk that is ready to be written. Its offsets count from its start.
pub(super) struct NewChunk {
    pub chunk: ColumnChunk,
    dictionary_page: Vec<u8>,
    data_pages: Spool,
}

impl NewChunk {
    pub fn write_to(self, out: &mut dyn Write) -> io::Result<()> {
        out.write_all(&self.dictionary_page)?;
        self.data_pages.write_to(out)
    }
}

/// The entries of a dictionary that are used. Those of dropped rows are left out, unless they are
/// categories.
struct UsedEntries {
    entries: Arc<Plain>,
    /// For each entry.
    new_keys: Vec<u32>,
    /// The old keys, in the order in which they were met.
    used: Vec<u32>,
    is_whole: bool,
}

impl UsedEntries {
    fn new(entries: Arc<Plain>, is_whole: bool) -> Self {
        Self { new_keys: vec![UNUSED; entries.count], used: Vec::new(), entries, is_whole }
    }

    #[inline(always)]
    fn new_key(&mut self, old: u32) -> u32 {
        let new = &mut self.new_keys[old as usize];
        if *new == UNUSED {
            *new = if self.is_whole { old } else { self.used.len() as u32 };
            self.used.push(old);
        }
        *new
    }

    fn len(&self) -> usize {
        if self.is_whole { self.entries.count } else { self.used.len() }
    }

    fn plain(&self) -> io::Result<Vec<u8>> {
        let mut plain = Vec::new();
        if self.is_whole {
            append(&mut plain, &self.entries.bytes)?;
        } else {
            self.entries.gather(&self.used, &mut plain)?;
        }
        Ok(plain)
    }
}

pub(super) struct ChunkWriter<'a> {
    leaf: &'a Leaf,
    codec: Option<Codec>,
    dictionary: Option<UsedEntries>,
    /// The page that is being filled. It has keys or plain values.
    repetition: Vec<u8>,
    definition: Vec<u8>,
    keys: Vec<u32>,
    plain: Vec<u8>,
    pages: Spool,
    bounds: Bounds,
    levels: u64,
    values: u64,
    unpacked_len: u64,
}

impl<'a> ChunkWriter<'a> {
    pub fn new(leaf: &'a Leaf, codec: Option<Codec>) -> Self {
        Self {
            leaf,
            codec,
            dictionary: None,
            repetition: Vec::new(),
            definition: Vec::new(),
            keys: Vec::new(),
            plain: Vec::new(),
            pages: Spool::default(),
            bounds: Bounds::new(leaf.kind),
            levels: 0,
            values: 0,
            unpacked_len: 0,
        }
    }

    /// Has all of this dictionary written, in its order.
    pub fn keep_whole(&mut self, entries: Arc<Plain>) {
        self.dictionary = Some(UsedEntries::new(entries, true));
    }

    pub fn push_all(&mut self, rows: &LeafRows) -> io::Result<()> {
        self.push(rows, &BooleanBuffer::new_set(rows.rows))
    }

    /// Adds those of the rows whose bit is set.
    pub fn push(&mut self, rows: &LeafRows, kept: &BooleanBuffer) -> io::Result<()> {
        let has_keys = matches!(rows.values, LeafValues::Keys(..));
        let is_mixed = if has_keys { !self.plain.is_empty() } else { !self.keys.is_empty() };
        if is_mixed || self.plain.len() >= PAGE_LEN || self.definition.len() >= PAGE_LEVELS {
            self.end_page()?;
        }
        let mut indices = kept_levels(&rows.repetition, kept);
        if !rows.repetition.is_empty() {
            self.repetition.extend(indices.iter().map(|&level| rows.repetition[level as usize]));
        }
        if rows.values.len() == rows.definition.len() {
            self.definition.resize(self.definition.len() + indices.len(), self.leaf.defined);
        } else {
            self.definition.extend(indices.iter().map(|&level| rows.definition[level as usize]));
            indices = values_of(&indices, &rows.definition, self.leaf.defined);
        }
        self.values += indices.len() as u64;
        match &rows.values {
            LeafValues::Keys(entries, keys) => {
                let dictionary =
                    self.dictionary.get_or_insert_with(|| UsedEntries::new(entries.clone(), false));
                self.keys
                    .extend(indices.iter().map(|&index| dictionary.new_key(keys[index as usize])));
            }
            LeafValues::Plain(plain) => {
                plain.gather(&indices, &mut self.plain)?;
                self.bounds.add(plain, &indices);
            }
        }
        Ok(())
    }

    fn end_page(&mut self) -> io::Result<()> {
        if self.definition.is_empty() {
            return Ok(());
        }
        let mut body = Vec::new();
        push_levels(&mut body, &self.repetition, self.leaf.lists.len() as u8);
        push_levels(&mut body, &self.definition, self.leaf.defined);
        // Readers of categories want keys in every page, also in one of nulls.
        let dictionary = self
            .dictionary
            .as_ref()
            .filter(|all| !self.keys.is_empty() || all.is_whole && self.plain.is_empty());
        if let Some(dictionary) = dictionary {
            let width = bits_for(dictionary.len().saturating_sub(1) as u32).max(1);
            body.push(width as u8);
            hybrid::encode(&self.keys, width, &mut body);
        } else if self.leaf.kind.physical == Physical::Boolean {
            body.extend(bits::packed(&self.plain, 0));
        } else {
            append(&mut body, &self.plain)?;
        }
        let encoding =
            if dictionary.is_some() { PageEncoding::Dictionary } else { PageEncoding::Plain };
        let details = Struct::default()
            .with_i32(details::COUNT, self.definition.len() as i32)
            .with_i32(details::ENCODING, encoding as i32)
            .with_i32(details::DEFINITION_ENCODING, PageEncoding::Hybrid as i32)
            .with_i32(details::REPETITION_ENCODING, PageEncoding::Hybrid as i32);
        for part in self.page(PageKind::Data, &details, body)? {
            self.pages.push(part)?;
        }
        self.levels += self.definition.len() as u64;
        self.repetition.clear();
        self.definition.clear();
        self.keys.clear();
        self.plain.clear();
        Ok(())
    }

    /// Its header, and its body as it is stored.
    fn page(
        &mut self,
        kind: PageKind,
        details: &Struct,
        body: Vec<u8>,
    ) -> io::Result<[Vec<u8>; 2]> {
        let unpacked_len = i32::try_from(body.len()).map_err(io::Error::other)?;
        let body = match self.codec {
            Some(codec) => codec.compress(&body)?,
            None => body,
        };
        let header = Struct::default()
            .with_i32(header::KIND, kind as i32)
            .with_i32(header::UNPACKED_LEN, unpacked_len)
            .with_i32(header::STORED_LEN, body.len() as i32)
            .with_i32(header::CHECKSUM, crc32fast::hash(&body).cast_signed())
            .with_child(kind.details(), details)
            .encoded();
        self.unpacked_len += header.len() as u64 + unpacked_len as u64;
        Ok([header, body])
    }

    pub fn finish(mut self) -> io::Result<NewChunk> {
        self.end_page()?;
        let mut encodings = vec![PageEncoding::Plain as i32, PageEncoding::Hybrid as i32];
        let mut dictionary_page = Vec::new();
        if let Some(dictionary) =
            self.dictionary.take().filter(|dictionary| dictionary.is_whole || dictionary.len() > 0)
        {
            self.bounds.add(&dictionary.entries, &dictionary.used);
            let details = Struct::default()
                .with_i32(details::COUNT, dictionary.len() as i32)
                .with_i32(details::ENCODING, PageEncoding::Plain as i32);
            for part in self.page(PageKind::Dictionary, &details, dictionary.plain()?)? {
                append(&mut dictionary_page, &part)?;
            }
            encodings.push(PageEncoding::Dictionary as i32);
        }
        let len = dictionary_page.len() as u64 + self.pages.len;
        let metadata = Struct::default()
            .with_i32(member::TYPE, self.leaf.kind.physical as i32)
            .with_i32s(member::ENCODINGS, &encodings)
            .with_binaries(member::PATH, &self.leaf.path)
            .with_i32(member::CODEC, codec_number(self.codec))
            .with_u64(member::LEVELS, self.levels)
            .with_u64(member::UNPACKED_LEN, self.unpacked_len)
            .with_u64(member::STORED_LEN, len)
            .with_u64(member::DATA_OFFSET, dictionary_page.len() as u64)
            .with_child(
                member::STATISTICS,
                &self.bounds.into_statistics(self.levels - self.values),
            );
        Ok(NewChunk {
            chunk: ColumnChunk { metadata, range: 0..len },
            dictionary_page,
            data_pages: self.pages,
        })
    }
}

fn append(page: &mut Vec<u8>, bytes: &[u8]) -> io::Result<()> {
    grow(page, bytes.len())?;
    page.extend_from_slice(bytes);
    Ok(())
}

/// The indices of the levels of the kept rows.
fn kept_levels(repetition: &[u8], kept: &BooleanBuffer) -> Vec<u32> {
    if repetition.is_empty() {
        return bits::set_indices(kept);
    }
    let kept = bits::unpacked(kept);
    let mut levels = vec![0; repetition.len()];
    let (mut rows, mut len) = (0, 0);
    // Each is written and only some are counted, since a branch on the verdict cannot be predicted.
    for (level, &repeated) in (0..).zip(repetition) {
        rows += usize::from(repeated == 0);
        levels[len] = level;
        len += usize::from(kept[rows - 1]);
    }
    levels.truncate(len);
    levels
}

/// The indices of the values of those levels that have one.
fn values_of(levels: &[u32], definition: &[u8], defined: u8) -> Vec<u32> {
    let mut values = 0;
    let counted = |&level: &u8| {
        values += u32::from(level == defined);
        values
    };
    let values_so_far: Vec<_> = definition.iter().map(counted).collect();
    let with_value = levels.iter().filter(|&&level| definition[level as usize] == defined);
    with_value.map(|&level| values_so_far[level as usize] - 1).collect()
}

/// Appends levels after their length, unless there can be only one.
fn push_levels(body: &mut Vec<u8>, levels: &[u8], highest: u8) {
    if highest > 0 {
        let mut runs = Vec::new();
        hybrid::encode(levels, bits_for(highest.into()), &mut runs);
        super::plain::push_byte_array(body, &runs);
    }
}
