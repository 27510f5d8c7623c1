//! The tockloader commands that are safe on an exhibit, and what each becomes.

use std::{
    ffi::OsString,
    fs,
    path::{Path, PathBuf},
};

use miette::{Context, IntoDiagnostic, bail, ensure};
use tockade_abi::Span;
use tockade_config::names;
use tockade_loader::{App, Layout};

/// tockloader takes any abbreviation of a flag and goes on past one that it does not know, so
/// nothing is handed to it unread.
#[derive(clap::Subcommand)]
pub enum Command {
    /// Add apps, or replace those of the same names
    Install {
        #[command(flatten)]
        tabs: Tabs,
        /// First remove every app that is not sticky
        #[arg(long)]
        erase: bool,
        /// Make them sticky: kept by erase-apps, and by uninstall without --force
        #[arg(long)]
        sticky: bool,
    },
    /// Replace apps that are installed already
    Update(Tabs),
    /// Remove apps
    Uninstall(Names),
    /// Remove every app that is not sticky
    EraseApps,
    /// Let apps run again
    EnableApp(Names),
    /// Keep apps, but do not run them
    DisableApp(Names),
    /// Protect apps from removal
    StickyApp(Names),
    /// Undo sticky-app
    UnstickyApp(Names),
    /// List the apps
    List {
        /// Show their headers
        #[arg(short, long)]
        verbose: bool,
        /// Show only their names
        #[arg(short, long)]
        quiet: bool,
        /// Draw where they are
        #[arg(long)]
        map: bool,
        #[command(flatten)]
        format: Format,
    },
    /// Show the apps, and the board's and the kernel's attributes
    Info(Format),
    /// Show the board's attributes
    ListAttributes(Format),
    /// Show bytes of flash
    Read {
        #[arg(value_parser = number)]
        address: u32,
        #[arg(value_parser = number)]
        length: u32,
    },
    /// Open a terminal on the console, until Ctrl-C
    Listen {
        /// Begin each line with the time
        #[arg(long)]
        timestamp: bool,
    },
    /// Show what a TAB holds
    InspectTab { tab: PathBuf },
}

#[derive(clap::Args)]
pub struct Tabs {
    /// .tab or .tbf files
    #[arg(required = true)]
    tabs: Vec<PathBuf>,
}

#[derive(clap::Args)]
pub struct Names {
    #[arg(required = true)]
    names: Vec<String>,
}

#[derive(clap::Args)]
pub struct Format {
    #[arg(long, value_parser = ["terminal", "visual", "json"], default_value = "terminal")]
    output_format: String,
}

/// A tockloader command line, but for the flags that say where the board is.
pub struct Line {
    pub command: &'static str,
    pub flags: Vec<&'static str>,
    pub format: Option<String>,
    pub operands: Vec<OsString>,
}

impl Command {
    /// Reads and checks the apps that it would install.
    pub fn apps(&self) -> miette::Result<Vec<App>> {
        let (Self::Install { tabs, .. } | Self::Update(tabs)) = self else { return Ok(Vec::new()) };
        let mut apps = Vec::<App>::new();
        for path in &tabs.tabs {
            let app = App::read(path)?;
            let is_new = apps.iter().all(|other| other.name() != app.name());
            ensure!(is_new, "two of these apps are named {}", app.name());
            apps.push(if matches!(self, Self::Install { sticky: true, .. }) {
                app.sticky()
            } else {
                app
            });
        }
        Ok(apps)
    }

    /// tockloader shows a part of a read that goes outside the flash, or nothing, as a success.
    pub fn check_within(&self, readable: Span) -> miette::Result<()> {
        let &Self::Read { address, length } = self else { return Ok(()) };
        let end = address.checked_add(length);
        ensure!(
            address >= readable.start && end.is_some_and(|end| end <= readable.end()),
            help = format!("only {readable} can be read"),
            "cannot read {length} bytes at {address:#010x}"
        );
        Ok(())
    }

    /// Any TABs that the line names are put in `folder`.
    pub fn line(
        &self,
        apps: &[App],
        force: bool,
        folder: &Path,
        mut layout: Layout,
    ) -> miette::Result<Line> {
        let line = |command, flags: &[(&'static str, bool)], operands| {
            let flags = flags.iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| *flag).collect();
            Line { command, flags, format: None, operands }
        };
        let shown =
            |line, format: &Format| Line { format: Some(format.output_format.clone()), ..line };
        let forced = [("--force", force)];
        Ok(match self {
            Self::Install { erase, .. } => {
                layout.apps.retain(|app| app.sticky || !erase);
                line("install", &[("--erase", *erase)], place(apps, layout, folder)?)
            }
            // tockloader's own `update` crashes.
            Self::Update(_) => {
                apps.iter().try_for_each(|app| expect(app.name(), &layout))?;
                line("install", &[], place(apps, layout, folder)?)
            }
            Self::Uninstall(names) => {
                // tockloader would remove the others, and report success.
                let mut apps = names.names.iter().filter_map(|name| layout.find(name));
                if let Some(app) = apps.find(|app| app.sticky && !force) {
                    bail!(help = "--force removes it all the same", "`{}` is sticky", app.name);
                }
                line("uninstall", &forced, names.among(&layout)?)
            }
            Self::EraseApps => line("erase-apps", &forced, Vec::new()),
            Self::EnableApp(names) => line("enable-app", &[], names.among(&layout)?),
            Self::DisableApp(names) => line("disable-app", &[], names.among(&layout)?),
            Self::StickyApp(names) => line("sticky-app", &[], names.among(&layout)?),
            Self::UnstickyApp(names) => line("unsticky-app", &[], names.among(&layout)?),
            Self::List { verbose, quiet, map, format } => {
                let flags = [("--verbose", *verbose), ("--quiet", *quiet), ("--map", *map)];
                shown(line("list", &flags, Vec::new()), format)
            }
            Self::Info(format) => shown(line("info", &[], Vec::new()), format),
            Self::ListAttributes(format) => shown(line("list-attributes", &[], Vec::new()), format),
            Self::Read { address, length } => {
                line("read", &[], [address, length].map(|it| it.to_string().into()).into())
            }
            Self::Listen { timestamp } => {
                line("listen", &[("--timestamp", *timestamp)], Vec::new())
            }
            // tockloader takes a name that is not a file's for something to download.
            Self::InspectTab { tab } => {
                let tab = tab
                    .canonicalize()
                    .into_diagnostic()
                    .with_context(|| format!("cannot read {}", tab.display()))?;
                line("inspect-tab", &[], vec![tab.into()])
            }
        })
    }
}

impl Names {
    /// tockloader passes over a name that it does not find, and reports success.
    fn among(&self, layout: &Layout) -> miette::Result<Vec<OsString>> {
        self.names.iter().map(|name| expect(name, layout).map(|()| name.into())).collect()
    }
}

fn expect(name: &str, layout: &Layout) -> miette::Result<()> {
    ensure!(
        layout.find(name).is_some(),
        help = names::suggest(name, layout.apps.iter().map(|app| app.name.as_str())),
        "no app named `{name}` is installed"
    );
    Ok(())
}

/// tockloader looks only at flash, and takes the lowest slot. So each TAB offers it just one.
fn place(apps: &[App], mut layout: Layout, folder: &Path) -> miette::Result<Vec<OsString>> {
    let paths = apps.iter().enumerate().map(|(number, app)| {
        let path = folder.join(format!("{number}.tab"));
        fs::write(&path, layout.place(app)?.to_tab()).into_diagnostic()?;
        Ok(path.into())
    });
    paths.collect()
}

fn number(text: &str) -> Result<u32, std::num::ParseIntError> {
    match text.to_ascii_lowercase().strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => text.parse(),
    }
}
