//! The `language` and `words` keys: what an exhibit says to its visitors.

use std::collections::BTreeMap;

use tockade_abi::text::words::{self, Entry};
use tockade_abi::text::{Language, Wording, is_covered, letter_count};

use crate::document::{Document, Table, Value, mistake};
use crate::names;

/// Each language's code, and how its words differ from English.
const LANGUAGES: [(&str, (Language, &str)); 4] = [
    ("en", (Language::English, "")),
    ("es", (Language::Spanish, include_str!("../languages/es.toml"))),
    ("fr", (Language::French, include_str!("../languages/fr.toml"))),
    ("de", (Language::German, include_str!("../languages/de.toml"))),
];

#[derive(Clone, Debug, Default)]
pub struct Vocabulary {
    pub language: Language,
    /// By their numbers. Any other word stays in English.
    words: BTreeMap<usize, String>,
}

impl Vocabulary {
    /// A `language` starts afresh, since the words so far are in another.
    pub(crate) fn read(&mut self, keys: &mut Table) {
        keys.set("language", self, |value| {
            value.choice("language", &LANGUAGES).map(Self::built_in)
        });
        let Some(table) = keys.optional("words") else { return };
        self.words.extend(table.entries().iter().flatten().filter_map(read_word));
        let bytes: usize = self.words.values().map(String::len).sum();
        if bytes > Wording::TEXT_BYTES {
            let most = Wording::TEXT_BYTES;
            let message = format!("the words can have {most} bytes between them, not {bytes}");
            table.report(mistake(table.key_place(), message));
        }
    }

    fn built_in((language, text): (Language, &str)) -> Self {
        let mut vocabulary = Self { language, ..Self::default() };
        let read = |keys: &mut Table| {
            vocabulary.read(keys);
            Some(())
        };
        Document::new("a built-in language", text).parse(read).expect("it has no mistakes");
        vocabulary
    }

    /// As the manifest holds it.
    pub fn wording(&self) -> Wording {
        let own = self.words.iter().map(|(&number, text)| (words::ALL[number].word, text.as_str()));
        Wording::new(self.language, own).expect("their size has been checked")
    }
}

fn read_word(value: &Value) -> Option<(usize, String)> {
    let key = value.name();
    let Some(&Entry { word, letters, .. }) =
        words::ALL.iter().find(|it| it.name.eq_ignore_ascii_case(&key))
    else {
        let keys = words::ALL.iter().map(|entry| entry.name.to_lowercase()).collect::<Vec<_>>();
        let help = match names::nearest(&key, keys.iter().map(String::as_str)) {
            Some(meant) => format!("did you mean `{meant}`?"),
            None => "docs/languages.md lists the words".to_owned(),
        };
        value.report(mistake(value.key_place(), format!("unknown word `{key}`")).with_help(help));
        return None;
    };
    let english: Vec<_> = word.english().lines().collect();
    let text = match value.toml().as_array() {
        _ if english.len() == 1 => read_line(value, letters)?.to_owned(),
        Some(lines) if lines.len() == english.len() => {
            value.list(|it| read_line(&it, letters))?.join("\n")
        }
        _ => {
            return value
                .must_be(format!("a list of {} lines, such as {english:?}", english.len()));
        }
    };
    if text.is_empty() {
        return value.refuse(format!("`{key}` is empty"), "to show nothing, write \" \"");
    } else if text.len() > words::MAX_BYTES {
        let message = format!("`{key}` can have {} bytes, not {}", words::MAX_BYTES, text.len());
        return value.refuse(message, "a letter with an accent takes two or three");
    }
    Some((word.number(), text))
}

fn read_line<'a>(value: &Value<'a>, most: usize) -> Option<&'a str> {
    let line = value.text()?;
    if let Some(stranger) = line.chars().find(|&character| !is_covered(character)) {
        let code = u32::from(stranger);
        let message =
            format!("the display cannot show `{}` (U+{code:04X})", stranger.escape_debug());
        return value.refuse(message, "its fonts have Latin-1 and Latin Extended-A");
    }
    let count = letter_count(&line);
    if count > most {
        let message = format!("this line has {count} letters, and the display has room for {most}");
        let help = match count > line.chars().count() {
            true => "shorten it: some characters take more than one place, as `ß` does",
            false => "shorten it",
        };
        return value.refuse(message, help);
    }
    Some(line)
}
