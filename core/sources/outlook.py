"""Puts a stretch of weather into a sentence and a suggestion."""

from collections import Counter
from dataclasses import dataclass
from datetime import datetime

from core.text import listed

FAHRENHEIT = {"US", "AS", "GU", "MP", "PR", "VI", "BS", "BZ", "FM", "KY", "LR", "MH", "PW"}
MILES = FAHRENHEIT | {"GB"}

# By WMO weather code. What falls is listed from the mildest to the most worth a warning.
_SKIES = {
    0: "clear",
    1: "mostly clear",
    2: "partly cloudy",
    3: "overcast",
    45: "foggy",
    48: "foggy",
}
_RAIN = {
    51: "light drizzle",
    53: "drizzle",
    55: "heavy drizzle",
    80: "light showers",
    61: "light rain",
    81: "showers",
    63: "rain",
    82: "heavy showers",
    65: "heavy rain",
}
_SNOW = {
    77: "fine snow",
    85: "snow showers",
    71: "light snow",
    73: "snow",
    86: "heavy snow showers",
    75: "heavy snow",
}
_ICE = {56: "freezing drizzle", 57: "freezing drizzle", 66: "freezing rain", 67: "freezing rain"}
_STORMS = {95: "thunderstorms", 96: "thunderstorms and hail", 99: "thunderstorms and hail"}
_FALLING = _RAIN | _SNOW | _ICE | _STORMS
_FOG = {45, 48}

_GUSTY = 50  # km/h
_LIKELY = 40  # percent


@dataclass(frozen=True)
class Outlook:
    """Degrees are Celsius, and speeds km/h."""

    codes: dict[datetime | None, int]  # by local hour, or under None for the whole day
    low: float | None
    high: float | None
    wet_chance: float
    gusts: float
    uv: float


def summary(outlook: Outlook, when: str, country: str | None) -> str:
    """Such as "Today looks overcast, 4 to 9°C, with light rain around 15:00"."""
    skies = Counter(_SKIES[code] for code in outlook.codes.values() if code in _SKIES)
    falling = _falling(outlook)
    degrees = _degrees(outlook, country)
    extras = [falling] if falling else []
    if not falling and outlook.wet_chance >= _LIKELY:
        what = "snow" if outlook.high is not None and outlook.high <= 0 else "rain"
        extras.append(f"the chance of {what} reaching {outlook.wet_chance:.0f}%")
    if outlook.gusts >= _GUSTY:
        speed, unit = (
            (outlook.gusts / 1.609344, "mph") if country in MILES else (outlook.gusts, "km/h")
        )
        extras.append(f"gusts up to {speed:.0f} {unit}")

    if 2 * skies.total() > len(outlook.codes):
        opening = ", ".join(filter(None, [f"looks {skies.most_common(1)[0][0]}", degrees]))
    elif falling:
        opening = ", ".join(filter(None, [f"brings {extras.pop(0)}", degrees]))
    else:
        opening = f"should be {degrees or 'changeable'}"
    return f"{when.capitalize()} {opening}{f', with {listed(extras)}' if extras else ''}."


def advice(outlook: Outlook) -> str:
    """The one suggestion that matters most."""
    codes = set(outlook.codes.values())
    known = [degrees for degrees in (outlook.low, outlook.high) if degrees is not None]
    low, high = min(known, default=15), max(known, default=15)  # unknown calls for nothing
    wet = codes & _RAIN.keys() or (outlook.wet_chance >= _LIKELY and high > 0)
    gusty = outlook.gusts >= _GUSTY
    suggestions = [
        (codes & _STORMS.keys(), "Plan to be indoors when the storms come through."),
        (codes & _ICE.keys(), "Paths and roads may be icy, so take it slowly."),
        (codes & _SNOW.keys(), "Wear shoes with some grip, and allow extra time to get around."),
        (high >= 32, "Keep water with you, and stay in the shade where you can."),
        (wet and gusty, "A hooded raincoat will do better than an umbrella in that wind."),
        (wet, "Take an umbrella if you head out."),
        (low <= 0, "Wrap up well: it's hat and gloves weather."),
        (gusty, "Bring in anything that could blow away."),
        (codes & _FOG, "There may be fog, so allow extra time if you're on the road."),
        (outlook.uv >= 6, "The sun will be strong, so sunscreen is worth it."),
        (high >= 27, "Dress lightly and keep some water close."),
        (high - low >= 10, "Dress in layers, as the temperature will swing."),
        (high < 10, "You'll want a warm coat."),
        (low < 15, "A light jacket should be enough."),
        (codes & _SKIES.keys(), "It should stay dry, so a walk is a good bet."),
    ]
    fallback = "Have a look at the sky before you head out."
    return next((text for applies, text in suggestions if applies), fallback)


def _falling(outlook: Outlook) -> str:
    """The worst that will fall, and when."""
    worst = next((code for code in reversed(_FALLING) if code in outlook.codes.values()), None)
    if worst is None:
        return ""
    wet = [at for at, code in outlook.codes.items() if code in _FALLING]
    first = next(at for at, code in outlook.codes.items() if code == worst)
    if first is None:
        return _FALLING[worst]
    if 2 * len(wet) >= len(outlook.codes):
        return f"spells of {_FALLING[worst]}"
    return f"{_FALLING[worst]} around {first:%H:%M}"


def _degrees(outlook: Outlook, country: str | None) -> str:
    scale, zero, unit = (1.8, 32, "°F") if country in FAHRENHEIT else (1, 0, "°C")
    low, high = (
        None if c is None else round(c * scale + zero) for c in (outlook.low, outlook.high)
    )
    if high is None:
        return "" if low is None else f"down to {low}{unit}"
    if low is None:
        return f"up to {high}{unit}"
    return f"around {high}{unit}" if low == high else f"{low} to {high}{unit}"
