"""The rule in tests/conftest.py that makes a skipped test fail in CI."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
SKIP = "@pytest.mark.skip\ndef test_it(): pass"
CASES = {
    "a skipped test in CI": (SKIP, "true", False),
    "a skipped module in CI": ("pytest.importorskip('absent')", "true", False),
    "a skip for missing weights": (f"@pytest.mark.weights\n{SKIP}", "true", True),
    "a skipped test outside CI": (SKIP, "", True),
}


@pytest.mark.parametrize("case", CASES)
def test_a_skip_fails_in_ci_unless_it_is_for_the_weights(case, tmp_path):
    code, ci, passes = CASES[case]
    (tmp_path / "test_it.py").write_text(f"import pytest\n{code}\n")
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "-p", "tests.conftest"],
        cwd=tmp_path,
        env={**os.environ, "CI": ci, "PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        check=False,
    )
    assert (run.returncode == 0, "Skipped in CI" not in run.stdout) == (passes, passes)
