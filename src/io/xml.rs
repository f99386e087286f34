//! What the readers and writers of XML share.

use crate::message::{Message, message};
use roxmltree::{Document, Node};

/// The parser recurses, so deeper nesting could overflow the stack.
const DEEPEST: usize = 100;

pub(crate) fn parse(text: &str) -> Result<Document<'_>, Message> {
    if is_too_deep(text) {
        return Err(message!(
            "nests elements over {DEEPEST} deep, which no map needs. Export it again"
        ));
    }
    // Nothing may stand before a declaration, and editors leave empty lines there.
    Document::parse(text.trim_start())
        .map_err(|cause| message!("is not valid XML: {cause}. Export it again"))
}

fn is_too_deep(mut text: &str) -> bool {
    let mut depth = 0_usize;
    while let Some((_, tag)) = text.split_once('<') {
        let skipped = [("!--", "-->"), ("![CDATA[", "]]>"), ("?", "?>")];
        if let Some((inside, end)) = skipped
            .iter()
            .find_map(|(start, end)| Some((tag.strip_prefix(start)?, end)))
        {
            text = inside.split_once(end).map_or("", |(_, rest)| rest);
            continue;
        }
        let mut quote = None;
        let end = tag.find(|letter| {
            if quote == Some(letter) {
                quote = None;
            } else if quote.is_none() && matches!(letter, '"' | '\'') {
                quote = Some(letter);
            }
            quote.is_none() && letter == '>'
        });
        let (tag, rest) = tag.split_at(end.unwrap_or(tag.len()));
        depth = if tag.starts_with('/') {
            depth.saturating_sub(1)
        } else {
            depth + usize::from(!tag.ends_with('/'))
        };
        if depth > DEEPEST {
            return true;
        }
        text = rest;
    }
    false
}

/// The elements of this name, in any namespace, at or under a node.
pub(crate) fn all<'a, 'x>(
    node: Node<'a, 'x>,
    name: &'static str,
) -> impl Iterator<Item = Node<'a, 'x>> {
    node.descendants()
        .filter(move |node| node.tag_name().name() == name)
}

pub(crate) fn child<'a, 'x>(node: Node<'a, 'x>, name: &str) -> Option<Node<'a, 'x>> {
    node.children()
        .find(|child| child.tag_name().name() == name)
}

/// All of an element's text, which comments may split.
pub(crate) fn text(node: Node) -> String {
    node.children()
        .filter(Node::is_text)
        .filter_map(|child| child.text())
        .collect::<String>()
        .trim()
        .to_owned()
}

pub(crate) fn blame(node: Node, problem: impl Into<Message>) -> Message {
    let problem = problem.into();
    message!(
        "line {}: {}",
        node.document().text_pos_at(node.range().start).row,
        problem
    )
}

/// Text as an element's content or an attribute's value. Characters that XML cannot hold become spaces.
pub(crate) fn escaped(text: &str) -> String {
    let text = text.replace(
        |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}'),
        " ",
    );
    text.replace('&', "&amp;")
        .replace('<', "&lt;")
        .replace('>', "&gt;")
        .replace('"', "&quot;")
}
