//! The table of what hosts, simulators and firmware put before a message, and of the lines that
//! are no message at all. [`notation`](super::notation) says how a row is written.

use super::fields::Banner::{Application, FirstLoader, Kernel, Loader, ResetReason, Rom, System};
use super::fields::Role::{
    self, Boot, Booting, Cells, Host, Logger, Prefix, Start, Uptime, Verdict,
};
use crate::trace::Label;

pub const CONTIKI: &str = "[%L%_:%_%M]%_";

#[rustfmt::skip]
pub const ROWS: &[(&str, Role)] = &[
    // Cooja's saved log and test scripts.
    ("%\"%m%,ID:%n%,", Cells), ("%u ID:%n ", Prefix), ("%m ID:%n ", Prefix),
    ("%u node-%n ", Prefix), ("%u:%n:", Prefix), ("%u %D %>[", Prefix),
    ("Random seed:", Host), ("Test ended ", Host),
    ("TEST OK ", Verdict(Label::Pass)), ("TEST FAILED ", Verdict(Label::Fail)),
    // IoT-LAB's aggregator.
    ("%\"%t%,%N%,", Cells), ("%t;%n;", Prefix), ("%t;Aggregator ", Host),
    ("Platform starting in ", Boot(Loader)), ("GO! ", Booting), ("[in clock_init() ", Booting),
    // Contiki-NG.
    (CONTIKI, Prefix), ("[%w: %d] ", Prefix),
    ("Starting Contiki", Boot(System)), ("Contiki-%w started", Boot(System)),
    ("Contiki %w started", Boot(System)),
    ("- Routing: ", Booting), ("- Net: ", Booting), ("- MAC: ", Booting), ("- 802.15.4 ", Booting),
    ("Node ID: ", Booting), ("Link-layer address: ", Booting), ("Tentative link-local ", Booting),
    ("using saved target ", Host), ("rlwrap ", Host), ("connecting to /dev/", Host),
    // RIOT and its pyterm, and OctoPrint's record of a printer.
    ("%c - %l # ", Prefix), ("%c # ", Prefix), ("> ", Prefix),
    ("main(): This is RIOT!", Boot(System)), ("Connect to serial port ", Host),
    ("Welcome to pyterm!", Host), ("Type '/exit' to exit.", Host), ("Exiting Pyterm", Host),
    // Zephyr and the nRF5 SDK.
    ("[%_%k] <%l> ", Uptime), ("<%l> ", Logger), ("%w:~$ ", Prefix),
    ("*** Booting MCUboot", Boot(Loader)), ("*** Booting ", Boot(System)), ("*** Using ", Booting),
    // ESP-IDF, Arduino's core for it, and the ROMs of the ESP32 and ESP8266.
    ("%l (%c) ", Logger), ("%l%_(%m) ", Uptime),
    ("[%_%m][%l][%w:%d] %M(): ", Uptime), ("[%l][%w:%d] %M(): ", Prefix),
    ("rst:0x", Boot(ResetReason)), ("ets %w %d %d", Boot(Rom)), ("ESP-ROM:", Boot(Rom)),
    ("Build:", Booting), ("Saved PC:", Booting), ("SPIWP:", Booting), ("configsip:", Booting),
    ("clk_drv:", Booting), ("mode:%w clock div", Booting), ("load:0x", Booting),
    ("load 0x", Booting), ("ho %d tail", Booting), ("tail %d", Booting), ("chksum 0x", Booting),
    ("csum 0x", Booting), ("entry 0x", Booting),
    // Tasmota, with its free memory after the time.
    ("%c-%d/%d ", Prefix), ("%c-%d ", Prefix),
    // Matter.
    ("[%t][%d:%d] CHIP:%M: ", Prefix), ("[%t]%_[%d:%w] [%M] ", Prefix),
    // Meshtastic.
    ("%l%_| %c %s [%M] ", Uptime), ("%l%_| %c %s ", Uptime), ("%l%_| ??:??:?? %s [%M] ", Uptime),
    ("%l%_| ??:??:?? %s ", Uptime), ("//\\ E S H T /\\", Boot(Application)),
    // Android's logcat.
    ("%c %d %d %l %M: ", Prefix), ("%c %l/%M(%_%d): ", Prefix), ("%l/%M(%_%d): ", Prefix),
    ("%l/%M: ", Prefix), ("--------- beginning of ", Host), ("--------- switch to ", Host),
    // Syslog, the journal and dmesg.
    ("<%p>", Prefix), ("%y %n kernel: ", Prefix), ("%y %n %T[%d]: ", Prefix), ("%y %n %T: ", Prefix),
    ("-- Boot %w --", Boot(Rom)), ("-- Reboot --", Boot(Rom)), ("-- Logs begin ", Host),
    ("-- Journal begins ", Host),
    // U-Boot and Linux.
    ("U-Boot SPL %d", Boot(FirstLoader)), ("U-Boot %d", Boot(Loader)),
    ("Booting Linux on physical CPU", Boot(Kernel)), ("Linux version %d", Boot(System)),
    // Klipper.
    ("Stats%= %t: ", Prefix), ("Starting Klippy...", Boot(Application)),
    // Arduino's and PlatformIO's monitors, and ESP-IDF's.
    ("%c -> ", Prefix), ("%c > ", Prefix), ("--- Quit: ", Host), ("--- Terminal on ", Host),
    ("--- Available filters ", Host), ("--- More details at ", Host), ("--- idf_monitor ", Host),
    ("--- esp-idf-monitor ", Host),
    // PuTTY.
    ("=~=~=~=~=~=~=~=~=~=~=~= PuTTY log ", Start),
    // The fence of a pasted code block, a spreadsheet's note of its separator, and a colour whose
    // escape was lost in pasting.
    ("```", Host), ("sep=%,%$", Host), ("[%d;%dm", Prefix), ("␛[%d;%dm", Prefix),
    // Tera Term, minicom, and any other stamp.
    ("[%_%t] ", Prefix), ("[%c]", Prefix), ("[%d %c] ", Prefix),
    ("%c: ", Prefix), ("%c - ", Prefix), ("%c ", Prefix),
];

/// Modules whose `INFO` lines describe the system as it starts: Contiki-NG's, then ESP-IDF's.
#[rustfmt::skip]
pub const BOOT_MODULES: &[&str] = &[
    "IoT-LAB", "Zoul",
    "boot", "esp_image", "cpu_start", "heap_init", "spi_flash", "app_init", "app_start",
    "efuse_init", "main_task", "sleep", "sleep_gpio", "coexist",
];
