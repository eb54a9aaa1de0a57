//! Choosing the columns of the grid, the answer and the group, in a table of any format.

use super::{Columns, Sample};

use crate::error::{Finding, FindingKind, Hint, ParseError, Parsed, quoted};
use crate::text;

/// What the user has said about the fields of a record.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Choice {
    pub grid: Option<String>,
    /// Whether the grid's field holds a mask.
    pub masks: bool,
    /// Whether answers are read from the records.
    pub has_answers: bool,
    pub answer: Option<String>,
    /// The fields to group by, the outermost first.
    pub groups: Vec<String>,
    /// The fields in `groups` that the input's path supplies, so that a table need not have them.
    pub partitioned: Vec<String>,
    /// The partitions that a written record gains, unless it has such a field.
    pub gained: Vec<String>,
    /// The name of the field that `annotate` adds. A record must not have it already.
    pub added: Option<String>,
}

impl Choice {
    const DEFAULT_GRID: &str = "grid";

    pub fn grid(&self) -> &str {
        self.grid.as_deref().unwrap_or(Self::DEFAULT_GRID)
    }

    /// The error for a record that already has the field to add.
    pub fn name_taken(at: usize, name: &[u8]) -> ParseError {
        let message = format!("found {}, expected a new name for the verdicts", quoted(name));
        ParseError::bad(at, message).hinting(Hint::CHOOSE_NAME)
    }
}

/// The columns of a table, among which to choose.
#[derive(Clone, Copy)]
pub(crate) struct Names<'a> {
    /// The name of each column. All are empty in a table without a header.
    pub names: &'a [Vec<u8>],
    pub choice: &'a Choice,
    /// Where the table starts, for errors and findings.
    pub at: usize,
}

/// The columns that are read.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Chosen {
    pub grid: Columns,
    pub answer: Option<usize>,
    /// The column of each grouping field, or `None` if the table lacks it.
    pub groups: Vec<Option<usize>>,
}

impl Chosen {
    /// The columns of the grid, then that of the answer, and then those of the groups.
    pub fn all(&self) -> impl Iterator<Item = usize> {
        self.grid.range().chain(self.answer).chain(self.groups.iter().flatten().copied())
    }
}

impl Names<'_> {
    fn named(&self, name: &str) -> impl Iterator<Item = usize> {
        let is_there = self.names.iter().any(|own| text::same_name(own, name));
        let name =
            text::as_dotted_name(name).filter(|_| !is_there).unwrap_or_else(|| name.to_owned());
        (0..self.names.len()).filter(move |&column| text::same_name(&self.names[column], &name))
    }

    /// Finds the column of this name. Two such columns are an error, with `hint`.
    fn only(&self, name: &str, hint: impl Into<Option<Hint>>) -> Parsed<Option<usize>> {
        let mut named = self.named(name);
        let first = named.next();
        if named.next().is_some() {
            let message =
                format!("found two columns named {}, expected one", quoted(name.as_bytes()));
            return Err(ParseError::bad(self.at, message).hinting(hint));
        }
        Ok(first)
    }

    /// Reads `choice` as a column number from 1, and returns that column's index if the table has
    /// it.
    pub fn numbered(&self, choice: Option<&str>) -> Option<usize> {
        choice?.parse::<usize>().ok()?.checked_sub(1).filter(|&column| column < self.names.len())
    }

    /// How a message refers to a column: by its name, or else by its number.
    pub fn label(&self, column: usize) -> String {
        match &self.names[column][..] {
            [] => format!("column {}", column + 1),
            name => quoted(name),
        }
    }

    /// Lists the first few of these columns, and counts the rest.
    fn labels(&self, columns: impl ExactSizeIterator<Item = usize>, separator: &str) -> String {
        const MAX_LISTED: usize = 10;
        let more = columns.len().saturating_sub(MAX_LISTED);
        let labels = Vec::from_iter(columns.take(MAX_LISTED).map(|column| self.label(column)));
        let rest = if more > 0 { format!(" and {more} more") } else { String::new() };
        labels.join(separator) + &rest
    }

    /// Finds the grid's column by its name.
    pub fn grid_by_name(&self) -> Parsed<Option<usize>> {
        let named = self.only(self.choice.grid(), Hint::CHOOSE_COLUMN_BY_NUMBER)?;
        match named {
            None if self.choice.masks && self.choice.grid.is_none() => {
                self.only("mask", Hint::CHOOSE_COLUMN_BY_NUMBER)
            }
            _ => Ok(named),
        }
    }

    /// Returns the columns of a grid that starts at `first`, which the user has chosen. The sample
    /// shows whether there are one, three or nine.
    pub fn grid_at(&self, first: usize, sample: &Sample) -> Columns {
        if self.choice.masks {
            Columns { first, count: 1 }
        } else {
            sample.starting_at(first, self.names.len())
        }
    }

    /// Whether a column's name, such as `id` or `expected`, shows that it is not part of a grid.
    pub fn is_other(&self, column: usize) -> bool {
        let name = &self.names[column];
        text::answer_rank(name, self.choice.answer.as_deref()).is_some()
            || ["", "id", "index"].iter().any(|other| text::same_name(name, other))
    }

    /// Chooses the grid when no column has the grid's name: the column that the user numbered, or
    /// else the only candidate. `candidates` must not be empty.
    pub fn grid_by_content(&self, candidates: &[Columns], sample: &Sample) -> Parsed<Columns> {
        if let Some(first) = self.numbered(self.choice.grid.as_deref()) {
            return Ok(self.grid_at(first, sample));
        }
        if self.choice.grid.is_some() {
            return Err(self.no_grid(self.names.len(), "columns"));
        }
        if let &[only] = candidates {
            return Ok(only);
        }
        let labels = self.labels(candidates.iter().map(|grid| grid.first), " and ");
        let message = format!("found grids in {labels}, expected one such column");
        Err(ParseError::bad(self.at, message).hinting(Hint::CHOOSE_COLUMN))
    }

    /// The error for a table in which none of the first `width` columns is the grid.
    pub fn no_grid(&self, width: usize, what: &str) -> ParseError {
        let labels = self.labels(0..width, ", ");
        let expected = quoted(self.choice.grid().as_bytes());
        let message = format!("found the {what} {labels}, expected one named {expected}");
        ParseError::bad(self.at, message).hinting(Hint::NAME_OTHER_COLUMN)
    }

    /// Returns the finding that the grid's column or the header was inferred from content, if
    /// either was.
    pub fn inferred(&self, grid: Columns, header_is_inferred: bool) -> Option<Finding> {
        let columns = match grid.count {
            1 => self.label(grid.first),
            count => {
                format!("{} to {}", self.label(grid.first), self.label(grid.first + count - 1))
            }
        };
        let is_chosen = self.numbered(self.choice.grid.as_deref()).is_some();
        let detail = match (header_is_inferred, is_chosen) {
            (true, _) => format!("took this line for the header, and {columns} for the grid"),
            (false, false) => format!("took {columns} for the grid"),
            (false, true) => return None,
        };
        Some(Finding::new(FindingKind::Inferred, self.at, detail))
    }

    /// Chooses the answer's and the groups' columns, to go with the columns of the grid.
    pub fn choose(&self, grid: Columns) -> Parsed<Chosen> {
        if let Some(taken) = self.choice.added.as_deref().and_then(|name| self.named(name).next()) {
            return Err(Choice::name_taken(self.at, &self.names[taken]));
        }
        let answer = match self.choice.answer.as_deref() {
            Some(name) => Some(self.required(
                name,
                "answers",
                Hint::CHECK_EXPECTED,
                Some(Hint::CHOOSE_ANSWER_BY_NUMBER),
            )?),
            None if self.choice.has_answers => self.usual_answer(grid)?,
            None => None,
        };
        // Other files of the run may have a column that this one lacks. But without a header there
        // is no telling whether this one has it.
        let has_header = self.names.iter().any(|name| !name.is_empty());
        let group = |name: &String| match self.choice.partitioned.contains(name) {
            true => self.only(name, None),
            false if has_header => Ok(self.only(name, None)?.or(self.numbered(Some(name)))),
            false => self.required(name, "groups", Hint::CHECK_BY, None).map(Some),
        };
        let groups = self.choice.groups.iter().map(group).collect::<Parsed<_>>()?;
        Ok(Chosen { grid, answer, groups })
    }

    /// Finds the column that the user has named or numbered, and fails if there is not exactly one.
    fn required(
        &self,
        name: &str,
        what: &str,
        if_none: Hint,
        if_two: Option<Hint>,
    ) -> Parsed<usize> {
        self.only(name, if_two)?.or(self.numbered(Some(name))).ok_or_else(|| {
            let message = format!(
                "found no column named {}, expected the {what} there",
                quoted(name.as_bytes())
            );
            ParseError::bad(self.at, message).hinting(if_none)
        })
    }

    fn usual_answer(&self, grid: Columns) -> Parsed<Option<usize>> {
        let is_there = |name: &&str| self.named(name).any(|column| !grid.range().contains(&column));
        let Some(best) = text::answer_names(None).find(is_there) else { return Ok(None) };
        let answer = self.only(best, Hint::CHOOSE_ANSWER_BY_NUMBER)?;
        let is_rival = |&column: &usize| {
            let is_other = Some(column) != answer && !grid.range().contains(&column);
            is_other && text::suggested_answer(&self.names[column]).is_some()
        };
        match (0..self.names.len()).find(is_rival) {
            Some(rival) => {
                Err(ParseError::rival_answers(self.at, best.as_bytes(), &self.names[rival]))
            }
            None => Ok(answer),
        }
    }
}
