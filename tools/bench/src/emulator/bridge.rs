//! The C# that runs inside Renode, and its compilation on first use.

use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

macro_rules! sources {
    ($($folder:literal: $($name:ident)*;)*) => {
        &[$($((
            concat!(stringify!($name), ".cs"),
            include_str!(concat!($folder, stringify!($name), ".cs")),
        ),)*)*]
    };
}

const SOURCES: &[(&str, &str)] = sources! {
    "bridge/": Bridge Probe StartupHook Usings;
    "../../../../boards/nucleo-f429zi/renode/": Adc AddressStream BusDelay Chip CopyStream Core
        CrashCatcher Debugger Defect Dma DmaStream Ethernet EthernetDma ExceptionGuard FlashArray
        FlashInterface Fmc GpioPort Halter I2c Lan8742a Memory Peers Peripheral Pinout Platform
        PwmPin Quadrature Rcc Rng Rtc ScanRecorder ScanStream SerialSampler Spi SpiStream
        StuckSlave SystemControl Timeline Timer Usart Watchdog;
};

/// Compiles the bridge with the .NET SDK that Renode's package brings. The result is kept in the
/// emulator's own folder, since it is good for that Renode alone.
pub(super) fn assembly(prefix: &Path) -> io::Result<PathBuf> {
    let mut hasher = DefaultHasher::new();
    SOURCES.hash(&mut hasher);
    let folder = prefix.join(format!("var/tockade-bridge/{:016x}", hasher.finish()));
    let assembly = folder.join("bridge.dll");
    if assembly.exists() {
        return Ok(assembly);
    }

    let dotnet = prefix.join("lib/dotnet");
    let compiler = versioned(&dotnet.join("sdk"))?.join("Roslyn/bincore/csc.dll");
    let runtime =
        versioned(&versioned(&dotnet.join("packs/Microsoft.NETCore.App.Ref"))?.join("ref"))?;
    let renode = ["Infrastructure.dll", "ELFSharp.dll", "Migrant.dll"]
        .map(|name| prefix.join("libexec/renode-cli").join(name));

    fs::create_dir_all(folder.join("out")).map_err(at(&folder))?;
    let lock = File::create(folder.join("lock")).map_err(at(&folder))?;
    lock.lock()?;
    if assembly.exists() {
        return Ok(assembly);
    }
    let mut csc = Command::new(dotnet.join("dotnet"));
    csc.arg(compiler).current_dir(&folder).stdin(Stdio::null());
    csc.env("DOTNET_EnableDiagnostics", "0").env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1");
    csc.args(["-nologo", "-target:library", "-optimize", "-unsafe", "-nullable:enable"]);
    csc.args(["-nowarn:1701", "-debug:embedded", "-out:out/bridge.dll"]);
    for library in entries(&runtime)?.iter().chain(&renode) {
        if library.extension().is_some_and(|extension| extension == "dll") {
            csc.arg(format!("-reference:\"{}\"", library.display()));
        }
    }
    for (name, text) in SOURCES {
        fs::write(folder.join(name), text).map_err(at(&folder))?;
        csc.arg(name);
    }
    let output = csc.output().map_err(at(&dotnet))?;
    if !output.status.success() {
        let said = [output.stdout, output.stderr].concat();
        return Err(io::Error::other(String::from_utf8_lossy(&said).into_owned()));
    }
    fs::rename(folder.join("out/bridge.dll"), &assembly)?;
    Ok(assembly)
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    fs::read_dir(folder).map_err(at(folder))?.map(|entry| Ok(entry?.path())).collect()
}

/// A conda environment holds one version of each thing, in a folder named for the version.
fn versioned(folder: &Path) -> io::Result<PathBuf> {
    entries(folder)?.into_iter().max().ok_or_else(|| at(folder)(io::ErrorKind::NotFound.into()))
}

fn at(path: &Path) -> impl Fn(io::Error) -> io::Error {
    move |cause| io::Error::new(cause.kind(), format!("{}: {cause}", path.display()))
}
