"""Opens an XBee with Digi's own library, and trades packets with an echo at address 1.

The module's serial line is this program's standard input and output, joined to a pseudo-terminal.
"""

import os
import sys
import threading
import tty

from digi.xbee.devices import Raw802Device
from digi.xbee.exception import TransmitException
from digi.xbee.models.address import XBee16BitAddress

ECHO = XBee16BitAddress.from_hex_string("0001")
NOBODY = XBee16BitAddress.from_hex_string("0BAD")
# Far more than is needed, since the emulator may run slower than the clock that Digi watches.
PATIENCE_S = 60


def copy(source: int, sink: int) -> None:
    while data := os.read(source, 4096):
        os.write(sink, data)


def main() -> None:
    near, far = os.openpty()
    tty.setraw(far)
    for ends in (sys.stdin.fileno(), near), (near, sys.stdout.fileno()):
        threading.Thread(target=copy, args=ends, daemon=True).start()

    xbee = Raw802Device(os.ttyname(far), 9600)
    xbee.set_sync_ops_timeout(PATIENCE_S)
    xbee.open()
    try:
        trade(xbee)
    finally:
        xbee.close()


def trade(xbee: Raw802Device) -> None:
    assert xbee.operating_mode.code == int(sys.argv[1])
    xbee.set_16bit_addr(XBee16BitAddress.from_hex_string("7E11"))

    def expect_echo(payload: bytes) -> None:
        message = xbee.read_data(PATIENCE_S)
        assert message.data == payload, message.data
        assert message.remote_device.get_16bit_addr() == ECHO

    for payload in b"Hi", b"\x7e\x7d\x11\x13", bytes(range(0x1B, 0x7F)):
        xbee.send_data_16(ECHO, payload)
        expect_echo(payload)
    xbee.send_data_broadcast(b"all")
    expect_echo(b"all")

    try:
        xbee.send_data_16(NOBODY, b"anyone?")
    except TransmitException as error:
        assert error.status.code == 1, error
    else:
        raise AssertionError("a packet for nobody was acknowledged")


if __name__ == "__main__":
    main()
