//! Paths to a column, or to a field or a list item inside one.

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{ArrayRef, RecordBatch, UInt64Array, downcast_run_array};
use arrow_schema::{DataType, Field, Fields};
use arrow_select::take::take;

use super::error::{Fallible, damaged};
use super::table::{ColumnFile, Projection};
use super::types::{decoded, item_of, leaves};
use crate::column::arrays::Column;
use crate::column::logical::Logical;
use crate::column::{Element, ElementKind};
use crate::text;

#[derive(Clone)]
pub(super) struct ColumnPath {
    pub column: usize,
    pub steps: Vec<Step>,
    /// The field at the end of the path. `leaves` has the indices of its leaves in the table.
    pub field: Field,
    leaves: Range<usize>,
}

#[derive(Clone)]
pub(super) enum Step {
    Field(String),
    Item(usize),
}

impl ColumnPath {
    pub fn to_each(columns: &Fields) -> Vec<Self> {
        let path = |(column, (field, leaves)): (usize, (&Field, _))| Self {
            column,
            steps: Vec::new(),
            field: field.clone(),
            leaves,
        };
        with_leaves(columns, 0).enumerate().map(path).collect()
    }

    /// Resolves a dotted name, whose first part names the last field of one of `paths`.
    pub fn among(paths: &[Self], name: &str) -> Option<Self> {
        let whole = paths.iter().find(|path| text::same_name(path.field.name().as_bytes(), name));
        let inside =
            |path: &Self| path.inside(text::after_key(name, path.field.name().as_bytes())?);
        whole.cloned().or_else(|| paths.iter().find_map(inside))
    }

    fn inside(&self, name: &str) -> Option<Self> {
        if let DataType::Struct(fields) = decoded(self.field.data_type()) {
            let to_field = |(field, leaves): (&Field, _)| {
                self.then(Step::Field(field.name().clone()), field, leaves)
            };
            let paths: Vec<_> = with_leaves(fields, self.leaves.start).map(to_field).collect();
            return Self::among(&paths, name);
        }
        let item = item_of(self.field.data_type())?;
        let (index, rest) = text::first_index(name)?;
        let path = self.then(Step::Item(index), item, self.leaves.clone());
        rest.map_or(Some(path.clone()), |rest| path.inside(rest))
    }

    fn then(&self, step: Step, field: &Field, leaves: Range<usize>) -> Self {
        let steps = [&self.steps[..], &[step]].concat();
        Self { column: self.column, steps, field: field.clone(), leaves }
    }

    /// The element of the values, if Arrow's extension declares them to be UUIDs.
    fn uuid(&self) -> Option<Element> {
        let leaf = *leaves(&self.field).first()?;
        let is_uuid = leaf.extension_type_name() == Some("arrow.uuid")
            && *leaf.data_type() == DataType::FixedSizeBinary(16);
        is_uuid.then_some(Element::new(ElementKind::Logical(Logical::Uuid), 16))
    }

    pub fn is_whole_column(&self) -> bool {
        self.steps.is_empty()
    }

    /// Whether the path leads to scalars, or to lists of scalars at any depth.
    pub fn has_scalars(&self) -> bool {
        let mut data_type = self.field.data_type();
        while let Some(item) = item_of(data_type) {
            data_type = item.data_type();
        }
        !decoded(data_type).is_nested()
    }
}

/// Pairs each field with the indices of its leaves, counting from `next`.
fn with_leaves(fields: &Fields, mut next: usize) -> impl Iterator<Item = (&Field, Range<usize>)> {
    fields.iter().map(move |field| {
        let first = next;
        next += leaves(field).len();
        (&**field, first..next)
    })
}

/// The paths that a job reads from each batch.
pub(super) struct Paths {
    /// Each path, with the index of its column in a projected batch, and its
    /// [element](Column::element).
    each: Vec<(ColumnPath, usize, Option<Element>)>,
}

impl Paths {
    pub fn new(file: &dyn ColumnFile, paths: &[ColumnPath]) -> (Self, Projection) {
        let columns = rising(paths.iter().map(|path| path.column));
        let leaves = rising(paths.iter().flat_map(|path| path.leaves.clone()));
        let placed = |path: &ColumnPath| {
            let place = columns.partition_point(|&column| column < path.column);
            (path.clone(), place, file.element(path.leaves.start).or_else(|| path.uuid()))
        };
        (Self { each: paths.iter().map(placed).collect() }, Projection { columns, leaves })
    }

    /// Extracts one column for each path from a projected batch.
    pub fn follow(&self, batch: &RecordBatch) -> Fallible<Vec<Column>> {
        let follow = |(path, place, element): &(ColumnPath, usize, _)| {
            let array = path.steps.iter().try_fold(batch.column(*place).clone(), step_into)?;
            Ok(Column { array, element: *element })
        };
        self.each.iter().map(follow).collect()
    }
}

fn rising(numbers: impl Iterator<Item = usize>) -> Vec<usize> {
    let mut numbers: Vec<_> = numbers.collect();
    numbers.sort_unstable();
    numbers.dedup();
    numbers
}

/// Applies one step to every row. The result is null where the row is null or its list is too
/// short.
fn step_into(array: ArrayRef, step: &Step) -> Fallible<ArrayRef> {
    let rows = &*array;
    let pick = |values: &ArrayRef, index_in: &dyn Fn(usize) -> Option<usize>| {
        let index = |row| rows.is_valid(row).then(|| index_in(row))?.map(|index| index as u64);
        take(values, &UInt64Array::from_iter((0..rows.len()).map(index)), None)
    };
    let item = |values, index: usize, list: &dyn Fn(usize) -> (i64, i64)| {
        pick(values, &|row| {
            let (start, len) = list(row);
            (index < len as usize).then(|| start as usize + index)
        })
    };
    macro_rules! item_in {
        ($lists:expr, $index:expr, $len:ident) => {{
            let lists = $lists;
            item(lists.values(), $index, &|row| {
                (lists.offsets()[row].into(), lists.$len(row).into())
            })?
        }};
    }
    let unfitting = || damaged("a column differs from its type");
    Ok(match (rows.data_type(), step) {
        (DataType::Dictionary(..), _) => {
            let dictionary = rows.as_any_dictionary();
            step_into(take(dictionary.values(), dictionary.keys(), None)?, step)?
        }
        (DataType::RunEndEncoded(..), _) => downcast_run_array!(
            rows => step_into(pick(rows.values(), &|row| Some(rows.get_physical_index(row)))?, step)?,
            _ => return Err(unfitting().into())
        ),
        (DataType::Struct(_), Step::Field(name)) => {
            let values = rows.as_struct().column_by_name(name).ok_or_else(unfitting)?;
            if rows.null_count() == 0 { values.clone() } else { pick(values, &Some)? }
        }
        (DataType::List(_), &Step::Item(at)) => item_in!(rows.as_list::<i32>(), at, value_length),
        (DataType::LargeList(_), &Step::Item(at)) => {
            item_in!(rows.as_list::<i64>(), at, value_length)
        }
        (DataType::ListView(_), &Step::Item(at)) => {
            item_in!(rows.as_list_view::<i32>(), at, value_size)
        }
        (DataType::LargeListView(_), &Step::Item(at)) => {
            item_in!(rows.as_list_view::<i64>(), at, value_size)
        }
        (&DataType::FixedSizeList(_, len), &Step::Item(at)) => {
            let len = i64::from(len);
            item(rows.as_fixed_size_list().values(), at, &|row| (row as i64 * len, len))?
        }
        _ => return Err(unfitting().into()),
    })
}
