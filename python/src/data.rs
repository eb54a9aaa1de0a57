//! Converts the `data` argument of a Python function to inputs of the library.

use std::path::PathBuf;

use gridscan::{Cells, Input};
use numpy::{PyArrayDescrMethods, PyUntypedArray, PyUntypedArrayMethods};
use pyo3::exceptions::PyTypeError;
use pyo3::intern;
use pyo3::prelude::*;
use pyo3::types::{PyList, PyString, PyTuple};

use crate::errors::bad_grid;
use crate::signals::Signals;
use crate::{arrow, grids};

/// The placeholder for a list item that is skipped as invalid. It is too large to be a mask.
const NO_MASK: u16 = u16::MAX;

pub struct Data<'a> {
    pub inputs: Vec<Input<'a>>,
    /// An upper bound on the number of records. `None` for files, whose length is unknown.
    pub max_len: Option<usize>,
    /// Whether integers in the data are masks.
    pub masks: bool,
}

/// The options that decide how the items of a Python list are parsed.
pub struct Items<'a> {
    pub cells: &'a Cells,
    pub masks: bool,
    pub skip_invalid: bool,
}

impl<'a> Data<'a> {
    /// Converts `object`. A list is parsed into masks at once, and the input borrows those from
    /// `parsed`.
    pub fn of(
        object: &'a Bound<'_, PyAny>,
        items: &Items<'_>,
        parsed: &'a mut Vec<u8>,
    ) -> PyResult<Self> {
        let masks = items.masks;
        if let Ok(array) = object.cast::<PyUntypedArray>() {
            let max_len = Some(array.shape().first().copied().unwrap_or(1));
            return Ok(Self { inputs: vec![array_input(array)?], max_len, masks });
        }
        let files = |paths: Vec<PathBuf>| Self {
            inputs: paths.into_iter().map(Input::path).collect(),
            max_len: None,
            masks,
        };
        let is_list = object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>();
        if is_list && object.get_item(0).is_ok_and(|first| is_path(&first)) {
            return paths_in(object).map(files);
        }
        if is_list {
            items.parse(object, parsed)?;
            let len = parsed.len() / 2;
            let inputs = vec![Input::array("<list>", parsed, "<u2", &[len], &[2])];
            return Ok(Self { inputs, max_len: Some(len), masks: true });
        }
        if object.is_instance_of::<PyString>() || is_path(object) {
            return Ok(files(vec![object.extract()?]));
        }
        let Some((schema, batches)) = arrow::import(object)? else {
            return Err(PyTypeError::new_err(format!(
                "found an object of the type {}, expected a path, a NumPy array, Arrow data or a list of grids",
                object.get_type().name()?
            )));
        };
        let max_len = Some(batches.iter().map(arrow_array::RecordBatch::num_rows).sum());
        Ok(Self { inputs: vec![Input::batches("<arrow>", schema, batches)], max_len, masks })
    }
}

impl Items<'_> {
    fn parse(&self, list: &Bound<'_, PyAny>, parsed: &mut Vec<u8>) -> PyResult<()> {
        let mut signals = Signals::default();
        for (index, item) in list.try_iter()?.enumerate() {
            signals.check(list.py())?;
            let item = item?;
            let grid =
                if self.masks { grids::mask(&item)? } else { grids::grid(&item, self.cells)? };
            let mask = match grid {
                Ok(grid) => grid.mask(),
                Err(_) if is_path(&item) => return Err(mixed(index)),
                Err(_) if names_file(&item) => {
                    let message = "found a str that names a file, expected a grid; to read the file, wrap its name in pathlib.Path";
                    return Err(bad_grid(message, Some(index)));
                }
                Err(_) if self.skip_invalid => NO_MASK,
                Err(message) => return Err(bad_grid(&message, Some(index))),
            };
            parsed.extend(mask.to_le_bytes());
        }
        Ok(())
    }
}

fn is_path(object: &Bound<'_, PyAny>) -> bool {
    !object.is_instance_of::<PyString>()
        && object.hasattr(intern!(object.py(), "__fspath__")).unwrap_or(false)
}

/// Whether `object` is a `str` that names an existing file or folder. `.` and `/` are left out,
/// since they are more likely placeholders for a missing grid.
fn names_file(object: &Bound<'_, PyAny>) -> bool {
    let name = object.cast::<PyString>().ok().and_then(|name| name.extract::<PathBuf>().ok());
    name.is_some_and(|path| path.file_name().is_some() && path.exists())
}

fn paths_in(list: &Bound<'_, PyAny>) -> PyResult<Vec<PathBuf>> {
    let path = |(index, item): (usize, PyResult<Bound<'_, PyAny>>)| {
        Some(item?).filter(is_path).ok_or_else(|| mixed(index))?.extract()
    };
    list.try_iter()?.enumerate().map(path).collect()
}

fn mixed(index: usize) -> PyErr {
    PyTypeError::new_err(format!(
        "item {index}: found paths and other objects in one list, expected only paths or only grids; a str in a list is a grid"
    ))
}

fn array_input<'a>(array: &'a Bound<'_, PyUntypedArray>) -> PyResult<Input<'a>> {
    let (shape, strides) = (array.shape(), array.strides());
    let dtype: String = array.dtype().getattr("str")?.extract()?;
    let reaches = shape.iter().zip(strides).map(|(&len, &stride)| (len as isize - 1) * stride);
    let lowest: isize = reaches.clone().filter(|&reach| reach < 0).sum();
    let len = reaches.map(isize::unsigned_abs).sum::<usize>() + array.dtype().itemsize();
    if array.is_empty() {
        return Ok(Input::array("<array>", &[], &dtype, shape, strides));
    }
    // SAFETY: all elements lie in one allocation, and this slice reaches from the lowest of them to
    // the highest. The borrow keeps the array alive. As with NumPy's own functions, the caller must
    // see that no other thread writes to the array meanwhile.
    #[expect(unsafe_code)]
    let bytes = unsafe {
        let first = (*numpy::npyffi::_PyArray_GET_ITEM_DATA(array.as_array_ptr())).data;
        std::slice::from_raw_parts(first.cast::<u8>().offset(lowest), len)
    };
    Ok(Input::array("<array>", bytes, &dtype, shape, strides))
}
