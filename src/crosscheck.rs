//! Reading an input the plain way and the fast way, for tests and fuzzing.

use std::sync::{Arc, Mutex};

use crate::batch::{
    Batch, ChunkResult, Collector, InputInfo, Needs, Plan, Reject, Sink, VerdictSlot,
};
use crate::board::Grid;
use crate::error::{Place, Result};
use crate::scanner::{Answers, Event, Scanner, Tuning};
use crate::simd::Simd;
use crate::source::{Input, Locator};

pub(crate) const ALL_NEEDS: [Needs; 5] = [
    Needs::MASKS,
    Needs::SPANS,
    Needs::ANSWERS,
    Needs { originals: true, rejects: true, ..Needs::SPANS },
    Needs { answers_optional: true, groups: true, ..Needs::ANSWERS },
];

/// Everything that a sink learns of a record. A skipped record has no mask.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Seen {
    pub mask: Option<u16>,
    pub answer: Option<bool>,
    pub groups: [Option<Vec<u8>>; 2],
    text: Vec<u8>,
    /// The original's text, the part of it before the insertion point, and the kind of slot.
    original: Option<(Vec<u8>, Vec<u8>, VerdictSlot)>,
    place: Option<Place>,
}

/// A sink that logs every record. `unsettled` has the offsets of those that have no place yet.
#[derive(Clone, Default)]
struct Log {
    needs: Needs,
    records: Vec<Seen>,
    unsettled: Vec<Option<usize>>,
}

impl Sink for Log {
    type Chunk = Self;

    fn plan(&self, _: &InputInfo) -> Result<Plan<Self>> {
        Ok(Plan { needs: self.needs, bytes_per_grid: 0, blank: self.clone() })
    }
}

impl ChunkResult for Log {
    fn clear(&mut self) {
        self.records.clear();
        self.unsettled.clear();
    }

    fn take(&mut self, batch: &Batch<'_>) {
        for (index, &mask) in batch.masks.iter().enumerate() {
            let span = batch.spans.get(index);
            self.unsettled.push(span.as_ref().map(|span| span.start));
            self.records.push(Seen {
                mask: batch.invalid.binary_search(&(index as u32)).is_err().then_some(mask),
                answer: batch.answers.get(index).copied().flatten(),
                text: batch.bytes[span.unwrap_or_default()].to_vec(),
                groups: [0, 1].map(|nth| batch.groups.field(nth).get(index).map(<[u8]>::to_vec)),
                original: batch
                    .originals
                    .get(index)
                    .filter(|original| original.slot != VerdictSlot::None)
                    .map(|original| {
                        let before = original.text().start..original.insert();
                        (
                            batch.bytes[original.text()].to_vec(),
                            batch.bytes[before].to_vec(),
                            original.slot,
                        )
                    }),
                place: None,
            });
        }
    }

    fn settle(&mut self, locator: &mut Locator<'_>) -> Result<()> {
        let first = self.records.len() - self.unsettled.len();
        for (record, at) in self.records[first..].iter_mut().zip(self.unsettled.drain(..)) {
            record.place = at.map(|at| locator.place(at));
        }
        Ok(())
    }
}

impl Collector<Log> for Vec<Seen> {
    fn collect(&mut self, log: &mut Log, _: &[Reject]) -> Result<()> {
        self.append(&mut log.records);
        Ok(())
    }
}

/// Everything that a run produces.
#[derive(Debug, PartialEq)]
pub(crate) struct Outcome {
    pub records: Vec<Seen>,
    pub notes: Vec<String>,
    pub error: Option<String>,
}

pub(crate) fn run<'a>(
    scanner: &Scanner,
    needs: Needs,
    input: impl IntoIterator<Item = Input<'a>>,
) -> Outcome {
    let notes = Arc::new(Mutex::new(Vec::new()));
    let told = notes.clone();
    let mut scanner = scanner.clone();
    scanner.options.choice.has_answers = needs.answers;
    if needs.originals && !needs.finds_dropped {
        scanner.options.choice.added.get_or_insert_with(|| "verdict".to_owned());
    }
    if needs.groups && scanner.options.choice.groups.is_empty() {
        scanner.options.choice.groups = vec!["id".to_owned()];
    }
    let scanner = scanner.on_event(move |event| match event {
        Event::Started { .. } | Event::Progress { .. } | Event::Finished { skipped: 0, .. } => {}
        Event::Invalid { error } => told.lock().unwrap().push(error.to_string()),
        Event::Noted { note } => told.lock().unwrap().push(note.to_string()),
        other => told.lock().unwrap().push(format!("{other:?}")),
    });
    let mut records = Vec::new();
    let outcome = scanner.scan(input, &Log { needs, ..Log::default() }, &mut records);
    let error = outcome.err().map(|error| error.to_string());
    Outcome { records, notes: std::mem::take(&mut *notes.lock().unwrap()), error }
}

/// The plain twin of a scanner: one thread, one chunk, no templates and no vectors.
fn plain(scanner: &Scanner) -> Scanner {
    let mut plain =
        scanner.clone().fast_paths(false).threads(1).simd(Simd::at_most("scalar").unwrap());
    plain.tuning = Tuning { chunk: Some(1 << 20), paths: None };
    plain
}

pub(crate) fn chunked(scanner: &Scanner, chunk: usize) -> Scanner {
    let mut chunked = scanner.clone();
    chunked.tuning.chunk = Some(chunk);
    chunked
}

/// Panics unless `fast` gives exactly the plain twin's records, notes and error. `from_reader`
/// makes `fast` read a stream and not a slice.
pub(crate) fn assert_same(
    fast: &Scanner,
    needs: Needs,
    bytes: &[u8],
    from_reader: bool,
) -> Outcome {
    let expected = run(&plain(fast), needs, Input::bytes("in", bytes));
    let input = if from_reader { Input::reader("in", bytes) } else { Input::bytes("in", bytes) };
    let found = run(fast, needs, input);
    let differs =
        found.records.iter().zip(&expected.records).enumerate().find(|(_, (a, b))| a != b);
    let summary =
        |outcome: &Outcome| (outcome.records.len(), outcome.notes.clone(), outcome.error.clone());
    assert!(
        found == expected,
        "{differs:?}\nfound {:?}\nexpected {:?}\n{needs:?} with {fast:?} {:?}\non {:?}",
        summary(&found),
        summary(&expected),
        fast.tuning,
        String::from_utf8_lossy(bytes)
    );
    expected
}

/// The body of each fuzz target. The first three bytes choose the settings. The rest is the
/// input, in which the text between two bytes `0xFE` is repeated, so that the fast paths come into play.
/// A byte `0xFD` outside those stretches makes the byte before it longer than a window of the scan.
pub fn fuzz(scanner: Scanner, data: &[u8]) {
    let [flags, size, level, rest @ ..] = data else { return };
    let mut bytes = Vec::new();
    for (index, piece) in rest.split(|&byte| byte == 0xFE).enumerate().take(5) {
        match piece.iter().position(|&byte| byte == 0xFD) {
            _ if index % 2 == 1 => bytes.extend(piece.repeat(24)),
            Some(at @ 1..) => {
                bytes.extend([&piece[..at], &[piece[at - 1]; 1 << 16], &piece[at + 1..]].concat())
            }
            _ => bytes.extend(piece),
        }
    }
    let levels: Vec<_> = Simd::available().collect();
    let mut scanner = scanner
        .threads(if level & 0x0C == 0x0C { 3 } else { 1 })
        .skip_invalid(flags & 4 != 0)
        .simd(levels[usize::from(*level) % levels.len()]);
    if flags & 8 != 0 {
        scanner = scanner.cells(if flags & 16 != 0 { "#." } else { "●○" }.parse().unwrap());
    }
    if size % 8 == 6 {
        scanner.options.choice.groups = vec!["a.b".to_owned(), "a.1.b".to_owned()];
    }
    if size % 8 == 7 {
        scanner.options.choice.answer = Some("a.b".to_owned());
        scanner = scanner.field("a.grid");
    }
    if size % 8 == 4 {
        let top = if size % 16 == 4 { "" } else { ".a[]" };
        scanner.options.choice.answer = Some(format!("{top}.b[0]"));
        scanner = scanner.field(format!("{top}.grid"));
    }
    let needs = ALL_NEEDS[usize::from(flags & 3 | level >> 7 << 2) % ALL_NEEDS.len()];
    let needs = Needs { finds_dropped: size % 16 == 5, ..needs };
    scanner = scanner.strict(level & 0x70 == 0x70);
    let chunk = ((usize::from(*size) + 1) << (3 * (flags >> 6))).max(bytes.len() / 64);
    assert_same(&chunked(&scanner, chunk), needs, &bytes, flags & 32 != 0);
    // The file of answers has a parser of its own, and so has a single grid.
    let grids = Input::bytes("grids", b"BWBBWWBWB\nBWBWBWBWB\n");
    let _ =
        Scanner::new().verify(grids, Answers::Separate(Input::bytes("answers", rest)), |_| Ok(()));
    let _ = String::from_utf8_lossy(rest).parse::<Grid>();
}
