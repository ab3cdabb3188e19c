import type { VNode } from "preact";
import { pick } from "../workspace/files";
import { notifyError } from "../workspace/notices";
import type { Viewer } from "../workspace/workspace";

/** Each baseline by name, and the way to add one. */
export function Baselines({ workspace }: Viewer): VNode {
  return (
    <>
      {workspace.overview.value.baselines.map((name) => (
        <button
          key={name}
          class="chip"
          aria-label={`Remove the baseline ${name}`}
          title="Remove this baseline"
          onClick={() => workspace.removeBaseline(name).catch(notifyError)}
        >
          Baseline <span class="name">{name}</span> ✕
        </button>
      ))}
      <button
        title="A baseline is a known-good capture, which this one is then scored against"
        onClick={async () => workspace.addBaseline(await pick("files"))}
      >
        Add a baseline
      </button>
    </>
  );
}
