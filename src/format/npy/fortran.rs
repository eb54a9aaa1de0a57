//! Reading an array in Fortran order, where each cell of all the grids is stored together.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::sync::Arc;

/// How many grids are put together at a time.
const BATCH: u64 = 1 << 14;

/// Yields the bytes that the array would have in C order.
pub(super) struct Transposed {
    file: Arc<File>,
    /// Where each cell's values start in the file, in reading order.
    planes: [u64; 9],
    /// The size of an element.
    size: usize,
    grids: u64,
    done: u64,
    ready: Cursor<Vec<u8>>,
}

impl Transposed {
    /// For an array from `start` on. `square` tells the shape `(N, 3, 3)` from `(N, 9)`.
    pub fn new(file: Arc<File>, start: u64, grids: u64, size: usize, square: bool) -> Self {
        let plane = |cell: u64| if square { cell / 3 + cell % 3 * 3 } else { cell };
        let planes = std::array::from_fn(|cell| start + plane(cell as u64) * grids * size as u64);
        Self { file, planes, size, grids, done: 0, ready: Cursor::default() }
    }

    fn refill(&mut self) -> io::Result<()> {
        let (count, size) = (BATCH.min(self.grids - self.done), self.size);
        let mut plane = vec![0; count as usize * size];
        let mut records = vec![0; plane.len() * 9];
        for (cell, start) in self.planes.into_iter().enumerate() {
            self.file.seek(SeekFrom::Start(start + self.done * size as u64))?;
            self.file.read_exact(&mut plane)?;
            for byte in 0..size {
                let targets = records.iter_mut().skip(cell * size + byte).step_by(9 * size);
                targets
                    .zip(plane.iter().skip(byte).step_by(size))
                    .for_each(|(to, from)| *to = *from);
            }
        }
        (self.done, self.ready) = (self.done + count, Cursor::new(records));
        Ok(())
    }
}

impl Read for Transposed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.position() == self.ready.get_ref().len() as u64 {
            self.refill()?;
        }
        self.ready.read(buffer)
    }
}
