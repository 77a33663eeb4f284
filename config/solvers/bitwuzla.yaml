name: bitwuzla
command: [bitwuzla-none]
version: {flags: --version, pattern: '([0-9.]+)'}
logics: QF_BV
