/* A calendar calculator:
 *
 *     dates weekday DATE        dates between DATE DATE
 *     dates days DATE COUNT     dates months DATE COUNT     dates workdays DATE COUNT
 */
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FEBRUARY = 2, DECEMBER = 12, SATURDAY = 5, SUNDAY = 6, WEEK = 7 };

struct date {
    int year, month, day;
};

static void fail(void) {
    puts("invalid");
    exit(2);
}

static bool is_leap(int year) {
    if (year % 100 == 0)
        return year % 400 == 0;
    return year % 4 == 0;
}

static int month_length(int year, int month) {
    static const int lengths[] = {31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31};
    if (month == FEBRUARY && is_leap(year))
        return 29;
    return lengths[month - 1];
}

static struct date parse_date(const char *text) {
    struct date date;
    if (sscanf(text, "%d-%d-%d", &date.year, &date.month, &date.day) != 3)
        fail();
    if (date.month < 1 || date.month > DECEMBER)
        fail();
    if (date.day < 1 || date.day > month_length(date.year, date.month))
        fail();
    return date;
}

static void print_date(struct date date) {
    printf("%04d-%02d-%02d\n", date.year, date.month, date.day);
}

/* Days since Monday, 1 January of the year 1. */
static long ordinal(struct date date) {
    long years = date.year - 1;
    long days = years * 365 + years / 4 - years / 100 + years / 400;
    for (int month = 1; month < date.month; month++)
        days += month_length(date.year, month);
    return days + date.day - 1;
}

static int weekday(struct date date) { return ordinal(date) % WEEK; }

static void next_month(struct date *date) {
    if (++date->month > DECEMBER) {
        date->month = 1;
        date->year++;
    }
}

static void previous_month(struct date *date) {
    if (--date->month < 1) {
        date->month = DECEMBER;
        date->year--;
    }
}

static struct date add_days(struct date date, int count) {
    date.day += count;
    while (date.day > month_length(date.year, date.month)) {
        date.day -= month_length(date.year, date.month);
        next_month(&date);
    }
    while (date.day < 1) {
        previous_month(&date);
        date.day += month_length(date.year, date.month);
    }
    return date;
}

/* 31 January and one month is the last day of February. */
static void clamp_day(struct date *date) {
    int length = month_length(date->year, date->month);
    if (date->day > length)
        date->day -= 1;
}

static struct date add_months(struct date date, int count) {
    for (; count > 0; count--)
        next_month(&date);
    for (; count < 0; count++)
        previous_month(&date);
    clamp_day(&date);
    return date;
}

static struct date next_workday(struct date date) {
    date = add_days(date, 1);
    switch (weekday(date)) {
    case SATURDAY:
        return add_days(date, 2);
    case SUNDAY:
        return add_days(date, 2);
    default:
        return date;
    }
}

static struct date add_workdays(struct date date, int count) {
    for (; count > 0; count--)
        date = next_workday(date);
    return date;
}

static void print_weekday(struct date date) {
    static const char *names[] = {"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"};
    puts(names[weekday(date)]);
}

static void calculate(const char *command, struct date date, const char *operand) {
    if (strcmp(command, "between") == 0)
        printf("%ld\n", ordinal(parse_date(operand)) - ordinal(date));
    else if (strcmp(command, "days") == 0)
        print_date(add_days(date, atoi(operand)));
    else if (strcmp(command, "months") == 0)
        print_date(add_months(date, atoi(operand)));
    else if (strcmp(command, "workdays") == 0)
        print_date(add_workdays(date, atoi(operand)));
    else
        fail();
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "weekday") == 0)
        print_weekday(parse_date(argv[2]));
    else if (argc == 4)
        calculate(argv[1], parse_date(argv[2]), argv[3]);
    else
        fail();
    return 0;
}
