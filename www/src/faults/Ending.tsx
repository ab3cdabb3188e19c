import type { VNode } from "preact";

/** A name that loses its start where there is no room: its end tells it from its neighbours. */
export function Ending(props: { text: string; class?: string }): VNode {
  return (
    <span class={`ending ${props.class ?? ""}`}>
      <bdi dir="ltr">{props.text}</bdi>
    </span>
  );
}
