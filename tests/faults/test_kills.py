"""A short run of bench/faults.py."""

import subprocess
import sys
from pathlib import Path

BENCH = Path(__file__).parents[2] / "bench" / "faults.py"


def test_killed_and_concurrent_syncs_match_a_clean_sync():
    flags = ["--kills", "4", "--races", "1", "--writers", "4", "--seed", "1"]
    result = subprocess.run(
        [sys.executable, BENCH, *flags], capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
