//! Arrays that are described by their shape and strides.

use fastrand::Rng;

use super::{random_grids, read};
use crate::scanner::Scanner;
use crate::source::Input;

#[test]
fn an_array_reads_alike_in_any_order_and_direction() {
    const GRIDS: usize = 20_000;
    let grids = random_grids(&mut Rng::with_seed(1), GRIDS);
    let shape = [GRIDS, 3, 3];
    for strides in [[9, 3, 1], [1, GRIDS as isize, 3 * GRIDS as isize], [-20, -6, 2]] {
        // Each axis that runs backwards starts at its far end.
        let along = |axis: usize, index: usize| {
            let steps = if strides[axis] < 0 { shape[axis] - 1 - index } else { index };
            steps * strides[axis].unsigned_abs()
        };
        let mut bytes = vec![7; 20 * GRIDS];
        for (index, grid) in grids.iter().enumerate() {
            for cell in 0..9 {
                bytes[along(0, index) + along(1, cell / 3) + along(2, cell % 3)] =
                    (grid.mask() >> cell & 1) as u8;
            }
        }
        let found =
            read(&Scanner::new().threads(2), Input::array("in", &bytes, "|u1", &shape, &strides));
        assert!(found.unwrap() == grids, "{strides:?}");
    }
}

#[test]
fn a_description_that_does_not_fit_is_an_error() {
    for (shape, strides) in
        [(&[3][..], &[2][..]), (&[2], &[isize::MIN]), (&[usize::MAX], &[4]), (&[2], &[])]
    {
        let error =
            read(&Scanner::new(), Input::array("in", &[0; 4], "<u2", shape, strides)).unwrap_err();
        assert!(error.reason().contains("do not fit"), "{error}");
    }
}
