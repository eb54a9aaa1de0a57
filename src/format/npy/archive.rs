//! `npz`: arrays in a zip archive. One holds the grids, and others may hold answers and groups.

use std::io::{self, BufReader, Read};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use super::elements::Elements;
use super::parser::Npy;
use crate::batch::{BATCH_LEN, Layout, Ledger, Records, Remark, Segment};
use crate::column::{Choice, Chosen, Columns, Names};
use crate::error::{Error, Hint, ParseError, Parsed, Place, Result, quoted};
use crate::exec::Cancel;
use crate::format::registry::Reader;
use crate::format::{Body, Opened, Options};
use crate::simd::Simd;
use crate::source::{Addressing, Cursor, Input, Source, Stored, StoredReader};

pub(in crate::format) const READER: Reader = Reader::Binary { magic: &[b"PK\x03\x04"], open };

fn open(source: &mut Source<'_>, ledger: &mut Ledger, options: &Options) -> Result<Opened> {
    let name = source.name().to_owned();
    let mut archive = Archive::new(&name, source.take_stored()?)?;
    let mut remarks = Vec::new();
    let Chosen { grid, answer, groups } =
        archive.choose(&options.choice, &mut remarks).map_err(|error| archive.refused(error))?;
    ledger.answer_field =
        answer.map(|array| String::from_utf8_lossy(&archive.names[array]).into_owned());
    source.meter().raise_to(archive.stored.len());
    if answer.is_some() || groups.iter().any(Option::is_some) {
        ledger.cursor.addressing = Addressing::Rows;
        ledger.remark(&[], 0, remarks)?;
        let rows = Rows::new(&mut archive, grid.first, answer, &groups, options)?;
        let layout = Layout::Array { record_len: rows.npy.record_len() };
        return Ok(Opened {
            body: Body::Segments(Box::new(std::iter::once(Ok(Box::new(rows) as Box<dyn Segment>)))),
            layout,
        });
    }
    source.replace(archive.member(grid.first)?)?;
    super::open(source, ledger, options)
}

struct Archive<'a> {
    name: &'a str,
    stored: Stored,
    zip: ZipArchive<BufReader<StoredReader>>,
    /// Of the arrays, without `.npy`.
    names: Vec<Vec<u8>>,
}

impl<'a> Archive<'a> {
    fn new(name: &'a str, stored: Stored) -> Result<Self> {
        let zip = ZipArchive::new(BufReader::new(stored.reader(0)))
            .map_err(|error| damaged(name, error))?;
        let names: Option<Vec<Vec<u8>>> =
            zip.file_names().map(|member| Some(member.strip_suffix(".npy")?.into())).collect();
        let is_spreadsheet =
            zip.file_names().any(|member| member.starts_with("xl/") || member == "content.xml");
        let message = match names {
            Some(names) => return Ok(Self { name, stored, zip, names }),
            None if is_spreadsheet => "found a spreadsheet, which is not read; save it as CSV",
            None => "found a zip archive that is no npz; unzip it, and give its folder",
        };
        Err(Error::invalid(message).at(Place::whole(name)))
    }

    fn choose(&self, choice: &Choice, remarks: &mut Vec<Remark>) -> Parsed<Chosen> {
        // The verdicts are never written into the archive, so any name is free.
        let choice = &Choice { added: None, ..choice.clone() };
        let names = Names { names: &self.names, choice, at: 0 };
        let only = (self.names.len() == 1 && choice.grid.is_none()).then_some(0);
        let Some(first) = names.grid_by_name()?.or(only).or(names.numbered(choice.grid.as_deref()))
        else {
            let labels: Vec<_> =
                (0..self.names.len().min(8)).map(|array| names.label(array)).collect();
            let message = format!(
                "found the arrays {}, expected one named {}",
                labels.join(", "),
                quoted(choice.grid().as_bytes())
            );
            return Err(ParseError::bad(0, message).hinting(Hint::NAME_OTHER_COLUMN));
        };
        names.choose(Columns { first, count: 1 }, remarks)
    }

    fn refused(&self, error: ParseError) -> Error {
        error.into_error(Place::whole(self.name))
    }

    fn member(&mut self, index: usize) -> Result<Member> {
        let entry = self.zip.by_index_raw(index).map_err(|error| damaged(self.name, error))?;
        let start = entry.data_start().unwrap_or(u64::MAX);
        let range = self
            .stored
            .range(start, entry.compressed_size())
            .map_err(|error| damaged(self.name, error))?;
        let stored = self.stored.reader(range.start).take(range.end - range.start);
        let bytes: Box<dyn Read + Send> = match entry.compression() {
            CompressionMethod::STORE if !entry.encrypted() => Box::new(stored),
            CompressionMethod::DEFLATE if !entry.encrypted() => {
                Box::new(DeflateDecoder::new(BufReader::with_capacity(128 << 10, stored)))
            }
            _ => {
                let message = "found an array that is encrypted or has another compression, expected what NumPy writes";
                return Err(Error::invalid(message).at(Place::whole(self.name)));
            }
        };
        Ok(Member { bytes: CrcReader::new(bytes), checksum: entry.crc32() })
    }

    fn source(&mut self, index: usize) -> Result<Source<'static>> {
        Source::open(Input::reader(self.name, self.member(index)?), &Cancel::new())
    }
}

fn damaged(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the zip archive is damaged or cut short: {cause}"))
        .at(Place::whole(name))
}

/// The bytes of an array, which end in an error unless their checksum is right.
struct Member {
    bytes: CrcReader<Box<dyn Read + Send>>,
    checksum: u32,
}

impl Read for Member {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self.bytes.read(buffer)? {
            0 if !buffer.is_empty() && self.bytes.crc().sum() != self.checksum => {
                Err(io::Error::new(
                    io::ErrorKind::InvalidData,
                    "an array has a wrong checksum: the file is damaged",
                ))
            }
            len => Ok(len),
        }
    }
}

/// Several arrays, read in step.
struct Rows {
    grids: Source<'static>,
    cursor: Cursor,
    npy: Npy,
    left: u64,
    answers: Option<Elements<'static>>,
    groups: Vec<Option<Elements<'static>>>,
    skip_invalid: bool,
}

impl Rows {
    fn new(
        archive: &mut Archive<'_>,
        grid: usize,
        answer: Option<usize>,
        groups: &[Option<usize>],
        options: &Options,
    ) -> Result<Self> {
        let mut grids = archive.source(grid)?;
        let mut cursor = Cursor::new(archive.name, Simd::best());
        let npy = super::open_array(&mut grids, &mut cursor, options)?;
        let mut beside = |index| {
            let elements = Elements::new(archive.source(index)?)?;
            if elements.left() != npy.grids {
                let message = format!(
                    "found {} values in {}, expected {}: one for each grid",
                    elements.left(),
                    quoted(&archive.names[index]),
                    npy.grids
                );
                return Err(Error::invalid(message).at(Place::whole(archive.name)));
            }
            Ok(elements)
        };
        let answers = answer.map(&mut beside).transpose()?;
        let groups =
            groups.iter().map(|group| group.map(&mut beside).transpose()).collect::<Result<_>>()?;
        Ok(Self {
            grids,
            cursor,
            left: npy.grids,
            npy,
            answers,
            groups,
            skip_invalid: options.tolerance.skip_invalid,
        })
    }

    /// Adds one row to `out`, and tells whether the reading goes on.
    fn read_row(&mut self, out: &mut Records) -> Result<bool> {
        let len = self.npy.record_len();
        let record = self.grids.peek(len)?.bytes.get(..len);
        let record =
            record.ok_or_else(|| Error::invalid(self.npy.cut_short()).at(self.cursor.place()))?;
        let goes_on = match self.npy.mask(record) {
            Ok(mask) => {
                out.push_rows(&[mask]);
                true
            }
            Err(error) => out.push_bad_row(error, None, self.skip_invalid),
        };
        self.grids.consume(len, &mut self.cursor);
        self.left -= 1;
        if !goes_on {
            return Ok(false);
        }
        let index = out.len() - 1;
        for (nth, group) in self.groups.iter_mut().enumerate() {
            if let Some(group) = group {
                out.group_field(nth).set([index], &group.next_text()?);
            }
        }
        let answer = self.answers.as_mut().map(Elements::next_text).transpose()?;
        let read = match answer {
            _ if out.is_bad(index) => Ok(()),
            Some(text) => out.read_answer(index, &text, 0),
            None => {
                out.first_unanswered(index).map_or(Ok(()), |_| Err(ParseError::no_answer(0, None)))
            }
        };
        Ok(read.map_err(|error| out.end_at_row(index, error)).is_ok())
    }
}

impl Segment for Rows {
    fn read(&mut self, out: &mut Records) -> Result<bool> {
        if self.left == 0 {
            // Reading to the end has the checksums looked at.
            if !self.grids.peek(1)?.bytes.is_empty() {
                return Err(Error::invalid(self.npy.overlong()).at(self.cursor.place()));
            }
            self.answers
                .iter_mut()
                .chain(self.groups.iter_mut().flatten())
                .try_for_each(Elements::check_end)?;
            return Ok(false);
        }
        while self.left > 0 && out.len() < BATCH_LEN && self.read_row(out)? {}
        Ok(true)
    }

    fn stored_end(&self) -> u64 {
        0
    }
}
