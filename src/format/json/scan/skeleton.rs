//! Checking the syntax of the gaps in a record, and reducing them to its *skeleton*: all that could
//! matter to the parser.
//!
//! That is the start and the end of the record, each wanted key with the brackets that are open
//! there, the end of each bracket around such a key or under one, and every item of a list that may
//! hold records. A value with such a list is treated as one record here.
//!
//! ```text
//! record     {"id": 7, "usage": {"in": 3}, "task": {"grid": "BWBBWWBWB", "n": 1}, "seed": 2}␊
//! skeleton   {····:                     }, ······: {GGGGGG:                    }           }␊
//! ```
//!
//! A gap's *tail* ends with the last bracket that was open before it, or with the record's line, and
//! the rest is its *head*. A skeleton has those whole, so each place in them is at a fixed distance
//! from a mark.
//!
//! Only strict JSON, and Python's form of it, is accepted. This is plain code: each step is taken
//! once, and then remembered.

use hashbrown::HashMap;

use super::gaps::{FIRST_WANTED, UNWANTED};
use crate::source::View;
use crate::text::{self, closer_of, is_closer};

/// The byte between a tail and the closers after it in a skeleton. No form contains it.
const SEPARATOR: u8 = 0;

/// How the records of an input are laid out.
#[derive(Clone, Copy)]
pub(super) struct RecordStyle {
    pub by_line: bool,
    /// Whether the records are the members of an object.
    pub are_keyed: bool,
    /// Whether the grid's path starts at the top, so that no key matters below an unwanted one.
    pub follows_one_path: bool,
    /// How many items of an array can be reached by an index in a name.
    pub counted_items: usize,
    /// A bit for each depth in a record at which an array may list records.
    pub list_depths: u64,
    /// How many brackets a record may open.
    pub max_depth: usize,
}

/// A place in a record, at one of its marked values. The default is the start of a window.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Position {
    open: Vec<OpenBracket>,
    /// The skeleton of the record so far.
    skeleton: SkeletonId,
}

/// The default is the empty skeleton.
pub(super) type SkeletonId = u32;

/// Numbers the skeletons. Each is known as a shorter one and its last part, so a long one takes no
/// memory for its many beginnings.
#[derive(Default)]
pub(super) struct Skeletons {
    ids: HashMap<(SkeletonId, Vec<u8>), SkeletonId>,
    /// The approximate memory that they take, in bytes.
    pub size: usize,
}

impl Skeletons {
    fn extended(&mut self, start: SkeletonId, part: Vec<u8>) -> SkeletonId {
        let new_id = self.ids.len() as SkeletonId + 1;
        *self.ids.entry((start, part)).or_insert_with_key(|key| {
            self.size += 2 * (size_of_val(key) + key.1.len());
            new_id
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct OpenBracket {
    closer: u8,
    /// Whether the bracket is the record itself, or a name could lead to it.
    is_wanted: bool,
    holds_wanted_key: bool,
    /// How many items have begun, up to [`RecordStyle::counted_items`].
    items: usize,
}

/// The result of crossing one gap.
pub(super) struct Crossing {
    pub next: Position,
    /// Whether the gap is part of a skeleton.
    pub matters: bool,
    /// If the gap lies between two records, the skeleton of the earlier one. It is empty at the
    /// start of a window.
    pub finished: Option<SkeletonId>,
    pub tail_len: usize,
    pub has_empty_lines: bool,
}

/// The kind of the previous token.
#[derive(Clone, Copy, PartialEq)]
enum After {
    Value,
    Comma,
    Opener,
    /// A key, and whether it is wanted.
    Key(bool),
    Colon(bool),
    /// The end of a record's line.
    Line,
}

impl Position {
    pub fn size(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.open[..])
    }

    /// Crosses a gap of this form. Returns `None` if its syntax is wrong or unusual, which leaves
    /// the record to the parser.
    pub fn cross(
        &self,
        form: &[u8],
        style: RecordStyle,
        skeletons: &mut Skeletons,
    ) -> Option<Crossing> {
        let mut reader = GapReader {
            style,
            open: self.open.clone(),
            after: After::Value,
            lowest: self.open.len(),
            tail_len: 0,
            closes_wanted: false,
            has_wanted: false,
            records_begun: 0,
            line_ends: 0,
        };
        let mut at = 0;
        while at < form.len() {
            at = reader.token(form, at)?;
        }
        // The marked value that follows the gap.
        reader.begin_value(None)?;

        let GapReader { open, lowest, tail_len, closes_wanted, has_wanted, .. } = reader;
        let (tail, head) = form.split_at(tail_len);
        let is_border = reader.records_begun == 1;
        let matters = is_border || closes_wanted || has_wanted;
        let mut skeleton = self.skeleton;
        if matters && skeleton != SkeletonId::default() {
            let closers = open[..lowest].iter().map(|bracket| bracket.closer);
            let part = tail.iter().copied().chain([SEPARATOR]).chain(closers);
            skeleton = skeletons.extended(skeleton, part.collect());
        }
        let finished = is_border.then(|| std::mem::take(&mut skeleton));
        if matters {
            let part = if is_border || has_wanted { head } else { &[] };
            skeleton = skeletons.extended(skeleton, part.to_vec());
        }
        let has_empty_lines = reader.line_ends > 1;
        Some(Crossing {
            next: Self { open, skeleton },
            matters,
            finished,
            tail_len,
            has_empty_lines,
        })
    }
}

struct GapReader {
    style: RecordStyle,
    open: Vec<OpenBracket>,
    after: After,
    /// The fewest brackets that were open at any point in the gap.
    lowest: usize,
    tail_len: usize,
    closes_wanted: bool,
    has_wanted: bool,
    records_begun: usize,
    line_ends: usize,
}

impl GapReader {
    /// Takes the token at `at`, and returns where it ends.
    fn token(&mut self, form: &[u8], at: usize) -> Option<usize> {
        let byte = form[at];
        let mut end = at + 1;
        self.after = match (byte, self.after) {
            (b'\n' | b'\r', _) if self.style.by_line => {
                end = text::after_line_end(View::whole(form), at).ok()?;
                self.end_line(end)?
            }
            (b' ' | b'\t' | b'\n' | b'\r', after) => after,
            (b',', After::Value) => After::Comma,
            (b':', After::Key(is_wanted)) => After::Colon(is_wanted),
            (_, After::Value | After::Opener) if is_closer(byte) => self.close(byte, end)?,
            (b'{' | b'[' | b'(', _) => self.open(byte)?,
            (UNWANTED.., after) => {
                end += form[end..].iter().take_while(|&&next| next == byte).count();
                if self.is_in_object() && matches!(after, After::Comma | After::Opener) {
                    self.key(byte >= FIRST_WANTED)
                } else {
                    self.begin_value(None)?;
                    After::Value
                }
            }
            _ => return None,
        };
        Some(end)
    }

    fn is_in_object(&self) -> bool {
        self.open.last().map_or(self.style.are_keyed, |bracket| bracket.closer == b'}')
    }

    fn end_line(&mut self, end: usize) -> Option<After> {
        if self.line_ends == 0 {
            self.tail_len = end;
        }
        self.line_ends += 1;
        (self.open.is_empty() && self.records_begun == 0).then_some(After::Line)
    }

    fn key(&mut self, is_named: bool) -> After {
        let is_reached = self.open.last().is_none_or(|object| object.is_wanted);
        let is_wanted = is_named && (is_reached || !self.style.follows_one_path);
        if is_wanted {
            self.open.iter_mut().for_each(|bracket| bracket.holds_wanted_key = true);
        }
        After::Key(is_wanted)
    }

    fn open(&mut self, opener: u8) -> Option<After> {
        let is_wanted = self.begin_value(Some(opener))?;
        self.open.push(OpenBracket {
            closer: closer_of(opener)?,
            is_wanted,
            holds_wanted_key: false,
            items: 0,
        });
        (self.open.len() < self.style.max_depth).then_some(After::Opener)
    }

    fn close(&mut self, closer: u8, end: usize) -> Option<After> {
        let bracket = self.open.pop().filter(|bracket| bracket.closer == closer)?;
        self.closes_wanted |= bracket.is_wanted || bracket.holds_wanted_key;
        if self.open.len() < self.lowest {
            self.lowest = self.open.len();
            self.tail_len = end;
        }
        Some(After::Value)
    }

    /// Checks that a value may start here, and returns whether it is wanted. `opener` is its
    /// bracket, if it has one.
    fn begin_value(&mut self, opener: Option<u8>) -> Option<bool> {
        let RecordStyle { by_line, counted_items, list_depths, .. } = self.style;
        let depth = self.open.len().wrapping_sub(1);
        let may_start = match self.after {
            After::Line => opener == Some(b'{'),
            _ if by_line && self.open.is_empty() => false,
            After::Colon(_) => true,
            After::Comma | After::Opener => !self.is_in_object(),
            // A marked value includes the comma before a following bracket, so none is expected
            // here. A round bracket may be a call, and is left to the parser.
            After::Value => !self.is_in_object() && matches!(opener, Some(b'{' | b'[')),
            After::Key(_) => false,
        };
        let is_wanted = match (self.open.last_mut(), self.after) {
            (None, _) => {
                self.records_begun += 1;
                true
            }
            (Some(_), After::Colon(is_wanted)) => is_wanted,
            (Some(array), _) => {
                let is_counted = array.is_wanted && array.items < counted_items;
                array.items += usize::from(is_counted);
                is_counted
                    || list_depths.checked_shr(depth as u32).is_some_and(|bits| bits & 1 == 1)
            }
        };
        self.has_wanted |= is_wanted;
        (may_start && self.records_begun <= 1).then_some(is_wanted)
    }
}
