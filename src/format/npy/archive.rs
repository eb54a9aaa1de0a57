//! `npz`: arrays in a zip archive. One holds the grids, and others may hold answers and groups.

use std::io::{self, BufReader, Read};

use flate2::CrcReader;
use flate2::bufread::DeflateDecoder;
use zip::{CompressionMethod, ZipArchive};

use super::beside::ArraysInStep;
use super::elements::Elements;
use crate::batch::{Layout, Ledger, Segment};
use crate::column::{Choice, Chosen, Columns, Names};
use crate::error::{Error, Parsed, Place, Result, quoted};
use crate::exec::Cancel;
use crate::format::contract::Reader;
use crate::format::{Body, Opened, Options};
use crate::source::{Addressing, Cursor, Input, Source, Stored, StoredReader};

pub(in crate::format) const READER: Reader = Reader::Binary { magic: &[b"PK\x03\x04"], open };

fn open(source: &mut Source<'_>, ledger: &mut Ledger, options: &Options) -> Result<Opened> {
    let name = source.name().to_owned();
    let mut archive = Archive::new(&name, source.take_stored()?)?;
    let chosen = archive.choose(&options.choice);
    let chosen = chosen.map_err(|error| error.into_error(Place::whole(&name)))?;
    ledger.answer_field =
        chosen.answer.map(|array| String::from_utf8_lossy(&archive.names[array]).into_owned());
    source.meter().raise_to(archive.stored.len());
    let has_other_arrays = archive.names.len() > 1;
    if chosen.all().count() == 1 {
        source.replace(archive.member(chosen.grid.first)?)?;
        let npy = super::open_array(source, &mut ledger.cursor, options)?;
        let layout = Layout::Array { record_len: npy.record_len(), has_other_arrays };
        return Ok(Opened { layout, ..super::opened(npy) });
    }
    ledger.cursor.addressing = Addressing::Rows;
    let mut grids = archive.source(chosen.grid.first)?;
    let mut cursor = Cursor::new(&name, ledger.cursor.simd);
    let npy = super::open_array(&mut grids, &mut cursor, options)?;
    let beside = chosen.all().skip(1).map(|index| archive.beside(index, npy.grids));
    let beside = beside.collect::<Result<_>>()?;
    let layout = Layout::Array { record_len: npy.record_len(), has_other_arrays };
    let rows: Box<dyn Segment> =
        Box::new(ArraysInStep::new(grids, cursor, npy, beside, chosen, options));
    Ok(Opened { body: Body::Segments(Box::new(std::iter::once(Ok(rows)))), layout })
}

struct Archive<'a> {
    name: &'a str,
    stored: Stored,
    zip: ZipArchive<BufReader<StoredReader>>,
    /// The names of the arrays, without `.npy`.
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
        let is_inspect_log = zip.file_names().any(|member| member.starts_with("_journal/"))
            || name.ends_with(".eval");
        let error = match names {
            // Data before the archive's start means concatenated files, of which only the last
            // would be read.
            Some(_) if zip.offset() > 0 => Error::invalid(
                "found several npz files joined into one, expected one; pass them as separate files",
            ),
            Some(names) => return Ok(Self { name, stored, zip, names }),
            None if is_spreadsheet => {
                Error::invalid("found a spreadsheet, which is not read; save it as CSV")
                    .for_lack_of_grids()
            }
            None if is_inspect_log => Error::invalid(
                "found an Inspect log in its zip format, which is not read; convert it with \
                 `inspect log convert --to json`",
            ),
            None => {
                Error::invalid("found a zip archive that is no npz; unzip it, and give its folder")
                    .for_lack_of_grids()
            }
        };
        Err(error.at(Place::whole(name)))
    }

    fn choose(&self, choice: &Choice) -> Parsed<Chosen> {
        // The verdicts are never written into the archive, so any name is free.
        let choice = &Choice { added: None, ..choice.clone() };
        let names = Names { names: &self.names, choice, at: 0 };
        let only = (self.names.len() == 1 && choice.grid.is_none()).then_some(0);
        let first = names.grid_by_name()?.or(only).or(names.numbered(choice.grid.as_deref()));
        let first = first.ok_or_else(|| names.no_grid(self.names.len(), "arrays"))?;
        names.choose(Columns { first, count: 1 })
    }

    /// Opens an array of answers or groups, which must have one value for each of the `grids`.
    fn beside(&mut self, index: usize, grids: u64) -> Result<Elements<'static>> {
        let elements = Elements::new(self.source(index)?)?;
        if elements.left() != grids {
            let (found, array) = (elements.left(), quoted(&self.names[index]));
            let message =
                format!("found {found} values in {array}, expected {grids}: one for each grid");
            return Err(Error::invalid(message).at(Place::whole(self.name)));
        }
        Ok(elements)
    }

    fn member(&mut self, index: usize) -> Result<ArchiveMember> {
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
        Ok(ArchiveMember { bytes: CrcReader::new(bytes), checksum: entry.crc32() })
    }

    fn source(&mut self, index: usize) -> Result<Source<'static>> {
        Source::open(Input::reader(self.name, self.member(index)?), &Cancel::new())
    }
}

fn damaged(name: &str, cause: impl std::fmt::Display) -> Error {
    Error::invalid(format!("the zip archive is damaged or cut short: {cause}"))
        .at(Place::whole(name))
}

/// Reads one array of an archive, and fails at its end if the checksum is wrong.
struct ArchiveMember {
    bytes: CrcReader<Box<dyn Read + Send>>,
    checksum: u32,
}

impl Read for ArchiveMember {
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
