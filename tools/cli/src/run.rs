//! `tockade run`: an exhibit in real time, with its front panel in the browser.

mod company;
mod keeper;
mod merge;
mod store;

use std::collections::BTreeMap;
use std::ffi::c_int;
use std::io::{self, IsTerminal, Write};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use miette::{Context, IntoDiagnostic, bail};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};
use tockade_bench::emulator::Emulator;
use tockade_bench::{Bench, Firmware, Recorder};
use tockade_config::{Exhibit, Node, Sources, names};
use tockade_image::{Builder, DebugBuild, Error, Game, NodeImage, Overrides, Toolchain};
use tockade_loader::{Announcement, Console, Running};
use tockade_panel::{Gdb, Keeper, Panel, Recording, RecordingFile, Saves};

pub use self::company::Company;
use self::keeper::FlashKeeper;
pub use self::store::Store;

const OPENER: &str = if cfg!(target_os = "macos") { "open" } else { "xdg-open" };

#[derive(clap::Args)]
pub struct Args {
    /// A built-in exhibit's name, or the path of a .toml file [default: the game in this folder]
    exhibit: Option<PathBuf>,
    /// The front panel's port on 127.0.0.1, or 0 for any free one
    #[arg(long, value_name = "N", default_value_t = 6464)]
    port: u16,
    /// Do not open the front panel in a browser
    #[arg(long)]
    no_open: bool,
    /// Write all that is done on the page to a scenario, for `tockade play`
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Build your game whenever it is saved, and swap it in
    #[arg(long, conflicts_with = "image")]
    watch: bool,
    /// Build your game for debugging, and serve it to GDB
    #[arg(long, conflicts_with = "image")]
    gdb: bool,
    /// GDB's port on 127.0.0.1, or 0 for any free one
    #[arg(long, value_name = "N", default_value_t = 3333, requires = "gdb")]
    gdb_port: u16,
    /// Forget the scores and installed games that earlier runs left in flash
    #[arg(long, conflicts_with = "image")]
    fresh: bool,
    /// Boot the main node from this flash image. Neither it nor the kept flash is changed
    #[arg(long, value_name = "FILE")]
    image: Option<PathBuf>,
    /// Let boards with Ethernet reach this port of 127.0.0.1. Repeat it for more
    #[arg(long, value_name = "PORT")]
    reach: Vec<u16>,
}

/// What the command line asks to run.
struct Subject {
    exhibit: Exhibit,
    /// The name or path that it was loaded by.
    loaded_as: PathBuf,
    /// The game in this folder, if that was put on the exhibit.
    guest: Option<Game>,
    /// Every game that is built from a folder of the user's.
    games: Vec<Game>,
}

impl Subject {
    fn of(args: &Args) -> miette::Result<Self> {
        let (exhibit, loaded_as, guest) = match &args.exhibit {
            Some(name) => {
                let exhibit = Exhibit::load(name)?;
                let needs_game = (args.watch || args.gdb) && Game::all_in(&exhibit)?.is_empty();
                let guest = if needs_game { Game::find(".".as_ref())? } else { None };
                if needs_game && guest.is_none() {
                    bail!(
                        help = "run this in a game's folder, or name one in the exhibit's file",
                        "there is no game to {}",
                        if args.watch { "watch" } else { "debug" }
                    );
                }
                (exhibit, name.clone(), guest)
            }
            None => {
                let game = Game::here()?;
                let exhibit = Builder::new(&Toolchain::find()?).exhibit_for(&game)?;
                (exhibit, game.exhibit_name.clone(), Some(game))
            }
        };
        let unlisted = guest.as_ref().filter(|game| !game.is_in(&exhibit));
        let exhibit = unlisted.iter().fold(exhibit, |exhibit, game| game.on(exhibit));
        Ok(Self { games: Game::all_in(&exhibit)?, exhibit, loaded_as, guest })
    }

    fn main_node(&self) -> usize {
        let main = &self.exhibit.main_node().name;
        self.exhibit.nodes.iter().position(|node| node.name == *main).unwrap_or(0)
    }

    /// The places of the nodes that run a game.
    fn nodes_of(&self, game: &Game) -> Vec<usize> {
        let nodes = self.exhibit.nodes.iter().enumerate();
        let runs_it = |node: &Node| node.apps.iter().any(|app| app.name == game.name);
        nodes.filter(|(_, node)| runs_it(node)).map(|(place, _)| place).collect()
    }

    /// The only game, or else the one in this folder. Of several nodes that run it, the main one.
    fn to_debug(&self) -> miette::Result<(&Game, usize)> {
        let here = Game::find(".".as_ref())?.map(|game| game.folder);
        let is_chosen = |it: &&Game| self.games.len() == 1 || Some(&it.folder) == here.as_ref();
        let Some(game) = self.games.iter().find(is_chosen) else {
            let names = Vec::from_iter(self.games.iter().map(|game| game.name.as_str()));
            bail!(
                help = "run this in the folder of the one to debug",
                "GDB takes one game, and the exhibit has several: {}",
                names.join(", ")
            );
        };
        let nodes = self.nodes_of(game);
        Ok((game, if nodes.contains(&self.main_node()) { self.main_node() } else { nodes[0] }))
    }

    /// The main node's console is first.
    fn running_on(&self, panel: &Panel) -> Running {
        let console =
            |(node, port): (&Node, &Path)| Console { node: node.name.clone(), port: port.into() };
        let mut consoles: Vec<_> =
            self.exhibit.nodes.iter().zip(panel.consoles()).map(console).collect();
        consoles[..=self.main_node()].rotate_right(1);
        Running { exhibit: self.exhibit.name.clone(), consoles }
    }

    /// A built-in exhibit has one store, and each file and each game on it another.
    fn store(&self, root: &Path) -> miette::Result<Store> {
        let name = names::normal(&self.loaded_as.to_string_lossy());
        let is_built_in = Sources::own().exhibits().iter().any(|(known, _)| *known == name);
        let file = (!is_built_in).then(|| self.loaded_as.canonicalize()).transpose();
        let folder = self.guest.as_ref().map(|game| game.folder.clone());
        let sources: Vec<_> = file.into_diagnostic()?.into_iter().chain(folder).collect();
        let name = self.guest.as_ref().map_or(&self.exhibit.name, |game| &game.name);
        Ok(Store::at(root, name, &sources))
    }
}

pub fn main(args: Args) -> miette::Result<ExitCode> {
    let subject = Subject::of(&args)?;
    let panel = Panel::bind(args.port, &subject.exhibit)?;
    let stop = catch_signals().into_diagnostic().context("cannot catch Ctrl-C")?;
    run(&args, &subject, panel, &stop)?;
    _ = writeln!(io::stderr(), "Stopped.");
    Ok(ExitCode::SUCCESS)
}

fn run(args: &Args, subject: &Subject, panel: Panel, stop: &AtomicBool) -> miette::Result<()> {
    let exhibit = &subject.exhibit;
    let image = args.image.as_deref().map(Firmware::read).transpose()?;
    let output = args.record.as_deref().map(RecordingFile::claim).transpose()?;
    let watched = if args.watch { subject.games.as_slice() } else { &[] };
    let saves = watched.iter().map(Saves::of).collect::<Result<Vec<_>, _>>()?;
    let debugged = args.gdb.then(|| subject.to_debug()).transpose()?;
    let mut gdb = debugged.map(|(game, node)| Gdb::bind(args.gdb_port, game, node)).transpose()?;
    let prepared = prepare(exhibit, watched, debugged.map(|(game, _)| game), stop);
    // Ctrl-C reaches the compilers too, and their failing is then no news.
    if stop.load(Ordering::Relaxed) {
        return Ok(());
    }
    let Prepared { mut emulator, builder, images, mut errors } = prepared?;

    let mut keeper = FlashKeeper::new(builder.clone(), exhibit, images);
    let store = subject.store(&Store::root()?)?;
    // Runs that share their kept flash are the same boards, and no others are.
    let chip_seed = store.name();
    let store = image.is_none().then_some(store);
    // A debug build is far bigger, and may leave no room for the games that the user installed.
    let store = if args.gdb { store } else { store.map(Store::claim).transpose()? };
    if let Some(image) = image {
        keeper.replace(subject.main_node(), image.flash);
    }
    if let Some(store) = store.as_ref().filter(|_| !args.fresh) {
        keeper.restore(store, exhibit)?;
    }
    let mut bench = Bench::new(&mut emulator, exhibit, keeper.firmware())?;
    bench.open_ports(&args.reach);
    bench.name_chips(&chip_seed);
    if let Some(gdb) = &mut gdb {
        gdb.start(bench.nodes()[gdb.node()].symbols().clone(), keeper.app_flash(gdb.node()))?;
    }

    let mut recording = Recording::new(Recorder::new(exhibit, &mut bench)?);
    let _announcement = announce(subject, &panel, gdb.as_ref(), store.as_ref())?;
    // Not before now, so that a run which never starts leaves an older recording and flash alone.
    let file = output.map(|output| recording.keep_in(output));
    store.into_iter().for_each(|store| keeper.keep_in(store));
    for (game, saves) in watched.iter().zip(saves) {
        panel.watch(saves, builder.clone(), subject.nodes_of(game), errors.remove(&game.name));
    }
    if !args.no_open {
        open_browser(&panel.url());
    }
    let outcome = panel.run(exhibit, bench, recording, &mut keeper, gdb, stop);
    if let Some(path) = file.map(RecordingFile::finish).transpose()? {
        _ = writeln!(io::stderr(), "The recording is in {}", path.display());
    }
    Ok(outcome?)
}

struct Prepared {
    emulator: Emulator,
    builder: Builder,
    images: Vec<NodeImage>,
    /// Of each watched game that did not build, by its name. The images have an empty slot for it.
    errors: BTreeMap<String, String>,
}

/// Renode comes first, so that nobody sits through a build to learn that it is missing.
fn prepare(
    exhibit: &Exhibit,
    watched: &[Game],
    debugged: Option<&Game>,
    stop: &AtomicBool,
) -> miette::Result<Prepared> {
    let toolchain = Toolchain::find()?;
    let emulator = Emulator::start(&toolchain).into_diagnostic()?;
    let (mut builder, mut errors) = (Builder::new(&toolchain), BTreeMap::new());
    if let Some(game) = debugged {
        builder = for_debugging(builder, game, exhibit);
    }
    loop {
        let error = match builder.build(exhibit, &Overrides::default()) {
            Ok(images) => return Ok(Prepared { emulator, builder, images, errors }),
            Err(error) => error,
        };
        let mut built = watched.iter().filter(|game| !errors.contains_key(&game.name));
        match built.find(|game| error.blames(game)) {
            Some(game) if !stop.load(Ordering::Relaxed) => {
                eprintln!(
                    "{error}\nThe exhibit starts without {}, until a save builds.",
                    game.name
                );
                errors.insert(game.name.clone(), error.to_string());
                builder = builder.without(game);
            }
            _ => return Err(error.into()),
        }
    }
}

/// Unoptimised, unless the game or its exhibit then has no room. The build reports any other error.
fn for_debugging(builder: Builder, game: &Game, exhibit: &Exhibit) -> Builder {
    let unoptimised = builder.clone().debugging(game, DebugBuild::Unoptimised);
    let smaller = builder.debugging(game, DebugBuild::NotInlined);
    let lacks_room = match unoptimised.check(exhibit) {
        Err(Error::TooBig { name, .. }) => name == game.name,
        // This may as well be a missing device, which a smaller build does not mend.
        Err(Error::Fit(_)) => smaller.check(exhibit).is_ok(),
        _ => false,
    };
    if !lacks_room {
        return unoptimised;
    }
    eprintln!("{} does not fit unoptimised, so GDB will see few of its variables.", game.name);
    smaller
}

/// Tells other commands, and then the user, where the run is.
fn announce(
    subject: &Subject,
    panel: &Panel,
    gdb: Option<&Gdb>,
    store: Option<&Store>,
) -> miette::Result<Announcement> {
    let running = subject.running_on(panel);
    let mut news = format!("{} is running at {} (Ctrl-C stops it)\n", running.exhibit, panel.url());
    for Console { node, port } in &running.consoles {
        news += &format!("{node}: console on {}\n", port.display());
    }
    if let Some(gdb) = gdb {
        news += &format!("To debug, in another terminal: {}\n", gdb.command());
    }
    news += &match store {
        Some(store) if store.is_ours() => {
            format!("Flash is kept in {}\n", store.folder().display())
        }
        Some(_) if gdb.is_some() => "Flash is not kept: a run with --gdb works on a copy\n".into(),
        Some(_) => "Flash is not kept: another run of this exhibit has it\n".into(),
        None => "Flash is not kept\n".into(),
    };
    let announcement = running.announce()?;
    _ = io::stdout().write_all(news.as_bytes());
    Ok(announcement)
}

/// Gives a flag that is set when the program is asked to end.
pub fn catch_signals() -> io::Result<Arc<AtomicBool>> {
    // With no terminal to lose, SIGHUP is left as it was, so that `nohup` works.
    let signals: &[c_int] =
        if io::stdout().is_terminal() { &[SIGINT, SIGTERM, SIGHUP] } else { &[SIGINT, SIGTERM] };
    let stop = Arc::new(AtomicBool::new(false));
    for &signal in signals {
        signal_hook::flag::register(signal, stop.clone())?;
    }
    Ok(stop)
}

pub fn open_browser(url: &str) {
    let mut opener = Command::new(OPENER);
    opener.arg(url).stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    // In a group of its own, a browser that this starts is spared our Ctrl-C.
    opener.process_group(0);
    thread::spawn(move || {
        if !opener.status().is_ok_and(|status| status.success()) {
            eprintln!("No browser could be opened. Open that address in one.");
        }
    });
}
