//! Reading the two simplest formats as a user's own program would: through a buffer, a grid at a
//! time, and checking every cell. The library's readers do more, which would slow the naive scanner.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use anyhow::{Context, Result, ensure};

const BUFFER_LEN: usize = 64 << 10;

#[derive(Clone, Copy, PartialEq)]
pub enum SimpleFormat {
    /// Nine of `B` and `W` on each line.
    Lines,
    /// A NumPy array in C order, with nine bytes of 0 and 1 for each grid.
    Bytes,
}

impl SimpleFormat {
    /// Calls `each` with the rows of every grid, in letters. Fails if the file has anything else.
    pub fn read(self, path: &Path, each: impl FnMut(&[[u8; 3]])) -> Result<()> {
        let reader = BufReader::with_capacity(BUFFER_LEN, File::open(path)?);
        match self {
            Self::Lines => read_lines(reader, each),
            Self::Bytes => read_bytes(reader, each),
        }
    }
}

fn read_lines(mut reader: impl BufRead, mut each: impl FnMut(&[[u8; 3]])) -> Result<()> {
    let mut line = Vec::new();
    while reader.by_ref().take(64).read_until(b'\n', &mut line)? > 0 {
        let cells = line.trim_ascii_end();
        let letters = cells.iter().filter(|cell| matches!(cell, b'B' | b'W')).count();
        ensure!(cells.len() == 9 && letters == 9, "not a grid");
        each(cells.as_chunks().0);
        line.clear();
    }
    Ok(())
}

fn read_bytes(mut reader: impl BufRead, mut each: impl FnMut(&[[u8; 3]])) -> Result<()> {
    let mut header = Vec::new();
    reader.by_ref().take(256).read_until(b'\n', &mut header)?;
    let header = String::from_utf8_lossy(&header);
    let (dtype, shape) =
        header.split_once("', 'fortran_order': False").context("not in C order")?;
    ensure!(
        dtype.ends_with('1') && (shape.contains(" 3, 3)") || shape.contains(" 9)")),
        "not cells"
    );
    let mut cells = [0; 9];
    while !reader.fill_buf()?.is_empty() {
        reader.read_exact(&mut cells)?;
        ensure!(cells.iter().fold(0, |bits, cell| bits | cell) <= 1, "not a grid");
        each(cells.map(|cell| b'W' - cell * (b'W' - b'B')).as_chunks().0);
    }
    Ok(())
}
