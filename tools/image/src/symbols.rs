//! Turns an address in a node's flash into a line of source.

use std::{
    collections::HashMap,
    fs,
    path::{Path, PathBuf},
    sync::{Arc, Mutex},
};

use addr2line::gimli;
use elf::{ElfBytes, endian::LittleEndian};
use tockade_abi::Span;

/// Source lines for the kernel, and for each app that was built here. Cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Symbols {
    root: PathBuf,
    programs: Vec<Program>,
    /// An app that keeps crashing gives the same address every time.
    answers: Arc<Mutex<HashMap<u32, Option<String>>>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Program {
    pub flash: Span,
    pub elf: PathBuf,
    /// Where its own source is, as opposed to that of its libraries.
    pub folder: PathBuf,
}

impl Symbols {
    pub(crate) fn new(root: &Path, programs: Vec<Program>) -> Self {
        Self { root: root.to_owned(), programs, answers: Arc::default() }
    }

    /// Such as "apps/bubble-trouble/src/rules.rs:88". Where a library's code was inlined, this is
    /// the program's own line that called it.
    pub fn locate(&self, address: u32) -> Option<String> {
        // A return address has the Thumb bit set.
        let address = address & !1;
        let program = self.programs.iter().find(|it| it.flash.contains(Span::new(address, 1)))?;
        let mut answers = self.answers.lock().ok()?;
        answers.entry(address).or_insert_with(|| self.look_up(program, address)).clone()
    }

    fn look_up(&self, program: &Program, address: u32) -> Option<String> {
        let lines = inlined_lines(&fs::read(&program.elf).ok()?, address)?;
        let within = |folder: &Path| lines.iter().find(|(file, _)| file.starts_with(folder));
        let (file, line) = within(&program.folder).or(within(&self.root)).or(lines.first())?;
        let short = file.strip_prefix(&self.root).unwrap_or_else(|_| from_crate_folder(file));
        Some(format!("{}:{line}", short.display()))
    }
}

/// Such as "core/src/ptr/mod.rs".
fn from_crate_folder(file: &Path) -> &Path {
    let above_crate = file.ancestors().skip_while(|folder| !folder.ends_with("src")).nth(2);
    above_crate.and_then(|folder| file.strip_prefix(folder).ok()).unwrap_or(file)
}

/// The line at an address, then the lines that it was inlined into.
fn inlined_lines(elf: &[u8], address: u32) -> Option<Vec<(PathBuf, u32)>> {
    let elf = ElfBytes::<LittleEndian>::minimal_parse(elf).ok()?;
    let dwarf = gimli::Dwarf::load(|section| {
        let header = elf.section_header_by_name(section.name())?;
        let data = header.map(|header| elf.section_data(&header)).transpose()?;
        let data = data.map_or(&[][..], |(data, _)| data);
        Ok::<_, elf::ParseError>(gimli::EndianSlice::new(data, gimli::LittleEndian))
    });
    let context = addr2line::Context::from_dwarf(dwarf.ok()?).ok()?;
    let mut frames = context.find_frames(address.into()).skip_all_loads().ok()?;
    let mut lines = Vec::new();
    while let Some(frame) = frames.next().ok()? {
        lines.extend(frame.location.and_then(|at| Some((PathBuf::from(at.file?), at.line?))));
    }
    Some(lines)
}
