//! The formats that grids are written in.

use super::{g9, npy};
use crate::board::Grid;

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
}

impl OutputFormat {
    /// What comes before `count` grids. Only `npy` looks at the count.
    pub(crate) fn header(self, count: u64) -> Vec<u8> {
        match self {
            Self::Json => b"[".to_vec(),
            Self::Csv => b"grid\n".to_vec(),
            Self::Npy => npy::bool_header(&format!("({count}, 3, 3)")),
            Self::G9 => g9::header(),
            Self::Lines | Self::Blocks | Self::Jsonl | Self::Masks => Vec::new(),
        }
    }

    /// The bytes of one grid. In `json` the first grid drops its comma; in `g9` they are a mask on
    /// its way into a block.
    pub(crate) fn record(self, grid: Grid) -> Vec<u8> {
        let rows = grid.rows().map(|row| row.map(|cell| cell.letter() as u8));
        let json = || {
            let rows = rows.map(|[a, b, c]| {
                [b'[', b'"', a, b'"', b',', b'"', b, b'"', b',', b'"', c, b'"', b']']
            });
            [b"[", &rows[0][..], b",", &rows[1], b",", &rows[2], b"]"].concat()
        };
        match self {
            Self::Lines | Self::Csv => [rows.as_flattened(), b"\n"].concat(),
            Self::Blocks => [&rows[0][..], b"\n", &rows[1], b"\n", &rows[2], b"\n\n"].concat(),
            Self::Json => [&b",\n"[..], &json()].concat(),
            Self::Jsonl => [&json()[..], b"\n"].concat(),
            Self::Masks => format!("{}\n", grid.mask()).into_bytes(),
            Self::Npy => rows.as_flattened().iter().map(|&cell| u8::from(cell == b'B')).collect(),
            Self::G9 => grid.mask().to_le_bytes().to_vec(),
        }
    }
}
