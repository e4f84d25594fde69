"""A bar chart as SVG."""

from collections.abc import Mapping
from html import escape

_ROW, _LEFT, _LONGEST = 32, 250, 400


def bars(title: str, values: Mapping[str, float], highlighted: str) -> str:
    rows, most = [], max(values.values())
    for place, (name, value) in enumerate(sorted(values.items(), key=lambda item: -item[1])):
        y, width = 50 + place * _ROW, round(_LONGEST * value / most)
        colour = "#0f766e" if name == highlighted else "#a3abb6"
        rows += [
            f'<text x="{_LEFT - 10}" y="{y + 16}" text-anchor="end">{escape(name)}</text>',
            f'<rect x="{_LEFT}" y="{y}" width="{width}" height="22" rx="3" fill="{colour}"/>',
            f'<text x="{_LEFT + width + 8}" y="{y + 16}">{value:,.0f}</text>',
        ]
    size = f'width="720" height="{60 + len(values) * _ROW}"'
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="14">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="16" y="28" font-weight="bold">{escape(title)}</text>',
        *rows,
        "</svg>\n",
    ])  # fmt: skip
