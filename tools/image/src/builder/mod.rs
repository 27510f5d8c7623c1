//! Makes an exhibit's images.

mod apps;
mod crashes;
mod preview;
#[cfg(test)]
mod tests;

use std::{
    collections::BTreeMap,
    env, fs, panic,
    path::{Path, PathBuf},
    thread,
};

use tockade_abi::{
    Span,
    manifest::{Manifest, Policy, Restart},
    map::{
        APP_FLASH, FLASH_BANK_1, KERNEL_FLASH, NETWORK_FLASH, NETWORK_SETTINGS_FLASH, SERVICE_FLASH,
    },
};
use tockade_config::{
    Exhibit, NETWORK_APP, Node, Sources,
    metadata::{Metadata, SettingRanges},
};
use tockade_output::{Ledger, OnEdit};
use zerocopy::IntoBytes;

use crate::{
    Error, Game, Inventory, Symbols, Toolchain, cache, cache_folder, cannot,
    compile::{Compiler, DebugBuild},
    flash::Flash,
    game::with_panels_for,
    linked::SERVICE,
    package::{self, Tbf},
    symbols::Program,
};

pub use preview::Preview;

/// Builds from one set of sources into one folder. Any number may work there at once.
#[derive(Clone, Debug)]
pub struct Builder {
    compiler: Compiler,
    output: PathBuf,
    /// Games whose slots are to be left empty.
    left_out: Vec<String>,
}

/// What a scenario changes in an exhibit.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// .tab files, .tbf files or games' folders, which the main node runs as guests in place of its own apps.
    pub apps: Option<Vec<PathBuf>>,
    /// For every app of every node.
    pub restart: Option<Restart>,
}

#[derive(Clone, Debug)]
pub struct NodeImage {
    pub name: String,
    /// All of bank 1.
    pub flash: Vec<u8>,
    pub kernel_elf: PathBuf,
    pub kernel_bytes: u32,
    /// In order of address.
    pub apps: Vec<PlacedApp>,
    pub symbols: Symbols,
}

#[derive(Clone, Debug)]
pub struct PlacedApp {
    pub name: String,
    pub flash: Span,
    pub ram: Span,
    /// Only for an app that was built here.
    pub elf: Option<PathBuf>,
    /// The same app for every place that it can go.
    pub variants: Vec<Tbf>,
}

#[derive(Clone, Debug)]
pub struct BuiltGame {
    pub tab: Vec<u8>,
    /// What it takes in a slot: a power of two.
    pub flash_bytes: u32,
    pub used_flash_bytes: u32,
    pub ram_bytes: u32,
    pub slots: usize,
    /// The compiler's, as it renders them.
    pub warnings: String,
}

/// Where [`Builder::save`] puts an exhibit's files.
pub fn exhibit_folder(exhibit: &Exhibit) -> PathBuf {
    output().join("exhibits").join(&exhibit.name)
}

/// The checkout's `target`. Sources that were unpacked to the cache are no place to look for files,
/// so then it is the current folder's.
fn output() -> PathBuf {
    let sources = Sources::own();
    if cache_folder().canonicalize().is_ok_and(|cache| sources.root().starts_with(cache)) {
        env::current_dir().unwrap_or_default().join("target")
    } else {
        sources.root().join("target")
    }
}

impl Builder {
    /// Builds this program's own sources, in their `target` folder.
    pub fn new(toolchain: &Toolchain) -> Self {
        let sources = Sources::own();
        let builder = Self::with_folders(toolchain, sources.root(), &sources.root().join("target"));
        Self { output: output(), ..builder }
    }

    /// Builds another copy of the sources, or into another folder.
    pub fn with_folders(toolchain: &Toolchain, sources: &Path, output: &Path) -> Self {
        // Cargo works in another directory, and debug information holds real paths.
        let absolute = |path: &Path| {
            path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or(path.to_owned())
        };
        let (sources, output) = (Sources::at(absolute(sources)), absolute(output));
        let folder = output.join("firmware");
        let compiler = Compiler { toolchain: toolchain.clone(), sources, folder, debugged: None };
        Self { compiler, output, left_out: Vec::new() }
    }

    /// Leaves an empty slot for this game in images, so that it can be installed later. The game
    /// keeps its permissions and settings.
    pub fn without(mut self, game: &Game) -> Self {
        self.left_out.push(game.name.clone());
        self
    }

    /// Builds this game for a debugger. Its calls then take far more stack, so it gets all that a
    /// block of RAM has to spare.
    pub fn debugging(mut self, game: &Game, build: DebugBuild) -> Self {
        self.compiler.debugged = Some((game.name.clone(), build));
        self
    }

    /// Builds the exhibit's apps, to see that they fit and have what they need.
    pub fn check(&self, exhibit: &Exhibit) -> Result<(), Error> {
        let mut mistakes = Vec::new();
        for node in &exhibit.nodes {
            match self.own_apps(exhibit, node, &mut node.manifest()) {
                Err(Error::Fit(found)) => mistakes.extend(found.all),
                other => drop(other?),
            }
        }
        if mistakes.is_empty() { Ok(()) } else { Err(exhibit.document.mistakes(mistakes).into()) }
    }

    /// One image for each node, in the exhibit's order. Only [`save`](Self::save) writes them out.
    pub fn build(&self, exhibit: &Exhibit, overrides: &Overrides) -> Result<Vec<NodeImage>, Error> {
        let images = exhibit.nodes.iter().map(|node| {
            let is_main = node.name == exhibit.main_node().name;
            let guests = overrides.apps.as_deref().filter(|_| is_main);
            let kernel = || self.compiler.kernel(node);
            let mut manifest = node.manifest();
            let (apps, built_in, kernel) = if let Some(paths) = guests {
                manifest.apps = Manifest::new(Policy::default()).apps;
                let (apps, kernel) = (self.guests(paths, node, &mut manifest)?, kernel()?);
                (apps, self.built_in_apps(node)?, kernel)
            } else {
                thread::scope(|scope| {
                    let kernel = scope.spawn(kernel);
                    let apps = self.own_apps(exhibit, node, &mut manifest);
                    let built_in = self.built_in_apps(node);
                    // Its error first, since stale sources fail the apps too and it says why.
                    let kernel = kernel.join().unwrap_or_else(|it| panic::resume_unwind(it))?;
                    Ok::<_, Error>((apps?, built_in?, kernel))
                })?
            };
            if let Some(restart) = overrides.restart {
                manifest.guest.restart = restart;
                manifest.apps.iter_mut().for_each(|app| app.policy.restart = restart);
            }
            self.assemble(&exhibit.title, node, kernel, &manifest, &built_in, &apps)
        });
        images.collect()
    }

    /// Refuses before the build what [`save`](Self::save) would refuse after it.
    pub fn check_saving(&self, exhibit: &Exhibit) -> Result<(), Error> {
        let names = exhibit.nodes.iter().flat_map(|node| {
            let tabs = node.apps.iter().map(|app| format!("{}.tab", app.name));
            tabs.chain(["bin", "elf"].map(|extension| format!("{}.{extension}", node.name)))
        });
        Ok(Ledger::open(&self.folder_of(exhibit), OnEdit::Refuse)?.check(names)?)
    }

    /// Writes `<node>.bin`, `<node>.elf` and `<app>.tab`, and says into which folder. If any of
    /// those has been edited, it writes none.
    pub fn save(&self, exhibit: &Exhibit, images: &[NodeImage]) -> Result<PathBuf, Error> {
        let mut files = BTreeMap::new();
        for NodeImage { name, flash, kernel_elf, .. } in images {
            let elf = fs::read(kernel_elf).map_err(cannot("read", kernel_elf))?;
            files.extend([(format!("{name}.bin"), flash.clone()), (format!("{name}.elf"), elf)]);
        }
        for app in exhibit.nodes.iter().flat_map(|node| &node.apps) {
            let variants = self.listed(app)?;
            let variants =
                variants.map_err(|output| Error::Build { what: app.name.clone(), output })?;
            let settings = app.metadata(&self.compiler.sources.apps())?.settings;
            files.insert(format!("{}.tab", app.name), tab(&app.name, &variants, &settings)?);
        }
        let folder = self.folder_of(exhibit);
        Ledger::open(&folder, OnEdit::Refuse)?.write(&Vec::from_iter(files))?;
        Ok(folder)
    }

    fn folder_of(&self, exhibit: &Exhibit) -> PathBuf {
        self.output.join("exhibits").join(&exhibit.name)
    }

    /// The TAB of any app among the sources, linked for every slot that it fits.
    pub fn tab(&self, name: &str) -> Result<PathBuf, Error> {
        let variants = self.variants(name)?;
        let path =
            variants[0].elf.clone().unwrap_or_default().with_file_name(format!("{name}.tab"));
        let settings = Metadata::read(&self.source(name)?.folder)?.settings;
        cache::write(&path, &tab(name, &variants, &settings)?)?;
        Ok(path)
    }

    /// Builds a game for every slot that it fits, and writes its [TAB](Game::tab_path).
    pub fn game(&self, game: &Game) -> Result<BuiltGame, Error> {
        let (path, name) = (game.tab_path(), format!("{}.tab", game.name));
        let ledger = || Ledger::open(&path.with_file_name(""), OnEdit::Refuse);
        ledger()?.check([&name])?;
        let built = self.game_at(game, None)?;
        ledger()?.write(&[(name, built.tab.clone())])?;
        Ok(built)
    }

    /// The exhibit that a game's Cargo.toml names. A built-in one whose panel is too small for the
    /// game is given panels that fit.
    pub fn exhibit_for(&self, game: &Game) -> Result<Exhibit, Error> {
        let exhibit = Exhibit::load(&game.exhibit_name)?;
        if !game.names_built_in_exhibit() {
            return Ok(exhibit);
        }
        let variants = self.compiler.game(game, None).and_then(|(linked, _)| linked.fitting_game());
        // The build of the image reports a game that does not build, or goes on without it.
        match variants.map(|variants| variants[0].suits(exhibit.main_node().display())) {
            Ok(Err(misfit)) => Ok(with_panels_for(misfit.canvas, exhibit)?),
            _ => Ok(exhibit),
        }
    }

    /// The quick form: a TAB for this one slot, or for all if the game has none or has outgrown it.
    pub fn game_at(&self, game: &Game, flash_start: Option<u32>) -> Result<BuiltGame, Error> {
        let (linked, warnings) = self.compiler.game(game, flash_start)?;
        let variants = linked.fitting_game()?;
        Ok(BuiltGame {
            tab: tab(&game.name, &variants, &game.settings)?,
            flash_bytes: variants[0].flash_bytes(),
            used_flash_bytes: variants[0].used_bytes(),
            ram_bytes: variants[0].minimum_ram_bytes,
            slots: variants.len(),
            warnings,
        })
    }

    /// Source lines for `flash`, which began as `image` and may have had other apps loaded since.
    /// An app gets them if its very code was built here.
    pub fn symbols(&self, image: &NodeImage, flash: &[u8]) -> Symbols {
        let folder = self.compiler.sources.root().into();
        let kernel = Program { flash: KERNEL_FLASH, elf: image.kernel_elf.clone(), folder };
        let mut symbols = Symbols::new(&self.compiler, vec![kernel]);
        for area in [SERVICE_FLASH, APP_FLASH, NETWORK_FLASH] {
            let offset = (area.start - FLASH_BANK_1.start) as usize;
            symbols.reread(area, flash.get(offset..offset + area.len as usize).unwrap_or_default());
        }
        symbols
    }

    /// The apps that come with a node's kernel, each with the flash that is kept for it.
    fn built_in_apps(&self, node: &Node) -> Result<Vec<(Span, Tbf)>, Error> {
        let network = node.network().map(|_| (NETWORK_FLASH, NETWORK_APP));
        let apps = [(SERVICE_FLASH, SERVICE)].into_iter().chain(network);
        apps.map(|(area, name)| Ok((area, self.variants(name)?.swap_remove(0)))).collect()
    }

    fn assemble(
        &self,
        title: &str,
        node: &Node,
        kernel_elf: PathBuf,
        manifest: &Manifest,
        built_in: &[(Span, Tbf)],
        apps: &[(PlacedApp, Tbf)],
    ) -> Result<NodeImage, Error> {
        let elf = fs::read(&kernel_elf).map_err(cannot("read", &kernel_elf))?;
        let mut flash = Flash::with_kernel(&elf)
            .map_err(|output| Error::Build { what: "the kernel".into(), output })?;
        flash.put_manifest(manifest, title, &node.name);
        flash.put_nameplate(title, &node.name);
        flash.put_attributes(node.display(), &Inventory::of(node, manifest), &node.reserved_ram());
        if let Some(settings) = node.network() {
            flash.put(NETWORK_SETTINGS_FLASH.start, settings.as_bytes());
        }
        for (area, tbf) in built_in {
            flash.put(area.start, &tbf.bytes);
        }
        flash.put_apps(apps.iter().map(|(app, tbf)| (app.flash.start, tbf.bytes.as_slice())));

        let root = self.compiler.sources.root();
        let kernel = Program { flash: KERNEL_FLASH, elf: kernel_elf.clone(), folder: root.into() };
        let elves = apps.iter().map(|(app, _)| (app.flash, app.elf.clone()));
        let programs = elves.chain(built_in.iter().map(|(area, tbf)| (*area, tbf.elf.clone())));
        let programs = programs.filter_map(|(flash, elf)| Program::of_app(flash, elf?));
        Ok(NodeImage {
            name: node.name.clone(),
            flash: flash.bytes,
            kernel_elf,
            kernel_bytes: flash.kernel_bytes,
            apps: apps.iter().map(|(app, _)| app.clone()).collect(),
            symbols: Symbols::new(&self.compiler, programs.chain([kernel]).collect()),
        })
    }
}

fn tab(name: &str, variants: &[Tbf], settings: &SettingRanges) -> Result<Vec<u8>, Error> {
    package::tab(name, variants, settings).map_err(cannot("package", name.as_ref()))
}
