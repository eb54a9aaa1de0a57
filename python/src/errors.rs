//! The library's errors as exceptions.

use gridscan::{Error, Setting};
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

mod python {
    pyo3::import_exception!(gridscan, Error);
}

/// Converts a library error to an exception. The exception names a file only if `is_file`.
pub fn raised(error: &Error, is_file: bool) -> PyErr {
    let name = error.place().filter(|_| is_file).map(|place| place.name().to_owned());
    if let Some(number) = error.io_error().and_then(std::io::Error::raw_os_error) {
        // `OSError` picks its subclass, such as `FileNotFoundError`, from the error number.
        let reason = error.reason().split(" (os error").next().unwrap_or_default().to_owned();
        return PyOSError::new_err((number, reason, name, cfg!(windows).then_some(number)));
    }
    let (line, column) = error.place().and_then(gridscan::Place::line_and_column).unzip();
    python::Error::new_err((error.worded(keyword), name, line, column, error.index()))
}

/// Builds the exception for an invalid grid that is a lone argument, or item `index` of a list.
pub fn bad_grid(message: &str, index: Option<usize>) -> PyErr {
    let place = index.map(|index| format!("<list>: grid {index}: ")).unwrap_or_default();
    python::Error::new_err((place + message, None::<String>, None::<u64>, None::<u64>, index))
}

pub fn keyword(setting: Setting) -> String {
    let keyword = match setting {
        Setting::Allow(refusal) => return format!("allow=\"{refusal}\""),
        Setting::Field => "field=",
        Setting::LogFormat => "format=\"log\"",
        Setting::Raw => "raw=",
        Setting::Cells => "cells=",
        Setting::Masks | Setting::MasksFormat => "masks=True",
        Setting::SkipInvalid => "skip_invalid=True",
        Setting::Include => "include=",
        Setting::Exclude => "exclude=",
        // No Python function can cause a hint that names any other setting.
        _ => "the command line",
    };
    keyword.to_owned()
}
