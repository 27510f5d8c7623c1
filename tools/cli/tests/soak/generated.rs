//! Whatever passes `tockade check` boots. Each exhibit builds a kernel, and prints its figures.

use std::thread;
use std::time::{Duration, Instant};

use tockade_config::NETWORK_APP;
use tockade_gallery::{Gallery, Options};
use tockade_loader::Change;
use tockade_remote::Remote;

use crate::limits::{assert_boots, assert_boots_and, generate};

const NETWORKED_KERNEL_BUDGET_BYTES: u32 = 147_000;

#[test]
fn the_fullest_nodes_with_a_tft_and_with_a_wide_display_boot_with_stack_to_spare() {
    let [_, others @ .., _] = generate::fullest();
    others.iter().for_each(|devices| assert_boots(devices));
}

/// A removal has the kernel check signatures, and then commit beneath the network app.
#[test]
fn the_fullest_nodes_with_a_network_obey_a_gallery_with_stack_to_spare() {
    let folder = tempfile::tempdir().unwrap();
    let options = Options::on_loopback(folder.path());
    let key = options.folder.key().unwrap();
    let gallery = Gallery::start(options).unwrap();
    let (fleet, port) = (gallery.fleet(), gallery.broker().unwrap().address().port());
    let keys = format!("'10.0.2.2:{port}', key = '{}'", hex::encode(key.public()));
    let [.., networked] = generate::fullest();

    let kernel_bytes = assert_boots_and(&networked.replace("'10.0.2.2'", &keys), |bench| {
        bench.open_ports(&[port]);
        let deadline = Instant::now() + Duration::from_secs(300);
        let mut run_until = |is_done: &dyn Fn() -> bool| {
            while !is_done() {
                assert!(Instant::now() < deadline, "{}", bench.take_console("main").unwrap());
                bench.advance(Duration::from_millis(20)).unwrap();
            }
        };
        run_until(&|| fleet.summaries().iter().any(|board| fleet.status(board.id).is_some()));
        let board = fleet.summaries()[0].id;
        let remove = || {
            let mut remote = Remote::new(board.0, &key, fleet.channel(board));
            remote.change(Change::Uninstall("bubble-trouble".into()), |_| {}).unwrap();
        };
        thread::scope(|scope| {
            let removal = scope.spawn(remove);
            run_until(&|| removal.is_finished());
        });
        let processes = bench.processes("main").unwrap();
        let left = Vec::from_iter(processes.iter().map(|it| (it.name.as_str(), it.restarts)));
        assert_eq!(left[0], (NETWORK_APP, 0));
        assert!(left.iter().all(|&(name, _)| name != "bubble-trouble"));
    });
    assert!(kernel_bytes <= NETWORKED_KERNEL_BUDGET_BYTES);
}

/// `SEEDS=100..110` tries others.
#[test]
fn every_generated_exhibit_boots() {
    let seeds = std::env::var("SEEDS").unwrap_or("0..24".into());
    let (first, end) = seeds.split_once("..").expect("SEEDS must be a range, such as 0..24");
    for seed in first.parse().unwrap()..end.parse().unwrap() {
        print!("seed {seed}: ");
        assert_boots(&generate::exhibit(seed));
    }
}
