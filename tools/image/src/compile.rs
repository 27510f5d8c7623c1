//! Runs cargo and the linker for kernels and apps.

use std::{
    fs,
    io::{BufRead, BufReader},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use tockade_abi::map::{SLOTS, Slot};
use tockade_config::{AppSource, Node, Sources};

use crate::{
    Error, Game, Toolchain, cache, cannot,
    linked::{BOUNDLESS, Linked},
    sdk,
    sounds::{self, LENGTHS_VARIABLE},
};

const TARGET: &str = "thumbv7em-none-eabi";
const TARGET_SPEC: &str = "boards/nucleo-f429zi/thumbv7em-none-eabi.json";
const KERNEL_SOURCES: [&str; 5] = ["Cargo.toml", "Cargo.lock", "boards", "capsules", "kernel"];
const APP_SOURCES: [&str; 7] = [
    "Cargo.toml",
    "Cargo.lock",
    TARGET_SPEC,
    "apps",
    "kernel/abi",
    "kernel/gallery-wire",
    "kernel/pad-wire",
];
/// What is built depends on the flags in these files too.
const RECIPE: [&str; 4] = [
    include_str!("compile.rs"),
    include_str!("linked.rs"),
    include_str!("package.rs"),
    include_str!("toolchain.rs"),
];

const KERNEL_FLAGS: [&str; 3] = [
    "-Zunstable-options",
    // A panic is one undefined instruction. Its address gives the line, so no text goes into flash.
    "-Cpanic=immediate-abort",
    "-Clink-arg=--icf=all",
];
const APP_FLAGS: [&str; 3] = [
    "-Zunstable-options",
    // Or a function that never returns, as those of a panic, would not save its return address,
    // and no backtrace could get past it. The linker script discards the tables themselves.
    "-Cforce-unwind-tables",
    // Stops short of the last link, which is then made once for each slot. Without `--unique`,
    // sections of one name are merged, and that link keeps soft-float code that nothing calls.
    "-Clink-args=--relocatable --no-gc-sections --unique",
];
/// Its `target_os` is "none" too, so a game's source needs no word about browsers.
const WEB_TARGET: &str = "wasm32v1-none";
const WEB_FLAGS: [&str; 3] = ["-Zunstable-options", "-Cdebuginfo=0", "-Cstrip=symbols"];
const APP_SCRIPT: &str = "apps/platform/app.ld";
/// rustc logs this as an error for an included file with a space in its path. Cargo then takes the
/// file for changed, so the build is right.
const FALSE_ALARM: &str = "failed to compute checksum, omitting it from dep-info";

/// This program writes what the kernel reads, so both must be built from the same version of these.
const SHARED_LAYOUTS: [(&str, &str); 9] = {
    macro_rules! layouts {
        ($($file:literal),*) => { [$(($file, include_str!(concat!("../../../kernel/abi/src/", $file)))),*] };
    }
    layouts!(
        "driver.rs",
        "driver/gallery.rs",
        "manifest.rs",
        "map.rs",
        "schedule.rs",
        "settings.rs",
        "status.rs",
        "text/wording.rs",
        "text/words.rs"
    )
};

/// How a game's own crate is compiled for a debugger. Its libraries are built for size as ever.
#[derive(Clone, Copy, Debug)]
pub enum DebugBuild {
    /// Every variable can be read on every line.
    Unoptimised,
    /// Under half that size. Each function and its arguments are there, but few of its variables.
    NotInlined,
}

impl DebugBuild {
    fn apply(self, package: &str, cargo: &mut Command) {
        let settings: &[&str] = match self {
            Self::Unoptimised => &["opt-level=0"],
            Self::NotInlined => {
                &["opt-level='s'", "rustflags=['-Zinline-llvm=no', '-Zinline-mir=no']"]
            }
        };
        cargo.arg("-Zprofile-rustflags");
        for setting in settings {
            cargo.arg("--config").arg(format!("profile.app.package.{package}.{setting}"));
        }
    }
}

/// What the code is to run on.
#[derive(Clone, Copy, Debug)]
enum Target {
    Board,
    Browser,
}

#[derive(Clone, Debug)]
pub(crate) struct Compiler {
    pub toolchain: Toolchain,
    pub sources: Sources,
    pub folder: PathBuf,
    /// The name of the game that is built for a debugger, and how.
    pub debugged: Option<(String, DebugBuild)>,
}

impl Compiler {
    /// The ELF of the kernel for this node, and for every other that is wired alike.
    pub fn kernel(&self, node: &Node) -> Result<PathBuf, Error> {
        for (file, ours) in SHARED_LAYOUTS {
            let path = self.sources.root().join("kernel/abi/src").join(file);
            if fs::read_to_string(&path).map_err(cannot("read", &path))? != ours {
                return Err(Error::Stale(path));
            }
        }
        let features = if node.network().is_some() { "wired,networked" } else { "wired" };
        let wiring = &node.wiring_code();
        let variant = format!("{features}\n{wiring}");
        let entry = self.cached("kernel", "kernels", &KERNEL_SOURCES, &variant, |entry| {
            let wiring_file = self.folder.join("wiring").join(cache::key(wiring) + ".rs");
            cache::write(&wiring_file, wiring.as_bytes())?;
            let mut cargo = self.cargo(Target::Board, "build", "kernel", &KERNEL_FLAGS);
            cargo.args(["-p", "tockade-nucleo-f429zi", "--features", features, "--bin", "kernel"]);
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
        let entries = format!("apps/{name}");
        let lengths = sounds::lengths(name, folder, &self.folder)?;
        let folder = self.cached("app", &entries, &APP_SOURCES, &lengths, |entry| {
            let mut cargo = self.cargo(Target::Board, "build", "app", &APP_FLAGS);
            cargo.env(LENGTHS_VARIABLE, &lengths);
            cargo.arg("--manifest-path").arg(folder.join("Cargo.toml")).args(["--bin", name]);
            eprintln!("    Building {name}");
            run(name, cargo)?;
            self.link_all(&Linked::app(name, entry), folder, None)
        })?;
        Ok(Linked::app(name, &folder))
    }

    /// The same for a game, and the compiler's warnings. If it fits at `wanted`, no other slot is
    /// linked. It shares cargo's folder with our own apps, so `core` is compiled once for all.
    pub fn game(&self, game: &Game, wanted: Option<u32>) -> Result<(Linked, String), Error> {
        let Game { name, folder, .. } = game;
        let _held = cache::hold(&self.folder.join("app.lock"))?;
        let warnings = self.compile_game(game, Target::Board, &APP_FLAGS)?;

        // Only cargo knows all that a game is made from, so the key is what cargo made.
        let read = |path: PathBuf| fs::read(&path).map_err(cannot("read", &path));
        let inputs = [read(self.output("app", name))?, read(self.sources.root().join(APP_SCRIPT))?];
        let key = cache::key((inputs, wanted, RECIPE));
        let linked = |folder: &Path| Linked::game(name, folder);
        let entry = cache::get(
            &self.folder.join("games").join(name),
            &self.folder.join("game.lock"),
            || Ok(key.clone()),
            |entry| self.link_all(&linked(entry), folder, wanted),
        )?;
        Ok((linked(&entry), warnings))
    }

    /// An app as a WebAssembly module.
    pub fn app_for_browser(
        &self,
        AppSource { name, folder }: &AppSource,
    ) -> Result<Vec<u8>, Error> {
        let _held = cache::hold(&self.folder.join("app.lock"))?;
        let mut cargo = self.cargo(Target::Browser, "build", "app", &WEB_FLAGS);
        cargo.arg("--manifest-path").arg(folder.join("Cargo.toml")).args(["--bin", name]);
        run(name, cargo)?;
        self.module(name)
    }

    /// The same for a game, and the compiler's warnings.
    pub fn game_for_browser(&self, game: &Game) -> Result<(Vec<u8>, String), Error> {
        let _held = cache::hold(&self.folder.join("app.lock"))?;
        let warnings = self.compile_game(game, Target::Browser, &WEB_FLAGS)?;
        Ok((self.module(&game.name)?, warnings))
    }

    fn module(&self, name: &str) -> Result<Vec<u8>, Error> {
        let path = self.cargo_folder().join(format!("{WEB_TARGET}/app/{name}.wasm"));
        fs::read(&path).map_err(cannot("read", &path))
    }

    /// Gives the compiler's warnings. The caller holds the lock on apps.
    fn compile_game(&self, game: &Game, target: Target, flags: &[&str]) -> Result<String, Error> {
        let Game { name, folder, .. } = game;
        let lengths = sounds::lengths(name, folder, &self.folder)?;
        game.supply_sdk(&self.sources)?;
        let profiles = self.cargo_folder().join("profiles.toml");
        cache::write(&profiles, sdk::profiles(&self.sources)?.as_bytes())?;
        let cargo = |command, selection: &str| {
            let mut cargo = self.cargo(target, command, "app", flags);
            cargo.env(LENGTHS_VARIABLE, &lengths);
            // The SDK holds the names in the game's `SETTINGS` against these.
            let settings = game.settings.keys().map(|name| format!("{name}\n"));
            cargo.env("TOCKADE_SETTINGS", String::from_iter(settings));
            cargo.current_dir(folder).arg("--config").arg(&profiles).args([selection, name]);
            if let Some(build) = self.debug_build(name) {
                build.apply(name, &mut cargo);
            }
            run(name, cargo)
        };

        // Cargo takes a game that has moved for the same one, whose lines lead to the old folder.
        let notes = match target {
            Target::Board => "games",
            Target::Browser => "previews",
        };
        let (note, place) = (self.cargo_folder().join(notes).join(name), cache::key(folder));
        if fs::read_to_string(&note).is_ok_and(|last| last != place) {
            cargo("clean", "--package")?;
        }
        cache::write(&note, place.as_bytes())?;
        cargo("build", "--bin")
    }

    /// Every build of an app or a game that is still kept, the latest first.
    pub fn past_builds(&self, name: &str) -> impl Iterator<Item = Linked> {
        // The name may be from a stranger's header, and becomes part of a path.
        let entries = |kind: &str| match Game::check_name(name) {
            Ok(()) => cache::entries(&self.folder.join(kind).join(name)),
            Err(_) => Vec::new(),
        };
        let games = entries("games").into_iter().map(|folder| Linked::game(name, &folder));
        games.chain(entries("apps").into_iter().map(|folder| Linked::app(name, &folder)))
    }

    fn debug_build(&self, game: &str) -> Option<DebugBuild> {
        self.debugged.as_ref().filter(|(name, _)| name == game).map(|&(_, build)| build)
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

    fn cargo(&self, target: Target, command: &str, profile: &str, flags: &[&str]) -> Command {
        // Panic messages name their files, and need not carry this machine's folders into flash.
        let library = self.toolchain.prefix().join("lib/rustlib/src/rust");
        let mut all_flags = vec![
            "--remap-path-scope=macro".to_owned(),
            format!("--remap-path-prefix={}=", library.display()),
        ];
        let registries = self.registries();
        let remap = |folder: &PathBuf| format!("--remap-path-prefix={}=", folder.display());
        all_flags.extend(registries.iter().map(remap));
        all_flags.sort();
        all_flags.extend(flags.iter().map(|&flag| flag.to_owned()));

        let mut cargo = self.toolchain.cargo();
        cargo.current_dir(self.sources.root());
        // There is no ready-made `core` for this target in the pinned toolchain. Checksums, unlike
        // times, notice a file that has been put back to an older version.
        cargo.env("RUSTC_BOOTSTRAP", "1").args([
            command,
            "-Zbuild-std=core",
            "-Zbuild-std-features=optimize_for_size",
            "-Zjson-target-spec",
            "-Zchecksum-freshness",
        ]);
        cargo.arg("--target").arg(match target {
            Target::Board => self.sources.root().join(TARGET_SPEC),
            Target::Browser => WEB_TARGET.into(),
        });
        cargo.args(["--profile", profile, "--color", "never"]);
        cargo.arg("--target-dir").arg(self.cargo_folder());
        cargo.env("CARGO_ENCODED_RUSTFLAGS", all_flags.join("\x1f"));
        cargo.env("CARGO_TARGET_THUMBV7EM_NONE_EABI_LINKER", "rust-lld");
        cargo
    }

    /// The folders that cargo unpacks crates into.
    fn registries(&self) -> Vec<PathBuf> {
        let folder = self.toolchain.cargo_home().join("registry/src");
        if !folder.exists() {
            // On a new machine, have cargo make them now, or the next build would have other flags
            // and start from nothing. If this fails, so will the build, which says why.
            let mut cargo = self.toolchain.cargo();
            cargo.current_dir(self.sources.root()).args(["tree", "--package", "tockade-abi"]);
            cargo.output().ok();
        }
        cache::entries(&folder)
    }

    fn link_all(&self, app: &Linked, source: &Path, wanted: Option<u32>) -> Result<(), Error> {
        app.note_source(source)?;
        self.link(app, BOUNDLESS, 0)?;
        let mut extra_stack_bytes = 0;
        if self.debug_build(&app.name).is_some() {
            // An app must need less than its whole block, and a stack is aligned to 8 bytes.
            let needs = app.measure()?.minimum_ram_bytes + 1;
            extra_stack_bytes = SLOTS[1].ram.len.saturating_sub(needs) & !7;
            self.link(app, BOUNDLESS, extra_stack_bytes)?;
        }
        let slots = app.slots_for(&app.measure()?);
        match slots.iter().find(|slot| Some(slot.flash.start) == wanted) {
            Some(&slot) => self.link(app, slot, extra_stack_bytes),
            None => slots.into_iter().try_for_each(|slot| self.link(app, slot, extra_stack_bytes)),
        }
    }

    fn link(&self, app: &Linked, slot: Slot, extra_stack_bytes: u32) -> Result<(), Error> {
        let mut linker = self.toolchain.linker()?;
        linker.args([
            format!("--defsym=TBF_START={:#x}", slot.flash.start),
            format!("--defsym=FLASH_BYTES={:#x}", slot.flash.len),
            format!("--defsym=RAM_START={:#x}", slot.ram.start),
            format!("--defsym=RAM_BYTES={:#x}", slot.ram.len),
            format!("--defsym=EXTRA_STACK_BYTES={extra_stack_bytes:#x}"),
        ]);
        linker.arg("-T").arg(self.sources.root().join(APP_SCRIPT));
        linker.args(["--gc-sections", "--nmagic"]).arg(self.output("app", &app.name));
        linker.arg("-o").arg(app.elf(slot));
        run(&app.name, linker).map(drop)
    }
}

/// Passes on cargo's progress, and gives a tool's warnings, or fails with its errors.
fn run(what: &str, mut tool: Command) -> Result<String, Error> {
    let program = PathBuf::from(tool.get_program());
    tool.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = tool.spawn().map_err(cannot("run", &program))?;
    let mut output = Vec::new();
    for line in child.stderr.take().into_iter().flat_map(|pipe| BufReader::new(pipe).lines()) {
        let line = line.map_err(cannot("read from", &program))?;
        if line.starts_with("   Compiling ") || line.starts_with("  Downloaded ") {
            eprintln!("{}", line.split(" (").next().unwrap_or_default());
        } else if !is_status(&line) && !line.contains(FALSE_ALARM) {
            output.push(line);
        }
    }
    if child.wait().map_err(cannot("run", &program))?.success() {
        Ok(output.join("\n"))
    } else {
        Err(Error::Build { what: what.to_owned(), output: output.join("\n") })
    }
}

/// Such as "    Finished ...": cargo ends a capitalised verb in column 12.
fn is_status(line: &str) -> bool {
    let verb = line.get(..13).and_then(|start| start.strip_suffix(' ')).unwrap_or_default();
    let verb = verb.strip_prefix(' ').unwrap_or_default().trim_start();
    verb.starts_with(char::is_uppercase) && verb.chars().all(char::is_alphabetic)
}
