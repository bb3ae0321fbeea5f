# Commands, flags and devices come from the program, so they are never stale.
complete -c wavestep -f -n __fish_use_subcommand \
    -a '(wavestep --help | string replace -rf "^  ([a-z]+) +" \'$1\t\')'
complete -c wavestep -n 'string match -q -- "-*" (commandline -ct)' \
    -a '(wavestep help (commandline -opc)[2] 2>/dev/null | string match -rg "^  (--[a-z-]+)")'
complete -c wavestep -l device -r -a '(wavestep devices --json | string match -rg \'"name": "(.*)"\')'
