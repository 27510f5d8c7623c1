//! Turns an address in a node's flash into a line of source.

mod backtrace;
mod site;

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use elf::{ElfBytes, endian::LittleEndian};
use tockade_abi::{Span, map::APP_FLASH, tbf};

pub use self::backtrace::CoreDump;
use self::backtrace::Site;
use crate::{compile::Compiler, linked::source_of, package::Tbf, sdk};

type Elf<'e> = ElfBytes<'e, LittleEndian>;

/// Source lines for the kernel, and for each app that was built here. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    /// What built the programs, and may have built any that take their place.
    compiler: Option<Compiler>,
    programs: Vec<Program>,
    /// An app that keeps crashing gives the same address every time.
    answers: Arc<Mutex<HashMap<u32, Option<String>>>>,
    sites: Arc<Mutex<HashMap<u32, Arc<Site>>>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub flash: Span,
    pub elf: PathBuf,
    /// Where its own source is, as opposed to that of its libraries.
    pub folder: PathBuf,
}

impl Program {
    pub fn of_app(flash: Span, elf: PathBuf) -> Option<Self> {
        Some(Self { flash, folder: source_of(&elf)?, elf })
    }

    /// An app's builds are kept in a folder that has its name.
    fn name(&self) -> &str {
        self.elf.iter().nth_back(2).and_then(|name| name.to_str()).unwrap_or_default()
    }

    fn holds(&self, address: u32) -> bool {
        self.flash.contains(Span::new(address, 1))
    }

    fn owns(&self, file: &Path) -> bool {
        file.starts_with(&self.folder) && in_sdk_copy(file).is_none()
    }
}

impl Symbols {
    pub(crate) fn new(compiler: &Compiler, programs: Vec<Program>) -> Self {
        Self { compiler: Some(compiler.clone()), programs, ..Self::default() }
    }

    /// Forgets the apps in `area`, which now holds `chain`. One of those gets source lines if its
    /// very code was built here.
    pub fn reread(&mut self, area: Span, mut chain: &[u8]) {
        let Some(compiler) = &self.compiler else { return };
        let elf_of = |tbf: Tbf| compiler.past_builds(&tbf.name).find_map(|it| it.elf_of(&tbf));
        self.programs.retain(|program| !area.contains(program.flash));
        (self.answers, self.sites) = Default::default();
        while let Ok((entry, rest)) = tbf::split_first(chain) {
            let flash = Span::new(area.end() - chain.len() as u32, entry.len() as u32);
            let elf = Tbf::parse(entry).ok().and_then(elf_of);
            self.programs.extend(elf.and_then(|elf| Program::of_app(flash, elf)));
            chain = rest;
        }
    }

    /// The flash and the ELF of the app with this name, if it was built here.
    pub fn app(&self, name: &str) -> Option<(Span, &Path)> {
        let is_it = |it: &&Program| APP_FLASH.contains(it.flash) && it.name() == name;
        self.programs.iter().find(is_it).map(|program| (program.flash, program.elf.as_path()))
    }

    /// Such as "apps/bubble-trouble/src/rules.rs:88". Where a library's code was inlined, this is
    /// the program's own line that called it. Code that several lines share has only its file.
    pub fn locate(&self, address: u32) -> Option<String> {
        // A return address has the Thumb bit set.
        let address = address & !1;
        let program = self.program_at(address)?;
        let mut answers = self.answers.lock().ok()?;
        answers.entry(address).or_insert_with(|| self.look_up(program, address)).clone()
    }

    fn look_up(&self, program: &Program, address: u32) -> Option<String> {
        let root = self.compiler.as_ref()?.sources.root();
        let elf = fs::read(&program.elf).ok()?;
        let elf = Elf::minimal_parse(&elf).ok()?;
        if let Some((file, line)) = panic_site(&elf, address) {
            return Some(self.name_line(program, file.as_ref(), Some(line)));
        }
        let positions = site::positions(&elf, address)?;
        let first = |fits: &dyn Fn(&Path) -> bool| positions.iter().find(|it| fits(&it.file));
        let position = first(&|file| program.owns(file))
            .or_else(|| first(&|file| file.starts_with(root) && in_sdk_copy(file).is_none()))
            .or_else(|| first(&|file| in_sdk_copy(file).is_some()))
            .or(positions.first())?;
        Some(self.name_line(program, &position.file, position.line))
    }

    fn program_at(&self, address: u32) -> Option<&Program> {
        self.programs.iter().find(|program| program.holds(address))
    }

    /// A game's lines are named from its own folder, as its compiler errors are.
    fn name_line(&self, program: &Program, file: &Path, line: Option<u32>) -> String {
        let root = self.compiler.as_ref().map(|compiler| compiler.sources.root());
        let root = root.filter(|root| program.folder.starts_with(root.join("apps")));
        let short = in_sdk_copy(file).or(file.strip_prefix(root.unwrap_or(&program.folder)).ok());
        let short = short.or(file.is_relative().then_some(file));
        let file = short.unwrap_or_else(|| from_crate_folder(file)).display();
        line.map_or(file.to_string(), |line| format!("{file}:{line}"))
    }
}

/// Such as "apps/sdk/src/runner.rs". Games share what is compiled, so it may be any game's copy.
fn in_sdk_copy(file: &Path) -> Option<&Path> {
    file.strip_prefix(file.ancestors().find(|folder| folder.ends_with(sdk::COPY))?).ok()
}

/// Such as "core/src/ptr/mod.rs".
fn from_crate_folder(file: &Path) -> &Path {
    let above_crate = file.ancestors().skip_while(|folder| !folder.ends_with("src")).nth(2);
    above_crate.and_then(|folder| file.strip_prefix(folder).ok()).unwrap_or(file)
}

/// The file and line, if `address` is that of a `core::panic::Location`, as a panic reports.
fn panic_site<'e>(elf: &Elf<'e>, address: u32) -> Option<(&'e str, u32)> {
    let read = |address: u32, len: u32| {
        elf.segments()?.iter().find_map(|segment| {
            let offset = u64::from(address).checked_sub(segment.p_vaddr)? as usize;
            elf.segment_data(&segment).ok()?.get(offset..)?.get(..len as usize)
        })
    };
    let &[file, len, line] = read(address, 12)?.as_chunks().0 else { return None };
    let [file, len, line] = [file, len, line].map(u32::from_le_bytes);
    let file = str::from_utf8(read(file, len)?).ok()?;
    file.ends_with(".rs").then_some((file, line))
}
