//! `npy`, `g9` and compression.

use std::io::Write;

use fastrand::Rng;

use super::{random_grids, read, written};
use crate::batch::Needs;
use crate::board::{Counts, Grid, Table};
use crate::crosscheck::{assert_same, chunked};
use crate::error::Error;
use crate::format::OutputFormat;
use crate::scanner::Scanner;
use crate::simd::Simd;
use crate::source::Input;

fn read_bytes(bytes: &[u8]) -> Result<Vec<Grid>, Error> {
    read(&Scanner::new(), Input::bytes("in", bytes))
}

fn assert_refused(bytes: &[u8], cause: &str) {
    let error = read_bytes(bytes).unwrap_err().to_string();
    assert!(error.contains(cause), "{error}");
}

#[test]
fn g9_reads_back_around_the_block_size() {
    let mut rng = Rng::with_seed(1);
    for count in [0, 1, 7, 8, 9, 16383, 16384, 16385, 32768, 70_001] {
        let grids = random_grids(&mut rng, count);
        let packed = written(&grids, OutputFormat::G9);
        let chunks = [20_000, 5000, 18_448, 9000];
        for (simd, chunk) in Simd::available().flat_map(|simd| chunks.map(|chunk| (simd, chunk))) {
            let scanner = chunked(&Scanner::new().threads(3).simd(simd), chunk);
            assert_eq!(read(&scanner, Input::reader("in", &packed[..])).unwrap(), grids);
            let counts: Counts = scanner.count(Input::bytes("in", &packed)).unwrap();
            assert_eq!(counts, Table::default().count(&grids));
        }
    }
}

#[test]
fn every_cut_and_every_flipped_byte_of_a_g9_is_noticed() {
    let mut rng = Rng::with_seed(2);
    let [small, large] =
        [21, 16384 + 21].map(|count| written(&random_grids(&mut rng, count), OutputFormat::G9));
    let count = |bytes: &[u8]| Scanner::new().count(Input::bytes("in", bytes));
    for (file, bits) in [(small, 0..8), (large, 7..8)] {
        for at in 0..file.len() {
            assert!(at == 0 || count(&file[..at]).is_err(), "cut at {at}");
            for bit in bits.clone() {
                let mut damaged = file.clone();
                damaged[at] ^= 1 << bit;
                assert!(count(&damaged).is_err(), "bit {bit} of byte {at}");
            }
        }
    }
}

#[test]
fn a_g9_with_blocks_moved_or_a_newer_version_is_refused() {
    let mut file = written(&random_grids(&mut Rng::with_seed(3), 3 * 16384), OutputFormat::G9);
    let (header, blocks) = (&file[..12], file[12..].chunks(18_448).collect::<Vec<_>>());
    assert_refused(&[header, blocks[1], blocks[0], blocks[2], blocks[3]].concat(), "wrong index");
    assert_refused(&[header, blocks[0], blocks[1], blocks[3]].concat(), "wrong index");
    assert_refused(&file.repeat(2), "after the end marker");
    file[8] = 2;
    assert_refused(&file, "upgrade gridscan");
}

fn npy(descr: &str, fortran: bool, shape: &str, data: &[u8]) -> Vec<u8> {
    let order = if fortran { "True" } else { "False" };
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': {shape}}}\n");
    [b"\x93NUMPY\x02\0", &(header.len() as u32).to_le_bytes()[..], header.as_bytes(), data].concat()
}

#[test]
fn npy_of_each_type_and_order_reads_back_and_notices_any_changed_byte() {
    let mut rng = Rng::with_seed(4);
    let grids = random_grids(&mut rng, 100);
    let types: [(&str, [&[u8]; 2]); 7] = [
        ("'<f8'", [&[0; 8], &1_f64.to_le_bytes()]),
        ("'>f4'", [&[0; 4], &1_f32.to_be_bytes()]),
        ("'|b1'", [&[0], &[1]]),
        ("'>i2'", [&[0, 0], &[0, 1]]),
        ("'<u8'", [&[0; 8], &[1, 0, 0, 0, 0, 0, 0, 0]]),
        ("'|S1'", [b"w", b"b"]),
        ("'>U1'", [b"\0\0\0W", b"\0\0\0B"]),
    ];
    for (descr, cells) in types {
        let cell = |grid: &Grid, bit: usize| cells[usize::from(grid.mask() >> bit & 1)];
        let by_grid: Vec<_> =
            grids.iter().flat_map(|grid| (0..9).map(|bit| cell(grid, bit))).collect();
        let by_cell = |bits: [usize; 9]| {
            bits.map(|bit| grids.iter().map(|grid| cell(grid, bit)).collect::<Vec<_>>().concat())
                .concat()
        };
        for file in [
            npy(descr, false, "(100, 3, 3)", &by_grid.concat()),
            npy(descr, true, "(100, 3, 3)", &by_cell([0, 3, 6, 1, 4, 7, 2, 5, 8])),
            npy(descr, true, "(100, 9)", &by_cell([0, 1, 2, 3, 4, 5, 6, 7, 8])),
        ] {
            assert_eq!(read_bytes(&file).unwrap(), grids, "{descr}");
            assert_refused(&file[..file.len() - 1], "cut short");
            assert_refused(&file[..file.len() - 9 * cells[0].len()], "cut short");
            assert_refused(&[&file[..], &by_grid.concat()].concat(), "more bytes");
            for simd in Simd::available().flat_map(|simd| [simd; 8]) {
                let mut damaged = file.clone();
                damaged[file.len() - rng.usize(1..500)] = rng.u8(2..48);
                let scanner = chunked(&Scanner::new().simd(simd), rng.usize(1..2000));
                assert!(
                    assert_same(&scanner, Needs::MASKS, &damaged, rng.bool())
                        .error
                        .unwrap()
                        .contains("in: grid ")
                );
            }
        }
    }
}

#[test]
fn npy_may_hold_strings_and_swapped_cells() {
    let grid: Grid = "BWBBWWBWB".parse().unwrap();
    assert_eq!(
        read_bytes(&npy("'|S11'", false, "(2,)", b"BWB/BWW/BWBBWBBWWBWB\0\0")).unwrap(),
        [grid; 2]
    );
    assert_eq!(
        read_bytes(&npy("'|S3'", true, "(2, 3)", b"BWBBWBBWWBWWBWBBWB")).unwrap(),
        [grid; 2]
    );
    let swapped = Scanner::new().cells("01".parse().unwrap());
    let cells = [0_u8, 1, 0, 0, 1, 1, 0, 1, 0].repeat(50);
    let floats: Vec<u8> = cells.iter().flat_map(|&cell| f32::from(cell).to_le_bytes()).collect();
    for file in [npy("'|b1'", false, "(50, 9)", &cells), npy("'<f4'", false, "(50, 9)", &floats)] {
        assert_eq!(read(&swapped, Input::bytes("in", &file)).unwrap(), [grid; 50]);
    }
}

#[test]
fn bad_npy_is_refused_with_its_cause() {
    assert_refused(&npy("'|b1'", false, "(2, 4, 4)", &[0; 32]), "3×3");
    assert_refused(&npy("'<c8'", false, "(3, 3)", &[0; 72]), "dtype `<c8`");
    assert_refused(
        &npy("'<f4'", false, "(3, 3)", &0.5_f32.to_le_bytes().repeat(9)),
        "the cell 0.5",
    );
    assert_refused(&npy("'|O'", false, "(3, 3)", b"\x80\x04"), "pickled");
    assert_refused(&npy("[('a', '<i4')]", false, "(3,)", &[0; 12]), "structured");
    assert_refused(&npy("'<i2'", false, "(9,)", &[1, 0].repeat(9)), "ambiguous");
    assert_refused(&npy("'|u1'", false, "(4,)", &[7; 4]), "16 bits");
    assert_refused(&npy("'<i2'", false, "(2,)", &[5, 0, 0, 2]), "grid 1: found the mask 512");
    assert_refused(&npy("'|i1'", false, "(3, 3)", &[255; 9]), "found the cell -1");
    for fortran in [false, true] {
        assert_refused(&npy("'|b1'", fortran, "(1000000000000000, 9)", &[0; 9]), "cut short");
        assert_refused(
            &npy("'<i8'", fortran, "(18446744073709551615, 9)", &[]),
            "more than a file",
        );
    }
    assert_refused(b"\x93NUMPY\x02\0\xFF\xFF\xFF\xFF", "1 MiB");
    assert_refused(b"\x93NUMPY\x04\0\0\0", "version 4");
    assert_eq!(read_bytes(&npy("'<i2'", false, "(9,)", &[2, 0].repeat(9))).unwrap().len(), 9);
}

#[test]
fn all_members_and_frames_are_read_and_every_cut_inside_one_is_noticed() {
    let grids = random_grids(&mut Rng::with_seed(5), 40);
    let text = written(&grids, OutputFormat::Jsonl);
    let gzip = |bytes: &[u8]| {
        let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::default());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    let long_window = |bytes: &[u8]| {
        let mut encoder = zstd::Encoder::new(Vec::new(), 1).unwrap();
        encoder.window_log(28).unwrap();
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    let skippable = b"\x5A\x2A\x4D\x18\x03\0\0\0abc".to_vec();
    let (first, second) = text.split_at(1001);
    for parts in [
        vec![gzip(first), gzip(&[]), gzip(second)],
        vec![skippable, long_window(first), long_window(second)],
    ] {
        let whole = parts.concat();
        assert_eq!(read_bytes(&whole).unwrap(), grids);
        assert_eq!(read_bytes(&gzip(&whole)).unwrap(), grids);
        for cut in 1..parts[2].len() {
            assert_refused(&whole[..whole.len() - cut], "cut short");
        }
        assert_refused(&[&whole[..], b"some trailing bytes"].concat(), "cannot be decompressed");
    }
    assert_refused(b"\x28\xB5\x2F\xFD\0\xB0\x01\0\0", "2 GiB");
}
