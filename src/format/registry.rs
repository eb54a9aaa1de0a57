//! The one list of formats: their names, and how each is found, read and written.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::detect::{Detected, Detector};
use super::lines;
use super::{Opened, Options};
use super::{blocks, cases, csv, g9, json, masks, npy};
use crate::batch::{Container, Encoding, Frame, Headed, Ledger};
use crate::board::{Grid, Table};
use crate::error::{Error, Parsed, Result, quoted};
use crate::source::{Compression, Source};

/// The format of an input. `docs/formats.md` describes each.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// A grid on each line.
    Lines,
    /// A row on each line.
    Blocks,
    /// JSON, JSON Lines, and the arrays that programs print.
    Json,
    /// Problem text with `Input:` and `Output:`.
    Cases,
    /// A table, separated by commas, semicolons, tabs, bars or spaces.
    Csv,
    /// A number from 0 to 511 on each line. It is never detected.
    Masks,
    /// A NumPy array.
    Npy,
    /// The packed format of this project.
    G9,
    /// A Parquet file.
    #[cfg(feature = "columns")]
    Parquet,
    /// Arrow IPC: a file, which Feather is, or a stream.
    #[cfg(feature = "columns")]
    Arrow,
    /// NumPy arrays in a zip archive.
    #[cfg(feature = "columns")]
    Npz,
}

/// A format to write grids in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OutputFormat {
    /// `BWBBWWBWB` on each line.
    Lines,
    /// Three rows, then an empty line.
    Blocks,
    /// One JSON array of grids.
    Json,
    /// `[["B","W","B"],["B","W","W"],["B","W","B"]]` on each line.
    Jsonl,
    /// A table with the column `grid`.
    Csv,
    /// The mask in decimal on each line.
    Masks,
    /// A NumPy array of bool, with the shape `(N, 3, 3)`.
    Npy,
    /// The packed format of this project.
    G9,
    /// The same bytes as [`Self::Csv`]. But only a table with tabs already has this format.
    Tsv,
    /// A Parquet file with the column `grid`.
    #[cfg(feature = "columns")]
    Parquet,
    /// The same as an Arrow IPC file.
    #[cfg(feature = "columns")]
    Arrow,
    /// The same as an Arrow IPC stream.
    #[cfg(feature = "columns")]
    ArrowStream,
    /// The same as [`Self::Arrow`]. But a stream already has that format, and becomes a file in this.
    #[cfg(feature = "columns")]
    ArrowFile,
}

/// A format to write verdicts in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum VerdictFormat {
    /// `true` or `false` on each line.
    Lines,
    /// A table with the columns `index`, `grid` and `result`.
    Csv,
    /// An object with the keys `index`, `grid` and `result` on each line.
    Jsonl,
    /// A one-dimensional NumPy array of bool.
    Npy,
    /// As [`Self::Csv`], with tabs.
    Tsv,
    /// A Parquet file with the columns `index`, `grid` and `result`. A bad record has nulls.
    #[cfg(feature = "columns")]
    Parquet,
    /// The same as an Arrow IPC file.
    #[cfg(feature = "columns")]
    Arrow,
    /// The same as an Arrow IPC stream.
    #[cfg(feature = "columns")]
    ArrowStream,
}

/// A format, its name and other names, and its code.
pub(super) type Entry<F, Code> = (F, &'static [&'static str], Code);

/// Text is tried in this order: `Input: grid = …` would also pass for JSON, and most lines for CSV.
pub(super) const READERS: &[Entry<Format, Reader>] = &[
    (Format::Cases, &["cases"], cases::READER),
    (Format::Json, &["json", "jsonl"], json::READER),
    (Format::Lines, &["lines"], lines::READER),
    (Format::Masks, &["masks"], masks::READER),
    (Format::Blocks, &["blocks"], blocks::READER),
    (Format::Csv, &["csv", "tsv"], csv::READER),
    (Format::Npy, &["npy"], npy::READER),
    (Format::G9, &["g9"], g9::READER),
    #[cfg(feature = "columns")]
    (Format::Parquet, &["parquet", "pq"], super::columns::PARQUET),
    #[cfg(feature = "columns")]
    (Format::Arrow, &["arrow", "arrows", "feather", "ipc"], super::columns::ARROW),
    #[cfg(feature = "columns")]
    (Format::Npz, &["npz"], npy::archive::READER),
];

const GRID_WRITERS: &[Entry<OutputFormat, GridWriter>] = &[
    (OutputFormat::Lines, &["lines", "txt"], lines::GRIDS),
    (OutputFormat::Blocks, &["blocks"], blocks::GRIDS),
    (OutputFormat::Json, &["json"], json::ARRAY_OF_GRIDS),
    (OutputFormat::Jsonl, &["jsonl", "ndjson"], json::LINES_OF_GRIDS),
    (OutputFormat::Csv, &["csv"], csv::GRIDS),
    (OutputFormat::Tsv, &["tsv"], csv::GRIDS),
    (OutputFormat::Masks, &["masks"], masks::GRIDS),
    (OutputFormat::Npy, &["npy"], npy::GRIDS),
    (OutputFormat::G9, &["g9"], g9::GRIDS),
    #[cfg(feature = "columns")]
    (OutputFormat::Parquet, &["parquet", "pq"], super::columns::PARQUET_GRIDS),
    #[cfg(feature = "columns")]
    (OutputFormat::Arrow, &["arrow", "feather", "ipc"], super::columns::ARROW_GRIDS),
    #[cfg(feature = "columns")]
    (OutputFormat::ArrowStream, &["arrows"], super::columns::ARROW_STREAM_GRIDS),
    #[cfg(feature = "columns")]
    (OutputFormat::ArrowFile, &["arrow-file"], super::columns::ARROW_GRIDS),
];

const VERDICT_WRITERS: &[Entry<VerdictFormat, VerdictWriter>] = &[
    (VerdictFormat::Lines, &["lines", "txt"], lines::verdicts),
    (VerdictFormat::Csv, &["csv"], csv::verdicts::<','>),
    (VerdictFormat::Tsv, &["tsv"], csv::verdicts::<'\t'>),
    (VerdictFormat::Jsonl, &["jsonl", "ndjson"], json::verdicts),
    (VerdictFormat::Npy, &["npy"], npy::verdicts),
    #[cfg(feature = "columns")]
    (VerdictFormat::Parquet, &["parquet", "pq"], |table| {
        super::columns::verdicts(Container::Parquet, table)
    }),
    #[cfg(feature = "columns")]
    (VerdictFormat::Arrow, &["arrow", "feather", "ipc"], |table| {
        super::columns::verdicts(Container::ArrowFile, table)
    }),
    #[cfg(feature = "columns")]
    (VerdictFormat::ArrowStream, &["arrows"], |table| {
        super::columns::verdicts(Container::ArrowStream, table)
    }),
];

pub(super) enum Reader {
    /// It is known by its first bytes.
    Binary { magic: &'static [&'static [u8]], open: Open },
    Text {
        /// The reading of a text whose line at the first offset is a record or a header of this
        /// format, if it is. Records are read from the second, which is earlier after a damaged one.
        recognize: fn(&Detector<'_>, usize, usize) -> Parsed<Option<Detected>>,
        /// The reading from an offset on, for a format that needs no sound line to start.
        assume: Option<fn(&Detector<'_>, usize) -> Parsed<Detected>>,
    },
}

/// Reads the header, and moves the source and the ledger to the first record.
type Open = fn(&mut Source<'_>, &mut Ledger, &Options) -> Result<Opened>;

pub(super) struct GridWriter {
    pub record: fn(Grid) -> Vec<u8>,
    /// It is told the number of grids, if that is known.
    pub frame: fn(Option<u64>) -> Box<dyn Frame>,
}

impl GridWriter {
    /// For a format that is only its records.
    pub const fn bare(record: fn(Grid) -> Vec<u8>) -> Self {
        Self { record, frame: |_| Box::new(Headed(Vec::new())) }
    }
}

type VerdictWriter = fn(&Table) -> Encoding;

/// Gives a list of formats its names, and its code.
macro_rules! registered {
    ($format:ident, $code:ty, $entries:ident) => {
        impl $format {
            /// Every such format that this build has.
            pub fn all() -> impl Iterator<Item = Self> {
                let mut all: Vec<Self> = $entries.iter().map(|entry| entry.0).collect();
                all.sort_by_key(|&format| format as usize);
                all.into_iter()
            }

            /// Its name, which it displays as, and then any others that it is parsed from.
            pub fn names(self) -> &'static [&'static str] {
                self.entry().1
            }

            pub(super) fn entry(self) -> &'static Entry<Self, $code> {
                $entries.iter().find(|entry| entry.0 == self).expect("every format is listed")
            }
        }

        impl fmt::Display for $format {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.names()[0])
            }
        }

        /// Reads any of its names, in any letter case.
        impl FromStr for $format {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self, Error> {
                let is_named =
                    |format: &Self| format.names().iter().any(|own| own.eq_ignore_ascii_case(name));
                Self::all().find(is_named).ok_or_else(|| {
                    let names: Vec<_> = Self::all().map(|format| format.names()[0]).collect();
                    Error::invalid(format!(
                        "found {}, expected one of {}",
                        quoted(name.as_bytes()),
                        names.join(", ")
                    ))
                })
            }
        }
    };
}

registered!(Format, Reader, READERS);
registered!(OutputFormat, GridWriter, GRID_WRITERS);
registered!(VerdictFormat, VerdictWriter, VERDICT_WRITERS);

/// A file's extension, apart from that of a compressor.
fn extension(path: &Path) -> Option<&str> {
    let name =
        if Compression::named_by(path).is_some() { Path::new(path.file_stem()?) } else { path };
    name.extension()?.to_str()
}

impl Format {
    pub(crate) fn named_by(path: &Path) -> Option<Self> {
        extension(path)?.parse().ok()
    }

    pub(crate) fn is_binary(self) -> bool {
        matches!(self.entry().2, Reader::Binary { .. })
    }
}

impl OutputFormat {
    /// The format that a file's extension names, apart from `.gz` or `.zst`.
    ///
    /// ```
    /// use gridscan::OutputFormat;
    ///
    /// assert_eq!(OutputFormat::for_path("boards.TSV.gz"), Some(OutputFormat::Tsv));
    /// assert_eq!(OutputFormat::for_path("boards"), None);
    /// ```
    pub fn for_path(path: impl AsRef<Path>) -> Option<Self> {
        match extension(path.as_ref())? {
            #[cfg(feature = "columns")]
            name if name.eq_ignore_ascii_case("feather") => Some(Self::ArrowFile),
            name => name.parse().ok(),
        }
    }

    /// What holds the rows of a table in this format, if they can be copied from their `own`.
    #[cfg_attr(not(feature = "columns"), expect(unused_variables))]
    pub(crate) fn container_for(self, own: Container) -> Option<Container> {
        match self {
            #[cfg(feature = "columns")]
            Self::Parquet => (own == Container::Parquet).then_some(own),
            #[cfg(feature = "columns")]
            _ if own == Container::Parquet => None,
            // People also name a stream `.arrow`.
            #[cfg(feature = "columns")]
            Self::Arrow => Some(own),
            #[cfg(feature = "columns")]
            Self::ArrowFile => Some(Container::ArrowFile),
            #[cfg(feature = "columns")]
            Self::ArrowStream => Some(Container::ArrowStream),
            _ => None,
        }
    }

    /// The frame of a file without records, with a column for verdicts if the format has columns.
    #[cfg_attr(not(feature = "columns"), expect(unused_variables))]
    pub(crate) fn blank_verdicts(self, table: &Table) -> Box<dyn Frame> {
        #[cfg(feature = "columns")]
        if let Some(to) =
            self.container_for(Container::Parquet).or(self.container_for(Container::ArrowFile))
        {
            return super::columns::verdicts(to, table).frame;
        }
        self.frame(None)
    }

    /// The record of each grid, and nothing for a bad one.
    pub(crate) fn phrases(self) -> Vec<Vec<u8>> {
        Grid::all().map(self.entry().2.record).chain([Vec::new()]).collect()
    }

    pub(crate) fn frame(self, grids: Option<u64>) -> Box<dyn Frame> {
        (self.entry().2.frame)(grids)
    }
}

impl VerdictFormat {
    pub(crate) fn encoding(self, table: &Table) -> Encoding {
        (self.entry().2)(table)
    }
}
