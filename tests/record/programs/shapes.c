/* Each function has one line, so a point's line says whose it is. */
#include <setjmp.h>
static jmp_buf back;
static int sign(int n) { if (n < 0) return -1; if (n > 0) return 1; return 0; }
static int fib(int n) { return n < 2 ? n : fib(n - 1) + fib(n - 2); }
static void nothing(void) {}
static void leap(void) { longjmp(back, 1); }
static void deep(void) { leap(); }
static void jump(void) { if (!setjmp(back)) deep(); nothing(); }
int main(int argc, char **argv) { sign(-1); sign(1); fib(3); nothing(); nothing(); if (argc > 1) jump(); return 0; }
