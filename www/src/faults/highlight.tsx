// Just enough colour to read C, C++ and Python by. Each line is taken on its own.

import type { ComponentChildren } from "preact";

const STRING = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/;
const KEYWORD =
  /\b(?:break|case|catch|class|const|continue|def|default|do|elif|else|enum|except|for|goto|if|raise|return|static|struct|switch|throw|try|while|with|yield)\b/;
const KINDS = ["comment", "string", "keyword"];

const tokens = (comment: RegExp) =>
  new RegExp(`(${comment.source})|(${STRING.source})|(${KEYWORD.source})`);
const PYTHON = tokens(/#.*/);
const C = tokens(/\/\/.*|\/\*.*?(?:\*\/|$)|^\s*\*(?:[ /].*|$)/);

export function highlighted(line: string, file: string): ComponentChildren {
  // Splitting gives the plain text, then a place for each kind, and so on.
  return line.split(file.endsWith(".py") ? PYTHON : C).map((text, index) => {
    const kind = KINDS[(index % (KINDS.length + 1)) - 1];
    return kind && text ? <span class={kind}>{text}</span> : text;
  });
}
