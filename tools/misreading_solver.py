"""A solver with a bug: it misreads one constant or operator of the first assertion, or the whole
assertion, and passes the script on to the solver that its arguments name."""

import os
import sys

LOOKALIKES = (
    "true false|and or|=> xor|< <= > >=|+ -|div mod|0 1 2 3 7 98|0.0 1.0 2.5|RNE RTZ RTP|x y|"
    "bvand bvor bvxor bvnand|bvadd bvsub bvmul|bvudiv bvsdiv bvurem bvsrem bvsmod|bvnot bvneg|"
    "bvshl bvlshr bvashr|bvult bvule bvslt bvsle bvugt bvsge|zero_extend sign_extend|= distinct|"
    "rotate_left rotate_right|str.prefixof str.suffixof str.contains|str.< str.<=|re.* re.+ re.opt|"
    "str.len str.to_int str.to_code|re.union re.inter re.++|fp.add fp.sub fp.mul|fp.lt fp.leq"
)
GROUPS = {word: group.split() for group in LOOKALIKES.split("|") for word in group.split()}


def misread(word: str) -> str:
    """The word itself, if it looks like no other."""
    if word in GROUPS:
        return GROUPS[word][GROUPS[word].index(word) - 1]
    if word.startswith("#b"):
        return word[:-1] + "10"[int(word[-1])]
    return word[:-1] + 'a"' if word.startswith('"') else word


def misread_assertion(line: str) -> str:
    words = line.replace("(", "( ").replace(")", " )").split()
    places = [
        at
        for at, word in enumerate(words)
        if misread(word) != word and (not word.isdigit() or "_" not in words[at - 3 : at])
    ]
    choice = sum(line.encode()) % (len(places) + 1)
    if choice == len(places):
        return "(assert true)\n"
    words[places[choice]] = misread(words[places[choice]])
    return " ".join(words) + "\n"


def main() -> None:
    """The solver takes over this process, and a child of it does the misreading."""
    reading, writing = os.pipe()
    if os.fork():
        os.dup2(reading, 0)
        os.execvp(sys.argv[1], sys.argv[1:])
    os.close(1)
    has_misread = False
    with open(writing, "w", buffering=1) as solver:
        for line in sys.stdin:
            misreads = line.startswith("(assert") and not has_misread
            has_misread |= misreads
            solver.write(misread_assertion(line) if misreads else line)


if __name__ == "__main__":
    main()
