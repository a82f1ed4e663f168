# Completion for irstep and irstep-cli. Commands and flags are read off --help.

_irstep() {
  local program=$1 word=$2 command=() choices
  COMPREPLY=()
  if [[ $program == *irstep-cli ]] && ((COMP_CWORD == 1)); then
    choices=$("$program" --help | sed -n 's/^  \([a-z]\+\) .*/\1/p')
  elif [[ $word == -* ]]; then
    [[ $program != *irstep-cli ]] || command=("${COMP_WORDS[1]}")
    choices=$("$program" "${command[@]}" --help 2>/dev/null |
      sed -n 's/^ \+\(-[a-zA-Z], \?\)\?\(--[-a-zA-Z0-9]\+\).*/\2/p')
  else
    return # A file.
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _irstep irstep irstep-cli
