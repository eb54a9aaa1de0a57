//! Every record is counted once, in JSON of any nesting.
//!
//! The test draws a tree of objects, lists and maps, and notes each grid that it puts in, with its
//! answer and its group. So it knows the result without asking the parser.

use fastrand::Rng;
use serde_json::Value;

use super::{random_grids, seeds};
use crate::batch::Needs;
use crate::board::{Grid, Table};
use crate::crosscheck::{chunked, run};
use crate::error::Allow;
use crate::format::{Format, OutputFormat};
use crate::scanner::{Answers, FilterFormat, Grading, Scanner};
use crate::simd::Simd;
use crate::source::Input;

/// The lengths that a list may have. Lists that mostly have one item look alike until one does not.
const LENGTHS: [&[usize]; 7] =
    [&[1], &[2], &[1, 2, 3], &[1, 1, 1, 1, 1, 1, 1, 1, 1, 3], &[0, 1, 2], &[12], &[1, 2, 60]];
const OTHER_VALUES: [&str; 8] = [
    "7",
    r#""a \"grid\": [""#,
    "[]",
    "[1,2]",
    "[[1],2]",
    "null",
    r#"{"n":{"m":null}}"#,
    r#"[{"n":1},null,{"n":2}]"#,
];
const FAILURES: [&str; 3] = ["null", r#"{"error":"timeout"}"#, r#""timeout""#];

#[derive(Clone, Copy, Debug, PartialEq)]
enum Holder {
    Object,
    List,
    Map,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Top {
    Lines,
    Array,
    Document,
    KeyedById,
}

/// One object on the way to the grid, and how it holds the next.
#[derive(Debug)]
struct Level {
    key: &'static str,
    holder: Holder,
    lengths: &'static [usize],
    others: usize,
    /// Whether the members and their other values are drawn anew for each object.
    varies: bool,
    /// The seed of the order of the members, if that does not vary.
    order: u64,
}

/// A record that was put in. A failed entry is `None`.
type Made = Option<(Grid, bool, &'static str)>;

#[derive(Debug)]
struct Shape {
    top: Top,
    levels: Vec<Level>,
    answer_level: usize,
    model_level: usize,
    /// Whether the objects further out have a model too, which the nearest one overrides.
    has_outer_models: bool,
    /// One in so many entries has failed.
    failure_odds: Option<usize>,
    spelling: usize,
    comma: &'static str,
}

struct Tree {
    rng: Rng,
    shape: Shape,
    made: Vec<Made>,
    /// The text of each sound record: of the outermost object that holds only its grid.
    records: Vec<String>,
    /// Whether only a path tells how many entries have failed, as with an empty list.
    needs_path: bool,
}

impl Shape {
    fn draw(rng: &mut Rng) -> Self {
        let keys = &["runs", "task", "grid"][rng.usize(..3)..];
        let level = |key| Level {
            key,
            holder: [Holder::Object, Holder::List, Holder::List, Holder::Map][rng.usize(..4)],
            lengths: LENGTHS[rng.usize(..LENGTHS.len())],
            others: [0, 0, 1, 3, 8][rng.usize(..5)],
            varies: rng.usize(..3) == 0,
            order: rng.u64(..),
        };
        let levels: Vec<_> = keys.iter().copied().map(level).collect();
        let top =
            [Top::Lines, Top::Lines, Top::Array, Top::Document, Top::KeyedById][rng.usize(..5)];
        Self {
            top,
            answer_level: rng.usize(..levels.len()),
            model_level: rng.usize(..levels.len()),
            levels,
            has_outer_models: rng.usize(..4) == 0,
            failure_odds: [None, None, Some(4), Some(60)][rng.usize(..4)],
            spelling: rng.usize(..4),
            comma: [",", ", ", ",\n  "][rng.usize(..if top == Top::Lines { 2 } else { 3 })],
        }
    }

    /// The level of the objects that are the records.
    fn record_level(&self) -> usize {
        let holders = &self.levels[..self.levels.len() - 1];
        holders.iter().rposition(|level| level.holder != Holder::Object).map_or(0, |last| last + 1)
    }

    fn path(&self, depth: usize, name: &str) -> String {
        let mut path = match self.top {
            Top::Lines => String::new(),
            Top::Array | Top::KeyedById => ".[]".to_owned(),
            Top::Document => ".items[]".to_owned(),
        };
        for level in &self.levels[..depth] {
            path += &format!(".{}", level.key);
            path += if level.holder == Holder::Object { "" } else { "[]" };
        }
        format!("{path}.{name}")
    }

    fn spelled(&self, grid: Grid) -> String {
        let letters = grid.to_string();
        let rows = [0, 3, 6].map(|start| &letters[start..start + 3]);
        match self.spelling {
            0 => format!("{rows:?}"),
            1 => format!("{:?}", Vec::from_iter((0..9).map(|bit| grid.mask() >> bit & 1))),
            _ => format!("{letters:?}"),
        }
    }
}

impl Tree {
    fn draw(rng: &mut Rng) -> Self {
        let (shape, rng) = (Shape::draw(rng), rng.fork());
        Self { rng, shape, made: Vec::new(), records: Vec::new(), needs_path: false }
    }

    fn text(&mut self, grids: usize) -> String {
        let mut tops = Vec::new();
        while self.made.len() < grids || tops.len() < 4 {
            // Two sound entries show that the others are records too.
            let may_fail = !(1..3).contains(&tops.len());
            let failure = may_fail.then(|| self.failure(2)).flatten();
            tops.push(failure.unwrap_or_else(|| self.object(0, false, "")));
        }
        match self.shape.top {
            Top::Lines => tops.join("\n"),
            Top::Array => self.holding(Holder::List, tops),
            Top::KeyedById => self.holding(Holder::Map, tops),
            Top::Document => {
                format!(r#"{{"name":"all","items":{}}}"#, self.holding(Holder::List, tops))
            }
        }
    }

    /// Sometimes returns one of the first `kinds` failed entries.
    fn failure(&mut self, kinds: usize) -> Option<String> {
        self.shape.failure_odds.filter(|&odds| self.rng.usize(..odds) == 0)?;
        self.made.push(None);
        Some(FAILURES[self.rng.usize(..kinds)].to_owned())
    }

    fn holding(&self, holder: Holder, mut items: Vec<String>) -> String {
        if holder == Holder::List {
            return format!("[{}]", items.join(self.shape.comma));
        }
        for (nth, item) in items.iter_mut().enumerate() {
            *item = format!(r#""k{nth}":{item}"#);
        }
        format!("{{{}}}", items.join(self.shape.comma))
    }

    fn object(&mut self, depth: usize, mut answer: bool, mut model: &'static str) -> String {
        let Level { key, others, varies, order, .. } = self.shape.levels[depth];
        let mut rng = Rng::with_seed(if varies { self.rng.u64(..) } else { order });
        let mut other = |nth| format!(r#""x{nth}":{}"#, rng.choice(OTHER_VALUES).unwrap());
        let mut members: Vec<_> = (0..others).map(&mut other).collect();
        if depth == self.shape.answer_level {
            answer = self.rng.bool();
            members.push(format!(r#""answer":{answer}"#));
        }
        if depth == self.shape.model_level {
            model = self.rng.choice(["a", "b", "c"]).unwrap();
            members.push(format!(r#""model":"{model}""#));
        } else if depth < self.shape.model_level && self.shape.has_outer_models {
            members.push(r#""model":"outer""#.to_owned());
        }
        members.push(format!(r#""{key}":{}"#, self.inner_value(depth, answer, model)));
        rng.shuffle(&mut members);
        let object = format!("{{{}}}", members.join(self.shape.comma));
        self.records.extend((depth == self.shape.record_level()).then(|| object.clone()));
        object
    }

    fn inner_value(&mut self, depth: usize, answer: bool, model: &'static str) -> String {
        let Level { key, holder, lengths, .. } = self.shape.levels[depth];
        if key == "grid" {
            let grid = random_grids(&mut self.rng, 1)[0];
            self.made.push(Some((grid, answer, model)));
            return self.shape.spelled(grid);
        }
        if holder == Holder::Object {
            return self.object(depth + 1, answer, model);
        }
        let sound = *self.rng.choice(lengths).unwrap();
        // One item shows that a list holds records, but not that a string in it is one.
        let kinds = if holder == Holder::List && sound > 1 { 3 } else { 2 };
        let mut items = Vec::new();
        for nth in 0..=sound {
            items.extend(self.failure(kinds));
            items.extend((nth < sound).then(|| self.object(depth + 1, answer, model)));
        }
        self.needs_path |= sound == 0 || holder == Holder::Map && sound == 1;
        self.holding(holder, items)
    }
}

/// Removes the keys `verdict` from a value, and collects those that are not null.
fn take_verdicts(value: &mut Value, verdicts: &mut Vec<bool>) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| take_verdicts(item, verdicts)),
        Value::Object(members) => {
            verdicts.extend(members.remove("verdict").and_then(|verdict| verdict.as_bool()));
            members.values_mut().for_each(|member| take_verdicts(member, verdicts));
        }
        _ => {}
    }
}

fn values_in(text: &[u8]) -> Vec<Value> {
    serde_json::Deserializer::from_slice(text).into_iter().map(Result::unwrap).collect()
}

/// Checks that each wrong record is written whole, on a line of its own and with one model.
fn check_wrong_records(scanner: &Scanner, text: &str, tree: &Tree, about: &str) {
    let mut written = Vec::new();
    let grading = Grading::new(Answers::Named("answer".to_owned()))
        .write_wrong(FilterFormat::OriginalIf(OutputFormat::Jsonl), &mut written);
    let scanner = scanner.clone().allow(Allow::DroppedFields).group_by("model");
    scanner.grade(Input::bytes("in", text.as_bytes()), grading).expect(about);

    let is_wrong = |(grid, answer, _): &(Grid, bool, &str)| Table::default().get(*grid) != *answer;
    let records = tree.made.iter().flatten().zip(&tree.records).filter(|(made, _)| is_wrong(made));
    let lines = Vec::from_iter(str::from_utf8(&written).unwrap().lines());
    assert_eq!(lines.len(), records.clone().count(), "{about}");
    for (line, ((.., model), record)) in lines.into_iter().zip(records) {
        let record = record.replace("\n  ", "");
        let with_model = format!(r#"{},"model":"{model}"}}"#, &record[..record.len() - 1]);
        let has_model = tree.shape.model_level >= tree.shape.record_level();
        let is_whole_line = line.contains(&record) && text.lines().any(|own| own == line);
        let is_record = line == if has_model { &record } else { &with_model };
        assert!(is_record || is_whole_line, "{about}{line}\nfor {record}");
    }
}

/// Checks one tree, and returns whether it could be read by plain names too.
fn check(seed: u64) -> bool {
    let mut rng = Rng::with_seed(seed);
    let mut tree = Tree::draw(&mut rng);
    let text = tree.text(rng.choice([8, 300, 300, 1500]).unwrap());
    let Tree { ref shape, ref made, needs_path, .. } = tree;
    let has_failures = made.contains(&None);
    let sound = || made.iter().flatten();
    let input = || Input::bytes("in", text.as_bytes());
    let mut is_read_by_names = false;

    for is_path in [true, false] {
        let name = |depth, name| if is_path { shape.path(depth, name) } else { name.to_owned() };
        let scanner = Scanner::new()
            .field(name(shape.levels.len() - 1, "grid"))
            .threads(rng.usize(1..4))
            .simd(rng.choice(Vec::from_iter(Simd::available())).unwrap());
        let mut scanner = chunked(&scanner, rng.usize(text.len() / 30 + 1..2 * text.len()));
        let about = format!("seed {seed}, {shape:?}, by path: {is_path}\n{text:.400}\n");
        let may_refuse = !is_path
            && (needs_path || shape.levels.iter().any(|level| level.holder == Holder::Map));
        let may_miss_failures = !is_path && needs_path;
        if has_failures && !may_miss_failures {
            assert!(scanner.count(input()).is_err(), "{about}a failed entry has vanished");
        }
        scanner = scanner.skip_invalid(has_failures || rng.bool());

        let mut annotated = Vec::new();
        if let Err(error) = scanner.annotate(input(), "verdict", None, &mut annotated) {
            assert!(may_refuse, "{about}{error}");
        } else {
            let (mut values, mut verdicts) = (Value::from(values_in(&annotated)), Vec::new());
            take_verdicts(&mut values, &mut verdicts);
            let trues = sound().filter(|(grid, ..)| Table::default().get(*grid)).count();
            let found = (verdicts.len(), verdicts.iter().filter(|&&verdict| verdict).count());
            assert_eq!(found, (sound().count(), trues), "{about}");
            // A line that is too broken to take a verdict is left out.
            let keeps_all = shape.top != Top::Lines || !has_failures;
            assert!(!keeps_all || values == Value::from(values_in(text.as_bytes())), "{about}");
        }

        if !may_refuse && !shape.has_outer_models {
            check_wrong_records(&scanner, &text, &tree, &about);
        }

        let is_named = is_path || rng.bool();
        scanner.options.choice.answer = is_named.then(|| name(shape.answer_level, "answer"));
        scanner.options.choice.groups = vec![name(shape.model_level, "model")];
        for (answers, groups) in [(false, false), (true, false), (false, true), (true, true)] {
            let outcome = run(&scanner, Needs { answers, groups, ..Needs::MASKS }, input());
            if let Some(error) = outcome.error {
                assert!(may_refuse, "{about}{error}");
                continue;
            }
            is_read_by_names |= !is_path;
            let counts = |record: &Option<_>| record.is_some() || !may_miss_failures;
            let found = outcome.records.iter().map(|seen| {
                let group = seen.groups[0].as_deref().map(|name| str::from_utf8(name).unwrap());
                Some((seen.mask?, seen.answer, group))
            });
            let expected = made.iter().map(|made| {
                let (grid, answer, model) = (*made)?;
                Some((grid.mask(), answers.then_some(answer), groups.then_some(model)))
            });
            let [found, expected]: [Vec<_>; 2] =
                [found.filter(counts).collect(), expected.filter(counts).collect()];
            let differs = found.iter().zip(&expected).enumerate().find(|(_, (a, b))| a != b);
            assert_eq!((differs, found.len()), (None, expected.len()), "{about}");
        }
    }
    is_read_by_names
}

/// A no-break space is no strict JSON, so with one after each mark, nothing is passed over at once.
#[test]
fn passing_over_values_gives_what_walking_them_gives_also_where_they_are_damaged() {
    let (mut all, mut errors) = (0, 0);
    for seed in seeds(1500) {
        let mut rng = Rng::with_seed(seed);
        let mut tree = Tree::draw(&mut rng);
        let mut text = tree.text(4);
        let at = rng.usize(text.len() / 2..text.len());
        let damage = ["", "\"", "{", "}", "[", "]", ",", ":", "\\", "\n", "x", "null", "(", "#"];
        text.replace_range(at..at + rng.usize(..2), rng.choice(damage).unwrap());
        let spaced = [":", "[", "{"]
            .iter()
            .fold(text.clone(), |text, mark| text.replace(mark, &format!("{mark}\u{A0}")));

        let path = tree.shape.path(tree.shape.levels.len() - 1, "grid");
        let scanner = Scanner::new().field(if rng.bool() { &path } else { "grid" });
        let mut scanner = scanner.format(Format::Json).threads(1).skip_invalid(rng.bool());
        scanner.options.choice.answer = Some("answer".to_owned());
        let needs = Needs { answers: rng.bool(), ..Needs::MASKS };
        let [passed, walked] = [&text, &spaced].map(|text| {
            let outcome = run(&scanner, needs, Input::bytes("in", text.as_bytes()));
            let records = outcome.records.iter().map(|seen| (seen.mask, seen.answer));
            outcome.error.is_none().then(|| Vec::from_iter(records))
        });
        assert_eq!(passed, walked, "seed {seed}: {text}");
        all += 1;
        errors += usize::from(passed.is_none());
    }
    assert!(all == 1 || (all / 4..all * 9 / 10).contains(&errors), "{errors} errors in {all}");
}

#[test]
fn every_record_of_a_tree_is_counted_once() {
    let (all, read_by_names) =
        seeds(250).fold((0, 0), |(all, read), seed| (all + 1, read + usize::from(check(seed))));
    assert!(2 * read_by_names >= all, "only {read_by_names} of {all} were read by plain names");
}
