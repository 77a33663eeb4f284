"""The tool-info module, called as BenchExec calls it, with Frama-C behind it."""

import os
import subprocess

import pytest
from benchexec.tools.template import BaseTool2
from benchexec.util import ProcessExitCode

from integration.vsel_benchexec.vsel import Tool
from tools.daemon import PROGRAMS


def result_of(output):
    lines = BaseTool2.RunOutput(output.splitlines(keepends=True))
    return Tool().determine_result(
        BaseTool2.Run(["x"], ProcessExitCode.create(value=0), lines, None)
    )


def test_a_task_is_verified_in_its_data_model(real):
    (real.folder / "p.c").write_text("int main() { if (sizeof(long) == 8) reach_error(); }")
    (real.folder / "p.prp").write_text("CHECK( init(main()), LTL(G ! call(reach_error())) )")
    task = BaseTool2.Task.with_files(
        ["p.c"], property_file="p.prp", options={"data_model": "ILP32"}
    )
    program = Tool().executable(BaseTool2.ToolLocator(tool_directory=PROGRAMS))
    command = Tool().cmdline(program, [], task, BaseTool2.ResourceLimits(cputime=90))
    environment = {**os.environ, "VSEL_SOCKET": str(real.socket)}
    output = subprocess.check_output(command, cwd=real.folder, env=environment, text=True)
    assert result_of(output) == "true"
    assert Tool().version(program)[0].isdigit()


@pytest.mark.parametrize(
    "fields, expected",
    [
        ('"verdict": "false", "property": "no-overflow"', "false(no-overflow)"),
        ('"verdict": "false", "property": "valid-memsafety", "output": ""', "false(valid-deref)"),
        (
            '"verdict": "false", "property": "valid-memsafety", "output": "double free"',
            "false(valid-free)",
        ),
        ('"verdict": "unknown", "reason": "timeout; a: timeout"', "TIMEOUT"),
        ('"verdict": "conflict"', "ERROR (conflict)"),
    ],
)
def test_results_are_in_benchexecs_words(fields, expected):
    assert result_of(f'vselctl: a remark\n{{"file": "p.c", {fields}}}\n') == expected
