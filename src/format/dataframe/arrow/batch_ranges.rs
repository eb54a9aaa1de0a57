//! Divides Arrow's record batches into ranges of rows, which threads decode independently.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use arrow_array::{ArrayRef, RecordBatch};
use arrow_ipc::DictionaryBatch;
use arrow_ipc::reader::{read_dictionary, read_record_batch};
use arrow_schema::SchemaRef;
use arrow_select::concat::concat;

use super::file::Messages;
use super::message::Message;
use super::slice::{can_slice, rows_of};
use crate::exec::lock;
use crate::format::dataframe::error::{Fallible, miscounted};
use crate::format::dataframe::table::Lazy;

pub(super) const MAX_RANGE_ROWS: usize = 1 << 17;
pub(super) const MAX_RANGE_LEN: u64 = 8 << 20;

/// Some rows of a batch.
#[derive(Clone)]
pub(super) struct BatchRange {
    batch: Arc<Batch>,
    pub rows: Range<usize>,
    /// Whether a dictionary has changed since the previous range.
    pub has_new_dictionary: bool,
}

enum Batch {
    InMemory(RecordBatch),
    /// A batch in a file. If it cannot be read in parts, the first range that needs it decodes it,
    /// and the others share the result.
    Stored {
        message: Message,
        decoder: Arc<Decoder>,
        decoded: Mutex<Option<RecordBatch>>,
    },
}

/// The schema, the projection and the current dictionaries, which decoding a batch needs.
#[derive(Clone)]
struct Decoder {
    schema: SchemaRef,
    columns: Option<Vec<usize>>,
    dictionaries: HashMap<i64, ArrayRef>,
}

impl BatchRange {
    pub fn of(batch: RecordBatch) -> Self {
        let rows = 0..batch.num_rows();
        Self { batch: Arc::new(Batch::InMemory(batch)), rows, has_new_dictionary: false }
    }

    pub fn message(&self) -> Option<&Message> {
        match &*self.batch {
            Batch::InMemory(_) => None,
            Batch::Stored { message, .. } => Some(message),
        }
    }

    /// The stored length of the whole batch that this range is part of.
    pub fn stored_len(&self) -> u64 {
        self.message().map_or(0, Message::body_len)
    }

    /// Splits a large batch into several ranges. A batch without rows gives none.
    pub fn cut(self) -> impl Iterator<Item = Self> {
        let rows = self.rows.len();
        let count =
            rows.div_ceil(MAX_RANGE_ROWS).max(self.stored_len().div_ceil(MAX_RANGE_LEN) as usize);
        let len = rows.div_ceil(count.max(1)).max(1);
        (0..rows)
            .step_by(len)
            .map(move |first| Self { rows: first..rows.min(first + len), ..self.clone() })
    }

    pub fn decode(&self) -> Fallible<RecordBatch> {
        if let Batch::Stored { message, decoder, .. } = &*self.batch
            && self.rows.len() < rows_in(message)?
        {
            let Decoder { schema, columns, dictionaries } = &**decoder;
            let columns = columns.clone().unwrap_or_else(|| (0..schema.fields().len()).collect());
            if can_slice(message, schema, &columns)? {
                return rows_of(message, schema, &columns, dictionaries, self.rows.clone());
            }
        }
        let whole = match &*self.batch {
            Batch::InMemory(batch) => batch.clone(),
            Batch::Stored { message, decoder, decoded } => match &mut *lock(decoded) {
                Some(batch) => batch.clone(),
                empty => empty.insert(decoder.decode(message)?).clone(),
            },
        };
        Ok(whole.slice(self.rows.start, self.rows.len()))
    }
}

impl Decoder {
    fn decode(&self, message: &Message) -> Fallible<RecordBatch> {
        let (header, version) = (message.batch()?, message.header().version());
        let Self { schema, columns, dictionaries } = self;
        let body = message.read_body()?;
        Ok(read_record_batch(
            &body,
            header,
            schema.clone(),
            dictionaries,
            columns.as_deref(),
            &version,
        )?)
    }

    fn add_dictionary(&mut self, message: &Message, header: DictionaryBatch<'_>) -> Fallible<()> {
        let (body, version) = (message.read_body()?, message.header().version());
        Ok(read_dictionary(&body, header, &self.schema, &mut self.dictionaries, &version)?)
    }

    /// Appends these deltas to their dictionaries, with one copy of each dictionary. The crate
    /// would copy it for every delta, in quadratic time. Adding deltas early is safe, since they do
    /// not change the meaning of earlier keys.
    fn add_deltas(&mut self, deltas: &[Message]) -> Fallible<()> {
        let headers = deltas.iter().filter_map(|delta| Some((delta, delta.dictionary()?)));
        let mut ids = Vec::new();
        for (_, header) in headers.clone() {
            if !ids.contains(&header.id()) {
                ids.push(header.id());
            }
        }
        for id in ids {
            let first = self.dictionaries.get(&id).ok_or("a delta has no dictionary")?.clone();
            let mut parts = vec![first.clone()];
            for (delta, header) in headers.clone().filter(|(_, header)| header.id() == id) {
                self.dictionaries.insert(id, first.slice(0, 0));
                self.add_dictionary(delta, header)?;
                parts.extend(self.dictionaries.remove(&id));
            }
            self.dictionaries
                .insert(id, concat(&Vec::from_iter(parts.iter().map(|part| &**part)))?);
        }
        Ok(())
    }
}

/// The delta messages that come before the next replacement of a dictionary.
fn next_deltas(messages: Messages) -> impl Iterator<Item = Message> {
    let dictionaries =
        messages.map_while(Result::ok).filter(|message| message.dictionary().is_some());
    dictionaries.take_while(|message| message.dictionary().is_some_and(|header| header.isDelta()))
}

/// Returns one range for each record batch in `messages`, which decodes only `columns`.
pub(super) fn batch_ranges(
    mut messages: Messages,
    schema: SchemaRef,
    columns: Option<Vec<usize>>,
) -> Lazy<BatchRange> {
    let mut decoder = Arc::new(Decoder { schema, columns, dictionaries: HashMap::new() });
    let mut deltas_added_ahead = 0;
    let mut next = move || {
        let mut has_new_dictionary = false;
        while let Some(message) = messages.next().transpose()? {
            match message.dictionary() {
                None => {
                    let rows = 0..rows_in(&message)?;
                    let batch = Batch::Stored {
                        message,
                        decoder: decoder.clone(),
                        decoded: Mutex::default(),
                    };
                    return Ok(Some(BatchRange {
                        batch: Arc::new(batch),
                        rows,
                        has_new_dictionary,
                    }));
                }
                Some(_) if deltas_added_ahead > 0 => {
                    deltas_added_ahead -= 1;
                    continue;
                }
                Some(header) if header.isDelta() => {
                    let deltas: Vec<_> =
                        std::iter::once(message).chain(next_deltas(messages.clone())).collect();
                    deltas_added_ahead = deltas.len() - 1;
                    Arc::make_mut(&mut decoder).add_deltas(&deltas)?;
                }
                Some(header) => Arc::make_mut(&mut decoder).add_dictionary(&message, header)?,
            }
            has_new_dictionary = true;
        }
        Ok(None)
    };
    Box::new(std::iter::from_fn(move || next().transpose()))
}

/// Returns the number of rows in a batch. It is checked against the first column here, since a
/// batch that claims no rows is never decoded.
pub(super) fn rows_in(message: &Message) -> Fallible<usize> {
    let header = message.batch()?;
    let first_column = header.nodes().into_iter().flatten().next();
    if first_column.is_some_and(|column| column.length() != header.length()) {
        return Err(miscounted().into());
    }
    Ok(header.length().try_into()?)
}

/// Applies [`BatchRange::cut`] to every range.
pub(super) fn cut(batch_ranges: Lazy<BatchRange>) -> Lazy<BatchRange> {
    Box::new(batch_ranges.flat_map(|batch_range| -> Lazy<BatchRange> {
        match batch_range {
            Ok(batch_range) => Box::new(batch_range.cut().map(Ok)),
            Err(error) => Box::new(std::iter::once(Err(error))),
        }
    }))
}
