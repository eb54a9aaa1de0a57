//! Writes output by copying ready-made byte strings, called phrases, from a table.

use crate::batch::{Batch, Buffer, Needs, Picked, Piece, RecordWriter};
use crate::board::Grid;

/// The widths at which phrases are copied. The widest holds a grid in JSON, or `false` eight times.
const BYTE: usize = 1;
const NARROW: usize = 16;
const MEDIUM: usize = 32;
const WIDE: usize = 48;

/// A table of byte strings. Each is copied at a fixed width, and the next overwrites the excess, so
/// there is no branch on its length.
pub(crate) struct Phrases {
    /// Each phrase, padded to `width`.
    padded: Vec<u8>,
    lens: Vec<usize>,
    width: usize,
    longest: usize,
}

impl Phrases {
    pub fn new(phrases: impl IntoIterator<Item = Vec<u8>>) -> Self {
        let phrases = Vec::from_iter(phrases);
        let lens: Vec<_> = phrases.iter().map(Vec::len).collect();
        let longest = lens.iter().copied().max().unwrap_or(0);
        let width = match longest {
            BYTE if !lens.contains(&0) => BYTE,
            ..=NARROW => NARROW,
            17..=MEDIUM => MEDIUM,
            _ => longest.max(WIDE),
        };
        let mut padded = Vec::new();
        for mut phrase in phrases {
            phrase.resize(width, 0);
            padded.append(&mut phrase);
        }
        Self { padded, lens, width, longest }
    }

    pub fn longest(&self) -> usize {
        self.longest
    }

    /// The room that a phrase needs while it is written.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Appends the phrase of each number.
    #[inline(always)]
    pub fn append<N: Copy + Into<usize>>(&self, numbers: &[N], out: &mut Buffer<u8>) {
        let room = out.room(numbers.len() * self.longest + self.width);
        let len = self.fill(numbers, room);
        out.advance(len);
    }

    /// Writes the phrases of these numbers to the start of `room`. Returns their length.
    #[inline(always)]
    pub fn fill<N: Copy + Into<usize>>(&self, numbers: &[N], room: &mut [u8]) -> usize {
        // A constant width makes each copy a few moves.
        match self.width {
            BYTE => {
                room.iter_mut()
                    .zip(numbers)
                    .for_each(|(byte, &number)| *byte = self.padded[number.into()]);
                numbers.len()
            }
            NARROW => self.copy(NARROW, numbers, room),
            MEDIUM => self.copy(MEDIUM, numbers, room),
            WIDE => self.copy(WIDE, numbers, room),
            width => self.copy(width, numbers, room),
        }
    }

    #[inline(always)]
    fn copy<N: Copy + Into<usize>>(&self, width: usize, numbers: &[N], room: &mut [u8]) -> usize {
        let mut at = 0;
        for &number in numbers {
            room[at..at + width].copy_from_slice(&self.padded[number.into() * width..][..width]);
            at += self.lens[number.into()];
        }
        at
    }
}

/// A table with a phrase for each of the 512 masks, and then one for a bad record, writes grids.
impl RecordWriter for Phrases {
    fn needs(&self) -> Needs {
        Needs::MASKS
    }

    fn bytes_per_grid(&self) -> usize {
        self.longest
    }

    fn write(&self, batch: &Batch<'_>, picked: Picked<'_>, out: &mut Piece) {
        if let Picked::Only(indices) = picked {
            let masks = Vec::from_iter(indices.iter().map(|&index| batch.masks[index as usize]));
            return self.append(&masks, &mut out.bytes);
        }
        for (sound, bad) in batch.sound_runs() {
            self.append(&batch.masks[sound], &mut out.bytes);
            if bad.is_some() {
                self.append(&[Grid::COUNT], &mut out.bytes);
            }
        }
    }
}
