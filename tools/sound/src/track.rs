//! One numbered sound, and the file that it is made from.

use std::{
    fs::File,
    io::Read,
    path::{Path, PathBuf},
    time::Duration,
};

use crate::clip::{Clip, MAX_FILE_MIB};
use crate::{Error, SAMPLE_RATE, Tune, cannot, notation::MAX_TEXT_BYTES, signature};

const TUNE: &str = "tune";
const EXTENSIONS: [&str; 6] = [TUNE, "wav", "mp3", "flac", "ogg", "oga"];
/// Well within what a FAT name holds.
const MAX_TITLE_BYTES: usize = 100;

#[derive(Clone, Debug)]
pub struct Track {
    pub folder: u8,
    pub file: u8,
    /// Lower-case ASCII letters, digits, `-` and `_`. It may be empty.
    pub title: String,
    pub duration: Duration,
    content: Content,
    pub(crate) source: PathBuf,
}

#[derive(Clone, Debug)]
enum Content {
    Tune { text: String, tune: Tune },
    Clip(Clip),
    Silence { sample_count: usize },
}

impl Track {
    /// Reads and checks a tune or an audio file, such as `sounds/10/001-hello.mp3`.
    pub fn read(source: PathBuf) -> Result<Self, Error> {
        let is_tune = has_extension(&source, TUNE);
        let limit = if is_tune { MAX_TEXT_BYTES } else { MAX_FILE_MIB << 20 };
        let mut bytes = Vec::new();
        File::open(&source)
            .and_then(|file| file.take(limit as u64 + 1).read_to_end(&mut bytes))
            .map_err(cannot("read", &source))?;
        if is_tune {
            return Self::parse(source, String::from_utf8_lossy(&bytes).into());
        }
        Self::new(source, |path| {
            let clip = Clip::new(bytes).map_err(|flaw| Error::Audio { path: path.into(), flaw })?;
            Ok(Content::Clip(clip))
        })
    }

    /// Reads `text` as if it were the file `source`, such as `01/008-coin.tune`.
    pub fn parse(source: PathBuf, text: String) -> Result<Self, Error> {
        Self::new(source, |path| {
            Ok(Content::Tune { tune: Tune::parse(&path.to_string_lossy(), &text)?, text })
        })
    }

    /// Stands in for the audio file `source`, where only its length matters.
    pub fn silence(source: PathBuf, sample_count: usize) -> Result<Self, Error> {
        Self::new(source, |_| Ok(Content::Silence { sample_count }))
    }

    fn new(
        source: PathBuf,
        content: impl FnOnce(&Path) -> Result<Content, Error>,
    ) -> Result<Self, Error> {
        let Some((folder, file, title)) = name(&source) else {
            return Err(Error::Misnamed(source));
        };
        let content = content(&source)?;
        let duration = match &content {
            Content::Tune { tune, .. } => tune.duration(),
            other => Duration::from_secs(other.sample_count() as u64) / SAMPLE_RATE,
        };
        Ok(Self { folder, file, title, duration, content, source })
    }

    /// Such as `01/008-coin`.
    pub fn name(&self) -> String {
        let dash = if self.title.is_empty() { "" } else { "-" };
        format!("{:02}/{:03}{dash}{}", self.folder, self.file, self.title)
    }

    /// Where it goes on the card, such as `01/008-coin.wav`.
    pub fn path(&self) -> String {
        self.name() + ".wav"
    }

    /// The bytes of that file: a WAV file of its [`samples`](Self::samples).
    pub fn render(&self) -> Vec<u8> {
        signature::signed_wav(&self.samples(), self.number())
    }

    /// One channel at [`SAMPLE_RATE`], as loud as every other track.
    pub fn samples(&self) -> Vec<i16> {
        match &self.content {
            Content::Tune { tune, .. } => tune.samples(),
            Content::Clip(clip) => clip.samples(),
            Content::Silence { sample_count } => vec![0; *sample_count],
        }
    }

    pub fn sample_count(&self) -> usize {
        self.content.sample_count()
    }

    /// The tune as it was written, or `None` for an audio file.
    pub fn text(&self) -> Option<&str> {
        match &self.content {
            Content::Tune { text, .. } => Some(text),
            Content::Clip(_) | Content::Silence { .. } => None,
        }
    }

    pub(crate) fn number(&self) -> (u8, u8) {
        (self.folder, self.file)
    }
}

impl Content {
    fn sample_count(&self) -> usize {
        match self {
            Self::Tune { tune, .. } => tune.sample_count(),
            Self::Clip(clip) => clip.sample_count(),
            Self::Silence { sample_count } => *sample_count,
        }
    }
}

pub(crate) fn is_sound_file(path: &Path) -> bool {
    EXTENSIONS.iter().any(|extension| has_extension(path, extension)) && !path.is_dir()
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

/// The parts of `FF/NNN-title.ext`. The title is only a label, so it keeps what any card can hold.
fn name(source: &Path) -> Option<(u8, u8, String)> {
    let folder = source.parent()?.file_name()?.to_str()?.parse().ok()?;
    let stem = source.file_stem()?.to_string_lossy();
    let rest = stem.trim_start_matches(|each: char| each.is_ascii_digit());
    let file = stem[..stem.len() - rest.len()].parse().ok()?;
    let mut title = rest.trim_start_matches(['-', '_', ' ']).trim().replace(' ', "-");
    title.retain(|each| each.is_ascii_alphanumeric() || "-_".contains(each));
    title.truncate(MAX_TITLE_BYTES);
    ((1..=99).contains(&folder) && file > 0).then_some((folder, file, title.to_lowercase()))
}
