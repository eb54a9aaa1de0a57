//! Each kernel at each level against a plain statement of what it does, and that it is used.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use fastrand::Rng;

use super::random_grids;
use crate::batch::{Batch, Needs};
use crate::board::{Grid, Table};
use crate::error::Parsed;
use crate::simd::{Packed, Simd};
use crate::sink::ChunkResult;
use crate::source::View;
use crate::stream::{Decoder, Driver, Landmark, Parser, Records, Scratch, State};
use crate::text::Cells;

#[test]
fn lookups_equal_the_table_at_every_length() {
    let mut rng = Rng::with_seed(1);
    for len in 0..200 {
        let table = Table::from_fn(|_| rng.bool());
        let masks: Vec<u16> = (0..len).map(|_| rng.u16(..512)).collect();
        let expected: Vec<bool> =
            masks.iter().map(|&mask| table.get(Grid::from_mask(mask).unwrap())).collect();
        let trues = expected.iter().filter(|&&verdict| verdict).count() as u64;

        let mut bytes = Vec::new();
        Packed::write(&masks.iter().map(|mask| mask.to_le_bytes()).collect::<Vec<_>>(), &mut bytes);
        let (low, ninth) = bytes.split_at(len);
        let mut unpacked = vec![0; len];
        Packed { low, ninth }.unpack(0, &mut unpacked);
        assert_eq!(unpacked, masks);

        for simd in Simd::available() {
            let mut verdicts = Vec::new();
            simd.verdicts(table.bits(), &masks, |word| {
                verdicts.extend((0..32).map(|bit| word >> bit & 1 == 1))
            });
            assert_eq!(verdicts[..len], expected, "{simd}");
            assert_eq!(simd.count(table.bits(), &masks), trues, "{simd}");
            assert_eq!(simd.count_packed(table.bits(), Packed { low, ninth }), trues, "{simd}");
        }
    }
}

#[test]
fn line_breaks_are_those_an_editor_shows() {
    let mut rng = Rng::with_seed(2);
    for len in 0..300 {
        let text: String = (0..len).map(|_| rng.choice(['\r', '\n', 'x']).unwrap()).collect();
        let expected =
            text.replace("\r\r\n", "\0").replace("\r\n", "\0").matches(['\0', '\r', '\n']).count();
        for simd in Simd::available() {
            assert_eq!(simd.line_breaks(text.as_bytes(), len), expected as u64, "{simd} {text:?}");
        }
    }
}

/// Reads `digits,cells` lines, and counts how often it is asked to.
struct Counting<'a>(Cells, &'a AtomicUsize);

impl Parser for Counting<'_> {
    fn step(&self, view: View<'_>, at: usize, _: &mut State, out: &mut Records) -> Parsed<usize> {
        self.1.fetch_add(1, Relaxed);
        let comma = at + view.bytes[at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        view.get(comma + 10)?;
        if comma > at {
            out.pass_over(view.bytes, at..comma, 1, None, || {
                crate::simd::ByteSet::only(b'0'..=b'9')
            });
        }
        let mask = self.0.mask(&view.bytes[comma + 1..comma + 10]);
        out.push(mask.ok_or_else(|| crate::error::ParseError::bad(at, "no grid"))?, at..comma + 11);
        Ok(comma + 11)
    }

    fn cells(&self) -> &Cells {
        &self.0
    }
}

impl ChunkResult for Vec<u16> {
    fn clear(&mut self) {
        self.truncate(0);
    }

    fn take(&mut self, batch: &Batch<'_>) {
        self.extend(batch.masks);
    }
}

/// Equal results would also come from fast paths that never run.
#[test]
fn templates_take_nearly_all_records_and_guesses_land_on_records() {
    let mut rng = Rng::with_seed(3);
    let grids = random_grids(&mut rng, 20_000);
    let masks: Vec<_> = grids.iter().map(|grid| grid.mask()).collect();
    let forms: [fn(usize, Grid) -> String; 3] = [
        |_, grid| format!(",{grid}\n"),
        |index, grid| format!("{index},{grid}\n"),
        |index, grid| {
            if index % 3 == 0 { format!(",{grid}\n") } else { format!(",{grid}\n").to_lowercase() }
        },
    ];
    for (form, simd) in
        forms.into_iter().flat_map(|form| Simd::available().map(move |simd| (form, simd)))
    {
        let text: String =
            grids.iter().enumerate().map(|(index, &grid)| form(index, grid)).collect();
        let (steps, mut found) = (AtomicUsize::new(0), Vec::new());
        let driver = Driver::text(Counting(Cells::default(), &steps));
        let mut scratch = Scratch::new(Needs::Masks, simd, false, true);
        let view = View::whole(text.as_bytes());
        let decoded =
            driver.decode(view, 0..text.len(), &mut State::default(), &mut scratch, &mut found);
        assert_eq!((found, decoded.extent.breaks), (masks.clone(), 20_000));
        assert!(steps.load(Relaxed) < 2000, "{steps:?} steps with {simd}");

        let later = View { bytes: &view.bytes[1005..], origin: 1005, last: false };
        let (start, _) = driver
            .guess(later, &Landmark { offset: 0, stride: 11, state: State::default() })
            .unwrap();
        assert_eq!(later.bytes[start - 1], b'\n');
    }
}
