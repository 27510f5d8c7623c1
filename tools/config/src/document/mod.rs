//! Reads a TOML file key by key, collecting every mistake with its place in the text.
//!
//! Letter case does not matter in keys or choices. A reader that returns `None` has recorded why,
//! so read all the keys first and apply `?` last: the user then learns of every mistake at once.
//!
//! ```
//! use tockade_config::document::Document;
//!
//! let document = Document::new("fan.toml", "Speed = 3");
//! let speed = document.parse(|keys| keys.required("speed")?.integer(1..=5u8));
//! assert_eq!(speed.unwrap(), 3);
//! ```

mod table;
mod value;

use std::{
    cell::RefCell,
    collections::HashSet,
    fs::File,
    io::{self, Read},
    ops::Range,
    path::Path,
    sync::Arc,
};

use miette::{LabeledSpan, MietteDiagnostic, NamedSource};
use toml::de::{DeTable, DeValue};

pub use self::{table::Table, value::Value};
use crate::Error;

const MAX_FILE_MIB: u64 = 16;
const MAX_MISTAKES_SHOWN: usize = 20;

/// A range of bytes in a document.
pub type Place = Range<usize>;

/// One thing wrong with a document. Add advice with `with_help`.
pub type Mistake = MietteDiagnostic;

pub fn mistake(place: Place, message: impl Into<String>) -> Mistake {
    Mistake::new(message).with_label(LabeledSpan::new_primary_with_span(None, place))
}

/// Everything wrong with one document, in the order of its lines.
#[derive(Debug, thiserror::Error, miette::Diagnostic)]
#[error("{} has {}", text.name(), match count {
    1 => "a mistake".to_owned(),
    ..=MAX_MISTAKES_SHOWN => format!("{count} mistakes"),
    _ => format!("{count} mistakes, of which these are the first {MAX_MISTAKES_SHOWN}"),
})]
pub struct Mistakes {
    #[source_code]
    text: Arc<NamedSource<String>>,
    count: usize,
    #[related]
    pub all: Vec<Mistake>,
}

#[derive(Clone, Debug)]
pub struct Document(Arc<NamedSource<String>>);

impl Document {
    pub fn new(name: &str, text: &str) -> Self {
        Self(Arc::new(NamedSource::new(name, text.trim_start_matches('\u{feff}').to_owned())))
    }

    pub fn read(path: &Path) -> Result<Self, Error> {
        let read = || {
            let mut file = File::open(path)?.take(MAX_FILE_MIB << 20);
            let mut text = String::new();
            file.read_to_string(&mut text)?;
            if file.limit() == 0 {
                return Err(io::Error::other(format!("it must be under {MAX_FILE_MIB} MiB")));
            }
            Ok(Self::new(&path.to_string_lossy(), &text))
        };
        read().map_err(|source| Error::Unreadable { path: path.to_owned(), source })
    }

    pub fn text(&self) -> &str {
        self.0.inner()
    }

    /// Gives the top table to `read`. Any key that it does not ask for is a mistake.
    pub fn parse<T>(&self, read: impl FnOnce(&mut Table) -> Option<T>) -> Result<T, Mistakes> {
        let top = DeTable::parse(self.0.inner()).map_err(|error| self.not_toml(&error))?;
        let top = DeValue::Table(top.into_inner());
        let found = RefCell::default();
        match (Value::file(&top, &found).table(read), found.take()) {
            (Some(result), none) if none.is_empty() => Ok(result),
            (_, found) => Err(self.mistakes(found)),
        }
    }

    fn not_toml(&self, error: &toml::de::Error) -> Mistakes {
        let place = error.span().unwrap_or_default();
        let culprit = self.0.inner().get(place.start..).and_then(|rest| rest.chars().next());
        // Web pages and word processors slip in spaces and quotes that only look right.
        let help = culprit.filter(|culprit| !culprit.is_ascii()).map(|culprit| {
            format!("this is U+{:04X}; TOML takes only plain spaces and quotes", u32::from(culprit))
        });
        self.mistakes(vec![Mistake { help, ..mistake(place, error.message()) }])
    }

    /// For mistakes that come to light after parsing.
    pub fn mistakes(&self, mut all: Vec<Mistake>) -> Mistakes {
        let start = |it: &Mistake| it.labels.iter().flatten().next().map(LabeledSpan::offset);
        all.sort_by_key(start);
        // A table that others are laid over is read once for each of them.
        let mut seen = HashSet::new();
        all.retain(|mistake| seen.insert((start(mistake), mistake.message.clone())));
        let count = all.len();
        all.truncate(MAX_MISTAKES_SHOWN);
        Mistakes { text: Arc::clone(&self.0), count, all }
    }
}
