//! Which drivers an app may use: the exhibit's list, narrowed by the app's own header.

use tockade_abi::ErrorCode::{NoDevice, NoSupport};
use tockade_abi::manifest::Policy;
use tockade_abi::syscall::class::{ALLOW_READ_ONLY, ALLOW_READ_WRITE, ALLOW_READABLE, SUBSCRIBE};
use tockade_abi::syscall::{exit_kind, memop};
use tockade_abi::{Driver, DriverSet, Reply};
use tockade_harness::{App, Tbf};

use crate::probe::{POST, PROBE, REPLY, setup};

const SLOT_CALLS: [u8; 4] = [SUBSCRIBE, ALLOW_READ_WRITE, ALLOW_READ_ONLY, ALLOW_READABLE];

fn only_alarm() -> Policy {
    Policy { drivers: DriverSet::only(Driver::Alarm), ..Policy::default() }
}

fn asking_for(entries: &[(u32, u32, u64)]) -> App {
    setup().app(Tbf::new("app").with_permissions(entries)).boot().app("app")
}

#[test]
fn a_driver_that_the_exhibit_withholds_looks_absent_to_that_app_alone() {
    let harness = setup().apps(&["named", "guest"]).policy("named", only_alarm()).boot();
    let named = harness.app("named");
    assert_eq!(named.command(PROBE, 0, 0, 0), Err(NoDevice));
    for class in SLOT_CALLS {
        assert_eq!(named.call(class, [PROBE.number(), 0, 0, 0]), [2, NoDevice as u32, 0, 0]);
    }
    assert_eq!(harness.app("guest").command(PROBE, 0, 0, 0), Ok(Reply::Done));
}

#[test]
fn a_name_that_only_begins_like_a_named_apps_is_a_guests() {
    let name = "n".repeat(48);
    let harness = setup().apps(&[&format!("{name}x")]).policy(&name, only_alarm()).boot();
    assert_eq!(harness.app(&name).record(|it| it.policy()), Policy::default());
}

#[test]
fn a_header_limits_an_app_to_the_commands_that_it_lists() {
    let app = asking_for(&[(PROBE.number(), 0, 1 << REPLY), (PROBE.number(), 1, 1 << 63)]);
    assert_eq!(app.command(PROBE, REPLY, 0, 0), Ok(Reply::Done));
    assert_eq!(app.command(PROBE, 127, 0, 0), Err(NoSupport), "it reached the capsule");
    for unlisted in [0, POST, 63, 64 + REPLY, 128 + REPLY] {
        assert_eq!(app.command(PROBE, unlisted, 0, 0), Err(NoDevice));
    }
    app.subscribe(PROBE, 0);
}

#[test]
fn a_driver_that_the_header_leaves_out_gives_a_plain_failure() {
    let app = asking_for(&[(Driver::Alarm.number(), 0, u64::MAX)]);
    for class in SLOT_CALLS {
        assert_eq!(app.call(class, [PROBE.number(), 0, 0, 7]), [0, NoDevice as u32, 0, 7]);
    }
}

#[test]
fn yield_memop_and_exit_need_no_permission() {
    let app = asking_for(&[]);
    assert_eq!(app.take_upcalls(), []);
    assert_eq!(app.memop(memop::WRITEABLE_REGIONS, 0), Ok(Reply::One(0)));
    app.exit(exit_kind::TERMINATE, 3);
    assert_eq!(app.record(|it| it.exit_code()), Some(3));
}

#[test]
fn a_header_cannot_widen_what_the_exhibit_gives() {
    let app = Tbf::new("app").with_permissions(&[(PROBE.number(), 0, u64::MAX)]);
    let app = setup().app(app).policy("app", only_alarm()).boot().app("app");
    assert_eq!(app.command(PROBE, 0, 0, 0), Err(NoDevice));
}
