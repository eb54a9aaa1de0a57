//! Giving the rows of Parquet files back, in one file with the same schema.

use std::io::{self, Write};
use std::iter::Peekable;
use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use base64::prelude::{BASE64_STANDARD, Engine};

use super::categories::Categories;
use super::chunk_writer::{ChunkWriter, NewChunk};
use super::footer::{ARROW_SCHEMA, ParquetFile, entry, file};
use super::new_file::verdict_rows;
use super::output::{ParquetOutput, type_order};
use super::schema::{Leaf, Repetition, new_column};
use super::slices::{ColumnSlice, Slice, Slices};
use super::thrift::Struct;
use super::types::{Physical, element};
use crate::batch::Change;
use crate::exec::Pool;
use crate::format::dataframe::bits::{RowVerdicts, unpacked};
use crate::format::dataframe::metadata;
use crate::format::dataframe::writing::in_order;

/// Each slice becomes a row group, which should not be small.
const MIN_SLICE_ROWS: u64 = 1 << 18;
/// A thread filters the columns of a slice up to about so many stored bytes at a time.
const JOB_LEN: u64 = 8 << 20;
const VERDICTS_AT_ONCE: usize = 1 << 16;

pub(super) struct ParquetWriter {
    /// The output has its footer, as far as that holds.
    first: Arc<ParquetFile>,
    change: Change,
    input: Arc<ParquetFile>,
    /// What is left to annotate of the input, and what to filter.
    next_group: usize,
    slices: Peekable<Slices>,
    output: ParquetOutput,
}

/// Some columns of a slice, to be filtered.
struct Job {
    columns: Vec<ColumnSlice>,
    kept: BooleanBuffer,
    /// The row group that they are the last columns of.
    ends_group: Option<usize>,
}

fn all_slices(file: &Arc<ParquetFile>) -> Peekable<Slices> {
    Slices::new(file.clone(), (0..file.leaves.len()).collect(), MIN_SLICE_ROWS).peekable()
}

impl ParquetWriter {
    pub fn new(first: Arc<ParquetFile>, change: Change) -> Self {
        let (slices, output) = (all_slices(&first), ParquetOutput::default());
        Self { input: first.clone(), first, change, next_group: 0, slices, output }
    }

    pub fn go_on_with(&mut self, input: Arc<ParquetFile>) {
        self.slices = all_slices(&input);
        self.next_group = 0;
        self.input = input;
    }

    /// Writes all the rows that these verdicts cover in whole slices, and tells how many.
    pub fn write_rows(
        &mut self,
        verdicts: &RowVerdicts,
        pool: &Pool,
        out: &mut (dyn Write + Send),
    ) -> io::Result<usize> {
        match &self.change {
            Change::Annotate(name) => self.annotate(&verdict_column(name).1, verdicts, out),
            Change::Filter => self.filter(&verdicts.is_true, pool, out),
        }
    }

    /// The other columns are copied as they are stored.
    fn annotate(
        &mut self,
        leaf: &Leaf,
        verdicts: &RowVerdicts,
        out: &mut dyn Write,
    ) -> io::Result<usize> {
        let mut used = 0;
        while let Some(group) = self
            .input
            .groups
            .get(self.next_group)
            .filter(|group| group.rows <= verdicts.len() - used)
        {
            let mut codec = None;
            for index in 0..self.input.leaves.len() {
                let chunk = self.input.chunk(self.next_group, index)?;
                codec = codec.or(chunk.codec().ok());
                self.output.copy(&chunk, &self.input.stored, out)?;
            }
            let mut writer = ChunkWriter::new(leaf, codec.flatten());
            let end = used + group.rows;
            while used < end {
                let some = verdicts.slice(used..end.min(used + VERDICTS_AT_ONCE));
                writer
                    .push_all(&verdict_rows(unpacked(&some.is_true), unpacked(&!&some.is_null)))?;
                used += some.len();
            }
            self.output.write(writer.finish()?, out)?;
            self.output.end_group(&group.stored, group.rows);
            self.next_group += 1;
        }
        Ok(used)
    }

    fn filter(
        &mut self,
        kept: &BooleanBuffer,
        pool: &Pool,
        out: &mut (dyn Write + Send),
    ) -> io::Result<usize> {
        let Self { input, slices, output, .. } = self;
        let mut used = 0;
        let covered = std::iter::from_fn(|| {
            let slice = slices.next_if(|slice| {
                !slice.as_ref().is_ok_and(|slice| slice.rows > kept.len() - used)
            })?;
            Some(slice.map(|slice| {
                used += slice.rows;
                let kept = kept.slice(used - slice.rows, slice.rows);
                jobs_for(slice, &kept, input)
            }))
        });
        let jobs = covered.flat_map(|jobs| match jobs {
            Ok(jobs) => jobs.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(error)],
        });
        let work = |job: Job| {
            let chunks = job.columns.iter().map(|column| filtered(input, column, &job.kept));
            Ok((chunks.collect::<io::Result<Vec<_>>>()?, job))
        };
        in_order(pool, jobs, work, |(chunks, job)| {
            chunks.into_iter().try_for_each(|chunk| output.write(chunk, out))?;
            if let Some(group) = job.ends_group {
                output.end_group(&input.groups[group].stored, job.kept.count_set_bits());
            }
            Ok(())
        })?;
        Ok(used)
    }

    pub fn end(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let mut footer = self.first.footer.clone().without(&[file::ENCRYPTION, file::SIGNING_KEY]);
        let mut leaves = self.first.leaves.clone();
        if let Change::Annotate(name) = &self.change {
            let mut elements = footer.children(file::SCHEMA).unwrap_or_default();
            elements[0] =
                elements[0].clone().with_i32(element::CHILDREN, self.first.fields.len() as i32 + 1);
            let (element, leaf) = verdict_column(name);
            elements.push(element);
            footer = footer.with_children(file::SCHEMA, &elements);
            leaves.push(leaf);
        }
        // Bounds that are copied may be in an older order, but those of filtered rows are new.
        if footer.has(file::COLUMN_ORDERS) || matches!(self.change, Change::Filter) {
            footer = footer.with_children(file::COLUMN_ORDERS, &vec![type_order(); leaves.len()]);
        }
        if let Some(entries) = footer.children(file::METADATA) {
            let entries: Vec<_> =
                entries.into_iter().filter_map(|entry| self.changed_entry(entry)).collect();
            footer = footer.with_children(file::METADATA, &entries);
        }
        self.output.finish(footer, &leaves, out)
    }

    /// An Arrow schema that cannot be changed is left out, since it would not fit.
    fn changed_entry(&self, entry: Struct) -> Option<Struct> {
        let (key, value) =
            (entry.binary(entry::KEY)?, entry.binary(entry::VALUE).unwrap_or_default());
        let rows = Some(self.output.rows);
        let changed =
            match (&*String::from_utf8_lossy(&key), &self.first.arrow_schema, &self.change) {
                (ARROW_SCHEMA, Some(schema), change) => {
                    Some(BASE64_STANDARD.encode(schema.message(change, rows)))
                }
                (ARROW_SCHEMA, None, Change::Annotate(_)) => return None,
                (key, _, change) => metadata::changed(key, &value, change, rows),
            };
        Some(match changed {
            Some(value) => entry.with_binary(entry::VALUE, value.as_bytes()),
            None => entry,
        })
    }
}

fn verdict_column(name: &str) -> (Struct, Leaf) {
    new_column(name, Physical::Boolean, Repetition::Optional)
}

fn jobs_for(slice: Slice, kept: &BooleanBuffer, input: &ParquetFile) -> Vec<Job> {
    if kept.count_set_bits() == 0 {
        return Vec::new();
    }
    let slices_in_group = (input.groups[slice.group].rows / slice.rows) as u64;
    let mut jobs: Vec<Job> = Vec::new();
    let mut len = JOB_LEN;
    for column in slice.columns {
        if len >= JOB_LEN {
            jobs.push(Job { columns: Vec::new(), kept: kept.clone(), ends_group: None });
            len = 0;
        }
        len += column.chunk.len() / slices_in_group;
        jobs.last_mut().into_iter().for_each(|job| job.columns.push(column.clone()));
    }
    jobs.last_mut().into_iter().for_each(|last| last.ends_group = Some(slice.group));
    jobs
}

fn filtered(
    file: &ParquetFile,
    column: &ColumnSlice,
    kept: &BooleanBuffer,
) -> io::Result<NewChunk> {
    let leaf = &file.leaves[column.leaf];
    let mut reader = column.open(file)?;
    let mut writer = ChunkWriter::new(leaf, column.chunk.codec()?);
    let categories = leaf
        .is_categorical
        .then(|| Categories::read(column.open(file)?, kept.len()))
        .transpose()?;
    categories.iter().for_each(|all| writer.keep_whole(all.entries.clone()));
    let mut done = 0;
    while done < kept.len() {
        let rows = reader.rows_at_hand()?.clamp(1, kept.len() - done);
        let mut read = reader.read(rows)?;
        if let Some(categories) = &categories {
            read.values = categories.keyed(read.values)?;
        }
        writer.push(&read, &kept.slice(done, rows))?;
        done += rows;
    }
    column.close(&mut reader)?;
    writer.finish()
}
