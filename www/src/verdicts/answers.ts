import type { Answer } from "../generated/types";

/** How each verdict looks. It has a sign as well as a colour. */
export const VERDICTS: Record<Answer, Record<"sign" | "title" | "key" | "about", string>> = {
  bug: { sign: "✗", title: "Bug", key: "b", about: "This is wrong: show more like it" },
  benign: { sign: "✓", title: "Benign", key: "n", about: "This is harmless: show fewer like it" },
  skip: { sign: "–", title: "Skip", key: "s", about: "Go on without a verdict" },
};
