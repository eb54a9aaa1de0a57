//! How the rows of a table are written, and what the kernels report of them.

/// What stands between fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Separator {
    /// The table has one column, so a comma is part of the grid.
    None,
    Byte(u8),
    /// `|`, and also before the first field and after the last.
    Bars,
    /// Any run of spaces and tabs.
    Spaces,
}

impl Separator {
    #[inline]
    pub fn byte(self) -> Option<u8> {
        match self {
            Self::None => None,
            Self::Byte(byte) => Some(byte),
            Self::Bars => Some(b'|'),
            Self::Spaces => Some(b' '),
        }
    }

    /// Whether a byte may stand between a separator and a quote.
    #[inline]
    pub fn is_padding(self, byte: u8) -> bool {
        byte == b' ' || byte == b'\t' && self != Self::Byte(b'\t')
    }
}

/// How the rows of a table are written.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Dialect {
    pub separator: Separator,
    pub may_span_lines: bool,
}

/// What a table's kernel found out about line ends and quotes in a window.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct LineEnds {
    pub count: usize,
    /// Whether there are further line ends inside quotes, which `count` leaves out.
    pub are_quoted_too: bool,
    pub has_quoted_separators: bool,
    pub have_returns: bool,
}
