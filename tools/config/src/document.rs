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

use std::{
    cell::RefCell,
    collections::{HashMap, HashSet},
    fmt::{Display, UpperHex},
    fs::File,
    io::{self, Read},
    ops::{Range, RangeInclusive},
    path::Path,
    rc::Rc,
    sync::Arc,
};

use miette::{LabeledSpan, MietteDiagnostic, NamedSource};
use toml::{
    Spanned,
    de::{DeString, DeTable, DeValue},
};

use crate::{Error, names};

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

    /// Gives the top table to `read`. Any key that it does not ask for is a mistake.
    pub fn parse<T>(&self, read: impl FnOnce(&mut Table) -> Option<T>) -> Result<T, Mistakes> {
        let top = DeTable::parse(self.0.inner()).map_err(|error| self.not_toml(&error))?;
        let top = DeValue::Table(top.into_inner());
        let found = RefCell::default();
        let file = Value {
            key: "the file",
            key_place: 0..0,
            place: 0..0,
            toml: &top,
            under: None,
            found: &found,
        };
        match (file.table(read), found.take()) {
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

/// A table with a fixed set of keys.
pub struct Table<'a> {
    unread: Vec<Value<'a>>,
    asked: Vec<&'static str>,
    missing: Vec<&'static str>,
}

impl<'a> Table<'a> {
    pub fn optional(&mut self, key: &'static str) -> Option<Value<'a>> {
        self.asked.push(key);
        let index = self.unread.iter().position(|value| value.name() == key)?;
        Some(self.unread.remove(index))
    }

    pub fn required(&mut self, key: &'static str) -> Option<Value<'a>> {
        let value = self.optional(key);
        if value.is_none() {
            self.missing.push(key);
        }
        value
    }

    /// Replaces a setting's default, if the key is there and right.
    pub fn set<T>(
        &mut self,
        key: &'static str,
        setting: &mut T,
        read: impl FnOnce(&Value<'a>) -> Option<T>,
    ) {
        if let Some(value) = self.optional(key).as_ref().and_then(read) {
            *setting = value;
        }
    }

    /// Passes over the other keys, when a mistake makes it impossible to say which are right.
    pub fn ignore_rest(&mut self) {
        self.unread.clear();
    }

    fn finish(mut self, whole: &Value) {
        for value in &self.unread {
            // A misspelt key is one mistake, not an unknown key and a missing one.
            let meant = names::nearest(value.key, self.asked.iter().copied());
            self.missing.retain(|&key| Some(key) != meant);
            let help = names::suggest(value.key, self.asked.iter().copied());
            let message = format!("unknown key `{}`", value.key);
            whole.report(mistake(value.key_place(), message).with_help(help));
        }
        for key in self.missing {
            whole.report(mistake(whole.key_place(), format!("{} needs `{key}`", whole.subject())));
        }
    }
}

/// A value of any type, and the key that it belongs to.
#[derive(Clone)]
pub struct Value<'a> {
    key: &'a str,
    key_place: Place,
    place: Place,
    toml: &'a DeValue<'a>,
    /// A table that supplies the keys which this one lacks.
    under: Option<Rc<Value<'a>>>,
    found: &'a RefCell<Vec<Mistake>>,
}

impl<'a> Value<'a> {
    /// The key, in its [normal](names::normal) form.
    pub fn name(&self) -> String {
        names::normal(self.key)
    }

    pub fn key_place(&self) -> Place {
        self.key_place.clone()
    }

    pub fn place(&self) -> Place {
        self.place.clone()
    }

    /// For a key that takes more than one type.
    pub fn toml(&self) -> &'a DeValue<'a> {
        self.toml
    }

    pub fn report(&self, mistake: Mistake) {
        self.found.borrow_mut().push(mistake);
    }

    /// Whether any has been recorded, anywhere in the document.
    pub(crate) fn has_mistakes(&self) -> bool {
        !self.found.borrow().is_empty()
    }

    /// Records a mistake in this value. Always `None`.
    pub fn refuse<T>(&self, message: impl Into<String>, help: impl Into<String>) -> Option<T> {
        self.report(mistake(self.place(), message).with_help(help));
        None
    }

    /// Records that this value must be `wanted` instead. Always `None`.
    pub fn must_be<T>(&self, wanted: impl Display) -> Option<T> {
        self.report(mistake(self.place(), format!("{} must be {wanted}", self.subject())));
        None
    }

    fn subject(&self) -> String {
        if self.key_place.is_empty() { self.key.to_owned() } else { format!("`{}`", self.key) }
    }

    pub fn text(&self) -> Option<&'a str> {
        self.toml.as_str().or_else(|| self.must_be("text in quotes"))
    }

    pub fn boolean(&self) -> Option<bool> {
        self.toml.as_bool().or_else(|| self.must_be("true or false, with no quotes"))
    }

    pub fn integer<T>(&self, range: RangeInclusive<T>) -> Option<T>
    where
        T: TryFrom<i64> + PartialOrd + Display,
    {
        self.within(&range).or_else(|| {
            self.must_be(format!("a whole number from {} to {}", range.start(), range.end()))
        })
    }

    /// An integer that people know in hexadecimal, such as an address.
    pub fn hex<T>(&self, range: RangeInclusive<T>) -> Option<T>
    where
        T: TryFrom<i64> + PartialOrd + UpperHex,
    {
        let (first, last) = (range.start(), range.end());
        self.within(&range)
            .or_else(|| self.must_be(format!("from {first:#X} to {last:#X}, with no quotes")))
    }

    fn within<T: TryFrom<i64> + PartialOrd>(&self, range: &RangeInclusive<T>) -> Option<T> {
        T::try_from(self.whole_number()?).ok().filter(|integer| range.contains(integer))
    }

    /// A whole number or a fraction.
    pub fn number(&self, range: RangeInclusive<f64>) -> Option<f64> {
        let fraction = self.toml.as_float().and_then(|float| float.as_str().parse().ok());
        let number = fraction.or(self.whole_number().map(|integer| integer as f64));
        number
            .filter(|number| range.contains(number))
            .or_else(|| self.must_be(format!("a number from {} to {}", range.start(), range.end())))
    }

    pub(crate) fn whole_number(&self) -> Option<i64> {
        let integer = self.toml.as_integer()?;
        i64::from_str_radix(integer.as_str(), integer.radix()).ok()
    }

    /// One of a set of lower-case names. `what` says what they are names of.
    pub fn choice<T: Clone>(&self, what: &str, choices: &[(&str, T)]) -> Option<T> {
        let text = self.text()?;
        let wanted = names::normal(text);
        let chosen = choices.iter().find(|(name, _)| *name == wanted);
        chosen.map(|(_, choice)| choice.clone()).or_else(|| {
            let help = names::suggest(text, choices.iter().map(|&(name, _)| name));
            self.refuse(format!("unknown {what} `{text}`"), help)
        })
    }

    /// Reads every item of a list, and gives those that were right.
    pub fn list<T>(&self, read: impl FnMut(Value<'a>) -> Option<T>) -> Option<Vec<T>> {
        let items = self.toml.as_array().or_else(|| self.must_be("a list in square brackets"))?;
        let values = items.iter().map(|item| Self {
            key_place: item.span(),
            place: item.span(),
            toml: item.get_ref(),
            under: None,
            ..*self
        });
        Some(values.filter_map(read).collect())
    }

    /// Gives a table to `read`. Any key that it does not ask for is a mistake.
    pub fn table<T>(&self, read: impl FnOnce(&mut Table<'a>) -> Option<T>) -> Option<T> {
        let mut table = Table { unread: self.entries()?, asked: Vec::new(), missing: Vec::new() };
        let result = read(&mut table);
        table.finish(self);
        result
    }

    /// The values of a table whose keys the user chooses, in the file's order.
    pub fn entries(&self) -> Option<Vec<Value<'a>>> {
        let table = self.toml.as_table().or_else(|| self.must_be("a table"))?;
        let mut entries: Vec<_> = table.iter().collect();
        entries.sort_by_key(|(key, _)| key.span().start);

        let mut first_places = HashMap::new();
        let values = entries.into_iter().filter_map(|(key, value)| {
            if let Some(first) = first_places.insert(names::normal(key.get_ref()), key.span()) {
                let twice = mistake(key.span(), format!("`{}` is given twice", key.get_ref()));
                let twice = twice.and_label(LabeledSpan::at(first, "also here"));
                self.report(twice.with_help("letter case does not tell names apart"));
                return None;
            }
            Some(self.child(key, value))
        });
        let own: Vec<_> = values.collect();
        let Some(mut merged) = self.under.as_ref().and_then(|under| under.entries()) else {
            return Some(own);
        };
        let places: HashMap<_, _> = merged.iter().map(Self::name).zip(0..).collect();
        for value in own {
            match places.get(&value.name()) {
                Some(&place) => merged[place] = value.over(&merged[place]),
                None => merged.push(value),
            }
        }
        Some(merged)
    }

    /// This value, with whatever keys it lacks taken from `under`, at every depth.
    pub(crate) fn over(self, under: &Self) -> Self {
        Self { under: Some(Rc::new(under.clone())), ..self }
    }

    /// One value of a table, without judging the others.
    pub(crate) fn peek(&self, key: &str) -> Option<Self> {
        let mut entries = self.toml.as_table()?.iter();
        match entries.find(|(name, _)| names::normal(name.get_ref()) == key) {
            Some((key, value)) => Some(self.child(key, value)),
            None => self.under.as_ref()?.peek(key),
        }
    }

    fn child(&self, key: &'a Spanned<DeString<'a>>, value: &'a Spanned<DeValue<'a>>) -> Self {
        let (key_place, place, toml) = (key.span(), value.span(), value.get_ref());
        Self { key: key.get_ref(), key_place, place, toml, under: None, found: self.found }
    }
}
