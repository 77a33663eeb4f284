name: cvc5
good_for: quantifiers, strings, sets and a second opinion in every logic
get: run vsel-get-solvers
command: [cvc5, --lang=smt2, --no-filesystem-access, --strings-exp, --fp-exp]
incremental_flags: --incremental
version: {flags: --version, pattern: 'cvc5 (?:version )?([0-9.]+)', at_least: 1.0.0, current: 1.3.0}
errors: {line: '(?:Parse Error: )?<stdin>:([0-9]+)\.[0-9]+: '}
logics: "!(HORN)"
infer_logic: true
latency_ms: {start: 4, check: 3}
shares: {"*": 4, QF_LIA: 1, QF_LRA: 3, QF_NIA: 2, QF_NRA: 1, QF_BV: 2, QF_UF: 1, "QF_[IR]DL": 2,
         QF_ALIA: 2, QF_ABV: 6, QF_S: 1, QF_SLIA: 8, "QF_*FP*": 8, "!(QF_*)": 3}

by_version:
  - up_to: 1.0.4
    lines_from_zero: true
    lacks: multiline-token
    why: reading a pipe, it garbles a token that spans lines
  - from: 1.2.0
    negative_literals: true

variants:
  - name: cvc5-enum
    flags: --enum-inst
    logics: "!(QF_*|HORN)"
    shares: {"*": 3, "?(A)BV": 6, ALIA: 8}
  - name: cvc5-ite
    flags: [--ite-simp, --simp-ite-compress, --on-repeat-ite-simp, --use-soi, --miplib-trick,
            --no-restrict-pivots]
    logics: QF_LIA
    lacks: [incremental, get-unsat-core, get-unsat-assumptions, get-proof]
    shares: {"*": 4}
  - name: cvc5-fmf
    flags: --strings-fmf
    logics: [QF_S, QF_SLIA]
    shares: {QF_S: 6, QF_SLIA: 3}

search:
  - {name: internal, group: decision, in_dialect: true, flags: --decision=internal}
  - {name: justify, group: decision, in_dialect: true, flags: --decision=justification}
  - {name: stoponly, group: decision, in_dialect: true, flags: --decision=stoponly}
  - {name: raw, in_dialect: true, flags: --simplification=none}
  - {name: seed1, in_dialect: true, flags: [--seed=1, --sat-random-seed=1, --random-freq=0.02]}
  - {name: prune2, group: pruning, prune: 2, logics: "!(QF_*)"}
  - {name: prune4, group: pruning, prune: 4, logics: "!(QF_*)"}

  - {name: enum, group: instances, in_dialect: true, flags: --enum-inst, logics: "!(QF_*)"}
  - {name: interleave, group: instances, in_dialect: true, flags: --enum-inst-interleave, logics: "!(QF_*)"}
  - {name: enum-only, group: instances, flags: [--no-e-matching, --enum-inst], logics: "!(QF_*)"}
  - {name: finite, group: instances, flags: [--finite-model-find, --enum-inst], logics: "!(QF_*)"}
  - {name: mbqi, group: instances, flags: [--mbqi, --no-cegqi, --no-sygus-inst], logics: "!(QF_*)", from: 1.1.0}
  - {name: mbqi-enum, group: instances, flags: [--mbqi-enum, --no-cegqi, --no-sygus-inst], logics: "!(QF_*)", from: 1.3.0}
  - {name: sygus, group: instances, flags: --sygus-inst, logics: "!(QF_*)", lacks: incremental}
  - {name: no-miniscope, in_dialect: true, flags: --miniscope-quant=off, logics: "!(QF_*)"}
  - {name: relevant, group: triggers, in_dialect: true, flags: --relevant-triggers, logics: "!(QF_*)"}
  - {name: max-triggers, group: triggers, in_dialect: true, flags: --trigger-sel=max, logics: "!(QF_*)"}
  - {name: multi, group: triggers, in_dialect: true, flags: --multi-trigger-when-single, logics: "!(QF_*)"}
  - {name: no-cbqi, in_dialect: true, flags: --no-cbqi, logics: "!(QF_*)"}
  - {name: skolem, flags: --pre-skolem-quant=on, logics: "!(QF_*)"}

  - {name: soi, flags: [--use-soi, --no-restrict-pivots, --new-prop], logics: "QF_*@(LIA|LRA|DL)"}
  - {name: ite, flags: [--ite-simp, --simp-ite-compress, --on-repeat-ite-simp], logics: "QF_@(LIA|IDL)",
     lacks: [incremental, get-unsat-core, get-unsat-assumptions, get-proof]}
  - {name: no-brab, flags: --no-arith-brab, logics: "QF_*IA"}
  - {name: no-planes, flags: --no-nl-ext-tplanes, logics: "*N@(IA|RA|IRA)"}
  - {name: bits4, group: bits, flags: --solve-int-as-bv=4, logics: QF_NIA, only: sat, lacks: incremental}
  - {name: bits8, group: bits, flags: --solve-int-as-bv=8, logics: QF_NIA, only: sat, lacks: incremental}
  - {name: as-ints, group: bits, flags: --solve-bv-as-int=sum, logics: "*BV*", lacks: incremental}
  - {name: lemmas, flags: --arrays-eager-lemmas, logics: "?(QF_)A*"}
  - {name: fmf, flags: --strings-fmf, logics: "QF_S*"}
  - {name: re-elim, flags: --re-elim=on, logics: "QF_S*"}
  - {name: lazy-floats, flags: --fp-lazy-wb, logics: "*FP*"}

commands:
  state: [declare-codatatype, declare-codatatypes, declare-heap, declare-pool,
          declare-sort-parameter, block-model, block-model-values]
  query: [simplify, get-qe, get-qe-disjunct, get-abduct, get-abduct-next, get-interpolant,
          get-interpolant-next, get-learned-literals, get-difficulty, get-timeout-core,
          get-timeout-core-assuming, get-unsat-core-lemmas, get-model-domain-elements, find-synth,
          find-synth-next]

flags:
  - {names: --tlimit, effect: limit-ms}
  - {names: --tlimit-per, effect: check-limit-ms}
  - {names: [-L, --lang, --input-language, --output-lang, --output-language], effect: language}
  - {names: -s, effect: option-value, option: seed}
  - {names: -m, effect: option, option: produce-models}
  - {names: [-i, -q, -v, --verbose], effect: ignored}
  - {names: [--verbosity, --err, --diagnostic-output-channel], effect: ignored-value}
  - {names: [-h, -H], effect: help}
  - {names: -V, effect: version}
  - effect: refused
    names: [-o, --output, -t, --trace, --in, --out, --regular-output-channel, --parse-only,
            --preprocess-only, "--dump-!(models|proofs|unsat-cores)", --show-*,
            --copyright]
  # The options whose value may be the next word. A test compares this with `cvc5 --help`.
  - effect: option-value
    names: [--approx-branch-depth, --arith-prop, --arith-prop-clauses, --arrays-prop, --bitblast,
            --bool-to-bv, --bv-sat-solver, --bv-solver, --bvand-integer-granularity, --cbqi-mode,
            --cegis-sample, --cegqi-bv-ineq, --check, --checks-before-partition,
            --checks-between-partitions, --compute-partitions, --cond-var-split-quant,
            --conflict-process, --conjecture-gen-gt-enum, --conjecture-gen-max-depth,
            --conjecture-gen-per-round, --dag-thresh, --decision, --decision-mode, --deep-restart,
            --deep-restart-factor, --default-function-value-mode, --difficulty-mode, --dio-turns,
            --ee-mode, --enum-inst-limit, --error-selection-rule, --expr-depth, --ext-rew-prep,
            --ff-incrementality, --ff-solver, --fmf-mbqi, --fmf-type-completion-thresh,
            --force-logic, --heuristic-pivots, --iand-mode, --ieval, --inst-max-level,
            --inst-max-rounds, --inst-when, --inst-when-phase, --interpolants-mode,
            --ite-lift-quant, --jh-skolem, --jh-skolem-rlv, --lemma-inprocess,
            --lemma-inprocess-subs, --literal-matching, --macros-quant-mode, --mbqi-check-timeout,
            --minisat-simplification, --miniscope-quant, --miplib-trick-subs, --model-cores,
            --model-u-print, --nl-cov-lift, --nl-cov-linear-model, --nl-cov-proj, --nl-ext,
            --nl-ext-tf-taylor-deg, --nl-rlv, --parsing-mode, --partition, --partition-check,
            --partition-conflict-size, --partition-start-time, --partition-strategy,
            --partition-time-interval, --partition-tlimit, --partition-when, --partitions-out,
            --pivot-threshold, --portfolio-jobs, --pp-assert-max-sub-size, --pre-skolem-quant,
            --prenex-quant, --preregister-mode, --print-inst, --proof-check, --proof-format-mode,
            --proof-granularity, --proof-mode, --proof-pedantic, --proof-pre-simp-lookahead,
            --proof-rewrite-rcons-rec-limit, --proof-rewrite-rcons-step-limit, --prop-proof-mode,
            --prop-row-length, --quant-dsplit, --quant-rep-mode, --random-freq, --random-frequency,
            --random-seed, --re-elim, --re-inter-mode, --replay-early-close-depth,
            --replay-lemma-reject-cut, --replay-num-err-penalty, --replay-reject-cut,
            --reproducible-resource-limit, --restart-int-base, --restart-int-inc, --rlimit,
            --rlimit-per, --rr-turns, --rweight, --safe-mode, --sat-random-seed, --sat-solver,
            --seed, --seq-array, --simplex-check-period, --simplification, --simplification-mode,
            --solve-bv-as-int, --solve-int-as-bv, --standard-effort-variable-order-pivots,
            --strings-alpha-card, --strings-model-max-len, --strings-process-loop-mode,
            --sub-cbqi-timeout, --sygus-abort-size, --sygus-enum, --sygus-enum-fast-num-consts,
            --sygus-enum-random-p, --sygus-eval-unfold, --sygus-expr-miner-check-timeout,
            --sygus-fair, --sygus-filter-sol, --sygus-grammar-cons, --sygus-inference,
            --sygus-inst-mode, --sygus-inst-scope, --sygus-inst-term-sel, --sygus-inv-templ,
            --sygus-out, --sygus-pbe-multi-fair-diff, --sygus-query-gen,
            --sygus-query-gen-dump-files, --sygus-query-gen-thresh, --sygus-rec-fun-eval-limit,
            --sygus-repair-const-timeout, --sygus-rewriter, --sygus-rr-synth-input-nvars,
            --sygus-samples, --sygus-si, --sygus-si-rcons, --sygus-si-rcons-limit,
            --sygus-si-rcons-p, --sygus-simple-sym-break, --sygus-unif-pi,
            --sygus-verify-inst-max-rounds, --sygus-verify-timeout, --tc-mode, --term-db-mode,
            --theoryof-mode, --timeout-core-timeout, --trigger-active-sel, --trigger-sel, --uf-ss,
            --uf-ss-abort-card, --unate-lemmas, --unsat-cores-mode, --user-pat, --user-pool,
            --write-partitions-to]

replies:
  - bits: binary
    floats: bits
    rounding: long
    element: "@{1}_{2}"
    fraction: (/ {1} {2})
    negative_fraction: (/ (- {1}) {2})
    values: ({1} {2})
    model: "(\n{1}\n{2}\n)"
    core: "(\n{1}\n{2}\n)"
    reset: ends-success
  - {up_to: 1.0.8, echo: acknowledged}

options:
  limit_ms: [tlimit, tlimit-per]
  prints: {model: dump-models, core: dump-unsat-cores, proof: dump-proofs}
  tuning: [rlimit, rlimit-per, reproducible-resource-limit, random-*, seed, sat-*, restart-*,
           decision*, jh-*, simplification*, repeat-simp, ext-rew*, ite-*, simp-*,
           on-repeat-ite-simp, static-learning, unconstrained-simp, symmetry-breaker,
           theoryof-mode, ee-mode, tc-mode, preregister-mode, early-exit, ackermann, check-*,
           "*-exp", arrays-*, arith-*, use-soi, restrict-pivots, new-prop, miplib-*, pb-rewrites,
           heuristic-pivots, dio-*, nl-*, bitblast, bv-*, bool-to-bv, bitwise-eq, fp-lazy-wb,
           strings-*, seq-array, re-elim, dt-share-sel, dt-blast-splits, dt-binary-split,
           finite-model-find, fmf-bound*, fmf-mbqi, mbqi*, cbqi*, cegqi*, e-matching, enum-inst*,
           inst-*, "*trigger*", "*-quant", quant-dsplit, quant-alpha-equiv, user-pat, term-db-mode,
           sygus-inst*]
  # Those that set the format of replies are here too: a tool that sets them expects cvc5's.
  meaning: [global-negate, fmf-fun*, solve-*-as-*, arith-no-partial-fun, strings-alpha-card,
            strings-model-max-len, force-logic, sygus*, oracles, preprocess-only, sets-exp,
            bv-print-consts-as-indexed-symbols, dag-thresh, expr-depth, model-cores, model-u-print,
            print-cores-full, print-arith-lit-token, abstract-values]
  ignored: [incremental, in, out, err, "*partition*", output*, lang, input-language, stats*, quiet,
            interactive, parse-only, filesystem-access, portfolio*, use-portfolio, help, version,
            copyright, show-*, dump-*, minisat-dump-*]

unsound:
  - up_to: 1.0.4
    verdicts: [sat, unsat]
    uses: several-ranges
    why: it takes any range of characters to include any other
  - up_to: 1.0.5
    verdicts: [sat, unsat]
    uses: zero-repetition
    why: it takes zero repetitions of a star to be the star
  - up_to: 1.2.1
    verdicts: unsat
    uses: [RegLan, functions]
    why: it takes a function that gives a regular expression for a constant
  - up_to: 1.3.3
    verdicts: [sat, unsat]
    uses: high-escape
    why: it reads \u{30000} and above as one character
  - up_to: 1.1.2
    verdicts: sat
    uses: [mutual-datatypes, = distinct]
    why: it misses cycles through mutually recursive datatypes
  - up_to: 1.1.2
    verdicts: sat
    uses: sqrt
    why: it allows a negative square root
  - up_to: 1.0.7
    verdicts: unsat
    uses: set.map bag.card
    why: it mishandles elements that coincide in set.map and bag.card
  - up_to: 1.2.0
    verdicts: unsat
    uses: set.filter
    why: its reasoning about set.filter is faulty
  - up_to: 1.3.3
    verdicts: sat
    uses: set.fold
    why: it folds the common members of a union twice
  - from: 1.3.0
    up_to: 1.3.3
    verdicts: [sat, unsat]
    uses: bag.some
    rewrite: >-
      (= (bag.some ?1 ?2) (let ((f (bag.filter ?1 ?2))) (distinct f (bag.difference_remove f f))))
    why: it takes a bag with no copies of an element to hold it
  - from: 1.0.0
    verdicts: [sat, unsat]
    uses: [odd-float-format, fp.roundToIntegral fp.sqrt to_fp]
    library: symfpu
    why: it rounds, converts and takes roots wrongly in unusual float formats
  - from: 1.0.0
    verdicts: sat
    uses: [Array, RoundingMode]
    why: it does not tell that rounding modes as indices are equal
  # Only where it is needed: with this flag, it gives up on sets with cardinalities.
  - from: 1.3.0
    verdicts: [sat, unsat]
    uses: const
    cure: --arrays-exp
    why: it refuses constant arrays
