//! Keeps a new game out of a cargo workspace round it. A game is a workspace of its own, and cargo
//! refuses to build an outer one whose `members` take it in.

use std::{fs, path::Path};

use miette::Context;
use tockade_output::Output;
use toml::de::{DeTable, DeValue};

/// Gives a line that says what it changed, if anything.
pub fn keep_out(game: &Path) -> miette::Result<String> {
    for outer in game.ancestors().skip(1) {
        let path = outer.join("Cargo.toml");
        let inside = game.strip_prefix(outer).unwrap_or(game).to_string_lossy();
        let Ok(old) = fs::read_to_string(&path) else { continue };
        if let Some(new) = excluding(&old, &inside) {
            Output::edit(&path, old.into())
                .and_then(|mut manifest| manifest.write(new.as_bytes()))
                .with_context(|| {
                    format!("cannot add `{inside}` to `exclude` in {}", path.display())
                })?;
            return Ok(format!("Added `{inside}` to `exclude` in {}\n", path.display()));
        }
    }
    Ok(String::new())
}

/// The manifest with `folder` excluded, if a pattern in its `members` would take that in.
fn excluding(manifest: &str, folder: &str) -> Option<String> {
    let root = DeTable::parse(manifest).ok()?.into_inner();
    let workspace = root.get("workspace")?.get_ref().as_table()?;
    let has = |list: &DeValue, test: &dyn Fn(&str) -> bool| {
        let items = list.as_array().into_iter().flat_map(|items| items.iter());
        items.filter_map(|item| item.get_ref().as_str()).any(test)
    };
    let (key, members) = workspace.get_key_value("members")?;
    if !has(members.get_ref(), &|pattern| matches(pattern, folder)) {
        return None;
    }
    let (mut text, quoted) = (manifest.to_owned(), toml::Value::from(folder));
    match workspace.get("exclude") {
        Some(list) if has(list.get_ref(), &|it| Path::new(folder).starts_with(it)) => return None,
        Some(list) => text.insert_str(list.span().start + 1, &format!("{quoted}, ")),
        None => {
            // What stands before `members` on its line, such as `workspace.`, is needed again.
            let before = &manifest[..key.span().start];
            let lead = before.rsplit('\n').next()?;
            let end = if manifest.contains("\r\n") { "\r\n" } else { "\n" };
            let next = if lead.contains('{') { ", ".to_owned() } else { format!("{end}{lead}") };
            text.insert_str(before.len(), &format!("exclude = [{quoted}]{next}"));
        }
    }
    Some(text)
}

/// Whether a pattern such as `crates/*` or `game-*` covers a path.
fn matches(pattern: &str, path: &str) -> bool {
    let parts: Vec<_> = pattern.split('/').filter(|part| !["", "."].contains(part)).collect();
    let covers = |(part, name): (&&str, &str)| match part.split_once('*') {
        Some((start, end)) => {
            name.starts_with(start) && name.ends_with(end.trim_start_matches('*'))
        }
        None => *part == name,
    };
    parts.len() == path.split('/').count() && parts.iter().zip(path.split('/')).all(covers)
}

#[cfg(test)]
mod tests {
    use super::excluding;

    #[test]
    fn only_a_workspace_that_would_take_the_game_in_is_changed() {
        for (before, after) in [
            (
                "[workspace]\nmembers = ['a/*']",
                "[workspace]\nexclude = [\"a/b\"]\nmembers = ['a/*']",
            ),
            (
                "workspace.members = ['./a/b*'] # Ours\r\n",
                "workspace.exclude = [\"a/b\"]\r\nworkspace.members = ['./a/b*'] # Ours\r\n",
            ),
            (
                "workspace = { members = ['*/*'] }",
                "workspace = { exclude = [\"a/b\"], members = ['*/*'] }",
            ),
            (
                "[workspace]\nmembers = ['a/*']\nexclude = ['c']",
                "[workspace]\nmembers = ['a/*']\nexclude = [\"a/b\", 'c']",
            ),
        ] {
            assert_eq!(excluding(before, "a/b").as_deref(), Some(after));
            assert_eq!(excluding(after, "a/b"), None);
        }
        for other in ["[package]", "[workspace]", "workspace.members = ['*', 'a/c*', 'b/*']"] {
            assert_eq!(excluding(other, "a/b"), None);
        }
    }
}
