"""A bar chart in SVG, with a ground of its own so that it reads on light and dark pages."""

from __future__ import annotations

from dataclasses import dataclass
from html import escape

WIDTH, LEFT, LONGEST, TOP, ROW = 720, 130, 430, 48, 42
OURS, THEIRS = "#1f6feb", "#a8b1bb"


@dataclass(frozen=True)
class Bar:
    label: str
    peer: str
    ratio: float


def text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(words)}</text>'


def draw(title: str, bars: list[Bar]) -> str:
    unit, height = LONGEST / max(1.0, *(bar.ratio for bar in bars)), TOP + ROW * len(bars)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" role="img" '
             'font-family="sans-serif" font-size="13" fill="#1f2328">',
             f"<title>{escape(title)}</title>",
             f'<rect width="{WIDTH}" height="{height}" fill="#fff"/>',
             text(16, 26, title, 'font-size="15" font-weight="bold"')]
    for row, bar in enumerate(bars):
        top = TOP + ROW * row
        parts.append(text(LEFT - 10, top + 20, bar.label, 'text-anchor="end"'))
        ours, theirs = (top, bar.ratio, OURS, f"adit {bar.ratio:.2f}"), (top + 16, 1, THEIRS, bar.peer)
        for y, ratio, colour, words in ours, theirs:
            parts.append(f'<rect x="{LEFT}" y="{y}" width="{ratio * unit:.1f}" height="14" fill="{colour}"/>')
            parts.append(text(LEFT + ratio * unit + 6, y + 12, words))
    return "\n".join([*parts, "</svg>\n"])
