// Written by `tockade` from an exhibit's file.

fn run(mut board: Board, pins: Pins) -> ! {
    let mut hub75_0 = board.hub75(
        [
            pins.pe2, pins.pe3, pins.pe4, pins.pe5, pins.pe6, pins.pe7,
            pins.pe8, pins.pe9, pins.pe10, pins.pe11, pins.pe12, pins.pe13, pins.pe14,
        ],
        pins.pc6,
        Pacer::Tim8 { channel: 1 },
        board.settings(0),
    );
    let analog_1 = board.analog(pins.pa3, AdcUnit::Adc1, 3);
    let analog_2 = board.analog(pins.pc0, AdcUnit::Adc1, 10);
    let button_3 = board.button(pins.pf13, board.settings(3));
    let button_4 = board.button(pins.pf14, board.settings(4));
    let button_5 = board.button(pins.pf15, board.settings(5));
    let analog_6 = board.analog(pins.pc3, AdcUnit::Adc1, 13);
    let analog_7 = board.analog(pins.pf3, AdcUnit::Adc3, 9);
    let button_8 = board.button(pins.pf0, board.settings(8));
    let button_9 = board.button(pins.pf1, board.settings(9));
    let button_10 = board.button(pins.pf2, board.settings(10));
    let gamepad_11 = WiredPad {
        x: Some(&analog_1),
        y: Some(&analog_2),
        a: Some(&button_3),
        b: Some(&button_4),
        start: Some(&button_5),
        settings: board.settings(11),
    };
    let gamepad_12 = WiredPad {
        x: Some(&analog_6),
        y: Some(&analog_7),
        a: Some(&button_8),
        b: Some(&button_9),
        start: Some(&button_10),
        settings: board.settings(12),
    };
    board.run(
        &[&button_3, &button_4, &button_5, &button_8, &button_9, &button_10],
        &[&analog_1, &analog_2, &analog_6, &analog_7],
        &mut [&mut hub75_0, &mut Gamepads::new(&[&gamepad_11, &gamepad_12])],
    )
}
