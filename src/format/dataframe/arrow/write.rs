//! Writes annotated or filtered rows of Arrow tables to one file or stream.

use std::io::Write;
use std::iter::Peekable;
use std::sync::Arc;

use arrow_array::{RecordBatch, UInt32Array};
use arrow_ipc::{CompressionType, MetadataVersion};
use arrow_schema::{Schema, SchemaRef};

use super::batch_ranges::{BatchRange, cut, rows_in};
use super::dictionaries::{FileDictionaries, has_dictionaries};
use super::keep::kept;
use super::message::metadata_in;
use super::output::{IpcOutput, NewMessage, encoded};
use super::table::ArrowTable;
use crate::batch::Container;
use crate::exec::Pool;
use crate::format::dataframe::error::{Fallible, damaged};
use crate::format::dataframe::in_order::in_order;
use crate::format::dataframe::rewrite::{Rewrite, RowVerdicts, set_rows};
use crate::format::dataframe::table::{ColumnFile, Lazy};
use crate::format::dataframe::types::{batch_of, retyped};
use crate::format::dataframe::writer::{BatchWriter, RowWriter};

/// Polars' entry in a footer, with the number of rows up to the end of each batch.
const POLARS_BATCH_ENDS: &str = "__POLARS_IPC_METADATA";
/// How Polars' entries in a batch start, which describe the rows of each column.
const POLARS_STATISTICS: &str = "polars:statistics";

pub(in crate::format::dataframe) struct IpcWriter {
    encoder: Encoder,
    /// The ranges of the current input that are not written yet.
    batch_ranges: Peekable<Lazy<BatchRange>>,
    output: IpcOutput,
    /// The merged dictionaries of a file. A stream has none, since it can replace a dictionary.
    merged: Option<FileDictionaries>,
    /// Whether the next batch is written even if the filter leaves it empty. Declared categories
    /// are part of a column's type, and reach the output only with a batch.
    owes_dictionaries: bool,
}

/// The part of writing that can run on any thread and in any order.
struct Encoder {
    rewrite: Rewrite,
    schema: SchemaRef,
    has_dictionaries: bool,
}

impl Encoder {
    /// Whether large batches are written in parts. Only a plain copy takes no memory for each row.
    fn cuts_batches(&self) -> bool {
        self.rewrite.is_filter() || self.rewrite.has_partitions() || self.has_dictionaries
    }

    fn batch_ranges(&self, table: &ArrowTable) -> Peekable<Lazy<BatchRange>> {
        let batches = table.batches(None);
        if self.cuts_batches() { cut(batches) } else { batches }.peekable()
    }
}

impl RowWriter for IpcWriter {
    type Table = ArrowTable;

    fn new(first: Arc<ArrowTable>, rewrite: Rewrite, to: Container) -> Fallible<Self> {
        let schema = Arc::new(rewrite.schema(first.schema()));
        let has_dictionaries = has_dictionaries(&schema);
        let mut output = IpcOutput::new(schema.clone(), to);
        output.footer_metadata = first.footer_metadata();
        let merges = has_dictionaries && to == Container::ArrowFile;
        let encoder = Encoder { rewrite, schema, has_dictionaries };
        if encoder.cuts_batches() || encoder.rewrite.is_joined() {
            output.footer_metadata.remove(POLARS_BATCH_ENDS);
        }
        Ok(Self {
            batch_ranges: encoder.batch_ranges(&first),
            merged: merges.then(|| FileDictionaries::of(&encoder.schema)),
            encoder,
            output,
            owes_dictionaries: has_dictionaries,
        })
    }

    fn write(
        &mut self,
        verdicts: &RowVerdicts,
        pool: &Pool,
        out: &mut (dyn Write + Send),
    ) -> Fallible<usize> {
        let Self { encoder, batch_ranges, output, merged, owes_dictionaries } = self;
        let mut used = 0;
        let next_job = || loop {
            let lacks_verdicts =
                |batch_range: &BatchRange| batch_range.rows.len() > verdicts.len() - used;
            let batch_range =
                batch_ranges.next_if(|batch_range| !batch_range.as_ref().is_ok_and(lacks_verdicts));
            let Some(batch_range) = batch_range.transpose()? else { return Ok(None) };
            let own = verdicts.slice(used..used + batch_range.rows.len());
            used += own.len();
            let is_emptied = encoder.rewrite.is_filter() && encoder.rewrite.rows_written(&own) == 0;
            if !is_emptied || *owes_dictionaries {
                *owes_dictionaries = false;
                return Ok(Some((batch_range, own)));
            }
        };
        let work =
            |(batch_range, own): (BatchRange, RowVerdicts)| encoder.encode(&batch_range, &own);
        in_order(pool, next_job, work, |(mut message, unencoded)| {
            if let Some(batch) = unencoded {
                let rows = match merged {
                    Some(merged) => encoded(&merged.as_keys(&batch)?)?,
                    None => output.write_dictionaries(&batch, message.codec, out)?,
                };
                message.compress(rows)?;
            }
            output.write(message, out)
        })?;
        Ok(used)
    }

    fn next_table(&mut self, table: Arc<ArrowTable>) {
        self.batch_ranges = self.encoder.batch_ranges(&table);
        let own = table.footer_metadata();
        self.output.footer_metadata.retain(|key, value| own.get(key) == Some(&*value));
    }

    fn finish(&mut self, out: &mut dyn Write) -> Fallible<()> {
        if let Some(merged) = &mut self.merged {
            let batch = merged.in_empty_batch(self.output.schema.clone())?;
            self.output.write_dictionaries(&batch, None, out)?;
        }
        self.output.finish(out)
    }
}

impl Encoder {
    /// Encodes a range as a message. Rows with dictionaries are returned unencoded beside it, since
    /// their encoding depends on the batches before.
    fn encode(
        &self,
        batch_range: &BatchRange,
        verdicts: &RowVerdicts,
    ) -> Fallible<(NewMessage, Option<RecordBatch>)> {
        let mut message = blank_message(batch_range)?;
        message.metadata.retain(|key, _| !key.starts_with(POLARS_STATISTICS));
        let added =
            self.rewrite.added_columns().map(|column| self.rewrite.values(column, verdicts));
        let added: Vec<_> = added.collect();
        // Encoding a compressed batch again would take four times as long as copying it.
        if !self.rewrite.is_filter()
            && !self.has_dictionaries
            && let Some(stored) = batch_range.message()
            && stored.header().version() == MetadataVersion::V5
            && rows_in(stored)? == batch_range.rows.len()
        {
            let added =
                RecordBatch::try_new(Arc::new(Schema::new(self.rewrite.added_fields())), added)?;
            message.copy(stored)?;
            message.compress(encoded(&added)?)?;
            return Ok((message, None));
        }
        let mut columns = batch_range.decode()?.columns().to_vec();
        if self.rewrite.is_filter() {
            let rows = UInt32Array::from(set_rows(&verdicts.is_true));
            for (column, field) in columns.iter_mut().zip(self.schema.fields()) {
                let field = retyped(field, column.data_type().clone());
                *column = kept(&field, column, &rows, &self.rewrite.categories)?;
            }
        }
        columns.extend(added);
        let batch = batch_of(&self.schema, columns)?;
        if self.has_dictionaries {
            return Ok((message, Some(batch)));
        }
        message.compress(encoded(&batch)?)?;
        Ok((message, None))
    }
}

/// Returns an empty message with the same codec and metadata as the range's stored one.
fn blank_message(batch_range: &BatchRange) -> Fallible<NewMessage> {
    let Some(stored) = batch_range.message() else { return Ok(NewMessage::default()) };
    let codec = stored.batch()?.compression().map(|compression| compression.codec());
    if !matches!(codec, None | Some(CompressionType::LZ4_FRAME | CompressionType::ZSTD)) {
        return Err(damaged("a batch has an unknown compression").into());
    }
    Ok(NewMessage::new(codec, metadata_in(stored.header().custom_metadata())))
}
