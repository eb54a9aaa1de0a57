//! Grids that are Python objects. Each is written as text, which the library then reads.

use gridscan::{Cells, Grid};
use pyo3::prelude::*;
use pyo3::types::{PyFloat, PyInt, PyList, PyString, PyTuple};

use crate::errors::keyword;

/// Far more than any grid takes. It also ends a list that holds itself.
const MAX_TEXT_LEN: usize = 1024;

/// A grid, or else what is wrong with the object.
pub type Parsed = Result<Grid, String>;

pub fn grid(object: &Bound<'_, PyAny>, cells: &Cells) -> PyResult<Parsed> {
    let mut text = String::new();
    if let Ok(string) = object.cast::<PyString>() {
        text = string.to_string_lossy().into_owned();
    } else if object.is_instance_of::<PyInt>() {
        return Ok(Err(format!(
            "found the number {object}, expected a grid; to read numbers as grids, use masks=True"
        )));
    } else if let Err(found) = write(object, &mut text)? {
        return Ok(Err(format!("found {found}, expected a grid")));
    }
    Ok(cells.parse_grid(&text).map_err(|error| error.worded(keyword)))
}

pub fn mask(object: &Bound<'_, PyAny>) -> PyResult<Parsed> {
    Ok(match object.extract::<u16>() {
        Ok(mask) => Grid::try_from(mask).map_err(|error| error.to_string()),
        Err(_) => {
            Err(format!("found {:.60}, expected a mask from 0 to 511", object.repr()?.to_string()))
        }
    })
}

/// Appends the object as JSON, or says what in it is no part of a grid.
fn write(object: &Bound<'_, PyAny>, text: &mut String) -> PyResult<Result<(), String>> {
    if text.len() > MAX_TEXT_LEN {
        return Ok(Err("far more than nine cells".to_owned()));
    }
    if let Ok(string) = object.cast::<PyString>() {
        *text += &serde_json::Value::from(string.to_string_lossy()).to_string();
    } else if object.is_instance_of::<PyInt>() || object.is_instance_of::<PyFloat>() {
        *text += &object.str()?.to_string_lossy();
    } else if object.is_instance_of::<PyList>() || object.is_instance_of::<PyTuple>() {
        text.push('[');
        for (index, item) in object.try_iter()?.enumerate() {
            *text += if index == 0 { "" } else { "," };
            if let Err(found) = write(&item?, text)? {
                return Ok(Err(found));
            }
        }
        text.push(']');
    } else if let Ok(to_list) = object.getattr("tolist") {
        // The space makes each such step count towards the limit.
        text.push(' ');
        return write(&to_list.call0()?, text);
    } else if object.is_none() {
        return Ok(Err("None".to_owned()));
    } else {
        return Ok(Err(format!("an object of the type {}", object.get_type().name()?)));
    }
    Ok(Ok(()))
}
