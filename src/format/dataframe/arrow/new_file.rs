//! Writing grids, or verdicts with their grids, as a new Arrow file or stream.

use std::io::{self, Write};
use std::sync::Arc;

use arrow_buffer::BooleanBuffer;
use arrow_ipc::MetadataVersion;
use arrow_schema::{DataType, Field};

use super::memory::InMemory;
use super::message::{BatchHeader, BatchKind};
use super::output::{IpcOutput, NewMessage};
use crate::batch::{Change, Container};
use crate::board::{Grid, Table};
use crate::column::{Element, ElementKind};
use crate::format::dataframe::bits;
use crate::format::dataframe::new_table::{COLUMNS, GridTableWriter};

const BATCH_ROWS: usize = 1 << 16;

pub(in crate::format::dataframe) fn grid_writer(
    to: Container,
    table: Option<Table>,
) -> Box<dyn GridTableWriter> {
    let [index, grid, result] = COLUMNS;
    let mut fields = vec![Field::new(grid, DataType::Utf8, table.is_some())];
    if table.is_some() {
        fields.insert(0, Field::new(index, DataType::Int64, false));
        fields.push(Field::new(result, DataType::Boolean, true));
    }
    let empty = InMemory::new(Arc::new(arrow_schema::Schema::new(fields)), Vec::new());
    let schema = empty.expect("these types are known").schema;
    let output = IpcOutput::new(schema, Change::Filter, to == Container::ArrowFile);
    Box::new(NewFile {
        output,
        table,
        spellings: Grid::all().map(|grid| grid.to_string()).collect(),
    })
}

struct NewFile {
    output: IpcOutput,
    table: Option<Table>,
    spellings: Vec<String>,
}

impl GridTableWriter for NewFile {
    fn rows_at_once(&self) -> usize {
        BATCH_ROWS
    }

    fn write(
        &mut self,
        first_index: i64,
        grids: &[Option<Grid>],
        out: &mut dyn Write,
    ) -> io::Result<()> {
        let rows = grids.len();
        let mut message = NewMessage::new(BatchHeader {
            content: BatchKind::Rows,
            version: MetadataVersion::V5,
            rows,
            nodes: Vec::new(),
            buffers: Vec::new(),
            view_buffers: Vec::new(),
            codec: None,
        });
        if self.table.is_some() {
            message.push_array(rows, None)?;
            message.push_integers(
                Element::new(ElementKind::Signed, 8),
                (first_index as usize..).take(rows),
            )?;
        }
        let validity = BooleanBuffer::collect_bool(rows, |row| grids[row].is_some());
        let spelled = grids
            .iter()
            .map(|grid| grid.map_or("", |grid| &self.spellings[usize::from(grid.mask())]));
        message.push_array(rows, Some(&validity))?;
        message
            .push_offsets(Element::new(ElementKind::Signed, 4), spelled.clone().map(str::len))?;
        message.push_buffer(spelled.collect::<String>().into())?;
        if let Some(table) = self.table {
            let verdicts = BooleanBuffer::collect_bool(rows, |row| {
                grids[row].is_some_and(|grid| table.get(grid))
            });
            message.push_array(rows, Some(&validity))?;
            message.push_buffer(bits::stored(&verdicts))?;
        }
        self.output.write(message, out)
    }

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()> {
        self.output.finish(out)
    }
}
