# It says sat to everything, and so has failed its self-test.
name: guesser
command: [./guesser, sat]
version: {flags: --version, pattern: 'version ([0-9.]+)'}
logics: [QF_BV, QF_AX]
