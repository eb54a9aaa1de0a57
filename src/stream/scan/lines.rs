//! Records that are one line or a few, of which a file has few different ones.
//!
//! Each line is looked up in the memo, in the context of the record's lines before it:
//!
//! ```text
//! context   line                   meaning
//! 0         Input: [BWB,BWW,BWB]   goes on, in context 1
//! 1         Output: true           ends a record with the mask 333 and the answer true
//! 0                                ends some filler
//! ```
//!
//! On a miss, the parser is shown the lines so far and nothing after them. What it makes of them
//! without asking for more, it makes of them anywhere.

use super::ScanWindow;
use super::memo::{MAX_TEXT_LEN, Memo};
use crate::batch::{Buffer, MarkedSpans, Records};
use crate::simd::{Marks, Simd};
use crate::stream::Taken;

const MAX_LINES: usize = 16;
/// Filler is remembered only while the memo is smaller than this. A comment such as `# grid 17` may
/// never recur, and must not crowd out the records.
const MAX_ENTRIES_FOR_FILLER: usize = 1024;
/// A memo that fills up before it has served this many lines costs more than it saves.
const WORTHWHILE_LINES: usize = 1 << 16;
/// How many calls the scan then declines.
const REST: usize = 1 << 14;

/// How the parser reads some whole lines.
#[derive(Clone, Copy)]
// A plain tag is quicker to test than one in a niche of the record.
#[repr(u8)]
pub(crate) enum LinesRead {
    Record(LineRecord),
    Filler,
    /// The parser needs more lines.
    Unfinished,
    /// The parser refuses the lines, reports a finding, or finds several records in them.
    Declined,
}

#[derive(Clone, Copy)]
pub(crate) struct LineRecord {
    pub mask: u16,
    pub answer: Option<bool>,
    /// The start and the end of the record's span, as distances back from the end of its lines.
    pub span: [u16; 2],
}

/// A reading, and the context for the next line if the record is unfinished.
type LineMeaning = (LinesRead, u16);

/// How far the memo got in a window. `first` is the line at which the next record starts, and
/// `line` is the first line that the memo does not know.
#[derive(Clone, Copy, Default)]
struct Progress {
    first: usize,
    line: usize,
    context: u16,
    /// The line after the last record, or 0 if there was none.
    after_record: usize,
}

/// The scan of whole lines, with all that it keeps from one window to the next.
#[derive(Default)]
pub(crate) struct LineScan {
    window: ScanWindow,
    marks: Marks,
    memo: Memo<LineMeaning>,
    /// How many lines the memo has served since it was last emptied.
    served: usize,
    tries_to_decline: usize,
    /// The start and the end of each record.
    spans: Buffer<u16>,
    /// A buffer for the lines that the parser is shown.
    shown: Vec<u8>,
}

impl LineScan {
    /// Reads the records in one window from `bytes[start]` on. `read` asks the parser about lines.
    pub fn take(
        &mut self,
        simd: Simd,
        bytes: &[u8],
        start: usize,
        read: &mut dyn FnMut(&[u8]) -> LinesRead,
        out: &mut Records,
    ) -> Taken {
        if self.tries_to_decline > 0 {
            self.tries_to_decline -= 1;
            return Taken::NOTHING;
        }
        let text = &bytes[start..];
        self.marks.find_lines(simd, self.window.of(text));
        self.spans.truncate(0);
        let first_record = out.len();
        let lines = self.marks.offsets().len() - 1;
        let mut progress = Progress::default();
        let mut after_record = 0;
        loop {
            progress = self.take_known(text, progress.first, out);
            after_record = after_record.max(progress.after_record);
            if progress.line == lines {
                break;
            }
            match self.learn(text, progress, read) {
                LinesRead::Declined => break,
                LinesRead::Filler => progress.first = progress.line + 1,
                LinesRead::Record(_) | LinesRead::Unfinished => {}
            }
        }
        out.fill_up();
        if out.needs.spans {
            let offset = start as isize;
            let spans =
                MarkedSpans { stride: 2, reach: 1, start_offset: offset, end_offset: offset };
            out.spans.push_marked(first_record..out.len(), &self.spans, spans);
        }
        // A template must start where a record ends, so filler after the last record is left
        // unread.
        let taken = if after_record > 0 { after_record } else { progress.first };
        self.served += taken;
        Taken {
            len: self.marks.offsets()[taken].into(),
            lines: Some(taken),
            goes_on: self.window.goes_on(text, taken, progress.line < lines),
        }
    }

    /// Adds the records from line `first` on, as far as the memo knows their lines.
    fn take_known(&mut self, text: &[u8], first: usize, out: &mut Records) -> Progress {
        let (memo, marks) = (&self.memo, self.marks.offsets());
        let Records { needs, masks, answers, .. } = out;
        let room = masks.room(marks.len());
        let (progress, count) = if needs.spans || needs.answers {
            let spans = self.spans.room(2 * marks.len()).as_chunks_mut::<2>().0;
            let needs_answers = needs.answers;
            follow(memo, text, marks, first, move |index, record, end| {
                room[index] = record.mask;
                spans[index] = record.span.map(|distance| end - distance);
                if needs_answers {
                    answers.push(record.answer);
                }
            })
        } else {
            follow(memo, text, marks, first, move |index, record, _| room[index] = record.mask)
        };
        masks.advance(count);
        self.spans.advance(if needs.spans { 2 * count } else { 0 });
        progress
    }

    /// Asks the parser about a record's lines, up to the first that the memo does not know, and
    /// remembers the answer.
    #[cold]
    fn learn(
        &mut self,
        text: &[u8],
        Progress { first, line, context, .. }: Progress,
        read: &mut dyn FnMut(&[u8]) -> LinesRead,
    ) -> LinesRead {
        let marks = &self.marks.offsets()[first..line + 2];
        let [start, last_start, end] =
            [0, line - first, line - first + 1].map(|nth| usize::from(marks[nth]));
        let is_too_long = marks.len() > MAX_LINES || end - start > MAX_TEXT_LEN;
        if is_too_long || self.memo.get(context, text, last_start..end - 1).is_some() {
            return LinesRead::Declined;
        }
        if self.memo.is_full() {
            self.tries_to_decline = if self.served < WORTHWHILE_LINES { REST } else { 0 };
            self.memo = Memo::default();
            self.served = 0;
            return LinesRead::Declined;
        }
        self.shown.clear();
        self.shown.extend_from_slice(&text[start..end]);
        // After a CR the parser would need to see the next byte. An LF ends the line without that.
        marks[1..].iter().for_each(|&end| self.shown[usize::from(end) - start - 1] = b'\n');
        let reading = read(&self.shown);
        if !matches!(reading, LinesRead::Filler) || self.memo.len() < MAX_ENTRIES_FOR_FILLER {
            let next_context = self.memo.len() as u16 + 1;
            self.memo.insert(context, &text[last_start..end - 1], (reading, next_context));
        }
        reading
    }
}

/// Calls `each` with the index, the meaning and the end of every known record from line `first` on.
/// Returns the progress and their number.
#[inline(never)]
fn follow(
    memo: &Memo<LineMeaning>,
    text: &[u8],
    marks: &[u16],
    first: usize,
    mut each: impl FnMut(usize, LineRecord, u16),
) -> (Progress, usize) {
    let mut count = 0;
    // Most files have only records of one line, and a loop for those has half the instructions.
    for &[start, end] in marks[first..].array_windows() {
        let meaning = memo.get(0, text, start.into()..usize::from(end) - 1);
        let Some((LinesRead::Record(record), _)) = meaning else { break };
        each(count, record, end);
        count += 1;
    }
    let line = first + count;
    let after_record = if count > 0 { line } else { 0 };
    let mut progress = Progress { first: line, line, context: 0, after_record };
    for &[start, end] in marks[line..].array_windows() {
        let meaning = memo.get(progress.context, text, start.into()..usize::from(end) - 1);
        let line = progress.line + 1;
        // Branching on the meaning, and not loading the next context from it, lets the processor
        // look up several lines at once.
        progress = match meaning {
            Some((LinesRead::Record(record), _)) => {
                each(count, record, end);
                count += 1;
                Progress { first: line, line, context: 0, after_record: line }
            }
            Some((LinesRead::Unfinished, context)) => Progress { line, context, ..progress },
            Some((LinesRead::Filler, _)) => Progress { first: line, line, context: 0, ..progress },
            Some((LinesRead::Declined, _)) | None => break,
        };
    }
    (progress, count)
}
