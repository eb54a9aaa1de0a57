//! Every file of a folder is read once, is plainly no data, or stops the run.
//!
//! The test draws a folder with partitions, markers, sidecars and saved datasets, and at most one
//! thing that would spoil a count. It knows the records in it, and how to lift the refusal.

use std::fs;
use std::io::Write;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use fastrand::Rng;

use super::{random_grids, read, seeds, written};
use crate::board::Grid;
use crate::format::OutputFormat;
use crate::scanner::Scanner;
use crate::sink::OutputFile;
use crate::source::{Input, Selection};

const FOLDERS: [&str; 7] = ["day=1", "day=2", "_hour=3", "train", "metadata", "a b", "x.csv.d"];
const SHARDS: [(&str, OutputFormat); 6] = [
    (".txt", OutputFormat::Lines),
    ("", OutputFormat::Lines),
    (".csv", OutputFormat::Csv),
    (".CSV.gz", OutputFormat::Csv),
    (".jsonl.zst", OutputFormat::Jsonl),
    (".npy", OutputFormat::Npy),
];
/// Files that are no data, although the test puts grids into them.
const MARKERS: [&str; 9] = [
    "_SUCCESS",
    "_metadata",
    "_committed_17",
    "_SUCCESS.crc",
    ".part-0.csv.crc",
    ".cache/a.csv",
    "_temporary/0/a.csv",
    "__MACOSX/._a.csv",
    "README.md",
];

/// What lifts a refusal, and the grids that are then read besides the ordinary ones.
struct Remedy {
    selection: Selection,
    allow: Option<&'static str>,
    more: Vec<Grid>,
}

impl Remedy {
    fn excluding(glob: &str) -> Self {
        Self { selection: Selection::new().exclude(glob).unwrap(), allow: None, more: Vec::new() }
    }

    fn allowing(kind: &'static str, more: Vec<Grid>) -> Self {
        Self { selection: Selection::new(), allow: Some(kind), more }
    }
}

struct Lake {
    rng: Rng,
    root: PathBuf,
    shards: Vec<(PathBuf, Vec<Grid>)>,
}

impl Lake {
    fn folder(&mut self) -> PathBuf {
        let names = (0..self.rng.usize(..3)).map(|_| self.rng.choice(FOLDERS).unwrap());
        self.root.join(PathBuf::from_iter(Vec::from_iter(names)))
    }

    fn write(path: &Path, bytes: &[u8]) {
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let mut file = OutputFile::create(path, 1).unwrap();
        file.write_all(bytes).unwrap();
        file.finish().unwrap();
    }

    fn write_grids(&mut self, path: &Path, format: OutputFormat) -> Vec<Grid> {
        let count = self.rng.usize(1..20);
        let grids = random_grids(&mut self.rng, count);
        Self::write(path, &written(&grids, format));
        grids
    }

    fn add_shard(&mut self, path: PathBuf, format: OutputFormat) {
        let grids = self.write_grids(&path, format);
        self.shards.push((path, grids));
    }

    fn add_ordinary(&mut self) {
        let (folder, nth) = (self.folder(), self.rng.u64(..));
        fs::create_dir_all(&folder).unwrap();
        match self.rng.usize(..8) {
            0 | 1 => {
                let marker = folder.join(self.rng.choice(MARKERS).unwrap());
                self.write_grids(&marker, OutputFormat::Lines);
            }
            2 => symlink(&self.root, folder.join(format!("loop-{nth}"))).unwrap(),
            3 => {
                let outside = self.root.with_file_name(format!("outside-{nth}"));
                let grids = self.write_grids(&outside, OutputFormat::Lines);
                let link = folder.join(format!("link-{nth}"));
                symlink(outside, &link).unwrap();
                self.shards.push((link, grids));
            }
            4 => self.add_dataset(&folder.join(format!("saved-{nth}"))),
            5 => self.add_shard(folder.join("metadata/boards.metadata.json"), OutputFormat::Json),
            _ => {
                let (extension, format) = self.rng.choice(SHARDS).unwrap();
                self.add_shard(folder.join(format!("part-{nth}{extension}")), format);
            }
        }
        // A shard that was written again holds only its last grids.
        if let Some((last, earlier)) = self.shards.split_last()
            && let Some(replaced) = earlier.iter().position(|shard| shard.0 == last.0)
        {
            self.shards.remove(replaced);
        }
    }

    /// Adds a saved Hugging Face dataset, with what an earlier one has left in its folder.
    fn add_dataset(&mut self, root: &Path) {
        let splits: &[&str] = if self.rng.bool() { &[""] } else { &["test", "train", "older"] };
        if splits.len() > 1 {
            Self::write(&root.join("dataset_dict.json"), br#"{"splits":["train","test"]}"#);
        }
        for &split in splits {
            let folder = root.join(split);
            let state = br#"{"_data_files":[{"filename":"data-00000-of-00001.arrow"}]}"#;
            Self::write(&folder.join("state.json"), state);
            Self::write(&folder.join("dataset_info.json"), b"{}");
            self.add_shard(folder.join("data-00000-of-00001.arrow"), OutputFormat::Lines);
            self.shards.pop_if(|_| split == "older");
            for left_over in ["cache-00aa11bb22cc33dd.arrow", "data-00001-of-00002.arrow"] {
                if self.rng.bool() {
                    self.write_grids(&folder.join(left_over), OutputFormat::Lines);
                }
            }
        }
    }

    /// Adds one thing that must be refused. `first` is a shard at the top of the folder.
    fn add_hazard(&mut self, first: &Path) -> Remedy {
        let (folder, first_grids) = (self.folder(), self.shards[0].1.clone());
        let odd = folder.join("odd");
        fs::create_dir_all(&folder).unwrap();
        match self.rng.usize(..7) {
            0 => {
                symlink(first, &odd).unwrap();
                let allowing = Remedy::allowing("copies", first_grids);
                if self.rng.bool() { allowing } else { Remedy::excluding("odd") }
            }
            1 => {
                self.add_shard(folder.join("monday/a.txt"), OutputFormat::Lines);
                symlink("monday", &odd).unwrap();
                Remedy::excluding("odd")
            }
            2 => {
                let suffix = self.rng.choice([".gz", ".zst", ".bak", ".orig", "~"]).unwrap();
                let copy = format!("{}{suffix}", first.display());
                Self::write(Path::new(&copy), &fs::read(first).unwrap());
                Remedy::allowing("copies", first_grids)
            }
            3 => {
                let name = self.rng.choice(["_odd.csv", "_odd/a.csv.gz", "_odd/day=1/a.txt"]);
                let more = self.write_grids(&folder.join(name.unwrap()), OutputFormat::Csv);
                let selection = Selection::new().include("*/").unwrap().include("_odd*").unwrap();
                // Including everything would include the READMEs too.
                let selection = selection.exclude("README.md").unwrap();
                let including = Remedy { selection, allow: None, more };
                if self.rng.bool() { including } else { Remedy::excluding("_odd*") }
            }
            4 => {
                let header = "{'descr':'<i2','fortran_order':False,'shape':(4,)}";
                let start = [b"\x93NUMPY\x01\0", &[header.len() as u8, 0][..], header.as_bytes()];
                Self::write(&odd, &[&start.concat(), &b"\0\0\x01\0\x01\0\0\0"[..]].concat());
                Remedy::excluding("odd")
            }
            5 => {
                let log = self.rng.choice([
                    "_delta_log/00.json",
                    "_spark_metadata/0",
                    ".hoodie/hoodie.properties",
                    "metadata/v1.metadata.json",
                    "metadata/00001-0a1b2c3d-0000-4000-8000-0123456789ab.metadata.json",
                ]);
                Self::write(&odd.join(log.unwrap()), b"{}");
                let more = self.write_grids(&odd.join("data/a.csv"), OutputFormat::Csv);
                Remedy::allowing("table-files", more)
            }
            _ => {
                let shards = self.shards.len();
                self.add_dataset(&odd);
                fs::remove_file(&self.shards[shards].0).unwrap();
                self.shards.truncate(shards);
                Remedy::excluding("odd")
            }
        }
    }
}

fn sorted(mut grids: Vec<Grid>) -> Vec<Grid> {
    grids.sort_by_key(|grid| grid.mask());
    grids
}

#[test]
fn every_file_of_a_folder_is_read_once() {
    for seed in seeds(150) {
        let temporary = tempfile::tempdir().unwrap();
        let root = temporary.path().join("lake");
        let mut lake = Lake { rng: Rng::with_seed(seed), root: root.clone(), shards: Vec::new() };
        let first = root.join("first.csv");
        lake.add_shard(first.clone(), OutputFormat::Csv);
        (0..lake.rng.usize(..10)).for_each(|_| lake.add_ordinary());
        let remedy = lake.rng.bool().then(|| lake.add_hazard(&first));

        lake.shards.sort_by(|one, other| one.0.cmp(&other.0));
        let expected: Vec<_> = lake.shards.iter().flat_map(|shard| shard.1.clone()).collect();
        let mut scanner = Scanner::new().threads(lake.rng.usize(1..4));
        let found = read(&scanner, Input::path(&root)).map_err(|error| error.to_string());
        let Some(Remedy { selection, allow, more }) = remedy else {
            assert_eq!(found, Ok(expected), "seed {seed}");
            continue;
        };
        assert!(found.is_err(), "seed {seed} is not refused");
        if let Some(kind) = allow {
            scanner = scanner.allow(kind.parse().unwrap());
        }
        let found = read(&scanner, Input::path(&root).select(selection));
        let found = found.map(sorted).map_err(|error| error.to_string());
        assert_eq!(found, Ok(sorted([expected, more].concat())), "seed {seed}");
    }
}
