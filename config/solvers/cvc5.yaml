name: cvc5
good_for: quantifiers, strings, sets and a second opinion in every logic
get: run vsel-get-solvers
command: [cvc5, --lang=smt2, --no-filesystem-access, --strings-exp, --fp-exp]
incremental_flags: --incremental
version: {flags: --version, pattern: 'cvc5 (?:version )?([0-9.]+)', at_least: 1.0.0, current: 1.3.0}
errors: {line: '(?:Parse Error: )?<stdin>:([0-9]+)\.[0-9]+: ', first_line: 0}
logics: "!(HORN)"
infer_logic: true
latency_ms: {start: 4, check: 3}
# Reading a pipe, it garbles a token that spans lines.
lacks: multiline-token
shares: {"*": 4, QF_LIA: 1, QF_LRA: 3, QF_NIA: 2, QF_NRA: 1, QF_BV: 2, QF_UF: 1, "QF_[IR]DL": 2,
         QF_ALIA: 2, QF_ABV: 6, QF_S: 1, QF_SLIA: 8, "QF_*FP*": 8, "!(QF_*)": 3}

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

commands:
  state: [declare-codatatype, declare-codatatypes, declare-heap, declare-pool, block-model,
          block-model-values]
  query: [simplify, get-qe, get-qe-disjunct, get-abduct, get-abduct-next, get-interpolant,
          get-interpolant-next, get-learned-literals, get-difficulty]

options:
  limit_ms: [tlimit, tlimit-per]
  tuning: [rlimit, rlimit-per, reproducible-resource-limit, random-seed, seed, decision,
           simplification, repeat-simp, strings-exp, strings-fmf, fp-exp, finite-model-find,
           fmf-bound, mbqi, e-matching, enum-inst*, full-saturate-quant, nl-ext*, nl-cov*]
  meaning: [global-negate, fmf-fun*, solve-real-as-int, solve-int-as-bv, arith-no-partial-fun,
            strings-alpha-card, force-logic, sygus*, oracles, preprocess-only]
  ignored: [incremental, in, out, err, "*partition*", output*, lang, input-language, stats*, quiet,
            interactive, parse-only, filesystem-access, portfolio*, use-portfolio, help, version,
            copyright, show-*]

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
