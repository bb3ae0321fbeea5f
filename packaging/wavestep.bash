# Completion for wavestep. Commands, flags and devices come from the program, so they are never stale.
# shellcheck shell=bash

_wavestep() {
    local program=$1 current=$2 previous=$3 words=""

    if [ "$COMP_CWORD" = 1 ]; then
        words=$("$program" --help | sed -nE 's/^  ([a-z]+) .*/\1/p')
    elif [ "$previous" = --device ]; then
        words=$("$program" devices --json | sed -nE 's/^ *"name": "(.*)",?$/\1/p')
    elif [ "$previous" = --mode ]; then
        words="fast checked timed"
    elif [[ $current == -* ]]; then
        words=$("$program" help "${COMP_WORDS[1]}" 2>/dev/null | sed -nE 's/^  (--[a-z-]+).*/\1/p')
    fi
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _wavestep wavestep
