//! A heading or a ruled line that comes with each grid, in `lines` and in `blocks`.
//!
//! ```text
//! Case #1:       ---            BWBBWWBWB
//! BWBBWWBWB      BWBBWWBWB      ---
//! Case #2:       ---            BWBWBWBWB
//! BWBWBWBWB      BWBWBWBWB
//! ```
//!
//! The first two grids settle whether a text has them. From then on, headings and grids must take
//! turns, so that no grid can go missing unnoticed. Detection finds a heading above the first grid.
//! A rule below it is found by the parser, so that a grid from a pipe waits for no later line.

use std::sync::Arc;

use super::detector::{Detected, Detector};
use super::filler;
use crate::batch::{BATCH_LEN, Layout, Needs, Records};
use crate::error::{Finding, ParseError, Parsed, quoted};
use crate::simd::Simd;
use crate::source::View;
use crate::stream::scan::Memo;
use crate::stream::{Parser, Taken};
use crate::text::{self, Cells, Filler, Line, titles};

/// The longest grid that the scan reads, with the empty lines and comments above it.
const MAX_BODY_LEN: usize = 1024;

/// The text that all headings share.
#[derive(Debug, PartialEq)]
struct Heading {
    first: Vec<u8>,
    /// The text between the numbers, without the spaces that pad those. Without a letter, numbers
    /// may not differ, and it is one piece.
    pieces: Vec<Vec<u8>>,
    is_rule: bool,
}

impl Heading {
    /// Returns `None` for a line that may be a damaged grid.
    fn new(line: &[u8], cells: &Cells) -> Option<Self> {
        let has_letter = String::from_utf8_lossy(line).contains(char::is_alphabetic);
        let is_number = |byte: &u8| has_letter && byte.is_ascii_digit();
        let mut pieces = vec![Vec::new()];
        for run in line.chunk_by(|one, next| is_number(one) == is_number(next)) {
            if is_number(&run[0]) {
                let before = pieces.last_mut()?;
                before.truncate(before.trim_ascii_end().len());
                pieces.push(Vec::new());
            } else {
                pieces.last_mut()?.extend(run);
            }
        }
        let draws = |byte: &u8| !byte.is_ascii() || b"-=*_~+.:| ".contains(byte);
        let is_rule = !has_letter && line.iter().all(draws) && cells.count_in(line) == 0;
        let is_harmless = is_rule || !titles::is_suspect(line, cells) && !line.contains(&0);
        is_harmless.then(|| Self { first: line.to_vec(), pieces, is_rule })
    }

    fn is_numbered(&self) -> bool {
        self.pieces.len() > 1
    }

    /// Returns the rest of a text that starts with such a heading.
    #[inline]
    fn strip<'a>(&self, text: &'a [u8]) -> Option<&'a [u8]> {
        let (first, others) = self.pieces.split_first()?;
        others.iter().try_fold(after(text, first)?, |rest, piece| {
            let rest = &rest[rest.iter().take_while(|byte| b" \t".contains(byte)).count()..];
            let digits = rest.iter().take_while(|byte| byte.is_ascii_digit()).count();
            after(&rest[digits..], piece).filter(|_| digits > 0)
        })
    }

    fn matches(&self, view: View<'_>, line: Line) -> bool {
        self.strip(text::trimmed(line.text(view))) == Some(b"")
    }
}

/// [`slice::strip_prefix`] for a few bytes, without its call of `memcmp`.
#[inline]
fn after<'a>(text: &'a [u8], prefix: &[u8]) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.iter().zip(prefix).all(|(own, wanted)| own == wanted).then_some(rest)
}

/// What the parser expects next.
#[derive(Clone, Default, PartialEq)]
enum Due {
    #[default]
    First,
    /// The second grid, or the first rule.
    Second,
    /// A grid, in a text without headings.
    Any,
    Heading(Arc<Heading>),
    Grid(Arc<Heading>),
}

/// A parser of grids, which also reads their headings.
#[derive(Clone, PartialEq)]
struct WithHeadings<P> {
    grids: P,
    /// The heading that the text starts with, if detection has found one.
    leading: Option<Arc<Heading>>,
}

/// The reading of a text that starts with a grid.
pub(super) fn assume<P: Parser<State = ()>>(grids: P, layout: Layout, start: usize) -> Detected {
    Detected::new(WithHeadings { grids, leading: None }, layout, start)
}

/// Returns a reading if the line at `at` is a heading that the first two grids each have.
pub(super) fn recognize<P: Parser<State = ()>>(
    text: &Detector<'_>,
    at: usize,
    grids: P,
    layout: Layout,
) -> Parsed<Option<Detected>> {
    let (view, line) = (text.view, Line::at(text.view, at)?);
    let heading = Heading::new(text.line(at)?, grids.cells());
    let is_header = |heading: &Heading| {
        let mut fields = heading.first.split(|byte| b",;|\t".contains(byte));
        fields.any(|field| text::same_name(text::trimmed(field), text.options.choice.grid()))
    };
    let Some(heading) = heading.filter(|heading| !is_header(heading)) else { return Ok(None) };
    let parser = WithHeadings { grids, leading: None };
    let Some(Some(second)) = parser.line_after_grid(view, line.next)? else { return Ok(None) };
    // The same line again may be a title, where files were joined.
    let is_title = text::trimmed(second.text(view)) == heading.first
        && !parser.goes_on_with(&heading, view, second.next)?;
    let has_headings = heading.matches(view, second) && !is_title;
    let leading = Some(Arc::new(heading));
    Ok(has_headings.then(|| Detected::new(WithHeadings { leading, ..parser }, layout, at)))
}

impl<P: Parser<State = ()>> WithHeadings<P> {
    /// Returns the line after the next grid, if a valid one comes next. The inner `None` is the end
    /// of the text.
    fn line_after_grid(&self, view: View<'_>, at: usize) -> Parsed<Option<Option<Line>>> {
        let Some(start) = text::next_content(view, at, self.cells())? else { return Ok(None) };
        let mut out = Records::new(Needs::MASKS);
        match self.grids.step(view, start, &mut (), &mut out) {
            Ok(end) if out.len() == 1 => {
                let next = text::next_content(view, end, self.cells())?;
                Ok(Some(next.map(|next| Line::at(view, next)).transpose()?))
            }
            Err(ParseError::Incomplete) => Err(ParseError::Incomplete),
            _ => Ok(None),
        }
    }

    /// Whether the text ends at `at`, or has one grid before its end or the next heading.
    fn goes_on_with(&self, heading: &Heading, view: View<'_>, at: usize) -> Parsed<bool> {
        Ok(match self.line_after_grid(view, at)? {
            Some(next) => next.is_none_or(|line| heading.matches(view, line)),
            None => heading.is_rule && text::next_content(view, at, self.cells())?.is_none(),
        })
    }

    /// Asks the parser about the text after a heading, and remembers its answer.
    #[cold]
    fn learn(&self, text: &[u8], bodies: &mut Bodies) -> Option<Body> {
        let view = View { bytes: &text[..text.len().min(MAX_BODY_LEN)], origin: 0, last: false };
        let rest_of_heading =
            Line::at(view, 0).ok().filter(|rest| text::trimmed(rest.text(view)).is_empty())?;
        let (mut at, out) = (rest_of_heading.next, &mut bodies.trial);
        out.needs = Needs { spans: true, ..Needs::MASKS };
        out.clear();
        while out.len() == 0 {
            view.bytes.get(at)?;
            at =
                self.grids.step(view, at, &mut (), out).ok().filter(|_| out.findings.is_empty())?;
        }
        // After a CR, the parser has looked at the next byte too.
        let span = out.spans.get(0).filter(|_| text[at - 1] == b'\n')?;
        let body = Body { mask: out.masks[0], span: [span.start as u16, span.end as u16] };
        if bodies.known.get(0, text, 0..at).is_none() {
            bodies.known.insert(0, &text[..at], body);
        }
        bodies.len = at;
        Some(body)
    }
}

impl<P: Parser<State = ()>> Parser for WithHeadings<P> {
    type State = Due;
    type Memory = Bodies;

    #[inline]
    fn step(&self, view: View<'_>, at: usize, due: &mut Due, out: &mut Records) -> Parsed<usize> {
        if *due == Due::Any {
            return self.grids.step(view, at, &mut (), out);
        }
        if let Some(filler) = Filler::at(view, at, self.cells())? {
            return Ok(filler::pass(filler, view, self.cells(), out));
        }
        let line = Line::at(view, at)?;
        let text = text::trimmed(line.text(view));
        match (std::mem::replace(due, Due::Any), &self.leading) {
            (Due::First, Some(heading)) => *due = Due::Grid(heading.clone()),
            (Due::First, None) => *due = Due::Second,
            (Due::Second | Due::Any, _) => {
                if let Some(rule) = Heading::new(text, self.cells()).filter(|line| line.is_rule)
                    && self.goes_on_with(&rule, view, line.next)?
                {
                    *due = Due::Grid(Arc::new(rule));
                }
            }
            (Due::Heading(heading), _) if heading.matches(view, line) => {
                if out.needs.finds_dropped && text != heading.first {
                    out.findings.push(Finding::dropped(at, "a heading with an id", false));
                }
                *due = Due::Grid(heading);
            }
            (Due::Heading(heading), _) => {
                let [found, first] = [text, &heading.first].map(quoted);
                let message =
                    format!("found {found}, expected a line like {first} before each grid");
                return Err(ParseError::bad(at, message));
            }
            (Due::Grid(heading), _) if heading.matches(view, line) => {
                let message =
                    format!("found {} with no grid before it, expected one", quoted(text));
                return Err(ParseError::bad(at, message));
            }
            (Due::Grid(heading), _) => *due = Due::Heading(heading),
        }
        if matches!(due, Due::Grid(_)) {
            return Ok(line.next);
        }
        let before = out.len();
        let end = self.grids.step(view, at, &mut (), out)?;
        if matches!(due, Due::Heading(_)) && out.len() == before {
            return Err(ParseError::bad(at, format!("found {}, expected a grid", quoted(text))));
        }
        Ok(end)
    }

    /// Reads grids with numbered headings. The text from the end of a heading to the end of its
    /// grid is looked up, at the length that the last one had.
    fn scan(
        &self,
        _: Simd,
        bytes: &[u8],
        start: usize,
        due: &Due,
        bodies: &mut Bodies,
        out: &mut Records,
    ) -> Taken {
        let Needs { answers, originals, finds_dropped, .. } = out.needs;
        let Due::Heading(heading) = due else { return Taken::NOTHING };
        if answers || originals || finds_dropped {
            return Taken::NOTHING;
        }
        let mut end = start;
        while out.len() < BATCH_LEN {
            let empty_lines = bytes[end..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
            let Some(body @ [_, ..]) = heading.strip(&bytes[end + empty_lines..]) else { break };
            let known =
                body.get(..bodies.len).and_then(|_| bodies.known.get(0, body, 0..bodies.len));
            let Some(Body { mask, span }) = known.or_else(|| self.learn(body, bodies)) else {
                break;
            };
            let at = bytes.len() - body.len();
            end = at + bodies.len;
            out.push(mask, at + usize::from(span[0])..at + usize::from(span[1]));
        }
        Taken { len: end - start, lines: None, goes_on: out.len() == BATCH_LEN }
    }

    fn is_settled(&self, due: &Due) -> bool {
        *due != Due::Second
    }

    fn has_few_lines(&self, due: &Due) -> bool {
        !matches!(due, Due::Heading(heading) if heading.is_numbered())
    }

    fn finish(&self, view: View<'_>, due: &Due) -> Parsed<()> {
        match due {
            Due::Grid(heading) if !heading.is_rule => {
                Err(ParseError::at_end(view.bytes.len(), "a grid below the last heading"))
            }
            _ => Ok(()),
        }
    }

    fn cells(&self) -> &Cells {
        self.grids.cells()
    }
}

/// The text from the end of a heading to the end of its grid, as the parser reads it.
#[derive(Clone, Copy)]
struct Body {
    mask: u16,
    span: [u16; 2],
}

/// What the scan remembers.
#[derive(Default)]
struct Bodies {
    known: Memo<Body>,
    /// The length of the last body.
    len: usize,
    trial: Records,
}
