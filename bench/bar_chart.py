"""A chart of grouped bars, as SVG."""

import math
from html import escape

WIDTH, HEIGHT = 900, 380
LEFT, RIGHT, TOP, BOTTOM = 60, 880, 64, 316
# These stay apart for readers who confuse red and green.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#cc79a7"]


def text(x: float, y: float, words: str, anchor: str = "middle", more: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}"{more}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str, hint: str = "") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height:.1f}"'
    title = f"<title>{escape(hint)}</title>" if hint else ""
    return f'<rect {place} fill="{colour}">{title}</rect>'


def tick_step(highest: float) -> float:
    power = 10.0 ** math.floor(math.log10(highest / 6))
    return next(step * power for step in (1, 2, 5, 10) if highest / (step * power) <= 6)


def bar_chart(title: str, axes: tuple[str, str], series: dict[str, dict[str, float]]) -> str:
    """Each series gives a value for the same labels."""
    labels = list(next(iter(series.values())))
    highest = max(value for values in series.values() for value in values.values())
    step = tick_step(highest)
    ticks = math.ceil(highest / step)
    scale = (BOTTOM - TOP) / (ticks * step)
    slot = (RIGHT - LEFT) / len(labels)
    bar = 0.8 * slot / len(series)

    parts = [box(0, 0, WIDTH, HEIGHT, "white"), text(LEFT, 22, title, "start", ' font-size="15"')]
    for tick in range(ticks + 1):
        y = BOTTOM - tick * step * scale
        parts += [box(LEFT, y, RIGHT - LEFT, 1, "#ddd")]
        parts += [text(LEFT - 8, y + 4, f"{tick * step:g}", "end")]
    for number, (name, values) in enumerate(series.items()):
        colour = COLOURS[number % len(COLOURS)]
        key = LEFT + number * (RIGHT - LEFT) / max(len(series), 4)
        parts += [box(key, 36, 12, 12, colour), text(key + 18, 46, name, "start")]
        for place, label in enumerate(labels):
            x, height = LEFT + (place + 0.1) * slot + number * bar, values[label] * scale
            hint = f"{name}, {label}: {values[label]:.3g}"
            parts.append(box(x, BOTTOM - height, bar, height, colour, hint))
    parts += [text(LEFT + (i + 0.5) * slot, BOTTOM + 18, label) for i, label in enumerate(labels)]
    parts.append(text((LEFT + RIGHT) / 2, BOTTOM + 46, axes[0]))
    parts.append(text(-(TOP + BOTTOM) / 2, 18, axes[1], more=' transform="rotate(-90)"'))
    frame = f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="12" role="img"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {frame}><title>{escape(title)}</title>'
    return "\n".join([start, *parts, "</svg>", ""])
