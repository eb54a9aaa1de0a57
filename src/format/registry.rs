//! The one list of formats: their names, and how each is found, read and written.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::contract::{GridWriter, Reader, VerdictWriter};
use super::kinds::{Format, OutputFormat, VerdictFormat};
use super::{blocks, cases, csv, dataframe, g9, json, lines, masks, npy};
use crate::batch::{Container, Encoding, Frame};
use crate::board::{Grid, Table};
use crate::error::{Error, Result, quoted};
use crate::source::extension;

/// A format, its names with the main one first, and its reader or writer.
pub(super) type Registered<F, Code> = (F, &'static [&'static str], Code);

/// Text is tried in this order: `Input: grid = …` would also pass for JSON, and most lines for CSV.
pub(super) const READERS: &[Registered<Format, Reader>] = &[
    (Format::Cases, &["cases"], cases::READER),
    (Format::Json, &["json", "jsonl"], json::READER),
    (Format::Lines, &["lines"], lines::READER),
    (Format::Masks, &["masks"], masks::READER),
    (Format::Blocks, &["blocks"], blocks::READER),
    (Format::Csv, &["csv", "tsv"], csv::READER),
    (Format::Npy, &["npy"], npy::READER),
    (Format::G9, &["g9"], g9::READER),
    (Format::Parquet, &["parquet", "pq"], dataframe::PARQUET),
    (Format::Arrow, &["arrow", "arrows", "feather", "ipc"], dataframe::ARROW),
    (Format::Npz, &["npz"], dataframe::NPZ),
];

const GRID_WRITERS: &[Registered<OutputFormat, GridWriter>] = &[
    (OutputFormat::Lines, &["lines", "txt"], lines::GRIDS),
    (OutputFormat::Blocks, &["blocks"], blocks::GRIDS),
    (OutputFormat::Json, &["json"], json::ARRAY_OF_GRIDS),
    (OutputFormat::Jsonl, &["jsonl", "ndjson"], json::LINES_OF_GRIDS),
    (OutputFormat::Csv, &["csv"], csv::GRIDS),
    (OutputFormat::Tsv, &["tsv"], csv::GRIDS),
    (OutputFormat::Masks, &["masks"], masks::GRIDS),
    (OutputFormat::Npy, &["npy"], npy::GRIDS),
    (OutputFormat::G9, &["g9"], g9::GRIDS),
    (OutputFormat::Parquet, &["parquet", "pq"], dataframe::PARQUET_GRIDS),
    (OutputFormat::Arrow, &["arrow", "feather", "ipc"], dataframe::ARROW_GRIDS),
    (OutputFormat::ArrowStream, &["arrows"], dataframe::ARROW_STREAM_GRIDS),
    (OutputFormat::ArrowFile, &["arrow-file"], dataframe::ARROW_GRIDS),
];

const VERDICT_WRITERS: &[Registered<VerdictFormat, VerdictWriter>] = &[
    (VerdictFormat::Lines, &["lines", "txt"], lines::verdicts),
    (VerdictFormat::Csv, &["csv"], csv::verdicts::<','>),
    (VerdictFormat::Tsv, &["tsv"], csv::verdicts::<'\t'>),
    (VerdictFormat::Jsonl, &["jsonl", "ndjson"], json::verdicts),
    (VerdictFormat::Npy, &["npy"], npy::verdicts),
    (VerdictFormat::Parquet, &["parquet", "pq"], |table| {
        dataframe::verdicts(Container::Parquet, table)
    }),
    (VerdictFormat::Arrow, &["arrow", "feather", "ipc"], |table| {
        dataframe::verdicts(Container::ArrowFile, table)
    }),
    (VerdictFormat::ArrowStream, &["arrows"], |table| {
        dataframe::verdicts(Container::ArrowStream, table)
    }),
];

/// Implements the listing, naming and parsing of a kind of format, from its table.
macro_rules! registered {
    ($format:ident, $code:ty, $entries:ident) => {
        impl $format {
            /// Every such format that this build has.
            pub fn all() -> impl Iterator<Item = Self> {
                let is_built =
                    |entry: &&Registered<Self, _>| !dataframe::ABSENT.contains(&entry.1[0]);
                let mut all: Vec<Self> =
                    $entries.iter().filter(is_built).map(|entry| entry.0).collect();
                all.sort_by_key(|&format| format as usize);
                all.into_iter()
            }

            /// The name that the format displays as, followed by its aliases.
            #[doc(hidden)]
            pub fn names(self) -> &'static [&'static str] {
                self.entry().1
            }

            pub(super) fn entry(self) -> &'static Registered<Self, $code> {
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
        match &*extension(path.as_ref())? {
            "feather" => "arrow-file".parse().ok(),
            name => name.parse().ok(),
        }
    }

    /// The container into which rows are copied for this format, if they can be copied from `own`.
    pub(crate) fn container_for(self, own: Container) -> Option<Container> {
        match self {
            Self::Parquet => (own == Container::Parquet).then_some(own),
            _ if own == Container::Parquet => None,
            // People also name a stream `.arrow`.
            Self::Arrow => Some(own),
            Self::ArrowFile => Some(Container::ArrowFile),
            Self::ArrowStream => Some(Container::ArrowStream),
            _ => None,
        }
    }

    /// The frame of a file without records, with a column for verdicts if the format has columns.
    pub(crate) fn blank_verdicts(self, table: &Table) -> Box<dyn Frame> {
        if let Some(to) =
            self.container_for(Container::Parquet).or(self.container_for(Container::ArrowFile))
        {
            return dataframe::verdicts(to, table).frame;
        }
        self.frame(None)
    }

    /// The encoded record of each of the 512 grids, followed by an empty one for a bad record.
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
