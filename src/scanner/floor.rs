//! The floor: the time to map a file and touch its memory, which no scan can beat.

use std::fs::File;
use std::hint::black_box;
use std::ops::Range;
use std::path::{Path, PathBuf};

use super::Scanner;
use super::chunked::MAX_WINDOW_LEN;
use crate::error::{Error, Result};
use crate::exec::{Pool, pipeline};
use crate::source::{self, Input};

const CACHE_LINE: usize = 64;

impl Scanner {
    /// Maps each file and touches each of its cache lines once, on this scanner's threads. Returns
    /// the number of bytes. The time that this takes is the floor for a scan of those files.
    ///
    /// ```
    /// use gridscan::{Input, Scanner};
    ///
    /// let len = std::fs::metadata("data/grids.txt")?.len();
    /// assert_eq!(Scanner::new().touch(Input::path("data/grids.txt"))?, len);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If an input is no regular file or folder, or cannot be mapped.
    #[doc(hidden)]
    pub fn touch<'a>(&self, inputs: impl IntoIterator<Item = Input<'a>>) -> Result<u64, Error> {
        let mut windows = Vec::new();
        for input in inputs {
            for file in input.files()? {
                windows.extend(FileWindow::all_of(&file)?);
            }
        }
        let mut left = windows.iter();
        pipeline::run(
            &Pool::new(self.threads),
            windows.len(),
            || (None, Ok(())),
            |(window, _)| {
                *window = left.next();
                window.is_some().into()
            },
            |(window, outcome), _| *outcome = window.map_or(Ok(()), FileWindow::touch),
            |(_, outcome)| std::mem::replace(outcome, Ok(())),
        )?;
        Ok(windows.iter().map(|window| window.range.end - window.range.start).sum())
    }
}

struct FileWindow {
    path: PathBuf,
    range: Range<u64>,
}

impl FileWindow {
    fn all_of(file: &Input<'_>) -> Result<impl Iterator<Item = Self> + use<>> {
        let (path, len) =
            (file.as_path().map(Path::to_owned).zip(file.stored_len())).ok_or_else(|| {
                Error::invalid("found an input that is no regular file, expected one to map")
            })?;
        let window = move |start| Self {
            path: path.clone(),
            range: start..len.min(start + MAX_WINDOW_LEN as u64),
        };
        Ok((0..len).step_by(MAX_WINDOW_LEN).map(window))
    }

    fn touch(&self) -> Result<()> {
        let mapped = File::open(&self.path).and_then(|file| source::map(&file, self.range.clone()));
        let mapped =
            mapped.map_err(|error| Error::read(&self.path.display().to_string(), error))?;
        black_box(mapped.chunks(CACHE_LINE).fold(0, |sum, line| sum ^ line[0]));
        Ok(())
    }
}
