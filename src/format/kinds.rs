//! The formats, as users name them.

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
