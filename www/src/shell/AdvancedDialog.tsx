import type { VNode } from "preact";
import type { AnomalyKernel, AnomalyMethod, FeatureSet } from "../generated/types";
import { NumberField, SelectField, TextField, Tick } from "../ui/fields";
import { Dialog } from "../ui/parts";
import type { Viewer } from "../workspace/workspace";

export function AdvancedDialog({ workspace, onClose }: Viewer & { onClose: () => void }): VNode {
  return (
    <Dialog title="Advanced" onClose={onClose}>
      {workspace.overview.value.labelled_runs > 0 && <FaultSettings workspace={workspace} />}
      <AnomalySettings workspace={workspace} />
    </Dialog>
  );
}

function FaultSettings({ workspace }: Viewer): VNode {
  const { suspects, boost } = workspace.state.value.settings;
  return (
    <>
      <h3>Suspects</h3>
      <TextField
        label="Leave out"
        about="Wildcards for functions, points and files, with commas between them."
        placeholder="vendor/*, log_*"
        value={suspects.exclude.join(", ")}
        onChange={(text) =>
          workspace.adjust("suspects", { exclude: text.split(/\s*,\s*/).filter(Boolean) })
        }
      />
      <Tick
        label="Also leave out what looks like test or library code"
        value={suspects.default_excludes}
        onChange={(default_excludes) => workspace.adjust("suspects", { default_excludes })}
      />
      <h3>Precision boost and classifier</h3>
      <SelectField<FeatureSet>
        label="Features"
        about="What the classifier sees of a run's behavior graph."
        options={[
          ["edge", "edge: single calls and transitions"],
          ["close+", "close+: also closed frequent subgraphs"],
          ["frequent+", "frequent+: also all frequent subgraphs"],
        ]}
        value={boost.features}
        onChange={(features) => workspace.adjust("boost", { features })}
      />
      <NumberField
        label="Support"
        about="The least share of the graphs that a frequent subgraph is in."
        value={boost.support}
        onChange={(support) => workspace.adjust("boost", { support })}
      />
      <NumberField
        label="Threshold θ"
        about="The least precision boost that makes a function bug-relevant."
        value={boost.theta}
        onChange={(theta) => workspace.adjust("boost", { theta })}
      />
      <NumberField
        label="Recall"
        about="The share of the failing graphs that the classifier must catch."
        value={boost.recall}
        onChange={(recall) => workspace.adjust("boost", { recall })}
      />
    </>
  );
}

function AnomalySettings({ workspace }: Viewer): VNode {
  const { anomalies } = workspace.state.value.settings;
  return (
    <>
      <h3>Anomalies</h3>
      <SelectField<AnomalyMethod>
        label="Method"
        options={[
          ["adaptive", "Adaptive: learns from every verdict"],
          ["thesis", "Lu's thesis: removes the benign and refits"],
        ]}
        value={anomalies.method}
        onChange={(method) => workspace.adjust("anomalies", { method })}
      />
      {anomalies.method === "thesis" && (
        <>
          <NumberField
            whole
            label="Depth"
            about="How many earlier events the vPST, a segment's table of what follows what, looks back on."
            value={anomalies.depth}
            onChange={(depth) => workspace.adjust("anomalies", { depth })}
          />
          <NumberField
            label="Nu"
            about="The largest share of the segments that may count as outliers."
            value={anomalies.nu}
            onChange={(nu) => workspace.adjust("anomalies", { nu })}
          />
          <SelectField<AnomalyKernel>
            label="Kernel"
            about="How the likeness of two segments is measured."
            options={[
              ["rbf", "RBF: by distance"],
              ["linear", "Linear: by overlap"],
            ]}
            value={anomalies.kernel}
            onChange={(kernel) => workspace.adjust("anomalies", { kernel })}
          />
          <NumberField
            label="Gamma"
            about="How fast RBF likeness falls with distance; 0 takes 1 / features."
            value={anomalies.gamma ?? 0}
            onChange={(gamma) => workspace.adjust("anomalies", { gamma: gamma || null })}
          />
        </>
      )}
    </>
  );
}
