//! The JSON in metadata, as Python writes it: with `NaN`, and with numbers of any length.
//!
//! A scalar that a [`Value`] would not give back exactly is held as a marked string of its text.

use serde_json::Value;

use crate::source::View;
use crate::text::{Cells, Lexer};

/// Starts a string that stands for another scalar. Unicode sets it aside for such internal use.
const MARK: char = '\u{FDD0}';

/// Returns null if the text is no JSON.
pub(super) fn parse(text: &str) -> Value {
    let marked = |token: &str| match token.parse::<Value>() {
        Ok(Value::Number(number)) if number.is_i64() => None,
        Ok(Value::String(text)) if !text.starts_with(MARK) => None,
        Ok(Value::Null | Value::Bool(_)) => None,
        _ => Some(Value::from(format!("{MARK}{token}")).to_string()),
    };
    with_scalars(text, marked).parse().unwrap_or_default()
}

pub(super) fn write(value: &Value) -> String {
    let unmarked =
        |token: &str| Some(token.parse::<Value>().ok()?.as_str()?.strip_prefix(MARK)?.to_owned());
    with_scalars(&value.to_string(), unmarked)
}

/// Replaces each scalar for which `replacement` gives a text.
fn with_scalars(json: &str, replacement: impl Fn(&str) -> Option<String>) -> String {
    let mut lexer = Lexer { view: View::whole(json.as_bytes()), at: 0, cells: &Cells::default() };
    let (mut changed, mut copied) = (String::new(), 0);
    while let Ok(Some(_)) = lexer.peek() {
        let start = lexer.at;
        match lexer.scalar() {
            Ok(Some(_)) => {
                if let Some(text) = replacement(&json[start..lexer.at]) {
                    changed.extend([&json[copied..start], &text]);
                    copied = lexer.at;
                }
            }
            Ok(None) => lexer.at += 1,
            Err(_) => break,
        }
    }
    changed + &json[copied..]
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_scalar_keeps_its_text() {
        let text = r#"{"a":[NaN,-Infinity,1267650600228229401496703205377,1e400,0.10],"b":"\ud800","c":7}"#;
        let value = super::parse(text);
        assert_eq!(value["c"], 7);
        assert_eq!(super::write(&value), text);
    }
}
