//! Reading an input the plain way and the fast way, for tests and fuzzing.

use std::sync::{Arc, Mutex};

use crate::scan::Tuning;
use crate::{Answers, Event, FilterFormat, Input, Scanner, Simd, VerdictFormat};

/// What is done with the grids. Each asks the parsers for something more.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Job {
    Masks,
    Filter,
    Verify,
}

/// All that a user could see of a run.
#[derive(Debug, PartialEq)]
pub(crate) struct Outcome {
    pub output: String,
    pub notes: Vec<String>,
    pub error: Option<String>,
}

pub(crate) fn run(scanner: &Scanner, job: Job, input: Input<'_>) -> Outcome {
    let notes = Arc::new(Mutex::new(Vec::new()));
    let log = notes.clone();
    let scanner = scanner.clone().on_event(move |event| match event {
        Event::Started { .. } | Event::Progress { .. } => {}
        Event::Invalid { error } => log.lock().unwrap().push(error.to_string()),
        other => log.lock().unwrap().push(format!("{other:?}")),
    });
    let mut output = Vec::new();
    let result = match job {
        Job::Masks => scanner.classify(input, VerdictFormat::Csv, &mut output),
        Job::Filter => scanner.filter(input, true, FilterFormat::Original, &mut output),
        Job::Verify => {
            let mut list = |text: String| output.extend(text.bytes());
            let totals = scanner.verify(input, Answers::Stored, |wrong| {
                list(format!("{} {}\n", wrong.place(), wrong.grid()));
                Ok(())
            });
            totals.map(|totals| list(format!("{} agree", totals.agree())))
        }
    };
    let notes = std::mem::take(&mut *notes.lock().unwrap());
    let output = String::from_utf8_lossy(&output).into_owned();
    Outcome { output, notes, error: result.err().map(|error| error.to_string()) }
}

/// One thread, one chunk, no templates and no vectors.
pub(crate) fn plain(scanner: &Scanner) -> Scanner {
    let mut plain = scanner.clone().threads(1).simd(Simd::at_most("scalar").unwrap());
    plain.tuning = Tuning { chunk: Some(1 << 20), parser_only: true };
    plain
}

pub(crate) fn chunked(scanner: &Scanner, chunk: usize) -> Scanner {
    let mut chunked = scanner.clone();
    chunked.tuning.chunk = Some(chunk);
    chunked
}

/// Panics unless `fast` does just what the plain twin does, from a slice or else from a reader.
pub(crate) fn assert_same(fast: &Scanner, job: Job, bytes: &[u8], from_reader: bool) -> Outcome {
    let expected = run(&plain(fast), job, Input::bytes("in", bytes));
    let input = if from_reader { Input::reader("in", bytes) } else { Input::bytes("in", bytes) };
    let text = String::from_utf8_lossy(bytes);
    assert_eq!(
        run(fast, job, input),
        expected,
        "{job:?} with {fast:?} {:?} on {text:?}",
        fast.tuning
    );
    expected
}

/// The body of each fuzz target. The first three bytes choose the settings. The rest is the
/// input, in which the text between two bytes `0xFE` is repeated, so that templates come into play.
pub fn fuzz(scanner: Scanner, data: &[u8]) {
    let [flags, size, level, rest @ ..] = data else { return };
    let mut bytes = Vec::new();
    for (index, piece) in rest.split(|&byte| byte == 0xFE).enumerate().take(8) {
        bytes.extend(piece.repeat(if index % 2 == 1 { 60 } else { 1 }));
    }
    let levels: Vec<_> = Simd::available().collect();
    let mut scanner = scanner
        .threads(1)
        .skip_invalid(flags & 4 != 0)
        .simd(levels[usize::from(*level) % levels.len()]);
    if flags & 8 != 0 {
        scanner = scanner.cells(if flags & 16 != 0 { "#." } else { "●○" }.parse().unwrap());
    }
    let job = [Job::Masks, Job::Masks, Job::Filter, Job::Verify][usize::from(flags & 3)];
    let chunk = (usize::from(*size) + 1) << (3 * (flags >> 6));
    assert_same(&chunked(&scanner, chunk), job, &bytes, flags & 32 != 0);
    // The file of answers has a parser of its own, and so has a single grid.
    let grids = Input::bytes("grids", b"BWBBWWBWB\nBWBWBWBWB\n");
    let _ = scanner.verify(grids, Answers::Separate(Input::bytes("answers", rest)), |_| Ok(()));
    let _ = String::from_utf8_lossy(rest).parse::<crate::Grid>();
}
