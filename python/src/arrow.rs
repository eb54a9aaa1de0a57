//! Taking over Arrow data by its C interfaces, without a copy.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, DictionaryArray, RecordBatch, RecordBatchOptions, UInt64Array};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3_arrow::{PyArray, PyArrayReader};

use crate::signals::Signals;

type Table = (SchemaRef, Vec<RecordBatch>);

/// Imports a frame as its record batches, or a single column as batches with one field, `grid`.
/// Returns `None` for an object that has neither of Arrow's PyCapsule interfaces.
pub fn import(object: &Bound<'_, PyAny>) -> PyResult<Option<Table>> {
    // The Arrow crates panic at some arrays that break the format's rules.
    catch_unwind(AssertUnwindSafe(|| {
        let Some((field, arrays)) = take_arrays(object)? else { return Ok(None) };
        as_table(object.py(), field, &arrays).map(Some)
    }))
    .unwrap_or_else(|panic| {
        let cause = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or(panic.downcast_ref::<&str>().copied());
        Err(refused(cause.unwrap_or("no reason was given")))
    })
}

fn take_arrays(object: &Bound<'_, PyAny>) -> PyResult<Option<(Field, Vec<ArrayRef>)>> {
    if let Some(export) = object.getattr_opt("__arrow_c_stream__")? {
        let mut reader =
            PyArrayReader::from_arrow_pycapsule(&export.call0()?.cast_into()?)?.into_reader()?;
        let mut arrays = Vec::new();
        // The producer may compute each batch, and need the interpreter on another thread.
        while let Some(array) = object.py().detach(|| reader.next()) {
            object.py().check_signals()?;
            arrays.push(array.map_err(refused)?);
        }
        return Ok(Some((Field::clone(reader.field()), arrays)));
    }
    let Some(export) = object.getattr_opt("__arrow_c_array__")? else { return Ok(None) };
    let (schema, array) = export.call0()?.extract()?;
    let array = PyArray::from_arrow_pycapsule(&schema, &array).map_err(refused)?;
    Ok(Some((Field::clone(array.field()), vec![array.array().clone()])))
}

fn as_table(py: Python<'_>, field: Field, arrays: &[ArrayRef]) -> PyResult<Table> {
    let (fields, has_null_rows) = match field.data_type() {
        DataType::Struct(fields) => {
            let fields = fields.iter().map(|field| (**field).clone()).collect();
            (fields, arrays.iter().any(|rows| rows.null_count() > 0))
        }
        _ => (vec![field.with_name("grid")], false),
    };
    let as_column = |field: Field| {
        let own = field.data_type().clone();
        let keyed = DataType::Dictionary(Box::new(DataType::UInt64), Box::new(own.clone()));
        field.with_nullable(true).with_data_type(if has_null_rows { keyed } else { own })
    };
    let schema = Arc::new(Schema::new(Vec::from_iter(fields.into_iter().map(as_column))));
    let mut signals = Signals::default();
    let mut batches = Vec::new();
    for array in arrays.iter().filter(|array| !array.is_empty()) {
        signals.check(py)?;
        batches.push(as_batch(&schema, array, has_null_rows).map_err(refused)?);
    }
    Ok((schema, batches))
}

fn as_batch(
    schema: &SchemaRef,
    array: &ArrayRef,
    has_null_rows: bool,
) -> Result<RecordBatch, ArrowError> {
    let mut columns =
        array.as_struct_opt().map_or_else(|| vec![array.clone()], |rows| rows.columns().to_vec());
    if has_null_rows {
        // A field must read as null wherever its struct is null. Not every type can hold nulls, but
        // the keys of a dictionary can, so each column is wrapped in one.
        let keys = UInt64Array::new((0..array.len() as u64).collect(), array.nulls().cloned());
        for column in &mut columns {
            *column = Arc::new(DictionaryArray::try_new(keys.clone(), column.clone())?);
        }
    }
    let options = RecordBatchOptions::new().with_row_count(Some(array.len()));
    RecordBatch::try_new_with_options(schema.clone(), columns, &options)
}

fn refused(cause: impl std::fmt::Display) -> PyErr {
    PyValueError::new_err(format!("cannot take the Arrow data: {cause}"))
}
