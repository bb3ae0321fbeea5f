#compdef wavestep
# Commands, flags and devices come from the program, so they are never stale.

if (( CURRENT == 2 )); then
    local -a commands=(${(f)"$($words[1] --help | sed -nE 's/^  ([a-z]+) +(.*)/\1:\2/p')"})
    _describe command commands
elif [[ $words[CURRENT-1] == --device ]]; then
    compadd -- ${(f)"$($words[1] devices --json | sed -nE 's/^ *"name": "(.*)",?$/\1/p')"} || _files
elif [[ $PREFIX == -* ]]; then
    compadd -- ${(f)"$($words[1] help $words[2] 2>/dev/null | sed -nE 's/^  (--[a-z-]+).*/\1/p')"}
else
    _files
fi
