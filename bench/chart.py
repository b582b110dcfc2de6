"""The SVG chart of docs/benchmarks.md."""

import math
from html import escape

LEFT, OCTAVE, OCTAVES, BAR = 150, 70, 4, 9
COLOURS = ["#d98e32", "#2a6fb0"]


def ratio_bars(panels):
    """Panels are (title, {series: {case: ratio}}). Bars start from 1, on a logarithmic scale."""
    middle = LEFT + OCTAVE * OCTAVES
    shapes, y = [], 0
    for title, series in panels:
        cases = list(next(iter(series.values())))
        if not cases:
            continue
        colours = dict(zip(series, COLOURS[-len(series):]))
        legend = "".join(f'<tspan dx="16" fill="{colour}">■ {escape(name)}</tspan>' for name, colour in colours.items())
        shapes.append(f'<text x="8" y="{y + 24}"><tspan font-weight="bold">{escape(title)}, over HotSpot\'s</tspan>'
                      f'{legend}</text>')
        y += 52
        row = BAR * len(series) + 7
        for octave in range(-OCTAVES, OCTAVES + 1):
            x = middle + octave * OCTAVE
            label = f"1/{2 ** -octave}" if octave < 0 else 2 ** octave
            shapes.append(f'<path d="M{x} {y}v{row * len(cases)}" stroke="{"#ddd" if octave else "#333"}"/>'
                          f'<text x="{x}" y="{y - 6}" text-anchor="middle">{label}</text>')
        for case in cases:
            shapes.append(f'<text x="{LEFT - 10}" y="{y + row / 2 + 4}" text-anchor="end">{escape(case)}</text>')
            for index, (name, ratios) in enumerate(series.items()):
                length = OCTAVE * max(-OCTAVES, min(OCTAVES, math.log2(ratios[case])))
                shapes.append(f'<path d="M{middle} {y + 3 + BAR * (index + 0.5)}h{length:.1f}" '
                              f'stroke="{colours[name]}" stroke-width="{BAR - 1}"/>')
            y += row
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{middle + OCTAVE * OCTAVES + 20}" height="{y + 12}" '
            'font-family="sans-serif" font-size="12">\n<rect width="100%" height="100%" fill="white"/>\n'
            + "\n".join(shapes) + "\n</svg>\n")
