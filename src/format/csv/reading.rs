//! Builds the parser and the layout of a table that has been recognised.

use super::parser::Csv;
use super::table::{FirstRow, HeaderKind};
use crate::batch::{Layout, TableHeader};
use crate::column::{Columns, Names};
use crate::error::Parsed;
use crate::format::detector::{Detected, Detector};
use crate::format::filler::LeadingLines;
use crate::simd::Separator;
use crate::text::{self, Line, titles};

impl FirstRow<'_> {
    /// Builds the reading of the table. Without a header, some of the `comments` above may be its
    /// first rows.
    pub fn table(&self, grid: Columns, kind: HeaderKind, comments: &[Line]) -> Parsed<Detected> {
        let Detector { view, options, leading_lines } = self.text;
        let line = self.row.line;
        let header = self.header(grid, kind)?;
        let names = Names { names: &header.names, ..self.names() };
        let mut findings = Vec::new();
        if matches!(kind, HeaderKind::None | HeaderKind::Inferred)
            && self.separator != Separator::None
        {
            findings.extend(names.inferred(grid, kind == HeaderKind::Inferred));
        }
        let mut columns = names.choose(grid)?;
        let answer_field = columns.answer.map(|column| match &header.names[column][..] {
            [] => (column + 1).to_string(),
            name => String::from_utf8_lossy(name).into_owned(),
        });
        // As in `lines`, a word after the grid is its answer.
        let ends_with_word = grid.range().end + 1 == self.width()
            && text::answer_word(&self.row.fields[self.width() - 1]).is_some();
        if kind == HeaderKind::None && ends_with_word && options.choice.has_answers {
            columns.answer.get_or_insert(self.width() - 1);
        }
        let header_line = text::trimmed(line.text(*view));
        let leading_lines = LeadingLines {
            header: (kind != HeaderKind::None).then(|| header_line.to_vec()),
            ..leading_lines.clone()
        };
        let csv = Csv {
            cells: options.cells.clone(),
            separator: self.separator,
            width: self.width(),
            columns,
            masks: options.choice.masks,
            names: if kind == HeaderKind::None { Vec::new() } else { header.names.clone() },
            has_comments: kind == HeaderKind::None
                || kind == HeaderKind::Commented
                || header_line.starts_with(b"#"),
            skip_invalid: options.policy.skip_invalid,
            leading_lines,
        };
        let first_row = comments
            .iter()
            .find(|&&comment| kind == HeaderKind::None && !csv.is_comment(*view, comment));
        let heading = first_row.map_or(line.start, |row| row.start);
        let start =
            if kind == HeaderKind::None { heading } else { line.start + header.lines.len() };
        let has_rules = self.separator.is_drawn();
        Ok(Detected {
            heading,
            has_rules,
            findings,
            answer_field,
            ..Detected::new(csv, Layout::Table(header), start)
        })
    }

    fn header(&self, grid: Columns, kind: HeaderKind) -> Parsed<TableHeader> {
        let view = self.text.view;
        let line = self.row.line;
        let mut header = TableHeader {
            lines: Vec::new(),
            ends: Vec::new(),
            names: vec![Vec::new(); self.width()],
            separator: self.separator.byte(),
            has_other_columns: self.width() > grid.count,
            has_byte_order_mark: false,
        };
        if kind == HeaderKind::None {
            return Ok(header);
        }
        header.names.clone_from(&self.row.fields);
        header.ends.push(self.row.end - line.start);
        let mut end = line.next;
        // A rule of dashes below the names is part of the header.
        let can_have_rule = self.separator.is_drawn() || self.separator == Separator::None;
        if can_have_rule && view.get(end)?.is_some_and(|byte| b"-=+|: ".contains(&byte)) {
            let rule = Line::at(view, end)?;
            if titles::is_rule(rule.text(view), self.cells()) {
                let drawn = rule.text(view).trim_ascii_end();
                header.ends.push(
                    rule.start - line.start + drawn.len()
                        - usize::from(self.separator == Separator::Bars),
                );
                end = rule.next;
            }
        }
        header.lines = view.bytes[line.start..end].to_vec();
        Ok(header)
    }
}
