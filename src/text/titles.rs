//! The rules, shared by all text formats, for lines that are not valid records. They tell titles,
//! footers and ruled lines from damaged or hidden records.

use super::{Cells, is_formula_error, is_number, trimmed};

/// How many bytes of a line are examined.
const EXAMINED: usize = 4096;

/// A character that is not punctuation, and whether it is a cell.
type Glyph = (char, bool);

/// The runs of characters between separators, brackets and quotes.
fn words(line: &[u8], cells: &Cells) -> Vec<Vec<Glyph>> {
    let text = String::from_utf8_lossy(&line[..line.len().min(EXAMINED)]);
    let glyphs: Vec<Glyph> = text
        .chars()
        .map(|glyph| (glyph, cells.first(glyph.encode_utf8(&mut [0; 4]).as_bytes()).is_some()))
        .collect();
    let separates = |&(glyph, is_cell): &Glyph| {
        !is_cell && (glyph.is_whitespace() || "/|,;:=[]{}()\"'\\".contains(glyph))
    };
    glyphs.split(separates).filter(|word| !word.is_empty()).map(<[Glyph]>::to_vec).collect()
}

fn count_cells(glyphs: &[Glyph]) -> usize {
    glyphs.iter().filter(|(_, is_cell)| *is_cell).count()
}

/// Whether the whole text is nearly a grid or a row: nine characters of two kinds, about nine that
/// are mostly cells, or any number that are nearly all cells.
pub(crate) fn is_like_grid(text: &[u8], cells: &Cells) -> bool {
    let glyphs = words(text, cells).concat();
    let (len, found) = (glyphs.len(), count_cells(&glyphs));
    let mut kinds = glyphs.clone();
    kinds.sort_unstable();
    kinds.dedup();
    len == 9 && kinds.len() == 2
        || (7..=11).contains(&len) && found * 2 > len && !is_date(&glyphs)
        || len == 3 && found == 2 && !is_date(&glyphs)
        || len > 0 && found * 5 >= len * 4
}

/// Whether the characters look like a number or a date, by having several dashes or digits other
/// than 0 and 1.
fn is_date(glyphs: &[Glyph]) -> bool {
    let others = glyphs
        .iter()
        .filter(|(glyph, is_cell)| !is_cell && (glyph.is_ascii_digit() || *glyph == '-'));
    others.count() > 1
}

/// Whether a line must not be skipped as a title, because it holds a grid, is nearly one, or is a
/// null in place of one.
pub(crate) fn is_suspect(line: &[u8], cells: &Cells) -> bool {
    let words = words(line, cells);
    let nearly_holds_grid =
        [1, 3, 9].into_iter().flat_map(|count| words.windows(count)).any(|run| {
            let glyphs = run.concat();
            let letters = glyphs
                .iter()
                .filter(|(glyph, is_cell)| *is_cell && !glyph.is_ascii_digit())
                .count();
            glyphs.len() == 9 && count_cells(&glyphs) == 9 || glyphs.len() <= 10 && letters >= 8
        });
    let is_word = |word: &[u8]| cells.word(word).is_some();
    let cell_words = line
        .split(|byte| b" \t,;|[]".contains(byte))
        .filter(|word| word.len() > 1 && is_word(word));
    nearly_holds_grid
        || line.len() > EXAMINED
        || is_like_grid(line, cells)
        || is_null(line)
        || cell_words.count() >= 5
}

/// Whether a field is empty, or is what some tool writes for a missing value.
pub(crate) fn is_null(text: &[u8]) -> bool {
    let text = trimmed(text);
    let nulls = ["", "\"\"", "null", "NA", "N/A", "#N/A", "NaN", "None", "<NA>", "\\N"];
    nulls.iter().any(|null| text.eq_ignore_ascii_case(null.as_bytes())) || is_formula_error(text)
}

/// Whether a valid grid occurs anywhere in the text: as one word, as three, or as nine.
pub(crate) fn holds_grid(text: &[u8], cells: &Cells) -> bool {
    // `width` is the number of cells in each of the latest words, and `found` their sum.
    let mut width = 0;
    let mut found = 0;
    let mut at = 0;
    while at < text.len() {
        let start = at;
        let mut in_word = 0;
        let mut is_cells = true;
        loop {
            if let Some((_, len)) = cells.first(&text[at..]) {
                in_word += 1;
                at += len;
            } else if is_in_word(&text[at..], at > start) {
                is_cells = false;
                at += 1;
            } else {
                break;
            }
        }
        let word = &text[start..at];
        at += 1;
        // HTML spells a quote as a word.
        if word.is_empty() || word == b"quot" {
            continue;
        }
        let len = if is_cells { in_word } else { usize::from(cells.word(word).is_some()) };
        found = if len == width { found + len } else { len };
        width = len;
        if found == 9 {
            return true;
        }
    }
    false
}

/// Whether the next byte continues a word. A point or a sign does so only inside a number.
fn is_in_word(rest: &[u8], has_begun: bool) -> bool {
    match rest {
        [b'.' | b'+', next, ..] => has_begun && next.is_ascii_digit(),
        [byte, ..] => byte.is_ascii_alphanumeric(),
        [] => false,
    }
}

/// Whether the text could be a grid or a row of one, in two characters that are not the cells.
pub(crate) fn is_in_other_cells(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(&text[..text.len().min(EXAMINED)]);
    let mut kinds: Vec<char> = text.chars().filter(|&glyph| !" \t,;|".contains(glyph)).collect();
    let len = kinds.len();
    kinds.retain(|&glyph| glyph != '/' || len != 11);
    kinds.sort_unstable();
    kinds.dedup();
    (3..=11).contains(&len) && (1..=2).contains(&kinds.len())
}

/// Whether a row has a field, or nine in a row, that could be a grid in other characters.
pub(crate) fn holds_other_cells(line: &[u8], cells: &Cells) -> bool {
    let words = words(line, cells);
    [1, 3, 9].into_iter().flat_map(|count| words.windows(count)).any(|run| {
        let mut glyphs = run.concat();
        let is_nine_others = glyphs.len() == 9 && count_cells(&glyphs) == 0;
        glyphs.sort_unstable();
        glyphs.dedup();
        is_nine_others && glyphs.len() == 2
    })
}

/// Whether a line only draws a table's rule, as in `----+----` or `|:---|`.
pub(crate) fn is_rule(line: &[u8], cells: &Cells) -> bool {
    let draws = |byte: &u8| b"-=+|: \t".contains(byte);
    let has_stroke = line.windows(2).any(|pair| matches!(pair, b"--" | b"==" | b":-" | b"-:"));
    has_stroke && line.iter().all(draws) && cells.count_in(line) == 0
}

/// Whether a line only counts the rows above it, as in `(12 rows)` or `[12 rows x 3 columns]`.
pub(crate) fn is_footer(line: &[u8], cells: &Cells) -> bool {
    let mut words =
        line.split(|byte| b" \t()[]:.;,".contains(byte)).filter(|word| !word.is_empty());
    let is_noun = |word: &[u8]| {
        let singular = word.strip_suffix(b"s").unwrap_or(word);
        ["row", "record", "grid", "total"]
            .iter()
            .any(|noun| singular.eq_ignore_ascii_case(noun.as_bytes()))
    };
    let counts = match (words.next(), words.next()) {
        (Some(first), Some(second)) => {
            is_number(first) && is_noun(second) || is_noun(first) && is_number(second)
        }
        _ => false,
    };
    // A row such as `7,grid` has a separator, and no space.
    counts
        && line.contains(&b' ')
        && !line.iter().any(|byte| b",;|\t".contains(byte))
        && !holds_grid(line, cells)
}

#[cfg(test)]
mod tests {
    use super::{holds_grid, is_footer};
    use crate::text::Cells;

    #[test]
    fn a_grid_is_seen_in_any_spelling_but_not_in_ordinary_words() {
        let holds = |text: &str| holds_grid(text.as_bytes(), &Cells::default());
        for text in [
            "was BBBBBBBBB.",
            "a 1 bwb/wbw/bwb",
            "[[1,0,1],[0,1,0],[1,0,1]]!",
            &"&quot;B&quot;,".repeat(9),
            &"1.0e+00 ".repeat(9),
        ] {
            assert!(holds(text), "{text}");
        }
        for text in [
            "Big White Bears",
            "BBBBBBBB",
            "BBBBBBBBBB",
            "2021-01-01 10:01:00",
            "xBBBBBBBBB",
            "BWB and BWB, BWB",
        ] {
            assert!(!holds(text), "{text}");
        }
    }

    #[test]
    fn a_footer_counts_rows() {
        let is = |text: &str| is_footer(text.as_bytes(), &Cells::default());
        assert!(
            ["(1 row)", "12 rows in set (0.01 sec)", "[12 rows x 3 columns]", "Total: 5"]
                .into_iter()
                .all(is)
        );
        assert!(!["the end", "7,grid", "7, grid", "grid 101010101", "12"].into_iter().any(is));
    }
}
