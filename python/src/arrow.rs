//! Taking over Arrow data by its C interfaces, without a copy.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::ffi::{FFI_ArrowArray, FFI_ArrowSchema, from_ffi};
use arrow_array::ffi_stream::{ArrayStreamReader, FFI_ArrowArrayStream};
use arrow_array::{Array, ArrayReader, ArrayRef, RecordBatch, make_array};
use arrow_schema::{ArrowError, DataType, Field, Schema, SchemaRef};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyCapsule;

/// The batches of a frame, or those of a column, which is then named `grid`. It is `None` for an
/// object that has neither interface.
pub fn import(object: &Bound<'_, PyAny>) -> PyResult<Option<(SchemaRef, Vec<RecordBatch>)>> {
    let (data_type, arrays) = if let Some(export) = object.getattr_opt("__arrow_c_stream__")? {
        from_stream(&export.call0()?.cast_into()?)?
    } else if let Some(export) = object.getattr_opt("__arrow_c_array__")? {
        let (schema, array) = export.call0()?.extract()?;
        let array = from_array(&schema, &array)?;
        (array.data_type().clone(), vec![array])
    } else {
        return Ok(None);
    };
    let schema = Arc::new(match &data_type {
        DataType::Struct(fields) => Schema::new(
            fields.iter().map(|field| (**field).clone().with_nullable(true)).collect::<Vec<_>>(),
        ),
        _ => Schema::new(vec![Field::new("grid", data_type, true)]),
    });
    let batch = |array: ArrayRef| {
        // A field is null wherever its struct is.
        let columns =
            array.as_struct_opt().map_or_else(|| vec![array.clone()], |frame| frame.flatten().1);
        RecordBatch::try_new(schema.clone(), columns).map_err(refused)
    };
    let batches =
        arrays.into_iter().filter(|array| !array.is_empty()).map(batch).collect::<PyResult<_>>()?;
    Ok(Some((schema, batches)))
}

fn from_stream(capsule: &Bound<'_, PyCapsule>) -> PyResult<(DataType, Vec<ArrayRef>)> {
    let pointer = capsule.pointer_checked(Some(c"arrow_array_stream"))?;
    // SAFETY: by the protocol, a capsule of this name holds a stream, which a consumer may move out.
    #[expect(unsafe_code)]
    let stream = unsafe { FFI_ArrowArrayStream::from_raw(pointer.cast().as_ptr()) };
    let mut reader = ArrayStreamReader::try_new(stream).map_err(refused)?;
    let mut arrays = Vec::new();
    // The producer may compute each batch, and need the interpreter on another thread.
    while let Some(array) = capsule.py().detach(|| reader.next()) {
        capsule.py().check_signals()?;
        arrays.push(array.map_err(refused)?);
    }
    Ok((reader.field().data_type().clone(), arrays))
}

fn from_array(schema: &Bound<'_, PyCapsule>, array: &Bound<'_, PyCapsule>) -> PyResult<ArrayRef> {
    let schema = schema.pointer_checked(Some(c"arrow_schema"))?.cast::<FFI_ArrowSchema>();
    let array = array.pointer_checked(Some(c"arrow_array"))?.cast::<FFI_ArrowArray>();
    // SAFETY: by the protocol, capsules of these names hold an array, which a consumer may move out,
    // and its schema. One that has been moved out before is marked as released.
    #[expect(unsafe_code)]
    let data = unsafe {
        let array = FFI_ArrowArray::from_raw(array.as_ptr());
        if array.is_released() {
            return Err(PyValueError::new_err("found an Arrow array that has been released"));
        }
        from_ffi(array, schema.as_ref())
    };
    data.map(make_array).map_err(refused)
}

fn refused(error: ArrowError) -> PyErr {
    PyValueError::new_err(format!("cannot take the Arrow data: {error}"))
}
