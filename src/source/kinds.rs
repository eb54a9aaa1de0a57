//! The formats, as users name them: the one place for their names and their files' extensions.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use super::Compression;
use crate::error::{Error, quoted};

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
    Parquet,
    /// Arrow IPC: a file, which Feather is, or a stream.
    Arrow,
    /// NumPy arrays in a zip archive.
    Npz,
    /// One grid anywhere in each line, in letters or in brackets. It is never detected.
    Log,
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
    /// A table with the column `grid`. Rows of a tab-separated input stay as they are.
    Tsv,
    /// A Parquet file with the column `grid`.
    Parquet,
    /// An Arrow IPC file with the columns of [`Self::Parquet`].
    Arrow,
    /// An Arrow IPC stream with the columns of [`Self::Parquet`].
    ArrowStream,
    /// An Arrow IPC file, even for rows that are copied from a stream. [`Self::Arrow`] keeps those
    /// a stream.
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
    Parquet,
    /// An Arrow IPC file with the columns of [`Self::Parquet`].
    Arrow,
    /// An Arrow IPC stream with the columns of [`Self::Parquet`].
    ArrowStream,
}

/// Gives each format of a kind its names, with the main one first, and implements listing and
/// parsing. The names are also the extensions of its files.
macro_rules! names {
    ($kind:ident { $($format:ident = $names:expr,)+ }) => {
        impl $kind {
            const ALL: &[Self] = &[$(Self::$format),+];

            /// Every such format that this build has.
            pub fn all() -> impl Iterator<Item = Self> {
                Self::ALL.iter().copied().filter(|format| is_built(format.names()[0]))
            }

            /// The name that the format displays as, followed by its aliases.
            #[doc(hidden)]
            pub fn names(self) -> &'static [&'static str] {
                match self {
                    $(Self::$format => &$names,)+
                }
            }

            fn is_named(self, name: &str) -> bool {
                self.names().iter().any(|own| own.eq_ignore_ascii_case(name))
            }
        }

        impl fmt::Display for $kind {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(self.names()[0])
            }
        }

        /// Reads any of its names, in any letter case.
        impl FromStr for $kind {
            type Err = Error;

            fn from_str(name: &str) -> Result<Self, Error> {
                Self::all().find(|format| format.is_named(name)).ok_or_else(|| {
                    let names = Vec::from_iter(Self::all().map(|format| format.names()[0]));
                    let (found, names) = (quoted(name.as_bytes()), names.join(", "));
                    Error::invalid(format!("found {found}, expected one of {names}"))
                })
            }
        }
    };
}

names!(Format {
    Lines = ["lines"],
    Blocks = ["blocks"],
    Json = ["json", "jsonl", "ndjson"],
    Cases = ["cases"],
    Csv = ["csv", "tsv"],
    Masks = ["masks"],
    Npy = ["npy"],
    G9 = ["g9"],
    Parquet = ["parquet", "pq"],
    Arrow = ["arrow", "arrows", "feather", "ipc"],
    Npz = ["npz"],
    Log = ["log"],
});

names!(OutputFormat {
    Lines = ["lines", "txt"],
    Blocks = ["blocks"],
    Json = ["json"],
    Jsonl = ["jsonl", "ndjson"],
    Csv = ["csv"],
    Masks = ["masks"],
    Npy = ["npy"],
    G9 = ["g9"],
    Tsv = ["tsv"],
    Parquet = ["parquet", "pq"],
    Arrow = ["arrow"],
    ArrowStream = ["arrows"],
    ArrowFile = ["arrow-file", "feather", "ipc"],
});

names!(VerdictFormat {
    Lines = ["lines", "txt"],
    Csv = ["csv"],
    Jsonl = ["jsonl", "ndjson"],
    Npy = ["npy"],
    Tsv = ["tsv"],
    Parquet = ["parquet", "pq"],
    Arrow = ["arrow", "feather", "ipc"],
    ArrowStream = ["arrows"],
});

fn is_built(name: &str) -> bool {
    let needs_columns = [Format::Parquet, Format::Arrow, Format::Npz]
        .iter()
        .any(|format| format.is_named(name) || OutputFormat::ArrowFile.is_named(name));
    cfg!(feature = "columns") || !needs_columns
}

/// A file's extension in lower case, apart from a final `.gz` or `.zst`.
pub(crate) fn extension(path: &Path) -> Option<String> {
    let is_compressed = Compression::named_by(path).is_some();
    let name = if is_compressed { Path::new(path.file_stem()?) } else { path };
    Some(name.extension()?.to_str()?.to_ascii_lowercase())
}

impl Format {
    /// The format that a file's extension names, even if this build lacks it.
    #[doc(hidden)]
    pub fn for_path(path: &Path) -> Option<Self> {
        Self::for_extension(&extension(path)?)
    }

    pub(super) fn for_extension(extension: &str) -> Option<Self> {
        // Any program's messages are named `.log`.
        Self::ALL.iter().copied().find(|&format| format != Self::Log && format.is_named(extension))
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
        extension(path.as_ref())?.parse().ok()
    }
}
