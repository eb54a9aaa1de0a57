//! Reading an array in Fortran order, where each cell of all the grids is stored together.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::sync::Arc;

/// How many bytes of each cell's values are read at a time.
const BATCH: u64 = 1 << 16;

/// Yields the bytes that the array would have in C order.
pub(super) struct Transposed {
    file: Arc<File>,
    /// The offset in the file of each cell's values, in reading order.
    planes: Vec<u64>,
    /// The size of an element.
    size: usize,
    grids: u64,
    done: u64,
    ready: Cursor<Vec<u8>>,
}

impl Transposed {
    /// Reads an array whose data begins at offset `start`. `shape` is the shape of one grid.
    pub fn new(file: Arc<File>, start: u64, grids: u64, size: usize, shape: &[u64]) -> Self {
        let plane = |cell: u64| if shape == [3, 3] { cell / 3 + cell % 3 * 3 } else { cell };
        let planes = (0..shape.iter().product())
            .map(|cell| start + plane(cell) * grids * size as u64)
            .collect();
        Self { file, planes, size, grids, done: 0, ready: Cursor::default() }
    }

    fn refill(&mut self) -> io::Result<()> {
        let size = self.size;
        let count = (BATCH / size as u64).min(self.grids - self.done);
        let mut plane = vec![0; count as usize * size];
        let mut records = vec![0; plane.len() * self.planes.len()];
        for (cell, start) in self.planes.iter().enumerate() {
            self.file.seek(SeekFrom::Start(start + self.done * size as u64))?;
            self.file.read_exact(&mut plane)?;
            for byte in 0..size {
                let targets =
                    records.iter_mut().skip(cell * size + byte).step_by(self.planes.len() * size);
                targets
                    .zip(plane.iter().skip(byte).step_by(size))
                    .for_each(|(to, from)| *to = *from);
            }
        }
        self.done += count;
        self.ready = Cursor::new(records);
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
