//! Writing grids, or verdicts with their grids, as a new Parquet file.

use std::io::{self, Write};
use std::sync::Arc;

use super::chunk_writer::ChunkWriter;
use super::footer::file;
use super::output::{ParquetOutput, type_order};
use super::plain::{Plain, push_byte_array};
use super::rows::{LeafRows, LeafValues};
use super::schema::{Leaf, Repetition, new_column};
use super::thrift::Struct;
use super::types::{Physical, element};
use crate::board::{Grid, Table};
use crate::format::dataframe::codec::Codec;
use crate::format::dataframe::new_table::{COLUMNS, GridTableWriter};

const GROUP_ROWS: usize = 1 << 20;
const PAGE_ROWS: usize = 1 << 16;

pub(in crate::format::dataframe) fn grid_writer(table: Option<Table>) -> Box<dyn GridTableWriter> {
    let [index, grid, result] = COLUMNS;
    let columns = match table {
        None => vec![new_column(grid, Physical::ByteArray, Repetition::Required)],
        Some(_) => vec![
            new_column(index, Physical::Int64, Repetition::Required),
            new_column(grid, Physical::ByteArray, Repetition::Optional),
            new_column(result, Physical::Boolean, Repetition::Optional),
        ],
    };
    let mut spellings = Vec::new();
    Grid::all().for_each(|grid| push_byte_array(&mut spellings, grid.to_string().as_bytes()));
    Box::new(NewFile {
        columns,
        table: table.unwrap_or_default(),
        spellings: Arc::new(plain(spellings, None, Grid::COUNT)),
        output: ParquetOutput::default(),
    })
}

struct NewFile {
    columns: Vec<(Struct, Leaf)>,
    table: Table,
    spellings: Arc<Plain>,
    output: ParquetOutput,
}

fn plain(bytes: Vec<u8>, size: Option<usize>, count: usize) -> Plain {
    Plain::take(&mut bytes.into(), size, count).expect("it has so many values")
}

fn flat_rows(definition: Vec<u8>, values: LeafValues) -> LeafRows {
    LeafRows { rows: definition.len(), repetition: Vec::new(), definition, values }
}

/// From a byte for each row that is 1 for true, and one that is 0 for a null.
pub(super) fn verdict_rows(mut verdicts: Vec<u8>, definition: Vec<u8>) -> LeafRows {
    if definition.contains(&0) {
        let mut levels = definition.iter();
        verdicts.retain(|_| levels.next() == Some(&1));
    }
    let count = verdicts.len();
    flat_rows(definition, LeafValues::Plain(plain(verdicts, Some(1), count)))
}

impl NewFile {
    fn rows(&self, leaf: &Leaf, first_index: i64, grids: &[Option<Grid>]) -> LeafRows {
        let definition =
            grids.iter().map(|grid| if grid.is_some() { leaf.defined } else { 0 }).collect();
        match leaf.kind.physical {
            Physical::Int64 => {
                let indices =
                    (first_index..).take(grids.len()).flat_map(i64::to_le_bytes).collect();
                flat_rows(definition, LeafValues::Plain(plain(indices, Some(8), grids.len())))
            }
            Physical::Boolean => {
                let verdict =
                    |grid: &Option<Grid>| grid.is_some_and(|grid| self.table.get(grid)).into();
                verdict_rows(grids.iter().map(verdict).collect(), definition)
            }
            _ => {
                let keys = grids.iter().flatten().map(|grid| grid.mask().into()).collect();
                flat_rows(definition, LeafValues::Keys(self.spellings.clone(), keys))
            }
        }
    }
}

impl GridTableWriter for NewFile {
    fn rows_at_once(&self) -> usize {
        GROUP_ROWS
    }

    fn write(
        &mut self,
        first_index: i64,
        grids: &[Option<Grid>],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        for (_, leaf) in &self.columns {
            let mut writer = ChunkWriter::new(leaf, Some(Codec::Zstd));
            for (first_index, grids) in
                (first_index..).step_by(PAGE_ROWS).zip(grids.chunks(PAGE_ROWS))
            {
                writer.push_all(&self.rows(leaf, first_index, grids))?;
            }
            self.output.write(writer.finish()?, out)?;
        }
        self.output.end_group(&Struct::default(), grids.len());
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        let (elements, leaves): (Vec<_>, Vec<_>) = self.columns.iter().cloned().unzip();
        let count = leaves.len();
        let root = Struct::default()
            .with_binary(element::NAME, b"schema")
            .with_i32(element::CHILDREN, count as i32);
        let elements = [vec![root], elements].concat();
        let footer = Struct::default()
            .with_i32(file::VERSION, 1)
            .with_children(file::SCHEMA, &elements)
            .with_binary(
                file::CREATED_BY,
                concat!("gridscan version ", env!("CARGO_PKG_VERSION")).as_bytes(),
            )
            .with_children(file::COLUMN_ORDERS, &vec![type_order(); count]);
        self.output.finish(footer, &leaves, out)
    }
}
