//! What a game tells the tools, under `[package.metadata.tockade]` in its Cargo.toml. Its TAB
//! carries the settings on, in the same form.

use std::{
    collections::BTreeMap,
    fs::File,
    io::{self, Read},
    path::Path,
};

use crate::{
    Error,
    app::manifest_name,
    document::{Document, Table, Value},
};

/// The member of a TAB that describes its app.
pub const TAB_METADATA: &str = "metadata.toml";
const MAX_TAB_METADATA_BYTES: u64 = 1 << 20;

/// Each setting's least and greatest value, by its name.
pub type SettingRanges = BTreeMap<String, [u32; 2]>;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Metadata {
    /// What the game is played on: a built-in exhibit's name, or the path of a file.
    pub exhibit: Option<String>,
    pub settings: SettingRanges,
}

impl Metadata {
    /// Takes a crate's folder or a TAB. Anything else declares nothing, and the build judges it.
    pub fn read(path: &Path) -> Result<Self, Error> {
        let manifest = path.join("Cargo.toml");
        if manifest.is_file() {
            return Self::under(&["package", "metadata", "tockade"], &Document::read(&manifest)?);
        }
        let Some(text) = tab_metadata(path) else { return Ok(Self::default()) };
        let name = format!("{TAB_METADATA} in {}", path.display());
        Self::under(&["tockade"], &Document::new(&name, &text))
    }

    /// Reads the table that these keys lead to. The rest of the document is for other tools.
    fn under(keys: &[&'static str], document: &Document) -> Result<Self, Error> {
        Ok(document.parse(|top| {
            let outermost = top.optional(keys[0]);
            top.ignore_rest();
            match keys[1..].iter().fold(outermost, |table, key| table?.peek(key)) {
                Some(table) => table.table(Self::from_keys),
                None => Some(Self::default()),
            }
        })?)
    }

    fn from_keys(keys: &mut Table) -> Option<Self> {
        let exhibit = keys.optional("exhibit").and_then(|name| name.text()).map(str::to_owned);
        let entries = keys.optional("settings").and_then(|table| table.entries());
        let setting = |value: &Value| Some((manifest_name(value), range(value)?));
        Some(Self { exhibit, settings: entries.iter().flatten().filter_map(setting).collect() })
    }
}

fn range(value: &Value) -> Option<[u32; 2]> {
    if value.toml().as_array().is_none_or(|ends| ends.len() != 2) {
        let message = format!("the setting `{}` must be a range", value.name());
        let help = "give its least and greatest values, as in `[1, 10]`; the value itself goes in \
                    the exhibit's file";
        return value.refuse(message, help);
    }
    let [least, most] = value.list(|end| end.integer(0..=u32::MAX))?.try_into().ok()?;
    if least > most {
        let message = format!("the range of `{}` is backwards", value.name());
        return value.refuse(message, format!("write `[{most}, {least}]`"));
    }
    Some([least, most])
}

fn tab_metadata(path: &Path) -> Option<String> {
    let mut tab = tar::Archive::new(File::open(path).ok()?);
    let mut members = tab.entries().ok()?.map_while(Result::ok);
    let member = members.find(|member| *member.path_bytes() == *TAB_METADATA.as_bytes())?;
    io::read_to_string(member.take(MAX_TAB_METADATA_BYTES)).ok()
}
