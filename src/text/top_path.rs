//! Paths that start at the top of a JSON value, written as in jq: `.samples[].resps[0]."a b"`.

use std::fmt;

use super::same_name;

/// One step from an object or an array to a value in it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum PathStep {
    Key(String),
    Index(usize),
    /// `[]`: every item of an array, or every member of an object.
    Each,
}

impl PathStep {
    pub fn leads_to_key(&self, key: &[u8]) -> bool {
        match self {
            Self::Key(name) => same_name(key, name),
            Self::Index(_) => false,
            Self::Each => true,
        }
    }

    /// The step as a part of a dotted name, which has nothing like `[]`.
    pub fn as_part(&self) -> Option<String> {
        match self {
            Self::Key(key) => Some(key.clone()),
            Self::Index(index) => Some(index.to_string()),
            Self::Each => None,
        }
    }

    pub fn leads_to_item(&self, index: usize) -> bool {
        *self == Self::Each || *self == Self::Index(index)
    }
}

impl fmt::Display for PathStep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let is_plain = |key: &str| {
            !key.is_empty()
                && key.chars().all(|letter| letter.is_alphanumeric() || "_-".contains(letter))
        };
        match self {
            Self::Key(key) if is_plain(key) => write!(f, ".{key}"),
            Self::Key(key) => write!(f, ".{}", serde_json::Value::from(key.as_str())),
            Self::Index(index) => write!(f, "[{index}]"),
            Self::Each => f.write_str("[]"),
        }
    }
}

/// The steps of a path that starts with a full stop, or `None` if it is not well formed.
pub(crate) fn parse_top_path(path: &str) -> Option<Vec<PathStep>> {
    let mut rest = path.strip_prefix('.').map(|_| path)?;
    let mut steps = Vec::new();
    while !rest.is_empty() && path != "." {
        let step;
        (step, rest) = match rest.strip_prefix('.') {
            Some(after) if after.starts_with('"') => quoted_key(after)?,
            Some(after) if !after.starts_with('[') => {
                let len = after.find(['.', '[', ']']).unwrap_or(after.len());
                (len > 0).then(|| (PathStep::Key(after[..len].to_owned()), &after[len..]))?
            }
            after => in_brackets(after.unwrap_or(rest).strip_prefix('[')?)?,
        };
        steps.push(step);
    }
    Some(steps)
}

/// The step that stands between `[` and `]`, given the text after the `[`, and what follows it.
fn in_brackets(text: &str) -> Option<(PathStep, &str)> {
    if text.starts_with('"') {
        let (key, rest) = quoted_key(text)?;
        return Some((key, rest.strip_prefix(']')?));
    }
    Some(match text.split_once(']')? {
        ("", rest) => (PathStep::Each, rest),
        (digits, rest) => (PathStep::Index(digits.parse().ok()?), rest),
    })
}

fn quoted_key(text: &str) -> Option<(PathStep, &str)> {
    let mut strings = serde_json::Deserializer::from_str(text).into_iter();
    let key = strings.next()?.ok()?;
    Some((PathStep::Key(key), &text[strings.byte_offset()..]))
}

/// A path as it is written.
pub(crate) fn write_top_path(steps: &[PathStep]) -> String {
    let path: String = steps.iter().map(PathStep::to_string).collect();
    if path.starts_with('.') { path } else { format!(".{path}") }
}

/// The dotted name that means the same as a path from the top in a row of a table, if there is one.
pub(crate) fn as_dotted_name(path: &str) -> Option<String> {
    let parts: Option<Vec<_>> = parse_top_path(path)?.iter().map(PathStep::as_part).collect();
    Some(parts?.join("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn paths_are_read_as_jq_reads_them() {
        for (path, usual) in [
            (".", "."),
            (".a[].b[0][12]", ".a[].b[0][12]"),
            (".[].a", ".[].a"),
            (".a.[1]", ".a[1]"),
            (r#".["a.b"]."c\"d""#, r#"."a.b"."c\"d""#),
        ] {
            assert_eq!(write_top_path(&parse_top_path(path).unwrap()), usual);
        }
        for path in ["a", "..a", ".a.", ".a[", ".a[-1]", ".a[]b", ".a]", ".\"a"] {
            assert_eq!(parse_top_path(path), None, "{path}");
        }
    }
}
