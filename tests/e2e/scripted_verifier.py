"""A verifier that does what it is told: scripted_verifier.py FOLDER NAME BEHAVIOUR... FILE...

It copies its first file to FOLDER/NAME.PID.in. A behaviour is `true`, `false`, `unknown`, `hang`,
`crash`, or one of those after `WORD?`, to apply only to a program that has that word. With
`only-with-go`, it hangs unless there is a file FOLDER/go.
"""

import os
import re
import sys
import time
from pathlib import Path

folder, name, *words = sys.argv[1:]
program = Path("unit1.i").read_text()
Path(f"{folder}/{name}.{os.getpid()}.in").write_text(f"// {os.getcwd()}\n{program}")

for word in words:
    condition, _, action = word.rpartition("?")
    if not re.search(condition, program):
        continue
    if action == "hang" or (action == "only-with-go" and not Path(folder, "go").exists()):
        Path(f"{folder}/{name}.{os.getpid()}.hanging").touch()
        time.sleep(1000)
    if action == "crash":
        os.abort()
    if action == "false":
        Path("witness").write_text("<graphml><graph><data key='x'/></graph></graphml>")
        mark = re.search(r"VIOLATE\((\w+)\)", program)
        print(f"x = 42\nfailed at p.c:3 {mark[1] if mark else 'overflow'}", file=sys.stderr)
    if action in ("true", "false", "unknown"):
        print(f"verdict: {action}")
        sys.exit(action == "false")
