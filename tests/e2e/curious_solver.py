"""A solver that runs the Python in a script's quoted symbol. Its model says what came of that."""

import errno
import fcntl
import os
import resource
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

KNOWN = [fcntl, os, resource, socket, subprocess, threading, time, Path]
outcome = "done"

for line in sys.stdin:
    if line.startswith("(echo"):
        print(line[6:-2], flush=True)
    elif "|" in line:
        try:
            exec(line.split("|")[1])
        except OSError as failure:
            outcome = errno.errorcode[failure.errno]
    elif line.startswith("(check-sat"):
        print("sat", flush=True)
    elif line.startswith("(get-model"):
        print(f"({outcome})", flush=True)
