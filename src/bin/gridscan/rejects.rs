//! The file of the records that were passed over.

use std::io::{self, BufWriter, Read, Seek, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use gridscan::Reject;
use serde_json::{Value, json};
use tempfile::SpooledTempFile;

use crate::output::SideFile;
use crate::report::ReportFormat;

const KEYS: [&str; 5] = ["file", "line", "index", "reason", "record"];

const MAX_HELD_IN_MEMORY: usize = 1 << 20;

/// A shared handle to the rejects file. All clones write to the same file.
#[derive(Clone)]
pub struct Rejects {
    format: ReportFormat,
    open: Arc<Mutex<Option<OpenRejects>>>,
}

struct OpenRejects {
    file: SideFile,
    /// With `--out-dir`, rejects wait here. If an input fails, its output is not written, and its
    /// rejects must be left out too.
    held: Option<BufWriter<SpooledTempFile>>,
    held_len: u64,
    /// How many of the held bytes belong to inputs that were read to their end. `None` before the
    /// first input ends.
    whole_len: Option<u64>,
}

impl Rejects {
    pub fn new(mut file: SideFile, format: ReportFormat, has_out_dir: bool) -> io::Result<Self> {
        if let ReportFormat::Table(separator) = format {
            separator.write_header(&mut file, &KEYS)?;
        }
        let held = has_out_dir.then(|| BufWriter::new(SpooledTempFile::new(MAX_HELD_IN_MEMORY)));
        let open = OpenRejects { file, held, held_len: 0, whole_len: None };
        Ok(Self { format, open: Arc::new(Mutex::new(Some(open))) })
    }

    fn lock(&self) -> MutexGuard<'_, Option<OpenRejects>> {
        self.open.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn write(&self, reject: &Reject) -> io::Result<()> {
        let place = reject.error().place();
        let values = [
            json!(place.map(|place| place.name())),
            json!(place.and_then(|place| place.line_and_column()).map(|(line, _)| line)),
            json!(reject.index()),
            json!(reject.error().reason()),
            json!(reject.record().map(String::from_utf8_lossy)),
        ];
        let mut row = Vec::new();
        match self.format {
            ReportFormat::Table(separator) => separator.write_row(&mut row, values)?,
            _ => writeln!(row, "{}", Value::from_iter(KEYS.into_iter().zip(values)))?,
        }
        match &mut *self.lock() {
            Some(OpenRejects { held: Some(held), held_len, .. }) => {
                *held_len += row.len() as u64;
                held.write_all(&row)
            }
            Some(OpenRejects { file, .. }) => file.write_all(&row),
            None => Ok(()),
        }
    }

    /// Marks the rejects so far as belonging to inputs that were read to their end.
    pub fn end_input(&self) {
        if let Some(open) = &mut *self.lock() {
            open.whole_len = Some(open.held_len);
        }
    }

    /// Completes the file. After a failed run, the file is kept only if some outputs of `--out-dir`
    /// were completed, and it then holds the rejects of those.
    pub fn finish(self, has_succeeded: bool) -> io::Result<()> {
        let Some(OpenRejects { mut file, held, whole_len, .. }) = self.lock().take() else {
            return Ok(());
        };
        match (held, whole_len) {
            (Some(held), Some(len)) => {
                let mut held = held.into_inner()?;
                held.rewind()?;
                io::copy(&mut held.take(len), &mut file)?;
            }
            _ if has_succeeded => {}
            _ => return Ok(()),
        }
        file.finish()
    }
}
