//! A debounced switch.

use super::prelude::*;
use crate::sheet::{GROUND, NUCLEO_3V3, PartId, stock};

const ARROWS: [&str; 4] = ["left", "right", "up", "down"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Button {
    pub pin: Pin,
    /// Its place in a cross of buttons on the front panel, and so the key that presses it.
    pub arrow: Option<&'static str>,
    /// The `output` that lights it, which the front panel draws inside it.
    pub lamp: Option<Link>,
    pub settings: settings::Button,
}

impl Part for Button {
    fn read(keys: &mut Table, claims: &mut Claims) -> Option<Self> {
        let mut settings = settings::Button::default();
        keys.set("debounce_ms", &mut settings.debounce_ms, |ms| ms.integer(0..=250));
        keys.set("stuck_s", &mut settings.stuck_s, |seconds| seconds.integer(0..=250));
        keys.set("active", &mut settings.active_high, ports::level);
        let arrow = keys.optional("arrow");
        let arrow = arrow.and_then(|arrow| arrow.choice("arrow", &ARROWS.map(|it| (it, it))));
        let lamp = keys.optional("lamp").and_then(|lamp| claims.link(&lamp, "output"));
        Some(Self { pin: claims.pin(&keys.required("pin")?)?, arrow, lamp, settings })
    }

    fn objection(&self, index: usize, devices: &[Device]) -> Option<Objection> {
        let arrow = self.arrow?;
        let has_it = |it: &&Device| matches!(&it.kind, Kind::Button(it) if it.arrow == Some(arrow));
        let first = devices[..index].iter().find(has_it)?;
        Some(Objection {
            message: format!("the {arrow} arrow already presses `{}`", first.name),
            help: "give each button an `arrow` of its own",
        })
    }

    fn role(&self) -> Option<Driver> {
        Some(Driver::Button)
    }

    fn store_settings(&self, index: usize, manifest: &mut Manifest) {
        manifest.set_settings(index, &self.settings);
    }

    fn menu_item(&self, name: &str, number: u32) -> Option<Item> {
        Some(Item::new(name, Driver::Button, number, Method::Switch))
    }

    fn ram(&self) -> Ram {
        Ram::borrowed(80, "tockade_capsules_core::Switch<chip::gpio::Input>")
    }

    fn code(&self, index: usize, code: &mut Code) {
        code.drivers.push(format!(
            "let button_{index} = board.button({}, board.settings({index}));",
            take(self.pin)
        ));
        code.buttons.push(format!("button_{index}"));
    }

    fn sheet(&self, sheet: &mut Sheet) {
        let (open, pressed) =
            if self.settings.active_high { (GROUND, NUCLEO_3V3) } else { (NUCLEO_3V3, GROUND) };
        let (switch, contact_pin) = switch(sheet, self.lamp.as_ref());
        // The chip's own resistor is too weak to charge the filter within a short `debounce_ms`.
        let contact =
            sheet.signal("contact", self.pin).filtered().shunt(stock::resistor(4700), open);
        contact.to(switch.pin(contact_pin));
        sheet.wire(pressed).to(switch.pin("COM"));
        sheet.note(
            "Twist each button's two leads together, and fit its resistors and capacitor at the \
             Nucleo's end. They keep static and noise on a long lead away from the chip.",
        );
    }
}

/// Adds the part that has the button's contact, and gives that contact's pin.
fn switch(sheet: &mut Sheet, lamp: Option<&Link>) -> (PartId, &'static str) {
    let direction = sheet.devices.iter().find_map(|device| {
        let Kind::Gamepad(pad) = &device.kind else { return None };
        let (direction, _) = pad.directions().find(|(_, link)| link.name == sheet.name)?;
        // A stick's switches have one common wire, so they must all close to the same rail.
        let is_to_ground = |link: &Link| {
            let button = sheet.devices.iter().find(|it| it.name == link.name).map(|it| &it.kind);
            matches!(button, Some(Kind::Button(it)) if !it.settings.active_high)
        };
        pad.directions().all(|(_, link)| is_to_ground(link)).then_some((&device.name, direction))
    });
    let Some((gamepad, direction)) = direction else {
        let button = Component::device("push button", "NO COM");
        let button = match lamp {
            Some(_) => button.with("illuminated, whose LED is the load of its `lamp`"),
            None => button.with("or any switch that is normally open").made_by("Sanwa", "OBSF-30"),
        };
        return (sheet.add(button), "NO");
    };
    sheet.draw_in(gamepad);
    sheet.note(
        "A stick's lever closes the switch on the side opposite to the push. The order of its \
         leads depends on how it is mounted, so check each on the service menu's `inputs` page.",
    );
    let stick = Component::device("microswitch stick", "up down left right COM");
    (sheet.share(stick.made_by("Sanwa", "JLF-TP-8YT")), direction)
}
