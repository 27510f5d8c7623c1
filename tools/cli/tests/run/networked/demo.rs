//! `tockade gallery --demo`, as `make run EXHIBIT=gallery` starts it.

use std::fs;
use std::io::{self, BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::hall::DEVICES;
use crate::rig::{self, assert_gone, signal, wait_for};

struct Demo<'a> {
    home: &'a TempDir,
    child: Child,
}

fn tockade(home: &TempDir) -> Command {
    let mut command = rig::tockade(home);
    command.env("XDG_DATA_HOME", home.path().join("real")).args(["gallery", "--demo"]);
    command
}

impl<'a> Demo<'a> {
    fn start(home: &'a TempDir) -> Self {
        let mut command = tockade(home);
        command.args(["--no-open", "--exhibit", "booth.toml"]).process_group(0);
        let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        let lines = BufReader::new(child.stdout.as_mut().unwrap()).lines().map(Result::unwrap);
        let said: String = lines.take_while(|line| !line.starts_with("Ctrl-C")).collect();
        let mut demo = Self { home, child };
        assert!(said.starts_with("Play    http://127.0.0.1:"), "{}", demo.complaints());
        demo
    }

    fn complaints(&mut self) -> String {
        io::read_to_string(self.child.stderr.take().unwrap()).unwrap()
    }

    /// Repeats a command until it succeeds, and gives its output.
    fn order(&self, arguments: &[&str]) -> String {
        wait_for(arguments[0], || {
            let output = tockade(self.home).args(arguments).output().unwrap();
            output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
        })
    }

    fn interrupt(mut self) {
        let id = self.child.id().into();
        let children = rig::children_of(id);
        signal("INT", -id);
        assert!(self.child.wait().unwrap().success());
        assert!(self.complaints().ends_with("Stopped.\n"));
        assert!(children.len() >= 2, "there is a broker and an emulator");
        children.into_iter().for_each(assert_gone);
    }
}

impl Drop for Demo<'_> {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
    }
}

#[test]
fn a_demo_puts_a_plain_exhibit_in_a_gallery_of_its_own_and_keeps_it_from_run_to_run() {
    let home = TempDir::new().unwrap();
    let exhibit = format!("[nodes.main]{DEVICES}\napps = {{ launcher = {{}}, scorer = {{}} }}");
    fs::write(home.path().join("booth.toml"), exhibit).unwrap();

    let demo = Demo::start(&home);
    demo.order(&["wake", "booth"]);
    let second = tockade(&home).args(["--no-open", "--exhibit", "booth.toml"]).output().unwrap();
    assert!(String::from_utf8_lossy(&second.stderr).contains("is in a demo already"));
    demo.interrupt();

    // A board with a new id would be a second `booth`, and a new key would not be obeyed.
    let demo = Demo::start(&home);
    demo.order(&["wake", "booth"]);
    assert_eq!(demo.order(&["list"]).matches("booth/main").count(), 1);
    demo.interrupt();

    let names =
        |folder| Vec::from_iter(fs::read_dir(folder).unwrap().map(|it| it.unwrap().file_name()));
    assert_eq!(names(home.path().join("tockade")), ["gallery-demo"]);
    assert_eq!(names(home.path().join("tockade/gallery-demo/flash")).len(), 1);
    assert!(!home.path().join("real").exists());
}
