//! What the panel does by itself: banners, the technician's brightness and a scan that stops.

use tockade_abi::driver::screen;
use tockade_abi::panel::Panel;
use tockade_exhibit::Adjustments;
use tockade_kernel::FaultKind;

use crate::rig::Rig;
use crate::{RED, WHITE};

#[test]
fn the_progress_bar_grows_and_the_game_has_the_panel_back_afterwards() {
    for height in [32, 64] {
        let rig = Rig::with(Panel { size: [64, height], ..Panel::default() });
        rig.fill(&RED);
        let lit = [0, 50, 100].map(|percent| {
            rig.harness.supervisor(|supervisor| supervisor.set_loading(Some(percent)));
            assert!(rig.lit().iter().all(|(_, _, [red, ..])| *red == 0));
            rig.lit().len()
        });
        assert!(lit[0] > 0 && lit[1] > lit[0] && lit[2] - lit[1] == lit[1] - lit[0], "{lit:?}");

        rig.harness.supervisor(|supervisor| supervisor.set_loading(None));
        assert_eq!(rig.lit(), []);
        rig.fill(&RED);
        assert_eq!(rig.lit().len(), 64 * usize::from(height));
    }
}

#[test]
fn the_last_frame_stays_through_a_pause_and_gives_way_when_the_app_is_set_aside() {
    let rig = Rig::new();
    rig.fill(&WHITE);
    for _ in 0..8 {
        rig.game.start();
        assert_eq!(rig.lit().len(), 64 * 64);
        rig.harness.supervisor(|supervisor| supervisor.fault(0, FaultKind::Bus.into())).unwrap();
        rig.harness.advance(2000);
    }
    assert!((200..800).contains(&rig.lit().len()));
}

#[test]
fn the_technician_can_dim_the_panel_but_not_past_the_exhibits_limit() {
    let rig = Rig::with(Panel { brightness_percent: 80, ..Panel::default() });
    for (brightness_percent, level) in [(50, 102), (100, 204), (255, 204)] {
        let adjustments = Adjustments { brightness_percent, ..Adjustments::default() };
        rig.harness.supervisor(|supervisor| supervisor.adjust(adjustments));
        rig.fill(&WHITE);
        assert_eq!(rig.light()[0][0], [level; 3]);
    }
}

#[test]
fn a_scan_that_stops_is_restarted_and_is_only_called_dead_if_that_fails() {
    let rig = Rig::new();
    let is_dead = || rig.harness.context(|context| context.shared.is_scan_dead);
    rig.restarts_needed.set(1);
    rig.harness.advance(21);
    assert_eq!((rig.restarts_needed.get(), is_dead()), (0, false));

    rig.restarts_needed.set(20);
    rig.harness.advance(200);
    assert!(is_dead());
    assert_eq!(rig.harness.troubles(), ["panel: the scan had stopped; starting it again"]);
    rig.harness.advance(300);
    assert!(!is_dead());
    rig.harness.advance(1000);
    let news = ["panel: the scan had stopped; starting it again", "panel: working again"];
    assert_eq!(rig.harness.take_device_news(), news);
}

#[test]
fn with_no_gamma_each_value_is_its_own_level() {
    let rig = Rig::with(Panel { linear: true, ..Panel::default() });
    rig.screen(screen::SET_FORMAT, screen::FORMAT_RGB888, 0).unwrap();
    rig.write(&(0..=255).flat_map(|value| [value; 3]).collect::<Vec<u8>>());
    let expected: Vec<_> = (0..256).map(|level| [level; 3]).collect();
    assert_eq!(rig.light()[..4].concat(), expected);
}

#[test]
fn pixels_of_both_formats_share_a_picture_and_lose_nothing() {
    let rig = Rig::with(Panel { linear: true, ..Panel::default() });
    let write_as = |format, bytes: &[u8]| {
        rig.screen(screen::SET_FORMAT, format, 0).unwrap();
        rig.write(bytes);
    };
    write_as(screen::FORMAT_RGB565, &[RED, WHITE].concat());
    write_as(screen::FORMAT_RGB888, &[1, 2, 3]);
    write_as(screen::FORMAT_RGB565, &RED);
    assert_eq!(rig.light()[0][..5], [[255, 0, 0], [255; 3], [1, 2, 3], [255, 0, 0], [0; 3]]);
}
