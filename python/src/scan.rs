//! Scans, which run without the interpreter's lock and end on Ctrl-C.

use std::io;
use std::sync::mpsc;

use gridscan::{Allow, Cancel, Error, Event, Format, Input, Scanner, Selection, Table};
use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::exceptions::{PyUserWarning, PyValueError};
use pyo3::prelude::*;

use crate::data::{Data, Items};
use crate::signals::interruptible;
use crate::{errors, explain};

/// Data in memory with fewer records than this is scanned on the calling thread. Such a scan ends
/// before anyone could press Ctrl-C.
const MAX_QUICK_LEN: usize = 1 << 20;

/// The keywords of a scan.
#[derive(FromPyObject)]
pub struct Options {
    max_changes: i64,
    square: String,
    field: Option<String>,
    format: Option<String>,
    raw: Option<String>,
    cells: Option<String>,
    masks: bool,
    skip_invalid: bool,
    threads: Option<i64>,
    include: Vec<String>,
    exclude: Vec<String>,
    allow: Vec<String>,
}

impl Options {
    fn scanner(&self) -> PyResult<Scanner> {
        let threads = self.threads.unwrap_or(0);
        let threads = usize::try_from(threads).map_err(|_| {
            PyValueError::new_err(format!("threads: found {threads}, expected 0 or more"))
        })?;
        let format = self.format.as_deref().map(str::parse::<Format>).transpose();
        let format = format.map_err(|error| PyValueError::new_err(format!("format: {error}")))?;
        let scanner = Scanner::new()
            .table(Table::new(explain::rule(self.max_changes, &self.square)?))
            .skip_invalid(self.skip_invalid)
            .threads(threads)
            // A mapped file that shrinks would end the interpreter.
            .mmap(false);
        let allowed: Result<Vec<Allow>, _> = self.allow.iter().map(|name| name.parse()).collect();
        let allowed = allowed.map_err(|error| PyValueError::new_err(format!("allow: {error}")))?;
        let mut scanner = allowed.into_iter().fold(scanner, Scanner::allow);
        if let Some(format) = format {
            scanner = scanner.format(format);
        }
        if let Some(raw) = &self.raw {
            let refused = |error| PyValueError::new_err(format!("raw: {error}"));
            scanner = scanner.raw(raw.parse().map_err(refused)?);
        }
        if let Some(field) = &self.field {
            scanner = scanner.field(field);
        }
        Ok(scanner)
    }

    fn selection(&self) -> PyResult<Selection> {
        let refused = |keyword| move |error| PyValueError::new_err(format!("{keyword}: {error}"));
        let included =
            self.include.iter().try_fold(Selection::new(), |all, glob| all.include(glob));
        let included = included.map_err(refused("include"))?;
        self.exclude
            .iter()
            .try_fold(included, |all, glob| all.exclude(glob))
            .map_err(refused("exclude"))
    }

    /// Prepares a scan of `data`, passes it to `run`, and then raises a warning for each note.
    fn with_scan<T>(
        &self,
        data: &Bound<'_, PyAny>,
        run: impl FnOnce(Scan<'_>) -> PyResult<T>,
    ) -> PyResult<T> {
        let cells = explain::cells(self.cells.as_deref())?;
        let (tell, notes) = mpsc::channel();
        let scanner = self.scanner()?.on_event(move |event| {
            if let Event::Noted { note, .. } = event {
                let _ = tell.send(note.to_string());
            }
        });
        let items = Items { cells: &cells, masks: self.masks, skip_invalid: self.skip_invalid };
        let mut parsed = Vec::new();
        let selection = self.selection()?;
        let Data { inputs, max_len, masks } = Data::of(data, &items, &mut parsed)?;
        let inputs = inputs.into_iter().map(|input| input.select(selection.clone())).collect();
        let outcome = run(Scan { scanner: scanner.cells(cells).masks(masks), inputs, max_len });
        for note in notes.try_iter() {
            let category = data.py().get_type::<PyUserWarning>();
            data.py().import("warnings")?.call_method1("warn", (note, category, 3))?;
        }
        outcome
    }
}

struct Scan<'a> {
    scanner: Scanner,
    inputs: Vec<Input<'a>>,
    max_len: Option<usize>,
}

impl Scan<'_> {
    /// Runs `work` without the interpreter's lock. Only the calling thread can check for signals,
    /// so long work moves to another thread while this one waits.
    fn run<T: Send>(
        self,
        py: Python<'_>,
        work: impl FnOnce(&Scanner, Vec<Input<'_>>) -> Result<T, Error> + Send,
    ) -> PyResult<T> {
        let Self { scanner, inputs, max_len } = self;
        let cancel = Cancel::new();
        let scanner = scanner.cancel_on(cancel.clone());
        let work = move || work(&scanner, inputs);
        let outcome = match max_len {
            Some(..MAX_QUICK_LEN) => py.detach(work),
            _ => py.detach(|| interruptible(work, &cancel))?,
        };
        outcome.map_err(|error| errors::raised(&error, max_len.is_none()))
    }

    /// Collects a value for each record. Returns the array of values, which may have unused room at
    /// its end, the number of records, and the indices of the bad ones.
    fn list<'py, T: Element + Copy + Send>(
        self,
        py: Python<'py>,
        visit: Visit<T>,
    ) -> PyResult<Listed<'py, T>> {
        // NumPy asks for large pages, which makes its arrays far quicker to fill.
        let array = self
            .max_len
            .map(|len| {
                py.import("numpy")?
                    .call_method1("zeros", (len, T::get_dtype(py)))?
                    .cast_into::<PyArray1<T>>()
                    .map_err(PyErr::from)
            })
            .transpose()?;
        let mut borrowed = array.as_ref().map(PyArrayMethods::readwrite);
        let mut room = borrowed.as_mut().map(|array| array.as_slice_mut()).transpose()?;
        let (mut grown, mut invalid) = (Vec::new(), Vec::new());
        let mut len = 0;
        let mut each = |values: &[T], bad: &[usize]| {
            match &mut room {
                Some(room) => room[len..len + values.len()].copy_from_slice(values),
                None => {
                    grown.try_reserve(values.len())?;
                    grown.extend_from_slice(values);
                }
            }
            invalid.extend(bad.iter().map(|index| len + index));
            len += values.len();
            Ok(())
        };
        self.run(py, |scanner, inputs| visit(scanner, inputs, &mut each))?;
        drop(borrowed);
        Ok((
            array.unwrap_or_else(|| PyArray1::from_vec(py, grown)),
            len,
            PyArray1::from_vec(py, invalid),
        ))
    }
}

type Each<'a, T> = &'a mut (dyn FnMut(&[T], &[usize]) -> io::Result<()> + Send);
type Visit<T> = fn(&Scanner, Vec<Input<'_>>, Each<'_, T>) -> Result<(), Error>;
type Listed<'py, T> = (Bound<'py, PyArray1<T>>, usize, Bound<'py, PyArray1<usize>>);

#[pyfunction]
pub fn classify<'py>(data: &Bound<'py, PyAny>, options: Options) -> PyResult<Listed<'py, bool>> {
    options.with_scan(data, |scan| {
        scan.list(data.py(), |scanner, inputs, each| scanner.visit_verdicts(inputs, each))
    })
}

#[pyfunction]
pub fn masks<'py>(data: &Bound<'py, PyAny>, options: Options) -> PyResult<Listed<'py, u16>> {
    options.with_scan(data, |scan| {
        scan.list(data.py(), |scanner, inputs, each| scanner.visit_masks(inputs, each))
    })
}

/// Returns the numbers of true, false and bad records.
#[pyfunction]
pub fn count(data: &Bound<'_, PyAny>, options: Options) -> PyResult<(u64, u64, u64)> {
    let tally = options.with_scan(data, |scan| {
        scan.run(data.py(), |scanner, inputs| scanner.tally(inputs, None))
    })?;
    Ok((tally.counts().trues(), tally.counts().falses(), tally.counts().invalid()))
}
