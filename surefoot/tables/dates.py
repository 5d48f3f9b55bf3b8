"""Dates as people write them."""

import re
from collections import Counter
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import repeat

from surefoot.tables.locales import months_named
from surefoot.tables.reading import FOOTNOTE, Convention, Reading, has_no_say, without

_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|er|[.º])?"
_MONTH = r"(?P<month>[^\W\d_]{3,12})\.?"
_TIME = (
    r"(?:(?:t|,? |,? at )(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:\.\d{1,9})?))?"
    r"(?: ?(?P<half>[ap])\.?m\.?)?(?: ?(?:z|utc|gmt))?(?: ?(?P<offset>[-+]\d\d(?::?\d\d)?))?)?"
)
_SPELLINGS = [
    re.compile(rf"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? |[^\W\d]+\.?, )?{date}{_TIME}")
    for date in (
        r"(?P<year>\d{4})(?P<mark>[-/.]) ?(?P<month>\d\d?)(?P=mark) ?(?P<day>\d\d?)\.?",
        r"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<next>\d\d?)(?P=mark) ?(?P<year>\d{4})(?:\.| г\.)?",
        # With dashes, or dots and no zeros, a short year would turn scores and versions into dates.
        r"(?P<first>\d\d?)(?P<mark>/)(?P<next>\d\d?)/(?P<year>\d\d)",
        r"(?P<first>\d\d)(?P<mark>\.)(?P<next>[01]\d)\.(?P<year>\d\d)",
        rf"{_DAY}(?: of| de)?[- /]{_MONTH}(?:,| de)?[- /](?P<year>\d{{4}}|\d\d)(?:\.| [гр]\.)?",
        rf"{_MONTH} {_DAY}(?:, ?| )(?P<year>\d{{4}})",
        rf"(?P<year>\d{{4}})\.?[- ]{_MONTH}[- ]{_DAY}",
        r"(?P<year>\d{4}) ?[年년] ?(?P<month>\d\d?) ?[月월] ?(?P<day>\d\d?) ?[日일号](?: ?\(.\))?",
    )
]
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d:\d\d)?", re.ASCII)
_MARKS = re.compile(rf"(?: ?(?:{FOOTNOTE}|[*†‡]))+$")
_Parts = dict[str, str]
SHORT_YEARS_IN_DOUBT = range(36, 69)
"""Years of two digits that are read as 2036 to 2068, and may be a century earlier."""


def read_dates(texts: list[str], odd: set[int], separator: str) -> Reading | None:
    """None unless most of the cells outside the `odd` rows are dates."""
    votes = Counter(without(texts, odd))
    distinct = dict.fromkeys([*votes, *(texts[n] for n in odd)])
    moments = {text: text for text in distinct if _is_iso(text)}
    parsed = {text: parts for text in distinct if text not in moments and (parts := _parts(text))}
    months = months_named({p["month"] for p in parsed.values() if p.get("month", "").isalpha()})
    readings = {
        text: (_iso(parts, months, "day"), _iso(parts, months, "month"))
        for text, parts in parsed.items()
    }
    days = sum(votes[text] for text, (day, month) in readings.items() if day and not month)
    others = sum(votes[text] for text, (day, month) in readings.items() if month and not day)
    dotted = any("first" in parts and parts["mark"] == "." for parts in parsed.values())
    day_first = days > others or (days == others and (dotted or separator == ";"))
    rivals = {}
    for text, pair in readings.items():
        chosen, other = pair if day_first else pair[::-1]
        if moment := chosen or other:
            moments[text] = _in_utc(moment, parsed[text]["offset"])
            if moments[text][:10] != moment[:10]:
                rivals[text] = moment
    read = sum(count for text, count in votes.items() if text in moments)
    if read <= sum(n for text, n in votes.items() if text not in moments and not has_no_say(text)):
        return None
    order: Convention = "day" if day_first else "month"
    swapped = {
        text: _in_utc(pair[day_first], parsed[text]["offset"])
        for text, pair in readings.items()
        if all(pair) and pair[0] != pair[1]
    }
    if bool(days) != bool(others):
        convention: Convention = order
    elif swapped and (days or not dotted):
        convention, rivals = "" if days else order, swapped
    else:
        convention = ""
    timed = any(len(moment) > 10 and moment[11:] != "00:00:00" for moment in moments.values())
    type_ = "TIMESTAMP" if timed else "DATE"
    # A time whose day differs in UTC is in doubt whatever the order of day and month.
    convention = convention if rivals is swapped or not rivals else ""
    return Reading(
        type_,
        list(map(moments.get, texts, repeat(""))),
        unit="UTC" if any(parts["offset"].strip("+-0:") for parts in parsed.values()) else "",
        convention=convention,
        rival=Reading(type_, list(map((moments | rivals).get, texts, repeat(""))))
        if rivals
        else None,
        has_short_years=any(int(it["year"]) in SHORT_YEARS_IN_DOUBT for it in parsed.values()),
    )


@lru_cache(maxsize=4096)
def is_date(shape: str) -> bool:
    return _parts(shape.replace("9", "1")) is not None


def _is_iso(text: str) -> bool:
    try:
        return bool(_ISO.fullmatch(text) and datetime.fromisoformat(text))
    except ValueError:
        return False


def _parts(text: str) -> _Parts | None:
    if len(text) > 80:
        return None
    bare = _MARKS.sub("", text).lower()
    for spelling in _SPELLINGS:
        if match := spelling.fullmatch(bare):
            return match.groupdict("")
    return None


def _iso(parts: _Parts, months: dict[str, int], order: Convention) -> str:
    if "first" in parts:
        day, month = (parts["first"], parts["next"])[:: 1 if order == "day" else -1]
    else:
        day, month = parts["day"], parts["month"]
    year, hour = int(parts["year"]), int(parts["hour"] or 0)
    if len(parts["year"]) == 2:
        year += 1900 if year > SHORT_YEARS_IN_DOUBT[-1] else 2000
    if parts["half"]:
        hour = hour % 12 + (12 if parts["half"] == "p" else 0)
    second, _, fraction = parts["second"].partition(".")
    clock = hour, int(parts["minute"] or 0), int(second or 0), int(fraction.ljust(6, "0")[:6])
    try:
        moment = datetime(year, months.get(month) or int(month), int(day), *clock)
    except ValueError:
        return ""
    return moment.isoformat(" ") if parts["hour"] else moment.date().isoformat()


def _in_utc(moment: str, offset: str) -> str:
    if not offset:
        return moment
    minutes = int(offset[1:3]) * 60 + int(offset[3:].lstrip(":") or 0)
    ahead = timedelta(minutes=-minutes if offset[0] == "-" else minutes)
    try:
        return (datetime.fromisoformat(moment) - ahead).isoformat(" ")
    except OverflowError:
        return ""
