//! Writes annotated or filtered rows of Parquet files to one file with the same schema.

use std::io::Write;
use std::iter::Peekable;
use std::sync::Arc;

use arrow_array::{RecordBatch, UInt32Array};
use arrow_buffer::BooleanBuffer;
use arrow_schema::Schema;
use arrow_select::take::take_record_batch;
use parquet::arrow::{ARROW_SCHEMA_META_KEY, encode_arrow_schema};
use parquet::basic::{ColumnOrder, SortOrder, Type as Physical};
use parquet::file::metadata::KeyValue;

use super::batches::batches;
use super::chunk::{Chunk, properties};
use super::constant::constant;
use super::encode::{columns_for, encoded};
use super::file::{GroupRange, GroupRanges, ParquetFile, is_all_keys};
use super::output::{CREATED_BY, ParquetOutput};
use super::physical::{KeptCategories, LeafFilter};
use super::schema::{schema_of, survives_arrow, with_unknown_type};
use crate::batch::Container;
use crate::error::quoted;
use crate::exec::Pool;
use crate::format::dataframe::error::{Fallible, refused};
use crate::format::dataframe::in_order::in_order;
use crate::format::dataframe::rewrite::{AddedColumn, Rewrite, RowVerdicts, set_rows};
use crate::format::dataframe::table::{Projection, ROWS_AT_ONCE};
use crate::format::dataframe::types::is_dictionary;
use crate::format::dataframe::writer::RowWriter;

/// The fewest rows in a range. Each range becomes a row group, and small ones compress badly.
const MIN_RANGE_ROWS: u64 = 1 << 18;
/// The largest stored column that goes through the crate's Arrow writer, which holds a whole chunk
/// in memory.
const MAX_HELD_LEN: u64 = 32 << 20;

pub(in crate::format::dataframe) struct ParquetWriter {
    rewrite: Rewrite,
    /// The first input, whose schema the output has.
    first: Arc<ParquetFile>,
    /// The first input's metadata entries that still hold for all inputs so far.
    entries: Vec<KeyValue>,
    input: Arc<ParquetFile>,
    /// The ranges of the current input that are not written yet.
    group_ranges: Peekable<GroupRanges>,
    output: ParquetOutput,
}

/// The work on one column of a range. The added columns follow those of the input.
struct Job {
    group_range: GroupRange,
    column: usize,
    verdicts: Arc<RowVerdicts>,
}

impl ParquetWriter {
    /// Returns the output's metadata. A stored Arrow schema that cannot be decoded stays only if it
    /// needs no new column.
    fn changed_entries(&self) -> Vec<KeyValue> {
        let is_shared = |key: &str| self.entries.iter().any(|entry| entry.key == key);
        let changed = |KeyValue { key, value }: &KeyValue| {
            let is_kept = self.first.opaque_schema.is_some() && !self.rewrite.adds_columns();
            let value = match value {
                Some(text) if key == ARROW_SCHEMA_META_KEY && is_kept => Some(text.clone()),
                Some(_) if key == ARROW_SCHEMA_META_KEY => {
                    let mut schema = self.rewrite.schema(self.first.declared.as_ref()?);
                    let stored = self.first.schema.metadata();
                    schema.metadata.retain(|key, _| is_shared(key) || !stored.contains_key(key));
                    Some(encode_arrow_schema(&schema))
                }
                _ => value.as_ref().map(|value| self.rewrite.entry(key, value)),
            };
            Some(KeyValue { key: key.clone(), value })
        };
        self.entries.iter().filter_map(changed).collect()
    }
}

/// The ranges to write. Annotating copies chunks, so its ranges are whole row groups.
fn group_ranges(file: &Arc<ParquetFile>, rewrite: &Rewrite) -> Peekable<GroupRanges> {
    let leaves: Vec<_> = (0..file.descriptor().num_columns()).collect();
    if rewrite.is_filter() {
        return file.group_ranges(&leaves, MIN_RANGE_ROWS).peekable();
    }
    let file = file.clone();
    let groups = 0..file.metadata.num_row_groups();
    let whole = groups.map(move |group| GroupRange { group, rows: 0..file.group_rows(group) });
    (Box::new(whole) as GroupRanges).peekable()
}

impl RowWriter for ParquetWriter {
    type Table = ParquetFile;

    fn new(first: Arc<ParquetFile>, rewrite: Rewrite, _: Container) -> Fallible<Self> {
        let root = first.descriptor().root_schema();
        if let Some(name) = with_unknown_type(root) {
            let name = quoted(name.as_bytes());
            let message = format!(
                "found the column {name} with a logical type that is newer than this program, and cannot be written back"
            );
            return Err(refused(message).into());
        }
        let added = columns_for(&Schema::new(rewrite.added_fields()))?;
        let schema = schema_of(root.name(), [root.get_fields(), &added].concat())?;
        let entries = first.metadata.file_metadata().key_value_metadata();
        let mut output = ParquetOutput::new(Arc::new(schema));
        if !rewrite.is_filter() {
            // Readers work around a program's quirks by its name, and copied chunks keep those.
            output.created_by = first.metadata.file_metadata().created_by().map(str::to_owned);
        }
        Ok(Self {
            entries: entries.cloned().unwrap_or_default(),
            group_ranges: group_ranges(&first, &rewrite),
            input: first.clone(),
            output,
            first,
            rewrite,
        })
    }

    fn write(
        &mut self,
        verdicts: &RowVerdicts,
        pool: &Pool,
        out: &mut (dyn Write + Send),
    ) -> Fallible<usize> {
        let Self { rewrite, input, group_ranges, output, .. } = self;
        let (rewrite, input) = (&*rewrite, &**input);
        let own_width = input.schema.fields().len();
        let added: Vec<_> = rewrite.added_columns().collect();
        let width = own_width + added.len();
        let mut used = 0;
        let covered = std::iter::from_fn(|| {
            let group_range = group_ranges
                .next_if(|group_range| group_range.rows.len() <= verdicts.len() - used)?;
            used += group_range.rows.len();
            let own = Arc::new(verdicts.slice(used - group_range.rows.len()..used));
            Some((group_range, own))
        });
        let mut jobs = covered.filter(|(_, own)| rewrite.rows_written(own) > 0).flat_map(
            |(group_range, own)| {
                (0..width).map(move |column| Job {
                    group_range: group_range.clone(),
                    column,
                    verdicts: own.clone(),
                })
            },
        );
        let work = |job: Job| {
            let chunks = match job.column.checked_sub(own_width) {
                Some(nth) => job.added(input, rewrite, added[nth])?,
                _ if rewrite.is_filter() => job.filtered(input, rewrite)?,
                _ => job.copied(input)?,
            };
            Ok((chunks, job))
        };
        let finish = |(chunks, job): (Vec<Chunk>, Job)| {
            chunks.into_iter().try_for_each(|chunk| output.write(chunk, out))?;
            if job.column + 1 < width {
                return Ok(());
            }
            let order = input.metadata.row_group(job.group_range.group).sorting_columns();
            output.end_group(rewrite.rows_written(&job.verdicts), order)
        };
        in_order(pool, move || Ok(jobs.next()), work, finish)?;
        Ok(used)
    }

    fn next_table(&mut self, table: Arc<ParquetFile>) {
        let [program, first] = [&table, &self.first].map(|file| file.writer().split(' ').next());
        if program != first {
            self.output.created_by = Some(CREATED_BY.to_owned());
        }
        self.input = table;
        self.group_ranges = group_ranges(&self.input, &self.rewrite);
        let own = self.input.metadata.file_metadata().key_value_metadata();
        self.entries.retain(|entry| {
            entry.key == ARROW_SCHEMA_META_KEY
                || Rewrite::describes_columns(&entry.key)
                || own.is_some_and(|own| own.contains(entry))
        });
    }

    fn finish(&mut self, out: &mut dyn Write) -> Fallible<()> {
        self.output.finish(
            self.first.metadata.file_metadata().version(),
            self.changed_entries(),
            out,
        )
    }
}

impl Job {
    fn copied(&self, file: &ParquetFile) -> Fallible<Vec<Chunk>> {
        let copied = |leaf| {
            let chunk = Chunk::new(file.chunk(self.group_range.group, leaf)?, file.stored.clone());
            if has_bounds_in_type_order(file, leaf, &chunk) {
                Ok(chunk)
            } else {
                chunk.without_bounds()
            }
        };
        file.leaves_of(self.column).map(copied).collect()
    }

    fn filtered(&self, file: &ParquetFile, rewrite: &Rewrite) -> Fallible<Vec<Chunk>> {
        let (group_range, kept) = (&self.group_range, &self.verdicts.is_true);
        let column = file.schema.field(self.column);
        let filter = |(leaf, field)| {
            let categories = match is_dictionary(field) {
                _ if rewrite.categories.are_declared(column, field) => KeptCategories::All,
                true => KeptCategories::Used,
                false => KeptCategories::None,
            };
            LeafFilter { file, group_range, leaf, kept, categories }
        };
        let filters: Vec<_> = file.declared_leaves(self.column).map(filter).collect();
        let leaves: Vec<_> = file.leaves_of(self.column).collect();
        let group = file.metadata.row_group(group_range.group);
        let stored_len: i64 = leaves.iter().map(|&leaf| group.column(leaf).compressed_size()).sum();
        let ranges_in_group = (file.group_rows(group_range.group) / group_range.rows.len()) as u64;
        let is_quicker_alone = |filter: &LeafFilter<'_>| match filter.descriptor().physical_type() {
            _ if filter.descriptor().max_rep_level() > 0 => false,
            Physical::BYTE_ARRAY => is_all_keys(filter.input()),
            other => other == Physical::BOOLEAN,
        };
        if filters.iter().all(|filter| filter.categories == KeptCategories::None)
            && !filters.iter().all(is_quicker_alone)
            && survives_arrow(file.column(self.column))
            && stored_len as u64 / ranges_in_group <= MAX_HELD_LEN
        {
            return self.filtered_as_arrays(file, leaves, kept);
        }
        filters.iter().map(LeafFilter::run).collect()
    }

    fn filtered_as_arrays(
        &self,
        file: &ParquetFile,
        leaves: Vec<usize>,
        kept: &BooleanBuffer,
    ) -> Fallible<Vec<Chunk>> {
        let group = file.metadata.row_group(self.group_range.group);
        let mut settings = properties(group.column(leaves[0]).compression());
        for chunk in leaves.iter().map(|&leaf| group.column(leaf)) {
            settings = settings
                .set_column_compression(chunk.column_path().clone(), chunk.compression())
                .set_column_dictionary_enabled(chunk.column_path().clone(), is_all_keys(chunk));
        }
        let types = vec![file.column(self.column).clone()];
        let projection = Projection { columns: vec![self.column], leaves };
        let mut first = 0;
        let kept_rows =
            batches(file, &self.group_range, &projection, types.clone())?.map(|batch| {
                let batch = batch?;
                let rows = UInt32Array::from(set_rows(&kept.slice(first, batch.num_rows())));
                first += batch.num_rows();
                Ok(take_record_batch(&batch, &rows)?)
            });
        encoded(types, settings, kept_rows)
    }

    /// Encodes an added column, with the codec of the input's first column.
    fn added(
        &self,
        file: &ParquetFile,
        rewrite: &Rewrite,
        column: AddedColumn,
    ) -> Fallible<Vec<Chunk>> {
        let schema = Arc::new(Schema::new(vec![rewrite.field(column)]));
        let types = columns_for(&schema)?;
        if let AddedColumn::Partition(nth) = column {
            let (leaf, value) = (schema_of("", types)?.column(0), &self.verdicts.partitions[nth]);
            return Ok(vec![constant(
                &leaf,
                value.as_deref(),
                rewrite.rows_written(&self.verdicts),
            )?]);
        }
        let rows = self.verdicts.len();
        let batches = (0..rows).step_by(ROWS_AT_ONCE).map(|first| {
            let verdicts = self.verdicts.slice(first..rows.min(first + ROWS_AT_ONCE));
            Ok(RecordBatch::try_new(schema.clone(), vec![rewrite.values(column, &verdicts)])?)
        });
        let codec = file.metadata.row_group(self.group_range.group).column(0).compression();
        encoded(types, properties(codec), batches)
    }
}

/// Whether a copied chunk's minimum and maximum are valid in the column order that the output
/// declares.
fn has_bounds_in_type_order(file: &ParquetFile, leaf: usize, chunk: &Chunk) -> bool {
    let Some(statistics) = chunk.metadata.statistics() else { return true };
    let is_number = matches!(
        chunk.metadata.column_type(),
        Physical::BOOLEAN | Physical::INT32 | Physical::INT64 | Physical::FLOAT | Physical::DOUBLE
    );
    match file.metadata.file_metadata().column_order(leaf) {
        ColumnOrder::TYPE_DEFINED_ORDER(_) => true,
        ColumnOrder::IEEE_754_TOTAL_ORDER => statistics.nan_count_opt() == Some(0),
        ColumnOrder::UNDEFINED if !statistics.is_min_max_deprecated() => true,
        // The older kind of bounds compared everything as signed.
        ColumnOrder::UNDEFINED => {
            is_number && chunk.metadata.column_descr().sort_order() == SortOrder::SIGNED
        }
        _ => false,
    }
}
