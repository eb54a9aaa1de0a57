//! Marks the ends of a log's lines, and each place in them where a grid could start.

use super::lanes::{Lanes, Scalar, Vector};
use super::marks::{BlockMarks, Breaks};
use super::{ByteSet, Marks, Simd};

const OPENERS: ByteSet = ByteSet::only(b"[{(");

/// The bytes of a log's words.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Words {
    /// The cells that count outside brackets.
    pub cells: ByteSet,
    /// Those cells, and all other bytes that continue a word.
    pub all: ByteSet,
}

impl Marks {
    /// Marks the last byte of each line end, each opening bracket, and the start of each word that
    /// has nothing but cells in its first two bytes. The marks are one past those bytes.
    pub fn find_log_starts(&mut self, simd: Simd, window: &[u8], words: &Words) {
        dispatch!(wide simd, simd => self.log(Vector(simd), window, words), else self.log(Scalar, window, words));
    }

    #[inline(always)]
    fn log(&mut self, lanes: impl Lanes, window: &[u8], words: &Words) {
        let mut breaks = Breaks::default();
        let mut carry = 0;
        self.scan(
            lanes,
            window,
            1,
            #[inline(always)]
            |_, block, next| {
                let (cells, all) =
                    (lanes.within(block, &words.cells), lanes.within(block, &words.all));
                let follows_word = all << 1 | std::mem::replace(&mut carry, all >> 63);
                // A block's last byte is taken to have a cell after it, which only costs a mark.
                let precedes_other = (all & !cells) >> 1;
                let starts =
                    cells & !follows_word & !precedes_other | lanes.within(block, &OPENERS);
                BlockMarks { marks: starts | breaks.next(lanes, block, next).0, irregular: 0 }
            },
        );
    }
}
