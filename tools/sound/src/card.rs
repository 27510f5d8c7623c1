//! Which tracks go on a card: the stock bank, and the sounds of the apps.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use tockade_config::{App, Exhibit, Node, Sources};

use crate::gather::{files_in, own_tracks, tracks_of};
use crate::{Error, SAMPLE_RATE, Track};

/// With the room that each file wastes, this fits the largest [`Image`](crate::Image).
pub(crate) const MAX_MINUTES: usize = 90;

/// Making one reads and checks every tune and audio file, and renders none.
#[derive(Clone, Debug, Default)]
pub struct Card {
    tracks: Vec<Track>,
}

impl Card {
    pub fn for_node(sources: &Sources, node: &Node) -> Result<Self, Error> {
        Self::for_listed(sources, node.apps.iter())
    }

    /// One card that serves any of the exhibit's nodes.
    pub fn for_exhibit(sources: &Sources, exhibit: &Exhibit) -> Result<Self, Error> {
        Self::for_listed(sources, exhibit.nodes.iter().flat_map(|node| &node.apps))
    }

    /// All that the game in this folder can play: the stock sounds, and those in its `sounds/`.
    /// [`Track::samples`] then gives each as PCM, and [`Track::render`] as a WAV file.
    pub fn for_game(sources: &Sources, folder: &Path) -> Result<Self, Error> {
        Self::for_crates(sources, [folder.to_owned()].into_iter())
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
        let stock = tracks_of(files_in(&sources.root().join("apps/sdk/sounds"))?)?;
        // The binaries of one crate share its sounds.
        let folders = crates.collect::<BTreeSet<_>>();
        let own = folders.iter().map(|folder| own_tracks(folder)).collect::<Result<Vec<_>, _>>()?;
        Self::read(stock.chain(own.into_iter().flatten()))
    }

    pub fn of(tracks: Vec<Track>) -> Result<Self, Error> {
        Self::read(tracks.into_iter().map(Ok))
    }

    /// Stops at the first track that there is no room for, since all are held in RAM.
    pub fn read(unread: impl Iterator<Item = Result<Track, Error>>) -> Result<Self, Error> {
        let (mut tracks, mut room) = (Vec::new(), MAX_MINUTES * 60 * SAMPLE_RATE as usize);
        for track in unread {
            let track = track?;
            room = room.checked_sub(track.sample_count()).ok_or(Error::TooMuch)?;
            tracks.push(track);
        }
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
