"""The same worst case as workload.c."""


def next_of(n: int) -> int:
    return 3 * n + 1 if n % 2 else n // 2


def steps(n: int) -> int:
    count = 0
    while n > 1:
        n = next_of(n)
        count += 1
    return count
