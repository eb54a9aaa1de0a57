//! The file of the records that were passed over.

use std::io::{self, Write};
use std::path::Path;

use anyhow::Result;
use gridscan::Reject;
use serde_json::{Value, json};

use crate::App;
use crate::output::SideFile;
use crate::report::ReportFormat;

const KEYS: [&str; 5] = ["file", "line", "index", "reason", "record"];

pub struct Rejects {
    file: SideFile,
    format: ReportFormat,
}

impl Rejects {
    pub fn create(app: &App, path: &Path) -> Result<Self> {
        let (mut file, format) = (app.create_side_file(path)?, ReportFormat::named_by(path));
        if let ReportFormat::Table(separator) = format {
            separator.write_header(&mut file, &KEYS)?;
        }
        Ok(Self { file, format })
    }

    pub fn write(&mut self, reject: &Reject) -> io::Result<()> {
        let place = reject.error().place();
        let values = [
            json!(place.map(|place| place.name())),
            json!(place.and_then(|place| place.line_and_column()).map(|(line, _)| line)),
            json!(reject.index()),
            json!(reject.error().reason()),
            json!(reject.record().map(String::from_utf8_lossy)),
        ];
        match self.format {
            ReportFormat::Table(separator) => separator.write_row(&mut self.file, values),
            _ => writeln!(self.file, "{}", Value::from_iter(KEYS.into_iter().zip(values))),
        }
    }

    pub fn finish(self) -> io::Result<()> {
        self.file.finish()
    }
}
