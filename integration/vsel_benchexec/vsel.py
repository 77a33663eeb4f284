"""Lets BenchExec run vsel as tool="vsel_benchexec.vsel", with the folder above on PYTHONPATH."""

import json
import re
from collections.abc import Sequence
from typing import Any

from benchexec import result
from benchexec.tools.template import BaseTool2

VIOLATIONS = {
    "unreach-call": result.RESULT_FALSE_REACH,
    "no-overflow": result.RESULT_FALSE_OVERFLOW,
    "termination": result.RESULT_FALSE_TERMINATION,
    "no-data-race": result.RESULT_FALSE_DATARACE,
}

# SV-COMP wants to know which part of memory safety is violated. These are the verifiers' words.
MEMORY_VIOLATIONS = {
    r"forgotten memory|valid-memtrack": result.RESULT_FALSE_MEMTRACK,
    r"double free|free (argument|called)| freed|of free|free\(\) |-free": result.RESULT_FALSE_FREE,
}

# BenchExec limits the CPU time of all cores together, so a limited run gets one unless its options
# say otherwise, and ends in time to say why it has no verdict.
SHARE_OF_LIMIT = 0.95


def violation_in(check: dict[str, Any]) -> Any:
    if check["property"] != "valid-memsafety":
        return VIOLATIONS.get(check["property"], result.RESULT_FALSE_PROP)
    failure = check["output"].rpartition("Violated property:")[2]
    for words, violation in MEMORY_VIOLATIONS.items():
        if re.search(words, failure):
            return violation
    return result.RESULT_FALSE_DEREF


class Tool(BaseTool2):  # type: ignore[misc]
    """Each run starts a daemon of its own, so that BenchExec measures and limits the verifiers."""

    def name(self) -> str:
        return "vsel"

    def executable(self, tool_locator: Any) -> str:
        return str(tool_locator.find_executable("vselctl"))

    def version(self, executable: str) -> str:
        return str(self._version_from_tool(executable, line_prefix="vselctl"))

    def environment(self, executable: str) -> dict[str, dict[str, str]]:
        """Without XDG_RUNTIME_DIR, the daemon's socket lies in the run's own home folder."""
        return {"keepEnv": dict.fromkeys(("PATH", "XDG_CONFIG_HOME", "XDG_STATE_HOME"), "")}

    def cmdline(
        self, executable: str, options: Sequence[str], task: Any, rlimits: Any
    ) -> list[str]:
        command = [executable, "verify", "--json", "--no-cache", "--link"]
        if task.property_file:
            command += ["--property", task.property_file]
        if isinstance(task.options, dict) and "data_model" in task.options:
            command += ["--data-model", task.options["data_model"]]
        if rlimits.cputime:
            command += ["--timeout", f"{SHARE_OF_LIMIT * rlimits.cputime:g}", "--cores", "1"]
        return [*command, *options, "--", *task.input_files]

    def determine_result(self, run: Any) -> str:
        checks = [json.loads(line) for line in run.output if line.startswith('{"file"')]
        if not checks:
            return str(result.RESULT_ERROR)
        check = checks[-1]
        if check["verdict"] == "true":
            return str(result.RESULT_TRUE_PROP)
        if check["verdict"] == "false":
            return str(violation_in(check))
        if check["verdict"] == "unknown":
            timed_out = check["reason"].startswith("timeout")
            return str(result.RESULT_TIMEOUT if timed_out else result.RESULT_UNKNOWN)
        return f"{result.RESULT_ERROR} ({check['verdict']})"
