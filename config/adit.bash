# shellcheck shell=bash
# Completion for adit. The words come from its own help, so they fit the version that is installed.

_adit_listed() { # PROGRAM LABEL: the words of the help's list with that label
    "$1" --help | sed -n "/^$2:/{s/^$2://;p;:more;n;/^ /{p;b more};}"
}

_adit() {
    local program=$1 current=$2 previous=$3 command=mine words
    [[ $COMP_CWORD -gt 1 && ${COMP_WORDS[1]} != -* ]] && command=${COMP_WORDS[1]}
    # Bash makes three words of --algo=beam.
    [[ $current == = ]] && current=
    [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}

    case $previous in
    -a | --algo) words=$(_adit_listed "$program" ALGO) ;;
    --coin) words=$(_adit_listed "$program" COIN) ;;
    -d | --devices) words="all cpu" ;;
    --log-format) words="text json" ;;
    --ethstratum) words="ETHPROXY ETHV1 auto" ;;
    --api) words="on off" ;;
    -c | --config | --pass-file | --tls-ca | --csv | --log-file | --state-dir)
        compopt -o filenames 2>/dev/null
        mapfile -t COMPREPLY < <(compgen -f -- "$current")
        return
        ;;
    *)
        if [[ $COMP_CWORD == 1 && $current != -* ]]; then
            words=$("$program" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z-]*\) .*/\1/p')
        elif [[ $previous == tune && $current != -* ]]; then
            words="apply reset"
        elif [[ $current == -* ]]; then
            words=$("$program" "$command" --help 2>/dev/null | sed -n 's/^  .\{4\}\(--[a-z0-9-]*\) .*/\1/p')
        fi
        ;;
    esac
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -F _adit adit
