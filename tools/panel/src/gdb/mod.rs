//! `--gdb`: serves one game to GDB on loopback, on the bench's own thread.

mod arch;
mod debuggee;
mod session;

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;

use tockade_abi::Span;
use tockade_abi::map::APP_FLASH;
use tockade_bench::emulator::{Halt, Probe, Resume};
use tockade_image::{CoreDump, Game, Symbols};

use self::debuggee::Debuggee;
use self::session::Session;
use crate::Error;

/// A port for GDB, and the game behind it.
pub struct Gdb {
    listener: TcpListener,
    address: SocketAddr,
    game: Game,
    /// The place in the exhibit of the node that runs the game.
    node: usize,
    symbols: Symbols,
    /// The node's `APP_FLASH`, as it was last seen whole.
    app_flash: Vec<u8>,
    /// The game's flash and its ELF, if the node has a build of it from this computer.
    build: Option<(Span, PathBuf)>,
    session: Option<Session>,
    debuggee: Debuggee,
}

impl Gdb {
    /// Port 0 stands for any free one.
    pub fn bind(port: u16, game: &Game, node: usize) -> Result<Self, Error> {
        let bound = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).and_then(|listener| {
            listener.set_nonblocking(true)?;
            Ok((listener.local_addr()?, listener))
        });
        let (address, listener) = bound.map_err(|source| Error::ListenForGdb { port, source })?;
        let (symbols, app_flash, build, session, debuggee) = Default::default();
        let game = game.clone();
        Ok(Self { listener, address, game, node, symbols, app_flash, build, session, debuggee })
    }

    pub fn node(&self) -> usize {
        self.node
    }

    /// What to type in a shell. GDB finds the SDK's sources from the game's folder.
    pub fn command(&self) -> String {
        let Game { name, folder, .. } = &self.game;
        let folder = folder.display().to_string().replace('\'', r"'\''");
        format!("gdb-multiarch -cd '{folder}' target/{name}.elf -ex '{}'", self.attach_command())
    }

    /// Finds the game in the flash that its node boots, and writes the ELF for GDB.
    pub fn start(&mut self, symbols: Symbols, app_flash: &[u8]) -> Result<(), Error> {
        self.symbols = symbols;
        self.find_game(app_flash)
    }

    /// Takes the node's apps as they are now. A load can move the source lines and leave the code
    /// as it was.
    pub(crate) fn follow(&mut self, app_flash: &[u8], has_loaded: bool) {
        if (has_loaded || app_flash != self.app_flash)
            && let Err(error) = self.find_game(app_flash)
        {
            eprintln!("GDB's symbols are out of date: {error}");
        }
    }

    /// Between two steps of the bench. Gives the request for a halt, if GDB is waiting for one.
    pub(crate) fn poll(&mut self) -> Option<Probe> {
        if let Ok((stream, _)) = self.listener.accept() {
            if self.session.as_ref().is_some_and(Session::is_running) {
                refuse_second_gdb();
            } else if self.build.is_none() {
                eprintln!("GDB was refused: the board has no build of {}.", self.game.name);
            } else {
                self.debuggee = Debuggee::default();
                self.session = Session::open(stream, &mut self.debuggee);
            }
        }
        self.session = self.session.take()?.poll(&mut self.debuggee);
        let (code, _) = self.build.as_ref()?;
        self.session.as_ref()?.wants_halt().then_some(Probe::Halt(*code))
    }

    /// Lasts until GDB lets the game run. Meanwhile `keep_waiting` is often given a line for the
    /// page, and can end the wait.
    pub(crate) fn halted(
        &mut self,
        halt: &mut Halt,
        mut keep_waiting: impl FnMut(&str) -> bool,
    ) -> Resume {
        // While the loader replaces the game, GDB's breakpoints are in code that it does not know.
        let Some(code) = self.flash_of(&halt.code) else { return Resume::default() };
        let Some(mut session) = self.session.take_if(|it| it.is_running() || it.wants_halt())
        else {
            return Resume::default();
        };
        (self.debuggee.halt, self.debuggee.code_start) = (halt.clone(), code.start);
        if !self.debuggee.was_running() {
            session.say(&format!("{} is not running now.", self.game.name));
        }
        let (has_crashed, mut news) = (self.debuggee.has_crashed(), None);
        self.session = session.serve_halt(&mut self.debuggee, || {
            if self.listener.accept().is_ok() {
                refuse_second_gdb();
            }
            let place = || self.symbols.locate(halt.dump.registers[CoreDump::PC]);
            keep_waiting(
                news.get_or_insert_with(|| describe(&self.game.name, has_crashed, place())),
            )
        });
        halt.dump = std::mem::take(&mut self.debuggee.halt.dump);
        self.session.as_ref().map(|_| self.debuggee.resume.clone()).unwrap_or_default()
    }

    fn attach_command(&self) -> String {
        format!("target remote {}", self.address)
    }

    /// Where the game is, if it is still this code.
    fn flash_of(&self, code: &[u8]) -> Option<Span> {
        let &(flash, _) = self.build.as_ref()?;
        let offset = (flash.start - APP_FLASH.start) as usize;
        (self.app_flash[offset..][..flash.len as usize] == *code).then_some(flash)
    }

    fn find_game(&mut self, app_flash: &[u8]) -> Result<(), Error> {
        self.app_flash = app_flash.into();
        self.symbols.reread(APP_FLASH, app_flash);
        let build = self.symbols.app(&self.game.name).map(|(flash, elf)| (flash, elf.to_owned()));
        if std::mem::replace(&mut self.build, build) == self.build {
            return Ok(());
        }
        let written = self.build.iter().try_for_each(|(_, elf)| self.game.write_elf(elf));
        if let Some(mut session) = self.session.take() {
            let (name, attach) = (&self.game.name, self.attach_command());
            session.say(&match self.build {
                Some(_) => format!("{name} has been replaced. To debug the new build: {attach}"),
                None => format!("{name} has been removed."),
            });
            session.end(&mut self.debuggee);
        }
        Ok(written?)
    }
}

fn refuse_second_gdb() {
    eprintln!("GDB was refused: another is attached.");
}

fn describe(game: &str, has_crashed: bool, place: Option<String>) -> String {
    let what = match place {
        _ if has_crashed => format!("Stopped in GDB, as {game} crashes"),
        Some(place) => format!("Stopped in GDB, at {place}"),
        None => "Stopped in GDB".into(),
    };
    format!("{what}. The exhibit's time stands still until you continue.")
}
