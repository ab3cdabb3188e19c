"""Random tests for modules of Python's standard library. Each returns what the module did."""

import io
from collections.abc import Callable, Sequence
from random import Random
from typing import Any

Test = Callable[[Any, Random], object]


def joined(draw: Random, parts: Sequence[str], most: int, between: str = "") -> str:
    return between.join(draw.choices(parts, k=draw.randint(1, most)))


def some(draw: Random, **options: object) -> dict[str, object]:
    return {name: value for name, value in options.items() if draw.random() < 0.3}


def textwrap(module: Any, draw: Random) -> object:
    words = [
        "a",
        "the",
        "well-known",
        "x.",
        "Hello!",
        "incomprehensible",
        "\n",
        "\t",
        "so--on",
    ]
    text, width = joined(draw, words, 12, " "), draw.randint(8, 30)
    if draw.random() < 0.15:
        return module.dedent(
            joined(draw, ["  a\n", "    b\n", "\tc\n", "\n", "e\n"], 4)
        )
    options = some(draw, initial_indent="* ", fix_sentence_endings=True, max_lines=2)
    options |= some(
        draw, break_long_words=False, drop_whitespace=False, break_on_hyphens=False
    )
    return module.wrap(text, width, **options)


def shlex(module: Any, draw: Random) -> object:
    parts = [
        "a",
        "bc",
        " ",
        '"x y"',
        "'q'",
        "\\n",
        "#c\n",
        "&&",
        ";",
        '""',
        '"a\\"b"',
        "\n",
    ]
    lexer = module.shlex(
        joined(draw, parts, 7), **some(draw, posix=True, punctuation_chars=True)
    )
    lexer.whitespace_split = draw.random() < 0.4
    return list(lexer), lexer.lineno


def difflib(module: Any, draw: Random) -> object:
    lines = ["one\n", "two\n", "three\n", "tree\n", "four\n", "fours\n", "\n"]
    old = draw.choices(lines, k=draw.randint(0, 5))
    new = [
        draw.choice([line, line, draw.choice(lines)])
        for line in old
        if draw.random() < 0.9
    ]
    diff = draw.choice([module.unified_diff, module.context_diff, module.ndiff])
    return list(diff(old, new + lines[: draw.randint(0, 1)]))


def toml(module: Any, draw: Random) -> object:
    values = [
        "1",
        "-2.5",
        "true",
        '"a\\n"',
        "'l'",
        "[1, 2]",
        "[]",
        "{x = 1, y.z = 2}",
        "0x1f",
    ]
    values += [
        '"""m\n\\\n  n""""',
        "'''q'''",
        '"\\u00e9"',
        "inf",
        "[ # c\n1,]",
        "1979-05-27",
    ]
    pairs = [
        f"{key} = {draw.choice(values)}" for key in ["a", "b", "c", "d.e", "d.f", '"k"']
    ]
    return module.loads(
        "\n".join(draw.sample([*pairs, "[t]", "[t.u]", "[[v]]", "# c"], 3))
    )


def config(module: Any, draw: Random) -> object:
    options = some(draw, allow_no_value=True, inline_comment_prefixes=[";"])
    options |= some(
        draw, interpolation=module.ExtendedInterpolation(), empty_lines_in_values=False
    )
    parser, written = module.ConfigParser(strict=False, **options), io.StringIO()
    lines = [
        "[t]",
        "[DEFAULT]",
        "b = 2",
        "C: x ; y",
        "  more",
        "",
        "d=%(a)s",
        "e=${s:a}",
        "flag",
    ]
    parser.read_string("[s]\na=1\n" + joined(draw, lines, 5, "\n"))
    if draw.random() < 0.4:
        parser.write(written)
    return written.getvalue(), [parser.items(section) for section in parser.sections()]


def regex(module: Any, draw: Random) -> object:
    parts = r"a b* c+? [a-z] [^x\d] (ab) (?:x|y) | \w \x41 .{2,3} ^ (?P<n>q) (?=z) \1 (ab|ac) [-a]"
    return module.parse(joined(draw, parts.split(), 4)).data


def ip(module: Any, draw: Random) -> object:
    def network() -> Any:
        address = ".".join(draw.choices(["0", "1", "10", "192", "255"], k=4))
        return module.ip_network(
            f"{address}/{draw.choice([8, 24, 31, '255.255.0.0'])}", False
        )

    long = draw.choice(
        ["::1", "::", "fe80::1:0:0", "1:0:0:2:0:0:0:3", "::ffff:1.2.3.4", "1::2::3"]
    )
    ends = [draw.randint(0, 9), draw.randint(9, 20)]
    uses: list[Callable[[], object]] = [
        lambda: module.ip_address(long),
        lambda: module.ip_address(long).exploded,
        lambda: list(network().subnets()),
        lambda: (network().supernet(), network().overlaps(network())),
        lambda: list(module.collapse_addresses([network(), network()])),
        lambda: list(module.summarize_address_range(*map(module.ip_address, ends))),
    ]
    return draw.choice(uses)()


def pprint(module: Any, draw: Random) -> object:
    def value(depth: int) -> object:
        if depth == 0 or draw.random() < 0.3:
            return draw.choice(
                [7, None, joined(draw, ["ab ", "word ", "\n"], 6), b"xy" * 6]
            )
        items = [value(depth - 1) for _ in range(draw.randint(0, 3))]
        return draw.choice(
            [items, tuple(items), dict(enumerate(items)), set(range(len(items)))]
        )

    options = some(draw, indent=3, compact=True, depth=1)
    return module.pformat(value(2), width=draw.choice([10, 20, 40, 80]), **options)


def url(module: Any, draw: Random) -> object:
    def address() -> str:
        start = draw.choice(
            ["", "", "http://h", "http://u:p@h:80", "//g", "https://[::1]"]
        )
        path = joined(draw, ["/a", "/..", "/.", "b", "/", "/c;p", "/%41 "], 3)
        return start + path + draw.choice(["", "", "?q=1", "#f", "?a&b=+%zz#c"])

    module.clear_cache()
    if draw.random() < 0.5:
        return module.urljoin(address(), address())
    parts = module.urlparse(address())
    return (
        parts.hostname,
        parts.port,
        module.parse_qs(parts.query),
        module.quote(parts.path),
    )


def decimal(module: Any, draw: Random) -> object:
    rounding = draw.choice(
        ["ROUND_HALF_EVEN", "ROUND_UP", "ROUND_FLOOR", "ROUND_HALF_UP"]
    )
    context = module.Context(prec=draw.choice([3, 5, 9]), rounding=rounding, traps=[])
    numbers = [
        "0",
        "1",
        "2.5",
        "0.001",
        "123.456",
        "1e5",
        "999.95",
        "7",
        "0.50",
        "12e-7",
        "Inf",
    ]
    left, right = (
        module.Decimal(draw.choice("+-") + draw.choice(numbers)) for _ in range(2)
    )
    names = [
        "add",
        "subtract",
        "multiply",
        "divide",
        "compare",
        "quantize",
        "remainder",
        "max",
    ]
    return getattr(context, draw.choice(names))(left, right)


def html(module: Any, draw: Random) -> object:
    seen: list[object] = []
    parser = module.HTMLParser(convert_charrefs=draw.random() < 0.5)
    for kind in [
        "starttag",
        "endtag",
        "data",
        "comment",
        "charref",
        "entityref",
        "decl",
        "pi",
    ]:
        setattr(
            parser,
            f"handle_{kind}",
            lambda *facts, kind=kind: seen.append((kind, facts)),
        )
    parts = [
        "<a>",
        "</a>",
        "text",
        '<b x=1 y="2" z>',
        "<br/>",
        "&amp;",
        "&#65;",
        "<!-- c -->",
    ]
    parts += ["<!DOCTYPE h>", "<?p>", "<script>", "</script>", "<", "&", "<i k="]
    parser.feed(joined(draw, parts, 5))
    parser.close()
    return seen


# By the module's file within the library.
TESTS: dict[str, Test] = {
    "textwrap.py": textwrap,
    "shlex.py": shlex,
    "difflib.py": difflib,
    "tomllib/_parser.py": toml,
    "configparser.py": config,
    "re/_parser.py": regex,
    "ipaddress.py": ip,
    "pprint.py": pprint,
    "urllib/parse.py": url,
    "_pydecimal.py": decimal,
    "html/parser.py": html,
}
