# What every example's run.sh starts with: its arguments, its folder, and a few short forms.
set -euo pipefail

small=false
json=false
while [[ ${1:-} == --small || ${1:-} == --json ]]; do
  declare "${1#--}=true"
  shift
done
if [[ $# != 1 || $1 == -* ]]; then
  echo "usage: $0 [--small] [--json] NEW_FOLDER" >&2
  exit 2
fi

example=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$(dirname "$1")"
mkdir "$1"
cd "$1"
cp "$example/study.toml" .

# budget FULL SMALL: the study's own size, or with --small one that only shows that the step works.
budget() { if $small; then echo "$2"; else echo "$1"; fi; }

lab() { python3 "$example/../lab.py" "$@"; }

# step NAME ARGUMENTS…: runs jominy, prints its answer, and keeps it as NAME.html, with its tables as NAME.xlsx.
step() {
  if $json; then
    quietly "$@"
  else
    printf '\n$ jominy'
    for word in "${@:2}"; do
      if [[ $word == *" "* ]]; then printf ' "%s"' "$word"; else printf ' %s' "$word"; fi
    done
    printf '\n\n'
    jominy "${@:2}" --report "$1.html" --tables "$1.xlsx"
  fi
}

# The same, with the answer in NAME.json and not on the screen.
quietly() { jominy "${@:2}" --report "$1.html" --tables "$1.xlsx" --json >"$1.json"; }

# from NAME EXPRESSION: prints a Python expression of the fields in NAME.json.
from() { python3 -c 'import json, sys; print(eval(sys.argv[1], json.load(sys.stdin.buffer)))' "$2" <"$1.json"; }
