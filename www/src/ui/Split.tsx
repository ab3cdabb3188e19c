import { signal } from "@preact/signals";
import type { ComponentChild, VNode } from "preact";

const [LEAST, MOST, STEP] = [15, 65, 3];
const STEPS: Record<string, number> = { ArrowLeft: -STEP, ArrowRight: STEP };

/** The list's width in percent, the same in every view. At first it is at most 460 pixels. */
const width = signal(Math.min(Math.round(46_000 / innerWidth), 38));

function resize(to: number): void {
  width.value = Math.max(LEAST, Math.min(to, MOST));
}

/** A list and what is selected in it, with a divider that can be moved. */
export function Split({ children }: { children: [ComponentChild, ComponentChild] }): VNode {
  return (
    <div class="split" style={{ "--side": `${width.value}%` }}>
      {children[0]}
      <div
        role="separator"
        tabIndex={0}
        aria-label="Width of the list"
        aria-orientation="vertical"
        aria-valuenow={Math.round(width.value)}
        onPointerDown={(event) => event.currentTarget.setPointerCapture(event.pointerId)}
        onPointerMove={({ currentTarget, pointerId, clientX }) =>
          currentTarget.hasPointerCapture(pointerId) && resize((100 * clientX) / innerWidth)
        }
        onKeyDown={(event) => resize(width.value + (STEPS[event.key] ?? 0))}
      />
      {children[1]}
    </div>
  );
}
