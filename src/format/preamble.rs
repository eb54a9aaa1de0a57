//! Accounts for the leading lines of a text. Each is filler, a title, a comment that hides a grid,
//! the header, or the first record.

use super::detector::{Detected, Detector, PROSE_SEARCHED};
use super::{Body, Format, Opened, Options};
use super::{cases, csv, filler, look_ahead};
use crate::batch::Ledger;
use crate::error::{Finding, FindingKind, Hint, ParseError, Parsed, Result};
use crate::source::Source;
use crate::text::{self, Filler, Line, titles};

/// Detects the format of a text, enters its leading lines in the ledger, and moves past them.
pub(super) fn open(
    source: &mut Source<'_>,
    ledger: &mut Ledger,
    options: &Options,
) -> Result<Opened> {
    loop {
        let (found, len, findings) = look_ahead(source, &ledger.cursor, |view| {
            let mut text = Detector::new(view, options);
            let (mut found, len) = match first_content(&text)? {
                FirstContent::At(first) => (Some(text.detect(first)?), 0),
                FirstContent::NotBefore(end) => (behind_comments(&text, end)?, end),
            };
            let mut findings =
                account(&text, found.as_ref().map_or(len, |found| found.heading), found.as_ref())?;
            if let Some(found) = &mut found {
                findings.append(&mut found.findings);
            }
            let len = found.as_ref().map_or(len, |found| found.start);
            Ok((found, len, findings))
        })?;
        ledger.add_findings(source.peek(len)?.bytes, 0, findings)?;
        source.consume(len, &mut ledger.cursor);
        if let Some(Detected { decoder, layout, answer_field, .. }) = found {
            ledger.answer_field = answer_field;
            return Ok(Opened { body: Body::Stream(decoder), layout });
        }
    }
}

enum FirstContent {
    At(usize),
    /// Everything before this offset is filler. That is the whole text, or as much as is examined
    /// at once.
    NotBefore(usize),
}

fn first_content(text: &Detector<'_>) -> Parsed<FirstContent> {
    // A line of a log may start with a comment sign.
    if text.options.format == Some(Format::Log) && text.view.get(0)?.is_some() {
        return Ok(FirstContent::At(0));
    }
    let mut at = 0;
    while at < PROSE_SEARCHED && text.view.get(at)?.is_some() {
        match Filler::at(text.view, at, &text.options.cells)? {
            Some(filler) => at = filler.line.next,
            None => return Ok(FirstContent::At(at)),
        }
    }
    Ok(FirstContent::NotBefore(at))
}

/// Handles a text that has only filler up to `end`. Returns a reading if the comments hold the
/// records, or if the text ends there, and `None` to search further.
fn behind_comments(text: &Detector<'_>, end: usize) -> Parsed<Option<Detected>> {
    let Detector { view, options, .. } = *text;
    let comments = text.comments_above(end)?;
    if !comments.is_empty()
        && let Some(cases) = cases::survey(text, end)?.any(text)
    {
        return Ok(Some(cases));
    }
    let holds_grid = |line: &&Line| titles::holds_grid(line.text(view), &options.cells);
    // A grid after `# ` with a space is more likely commented out than a row with an id like `#17`.
    let is_attached =
        |line: &&Line| !matches!(line.text(view), [b'#', b' ', ..] | [b'/', b'/', b' ', ..]);
    if let Some(&first) = comments.iter().find(holds_grid).filter(is_attached)
        && text.allows(Format::Csv)
        && let Some(table) = csv::among_comments(text, first)?
    {
        return Ok(Some(table));
    }
    if view.get(end)?.is_some() {
        return Ok(None);
    }
    let looks_like_cells = |line: &&Line| {
        let line = text::trimmed(line.text(view));
        titles::is_in_other_cells(line)
            && (line.len() == 9 || line.iter().any(|&byte| byte != line[0]))
            && !line.contains(&b' ')
            || titles::holds_other_cells(line, &options.cells)
    };
    match comments.iter().find(looks_like_cells) {
        Some(line) => {
            let message = "found only comments, and this one looks like cells; expected a grid";
            Err(ParseError::bad(line.start, message).hinting(Hint::NAME_CELLS))
        }
        None => text.nothing().map(Some),
    }
}

/// The findings on the lines before `end`, none of which is a record or the header.
fn account(text: &Detector<'_>, end: usize, found: Option<&Detected>) -> Parsed<Vec<Finding>> {
    let Detector { view, options, .. } = *text;
    let has_rules = found.is_some_and(|found| found.has_rules);
    let mut findings = Vec::new();
    let mut at = 0;
    while at < end {
        let line = Line::at(view, at)?;
        let finding = match Filler::at(view, at, &options.cells)? {
            Some(_) => filler::hidden_grid(line, view, &options.cells),
            None if has_rules && titles::is_rule(line.text(view), &options.cells) => None,
            None => Some(filler::on_line(FindingKind::Title, line, view)),
        };
        if let Some(finding) = finding {
            finding.add_to(&mut findings);
        }
        at = line.next;
    }
    Ok(findings)
}
