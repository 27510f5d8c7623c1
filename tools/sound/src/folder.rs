//! Writes a card's files into a folder, which may be the card itself and hold other things.

use std::{
    fs,
    path::{Path, PathBuf},
};

use tockade_output::{Output, is_draft, lock_folder};

use crate::{Card, Error, Track, cannot, gather::entries, signature};

impl Card {
    /// Leaves this card's tracks in `root`, and none that an earlier card put there. No other
    /// file is touched. Two commands that write to one folder take turns.
    pub fn write(&self, root: &Path) -> Result<(), Error> {
        let _lock = lock_folder(root).map_err(cannot("write", root))?;
        let mut leftovers = self.survey(root)?;
        let claim = |track: &Track| {
            let number = track.number();
            let is_ours = move |file: &Path| signature::is_on(file, number);
            Output::claim(&root.join(track.path()), "a track", is_ours)
        };
        let outputs = self.tracks().iter().map(claim).collect::<Result<Vec<_>, _>>()?;

        // Removing first makes room on a full card, and never leaves two files with one number.
        leftovers.retain(|path| outputs.iter().all(|output| output.path() != path));
        for path in &leftovers {
            fs::remove_file(path).map_err(cannot("remove", path))?;
        }
        for (track, mut output) in self.tracks().iter().zip(outputs) {
            output.write(&track.render())?;
        }
        // This fails for a folder that still holds anything.
        leftovers.iter().filter_map(|path| path.parent()).for_each(|it| _ = fs::remove_dir(it));
        Ok(())
    }

    /// Lists the files that earlier runs left. A module goes by the first three characters of a
    /// name alone, so a file of the user's with a track's number might be played instead.
    fn survey(&self, root: &Path) -> Result<Vec<PathBuf>, Error> {
        let mut ours = Vec::new();
        let folders = (1..=99).map(|number| (number, root.join(format!("{number:02}"))));
        for (folder, path) in folders.filter(|(_, path)| path.is_dir()) {
            for path in entries(&path)? {
                let Some(file) = track_number(&path) else {
                    ours.extend(is_draft(&path).then_some(path));
                    continue;
                };
                let is_ours = path.is_file()
                    && signature::is_on(&path, (folder, file)).map_err(cannot("read", &path))?;
                if is_ours {
                    ours.push(path);
                } else if let Some(track) = self.track(folder, file) {
                    return Err(Error::InTheWay { found: path, track: track.path() });
                }
            }
        }
        Ok(ours)
    }
}

fn track_number(path: &Path) -> Option<u8> {
    let digits = path.file_name()?.as_encoded_bytes().get(..3)?;
    str::from_utf8(digits).ok().filter(|_| digits[0].is_ascii_digit())?.parse().ok()
}
