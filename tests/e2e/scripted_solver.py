"""A solver that does what it is told: scripted_solver.py FOLDER NAME BEHAVIOUR...

It copies its input to FOLDER/NAME.PID.in. A behaviour is a word or word=value, and they apply to
each check in the order given.
"""

import os
import signal
import sys
import time
from pathlib import Path

folder, name, *behaviours = sys.argv[1:]
settings = dict(each.partition("=")[::2] for each in behaviours)
received = ""
kept = []


def say(text):
    print(text, flush=True)


def hang():
    (Path(folder) / f"{name}.{os.getpid()}.hanging").touch()
    while True:
        time.sleep(1000)


def leave_a_stubborn_grandchild(then):
    if os.fork() == 0:
        os.setsid()
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        if os.fork() == 0:
            then()
        os._exit(0)
    os.wait()


def hog(mib):
    kept = b"x" * (int(mib) << 20)
    hang()
    return kept


def check():
    for word, value in settings.items():
        if word == "work":
            until = time.process_time() + float(value)
            while time.process_time() < until:
                pass
        elif word == "work-until":
            while not (Path(folder) / value).exists():
                pass
        elif word == "after":
            while not list(Path(folder).glob(value)):
                time.sleep(0.005)
        elif word == "hang" or (word == "needs" and value not in received):
            hang()
        elif word == "hang-on" and value in received:
            hang()
        elif word == "wait-on" and value in received:
            (Path(folder) / f"{name}.waiting").touch()
            while not (Path(folder) / "go").exists():
                time.sleep(0.005)
        elif word == "fork":
            leave_a_stubborn_grandchild(hang)
        elif word == "hog":
            leave_a_stubborn_grandchild(lambda: hog(value))
        elif word == "hold":
            kept.append(b"x" * (int(value) << 20))
        elif word == "crash":
            os.kill(os.getpid(), signal.SIGKILL)
        elif word == "exit-if" and (Path(folder) / value).exists():
            sys.exit(1)
        elif word == "exit":
            sys.exit(int(value))
        elif word == "flood":
            while True:
                print("sat\n" * 10000, file=getattr(sys, value))
        elif word == "says":  # the verdict that the script names, or else that of the value
            say(next((v for v in ("sat", "unsat") if f"is-{v}" in received), value))
        elif word == "lies-on" and value in received:
            say("unsat")
            return
        elif word in ("sat", "unsat", "unknown"):
            say(word)


if "early" in settings:
    say(settings["early"])
if "deaf" in settings:
    hang()
with open(f"{folder}/{name}.{os.getpid()}.in", "w", buffering=1) as copy:
    for number, line in enumerate(sys.stdin, 1):
        copy.write(line)
        received += line
        if line.startswith("(echo"):
            say(line[6:-2])
        elif "rejects" in settings and settings["rejects"] in line:
            say(f'(error "line {number}: {name} dislikes this")')
        elif line.startswith("(check-sat"):
            check()
        elif line.startswith("(get-value"):
            say(f"(({line[12:-3]} {settings.get('value', 0)}))")
        elif line.startswith("(get-model") and "shows" in settings:
            say(f"((define-fun x () Int {settings['shows']}))")
        elif line.startswith("(get-model") and "hides" in settings:
            hang()
        elif line.startswith("(get-model"):
            say(f"({name} {'x' * int(settings.get('model', 1))})")
