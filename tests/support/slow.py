"""The tests that a bare `pytest` leaves out, so that it ends within three minutes on two cores.

`pytest -m slow` runs them, as CI does, and so does naming their file or folder. Each has a lighter
neighbour of its kind that stays in.
"""

import re

# Regular expressions, each matched against the start of a node id, after "tests/".
PATTERNS = [
    r"(?!stores/test_conformance).*\[.*pgbouncer",
    r"(behaviour|cli|dashboard|ops|sweep|workers/test_worker).*\[.*postgres",
    r"cli/test_outage.py",
    r"dashboard/test_browser.py::test_an_(operator_clears_up|open_list)",
    r"examples/.*kill_between_any_two_lines",
    r"examples/.*::test_verify_passes_the",
    r"examples/test_ledger.py::test_2000_transfers",
    r"kit/test_mistakes.py::test_a_mistake_gets_one_diagnosis\w+\[(?!Refunds|NeedsTheResult)",
    r"monitoring/test_prometheus.py::test_the_counters",
    r"recovery/test_after_a_kill.py::test_(?!undo_data)\w+\[.*(async|postgres)",
    r"recovery/test_finding_the_code.py::test_what_cannot_be_loaded\w+\[(?!field renamed)",
    r"sqlite/test_processes.py::test_eight_processes",
    r"stores/test_postgres_outages.py::(?!test_a_commit_that_lands)",
    r"stores/test_scale.py::test_(a_backlog|on_postgres)",
    r"sweep/test_generated.py::test_no_program_forgets\w+\[async",
    r"sweep/test_sweep.py::test_no_fault_loses_an_effect_on_sqlite\[async-(?!concurrent)",
    r"sweep/test_sweep.py::test_no_fault_loses_an_effect_on_sqlite\[blocking-(operator|resume-|pause-)",
    r"temporal/test_workers.py::(?!test_the_trip)",
    r"temporal/test_workflows.py",
    r"test_docs.py::test_the_code_on_a_page_runs\[(?!README|api|compensations|tutorial|values)",
    r"workers/test_deploys.py::test_steps_reordered\w+\[ship",
    r"workers/test_leases.py::test_eight_workers",
]
is_slow = re.compile(f"tests/(?:{'|'.join(PATTERNS)})").match
