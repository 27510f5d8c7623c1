//! Several exhibits that run side by side, each with an emulator and a front panel of its own.

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::{panic, thread};

use miette::{IntoDiagnostic, bail};
use tockade_bench::emulator::Emulator;
use tockade_bench::{Bench, Recorder};
use tockade_config::Exhibit;
use tockade_image::{Builder, NodeImage, Overrides, Toolchain};
use tockade_panel::{Panel, Recording};

use super::{FlashKeeper, Store, Subject};

pub struct Company(Vec<Member>);

struct Member {
    subject: Subject,
    store: Store,
    panel: Panel,
    emulator: Emulator,
    keeper: FlashKeeper,
}

impl Company {
    /// Builds the exhibits, each of which comes with the name or path that it was loaded by. Their
    /// flash is kept in `folder`.
    pub fn prepare(exhibits: Vec<(PathBuf, Exhibit)>, folder: &Path) -> miette::Result<Self> {
        let toolchain = Toolchain::find()?;
        let (builder, mut members) = (Builder::new(&toolchain), Vec::new());
        for (loaded_as, exhibit) in exhibits {
            let subject = Subject { exhibit, loaded_as, guest: None, games: Vec::new() };
            let (exhibit, store) = (&subject.exhibit, subject.store(folder)?.claim()?);
            if !store.is_ours() {
                bail!(
                    help = "stop the other demo, or copy the exhibit's file to have two of it",
                    "{} is in a demo already",
                    subject.loaded_as.display()
                );
            }
            let panel = Panel::bind(0, exhibit)?;
            let emulator = Emulator::start(&toolchain).into_diagnostic()?;
            eprintln!("Building {}", exhibit.name);
            let images = builder.build(exhibit, &Overrides::default())?;
            let mut keeper = FlashKeeper::new(builder.clone(), exhibit, images);
            keeper.restore(&store, exhibit)?;
            members.push(Member { subject, store, panel, emulator, keeper });
        }
        Ok(Self(members))
    }

    pub fn images(&self) -> Vec<NodeImage> {
        self.0.iter().flat_map(|it| it.keeper.nodes()).map(|(image, _)| image.clone()).collect()
    }

    /// A line for each exhibit, with its front panel and its main node's console.
    pub fn directions(&self) -> String {
        let line = |Member { subject, panel, .. }: &Member| {
            let console = &subject.running_on(panel).consoles[0].port;
            let title = tockade_output::printable(&subject.exhibit.title);
            format!("Play    {}  {title}, console on {}\n", panel.url(), console.display())
        };
        self.0.iter().map(line).collect()
    }

    /// Runs until `stop` is set, which an exhibit's failing does too. Boards can reach only `port`.
    pub fn run(self, port: u16, stop: &AtomicBool) -> miette::Result<()> {
        let run = |member: Member| {
            let _stop_all = SetOnDrop(stop);
            member.run(port, stop)
        };
        thread::scope(|scope| {
            let threads = Vec::from_iter(self.0.into_iter().map(|it| scope.spawn(|| run(it))));
            let mut threads = threads.into_iter();
            threads.try_for_each(|it| it.join().unwrap_or_else(|it| panic::resume_unwind(it)))
        })
    }
}

impl Member {
    fn run(self, port: u16, stop: &AtomicBool) -> miette::Result<()> {
        let Self { subject, store, panel, mut emulator, mut keeper } = self;
        let exhibit = &subject.exhibit;
        let mut bench = Bench::new(&mut emulator, exhibit, keeper.firmware())?;
        bench.open_ports(&[port]);
        // These are not the boards of `tockade run`, whose flash is elsewhere.
        bench.name_chips(&format!("demo/{}", store.name()));
        let recording = Recording::new(Recorder::new(exhibit, &mut bench)?);
        let _announcement = subject.running_on(&panel).announce()?;
        keeper.keep_in(store);
        Ok(panel.run(exhibit, bench, recording, &mut keeper, None, stop)?)
    }
}

struct SetOnDrop<'a>(&'a AtomicBool);

impl Drop for SetOnDrop<'_> {
    fn drop(&mut self) {
        self.0.store(true, Ordering::Relaxed);
    }
}
