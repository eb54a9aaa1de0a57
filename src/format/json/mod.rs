//! `json`: JSON, JSON Lines, and the arrays that programs print.

mod answers;
mod brackets;
mod by_line;
mod detect;
mod entry;
mod failed;
mod gather;
mod gathered;
mod members;
mod nesting;
mod objects;
mod path;
mod repeats;
mod scan;
mod short_text;
mod sources;
mod step;
mod strict;
mod top_paths;
mod values;
mod walk;
mod wanted;
mod write;

use nesting::{LastValue, Nesting};
pub(crate) use objects::ObjectWriter;
use scan::JsonScan;
use top_paths::TopPaths;
use walk::Walk;
use wanted::WantedKeys;
pub(super) use write::{ARRAY_OF_GRIDS, LINES_OF_GRIDS, verdicts};

use super::cases;
use super::contract::Reader;
use super::detector::{Detected, Detector, PROSE_SEARCHED};

use super::{Format, Options};
use crate::batch::{Layout, Needs, Records};
use crate::column::Choice;
use crate::error::{Hint, ParseError, Parsed};
use crate::simd::Simd;
use crate::source::View;
use crate::stream::{Parser, Taken};
use crate::text::{self, Cells, Lexer, Scalar, spelling};

pub(super) const READER: Reader = Reader::Text { recognize, assume: Some(assume) };

fn recognize(text: &Detector<'_>, at: usize, start: usize) -> Parsed<Option<Detected>> {
    let Options { cells, choice, .. } = text.options;
    if !detect::opens_like_json(text.view, at, cells, choice.masks)? {
        return Ok(None);
    }
    if text.options.format.is_none()
        && !choice.masks
        && detect::opens_with_rows(text.view, at, cells)?
    {
        return Ok(None);
    }
    if text.allows(Format::Cases)
        && Json::new(text.options, at)?.meets_prose(text.view, at)?
        && let Some(cases) = cases::survey(text, PROSE_SEARCHED)?.any(text)
    {
        return Ok(Some(cases));
    }
    assume(text, start).map(Some)
}

fn assume(text: &Detector<'_>, start: usize) -> Parsed<Detected> {
    // The layout is detected without skipping, so that `--skip-invalid` cannot change it.
    let strict = Json { skip_invalid: false, ..Json::new(text.options, start)? };
    let by_line =
        strict.paths.record_depth().is_none() && strict.records_are_lines(text.view, start)?;
    let has_objects = detect::has_objects(text.view, start, &strict.cells)?;
    let json =
        Json { by_line, has_objects, skip_invalid: text.options.policy.skip_invalid, ..strict };
    let is_array = text.view.bytes[start..].trim_ascii_start().starts_with(b"[");
    let answer_field = json.choice.answer.clone();
    Ok(Detected {
        answer_field,
        ..Detected::new(json, Layout::Json { by_line, has_objects, is_array }, start)
    })
}

/// How many depths have a scan of their own. Deeper ones share those.
const SCANNED_DEPTHS: usize = 4;

#[derive(Clone, PartialEq)]
struct Json {
    cells: Cells,
    choice: Choice,
    /// How many of the choice's groups are worth waiting for. The rest are the partitions that a
    /// record would gain, which matter only if it has them.
    awaited_groups: usize,
    paths: TopPaths,
    /// The wanted keys, without the names of the answer and with them.
    keys: [WantedKeys; 2],
    skip_invalid: bool,
    /// Whether records are single lines, which can be skipped or copied whole.
    by_line: bool,
    is_named_lines: bool,
    /// Whether the first grid is inside an object.
    has_objects: bool,
}

impl Json {
    fn new(options: &Options, at: usize) -> Parsed<Self> {
        let Options { cells, mut choice, policy, .. } = options.clone();
        let awaited_groups = choice.groups.len();
        choice.groups.append(&mut choice.gained);
        let paths = TopPaths::new(&choice, at)?;
        Ok(Self {
            cells,
            keys: [false, true].map(|with_answers| WantedKeys::new(&choice, with_answers)),
            choice,
            awaited_groups,
            paths,
            skip_invalid: policy.skip_invalid,
            by_line: true,
            is_named_lines: options.is_named_lines,
            has_objects: true,
        })
    }

    #[inline]
    fn wanted_keys(&self, needs: Needs) -> &WantedKeys {
        &self.keys[usize::from(needs.answers)]
    }

    /// Parses a string or a bare word as a grid. A bare word of cells is accepted only inside
    /// brackets.
    #[inline]
    fn grid_in(&self, scalar: Scalar<'_>, is_in_brackets: bool) -> Parsed<u16> {
        if self.choice.masks {
            return scalar.parse(text::parse_field_mask);
        }
        let is_cells = is_in_brackets && self.cells.first(scalar.raw).is_some();
        if scalar.quote.is_none() && !is_cells {
            let hint = text::parse_mask(scalar.raw).is_ok().then_some(Hint::FIELD_OF_MASKS);
            let may_be_heading = !is_in_brackets
                && scalar.raw.first().is_some_and(u8::is_ascii_uppercase)
                && !text::titles::is_suspect(scalar.raw, &self.cells);
            let expected = if may_be_heading { "a grid, or # before other text" } else { "a grid" };
            return Err(scalar.unexpected(expected).hinting(hint));
        }
        scalar.parse(|text| spelling::any(text, &self.cells)).map_err(ParseError::in_field)
    }

    fn step_once(
        &self,
        view: View<'_>,
        at: usize,
        nesting: &mut Nesting,
        out: &mut Records,
    ) -> Parsed<usize> {
        if self.by_line && nesting.brackets.is_empty() && !nesting.mid_line {
            return self.line_step(view, at, nesting, out);
        }
        let mut walk = Walk::new(self, view, at, nesting, out);
        walk.step().map(|()| walk.lexer.at)
    }

    /// Repeats a step until it has shown no further list to have [failed] entries before
    /// its records.
    fn step_with_hindsight(
        &self,
        view: View<'_>,
        at: usize,
        nesting: &mut Nesting,
        out: &mut Records,
    ) -> Parsed<usize> {
        let (mut before, checkpoint) = (nesting.clone(), out.checkpoint());
        loop {
            let step = self.step_once(view, at, nesting, out);
            let hindsight = std::mem::take(&mut nesting.hindsight);
            if hindsight == before.hindsight {
                return step;
            }
            before.hindsight = hindsight;
            *nesting = before.clone();
            out.undo(checkpoint);
        }
    }
}

impl Parser for Json {
    type State = Nesting;
    /// A scan for each depth, since a list's items and the values around such lists take turns.
    type Memory = [JsonScan; SCANNED_DEPTHS];

    fn step(
        &self,
        view: View<'_>,
        at: usize,
        nesting: &mut Nesting,
        out: &mut Records,
    ) -> Parsed<usize> {
        debug_assert!(nesting.brackets.iter().all(|open| open.local == Default::default()));
        let first = out.len();
        let step = match self.skip_invalid {
            true => self.step_with_hindsight(view, at, nesting, out),
            false => self.step_once(view, at, nesting, out),
        };
        if let Ok(end) = step
            && out.needs.strict_json
            && !out.is_bad(first)
        {
            strict::check(Lexer { view, at, cells: &self.cells }, end)?;
        }
        // The error of a text that ends too soon points at its last token, which may lie before
        // this step.
        step.map_err(|stop| stop.edit(|error| error.at = error.at.max(at)))
    }

    fn scan(
        &self,
        simd: Simd,
        bytes: &[u8],
        at: usize,
        nesting: &Nesting,
        scans: &mut Self::Memory,
        out: &mut Records,
    ) -> Taken {
        let scan = &mut scans[nesting.brackets.len() % SCANNED_DEPTHS];
        scan.take(self, simd, bytes, at, nesting, out)
    }

    fn has_few_lines(&self, _: &Nesting) -> bool {
        self.by_line && !self.has_objects
    }

    fn has_left_list(&self, before: &Nesting, after: &Nesting) -> bool {
        after.brackets.len() < before.brackets.len() && after.last == LastValue::GRID
    }

    fn has_groups(&self) -> bool {
        true
    }

    fn finish(&self, view: View<'_>, nesting: &Nesting) -> Parsed<()> {
        let Some(bracket) = nesting.brackets.last() else { return Ok(()) };
        Err(ParseError::at_end(view.bytes.len(), &bracket.expected_closer()))
    }

    fn no_answer(&self, at: usize) -> ParseError {
        ParseError::no_answer(at, self.choice.answer.as_deref())
    }

    fn cells(&self) -> &Cells {
        &self.cells
    }

    fn may_start(&self, nesting: &Nesting, before: &[u8], byte: u8) -> bool {
        if self.has_objects && !self.by_line {
            // An item of a list would pass for a value at the top.
            if nesting.brackets.is_empty() {
                let follows_value = matches!(before, [.., b'\n' | b'\r'])
                    || before.trim_ascii_end().last().copied().is_some_and(text::is_closer);
                return follows_value && text::closer_of(byte).is_some();
            }
            // The next such value, or its list, would pass for an item.
            if matches!(before.trim_ascii_end(), [.., b'}' | b':']) {
                return false;
            }
        }
        matches!(before, [.., b'\n' | b'\r'])
            || !self.by_line && matches!(byte, b'[' | b'{' | b'(' | b'"' | b'\'')
    }
}
