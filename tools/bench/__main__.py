"""Runs the named benchmarks, and fails if any misses its target."""

import argparse
import sys
import tempfile
from pathlib import Path

from tools.bench import (
    aslib,
    audit_latency,
    c_cases,
    c_features,
    c_live,
    c_selection,
    cases,
    checking,
    competition,
    conformance,
    current_cases,
    edits,
    features,
    fleet,
    fleet_faults,
    fleet_scale,
    kills,
    models,
    portfolio,
    portfolio_c,
    real_tools,
    reuse,
    saturated,
    selection,
    server,
    sessions,
    sibyl,
    stand_in,
    tables,
    training,
    trivial,
    tuning,
    unattended,
    verifiers,
    wide,
)
from tools.bench.corpus import Corpus

SPEED = {
    "portfolio": portfolio.run,
    "competition": competition.run,
    "real-tools": real_tools.run,
    "verifiers": verifiers.run,
    "trivial": trivial.run,
    "saturated": saturated.run,
    "large-log": trivial.run_large_log,
}
BENCHMARKS = {
    **SPEED,
    "portfolio-hard": portfolio.run_hard,
    "portfolio-tools": portfolio.run_tools,
    "portfolio-c": portfolio_c.run,
    "tuning": tuning.run,
    "self-tuning": tuning.run_unattended,
    "wide": wide.run,
    "cases": cases.run,
    "current-cases": current_cases.run,
    "stand-in": stand_in.run,
    "misreading": models.run_misreading,
    "models": models.run,
    "checking": checking.run,
    "second-run": reuse.run_second,
    "disguises": reuse.run_disguises,
    "edits": edits.run,
    "near-misses": reuse.run_near_misses,
    "first-run": reuse.run_first,
    "large-cache": reuse.run_large,
    "conformance": conformance.run,
    "features": features.run,
    "selection": selection.run,
    "sessions": sessions.run,
    "tools": sessions.run_tools,
    "c-cases": c_cases.run,
    "c-tasks": c_cases.run_tasks,
    "c-features": c_features.run,
    "c-selection": c_selection.run,
    "c-live": c_live.run,
    "tables": tables.run,
    "sibyl-peer": sibyl.run_peer,
    "sibyl-live": sibyl.run_live,
    "sibyl-tables": sibyl.run_tables,
    "unattended": unattended.run_replay,
    "unattended-live": unattended.run_live,
    "audit-latency": audit_latency.run,
    "load": server.run_load,
    "fairness": server.run_fairness,
    "limits": server.run_limits,
    "kills": kills.run,
    "fleet": fleet.run_offload,
    "fleet-reuse": fleet.run_reuse,
    "fleet-trivial": fleet.run_trivial,
    "fleet-faults": fleet_faults.run,
    "fleet-scale": fleet_scale.run,
    "aslib": aslib.run,
    "learners": training.run_learners,
    "memory": training.run_memory,
}


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder that holds data/ and cases/")
    parser.add_argument(
        "names", nargs="*", help=f"by default the first {len(SPEED)} of: {' '.join(BENCHMARKS)}"
    )
    parser.add_argument("--quick", action="store_true", help="run those on small samples")
    arguments = parser.parse_intermixed_args()
    if not (arguments.corpus / "data").is_dir():
        parser.error(f"{arguments.corpus} has no folder data/")
    for name in arguments.names:
        if name not in BENCHMARKS:
            parser.error(f"there is no benchmark {name}")
        if arguments.quick and name not in SPEED:
            parser.error(f"{name} has no quick mode")

    corpus = Corpus(arguments.corpus.resolve(), arguments.quick)
    missed = []
    for name in arguments.names or SPEED:
        print(f"== {name}", flush=True)
        with tempfile.TemporaryDirectory() as scratch:
            if not BENCHMARKS[name](corpus, Path(scratch)):
                missed.append(name)
    print(f"Missed: {', '.join(missed)}" if missed else "Every target was met.")
    return int(bool(missed))


sys.exit(main())
