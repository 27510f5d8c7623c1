//! Finds the pinned Rust and Renode, and runs them apart from the user's own settings.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::Command,
};

use sha2::{Digest, Sha256};

use crate::Error;

/// Cargo's variables that say how to reach crates. The others could change what is built.
const CARGO_SETTINGS_KEPT: [&str; 5] =
    ["CARGO_HOME", "CARGO_HTTP_", "CARGO_NET_", "CARGO_REGISTR", "CARGO_SOURCE_"];

/// A conda environment made from `environment.yml`.
#[derive(Clone, Debug)]
pub struct Toolchain {
    prefix: PathBuf,
}

impl Toolchain {
    /// The one that TOCKADE_TOOLCHAIN names, or else the one that `make` installed.
    pub fn find() -> Result<Self, Error> {
        if let Some(prefix) = variable("TOCKADE_TOOLCHAIN") {
            return Self::at(&prefix);
        }
        let cache = variable("XDG_CACHE_HOME").filter(|cache| cache.is_absolute());
        Self::in_cache(&cache.unwrap_or_else(|| home().join(".cache")))
    }

    /// The one that `scripts/with-toolchain` installs under a user's cache folder.
    pub fn in_cache(cache: &Path) -> Result<Self, Error> {
        let key = format!("{:x}", Sha256::digest(include_str!("../../../environment.yml")));
        let prefix = cache.join("tockade").join(&key[..12]);
        if prefix.join(".installed").exists() {
            Self::at(&prefix)
        } else {
            Err(Error::NoToolchain(prefix))
        }
    }

    pub fn at(prefix: &Path) -> Result<Self, Error> {
        match prefix.canonicalize() {
            Ok(prefix) if prefix.join("bin/cargo").exists() => Ok(Self { prefix }),
            _ => Err(Error::NoToolchain(prefix.to_owned())),
        }
    }

    pub fn prefix(&self) -> &Path {
        &self.prefix
    }

    /// Cargo, deaf to the flags, profiles and wrappers in the caller's environment.
    pub fn cargo(&self) -> Command {
        let mut cargo = self.command(self.prefix.join("bin/cargo"));
        for name in env::vars_os().filter_map(|(name, _)| name.into_string().ok()) {
            if (name.starts_with("CARGO") || name.starts_with("RUST"))
                && !CARGO_SETTINGS_KEPT.iter().any(|kept| name.starts_with(kept))
            {
                cargo.env_remove(name);
            }
        }
        // These outrank the user's configuration files.
        cargo.env("RUSTC", self.prefix.join("bin/rustc"));
        cargo.env("RUSTC_WRAPPER", "").env("RUSTC_WORKSPACE_WRAPPER", "");
        cargo.env("CARGO_ENCODED_RUSTFLAGS", "").env("CARGO_INCREMENTAL", "0");

        // Build scripts and macros need a linker for the host, which may have none of its own.
        let arch = env::consts::ARCH;
        let linker = self.prefix.join(format!("bin/{arch}-conda-linux-gnu-cc"));
        cargo.env(format!("CARGO_TARGET_{}_UNKNOWN_LINUX_GNU_LINKER", arch.to_uppercase()), linker);
        cargo
    }

    /// Renode's launcher, which becomes the emulator's process.
    pub fn renode(&self) -> Command {
        let mut renode = self.command(self.prefix.join("bin/renode"));
        renode.env("CONDA_PREFIX", &self.prefix).env("DOTNET_ROOT", self.prefix.join("lib/dotnet"));
        renode.env("DOTNET_CLI_TELEMETRY_OPTOUT", "true").env("DOTNET_LTTNG", "0");
        renode
    }

    pub(crate) fn cargo_home(&self) -> PathBuf {
        variable("CARGO_HOME").unwrap_or_else(|| home().join(".cargo"))
    }

    /// The linker that comes with Rust.
    pub(crate) fn linker(&self) -> Result<Command, Error> {
        let targets = fs::read_dir(self.prefix.join("lib/rustlib")).into_iter().flatten().flatten();
        let path = targets.map(|host| host.path().join("bin/rust-lld")).find(|path| path.exists());
        let mut linker = self.command(path.ok_or_else(|| Error::NoToolchain(self.prefix.clone()))?);
        linker.args(["-flavor", "gnu"]);
        Ok(linker)
    }

    fn command(&self, program: PathBuf) -> Command {
        let mut path = OsString::from(self.prefix.join("bin"));
        path.push(":");
        path.push(env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into()));
        let mut command = Command::new(program);
        // `cargo test` puts its own compiler's libraries on the search path.
        command.env("PATH", path).env_remove("LD_LIBRARY_PATH");
        command
    }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn home() -> PathBuf {
    env::home_dir().unwrap_or_default()
}
