//! `tockade gallery`: one page for every exhibit on the network.

mod actions;
mod client;
mod demo;
mod names;

use std::net::{IpAddr, Ipv4Addr};
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::atomic::Ordering;
use std::time::Duration;
use std::{env, fs, thread};

use miette::{Context, IntoDiagnostic, bail, ensure, miette};
use tockade_config::Exhibit;
use tockade_gallery::view::{Access, Crash};
use tockade_gallery::{BrokerAddress, BrokerChoice, DataFolder, Gallery, MQTT_PORT, Options};
use tockade_image::{Builder, NodeImage, Overrides, Toolchain};

use crate::run::{catch_signals, open_browser};

const LOOPBACK: IpAddr = IpAddr::V4(Ipv4Addr::LOCALHOST);
const POLL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Show emulated exhibits, on a gallery of their own. With a command, act on that gallery
    #[arg(long, global = true)]
    demo: bool,
    /// The folder for the key, history and backups [default: ~/.local/share/tockade/gallery]
    #[arg(long, value_name = "FOLDER", global = true, conflicts_with = "demo")]
    data: Option<PathBuf>,
    /// A file that holds the password for actions [default: $TOCKADE_GALLERY_PASSWORD]
    #[arg(long, value_name = "FILE", global = true)]
    password_file: Option<PathBuf>,
    /// The page's address. 0.0.0.0 lets other computers reach it
    #[arg(long, value_name = "ADDRESS", default_value_t = LOOPBACK)]
    listen: IpAddr,
    /// The page's port, or 0 for any free one
    #[arg(long, value_name = "N", default_value_t = 6465, default_value_if("demo", "true", "0"))]
    port: u16,
    /// A host name by which other computers reach the page. Repeat it for more
    #[arg(long, value_name = "HOST", value_parser = host_name)]
    name: Vec<String>,
    /// Do not open the page in a browser
    #[arg(long)]
    no_open: bool,
    /// Use this MQTT broker, instead of starting Mosquitto
    #[arg(long, value_name = "[USER@]HOST[:PORT]", conflicts_with = "demo")]
    broker: Option<String>,
    /// A file that holds the password of the broker's user [default: $TOCKADE_BROKER_PASSWORD]
    #[arg(long, value_name = "FILE", requires = "broker")]
    broker_password_file: Option<PathBuf>,
    /// Mosquitto's address. 0.0.0.0 lets real boards reach it
    #[arg(long, value_name = "ADDRESS", default_value_t = LOOPBACK)]
    #[arg(conflicts_with_all = ["broker", "demo"])]
    broker_listen: IpAddr,
    /// Mosquitto's port, or 0 for any free one
    #[arg(long, value_name = "N", default_value_t = MQTT_PORT)]
    #[arg(conflicts_with_all = ["broker", "demo"])]
    broker_port: u16,
    /// Build this exhibit first, so that its crashes get source lines. A demo runs it. Repeat it for more
    #[arg(long)]
    exhibit: Vec<PathBuf>,
}

#[derive(clap::Subcommand)]
enum Command {
    /// Print the line that makes an exhibit obey this gallery, for its `ethernet` device
    Key,
    #[command(flatten)]
    Action(actions::Action),
}

impl Args {
    fn folder(&self) -> miette::Result<DataFolder> {
        if self.demo {
            // Clap misses this if a command stands between the two.
            ensure!(self.data.is_none(), "`--demo` has a folder of its own, so leave out `--data`");
            return demo::folder();
        }
        let usual = || {
            let chosen =
                env::var_os("XDG_DATA_HOME").map(PathBuf::from).filter(|it| it.is_absolute());
            Some(
                chosen
                    .or_else(|| Some(env::home_dir()?.join(".local/share")))?
                    .join("tockade/gallery"),
            )
        };
        let path = self.data.clone().or_else(usual);
        path.map(DataFolder::at).ok_or_else(|| miette!("set HOME, or name a folder with `--data`"))
    }

    fn password(&self) -> miette::Result<Option<String>> {
        secret(self.password_file.as_deref(), "TOCKADE_GALLERY_PASSWORD")
    }

    fn options(&self, broker: BrokerChoice) -> miette::Result<Options> {
        let (page, names) = ((self.listen, self.port).into(), self.name.clone());
        Ok(Options { folder: self.folder()?, broker, page, names, password: self.password()? })
    }

    fn broker(&self) -> miette::Result<BrokerChoice> {
        let Some(text) = &self.broker else {
            return Ok(BrokerChoice::Start((self.broker_listen, self.broker_port).into()));
        };
        // Clap's own error would repeat the text, with any password that is in it.
        let address: BrokerAddress = text.parse().map_err(|why| miette!("`--broker`: {why}"))?;
        if self.broker_password_file.is_some() && address.user.is_none() {
            bail!(help = "write `--broker USER@HOST`", "the broker has a password but no user");
        }
        let password = secret(self.broker_password_file.as_deref(), "TOCKADE_BROKER_PASSWORD")?;
        Ok(BrokerChoice::Use { address, password })
    }
}

pub fn main(args: Args) -> miette::Result<ExitCode> {
    match &args.command {
        None if args.demo => demo::main(&args),
        None => serve(&args),
        Some(Command::Action(action)) => actions::run(action, &args.folder()?, args.password()?),
        Some(Command::Key) => {
            crate::print(&format!("key = \"{}\"\n", hex::encode(args.folder()?.key()?.public())))
        }
    }
}

fn serve(args: &Args) -> miette::Result<ExitCode> {
    let (folder, options) = (args.folder()?, args.options(args.broker()?)?);
    let images = build(&args.exhibit)?;
    let stop = catch_signals().into_diagnostic().context("cannot catch Ctrl-C")?;
    let gallery = Gallery::start(options)?;
    gallery.fleet().add_locator(move |crash| source_line(crash, &images));
    crate::print(&welcome(&gallery, &folder))?;
    if !args.no_open {
        open_browser(&gallery.url());
    }

    let mut told = None;
    while !stop.load(Ordering::Relaxed) {
        thread::sleep(POLL);
        let broker = gallery.fleet().broker();
        match &broker.problem {
            problem if *problem == told => continue,
            Some(problem) => eprintln!("No broker at {}: {problem}. Trying again.", broker.address),
            None => eprintln!("The broker is back."),
        }
        told = broker.problem;
    }
    gallery.stop()?;
    eprintln!("Stopped.");
    Ok(ExitCode::SUCCESS)
}

fn welcome(gallery: &Gallery, folder: &DataFolder) -> String {
    let broker = match gallery.broker().map(|broker| broker.listening_on()) {
        Some(at) if at.ip().is_loopback() => {
            format!("{at} (for emulated boards; real ones need `--broker-listen 0.0.0.0`)")
        }
        Some(at) => at.to_string(),
        None => gallery.fleet().broker().address,
    };
    let actions = match gallery.access() {
        Access::Open => "",
        Access::Password => " (actions need the password)",
        Access::Refused => " (for looking only; actions need `--password-file FILE`)",
    };
    let (url, folder) = (gallery.url(), folder.path().display());
    format!(
        "Page    {url}{actions}\nBroker  {broker}\nData    {folder}\nCtrl-C stops the gallery.\n"
    )
}

fn build(exhibits: &[PathBuf]) -> miette::Result<Vec<NodeImage>> {
    let mut images = Vec::new();
    for name in exhibits {
        let exhibit = Exhibit::load(name)?;
        images.extend(Builder::new(&Toolchain::find()?).build(&exhibit, &Overrides::default())?);
    }
    Ok(images)
}

/// A computer that cannot build still shows the crash's address.
fn source_line(crash: &Crash, images: &[NodeImage]) -> Option<String> {
    let builder = Builder::new(&Toolchain::installed().ok()?);
    builder.locate_crash(crash.app.as_deref(), crash.pc?, crash.build?, images)
}

/// From the file, or else from the environment. A command line can be read by every user.
fn secret(file: Option<&Path>, variable: &str) -> miette::Result<Option<String>> {
    let Some(file) = file else {
        let text = env::var(variable).ok().map(|text| text.trim().to_owned());
        return Ok(text.filter(|text| !text.is_empty()));
    };
    let text = fs::read_to_string(file).into_diagnostic();
    let text = text.with_context(|| format!("cannot read a password from {}", file.display()))?;
    let password = text.trim_start_matches('\u{feff}').trim();
    if password.lines().count() != 1 {
        bail!("{} must hold a password on one line, and nothing else", file.display());
    }
    Ok(Some(password.into()))
}

fn host_name(text: &str) -> Result<String, &'static str> {
    let is_name =
        !text.is_empty() && text.chars().all(|it| it.is_alphanumeric() || "-._".contains(it));
    is_name.then(|| text.into()).ok_or("give only the host, as in `gallery.example.org`")
}
