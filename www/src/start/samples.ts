// The samples are recordings of the programs in examples/.

import { core } from "../engine/core";
import { type InputFile, inputFile } from "../workspace/files";
import { open } from "../workspace/open";

const URLS = import.meta.glob<string>(
  [
    "../../../examples/recorded/*.{gz,zst,csv}",
    "!**/*.fixed.*",
    "../../../examples/{semver,dates}/*.c",
  ],
  { query: "?url", import: "default", eager: true },
);

interface Sample {
  title: string;
  bug: string;
  /** Paths within examples/. */
  trace: string;
  source?: string;
  names?: string;
}

export const SAMPLES: Record<string, Sample[]> = {
  "Try a failing test suite": [
    {
      title: "A version range that is too narrow",
      bug: "`caret_limit` raises the patch number where it should raise the minor, in line 181, so ^0.2.3 rejects 0.2.4.",
      trace: "recorded/semver.trace.zst",
      source: "semver/semver.c",
    },
    {
      title: "Two bugs at once in date arithmetic",
      bug: "`clamp_day` takes off just one day (line 92), and `next_workday` skips two days from a Sunday (line 110).",
      trace: "recorded/dates.trace.zst",
      source: "dates/dates.c",
    },
  ],
  "Try a flaky mote": [
    {
      title: "An ack to the wrong mote",
      bug: "A race. A packet received between `ack begins` and `ack built` sends the ack to the wrong mote.",
      trace: "recorded/wrong-ack.txt.gz",
      names: "recorded/wrong-ack.names.csv",
    },
    {
      title: "A batch of readings lost",
      bug: "A second `batch full` before `report task begins` overwrites the batch that was waiting.",
      trace: "recorded/lost-batch.txt.gz",
      names: "recorded/lost-batch.names.csv",
    },
    {
      title: "Resending for ever",
      bug: "An ack's number is built from signed bytes, so from segment 140 on, one packet is resent without end.",
      trace: "recorded/stuck-resend.txt.gz",
      names: "recorded/stuck-resend.names.csv",
    },
  ],
};

export async function openSample({ title, bug, trace, source, names }: Sample): Promise<void> {
  const state = { ...core.blankState(), title };
  if (names) {
    state.view = "anomalies";
    state.settings.anomalies.names = core.pointNames(await (await fetched(names)).blob.text());
  }
  const sourceFiles = source ? [await fetched(source)] : [];
  await open([await fetched(trace)], {
    state,
    prepare(workspace) {
      workspace.about = bug;
      workspace.sourceFiles.value = sourceFiles;
    },
  });
}

async function fetched(path: string): Promise<InputFile> {
  const response = await fetch(URLS[`../../../examples/${path}`]!);
  if (!response.ok) throw new Error(`The sample could not be fetched: status ${response.status}.`);
  return inputFile(path.replace(/.*\//, ""), await response.blob());
}
