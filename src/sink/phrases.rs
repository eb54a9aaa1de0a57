//! Writing output from a table of ready-made pieces.

use crate::batch::Buffer;

/// The longest phrase: a JSON grid, or eight times `false` and a line end.
const WIDTH: usize = 48;
const NARROW: usize = 16;

/// Byte strings by number. Each is copied at a fixed width, and the next overwrites the excess,
/// so there is no branch on its length.
pub(super) struct Phrases {
    padded: Vec<([u8; WIDTH], u8)>,
    longest: usize,
}

impl Phrases {
    pub fn new(phrases: impl Iterator<Item = Vec<u8>>) -> Self {
        let pad = |phrase: Vec<u8>| {
            let mut padded = [0; WIDTH];
            padded[..phrase.len()].copy_from_slice(&phrase);
            (padded, phrase.len() as u8)
        };
        let padded: Vec<_> = phrases.map(pad).collect();
        Self { longest: padded.iter().map(|&(_, len)| len.into()).max().unwrap_or(0), padded }
    }

    pub fn longest(&self) -> usize {
        self.longest
    }

    /// Appends the phrase of each number.
    pub fn append<N: Copy + Into<usize>>(&self, numbers: &[N], out: &mut Buffer<u8>) {
        let room = out.room(numbers.len() * self.longest + WIDTH);
        let len = if self.longest <= NARROW {
            self.copy::<NARROW, N>(numbers, room)
        } else {
            self.copy::<WIDTH, N>(numbers, room)
        };
        out.advance(len);
    }

    fn copy<const COPIED: usize, N: Copy + Into<usize>>(
        &self,
        numbers: &[N],
        room: &mut [u8],
    ) -> usize {
        let mut at = 0;
        for &number in numbers {
            let (phrase, len) = &self.padded[number.into()];
            room[at..at + COPIED].copy_from_slice(&phrase[..COPIED]);
            at += usize::from(*len);
        }
        at
    }
}
