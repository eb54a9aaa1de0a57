//! Runs a parser on trial input, to learn how it would read that, and keeps nothing.

use super::Parser;
use super::scan::{LineRecord, LinesRead};
use crate::batch::{Original, Records};
use crate::error::ParseError;
use crate::source::View;

pub(super) struct Probe<'a, P: Parser> {
    pub parser: &'a P,
    /// The state in which the parser starts, and to which it must return.
    pub state: &'a P::State,
    pub origin: u64,
    pub out: &'a mut Records,
}

impl<P: Parser> Probe<'_, P> {
    /// Returns the mask and the end of the first record, provided that a template could reproduce
    /// all that the parser gives for it.
    pub fn first_record(&mut self, bytes: &[u8]) -> Option<(u16, usize)> {
        let end = self.steps(bytes, 1).ok()??;
        let spans_all = self.out.spans.get(0).is_none_or(|span| span == (0..end));
        (self.out.len() == 1 && self.is_plain() && spans_all).then(|| (self.out.masks[0], end))
    }

    /// Returns how the parser reads these whole lines, without seeing what follows them.
    pub fn lines(&mut self, bytes: &[u8]) -> LinesRead {
        match self.steps(bytes, 2) {
            Err(ParseError::Bad(_)) => LinesRead::Declined,
            _ if self.out.len() > 1 => LinesRead::Declined,
            Ok(None) | Err(ParseError::Incomplete) => LinesRead::Unfinished,
            _ if !self.is_plain() => LinesRead::Declined,
            _ if self.out.len() == 0 => LinesRead::Filler,
            _ => {
                let span = self.out.spans.get(0).unwrap_or_default();
                LinesRead::Record(LineRecord {
                    mask: self.out.masks[0],
                    answer: self.out.answers.first().copied().flatten(),
                    span: [span.start, span.end].map(|at| (bytes.len() - at) as u16),
                })
            }
        }
    }

    /// Steps until `records` records are read or the bytes end. Returns the offset reached, or
    /// `None` if the state has changed.
    fn steps(&mut self, bytes: &[u8], records: usize) -> Result<Option<usize>, ParseError> {
        let view = View { bytes, origin: self.origin, last: false };
        let mut state = self.state.clone();
        let mut at = 0;
        self.out.clear();
        while self.out.len() < records && at < bytes.len() {
            at = self.parser.step(view, at, &mut state, self.out)?;
        }
        Ok((state == *self.state).then_some(at))
    }

    /// Whether the step gave nothing but a valid mask, its span and its answer.
    fn is_plain(&self) -> bool {
        let out = &self.out;
        let is_sound = !out.is_bad(0) && out.first_unanswered(0).is_none();
        let has_no_text = out.originals.iter().all(|original| *original == Original::default());
        is_sound && has_no_text && out.groups.is_empty() && out.findings.is_empty()
    }
}
