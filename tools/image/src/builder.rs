//! Makes an exhibit's images.

use std::{
    fs, panic,
    path::{Path, PathBuf},
    ptr, thread,
};

use tockade_abi::{
    Span,
    manifest::{Manifest, Policy, Restart},
    map::{APP_FLASH, KERNEL_FLASH, SLOTS},
};
use tockade_config::{App, AppSource, Exhibit, Node, Sources, document::mistake, names};

use crate::{
    Error, Symbols, Toolchain, cache, cannot,
    compile::{Compiler, Linked, slots_for},
    flash::Flash,
    kib,
    package::{self, Tbf},
    place::{Misfit, Order, Placed, Running, place},
    symbols::Program,
};

/// Builds from one set of sources into one folder. Any number may work there at once.
#[derive(Clone, Debug)]
pub struct Builder {
    compiler: Compiler,
    output: PathBuf,
}

/// What a scenario changes in an exhibit.
#[derive(Clone, Debug, Default)]
pub struct Overrides {
    /// .tab or .tbf files, which the main node runs as guests in place of its own apps.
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
}

/// Each of a node's apps, as the binaries to choose from.
type Variants = Vec<Vec<Tbf>>;

/// The first app in flash is in the foreground, unless a guest's fixed addresses put it there.
const OWN_ORDERS: &[Order] = &[Order::Whole, Order::First];
const GUEST_ORDERS: &[Order] = &[Order::Whole, Order::First, Order::Any];

impl Builder {
    /// Builds this program's own sources into their `target` folder.
    pub fn new(toolchain: &Toolchain) -> Self {
        let sources = Sources::own();
        let output = sources.root().join("target");
        Self::with_folders(toolchain, sources.root(), &output)
    }

    /// Builds another copy of the sources, or into another folder.
    pub fn with_folders(toolchain: &Toolchain, sources: &Path, output: &Path) -> Self {
        // Cargo works in another directory, and debug information holds real paths.
        let absolute = |path: &Path| {
            path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or(path.to_owned())
        };
        let (sources, output) = (Sources::at(absolute(sources)), absolute(output));
        let folder = output.join("firmware");
        Self { compiler: Compiler { toolchain: toolchain.clone(), sources, folder }, output }
    }

    /// Builds the exhibit's apps, to see that they fit.
    pub fn check(&self, exhibit: &Exhibit) -> Result<(), Error> {
        let mut mistakes = Vec::new();
        for node in &exhibit.nodes {
            match self.own_apps(exhibit, node) {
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
            let kernel = || self.compiler.kernel(&node.wiring_code());
            let mut manifest = node.manifest();
            let (apps, kernel) = if let Some(paths) = guests {
                manifest.apps = Manifest::new(Policy::default()).apps;
                (self.guests(paths, &mut manifest)?, kernel()?)
            } else {
                thread::scope(|scope| {
                    let kernel = scope.spawn(kernel);
                    let apps = self.own_apps(exhibit, node);
                    let kernel = kernel.join().unwrap_or_else(|cause| panic::resume_unwind(cause));
                    Ok::<_, Error>((apps?, kernel?))
                })?
            };
            if let Some(restart) = overrides.restart {
                manifest.guest.restart = restart;
                manifest.apps.iter_mut().for_each(|app| app.policy.restart = restart);
            }
            self.assemble(node, kernel, &manifest, &apps)
        });
        images.collect()
    }

    /// Writes `<node>.bin`, `<node>.elf` and `<app>.tab`, and says into which folder.
    pub fn save(&self, exhibit: &Exhibit, images: &[NodeImage]) -> Result<PathBuf, Error> {
        let folder = self.output.join("exhibits").join(&exhibit.name);
        let copy = |from: &Path, to: String| {
            cache::write(&folder.join(to), &fs::read(from).map_err(cannot("read", from))?)
        };
        for image in images {
            cache::write(&folder.join(format!("{}.bin", image.name)), &image.flash)?;
            copy(&image.kernel_elf, format!("{}.elf", image.name))?;
        }
        for app in exhibit.nodes.iter().flat_map(|node| &node.apps) {
            copy(&self.tab(&app.name)?, format!("{}.tab", app.name))?;
        }
        Ok(folder)
    }

    /// The TAB of any app among the sources, linked for every slot that it fits.
    pub fn tab(&self, name: &str) -> Result<PathBuf, Error> {
        let linked = self.compiler.app(&self.source(name)?)?;
        let variants =
            fitting(&linked)?.map_err(|output| Error::Build { what: name.into(), output })?;
        let path = linked.folder.join(format!("{name}.tab"));
        cache::write(&path, &package::tab(name, &variants).map_err(cannot("package", &path))?)?;
        Ok(path)
    }

    fn source(&self, name: &str) -> Result<AppSource, Error> {
        let apps = self.compiler.sources.apps();
        apps.iter().find(|app| app.name == name).cloned().ok_or_else(|| Error::UnknownApp {
            name: name.to_owned(),
            help: names::suggest(name, apps.iter().map(|app| app.name.as_str())),
        })
    }

    fn own_apps(&self, exhibit: &Exhibit, node: &Node) -> Result<Vec<(PlacedApp, Tbf)>, Error> {
        let mut listed: Vec<_> = node.apps.iter().collect();
        listed.sort_by_key(|app| !app.is_launcher());
        let misfit = |Misfit { app, reason }| {
            let app: &App = listed[app];
            mistake(app.place.clone(), format!("`{}` does not fit: {reason}", app.name))
        };
        let (mut apps, mut too_big) = (Variants::new(), Vec::new());
        for (index, app) in listed.iter().enumerate() {
            let variants = fitting(&self.compiler.app(&self.source(&app.name)?)?)?;
            match if app.is_launcher() { variants.and_then(as_launcher) } else { variants } {
                Ok(variants) => apps.push(variants),
                Err(reason) => too_big.push(misfit(Misfit { app: index, reason })),
            }
        }
        if !too_big.is_empty() {
            return Err(exhibit.document.mistakes(too_big).into());
        }
        let (running, help) = if node.apps.iter().any(App::is_launcher) {
            (
                Running::FirstAndOneOther,
                "flash has eight slots, and an app over 32 KiB takes a pair",
            )
        } else {
            let help = "with no launcher a node's apps all run at once, and there is RAM for three, \
                        or for four if the first needs under 16 KiB";
            (Running::All, help)
        };
        let placed = place(&apps, OWN_ORDERS, running)
            .map_err(|cause| exhibit.document.mistakes(vec![misfit(cause).with_help(help)]))?;
        Ok(placed.into_iter().map(settle).collect())
    }

    fn guests(
        &self,
        paths: &[PathBuf],
        manifest: &mut Manifest,
    ) -> Result<Vec<(PlacedApp, Tbf)>, Error> {
        let refuse = |Misfit { app, reason }| Error::Guest { path: paths[app].clone(), reason };
        let apps = paths.iter().enumerate().map(|(app, path)| {
            package::read(path).map_err(|reason| refuse(Misfit { app, reason }))
        });
        let apps = apps.collect::<Result<Variants, _>>()?;
        let placed = place(&apps, GUEST_ORDERS, Running::All).map_err(refuse)?;
        let is_first = |it: &&Placed| apps[0].iter().any(|variant| ptr::eq(variant, it.tbf));
        manifest.foreground_address = placed.iter().find(is_first).map_or(0, |it| it.flash.start);
        let placed = placed.into_iter().map(settle);
        Ok(placed.map(|(app, tbf)| (PlacedApp { elf: self.elf_of(&tbf), ..app }, tbf)).collect())
    }

    /// The ELF that a guest came from, if it was built here.
    fn elf_of(&self, guest: &Tbf) -> Option<PathBuf> {
        let source = self.source(&guest.name).ok()?;
        let mut built = self.compiler.past_builds(&source).flat_map(|it| it.variants()).flatten();
        built.find(|tbf| tbf.bytes == guest.bytes)?.elf
    }

    fn assemble(
        &self,
        node: &Node,
        kernel_elf: PathBuf,
        manifest: &Manifest,
        apps: &[(PlacedApp, Tbf)],
    ) -> Result<NodeImage, Error> {
        let elf = fs::read(&kernel_elf).map_err(cannot("read", &kernel_elf))?;
        let mut flash = Flash::with_kernel(&elf)
            .map_err(|output| Error::Build { what: "the kernel".into(), output })?;
        flash.put_manifest(manifest);
        flash.put_apps(apps.iter().map(|(app, tbf)| (app.flash.start, tbf.bytes.as_slice())));

        let root = self.compiler.sources.root();
        let kernel = Program { flash: KERNEL_FLASH, elf: kernel_elf.clone(), folder: root.into() };
        let programs = apps.iter().filter_map(|(app, _)| {
            let folder = self.source(&app.name).ok()?.folder;
            Some(Program { flash: app.flash, elf: app.elf.clone()?, folder })
        });
        Ok(NodeImage {
            name: node.name.clone(),
            flash: flash.bytes,
            kernel_elf,
            kernel_bytes: flash.kernel_bytes,
            apps: apps.iter().map(|(app, _)| app.clone()).collect(),
            symbols: Symbols::new(root, programs.chain([kernel]).collect()),
        })
    }
}

fn settle(Placed { tbf, flash, ram }: Placed) -> (PlacedApp, Tbf) {
    (PlacedApp { name: tbf.name.clone(), flash, ram, elf: tbf.elf.clone() }, tbf.clone())
}

/// A launcher takes slot 0, whose RAM no game shares.
fn as_launcher(variants: Vec<Tbf>) -> Result<Vec<Tbf>, String> {
    let (needs, room) = (variants[0].minimum_ram_bytes, SLOTS[0].ram);
    match variants.into_iter().find(|tbf| tbf.ram_start == Some(room.start)) {
        Some(tbf) => Ok(vec![tbf.sticky()]),
        None => Err(format!(
            "it needs {} of RAM, and a launcher must need under {}",
            kib(needs),
            kib(room.len)
        )),
    }
}

/// An app for each slot that it fits, or else why it fits none.
fn fitting(app: &Linked) -> Result<Result<Vec<Tbf>, String>, Error> {
    let variants = app.variants()?;
    if !variants.is_empty() {
        return Ok(Ok(variants));
    }
    let needs = app.measure()?;
    let (flash, ram) = (needs.flash_bytes(), needs.minimum_ram_bytes);
    let most_ram = slots_for(flash).map(|slot| slot.ram.len).max();
    Ok(Err(match most_ram {
        Some(most) => format!("it needs {} of RAM, and must need under {}", kib(ram), kib(most)),
        None => format!("it needs {} of flash, and apps have {}", kib(flash), kib(APP_FLASH.len)),
    }))
}
