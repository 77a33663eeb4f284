#compdef vselctl
# Commands and options come from the program's own help.
if ((CURRENT == 2)); then
    local -a described=(${(f)"$($words[1] --help | sed -n 's/^  \([a-z]*\)  */\1:/p')"})
    _describe command described
elif [[ $PREFIX == -* ]]; then
    compadd -- ${(f)"$($words[1] $words[2] --help 2>/dev/null | sed -n 's/^  \(-., \)\?\(--[a-z-]*\).*/\2/p')"}
else
    _files
fi
