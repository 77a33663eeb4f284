name: cvc5
command: [cvc5, --lang=smt2, --no-filesystem-access, --strings-exp, --fp-exp]
incremental_flags: --incremental
version: {flags: --version, pattern: 'cvc5 (?:version )?([0-9.]+)', at_least: 1.0.0}
errors: {line: '(?:Parse Error: )?<stdin>:([0-9]+)\.[0-9]+: ', first_line: 0}
logics: "!(HORN)"
infer_logic: true
lacks: [multiline-token]
shares: {"*": 4}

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
  - {up_to: 1.0.9, verdict: unsat, uses: [re.range re.loop re.^], why: draft}
