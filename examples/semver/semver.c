/* semver VERSION RANGE: says whether a version lies in a range, by the rules of npm. */
#include <ctype.h>
#include <setjmp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAJOR, MINOR, PATCH, PARTS, MOST_TAGS = 6, TAG_BYTES = 16, MOST_BOUNDS = 16 };
enum relation { BELOW = 1, EQUAL = 2, ABOVE = 4 };

/* 1.2.3-beta.4 has three parts and two tags; 1.x has one part. */
struct version {
    long part[PARTS];
    int parts, tags;
    char tag[MOST_TAGS][TAG_BYTES];
};

struct bound {
    int relations;
    struct version version;
};

/* Bounds that must all hold. A range is one or more of these, joined by ||. */
struct interval {
    struct bound bound[MOST_BOUNDS];
    int bounds;
};

static const char *input;
static jmp_buf on_invalid;

static void reject(void) { longjmp(on_invalid, 1); }

static bool accept(const char *text) {
    if (strncmp(input, text, strlen(text)) != 0)
        return false;
    input += strlen(text);
    return true;
}

static void skip_spaces(void) {
    while (*input == ' ')
        input++;
}

static long parse_number(void) {
    if (!isdigit(input[0]) || (input[0] == '0' && isdigit(input[1])))
        reject();
    return strtol(input, (char **)&input, 10);
}

static void parse_tag(char *tag) {
    int length = 0;
    while (isalnum(*input) && length < TAG_BYTES - 1)
        tag[length++] = *input++;
    if (length == 0)
        reject();
    tag[length] = '\0';
}

static void parse_prerelease(struct version *version) {
    do
        parse_tag(version->tag[version->tags++]);
    while (version->tags < MOST_TAGS && accept("."));
}

static void skip_build(void) {
    char ignored[TAG_BYTES];
    do
        parse_tag(ignored);
    while (accept("."));
}

static bool accept_wildcard(void) { return accept("x") || accept("*"); }

static struct version parse_version(void) {
    struct version version = {0};
    bool wild = false;
    accept("v");
    for (int part = MAJOR; part < PARTS && (part == MAJOR || accept(".")); part++) {
        if (accept_wildcard())
            wild = true;
        else if (wild)
            parse_number();
        else
            version.part[version.parts++] = parse_number();
    }
    if (version.parts == PARTS && accept("-"))
        parse_prerelease(&version);
    if (accept("+"))
        skip_build();
    return version;
}

static int compare_numbers(long left, long right) { return (left > right) - (left < right); }

static bool is_numeric(const char *tag) { return tag[strspn(tag, "0123456789")] == '\0'; }

static int compare_tags(const char *left, const char *right) {
    bool left_numeric = is_numeric(left), right_numeric = is_numeric(right);
    if (left_numeric && right_numeric)
        return compare_numbers(atol(left), atol(right));
    if (left_numeric || right_numeric)
        return left_numeric ? -1 : 1;
    return strcmp(left, right);
}

static int compare_prereleases(const struct version *left, const struct version *right) {
    if (left->tags == 0 || right->tags == 0)
        return compare_numbers(left->tags == 0, right->tags == 0);
    for (int at = 0; at < left->tags && at < right->tags; at++) {
        int order = compare_tags(left->tag[at], right->tag[at]);
        if (order != 0)
            return order;
    }
    return compare_numbers(left->tags, right->tags);
}

static int compare_releases(const struct version *left, const struct version *right) {
    for (int part = MAJOR; part < PARTS; part++) {
        if (left->part[part] != right->part[part])
            return compare_numbers(left->part[part], right->part[part]);
    }
    return 0;
}

static int compare_versions(const struct version *left, const struct version *right) {
    int order = compare_releases(left, right);
    return order != 0 ? order : compare_prereleases(left, right);
}

static void add_bound(struct interval *interval, int relations, struct version version) {
    if (interval->bounds == MOST_BOUNDS)
        reject();
    interval->bound[interval->bounds++] = (struct bound){relations, version};
}

/* The first release in which this part is higher: 1.2.3 gives 2.0.0, 1.3.0 or 1.2.4. */
static struct version bump(const struct version *version, int bumped) {
    struct version next = {.parts = PARTS};
    for (int part = MAJOR; part < bumped; part++)
        next.part[part] = version->part[part];
    next.part[bumped] = version->part[bumped] + 1;
    return next;
}

static void add_at_most(struct interval *interval, struct version limit) {
    if (limit.parts == PARTS)
        add_bound(interval, BELOW | EQUAL, limit);
    else if (limit.parts > 0)
        add_bound(interval, BELOW, bump(&limit, limit.parts - 1));
}

static void add_above(struct interval *interval, struct version limit) {
    if (limit.parts == PARTS)
        add_bound(interval, ABOVE, limit);
    else if (limit.parts > 0)
        add_bound(interval, ABOVE | EQUAL, bump(&limit, limit.parts - 1));
    else
        add_bound(interval, 0, limit);
}

static void add_between(struct interval *interval, struct version low, struct version high) {
    add_bound(interval, ABOVE | EQUAL, low);
    add_at_most(interval, high);
}

/* ~1.2.3 allows later patches. */
static void add_tilde(struct interval *interval, struct version base) {
    add_bound(interval, ABOVE | EQUAL, base);
    if (base.parts > 0)
        add_bound(interval, BELOW, bump(&base, base.parts > 1 ? MINOR : MAJOR));
}

/* ^1.2.3 allows every change that keeps the first part that is not zero. */
static struct version caret_limit(const struct version *base) {
    if (base->part[MAJOR] > 0 || base->parts == 1)
        return bump(base, MAJOR);
    if (base->part[MINOR] > 0 || base->parts == 2)
        return bump(base, PATCH);
    return bump(base, PATCH);
}

static void add_caret(struct interval *interval, struct version base) {
    add_bound(interval, ABOVE | EQUAL, base);
    if (base.parts > 0)
        add_bound(interval, BELOW, caret_limit(&base));
}

static void parse_plain(struct interval *interval) {
    accept("=");
    struct version low = parse_version();
    add_between(interval, low, accept(" - ") ? parse_version() : low);
}

static void parse_comparator(struct interval *interval) {
    if (accept("^"))
        add_caret(interval, parse_version());
    else if (accept("~"))
        add_tilde(interval, parse_version());
    else if (accept(">="))
        add_bound(interval, ABOVE | EQUAL, parse_version());
    else if (accept("<="))
        add_at_most(interval, parse_version());
    else if (accept(">"))
        add_above(interval, parse_version());
    else if (accept("<"))
        add_bound(interval, BELOW, parse_version());
    else
        parse_plain(interval);
}

static void parse_interval(struct interval *interval) {
    interval->bounds = 0;
    for (skip_spaces(); *input != '\0' && *input != '|'; skip_spaces())
        parse_comparator(interval);
}

static bool holds(const struct bound *bound, const struct version *version) {
    int order = compare_versions(version, &bound->version);
    return bound->relations & (order < 0 ? BELOW : order > 0 ? ABOVE : EQUAL);
}

/* A prerelease counts only where a bound names a prerelease of the same release. */
static bool admits_prerelease(const struct interval *interval, const struct version *version) {
    for (int at = 0; at < interval->bounds; at++) {
        const struct version *named = &interval->bound[at].version;
        if (named->tags > 0 && compare_releases(named, version) == 0)
            return true;
    }
    return false;
}

static bool contains(const struct interval *interval, const struct version *version) {
    for (int at = 0; at < interval->bounds; at++) {
        if (!holds(&interval->bound[at], version))
            return false;
    }
    return version->tags == 0 || admits_prerelease(interval, version);
}

static bool satisfies(const struct version *version, const char *range) {
    struct interval interval;
    bool found = false;
    input = range;
    do {
        parse_interval(&interval);
        found |= contains(&interval, version);
    } while (accept("||"));
    if (*input != '\0')
        reject();
    return found;
}

static struct version parse_exact(const char *text) {
    input = text;
    struct version version = parse_version();
    if (version.parts < PARTS || *input != '\0')
        reject();
    return version;
}

int main(int argc, char **argv) {
    if (argc != 3 || setjmp(on_invalid)) {
        puts("invalid");
        return 2;
    }
    struct version version = parse_exact(argv[1]);
    puts(satisfies(&version, argv[2]) ? "yes" : "no");
    return 0;
}
