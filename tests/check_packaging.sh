#!/usr/bin/env bash
# Installs the project as users do, from a wheel and from a git URL, each in a new venv outside the
# checkout, and runs the README's first saga there. Then it adds the extras, and uses what needs the
# package's data files. It needs the package index, so pytest does not run it.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-python3}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
unset PYTHONPATH SAGADSL_STORE SAGADSL_KEYS DJANGO_SETTINGS_MODULE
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
for pattern in 'py\.typed' 'store/sqlite/schema\.sql' 'dashboard/templates/.*\.html' 'django/migrations/0001.*'; do
  grep -qx "sagadsl/$pattern" held || fail "the wheel lacks sagadsl/$pattern"
done
if git -C "$root" ls-files sagadsl | grep -vxFf held; then fail "the wheel lacks the files above"; fi
if grep -vE '^sagadsl(/|-[^/]*\.dist-info/)' held; then fail "the wheel holds the stray files above"; fi
wheel/bin/pip install -q dist/*.whl

"$python" -m venv git
git/bin/pip install -q "git+file://$root"

cat > site_settings.py <<'PYTHON'
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.db"}}
INSTALLED_APPS = ["sagadsl.django"]
PYTHON

cat > extras.py <<'PYTHON'
import sqlite3
import sys

from sqlalchemy import create_engine
from sqlalchemy.orm import sessionmaker
from starlette.testclient import TestClient

import sagadsl
from sagadsl.dashboard import create_app
from sagadsl.sqlalchemy import atomic

assert sagadsl.__file__.startswith(sys.prefix), sagadsl.__file__
assert sqlite3.connect("site.db").execute("SELECT count(result) FROM sagadsl_barrier").fetchone() == (0,)

@sagadsl.step
@atomic(sessionmaker(create_engine("sqlite:///site.db")))
def spend(session):
    return "voucher"

with sagadsl.saga.transaction(id="packaged"):
    spend()
[(kept,)] = sqlite3.connect("site.db").execute("SELECT result FROM sagadsl_barrier")
assert kept and "voucher" not in kept, "the barrier's row is not encrypted"

browser = TestClient(create_app(require_token=False), base_url="http://127.0.0.1")
assert "spend" in browser.get("/transaction?id=packaged").text
for name in ("frame.css", "pages.css", "live.js", "icon.svg"):
    browser.get(f"/static/{name}").raise_for_status()
PYTHON

for way in wheel git; do
  mkdir "$way-app"
  cp readme.py "$way-app"  # The default store is beside the script, and each way needs its own.
  (
    cd "$way-app"
    "../$way/bin/python" readme.py | diff ../expected - || fail "$way: the README's saga printed something else"
    "../$way/bin/sagadsl" list > listed
    grep -q compensated listed || fail "$way: the command does not list the README's transaction"
  )
  echo "packaging: installed from $way, the README's saga runs"

  # The installed project satisfies its own name, so this fetches only what its extras need.
  "$way/bin/pip" install -q --no-compile "sagadsl[postgres,dashboard,encryption]" django httpx2 sqlalchemy
  (
    cd "$way-app"
    PATH="$work/$way/bin:$PATH"
    sagadsl schema | grep 'CREATE TABLE sagadsl.saga_log' > /dev/null || fail "$way: no SQL for PostgreSQL"
    sagadsl schema --migrate | grep saga_events > /dev/null || fail "$way: no migration for PostgreSQL"
    cp "$root/tests/formats/v1/store.db" old.db
    export SAGADSL_STORE="$PWD/old.db"
    sagadsl migrate > /dev/null
    django=(--settings site_settings --pythonpath "$work")
    django-admin migrate "${django[@]}" > /dev/null
    django-admin sagadsl list "${django[@]}" | grep crashed-block > /dev/null || fail "$way: Django lists nothing"
    SAGADSL_KEYS=$(sagadsl keygen 2> /dev/null) python ../extras.py
  )
  echo "packaging: installed from $way, the migration, Django, SQLAlchemy, encryption and the dashboard work"
done
