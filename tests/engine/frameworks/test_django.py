import re
import subprocess
import sys
from pathlib import Path


def test_steps_commit_their_own_work_under_real_django(tmp_path):
    cases = Path(__file__).with_name("django_cases.py")
    done = subprocess.run([sys.executable, cases], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert int(re.search(r"Ran (\d+) tests", done.stderr)[1]) > 10
