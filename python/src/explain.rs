//! The functions that take a single grid, and the keywords that describe the rule.

use gridscan::{Cells, Color, Grid, Rule};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::errors::bad_grid;
use crate::grids;

pub fn rule(max_changes: i64, square: &str) -> PyResult<Rule> {
    let rule = match u8::try_from(max_changes) {
        Ok(changes @ 0..=4) => Rule::new(changes),
        _ => {
            return Err(PyValueError::new_err(format!(
                "max_changes: found {max_changes}, expected 0 to 4"
            )));
        }
    };
    match square {
        "any" => Ok(rule),
        "black" => Ok(rule.only(Color::Black)),
        "white" => Ok(rule.only(Color::White)),
        _ => Err(PyValueError::new_err(format!(
            "square: found {square:?}, expected \"any\", \"black\" or \"white\""
        ))),
    }
}

pub fn cells(characters: Option<&str>) -> PyResult<Cells> {
    let cells = characters.map(str::parse).transpose();
    Ok(cells.map_err(|error| PyValueError::new_err(format!("cells: {error}")))?.unwrap_or_default())
}

fn one_grid(object: &Bound<'_, PyAny>, characters: Option<&str>, masks: bool) -> PyResult<Grid> {
    let parsed =
        if masks { grids::mask(object)? } else { grids::grid(object, &cells(characters)?)? };
    parsed.map_err(|message| bad_grid(&message, None))
}

#[pyfunction]
pub fn holds(
    grid: &Bound<'_, PyAny>,
    max_changes: i64,
    square: &str,
    cells: Option<&str>,
    masks: bool,
) -> PyResult<bool> {
    Ok(rule(max_changes, square)?.holds(one_grid(grid, cells, masks)?))
}

/// The fields of a `gridscan.Explanation`.
#[derive(IntoPyObject)]
pub struct Explained {
    grid: String,
    mask: u16,
    result: bool,
    reason: String,
    window: (usize, usize),
    color: String,
    flips: Vec<(usize, usize)>,
    drawing: String,
}

#[pyfunction]
pub fn explain(
    grid: &Bound<'_, PyAny>,
    max_changes: i64,
    square: &str,
    cells: Option<&str>,
    masks: bool,
) -> PyResult<Explained> {
    let rule = rule(max_changes, square)?;
    let grid = one_grid(grid, cells, masks)?;
    let why = rule.explain(grid);
    Ok(Explained {
        grid: grid.to_string(),
        mask: grid.mask(),
        result: why.verdict(),
        reason: rule.reason(grid),
        window: why.window().at(),
        color: why.color().to_string(),
        flips: why.flips().collect(),
        drawing: rule.draw(grid, |_, text| text.to_owned()),
    })
}
