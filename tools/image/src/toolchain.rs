//! Finds the pinned Rust, Renode, tockloader, Graphviz and Mosquitto, and runs them apart from the
//! user's own settings.

use std::{
    env,
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use sha2::{Digest, Sha256};

use crate::{Error, Sources, cannot};

/// Cargo's variables that say how to reach crates. The others could change what is built.
const CARGO_SETTINGS_KEPT: [&str; 5] =
    ["CARGO_HOME", "CARGO_HTTP_", "CARGO_NET_", "CARGO_REGISTR", "CARGO_SOURCE_"];

/// A conda environment made from `environment.yml`.
#[derive(Clone, Debug)]
pub struct Toolchain {
    prefix: PathBuf,
    /// The environment that has Renode, unless that is the user's own in the cache.
    emulator: Option<PathBuf>,
}

impl Toolchain {
    /// The one that TOCKADE_TOOLCHAIN names, or else the user's, which is installed if need be.
    pub fn find() -> Result<Self, Error> {
        if variable("TOCKADE_TOOLCHAIN").is_none() && Self::installed().is_err() {
            install("the toolchain", &[])?;
        }
        Self::installed()
    }

    /// As [`find`](Self::find), for a command that can do without.
    pub fn installed() -> Result<Self, Error> {
        match variable("TOCKADE_TOOLCHAIN") {
            Some(prefix) => Self::at(&prefix),
            None => Self::in_cache(&user_cache()),
        }
    }

    /// The one that `scripts/with-toolchain` installs under a user's cache folder.
    pub fn in_cache(cache: &Path) -> Result<Self, Error> {
        let prefix = prefix_for(cache, include_str!("../../../environment.yml"));
        if prefix.join(".installed").exists() {
            Self::at(&prefix)
        } else {
            Err(Error::NoToolchain(prefix))
        }
    }

    pub fn at(prefix: &Path) -> Result<Self, Error> {
        match prefix.canonicalize() {
            Ok(prefix) if prefix.join("bin/cargo").exists() => {
                Ok(Self { prefix, emulator: variable("TOCKADE_EMULATOR") })
            }
            _ => Err(Error::NoToolchain(prefix.to_owned())),
        }
    }

    pub fn prefix(&self) -> &Path {
        &self.prefix
    }

    /// Cargo, deaf to the flags, profiles and wrappers in the caller's environment.
    pub fn cargo(&self) -> Command {
        let mut cargo = command_in(&self.prefix, self.prefix.join("bin/cargo"));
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

    pub fn with_emulator(self, prefix: &Path) -> Self {
        Self { emulator: Some(prefix.to_owned()), ..self }
    }

    /// The environment that TOCKADE_EMULATOR names, or else the user's from
    /// `environment-emulator.yml`, which is installed if need be.
    pub fn emulator(&self) -> Result<PathBuf, Error> {
        if let Some(prefix) = &self.emulator {
            return std::path::absolute(prefix).map_err(cannot("find", prefix));
        }
        let prefix = prefix_for(&user_cache(), include_str!("../../../environment-emulator.yml"));
        if !prefix.join(".installed").exists() {
            install("the emulator", &["--emulator"])?;
        }
        Ok(prefix)
    }

    /// Renode's launcher, which becomes the emulator's process.
    pub fn renode(&self) -> Result<Command, Error> {
        let prefix = self.emulator()?;
        let mut renode = command_in(&prefix, prefix.join("bin/renode"));
        renode.env("CONDA_PREFIX", &prefix).env("DOTNET_ROOT", prefix.join("lib/dotnet"));
        renode.env("DOTNET_CLI_TELEMETRY_OPTOUT", "true").env("DOTNET_LTTNG", "0");
        Ok(renode)
    }

    pub(crate) fn cargo_home(&self) -> PathBuf {
        variable("CARGO_HOME").unwrap_or_else(|| home().join(".cargo"))
    }

    /// The linker that comes with Rust.
    pub(crate) fn linker(&self) -> Result<Command, Error> {
        let targets = fs::read_dir(self.prefix.join("lib/rustlib")).into_iter().flatten().flatten();
        let path = targets.map(|host| host.path().join("bin/rust-lld")).find(|path| path.exists());
        let mut linker =
            command_in(&self.prefix, path.ok_or_else(|| Error::NoToolchain(self.prefix.clone()))?);
        linker.args(["-flavor", "gnu"]);
        Ok(linker)
    }
}

/// A program of the environment at `prefix`, with that environment first on its path.
fn command_in(prefix: &Path, program: PathBuf) -> Command {
    let mut path = OsString::from(prefix.join("bin"));
    path.push(":");
    path.push(env::var_os("PATH").unwrap_or_else(|| "/usr/bin:/bin".into()));
    let mut command = Command::new(program);
    // `cargo test` puts its own compiler's libraries on the search path.
    command.env("PATH", path).env_remove("LD_LIBRARY_PATH");
    command
}

/// A Python that has stock tockloader, which is installed if need be. It is deaf to the user's own
/// packages and settings.
pub fn tockloader_python() -> Result<Command, Error> {
    let prefix = prefix_for(&user_cache(), include_str!("../../../environment-loader.yml"));
    let wanted = include_bytes!("../../../requirements-loader.txt");
    if !fs::read(prefix.join(".requirements")).is_ok_and(|installed| installed == wanted) {
        install("tockloader", &["--loader"])?;
    }
    let mut python = Command::new(prefix.join("bin/python3"));
    python.arg("-I").env_remove("LD_LIBRARY_PATH");
    Ok(python)
}

/// Graphviz's `dot`, which is installed if need be.
pub fn graphviz() -> Result<Command, Error> {
    lone_program("Graphviz", "--wiring", include_str!("../../../environment-wiring.yml"), "bin/dot")
}

/// The MQTT broker, which is installed if need be.
pub fn mosquitto() -> Result<Command, Error> {
    let environment = include_str!("../../../environment-broker.yml");
    lone_program("Mosquitto", "--broker", environment, "sbin/mosquitto")
}

/// A program with an environment to itself, which `scripts/with-toolchain` installs for `flag`.
fn lone_program(
    name: &'static str,
    flag: &str,
    environment: &str,
    path: &str,
) -> Result<Command, Error> {
    let prefix = prefix_for(&user_cache(), environment);
    if !prefix.join(".installed").exists() {
        install(name, &[flag])?;
    }
    let mut program = Command::new(prefix.join(path));
    program.env_remove("LD_LIBRARY_PATH");
    Ok(program)
}

/// Where `tockade` keeps what it could fetch or make again.
pub fn cache_folder() -> PathBuf {
    user_cache().join("tockade")
}

fn user_cache() -> PathBuf {
    let cache = variable("XDG_CACHE_HOME").filter(|cache| cache.is_absolute());
    cache.unwrap_or_else(|| home().join(".cache"))
}

/// An environment's folder is named for its file's content.
fn prefix_for(cache: &Path, environment: &str) -> PathBuf {
    cache.join("tockade").join(&format!("{:x}", Sha256::digest(environment))[..12])
}

/// The script shows its own progress, and its reason for any failure.
fn install(what: &'static str, options: &[&str]) -> Result<(), Error> {
    let script = Sources::own().root().join("scripts/with-toolchain");
    let mut shell = Command::new("/bin/sh");
    shell.arg(&script).args(options).arg("true").stdin(Stdio::null()).env_remove("LD_LIBRARY_PATH");
    let status = shell.status().map_err(cannot("run", &script))?;
    if status.success() { Ok(()) } else { Err(Error::Install(what)) }
}

fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

fn home() -> PathBuf {
    env::home_dir().unwrap_or_default()
}
