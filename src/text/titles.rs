//! Telling a title from a damaged record.

use super::Cells;

/// Only this much of a line is looked at closely.
const EXAMINED: usize = 4096;

/// A character that is not punctuation, and whether it is a cell.
type Mark = (char, bool);

/// The runs of characters between separators, brackets and quotes.
fn words(line: &[u8], cells: &Cells) -> Vec<Vec<Mark>> {
    let text = String::from_utf8_lossy(&line[..line.len().min(EXAMINED)]);
    let marks: Vec<Mark> = text
        .chars()
        .map(|mark| (mark, cells.first(mark.encode_utf8(&mut [0; 4]).as_bytes()).is_some()))
        .collect();
    let separates = |&(mark, is_cell): &Mark| {
        !is_cell && (mark.is_whitespace() || "/|,;:=[]{}()\"'\\".contains(mark))
    };
    marks.split(separates).filter(|word| !word.is_empty()).map(<[Mark]>::to_vec).collect()
}

fn count_cells(marks: &[Mark]) -> usize {
    marks.iter().filter(|(_, is_cell)| *is_cell).count()
}

/// Whether the whole text is nearly a grid or a row of one: nine characters of two kinds, about
/// nine that are mostly cells, or any number that are nearly all cells.
pub(crate) fn is_like_grid(text: &[u8], cells: &Cells) -> bool {
    let marks = words(text, cells).concat();
    let (len, found) = (marks.len(), count_cells(&marks));
    let mut kinds = marks.clone();
    kinds.sort_unstable();
    kinds.dedup();
    len == 9 && kinds.len() == 2
        || (7..=11).contains(&len) && found * 2 > len && !is_date(&marks)
        || len == 3 && found == 2 && !is_date(&marks)
        || len > 0 && found * 5 >= len * 4
}

/// Digits with other digits than 0 and 1 in more than one place are a number or a date.
fn is_date(marks: &[Mark]) -> bool {
    let others =
        marks.iter().filter(|(mark, is_cell)| !is_cell && (mark.is_ascii_digit() || *mark == '-'));
    others.count() > 1
}

/// Whether a line cannot be a title, because it holds a grid or nearly is one.
pub(crate) fn is_suspect(line: &[u8], cells: &Cells) -> bool {
    let words = words(line, cells);
    let holds_grid = [1, 3, 9].into_iter().flat_map(|count| words.windows(count)).any(|run| {
        let marks = run.concat();
        let letters =
            marks.iter().filter(|(mark, is_cell)| *is_cell && !mark.is_ascii_digit()).count();
        marks.len() == 9 && count_cells(&marks) == 9 || marks.len() <= 10 && letters >= 8
    });
    holds_grid || line.len() > EXAMINED || is_like_grid(line, cells)
}
