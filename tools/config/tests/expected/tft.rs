// Written by `tockade` from an exhibit's file.

pub const DEVICE_CAPSULES: usize = 8;

#[inline(always)]
pub fn console_pins(pins: Pins) -> [Pin; 2] {
    [pins.pb10, pins.pb11]
}

#[inline(always)]
fn run(mut board: Board, pins: Pins) -> ! {
    let xbee_0 = board.xbee(Uart::Usart6, pins.pg14, pins.pg9, board.settings(0));
    let pad_2 = NesPad::default();
    let mut nes_pad_2 = board.nes_pad(&pad_2, pins.pf0, pins.pf1, pins.pf2);
    let mut nt35510_3 = board.nt35510(
        [
            pins.pd14, pins.pd15, pins.pd0, pins.pd1, pins.pe7, pins.pe8,
            pins.pe9, pins.pe10, pins.pe11, pins.pe12, pins.pe13, pins.pe14,
            pins.pe15, pins.pd8, pins.pd9, pins.pd10, pins.pd4, pins.pd5,
        ],
        (pins.pg12, 4),
        (pins.pf12, 6),
        pins.pg2,
        pins.pg3,
    );
    let mut buzzer_4 = board.buzzer(pins.pd13, PwmTimer::Tim4, 2);
    let mut serial_5 = board.serial(Uart::Usart2, pins.pa3, board.settings(5));
    let mut sd_card_6 = board.sd_card(SpiUnit::Spi3, [pins.pc10, pins.pc11, pins.pc12], pins.pd2);
    let mut vs1053_7 = board.vs1053(
        SpiUnit::Spi2,
        [pins.pd3, pins.pc2, pins.pc3],
        [pins.pf3, pins.pf4, pins.pf5, pins.pf10],
        board.settings(7),
    );
    let radio_pad_1 = RadioPad::stream();
    board.run(
        &[],
        &[],
        [
            &mut StreamPad::new(xbee_0, &radio_pad_1),
            &mut Gamepads::new(&[&radio_pad_1, &pad_2]),
            &mut nes_pad_2,
            &mut nt35510_3,
            &mut buzzer_4,
            &mut serial_5,
            &mut sd_card_6,
            &mut vs1053_7,
        ],
    )
}
