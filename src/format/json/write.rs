//! Writing grids and verdicts as JSON.

use crate::batch::{Encoding, Frame, Headed, Out, Wording};
use crate::board::{Grid, Table};
use crate::error::{Error, Result};
use crate::format::contract::GridWriter;

pub(in crate::format) const LINES_OF_GRIDS: GridWriter =
    GridWriter::bare(|grid| format!("{}\n", rows(grid)).into_bytes());

pub(in crate::format) const ARRAY_OF_GRIDS: GridWriter = GridWriter {
    record: LINES_OF_GRIDS.record,
    frame: |_| Box::new(ArrayFrame { is_open: false }),
};

fn rows(grid: Grid) -> String {
    let rows = grid.rows().map(|[a, b, c]| format!(r#"["{a}","{b}","{c}"]"#));
    format!("[{}]", rows.join(","))
}

pub(in crate::format) fn verdicts(table: &Table) -> Encoding {
    let ending =
        |grid| format!(",\"grid\":\"{grid}\",\"result\":{}}}\n", table.get(grid)).into_bytes();
    let invalid = b",\"grid\":null,\"result\":\"invalid\"}\n".to_vec();
    let endings = Grid::all().map(ending).chain([invalid]).collect();
    let wording = Wording::Numbered { opening: b"{\"index\":", endings };
    Encoding { wording, frame: Headed::boxed("") }
}

/// Wraps records of one line each into a JSON array.
struct ArrayFrame {
    is_open: bool,
}

impl Frame for ArrayFrame {
    fn write(&mut self, records: &[u8], out: Out<'_>) -> Result<()> {
        let mut items = Vec::with_capacity(records.len() + records.len() / 8);
        let mut start = 0;
        for end in memchr::memchr2_iter(b'\n', b'\r', records) {
            // A line may end in CRLF, and in a comma or a semicolon of its own.
            let line = &records[start..end];
            start = end + 1;
            if let Some(last) = line.iter().rposition(|byte| !b",; \t".contains(byte)) {
                items.extend(if self.is_open { b",\n" } else { b"[\n" });
                items.extend(&line[..=last]);
                self.is_open = true;
            }
        }
        out.write_all(&items).map_err(Error::write)
    }

    fn finish(&mut self, out: Out<'_>) -> Result<()> {
        out.write_all(if self.is_open { b"\n]\n" } else { b"[]\n" }).map_err(Error::write)
    }
}
