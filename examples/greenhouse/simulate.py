"""Prints the serial log of an invented ESP32 greenhouse controller: `simulate.py SEED`.

Each upload leaks a buffer, so the heap runs out and the board panics. On the way a sensor fails
to answer, the broker is lost for good, and a write to flash stalls the board.
"""

import random
import sys

COLOURS = {"I": "\033[0;32m", "W": "\033[0;33m", "E": "\033[0;31m"}
PERIOD_MS = 5000
FULL_HEAP = 182_000
LEAK = 1_460
UPLOAD_BYTES = 4_096


class Board:
    """One run of the firmware, from a reset to the next."""

    def __init__(self, chance: random.Random) -> None:
        self.chance = chance
        self.now = 0
        self.heap = FULL_HEAP
        self.soil = 46.0

    def log(self, level: str, text: str, after: int = 3) -> None:
        self.now += after + self.chance.randrange(after // 3 + 2)
        line = f"{level} ({self.now}) {text}"
        print(
            f"{COLOURS[level]}{line}\033[0m" if level in COLOURS else line, end="\r\n"
        )

    def boot(self, reason: str) -> None:
        plain(
            "ets Jul 29 2019 12:21:46",
            "",
            f"rst:{reason},boot:0x13 (SPI_FAST_FLASH_BOOT)",
            "configsip: 0, SPIWP:0xee",
            "mode:DIO, clock div:2",
            "load:0x3fff0030,len:7104",
            "entry 0x40080648",
        )
        self.log("I", "boot: ESP-IDF v5.2.1 2nd stage bootloader", 27)
        self.log("I", "boot: Loaded app from partition at offset 0x10000", 240)
        self.log("I", "cpu_start: Project name:     greenhouse")
        self.log("I", "main_task: Calling app_main()", 30)
        self.log("I", "config: 2 beds, water below 38 %")
        self.log("I", "wifi: connecting to the access point", 90)
        self.log("I", "wifi: got ip 192.0.2.41", 1700)
        self.log("I", "mqtt: connected to the broker", 260)

    def work(
        self, number: int, *, sensor_fails: bool = False, stalls: bool = False
    ) -> None:
        chance = self.chance
        self.now += PERIOD_MS - self.now % PERIOD_MS
        self.log("I", f"control: round {number} begins")
        if sensor_fails:
            self.log("E", "sht31: read failed: ESP_ERR_TIMEOUT", 50)
        else:
            air, humidity = chance.gauss(23.5, 0.3), chance.gauss(61, 1.2)
            self.log("I", f"sht31: air {air:.1f} C, humidity {humidity:.1f} %", 16)
        self.soil -= chance.uniform(0.2, 0.7)
        self.log("D", f"soil: moisture {self.soil:.1f} %", 8)
        if self.soil < 38:
            self.log("I", "valve: open")
            self.log("I", "valve: closed", 1500)
            self.soil += chance.uniform(6, 9)
        if chance.random() < 0.04:
            self.log("W", f"wifi: weak signal, rssi {chance.randrange(-84, -76)}")
        self.log("D", "store: writing the reading to flash")
        self.log("D", "store: written", 94_000 if stalls else 12)

    def upload(self) -> None:
        self.heap -= LEAK
        self.log("I", f"mqtt: published {self.chance.randrange(88, 97)} bytes", 35)
        self.log(
            "I", f"system: free heap {self.heap + self.chance.randrange(-300, 300)}"
        )

    def lose_broker(self) -> None:
        self.log("W", "mqtt: the broker closed the connection", 900)
        for attempt in range(1, 61):
            self.log("W", f"mqtt: connect failed, retrying (attempt {attempt})", 200)

    def panic(self) -> None:
        self.log("E", f"upload: cannot allocate {UPLOAD_BYTES} bytes", 20)
        plain(
            "Guru Meditation Error: Core  1 panic'ed (StoreProhibited). Exception was unhandled.",
            "",
            "Core  1 register dump:",
        )
        names = ["PC", "PS", *(f"A{it}" for it in range(16)), "SAR", "EXCCAUSE"]
        cells = [
            f"{it:<8}: 0x{0x3FFB0000 + 4 * self.chance.randrange(9000):08x}"
            for it in names
        ]
        plain(*("  ".join(cells[at : at + 4]) for at in range(0, len(cells), 4)))
        plain(
            "",
            "Backtrace: 0x400d6f2a:0x3ffc1d40 0x400d7113:0x3ffc1d70 0x4008a3c5:0x3ffc1da0",
            "",
            "Rebooting...",
        )


def plain(*lines: str) -> None:
    print(*lines, sep="\r\n", end="\r\n")


def main() -> None:
    chance = random.Random(int(sys.argv[1]))
    for life, reason in enumerate(["0x1 (POWERON_RESET)", *["0xc (SW_CPU_RESET)"] * 2]):
        board = Board(chance)
        board.boot(reason)
        for number in range(1, 200):
            fails, stalls = (
                (life, number) in [(0, 31), (1, 88)],
                (life, number) == (1, 47),
            )
            board.work(number, sensor_fails=fails, stalls=stalls)
            if (life, number) == (2, 40):
                return board.lose_broker()
            if board.heap < UPLOAD_BYTES + LEAK:
                board.panic()
                break
            board.upload()


if __name__ == "__main__":
    main()
