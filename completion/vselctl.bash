# shellcheck shell=bash
# Commands and options come from the program's own help.
_vselctl() {
    local word=$2 before=$3 command=${COMP_WORDS[1]} choices=
    if ((COMP_CWORD == 1)); then
        choices=$("$1" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')
    elif [[ $word == -* ]]; then
        choices=$("$1" "$command" --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')
    elif [[ $before == model ]]; then
        choices='show promote rollback freeze thaw export import'
    elif [[ $before == cache ]]; then
        choices='stats export import clear recheck'
    elif [[ $before == --property ]]; then
        choices='assertions unreach-call no-overflow valid-memsafety termination no-data-race'
    elif [[ $before == --* ]]; then
        choices=$("$1" "$command" --help 2>/dev/null |
            sed -n "s/^  ${before//[^a-z-]/}=\\([^ ]*|[^ ]*\\) .*/\\1/p" | tr '|' ' ')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}
complete -o default -F _vselctl vselctl
