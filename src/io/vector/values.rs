//! A property's name and value as plain text.

use serde_json::Value;

/// `None` for an empty value.
pub(super) fn text_of(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        // ED-318 gives a name in several languages.
        Value::Array(items) if items.first().is_some_and(|item| item["text"].is_string()) => {
            text_of(&items[0]["text"])
        }
        other => Some(other.to_string()),
    }
}

/// In lower case, without spaces or punctuation, so that `Upper_Limit` is `upperLimit`.
pub(super) fn letters(text: &str) -> String {
    let kept = text.chars().filter(|letter| letter.is_alphanumeric());
    kept.flat_map(char::to_lowercase).collect()
}
