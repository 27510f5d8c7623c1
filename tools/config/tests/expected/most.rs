// Written by `tockade` from an exhibit's file.

pub const DEVICE_CAPSULES: usize = 12;

#[inline(always)]
pub fn console_pins(pins: Pins) -> [Pin; 2] {
    [pins.pd8, pins.pd9]
}

#[inline(always)]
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
    let i2c_3 = board.i2c(I2cUnit::I2c1, pins.pb8, pins.pb9);
    let analog_4 = board.analog(pins.pa3, AdcUnit::Adc1, 3);
    let button_5 = board.button(pins.pf13, board.settings(5));
    let button_6 = board.button(pins.pf14, board.settings(6));
    let xbee_10 = board.xbee(Uart::Usart2, pins.pd5, pins.pd6, board.settings(10));
    let mut mp3_11 = board.mp3(Uart::Uart5, pins.pc12, pins.pd2, board.settings(11));
    let servo_12 = board.servo(pins.pd12, PwmTimer::Tim4, 1, board.settings(12));
    let servo_13 = board.servo(pins.pd13, PwmTimer::Tim4, 2, board.settings(13));
    let pwm_14 = board.pwm(pins.pc7, PwmTimer::Tim3, 2, 1000, board.settings(14));
    let output_15 = board.output(pins.pf0, board.settings(15));
    let sensor_16 = board.slider(pins.pc0, AdcUnit::Adc1, 10, board.settings(16));
    let sensor_17 = board.light_sensor(pins.pf3, AdcUnit::Adc3, 9, board.settings(17));
    let mut ws2812_18 = board.ws2812(SpiUnit::Spi3, pins.pb5, board.settings(18));
    let mut ibutton_19 = board.ibutton(Uart::Usart6, pins.pg14);
    let mut mma8452q_1 = board.mma8452q(&i2c_3, board.settings(1));
    let mut ht16k33_2 = board.ht16k33(&i2c_3, board.settings(2));
    let radio_pad_7 = RadioPad::polled();
    let gamepad_8 = WiredPad {
        x: Some(&analog_4),
        y: None,
        a: Some(&button_5),
        b: None,
        start: None,
        settings: board.settings(8),
    };
    let radio_pad_9 = RadioPad::polled();
    board.run(
        &[&button_5, &button_6],
        &[&analog_4],
        [
            &mut hub75_0,
            &mut mma8452q_1,
            &mut ht16k33_2,
            &mut Gamepads::new(&[&radio_pad_7, &gamepad_8, &radio_pad_9]),
            &mut PolledPads::new(xbee_10, &[&radio_pad_7, &radio_pad_9]),
            &mut mp3_11,
            &mut Servos::new([servo_12, servo_13]),
            &mut PwmOutputs::new([pwm_14]),
            &mut Outputs::new([output_15]),
            &mut Sensors::new([sensor_16, sensor_17]),
            &mut ws2812_18,
            &mut ibutton_19,
        ],
    )
}
