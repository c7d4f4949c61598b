# shellcheck shell=bash
# Completes ordq's commands, options and methods from what the program itself lists.

_ordq() {
  local program=$1 current=$2 previous=$3 words
  if ((COMP_CWORD == 1)); then
    words=$("$program" --help | awk 'tolower($0) ~ /^subcommands/ { on = 1 } on && /^  [a-z]/ { print $1 }')
  elif [[ $current == -* ]]; then
    words=$("$program" "${COMP_WORDS[1]}" --help 2>/dev/null | grep -oE -- '--[a-z][a-z-]*' | sort -u)
  elif [[ $previous == --method || $previous == --classifier || $previous == methods ]]; then
    words=$("$program" methods | awk -v after="$previous" '
      /^Classifiers/ { part = "--classifier" } /^Methods/ { part = "--method" }
      /^  [a-z]/ && (after == part || after == "methods") { print $1 }')
  else
    return
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _ordq ordq
