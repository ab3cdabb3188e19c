import type { VNode } from "preact";
import { Dialog } from "../ui/parts";

const KEYS: Record<string, [string, string][]> = {
  Everywhere: [
    ["1 – 9", "Go to a tab"],
    ["/", "Search"],
    ["o", "Open or add files"],
    ["l", "Share as a link"],
    ["h", "Start page"],
    ["t", "Light or dark"],
    ["?", "These keys"],
    ["Esc", "Close a dialog, or leave a field"],
  ],
  Lists: [
    ["j k ↓ ↑", "Next and previous row"],
    ["PgDn PgUp", "A screen down or up"],
    ["Home End", "First and last row"],
    ["← →", "On the divider: the list's width"],
  ],
  "Reviewing findings and segments": [
    ["b", "This is a bug"],
    ["n", "This is benign"],
    ["s", "Skip it"],
    ["u", "Undo the last verdict or note"],
    ["e", "Write a note"],
    ["[ ]", "Previous and next occurrence"],
  ],
  "Reading a log": [
    ["x r f m", "Next error, reset, finding, match; with Shift, the one before"],
    ["- =", "Hide lines like this one, or show only those"],
    ["Enter", "Open or fold a dump"],
    ["End", "Follow a live device"],
  ],
  "Labelling runs": [["p f x", "Passing, failing, no label"]],
};

export function HelpDialog({ onClose }: { onClose: () => void }): VNode {
  return (
    <Dialog title="Keys" onClose={onClose}>
      {Object.entries(KEYS).map(([place, keys]) => (
        <div key={place}>
          <h3>{place}</h3>
          <dl class="keys">
            {keys.map(([key, action]) => (
              <div key={key}>
                <dt>{key.split(" ").map((one) => (one === "–" ? one : <kbd>{one}</kbd>))}</dt>
                <dd>{action}</dd>
              </div>
            ))}
          </dl>
        </div>
      ))}
    </Dialog>
  );
}
