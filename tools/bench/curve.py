"""The learning curves, as SVG."""

import statistics

from tools.bench.svg import moved, page, percent_lines, text
from tools.stream import Run

WIDTH, HEIGHT, LEFT, TOP = 250, 190, 44, 52
STEP, SPAN = 100, 700  # queries between two points, and in each
LINES = {
    "ours": ("vsel", 'stroke="#0b62b8" stroke-width="2.2"'),
    "informed": ("informed", 'stroke="#222" stroke-dasharray="5 3"'),
    "fixed": ("never learning", 'stroke="#b85c0b" stroke-width="1.4"'),
}
TITLES = {"steady": "Steady", "shift": "New families", "slow": "Best solvers slowed"}


def panel(scenario: str, runs: list[Run]) -> list[str]:
    count = len(runs[0].queries)
    parts = [text(WIDTH / 2, -8, TITLES[scenario]), text(WIDTH / 2, HEIGHT + 32, "queries served")]
    parts += percent_lines(WIDTH, HEIGHT)
    parts += [text(WIDTH * at / count, HEIGHT + 15, at) for at in range(0, count, 1000)]
    if scenario != "steady":
        parts.append(f'<path d="M{WIDTH / 3:.0f} 0v{HEIGHT}" stroke="#999"/>')
    for column, (_, style) in LINES.items():
        points = []
        # The informed model was trained on the first two thirds.
        for end in range(count // 3 * 2 + SPAN if column == "informed" else SPAN, count, STEP):
            gap = statistics.mean(run.gap_closed(column, end - SPAN, end) for run in runs)
            points.append(f"{WIDTH * end / count:.0f},{HEIGHT * (1 - max(gap, 0)):.0f}")
        parts.append(f'<polyline points="{" ".join(points)}" fill="none" {style}/>')
    return parts


def draw(results: dict[str, list[Run]]) -> str:
    parts = [text(LEFT, 18, f"Gap closed on the latest {SPAN} queries, in percent", "start")]
    for index, (name, style) in enumerate(LINES.values()):
        x = 520 + 110 * index
        parts += [f'<path d="M{x} 14h24" {style}/>', text(x + 29, 18, name, "start")]
    for index, (scenario, runs) in enumerate(results.items()):
        parts += moved(LEFT + index * (WIDTH + LEFT), TOP, panel(scenario, runs))
    return page(3 * (WIDTH + LEFT) + 12, TOP + HEIGHT + 42, parts)
