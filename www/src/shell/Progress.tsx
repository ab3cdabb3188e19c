import type { VNode } from "preact";
import { useEffect, useState } from "preact/hooks";
import type { Engine } from "../engine/engine";

/** Most work is over before anyone could read a bar. */
const SHOWN_AFTER_MS = 250;

export function Progress({ engine }: { engine: Engine }): VNode | null {
  const stage = engine.stage.value;
  const [shown, setShown] = useState(false);
  useEffect(() => {
    setShown(false);
    const timer = stage && setTimeout(() => setShown(true), SHOWN_AFTER_MS);
    return () => clearTimeout(timer);
  }, [engine, stage !== undefined]);
  if (!stage || !shown) return null;
  return (
    <aside class="progress" aria-label="Progress">
      <label>
        {stage.doing}…
        {stage.total ? <progress key="known" max={stage.total} value={stage.done} /> : <progress />}
      </label>
      <button onClick={() => engine.stop()}>Cancel</button>
    </aside>
  );
}
