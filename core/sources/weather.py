"""The weather ahead at a person's place, from Open-Meteo."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from typing import Any
from urllib.parse import urlencode

from pydantic import BaseModel, FiniteFloat

from core.sources.outlook import Outlook, advice, summary
from core.sources.web import Source, Web
from core.text import Problem

CREDIT = "Weather data by Open-Meteo.com (CC BY 4.0)"
WEATHER = Source("The weather service", timedelta(minutes=30))

MORNING = time(6)  # the hours before it are no part of anyone's plans
LATE_EVENING = time(21)

_HOURLY = "temperature_2m,weather_code,precipitation_probability,wind_gusts_10m,uv_index"
_DAILY = (
    "temperature_2m_min,temperature_2m_max,weather_code,precipitation_probability_max,"
    "wind_gusts_10m_max,uv_index_max"
)
_TO_METRIC: dict[str, Callable[[float], float]] = {
    "°F": lambda degrees: (degrees - 32) / 1.8,
    "mp/h": lambda speed: speed * 1.609344,
    "mph": lambda speed: speed * 1.609344,
    "m/s": lambda speed: speed * 3.6,
    "kn": lambda speed: speed * 1.852,
}

_Rows = dict[datetime, dict[str, float]]  # by the start of an hour or a day; metric, without nulls


@dataclass(frozen=True)
class Forecast:
    summary: str
    advice: str
    day: date


class _Block(BaseModel, extra="allow"):
    time: list[datetime] = []


class _Column(BaseModel):
    values: list[FiniteFloat | None] | None


class _Answer(BaseModel):
    utc_offset_seconds: int = 0
    hourly: _Block | None = None
    hourly_units: dict[str, str] = {}
    daily: _Block | None = None
    daily_units: dict[str, str] = {}


async def forecast(
    web: Web, latitude: float, longitude: float, country: str | None, now: datetime, zone: tzinfo
) -> Forecast:
    """For the rest of the day in `zone` or, late in the evening, for tomorrow."""
    query = {
        # To about a kilometre, which is finer than the models, so neighbours share an answer.
        "latitude": f"{latitude:.2f}",
        "longitude": f"{longitude:.2f}",
        "hourly": _HOURLY,
        "daily": _DAILY,
        "timezone": "auto",
        "forecast_days": 3,
    }
    url = f"{web.config.weather_url}/v1/forecast?{urlencode(query, safe=',')}"
    hours, days = await web.read_json(WEATHER, url, _tables)

    local = now.astimezone(zone)
    late = local.time() >= LATE_EVENING
    day = local.date() + timedelta(days=late)
    first = max(datetime.combine(day, MORNING, zone), local - timedelta(minutes=59))
    midnight = datetime.combine(day + timedelta(days=1), time(), zone)
    ahead = {at.astimezone(zone): row for at, row in hours.items() if first <= at < midnight}
    whole_day = next((row for at, row in days.items() if at.date() == day), {})
    outlook = _outlook(ahead, whole_day)

    when = "tomorrow" if late else "today"
    if not (outlook.codes or outlook.high is not None):
        raise Problem(f"The weather service has no forecast for {when} at your place.")
    if not late and local.hour >= 12 and any("weather_code" in row for row in ahead.values()):
        when = "the rest of today"
    return Forecast(summary(outlook, when, country), advice(outlook), day)


def _outlook(hours: _Rows, day: dict[str, float]) -> Outlook:
    """Each measure from the hours ahead or, where they have none, from the whole day."""

    def extreme(pick: Callable[[list[float]], float], name: str) -> float | None:
        values = [row[name] for row in hours.values() if name in row]
        return pick(values) if values else day.get(f"{name}_{pick.__name__}")

    codes: dict[datetime | None, int] = {
        at: int(row["weather_code"]) for at, row in hours.items() if "weather_code" in row
    }
    if not codes and "weather_code" in day:
        codes = {None: int(day["weather_code"])}
    return Outlook(
        codes=codes,
        low=extreme(min, "temperature_2m"),
        high=extreme(max, "temperature_2m"),
        wet_chance=extreme(max, "precipitation_probability") or 0,
        gusts=extreme(max, "wind_gusts_10m") or 0,
        uv=extreme(max, "uv_index") or 0,
    )


def _tables(json: Any) -> tuple[_Rows, _Rows]:
    answer = _Answer.model_validate(json)
    # One offset holds for the whole answer, even across a change of the clocks.
    offset = timezone(timedelta(seconds=answer.utc_offset_seconds))
    return (
        _rows(answer.hourly or _Block(), _HOURLY, answer.hourly_units, offset),
        _rows(answer.daily or _Block(), _DAILY, answer.daily_units, offset),
    )


def _rows(block: _Block, names: str, units: dict[str, str], offset: tzinfo) -> _Rows:
    rows: list[dict[str, float]] = [{} for _ in block.time]
    for name in names.split(","):
        convert = _TO_METRIC.get(units.get(name, ""), float)
        column = _Column(values=getattr(block, name, None)).values or []
        for row, value in zip(rows, column, strict=False):
            if value is not None:
                row[name] = convert(value)
    return {at.replace(tzinfo=offset): row for at, row in zip(block.time, rows, strict=True)}
