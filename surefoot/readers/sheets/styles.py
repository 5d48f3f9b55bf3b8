"""The fill, number format, striking out and indent of each style in an XLSX file."""

import colorsys

from surefoot.readers.package import Element, Package, tag_of, value_of
from surefoot.readers.sheets.marks import Style, telling_format

# Cells number the first four in another order than the theme lists them.
_THEME_ORDER = (
    "lt1",
    "dk1",
    "lt2",
    "dk2",
    *(f"accent{n}" for n in range(1, 7)),
    "hlink",
    "folHlink",
)
_BUILT_IN_PERCENT = {"9": "0%", "10": "0.00%"}


def styles_of(package: Package, workbook: str) -> dict[int, Style]:
    """The styles that change what a cell says, by their number."""
    parts = package.related(workbook, "styles")
    if not parts:
        return {}
    root = package.xml(parts[0])
    theme = {
        tag_of(slot): slot[0].get("lastClr") or slot[0].get("val")
        for part in package.related(workbook, "theme")
        for slot in package.xml(part).iterfind("{*}themeElements/{*}clrScheme/*")
        if len(slot)
    }
    palette = [entry.get("rgb") for entry in root.iterfind("{*}colors/{*}indexedColors/*")]
    fills = [_fill(fill, theme, palette) for fill in root.iterfind("{*}fills/{*}fill")]
    codes = _BUILT_IN_PERCENT | {
        entry.get("numFmtId"): entry.get("formatCode", "")
        for entry in root.iterfind("{*}numFmts/{*}numFmt")
    }
    struck = [is_struck(font) for font in root.iterfind("{*}fonts/{*}font")]
    styles = {}
    for number, style in enumerate(root.iterfind("{*}cellXfs/{*}xf")):
        index = int(style.get("fillId", 0))
        fill = fills[index] if index < len(fills) else ""
        code = telling_format(codes.get(style.get("numFmtId"), ""))
        is_struck_out = any(struck[int(style.get("fontId", 0)) :][:1])
        indent = int(value_of(style.find("{*}alignment"), "indent") or 0)
        if any(found := Style(fill, code, is_struck_out, indent)):
            styles[number] = found
    return styles


def is_struck(font: Element | None) -> bool:
    strike = None if font is None else font.find("{*}strike")
    return strike is not None and value_of(strike) not in ("0", "false")


def _fill(fill: Element, theme: dict[str, str], palette: list[str]) -> str:
    pattern = fill.find("{*}patternFill")
    if pattern is not None and pattern.get("patternType", "none") == "none":
        return ""
    colour = next(fill.iter("{*}fgColor", "{*}color"), None)
    if colour is None:
        return ""
    if colour.get("theme"):
        slot = int(colour.get("theme"))
        rgb = theme.get(_THEME_ORDER[slot], "") if slot < len(_THEME_ORDER) else ""
    elif colour.get("indexed"):
        rgb = _indexed(int(colour.get("indexed")), palette)
    else:
        rgb = colour.get("rgb", "")
    return _tinted(rgb[-6:], float(colour.get("tint", 0))) if len(rgb) >= 6 else ""


def _indexed(index: int, palette: list[str]) -> str:
    from openpyxl.styles.colors import COLOR_INDEX

    colours = palette or COLOR_INDEX
    return colours[index] if index < min(len(colours), 64) else ""


def _tinted(rgb: str, tint: float) -> str:
    hue, light, saturation = colorsys.rgb_to_hls(*(part / 255 for part in bytes.fromhex(rgb)))
    light = light * (1 + tint) if tint < 0 else light * (1 - tint) + tint
    parts = colorsys.hls_to_rgb(hue, light, saturation)
    return "#" + "".join(f"{round(part * 255):02X}" for part in parts)
