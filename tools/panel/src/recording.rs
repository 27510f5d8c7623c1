//! The run as a scenario: always in memory for the page, and in a file too with `--record`.

use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, SyncSender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{env, panic, process, thread};

use tockade_bench::{Action, Recorder};
use tockade_output::{Error, Output, Seal};

const SEAL: Seal = Seal {
    what: "a recording",
    is_text: true,
    trailer: |crc| format!("# Recorded by tockade, checksum {crc:08x}\n").into(),
};
/// How often the file's `until_ms` catches up while nothing is being done.
const IDLE_PERIOD: Duration = Duration::from_secs(5);
/// The file is written whole each time, so this bounds the load on the disk.
const BYTES_PER_SECOND: f64 = 4e6;

#[derive(Clone)]
pub struct Recording {
    recorder: Arc<Mutex<Recorder>>,
    /// Wakes the thread that keeps the file.
    changes: Option<SyncSender<Change>>,
}

enum Change {
    Step,
    End,
}

/// Has a thread, so that a slow disk does not make a game stutter.
pub struct RecordingFile {
    changes: SyncSender<Change>,
    thread: thread::JoinHandle<Result<PathBuf, Error>>,
}

impl Recording {
    pub fn new(recorder: Recorder) -> Self {
        Self { recorder: Arc::new(Mutex::new(recorder)), changes: None }
    }

    /// Keeps a whole scenario in the file from now on, so that a run which is killed leaves one.
    pub fn keep_in(&mut self, output: Output) -> RecordingFile {
        let (changes, queue) = mpsc::sync_channel(1);
        let recording = self.clone();
        self.changes = Some(changes.clone());
        RecordingFile { changes, thread: thread::spawn(move || recording.keep(output, &queue)) }
    }

    pub(crate) fn recorder(&self) -> MutexGuard<'_, Recorder> {
        self.recorder.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn record(&self, at: Duration, node: &str, what: &Action) {
        self.recorder().record(at, node, what);
        // If the queue is full, the thread is due to wake already.
        self.changes.iter().for_each(|changes| _ = changes.try_send(Change::Step));
    }

    fn keep(&self, mut output: Output, changes: &Receiver<Change>) -> Result<PathBuf, Error> {
        let (mut is_failing, mut is_full) = (false, false);
        loop {
            // A pipe cannot be written over, so it gets the scenario once, at the end.
            if output.file().is_some() && !is_full {
                is_full = self.recorder().is_full();
                let text = self.sealed();
                let failure = write(&mut output, &text).err();
                if let Some(error) = failure.as_ref().filter(|_| !is_failing) {
                    report(error, "The run goes on, and so do attempts to write the recording.");
                }
                if is_full {
                    eprintln!("The recording ends here: it is as long as a scenario can be.");
                }
                is_failing = failure.is_some();
                thread::sleep(Duration::from_secs_f64(text.len() as f64 / BYTES_PER_SECOND));
            }
            if let Ok(Change::End) | Err(RecvTimeoutError::Disconnected) =
                changes.recv_timeout(IDLE_PERIOD)
            {
                return self.write_last(output);
            }
        }
    }

    /// Play cannot be had again, so a file that fails now gives way to a temporary one.
    fn write_last(&self, mut output: Output) -> Result<PathBuf, Error> {
        let text = self.sealed();
        if let Err(error) = write(&mut output, &text) {
            report(&error, "The recording goes elsewhere.");
            output =
                SEAL.claim(&env::temp_dir().join(format!("tockade-{}.toml", process::id())))?;
            write(&mut output, &text)?;
        }
        Ok(output.path().into())
    }

    fn sealed(&self) -> Vec<u8> {
        let text = self.recorder().text();
        SEAL.apply(text.into())
    }
}

impl RecordingFile {
    /// Refuses a path that holds anything but an unedited recording.
    pub fn claim(path: &Path) -> Result<Output, Error> {
        SEAL.claim(path)
    }

    /// Writes the file for the last time, and says where it is.
    pub fn finish(self) -> Result<PathBuf, Error> {
        _ = self.changes.send(Change::End);
        self.thread.join().unwrap_or_else(|cause| panic::resume_unwind(cause))
    }
}

fn write(output: &mut Output, text: &[u8]) -> Result<(), Error> {
    match output.write(text) {
        Err(Error::Diverted { path, spare }) => {
            let (path, spare) = (path.display(), spare.display());
            eprintln!("{path} has been changed, so the recording goes on in {spare}");
            Ok(())
        }
        outcome => outcome,
    }
}

fn report(error: &Error, sequel: &str) {
    let cause = std::error::Error::source(error).map(|it| format!(": {it}")).unwrap_or_default();
    eprintln!("Error: {error}{cause}. {sequel}");
}
