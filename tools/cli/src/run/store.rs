//! The folder in which an emulated exhibit's flash is kept between runs.

use std::fs::{self, File, TryLockError};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::{env, thread};

use miette::{Context, IntoDiagnostic, bail, miette};
use tockade_abi::map::{APP_FLASH, STORAGE_FLASH};

const CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);
const MAGIC: &[u8] = b"Tockade's kept flash, version 1\n";

/// All of a node's flash that is kept. The kernel and its settings always come from the build.
#[derive(Clone, PartialEq)]
pub struct Kept {
    /// A chain of the apps as they were built, against which the user's changes show.
    pub built: Vec<u8>,
    pub apps: Vec<u8>,
    pub storage: Vec<u8>,
    /// The apps that came from the user's folders, of which `--watch` may have swapped in other
    /// builds. They end the file, one name to a line.
    pub games: Vec<String>,
}

impl Kept {
    fn encode(&self) -> Vec<u8> {
        [MAGIC, &self.built, &self.apps, &self.storage, self.games.join("\n").as_bytes()].concat()
    }

    fn decode(file: &[u8]) -> Option<Self> {
        let (built, rest) = file.strip_prefix(MAGIC)?.split_at_checked(APP_FLASH.len as usize)?;
        let (apps, rest) = rest.split_at_checked(APP_FLASH.len as usize)?;
        let (storage, games) = rest.split_at_checked(STORAGE_FLASH.len as usize)?;
        let games = str::from_utf8(games).ok()?.lines().map(String::from).collect();
        Some(Self { built: built.into(), apps: apps.into(), storage: storage.into(), games })
    }
}

pub struct Store {
    folder: PathBuf,
    /// None unless this run has claimed the folder.
    writer: Option<Writer>,
}

/// Has a thread, so that a slow disk does not make a game stutter.
struct Writer {
    files: mpsc::Sender<(PathBuf, Vec<u8>)>,
    thread: thread::JoinHandle<()>,
}

impl Store {
    /// `$XDG_STATE_HOME/tockade`, or its default.
    pub fn root() -> miette::Result<PathBuf> {
        let chosen = env::var_os("XDG_STATE_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
        let state = chosen.or_else(|| Some(env::home_dir()?.join(".local/state")));
        Ok(state.ok_or_else(|| miette!("set HOME, for a place to keep flash in"))?.join("tockade"))
    }

    /// `sources` are the files and folders that tell this exhibit from others of its name.
    pub fn at(root: &Path, name: &str, sources: &[PathBuf]) -> Self {
        let paths: Vec<_> = sources.iter().map(|path| path.as_os_str().as_bytes()).collect();
        let folder = root.join(match paths.as_slice() {
            [] => name.to_owned(),
            paths => format!("{name}-{:08x}", CRC.checksum(&paths.join(&0))),
        });
        Self { folder, writer: None }
    }

    /// Takes the right to save, unless another run has it.
    pub fn claim(mut self) -> miette::Result<Self> {
        let lock = lock(&self.folder).into_diagnostic();
        let lock =
            lock.with_context(|| format!("cannot keep flash in {}", self.folder.display()))?;
        self.writer = lock.map(Writer::start);
        Ok(self)
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    /// No other exhibit's store has the same.
    pub fn name(&self) -> String {
        self.folder.file_name().unwrap_or_default().display().to_string()
    }

    /// If not, this run can only read.
    pub fn is_ours(&self) -> bool {
        self.writer.is_some()
    }

    pub fn load(&self, node: &str) -> miette::Result<Option<Kept>> {
        let path = self.path(node);
        match fs::read(&path).map(|file| Kept::decode(&file)) {
            Ok(None) => bail!(help = "`--fresh` starts over", "{} is damaged", path.display()),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            read => {
                read.into_diagnostic().with_context(|| format!("cannot read {}", path.display()))
            }
        }
    }

    pub fn save(&self, node: &str, kept: &Kept) {
        if let Some(writer) = &self.writer {
            _ = writer.files.send((self.path(node), kept.encode()));
        }
    }

    /// Keeps an app that has been taken off, and says where.
    pub fn shelve(&self, name: &str, tbf: &[u8]) -> miette::Result<PathBuf> {
        let name = name.replace(|letter: char| !letter.is_ascii_alphanumeric(), "-");
        let path = self.folder.join(format!("{name:.32}-{:08x}.tbf", CRC.checksum(tbf)));
        let written = fs::write(&path, tbf).into_diagnostic();
        written.with_context(|| format!("cannot write {}", path.display()))?;
        Ok(path)
    }

    fn path(&self, node: &str) -> PathBuf {
        self.folder.join(format!("{node}.flash"))
    }
}

impl Drop for Store {
    fn drop(&mut self) {
        if let Some(Writer { files, thread }) = self.writer.take() {
            drop(files);
            _ = thread.join();
        }
    }
}

impl Writer {
    fn start(lock: File) -> Self {
        let (files, queue) = mpsc::channel::<(PathBuf, Vec<u8>)>();
        let thread = thread::spawn(move || {
            for (path, bytes) in queue {
                if let Err(error) = replace(&path, &bytes) {
                    eprintln!("Flash was not kept: cannot write {}: {error}", path.display());
                }
            }
            _ = lock.unlock();
        });
        Self { files, thread }
    }
}

fn lock(folder: &Path) -> io::Result<Option<File>> {
    fs::create_dir_all(folder)?;
    let file = File::create(folder.join("lock"))?;
    match file.try_lock() {
        Ok(()) => Ok(Some(file)),
        Err(TryLockError::WouldBlock) => Ok(None),
        Err(TryLockError::Error(error)) => Err(error),
    }
}

/// Leaves the old contents or the new, however the program or the computer stops.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let draft = path.with_extension("draft");
    let mut file = File::create(&draft)?;
    file.write_all(bytes)?;
    file.sync_all()?;
    fs::rename(draft, path)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept(score: u8) -> Kept {
        let [built, apps] = [1, 2].map(|byte| vec![byte; APP_FLASH.len as usize]);
        let games = vec!["flap".into(), "maze".into()];
        Kept { built, apps, storage: vec![score; STORAGE_FLASH.len as usize], games }
    }

    #[test]
    fn a_file_that_names_no_games_opens_whole() {
        let areas = [(1, 256), (2, 256), (3, 128)].map(|(byte, kib)| vec![byte; kib << 10]);
        let file = [b"Tockade's kept flash, version 1\n".to_vec(), areas.concat()].concat();
        assert!(Kept::decode(&file) == Some(Kept { games: Vec::new(), ..kept(3) }));
    }

    #[test]
    fn neither_a_second_run_nor_a_namesake_spoils_what_a_run_keeps() {
        let root = tempfile::tempdir().unwrap();
        let open = |file: &str| Store::at(root.path(), "booth", &[file.into()]).claim().unwrap();
        open("/a/booth.toml").save("main", &kept(1));

        let [first, second] = [open("/a/booth.toml"), open("/a/booth.toml")];
        let namesake = open("/b/booth.toml");
        assert!(first.is_ours() && !second.is_ours() && namesake.is_ours());
        assert!(second.load("main").unwrap() == Some(kept(1)));
        assert!(namesake.load("main").unwrap().is_none());
        assert!(first.name() == second.name() && first.name() != namesake.name());
        for (store, score) in [(first, 2), (second, 3), (namesake, 4)] {
            store.save("main", &kept(score));
        }
        assert!(open("/a/booth.toml").load("main").unwrap() == Some(kept(2)));
    }

    #[test]
    fn a_run_that_makes_no_claim_saves_nothing_and_is_in_nobodys_way() {
        let root = tempfile::tempdir().unwrap();
        let [reader, writer] = [(); 2].map(|()| Store::at(root.path(), "arcade", &[]));
        writer.claim().unwrap().save("main", &kept(1));
        reader.save("main", &kept(2));
        assert!(reader.load("main").unwrap() == Some(kept(1)));
    }

    #[test]
    fn a_damaged_file_is_an_error_and_is_left_alone() {
        let root = tempfile::tempdir().unwrap();
        let store = Store::at(root.path(), "arcade", &[]).claim().unwrap();
        let cut = &kept(1).encode()[..600_000];
        fs::write(store.path("main"), cut).unwrap();
        assert!(store.load("main").is_err_and(|error| error.to_string().ends_with("is damaged")));
        assert!(fs::read(store.path("main")).unwrap() == cut);
    }

    #[test]
    fn a_shelved_app_stays_in_the_folder_whatever_its_name() {
        let root = tempfile::tempdir().unwrap();
        let store = Store::at(root.path(), "arcade", &[]).claim().unwrap();
        let path = store.shelve("../a game", b"code").unwrap();
        assert_eq!(
            (path.parent(), fs::read(&path).unwrap()),
            (Some(store.folder()), b"code".into())
        );
    }
}
