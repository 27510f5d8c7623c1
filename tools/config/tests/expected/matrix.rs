// Written by `tockade` from an exhibit's file.

pub const DEVICE_CAPSULES: usize = 3;

#[inline(always)]
pub fn console_pins(pins: Pins) -> [Pin; 2] {
    [pins.pd8, pins.pd9]
}

#[inline(always)]
fn run(mut board: Board, pins: Pins) -> ! {
    let mut max7219_0 =
        board.max7219(SpiUnit::Spi2, pins.pb15, pins.pd3, pins.pd4, board.settings(0));
    let xbee_1 = board.xbee(Uart::Uart7, pins.pf7, pins.pe7, board.settings(1));
    let mut mp3_2 = board.mp3(Uart::Uart4, pins.pa0, pins.pc11, board.settings(2));
    board.run(
        &[],
        &[],
        [
            &mut max7219_0,
            &mut Radio::new(xbee_1),
            &mut mp3_2,
        ],
    )
}
