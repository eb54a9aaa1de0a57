//! Recognising a table: its separator, its header, and its columns.

use super::header::{Below, HeaderRules, RowRole, SplitRow};
use crate::column::{Columns, Kind, Names, Sample, Sampler};
use crate::error::{Hint, ParseError, Parsed};
use crate::format::Options;
use crate::format::detector::{Detected, Detector};
use crate::simd::Separator;
use crate::source::View;
use crate::text::{self, Cells, Line, spelling, titles};

/// The separators that programs write, in the order in which they are tried. The comma comes late,
/// since it also occurs in numbers and in grids.
const WRITTEN: [Separator; 4] =
    [Separator::Byte(b'\t'), Separator::Byte(b';'), Separator::Byte(b','), Separator::None];
/// The separators of tables that are laid out for people. They also occur in titles and in grids,
/// so they are tried last, and must pass [`FirstRow::is_drawn_alike`].
const DRAWN: [Separator; 3] = [Separator::Bars, Separator::Byte(b'|'), Separator::Spaces];

/// Recognises a table that starts at the line at `at`, or at a comment above it.
///
/// The line is split at each separator. A column that the user numbered is tried first, then a
/// header that names the grid's column, and only then the content of the rows.
pub(super) fn recognize(text: &Detector<'_>, at: usize) -> Parsed<Option<Detected>> {
    let mut comments = text.comments_above(at)?;
    let at = match comments.last() {
        Some(&above) if is_numbered_header(text, above, at)? => {
            comments.pop();
            above.start
        }
        _ => at,
    };
    for separators in [&WRITTEN[..], &DRAWN] {
        let mut readings = Vec::new();
        for &separator in separators {
            readings.extend(FirstRow::at(text, at, separator)?);
        }
        for rule in [FirstRow::by_number, FirstRow::by_name] {
            for row in &readings {
                if let Some(table) = rule(row, &comments)? {
                    return Ok(Some(table));
                }
            }
        }
        for row in &readings {
            if let Some(table) = row.by_content(&comments)? {
                return Ok(Some(table));
            }
        }
    }
    Ok(None)
}

/// Whether a line that looks like a comment is a header whose first column is named `#`. It must
/// have as many fields as the row at `below`, which must hold a grid or a mask.
fn is_numbered_header(text: &Detector<'_>, line: Line, below: usize) -> Parsed<bool> {
    let Options { cells, choice, no_header, .. } = text.options;
    let separator = match text::trimmed(line.text(text.view)) {
        [b'#', b'\t', ..] => b'\t',
        [b'#', rest @ ..] => text::trimmed(rest).first().copied().unwrap_or_default(),
        _ => return Ok(false),
    };
    if *no_header || !b",;|\t".contains(&separator) {
        return Ok(false);
    }
    let row = |at| SplitRow::at(text.view, at, Separator::Byte(separator));
    let (Some(header), Some(first)) = (row(line.start)?, row(below)?) else { return Ok(false) };
    let is_record = titles::holds_grid(first.line.text(text.view), cells) || choice.masks;
    let is_rule = titles::is_rule(first.line.text(text.view), cells);
    Ok(is_rule || is_record && header.fields.len() == first.fields.len())
}

/// The error for a text whose line at `at` looks like a header, but lacks the grid's column.
pub(in crate::format) fn lacks_column(
    text: &Detector<'_>,
    at: usize,
) -> Parsed<Option<ParseError>> {
    for separator in WRITTEN.into_iter().chain([Separator::Bars, Separator::Byte(b'|')]) {
        if let Some(first) = FirstRow::at(text, at, separator)?
            && first.width() > 1
            && first.names().grid_by_name()?.is_none()
            && first.names().numbered(text.options.choice.grid.as_deref()).is_none()
            && first.below(Some(1))?.with_width(first.width()) == 1
        {
            return Ok(Some(first.names().no_grid(first.width(), "columns")));
        }
    }
    Ok(None)
}

/// Recognises a table in which every row starts with a comment sign, as with ids like `#17`.
/// `first` is the first line that holds a grid.
pub(in crate::format) fn among_comments(
    text: &Detector<'_>,
    first: Line,
) -> Parsed<Option<Detected>> {
    let table = recognize(text, first.start)?;
    Ok(table.filter(|table| table.start <= first.start))
}

/// How a table's header was identified.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum HeaderKind {
    None,
    /// The header names the grid's column.
    Named,
    /// The header names the grid's column, behind a comment sign.
    Commented,
    Inferred,
}

/// The first row of a table, which may be its header.
#[derive(Clone)]
pub(super) struct FirstRow<'a> {
    pub text: &'a Detector<'a>,
    pub separator: Separator,
    pub row: SplitRow,
}

impl<'a> FirstRow<'a> {
    fn at(text: &'a Detector<'a>, at: usize, separator: Separator) -> Parsed<Option<Self>> {
        if separator.is_drawn() {
            let line = text.line(at)?;
            let has_outer_bars = line.starts_with(b"|") && line.ends_with(b"|");
            if has_outer_bars != (separator == Separator::Bars)
                || titles::is_rule(line, &text.options.cells)
            {
                return Ok(None);
            }
        }
        let Some(row) = SplitRow::at(text.view, at, separator)? else { return Ok(None) };
        let mut first = Self { text, separator, row };
        if (first.width() > 1) != (separator != Separator::None) && separator != Separator::Bars {
            return Ok(None);
        }
        if separator == Separator::Spaces {
            let below = first.below(None)?;
            // pandas and R print no name above the index.
            if !below.rows.is_empty() && below.with_width(first.width() + 1) == below.rows.len() {
                first.row.fields.insert(0, Vec::new());
            }
        }
        Ok(Some(first))
    }

    pub fn width(&self) -> usize {
        self.row.fields.len()
    }

    pub fn cells(&self) -> &'a Cells {
        &self.text.options.cells
    }

    pub fn names(&self) -> Names<'_> {
        Names {
            names: &self.row.fields,
            choice: &self.text.options.choice,
            at: self.row.line.start,
        }
    }

    fn below(&self, wanted: Option<usize>) -> Parsed<Below> {
        // A column of masks cannot be recognised by its content, so sampling past nulls would not
        // help.
        let wanted = wanted.or(self.text.options.choice.masks.then_some(Sampler::ROWS));
        Below::new(self.text.view, &self.row, self.separator, self.cells(), wanted)
    }

    /// Returns the sample `below`, with this row added as a record.
    fn with_own(&self, below: &Below) -> Sample {
        Sample([vec![self.row.kinds(self.cells())], below.sample.0.clone()].concat())
    }

    fn has_grid_at(&self, grid: Columns) -> bool {
        let fields = &self.row.fields[grid.range()];
        let is_part = |field: &Vec<u8>| match self.text.options.choice.masks {
            true => text::parse_field_mask(field).is_ok(),
            false => spelling::part(
                field,
                self.cells(),
                grid.cells_each(),
                spelling::is_boolean(&fields[0]),
            )
            .is_ok(),
        };
        fields.iter().all(is_part)
    }

    /// Recognises the table by the column that the user numbered. It has no header if this row
    /// holds a grid there.
    fn by_number(&self, comments: &[Line]) -> Parsed<Option<Detected>> {
        let names = self.names();
        let Some(first) = names.numbered(names.choice.grid.as_deref()) else { return Ok(None) };
        let below = self.below(None)?;
        let grid = names.grid_at(first, &self.with_own(&below));
        let is_record = self.has_grid_at(grid) || self.text.options.no_header;
        if self.separator == Separator::None || !self.is_drawn_alike(&below) {
            return Ok(None);
        }
        if is_record {
            return self.table(grid, HeaderKind::None, comments).map(Some);
        }
        // [`Self::by_content`] does not handle masks, so their header is inferred here.
        let has_header = names.choice.masks
            && names.grid_by_name()?.is_none()
            && below.with_width(self.width()) > 0;
        has_header.then(|| self.table(grid, HeaderKind::Inferred, comments)).transpose()
    }

    /// Recognises the table by a header that names the grid's column: this row, or a comment above
    /// it.
    fn by_name(&self, comments: &[Line]) -> Parsed<Option<Detected>> {
        if self.text.options.no_header {
            return Ok(None);
        }
        let has_grid = self.row.fields.iter().any(|name| spelling::any(name, self.cells()).is_ok());
        if !has_grid && let Some(grid) = self.named_grid()? {
            return self.table(grid, HeaderKind::Named, comments).map(Some);
        }
        if self.separator == Separator::None {
            return Ok(None);
        }
        for &comment in comments.iter().rev() {
            if let Some(header) = self.commented_header(comment)?
                && let Some(grid) = header.named_grid()?
                && (self.has_grid_at(grid) || titles::is_null(&self.row.fields[grid.first]))
            {
                return header.table(grid, HeaderKind::Commented, &[]).map(Some);
            }
        }
        Ok(None)
    }

    /// Reads a comment as a header, if it has as many fields as this row.
    fn commented_header(&self, comment: Line) -> Parsed<Option<Self>> {
        let view = View::whole(&self.text.view.bytes[..comment.next]);
        let sign = comment
            .text(view)
            .iter()
            .take_while(|byte| b"#/ \t".contains(byte) && Some(**byte) != self.separator.byte())
            .count();
        for start in [comment.start + sign, comment.start] {
            if let Some(mut row) = SplitRow::at(view, start, self.separator)?
                .filter(|row| row.fields.len() == self.width())
            {
                row.line = comment;
                return Ok(Some(Self { row, ..self.clone() }));
            }
        }
        Ok(None)
    }

    /// Returns the grid's columns, if this row is a header that names the first of them.
    fn named_grid(&self) -> Parsed<Option<Columns>> {
        let Some(first) = self.names().grid_by_name()? else { return Ok(None) };
        // A whole grid in the next row settles the question, which saves taking a full sample.
        let mut below = self.below(Some(1))?;
        let kind_below = below.sample.0.first().and_then(|row| row.get(first)).copied();
        if kind_below != Some(Kind::Grid) || self.separator.is_drawn() {
            below = self.below(None)?;
        }
        let grid = self.names().grid_at(first, &below.sample);
        let is_title = match (self.separator, below.rows.first()) {
            // A line with only the word `grid` is a title if blocks of rows or a JSON document
            // follow it.
            (Separator::None, Some(next)) => {
                kind_below == Some(Kind::Row { digits: false })
                    || kind_below != Some(Kind::Grid)
                        && matches!(next.fields[0][..], [b'[' | b'{', ..])
            }
            (Separator::Spaces, _) => {
                let has_grids = below.sample.0.iter().any(|row| {
                    row.len() == self.width() && below.sample.usual_fields(grid, row) == grid.count
                });
                !(has_grids || self.names().choice.masks) || !self.is_drawn_alike(&below)
            }
            _ => !(self.is_drawn_alike(&below) || kind_below == Some(Kind::Grid)),
        };
        Ok((!is_title).then_some(grid))
    }

    /// The extra test for a separator in [`DRAWN`]: most rows must have this row's width, and the
    /// next row must not be a bare grid. Any other separator passes.
    fn is_drawn_alike(&self, below: &Below) -> bool {
        let is_grid = |row: &SplitRow| {
            spelling::plain(row.line.text(self.text.view), self.cells(), 9).is_ok()
        };
        let are_alike = 2 * (below.with_width(self.width()) + 1) > below.rows.len() + 1;
        !self.separator.is_drawn() || are_alike && !below.rows.first().is_some_and(is_grid)
    }

    /// Recognises the table by finding columns that hold grids, and infers whether this row is a
    /// header.
    fn by_content(&self, comments: &[Line]) -> Parsed<Option<Detected>> {
        let Options { no_header, choice, .. } = self.text.options;
        if choice.masks {
            return Ok(None);
        }
        let below = self.below(None)?;
        let own = Sample(vec![self.row.kinds(self.cells())]);
        let is_sound = !own.candidates(self.width(), |_| false).is_empty();
        let has_shape = self.separator != Separator::None
            && 2 * below.with_width(self.width()) >= below.rows.len();
        if !(is_sound || has_shape) || !self.is_drawn_alike(&below) {
            return Ok(None);
        }
        let sample = if is_sound { self.with_own(&below) } else { below.sample.clone() };
        let may_be_header = !is_sound && !no_header;
        let is_other = |column| may_be_header && self.names().is_other(column);
        let mut candidates = sample.candidates(self.width(), is_other);
        if candidates.is_empty()
            && let Some(first) = self.names().numbered(choice.grid.as_deref())
            && let grid @ Columns { count: 2.., .. } = sample.starting_at(first, self.width())
        {
            candidates.push(grid);
        }
        let Some(&likely) = candidates.first() else {
            return self.refuse_named_cell(&sample).map(|()| None);
        };
        let header = match (HeaderRules { grid: likely, below: &below, cells: self.cells() }) {
            _ if !may_be_header => HeaderKind::None,
            rules => match rules.role(&self.row) {
                RowRole::Title => return Ok(None),
                RowRole::Record => HeaderKind::None,
                RowRole::Header => HeaderKind::Inferred,
            },
        };
        let unnamed = vec![Vec::new(); self.width()];
        let names = if header == HeaderKind::None {
            Names { names: &unnamed, ..self.names() }
        } else {
            self.names()
        };
        let grid = names.grid_by_content(&candidates, &sample)?;
        self.table(grid, header, comments).map(Some)
    }

    /// Refuses nine columns of cells of which one is named like an answer or an id. Otherwise eight
    /// cells and a label would be read as `lines` below a title.
    fn refuse_named_cell(&self, sample: &Sample) -> Parsed<()> {
        let names = self.names();
        let is_all_cells = self.width() == 9 && !sample.candidates(9, |_| false).is_empty();
        let Some(column) = (0..self.width()).find(|&column| {
            is_all_cells && !names.names[column].is_empty() && names.is_other(column)
        }) else {
            return Ok(());
        };
        let message = format!(
            "found {} among nine columns of cells, expected nine without it",
            names.label(column)
        );
        Err(ParseError::bad(names.at, message).hinting(Hint::CHOOSE_COLUMN))
    }
}
