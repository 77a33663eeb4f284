# Written from how other tools drive MathSAT 5.
name: mathsat
untried: true
command: [mathsat, -input=smt2]
version: {flags: -version, pattern: 'MathSAT5 version ([0-9.]+)', at_least: 5.6.0}
logics: ["QF_@(UF|AX)", "QF_?(A)?(UF)@(BV|FP|BVFP)", "QF_?(UF)[IR]DL",
         "QF_?(A)?(UF)[LN]@(IA|RA|IRA)"]
infer_logic: true
shares: {"*": 2, QF_LIA: 6}

by_version:
  - from: 5.6.0
    lacks: [get-assertions, get-proof, datatypes, recursive_definitions]

options:
  accepts_any: true
  ignored: [config]
