"""Tables that a benchmark prints, and writes between their marks in a page of the manual."""

import re
from pathlib import Path

from tools import compare
from tools.bench import rivals
from tools.bench.corpus import Corpus
from tools.daemon import ROOT

RESULTS = ROOT / "docs" / "results.md"


def results_page(corpus: Corpus) -> Path | None:
    """Only a full run with the whole portfolio is written down."""
    return None if corpus.quick or rivals.installed().keys() != rivals.SOLVERS.keys() else RESULTS


def publish(page: Path | None, name: str, headings: str, rows: list[list[object]]) -> None:
    """A row's name is set as code, unless it is a phrase."""
    lines = [f"| {headings} |", "|---" + "|--:" * headings.count("|") + "|"]
    for first, *rest in rows:
        title = first if " " in str(first) else f"`{first}`"
        lines.append(f"| {title} | {' | '.join(map(str, rest))} |")
    table = "\n".join(lines)
    print(table, end="\n\n")
    marked = re.compile(rf"(?<=<!-- {name} -->\n).*?(?=<!-- end -->)", re.DOTALL)
    if page:
        page.write_text(marked.sub(f"{table}\n", page.read_text(), count=1))


def publish_scores(
    corpus: Corpus, name: str, columns: str, scores: list[compare.Score], best: compare.Score
) -> None:
    """`columns` heads the counts of solved and wrong, and the total."""
    rows: list[list[object]] = [
        [
            score.contender.name,
            score.contender.cores,
            score.solved,
            score.wrong,
            f"{score.total_s:.1f}",
            compare.ratio_with_spread(score.costs_s, best.costs_s),
            f"{score.contender.cpu_s:.0f}",
        ]
        for score in scores
    ]
    headings = f"Contender | Cores | {columns} | To the best alone | CPU, s"
    publish(results_page(corpus), name, headings, rows)
