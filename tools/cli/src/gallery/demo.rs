//! `tockade gallery --demo`: a gallery of emulated exhibits, apart from any real one.

use std::path::PathBuf;
use std::process::ExitCode;

use miette::{Context, IntoDiagnostic};
use tockade_config::Exhibit;
use tockade_gallery::{Broker, BrokerChoice, DataFolder, Gallery};

use super::{Args, LOOPBACK, source_line, welcome};
use crate::run::{Company, Store, catch_signals, open_browser};

const EXHIBITS: [&str; 3] = ["arcade", "bubble-trouble", "crazyball"];
/// This computer, to an emulated board.
const HOST: &str = "10.0.2.2";

/// It has the demo's own key and history, and its boards' flash.
pub fn folder() -> miette::Result<DataFolder> {
    Ok(DataFolder::at(Store::root()?.join("gallery-demo")))
}

pub fn main(args: &Args) -> miette::Result<ExitCode> {
    let (folder, broker) = (folder()?, Broker::start((LOOPBACK, 0).into())?);
    let choice = BrokerChoice::Use { address: broker.address().into(), password: None };
    let (options, port) = (args.options(choice)?, broker.address().port());
    let (address, key) = (format!("{HOST}:{port}"), hex::encode(folder.key()?.public()));
    let built_in = EXHIBITS.map(PathBuf::from);
    let names = if args.exhibit.is_empty() { built_in.as_slice() } else { &args.exhibit };
    let join = |name: &PathBuf| Ok((name.clone(), Exhibit::load_joined(name, &address, &key)?));
    let exhibits = names.iter().map(join).collect::<miette::Result<_>>()?;

    let company = Company::prepare(exhibits, &folder.path().join("flash"))?;
    let stop = catch_signals().into_diagnostic().context("cannot catch Ctrl-C")?;
    let (gallery, images) = (Gallery::start(options)?, company.images());
    gallery.fleet().add_locator(move |crash| source_line(crash, &images));
    crate::print(&(company.directions() + &welcome(&gallery, &folder)))?;
    if !args.no_open {
        open_browser(&gallery.url());
    }
    company.run(port, &stop)?;
    gallery.stop()?;
    eprintln!("Stopped.");
    Ok(ExitCode::SUCCESS)
}

#[test]
fn each_exhibit_has_room_for_the_network() {
    let key = "3b6a27bcceb6a42d62a3a8d02a6f0d73653215771de243a63ac048a18b59da29";
    for name in EXHIBITS {
        let exhibit = Exhibit::load_joined(name.as_ref(), HOST, key).unwrap();
        assert!(exhibit.main_node().network().is_some());
    }
}
