"""Runs stock tockloader: launch.py PORT PATIENCE_SECONDS ARGUMENTS...

tockloader itself is untouched. Unless PORT is empty, it is given a pyserial that lists only this
port, which may be a pty, and that waits for a slow reply. It exits with 1 if it failed or logged
an error, plus WROTE if it wrote.
"""

import logging
import sys
import time

import serial
import serial.tools.list_ports
import tockloader.main
from serial.tools.list_ports_common import ListPortInfo

WROTE = 64
# How long to wait for bytes that are not due. tockloader spends 0.5 s on that after every CRC.
GLANCE_SECONDS = 0.02
PING, PONG = b"\xfc\x01", b"\xfc\x11"
WRITES = (b"\xfc\x06", b"\xfc\x07")

path, patience = sys.argv.pop(1), float(sys.argv.pop(1))


class Port(serial.Serial):  # type: ignore[misc]
    timeout: float
    wrote = False
    unanswered = b""
    deadline = float("inf")

    def write(self, data: bytes) -> int:
        Port.wrote |= data.endswith(WRITES)
        self.unanswered, self.deadline = data[-2:], time.monotonic() + patience
        return int(super().write(data))

    def read(self, size: int = 1) -> bytes:
        """tockloader gives up on the start of a reply too soon, and on the rest never."""
        if self.timeout != GLANCE_SECONDS:
            self.timeout = GLANCE_SECONDS
        request, self.unanswered = self.unanswered, b""
        data = b""
        while time.monotonic() < self.deadline:
            data += bytes(super().read(max(size - len(data), 1)))
            if request == PING:
                if data.endswith(PONG):
                    return PONG
            elif len(data) == size or not (request or size == 1):
                return data
        raise serial.SerialException("the board does not answer")


def note_error(record: logging.LogRecord) -> bool:
    """After some errors, such as a refused read, tockloader carries on and exits with 0."""
    global failed
    failed |= record.levelno >= logging.ERROR
    return True


if path:
    if sys.argv[1] != "listen":
        serial.Serial = Port
    serial.tools.list_ports.comports = lambda *_: [ListPortInfo(path)]

failed = False
logging.getLogger().addFilter(note_error)
try:
    tockloader.main.main()
except SystemExit as ending:
    failed |= bool(ending.code)
except KeyboardInterrupt:
    failed = True
except OSError as error:
    print(f"[ERROR  ] {path or 'tockloader'}: {error}", file=sys.stderr)
    failed = True
sys.exit(failed + WROTE * Port.wrote)
