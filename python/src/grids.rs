//! Parses grids that are Python objects. Each object is written as JSON, which the library then
//! reads, so that Python accepts the same spellings as files do.

use gridscan::{Cells, Grid};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyFloat, PyInt, PyList, PyString, PyTuple};

use crate::errors::keyword;
use crate::signals::Signals;

/// The length at which writing an object stops. No grid comes near it.
const MAX_TEXT_LEN: usize = 1024;
/// The nesting depth at which writing an object stops, so that a list which contains itself cannot
/// overflow the stack.
const MAX_DEPTH: usize = 8;

/// A grid, or else what is wrong with the object.
pub type Parsed = Result<Grid, String>;

pub fn grid(object: &Bound<'_, PyAny>, cells: &Cells) -> PyResult<Parsed> {
    if object.is_instance_of::<PyInt>() {
        let advice = "to read numbers as grids, use masks=True";
        return Ok(Err(format!("found the number {object}, expected a grid; {advice}")));
    }
    Ok(match text_of(object)? {
        Ok(text) => cells.parse_grid(&text).map_err(|error| error.worded(keyword)),
        Err(found) => Err(format!("found {found}, expected a grid")),
    })
}

/// Returns each item as the text that a table's field would hold. An item that cannot be a grid
/// becomes a description in angle brackets, such as `<None>`.
#[pyfunction]
pub fn texts(items: &Bound<'_, PyAny>) -> PyResult<Vec<String>> {
    let mut signals = Signals::default();
    let text = |item: PyResult<Bound<'_, PyAny>>| {
        signals.check(items.py())?;
        Ok(text_of(&item?)?.unwrap_or_else(|found| format!("<{found}>")))
    };
    items.try_iter()?.map(text).collect()
}

/// Returns a string unchanged, and any other object as JSON. The inner error describes a part of
/// the object that no grid can have.
fn text_of(object: &Bound<'_, PyAny>) -> PyResult<Result<String, String>> {
    if let Some(string) = as_string(object) {
        return Ok(Ok(string));
    }
    let mut text = String::new();
    Ok(write(object, 0, &mut text)?.map(|()| text))
}

fn as_string(object: &Bound<'_, PyAny>) -> Option<String> {
    match object.cast::<PyString>() {
        Ok(string) => Some(string.to_string_lossy().into_owned()),
        Err(_) => {
            Some(String::from_utf8_lossy(object.cast::<PyBytes>().ok()?.as_bytes()).into_owned())
        }
    }
}

pub fn mask(object: &Bound<'_, PyAny>) -> PyResult<Parsed> {
    Ok(match object.extract::<u16>() {
        Ok(mask) => Grid::try_from(mask).map_err(|error| error.to_string()),
        Err(_) => {
            let (Ok(found) | Err(found)) = text_of(object)?;
            Err(format!("found {found:.60}, expected a mask from 0 to 511"))
        }
    })
}

/// Appends the object to `text` as JSON. The inner error describes a part of the object that no
/// grid can have.
fn write(
    object: &Bound<'_, PyAny>,
    depth: usize,
    text: &mut String,
) -> PyResult<Result<(), String>> {
    if text.len() > MAX_TEXT_LEN || depth > MAX_DEPTH {
        return Ok(Err("far more than nine cells".to_owned()));
    }
    if let Some(string) = as_string(object) {
        *text += &serde_json::Value::from(string).to_string();
    } else if object.is_instance_of::<PyInt>() || object.is_instance_of::<PyFloat>() {
        *text += &object.str()?.to_string_lossy();
    } else if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        text.push('[');
        for (index, item) in object.try_iter()?.enumerate() {
            *text += if index == 0 { "" } else { "," };
            if let Err(found) = write(&item?, depth + 1, text)? {
                return Ok(Err(found));
            }
        }
        text.push(']');
    } else if let Ok(to_list) = object.getattr("tolist") {
        return write(&to_list.call0()?, depth + 1, text);
    } else if object.is_none() {
        return Ok(Err("None".to_owned()));
    } else {
        return Ok(Err(format!("an object of the type {}", object.get_type().name()?)));
    }
    Ok(Ok(()))
}
