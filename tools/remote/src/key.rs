//! The gallery's private key, and the file that holds it.

use std::fs::{DirBuilder, File};
use std::io::{self, ErrorKind, Read, Write};
use std::os::unix::fs::{DirBuilderExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::{fmt, fs};

use ed25519_dalek::{SecretKey, Signer, SigningKey};
use tempfile::NamedTempFile;
use tockade_gallery_wire::command::Command;

/// Far more than a key's file holds.
const MAX_FILE_BYTES: u64 = 4096;
const GROUP_AND_OTHERS: u32 = 0o077;

/// Signs commands. Every board whose exhibit's file holds the [public half](Self::public) obeys them.
#[derive(Clone)]
pub struct Key(SigningKey);

#[derive(Debug, thiserror::Error, miette::Diagnostic)]
pub enum KeyError {
    #[error("{} is damaged, or is not a gallery's key", path.display())]
    #[diagnostic(help(
        "put back your copy of it; or move it away to get a new key, which each exhibit must then be flashed with"
    ))]
    Damaged { path: PathBuf },
    #[error("other users can read or change the gallery's key, {} (mode {mode:03o})", path.display())]
    #[diagnostic(help("whoever has the key can command every board; give the file `chmod 600`"))]
    Exposed { path: PathBuf, mode: u32 },
    #[error("cannot read the gallery's key, {}", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error("cannot make the gallery's key, {}", path.display())]
    Create { path: PathBuf, source: io::Error },
}

impl Key {
    /// A new key, from the operating system's random numbers.
    pub fn generate() -> io::Result<Self> {
        let mut secret = SecretKey::default();
        getrandom::fill(&mut secret).map_err(io::Error::other)?;
        Ok(Self::from_secret(secret))
    }

    /// From the 32 bytes that RFC 8032 calls the private key.
    pub fn from_secret(secret: SecretKey) -> Self {
        Self(SigningKey::from_bytes(&secret))
    }

    /// Makes the file if there is none. It is never replaced, since boards obey no other key.
    pub fn open_or_create(path: &Path) -> Result<Self, KeyError> {
        if fs::symlink_metadata(path).is_err_and(|error| error.kind() == ErrorKind::NotFound) {
            create(path).map_err(|source| KeyError::Create { path: path.to_owned(), source })?;
        }
        Self::open(path)
    }

    pub fn open(path: &Path) -> Result<Self, KeyError> {
        let cannot_read = |source| KeyError::Read { path: path.to_owned(), source };
        let file = File::open(path).map_err(cannot_read)?;
        let mode = file.metadata().map_err(cannot_read)?.permissions().mode() & 0o777;
        let mut bytes = Vec::new();
        file.take(MAX_FILE_BYTES).read_to_end(&mut bytes).map_err(cannot_read)?;
        let key = str::from_utf8(&bytes).ok().and_then(Self::from_text);
        match key {
            None => Err(KeyError::Damaged { path: path.to_owned() }),
            Some(_) if mode & GROUP_AND_OTHERS != 0 => {
                Err(KeyError::Exposed { path: path.to_owned(), mode })
            }
            Some(key) => Ok(key),
        }
    }

    pub fn public(&self) -> [u8; 32] {
        self.0.verifying_key().to_bytes()
    }

    /// The bytes to publish.
    pub fn sign(&self, command: &Command) -> Vec<u8> {
        let mut bytes = Vec::new();
        command.encode(&mut bytes);
        let signature = self.0.sign(&bytes);
        bytes.extend(signature.to_bytes());
        bytes
    }

    fn to_text(&self) -> String {
        let (secret, public) = (hex::encode(self.0.as_bytes()), hex::encode(self.public()));
        format!("secret {secret}\npublic {public}\n")
    }

    /// Any 32 bytes are a key, so only the public half shows that the secret is undamaged.
    fn from_text(text: &str) -> Option<Self> {
        let words: Vec<_> = text.trim_start_matches('\u{feff}').split_whitespace().collect();
        let ["secret", secret, "public", public] = words[..] else { return None };
        let key = Self::from_secret(hex::FromHex::from_hex(secret).ok()?);
        public.eq_ignore_ascii_case(&hex::encode(key.public())).then_some(key)
    }
}

/// Shows only the public half.
impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Key").field("public", &hex::encode(self.public())).finish_non_exhaustive()
    }
}

/// The file appears whole, for its owner alone, and is on the disk before any board is given the key.
fn create(path: &Path) -> io::Result<()> {
    let path = std::path::absolute(path)?;
    let folder = path.parent().ok_or(ErrorKind::IsADirectory)?;
    DirBuilder::new().recursive(true).mode(0o700).create(folder)?;
    let mut draft = NamedTempFile::new_in(folder)?;
    draft.write_all(Key::generate()?.to_text().as_bytes())?;
    draft.as_file().sync_all()?;
    match draft.persist_noclobber(&path) {
        // If another process has just made the file, its key serves both.
        Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => Err(failure.error),
        _ => File::open(folder)?.sync_all(),
    }
}

#[cfg(test)]
mod tests {
    use std::array::from_fn;
    use std::fs::Permissions;
    use std::thread;

    use tempfile::TempDir;
    use tockade_gallery_wire::command::Action;

    use super::*;

    fn new_file() -> (TempDir, PathBuf, Key) {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("gallery/key");
        let key = Key::open_or_create(&path).unwrap();
        (folder, path, key)
    }

    #[test]
    fn a_key_is_made_once_and_only_its_owner_can_read_it() {
        let (_folder, path, key) = new_file();
        assert_eq!(fs::metadata(&path).unwrap().permissions().mode() & 0o777, 0o600);
        assert_eq!(Key::open_or_create(&path).unwrap().public(), key.public());
        assert_eq!(fs::read_dir(path.parent().unwrap()).unwrap().count(), 1);
        assert_ne!(new_file().2.public(), key.public());
    }

    #[test]
    fn galleries_that_start_together_get_one_key() {
        let folder = TempDir::new().unwrap();
        let path = folder.path().join("key");
        let open = || Key::open_or_create(&path).unwrap().public();
        let keys =
            thread::scope(|scope| [(); 8].map(|()| scope.spawn(open)).map(|it| it.join().unwrap()));
        assert_eq!(keys, [open(); 8]);
    }

    #[test]
    fn a_damaged_file_is_refused_and_kept() {
        let (_folder, path, key) = new_file();
        let text = key.to_text();
        let other_digit = if text.starts_with("secret 0") { "secret 1" } else { "secret 0" };
        let one_digit_wrong = format!("{other_digit}{}", &text[other_digit.len()..]);
        for damaged in ["", &text[..72], &text[..100], &one_digit_wrong, &text.repeat(2)] {
            fs::write(&path, damaged).unwrap();
            assert!(matches!(Key::open_or_create(&path), Err(KeyError::Damaged { .. })));
            assert_eq!(fs::read_to_string(&path).unwrap(), damaged);
        }
    }

    #[test]
    fn a_file_that_an_editor_has_saved_is_the_same_key() {
        let (_folder, path, key) = new_file();
        fs::write(&path, format!("\u{feff}{}\r\n", key.to_text().replace('\n', " \r\n"))).unwrap();
        assert_eq!(Key::open_or_create(&path).unwrap().public(), key.public());
    }

    #[test]
    fn a_file_that_others_can_read_or_change_is_refused() {
        let (_folder, path, _) = new_file();
        for mode in [0o640, 0o604, 0o620] {
            fs::set_permissions(&path, Permissions::from_mode(mode)).unwrap();
            let error = Key::open_or_create(&path).unwrap_err();
            assert!(matches!(error, KeyError::Exposed { mode: found, .. } if found == mode));
        }
    }

    #[test]
    fn a_link_to_a_missing_key_is_not_given_a_new_one() {
        let folder = TempDir::new().unwrap();
        let (link, unplugged) = (folder.path().join("key"), folder.path().join("unplugged"));
        std::os::unix::fs::symlink(&unplugged, &link).unwrap();
        assert!(matches!(Key::open_or_create(&link), Err(KeyError::Read { .. })));
        assert!(link.is_symlink() && !unplugged.exists());
    }

    #[test]
    fn debug_output_holds_only_the_public_half() {
        let key = Key::from_secret([0xAB; 32]);
        let public = hex::encode(key.public());
        assert_eq!(format!("{key:?}"), format!("Key {{ public: \"{public}\", .. }}"));
    }

    /// OpenSSL made the example's signature.
    #[test]
    fn the_example_in_the_docs_is_what_this_signs() {
        let page = include_str!("../../../docs/gallery-commands.md");
        let secret = page.split('`').find_map(|word| hex::FromHex::from_hex(word).ok()).unwrap();
        let example = page.split("```").find_map(|block| block.strip_prefix("text")).unwrap();
        let (board, ticket) = (from_fn(|it| it as u8), from_fn(|it| 0xF0 + it as u8));
        let bytes =
            Key::from_secret(secret).sign(&Command { board, ticket, action: Action::Volume(40) });
        assert_eq!(hex::encode(bytes), example.split_whitespace().collect::<String>());
    }
}
