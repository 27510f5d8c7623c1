//! Which tracks go on a card: the stock bank, and the sounds of the apps.

use std::{
    collections::BTreeSet,
    fs::{self, File},
    io::Read,
    path::{Path, PathBuf},
    time::Duration,
};

use tockade_abi::driver::sound::STOCK_FOLDER;
use tockade_config::{App, Exhibit, Node, Sources};

use crate::{Error, Tune, cannot, notation::MAX_TEXT_BYTES, signature};

/// Making one reads and checks every tune, and renders none.
#[derive(Clone, Debug, Default)]
pub struct Card {
    tracks: Vec<Track>,
}

#[derive(Clone, Debug)]
pub struct Track {
    pub folder: u8,
    pub file: u8,
    pub title: String,
    pub duration: Duration,
    /// The tune, as it was written.
    pub text: String,
    tune: Tune,
    source: PathBuf,
}

impl Card {
    pub fn for_node(sources: &Sources, node: &Node) -> Result<Self, Error> {
        Self::for_listed(sources, node.apps.iter())
    }

    /// One card that serves any of the exhibit's nodes.
    pub fn for_exhibit(sources: &Sources, exhibit: &Exhibit) -> Result<Self, Error> {
        Self::for_listed(sources, exhibit.nodes.iter().flat_map(|node| &node.apps))
    }

    pub fn for_apps<'a>(
        sources: &Sources,
        names: impl IntoIterator<Item = &'a str>,
    ) -> Result<Self, Error> {
        let names: Vec<_> = names.into_iter().collect();
        let apps = sources.apps().into_iter().filter(|app| names.contains(&app.name.as_str()));
        Self::for_crates(sources, apps.map(|app| app.folder))
    }

    fn for_listed<'a>(
        sources: &Sources,
        apps: impl Iterator<Item = &'a App>,
    ) -> Result<Self, Error> {
        let known = sources.apps();
        let built_in =
            |app: &App| Some(known.iter().find(|it| it.name == app.name)?.folder.clone());
        Self::for_crates(sources, apps.filter_map(|app| app.path.clone().or_else(|| built_in(app))))
    }

    fn for_crates(sources: &Sources, crates: impl Iterator<Item = PathBuf>) -> Result<Self, Error> {
        // The binaries of one crate share its sounds.
        let folders: BTreeSet<_> = crates.map(|folder| folder.join("sounds")).collect();

        let mut tracks = tracks_in(&sources.root().join("apps/sdk/sounds"))?;
        for folder in folders.iter().filter(|folder| folder.exists()) {
            for track in tracks_in(folder)? {
                if track.folder == STOCK_FOLDER {
                    return Err(Error::StockFolder(track.source));
                }
                tracks.push(track);
            }
        }
        Self::of(tracks)
    }

    pub fn of(mut tracks: Vec<Track>) -> Result<Self, Error> {
        tracks.sort_by_key(Track::number);
        match tracks.array_windows().find(|[first, second]| first.number() == second.number()) {
            Some([first, second]) => Err(Error::ClaimedTwice {
                folder: first.folder,
                file: first.file,
                first: first.source.clone(),
                second: second.source.clone(),
            }),
            None => Ok(Self { tracks }),
        }
    }

    /// By folder, then by file.
    pub fn tracks(&self) -> &[Track] {
        &self.tracks
    }

    pub fn track(&self, folder: u8, file: u8) -> Option<&Track> {
        self.tracks.iter().find(|track| track.number() == (folder, file))
    }
}

impl Track {
    /// Reads `text` as if it were the file `source`, such as `01/008-coin.tune`.
    pub fn parse(source: PathBuf, text: String) -> Result<Self, Error> {
        let Some((folder, file, title)) = name(&source) else {
            return Err(Error::Misnamed(source));
        };
        let tune = Tune::parse(&source.to_string_lossy(), &text)?;
        Ok(Self { folder, file, title, duration: tune.duration(), text, tune, source })
    }

    /// Such as `01/008-coin`.
    pub fn name(&self) -> String {
        format!("{:02}/{:03}-{}", self.folder, self.file, self.title)
    }

    /// Where it goes on the card, such as `01/008-coin.wav`.
    pub fn path(&self) -> String {
        self.name() + ".wav"
    }

    /// The bytes of that file.
    pub fn render(&self) -> Vec<u8> {
        signature::signed_wav(&self.tune.samples(), self.number())
    }

    pub(crate) fn number(&self) -> (u8, u8) {
        (self.folder, self.file)
    }

    fn read(source: PathBuf) -> Result<Self, Error> {
        let mut bytes = Vec::new();
        File::open(&source)
            .and_then(|file| file.take(MAX_TEXT_BYTES as u64 + 1).read_to_end(&mut bytes))
            .map_err(cannot("read", &source))?;
        Self::parse(source, String::from_utf8_lossy(&bytes).into())
    }
}

/// The parts of `FF/NNN-title.tune`.
fn name(source: &Path) -> Option<(u8, u8, String)> {
    let folder = source.parent()?.file_name()?.to_str()?.parse().ok()?;
    let (file, title) = source.file_stem()?.to_str()?.split_once(['-', '_', ' '])?;
    let (file, title) = (file.parse().ok()?, title.trim().to_lowercase().replace(' ', "-"));
    let is_plain = title.chars().all(|each| each.is_ascii_alphanumeric() || "-_".contains(each));
    ((1..=99).contains(&folder) && file > 0 && is_plain).then_some((folder, file, title))
}

fn tracks_in(sounds: &Path) -> Result<Vec<Track>, Error> {
    let mut paths = Vec::new();
    for entry in visible(sounds)? {
        // A tune outside any numbered folder is refused by its name, rather than passed over.
        paths.extend(if entry.is_dir() { visible(&entry)? } else { vec![entry] });
    }
    paths.retain(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("tune")));
    paths.into_iter().map(Track::read).collect()
}

/// Less the hidden files that editors and desktops leave about.
fn visible(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let mut paths = entries(folder)?;
    paths.retain(|path| !path.file_name().unwrap_or_default().as_encoded_bytes().starts_with(b"."));
    Ok(paths)
}

/// In order.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let entries = fs::read_dir(folder).and_then(Iterator::collect::<Result<Vec<_>, _>>);
    let mut entries = entries.map_err(cannot("read", folder))?;
    entries.sort_by_key(fs::DirEntry::file_name);
    Ok(entries.iter().map(fs::DirEntry::path).collect())
}
