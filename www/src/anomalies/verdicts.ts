import type { Answer } from "../generated/types";

/** How each verdict looks. It has a sign as well as a colour. */
export const VERDICTS: Record<Answer, { sign: string; title: string; key: string }> = {
  bug: { sign: "✗", title: "Bug", key: "b" },
  benign: { sign: "✓", title: "Benign", key: "n" },
  skip: { sign: "–", title: "Skip", key: "s" },
};
