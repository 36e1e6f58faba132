#!/usr/bin/env bash
# Installs the project as users do, from a wheel and from a git URL, each in a new venv outside the
# checkout, and runs the README's first saga there. It needs the package index, so pytest does not run it.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH SAGADSL_STORE
export PIP_DISABLE_PIP_VERSION_CHECK=1
cd "$work"

fail() { echo "packaging: $*" >&2; exit 1; }
first_block() { awk -v fence="\`\`\`$1" '$0 == fence { on = 1; next } on && /^```/ { exit } on' "$root/README.md"; }

first_block python > readme.py
first_block text > expected
[ -s readme.py ] && [ -s expected ] || fail "the README has no Python block with its output"

"$python" -m venv wheel
wheel/bin/pip wheel -q --no-deps -w dist "$root"
"$python" -c 'import sys, zipfile; print(*zipfile.ZipFile(sys.argv[1]).namelist(), sep="\n")' dist/*.whl > held
for pattern in 'py\.typed' 'store/sqlite/schema\.sql' 'store/postgres/schema\.sql' 'dashboard/templates/.*\.html'; do
  grep -qx "sagadsl/$pattern" held || fail "the wheel lacks sagadsl/$pattern"
done
if git -C "$root" ls-files sagadsl | grep -vxFf held; then fail "the wheel lacks the files above"; fi
if grep -vE '^sagadsl(/|-[^/]*\.dist-info/)' held; then fail "the wheel holds the stray files above"; fi
wheel/bin/pip install -q dist/*.whl

"$python" -m venv git
git/bin/pip install -q "git+file://$root"

for way in wheel git; do
  mkdir "$way-app"
  (
    cd "$way-app"
    "../$way/bin/python" ../readme.py | diff ../expected - || fail "$way: the README's saga printed something else"
    "../$way/bin/sagadsl" list > listed
    grep -q compensated listed || fail "$way: the command does not list the README's transaction"
  )
  echo "packaging: installed from $way, the README's saga runs"
done
