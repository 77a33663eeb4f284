"""The README's plot, as SVG: how many queries each contender solves within a given time."""

import math

from tools.bench import svg
from tools.compare import Score

WIDTH, HEIGHT, LEFT, TOP, LEGEND = 470, 230, 44, 34, 290
LEAST_S = 0.002
SHOWN = {
    "vsel, two cores": 'stroke="#0b62b8" stroke-width="2.6"',
    "vsel, one core": 'stroke="#0b62b8" stroke-width="1.6" stroke-dasharray="6 3"',
    "all raced": 'stroke="#b85c0b" stroke-width="1.6"',
    "vsel, two cores, no Yices": 'stroke="#2a8a4a" stroke-width="1.4"',
    "z3": 'stroke="#222" stroke-width="1.4"',
}


def draw(scores: list[Score], best: Score, limit_s: float) -> str:
    count = len(best.costs_s)

    def x(time_s: float) -> float:
        return WIDTH * math.log(max(time_s, LEAST_S) / LEAST_S) / math.log(limit_s / LEAST_S)

    parts = [
        svg.text(0, -14, f"Percent of {count} unseen SMT-COMP queries solved in time", "start"),
        svg.text(WIDTH + LEGEND - 16, -14, "PAR-2, to Z3's", "end"),
        *svg.percent_lines(WIDTH, HEIGHT),
        *(svg.text(x(at), HEIGHT + 16, f"{at:g} s") for at in (0.01, 0.1, 1, limit_s)),
    ]
    shown = sorted((s for s in scores if s.contender.name in SHOWN), key=lambda s: s.total_s)
    for place, score in enumerate(shown):
        name, y = score.contender.name, 20 + 24 * place
        times_s = sorted(cost for cost in score.costs_s if cost <= limit_s)
        steps = "".join(
            f"H{x(time_s):.0f}V{HEIGHT * (1 - solved / count):.0f}"
            for solved, time_s in enumerate(times_s, 1)
        )
        parts += [
            f'<path d="M0 {HEIGHT}{steps}H{WIDTH}" fill="none" {SHOWN[name]}/>',
            f'<path d="M{WIDTH + 40} {y - 4}h26" {SHOWN[name]}/>',
            svg.text(WIDTH + 74, y, name, "start"),
            svg.text(WIDTH + LEGEND - 16, y, f"{score.total_s / best.total_s:.2f}", "end"),
        ]
    return svg.page(LEFT + WIDTH + LEGEND, TOP + HEIGHT + 28, svg.moved(LEFT, TOP, parts))
