import pytest
from shipping import Parcel, price

BOOKS = Parcel(4.2, (30, 20, 10))
LAPTOP = Parcel(2.0, (40, 30, 5), value=90_000)
PILLOWS = Parcel(1.5, (60, 45, 30))
LAMPSHADE = Parcel(0.8, (40, 40, 30))
SKIS = Parcel(4.0, (180, 20, 10), value=40_000)
CURTAIN_RAIL = Parcel(3.0, (200, 5, 5))


@pytest.mark.parametrize(
    ("parcel", "zone", "express", "cents"),
    [
        (BOOKS, "home", False, 750),
        (BOOKS, "europe", True, 3600),
        (BOOKS, "world", False, 4100),
        (LAPTOP, "home", True, 2040),
        (LAPTOP, "world", False, 3440),
        (PILLOWS, "home", False, 1470),
        (PILLOWS, "europe", True, 7920),
        (LAMPSHADE, "europe", False, 2700),
        (SKIS, "europe", False, 5240),
        (CURTAIN_RAIL, "home", False, 3130),
        (CURTAIN_RAIL, "world", True, 8620),
    ],
)
def test_price(parcel, zone, express, cents):
    assert price(parcel, zone, express=express) == cents


def test_unknown_zone():
    with pytest.raises(ValueError, match="moon"):
        price(BOOKS, "moon")
