import type { VNode } from "preact";
import { core } from "../engine/core";
import type { ReadOptions } from "../generated/types";
import { SelectField, TextField } from "../ui/fields";
import { Dialog, Sentences } from "../ui/parts";
import type { Viewer } from "../workspace/workspace";

export function ReadingDialog({ workspace, onClose }: Viewer & { onClose: () => void }): VNode {
  const { text, warnings } = workspace.overview.value;
  return (
    <Dialog title="What was read" onClose={onClose}>
      <p>{text}</p>
      <Sentences texts={warnings} tone="warning" />
      {workspace.fromBundle ? (
        <p class="about">
          This data was stored after it had been read. To read it in another way, open the original
          files.
        </p>
      ) : (
        <ReadFields
          read={workspace.state.value.settings.read}
          onChange={(read) => workspace.reload({ read })}
        />
      )}
    </Dialog>
  );
}

export function ReadFields(props: {
  read: ReadOptions;
  onChange: (read: ReadOptions) => void;
}): VNode {
  const { read, onChange } = props;
  const formats = core.formats().map((format): [string, string] => [format.name, format.title]);
  return (
    <>
      <SelectField
        label="Format"
        options={[[null, "Tell from the content"], ...formats]}
        value={read.input_format}
        onChange={(input_format) => onChange({ ...read, input_format })}
      />
      <TextField
        label="Line pattern"
        about="For a log with prefixes of its own: a regular expression with groups named time, node and event."
        placeholder="^(?<time>\S+) (?<node>\w+): (?<event>.*)"
        value={read.pattern ?? ""}
        onChange={(pattern) => onChange({ ...read, pattern: pattern || null })}
      />
    </>
  );
}
