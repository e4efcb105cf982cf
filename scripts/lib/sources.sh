# Chooses the files to lint or format.
# shellcheck shell=bash

# choose_files [PATH...]: the tracked and new files under these paths, or in the whole project.
choose_files() {
  has git || want git
  install_wanted
  (($#)) || cd "${root:?}" || exit
  chosen=$(git ls-files --cached --others --exclude-standard --full-name -- "$@" | sort -u)
  [[ $chosen ]] || die "no files of the project in: $*"
  cd "$root" || exit
}

# files_like PATTERN: those of the chosen files that match and still exist, one per line.
files_like() {
  local file
  while read -r file; do
    if [[ $file =~ $1 && -f $file ]]; then echo "$file"; fi
  done <<<"$chosen"
}

# on_files PATTERN [XARGS_OPTION...] COMMAND...: runs the command on the matching files, if any.
on_files() {
  local files
  files=$(files_like "$1")
  [[ -z $files ]] || tr '\n' '\0' <<<"$files" | xargs -0 "${@:2}"
}
