"""The manual has no dead link, in the checkout or once it is installed."""

import re
import subprocess
from collections import Counter

import pytest

from tools.daemon import PROGRAMS, ROOT

SOURCE_FOLDERS = "client|config|daemon|docs|examples|integration|man|migrations|proto|tests|tools"


def pages(root):
    return [root / "README.md", root / "CHANGELOG.md", *sorted(root.glob("docs/**/*.md"))]


def without_code_blocks(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them: a heading that comes again gets -1, -2 and so on."""
    headings = re.findall(r"^#+ (.*)", without_code_blocks(page), re.MULTILINE)
    names = Counter(re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings)
    return {f"{name}-{n}" if n else name for name, count in names.items() for n in range(count)}


def relative_links(page):
    text = re.sub(r"`[^`\n]*`", "", without_code_blocks(page))
    return [link for link in re.findall(r"\]\(([^)\s]+)\)", text) if "://" not in link]


def target_of(page, link):
    path = link.partition("#")[0]
    return (page.parent / path).resolve() if path else page


def is_alive(page, link):
    target, anchor = target_of(page, link), link.partition("#")[2]
    return target.exists() and (not anchor or anchor in anchors(target))


def dead_links(root):
    return [
        f"{page.relative_to(root)}: {link}"
        for page in pages(root)
        for link in relative_links(page)
        if not is_alive(page, link)
    ]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation of nothing but the manual."""
    folder = tmp_path_factory.mktemp("installed")
    install = ["meson", "install", "-C", PROGRAMS, "--no-rebuild", "--tags", "doc"]
    subprocess.run([*install, "--destdir", folder], check=True, stdout=subprocess.DEVNULL)
    return next(folder.glob("**/share/doc/vsel")).parents[2]


def test_a_missing_page_or_heading_is_noticed(tmp_path):
    (tmp_path / "CHANGELOG.md").write_text("# Li's `--flag`\n# Twice\n# Twice\n```\n# code\n```\n")
    good = ["CHANGELOG.md#lis---flag", "CHANGELOG.md#twice-1", "#here", "https://example.org/a"]
    bad = ["gone.md", "#twice", "CHANGELOG.md#twice-2", "CHANGELOG.md#code"]
    links = " ".join(f"[`text`]({link})" for link in good + bad)
    (tmp_path / "README.md").write_text(f"# Here\n{links} `array[i](code)`\n")
    assert dead_links(tmp_path) == [f"README.md: {link}" for link in bad]


def test_every_link_works_in_the_checkout():
    assert dead_links(ROOT) == []


def test_every_link_works_once_installed(prefix):
    """The source is not installed. So a page names a source file, and does not link to it."""
    assert dead_links(prefix / "share/doc/vsel") == []


def test_the_readme_leads_to_every_page():
    readme, *others = pages(ROOT)
    linked = {target_of(readme, link) for link in relative_links(readme)}
    assert [page for page in others if page.resolve() not in linked] == []


def test_the_source_files_that_the_manual_names_exist():
    named = {
        path
        for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md")]
        for path in re.findall(rf"`((?:{SOURCE_FOLDERS})/[\w./-]*)`", page.read_text())
    }
    assert named and [path for path in sorted(named) if not (ROOT / path).exists()] == []


@pytest.mark.parametrize("source", sorted(ROOT.glob("man/*.scd")), ids=lambda path: path.stem)
def test_a_manual_page_points_only_to_what_is_installed(source, prefix):
    text = source.read_text()
    files = re.findall(r"_(share/doc/\S+)_", text)
    assert files and [file for file in files if not (prefix / file).exists()] == []
    for name, section in re.findall(r"\*(vsel[\w-]*)\*\((\d)\)", text):
        assert source.with_name(f"{name}.{section}.scd").exists()
