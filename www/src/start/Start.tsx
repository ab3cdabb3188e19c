import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import { core } from "../engine/core";
import { dialog } from "../shell/dialog";
import { ReadFields } from "../shell/ReadingDialog";
import { useKeys } from "../ui/keys";
import { Sentence } from "../ui/parts";
import { pick } from "../workspace/files";
import { messageOf, notifyError } from "../workspace/notices";
import { atStart, current, openFiles, openSaved, unread } from "../workspace/open";
import * as storage from "../workspace/storage";
import { SAMPLES, openSample } from "./samples";

export function Start(): VNode {
  const open = (what: "files" | "folder") => async () => openFiles(await pick(what));
  const [read, setRead] = useState(core.blankState().settings.read);
  useKeys({ o: open("files") });
  return (
    <main class="start">
      <h2 class="pitch">Find the bugs that leave no crash.</h2>
      <p class="lead">
        Give it passing and failing runs, and it names the suspect line. Give it a device's log, and
        it ranks the odd moments. Everything stays in this browser.
      </p>
      <div class="drop">
        <p>
          <strong>Drop traces, logs or a folder here</strong>
        </p>
        <div class="buttons">
          <button class="primary" onClick={open("files")}>
            Open files
          </button>
          <button onClick={open("folder")}>Open a folder</button>
          <button onClick={() => (dialog.value = "connect")}>Connect a device</button>
        </div>
        <p class="about">
          Recordings from <code>tracesift record</code> or pytest, Trace Event JSON, uftrace, serial
          logs from TinyOS, Contiki-NG, Zephyr, RIOT, ESP-IDF and Arduino, or a saved bundle.
        </p>
      </div>
      {unread.value && (
        <details class="retry">
          <summary>Read those files in another way</summary>
          <ReadFields
            read={read}
            onChange={(next) => (setRead(next), openFiles(unread.peek() ?? [], next))}
          />
        </details>
      )}
      <Recent />
      {Object.entries(SAMPLES).map(([heading, samples]) => (
        <section key={heading}>
          <h3>{heading}</h3>
          <div class="cards">
            {samples.map((sample) => (
              <button
                key={sample.title}
                class="card"
                onClick={() => openSample(sample).catch(notifyError)}
              >
                <strong>{sample.title}</strong>
                <span>
                  <Sentence text={sample.bug} />
                </span>
              </button>
            ))}
          </div>
        </section>
      ))}
    </main>
  );
}

function Recent(): VNode | null {
  const [list, setList] = useState<storage.Saved[]>([]);
  const [problem, setProblem] = useState("");
  const refresh = () => storage.recent().then(setList, (error) => setProblem(messageOf(error)));
  const open = current.value;
  useEffect(() => void refresh(), [open?.autosave.status.value]);
  if (problem) {
    return (
      <p class="warning">
        This browser denies storage ({problem}), so your work will not survive a reload. Use Save.
      </p>
    );
  }
  if (!list.length) return null;
  const isOpen = (id: string) => open?.autosave.id.value === id;
  const isCapturing = (id: string) => isOpen(id) && open?.capture?.running.value;
  return (
    <section>
      <h3>Recent</h3>
      <ul class="recent">
        {list.map(({ id, title, summary, savedAt }) => (
          <li key={id}>
            <button
              class="quiet"
              onClick={() =>
                isOpen(id) ? (atStart.value = false) : openSaved(id).catch(notifyError)
              }
            >
              <strong>{title || "Untitled"}</strong>
              <span class="about grow">{summary}</span>
              <span class="about">
                {isCapturing(id)
                  ? "● capturing"
                  : new Date(savedAt).toLocaleString([], {
                      dateStyle: "medium",
                      timeStyle: "short",
                    })}
              </span>
            </button>
            <button
              class="quiet"
              aria-label={`Delete ${title}`}
              disabled={isCapturing(id)}
              onClick={() => storage.remove(id).then(refresh, notifyError)}
            >
              Delete
            </button>
          </li>
        ))}
      </ul>
    </section>
  );
}
