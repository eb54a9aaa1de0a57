//! The dictionaries of a file that is being written.
//!
//! A stream or a folder may bring many for one field, but readers of a file want one. So they are
//! merged, keys are numbered again where that moves their values, and the result is written last.

use std::collections::BTreeMap;
use std::io;
use std::sync::{Arc, Mutex};

use arrow_array::builder::make_view;
use arrow_buffer::BooleanBuffer;
use hashbrown::HashMap;

use super::decode::{Dictionaries, LeafDecoder};
use super::message::{BatchKind, Message};
use super::output::{NewMessage, running_sums};
use super::parts::ArrowBatch;
use super::schema::{Node, Schema};
use super::types::Storage;
use crate::column::{Column, Element, ElementKind, Values};
use crate::exec::lock;
use crate::format::dataframe::bits;
use crate::format::dataframe::fault::{damaged, refused};

/// By a dictionary's id, unless its keys stay as they are.
pub(super) type Renumberings = HashMap<i64, Renumbering>;

/// The new key for each old one. It only grows, so that batches can share it.
#[derive(Clone, Default)]
pub(super) struct Renumbering(Arc<Mutex<Vec<usize>>>);

impl Renumbering {
    pub fn apply(
        &self,
        keys: impl Iterator<Item = usize>,
        nulls: &[usize],
        key: Element,
    ) -> io::Result<Vec<usize>> {
        let new = lock(&self.0);
        let mut keys: Vec<_> = keys.map(|key| new.get(key).copied()).collect();
        nulls.iter().for_each(|&row| keys[row] = Some(0));
        let keys: Vec<_> = keys
            .into_iter()
            .collect::<Option<_>>()
            .ok_or_else(|| damaged("a key is beyond its dictionary"))?;
        let bits = 8 * key.size - usize::from(key.kind == ElementKind::Signed);
        if keys.iter().any(|&key| key as u128 >> bits != 0) {
            return Err(refused(format!(
                "found more categories in all than keys of {} bits can tell apart, expected fewer for one Arrow file; write a stream, as `.arrows`",
                8 * key.size
            )));
        }
        Ok(keys)
    }
}

type StoredValue = Option<Arc<[u8]>>;

struct Merged {
    /// It is written as it is, unless another brings new values.
    first: Message,
    entries: Vec<StoredValue>,
    keys: HashMap<StoredValue, usize>,
    /// How long the input's dictionary is, while its keys stay as they are.
    identical_len: usize,
}

#[derive(Default)]
pub(super) struct FileDictionaries {
    merged: BTreeMap<i64, Merged>,
    pub renumberings: Arc<Renumberings>,
}

impl FileDictionaries {
    pub fn add(&mut self, message: Message, schema: &Schema) -> io::Result<()> {
        let BatchKind::Dictionary { id, is_delta } = message.header.content else { return Ok(()) };
        let Some(merged) = self.merged.get_mut(&id) else {
            let identical_len = message.header.rows;
            self.merged.insert(
                id,
                Merged { first: message, entries: Vec::new(), keys: HashMap::new(), identical_len },
            );
            return Ok(());
        };
        let renumberings = Arc::make_mut(&mut self.renumberings);
        if !is_delta && is_same(&merged.first, &message)? {
            renumberings.remove(&id);
            merged.identical_len = message.header.rows;
            return Ok(());
        }
        if merged.entries.is_empty() {
            entries_of(&merged.first, schema, id)?
                .into_iter()
                .for_each(|entry| _ = merged.push(entry));
        }
        let entries = entries_of(&message, schema, id)?.into_iter();
        let is_continued = is_delta && merged.identical_len == merged.entries.len();
        if is_continued && !renumberings.contains_key(&id) {
            entries.for_each(|entry| _ = merged.push(entry));
            merged.identical_len = merged.entries.len();
            return Ok(());
        }
        let earlier = || Renumbering(Arc::new(Mutex::new((0..merged.identical_len).collect())));
        let renumbering = if is_delta {
            renumberings.remove(&id).unwrap_or_else(earlier)
        } else {
            Renumbering::default()
        };
        let keys = entries
            .map(|entry| merged.keys.get(&entry).copied().unwrap_or_else(|| merged.push(entry)));
        lock(&renumbering.0).extend(keys);
        renumberings.insert(id, renumbering);
        Ok(())
    }

    /// One message for each dictionary, those inside another before that.
    pub fn take_messages(&mut self, schema: &Schema) -> io::Result<Vec<NewMessage>> {
        let mut messages = Vec::new();
        for (id, merged) in std::mem::take(&mut self.merged) {
            let node = schema.dictionary(id)?;
            let mut message = merged.into_message(node)?;
            message.header.content = BatchKind::Dictionary { id, is_delta: false };
            messages.push((node.children.is_empty(), node.number, message));
        }
        messages.sort_by_key(|&(is_flat, number, _)| {
            (!is_flat, if is_flat { number } else { !number })
        });
        Ok(messages.into_iter().map(|(.., message)| message).collect())
    }
}

impl Merged {
    fn push(&mut self, entry: StoredValue) -> usize {
        self.keys.entry(entry.clone()).or_insert(self.entries.len());
        self.entries.push(entry);
        self.entries.len() - 1
    }

    fn into_message(self, node: &Node) -> io::Result<NewMessage> {
        if self.entries.len() <= self.first.header.rows {
            return Ok(NewMessage::copy_of(self.first));
        }
        let mut message = NewMessage::new(self.first.header.blank(self.entries.len()));
        let validity: BooleanBuffer = self.entries.iter().map(Option::is_some).collect();
        message.push_array(self.entries.len(), Some(&validity))?;
        let null = match node.storage {
            Storage::Fixed(element) => vec![0; element.size],
            Storage::Bits => vec![0],
            _ => Vec::new(),
        };
        let values: Vec<&[u8]> =
            self.entries.iter().map(|entry| entry.as_deref().unwrap_or(&null)).collect();
        let bytes = values.concat();
        match node.storage {
            Storage::Bits => message.push_buffer(bits::packed(&bytes, 0))?,
            Storage::Bytes(offsets) => {
                message.push_offsets(offsets, values.iter().map(|value| value.len()))?;
                message.push_buffer(bytes)?;
            }
            Storage::Views => {
                let ends = running_sums(values.iter().map(|value| value.len()));
                let view = |(value, end): (&&[u8], usize)| {
                    make_view(value, 0, (end - value.len()) as u32).to_le_bytes()
                };
                let views: Vec<_> = values.iter().zip(ends).map(view).collect();
                message.push_views(views.into_flattened(), bytes)?;
            }
            _ => message.push_buffer(bytes)?,
        }
        Ok(message)
    }
}

fn is_same(a: &Message, b: &Message) -> io::Result<bool> {
    let layout = |message: &Message| message.header.encoded(message.body_len());
    Ok(layout(a) == layout(b) && a.stored.read(a.body.clone())? == b.stored.read(b.body.clone())?)
}

/// The bytes of each value in a dictionary's message.
fn entries_of(message: &Message, schema: &Schema, id: i64) -> io::Result<Vec<StoredValue>> {
    let (batch, node) = (ArrowBatch::of(message, schema)?, schema.dictionary(id)?);
    let decoder =
        LeafDecoder { leaf: node.number, body: &batch.body(), dictionaries: &Dictionaries::new() };
    let column = node
        .children
        .is_empty()
        .then(|| decoder.column(node, &batch.arrays[0], 0..batch.rows))
        .transpose()?;
    let Some(column @ Column { values: Values::Scalars { bytes, extents, .. }, .. }) = &column
    else {
        return Err(refused(
            "found several dictionaries of nested values for one column, expected one for an Arrow file; write a stream, as `.arrows`",
        ));
    };
    Ok((0..column.len)
        .map(|row| (!column.is_null(row)).then(|| bytes[extents.get(row)].into()))
        .collect())
}
