//! Each kernel at each level against a plain statement of what it does, and that it is used.

use fastrand::Rng;

use crate::board::{Grid, Table};
use crate::simd::{Packed, Simd};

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
