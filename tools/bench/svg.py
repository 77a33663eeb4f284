"""The pieces of the manual's plots."""


def text(x: float, y: float, words: object, anchor: str = "middle") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}">{words}</text>'


def percent_lines(width: int, height: int) -> list[str]:
    parts = []
    for percent in range(0, 101, 25):
        y = height * (1 - percent / 100)
        parts += [f'<path d="M0 {y}h{width}" stroke="#ddd"/>', text(-4, y + 4, percent, "end")]
    return parts


def moved(x: int, y: int, parts: list[str]) -> list[str]:
    return [f'<g transform="translate({x} {y})">', *parts, "</g>"]


def page(width: int, height: int, parts: list[str]) -> str:
    head = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" '
        f'height="{height}" font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="#fff"/>',
    ]
    return "\n".join([*head, *parts, "</svg>\n"])
