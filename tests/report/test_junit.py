"""JUnit XML, read back with another parser than the one that wrote it."""

from xml.etree import ElementTree


def read(files, *names):
    return ElementTree.fromstring(files.report("junit", *names).encode())


def counts(element):
    return [int(element.get(name)) for name in ("tests", "failures", "errors", "skipped")]


def test_each_cell_is_a_case_with_its_outcome_and_evidence(files):
    root = read(files, files.mixed())
    assert counts(root) == counts(root[0]) == [13, 1, 1, 7]
    cases = {case.get("name"): case for case in root.iter("testcase")}
    failure = cases["wrong[basic-float32-pir]"].find("failure")
    assert failure.get("message") == "mismatch (evidence: kernel): out: got 1, expected 2"
    assert "pirmatrix run wrong --case=basic --dtype=float32 --modes=pir" in failure.text
    assert cases["wrong[empty-float32-pir]"].find("error").get("type") == "crash"
    assert cases["old[basic-float32-pir]"].find("skipped").get("message") == "blocked (no-pir-api; evidence: none)"
    weak = cases["linear[basic-float32-pir] (evidence: stand-in)"]
    assert weak.find("properties/property[@name='evidence']").get("value") == "stand-in"
    assert [child.tag for child in cases["good[basic-float32-pir]"]] == ["properties"]


def test_an_incomplete_run_is_an_error_though_every_cell_passed(files):
    root = read(files, files.write([files.op("a")], [files.cell("a")], complete=False))
    assert counts(root) == [2, 0, 1, 0]
    assert "ended early" in root.find(".//error").get("message")


def test_ids_are_distinct_across_runs(files):
    root = read(files, files.mixed("base.json"), files.mixed("head.json", uncovered=[]))
    assert counts(root) == [26, 2, 2, 14]
    assert len({(case.get("classname"), case.get("name")) for case in root.iter("testcase")}) == 26


def test_control_characters_and_markup_leave_it_valid(files):
    text = "\x00\x08\ufffe]]><a b='&'>"
    cells = [files.cell(text, "timeout", message=text, causes=[text]), files.cell("b", "not-run", "none")]
    root = read(files, files.write([files.op(text, "blocked", text)], cells, build={"version": text, "commit": text}))
    assert counts(root) == [2, 0, 1, 1]
    assert "\ufffd\ufffd\ufffd]]><a b='&'>" in root.find(".//error").text
