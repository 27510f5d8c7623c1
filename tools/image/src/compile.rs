//! Runs cargo and the linker for kernels and apps.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use tockade_abi::{
    Span,
    map::{APP_FLASH, APP_RAM, SLOT_FLASH_BYTES, SLOTS, Slot},
};
use tockade_config::{AppSource, Sources};

use crate::{Error, Toolchain, cache, cannot, package::Tbf};

const TARGET: &str = "thumbv7em-none-eabi";
const KERNEL_SOURCES: [&str; 5] = ["Cargo.toml", "Cargo.lock", "boards", "capsules", "kernel"];
const APP_SOURCES: [&str; 5] =
    ["Cargo.toml", "Cargo.lock", "apps", "kernel/abi", "kernel/pad-wire"];
/// What is built depends on the flags in these files too.
const RECIPE: [&str; 3] =
    [include_str!("compile.rs"), include_str!("package.rs"), include_str!("toolchain.rs")];

/// This program writes what the kernel reads, so both must be built from the same version of these.
const SHARED_LAYOUTS: [(&str, &str); 5] = {
    macro_rules! layouts {
        ($($file:literal),*) => { [$(($file, include_str!(concat!("../../../kernel/abi/src/", $file)))),*] };
    }
    layouts!("driver.rs", "manifest.rs", "map.rs", "settings.rs", "status.rs")
};

/// Room for any app, so that one which is too big can be told by how much.
const BOUNDLESS: Slot =
    Slot { flash: Span::new(APP_FLASH.start, 64 << 20), ram: Span::new(APP_RAM.start, 64 << 20) };

/// The slots where an app of this size, a power of two, can start. A big one covers the next too.
pub(crate) fn slots_for(flash_bytes: u32) -> impl Iterator<Item = Slot> {
    let bytes = flash_bytes.max(SLOT_FLASH_BYTES);
    let slots = SLOTS.map(|slot| Slot { flash: Span::new(slot.flash.start, bytes), ..slot });
    slots.into_iter().filter(move |slot| {
        slot.flash.start.is_multiple_of(bytes) && APP_FLASH.contains(slot.flash)
    })
}

#[derive(Clone, Debug)]
pub(crate) struct Compiler {
    pub toolchain: Toolchain,
    pub sources: Sources,
    pub folder: PathBuf,
}

/// The folder of an app's ELF files.
pub(crate) struct Linked {
    pub name: String,
    pub folder: PathBuf,
}

impl Linked {
    fn elf(&self, slot: Slot) -> PathBuf {
        self.folder.join(format!("{:08x}-{:x}.elf", slot.flash.start, slot.ram.len))
    }

    /// The app as it would be with no limits.
    pub fn measure(&self) -> Result<Tbf, Error> {
        Tbf::from_elf(&self.name, &self.elf(BOUNDLESS))
    }

    /// The app for each slot that it fits.
    pub fn variants(&self) -> Result<Vec<Tbf>, Error> {
        let elves = SLOTS.into_iter().map(|slot| self.elf(slot)).filter(|elf| elf.exists());
        elves.map(|elf| Tbf::from_elf(&self.name, &elf)).collect()
    }
}

impl Compiler {
    /// The ELF of the kernel with this wiring.
    pub fn kernel(&self, wiring: &str) -> Result<PathBuf, Error> {
        for (file, ours) in SHARED_LAYOUTS {
            let path = self.sources.root().join("kernel/abi/src").join(file);
            if fs::read_to_string(&path).map_err(cannot("read", &path))? != ours {
                return Err(Error::Stale(path));
            }
        }
        let entry = self.cached("kernel", "kernels", &KERNEL_SOURCES, wiring, |entry| {
            let wiring_file = self.folder.join("wiring").join(cache::key(wiring) + ".rs");
            cache::write(&wiring_file, wiring.as_bytes())?;
            let mut cargo = self.cargo("kernel", &[]);
            cargo.args(["-p", "tockade-nucleo-f429zi", "--features", "wired", "--bin", "kernel"]);
            cargo.env("TOCKADE_WIRING", wiring_file);
            eprintln!("    Building the kernel");
            run("the kernel", cargo)?;
            let built = self.output("kernel", "kernel");
            fs::copy(&built, entry.join("kernel.elf")).map(drop).map_err(cannot("copy", &built))
        })?;
        Ok(entry.join("kernel.elf"))
    }

    /// Compiles an app to one relocatable object, and links that for every slot that it fits.
    pub fn app(&self, app: &AppSource) -> Result<Linked, Error> {
        let AppSource { name, folder } = app;
        let folder = self.cached("app", &format!("apps/{name}"), &APP_SOURCES, "", |entry| {
            let mut cargo = self.cargo("app", &["-Clink-args=--relocatable --no-gc-sections"]);
            cargo.arg("--manifest-path").arg(folder.join("Cargo.toml")).args(["--bin", name]);
            eprintln!("    Building {name}");
            run(name, cargo)?;

            let linked = Linked { name: name.clone(), folder: entry.to_owned() };
            self.link(&linked, BOUNDLESS)?;
            let needs = linked.measure()?;
            slots_for(needs.flash_bytes())
                .filter(|slot| needs.ram_block_bytes <= slot.ram.len)
                .try_for_each(|slot| self.link(&linked, slot))
        })?;
        Ok(Linked { name: name.clone(), folder })
    }

    /// Every build of an app that is still kept, the latest first.
    pub fn past_builds(&self, app: &AppSource) -> impl Iterator<Item = Linked> {
        let entries = cache::entries(&self.folder.join("apps").join(&app.name));
        entries.into_iter().map(|folder| Linked { name: app.name.clone(), folder })
    }

    fn cached(
        &self,
        profile: &str,
        folder: &str,
        sources: &[&str],
        variant: &str,
        fill: impl Fn(&Path) -> Result<(), Error>,
    ) -> Result<PathBuf, Error> {
        let root = self.sources.root();
        if !root.join("Cargo.toml").exists() {
            return Err(Error::NoSources(root.to_owned()));
        }
        let key = || {
            let files = cache::key_of_files(root, sources)?;
            Ok(cache::key((files, variant, self.toolchain.prefix(), RECIPE)))
        };
        let lock = self.folder.join(format!("{profile}.lock"));
        cache::get(&self.folder.join(folder), &lock, key, fill)
    }

    /// Cargo cannot tell two copies of a workspace apart, so each has a folder of its own.
    fn cargo_folder(&self) -> PathBuf {
        self.folder.join(format!("cargo-{}", cache::key(self.sources.root())))
    }

    fn output(&self, profile: &str, binary: &str) -> PathBuf {
        self.cargo_folder().join(TARGET).join(profile).join(binary)
    }

    fn cargo(&self, profile: &str, flags: &[&str]) -> Command {
        // Panic messages name their files, and need not carry this machine's folders into flash.
        let library = self.toolchain.prefix().join("lib/rustlib/src/rust");
        let mut all_flags = vec![
            "--remap-path-scope=macro".to_owned(),
            format!("--remap-path-prefix={}=", library.display()),
        ];
        let registries = cache::entries(&self.toolchain.cargo_home().join("registry/src"));
        let remap = |folder: &PathBuf| format!("--remap-path-prefix={}=", folder.display());
        all_flags.extend(registries.iter().map(remap));
        all_flags.sort();
        all_flags.extend(flags.iter().map(|&flag| flag.to_owned()));

        let mut cargo = self.toolchain.cargo();
        cargo.current_dir(self.sources.root());
        // There is no ready-made `core` for this target in the pinned toolchain. Checksums, unlike
        // times, notice a file that has been put back to an older version.
        cargo.env("RUSTC_BOOTSTRAP", "1").args([
            "build",
            "-Zbuild-std=core",
            "-Zchecksum-freshness",
        ]);
        cargo.args(["--target", TARGET, "--profile", profile, "--color", "never"]);
        cargo.arg("--target-dir").arg(self.cargo_folder());
        cargo.env("CARGO_ENCODED_RUSTFLAGS", all_flags.join("\x1f"));
        cargo.env("CARGO_TARGET_THUMBV7EM_NONE_EABI_LINKER", "rust-lld");
        cargo
    }

    fn link(&self, app: &Linked, slot: Slot) -> Result<(), Error> {
        let mut linker = self.toolchain.linker()?;
        linker.args([
            format!("--defsym=TBF_START={:#x}", slot.flash.start),
            format!("--defsym=FLASH_BYTES={:#x}", slot.flash.len),
            format!("--defsym=RAM_START={:#x}", slot.ram.start),
            format!("--defsym=RAM_BYTES={:#x}", slot.ram.len),
        ]);
        linker.arg("-T").arg(self.sources.root().join("apps/platform/app.ld"));
        linker.args(["--gc-sections", "--nmagic"]).arg(self.output("app", &app.name));
        linker.arg("-o").arg(app.elf(slot));
        run(&app.name, linker)
    }
}

/// Passes on cargo's progress, and keeps the rest of a tool's output in case it fails.
fn run(what: &str, mut tool: Command) -> Result<(), Error> {
    let program = PathBuf::from(tool.get_program());
    tool.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = tool.spawn().map_err(cannot("run", &program))?;
    let mut output = Vec::new();
    for line in child.stderr.take().into_iter().flat_map(|pipe| BufReader::new(pipe).lines()) {
        let line = line.map_err(cannot("read from", &program))?;
        if line.starts_with("   Compiling ") || line.starts_with("  Downloaded ") {
            eprintln!("{}", line.split(" (").next().unwrap_or_default());
        } else {
            output.push(line);
        }
    }
    if child.wait().map_err(cannot("run", &program))?.success() {
        Ok(())
    } else {
        Err(Error::Build { what: what.to_owned(), output: output.join("\n") })
    }
}
