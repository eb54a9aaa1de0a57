//! What all text shares: lines, cells, tokens, answers, and the spellings of one grid.

mod answer;
mod bracketed;
mod cells;
mod lexer;
mod line;
mod number;
mod plain;
mod scalar;
mod shown;
mod skip;
mod space;
pub(crate) mod spelling;
mod string_end;
pub(crate) mod titles;
mod top_path;

pub(crate) use answer::{
    ANSWER_NAMES, Suggestion, after_key, answer, answer_names, answer_rank, answer_word,
    first_index, is_named_like, parse_answer, same_name, suggested_answer,
};
pub(crate) use bracketed::embedded_grid;
pub use cells::Cells;
pub(crate) use lexer::{Lexer, PLAIN_WORD, closer_of, is_closer};
pub(crate) use line::{
    FENCE, Filler, Line, after_line_end, comment_sign, is_formula_error, line_opening,
    next_content, with_line_end, without_line_end,
};
pub(crate) use number::{is_number, parse_field_mask, parse_mask, zero_or_one};
pub(crate) use scalar::Scalar;
pub use shown::as_no_formula;
pub(crate) use shown::as_text_or_hex;
pub(crate) use space::{space_len, trim, trimmed};
pub(crate) use top_path::{PathStep, as_dotted_name, parse_top_path, write_top_path};
