//! Deciding for each input whether records are copied, and in which format the others are written.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use super::FilterFormat;
use crate::batch::{Frame, Framing, Headed, Layout, RowStore, TableHeader};
use crate::error::{Error, Hint, Result};
use crate::exec::lock;
use crate::format::OutputFormat;
use crate::sink::{Copier, Copying, Encoded};
use crate::text;

pub(super) struct Copies {
    /// Without it, each input's records are written in its own format.
    to: Option<FilterFormat>,
    /// JSON objects are copied even where they are not whole lines.
    whole_records: bool,
    /// What helps if the inputs cannot share one output.
    pub hint_on_mixing: Option<Hint>,
    encoded: Mutex<HashMap<OutputFormat, Encoded>>,
}

impl Copies {
    pub fn new(to: Option<FilterFormat>, whole_records: bool) -> Self {
        Self { to, whole_records, hint_on_mixing: None, encoded: Mutex::default() }
    }

    fn copying(&self, layout: &Layout) -> Copying {
        let copies_objects =
            self.whole_records && matches!(layout, Layout::Json { has_objects: true, .. });
        let has_lines = matches!(
            layout,
            Layout::Lines
                | Layout::Masks
                | Layout::Columns(_)
                | Layout::Table(_)
                | Layout::Json { by_line: true, .. }
        );
        let as_they_stand =
            if matches!(layout, Layout::Columns(_)) { Copying::Rows } else { Copying::Lines };
        match self.to {
            None | Some(FilterFormat::Original | FilterFormat::OriginalIf(OutputFormat::Jsonl))
                if copies_objects =>
            {
                Copying::Objects
            }
            None | Some(FilterFormat::Original) if has_lines => as_they_stand,
            Some(FilterFormat::OriginalIf(format)) if format.fits(layout) => as_they_stand,
            _ => Copying::Grids,
        }
    }

    /// The format of the records that are not copied.
    fn format(&self, layout: &Layout) -> OutputFormat {
        match (self.to, layout) {
            // Only JSON can have such a record among those that are.
            (_, Layout::Json { .. }) if self.copying(layout) != Copying::Grids => {
                OutputFormat::Jsonl
            }
            (Some(FilterFormat::OriginalIf(format) | FilterFormat::Convert(format)), _) => format,
            (None, Layout::Json { .. }) => OutputFormat::Json,
            (None, Layout::Blocks) => OutputFormat::Blocks,
            (None, Layout::Array { .. }) => OutputFormat::Npy,
            (None, Layout::Packed) => OutputFormat::G9,
            _ => OutputFormat::Lines,
        }
    }

    pub fn copier(&self, layout: &Layout) -> Copier {
        let format = self.format(layout);
        let encoded = lock(&self.encoded)
            .entry(format)
            .or_insert_with(|| Encoded::new(format.phrases()))
            .clone();
        let tell_dropped = !matches!(self.to, Some(FilterFormat::Convert(_)));
        Copier::new(self.copying(layout), encoded, tell_dropped)
    }

    /// The table of an input whose rows are copied from it.
    fn store<'a>(&self, layout: &'a Layout) -> Option<&'a Arc<dyn RowStore>> {
        match layout {
            Layout::Columns(store) if self.copying(layout) == Copying::Rows => Some(store),
            _ => None,
        }
    }

    /// The header of an input whose rows are copied.
    fn header<'a>(&self, layout: &'a Layout) -> Option<&'a TableHeader> {
        match layout {
            Layout::Table(header) if self.copying(layout) == Copying::Lines => Some(header),
            _ => None,
        }
    }
}

impl Framing for Copies {
    fn frame(&self, layout: &Layout) -> Result<Box<dyn Frame>> {
        if let Some(store) = self.store(layout) {
            return store.clone().filtered();
        }
        Ok(match self.header(layout) {
            Some(header) => Box::new(Headed(text::with_line_end(header.lines.clone()))),
            None => self.format(layout).frame(None),
        })
    }

    fn check_next(&self, first: &Layout, next: &Layout) -> Result<()> {
        let expected =
            match (self.store(first), self.store(next), self.header(first), self.header(next)) {
                (None, None, None, None) => return Ok(()),
                (Some(first), Some(next), ..) if first.matches(&**next) => return Ok(()),
                (.., Some(first), Some(next)) if first.matches(next) => return Ok(()),
                (None, None, ..) => "one CSV header",
                _ => "one format and schema",
            };
        let message =
            format!("found other columns than in the first file, expected {expected} for all");
        Err(Error::invalid(message).hinting(self.hint_on_mixing))
    }
}
