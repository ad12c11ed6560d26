"""A fault costs fresh workers, and no more than it has to."""

from support import SPECIMENS, run, write


def test_the_usual_worker_goes_on_after_a_second_one_has_seen_the_same_faults(tmp_path):
    arguments = "--ops", SPECIMENS / "shared_programs.py", "wrong", "-n1", "--vary", "values"
    results = run(tmp_path, *arguments, "--case", "default+x.[zt]*s", env={"NOTES": "notes"})
    notes = (tmp_path / "notes").read_text().splitlines()
    assert results.verdict("wrong") == ("diverged", [])
    workers = {mode: {note.split()[2] for note in notes if note.split()[1] == mode} for mode in ("legacy", "pir")}
    assert (len(workers["legacy"]), len(workers["pir"])) == (1, 2)


IMPORTS_THEN_CRASHES = """
    import os, sys
    import numpy as np
    from pirmatrix import Op

    def reference(x):
        with open("notes", "a") as file:
            print("numpy.matlib" in sys.modules, "tabnanny" in sys.modules, file=file)
        import tabnanny, numpy.matlib
        return x

    ops = [Op(name, lambda rng: {"x": np.ones(2)}, lambda paddle, x: os._exit(1), reference) for name in "ab"]
"""


def test_later_workers_inherit_what_an_earlier_one_imported_of_numpy_and_nothing_else(tmp_path):
    run(tmp_path, "--ops", write(tmp_path / "crashing.py", IMPORTS_THEN_CRASHES), "-n1", "--mode", "dynamic")
    notes = (tmp_path / "notes").read_text().splitlines()
    assert (notes[0], notes[-1]) == ("False False", "True False")
