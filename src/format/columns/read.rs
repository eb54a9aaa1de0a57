//! Choosing the columns of a table, and reading them as segments.

use std::io;
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, make_array};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, Fields, SchemaRef};

use super::copy::Store;
use super::{ColumnFile, ColumnPath, Lazy, Projection, damaged, guarded, next_guarded, unreadable};
use crate::batch::{Layout, Ledger, Records, Remark, Segment};
use crate::column::arrow::{self, Converter};
use crate::column::{Choice, Chosen, Columns, Kind, Names, Sample};
use crate::error::{Hint, ParseError, Parsed, Place, Result, quoted};
use crate::format::{Body, Opened, Options};
use crate::source::Addressing;
use crate::text;

const ROWS_SAMPLED: usize = 100;
/// How many rows are converted at a time.
pub(super) const ROWS_AT_ONCE: usize = 8192;

pub(super) fn open(
    file: Arc<dyn ColumnFile>,
    ledger: &mut Ledger,
    options: &Options,
) -> Result<Opened> {
    ledger.cursor.addressing = Addressing::Rows;
    let name = ledger.cursor.name.clone();
    let table = Columnar::new(&file, options);
    let mut remarks = Vec::new();
    let chosen = table.choose(&mut remarks).map_err(|error| unreadable(&name, error))?;
    let chosen = chosen.map_err(|error| error.into_error(Place::whole(&name)))?;
    ledger.remark(&[], 0, remarks)?;
    ledger.answer_field =
        chosen.answer.map(|column| String::from_utf8_lossy(&table.names[column]).into_owned());

    let used =
        chosen.grid.range().chain(chosen.answer).chain(chosen.groups.iter().flatten().copied());
    let projection = Projection {
        paths: used.map(|column| table.paths[column].clone()).collect(),
        allows_dictionaries: !options.is_plain,
    };
    let has_other_columns = file.schema().fields().len() > chosen.grid.count;
    let mut pieces = file.clone().pieces(projection.clone());
    let blank = Rows {
        name,
        projection,
        grid_columns: chosen.grid.count,
        groups: (0..chosen.groups.len()).filter(|&nth| chosen.groups[nth].is_some()).collect(),
        has_answers: chosen.answer.is_some(),
        skip_invalid: options.tolerance.skip_invalid,
        converter: table.converter,
    };
    let segments = std::iter::from_fn(move || {
        let piece = next_guarded(&mut pieces)
            .map_err(|error| unreadable(&blank.name, error))
            .transpose()?;
        Some(piece.map(|(batches, stored_end)| {
            Box::new(PieceReader { rows: blank.clone(), batches, rest: None, stored_end })
                as Box<dyn Segment>
        }))
    });
    Ok(Opened {
        body: Body::Segments(Box::new(segments)),
        layout: Layout::Columns(Arc::new(Store { file, has_other_columns })),
    })
}

/// The columns among which to choose: those of the schema, then the paths that the user has named.
struct Columnar<'a> {
    file: &'a Arc<dyn ColumnFile>,
    schema: SchemaRef,
    choice: &'a Choice,
    names: Vec<Vec<u8>>,
    paths: Vec<ColumnPath>,
    types: Vec<DataType>,
    converter: Converter,
}

impl<'a> Columnar<'a> {
    fn new(file: &'a Arc<dyn ColumnFile>, Options { choice, cells, .. }: &'a Options) -> Self {
        let schema = file.schema();
        let mut names: Vec<Vec<u8>> =
            schema.fields().iter().map(|field| field.name().clone().into()).collect();
        let mut types: Vec<_> =
            schema.fields().iter().map(|field| field.data_type().clone()).collect();
        let mut paths = Projection::all(&schema).paths;
        for name in choice.grid.iter().chain(&choice.answer).chain(&choice.groups) {
            if !names.iter().any(|own| text::same_name(own, name))
                && let Some((path, data_type)) = follow(schema.fields(), name)
            {
                names.push(name.clone().into());
                paths.push(path);
                types.push(data_type);
            }
        }
        Self {
            file,
            schema,
            choice,
            names,
            paths,
            types,
            converter: Converter::new(cells, choice.masks),
        }
    }

    /// The outer error is one of reading the file.
    fn choose(&self, remarks: &mut Vec<Remark>) -> io::Result<Parsed<Chosen>> {
        let names = Names { names: &self.names, choice: self.choice, at: 0 };
        let width = self.schema.fields().len();
        let first =
            names.grid_by_name().map(|named| named.or(names.numbered(self.choice.grid.as_deref())));
        let grid = match first {
            Err(error) => return Ok(Err(error)),
            Ok(Some(first)) => {
                // Only neighbours of the same type can make a run.
                let alike = (first..width.min(first + 9))
                    .take_while(|&column| self.types[column] == self.types[first])
                    .count();
                Ok(names.grid_at(
                    first,
                    &self.sample(first..if alike >= 3 { first + alike } else { first })?,
                ))
            }
            // With nothing to choose from, the values get to say what is wrong with them.
            Ok(None) if width == 1 && self.choice.grid.is_none() => {
                Ok(Columns { first: 0, count: 1 })
            }
            Ok(None) => self.by_content(names, &self.sample(0..width)?, remarks),
        };
        Ok(grid.and_then(|grid| names.choose(grid, remarks)).and_then(|chosen| {
            chosen
                .groups
                .iter()
                .flatten()
                .try_for_each(|&column| arrow::check_groups(&self.types[column]))?;
            Ok(chosen)
        }))
    }

    fn by_content(
        &self,
        names: Names<'_>,
        sample: &Sample,
        remarks: &mut Vec<Remark>,
    ) -> Parsed<Columns> {
        let candidates =
            sample.candidates(self.schema.fields().len(), |column| names.is_other(column));
        if candidates.is_empty() || self.choice.masks {
            let labels: Vec<_> =
                (0..self.names.len().min(8)).map(|column| names.label(column)).collect();
            let message = format!(
                "found the columns {}, expected one named {}",
                labels.join(", "),
                quoted(self.choice.grid().as_bytes())
            );
            return Err(ParseError::bad(0, message).hinting(Hint::NAME_OTHER_COLUMN));
        }
        let grid = names.grid_by_content(&candidates, sample)?;
        remarks.extend(names.inferred(grid, false));
        Ok(grid)
    }

    /// The kinds in the first rows of these columns.
    fn sample(&self, columns: std::ops::Range<usize>) -> io::Result<Sample> {
        let mut rows: Vec<Vec<Kind>> = Vec::new();
        if columns.is_empty() {
            return Ok(Sample(rows));
        }
        let projection =
            Projection { paths: self.paths[columns.clone()].to_vec(), allows_dictionaries: false };
        let mut pieces = self.file.clone().pieces(projection);
        while rows.len() < ROWS_SAMPLED
            && let Some((mut batches, _)) = next_guarded(&mut pieces)?
        {
            let Some(batch) = next_guarded(&mut batches)? else { continue };
            let first = rows.len();
            rows.resize(
                ROWS_SAMPLED.min(first + batch.num_rows()),
                vec![Kind::Other; columns.start],
            );
            for column in batch.columns() {
                let kinds = guarded(|| Ok(self.converter.kinds(column, ROWS_SAMPLED)))?;
                rows[first..].iter_mut().zip(kinds).for_each(|(row, kind)| row.push(kind));
            }
        }
        Ok(Sample(rows))
    }
}

/// The field that a dotted name leads to, and its type.
fn follow(fields: &Fields, name: &str) -> Option<(ColumnPath, DataType)> {
    if let Some(root) =
        fields.iter().position(|field| text::same_name(field.name().as_bytes(), name))
    {
        return Some((ColumnPath { root, inside: Vec::new() }, fields[root].data_type().clone()));
    }
    fields.iter().enumerate().find_map(|(root, field)| {
        let DataType::Struct(children) = field.data_type() else { return None };
        let (path, data_type) = follow(children, text::after_key(name, field.name().as_bytes())?)?;
        let inside = [vec![children[path.root].name().clone()], path.inside].concat();
        Some((ColumnPath { root, inside }, data_type))
    })
}

/// How the batches of a projection become records. Its paths are the grid's, the answer's and the group's.
#[derive(Clone)]
struct Rows {
    name: Arc<str>,
    projection: Projection,
    grid_columns: usize,
    has_answers: bool,
    groups: Vec<usize>,
    skip_invalid: bool,
    converter: Converter,
}

impl Rows {
    fn read(&mut self, batch: &RecordBatch, out: &mut Records) -> io::Result<()> {
        let roots = self.projection.roots();
        let column = |path: &ColumnPath| {
            let root = batch.column(roots.partition_point(|&root| root < path.root));
            path.inside.iter().try_fold(root.clone(), |parent, name| child(&parent, name))
        };
        let columns = self.projection.paths.iter().map(column).collect::<io::Result<Vec<_>>>()?;
        let (grid, others) = columns.split_at(self.grid_columns);
        let (answer, group) = others.split_at(self.has_answers.into());
        self.converter.read_grids(grid, self.skip_invalid, out);
        for (&nth, column) in self.groups.iter().zip(group) {
            arrow::read_groups(column, nth, out);
        }
        if out.needs.answers {
            arrow::read_answers(answer.first(), out);
        }
        Ok(())
    }
}

/// A field of a struct, which is null wherever the struct is.
fn child(parent: &ArrayRef, name: &str) -> io::Result<ArrayRef> {
    let field = parent
        .as_struct_opt()
        .and_then(|fields| fields.column_by_name(name))
        .ok_or_else(|| damaged("a struct lacks a field"))?;
    if parent.null_count() == 0 || field.data_type() == &DataType::Null {
        return Ok(field.clone());
    }
    let nulls = NullBuffer::union(parent.nulls(), field.nulls());
    field.to_data().into_builder().nulls(nulls).build().map(make_array).map_err(damaged)
}

struct PieceReader {
    rows: Rows,
    batches: Lazy<RecordBatch>,
    /// What is left of a batch that is too long to convert at once.
    rest: Option<RecordBatch>,
    stored_end: u64,
}

impl Segment for PieceReader {
    fn read(&mut self, out: &mut Records) -> Result<bool> {
        let read = guarded(|| {
            let Some(batch) =
                self.rest.take().map(Ok).or_else(|| self.batches.next()).transpose()?
            else {
                return Ok(false);
            };
            let len = batch.num_rows().min(ROWS_AT_ONCE);
            self.rest = (len < batch.num_rows()).then(|| batch.slice(len, batch.num_rows() - len));
            self.rows.read(&batch.slice(0, len), out).map(|()| true)
        });
        read.map_err(|error| unreadable(&self.rows.name, error))
    }

    fn stored_end(&self) -> u64 {
        self.stored_end
    }
}
