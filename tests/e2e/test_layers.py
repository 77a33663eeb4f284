"""The lint that keeps the folders of daemon/ apart."""

import pytest

from tools import check_layers


@pytest.mark.parametrize(
    "files, fault",
    [
        ({"race/a.c": "trust/b.h", "trust/b.h": "config/c.h", "config/c.h": ""}, None),
        ({"race/a.c": "smt/b.h", "smt/b.h": ""}, "race/ may not include daemon/smt/b.h"),
        ({"race/a.c": "race/../c/b.h", "c/b.h": ""}, "race/ may not include daemon/c/b.h"),
        ({"smt/a.c": "smt/b.h", "smt/b.c": "smt/a.h", "smt/a.h": "", "smt/b.h": ""}, "each other"),
        ({"misc/a.c": ""}, "not in the table"),
        ({f"smt/{number}.c": "" for number in range(46)}, "has 46 source files"),
    ],
)
def test_faults_of_layout_are_named(tmp_path, files, fault):
    for name, included in files.items():
        path = tmp_path / "daemon" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f'#include "{included}"\n' if included else "")
    faults = list(check_layers.find_faults(tmp_path))
    assert [fault in each for each in faults] == ([True] if fault else [])
