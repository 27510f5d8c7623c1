//! Matching the names that people type, and suggesting the one that they meant.

use std::fmt::Display;

/// The form in which names are compared and kept: lower case, with no space around it.
pub fn normal(name: &str) -> String {
    name.trim().to_lowercase()
}

/// The known name that `wrong` is most likely a slip for, if any is close.
pub fn nearest<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let wrong = normal(wrong);
    let close = known.into_iter().filter_map(|name| {
        let edits = strsim::damerau_levenshtein(&wrong, name);
        let shorter = wrong.len().min(name.len());
        let cut_short = shorter >= 3 && (name.starts_with(&wrong) || wrong.starts_with(name));
        (edits <= (wrong.len().max(name.len()) + 1) / 3 || cut_short).then_some((edits, name))
    });
    close.min_by_key(|&(edits, _)| edits).map(|(_, name)| name)
}

/// Help for an unknown name: the nearest of those known, or else all of them.
pub fn suggest<'a>(wrong: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<_> = known.into_iter().collect();
    match nearest(wrong, known.iter().copied()) {
        Some(name) => format!("did you mean `{name}`?"),
        None if known.is_empty() => "there are none to choose from".to_owned(),
        None => format!("use {}", either(known.iter().map(|name| format!("`{name}`")))),
    }
}

/// "a, b or c".
pub fn either(items: impl IntoIterator<Item: Display>) -> String {
    list(items, "or")
}

/// "a, b and c".
pub fn all(items: impl IntoIterator<Item: Display>) -> String {
    list(items, "and")
}

fn list(items: impl IntoIterator<Item: Display>, conjunction: &str) -> String {
    let items: Vec<_> = items.into_iter().map(|item| item.to_string()).collect();
    match items.split_last() {
        Some((last, rest @ [_, ..])) => format!("{} {conjunction} {last}", rest.join(", ")),
        _ => items.concat(),
    }
}
