"""Draws bar charts side by side, as SVG that reads on a light page and on a dark one."""
from dataclasses import dataclass
from html import escape

NAME_WIDTH, PANEL_WIDTH, BAR_SPAN, ROW_HEIGHT, TOP = 100, 320, 250, 24, 34
INK, BAR = "#7d8590", "#2f81f7"


@dataclass(frozen=True)
class Panel:
    title: str
    values: list[float]  # as multiples of LLVM's, which a line marks
    digits: int


def text(x: float, y: float, words: str, weight: str = "normal") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" font-weight="{weight}">{escape(words)}</text>'


def draw_panel(panel: Panel, left: int) -> list[str]:
    unit = BAR_SPAN / max(1.0, *panel.values)
    shapes = [text(left, TOP - 14, panel.title, "bold")]
    for row, value in enumerate(panel.values):
        y = TOP + row * ROW_HEIGHT
        shapes.append(f'<rect x="{left}" y="{y}" width="{value * unit:.1f}" height="16" fill="{BAR}"/>')
        shapes.append(text(left + max(value, 1.0) * unit + 6, y + 13, f"{value:.{panel.digits}f}x"))
    shapes.append(f'<path d="M{left + unit:.1f} {TOP - 4}v{len(panel.values) * ROW_HEIGHT}" stroke="{INK}"/>')
    return shapes


def draw(names: list[str], panels: list[Panel]) -> str:
    width, height = NAME_WIDTH + len(panels) * PANEL_WIDTH, TOP + len(names) * ROW_HEIGHT
    shapes = [text(0, TOP + row * ROW_HEIGHT + 13, name) for row, name in enumerate(names)]
    for column, panel in enumerate(panels):
        shapes += draw_panel(panel, NAME_WIDTH + column * PANEL_WIDTH)
    head = (f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="sans-serif"'
            f' font-size="13" fill="{INK}">')
    return "\n".join([head, *shapes, "</svg>\n"])
