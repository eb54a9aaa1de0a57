//! What Parquet and Arrow have in common: fields, parts to read, and a writer for their rows.

use std::any::Any;
use std::io::{self, Write};
use std::sync::Arc;

use super::bits::RowVerdicts;
use crate::batch::{Change, Container, difference_in_names};
use crate::column::Column;
use crate::error::{printable, quoted};
use crate::exec::Pool;

/// How many rows are converted at a time, at most.
pub(super) const ROWS_AT_ONCE: usize = 4096;
/// How deep types may be nested, which bounds recursion.
pub(super) const MAX_DEPTH: usize = 100;

/// Items that are read as they are asked for. An error is the last that may be asked for.
pub(super) type Lazy<T> = Box<dyn Iterator<Item = io::Result<T>> + Send>;

/// A column, or a field inside one.
pub(super) struct SchemaField {
    pub name: String,
    /// It tells apart all types that one file cannot mix.
    pub type_name: String,
    pub shape: FieldShape,
    /// It is a tensor whose cells are stored column after column.
    pub is_transposed: bool,
}

pub(super) enum FieldShape {
    /// With the number that the format knows it by.
    Leaf(usize),
    List(Box<SchemaField>),
    Struct(Vec<SchemaField>),
    /// A map or a union, into which no path leads.
    Other,
}

impl SchemaField {
    /// The leaf that has its values, in however many lists.
    pub fn leaf(&self) -> Option<usize> {
        match &self.shape {
            FieldShape::Leaf(leaf) => Some(*leaf),
            FieldShape::List(item) => item.leaf(),
            FieldShape::Struct(_) | FieldShape::Other => None,
        }
    }
}

/// The first way in which columns differ from the expected ones, as the rest of "found …".
pub(super) fn difference(found: &[SchemaField], expected: &[SchemaField]) -> Option<String> {
    let names = |fields: &[SchemaField]| {
        Vec::from_iter(fields.iter().map(|field| field.name.clone().into_bytes()))
    };
    difference_in_names(&names(found), &names(expected)).or_else(|| {
        let (own, first) =
            found.iter().zip(expected).find(|(own, first)| own.type_name != first.type_name)?;
        let [own_type, first_type] =
            [own, first].map(|field| printable(field.type_name.as_bytes()));
        Some(format!(
            "the column {} as {own_type}, where the first file has {first_type}",
            quoted(own.name.as_bytes())
        ))
    })
}

/// A table that has been opened.
pub(super) trait ColumnFile: Any + Send + Sync {
    fn container(&self) -> Container;

    fn fields(&self) -> &[SchemaField];

    /// Its columns as other readers see them, if that is more than [`Self::fields`] tells.
    fn declared_fields(&self) -> Option<&[SchemaField]> {
        None
    }

    fn metadata(&self, key: &str) -> Option<&[u8]>;

    /// All rows of these leaves, in parts that threads can read side by side.
    fn parts(self: Arc<Self>, leaves: Vec<usize>) -> Lazy<Box<dyn Part>>;

    fn writer(self: Arc<Self>, change: Change, to: Container) -> io::Result<Box<dyn RowWriter>>;
}

pub(super) trait Part: Send {
    /// The number of the next rows, and a column for each leaf, with the lists that it is in.
    fn next_rows(&mut self) -> io::Result<Option<(usize, Vec<Column>)>>;

    /// How far into the file it reaches.
    fn stored_end(&self) -> u64;
}

/// Writes the rows of one table after another to one file, as their verdicts arrive.
pub(super) trait RowWriter: Send {
    /// Writes all the row groups or batches that these verdicts cover, and tells their rows.
    fn write(
        &mut self,
        verdicts: &RowVerdicts,
        pool: &Pool,
        out: &mut (dyn Write + Send),
    ) -> io::Result<usize>;

    /// Goes on with a table of the same format and fields.
    fn next_table(&mut self, table: Arc<dyn ColumnFile>) -> io::Result<()>;

    fn finish(&mut self, out: &mut dyn Write) -> io::Result<()>;
}
