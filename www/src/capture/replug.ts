// Which node a board is when it is plugged in again. The browser gives it as a new port and tells
// only its model, so where two of one model are away, only the user knows.

import { type ReadonlySignal, signal } from "@preact/signals";
import { type Port, openPort } from "./port";

export interface Arrival {
  device: SerialPort;
  /** It is opened at once, with these, so that what it prints meanwhile waits in its buffer. */
  opened: Promise<SerialOptions | undefined>;
}

export class Replugs {
  /** Boards that wait for the user to say which they are, the earliest first. */
  readonly arrivals = signal<Arrival[]>([]);
  /** The models of unplugged boards that are no part of the capture, one entry a board. */
  private readonly strangers: string[] = [];

  constructor(private readonly ports: ReadonlySignal<Port[]>) {
    navigator.serial?.addEventListener("connect", (it) => this.came(it.target as SerialPort));
    navigator.serial?.addEventListener("disconnect", (it) => this.went(it.target as SerialPort));
  }

  candidates(device: SerialPort): Port[] {
    const isAway = (port: Port) => port.status.value === "unplugged";
    return this.ports.value.filter((it) => isAway(it) && modelOf(it.device) === modelOf(device));
  }

  /** With no port, the board is left out of the capture. */
  async settle(arrival: Arrival, port?: Port): Promise<void> {
    const { device, opened } = arrival;
    this.arrivals.value = this.arrivals.peek().filter((other) => other !== arrival);
    const stranger = port ? -1 : this.strangers.indexOf(modelOf(device));
    if (stranger >= 0) this.strangers.splice(stranger, 1);
    if (port) port.status.value = "busy";
    if (JSON.stringify(await opened) !== JSON.stringify(port?.options))
      await device.close().catch(() => undefined);
    if (port?.status.peek() === "busy") await port.resume(device);
  }

  /** Lets go of the boards that no node is waiting for any more. */
  release(): void {
    const unwanted = this.arrivals.peek().filter(({ device }) => !this.candidates(device).length);
    unwanted.forEach((arrival) => void this.settle(arrival));
  }

  private came(device: SerialPort): void {
    const candidates = this.candidates(device);
    const model = modelOf(device);
    const hasRival =
      this.strangers.includes(model) ||
      this.arrivals.peek().some((other) => modelOf(other.device) === model);
    const known =
      candidates.find((port) => port.device === device) ??
      (candidates.length === 1 && !hasRival ? candidates[0] : undefined);
    if (known) return void known.resume(device);
    if (!candidates[0]) {
      if (this.strangers.includes(model)) this.strangers.splice(this.strangers.indexOf(model), 1);
      return;
    }
    const { options } = candidates[0];
    const opened = openPort(device, options).then(
      () => (device.readable ? options : undefined),
      () => undefined,
    );
    this.arrivals.value = [...this.arrivals.peek(), { device, opened }];
  }

  private went(device: SerialPort): void {
    const port = this.ports
      .peek()
      .find((it) => it.device === device && it.status.peek() !== "closed");
    const waiting = this.arrivals.peek().filter((arrival) => arrival.device !== device);
    if (port) void port.unplug();
    else if (waiting.length < this.arrivals.peek().length) this.arrivals.value = waiting;
    else this.strangers.push(modelOf(device));
  }
}

function modelOf(device: SerialPort): string {
  return JSON.stringify(device.getInfo());
}
