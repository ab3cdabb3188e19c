import { signal } from "@preact/signals";
import { messageOf } from "../workspace/notices";

/** The default of 255 bytes loses bursts. This holds seconds of the fastest line. */
const BUFFER_BYTES = 8 << 20;

const RESET_MS = 100;
const RETRY_MS = 300;

interface Listener {
  bytes(bytes: Uint8Array): void;
  loss(): void;
  reconnect(): void;
}

/** Why this browser cannot reach a serial port, if it cannot. */
export function unavailable(): string | undefined {
  if (!isSecureContext) {
    return "Browsers allow serial ports only on HTTPS or localhost, and this page is on neither. Log files still work.";
  }
  if (!navigator.serial) {
    return "This browser has no Web Serial; desktop Chrome and Edge do. Log files still work here.";
  }
  return undefined;
}

/** Shows the browser's chooser. Cancelling gives nothing. */
export async function choosePort(): Promise<SerialPort | undefined> {
  try {
    return await navigator.serial.requestPort();
  } catch (error) {
    if (error instanceof DOMException && error.name === "NotFoundError") return undefined;
    throw new Error(`This page is not permitted to use serial ports (${messageOf(error)}).`);
  }
}

export async function openPort(device: SerialPort, options: SerialOptions): Promise<void> {
  try {
    await device.open({ ...options, bufferSize: BUFFER_BYTES });
  } catch (error) {
    throw new Error(
      "The port could not be opened: it is busy, or you are not permitted to use it. Close other " +
        `serial monitors and tabs; on Linux, join the dialout group. (${messageOf(error)})`,
    );
  }
}

/** Reads one open serial port until it is closed, through line errors and unplugging. */
export class Port {
  /** A port is busy where its board is back but cannot be opened yet. */
  readonly status = signal<"open" | "unplugged" | "busy" | "closed">("open");
  readonly signals = signal<SerialOutputSignals>({ dataTerminalReady: true, requestToSend: true });
  private reader?: ReadableStreamDefaultReader<Uint8Array>;
  private reading: Promise<void>;

  constructor(
    readonly name: string,
    public device: SerialPort,
    readonly options: SerialOptions,
    private readonly listener: Listener,
  ) {
    this.reading = this.read();
  }

  async send(text: string): Promise<void> {
    const writer = this.device.writable?.getWriter();
    if (!writer) throw new Error(`${this.name} is not connected.`);
    await writer.write(new TextEncoder().encode(text)).finally(() => writer.releaseLock());
  }

  async setSignals(signals: SerialOutputSignals): Promise<void> {
    await this.device.setSignals(signals);
    this.signals.value = { ...this.signals.value, ...signals };
  }

  /** Pulses DTR while RTS is set, which is how ESP and Arduino boards are wired to reset. */
  async reset(): Promise<void> {
    await this.device.setSignals({ dataTerminalReady: false, requestToSend: true });
    await pause(RESET_MS);
    await this.device.setSignals(this.signals.peek());
  }

  /** The system says that the board has gone, which a read may be slower to notice. */
  async unplug(): Promise<void> {
    if (this.status.peek() !== "open") return;
    this.status.value = "unplugged";
    await this.reader?.cancel().catch(() => undefined);
  }

  async close(): Promise<void> {
    this.status.value = "closed";
    await this.reader?.cancel().catch(() => undefined);
    await this.reading;
  }

  private async read(): Promise<void> {
    // After an overrun or a framing error the port offers a new stream; after unplugging, none.
    while (this.status.peek() === "open" && this.device.readable) {
      const reader = (this.reader = this.device.readable.getReader());
      try {
        for (let chunk; !(chunk = await reader.read()).done;) this.listener.bytes(chunk.value);
      } catch {
        if (this.device.readable) this.listener.loss();
      } finally {
        reader.releaseLock();
      }
    }
    await this.device.close().catch(() => undefined);
    if (this.status.peek() === "open") this.status.value = "unplugged";
  }

  /** Goes on with `device`. It tries for as long as that is plugged in and the port is wanted. */
  async resume(device: SerialPort): Promise<void> {
    this.status.value = "busy";
    await this.reading;
    const isWanted = () => this.status.peek() === "busy";
    // The system announces a port before it can be opened, and a flasher may hold it for long.
    while (isWanted() && device.connected !== false && !device.readable)
      await openPort(device, this.options).catch(() => pause(RETRY_MS));
    if (!isWanted() || !device.readable) {
      if (isWanted()) this.status.value = "unplugged";
      return device.close().catch(() => undefined);
    }
    this.device = device;
    this.status.value = "open";
    this.listener.reconnect();
    this.reading = this.read();
    await device.setSignals(this.signals.peek()).catch(() => undefined);
  }
}

function pause(milliseconds: number): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
