//! How each format is found, read and written.

use super::contract::{GridWriter, Reader};
use super::{blocks, cases, csv, dataframe, g9, json, lines, log, masks, npy};
use crate::batch::{Container, Encoding, Frame};
use crate::board::{Grid, Table};
use crate::source::{Format, OutputFormat, VerdictFormat};

/// Text is tried in this order: `Input: grid = …` would also pass for JSON, and most lines for CSV.
pub(super) const READERS: &[(Format, Reader)] = &[
    (Format::Cases, cases::READER),
    (Format::Json, json::READER),
    (Format::Lines, lines::READER),
    (Format::Masks, masks::READER),
    (Format::Blocks, blocks::READER),
    (Format::Csv, csv::READER),
    (Format::Log, log::READER),
    (Format::Npy, npy::READER),
    (Format::G9, g9::READER),
    (Format::Parquet, dataframe::PARQUET),
    (Format::Arrow, dataframe::ARROW),
    (Format::Npz, dataframe::NPZ),
];

impl Format {
    pub(super) fn reader(self) -> &'static Reader {
        &READERS.iter().find(|(format, _)| *format == self).expect("every format is listed").1
    }

    /// Whether the format is not text.
    #[doc(hidden)]
    pub fn is_binary(self) -> bool {
        matches!(self.reader(), Reader::Binary { .. })
    }
}

impl OutputFormat {
    fn writer(self) -> GridWriter {
        match self {
            Self::Lines => lines::GRIDS,
            Self::Blocks => blocks::GRIDS,
            Self::Json => json::ARRAY_OF_GRIDS,
            Self::Jsonl => json::LINES_OF_GRIDS,
            Self::Csv | Self::Tsv => csv::GRIDS,
            Self::Masks => masks::GRIDS,
            Self::Npy => npy::GRIDS,
            Self::G9 => g9::GRIDS,
            Self::Parquet => dataframe::PARQUET_GRIDS,
            Self::Arrow | Self::ArrowFile => dataframe::ARROW_GRIDS,
            Self::ArrowStream => dataframe::ARROW_STREAM_GRIDS,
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
        Grid::all().map(self.writer().record).chain([Vec::new()]).collect()
    }

    pub(crate) fn frame(self, grids: Option<u64>) -> Box<dyn Frame> {
        (self.writer().frame)(grids)
    }
}

impl VerdictFormat {
    pub(crate) fn encoding(self, table: &Table) -> Encoding {
        match self {
            Self::Lines => lines::verdicts(),
            Self::Csv => csv::verdicts(",", table),
            Self::Tsv => csv::verdicts("\t", table),
            Self::Jsonl => json::verdicts(table),
            Self::Npy => npy::verdicts(),
            Self::Parquet => dataframe::verdicts(Container::Parquet, table),
            Self::Arrow => dataframe::verdicts(Container::ArrowFile, table),
            Self::ArrowStream => dataframe::verdicts(Container::ArrowStream, table),
        }
    }
}
