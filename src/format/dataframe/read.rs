//! Choosing the columns of a table, and reading them as segments.

use std::ops::Range;
use std::sync::Arc;

use super::error::{Fallible, guarded, unreadable};
use super::metadata;
use super::path::{ColumnPath, Paths};
use super::table::{ColumnFile, SegmentBatches};
use super::types::type_name;
use crate::batch::{ColumnTable, Layout, Ledger, Records, Segment};
use crate::column::arrays::ColumnReader;
use crate::column::{Choice, Chosen, Columns, Kind, Names, Rules, Sample, Sampler};
use crate::error::{Finding, ParseError, Parsed, Place, Result, printable};
use crate::format::{Body, Opened, Options};
use crate::source::{Addressing, TableData};
use crate::text;

/// How many columns are sampled at once. Each holds a decoded page in memory.
const COLUMNS_SAMPLED_AT_ONCE: usize = 64;

pub(super) fn open(
    file: Arc<dyn ColumnFile>,
    data: TableData,
    ledger: &mut Ledger,
    options: &Options,
) -> Result<Opened> {
    ledger.cursor.addressing = Addressing::Rows;
    let name = ledger.cursor.name.clone();
    let mut table = Candidates::new(&file, options);
    let mut findings = Vec::new();
    let chosen =
        guarded(|| table.choose(&mut findings)).map_err(|error| unreadable(&name, error))?;
    let chosen = chosen.map_err(|error| error.into_error(Place::whole(&name)))?;
    ledger.add_findings(&[], 0, findings)?;
    ledger.answer_field =
        chosen.answer.map(|column| String::from_utf8_lossy(&table.names[column]).into_owned());
    let labels = chosen.answer.and_then(|column| metadata::labels(&*file, &table.paths[column]));
    table.rules.labels = labels.unwrap_or_default();

    let paths: Vec<_> = chosen.all().map(|column| table.paths[column].clone()).collect();
    let has_other_columns =
        file.schema().fields().len() > chosen.grid.count || !paths[0].is_whole_column();
    let mut reader = ColumnReader::new(Arc::new(table.rules), ledger.cursor.simd, chosen);
    reader.skip_invalid = options.policy.skip_invalid;
    reader.is_plain = options.is_plain;
    reader.is_transposed = metadata::is_transposed(match file.declared() {
        Some(declared) if paths[0].is_whole_column() => declared.field(paths[0].column),
        _ => &paths[0].field,
    });
    let names = table.names[..file.schema().fields().len()].to_vec();
    let container = file.container();
    let table = ColumnTable { name: name.clone(), container, names, has_other_columns, data };
    let (paths, projection) = Paths::new(&*file, &paths);
    let (paths, mut segments) = (Arc::new(paths), file.segments(projection));
    let segments = std::iter::from_fn(move || guarded(|| segments.next().transpose()).transpose());
    let segments = segments.map(move |segment| {
        let segment = segment.map_err(|error| unreadable(&name, error))?;
        let segment = SegmentReader {
            name: name.clone(),
            paths: paths.clone(),
            reader: reader.clone(),
            segment,
        };
        Ok(Box::new(segment) as Box<dyn Segment>)
    });
    Ok(Opened {
        body: Body::Segments(Box::new(segments)),
        layout: Layout::Columns(Arc::new(table)),
    })
}

/// The columns among which to choose: those of the schema, followed by any nested paths that the
/// user named.
struct Candidates<'a> {
    file: &'a Arc<dyn ColumnFile>,
    choice: &'a Choice,
    names: Vec<Vec<u8>>,
    paths: Vec<ColumnPath>,
    rules: Rules,
}

impl<'a> Candidates<'a> {
    fn new(file: &'a Arc<dyn ColumnFile>, Options { choice, cells, .. }: &'a Options) -> Self {
        let columns = file.schema().fields();
        let mut names: Vec<Vec<u8>> =
            columns.iter().map(|field| field.name().clone().into()).collect();
        let mut paths = ColumnPath::to_each(columns);
        for name in choice.grid.iter().chain(&choice.answer).chain(&choice.groups) {
            let is_there = |name| names.iter().any(|own| text::same_name(own, name));
            let name = &text::as_dotted_name(name)
                .filter(|_| !is_there(name))
                .unwrap_or_else(|| name.clone());
            if !is_there(name)
                && let Some(path) = ColumnPath::among(&paths[..columns.len()], name)
            {
                names.push(name.clone().into());
                paths.push(path);
            }
        }
        Self { file, choice, names, paths, rules: Rules::new(cells, choice.masks) }
    }

    /// Chooses the columns. The outer error is a failure to read the file, and the inner one a
    /// failure to choose.
    fn choose(&self, findings: &mut Vec<Finding>) -> Fallible<Parsed<Chosen>> {
        let names = Names { names: &self.names, choice: self.choice, at: 0 };
        let width = self.file.schema().fields().len();
        let first =
            names.grid_by_name().map(|named| named.or(names.numbered(self.choice.grid.as_deref())));
        let grid = match first {
            Err(error) => Err(error),
            Ok(Some(first)) => Ok(names.grid_at(first, &self.sample(self.run_from(first))?)),
            // A lone column is read whatever it holds, so that the error describes its values.
            Ok(None) if width == 1 && self.choice.grid.is_none() => {
                Ok(Columns { first: 0, count: 1 })
            }
            Ok(None) => self.by_content(names, &self.sample(0..width)?, findings),
        };
        let chosen = grid.and_then(|grid| names.choose(grid));
        Ok(chosen.and_then(|chosen| self.check_groups(&chosen).map(|()| chosen)))
    }

    /// The run of columns from `first` that have its type, if it is long enough for three rows.
    /// Otherwise an empty range.
    fn run_from(&self, first: usize) -> Range<usize> {
        let is_alike = |&column: &usize| {
            type_name(&self.paths[column].field) == type_name(&self.paths[first].field)
        };
        let alike =
            (first..self.file.schema().fields().len().min(first + 9)).take_while(is_alike).count();
        first..if alike >= 3 { first + alike } else { first }
    }

    fn check_groups(&self, chosen: &Chosen) -> Parsed<()> {
        let mut paths = chosen.groups.iter().flatten().map(|&column| &self.paths[column]);
        let Some(path) = paths.find(|path| !path.has_scalars()) else { return Ok(()) };
        let found = printable(type_name(&path.field).as_bytes());
        let expected = "strings, numbers or dates to group by";
        Err(ParseError::bad(0, format!("found a column of the type {found}, expected {expected}")))
    }

    fn by_content(
        &self,
        names: Names<'_>,
        sample: &Sample,
        findings: &mut Vec<Finding>,
    ) -> Parsed<Columns> {
        let width = self.file.schema().fields().len();
        let candidates = sample.candidates(width, |column| names.is_other(column));
        if candidates.is_empty() || self.choice.masks {
            let error = names.no_grid(width, "columns");
            return Err(if candidates.is_empty() { error.for_lack_of_grids() } else { error });
        }
        let grid = names.grid_by_content(&candidates, sample)?;
        findings.extend(names.inferred(grid, false));
        Ok(grid)
    }

    /// Samples the first rows of these columns.
    fn sample(&self, columns: Range<usize>) -> Fallible<Sample> {
        let mut rows: Vec<Vec<Kind>> = Vec::new();
        for paths in self.paths[columns.clone()].chunks(COLUMNS_SAMPLED_AT_ONCE) {
            let kinds = self.first_kinds(paths)?;
            // Columns that were sampled apart may have different numbers of rows.
            let width = rows.first().map_or(columns.start, Vec::len);
            rows.resize(kinds.len().max(rows.len()), vec![Kind::Null; width]);
            let padding = std::iter::repeat(vec![Kind::Null; paths.len()]);
            for (row, kinds) in rows.iter_mut().zip(kinds.into_iter().chain(padding)) {
                row.extend(kinds);
            }
        }
        Ok(Sample(rows))
    }

    fn first_kinds(&self, paths: &[ColumnPath]) -> Fallible<Vec<Vec<Kind>>> {
        let mut sampler = Sampler::default();
        let (paths, projection) = Paths::new(&**self.file, paths);
        for segment in self.file.clone().segments(projection) {
            for batch in segment?.batches {
                let columns = paths.follow(&batch?)?;
                let kinds =
                    |row| columns.iter().map(|column| self.rules.kind_of(column, row)).collect();
                if !(0..columns[0].len()).all(|row| sampler.add(kinds(row))) {
                    return Ok(sampler.finish().0);
                }
            }
        }
        Ok(sampler.finish().0)
    }
}

struct SegmentReader {
    name: Arc<str>,
    paths: Arc<Paths>,
    reader: ColumnReader,
    segment: SegmentBatches,
}

impl Segment for SegmentReader {
    fn read(&mut self, out: &mut Records) -> Result<bool> {
        let read = guarded(|| {
            let Some(batch) = self.segment.batches.next() else { return Ok(false) };
            self.reader.read(&self.paths.follow(&batch?)?, out);
            Ok(true)
        });
        read.map_err(|error| unreadable(&self.name, error))
    }

    fn stored_end(&self) -> u64 {
        self.segment.stored_end
    }
}
