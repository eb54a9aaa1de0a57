//! The fast paths are taken. Equal results would also come from ones that never run.

use std::io;
use std::sync::{Arc, Mutex};

use fastrand::Rng;

use super::random_grids;
use super::random_records::filled;
use super::spellings::{SPELLINGS, Spelling};
use crate::batch::Paths;
use crate::crosscheck::chunked;
use crate::error::{Allow, Result};
use crate::scanner::{Answers, FilterFormat, Grading, Scanner};
use crate::simd::Simd;
use crate::source::Input;

/// The paths that the records of `scan` take.
pub fn paths_of(scanner: &Scanner, scan: impl FnOnce(&Scanner)) -> Paths {
    let paths = Arc::new(Mutex::new(Paths::default()));
    let mut scanner = scanner.clone();
    scanner.tuning.paths = Some(paths.clone());
    scan(&scanner);
    *paths.lock().unwrap()
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Job {
    Count,
    Verify,
    By,
    Annotate,
    Filter,
}

impl Job {
    const ALL: [Self; 5] = [Self::Count, Self::Verify, Self::By, Self::Annotate, Self::Filter];

    fn applies_to(self, spelling: &Spelling) -> bool {
        match self {
            Self::Verify => spelling.has_answers(),
            Self::By => spelling.has_ids(),
            _ => true,
        }
    }

    fn run(self, scanner: &Scanner, input: Input<'_>) -> Result<()> {
        match self {
            Self::Count => scanner.count(input).map(drop),
            Self::Verify => scanner.grade(input, Grading::new(Answers::Stored)).map(drop),
            Self::By => scanner.clone().group_by("id").tally(input, None).map(drop),
            Self::Annotate => scanner.annotate(input, "verdict", None, io::sink()),
            Self::Filter => scanner.filter(input, false, FilterFormat::Original, io::sink()),
        }
    }
}

/// Whether the parser reads more than a twentieth of the records. This list is exact, so that it
/// cannot hide a path that is lost, and shrinks when one is gained.
fn is_left_to_parser(spelling: &str, job: Job) -> bool {
    match spelling {
        // Each record has words that are no JSON, or a numbered heading.
        "cases" | "no header" | "lists" => true,
        "pandas" => matches!(job, Job::Annotate | Job::Filter),
        _ => false,
    }
}

/// The most records in a hundred that are decoded twice.
fn twice_percent(spelling: &str) -> u64 {
    match spelling {
        // They hold decoys, which look like records to a thread that starts among them.
        "quoted breaks" | "nested" | "strings" | "mixed objects" | "source" => 70,
        "bare booleans" => 15,
        _ => 0,
    }
}

#[test]
fn each_job_takes_its_fast_path_from_guessed_starts() {
    const RECORDS: u64 = 20_000;
    let mut rng = Rng::with_seed(1);
    let levels: Vec<_> = Simd::available().collect();
    let mut amiss = String::new();
    for spelling in SPELLINGS {
        let text = spelling.write(&random_grids(&mut rng, RECORDS as usize), &mut rng);
        for job in Job::ALL.into_iter().filter(|job| job.applies_to(spelling)) {
            let simd = *rng.choice(&levels).unwrap();
            let scanner = spelling.scanner().allow(Allow::DroppedFields);
            let scanner = chunked(&scanner.threads(1).simd(simd), text.len() / 20);
            let paths = paths_of(&scanner, |scanner| {
                job.run(scanner, Input::bytes(spelling.name, &text)).unwrap();
            });
            let is_slow = paths.parser * 20 > RECORDS;
            // The first chunk of the twenty is serial, and so are the seams.
            let twice = twice_percent(spelling.name);
            let is_parallel =
                paths.serial * 100 <= RECORDS * (7 + twice) && paths.twice * 100 <= RECORDS * twice;
            // The column of verdicts follows all grids, so the whole text is one record.
            let is_one_record = (spelling.name, job) == ("pandas", Job::Annotate);
            let has_all = paths.templates + paths.scanned + paths.parser == RECORDS;
            let is_as_listed = is_slow == is_left_to_parser(spelling.name, job);
            if !has_all || !is_as_listed || is_parallel == is_one_record {
                amiss += &format!("{job:?} of {} with {simd}: {paths:?}\n", spelling.name);
            }
        }
    }
    assert!(amiss.is_empty(), "{amiss}");
}

#[test]
fn records_that_are_all_alike_are_counted_by_a_template() {
    const RECORDS: u64 = 100_000;
    let mut rng = Rng::with_seed(1);
    let mut amiss = String::new();
    for spelling in SPELLINGS.iter().filter(|spelling| spelling.is_regular()) {
        let text = spelling.write(&random_grids(&mut rng, RECORDS as usize), &mut rng);
        let paths = paths_of(&spelling.scanner().threads(1), |scanner| {
            scanner.count(Input::bytes(spelling.name, &text)).unwrap();
        });
        if paths.templates * 10 < RECORDS * 9 {
            amiss += &format!("{}: {paths:?}\n", spelling.name);
        }
    }
    assert!(amiss.is_empty(), "{amiss}");
}

#[test]
fn a_path_from_the_top_and_a_named_answer_beside_a_rival_are_scanned() {
    const RECORDS: usize = 5000;
    let record = r#"{"id":$,"test":{"vars":{"grid":["@@@","@@@","@@@"]}},"vars":{"grid":"@@@@@@@@@","answer":true},"output":"no","resps":[["Yes",$]]}"#;
    let grids = random_grids(&mut Rng::with_seed(1), RECORDS);
    let records: Vec<_> = grids.iter().map(|&grid| filled(record, grid)).collect();
    let document = format!(r#"{{"label":"run 1","samples":[{}]}}"#, records.join(","));
    for (text, top) in [(records.join("\n"), ""), (document, ".samples[]")] {
        for (grid, answer) in [
            (".vars.grid", ".output"),
            (".test.vars.grid", ".resps[0][0]"),
            (".vars.grid", ".vars.answer"),
        ] {
            for answer in [format!("{top}{answer}"), "output".to_owned()] {
                let scanner =
                    Scanner::new().field(format!("{top}{grid}")).group_by(format!("{top}.id"));
                let paths = paths_of(&scanner, |scanner| {
                    let grading = Grading::new(Answers::Named(answer.clone()))
                        .write_wrong(FilterFormat::Original, io::sink());
                    let totals =
                        scanner.grade(Input::bytes("in", text.as_bytes()), grading).unwrap();
                    assert_eq!(totals.score().grids(), RECORDS as u64);
                });
                assert!(paths.parser < 100, "{paths:?} for {top}{grid} and {answer}");
            }
        }
    }
}

#[test]
fn nested_records_are_scanned_from_guessed_starts() {
    const RECORDS: usize = 20_000;
    let rng = &mut Rng::with_seed(1);
    let mut records = Vec::new();
    for (id, grid) in random_grids(rng, RECORDS).into_iter().enumerate() {
        records.push(format!(
            r#"{{"id": {id}, "grid": "{grid}", "k{id}": [[1], {id}], "answer": true}}"#
        ));
    }
    let lines = |lens: &[usize]| {
        let mut rest = &records[..];
        let lists = lens.iter().cycle().map_while(|&len| rest.split_off(..len));
        let line =
            |list: &[String]| format!("{{\"all\": [{}], \"model\": \"m\"}}\n", list.join(", "));
        lists.map(line).collect::<String>()
    };
    let members =
        records.iter().enumerate().map(|(id, record)| format!(r#""case-{id}": {record}"#));
    let keyed_lists = records.chunks(3).enumerate();
    let keyed_lists = keyed_lists.map(|(id, list)| format!(r#""task-{id}": [{}]"#, list.join(",")));
    let document = |members: Vec<String>| format!(r#"{{"model": "m", {}}}"#, members.join(", "));
    for (kind, text) in [
        ("short lists", lines(&[2, 1, 4, 3])),
        ("lists that start with one record", lines(&[1, 2, 1])),
        ("pairs", lines(&[2])),
        ("small pages", lines(&[12])),
        ("pages", lines(&[100])),
        ("document", format!(r#"{{"model": "m", "all": [{}]}}"#, records.join(", "))),
        ("keyed", document(members.collect())),
        ("keyed lists", document(keyed_lists.collect())),
    ] {
        for job in [Job::Count, Job::Verify, Job::By, Job::Annotate] {
            let scanner = chunked(&Scanner::new().threads(1), text.len() / 8);
            let paths = paths_of(&scanner, |scanner| match job {
                Job::By => {
                    let tally = scanner
                        .clone()
                        .group_by("model")
                        .tally(Input::bytes(kind, text.as_bytes()), None);
                    assert_eq!(
                        Vec::from_iter(tally.unwrap().groups().map(|(name, _)| name)),
                        ["m"]
                    );
                }
                _ => job.run(scanner, Input::bytes(kind, text.as_bytes())).unwrap(),
            });
            let is_fast = paths.parser < RECORDS as u64 / 6 && paths.twice < RECORDS as u64 / 4;
            assert!(is_fast, "{job:?} of {kind}: {paths:?}");
        }
    }
}

#[test]
fn pages_that_are_too_long_to_scan_whole_are_scanned_under_each_group() {
    let records = vec![r#"{"id": 7, "grid": "BWBBWWBWB"}"#; 4000].join(", ");
    let page = |nth| format!("{{\"model\": \"m{nth}\", \"all\": [{records}]}}\n");
    let text: String = (0..5).map(page).collect();
    let paths = paths_of(&Scanner::new().threads(1).group_by("model"), |scanner| {
        let tally = scanner.tally(Input::bytes("in", text.as_bytes()), None).unwrap();
        assert_eq!(Vec::from_iter(tally.groups().map(|(_, counts)| counts.grids())), [4000; 5]);
    });
    assert!(paths.parser < 1000, "{paths:?}");
}

#[test]
fn a_list_of_one_record_does_not_stand_for_a_longer_one() {
    let line = |tries| {
        let tries = vec![r#"{"grid":"BBBBBBBBB"}"#; tries].join(",");
        format!("{{\"tries\":[{tries}],\"model\":\"m\"}}\n")
    };
    let text = [1, 1, 1, 1, 3, 1].map(line).concat().repeat(100);
    let scanner = Scanner::new().field(".tries[].grid").group_by("model");
    let tally = scanner.tally(Input::bytes("in", text.as_bytes()), None).unwrap();
    assert_eq!(tally.counts().grids(), 800);
}

#[test]
fn a_wrong_guess_is_decoded_twice() {
    // Inside the quotes, these lines look like rows.
    let row = |lines| format!("BWBWBWBWB,\"{}\n\"\n", "\nBBBBBBBBB,x".repeat(lines));
    let text = format!("grid,note\n{}", (20..120).map(row).collect::<String>());
    let paths = paths_of(&chunked(&Scanner::new().threads(1), 2000), |scanner| {
        assert_eq!(scanner.count(Input::bytes("in", text.as_bytes())).unwrap().grids(), 100);
    });
    assert!(paths.twice > 0 && paths.templates + paths.scanned + paths.parser == 100, "{paths:?}");
}
