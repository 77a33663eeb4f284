"""without_landlock.py PROGRAM [ARGUMENT]...: runs it as on a kernel that has no Landlock."""

import ctypes
import errno
import os
import struct
import sys

LOAD, EQUALS, RETURN = 0x20, 0x15, 0x06
LANDLOCK_CREATE_RULESET, FAIL, ALLOW = 444, 0x50000, 0x7FFF0000
NO_NEW_PRIVS, SET_SECCOMP, FILTER = 38, 22, 2

steps = [
    (LOAD, 0, 0, 0),
    (EQUALS, 0, 1, LANDLOCK_CREATE_RULESET),
    (RETURN, 0, 0, FAIL | errno.ENOSYS),
    (RETURN, 0, 0, ALLOW),
]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
libc = ctypes.CDLL(None)
assert libc.prctl(NO_NEW_PRIVS, 1, 0, 0, 0) == 0
assert libc.prctl(SET_SECCOMP, FILTER, struct.pack("HP", len(steps), ctypes.addressof(code))) == 0
os.execv(sys.argv[1], sys.argv[1:])
