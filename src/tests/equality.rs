//! The fast paths equal the plain parsers, and those read back what was written.

use fastrand::Rng;

use super::spellings::SPELLINGS;
use super::{random_grids, read};
use crate::batch::Needs;
use crate::crosscheck::{self, ALL_NEEDS, assert_same, chunked};
use crate::format::Format;
use crate::scanner::Scanner;
use crate::simd::Simd;
use crate::source::Input;

#[test]
fn every_spelling_reads_back_with_an_edge_on_every_byte() {
    let mut rng = Rng::with_seed(1);
    for spelling in SPELLINGS {
        let grids = random_grids(&mut rng, 24);
        let text = spelling.write(&grids, &mut rng);
        for chunk in (1..70).chain((70..700).step_by(23)) {
            let scanner = chunked(&spelling.scanner().threads(1), chunk);
            for input in [Input::bytes("in", &text), Input::reader("in", &text[..])] {
                assert_eq!(read(&scanner, input).unwrap(), grids, "{} in {chunk}s", spelling.name);
            }
        }
    }
}

#[test]
fn every_length_and_alignment_reads_back_at_every_level() {
    let mut rng = Rng::with_seed(2);
    for spelling in SPELLINGS {
        for (count, simd) in (1..100).zip(Simd::available().collect::<Vec<_>>().into_iter().cycle())
        {
            let grids = random_grids(&mut rng, count);
            let shift = count % 64;
            let text = [vec![0; shift], spelling.write(&grids, &mut rng)].concat();
            let found = read(&spelling.scanner().simd(simd), Input::bytes("in", &text[shift..]));
            assert_eq!(found.unwrap(), grids, "{} with {simd}", spelling.name);
        }
    }
}

#[test]
fn long_inputs_are_the_same_on_any_threads() {
    let mut rng = Rng::with_seed(3);
    for spelling in SPELLINGS {
        let grids = random_grids(&mut rng, 5000);
        let text = spelling.write(&grids, &mut rng);
        for (simd, (needs, chunk)) in Simd::available()
            .collect::<Vec<_>>()
            .into_iter()
            .cycle()
            .zip(ALL_NEEDS.into_iter().zip([50_000, 4099, 997, 20_000, 7001]))
        {
            let scanner = chunked(&spelling.scanner().simd(simd).threads(rng.usize(2..6)), chunk);
            assert_eq!(
                read(&scanner, Input::bytes("in", &text)).unwrap(),
                grids,
                "{}",
                spelling.name
            );
            assert_same(&scanner, needs, &text, rng.bool());
        }
    }
}

#[test]
fn utf16_reads_like_utf8() {
    let mut rng = Rng::with_seed(4);
    for spelling in SPELLINGS.iter().filter(|spelling| spelling.name != "raw") {
        let grids = random_grids(&mut rng, 30);
        let text = String::from_utf8(spelling.write(&grids, &mut rng)).unwrap();
        let text = format!("\u{FEFF}# 🙂\n{}", text.trim_start_matches('\u{FEFF}'));
        for unit in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(unit).collect();
            let input = Input::reader("in", super::io_errors::Trickle::new(&bytes, None));
            assert_eq!(read(&spelling.scanner(), input).unwrap(), grids, "{}", spelling.name);
        }
    }
}

/// Each byte of a stretch where templates are at work is changed in turn.
#[test]
fn one_changed_byte_gives_the_same_result_or_the_same_error() {
    let mut rng = Rng::with_seed(5);
    let levels: Vec<_> = Simd::available().collect();
    let mut errors = 0;
    for spelling in SPELLINGS {
        let clean = spelling.write(&random_grids(&mut rng, 90), &mut rng);
        for at in (clean.len() * 2 / 3..clean.len()).take(180) {
            let mut text = clean.clone();
            text[at] = if rng.u8(..4) == 0 {
                rng.u8(..)
            } else {
                rng.choice(*b"BWbw01X \t\r\n,;/#\"'\\[]{}:").unwrap()
            };
            let scanner = spelling
                .scanner()
                .threads(1)
                .skip_invalid(rng.bool())
                .simd(*rng.choice(&levels).unwrap());
            let chunk = if rng.bool() { text.len() } else { rng.usize(1..text.len()) };
            let outcome = assert_same(
                &chunked(&scanner, chunk),
                rng.choice(ALL_NEEDS).unwrap(),
                &text,
                rng.bool(),
            );
            errors += usize::from(outcome.error.is_some());
        }
    }
    assert!(errors > 1000, "only {errors} changes were errors");
}

#[test]
fn any_value_of_any_byte_in_a_group_of_lines_is_judged_as_the_parser_judges_it() {
    let clean =
        SPELLINGS[0].write(&random_grids(&mut Rng::with_seed(6), 48), &mut Rng::with_seed(6));
    for (value, simd) in
        (0..=u8::MAX).flat_map(|value| Simd::available().map(move |simd| (value, simd)))
    {
        let mut text = clean.clone();
        text[200 + usize::from(value) * 7 % 160] = value;
        assert_same(&Scanner::new().simd(simd), Needs::MASKS, &text, false);
    }
}

/// A short run of what the fuzz targets do, on spliced pieces of the spellings.
#[test]
fn spliced_text_is_read_alike_and_never_panics() {
    let mut rng = Rng::with_seed(7);
    let texts: Vec<_> = SPELLINGS
        .iter()
        .map(|spelling| spelling.write(&random_grids(&mut rng, 2), &mut rng))
        .collect();
    let formats = [Format::Lines, Format::Blocks, Format::Json, Format::Cases, Format::Csv];
    for _ in 0..1500 {
        let mut data = vec![rng.u8(..) & !8, rng.u8(..), rng.u8(..)];
        for _ in 0..3 {
            let text = rng.choice(&texts).unwrap();
            data.extend(if rng.bool() { text } else { &text[rng.usize(..text.len())..] });
            data.push(0xFE);
        }
        let forced = rng.choice(formats).filter(|_| rng.bool());
        crosscheck::fuzz(
            forced.map_or_else(Scanner::new, |format| Scanner::new().format(format)),
            &data,
        );
    }
}
