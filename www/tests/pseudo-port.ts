// A pseudo-terminal that Chromium's real `navigator.serial` takes for a USB serial port.
//
// Chromium lists only what udev calls a tty of a serial driver, so it runs under umockdev, which
// gives it a private /sys and /proc/tty. No real port can be seen from there.

import { chromium, expect } from "@playwright/test";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CHROMIUM, scratch } from "./support.ts";

const USB = { usbVendorId: 0x1209, usbProductId: 0x0001 };
const TTY = "devices/test/usb9/9-1/9-1:1.0/ttyUSB9/tty/ttyUSB9";

const DEVICES = `P: /${TTY}
N: ttyUSB9
E: DEVNAME=/dev/ttyUSB9
E: SUBSYSTEM=tty
E: MAJOR=188
E: MINOR=9
E: ID_BUS=usb
E: ID_VENDOR_ID=1209
E: ID_MODEL_ID=0001
E: ID_MODEL_ENC=Simulated
E: ID_SERIAL_SHORT=SIM1
A: dev=188:9
L: device=../../../ttyUSB9

P: /devices/test/usb9/9-1/9-1:1.0/ttyUSB9
E: SUBSYSTEM=usb-serial
`;

/** Gives a page whose chooser picks the port, and the far end of the line as `device`. */
export async function withPseudoPort(address: string) {
  const link = scratch("port");
  const line = spawn("socat", [`pty,link=${link},raw,echo=0`, "stdio"]);
  await expect.poll(() => existsSync(link)).toBe(true);
  const holder = spawn("umockdev-run", [
    "-d",
    scratch("devices", DEVICES),
    "--",
    "sh",
    "-c",
    'echo "$UMOCKDEV_DIR"; cat',
  ]);
  const testbed = String((await once(holder.stdout, "data"))[0]).trim();

  const uevent = join(testbed, "sys", TTY, "uevent");
  writeFileSync(uevent, readFileSync(uevent, "utf8").replace(/^DEVNAME=.*/m, `DEVNAME=${link}`));
  mkdirSync(join(testbed, "proc/tty"), { recursive: true });
  writeFileSync(join(testbed, "proc/tty/drivers"), "usbserial /dev/ttyUSB 188 0-511 serial\n");
  symlinkSync("/proc/self", join(testbed, "proc/self"));

  const profile = scratch("profile");
  mkdirSync(profile);
  const managed = { serial_allow_all_ports_for_urls: [new URL(address).origin] };
  writeFileSync(join(profile, "Local State"), JSON.stringify({ managed }));
  const env = { ...process.env, LD_PRELOAD: "libumockdev-preload.so.0", UMOCKDEV_DIR: testbed };
  const context = await chromium.launchPersistentContext(profile, {
    ...CHROMIUM,
    env,
    viewport: { width: 1440, height: 900 },
  });
  // A headless browser cannot show its chooser.
  await context.addInitScript((usb) => {
    navigator.serial.requestPort = async () => {
      const isOurs = ({ usbVendorId, usbProductId }) =>
        usbVendorId === usb.usbVendorId && usbProductId === usb.usbProductId;
      return (await navigator.serial.getPorts()).find((port) => isOurs(port.getInfo()));
    };
  }, USB);
  const page = await context.newPage();
  await page.goto(address);

  async function close() {
    await context.close();
    holder.stdin.end();
    line.kill();
  }
  return { page, device: line, close };
}
