"""Prices a parcel, in cents."""

import math
from dataclasses import dataclass

CUBIC_CM_A_KG = 5000
LONGEST_SIDE_CM = 120
ZONE_RATES = {"home": (450, 60), "europe": (900, 180), "world": (1500, 520)}


@dataclass(frozen=True)
class Parcel:
    kilograms: float
    sides_cm: tuple[int, int, int]
    value: int = 0


def billed_kilograms(parcel: Parcel) -> int:
    """The real weight or the weight by volume, whichever is more, rounded up."""
    by_volume = math.prod(parcel.sides_cm) / CUBIC_CM_A_KG
    if by_volume > parcel.kilograms:
        return round(by_volume)
    return math.ceil(parcel.kilograms)


def surcharge(parcel: Parcel) -> int:
    cents = 0
    if max(parcel.sides_cm) > LONGEST_SIDE_CM:
        cents += 2500
    if parcel.value > 10_000:
        cents += parcel.value // 100
    return cents


def price(parcel: Parcel, zone: str, *, express: bool = False) -> int:
    if zone not in ZONE_RATES:
        raise ValueError(f"no such zone: {zone}")
    base, a_kilogram = ZONE_RATES[zone]
    carriage = base + a_kilogram * billed_kilograms(parcel)
    if express:
        carriage *= 2
    return carriage + surcharge(parcel)
